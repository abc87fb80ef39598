//! Reductions and scans with any operator, as launches of `sweep`'s kernels.

use bytemuck::Pod;

use super::agreed;
use super::heads::Heads;
use super::sweep::{Job, Reach, THREADS};
use crate::algo::{Number, inclusive_scan};
use crate::device::Offset;
use crate::memory::Request;
use crate::{AppendBuffer, Buffer, BufferSlice, Error, Grid};

/// Several times what a large GPU runs at once, so that the last of them leave it idle only briefly.
const MOST_WORKGROUPS: usize = 2048;

type Outcome = Result<(), Error>;
type Words = BufferSlice<u32>;
type Slots = BufferSlice<Offset>;

/// The kernels of an `operator!`.
#[expect(clippy::type_complexity, reason = "they are the launch functions' own signatures")]
pub struct Operator<T> {
    /// Elements for each thread.
    pub items: usize,
    pub sweep_tiles: fn(
        Grid<'_, 1>,
        Job,
        &BufferSlice<T>,
        &Words,
        &BufferSlice<T>,
        &Slots,
        &mut BufferSlice<T>,
        &mut BufferSlice<T>,
        &mut Words,
    ) -> Outcome,
    pub carry_in: fn(Grid<'_, 1>, &Words, &BufferSlice<T>, &Slots, &mut BufferSlice<T>) -> Outcome,
    pub spread: fn(Grid<'_, 1>, &Words, &BufferSlice<T>, &mut BufferSlice<T>) -> Outcome,
    pub combine_into: fn(Grid<'_, 1>, &Words, &BufferSlice<T>, &mut BufferSlice<T>) -> Outcome,
}

/// The elements of a sweep.
#[derive(Clone, Copy)]
struct Level<'a, T> {
    values: &'a BufferSlice<T>,
    tiles: usize,
    heads: Option<&'a Words>,
}

/// The tail of each tile, and whether it has a head.
struct Tails<T>(Buffer<T>, Buffer<u32>);

impl<T: Pod> Operator<T> {
    fn tile(&self) -> usize {
        self.items * THREADS
    }

    fn level<'a>(&self, values: &'a BufferSlice<T>, heads: Option<&'a Words>) -> Level<'a, T> {
        let tiles = values.len().div_ceil(self.tile()).max(1);
        Level { values, tiles, heads }
    }

    fn sweep(
        &self,
        level: Level<'_, T>,
        reach: Reach,
        (carries, slots): (Option<&BufferSlice<T>>, Option<&Slots>),
        output: &mut BufferSlice<T>,
    ) -> Result<Tails<T>, Error> {
        let (gpu, tiles) = (level.values.gpu(), level.tiles);
        let share = tiles.div_ceil(MOST_WORKGROUPS);
        let job = Job { reach, tiles: tiles as u32, share: share as u32 };
        let (no_words, no_items) = (gpu.scratch(0)?, gpu.scratch(0)?);
        let has_heads = Request::of::<u32>(tiles / 32 + 1);
        let (mut tails, mut has_heads) =
            (gpu.scratch(tiles)?, Buffer::new(gpu.allocate_zeros(has_heads)?));
        (self.sweep_tiles)(
            gpu.workgroups(tiles.div_ceil(share)),
            job,
            level.values,
            level.heads.unwrap_or(&no_words),
            carries.unwrap_or(&no_items),
            slots.unwrap_or(no_words.cast()),
            output,
            &mut tails,
            &mut has_heads,
        )?;
        Ok(Tails(tails, has_heads))
    }

    fn tails(&self, level: Level<'_, T>) -> Result<Tails<T>, Error> {
        self.sweep(level, Reach::Tails, (None, None), &mut *level.values.gpu().scratch(0)?)
    }

    /// The tails are an input of the same kind, only shorter.
    fn carries(&self, Tails(tails, has_heads): Tails<T>) -> Result<Buffer<T>, Error> {
        let mut carries = tails.scratch_like()?;
        self.scan_level(self.level(&tails, Some(&has_heads)), Reach::Inclusive, &mut carries)?;
        Ok(carries)
    }

    fn scan_level(
        &self,
        level: Level<'_, T>,
        reach: Reach,
        output: &mut BufferSlice<T>,
    ) -> Outcome {
        let carries = (level.tiles > 1).then(|| self.carries(self.tails(level)?)).transpose()?;
        self.sweep(level, reach, (carries.as_deref(), None), output).map(drop)
    }

    /// Writes the total of each segment that has elements, and their number.
    fn totals(
        &self,
        values: &BufferSlice<T>,
        heads: &Heads,
        (mut count, mut output): (Buffer<u32>, Buffer<T>),
    ) -> Outcome {
        let level = self.level(values, Some(&heads.bits));
        let slots = heads.slots(level.tiles, self.tile(), &mut count)?;
        let tails = self.sweep(level, Reach::Totals, (None, Some(&slots)), &mut output)?;
        if level.tiles == 1 {
            return Ok(());
        }
        let grid = slots.gpu().threads(level.tiles);
        (self.carry_in)(grid, &heads.bits, &*self.carries(tails)?, &slots, &mut output)
    }

    pub fn reduce(&self, input: &BufferSlice<T>, result: &mut BufferSlice<T>) -> Outcome {
        Error::check_length("the result of a reduction", 1, result.len())?;
        let Tails(tails, _) = self.tails(self.level(input, None))?;
        match tails.len() {
            1 => self.scan(&tails, None, Reach::Inclusive, result),
            _ => self.reduce(&tails, result),
        }
    }

    pub fn scan(
        &self,
        input: &BufferSlice<T>,
        starts: Option<&Words>,
        reach: Reach,
        output: &mut BufferSlice<T>,
    ) -> Outcome {
        Error::check_length("the output of a scan", input.len(), output.len())?;
        let heads = starts.map(|starts| Heads::at(starts, &input.length())).transpose()?;
        self.scan_level(self.level(input, heads.as_ref().map(|it| &*it.0.bits)), reach, output)
    }

    pub fn segmented_reduce(
        &self,
        input: &BufferSlice<T>,
        starts: &Words,
        results: &mut BufferSlice<T>,
    ) -> Outcome {
        Error::check_length("the starts of the segments", results.len() + 1, starts.len())?;
        let (gpu, (heads, is_new)) = (input.gpu(), Heads::at(starts, &input.length())?);
        let (mut ranks, totals) = (is_new.scratch_like()?, is_new.scratch_like()?);
        inclusive_scan(&is_new, &mut ranks)?;
        self.totals(input, &heads, (gpu.scratch(1)?, totals.units()))?;
        (self.spread)(gpu.threads(results.len()), &ranks, &totals, results)
    }

    pub fn reduce_by_key<K: Number>(
        &self,
        keys: &BufferSlice<K>,
        values: &BufferSlice<T>,
        run_keys: &mut AppendBuffer<K>,
        results: &mut AppendBuffer<T>,
    ) -> Outcome {
        let keys = agreed("the values of the keys", keys, values)?;
        let heads = Heads::of_runs(&keys)?;
        heads.list_runs(&keys, run_keys, &mut keys.gpu().scratch(0)?)?;
        self.totals(values, &heads, results.parts())
    }
}
