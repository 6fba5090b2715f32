//! The C interface as plain data, which is also the layout of `webnn.json` (see `docs/bindings.md`).
//! All names are as C spells them.

use serde::{Deserialize, Serialize};

/// The lines of a comment.
pub type Doc = Vec<String>;

#[derive(Default, Serialize, Deserialize)]
pub struct Api {
    pub version: String,
    pub typedefs: Vec<Typedef>,
    pub constants: Vec<Constant>,
    pub enums: Vec<Enum>,
    pub objects: Vec<Object>,
    pub callbacks: Vec<Function>,
    pub structs: Vec<Struct>,
    pub functions: Vec<Function>,
}

#[derive(Serialize, Deserialize)]
pub struct Typedef {
    pub name: String,
    #[serde(rename = "type")]
    pub base: String,
}

#[derive(Serialize, Deserialize)]
pub struct Constant {
    pub name: String,
    pub doc: Doc,
    #[serde(rename = "type")]
    pub ty: Type,
    /// A number, or a limit of `<stdint.h>`.
    pub value: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Enum {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spec_name: Option<String>,
    pub doc: Doc,
    /// Whether the values are bits of a 64-bit mask.
    pub is_flags: bool,
    pub values: Vec<EnumValue>,
}

#[derive(Serialize, Deserialize)]
pub struct EnumValue {
    /// Without the name of its enum.
    pub name: String,
    /// As Web IDL spells such a value.
    pub spelling: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doc: Doc,
    pub value: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Object {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spec_name: Option<String>,
    pub doc: Doc,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Struct {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spec_name: Option<String>,
    pub doc: Doc,
    /// The macro that gives its defaults.
    pub initializer: String,
    /// The structs that its `nextInChain` takes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub extensions: Vec<String>,
    /// The tag of an extension struct.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub s_type: Option<String>,
    pub fields: Vec<Member>,
}

/// An export or a callback.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Function {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spec_name: Option<String>,
    /// The object of which it is a method.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    /// The family of an operator.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub family: Option<String>,
    /// Whether it is an `AddRef` or a `Release`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub counts_references: bool,
    pub doc: Doc,
    /// Absent for the content timeline, which is the caller's thread.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeline: Option<Timeline>,
    pub parameters: Vec<Member>,
    pub result: Type,
}

/// Where a function takes effect.
#[derive(Serialize, Deserialize)]
pub struct Timeline {
    pub kind: TimelineKind,
    /// Which queue it is, and what the call waits for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TimelineKind {
    Context,
    Queue,
}

/// A field or a parameter.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub name: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doc: Doc,
    #[serde(rename = "type")]
    pub ty: Type,
    /// The value of a field in the initializer, unless that is zero or its type's own initializer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<Literal>,
    /// The member that has the number of bytes behind this pointer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sized_by: Option<String>,
    /// A union of an array and a number, which C passes as the count and a null pointer.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub or_count: bool,
    /// In a union, the value of the struct's first field for which this one is read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selected_by: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Literal {
    Bool(bool),
    Number(serde_json::Number),
    /// An enum value or a constant.
    Name(String),
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Type {
    #[default]
    Void,
    /// A C type, or one whose name starts with `WNN`.
    Named(String),
    /// A handle or a pointer that may be null.
    Nullable(Box<Type>),
    Pointer {
        to: Box<Type>,
        mutable: bool,
    },
    /// Two members in C: a `size_t` named `count`, then a pointer.
    Array {
        of: Box<Type>,
        mutable: bool,
        count: String,
    },
}

impl Api {
    pub fn enumeration(&self, name: &str) -> Option<&Enum> {
        self.enums.iter().find(|item| item.name == name)
    }

    pub fn structure(&self, name: &str) -> Option<&Struct> {
        self.structs.iter().find(|item| item.name == name)
    }

    pub fn is_object(&self, name: &str) -> bool {
        self.objects.iter().any(|item| item.name == name)
    }

    pub fn is_callback(&self, name: &str) -> bool {
        self.callbacks.iter().any(|item| item.name == name)
    }
}

impl Member {
    pub fn new(name: &str, ty: Type) -> Self {
        Self { name: name.into(), ty, ..Self::default() }
    }

    /// The members that C sees, none of which is an array.
    pub fn flatten(&self) -> Vec<Self> {
        let Type::Array { of, mutable, count } = &self.ty else { return vec![self.clone()] };
        let pointer = Type::Pointer { to: of.clone(), mutable: *mutable };
        vec![Self::new(count, Type::named("size_t")), Self { ty: pointer, ..self.clone() }]
    }
}

impl Literal {
    pub fn in_c(&self) -> String {
        match self {
            Self::Bool(true) => "WNN_TRUE".into(),
            Self::Bool(false) => "WNN_FALSE".into(),
            Self::Number(number) => number.to_string(),
            Self::Name(name) => name.clone(),
        }
    }
}

impl Type {
    pub fn named(name: &str) -> Self {
        Self::Named(name.into())
    }

    /// The type without its `Nullable` wrapper.
    pub fn required(&self) -> &Self {
        if let Self::Nullable(inner) = self { inner } else { self }
    }

    /// What is behind any pointers and arrays.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::Nullable(inner) | Self::Pointer { to: inner, .. } | Self::Array { of: inner, .. } => {
                inner.innermost()
            }
            _ => self,
        }
    }

    /// The name of a type that is passed by value.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Named(name) => Some(name),
            Self::Nullable(inner) => inner.name(),
            _ => None,
        }
    }
}
