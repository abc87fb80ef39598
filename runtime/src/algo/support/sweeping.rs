//! A workgroup's part of a reduction or a scan with any operator, in segments or not.

use crate::gpu;

/// Each thread has consecutive elements, and a bit for each that says if it is the *head* of a segment.
/// A tile's *tail* is what comes from its last head on, combined. A scan of the tails gives each tile
/// its *carry*, which belongs to the elements before its first head.
#[gpu]
#[expect(clippy::needless_range_loop, reason = "drivers unroll a counted loop")]
pub mod sweep {
    use core::array::from_fn;
    use core::ops::Range;

    use laneguard::prelude::*;

    pub const THREADS: usize = 256;

    /// What is written besides the tails.
    #[derive(Clone, Copy, PartialEq)]
    pub enum Reach {
        Tails,
        Exclusive,
        Inclusive,
        /// The total of each segment that ends in the tile, without the carry.
        Totals,
        /// The last element of each.
        Lasts,
    }

    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Job {
        /// A [`Reach`].
        pub reach: u32,
        /// Whether the heads have a word each, and not a bit.
        pub has_wide_heads: u32,
    }

    /// Small elements go through shared memory, so that neighbouring threads load and store side by
    /// side. That must fit in 16 KiB with a scan's own, and an odd number avoids bank conflicts.
    pub const fn items(size: usize) -> usize {
        match size {
            0..=4 => 11,
            5..=8 => 5,
            9..=12 => 3,
            _ => 4,
        }
    }

    pub const fn stage_len(size: usize) -> usize {
        if size <= 12 { items(size) * THREADS } else { 1 }
    }

    pub fn load<T: Copy, const ITEMS: usize>(
        t: Thread,
        stage: &mut [T],
        values: &[T],
        padding: T,
    ) -> [T; ITEMS] {
        let (me, first) = (t.local_index(), t.workgroup_index() * THREADS * ITEMS);
        let value = |i: usize| if first + i < values.len() { values[first + i] } else { padding };
        if stage.len() == 1 {
            return from_fn(|k| value(me * ITEMS + k));
        }
        let rows: [T; ITEMS] = from_fn(|k| value(k * THREADS + me));
        for k in 0..ITEMS {
            stage[k * THREADS + me] = rows[k];
        }
        t.shared_barrier();
        from_fn(|k| stage[me * ITEMS + k])
    }

    /// The bits of this thread's elements, and of the one after them.
    pub fn heads_of(t: Thread, job: Job, heads: &[u32], items: usize) -> u32 {
        let first = t.global_index() * items;
        let word = |i: usize| if i < heads.len() { heads[i] } else { 0 };
        if job.has_wide_heads != 0 {
            return (0..items).fold(0, |bits, k| bits | (word(first + k) << k));
        }
        let (low, high) = (word(first / 32), word(first / 32 + 1));
        (low >> (first % 32)) | (high << 1 << (31 - first % 32))
    }

    fn is_set(bits: u32, k: usize) -> bool {
        bits & (1 << k) != 0
    }

    /// Writes the tile's tail, if there is room. Returns what comes before this thread in its segment.
    #[expect(clippy::too_many_arguments, reason = "most are the kernel's")]
    pub fn sum_up<T: Copy, const ITEMS: usize>(
        t: Thread,
        items: [T; ITEMS],
        heads: u32,
        carries: &[T],
        tails: &mut [T],
        has_heads: &mut [u32],
        identity: T,
        combine: impl Fn(T, T) -> T,
    ) -> T {
        let (tile, mut own) = (t.workgroup_index(), items[0]);
        for k in 1..ITEMS {
            own = if is_set(heads, k) { items[k] } else { combine(own, items[k]) };
        }
        let join =
            |a: (bool, T), b: (bool, T)| (a.0 | b.0, if b.0 { b.1 } else { combine(a.1, b.1) });
        let own = (heads & ((1 << ITEMS) - 1) != 0, own);
        let ((is_cut, before), (has_head, tail)) = t.exclusive_scan(own, (false, identity), join);
        if t.local_index() == 0 && tile < tails.len() {
            tails[tile] = tail;
        }
        if t.local_index() == 0 && tile < has_heads.len() {
            has_heads[tile] = has_head as u32;
        }
        let is_carried = !is_cut && tile > 0 && tile - 1 < carries.len();
        if is_carried { combine(carries[tile - 1], before) } else { before }
    }

