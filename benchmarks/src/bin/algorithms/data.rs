//! The keys, which `cub.cu` makes in the same way.

use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub enum Spread {
    Uniform,
    /// A bit is set once in 16, so three bytes in five are zero.
    Skewed,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Keys {
    pub log_len: u32,
    pub spread: Spread,
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Uniform { "uniform" } else { "skewed" })
    }
}

fn mix(x: u32) -> u32 {
    let x = (x ^ (x >> 16)).wrapping_mul(0x85eb_ca6b);
    let x = (x ^ (x >> 13)).wrapping_mul(0xc2b2_ae35);
    x ^ (x >> 16)
}

impl Keys {
    pub fn generate(self) -> Vec<u32> {
        let key = |i: u32| match self.spread {
            Spread::Uniform => mix(i),
            Spread::Skewed => mix(4 * i) & mix(4 * i + 1) & mix(4 * i + 2) & mix(4 * i + 3),
        };
        (0..1 << self.log_len).map(key).collect()
    }

    /// Tables of where segments start. Uniform keys get segments of about 16, 512 and 16,384
    /// elements. Skewed ones get lengths of which the share above `n` is about `1 / n`.
    pub fn segments(self) -> Vec<(&'static str, Vec<u32>)> {
        let len = 1 << self.log_len;
        let table = |length: &dyn Fn(u32) -> u32| {
            let mut starts = vec![0];
            while let Some(&start) = starts.last().filter(|&&start| start < len) {
                starts.push(start + length(mix(starts.len() as u32)).min(len - start));
            }
            starts
        };
        let even = |mean: u32| table(&|word| mean / 2 + word % (mean + 1));
        match self.spread {
            Spread::Uniform => {
                vec![("short", even(16)), ("medium", even(512)), ("long", even(16_384))]
            }
            Spread::Skewed => vec![("uneven", table(&|word| u32::MAX / word.max(1)))],
        }
    }
}

pub fn checksum(words: &[u32]) -> u32 {
    words.iter().fold(0, |sum, &word| sum.wrapping_mul(31).wrapping_add(word))
}
