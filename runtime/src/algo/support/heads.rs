//! Where segments begin, as a bit for each element.

use super::zero;
use crate::algo::offsets_into;
use crate::device::Offset;
use crate::kernel::Fact;
use crate::{AppendBuffer, Buffer, BufferSlice, Error, gpu};

/// A bit is set where one segment ends and another may begin. So there is one for the place after
/// the last element, and the first is never set.
pub(crate) struct Heads {
    pub bits: Buffer<u32>,
}

impl Heads {
    /// The heads that `starts` names among `elements`, and for each start whether it adds one.
    pub(crate) fn at(
        starts: &BufferSlice<u32>,
        elements: &BufferSlice<u8>,
    ) -> Result<(Self, Buffer<u32>), Error> {
        let (gpu, len) = (elements.gpu(), elements.len());
        let mut bits = gpu.scratch(len / 32 + 1)?;
        zero::clear_words(gpu.threads(bits.len()), &mut bits)?;
        let mut is_new = gpu.scratch(starts.len())?;
        kernels::mark_starts(gpu.threads(starts.len()), starts, elements, &mut bits, &mut is_new)?;
        Ok((Self { bits }, is_new))
    }

    /// The heads of the runs of keys whose bits are equal. A key has one word or two.
    pub(crate) fn of_runs<K>(keys: &BufferSlice<K>) -> Result<Self, Error> {
        let (gpu, len) = (keys.gpu(), keys.len());
        let mut bits = gpu.scratch(len / 32 + 1)?;
        kernels::mark_runs(gpu.threads(bits.len()), &keys.words(), size_of::<K>() == 8, &mut bits)?;
        Ok(Self { bits })
    }

    /// Lists the key of each run. Writes where each ends too, as far as `ends` has room.
    pub(crate) fn list_runs<K>(
        &self,
        keys: &BufferSlice<K>,
        run_keys: &mut AppendBuffer<K>,
        ends: &mut BufferSlice<u32>,
    ) -> Result<(), Error> {
        let ((mut count, run_keys), tiles) =
            (run_keys.parts(), keys.len().div_ceil(kernels::TILE).max(1));
        let (grid, slots) =
            (keys.gpu().workgroups(tiles), self.slots(tiles, kernels::TILE, &mut count)?);
        kernels::list_runs(
            grid,
            &self.bits,
            &slots,
            &keys.words(),
            size_of::<K>() == 8,
            &mut run_keys.words(),
            ends,
        )
    }

    /// Gives each tile a slot for each segment that ends in it. `tile` is a multiple of 32.
    pub(crate) fn slots(
        &self,
        tiles: usize,
        tile: usize,
        total: &mut BufferSlice<u32>,
    ) -> Result<Buffer<Offset>, Error> {
        let gpu = self.bits.gpu();
        let (mut counts, mut slots) = (gpu.scratch(tiles)?, gpu.scratch(tiles + 1)?);
        kernels::count_ends(
            gpu.threads(tiles * kernels::COUNTERS),
            &self.bits,
            tile / 32,
            &mut counts,
        )?;
        offsets_into(&counts, &mut slots, total)?;
        slots.view().promise_indices(Fact::Sorted);
        Ok(slots)
    }
}

#[gpu]
pub mod kernels {
    use laneguard::prelude::*;

    const THREADS: usize = 256;
    /// The threads that count the ends in one tile.
    pub const COUNTERS: usize = 8;

    /// The elements whose runs a workgroup lists.
    pub const TILE: usize = THREADS * 32;

    /// An entry of `starts` and the one before it, if they are as they must be.
    pub fn checked_start(starts: &[u32], at: usize, len: usize) -> (u32, u32) {
        let (before, start) = (if at == 0 { 0 } else { starts[at - 1] }, starts[at]);
        assert!(
            before <= start,
            "`starts` must never fall, but `starts[{at}]` is {start}, after {before}"
        );
        assert!(
            start as usize <= len,
            "`starts[{at}]` is {start}, but there are only {len} elements"
        );
        (before, start)
    }

    #[kernel(workgroup_size = THREADS)]
    pub fn mark_starts(
        t: Thread,
        starts: &[u32],
        elements: &[u8],
        bits: &[AtomicU32],
        is_new: &mut [u32],
    ) {
        let at = t.global_index();
        let Some(is_new) = is_new.get_mut(at) else { return };
        *is_new = 0;
        if at < starts.len() {
            let (before, start) = checked_start(starts, at, elements.len());
            if start > before {
                bits[start as usize / 32].fetch_or(1 << (start % 32));
                *is_new = 1;
            }
        }
    }

