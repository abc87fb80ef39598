//! Where segments begin, as a bit for each element.

use crate::algo::offsets_into;
use crate::device::Offset;
use crate::memory::Request;
use crate::{Buffer, BufferSlice, Error, gpu};

/// A bit is set where one segment ends and another may begin. So there is one for the place after
/// the last element, and the first is never set.
pub(crate) struct Heads {
    pub bits: Buffer<u32>,
    /// The elements, at most.
    pub len: usize,
}

impl Heads {
    /// The heads that `starts` names among `elements`, and for each start whether it adds one.
    pub(crate) fn at(
        starts: &BufferSlice<u32>,
        elements: &BufferSlice<u8>,
    ) -> Result<(Self, Buffer<u32>), Error> {
        let (gpu, len) = (elements.gpu(), elements.len());
        let mut bits = Buffer::new(gpu.allocate_zeros(Request::of::<u32>(len / 32 + 1))?);
        let mut is_new = gpu.scratch(starts.len())?;
        kernels::mark_starts(gpu.threads(starts.len()), starts, elements, &mut bits, &mut is_new)?;
        Ok((Self { bits, len }, is_new))
    }

    /// The heads of the runs of keys whose bits are equal. A key has one word or two.
    pub(crate) fn of_runs<K>(keys: &BufferSlice<K>) -> Result<Self, Error> {
        let (gpu, len) = (keys.gpu(), keys.len());
        let mut bits = gpu.scratch(len / 32 + 1)?;
        kernels::mark_runs(gpu.threads(bits.len()), &keys.words(), size_of::<K>() == 8, &mut bits)?;
        Ok(Self { bits, len })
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
        Ok(slots)
    }
}

#[gpu]
pub mod kernels {
    use laneguard::prelude::*;

    const THREADS: usize = 256;
    /// The threads that count the ends in one tile.
    pub const COUNTERS: usize = 8;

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
}
