//! `webnn.h`. cbindgen writes the declarations, from a copy of them in plain Rust without our checked
//! types. Constants, flags and `_INIT` macros, which it cannot express, are added to its text.

use std::fs;
use std::path::Path;

use super::Result;
use super::model::{Api, Doc, Enum, Function, Literal, Member, Struct, TimelineKind, Type};
use super::text::wrap;

/// cbindgen has no attribute for typedefs, so this one passes through it as part of a type's name.
const NULLABLE: &str = "__NULLABLE";

const COMMENT_WIDTH: usize = 104;

pub fn header(api: &Api, scratch: &Path) -> Result<String> {
    let source = scratch.join("declarations.rs");
    fs::write(&source, declarations(api))?;
    let mut text = vec![];
    cbindgen::Builder::new().with_config(config(api)).with_src(source).generate()?.write(&mut text);
    let mut text = tidy(&String::from_utf8(text)?);

    for item in &api.structs {
        let end = format!("\n}} {};\n", item.name);
        text = text.replacen(&end, &format!("{end}\n{}", initializer(api, item)), 1);
    }
    Ok(text)
}

/// Brings cbindgen's text into the form of `webgpu.h`.
fn tidy(text: &str) -> String {
    let lines = text.lines().map(|line| {
        // Use the typedef names everywhere, except in a type's own definition and in the `next` field of a
        // chain.
        let needs_tag =
            line.ends_with('{') || line.ends_with("ChainedStruct *next;") || line.contains("Impl *");
        if needs_tag { line.into() } else { line.replace("struct WNN", "WNN").replace("enum WNN", "WNN") }
    });
    let mut lines: Vec<String> = lines.collect();
    for start in (0..lines.len() - 2).rev() {
        if lines[start].trim() == "/**" && lines.get(start + 2).is_some_and(|end| end.trim() == "*/") {
            let line = format!("{}{} */", lines[start], &lines[start + 1].trim()[1..]);
            lines.splice(start..start + 3, [line]);
        }
    }
    (lines.join("\n") + "\n")
        .replace(NULLABLE, " WNN_NULLABLE")
        .replace("(*WNN_NULLABLE ", "(*")
        .replace(&format!("Force32 = {},", i32::MAX), "Force32 = 0x7FFFFFFF")
}

fn config(api: &Api) -> cbindgen::Config {
    let mut config = cbindgen::Config {
        language: cbindgen::Language::C,
        style: cbindgen::Style::Both,
        header: Some(include_str!("overview.h").trim_end().into()),
        include_guard: Some("WEBNN_H_".into()),
        no_includes: true,
        after_includes: Some(preamble(api)),
        cpp_compat: true,
        usize_is_size_t: true,
        line_length: usize::MAX / 2,
        tab_width: 4,
        documentation_style: cbindgen::DocumentationStyle::Doxy,
        ..Default::default()
    };
    config.enumeration.prefix_with_name = true;
    config.function.prefix = Some("WNN_EXPORT".into());
    config.pointer.nullable_attribute = Some("WNN_NULLABLE".into());
    let enums = api.enums.iter().filter(|item| !item.is_flags).map(|item| item.name.clone());
    let structs = api.structs.iter().map(|item| item.name.clone());
    let procedures = api.functions.iter().map(procedure_name);
    config.export.include = enums.chain(structs).chain(procedures).collect();
    config
}

