//! The types that the algorithms take. Kernels see them all as `u32` words.

use bytemuck::Pod;

/// `u32`, `i32` or `f32`. It is sealed.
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
