//! The typed methods of the Python builder, one file for each file of operators, and the names of enum values.

use heck::ToUpperCamelCase;

use super::model::{Api, Function, Literal, Member, Type};
use super::names::{kebab_case, snake_case};
use super::text::wrap;

const FOLDER: &str = "bindings/python/src/wnn/_generated";
const NOTICE: &str = "Generated from the sources in ffi/ by `make header`.";

/// Each file's path and text.
pub fn python(api: &Api) -> Vec<(String, String)> {
    let mut families: Vec<_> = api.functions.iter().filter_map(|function| function.family.clone()).collect();
    families.dedup();

    let mut files = vec![(format!("{FOLDER}/enums.py"), enums(api))];
    let mut package = format!("\"\"\"{NOTICE}\"\"\"\n\n");
    for name in &families {
        let functions = api.functions.iter().filter(|function| function.family.as_ref() == Some(name));
        let methods: String = functions.map(|function| method(api, function)).collect();
        files.push((format!("{FOLDER}/{name}.py"), module(&name.to_upper_camel_case(), &methods)));
        package += &format!("from .{name} import {}\n", name.to_upper_camel_case());
    }
    let classes: Vec<_> = families.iter().map(|name| name.to_upper_camel_case()).collect();
    package += &format!("\n\nclass Operators({}):\n    \"\"\"Every operator.\"\"\"\n", classes.join(", "));
    files.push((format!("{FOLDER}/__init__.py"), package));
    files
}

fn module(class: &str, methods: &str) -> String {
    let sequence =
        if methods.contains("Sequence[") { "from collections.abc import Sequence\n\n" } else { "" };
    let enums = if methods.contains("enums.") { "from . import enums\n" } else { "" };
    format!(
        "\"\"\"{NOTICE}\"\"\"\n\n{sequence}from .._operand import Operand, OperandSource\n{enums}\n\n\
         class {class}(OperandSource):{methods}"
    )
}

fn enums(api: &Api) -> String {
    let mut code = format!("\"\"\"{NOTICE}\"\"\"\n\nfrom typing import Literal\n\n");
    for item in api.enums.iter().filter(|item| !item.is_flags) {
        code += &format!("{} = Literal[\n", &item.name[3..]);
        code.extend(item.values[1..].iter().map(|variant| format!("    \"{}\",\n", variant.spelling)));
        code += "]\n";
    }
    code
}

fn annotation(api: &Api, ty: &Type) -> String {
    match (ty.required(), ty.name().unwrap_or_default()) {
        (Type::Array { of, .. }, _) if of.name() == Some("WNNStringView") => "Sequence[int | str]".into(),
        (Type::Array { of, .. }, _) => format!("Sequence[{}]", annotation(api, of)),
        (_, "WNNOperand") => "Operand".into(),
        (_, "WNNOperandList") => "list[Operand]".into(),
        (_, "WNNStringView") => "str".into(),
        (_, "WNNBool") => "bool".into(),
        (_, "float" | "double" | "WNNNumber") => "float".into(),
        (_, name) if api.enumeration(name).is_some() => format!("enums.{}", &name[3..]),
        _ => "int".into(),
    }
}

/// A field of the options as a keyword argument.
fn keyword(api: &Api, field: &Member) -> String {
    let (name, annotation) = (snake_case(&field.name), annotation(api, &field.ty));
    let default = match (&field.default, annotation.as_str()) {
        (Some(Literal::Bool(true)), _) => "True".into(),
        (Some(Literal::Bool(false)), _) | (None, "bool") => "False".into(),
        (Some(Literal::Number(number)), _) => number.to_string(),
        (Some(Literal::Name(value)), _) => {
            format!("\"{}\"", kebab_case(value.rsplit('_').next().unwrap_or_default()))
        }
        (None, "str") => "\"\"".into(),
        (None, "int" | "float") if field.ty.name() != Some("WNNNumber") => "0".into(),
        (None, _) => return format!("{name}: {annotation} | None = None"),
    };
    format!("{name}: {annotation} = {default}")
}

fn method(api: &Api, function: &Function) -> String {
    let [_, arguments @ .., options] = &function.parameters[..] else { return String::new() };
    let options = options.ty.innermost().name().and_then(|name| api.structure(name));
    let mut fields: Vec<_> = options.iter().flat_map(|options| &options.fields[1..]).collect();
    fields.sort_by_key(|field| field.name == "label");

    let positional = arguments.iter().map(|Member { name, ty, or_count, .. }| {
        format!("{}: {}{}", snake_case(name), if *or_count { "int | " } else { "" }, annotation(api, ty))
    });
    let keywords = fields.iter().map(|field| keyword(api, field));
    let parameters: Vec<_> =
        ["self".into()].into_iter().chain(positional).chain(["*".into()]).chain(keywords).collect();
    let values = arguments.iter().map(|argument| snake_case(&argument.name));
    let values = values.chain(fields.iter().map(|field| format!("{0}={0}", snake_case(&field.name))));
    let values: Vec<_> = [format!("{:?}", function.name)].into_iter().chain(values).collect();

    let result = annotation(api, &function.result);
    let doc = wrap(&function.doc.join(" "), 96).join("\n        ");
    format!(
        "\n{}        \"\"\"{doc}\"\"\"\n{}",
        call(
            "    ",
            &format!("def {}", snake_case(&function.name["wnnGraphBuilder".len()..])),
            &parameters,
            &format!(" -> {result}:")
        ),
        call(
            "        ",
            if result == "Operand" { "return self._operand" } else { "return self._operands" },
            &values,
            ""
        ),
    )
}

/// `head(items)tail`, on one line if that fits.
fn call(indent: &str, head: &str, items: &[String], tail: &str) -> String {
    let line = format!("{indent}{head}({}){tail}\n", items.join(", "));
    if line.len() <= 111 {
        return line;
    }
    let items: String = items.iter().map(|item| format!("{indent}    {item},\n")).collect();
    format!("{indent}{head}(\n{items}{indent}){tail}\n")
}
