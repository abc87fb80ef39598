//! What the algorithms share with the code that their macros put in other crates.

use bytemuck::Pod;

use crate::{Buffer, BufferSlice, Error, Gpu, Grid, gpu};

/// Reads the one element that `compute` writes.
pub fn read_one<T: Pod>(
    gpu: &Gpu,
    compute: impl FnOnce(&mut BufferSlice<T>) -> Result<(), Error>,
) -> Result<T, Error> {
    let (mut result, mut value) = (gpu.scratch(1)?, [T::zeroed()]);
    compute(&mut result)?;
    result.read_into(&mut value)?;
    Ok(value[0])
}

/// The links through which `tiles` workgroups pass on their sums, with the ticket counter first.
pub fn chain_for(gpu: &Gpu, tiles: usize) -> Result<Buffer<[u32; 8]>, Error> {
    let mut links = gpu.scratch(tiles + 1)?;
    links.fill([0; 8])?;
    Ok(links)
}

type ReduceTiles<T> = fn(Grid<'_, 1>, &BufferSlice<T>, &mut BufferSlice<T>) -> Result<(), Error>;
type ScanTiles<T> = fn(
    Grid<'_, 1>,
    &BufferSlice<T>,
    &BufferSlice<T>,
    bool,
    &mut BufferSlice<T>,
) -> Result<(), Error>;

/// The kernels of an `operator!`, and how to launch them: the totals of the tiles are an input of
/// the same kind, only shorter.
pub struct Operator<T> {
    pub reduce_tiles: ReduceTiles<T>,
    pub scan_tiles: ScanTiles<T>,
}

impl<T: Pod> Operator<T> {
    pub fn reduce(&self, input: &BufferSlice<T>, result: &mut BufferSlice<T>) -> Result<(), Error> {
        Error::check_length("the result of a reduction", 1, result.len())?;
        if input.len() <= ordered::TILE {
            return (self.reduce_tiles)(input.gpu().workgroups(1), input, result);
        }
        self.reduce(&*self.totals(input)?, result)
    }

    pub fn inclusive_scan(
        &self,
        input: &BufferSlice<T>,
        output: &mut BufferSlice<T>,
    ) -> Result<(), Error> {
        self.scan(input, true, output)
    }

    pub fn exclusive_scan(
        &self,
        input: &BufferSlice<T>,
        output: &mut BufferSlice<T>,
    ) -> Result<(), Error> {
        self.scan(input, false, output)
    }

    fn totals(&self, input: &BufferSlice<T>) -> Result<Buffer<T>, Error> {
        let mut totals = input.gpu().scratch(input.len().div_ceil(ordered::TILE))?;
        (self.reduce_tiles)(input.gpu().workgroups(totals.len()), input, &mut totals)?;
        Ok(totals)
    }

    fn scan(
        &self,
        input: &BufferSlice<T>,
        inclusive: bool,
        output: &mut BufferSlice<T>,
    ) -> Result<(), Error> {
        Error::check_length("the output of a scan", input.len(), output.len())?;
        let (gpu, tiles) = (input.gpu(), input.len().div_ceil(ordered::TILE));
        let mut carries = gpu.scratch(tiles)?;
        if tiles > 1 {
            self.exclusive_scan(&*self.totals(input)?, &mut carries)?;
        }
        (self.scan_tiles)(gpu.workgroups(tiles), input, &carries, inclusive, output)
    }
}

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
    pub fn visit(t: Thread, input: &[u32], mut visitor: impl FnMut(usize, u32)) {
        let whole_tiles = input.len() / TILE;
        for tile in (t.workgroup_index()..whole_tiles).step_by(t.workgroup_count()) {
            let first = tile * TILE + t.local_index();
            let mut words = [0; ITEMS];
            for k in 0..ITEMS {
                // The test cannot fail, but it is cheaper than a way to panic between the loads.
                if first + k * THREADS < input.len() {
                    words[k] = input[first + k * THREADS];
                }
            }
            for k in 0..ITEMS {
                visitor(first + k * THREADS, words[k]);
            }
        }
        if t.workgroup_index() == t.workgroup_count() - 1 {
            for i in (whole_tiles * TILE + t.local_index()..input.len()).step_by(THREADS) {
                visitor(i, input[i]);
            }
        }
    }
}

