//! The C interface of libwebnn: one file per object, whose exports guard, convert and call the core.
//!
//! `build.rs` makes the header from these files, so comments on `wnn*` and `WNN*` items are written
//! for the C reader. The header lists objects in the order of the modules below.

#![allow(non_snake_case)]

#[macro_use]
pub mod abi;

pub mod error;

pub mod library;
