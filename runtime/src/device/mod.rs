//! The types that kernels use.
//!
//! rustc checks a kernel against these signatures; the code that runs on the device comes from
//! Laneguard's compiler.

mod append;
mod atomic;
mod collective;
mod keyed;
mod map;
mod offsets;
mod subgroup;
mod tensor;
mod texture;
mod thread;
mod tree;

pub use append::Append;
pub use atomic::{AtomicF32, AtomicI32, AtomicI64, AtomicU32, AtomicU64};
pub use keyed::{pack_key, unpack_key};
pub use map::{AtomicMap, MapFull};
pub use offsets::{Offset, Offsets};
pub use subgroup::{SubgroupInt, SubgroupNumber};
pub use tensor::Tensor;
pub use thread::{Dim3, Thread};
pub use tree::{allocate_once, get_or_allocate, meet};

/// Stands for the initial value of a `#[shared]` variable.
#[doc(hidden)]
#[track_caller]
pub fn shared<T>() -> T {
    device_only("`#[shared]` memory")
}

#[track_caller]
fn device_only(what: &str) -> ! {
    panic!("{what} works only in a kernel, and this code is running on the host")
}

/// The body of a method that only a kernel can call.
#[track_caller]
fn on_device<A, R>(_arguments: A) -> R {
    device_only("a collective operation")
}
