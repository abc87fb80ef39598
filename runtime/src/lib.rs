//! GPU compute kernels in plain Rust, checked for races at compile time.
//!
//! Mark a function [`#[kernel]`](macro@kernel), and call it with a [`Grid`] and [`Buffer`]s from a
//! [`Gpu`]. Kernels that share helpers and types go in a [`#[gpu]`](macro@gpu) module.
//!
//! ```
//! use laneguard::prelude::*;
//!
//! #[kernel(workgroup_size = 64)]
//! fn scale(t: Thread, factor: f32, values: &mut [f32]) {
//!     let i = t.global_index();
//!     if i < values.len() {
//!         values[i] *= factor;
//!     }
//! }
//!
//! let gpu = Gpu::new()?;
//! let mut values = gpu.upload(&[1.0, 2.0, 3.0])?;
//! scale(gpu.threads(values.len()), 10.0, &mut values)?;
//! assert_eq!(values.read()?, [10.0, 20.0, 30.0]);
//! # Ok::<(), laneguard::Error>(())
//! ```
//!
//! # What is promised
//!
//! What this documentation shows follows semantic versioning. Hidden items serve the macros, and
//! may change in any release; so may the wording of messages and the text of a kernel's WGSL.
//! [`wgpu`], [`glam`], [`half`] and [`bytemuck`] are part of the interface, and are re-exported so
//! that you can use the same versions.

extern crate self as laneguard;

mod assembly;
mod buffer;
mod builder;
mod bundle;
mod error;
mod feature;
mod gpu;
mod grid;
mod hardware;
mod launch;
mod ledger;
mod limit;
mod memory;
mod philox;
mod platform;
mod profile;
mod simulator;
mod sync;
mod tensor;

#[cfg(feature = "algo")]
pub mod algo;
pub mod device;
pub mod layout;
pub mod texture;

#[doc(hidden)]
pub mod confirm;
#[doc(hidden)]
pub mod kernel;

#[doc(hidden)]
pub use laneguard_macros::__resume;

pub use assembly::Shader;
pub use buffer::{AppendBuffer, Buffer, BufferSlice, BufferView, BufferViewMut};
pub use builder::{Backend, GpuBuilder};
pub use bundle::{Bundle, Host};
pub use device::{
    Append, AtomicF32, AtomicI32, AtomicI64, AtomicU32, AtomicU64, Dim3, Tensor, Thread,
};
pub use error::{AccessKind, Error, Location, RacingAccess};
pub use feature::Feature;
pub use gpu::Gpu;
pub use grid::{Grid, GridSize};
pub use limit::Limit;
pub use philox::random;
pub use profile::{KernelTime, Profile, Profiler};
pub use simulator::{CostReport, LineCost};
pub use tensor::{TensorView, TensorViewMut};
pub use texture::{Texture, Texture3d, TextureArray};
pub use {bytemuck, glam, half, wgpu};

/// Compiles a function to a GPU kernel, and puts in its place a function that launches it.
///
/// The first parameter is a [`Thread`], and the host passes a [`Grid`] there. A slice or a
/// reference takes a [`Buffer`], mutably if the kernel can change it. A struct of references takes
/// a [`Host`] of it, and anything else goes by value.
/// A module of the same name holds the shader as `WGSL`, and how to bind it as `LAYOUT`.
///
/// | Option | Meaning |
/// |---|---|
/// | `workgroup_size = 256`, `(16, 16)` or `(8, 8, 4)` | Threads in a workgroup, and so the grid's rank. Required. |
/// | `workgroups = 1` | The most workgroups in a launch. The checker uses a limit of one. |
/// | `instances(T = [u32, f32], N = [4, 8])` | What to compile a generic kernel for. `(T, N) = [(u32, 4), (f32, 8)]` lists combinations. |
///
/// ```
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = 4, workgroups = 1)]
/// fn reverse(t: Thread, values: &mut [u32]) {
///     #[shared]
///     let mut tile: [u32; 4];
///     let lane = t.local_index();
///     tile[lane] = values[lane];
///     t.barrier();
///     values[lane] = tile[3 - lane];
/// }
///
/// let gpu = Gpu::new()?;
/// let mut values = gpu.upload(&[1, 2, 3, 4])?;
/// reverse(gpu.workgroups(1), &mut values)?;
/// assert_eq!(values.read()?, [4, 3, 2, 1]);
/// assert!(reverse::WGSL.contains("workgroupBarrier"));
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// The launch function only queues the kernel. It refuses with [`Error::Length`] for a `&T` whose
/// buffer has not one element, [`Error::ForeignResource`] or [`Error::Aliased`] for a buffer that it
/// cannot bind, [`Error::Limit`] or [`Error::MissingFeature`] for what the device cannot do, and
/// [`Error::Precondition`] for sizes that the proof does not cover. What goes wrong while the kernel
/// runs comes from the next read or [`Gpu::wait`], as does [`Error::FalseFact`] for a table of offsets
/// that falls.
///
/// # What a kernel sees
///
pub use laneguard_macros::kernel;

