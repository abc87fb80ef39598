//! The types that the algorithms take. Most kernels see them all as `u32` words.

use bytemuck::Pod;

use super::operator;
use super::support::Operator;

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
    message = "this function takes `u32`, `i32` or `f32`, not `{Self}`",
    note = "`laneguard::algo::operator!` makes a reduction and scans for a type of your own"
)]
pub trait Element: Number {}

impl Element for u32 {}
impl Element for i32 {}
impl Element for f32 {}

/// An [`Element`], `u64`, `i64` or `f64`. It is sealed.
///
/// Any device can sort and compare all of them. Adding `f64` needs [`Feature::F64`](crate::Feature).
#[diagnostic::on_unimplemented(
    message = "this function takes a number of 32 or 64 bits, not `{Self}`",
    note = "`laneguard::algo::operator!` makes a reduction and scans for a type of your own"
)]
pub trait Number: Pod + PartialOrd + sealed::Words {}

pub(super) mod sealed {
    use crate::algo::support::Operator;

    pub trait Words {
        const FLOAT: bool;
        /// The bit of the highest word that makes a number negative, if any.
        const SIGN: u32;
        /// What [`Self::ADDITION`] takes it for.
        type Term: bytemuck::Pod;
        const ADDITION: Operator<Self::Term>;
    }
}

macro_rules! number {
    ($type:ty, float: $float:literal, sign: $sign:expr, $addition:ident) => {
        impl Number for $type {}
        impl sealed::Words for $type {
            const FLOAT: bool = $float;
            const SIGN: u32 = $sign;
            type Term = $addition::Item;
            const ADDITION: Operator<Self::Term> = $addition::OPERATOR;
        }
    };
}

number!(u32, float: false, sign: 0, add_words);
number!(i32, float: false, sign: 1 << 31, add_words);
number!(f32, float: true, sign: 1 << 31, add_floats);
number!(u64, float: false, sign: 0, add_wide_words);
number!(i64, float: false, sign: 1 << 31, add_wide_words);
number!(f64, float: true, sign: 1 << 31, add_wide_floats);

operator! {
    pub mod add_words {
        pub type Item = u32;
        const IDENTITY: Item = 0;
        fn combine(a: Item, b: Item) -> Item {
            a.wrapping_add(b)
        }
    }
}

operator! {
    pub mod add_floats {
        pub type Item = f32;
        const IDENTITY: Item = 0.0;
        fn combine(a: Item, b: Item) -> Item {
            a + b
        }
    }
}

operator! {
    pub mod add_wide_words {
        pub type Item = u64;
        const IDENTITY: Item = 0;
        fn combine(a: Item, b: Item) -> Item {
            a.wrapping_add(b)
        }
    }
}

operator! {
    pub mod add_wide_floats {
        pub type Item = f64;
        const IDENTITY: Item = 0.0;
        fn combine(a: Item, b: Item) -> Item {
            a + b
        }
    }
}
