//! GPU compute kernels in plain Rust, checked for races at compile time.

extern crate self as laneguard;

mod append;
mod buffer;
mod builder;
mod check;
mod dispatch;
mod error;
mod failure;
mod feature;
mod gpu;
mod grid;
mod hardware;
mod inbox;
mod launch;
mod memory;
mod profile;
mod simulator;
mod status;
mod sync;

#[cfg(feature = "algo")]
pub mod algo;
pub mod device;
pub mod layout;
pub mod texture;

#[doc(hidden)]
pub mod kernel;

#[doc(hidden)]
pub use laneguard_macros::__resume;

pub use append::AppendBuffer;
pub use buffer::{Buffer, BufferSlice, BufferView, BufferViewMut};
pub use builder::{Backend, GpuBuilder};
pub use device::{Append, AtomicF32, AtomicI32, AtomicI64, AtomicU32, AtomicU64, Dim3, Thread};
pub use error::{AccessKind, Error, Limit, Location, RacingAccess};
pub use feature::Feature;
pub use gpu::Gpu;
pub use grid::{Grid, GridSize};
pub use laneguard_macros::{allow, deny, gpu, kernel};
pub use profile::{KernelTime, Profile, Profiler};
pub use simulator::{CostReport, LineCost};
pub use texture::Texture;
pub use {bytemuck, glam, half, wgpu};

/// What a program with kernels needs in scope.
pub mod prelude {
    pub use crate::device::{AtomicMap, Offset, Offsets};
    pub use crate::{Append, AtomicF32, AtomicI32, AtomicI64, AtomicU32, AtomicU64, Dim3, Thread};
    pub use crate::{AppendBuffer, Buffer, BufferSlice, Gpu, Texture};
    pub use laneguard_macros::{gpu, kernel};
}
