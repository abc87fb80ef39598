//! Reductions and scans with a user's operator.

use bytemuck::Pod;

use crate::{Buffer, BufferSlice, Error, Grid, gpu};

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

    #[expect(clippy::needless_range_loop, reason = "drivers unroll a counted loop")]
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
