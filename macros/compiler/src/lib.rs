//! Compiles Laneguard kernels from Rust through naga IR to WGSL.

pub mod interface;
pub mod ir;
