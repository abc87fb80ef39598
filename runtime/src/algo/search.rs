//! Searching and merging keys that are in rising order.

use bytemuck::Pod;

use super::support::agreed;
use super::{Number, Order};
use crate::{BufferSlice, Error, gpu};

/// Sets `positions[i]` to the number of `sorted` keys that are less than `needles[i]`. That is where
/// the first equal key is, if there is one.
///
/// `sorted` is in the order that [`sort`](super::sort) gives. If not, the positions mean nothing.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let (sorted, mut positions) = (gpu.upload(&[2, 4, 4, 7])?, gpu.zeroed(3)?);
/// algo::lower_bound(&sorted, &gpu.upload(&[4, 9, 0])?, &mut positions)?;
/// assert_eq!(positions.read()?, [1, 4, 0]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Length`] unless `positions` is as long as `needles`.
pub fn lower_bound<K: Number>(
    sorted: &BufferSlice<K>,
    needles: &BufferSlice<K>,
    positions: &mut BufferSlice<u32>,
) -> Result<(), Error> {
    search(sorted, needles, false, positions)
}

/// [`lower_bound`], which also counts the keys that equal the needle.
///
/// # Errors
///
/// As [`lower_bound`].
pub fn upper_bound<K: Number>(
    sorted: &BufferSlice<K>,
    needles: &BufferSlice<K>,
    positions: &mut BufferSlice<u32>,
) -> Result<(), Error> {
    search(sorted, needles, true, positions)
}

fn search<K: Number>(
    sorted: &BufferSlice<K>,
    needles: &BufferSlice<K>,
    counts_equals: bool,
    positions: &mut BufferSlice<u32>,
) -> Result<(), Error> {
    Error::check_length("the positions of the needles", needles.len(), positions.len())?;
    let (grid, coding) = (sorted.gpu().threads(needles.len()), Order::RISING.coding::<K>());
    kernels::search(grid, coding, counts_equals, &sorted.words(), &needles.words(), positions)
}

/// Writes the keys of two sorted inputs in rising order. Of equal keys, those of `first` come first.
///
/// If an input is an append buffer, the elements of `merged` after the last key stay as they are.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let mut merged = gpu.zeroed(5)?;
/// algo::merge(&gpu.upload(&[1, 4, 6])?, &gpu.upload(&[2, 9])?, &mut merged)?;
/// assert_eq!(merged.read()?, [1, 2, 4, 6, 9]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Length`] unless `merged` is as long as both inputs together.
pub fn merge<K: Number>(
    first: &BufferSlice<K>,
    second: &BufferSlice<K>,
    merged: &mut BufferSlice<K>,
) -> Result<(), Error> {
    let none = first.gpu().scratch(0)?;
    merge_words([first, second], merged, [&none; 2], 0, &mut first.gpu().scratch(0)?)
}

/// [`merge`], of keys that each have a value. The size of a value must be a multiple of 4 bytes.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let (first, second) = ((gpu.upload(&[1, 4])?, gpu.upload(&[10, 40])?), (gpu.upload(&[1])?, gpu.upload(&[11])?));
/// let (mut keys, mut values) = (gpu.zeroed(3)?, gpu.zeroed(3)?);
/// algo::merge_pairs((&first.0, &first.1), (&second.0, &second.1), (&mut keys, &mut values))?;
/// assert_eq!(values.read()?, [10, 11, 40]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// As [`merge`], and [`Error::Length`] unless there is a value for each key.
pub fn merge_pairs<K: Number, V: Pod>(
    first: (&BufferSlice<K>, &BufferSlice<V>),
    second: (&BufferSlice<K>, &BufferSlice<V>),
    merged: (&mut BufferSlice<K>, &mut BufferSlice<V>),
) -> Result<(), Error> {
    const { assert!(size_of::<V>().is_multiple_of(4), "the size of a value is no multiple of 4") };
    let subject = "the values to merge";
    let keys = [agreed(subject, first.0, first.1)?, agreed(subject, second.0, second.1)?];
    Error::check_length("the merged values", merged.0.len(), merged.1.len())?;
    let values = [first.1.words(), second.1.words()];
    merge_words(
        [&keys[0], &keys[1]],
        merged.0,
        [&values[0], &values[1]],
        size_of::<V>() / 4,
        &mut merged.1.words(),
    )
}

fn merge_words<K: Number>(
    keys: [&BufferSlice<K>; 2],
    merged: &mut BufferSlice<K>,
    [first_values, second_values]: [&BufferSlice<u32>; 2],
    width: usize,
    merged_values: &mut BufferSlice<u32>,
) -> Result<(), Error> {
    Error::check_length("the merged keys", keys[0].len() + keys[1].len(), merged.len())?;
    let (gpu, coding, [first, second]) =
        (keys[0].gpu(), Order::RISING.coding::<K>(), keys.map(BufferSlice::words));
    let is_narrow = size_of::<K>() == 4;
    let launch = if is_narrow { kernels::merge::<1, 11> } else { kernels::merge::<2, 5> };
    let tile = kernels::THREADS * if is_narrow { 11 } else { 5 };
    let mut cuts = gpu.scratch(merged.len().div_ceil(tile) + 1)?;
    kernels::cut(gpu.threads(cuts.len()), coding, tile, &first, &second, &mut cuts)?;
    let (grid, merged) = (gpu.workgroups(cuts.len() - 1), &mut merged.words());
    launch(
        grid,
        coding,
        width,
        &cuts,
        &first,
        &second,
        first_values,
        second_values,
        merged,
        merged_values,
    )
}

#[gpu]
#[expect(clippy::needless_range_loop, reason = "drivers unroll a counted loop")]
mod kernels {
    use core::array::from_fn;

    use laneguard::prelude::*;

