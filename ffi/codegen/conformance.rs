//! The part of the conformance runner that names every operator and every option of the specification.

use super::model::{Api, Struct, Type};

const START: &str = "// Generated from the sources in ffi/ by `make header`.

#pragma once

#include \"reader.hpp\"

// Each `readOptions` fills a struct of options: first with its defaults, then with the members that a case gives.
";

pub fn conformance(api: &Api) -> String {
    let operators = api.functions.iter().filter(|function| function.family.is_some());
    let operators: Vec<_> =
        operators.filter_map(|function| Some((function.spec_name.as_ref()?, function))).collect();
    let is_options = |item: &&Struct| {
        let mut last_parameters = operators.iter().filter_map(|(_, function)| function.parameters.last());
        last_parameters.any(|parameter| parameter.ty.innermost().name() == Some(&item.name))
    };

    let mut code = START.to_owned();
    code.extend(api.structs.iter().filter(is_options).map(read_options));
    code += "\n#define FOR_EACH_OPERATOR(ENTRY)";
    code.extend(
        operators.iter().map(|(name, function)| format!(" \\\n    ENTRY({name:?}, {})", function.name)),
    );
    code + "\n"
}

fn read_options(item: &Struct) -> String {
    let mut code = format!("\ninline void readOptions(Reader &r, {} &o) {{\n", item.name);
    code += &format!("    o = {};\n", item.initializer);
    for field in item.fields.iter().filter(|field| field.name != "nextInChain") {
        let count = match field.ty.required() {
            Type::Array { count, .. } => format!("o.{count}, "),
            _ => String::new(),
        };
        code += &format!("    r.read({0:?}, {count}o.{0});\n", field.name);
    }
    code + "}\n"
}
