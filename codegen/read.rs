//! Finds the interface in the Rust source: exports named `wnn*`, and public items named `WNN*`.
//!
//! What has no C form stops the build, so that nothing is left out of the header unnoticed.

use std::fs;
use std::path::Path;

use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, FnArg, Item, Lit, Pat, ReturnType, Signature, Token};

use super::Result;
use super::model::{
    Api, Constant, Doc, Enum, Function, Handle, Member, Struct, Type, Variant, snake_case, variant_name,
};

pub fn read(folder: &Path) -> Result<Api> {
    let mut api = Api::default();
    read_module(&mut api, &folder.join("lib.rs"), folder, "crate")?;
    add_reference_counting(&mut api);

    // Free functions come first, then the methods of each object.
    let mut functions = std::mem::take(&mut api.functions);
    functions.sort_by_key(|function| {
        api.receiver(function).and_then(|name| api.handles.iter().position(|handle| handle.name == name))
    });
    api.functions = functions;
    Ok(api)
}

fn read_module(api: &mut Api, file: &Path, folder: &Path, module: &str) -> Result<()> {
    let in_file = |error: &dyn std::fmt::Display| format!("{}: {error}", file.display());
    let source = fs::read_to_string(file).map_err(|error| in_file(&error))?;
    for item in syn::parse_file(&source).map_err(|error| in_file(&error))?.items {
        if let Item::Mod(child @ syn::ItemMod { content: None, .. }) = &item {
            let folder = folder.join(child.ident.to_string());
            let file = if folder.is_dir() { folder.join("mod.rs") } else { folder.with_extension("rs") };
            read_module(api, &file, &folder, &format!("{module}::{}", child.ident))?;
        } else {
            read_item(api, item, module).map_err(|error| in_file(&error))?;
        }
    }
    Ok(())
}

fn read_item(api: &mut Api, item: Item, module: &str) -> Result<()> {
    let is_ours = |name: &syn::Ident| name.to_string().starts_with("WNN");
    match item {
        Item::Fn(item) if item.sig.ident.to_string().starts_with("wnn") => {
            api.functions.push(function(&item.attrs, &item.sig, module)?);
        }
        Item::Const(item) if is_ours(&item.ident) => {
            let value = constant(&item.expr).ok_or(format!("{} has no C value", item.ident))?;
            api.constants.push(Constant { name: item.ident.to_string(), doc: doc(&item.attrs), value });
        }
        // A transparent struct is a typedef of the preamble.
        Item::Struct(item) if is_ours(&item.ident) && matches!(item.fields, syn::Fields::Named(_)) => {
            if !item.attrs.iter().any(|attribute| attribute.path().is_ident("repr")) {
                Err(format!("{} needs #[repr(C)]", item.ident))?;
            }
            api.structs.push(structure(&item)?);
        }
        Item::Type(item) if is_ours(&item.ident) => read_alias(api, &item, module)?,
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
                api.functions.push(operator(function(&attributes, &signature, module)?)?);
            }
        }
        _ => {}
    }
    Ok(())
}

