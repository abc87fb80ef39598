//! The launch interface: what Laneguard's compiler and its runtime agree on.
//!
//! This crate is an internal part of `laneguard`, and its interface may change in any release. It
//! has no dependencies, as it is built both for the macros and for the program.
//!
//! The shader that the runtime runs binds like the portable one, which `laneguard::layout`
//! describes, with two differences. Its [`ArgumentBlock`] is longer, and a [`status`] buffer may
//! follow its last binding. The runtime fits it to a device and a launch by choosing among
//! [`Alternative`]s.

/// Defines an enum without fields, and implements [`Named`] for it.
macro_rules! named_enum {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$doc:meta])* $variant:ident,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl crate::Named for $name {
            const ALL: &[Self] = &[$(Self::$variant),*];

            fn name(self) -> &'static str {
                [$(stringify!($variant)),*][self as usize]
            }
        }
    };
}

mod alternative;
mod feature;
mod numbers;
mod parameter;
mod proof;
pub mod safeguard;
pub mod status;
mod texture;
pub mod watch;

pub use alternative::{Alternative, Choice};
pub use feature::Feature;
pub use numbers::{Numbers, Operation, Word};
pub use parameter::{APPEND_HEADER_SIZE, Access, ArgumentBlock, Shape};
pub use proof::{BufferFact, Claim, Fact, LaneOrder, Quantity};
pub use safeguard::{Safeguard, Safeguards};
pub use texture::{Channel, TextureFormat, TextureShape};

/// An enum whose variants the macros can write in generated code.
pub trait Named: Copy + 'static {
    /// Every variant, in the order of the definition.
    const ALL: &[Self];

    /// The variant's identifier.
    fn name(self) -> &'static str;
}

/// Adds a number to the digest by which the compiler and rustc compare the value of a constant.
pub const fn digest(so_far: u64, number: u64) -> u64 {
    (so_far.rotate_left(23) ^ number).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
