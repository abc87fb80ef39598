//! Sorts keys of two words: by the low one, and then by the high one. The other word moves as a value.

use std::ops::Range;

use super::radix::{Load, sort_words};
use crate::algo::moves::copy;
use crate::algo::order::codes::Coding;
use crate::{Buffer, Error, gpu};

/// As [`sort_words`].
pub(super) fn sort_wide<K>(
    keys: &Buffer<K>,
    moves_keys: bool,
    load: &Load,
    (coding, bits): (Coding, Range<u32>),
) -> Result<(), Error> {
    let (gpu, width) = (keys.gpu(), load.width + 1);
    let (grid, mut words) =
        (gpu.threads(keys.len().div_ceil(kernels::ITEMS)), keys.scratch_like()?);
    let mut rest = Load {
        words: gpu.scratch(keys.len() * width)?,
        width,
        is_planar: true,
        is_position: false,
    };
    let (values, is_position) = (&mut load.words.words(), load.is_position);
    kernels::split(
        grid,
        coding,
        &keys.words(),
        values,
        width,
        is_position,
        &mut words,
        &mut rest.words,
    )?;
    sort_words(&words, true, &rest, (Coding::default(), bits.start.min(32)..bits.end.min(32)))?;
    if width == 1 {
        (words, rest.words) = (rest.words.as_many_as(keys), words);
    } else {
        let mut highs = words.scratch_like()?;
        copy(&rest.words, &mut highs)?;
        copy(&std::mem::replace(&mut words, highs), &mut rest.words)?;
    }
    sort_words(
        &words,
        true,
        &rest,
        (Coding::default(), bits.start.max(32) - 32..bits.end.max(32) - 32),
    )?;
    let mut joined = if moves_keys { keys.words() } else { gpu.scratch(0)? };
    kernels::join(grid, coding, &words, &rest.words, load.width, &mut joined, values)
}

#[gpu]
mod kernels {
    use core::array::from_fn;

    use laneguard::prelude::*;

    use crate::algo::order::codes::{Coding, load};

    const THREADS: usize = 256;
    /// Loads that a thread has in flight.
    pub const ITEMS: usize = 4;

    /// Loads something for each of this thread's keys, and then stores each.
    fn each<T: Copy>(
        t: Thread,
        len: usize,
        load: impl Fn(usize) -> T,
        mut store: impl FnMut(usize, T),
    ) {
        let first = t.workgroup_index() * THREADS * ITEMS + t.local_index();
        let loaded: [T; ITEMS] = from_fn(|k| load(first + k * THREADS));
        for (k, item) in loaded.into_iter().enumerate() {
            if first + k * THREADS < len {
                store(first + k * THREADS, item);
            }
        }
    }

    #[kernel(workgroup_size = THREADS)]
    pub fn split(
        t: Thread,
        coding: Coding,
        keys: &[u32],
        values: &[u32],
        width: usize,
        is_position: bool,
        lows: &mut [u32],
        rest: &mut [u32],
    ) {
        let len = lows.len();
        let key = |i| coding.encode([load(keys, 2 * i), load(keys, 2 * i + 1)]);
        each(t, len, key, |i, [low, high]| (lows[i], rest[i]) = (low, high));
        for plane in 1..width {
            let word =
                |i| if is_position { i as u32 } else { load(values, i * (width - 1) + plane - 1) };
            each(t, len, word, |i, word| rest[plane * len + i] = word);
        }
    }

    #[kernel(workgroup_size = THREADS)]
    pub fn join(
        t: Thread,
        coding: Coding,
        highs: &[u32],
        rest: &[u32],
        value_width: usize,
        keys: &mut [u32],
        values: &mut [u32],
    ) {
        let key = |i| coding.decode([load(rest, i), load(highs, i)]);
        each(t, highs.len().min(keys.len() / 2), key, |i, key| {
            [keys[2 * i], keys[2 * i + 1]] = key
        });
        for word in 0..value_width {
            let value = |i| load(rest, (1 + word) * highs.len() + i);
            each(t, highs.len(), value, |i, value| values[i * value_width + word] = value);
        }
    }
}
