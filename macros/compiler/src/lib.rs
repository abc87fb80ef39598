//! Compiles Laneguard kernels from Rust through naga IR to WGSL.