/// A sum across workgroups in one pass: the Decoupled Fallback of Smith, Levien and Owens.
///
/// Each workgroup publishes its tile's sum, adds up the tiles before it back to one that knows its
/// whole prefix, and publishes its own prefix. Nothing promises that another workgroup makes
/// progress, so after a few polls it adds up a silent tile's elements itself.
#[gpu]
pub mod chain {
    use laneguard::prelude::*;

    /// Two words, padded because polls of one cache sector queue behind each other.
    pub type Link = [AtomicU32; 8];

    /// How many tiles are polled at once, at most.
    const WINDOW: usize = 32;
    const MOST_POLLS: u32 = 32;

    // Atomics order nothing, so each word of a link has half of the value under a tag of its own.
    const HALF: u32 = 0xffff;
    const SILENT: u32 = 0;
    const TILE_SUM: u32 = 1 << 16;
    const PREFIX: u32 = 2 << 16;

    // The kinds of addition, which a kernel chooses by a constant. The word 0 is each one's zero.
    pub const WRAPPING: u32 = 0;
    pub const SATURATING: u32 = 1;
    pub const FLOAT: u32 = 2;

    pub fn add(kind: u32, a: u32, b: u32) -> u32 {
        if kind == WRAPPING {
            a.wrapping_add(b)
        } else if kind == SATURATING {
            a.saturating_add(b)
        } else {
            (f32::from_bits(a) + f32::from_bits(b)).to_bits()
        }
    }

    /// The sum over the lanes of the subgroup before this one.
    pub fn sum_lower_lanes(t: Thread, kind: u32, word: u32) -> u32 {
        if kind == WRAPPING {
            t.subgroup_exclusive_sum(word)
        } else if kind == SATURATING {
            let low = t.subgroup_exclusive_sum(word & HALF);
            let high = t.subgroup_exclusive_sum(word >> 16) + (low >> 16);
            if high > HALF { u32::MAX } else { (high << 16) | (low & HALF) }
        } else {
            t.subgroup_exclusive_sum(f32::from_bits(word)).to_bits()
        }
    }

    /// This workgroup's tile. Tiles go out in order, so all earlier ones have been started.
    pub fn take_tile(t: Thread, links: &[Link]) -> usize {
        let mut ticket = 0;
        if t.local_index() == 0 {
            ticket = links[0][0].fetch_add(1);
        }
        t.shared_broadcast(ticket) as usize
    }

    fn publish(t: Thread, links: &[Link], tile: usize, tag: u32, value: u32) {
        if t.local_index() == 0 {
            links[tile + 1][0].store(tag | (value & HALF));
            links[tile + 1][1].store(tag | (value >> 16));
        }
    }

    /// Tells later tiles the sum of this one.
    pub fn announce(t: Thread, links: &[Link], tile: usize, sum: u32) {
        publish(t, links, tile, TILE_SUM, sum);
    }

    /// Consecutive tiles, going back: the tag of the last plus the number that are not silent, and
    /// the sum of those.
    type Run = (u32, u32);

