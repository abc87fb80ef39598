//! A stable radix sort, a byte a pass.
//!
//! A pass counts the digits of each block of tiles, scans the counts, and moves each tile's keys.
//! No workgroup ever waits for another.

use std::ops::Range;

use crate::algo::exclusive_scan;
use crate::algo::moves::copy;
use crate::algo::order::codes::Coding;
use crate::{Buffer, Error, gpu};

/// Enough to keep a large GPU busy to the end, and few enough that the table of counts is small.
const MOST_BLOCKS: usize = 2048;

/// Up to this many blocks, each adds up the counts for itself, which saves a launch.
const MOST_UNSCANNED_BLOCKS: usize = 96;

/// Once pairs outgrow the cache, their time goes to writing short runs, and a longer tile has longer runs.
const FEWEST_FOR_LONG_TILES: usize = 1 << 21;
const LONG_TILE_BYTES: u32 = 24 << 10;

/// The words that move along with each key.
pub(super) struct Load {
    pub words: Buffer<u32>,
    /// How many there are for each key.
    pub width: usize,
    /// Whether all first words come before all second words. Between passes they always do.
    pub is_planar: bool,
    /// Whether they are not there yet, and are to be the keys' positions.
    pub is_position: bool,
}

/// Sorts keys of one word by some bits of their codes. The keys stay as they are unless `moves_keys`.
pub(super) fn sort_words(
    keys: &Buffer<u32>,
    moves_keys: bool,
    load: &Load,
    (coding, bits): (Coding, Range<u32>),
) -> Result<(), Error> {
    use kernels::{LONG_TILE, SHORT_TILE};

    if keys.is_empty() || bits.is_empty() && !load.is_position {
        return Ok(());
    }
    let gpu = keys.gpu();
    let is_long = load.width > 0
        && keys.len() >= FEWEST_FOR_LONG_TILES
        && gpu.limits().max_compute_workgroup_storage_size >= LONG_TILE_BYTES;
    let count_digits = if is_long {
        kernels::count_digits::<LONG_TILE>
    } else {
        kernels::count_digits::<SHORT_TILE>
    };
    let move_keys =
        if is_long { kernels::move_keys::<LONG_TILE> } else { kernels::move_keys::<SHORT_TILE> };
    let tiles = keys.len().div_ceil(if is_long { LONG_TILE } else { SHORT_TILE });
    let block_tiles = tiles.div_ceil(MOST_BLOCKS);
    let blocks = tiles.div_ceil(block_tiles);

    let mut counts = gpu.scratch(blocks * kernels::DIGITS)?;
    let mut earlier = gpu.scratch(tiles * kernels::DIGITS)?;
    let mut starts = gpu.scratch(counts.len())?;
    let is_scanned = blocks > MOST_UNSCANNED_BLOCKS;

    // The passes go back and forth, and the last must end at home.
    let passes = (bits.len() as u32).div_ceil(8).max(1);
    let home = (if moves_keys { keys.words() } else { keys.scratch_like()? }, load.words.words());
    let (mut to, mut other) = ((keys.scratch_like()?, gpu.scratch(load.words.len())?), home);
    let mut from = (keys.words(), load.words.words());
    if passes % 2 == 1 {
        copy(&from.0, &mut to.0)?;
        if !load.is_position {
            copy(&from.1, &mut to.1)?;
        }
        from = (to.0.words(), to.1.words());
        (to, other) = (other, to);
    }
    for number in 0..passes {
        let (shift, is_last) = (bits.start + 8 * number, number + 1 == passes);
        let pass = kernels::Pass {
            shift: shift.min(31),
            mask: (1 << (bits.end - shift).min(8)) - 1,
            encoding: if number == 0 { coding } else { Coding::default() },
            decoding: if is_last { coding } else { Coding::default() },
            width: load.width as u32,
            reads_planes: (load.is_planar || number > 0).into(),
            writes_planes: (load.is_planar || !is_last).into(),
            is_position: (load.is_position && number == 0).into(),
            block_tiles: block_tiles as u32,
            blocks: blocks as u32,
            is_scanned: is_scanned.into(),
        };
        count_digits(gpu.workgroups(blocks), pass, &from.0, &mut earlier, &mut counts)?;
        if is_scanned {
            exclusive_scan(&counts, &mut starts)?;
        }
        if is_last && !moves_keys {
            to.0 = gpu.scratch(0)?;
        }
        let (grid, table) = (gpu.workgroups(tiles), if is_scanned { &starts } else { &counts });
        move_keys(grid, pass, table, &earlier, &from.0, &from.1, &mut to.0, &mut to.1)?;
        from = (to.0.words(), to.1.words());
        (to, other) = (other, to);
    }
    Ok(())
}

#[gpu]
mod kernels {
    use core::array::from_fn;

    use laneguard::prelude::*;

    use crate::algo::order::codes::{Coding, load};
    use crate::algo::support::tile::team_votes;

    pub const DIGITS: usize = 256;
    /// One for each digit.
    const THREADS: usize = DIGITS;
    /// As long as fits in any device's shared memory.
    pub const SHORT_TILE: usize = 13 * THREADS;
    /// Any longer, and its keys take too many registers.
    pub const LONG_TILE: usize = 21 * THREADS;