    /// Neighbouring threads compare neighbouring keys, so each collects its word from 32 others.
    #[kernel(workgroup_size = THREADS)]
    pub fn mark_runs(t: Thread, keys: &[u32], is_wide: bool, bits: &mut [u32]) {
        #[shared]
        let mut columns: [u32; THREADS];

        let (me, first) = (t.local_index(), t.workgroup_index() * THREADS * 32);
        let column = |width: usize| {
            let (len, mut column) = (keys.len() / width, 0);
            let word = |i: usize| if i < keys.len() { keys[i] } else { 0 };
            #[unroll]
            for row in 0..32 {
                let i = first + row * THREADS + me;
                let changes = (0..width).fold(0, |any, k| {
                    any | (word(i * width + k) ^ word((i * width + k).wrapping_sub(width)))
                });
                column |= (((i > 0) & ((i == len) | ((i < len) & (changes != 0)))) as u32) << row;
            }
            column
        };
        columns[me] = if is_wide { column(2) } else { column(1) };
        t.shared_barrier();
        let (row, team) = (me / (THREADS / 32), me % (THREADS / 32) * 32);
        let word = (0..32).fold(0, |word, step| {
            let seat = (step + me) % 32;
            word | (((columns[team + seat] >> row) & 1) << seat)
        });
        if t.global_index() < bits.len() {
            bits[t.global_index()] = word;
        }
    }

    #[kernel(workgroup_size = THREADS)]
    pub fn count_ends(t: Thread, bits: &[u32], tile_words: usize, counts: &mut [u32]) {
        #[shared]
        let mut shares: [u32; THREADS];

        let (me, tile) = (t.local_index(), t.global_index() / COUNTERS);
        let word = |i: usize| bits.get(tile * tile_words + i).copied().unwrap_or(0);
        shares[me] =
            (me % COUNTERS..tile_words).step_by(COUNTERS).map(|i| word(i).count_ones()).sum();
        t.shared_barrier();
        if me % COUNTERS == 0 && tile < counts.len() {
            let heads: u32 = shares[me..me + COUNTERS].iter().sum();
            counts[tile] = heads + (word(tile_words) & 1) - (word(0) & 1);
        }
    }

    #[kernel(workgroup_size = THREADS)]
    pub fn list_runs(
        t: Thread,
        bits: &[u32],
        slots: &[Offset],
        keys: &[u32],
        is_wide: bool,
        run_keys: &mut [u32],
        ends: &mut [u32],
    ) {
        // For each thread, its elements that end a run, and how many runs end before those.
        #[shared]
        let mut shares: [(u32, u32); THREADS];

        let (me, at, slots) = (t.local_index(), t.global_index(), slots.range(t.workgroup_index()));
        if slots.is_empty() {
            return;
        }
        let word = |i: usize| if i < bits.len() { bits[i] } else { 0 };
        let own = (word(at) >> 1) | (word(at + 1) << 31);
        shares[me] = (own, t.exclusive_sum(own.count_ones()).0);
        t.shared_barrier();
        for rank in (0..32).map(|round| round * THREADS + me) {
            if rank >= slots.len() {
                break;
            }
            let (run, rank) = (slots.start + rank, rank as u32);
            let thread = last_where(THREADS, |thread| shares[thread % THREADS].1 <= rank);
            let (own, earlier) = shares[thread % THREADS];
            let bit = last_where(32, |bit| earlier + (own & ((1 << bit) - 1)).count_ones() <= rank);
            let last = (at - me + thread) * 32 + bit;
            if is_wide && run < run_keys.len() / 2 {
                (run_keys[2 * run], run_keys[2 * run + 1]) = (keys[2 * last], keys[2 * last + 1]);
            } else if !is_wide && run < run_keys.len() {
                run_keys[run] = keys[last];
            }
            if run < ends.len() {
                ends[run] = last as u32 + 1;
            }
        }
    }

    /// The last number below a power of two of which a test holds, if it holds up to there.
    fn last_where(count: usize, test: impl Fn(usize) -> bool) -> usize {
        let mut found = 0;
        #[unroll]
        for step in 0..count.ilog2() {
            let next = found + (count >> (step + 1));
            found = if test(next) { next } else { found };
        }
        found
    }

    /// Any grid will do.
    #[kernel(workgroup_size = THREADS)]
    pub fn measure_runs(t: Thread, runs: &u32, ends: &[u32], lengths: &mut [u32]) {
        for run in (t.global_index()..lengths.len().min(*runs as usize)).step_by(t.thread_count()) {
            lengths[run] = ends[run] - if run == 0 { 0 } else { ends[run - 1] };
        }
    }
}