    fn poll(link: &Link) -> Run {
        let mut run = (SILENT, 0);
        for _ in 0..MOST_POLLS {
            #[laneguard::allow(
                unordered_atomic,
                reason = "the halves count only if their tags match"
            )]
            let (low, high) = (link[0].load(), link[1].load());
            let tag = low & !HALF;
            if tag != SILENT && tag == high & !HALF {
                run = (tag + 1, (high << 16) | (low & HALF));
                break;
            }
        }
        run
    }

    /// The run that goes back from tile `end - 1` until a tile is silent or has its prefix.
    fn poll_window(t: Thread, links: &[Link], end: usize, kind: u32) -> Run {
        let window = if t.has_subgroups() { t.subgroup_size().min(WINDOW) } else { WINDOW };
        let mut run = (TILE_SUM, 0);
        if t.local_index() < end.min(window) {
            run = poll(&links[end - t.local_index()]);
        }
        if t.has_subgroups() {
            let stops = t.subgroup_ballot(run.0 & !HALF != TILE_SUM)[0];
            let last = (stops.trailing_zeros() as usize).min(end.min(window) - 1);
            let through = add(kind, sum_lower_lanes(t, kind, run.1), run.1);
            t.shared_broadcast(t.subgroup_shuffle((run.0 + last as u32, through), last))
        } else {
            t.reduce(run, |near, far| {
                let goes_on = near.0 & !HALF == TILE_SUM;
                if goes_on { (far.0 + (near.0 & HALF), add(kind, near.1, far.1)) } else { near }
            })
        }
    }

    /// The sum of all tiles before this one, which has announced `sum`. `recount` gives this
    /// thread's share of another tile's sum.
    pub fn look_back(
        t: Thread,
        links: &[Link],
        tile: usize,
        sum: u32,
        kind: u32,
        recount: impl Fn(usize) -> u32,
    ) -> u32 {
        let (mut before, mut remaining) = (0, tile);
        while remaining > 0 {
            let (end, run_sum) = poll_window(t, links, remaining, kind);
            before = add(kind, run_sum, before);
            remaining -= (end & HALF) as usize;
            if end & !HALF == PREFIX {
                break;
            }
            if end & !HALF == SILENT {
                remaining -= 1;
                before = add(kind, t.reduce(recount(remaining), |a, b| add(kind, a, b)), before);
            }
        }
        publish(t, links, tile, PREFIX, add(kind, before, sum));
        before
    }
}

/// Tiles that stay in registers. A team of neighbouring threads takes consecutive elements, a row
/// at a time, so that its loads and stores are side by side. Without subgroups a team is one thread.
#[gpu]
pub mod tile {
    use laneguard::prelude::*;

    use super::chain::{Link, WRAPPING, add, announce, look_back, sum_lower_lanes, take_tile};

    pub const THREADS: usize = 256;
    const ROWS: usize = 24;
    pub const TILE: usize = THREADS * ROWS;

    /// The index of this thread's element in the first row.
    fn first_index(t: Thread, tile: usize, team: usize) -> usize {
        let seat = t.local_index() & (team - 1);
        tile * TILE + (t.local_index() - seat) * ROWS + seat
    }