fn preamble(api: &Api) -> String {
    let mut text = include_str!("preamble.h")
        .replace("@MAJOR@", env!("CARGO_PKG_VERSION_MAJOR"))
        .replace("@MINOR@", env!("CARGO_PKG_VERSION_MINOR"))
        .replace("@PATCH@", env!("CARGO_PKG_VERSION_PATCH"));
    for item in &api.constants {
        let value = match item.ty.name().and_then(|name| name.strip_suffix("_t")) {
            Some(ty) if item.value.parse::<u64>().is_ok() => {
                format!("{}_C({})", ty.to_uppercase(), item.value)
            }
            _ => item.value.clone(),
        };
        text += &format!("\n{}#define {} ({value})\n", comment(&item.doc), item.name);
    }
    for item in &api.objects {
        text += &format!("\n{}typedef struct {1}Impl *{1};\n", comment(&item.doc), item.name);
    }
    for Enum { name, doc, values, .. } in api.enums.iter().filter(|item| item.is_flags) {
        text += &format!("\n{}typedef WNNFlags {name};\n", comment(doc));
        for flag in values {
            text += &comment(&flag.doc);
            text += &format!("static const {name} {name}_{} = {:#018X};\n", flag.name, flag.value);
        }
    }
    text.trim_end().into()
}

fn comment(doc: &[String]) -> String {
    let lines: String = doc.iter().map(|line| format!(" * {line}").trim_end().to_owned() + "\n").collect();
    if doc.is_empty() { String::new() } else { format!("/**\n{lines} */\n") }
}

fn declarations(api: &Api) -> String {
    let mut code = String::new();
    for item in api.enums.iter().filter(|item| !item.is_flags) {
        code += &format!("{}#[repr(C)] pub enum {} {{\n", rust_doc(&item.doc), item.name);
        for variant in &item.values {
            code += &format!("{}{} = {},\n", rust_doc(&variant.doc), variant.name, variant.value);
        }
        code += &format!("Force32 = {} }}\n", i32::MAX);
    }
    for item in &api.structs {
        let mut doc = item.doc.clone();
        if !item.extensions.is_empty() {
            doc.push(String::new());
            doc.extend(wrap(&format!("Extensions: {}.", item.extensions.join(", ")), COMMENT_WIDTH));
        }
        code += &format!("{}#[repr(C)] pub struct {} {{\n", rust_doc(&doc), item.name);
        code += &format!("{} }}\n", members(&item.fields));
    }
    for item in &api.callbacks {
        code +=
            &format!("{}pub type {} = extern \"C\" fn{};\n", rust_doc(&item.doc), item.name, signature(item));
    }
    for item in &api.functions {
        code += &format!("pub type {} = extern \"C\" fn{};\n", procedure_name(item), signature(item));
        code += &rust_doc(&contract(api, item));
        code += &format!("#[no_mangle] pub extern \"C\" fn {}{} {{}}\n", item.name, signature(item));
    }
    code
}

fn procedure_name(function: &Function) -> String {
    format!("WNNProc{}", &function.name[3..])
}

fn rust_doc(doc: &[String]) -> String {
    doc.iter().map(|line| format!("/// {line}").trim_end().to_owned() + "\n").collect()
}

fn signature(function: &Function) -> String {
    let result = match &function.result {
        Type::Void => String::new(),
        result => format!(" -> {}", rust_type(result)),
    };
    format!("({}){result}", members(&function.parameters))
}

fn members(members: &[Member]) -> String {
    let declare = |member: Member| {
        let mut doc = member.doc;
        if let Some(default) = &member.default {
            let start = doc.pop().map(|line| line + " ").unwrap_or_default();
            doc.push(format!("{start}Default: `{}`.", default.in_c()));
        }
        format!("{}r#{}: {},\n", rust_doc(&doc), member.name, rust_type(&member.ty))
    };
    members.iter().flat_map(Member::flatten).map(declare).collect()
}

fn rust_type(ty: &Type) -> String {
    match ty {
        Type::Void => "c_void".into(),
        Type::Named(name) if matches!(name.as_str(), "char" | "float" | "double") => format!("c_{name}"),
        Type::Named(name) => name.clone(),
        Type::Nullable(inner) if inner.name().is_some() => rust_type(inner) + NULLABLE,
        Type::Nullable(inner) => format!("Option<{}>", rust_type(inner)),
        Type::Pointer { to, mutable } | Type::Array { of: to, mutable, .. } => {
            format!("&{}{}", if *mutable { "mut " } else { "" }, rust_type(to))
        }
    }
}

