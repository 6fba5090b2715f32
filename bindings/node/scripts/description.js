// What the generators need of include/webnn.json, whose format docs/bindings.md describes.

import { readFileSync } from "node:fs";

/**
 * @typedef {{ named?: string, nullable?: Type, pointer?: { to: Type }, array?: { of: Type, count: string } }} Type
 * @typedef {{ name: string, specName?: string, doc?: string[] }} Item
 * @typedef {Item & { type: Type, default?: string | number | boolean, orCount?: boolean }} Member
 * @typedef {Item & { isFlags: boolean, values: (Item & { spelling: string, value: number })[] }} Enum
 * @typedef {Item & { initializer: string, fields: Member[] }} Struct
 * @typedef {Item & { family?: string, parameters: Member[], result: Type }} Method
 * @typedef {{ enums: Enum[], structs: Struct[], functions: Method[] }} Description
 */

/** @type {Description} */
const description = JSON.parse(readFileSync(new URL("../../../include/webnn.json", import.meta.url), "utf8"));

/**
 * The name of what is behind any pointers and arrays.
 * @param {Type} type
 * @returns {string}
 */
export function innermost({ named, nullable, pointer, array }) {
  const inner = nullable ?? pointer?.to ?? array?.of;
  return inner ? innermost(inner) : String(named);
}

/**
 * @template {Item} T
 * @param {T[]} items
 */
function standard(items) {
  return items.flatMap((item) => (item.specName === undefined ? [] : [{ ...item, specName: item.specName }]));
}

/** Without their `Undefined`, which JavaScript has a word for. */
export const enums = description.enums
  .filter(({ isFlags }) => !isFlags)
  .map((item) => ({ ...item, values: item.values.filter(({ value }) => value !== 0) }));

export const standardEnums = standard(enums);

const structs = standard(description.structs).map((item) => ({
  ...item,
  fields: item.fields.filter(({ name }) => name !== "nextInChain"),
}));

/** The specification's operators. Their `parameters` are those between the builder and the options. */
export const operators = standard(description.functions)
  .filter(({ family }) => family !== undefined)
  .map((item) => {
    const last = item.parameters.at(-1);
    const options = structs.find(({ name }) => last && name === innermost(last.type));
    if (!options) throw new Error(`${item.name} has no options of the specification's.`);
    const givesList = item.result.named === "WNNOperandList";
    return { ...item, parameters: item.parameters.slice(1, -1), options, givesList };
  });

export const optionStructs = [...new Set(operators.map(({ options }) => options))];

/** @typedef {(typeof operators)[number]} Operator */
/** @typedef {(typeof optionStructs)[number]} Options */
