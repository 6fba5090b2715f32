// Writes the TypeScript of the enums and the operators: their types, and their Web IDL conversions.

import { innermost, operators, optionStructs, standardEnums } from "./description.js";

/** @typedef {import("./description.js").Member} Member */

/** @param {string} name */
const lowerFirst = (name) => name.replace(/^./, (letter) => letter.toLowerCase());
/** @param {string} name */
const upperFirst = (name) => name.replace(/^./, (letter) => letter.toUpperCase());
/** @param {{ specName: string }} type */
const converterName = ({ specName }) => lowerFirst(specName.replace(/^ML/, ""));

/** @type {Record<string, { type: string, converter: string } | undefined>} */
const SCALARS = {
  WNNBool: { type: "boolean", converter: "convert.boolean" },
  WNNNumber: { type: "MLNumber", converter: "convert.number" },
  WNNOperand: { type: "MLOperand", converter: "operands.convert" },
  WNNStringView: { type: "string", converter: "convert.string" },
  double: { type: "number", converter: "convert.double" },
  float: { type: "number", converter: "convert.float" },
  int32_t: { type: "number", converter: "convert.long" },
  uint32_t: { type: "number", converter: "convert.unsignedLong" },
  ...Object.fromEntries(
    standardEnums.map((item) => [
      item.name,
      { type: item.specName, converter: `enums.${converterName(item)}` },
    ]),
  ),
};

/** The only integers for which the specification does not say [EnforceRange]. */
const WRAPPING = new Set(["cumulativeSum.axis", "tile.repetitions"]);

/** The options from which all others inherit. */
const BASE = "MLOperatorOptions";

/**
 * @param {Member} member
 * @param {string} owner
 */
function inTypeScript({ name, type, orCount }, owner) {
  const scalar = SCALARS[innermost(type)];
  if (!scalar) throw new Error(`${owner}.${name} has a type that Web IDL lacks.`);
  const converter = WRAPPING.has(`${owner}.${name}`) ? "convert.wrappingUnsignedLong" : scalar.converter;
  if (!type.array) return { type: scalar.type, converter };
  const items = `Iterable<${scalar.type}>`;
  if (orCount) return { type: `${scalar.type} | ${items}`, converter: `convert.oneOrSequence(${converter})` };
  return { type: items, converter: `convert.sequence(${converter})` };
}

/**
 * @param {string[] | undefined} lines
 * @param {string} indent
 */
function comment(lines, indent) {
  const named = operators.reduce(
    (text, { name, specName }) => text.replace(`${name}()`, `${specName}()`),
    lines?.join(" ") ?? "",
  );
  return named ? `${indent}/** ${named} */\n` : "";
}

/** @param {Member} field */
function fieldDoc({ doc = [], type, default: fallback = type.named === "WNNBool" ? false : undefined }) {
  if (fallback === undefined) return doc;
  const values = standardEnums.find(({ name }) => name === type.named)?.values;
  const spelling = values?.find(({ name }) => `${String(type.named)}_${name}` === fallback)?.spelling;
  return [...doc, `Default: \`${JSON.stringify(spelling ?? fallback)}\`.`];
}

/** @param {import("./description.js").Options} options */
function ownFields({ specName, fields }) {
  return fields.filter(({ name }) => specName === BASE || name !== "label");
}

/** @param {import("./description.js").Options} options */
function optionsType(options) {
  const { specName } = options;
  const members = ownFields(options).map(
    (field) => `${comment(fieldDoc(field), "  ")}  ${field.name}?: ${inTypeScript(field, specName).type};`,
  );
  return `export interface ${specName}${specName === BASE ? "" : ` extends ${BASE}`} {\n${members.join("\n")}\n}`;
}

/** @param {import("./description.js").Operator} operator */
function signature({ specName, doc, parameters, options, givesList }) {
  const list = parameters.map((parameter) => `${parameter.name}: ${inTypeScript(parameter, specName).type}`);
  // The comment of a function with a union explains its form in C.
  const lines = parameters.some(({ orCount }) => orCount) ? undefined : doc;
  const result = givesList ? "MLOperand[]" : "MLOperand";
  return `${comment(lines, "  ")}  ${specName}(${list.join(", ")}, options?: ${options.specName}): ${result};`;
}

/** @param {import("./description.js").Operator} operator */
function limitsMember({ specName, parameters, options, givesList }) {
  if (givesList) return `  ${specName}: limits.ML${upperFirst(specName)}SupportLimits;`;
  const operands = [...parameters, ...options.fields].filter(({ type }) => innermost(type) === "WNNOperand");
  const names = [...operands.map(({ name }) => name), "output"].map((name) => JSON.stringify(name));
  return `  ${specName}: Record<${names.join(" | ")}, limits.MLTensorLimits>;`;
}

export function types() {
  const unions = standardEnums.map(({ specName, doc, values }) => {
    const spellings = values.map(({ spelling }) => JSON.stringify(spelling));
    return `${comment(doc, "")}export type ${specName} = ${spellings.join(" | ")};`;
  });
  return `import type * as limits from "../limit-types.js";
import type { MLOperand } from "../operand.js";
import type { MLNumber } from "../types.js";

${[...unions, ...optionStructs.map(optionsType)].join("\n\n")}

/** The operators of MLGraphBuilder. */
export interface MLOperators {
${operators.map(signature).join("\n")}
}

/** The operators of MLOpSupportLimits. */
export interface MLOperatorLimits {
${operators.map(limitsMember).join("\n")}
}
`;
}

export function globalTypes() {
  const names = [...standardEnums, ...optionStructs].map(({ specName }) => specName);
  return `import type * as types from "./types.js";

declare global {
${names.map((name) => `  type ${name} = types.${name};`).join("\n")}
}
`;
}

export function enumConverters() {
  const converters = standardEnums.map((item) => {
    const spellings = JSON.stringify(item.values.map(({ spelling }) => spelling));
    return `export const ${converterName(item)} = enumeration(${spellings});`;
  });
  return `import { enumeration } from "../convert.js";\n\n${converters.join("\n")}\n`;
}

/**
 * An absent member stays `undefined`, and so gets the library's default.
 * @param {import("./description.js").Options} options
 */
function optionsConverter(options) {
  const { specName } = options;
  const members = ownFields(options).map(
    (field) => `  ${field.name}: convert.optional(${inTypeScript(field, specName).converter}),`,
  );
  const inherited = specName === BASE ? "" : `, ${converterName({ specName: BASE })}`;
  return `const ${converterName(options)} = convert.dictionary({\n${members.join("\n")}\n}${inherited});`;
}

export function operatorConverters() {
  const baseFirst = optionStructs.toSorted(
    (a, b) => Number(b.specName === BASE) - Number(a.specName === BASE),
  );
  const entries = operators.map(({ specName, parameters, options }) => {
    const list = parameters.map(
      (parameter) => `${parameter.name}: ${inTypeScript(parameter, specName).converter}`,
    );
    return `  ${specName}: { ${list.join(", ")}, options: ${converterName(options)} },`;
  });
  return `import * as convert from "../convert.js";
import { operands } from "../operand.js";
import * as enums from "./enums.js";

${baseFirst.map(optionsConverter).join("\n\n")}

/** The converter of each parameter of each operator. */
export const OPERATORS: Record<string, Record<string, convert.Converter<unknown>>> = {
${entries.join("\n")}
};
`;
}
