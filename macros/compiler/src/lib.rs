//! Compiles Laneguard kernels from Rust through naga IR to WGSL.

pub mod expand;
pub mod interface;
pub mod ir;
pub mod wgsl;