    /// Writes this workgroup's part of a scan. Returns its tile, and the sum up to the tile's end.
    pub fn scan_tile(
        t: Thread,
        links: &[Link],
        kind: u32,
        inclusive: bool,
        input: &[u32],
        output: &mut [u32],
    ) -> (usize, u32) {
        let team = if t.has_subgroups() { t.subgroup_size() } else { 1 };
        let load = |i: usize| if i < input.len() { input[i] } else { 0 };
        let tile = take_tile(t, links);
        let first = first_index(t, tile, team);

        let (mut words, mut sum) = ([0; ROWS], 0);
        for row in 0..ROWS {
            words[row] = load(first + row * team);
        }
        for row in 0..ROWS {
            sum = add(kind, sum, words[row]);
        }
        let (mut running, tile_sum) = t.exclusive_scan(sum, 0, |a, b| add(kind, a, b));
        announce(t, links, tile, tile_sum);

        // This comes before the look-back to give earlier tiles time.
        if t.has_subgroups() {
            running = t.subgroup_broadcast_first(running);
        }
        let sums = words.map(|word| {
            let mut before = running;
            if t.has_subgroups() {
                before = add(kind, before, sum_lower_lanes(t, kind, word));
            }
            let through = add(kind, before, word);
            running =
                if t.has_subgroups() { t.subgroup_shuffle(through, team - 1) } else { through };
            if inclusive { through } else { before }
        });

        let before = look_back(t, links, tile, tile_sum, kind, |other| {
            let indices = (other * TILE + t.local_index()..(other + 1) * TILE).step_by(THREADS);
            indices.fold(0, |sum, i| add(kind, sum, load(i)))
        });
        #[laneguard::allow(
            unproven_access,
            reason = "whatever the subgroup size, teams split the tile and seats split a row"
        )]
        for row in 0..ROWS {
            if first + row * team < output.len() {
                output[first + row * team] = add(kind, before, sums[row]);
            }
        }
        (tile, add(kind, before, tile_sum))
    }

    /// Writes this workgroup's part of the elements that `keep`, given an index and its element.
    /// Past the end it is given the first element, and its answer is ignored.
    pub fn compact_tile<T: Copy>(
        t: Thread,
        links: &[Link],
        input: &[T],
        output: &Append<T>,
        keep: impl Fn(usize, T) -> bool,
    ) {
        if input.is_empty() {
            output.set_count(0);
            return;
        }
        // A team's votes must fit in a word.
        let team = if t.has_subgroups() { t.subgroup_size().min(32) } else { 1 };
        let seat = t.local_index() & (team - 1);
        let tile = take_tile(t, links);
        let first = first_index(t, tile, team);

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
        if t.has_subgroups() {
            slot = t.subgroup_shuffle(slot, t.lane_index() - seat);
        }
        let before = look_back(t, links, tile, kept, WRAPPING, |other| {
            let end = input.len().min((other + 1) * TILE);
            let indices = (other * TILE + t.local_index()..end).step_by(THREADS);
            indices.fold(0, |count, i| count + keep(i, input[i]) as u32)
        });

        // `before` counts what all earlier tiles keep, so no two threads get one slot.
        slot += before;
        for row in 0..ROWS {
            let marked = marks & (1 << row) != 0;
            let mut votes = marked as u32;
            if t.has_subgroups() {
                let ballot = t.subgroup_ballot(marked);
                votes = if t.subgroup_size() <= 32 {
                    ballot[0]
                } else {
                    ballot[t.lane_index() / 32 % 4]
                };
            }
            if marked {
                output.set_slot(slot + (votes & ((1 << seat) - 1)).count_ones(), items[row]);
            }
            slot += votes.count_ones();
        }
        if t.local_index() == 0 && tile == t.workgroup_count() - 1 {
            output.set_count(before + kept);
        }
    }
}

/// Tiles of any type, combined from left to right by workgroups of 256 threads.
#[gpu]
pub mod ordered {
    use laneguard::prelude::*;

    const ITEMS: usize = 4;
    /// Elements for each workgroup.
    pub const TILE: usize = 256 * ITEMS;

    fn load_run<T: Copy>(t: Thread, input: &[T], identity: T) -> [T; ITEMS] {
        let mut run = [identity; ITEMS];
        for k in 0..ITEMS {
            if t.global_index() * ITEMS + k < input.len() {
                run[k] = input[t.global_index() * ITEMS + k];
            }
        }
        run
    }

    fn fold_run<T: Copy>(run: [T; ITEMS], combine: impl Fn(T, T) -> T) -> T {
        let mut total = run[0];
        for k in 1..ITEMS {
            total = combine(total, run[k]);
        }
        total
    }

    /// Writes the total of this workgroup's tile.
    pub fn reduce_tile<T: Copy>(
        t: Thread,
        input: &[T],
        totals: &mut [T],
        identity: T,
        combine: impl Fn(T, T) -> T,
    ) {
        let total = t.reduce(fold_run(load_run(t, input, identity), &combine), &combine);
        if t.local_index() == 0 {
            totals[t.workgroup_index()] = total;
        }
    }

    /// Scans this workgroup's tile, going on from its carry. The first tile's is not read.
    pub fn scan_tile<T: Copy>(
        t: Thread,
        input: &[T],
        carries: &[T],
        inclusive: bool,
        output: &mut [T],
        identity: T,
        combine: impl Fn(T, T) -> T,
    ) {
        let run = load_run(t, input, identity);
        let (mut running, _) = t.exclusive_scan(fold_run(run, &combine), identity, &combine);
        if t.workgroup_index() > 0 {
            running = combine(carries[t.workgroup_index()], running);
        }
        for k in 0..ITEMS {
            let next = combine(running, run[k]);
            if t.global_index() * ITEMS + k < output.len() {
                output[t.global_index() * ITEMS + k] = if inclusive { next } else { running };
            }
            running = next;
        }
    }
}
