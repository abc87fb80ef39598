//! Reductions and scans with any operator, as launches of `sweep`'s kernels.

use bytemuck::Pod;

use super::agreed;
use super::heads::Heads;
use super::sweep::{Job, Reach, THREADS};
use crate::algo::{Number, inclusive_scan};
use crate::device::Offset;
use crate::{AppendBuffer, Buffer, BufferSlice, Error, Grid};

type Outcome = Result<(), Error>;
type Words = BufferSlice<u32>;
type Slots = BufferSlice<Offset>;

/// The kernels of an `operator!`.
#[expect(clippy::type_complexity, reason = "they are the launch functions' own signatures")]
pub struct Operator<T> {
    pub identity: T,
    /// Elements for each thread.
    pub items: usize,
    pub sweep_tiles: fn(
        Grid<'_, 1>,
        Job,
        T,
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
    /// What stands for the elements past the end.
    padding: T,
    tiles: usize,
    heads: Option<&'a Words>,
    has_wide_heads: bool,
}

/// The tail of each tile, and whether it has a head.
struct Tails<T>(Buffer<T>, Buffer<u32>);

impl<T: Pod> Operator<T> {
    fn tile(&self) -> usize {
        self.items * THREADS
    }

    fn level<'a>(&self, values: &'a BufferSlice<T>, heads: Option<&'a Words>) -> Level<'a, T> {
        let tiles = values.len().div_ceil(self.tile()).max(1);
        Level { values, padding: self.identity, tiles, heads, has_wide_heads: false }
    }

    fn sweep(
        &self,
        level: Level<'_, T>,
        reach: Reach,
        (carries, slots): (Option<&BufferSlice<T>>, Option<&Slots>),
        output: &mut BufferSlice<T>,
    ) -> Result<Tails<T>, Error> {
        let (gpu, tiles) = (level.values.gpu(), level.tiles);
        let job = Job { reach: reach as u32, has_wide_heads: level.has_wide_heads.into() };
        let (no_words, no_items) = (gpu.scratch(0)?, gpu.scratch(0)?);
        let Tails(mut tails, mut has_heads) = Tails(gpu.scratch(tiles)?, gpu.scratch(tiles)?);
        (self.sweep_tiles)(
            gpu.workgroups(tiles),
            job,
            level.padding,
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
        let level = Level { has_wide_heads: true, ..self.level(&tails, Some(&has_heads)) };
        self.scan_level(level, Reach::Inclusive, &mut carries)?;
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
        level: Level<'_, T>,
        heads: &Heads,
        reach: Reach,
        (mut count, mut output): (Buffer<u32>, Buffer<T>),
    ) -> Outcome {
        let level = Level {
            heads: Some(&heads.bits),
            tiles: heads.len.div_ceil(self.tile()).max(1),
            ..level
        };
        let slots = heads.slots(level.tiles, self.tile(), &mut count)?;
        let tails = self.sweep(level, reach, (None, Some(&slots)), &mut output)?;
        if reach == Reach::Lasts || level.tiles == 1 {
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
        self.totals(
            self.level(input, None),
            &heads,
            Reach::Totals,
            (gpu.scratch(1)?, totals.units()),
        )?;
        (self.spread)(gpu.threads(results.len()), &ranks, &totals, results)
    }

    pub fn reduce_by_key<K: Number>(
        &self,
        keys: &BufferSlice<K>,
        values: &BufferSlice<T>,
        run_keys: &mut AppendBuffer<K>,
        results: &mut AppendBuffer<T>,
    ) -> Outcome {
        let heads = runs(&agreed("the values of the keys", keys, values)?, run_keys)?;
        self.totals(self.level(values, None), &heads, Reach::Totals, results.parts())
    }

    /// Gives each segment an item in `results`: one `item` for each of its elements, combined.
    pub(crate) fn repeat(&self, item: T, heads: &Heads, results: &mut AppendBuffer<T>) -> Outcome {
        let none = results.gpu().scratch(0)?;
        self.totals(
            Level { padding: item, ..self.level(&none, None) },
            heads,
            Reach::Totals,
            results.parts(),
        )
    }
}

/// Finds the runs of equal keys, and lists the key of each.
pub(crate) fn runs<K: Number>(
    keys: &BufferSlice<K>,
    run_keys: &mut AppendBuffer<K>,
) -> Result<Heads, Error> {
    fn lasts<T: Pod, K>(
        mover: Operator<T>,
        keys: &BufferSlice<K>,
        heads: &Heads,
        list: &mut AppendBuffer<K>,
    ) -> Outcome {
        let (count, items) = list.parts();
        mover.totals(mover.level(&keys.units(), None), heads, Reach::Lasts, (count, items.units()))
    }
    use crate::algo::element::{add_wide_words, add_words};

    // As integers, so that every bit arrives, and on any device.
    let heads = Heads::of_runs(keys)?;
    match size_of::<K>() {
        4 => lasts(add_words::OPERATOR, keys, &heads, run_keys)?,
        _ => lasts(add_wide_words::OPERATOR, keys, &heads, run_keys)?,
    }
    Ok(heads)
}
