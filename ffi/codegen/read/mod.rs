//! Finds the interface in the Rust source: exports named `wnn*`, and public items named `WNN*`.
//!
//! What has no C form stops the build, so that nothing is left out of the header unnoticed.

mod attributes;
mod spec;
mod types;

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use attributes::Attributes;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, FnArg, Item, Lit, Pat, ReturnType, Signature, Token};
use types::{chain, generic, ty, userdata};

use super::Result;
use super::model::{Api, Constant, Doc, Enum, EnumValue, Function, Member, Object, Struct, Type, Typedef};
use super::names::{camel_case, init_macro, kebab_case, snake_case, variant_name};

/// The interface, and where `ffi/` declares it.
#[derive(Default)]
pub struct Source {
    pub api: Api,
    /// The Rust path of the module of each type and export.
    pub modules: HashMap<String, String>,
}

impl Source {
    /// Assigns `module` to every name that has been read since the last call.
    fn assign_new_names(&mut self, module: &str) {
        let Api { enums, objects, structs, functions, .. } = &self.api;
        let names = (enums.iter().map(|item| &item.name))
            .chain(objects.iter().map(|item| &item.name))
            .chain(structs.iter().map(|item| &item.name))
            .chain(functions.iter().map(|item| &item.name));
        for name in names {
            self.modules.entry(name.clone()).or_insert_with(|| module.into());
        }
    }
}

pub fn read(folder: &Path) -> Result<Source> {
    let mut source = Source::default();
    read_module(&mut source, &folder.join("lib.rs"), folder, "crate")?;
    add_reference_counting(&mut source.api);
    spec::add_spec_names(&mut source);

    let Source { api, modules } = &mut source;
    api.version = env!("CARGO_PKG_VERSION").into();
    // These typedefs are declared in `preamble.h`.
    for (name, base) in [("WNNFlags", "uint64_t"), ("WNNBool", "uint32_t")] {
        api.typedefs.push(Typedef { name: name.into(), base: base.into() });
    }
    for function in &mut api.functions {
        function.family =
            modules.get(&function.name).and_then(|module| spec::family(module)).map(String::from);
        function.object = receiver(&api.objects, function);
    }
    // Free functions come first, then the methods of each object.
    api.functions.sort_by_key(|function| {
        api.objects.iter().position(|object| Some(&object.name) == function.object.as_ref())
    });
    Ok(source)
}

/// The object of which `function` is a method.
fn receiver(objects: &[Object], function: &Function) -> Option<String> {
    let name = function.parameters.first()?.ty.name()?;
    let is_object = objects.iter().any(|object| object.name == name);
    (is_object && function.name[3..].starts_with(&name[3..])).then(|| name.into())
}

fn read_module(source: &mut Source, file: &Path, folder: &Path, module: &str) -> Result<()> {
    let in_file = |error: &dyn std::fmt::Display| format!("{}: {error}", file.display());
    let text = fs::read_to_string(file).map_err(|error| in_file(&error))?;
    for item in syn::parse_file(&text).map_err(|error| in_file(&error))?.items {
        if let Item::Mod(child @ syn::ItemMod { content: None, .. }) = &item {
            let folder = folder.join(child.ident.to_string());
            let file = if folder.is_dir() { folder.join("mod.rs") } else { folder.with_extension("rs") };
            source.assign_new_names(module);
            read_module(source, &file, &folder, &format!("{module}::{}", child.ident))?;
        } else {
            read_item(&mut source.api, item).map_err(|error| in_file(&error))?;
        }
    }
    source.assign_new_names(module);
    Ok(())
}

fn read_item(api: &mut Api, item: Item) -> Result<()> {
    let is_ours = |name: &syn::Ident| name.to_string().starts_with("WNN");
    match item {
        Item::Fn(item) if item.sig.ident.to_string().starts_with("wnn") => {
            api.functions.push(function(&item.attrs, &item.sig)?);
        }
        Item::Const(item) if is_ours(&item.ident) => {
            let value = constant(&item.expr).ok_or(format!("{} has no C value", item.ident))?;
            let (name, doc) = (item.ident.to_string(), doc(&item.attrs)?);
            api.constants.push(Constant { ty: ty(&item.ty, &name)?, name, doc, value });
        }
        // A transparent struct is a typedef of the preamble.
        Item::Struct(item) if is_ours(&item.ident) && matches!(item.fields, syn::Fields::Named(_)) => {
            if !item.attrs.iter().any(|attribute| attribute.path().is_ident("repr")) {
                Err(format!("{} needs #[repr(C)]", item.ident))?;
            }
            api.structs.push(structure(&item)?);
        }
        Item::Type(item) if is_ours(&item.ident) => read_alias(api, &item)?,
        Item::Enum(item) if is_ours(&item.ident) => Err(format!("declare {} with c_enum!", item.ident))?,
        Item::Macro(item) if item.mac.path.is_ident("c_enum") || item.mac.path.is_ident("c_flags") => {
            api.enums.push(enumeration(&item.mac.parse_body()?, item.mac.path.is_ident("c_flags"))?);
        }
        Item::Macro(item) if item.mac.path.is_ident("options") => {
            for item in item.mac.parse_body::<syn::File>()?.items {
                let Item::Struct(item) = item else { return Err("options! takes only structs".into()) };
                api.structs.push(options(structure(&item)?));
            }
        }
        Item::Macro(item) if item.mac.path.is_ident("operators") => {
            for (attributes, signature) in operator_entries.parse2(item.mac.tokens)? {
                api.functions.push(operator(function(&attributes, &signature)?)?);
            }
        }
        _ => {}
    }
    Ok(())
}

