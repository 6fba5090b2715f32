//! What the types in `ffi/` are in C.

use crate::codegen::Result;
use crate::codegen::model::Type;

/// The meaning in C of the type of the member `member`.
pub fn ty(rust: &syn::Type, member: &str) -> Result<Type> {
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
        ("u8" | "u32" | "u64", None) => Ok(Type::Named(format!("uint{}_t", &name[1..]))),
        ("i32" | "i64", None) => Ok(Type::Named(format!("int{}_t", &name[1..]))),
        ("usize", None) => Ok(Type::named("size_t")),
        ("f32", None) => Ok(Type::named("float")),
        ("f64", None) => Ok(Type::named("double")),
        ("c_char", None) => Ok(Type::named("char")),
        (_, None) if name.starts_with("WNN") => Ok(Type::Named(name)),
        _ => Err(format!("the type {name} of `{member}` has no C form").into()),
    }
}

/// The name of a type, and its last argument.
pub fn generic(rust: &syn::Type) -> Option<(String, Option<&syn::Type>)> {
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
        "axes" => "axisCount".into(),
        "sharedFamilies" => "sharedFamilyCount".into(),
        _ => format!("{}Count", array.strip_suffix('s').unwrap_or(array)),
    }
}

pub fn chain() -> Type {
    Type::Pointer { to: Type::named("WNNChainedStruct").into(), mutable: true }
}

pub fn userdata() -> Type {
    Type::Pointer { to: Type::Void.into(), mutable: true }
}
