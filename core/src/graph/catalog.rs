//! All that follows from the rows of `table.rs`: the operators' names and signatures, the enums of operators that
//! share a variant of [`Operator`], and the builder's methods for those.

use super::limits::*;
use super::{Builder, Operand, Operator, Pool2dOptions, Recurrence, ReduceOptions};
use crate::Result;

macro_rules! operator_table {
    ($((
        $name:literal, $signature:ident,
        $(unary $unary:ident $({ $($option:ident),* })? $(=> $unary_method:ident)?)?
        $(binary $binary:ident => $binary_method:ident)?
        $(reduce $reduce:ident => $reduce_method:ident)?
        $(pool $pool:ident => $pool_method:ident)?
        $(variant $variant:ident $fields:tt)?
    ),)*) => {
        /// Every operator by the specification's name, sorted.
        pub static OPERATORS: [(&str, Signature); [$($name),*].len()] = [$(($name, $signature)),*];

        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum UnaryOp { $($($unary $({ $($option: f32),* })?,)?)* }

        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum BinaryOp { $($($binary,)?)* }

        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum ReduceOp { $($($reduce,)?)* }

        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum PoolOp { $($($pool,)?)* }

        names!(UnaryOp: $($($unary => $name,)?)*);
        names!(BinaryOp: $($($binary => $name,)?)*);
        names!(ReduceOp: $($($reduce => $name,)?)*);
        names!(PoolOp: $($($pool => $name,)?)*);

        impl Operator {
            /// The name of the builder's method, in the specification's spelling.
            pub const fn name(&self) -> &'static str {
                match self {
                    Self::Input => "input",
                    Self::Constant(_) => "constant",
                    Self::Unary { op, .. } => op.name(),
                    Self::Binary { op, .. } => op.name(),
                    Self::Reduce { op, .. } => op.name(),
                    Self::Pool2d { op, .. } => op.name(),
                    $($(Self::$variant $fields => $name,)?)*
                }
            }
        }

        impl Builder {
            $($($(pub fn $unary_method(&mut self, input: &Operand, label: &str) -> Result<Operand> {
                self.unary($name, input, label, || Ok(UnaryOp::$unary))
            })?)?)*

            $($(pub fn $binary_method(&mut self, a: &Operand, b: &Operand, label: &str) -> Result<Operand> {
                self.binary(BinaryOp::$binary, a, b, label)
            })?)*

            $($(pub fn $reduce_method(&mut self, input: &Operand, options: &ReduceOptions) -> Result<Operand> {
                self.reduce(ReduceOp::$reduce, input, options)
            })?)*

            $($(pub fn $pool_method(&mut self, input: &Operand, options: &Pool2dOptions) -> Result<Operand> {
                self.pool2d(PoolOp::$pool, input, options)
            })?)*
        }
    };
}

macro_rules! names {
    ($type:ident: $($variant:ident => $name:literal,)*) => {
        impl $type {
            /// The specification's spelling.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant { .. } => $name,)* }
            }
        }
    };
}

include!("table.rs");
