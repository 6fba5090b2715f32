//! What the compiler makes of typical networks. No device is needed; results are tested elsewhere.

mod fusion;
mod kernels;
mod layers;
mod memory;
mod nets;
mod shaders;
mod steps;