    /// A word for each of a thread's keys. A short tile leaves some unused, which costs nothing.
    type Items = [u32; LONG_TILE / THREADS];

    fn each_item(tile: usize, mut item: impl FnMut(usize) -> u32) -> Items {
        from_fn(|k| if k < tile / THREADS { item(k) } else { 0 })
    }

    /// The threads of a team rank consecutive keys together, with a bit each in a mask.
    const TEAM: usize = 32;
    const TEAMS: usize = THREADS / TEAM;
    /// While keys are ranked, the stage holds a 16-bit tally for each team and digit, and from
    /// here on a mask for each.
    const MASKS: usize = TEAMS / 2 * DIGITS;

    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Pass {
        pub shift: u32,
        pub mask: u32,
        /// Keys become codes in the first pass, and stay so until the last.
        pub encoding: Coding,
        pub decoding: Coding,
        /// As in `Load`.
        pub width: u32,
        pub reads_planes: u32,
        pub writes_planes: u32,
        pub is_position: u32,
        pub block_tiles: u32,
        pub blocks: u32,
        /// Whether the table of counts has been scanned.
        pub is_scanned: u32,
    }

    impl Pass {
        fn encode(self, keys: Items) -> Items {
            let coding = self.encoding;
            if coding.sign | coding.flip == 0 {
                keys
            } else {
                keys.map(|key| coding.encode([0, key])[1])
            }
        }

        fn decode(self, codes: Items) -> Items {
            let coding = self.decoding;
            if coding.sign | coding.flip == 0 {
                codes
            } else {
                codes.map(|code| coding.decode([0, code])[1])
            }
        }

        fn digit(self, code: u32) -> usize {
            ((code >> self.shift) & self.mask & 0xff) as usize
        }

        /// Where the keys of a block that have this thread's digit begin.
        fn start(self, t: Thread, table: &[u32], block: usize) -> u32 {
            let row = t.local_index() * self.blocks as usize;
            if self.is_scanned != 0 {
                return load(table, row + block);
            }
            let (mut before, mut total) = (0, 0);
            for other in 0..self.blocks as usize {
                let count = load(table, row + other);
                (before, total) = (before + if other < block { count } else { 0 }, total + count);
            }
            before + t.exclusive_sum(total).0
        }
    }

    /// Writes how often each digit is in this workgroup's block, and in its tiles before each one.
    #[kernel(workgroup_size = THREADS, instances(TILE = [3328, 5376]))]
    pub fn count_digits<const TILE: usize>(
        t: Thread,
        pass: Pass,
        keys: &[u32],
        earlier: &mut [u32],
        counts: &mut [u32],
    ) {
        #[shared]
        let tallies: [AtomicU32; DIGITS];

        let (me, block_tiles) = (t.local_index(), pass.block_tiles as usize);
        for step in 0..block_tiles {
            let tile = t.workgroup_index() * block_tiles + step;
            let first = tile * TILE + me;
            let codes = pass.encode(each_item(TILE, |k| load(keys, first + k * THREADS)));
            if tile * DIGITS + me < earlier.len() {
                earlier[tile * DIGITS + me] = tallies[me].load();
            }
            t.shared_barrier();
            #[unroll]
            for k in 0..TILE / THREADS {
                if first + k * THREADS < keys.len() {
                    tallies[pass.digit(codes[k])].fetch_add(1);
                }
            }
            t.shared_barrier();
        }
        counts[me * t.workgroup_count() + t.workgroup_index()] = tallies[me].load();
    }

    /// The word of the stage that has this thread's team's tally of a digit, and its place there.
    fn tally_of(t: Thread, digit: usize) -> (usize, u32) {
        let team = t.local_index() / TEAM;
        (team / 2 * DIGITS + digit, team as u32 % 2 * 16)
    }

    /// Tallies a digit for each thread. Returns how often its team has had that digit before.
    fn rank_by_votes(t: Thread, stage: &[AtomicU32], digit: usize) -> u32 {
        let (seat, (word, place)) = (t.local_index() % TEAM, tally_of(t, digit));
        let mut peers = u32::MAX;
        #[unroll]
        for bit in 0..DIGITS.ilog2() {
            let is_set = digit & (1 << bit) != 0;
            let votes = team_votes(t, is_set);
            peers &= if is_set { votes } else { !votes };
        }
        let (earlier_peers, mut tallies) = ((peers & ((1 << seat) - 1)).count_ones(), 0);
        if earlier_peers == 0 {
            tallies = stage[word].fetch_add(peers.count_ones() << place);
        }
        let leader = t.lane_index() - seat + peers.trailing_zeros() as usize;
        ((t.subgroup_shuffle(tallies, leader) >> place) & 0xffff) + earlier_peers
    }

