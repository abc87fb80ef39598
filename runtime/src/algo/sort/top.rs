//! The greatest elements, found without sorting the rest.
//!
//! An element's *rank* is its code and then its position, so no two tie. Each pass settles one more
//! digit of the last rank that is wanted, until exactly the wanted number are at most that.

use super::{sort_pairs_with, sort_with};
use crate::algo::moves::{copy, gather};
use crate::algo::{Number, Order};
use crate::memory::Request;
use crate::{Buffer, BufferSlice, Error, gpu};

const MOST_WORKGROUPS: usize = 2048;

/// Writes the positions of the greatest elements, as many as `positions` holds, the greatest first.
/// The first position wins a tie. Floats go by [`f32::total_cmp`].
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let mut best = gpu.zeroed(2)?;
/// algo::top_k(&gpu.upload(&[4, 1, 9, 1, 7])?, &mut best)?;
/// assert_eq!(best.read()?, [2, 4]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Length`] if there are fewer values than positions. If only the device knows that, the next
/// read or wait fails with [`Error::Panic`].
pub fn top_k<K: Number>(
    values: &BufferSlice<K>,
    positions: &mut BufferSlice<u32>,
) -> Result<(), Error> {
    let (gpu, coding, wanted) = (values.gpu(), Order::FALLING.coding::<K>(), positions.len());
    Error::check_length("the positions of the greatest values", wanted.min(values.len()), wanted)?;
    if positions.has_device_len() {
        return Err(Error::unsupported(
            "`top_k` must know on the host how many positions are wanted",
        ));
    }
    if wanted == 0 {
        return Ok(());
    }
    let grid = gpu.workgroups(values.len().div_ceil(kernels::TILE).min(MOST_WORKGROUPS));
    let mut bins = Buffer::new(gpu.allocate_zeros(Request::of::<u32>(kernels::BINS))?);
    let mut search = Buffer::new(gpu.allocate_zeros(Request::of::<kernels::Search>(1))?);
    let words = values.words();
    let position_bits = values.len().next_power_of_two().ilog2();
    for (word, bits) in [(2, 32), (1, 32 * coding.is_wide), (0, position_bits)] {
        for end in (1..=bits).rev().step_by(kernels::BINS.ilog2() as usize) {
            let shift = end.saturating_sub(kernels::BINS.ilog2());
            let digit = kernels::Digit { word, shift, mask: (1 << (end - shift)) - 1 };
            kernels::tally(grid, coding, digit, &words, &search, &mut bins)?;
            kernels::narrow(gpu.workgroups(1), digit, wanted as u32, &mut search, &mut bins)?;
        }
    }
    let mut found = gpu.append_buffer(wanted)?;
    kernels::collect(grid, coding, &words, &search, &mut found)?;
    sort_with(&mut found, Order::RISING.bits(0..position_bits))?;
    let mut keys = found.scratch_like()?;
    gather(values, &found, &mut keys)?;
    sort_pairs_with(&mut keys, &mut found, Order::FALLING)?;
    copy(&found, positions)?;
    positions.view().promise_positions();
    Ok(())
}

#[gpu]
mod kernels {
    use core::array::from_fn;

    use laneguard::prelude::*;

    use crate::algo::order::codes::Coding;

    const THREADS: usize = 256;
    const ITEMS: usize = 8;
    pub const TILE: usize = THREADS * ITEMS;
    pub const BINS: usize = THREADS * ITEMS;

    /// The position, and the words of the code.
    type Rank = [u32; 3];

    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Digit {
        pub word: u32,
        pub shift: u32,
        pub mask: u32,
    }

    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Search {
        /// The bits that are settled, and their values.
        known: Rank,
        last: Rank,
        /// How many elements rank before all that have those values.
        earlier: u32,
        is_over: u32,
    }

    /// Visits this thread's share of the elements, with the settled bits of each rank too.
    fn visit(
        t: Thread,
        coding: Coding,
        words: &[u32],
        known: Rank,
        mut visitor: impl FnMut(Rank, Rank),
    ) {
        let len = words.len() / coding.width();
        for tile in (t.workgroup_index()..len.div_ceil(TILE)).step_by(t.workgroup_count()) {
            let first = tile * TILE + t.local_index();
            let codes: [[u32; 2]; ITEMS] = from_fn(|k| coding.code_at(words, first + k * THREADS));
            for (k, [low, high]) in codes.into_iter().enumerate() {
                let rank = [(first + k * THREADS) as u32, low, high];
                if first + k * THREADS < len {
                    visitor(rank, from_fn(|word| rank[word] & known[word]));
                }
            }
        }
    }

    #[kernel(workgroup_size = THREADS)]
    pub fn tally(
        t: Thread,
        coding: Coding,
        digit: Digit,
        words: &[u32],
        search: &Search,
        bins: &[AtomicU32],
    ) {
        #[shared]
        let own: [AtomicU32; BINS];

        let Search { known, last, is_over, .. } = *search;
        if is_over != 0 {
            return;
        }
        visit(t, coding, words, known, |rank, settled| {
            let word = if digit.word == 2 {
                rank[2]
            } else if digit.word == 1 {
                rank[1]
            } else {
                rank[0]
            };
            if settled == last {
                own[((word >> digit.shift) & digit.mask) as usize % BINS].fetch_add(1);
            }
        });
        t.shared_barrier();
        for bin in (t.local_index()..BINS).step_by(THREADS) {
            let count = own[bin].load();
            if count > 0 {
                bins[bin].fetch_add(count);
            }
        }
    }

    /// Settles a digit, and empties the bins.
    #[kernel(workgroup_size = THREADS, workgroups = 1)]
    pub fn narrow(t: Thread, digit: Digit, wanted: u32, search: &mut Search, bins: &mut [u32]) {
        let (me, mut next) = (t.local_index(), *search);
        let counts: [u32; ITEMS] = from_fn(|k| core::mem::take(&mut bins[me * ITEMS + k]));
        let (before, total) = t.exclusive_sum(counts.iter().sum());
        let (mut earlier, mut found) = (next.earlier + before, None);
        for (k, count) in counts.into_iter().enumerate() {
            if found.is_none() && earlier + count >= wanted {
                found = Some(((me * ITEMS + k) as u32, earlier, count));
            }
            earlier += count;
        }
        let found = t.reduce(found, |first, second| first.or(second));
        t.barrier();
        if me == 0 && next.is_over == 0 {
            let Some((bin, earlier, count)) = found else {
                panic!("{wanted} positions are wanted, but there are only {total} values");
            };
            next.known[digit.word as usize] |= digit.mask << digit.shift;
            next.last[digit.word as usize] |= bin << digit.shift;
            *search = Search { earlier, is_over: (earlier + count == wanted) as u32, ..next };
        }
    }

    #[kernel(workgroup_size = THREADS)]
    pub fn collect(t: Thread, coding: Coding, words: &[u32], search: &Search, found: &Append<u32>) {
        let Search { known, last, .. } = *search;
        visit(t, coding, words, known, |rank, settled| {
            if (settled[2], settled[1], settled[0]) <= (last[2], last[1], last[0]) {
                found.push(rank[0]);
            }
        });
    }
}
