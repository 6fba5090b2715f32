//! The C interface as plain data. Names of members are in snake case, as in Rust.

/// The lines of a comment.
pub type Doc = Vec<String>;

#[derive(Default)]
pub struct Api {
    pub constants: Vec<Constant>,
    pub enums: Vec<Enum>,
    pub handles: Vec<Handle>,
    pub callbacks: Vec<Function>,
    pub structs: Vec<Struct>,
    pub functions: Vec<Function>,
}

pub struct Constant {
    pub name: String,
    pub doc: Doc,
    /// A C expression.
    pub value: String,
}

pub struct Enum {
    pub name: String,
    pub doc: Doc,
    /// Whether the variants are bits of a 64-bit mask.
    pub is_flags: bool,
    pub variants: Vec<Variant>,
}

pub struct Variant {
    pub name: String,
    pub doc: Doc,
    pub value: u64,
}

pub struct Handle {
    pub name: String,
    pub doc: Doc,
    /// The Rust path of the module that declares it.
    pub module: String,
}

pub struct Struct {
    pub name: String,
    pub doc: Doc,
    pub fields: Vec<Member>,
}

pub struct Function {
    pub name: String,
    pub doc: Doc,
    /// The Rust path of the module that defines it.
    pub module: String,
    pub parameters: Vec<Member>,
    pub result: Type,
}

/// A field or a parameter.
#[derive(Clone)]
pub struct Member {
    pub name: String,
    pub doc: Doc,
    pub ty: Type,
}

#[derive(Clone, PartialEq)]
pub enum Type {
    Void,
    /// A Rust primitive, or any type whose name starts with `WNN`.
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

    pub fn is_handle(&self, name: &str) -> bool {
        self.handles.iter().any(|item| item.name == name)
    }

    pub fn is_callback(&self, name: &str) -> bool {
        self.callbacks.iter().any(|item| item.name == name)
    }

    /// The handle of which `function` is a method.
    pub fn receiver<'a>(&self, function: &'a Function) -> Option<&'a str> {
        let name = function.parameters.first()?.ty.name()?;
        (self.is_handle(name) && function.name[3..].starts_with(&name[3..])).then_some(name)
    }
}

impl Function {
    /// Whether this is an `AddRef` or a `Release`, which are generated.
    pub fn counts_references(&self) -> bool {
        self.module == "self"
    }
}

impl Member {
    pub fn new(name: &str, ty: Type) -> Self {
        Self { name: name.into(), doc: Doc::new(), ty }
    }

    /// The C expression that the comment gives as "Default: \`...\`".
    pub fn default(&self) -> Option<String> {
        Some(self.doc.join(" ").split_once("Default: `")?.1.split_once('`')?.0.into())
    }

    /// The members that C sees, none of which is an array.
    pub fn flatten(&self) -> Vec<Self> {
        let Type::Array { of, mutable, count } = &self.ty else { return vec![self.clone()] };
        let pointer = Type::Pointer { to: of.clone(), mutable: *mutable };
        vec![Self::new(count, Type::named("usize")), Self { ty: pointer, ..self.clone() }]
    }
}

impl Type {
    pub fn named(name: &str) -> Self {
        Self::Named(name.into())
    }

    /// The type, less its being nullable.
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

/// `keep_dimensions` to `keepDimensions`, and `vendor_id` to `vendorID` as in `webgpu.h`.
pub fn camel_case(name: &str) -> String {
    let mut words = name.split('_').filter(|word| !word.is_empty());
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| match word {
        "id" | "ns" => name + &word.to_uppercase(),
        _ => name + &word[..1].to_uppercase() + &word[1..],
    })
}

/// The name of a Rust variant, with the acronyms in capitals that `webgpu.h` has so.
pub fn variant_name(rust: &str) -> String {
    let acronyms = ["Bgra", "D3d12", "Gpu", "Rgba", "Rgb", "Rg"];
    acronyms.iter().fold(rust.into(), |name, word| name.replace(word, &word.to_uppercase()))
}

/// `ConvTranspose2d` to `conv_transpose2d`, `GatherND` to `gather_nd` and `IsNaN` to `is_nan`.
pub fn snake_case(name: &str) -> String {
    let name = name.replace("NaN", "Nan").replace("WebGPU", "Webgpu").replace("D3D12", "D3d12");
    let letters: Vec<char> = name.chars().collect();
    let mut snake = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let ends_acronym = letters.get(index + 1).is_some_and(char::is_ascii_lowercase);
        if index > 0 && letter.is_uppercase() && (!letters[index - 1].is_uppercase() || ends_acronym) {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

/// `WNNPadOptions` to `WNN_PAD_OPTIONS_INIT`.
pub fn init_macro(structure: &str) -> String {
    format!("WNN_{}_INIT", snake_case(&structure[3..]).to_uppercase())
}
