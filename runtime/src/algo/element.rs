//! The types that the algorithms take. Kernels see them all as `u32` words.

use bytemuck::Pod;

/// `u32`, `i32` or `f32`. It is sealed.
///
/// ```
/// use laneguard::algo::{self, Element};
/// use laneguard::{BufferSlice, Error};
///
/// fn bounds<T: Element>(values: &BufferSlice<T>) -> Result<Option<(T, T)>, Error> {
///     Ok(algo::min(values)?.zip(algo::max(values)?))
/// }
///
/// # let gpu = laneguard::Gpu::new()?;
/// assert_eq!(bounds(&gpu.upload(&[3, -8, 5])?)?, Some((-8, 5)));
/// assert_eq!(bounds(&gpu.upload(&[0.5f32])?)?, Some((0.5, 0.5)));
/// # Ok::<(), laneguard::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`laneguard::algo` takes `u32`, `i32` or `f32`, not `{Self}`",
    note = "`laneguard::algo::operator!` makes a reduction and scans for a type of your own"
)]
pub trait Element: Pod + PartialOrd + sealed::Word {}

pub(super) mod sealed {
    pub trait Word {
        const FLOAT: bool;
        /// The bit that makes a word negative, if any.
        const SIGN: u32;
    }
}

macro_rules! element {
    ($type:ty, float: $float:literal, sign: $sign:expr) => {
        impl Element for $type {}
        impl sealed::Word for $type {
            const FLOAT: bool = $float;
            const SIGN: u32 = $sign;
        }
    };
}

element!(u32, float: false, sign: 0);
element!(i32, float: false, sign: 1 << 31);
element!(f32, float: true, sign: 1 << 31);