/// Marks a module of kernels and of the functions, constants and types that they use.
///
/// It may `use` other such modules, from other crates too. Its functions stay callable on the host.
/// The attribute also goes on a single function, constant or type, which any kernel can then use.
///
/// ```
/// use laneguard::prelude::*;
///
/// #[gpu]
/// mod collatz {
///     use laneguard::prelude::*;
///
///     pub fn next(n: u32) -> u32 {
///         if n % 2 == 0 { n / 2 } else { 3 * n + 1 }
///     }
///
///     #[kernel(workgroup_size = 64)]
///     pub fn step(t: Thread, values: &mut [u32]) {
///         if let Some(value) = values.get_mut(t.global_index()) {
///             *value = next(*value);
///         }
///     }
/// }
///
/// let gpu = Gpu::new()?;
/// let mut values = gpu.upload(&[6, 7])?;
/// collatz::step(gpu.threads(2), &mut values)?;
/// assert_eq!(values.read()?, [6, 7].map(collatz::next));
/// # Ok::<(), laneguard::Error>(())
/// ```
pub use laneguard_macros::gpu;

/// Opts a statement, a function or the kernels of a module out of some lints. The `reason` is required.
///
/// ```
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = 64)]
/// fn place(t: Thread, keys: &[u32], table: &mut [u32]) {
///     #[laneguard::allow(unproven_access, reason = "no two keys share a slot")]
///     if let Some(&key) = keys.get(t.global_index()) {
///         table[key as usize % table.len()] = key;
///     }
/// }
///
/// let gpu = Gpu::new()?;
/// let mut table = gpu.zeroed(3)?;
/// place(gpu.threads(3), &gpu.upload(&[5, 3, 4])?, &mut table)?;
/// assert_eq!(table.read()?, [3, 4, 5]);
/// # Ok::<(), laneguard::Error>(())
/// ```
pub use laneguard_macros::allow;

/// Turns some warnings into errors for a statement, a function or the kernels of a module.
///
/// `deny(warnings)` does so for every warning of Laneguard's. What an `allow` covers stays allowed.
///
/// ```
/// use laneguard::prelude::*;
///
/// // This builds only while every access is proved free of races.
/// #[kernel(workgroup_size = 2)]
/// #[laneguard::deny(unproven_access)]
/// fn clear_even(t: Thread, values: &mut [u32]) {
///     values[2 * t.global_index()] = 0;
/// }
///
/// let gpu = Gpu::new()?;
/// let mut values = gpu.upload(&[1, 2, 3, 4])?;
/// clear_even(gpu.threads(2), &mut values)?;
/// assert_eq!(values.read()?, [0, 2, 0, 4]);
/// # Ok::<(), laneguard::Error>(())
/// ```
pub use laneguard_macros::deny;

/// What a program with kernels needs in scope.
pub mod prelude {
    pub use crate::device::{AtomicMap, Offset, Offsets};
    #[doc(no_inline)]
    pub use crate::texture::formats::markers::*;
    pub use crate::{Append, AtomicF32, AtomicI32, AtomicI64, AtomicU32, AtomicU64, Dim3, Thread};
    pub use crate::{AppendBuffer, Buffer, BufferSlice, Gpu, Host, Tensor};
    pub use crate::{Texture, Texture3d, TextureArray};
    /// The same as [`laneguard::gpu`](macro@crate::gpu), which has an example.
    ///
    pub use laneguard_macros::gpu;
    /// The same as [`laneguard::kernel`](macro@crate::kernel), which has the options and an example.
    ///
    pub use laneguard_macros::kernel;
}

// These bounds are part of the interface, and a private field could take one away unnoticed.
const _: () = {
    const fn is_thread_safe<T: Send + Sync + std::fmt::Debug + ?Sized>() {}
    is_thread_safe::<(Gpu, GpuBuilder, Grid<'_, 1>, Error, Profiler, Profile, CostReport)>();
    is_thread_safe::<(Buffer<u32>, BufferView<'_, u32>, BufferViewMut<'_, u32>)>();
    is_thread_safe::<(AppendBuffer<u32>, Texture<texture::R32Uint>, layout::Layout)>();
    is_thread_safe::<(Thread, Append<u32>, AtomicU32, device::AtomicMap<'_>)>();
    is_thread_safe::<(TensorView<'_, u32, 2>, TensorViewMut<'_, u32, 2>)>();
    is_thread_safe::<(Texture3d<texture::R32Uint>, TextureArray<texture::R32Uint>)>();
    is_thread_safe::<BufferSlice<u32>>();
};
