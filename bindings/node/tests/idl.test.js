// The package against the specification's own Web IDL, as W3C's @webref/idl has it.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { listAll } from "@webref/idl";
import * as webnn from "libwebnn";
import ts from "typescript";

import { float32, PACKAGE } from "./helpers.js";

/** Added after the specification of June 2026, which the library implements. */
const LATER = ["createExportableTensor", "exportToGPU"];

const definitions = (await (await listAll()).webnn.parse()).filter(({ name }) => name?.startsWith("ML"));
const named = (name) => definitions.filter((definition) => definition.name === name);
const kindOf = (name) => named(name)[0]?.type;

/** With the inherited ones first, and otherwise in alphabetical order. */
function membersOf(name) {
  const own = named(name).flatMap(({ members }) => members.filter((member) => !LATER.includes(member.name)));
  const parent = named(name).find(({ inheritance }) => inheritance)?.inheritance;
  return [...(parent ? membersOf(parent) : []), ...own.toSorted((a, b) => (a.name < b.name ? -1 : 1))];
}

const namesOf = (members) => [...new Set(members.flatMap(({ name }) => name ?? []))];
const interfaces = namesOf(definitions.filter(({ type }) => type === "interface"));
const operators = membersOf("MLGraphBuilder").filter((member) => member.arguments.at(-1).name === "options");
const context = await webnn.ml.createContext();

test("each interface has exactly its members, with their attributes and lengths", async () => {
  assert.deepEqual(Object.keys(webnn), [...interfaces, "ml"].sort());
  for (const name of interfaces) {
    const { prototype } = webnn[name];
    const members = membersOf(name);
    assert.deepEqual(Object.keys(prototype).sort(), namesOf(members).sort());
    assert.equal(String(prototype), `[object ${name}]`);
    assert.throws(() => new webnn[name](), TypeError);

    for (const { type, name: key, idlType } of members.filter((member) => member.name)) {
      const { get, set, value } = Object.getOwnPropertyDescriptor(prototype, key);
      assert.equal(set, undefined);
      if (type === "operation") {
        const overloads = members.filter((member) => member.name === key);
        const lengths = overloads.map((overload) => overload.arguments.filter((it) => !it.optional).length);
        assert.deepEqual([value.name, value.length], [key, Math.min(...lengths)]);
      }
      const onImitation = () => (get ?? value).call(Object.create(prototype));
      if (idlType.generic === "Promise") await assert.rejects(onImitation(), { message: /"this"/ });
      else assert.throws(onImitation, { name: "TypeError", message: /"this"/ });
    }
  }
});

test("opSupportLimits() has exactly the members of its dictionaries", () => {
  const check = (value, type) => {
    if (kindOf(type) !== "dictionary") return assert.notEqual(value, undefined);
    assert.deepEqual(Object.keys(value), namesOf(membersOf(type)));
    for (const { name, idlType } of membersOf(type)) check(value[name], idlType.idlType);
  };
  check(context.opSupportLimits(), "MLOpSupportLimits");
  context.opSupportLimits().relu.input.dataTypes.length = 0;
  assert.ok(context.opSupportLimits().relu.input.dataTypes.includes("float32"));
});

/** A value that converts to the type. */
function sample({ generic, union, idlType }, operand) {
  if (generic === "sequence") return [sample(idlType[0], operand)];
  if (union) return sample(idlType[0], operand);
  if (kindOf(idlType) === "enum") return named(idlType)[0].values[0].value;
  return idlType === "MLOperand" ? operand : 1;
}