fn read_alias(api: &mut Api, item: &syn::ItemType) -> Result<()> {
    let (name, doc) = (item.ident.to_string(), doc(&item.attrs)?);
    match generic(&item.ty) {
        Some((outer, _)) if outer == "Handle" => api.objects.push(Object { name, spec_name: None, doc }),
        Some((outer, Some(callback))) if outer == "CallbackInfo" || outer == "HandlerInfo" => {
            let fields = callback_info(ty(callback, "callback")?, outer == "CallbackInfo");
            api.structs.push(Struct {
                initializer: init_macro(&name),
                name,
                doc,
                fields,
                ..Struct::default()
            });
        }
        Some((_, Some(syn::Type::BareFn(callback)))) => {
            let mut parameters = vec![];
            for input in &callback.inputs {
                let (parameter, _) = input.name.as_ref().ok_or(format!("name the parameters of {name}"))?;
                add_member(&mut parameters, &input.attrs, parameter, &input.ty)?;
            }
            let result = result(&callback.output)?;
            api.callbacks.push(Function { name, doc, parameters, result, ..Function::default() });
        }
        _ => Err(format!("{name} is no handle, callback or callback info"))?,
    }
    Ok(())
}

/// The fields of `CallbackInfo`, which has a mode, and of `HandlerInfo`.
fn callback_info(callback: Type, has_mode: bool) -> Vec<Member> {
    let mode = has_mode.then(|| Member::new("mode", Type::named("WNNCallbackMode")));
    let userdata = ["userdata1", "userdata2"].map(|name| Member::new(name, userdata()));
    let callback = Member::new("callback", callback);
    [Member::new("nextInChain", chain())].into_iter().chain(mode).chain([callback]).chain(userdata).collect()
}

/// Completes a struct of `options!` as the macro does.
fn options(mut item: Struct) -> Struct {
    let doc = vec!["Names the operator in errors and in the steps of a graph.".into()];
    let label = Member { doc, ..Member::new("label", Type::named("WNNStringView")) };
    item.fields.splice(0..0, [Member::new("nextInChain", chain()), label]);
    item
}

fn structure(item: &syn::ItemStruct) -> Result<Struct> {
    let mut fields: Vec<Member> = vec![];
    for field in &item.fields {
        let name = field.ident.as_ref().ok_or("a field needs a name")?;
        add_member(&mut fields, &field.attrs, name, &field.ty)?;
    }
    let name = item.ident.to_string();
    let is_extension = fields.first().is_some_and(|first| first.ty.name() == Some("WNNChainedStruct"));
    let s_type = is_extension.then(|| format!("WNNSType_{}", &name[3..]));
    let Attributes { doc, extensions, .. } = Attributes::new(&item.attrs)?;
    Ok(Struct { initializer: init_macro(&name), name, spec_name: None, doc, extensions, s_type, fields })
}

fn enumeration(item: &syn::ItemEnum, is_flags: bool) -> Result<Enum> {
    let entry = |name: String, doc, value| EnumValue { spelling: kebab_case(&name), name, doc, value };
    let mut values = vec![entry(if is_flags { "None" } else { "Undefined" }.into(), vec![], 0)];
    for variant in &item.variants {
        let Some((_, Expr::Lit(syn::ExprLit { lit: Lit::Int(value), .. }))) = &variant.discriminant else {
            return Err(format!("{}::{} needs a number", item.ident, variant.ident).into());
        };
        values.push(entry(
            variant_name(&variant.ident.to_string()),
            doc(&variant.attrs)?,
            value.base10_parse()?,
        ));
    }
    Ok(Enum { name: item.ident.to_string(), spec_name: None, doc: doc(&item.attrs)?, is_flags, values })
}

