//! A workgroup's part of a scan or a compaction.

use super::chain_for;
use crate::{BufferSlice, Error, Gpu, Grid, gpu};

/// The rows of a compaction's tile. Short tiles finish sooner while there are few of them.
pub const FEW_ROWS: usize = 8;
pub const MANY_ROWS: usize = 32;
const MOST_SHORT_TILES: usize = 128;

/// Gives `launch` the grid and the links for a compaction, and whether its tiles have [`FEW_ROWS`].
pub fn launch_compaction(
    gpu: &Gpu,
    len: usize,
    launch: impl FnOnce(Grid<'_, 1>, &mut BufferSlice<[u32; 32]>, bool) -> Result<(), Error>,
) -> Result<(), Error> {
    let is_short = len <= MOST_SHORT_TILES * FEW_ROWS * tile::THREADS;
    let tiles = len.div_ceil(tile::THREADS * if is_short { FEW_ROWS } else { MANY_ROWS }).max(1);
    launch(gpu.workgroups(tiles), &mut chain_for(gpu, tiles)?, is_short)
}

/// Tiles that stay in registers. A team of neighbouring threads takes consecutive elements, a row
/// at a time, so that its loads and stores are side by side. Without subgroups a team is one thread.
#[gpu]
pub mod tile {
    use core::array::from_fn;

    use laneguard::prelude::*;

    use crate::algo::support::chain::{
        Link, Sum, WRAPPING, add, announce, announce_words, look_back, look_back_words, take_tile,
    };

    pub const THREADS: usize = 256;
    /// The rows of a scan's tile, for numbers of one word and of two.
    pub const SCAN_ROWS: [usize; 2] = [32, 24];
    /// The words in a row of a scan's team, at most. A smaller team needs fewer shuffles, but reads shorter runs.
    const SCAN_TEAM: usize = 16;
    /// Rows that are scanned together, so that their shuffles overlap.
    const BATCH: usize = 4;

    /// The index of this thread's element in the first row.
    fn first_index(t: Thread, tile: usize, team: usize, rows: usize) -> usize {
        let seat = t.local_index() & (team - 1);
        (tile * THREADS + t.local_index() - seat) * rows + seat
    }

    /// The word of a ballot that has this thread's bit.
    pub fn team_votes(t: Thread, condition: bool) -> u32 {
        let ballot = t.subgroup_ballot(condition);
        if t.subgroup_size() <= 32 { ballot[0] } else { ballot[t.lane_index() / 32 % 4] }
    }

    /// For each row, the sum over the team's threads before this one, and over all of them.
    fn scan_rows<const WORDS: usize>(
        t: Thread,
        kind: u32,
        team: usize,
        words: [Sum<WORDS>; BATCH],
    ) -> ([Sum<WORDS>; BATCH], [Sum<WORDS>; BATCH]) {
        let (mut lower, mut totals) = ([[0; WORDS]; BATCH], words);
        if t.has_ordered_subgroups() {
            for step in 0..(SCAN_TEAM / WORDS).ilog2() {
                if 1 << step < team {
                    let others = t.subgroup_shuffle_xor(totals, 1 << step);
                    let is_upper = t.local_index() & (1 << step) != 0;
                    lower =
                        from_fn(
                            |k| if is_upper { add(kind, others[k], lower[k]) } else { lower[k] },
                        );
                    totals = from_fn(|k| add(kind, totals[k], others[k]));
                }
            }
        }
        (lower, totals)
    }

    /// Writes this workgroup's part of a scan. Returns its tile, and the sum up to the tile's end.
    /// A thread has `ROWS` numbers, in `BATCHES`.
    #[expect(clippy::needless_range_loop, reason = "drivers unroll a counted loop")]
    pub fn scan_tile<const WORDS: usize, const BATCHES: usize, const ROWS: usize>(
        t: Thread,
        links: &[Link],
        kind: u32,
        inclusive: bool,
        input: &[Sum<WORDS>],
        output: &mut [Sum<WORDS>],
    ) -> (usize, Sum<WORDS>) {
        let team =
            if t.has_ordered_subgroups() { t.subgroup_size().min(SCAN_TEAM / WORDS) } else { 1 };
        let load = |i: usize| if i < input.len() { input[i] } else { [0; WORDS] };
        let tile = take_tile(t, links);
        let first = first_index(t, tile, team, ROWS);

        let (mut words, mut sum) = ([[0; WORDS]; ROWS], [0; WORDS]);
        for row in 0..ROWS {
            words[row] = load(first + row * team);
        }
        for row in 0..ROWS {
            sum = add(kind, sum, words[row]);
        }
        let (mut running, tile_sum) = t.exclusive_scan(sum, [0; WORDS], |a, b| add(kind, a, b));
        announce_words(t, links, tile, tile_sum);

        // This comes before the look-back to give earlier tiles time.
        if t.has_ordered_subgroups() {
            running = t.subgroup_shuffle(running, t.lane_index() & !(team - 1));
        }
        let sums: [[Sum<WORDS>; BATCH]; BATCHES] = from_fn(|batch| {
            let words: [Sum<WORDS>; BATCH] = from_fn(|k| words[batch * BATCH + k]);
            let (lower, totals) = scan_rows(t, kind, team, words);
            from_fn(|k| {
                let before = add(kind, running, lower[k]);
                running = add(kind, running, totals[k]);
                if inclusive { add(kind, before, words[k]) } else { before }
            })
        });

        let before = look_back_words(t, links, tile, tile_sum, kind, |other| {
            let indices = (0..ROWS).map(|row| (other * ROWS + row) * THREADS + t.local_index());
            indices.fold([0; WORDS], |sum, i| add(kind, sum, load(i)))
        });
        #[laneguard::allow(
            unproven_access,
            reason = "whatever the subgroup size, teams split the tile and seats split a row"
        )]
        for row in 0..ROWS {
            if first + row * team < output.len() {
                output[first + row * team] = add(kind, before, sums[row / BATCH][row % BATCH]);
            }
        }
        (tile, add(kind, before, tile_sum))
    }

    /// Writes this workgroup's part of the elements that `keep`, given an index and its element.
    /// Past the end it is given the first element, and its answer is ignored. The others go to `rest`.
    #[expect(clippy::needless_range_loop, reason = "drivers unroll a counted loop")]
    pub fn compact_tile<T: Copy, const ROWS: usize>(
        t: Thread,
        links: &[Link],
        input: &[T],
        output: &Append<T>,
        keep: impl Fn(usize, T) -> bool,
        rest: Option<&Append<T>>,
    ) {
        let set_counts = |kept: u32| {
            output.set_count(kept);
            if let Some(rest) = rest {
                rest.set_count(input.len() as u32 - kept);
            }
        };
        if input.is_empty() {
            set_counts(0);
            return;
        }
        // A team's votes must fit in a word.
        let team = if t.has_ordered_subgroups() { t.subgroup_size().min(32) } else { 1 };
        let seat = t.local_index() & (team - 1);
        let tile = take_tile(t, links);
        let first = first_index(t, tile, team, ROWS);

        let mut items = [input[0]; ROWS];
        for row in 0..ROWS {
            if first + row * team < input.len() {
                items[row] = input[first + row * team];
            }
        }
        let mut marks = 0u32;
        for row in 0..ROWS {
            let i = first + row * team;
            marks |= (((i < input.len()) & keep(i, items[row])) as u32) << row;
        }
        let (mut slot, kept) = t.exclusive_sum(marks.count_ones());
        announce(t, links, tile, kept);
        if t.has_ordered_subgroups() {
            slot = t.subgroup_shuffle(slot, t.lane_index() - seat);
        }
        let before = look_back(t, links, tile, kept, WRAPPING, |other| {
            let indices = (0..ROWS).map(|row| (other * ROWS + row) * THREADS + t.local_index());
            indices.fold(0, |count, i| count + (i < input.len() && keep(i, input[i])) as u32)
        });

        // `before` counts what all earlier tiles keep, so no two threads get one slot.
        slot += before;
        for row in 0..ROWS {
            let marked = marks & (1 << row) != 0;
            let votes =
                if t.has_ordered_subgroups() { team_votes(t, marked) } else { marked as u32 };
            let (i, earlier) =
                (first + row * team, slot + (votes & ((1 << seat) - 1)).count_ones());
            if marked {
                output.set_slot(earlier, items[row]);
            } else if let Some(rest) = rest
                && i < input.len()
            {
                rest.set_slot(i as u32 - earlier, items[row]);
            }
            slot += votes.count_ones();
        }
        if t.local_index() == 0 && tile == t.workgroup_count() - 1 {
            set_counts(before + kept);
        }
    }
}