fn read_alias(api: &mut Api, item: &syn::ItemType, module: &str) -> Result<()> {
    let (name, doc, module) = (item.ident.to_string(), doc(&item.attrs), module.to_owned());
    match generic(&item.ty) {
        Some((outer, _)) if outer == "Handle" => api.handles.push(Handle { name, doc, module }),
        Some((outer, Some(callback))) if outer == "CallbackInfo" || outer == "HandlerInfo" => {
            let fields = callback_info(ty(callback, "callback")?, outer == "CallbackInfo");
            api.structs.push(Struct { name, doc, fields });
        }
        Some((_, Some(syn::Type::BareFn(callback)))) => {
            let mut parameters = vec![];
            for input in &callback.inputs {
                let (parameter, _) = input.name.as_ref().ok_or(format!("name the parameters of {name}"))?;
                add_parameter(&mut parameters, parameter, &input.ty)?;
            }
            api.callbacks.push(Function { name, doc, module, parameters, result: result(&callback.output)? });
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
    [Member::new("next_in_chain", chain())]
        .into_iter()
        .chain(mode)
        .chain([callback])
        .chain(userdata)
        .collect()
}

/// Completes a struct of `options!` as the macro does.
fn options(mut item: Struct) -> Struct {
    let doc = vec!["Names the operator in errors and in the steps of a graph.".into()];
    let label = Member { doc, ..Member::new("label", Type::named("WNNStringView")) };
    item.fields.splice(0..0, [Member::new("next_in_chain", chain()), label]);
    item
}

fn chain() -> Type {
    Type::Pointer { to: Type::named("WNNChainedStruct").into(), mutable: true }
}

fn userdata() -> Type {
    Type::Pointer { to: Type::Void.into(), mutable: true }
}

fn structure(item: &syn::ItemStruct) -> Result<Struct> {
    let fields = item.fields.iter().map(|field| {
        let name = field.ident.as_ref().map(ToString::to_string).unwrap_or_default().replace("r#", "");
        Ok(Member { ty: ty(&field.ty, &name)?, doc: doc(&field.attrs), name })
    });
    Ok(Struct { name: item.ident.to_string(), doc: doc(&item.attrs), fields: fields.collect::<Result<_>>()? })
}

fn enumeration(item: &syn::ItemEnum, is_flags: bool) -> Result<Enum> {
    let zero = Variant { name: if is_flags { "None" } else { "Undefined" }.into(), doc: vec![], value: 0 };
    let mut variants = vec![zero];
    for variant in &item.variants {
        let Some((_, Expr::Lit(syn::ExprLit { lit: Lit::Int(value), .. }))) = &variant.discriminant else {
            return Err(format!("{}::{} needs a number", item.ident, variant.ident).into());
        };
        let (name, value) = (variant_name(&variant.ident.to_string()), value.base10_parse()?);
        variants.push(Variant { name, doc: doc(&variant.attrs), value });
    }
    Ok(Enum { name: item.ident.to_string(), doc: doc(&item.attrs), is_flags, variants })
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

fn function(attributes: &[Attribute], signature: &Signature, module: &str) -> Result<Function> {
    let name = signature.ident.to_string();
    let mut parameters: Vec<Member> = vec![];
    for input in &signature.inputs {
        let FnArg::Typed(input) = input else { return Err(format!("{name} is a method").into()) };
        let Pat::Ident(pattern) = &*input.pat else { return Err(format!("{name} has a pattern").into()) };
        add_parameter(&mut parameters, &pattern.ident, &input.ty)
            .map_err(|error| format!("{name}: {error}"))?;
    }
    let doc = doc(attributes);
    if doc.is_empty() {
        Err(format!("{name} has no comment"))?;
    }
    Ok(Function { name, doc, module: module.into(), parameters, result: result(&signature.output)? })
}

fn add_parameter(parameters: &mut Vec<Member>, name: &syn::Ident, rust: &syn::Type) -> Result<()> {
    let name = name.to_string().replace("r#", "");
    let mut ty = ty(rust, &name)?;
    // A count and the raw pointer after it are one array.
    if let (syn::Type::Ptr(_), Type::Pointer { to, mutable }) = (rust, &ty)
        && let Some(count) = parameters.pop_if(|last| last.ty.name() == Some("usize") && **to != Type::Void)
    {
        ty = Type::Array { of: to.clone(), mutable: *mutable, count: count.name };
    }
    parameters.push(Member::new(&name, ty));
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
    for Handle { name, .. } in &api.handles {
        for (method, doc) in [
            ("AddRef", "Adds a reference. Does nothing with `NULL`."),
            ("Release", "Gives up a reference. Does nothing with `NULL`."),
        ] {
            api.functions.push(Function {
                name: format!("wnn{}{method}", &name[3..]),
                doc: vec![doc.into()],
                module: "self".into(),
                parameters: vec![Member::new(&snake_case(&name[3..]), Type::named(name))],
                result: Type::Void,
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

/// The meaning in C of the type of the member `member`.
fn ty(rust: &syn::Type, member: &str) -> Result<Type> {
    let pointer = |to, mutable| Ok(Type::Pointer { to: ty(to, member)?.into(), mutable });
    match rust {
        syn::Type::Ptr(raw) => return pointer(&raw.elem, raw.mutability.is_some()),
        syn::Type::Reference(reference) => return pointer(&reference.elem, reference.mutability.is_some()),
        _ => {}
    }
    let (name, argument) = generic(rust).ok_or(format!("the type of `{member}` has no C form"))?;
    match (name.as_str(), argument) {
        ("Unchecked" | "Flags", Some(inner)) => ty(inner, member),
        ("Option" | "Nullable", Some(inner)) => Ok(Type::Nullable(ty(inner, member)?.into())),
        ("In", Some(inner)) => pointer(inner, false),
        ("Out", Some(inner)) => pointer(inner, true),
        ("Array", Some(inner)) => {
            Ok(Type::Array { of: ty(inner, member)?.into(), mutable: false, count: count_name(member) })
        }
        ("Chain", None) => Ok(chain()),
        ("Userdata", None) => Ok(userdata()),
        ("c_void", None) => Ok(Type::Void),
        ("u8" | "u32" | "i32" | "u64" | "i64" | "usize" | "f32" | "f64" | "c_char", None) => {
            Ok(Type::Named(name))
        }
        (_, None) if name.starts_with("WNN") => Ok(Type::Named(name)),
        _ => Err(format!("the type {name} of `{member}` has no C form").into()),
    }
}

/// The name of a type, and its last argument.
fn generic(rust: &syn::Type) -> Option<(String, Option<&syn::Type>)> {
    let syn::Type::Path(path) = rust else { return None };
    let segment = path.path.segments.last()?;
    let argument = match &segment.arguments {
        syn::PathArguments::AngleBracketed(arguments) => match arguments.args.last()? {
            syn::GenericArgument::Type(argument) => Some(argument),
            _ => None,
        },
        _ => None,
    };
    Some((segment.ident.to_string(), argument))
}

fn count_name(array: &str) -> String {
    match array {
        "shape" => "rank".into(),
        "axes" => "axis_count".into(),
        "shared_families" => "shared_family_count".into(),
        _ => format!("{}_count", array.strip_suffix('s').unwrap_or(array)),
    }
}

fn doc(attributes: &[Attribute]) -> Doc {
    let line = |attribute: &Attribute| match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    };
    let lines = attributes.iter().filter(|attribute| attribute.path().is_ident("doc")).filter_map(line);
    lines.map(|line| line.strip_prefix(' ').unwrap_or(&line).to_owned()).collect()
}
