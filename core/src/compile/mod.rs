//! Turns a validated network into a program. Pure: it needs no device.

#![forbid(unsafe_code)]

mod program;

pub use program::{Binding, NamedDescriptor, Place, Program, Step, Weight, WeightSource};
