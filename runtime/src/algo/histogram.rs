//! Counting elements by value.

use super::Element;
use super::support::{stream, zero};
use crate::{BufferSlice, Error, gpu};

/// Each workgroup adds its own bins to the result, so there should not be many.
const MOST_WORKGROUPS: usize = 768;

/// Sets `bins[v]` to the number of elements that are `v`. Larger elements are not counted.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let mut bins = gpu.zeroed(3)?;
/// algo::histogram(&gpu.upload(&[2, 0, 2, 9])?, &mut bins)?;
/// assert_eq!(bins.read()?, [1, 0, 2]);
/// # Ok::<(), laneguard::Error>(())
/// ```
pub fn histogram(input: &BufferSlice<u32>, bins: &mut BufferSlice<u32>) -> Result<(), Error> {
    histogram_even(input, 0, 1, bins)
}

/// Sets `bins[i]` to the number of elements from `start + i * width` up to the next bin.
///
/// Elements outside all bins are not counted, nor is NaN. A float within a rounding error of an
/// edge may fall on either side.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let (samples, mut bins) = (gpu.upload(&[-0.75f32, 0.1, 0.4, 0.9, 3.0])?, gpu.zeroed(4)?);
/// algo::histogram_even(&samples, -1.0, 0.5, &mut bins)?;
/// assert_eq!(bins.read()?, [1, 0, 2, 1]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Unsupported`] unless `start` is finite, and `width` finite and positive.
pub fn histogram_even<T: Element>(
    input: &BufferSlice<T>,
    start: T,
    width: T,
    bins: &mut BufferSlice<u32>,
) -> Result<(), Error> {
    let (start, width_bits): (u32, u32) = (bytemuck::cast(start), bytemuck::cast(width));
    let finite = |bits| !T::FLOAT || f32::from_bits(bits).is_finite();
    if !(width > T::zeroed() && finite(width_bits) && finite(start)) {
        return Err(Error::unsupported(
            "a histogram needs a finite start and a finite, positive width",
        ));
    }
    let (launch, width) = match (T::FLOAT, width_bits.is_power_of_two()) {
        (true, _) => (kernels::count::<{ kernels::FLOAT }> as Launch, width_bits),
        (false, true) => (kernels::count::<{ kernels::SHIFT }> as Launch, width_bits.ilog2()),
        (false, false) => (kernels::count::<{ kernels::DIVIDE }> as Launch, width_bits),
    };
    zero::clear_words(input.gpu().threads(bins.len()), bins)?;
    let workgroups = input.len().div_ceil(stream::TILE).clamp(1, MOST_WORKGROUPS);
    launch(input.gpu().workgroups(workgroups), input.cast(), T::SIGN, start, width, bins)
}

type Launch = fn(
    crate::Grid<'_, 1>,
    &BufferSlice<u32>,
    u32,
    u32,
    u32,
    &mut BufferSlice<u32>,
) -> Result<(), Error>;

#[gpu]
mod kernels {
    use laneguard::prelude::*;

    use crate::algo::support::stream::{THREADS, visit};

    /// Bins past these are counted in the buffer itself.
    const SHARED_BINS: usize = 2048;
    const NO_BIN: u32 = u32::MAX;

    pub const SHIFT: u32 = 0;
    pub const DIVIDE: u32 = 1;
    pub const FLOAT: u32 = 2;

    const MAGNITUDE: u32 = 0x7fff_ffff;

    /// A device may overflow on the difference of huge floats, or take tiny ones for zero. So all three
    /// are first scaled alike, which is exact.
    fn float_bin(word: u32, start: u32, width: u32) -> u32 {
        let largest = (word & MAGNITUDE).max(start & MAGNITUDE).max(width);
        let scaled = |bits: u32| {
            let is_subnormal = bits & MAGNITUDE < f32::MIN_POSITIVE.to_bits();
            if largest >= (127 + 125) << 23 {
                f32::from_bits(bits) * 0.125
            } else if largest >= (127 - 60) << 23 {
                f32::from_bits(bits)
            } else if is_subnormal {
                ((bits & MAGNITUDE) as f32 * f32::from_bits((127 + 64 - 149) << 23))
                    .copysign(f32::from_bits(bits))
            } else {
                f32::from_bits(bits + (64 << 23))
            }
        };
        let rank =
            |bits: u32| if bits > MAGNITUDE { -((bits & MAGNITUDE) as i32) } else { bits as i32 };
        if largest >= f32::INFINITY.to_bits() || rank(word) < rank(start) {
            NO_BIN
        } else if rank(word) == rank(start) {
            0
        } else {
            ((scaled(word) - scaled(start)) / scaled(width)) as u32
        }
    }

    fn bin_of(scale: u32, word: u32, sign: u32, start: u32, width: u32) -> u32 {
        if scale == FLOAT {
            float_bin(word, start, width)
        } else if word ^ sign < start ^ sign {
            NO_BIN
        } else if scale == SHIFT {
            word.wrapping_sub(start) >> width
        } else {
            word.wrapping_sub(start) / width
        }
    }

    #[kernel(workgroup_size = THREADS, instances(SCALE = [0, 1, 2]))]
    pub fn count<const SCALE: u32>(
        t: Thread,
        input: &[u32],
        sign: u32,
        start: u32,
        width: u32,
        bins: &[AtomicU32],
    ) {
        #[shared]
        let local: [AtomicU32; SHARED_BINS];

        visit(t, input, |_, word| {
            let bin = bin_of(SCALE, word, sign, start, width) as usize;
            if bin < SHARED_BINS {
                local[bin].fetch_add(1);
            } else if bin < bins.len() {
                bins[bin].fetch_add(1);
            }
        });
        t.barrier();
        for bin in (t.local_index()..bins.len().min(SHARED_BINS)).step_by(THREADS) {
            let count = local[bin].load();
            if count != 0 {
                bins[bin].fetch_add(count);
            }
        }
    }
}
