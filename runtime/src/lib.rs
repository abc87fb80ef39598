//! GPU compute kernels in plain Rust, checked for races at compile time.

pub mod layout;

#[doc(hidden)]
pub mod kernel;