/// A function's comment, followed by one line each on ownership, errors and timeline. If the comment has no
/// `Ownership:` or `Errors:` line, the default for its signature is filled in.
fn contract(api: &Api, function: &Function) -> Doc {
    if function.counts_references {
        return function.doc.clone();
    }
    let result = function.result.name().unwrap_or_default();
    let ownership = match result {
        _ if api.is_object(result) => "the caller releases the result",
        "WNNStringView" | "WNNShape" => "the result is valid as long as the object",
        "WNNFuture" => "the userdata must stay valid until the callback has run",
        _ => "unchanged",
    };
    let errors = match result {
        "WNNStatus" => "returned as the status",
        "WNNFuture" => "passed to the callback",
        "WNNError" if !function.parameters.is_empty() => "reported, and returned as the result",
        "WNNOperand" | "WNNOperandList" => "reported, and the result is invalid",
        _ if api.is_object(result) => "reported, and the result is `NULL`",
        _ if function.parameters.is_empty() => "none",
        "" => "reported",
        _ => "reported, and the result is zero",
    };
    let topics = [("Ownership:", ownership), ("Errors:", errors)];
    let topic_of = |line: &str| topics.iter().position(|(topic, _)| line.starts_with(topic));

    let mut sections: [Doc; 3] = Default::default();
    let mut section = 0;
    for line in &function.doc {
        let line = match topic_of(line) {
            Some(topic) => {
                section = topic + 1;
                format!("- {line}")
            }
            None if section > 0 && !line.is_empty() => format!("  {line}"),
            None => line.clone(),
        };
        sections[section].push(line);
    }
    for section in &mut sections {
        section.pop_if(|line| line.is_empty());
    }
    for (section, (topic, usual)) in sections[1..].iter_mut().zip(topics) {
        if section.is_empty() {
            section.push(format!("- {topic} {usual}."));
        }
    }
    sections[0].push(String::new());
    let timeline = match function.timeline.as_ref().map(|timeline| (&timeline.kind, &timeline.note)) {
        None => "content".into(),
        Some((TimelineKind::Context, None)) => "context".into(),
        Some((TimelineKind::Context, Some(note))) => format!("context. {note}"),
        Some((TimelineKind::Queue, note)) => note.clone().unwrap_or("a queue".into()),
    };
    let timeline = wrap(&format!("Timeline: {timeline}."), COMMENT_WIDTH).into_iter().enumerate();
    let timeline = timeline.map(|(index, line)| format!("{} {line}", if index == 0 { '-' } else { ' ' }));
    sections.concat().into_iter().chain(timeline).collect()
}

fn initializer(api: &Api, item: &Struct) -> String {
    let mut text = format!("/** The defaults of @ref {}. */\n", item.name);
    text += &format!("#define {} WNN_MAKE_STRUCT_({}, {{ \\\n", item.initializer, item.name);
    for field in item.fields.iter().flat_map(Member::flatten) {
        let value = field.default.as_ref().map_or_else(|| zero(api, item, &field.ty), Literal::in_c);
        text += &format!("    /*.{}=*/{value} WNN_COMMA_ \\\n", field.name);
    }
    text + "})\n"
}

/// The value of a field of `owner` that has no default of its own.
fn zero(api: &Api, owner: &Struct, ty: &Type) -> String {
    let Some(name) = ty.name() else { return "NULL".into() };
    if let Some(item) = api.structure(name).filter(|item| item.name != "WNNChainedStruct") {
        return item.initializer.clone();
    }
    match name {
        "WNNBool" => "WNN_FALSE".into(),
        "WNNChainedStruct" => {
            format!(
                "WNN_MAKE_STRUCT_({name}, {{NULL WNN_COMMA_ {}}})",
                owner.s_type.as_deref().unwrap_or("0")
            )
        }
        _ if api.is_object(name) || api.is_callback(name) => "NULL".into(),
        _ => api.enumeration(name).map_or("0".into(), |item| format!("{name}_{}", item.values[0].name)),
    }
}
