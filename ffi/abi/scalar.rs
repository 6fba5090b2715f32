//! Enums, flags and booleans, which arrive as integers of any value.

use std::marker::PhantomData;

use webnn_core::Result;

use super::type_error;

/// Declares an enum of the header, which adds `Undefined = 0` and `Force32` to it. With
/// `#[mirrors(Type)]` it converts to and from a Rust enum whose variants have the same names, and with
/// `#[converts_to(Type)]` only to one, which may then be non-exhaustive.
macro_rules! c_enum {
    ($(#[doc = $doc:literal])* #[mirrors($core:ty)] pub enum $name:ident {
        $($(#[doc = $variant_doc:literal])* $variant:ident = $value:literal),* $(,)?
    }) => {
        c_enum! {
            $(#[doc = $doc])* #[converts_to($core)] pub enum $name { $($(#[doc = $variant_doc])* $variant = $value),* }
        }

        impl From<$core> for $name {
            fn from(value: $core) -> Self {
                type Core = $core;
                match value { $(Core::$variant => Self::$variant),* }
            }
        }
    };
    ($(#[doc = $doc:literal])* #[converts_to($core:ty)] pub enum $name:ident {
        $($(#[doc = $variant_doc:literal])* $variant:ident = $value:literal),* $(,)?
    }) => {
        c_enum! { $(#[doc = $doc])* pub enum $name { $($(#[doc = $variant_doc])* $variant = $value),* } }

        impl From<$name> for $core {
            fn from(value: $name) -> Self {
                match value { $($name::$variant => Self::$variant),* }
            }
        }
    };
    ($(#[doc = $doc:literal])* pub enum $name:ident {
        $($(#[doc = $variant_doc:literal])* $variant:ident = $value:literal),* $(,)?
    }) => {
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u32)]
        pub enum $name { $($(#[doc = $variant_doc])* $variant = $value),* }

        impl $crate::abi::CEnum for $name {
            const NAME: &str = stringify!($name);
            const VARIANTS: &[(u32, Self)] = &[$(($value, Self::$variant)),*];

            fn raw(self) -> u32 {
                self as u32
            }
        }
    };
}

/// Declares the bits of a mask of the header, which adds `None = 0`.
macro_rules! c_flags {
    ($(#[doc = $doc:literal])* pub enum $name:ident {
        $($(#[doc = $variant_doc:literal])* $variant:ident = $value:literal),* $(,)?
    }) => {
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u64)]
        pub enum $name { $($(#[doc = $variant_doc])* $variant = $value),* }

        impl $crate::abi::CFlags for $name {
            const NAME: &str = stringify!($name);
            const ALL: u64 = 0 $(| $value)*;

            fn bit(self) -> u64 {
                self as u64
            }
        }
    };
}

/// Implemented by `c_enum!`.
pub trait CEnum: Copy + 'static {
    const NAME: &str;
    const VARIANTS: &[(u32, Self)];

    fn raw(self) -> u32;
}

/// Implemented by `c_flags!`.
pub trait CFlags: Copy {
    const NAME: &str;
    const ALL: u64;

    fn bit(self) -> u64;
}

/// The enum `E` as C passes it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Unchecked<E>(u32, PhantomData<E>);

impl<E: CEnum> Unchecked<E> {
    pub const UNDEFINED: Self = Self(0, PhantomData);

    pub fn new(value: impl Into<E>) -> Self {
        Self(value.into().raw(), PhantomData)
    }

    /// `None` for `Undefined`.
    pub fn optional<T: From<E>>(self, name: &str) -> Result<Option<T>> {
        match E::VARIANTS.iter().find(|(raw, _)| *raw == self.0) {
            Some(&(_, variant)) => Ok(Some(variant.into())),
            None if self.0 == 0 => Ok(None),
            None => Err(type_error(format!("{name} is {}, which is no {}", self.0, E::NAME))),
        }
    }

    pub fn or_default<T: From<E> + Default>(self, name: &str) -> Result<T> {
        Ok(self.optional(name)?.unwrap_or_default())
    }

    pub fn get<T: From<E>>(self, name: &str) -> Result<T> {
        let undefined = || type_error(format!("{name} is {}_Undefined, and has no default", E::NAME));
        self.optional(name)?.ok_or_else(undefined)
    }
}

impl<E: CEnum> Default for Unchecked<E> {
    fn default() -> Self {
        Self::UNDEFINED
    }
}

/// A mask of `F` as C passes it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Flags<F>(u64, PhantomData<F>);

impl<F: CFlags> Flags<F> {
    /// Checks for unknown bits, and returns a function that tests whether a flag is set.
    pub fn get(self, name: &str) -> Result<impl Fn(F) -> bool + use<F>> {
        match self.0 & !F::ALL {
            0 => Ok(move |flag: F| self.0 & flag.bit() != 0),
            unknown => Err(type_error(format!("{name} has the bits {unknown:#x}, which are no {}", F::NAME))),
        }
    }
}

impl<F: CFlags> FromIterator<F> for Flags<F> {
    fn from_iter<I: IntoIterator<Item = F>>(flags: I) -> Self {
        Self(flags.into_iter().fold(0, |mask, flag| mask | flag.bit()), PhantomData)
    }
}

impl<F> Default for Flags<F> {
    fn default() -> Self {
        Self(0, PhantomData)
    }
}

/// The true @ref WNNBool.
pub const WNN_TRUE: u32 = 1;

/// The false @ref WNNBool.
pub const WNN_FALSE: u32 = 0;

#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct WNNBool(u32);

impl WNNBool {
    pub fn get(self, name: &str) -> Result<bool> {
        match self.0 {
            WNN_FALSE | WNN_TRUE => Ok(self.0 == WNN_TRUE),
            other => Err(type_error(format!("{name} is {other}, which is neither WNN_TRUE nor WNN_FALSE"))),
        }
    }
}

impl From<bool> for WNNBool {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}