    /// The same for a team that is not within one subgroup.
    fn rank_by_masks(t: Thread, stage: &[AtomicU32], digit: usize) -> u32 {
        let (seat, (word, place)) = (t.local_index() % TEAM, tally_of(t, digit));
        let mask = &stage[MASKS + t.local_index() / TEAM * DIGITS + digit];
        mask.fetch_xor(1 << seat);
        t.shared_barrier();
        let (peers, tallies) = (mask.load(), stage[word].load());
        t.shared_barrier();
        let earlier_peers = (peers & ((1 << seat) - 1)).count_ones();
        if earlier_peers == 0 {
            // Toggling clears these bits without disturbing those of threads that are a key ahead.
            mask.fetch_xor(peers);
            stage[word].fetch_add(peers.count_ones() << place);
        }
        ((tallies >> place) & 0xffff) + earlier_peers
    }

    /// Replaces each tally with the slot in the sorted tile of the first key that it counts.
    /// Returns the first slot of this thread's digit.
    fn tallies_to_slots(t: Thread, stage: &[AtomicU32]) -> u32 {
        let digit = t.local_index();
        let (mut words, mut count) = ([0; TEAMS / 2], 0);
        for pair in 0..TEAMS / 2 {
            let tallies = stage[pair * DIGITS + digit].load();
            words[pair] = count * 0x1_0001 + (tallies << 16);
            count += (tallies & 0xffff) + (tallies >> 16);
        }
        let (first, _) = t.exclusive_sum(count);
        for pair in 0..TEAMS / 2 {
            stage[pair * DIGITS + digit].store(words[pair] + first * 0x1_0001);
        }
        first
    }

    /// Sorts a tile by the digit in shared memory, so that its keys leave in runs.
    #[kernel(workgroup_size = THREADS, instances(TILE = [3328, 5376]))]
    #[laneguard::allow(
        unproven_access,
        reason = "`table` and `earlier` count these very digits, so each key has its own place"
    )]
    pub fn move_keys<const TILE: usize>(
        t: Thread,
        pass: Pass,
        table: &[u32],
        earlier: &[u32],
        keys: &[u32],
        values: &[u32],
        moved_keys: &mut [u32],
        moved_values: &mut [u32],
    ) {
        #[shared]
        let stage: [AtomicU32; TILE];
        // What to add to a slot of the sorted tile, by its key's digit, to get its place.
        #[shared]
        let mut moves: [u32; DIGITS];

        let (me, tile) = (t.local_index(), t.workgroup_index());
        let first = tile * TILE + me / TEAM * (TILE / TEAMS) + me % TEAM;
        let filled = keys.len().saturating_sub(tile * TILE);
        if filled == 0 {
            return;
        }
        let codes = pass.encode(each_item(TILE, |k| load(keys, first + k * TEAM)));
        let block = tile / pass.block_tiles.max(1) as usize;
        let start = pass.start(t, table, block) + load(earlier, t.global_index());
        // Padding sorts behind every key.
        let codes =
            each_item(TILE, |k| if first + k * TEAM < keys.len() { codes[k] } else { u32::MAX });

        let ranks = if t.has_ordered_subgroups() && t.subgroup_size() >= TEAM {
            each_item(TILE, |k| rank_by_votes(t, &stage, pass.digit(codes[k])))
        } else {
            each_item(TILE, |k| rank_by_masks(t, &stage, pass.digit(codes[k])))
        };
        t.shared_barrier();
        moves[me] = start.wrapping_sub(tallies_to_slots(t, &stage));
        t.shared_barrier();

        let slots = each_item(TILE, |k| {
            let (word, place) = tally_of(t, pass.digit(codes[k]));
            (ranks[k] + ((stage[word].load() >> place) & 0xffff)).min(TILE as u32 - 1)
        });
        let sort = |words: Items| {
            t.shared_barrier();
            #[unroll]
            for k in 0..TILE / THREADS {
                stage[slots[k] as usize].store(words[k]);
            }
            t.shared_barrier();
            each_item(TILE, |k| stage[k * THREADS + me].load())
        };
        let codes = sort(codes);
        let places = each_item(TILE, |k| {
            let slot = k * THREADS + me;
            if slot < filled {
                moves[pass.digit(codes[k])].wrapping_add(slot as u32)
            } else {
                u32::MAX
            }
        });
        // The word for key `i` is at `i * step + start`.
        let scatter = |words: Items, moved: &mut [u32], (step, start): (usize, usize)| {
            #[unroll]
            for k in 0..TILE / THREADS {
                let at = places[k] as usize * step + start;
                if (places[k] as usize) < keys.len() && at < moved.len() {
                    moved[at] = words[k];
                }
            }
        };
        scatter(pass.decode(codes), moved_keys, (1, 0));
        for word in 0..pass.width as usize {
            let layout = |is_planar| {
                if is_planar { (1, word * keys.len()) } else { (pass.width as usize, word) }
            };
            let (step, start) = layout(pass.reads_planes != 0);
            let words = match pass.is_position {
                0 => each_item(TILE, |k| load(values, (first + k * TEAM) * step + start)),
                _ => each_item(TILE, |k| (first + k * TEAM) as u32),
            };
            scatter(sort(words), moved_values, layout(pass.writes_planes != 0));
        }
    }
}
