//! How each type of the interface is spelled in C++, and converted to and from C.

use crate::codegen::model::{Api, Type};

/// The structs that the preamble converts, with their C++ types.
pub const BUILT_IN: [(&str, &str); 3] =
    [("WNNStringView", "std::string"), ("WNNNumber", "Number"), ("WNNShape", "Shape")];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// The same in both languages.
    Plain,
    Bool,
    Enum,
    Handle,
    /// Has `toC` or `fromC`.
    Struct,
}

pub fn kind(api: &Api, ty: &Type) -> Kind {
    let Some(name) = ty.name() else { return Kind::Plain };
    match api.structure(name) {
        Some(item)
            if item.fields.iter().any(|field| field.ty.name().is_some_and(|ty| api.is_callback(ty))) =>
        {
            Kind::Plain
        }
        Some(_) if matches!(name, "WNNChainedStruct" | "WNNFuture") => Kind::Plain,
        Some(_) => Kind::Struct,
        None if name == "WNNBool" => Kind::Bool,
        None if api.enumeration(name).is_some() => Kind::Enum,
        None if api.is_object(name) => Kind::Handle,
        None => Kind::Plain,
    }
}

pub fn c_type(ty: &Type) -> String {
    match ty {
        Type::Void => "void".into(),
        Type::Named(name) => name.clone(),
        Type::Nullable(inner) => c_type(inner),
        Type::Pointer { to, mutable } | Type::Array { of: to, mutable, .. } => {
            format!("{}{} *", c_type(to), if *mutable { "" } else { " const" })
        }
    }
}

/// The type of a value that owns its contents.
pub fn cpp_type(api: &Api, ty: &Type) -> String {
    let name = ty.name().unwrap_or_default();
    match (kind(api, ty), BUILT_IN.iter().find(|(c, _)| *c == name)) {
        (_, Some((_, cpp))) => (*cpp).into(),
        (Kind::Bool, _) => "bool".into(),
        (Kind::Plain, _) if api.structure(name).is_none() => c_type(ty),
        _ => name[3..].into(),
    }
}

/// An expression that may use a local `arena`.
pub fn to_c(api: &Api, ty: &Type, value: &str) -> String {
    match kind(api, ty) {
        Kind::Plain => value.into(),
        Kind::Bool | Kind::Enum => format!("static_cast<{}>({value})", c_type(ty)),
        Kind::Handle => format!("{value}.get()"),
        Kind::Struct => format!("detail::toC({value}, arena)"),
    }
}

/// The pointer to the C form of a span or a list.
pub fn array_to_c(api: &Api, item: &Type, array: &str) -> String {
    format!("arena.array({array}, [&](const auto &item) {{ return {}; }})", to_c(api, item, "item"))
}

/// A vector with the C++ form of each item.
pub fn array_from_c(api: &Api, item: &Type, items: &str, count: &str) -> String {
    format!("detail::copyArray({items}, {count}, [](auto item) {{ return {}; }})", from_c(api, item, "item"))
}

/// An expression that converts `value` from C, and takes ownership of the references in it.
pub fn from_c(api: &Api, ty: &Type, value: &str) -> String {
    match kind(api, ty) {
        Kind::Plain => value.into(),
        Kind::Bool | Kind::Enum => format!("static_cast<{}>({value})", cpp_type(api, ty)),
        Kind::Handle => format!("{}::adopt({value})", cpp_type(api, ty)),
        Kind::Struct => format!("detail::fromC({value})"),
    }
}

/// `type name`, with no space after a `*` or a `&`.
pub fn declare(ty: &str, name: &str) -> String {
    format!("{ty}{}{name}", if ty.ends_with(['*', '&']) { "" } else { " " })
}