    pub fn scan<T: Copy, const ITEMS: usize>(
        job: Job,
        items: [T; ITEMS],
        heads: u32,
        mut running: T,
        identity: T,
        combine: impl Fn(T, T) -> T,
    ) -> [T; ITEMS] {
        from_fn(|k| {
            let before = if is_set(heads, k) { identity } else { running };
            running =
                if job.reach == Reach::Lasts as u32 { items[k] } else { combine(before, items[k]) };
            if job.reach == Reach::Exclusive as u32 { before } else { running }
        })
    }

    /// Writes every result in its place, or those that end a segment in the tile's `slots`.
    pub fn store<T: Copy, const ITEMS: usize>(
        t: Thread,
        job: Job,
        stage: &mut [T],
        results: [T; ITEMS],
        heads: u32,
        slots: &[Offset],
        output: &mut [T],
    ) {
        let (me, tile) = (t.local_index(), t.workgroup_index());
        let (is_staged, keeps_all) = (stage.len() > 1, job.reach < Reach::Totals as u32);
        let mut put = |slot: usize, own: Range<usize>, output: &mut [T], result: T| {
            if is_staged {
                stage[slot] = result;
            } else if own.start + slot < own.end.min(output.len()) {
                output[own.start + slot] = result;
            }
        };
        let all = tile * THREADS * ITEMS..(tile + 1) * THREADS * ITEMS;
        if keeps_all {
            (0..ITEMS).for_each(|k| put(me * ITEMS + k, all.clone(), output, results[k]));
        } else {
            let (mut ends, own) = ((heads >> 1) & ((1 << ITEMS) - 1), slots.range(tile));
            let count = ends.count_ones();
            let (offset, _) = t.exclusive_sum(count);
            for rank in 0..count {
                // An index would put the results in memory.
                let pick =
                    |found, k| if k == ends.trailing_zeros() as usize { results[k] } else { found };
                put(
                    (offset + rank) as usize,
                    own.clone(),
                    output,
                    (1..ITEMS).fold(results[0], pick),
                );
                ends &= ends - 1;
            }
        }
        if is_staged {
            t.shared_barrier();
            if keeps_all {
                for k in 0..ITEMS {
                    if all.start + k * THREADS + me < output.len() {
                        output[all.start + k * THREADS + me] = stage[k * THREADS + me];
                    }
                }
            } else {
                let own = slots.range(tile);
                for i in (own.start + me..own.end.min(output.len())).step_by(THREADS) {
                    output[i] = stage[i - own.start];
                }
            }
        }
    }

    /// A thread completes the first total of one tile.
    pub fn carry_in<T: Copy>(
        t: Thread,
        items: usize,
        heads: &[u32],
        carries: &[T],
        slots: &[Offset],
        output: &mut [T],
        combine: impl Fn(T, T) -> T,
    ) {
        let tile = t.global_index();
        if tile > 0 && tile < carries.len() && !is_set(heads[tile * items * (THREADS / 32)], 0) {
            let own = slots.range(tile);
            if own.start < own.end && own.start < output.len() {
                output[own.start] = combine(carries[tile - 1], output[own.start]);
            }
        }
    }

    /// Gives each segment its total, if `ranks` says that it has one.
    pub fn spread<T: Copy>(t: Thread, ranks: &[u32], totals: &[T], output: &mut [T], identity: T) {
        let segment = t.global_index();
        if segment < output.len() {
            let (rank, next) = (ranks[segment], ranks[segment + 1]);
            output[segment] = if next > rank { totals[rank as usize] } else { identity };
        }
    }
}