/** Values that do not convert to the type, and values that do although they look as if they might not. */
function probes({ idlType: type, extAttrs }) {
  const { generic, union, idlType } = type;
  if (generic === "sequence" || union) {
    const item = probes({ idlType: idlType[0], extAttrs: [] });
    const inArray = (values) => values.map((value) => [value]);
    if (union)
      return { bad: [...item.bad, ...inArray(item.bad)], good: [...item.good, ...inArray(item.good)] };
    return {
      bad: [1, "ab", null, { length: 0 }, ...inArray(item.bad)],
      good: [new Set(), ...inArray(item.good)],
    };
  }
  if (kindOf(idlType) === "enum") {
    return {
      bad: ["", "Undefined", "undefined", 1],
      good: named(idlType)[0].values.map(({ value }) => value),
    };
  }
  const isEnforced = [...extAttrs, ...type.extAttrs].some(({ name }) => name === "EnforceRange");
  const outOfRange = [NaN, Infinity, 2 ** 32, "one"];
  return {
    MLNumber: { bad: [Symbol()], good: [NaN, 1n, 2n ** 80n, "1", null] },
    MLOperand: { bad: [null, {}, Object.create(webnn.MLOperand.prototype)], good: [] },
    USVString: { bad: [Symbol()], good: [null, 1, "\ud800\0"] },
    boolean: { bad: [], good: [Symbol(), null] },
    double: { bad: [NaN, Infinity, 1n], good: ["1", 1e300] },
    float: { bad: [NaN, 1e300, 1n], good: ["1"] },
    long: { bad: [...outOfRange, 2 ** 31], good: [-(2 ** 31), "1"] },
    "unsigned long": isEnforced
      ? { bad: [...outOfRange, -1, 1n], good: [1.9, "1", -0.5, 2 ** 32 - 1] }
      : { bad: [1n], good: [...outOfRange, -1] },
  }[idlType];
}

test("each operator converts each argument and option as its type demands", async () => {
  assert.equal(operators.length, 95);
  // Conversions come first, so a builder that has built tells whether they succeeded.
  const builder = new webnn.MLGraphBuilder(context);
  const operand = builder.input("x", float32(1));
  await builder.build({ y: builder.relu(operand) });

  for (const { name, arguments: parameters } of operators) {
    const valid = parameters.slice(0, -1).map(({ idlType }) => sample(idlType, operand));
    const check = ({ bad, good }, where, argumentsWith) => {
      for (const [values, error] of [
        [bad, "TypeError"],
        [good, "InvalidStateError"],
      ]) {
        for (const value of values) {
          assert.throws(() => builder[name](...argumentsWith(value)), { name: error }, `${name}: ${where}`);
        }
      }
    };
    assert.throws(() => builder[name](...valid.slice(0, -1)), TypeError);
    valid.forEach((_, at) =>
      check(probes(parameters[at]), parameters[at].name, (value) => valid.with(at, value)),
    );
    check({ bad: [1, "a", true], good: [null, undefined, []] }, "options", (value) => [...valid, value]);

    const options = membersOf(parameters.at(-1).idlType.idlType);
    for (const option of options)
      check(probes(option), option.name, (value) => [...valid, { [option.name]: value }]);
    const read = [];
    assert.throws(() => builder[name](...valid, new Proxy({}, { get: (_, key) => void read.push(key) })));
    assert.deepEqual(read, namesOf(options));
  }
});

test("the declarations have each type with its members, in the module and as globals", () => {
  const files = ["index", "global"].map((name) => join(PACKAGE, `dist/${name}.d.ts`));
  const program = ts.createProgram(files, {
    module: ts.ModuleKind.NodeNext,
    lib: ["lib.es2023.d.ts"],
    types: [],
  });
  assert.deepEqual(
    ts.getPreEmitDiagnostics(program).map(({ messageText }) => messageText),
    [],
  );
  const checker = program.getTypeChecker();
  const module = checker.getSymbolAtLocation(program.getSourceFile(files[0]));

  for (const name of namesOf(definitions)) {
    const type = checker.getDeclaredTypeOfSymbol(checker.tryGetMemberInModuleExports(name, module));
    assert.equal(
      checker.getDeclaredTypeOfSymbol(checker.resolveName(name, undefined, ts.SymbolFlags.Type, false)),
      type,
    );
    if (kindOf(name) === "enum") {
      const values = type.types.map(({ value }) => value).filter((value) => !value.endsWith("int4"));
      assert.deepEqual(
        values.sort(),
        named(name)[0]
          .values.map(({ value }) => value)
          .sort(),
      );
    } else if (kindOf(name) !== "typedef") {
      const properties = namesOf(type.getProperties()).filter((property) => property !== "brand");
      assert.deepEqual(properties.sort(), namesOf(membersOf(name)).sort(), name);
    }
  }
  const limits = checker.getDeclaredTypeOfSymbol(
    checker.tryGetMemberInModuleExports("MLOpSupportLimits", module),
  );
  for (const { name, idlType } of membersOf("MLOpSupportLimits").filter(
    (it) => kindOf(it.idlType.idlType) === "dictionary",
  )) {
    const operands = namesOf(checker.getTypeOfSymbol(limits.getProperty(name)).getProperties());
    assert.deepEqual(operands.sort(), namesOf(membersOf(idlType.idlType)), name);
  }
});
