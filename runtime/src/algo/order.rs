//! The order of keys.

use std::ops::Range;

use super::Number;
use crate::{Error, gpu};

/// How the `_with` forms of the sorts order their keys. Equal keys keep their order in all of them.
///
/// ```
/// use laneguard::algo::{self, Order};
///
/// # let gpu = laneguard::Gpu::new()?;
/// let mut keys = gpu.upload(&[0x12u32, 0x31, 0x23])?;
/// algo::sort_with(&mut keys, Order::FALLING.bits(0..4))?;
/// assert_eq!(keys.read()?, [0x23, 0x12, 0x31]);
/// # Ok::<(), laneguard::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order {
    falls: bool,
    bits: Option<(u32, u32)>,
}

impl Order {
    /// The least key comes first.
    pub const RISING: Self = Self { falls: false, bits: None };
    /// The greatest key comes first.
    pub const FALLING: Self = Self { falls: true, bits: None };

    /// Compares only these bits of each key, which takes less time for every 8 that are left out.
    ///
    /// A signed key is first made into the unsigned one that has the same place in the order, by
    /// flipping its sign. The other bits of a negative float are flipped too.
    #[must_use]
    pub const fn bits(self, bits: Range<u32>) -> Self {
        Self { bits: Some((bits.start, bits.end)), ..self }
    }

    pub(super) fn bits_of<K>(self) -> Result<Range<u32>, Error> {
        let all = 8 * size_of::<K>() as u32;
        match self.bits.unwrap_or((0, all)) {
            (start, end) if start <= end && end <= all => Ok(start..end),
            (start, end) => Err(Error::unsupported(format!(
                "a key of {all} bits cannot be sorted by the bits {start}..{end}"
            ))),
        }
    }

    pub(super) fn coding<K: Number>(self) -> codes::Coding {
        let all_if = |is_so: bool| if is_so { u32::MAX } else { 0 };
        codes::Coding {
            is_wide: (size_of::<K>() == 8).into(),
            sign: K::SIGN,
            flip_if_negative: all_if(K::FLOAT),
            flip: all_if(self.falls),
        }
    }
}

/// A key's *code* is an unsigned number whose rising order is the order that is wanted.
#[gpu]
pub mod codes {
    /// The low word and the high word. A key of one word has only the high one.
    pub type Code = [u32; 2];

    #[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Coding {
        pub is_wide: u32,
        pub sign: u32,
        pub flip_if_negative: u32,
        pub flip: u32,
    }

    impl Coding {
        /// The words in a key.
        pub fn width(self) -> usize {
            1 + (self.is_wide != 0) as usize
        }

        pub fn encode(self, [low, high]: [u32; 2]) -> Code {
            let flip = (high as i32 >> 31) as u32 & self.flip_if_negative;
            [low ^ flip ^ self.flip, high ^ (flip | self.sign) ^ self.flip]
        }

        pub fn decode(self, code: Code) -> [u32; 2] {
            let [low, high] = [code[0] ^ self.flip, code[1] ^ self.flip];
            let flip = !(high as i32 >> 31) as u32 & self.flip_if_negative;
            [low ^ flip, high ^ (flip | self.sign)]
        }

        /// The code of a key, among the words of keys.
        pub fn code_at(self, keys: &[u32], index: usize) -> Code {
            if self.is_wide != 0 {
                self.encode([load(keys, 2 * index), load(keys, 2 * index + 1)])
            } else {
                [0, self.encode([0, load(keys, index)])[1]]
            }
        }
    }

    pub fn is_less(a: Code, b: Code) -> bool {
        (a[1] < b[1]) | ((a[1] == b[1]) & (a[0] < b[0]))
    }

    /// Zero past the end. Unlike indexing it has no way to panic, which would slow every store.
    pub fn load(words: &[u32], index: usize) -> u32 {
        if index < words.len() { words[index] } else { 0 }
    }

    /// The first number from `low` to `high` that is not `is_before` the place sought.
    pub fn bisect(mut low: usize, mut high: usize, is_before: impl Fn(usize) -> bool) -> usize {
        for _ in 0..u32::BITS {
            if low >= high {
                break;
            }
            let middle = low + (high - low) / 2;
            (low, high) = if is_before(middle) { (middle + 1, high) } else { (low, middle) };
        }
        low
    }
}
