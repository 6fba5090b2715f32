//! Tests of the builder, and of every operator on a device against a naive reference.

mod bands;
mod builder;
mod calls;
mod case;
mod device;
mod page;
mod properties;
mod random;
mod reference;
mod sizes;
mod traps;
