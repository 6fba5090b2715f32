//! The two macros that declare operators and their options, and the conversions behind them.

use webnn_core::Result;
use webnn_core::graph::{Number, Operand, RecurrentActivation};

use super::enums::WNNRecurrentNetworkActivation;
use crate::abi::{Array, CEnum, Chain, Nullable, Unchecked, WNNBool, WNNStringView};
use crate::operand::{Cause, WNNNumber, WNNOperand};

/// Declares options structs, each of which starts with `nextInChain` and `label`, and converts to the core's
/// struct with the same fields.
macro_rules! options {
    ($($(#[doc = $doc:literal])* #[mirrors($core:ty)] pub struct $name:ident {
        $($(#[$attribute:meta])* $field:ident: $type:ty),* $(,)?
    })*) => {$(
        $(#[doc = $doc])*
        #[repr(C)]
        pub struct $name {
            common: $crate::operators::convert::WNNOperatorOptions,
            $($(#[$attribute])* $field: $type),*
        }

        impl $crate::operators::convert::Options for $name {
            type Core = $core;

            fn common(&self) -> &$crate::operators::convert::WNNOperatorOptions {
                &self.common
            }

            fn cause(&self) -> Option<&$crate::operand::Cause> {
                use $crate::operators::convert::Spreads;
                $crate::operand::Cause::earliest([$(self.$field.cause()),*])
            }

            fn convert(&self, label: String) -> webnn_core::Result<$core> {
                use $crate::operators::convert::{Field, camel_case};
                let mut options = <$core>::default();
                options.label = label;
                $(self.$field.store(&camel_case(stringify!($field)), &mut options.$field)?;)*
                Ok(options)
            }
        }
    )*};
}

/// Declares exports: `fn export(arguments, options: Options) = method;`. Each also takes the builder first,
/// takes its options by a pointer that may be null, and returns an operand.
macro_rules! operators {
    ($($(#[doc = $doc:literal])* fn $export:ident($($parameters:tt)*) = $method:ident;)*) => {$(
        operators!(@split [$($doc)*] $export $method [] $($parameters)*);
    )*};
    (@split [$($doc:literal)*] $export:ident $method:ident [$($name:ident: $type:ty,)*] options: $options:ty $(,)?) => {
        $(#[doc = $doc])*
        #[unsafe(no_mangle)]
        pub extern "C" fn $export(
            builder: $crate::builder::WNNGraphBuilder,
            $($name: $type,)*
            options: Option<&$options>,
        ) -> $crate::operand::WNNOperand {
            operator!(builder.$method($($name),*; options))
        }
    };
    (@split $docs:tt $export:ident $method:ident [$($done:tt)*] $name:ident: $type:ty, $($rest:tt)*) => {
        operators!(@split $docs $export $method [$($done)* $name: $type,] $($rest)*);
    };
}

/// The body of an operator's export: converts the arguments and calls the builder's method.
macro_rules! operator {
    ($builder:ident.$method:ident($($name:ident),*; $options:ident)) => {{
        use $crate::operators::convert::{OperatorArgument, Options, Spreads, camel_case, convert_options};
        let cause = $crate::operand::Cause::earliest([$($name.cause(),)* $options.and_then(Options::cause)]);
        $builder.add($options.map(|options| &options.common().label), cause, |_| {
            $(let $name = $name.convert_argument(&camel_case(stringify!($name)))?;)*
            let options = convert_options($options)?;
            Ok(move |builder: &mut webnn_core::graph::Builder| builder.$method($($name,)* &options))
        })
    }};
}

/// The options of an operator that has only a label.
#[repr(C)]
pub struct WNNOperatorOptions {
    next_in_chain: Chain,
    /// Names the operator in errors and in the steps of a graph.
    pub label: WNNStringView,
}

pub trait Options {
    type Core: Default;

    fn common(&self) -> &WNNOperatorOptions;
    /// The earliest cause among the invalid operands.
    fn cause(&self) -> Option<&Cause>;
    fn convert(&self, label: String) -> Result<Self::Core>;
}

impl Options for WNNOperatorOptions {
    type Core = String;

    fn common(&self) -> &Self {
        self
    }

    fn cause(&self) -> Option<&Cause> {
        None
    }

    fn convert(&self, label: String) -> Result<String> {
        Ok(label)
    }
}

pub fn convert_options<O: Options>(options: Option<&O>) -> Result<O::Core> {
    let Some(options) = options else { return Ok(O::Core::default()) };
    options.common().next_in_chain.expect_empty("the options")?;
    options.convert(options.common().label.get("label")?.into())
}

/// The header's name for a parameter or a field.
pub fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_ascii_uppercase() + &word[1..])
}

/// An argument or a field through which an invalid operand may arrive.
pub trait Spreads {
    fn cause(&self) -> Option<&Cause> {
        None
    }
}

impl Spreads for WNNOperand {
    fn cause(&self) -> Option<&Cause> {
        self.get("").ok()?.cause()
    }
}

impl Spreads for Nullable<WNNOperand> {
    fn cause(&self) -> Option<&Cause> {
        self.get()?.cause()
    }
}

impl Spreads for u32 {}
impl Spreads for i32 {}
impl Spreads for f64 {}
impl Spreads for WNNBool {}
impl Spreads for WNNNumber {}
impl Spreads for Array<u32> {}
impl Spreads for Array<f32> {}
impl<E> Spreads for Array<Unchecked<E>> {}
impl<E> Spreads for Unchecked<E> {}

/// A parameter that the builder takes as a `T`.
pub trait OperatorArgument<'a, T> {
    fn convert_argument(&'a self, name: &str) -> Result<T>;
}

impl<'a> OperatorArgument<'a, &'a Operand> for WNNOperand {
    fn convert_argument(&'a self, name: &str) -> Result<&'a Operand> {
        self.get(name)?.valid()
    }
}

impl OperatorArgument<'_, u32> for u32 {
    fn convert_argument(&self, _: &str) -> Result<u32> {
        Ok(*self)
    }
}

impl<E: CEnum, T: From<E>> OperatorArgument<'_, T> for Unchecked<E> {
    fn convert_argument(&self, name: &str) -> Result<T> {
        self.get(name)
    }
}

impl<'a> OperatorArgument<'a, &'a [u32]> for Array<u32> {
    fn convert_argument(&'a self, name: &str) -> Result<&'a [u32]> {
        self.get(name)
    }
}

/// A field that the core's options have as a `T`.
pub trait Field<T> {
    /// Replaces the default in `target`, unless the field is absent.
    fn store(&self, name: &str, target: &mut T) -> Result<()>;
}

macro_rules! fields {
    ($([$($generics:tt)*] $from:ty => $to:ty, |$field:ident, $name:pat_param| $value:expr;)*) => {$(
        impl<$($generics)*> Field<$to> for $from {
            fn store(&self, $name: &str, target: &mut $to) -> Result<()> {
                let $field = self;
                if let Some(value) = $value {
                    *target = value;
                }
                Ok(())
            }
        }
    )*};
}

fields! {
    [] u32 => u32, |field, _| Some(*field);
    [] i32 => i32, |field, _| Some(*field);
    [] f64 => f64, |field, _| Some(*field);
    [] WNNBool => bool, |field, name| Some(field.get(name)?);
    [] WNNNumber => Number, |field, name| field.optional(name)?;
    [] WNNNumber => Option<Number>, |field, name| Some(field.optional(name)?);
    [E: CEnum, T: From<E>] Unchecked<E> => T, |field, name| field.optional(name)?;
    [] Nullable<WNNOperand> => Option<Operand>, |field, _| field.get().map(|it| it.valid().ok().cloned());
    [] Array<u32> => Option<Vec<u32>>, |field, name| Some(field.optional(name)?.map(<[_]>::to_vec));
    [] Array<f32> => Option<Vec<f32>>, |field, name| Some(field.optional(name)?.map(<[_]>::to_vec));
    [] Array<Unchecked<WNNRecurrentNetworkActivation>> => Option<Vec<RecurrentActivation>>, |field, name| {
        field.optional(name)?.map(|_| field.convert(name, |entry| entry.get("the entry"))).transpose()?.map(Some)
    };
}
