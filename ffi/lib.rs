//! The C interface of libwebnn: one file per object, whose exports guard, convert and call the core.
//!
//! `build.rs` makes `webnn.json` and the header from these files, so comments on `wnn*` and `WNN*` items are written
//! for the C reader. The header lists objects in the order of the modules below.

#![allow(non_snake_case)]
#![allow(clippy::missing_safety_doc, reason = "the header states the contract of every export once")]

#[macro_use]
pub mod abi;

pub mod error;
pub mod future;
pub mod library;

pub mod instance;
pub mod threads;

pub mod adapter;

pub mod cache;
mod context;
pub mod fast_paths;
pub mod limits;

pub mod builder;
pub mod monitor;
pub mod operand;
pub mod operators;

pub mod graph;
pub mod model;
pub mod sizes;

pub mod metadata;
pub mod session;
pub mod support;

pub mod buffer;
pub mod tensor;

pub mod encoder;
pub mod queue;

pub mod execution;
pub mod profile;
pub mod texture;
pub mod ticket;
pub mod ycbcr;

pub mod d3d12;
pub mod vulkan;
pub mod webgpu;
pub mod wire;
