//! The C++ structs, and their conversions.

use std::collections::BTreeSet;

use super::types::{BUILT_IN, Kind, array_from_c, array_to_c, cpp_type, declare, from_c, kind, to_c};
use crate::codegen::model::{Api, Literal, Member, Struct, Type};

/// The structs that have their own form in C++, each after the structs that it contains.
pub fn converted(api: &Api) -> Vec<&Struct> {
    let mut order = vec![];
    api.structs.iter().for_each(|item| collect(api, &Type::named(&item.name), &mut order));
    order
}

fn collect<'a>(api: &'a Api, ty: &Type, found: &mut Vec<&'a Struct>) {
    let ty = ty.innermost();
    if let Some(item) = ty.name().and_then(|name| api.structure(name))
        && kind(api, ty) == Kind::Struct
        && !BUILT_IN.iter().any(|(name, _)| *name == item.name)
        && !found.iter().any(|known| known.name == item.name)
    {
        item.fields.iter().for_each(|field| collect(api, &field.ty, found));
        found.push(item);
    }
}

/// The structs that go to the library, and those that come from it.
fn directions(api: &Api) -> [BTreeSet<&str>; 2] {
    let (mut inputs, mut outputs) = (vec![], vec![]);
    for item in api.structs.iter().filter(|item| item.s_type.is_some()) {
        collect(api, &Type::named(&item.name), &mut inputs);
    }
    for function in &api.functions {
        collect(api, &function.result, &mut outputs);
        for Member { ty, .. } in &function.parameters {
            if !matches!(ty.required(), Type::Pointer { mutable: true, .. }) {
                collect(api, ty, &mut inputs);
            }
            if let Type::Pointer { mutable: true, .. } | Type::Array { mutable: true, .. } = ty.required() {
                collect(api, ty, &mut outputs);
            }
        }
    }
    for parameter in api.callbacks.iter().flat_map(|callback| &callback.parameters) {
        collect(api, &parameter.ty, &mut outputs);
    }
    [inputs, outputs].map(|items| items.into_iter().map(|item| item.name.as_str()).collect())
}

pub fn definitions(api: &Api) -> String {
    let [inputs, outputs] = directions(api);
    let mut code = String::new();
    for item in converted(api) {
        let (c_name, name, is_input) = (&item.name, &item.name[3..], inputs.contains(item.name.as_str()));
        code +=
            &format!("\nstruct {name}{} {{\n", if item.s_type.is_some() { " final : Extension" } else { "" });
        let mut fields: Vec<_> = item.fields.iter().filter(|field| field.name != "chain").collect();
        fields.retain(|field| is_input || field.name != "nextInChain");
        fields.sort_by_key(|field| ["label", "nextInChain"].iter().position(|last| *last == field.name));
        code.extend(fields.iter().map(|field| format!("    {};\n", field_declaration(api, field))));
        if item.s_type.is_some() {
            code += "\n    WNNChainedStruct *link(detail::Arena &arena) const override;\n";
        }
        code += "};\n\nnamespace detail {\n";

        if is_input {
            code += &format!("inline {c_name} toC(const {name} &value, [[maybe_unused]] Arena &arena) {{\n");
            code += &format!("    {c_name} c = {};\n", item.initializer);
            code.extend(item.fields.iter().map(|field| field_to_c(api, field)));
            code += "    return c;\n}\n";
        }
        if outputs.contains(c_name.as_str()) {
            code += &format!("inline {name} fromC(const {c_name} &c) {{\n    {name} value;\n");
            code.extend(item.fields.iter().map(|field| field_from_c(api, field)));
            code += "    return value;\n}\n";
        }
        code += "} // namespace detail\n";
        if item.s_type.is_some() {
            code += &format!("\ninline WNNChainedStruct *{name}::link(detail::Arena &arena) const {{\n");
            code += "    return &arena.keep(detail::toC(*this, arena))->chain;\n}\n";
        }
    }
    code
}

fn field_declaration(api: &Api, field: &Member) -> String {
    let ty = match field.ty.required() {
        _ if field.name == "nextInChain" => "const Extension *".into(),
        Type::Array { of, .. } => format!("List<{}>", cpp_type(api, of)),
        Type::Pointer { to, .. } if kind(api, to) == Kind::Struct => format!("const {} *", cpp_type(api, to)),
        ty => cpp_type(api, ty),
    };
    let default = match (&field.default, kind(api, &field.ty)) {
        (None, _) => "{}".into(),
        (Some(Literal::Bool(value)), _) => value.to_string(),
        (Some(Literal::Name(value)), Kind::Enum) => value[3..].replace('_', "::"),
        (Some(value), _) => value.in_c(),
    };
    format!("{} = {default}", declare(&ty, &field.name))
}

fn field_to_c(api: &Api, field: &Member) -> String {
    let name = &field.name;
    let value = format!("value.{name}");
    match field.ty.required() {
        _ if name == "chain" => "    if (value.next) c.chain.next = value.next->link(arena);\n".into(),
        _ if name == "nextInChain" => format!("    if ({value}) c.{name} = {value}->link(arena);\n"),
        Type::Array { of, count, .. } => format!(
            "    c.{count} = {value}.size();\n    if ({value}.isPresent()) c.{name} = {};\n",
            array_to_c(api, of, &value),
        ),
        Type::Pointer { to, .. } if kind(api, to) == Kind::Struct => {
            format!("    if ({value}) c.{name} = arena.keep(toC(*{value}, arena));\n")
        }
        ty => format!("    c.{name} = {};\n", to_c(api, ty, &value)),
    }
}

fn field_from_c(api: &Api, field: &Member) -> String {
    let name = &field.name;
    let value = match field.ty.required() {
        _ if name == "chain" || name == "nextInChain" => return String::new(),
        Type::Array { of, count, .. } => array_from_c(api, of, &format!("c.{name}"), &format!("c.{count}")),
        ty => from_c(api, ty, &format!("c.{name}")),
    };
    format!("    value.{name} = {value};\n")
}
