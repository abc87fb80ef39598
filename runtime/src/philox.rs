//! Random numbers that are the same on the host and on every device.

use crate::gpu;

/// Random numbers, for kernels and for the host.
///
/// ```
/// use laneguard::prelude::*;
/// use laneguard::random::Rng;
///
/// #[kernel(workgroup_size = 64)]
/// fn shake(t: Thread, seed: u64, offsets: &mut [f32]) {
///     let mut rng = Rng::new(seed, t.global_index() as u64);
///     offsets[t.global_index()] = rng.normal();
/// }
///
/// fn main() -> Result<(), laneguard::Error> {
///     let gpu = Gpu::new()?;
///     let mut offsets = gpu.zeroed(64)?;
///     shake(gpu.threads(64), 2024, &mut offsets)?;
///     assert_eq!(offsets.read()?[5], Rng::new(2024, 5).normal());
///     Ok(())
/// }
/// ```
#[gpu]
pub mod random {
    /// One block of Philox4x32-10 (Salmon, Moraes, Dror and Shaw, SC 2011): four random words for each
    /// counter and key.
    #[must_use]
    pub fn philox(mut counter: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
        #[unroll]
        for _ in 0..10 {
            let [a, b, c, d] = counter;
            let (first, second) = (u64::from(a) * 0xd251_1f53, u64::from(c) * 0xcd9e_8d57);
            let ([first_low, first_high], [second_low, second_high]) =
                (halves(first), halves(second));
            counter = [second_high ^ b ^ key[0], second_low, first_high ^ d ^ key[1], first_low];
            key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
        }
        counter
    }

    fn halves(number: u64) -> [u32; 2] {
        [number as u32, (number >> 32) as u32]
    }

    /// The product of a number and a fraction of 2^32.
    fn scale(number: u32, fraction: u32) -> u32 {
        halves(u64::from(number) * u64::from(fraction))[1]
    }

    /// A stream of random numbers. It is not fit for cryptography.
    ///
    /// Every draw is computed in integers, so it has the same bits on the host and on every device. A
    /// stream costs nothing to start, so a kernel makes one for each thread and need not store it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Rng {
        key: [u32; 2],
        /// The number of the next block, and of the stream.
        counter: [u32; 4],
        words: [u32; 4],
        /// How many of `words` are unused. They come first.
        left: u32,
    }

    impl Rng {
        /// One of the 2^64 independent streams of a seed. Use a thread's index as `stream`, and
        /// another seed, or [`Self::skip_blocks`], for each launch.
        #[must_use]
        pub fn new(seed: u64, stream: u64) -> Self {
            let [low, high] = halves(stream);
            Self { key: halves(seed), counter: [0, 0, low, high], words: [0; 4], left: 0 }
        }

        /// Passes over the rest of the current block of four words, and over `blocks` more.
        pub fn skip_blocks(&mut self, blocks: u64) {
            let next = u64::from(self.counter[0]) | (u64::from(self.counter[1]) << 32);
            [self.counter[0], self.counter[1]] = halves(next.wrapping_add(blocks));
            self.left = 0;
        }

        /// Any `u32`.
        pub fn next_u32(&mut self) -> u32 {
            if self.left == 0 {
                self.words = philox(self.counter, self.key);
                self.skip_blocks(1);
                self.left = 4;
            }
            let [word, a, b, c] = self.words;
            (self.words, self.left) = ([a, b, c, 0], self.left - 1);
            word
        }

        /// Any `u64`. It takes two words.
        pub fn next_u64(&mut self) -> u64 {
            u64::from(self.next_u32()) | (u64::from(self.next_u32()) << 32)
        }

        /// A number below `bound`, or 0 if that is 0. It takes two words, so no number's chance is off
        /// by more than 2^-64.
        pub fn below(&mut self, bound: u32) -> u32 {
            let [low, high] = halves(self.next_u64());
            halves(u64::from(high) * u64::from(bound) + u64::from(scale(bound, low)))[1]
        }

        /// A multiple of 2^-24 that is at least 0 and less than 1.
        pub fn uniform(&mut self) -> f32 {
            (self.next_u32() >> 8) as f32 * (1.0 / (1 << 24) as f32)
        }

        /// A draw from the normal distribution with mean 0 and variance 1, by the Box-Muller method.
        /// It takes two words, and is a multiple of 2^-21 between -6.7 and 6.7.
        pub fn normal(&mut self) -> f32 {
            let (radius, turn) = (radius(self.next_u32()), self.next_u32());
            let size = (scale(radius << 8, cosine(turn << 1)) >> 6) as i32;
            (if turn >> 31 == 0 { size } else { -size }) as f32 * (1.0 / (1 << 21) as f32)
        }
    }

    /// The square root of `-2 ln(u)`, in units of 2^-21, where `u` is the fraction `word | 1` of 2^32.
    fn radius(word: u32) -> u32 {
        const LN_2: u32 = (core::f64::consts::LN_2 * (1 << 27) as f64) as u32;
        let halvings = (word | 1).leading_zeros();
        // What is left is 1 - x, with x at most a half, and its logarithm is a series in x.
        let (x, mut series) = (((word | 1) << halvings).wrapping_neg(), 0);
        #[unroll]
        for k in 0..24 {
            series = scale(series + (1 << 31) / (24 - k), x);
        }
        let square = (halvings * LN_2 + (series >> 4)).max(1);
        // The root's first 16 bits are exact, and one step of Newton's method gives 8 more.
        let shift = square.leading_zeros() / 2;
        let square = square << (2 * shift);
        let root = square.isqrt();
        ((root << 8) + (((square - root * root) << 7) / root).min(255)) >> shift
    }

    /// The cosine of a fraction of a quarter turn, in units of 2^-30.
    fn cosine(fraction: u32) -> u32 {
        const SQUARED_QUARTER: u32 =
            (core::f64::consts::FRAC_PI_2 * core::f64::consts::FRAC_PI_2 * (1 << 30) as f64) as u32;
        let (square, mut sum) = (scale(SQUARED_QUARTER, scale(fraction, fraction)), 1u32 << 30);
        #[unroll]
        for k in 0..6 {
            let divisor = (12 - 2 * k) * (11 - 2 * k);
            sum = (1u32 << 30).saturating_sub(scale(square / divisor, sum << 1) << 1);
        }
        sum
    }
}
