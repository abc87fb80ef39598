//! A crate of kernels and helpers, for other crates to import.

#![forbid(unsafe_code)]
#![deny(clippy::pedantic, missing_docs)]

// ANCHOR: library
use gpu_kit::prelude::*;

/// Integer hashing.
#[gpu]
pub mod hash {
    const MULTIPLIER: u32 = 0x9e37_79b9;

    /// Spreads the bits of a number.
    #[must_use]
    pub fn mix(x: u32) -> u32 {
        let scaled = x.wrapping_mul(MULTIPLIER);
        scaled ^ (scaled >> 15)
    }
}

/// Random numbers.
#[gpu]
pub mod random {
    use super::hash::mix;
    use gpu_kit::prelude::*;

    /// A stream of numbers.
    pub struct Stream(pub u32);

    impl Stream {
        /// The next number below `bound`.
        pub fn below(&mut self, bound: u32) -> u32 {
            self.0 = mix(self.0.wrapping_add(1));
            self.0 % bound
        }
    }

    /// Rolls a die for each element.
    #[kernel(workgroup_size = 64)]
    pub fn roll(t: Thread, sides: u32, rolls: &mut [u32]) {
        let i = t.global_index();
        if i < rolls.len() {
            rolls[i] = 1 + Stream(u32::try_from(i).unwrap()).below(sides);
        }
    }
}
// ANCHOR_END: library

pub use hash::mix as scramble;

/// Adds one to each element.
#[kernel(workgroup_size = 64)]
pub fn increment(t: Thread, values: &mut [u32]) {
    if let Some(value) = values.get_mut(t.global_index()) {
        *value += 1;
    }
}
