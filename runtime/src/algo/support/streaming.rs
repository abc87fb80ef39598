//! The loop that reductions and histograms share.

use crate::gpu;

/// Reading a buffer once, in no particular order, with a grid of any size.
#[gpu]
pub mod stream {
    use laneguard::prelude::*;

    /// Threads in a workgroup.
    pub const THREADS: usize = 256;
    const ITEMS: usize = 8;
    /// Elements that a workgroup loads at once.
    pub const TILE: usize = THREADS * ITEMS;

    /// Visits this thread's share of `input` by rising index, with several loads in flight.
    pub fn visit<T: Copy>(t: Thread, input: &[T], mut visitor: impl FnMut(usize, T)) {
        let whole_tiles = input.len() / TILE;
        for tile in (t.workgroup_index()..whole_tiles).step_by(t.workgroup_count()) {
            let first = tile * TILE + t.local_index();
            let words: [T; ITEMS] = core::array::from_fn(|k| input[first + k * THREADS]);
            for (k, word) in words.into_iter().enumerate() {
                visitor(first + k * THREADS, word);
            }
        }
        if t.workgroup_index() == t.workgroup_count() - 1 {
            for i in (whole_tiles * TILE + t.local_index()..input.len()).step_by(THREADS) {
                visitor(i, input[i]);
            }
        }
    }
}
