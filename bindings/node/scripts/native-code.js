// Writes the C++ of the enums and the operators.

import { enums, operators, optionStructs } from "./description.js";

export function enumsHeader() {
  const tables = enums.map(({ name, values }) => {
    const entries = values.map((value) => `{${name}_${value.name}, "${value.spelling}"}`);
    return `inline std::span<const Enumerator<${name}>> enumerators(${name}) {
    static constexpr Enumerator<${name}> all[] = {${entries.join(", ")}};
    return all;
}`;
  });
  return `#pragma once

#include <span>
#include <string_view>

#include <webnn.h>

template <class Enum> struct Enumerator {
    Enum value;
    std::string_view name;
};

${tables.join("\n\n")}
`;
}

/**
 * The members that C has for a field or a parameter.
 * @param {import("./description.js").Member} member
 */
function inC({ name, type }) {
  return type.array ? [type.array.count, name] : [name];
}

/** @param {import("./description.js").Options} options */
function optionsReader({ name, initializer, fields }) {
  const reads = fields.map((field) => {
    const targets = inC(field).map((member) => `options.${member}`);
    return `    reader.read(value["${field.name}"], ${targets.join(", ")});`;
  });
  return `${name} read${name}(Reader &reader, js::Value value) {
    ${name} options = ${initializer};
${reads.join("\n")}
    return options;
}`;
}

/** @param {import("./description.js").Operator} operator */
function operatorCall({ name, specName, parameters, options }) {
  const reads = parameters.map((parameter, index) => {
    const { array, named } = parameter.type;
    const declaration = array
      ? `size_t ${array.count}{};\n    const ${String(array.of.named)} *${parameter.name}{};`
      : `${String(named)} ${parameter.name}{};`;
    const read = parameter.orCount ? "readCountOrArray" : "read";
    return `    ${declaration}\n    reader.${read}(call[${index + 1}], ${inC(parameter).join(", ")});`;
  });
  return `napi_value ${specName}Operator(const js::Call &call) {
    Reader reader;
${reads.join("\n")}
    const ${options.name} options = read${options.name}(reader, call[${parameters.length + 1}]);
    return makeOperand(call.env, ${name}(builderOf(call), ${parameters.flatMap(inC).join(", ")}, &options));
}`;
}

export function operatorsSource() {
  return `#include "../reader.hpp"

namespace {

${[...optionStructs.map(optionsReader), ...operators.map(operatorCall)].join("\n\n")}

} // namespace

std::span<const js::Export> operatorExports() {
    static constexpr js::Export exports[] = {
${operators.map(({ specName }) => `        {"${specName}", ${specName}Operator},`).join("\n")}
    };
    return exports;
}
`;
}
