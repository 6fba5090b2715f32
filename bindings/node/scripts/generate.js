// Writes native/generated and src/generated from include/webnn.json.

import { mkdirSync, writeFileSync } from "node:fs";

import { enumsHeader, operatorsSource } from "./native-code.js";
import { enumConverters, globalTypes, operatorConverters, types } from "./typescript-code.js";

const files = {
  "native/generated/enums.hpp": enumsHeader(),
  "native/generated/operators.cpp": operatorsSource(),
  "src/generated/enums.ts": enumConverters(),
  "src/generated/global-types.ts": globalTypes(),
  "src/generated/operators.ts": operatorConverters(),
  "src/generated/types.ts": types(),
};

for (const [path, text] of Object.entries(files)) {
  const file = new URL(`../${path}`, import.meta.url);
  mkdirSync(new URL(".", file), { recursive: true });
  writeFileSync(file, `// Generated from webnn.json by scripts/generate.js.\n\n${text}`);
}