    use crate::algo::order::codes::{Code, Coding, bisect, is_less, load};

    pub const THREADS: usize = 256;
    /// The words of a tile's keys, at most.
    const STAGE: usize = 11 * THREADS;

    #[kernel(workgroup_size = THREADS)]
    pub fn search(
        t: Thread,
        coding: Coding,
        counts_equals: bool,
        sorted: &[u32],
        needles: &[u32],
        positions: &mut [u32],
    ) {
        let i = t.global_index();
        if i < needles.len() / coding.width() && i < positions.len() {
            let needle = coding.code_at(needles, i);
            positions[i] = bisect(0, sorted.len() / coding.width(), |at| {
                let code = coding.code_at(sorted, at);
                if counts_equals { !is_less(needle, code) } else { is_less(code, needle) }
            }) as u32;
        }
    }

    /// How many of the first `count` merged keys come from the first input.
    fn share_of_first(
        count: usize,
        [first_len, second_len]: [usize; 2],
        first: impl Fn(usize) -> Code,
        second: impl Fn(usize) -> Code,
    ) -> usize {
        let count = count.min(first_len + second_len);
        let is_taken = |at: usize| !is_less(second(count - 1 - at), first(at));
        bisect(count.saturating_sub(second_len), count.min(first_len), is_taken)
    }

    /// Writes where each tile begins in the first input.
    #[kernel(workgroup_size = THREADS)]
    pub fn cut(
        t: Thread,
        coding: Coding,
        tile: usize,
        first: &[u32],
        second: &[u32],
        cuts: &mut [u32],
    ) {
        if let Some(cut) = cuts.get_mut(t.global_index()) {
            let lens = [first.len(), second.len()].map(|words| words / coding.width());
            let (first, second) = (|at| coding.code_at(first, at), |at| coding.code_at(second, at));
            *cut = share_of_first(t.global_index() * tile, lens, first, second) as u32;
        }
    }

    /// A key has `WORDS`, and a value `width`.
    #[kernel(workgroup_size = THREADS, instances((WORDS, ITEMS) = [(1, 11), (2, 5)]))]
    pub fn merge<const WORDS: usize, const ITEMS: usize>(
        t: Thread,
        coding: Coding,
        width: usize,
        cuts: &[u32],
        first: &[u32],
        second: &[u32],
        first_values: &[u32],
        second_values: &[u32],
        merged: &mut [u32],
        merged_values: &mut [u32],
    ) {
        // The tile's codes from the first input and then those from the second, a plane for each word.
        #[shared]
        let mut stage: [u32; STAGE];

        let coding = Coding { is_wide: WORDS as u32 - 1, ..coding };
        let (me, tile, size) = (t.local_index(), t.workgroup_index(), THREADS * ITEMS);
        let start = tile * size;
        let len = ((first.len() + second.len()) / WORDS).saturating_sub(start).min(size);
        let first_start = load(cuts, tile) as usize;
        let first_len = (load(cuts, tile + 1) as usize).saturating_sub(first_start).min(len);
        let second_shift = start.wrapping_sub(first_start + first_len);
        let fetch =
            |slot: usize, [first, second]: [&[u32]; 2], width: usize, word: usize| match slot
                < first_len
            {
                true => load(first, (first_start + slot) * width + word),
                false => load(second, second_shift.wrapping_add(slot) * width + word),
            };
        let put = |stage: &mut [u32; STAGE], slot: usize, code: Code| {
            (0..WORDS).for_each(|word| stage[word * size + slot] = code[1 - word]);
        };
        let get = |stage: &[u32; STAGE], slot: usize| {
            let slot = slot.min(size - 1);
            [if WORDS == 2 { stage[size + slot] } else { 0 }, stage[slot]]
        };
        let keys: [Code; ITEMS] = from_fn(|k| {
            let word = |word| fetch(k * THREADS + me, [first, second], WORDS, word);
            [if WORDS == 2 { word(0) } else { 0 }, word(WORDS - 1)]
        });
        for k in 0..ITEMS {
            put(&mut stage, k * THREADS + me, coding.encode(keys[k]));
        }
        t.shared_barrier();

        let staged = |slot| get(&stage, slot);
        let lens = [first_len, len - first_len];
        let mut a = share_of_first(me * ITEMS, lens, staged, |at| staged(first_len + at));
        let mut b = first_len + me * ITEMS - a;
        let mut heads = [staged(a), staged(b)];
        let taken: [(Code, usize); ITEMS] = from_fn(|_| {
            let is_first = (a < first_len) & ((b >= len) | !is_less(heads[1], heads[0]));
            let taken = if is_first { (heads[0], a) } else { (heads[1], b) };
            let next = staged(taken.1 + 1);
            (a, b, heads) =
                if is_first { (a + 1, b, [next, heads[1]]) } else { (a, b + 1, [heads[0], next]) };
            taken
        });
        t.shared_barrier();
        for k in 0..ITEMS {
            put(&mut stage, me * ITEMS + k, taken[k].0);
        }
        t.shared_barrier();
        let room = (merged.len() / WORDS).min(start + len);
        for k in 0..ITEMS {
            let (i, key) = (start + k * THREADS + me, coding.decode(get(&stage, k * THREADS + me)));
            if i < room {
                (0..WORDS).for_each(|word| merged[i * WORDS + word] = key[word + 2 - WORDS]);
            }
        }
        if width == 0 {
            return;
        }

        t.shared_barrier();
        for k in 0..ITEMS {
            stage[me * ITEMS + k] = taken[k].1 as u32;
        }
        t.shared_barrier();
        for place in (me..len).step_by(THREADS) {
            for word in 0..width {
                merged_values[(start + place) * width + word] =
                    fetch(stage[place] as usize, [first_values, second_values], width, word);
            }
        }
    }
}
