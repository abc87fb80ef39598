//! A workgroup's part of a reduction or a scan with any operator, in segments or not.

use crate::gpu;

/// Each thread has consecutive elements, and a bit for each that says if it is the *head* of a segment.
/// A tile's *tail* is what comes from its last head on, combined. A scan of the tails gives each tile
/// its *carry*, which belongs to the elements before its first head.
#[gpu]
#[expect(clippy::needless_range_loop, reason = "drivers unroll a counted loop")]
pub mod sweep {
    use core::array::from_fn;

    use bytemuck::{Pod, cast};
    use laneguard::prelude::*;

    pub const THREADS: usize = 128;
    /// The words of shared memory that each has. More would leave room for fewer workgroups.
    const ROOM: usize = 16;

    /// What is written besides the tails.
    #[derive(Clone, Copy, PartialEq)]
    pub enum Reach {
        Tails,
        Exclusive,
        Inclusive,
        /// The total of each segment that ends in the tile, without the carry.
        Totals,
    }

    #[derive(Clone, Copy)]
    pub struct Job {
        pub reach: Reach,
        pub tiles: u32,
        /// The consecutive tiles that a workgroup takes.
        pub share: u32,
    }

    /// A thread's elements. An odd number avoids bank conflicts.
    pub const fn items(size: usize) -> usize {
        (ROOM / size.div_ceil(4)).saturating_sub(1) | 1
    }

    /// The tile in shared memory, so that neighbouring threads load and store side by side. It holds
    /// words, as a smaller number would take a word of its own there. An element has `SIZE` bytes.
    pub struct Stage<'a, const SIZE: usize, const WORDS: usize>(pub &'a mut [[u32; WORDS]]);

    impl<const SIZE: usize, const WORDS: usize> Stage<'_, SIZE, WORDS> {
        fn get<T: Pod>(&self, slot: usize) -> T {
            let words = self.0[slot];
            cast::<[u32; SIZE], [T; 4]>(from_fn(|k| if k < WORDS { words[k] } else { 0 }))[0]
        }

        fn set<T: Pod>(&mut self, slot: usize, item: T) {
            let words: [u32; SIZE] = cast([item; 4]);
            self.0[slot] = from_fn(|k| words[k]);
        }
    }

    /// The kernel's buffers.
    pub struct Buffers<'a, T> {
        pub values: &'a [T],
        pub heads: &'a [u32],
        pub carries: &'a [T],
        /// Where each tile's totals go.
        pub slots: &'a [Offset],
        pub output: &'a mut [T],
        pub tails: &'a mut [T],
        /// A bit for each tile, which starts as 0.
        pub has_heads: &'a [AtomicU32],
    }

    fn is_set(bits: u32, k: usize) -> bool {
        bits & (1 << k) != 0
    }

    /// Shared memory holds too few tiles to keep a GPU's memory busy. So a workgroup has its next tile
    /// on the way to its registers while it works on one.
    pub fn run<T: Pod, const SIZE: usize, const WORDS: usize, const ITEMS: usize>(
        t: Thread,
        job: Job,
        mut stage: Stage<'_, SIZE, WORDS>,
        mut buffers: Buffers<'_, T>,
        identity: T,
        combine: impl Fn(T, T) -> T,
    ) {
        let (me, share, values, heads) =
            (t.local_index(), job.share as usize, buffers.values, buffers.heads);
        let word = |i: usize| if i < heads.len() { heads[i] } else { 0 };
        let (mut rows, mut words) = ([identity; ITEMS], [0; 2]);
        for step in 0..share + 1 {
            let next = t.workgroup_index() * share + step;
            let shift = (next.wrapping_sub(1).wrapping_mul(THREADS) + me).wrapping_mul(ITEMS) % 32;
            let own_heads = (words[0] >> shift) | (words[1] << 1 << (31 - shift));
            if step > 0 {
                #[unroll]
                for k in 0..ITEMS {
                    stage.set(k * THREADS + me, rows[k]);
                }
            }
            if step < share {
                let (first, bit) = (next * THREADS * ITEMS + me, (next * THREADS + me) * ITEMS);
                let value = |i: usize| if i < values.len() { values[i] } else { identity };
                (rows, words) =
                    (from_fn(|k| value(first + k * THREADS)), [word(bit / 32), word(bit / 32 + 1)]);
            }
            if step > 0 && next <= job.tiles as usize {
                let tile = t.workgroup_index() * share + (step - 1);
                finish::<T, SIZE, WORDS, ITEMS>(
                    t,
                    job,
                    &mut stage,
                    &mut buffers,
                    (tile, own_heads),
                    identity,
                    &combine,
                );
            }
            t.shared_barrier();
        }
    }

    /// Works on the tile in `stage`. `heads` has the bits of this thread's elements, and of the next one.
    fn finish<T: Pod, const SIZE: usize, const WORDS: usize, const ITEMS: usize>(
        t: Thread,
        job: Job,
        stage: &mut Stage<'_, SIZE, WORDS>,
        Buffers { carries, slots, output, tails, has_heads, .. }: &mut Buffers<'_, T>,
        (tile, heads): (usize, u32),
        identity: T,
        combine: impl Fn(T, T) -> T,
    ) {
        let (me, own, all) = (t.local_index(), t.local_index() * ITEMS, (1 << ITEMS) - 1);
        let carry = if tile > 0 && tile - 1 < carries.len() { carries[tile - 1] } else { identity };
        let slots = if job.reach == Reach::Totals { slots.range(tile) } else { 0..0 };
        t.shared_barrier();
        let mut tail = identity;
        for k in 0..ITEMS {
            tail = combine(if is_set(heads, k) { identity } else { tail }, stage.get(own + k));
        }
        let join =
            |a: (bool, T), b: (bool, T)| (a.0 | b.0, if b.0 { b.1 } else { combine(a.1, b.1) });
        let ((is_cut, before), (has_head, tail)) =
            t.exclusive_scan((heads & all != 0, tail), (false, identity), join);
        if me == 0 && tile < tails.len() {
            tails[tile] = tail;
        }
        if me == 0 && has_head && tile / 32 < has_heads.len() {
            has_heads[tile / 32].fetch_or(1 << (tile % 32));
        }

        let (mut running, mut ends) =
            (if is_cut { before } else { combine(carry, before) }, (heads >> 1) & all);
        let is_scan = job.reach == Reach::Exclusive || job.reach == Reach::Inclusive;
        if is_scan || job.reach == Reach::Totals && ends != 0 {
            for k in 0..ITEMS {
                let before = if is_set(heads, k) { identity } else { running };
                running = combine(before, stage.get(own + k));
                stage.set(own + k, if job.reach == Reach::Exclusive { before } else { running });
            }
        }
        if is_scan {
            t.shared_barrier();
            let first = tile * THREADS * ITEMS + me;
            for k in 0..ITEMS {
                if first + k * THREADS < output.len() {
                    output[first + k * THREADS] = stage.get(k * THREADS + me);
                }
            }
        } else if !slots.is_empty() {
            let count = ends.count_ones();
            let (offset, _) = t.exclusive_sum(count);
            for rank in 0..count {
                let slot = slots.start + (offset + rank) as usize;
                if slot < slots.end.min(output.len()) {
                    output[slot] = stage.get(own + (ends.trailing_zeros() as usize).min(ITEMS - 1));
                }
                ends &= ends - 1;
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