fn constant(value: &Expr) -> Option<String> {
    match value {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(value), .. }) => Some(value.base10_digits().into()),
        Expr::Path(path) if path.path.segments.last()?.ident == "MAX" => {
            let name = match path.path.segments[0].ident.to_string().as_str() {
                "usize" => "SIZE_MAX",
                "u32" => "UINT32_MAX",
                "u64" => "UINT64_MAX",
                _ => return None,
            };
            Some(name.into())
        }
        _ => None,
    }
}

fn function(attributes: &[Attribute], signature: &Signature) -> Result<Function> {
    let name = signature.ident.to_string();
    let mut parameters: Vec<Member> = vec![];
    for input in &signature.inputs {
        let FnArg::Typed(input) = input else { return Err(format!("{name} is a method").into()) };
        let Pat::Ident(pattern) = &*input.pat else { return Err(format!("{name} has a pattern").into()) };
        add_member(&mut parameters, &input.attrs, &pattern.ident, &input.ty)
            .map_err(|error| format!("{name}: {error}"))?;
    }
    let Attributes { doc, timeline, .. } = Attributes::new(attributes)?;
    if doc.is_empty() {
        Err(format!("{name} has no comment"))?;
    }
    Ok(Function {
        name,
        doc,
        timeline,
        parameters,
        result: result(&signature.output)?,
        ..Function::default()
    })
}

/// Adds a field or a parameter to those before it.
fn add_member(
    members: &mut Vec<Member>,
    attributes: &[Attribute],
    name: &syn::Ident,
    rust: &syn::Type,
) -> Result<()> {
    let name = camel_case(&name.to_string().replace("r#", ""));
    let (mut ty, attributes) = (ty(rust, &name)?, Attributes::new(attributes)?);
    let size = Type::named("size_t");
    // A count and the raw pointer after it are one array.
    if let (syn::Type::Ptr(_), Type::Pointer { to, mutable }) = (rust, &ty)
        && let Some(count) = members.pop_if(|last| last.ty == size && **to != Type::Void)
    {
        ty = Type::Array { of: to.clone(), mutable: *mutable, count: count.name };
    }
    // A `size_t` that follows an untyped pointer named `data` is its length in bytes.
    if let Some(data) = members
        .last_mut()
        .filter(|last| last.name == "data" && *last.ty.innermost() == Type::Void && ty == size)
    {
        data.sized_by = Some(name.clone());
    }
    let default = attributes.default_of(&ty)?;
    let Attributes { doc, or_count, selected_by, .. } = attributes;
    let tag = members.first().and_then(|first| first.ty.name()).unwrap_or_default();
    let selected_by = selected_by.map(|variant| format!("{tag}_{variant}"));
    members.push(Member { name, doc, ty, default, sized_by: None, or_count, selected_by });
    Ok(())
}

/// The entries of `operators!`: `fn export(arguments, options: Options) = method;`.
fn operator_entries(input: ParseStream) -> syn::Result<Vec<(Vec<Attribute>, Signature)>> {
    let mut entries = vec![];
    while !input.is_empty() {
        entries.push((input.call(Attribute::parse_outer)?, input.parse()?));
        input.parse::<Token![=]>()?;
        input.parse::<syn::Ident>()?;
        input.parse::<Token![;]>()?;
    }
    Ok(entries)
}

/// Completes an entry of `operators!` as the macro does.
fn operator(mut entry: Function) -> Result<Function> {
    let options = entry.parameters.last_mut().ok_or(format!("{} has no options", entry.name))?;
    options.ty = Type::Nullable(Type::Pointer { to: options.ty.clone().into(), mutable: false }.into());
    entry.parameters.insert(0, Member::new("builder", Type::named("WNNGraphBuilder")));
    entry.result = Type::named("WNNOperand");
    Ok(entry)
}

fn add_reference_counting(api: &mut Api) {
    for Object { name, .. } in &api.objects {
        for (method, doc) in [
            ("AddRef", "Adds a reference. Does nothing with `NULL`."),
            ("Release", "Gives up a reference. Does nothing with `NULL`."),
        ] {
            api.functions.push(Function {
                name: format!("wnn{}{method}", &name[3..]),
                doc: vec![doc.into()],
                counts_references: true,
                parameters: vec![Member::new(&camel_case(&snake_case(&name[3..])), Type::named(name))],
                ..Function::default()
            });
        }
    }
}

fn result(output: &ReturnType) -> Result<Type> {
    match output {
        ReturnType::Default => Ok(Type::Void),
        ReturnType::Type(_, result) => ty(result, ""),
    }
}

fn doc(attributes: &[Attribute]) -> Result<Doc> {
    Ok(Attributes::new(attributes)?.doc)
}
