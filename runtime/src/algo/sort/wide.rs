//! Sorts keys of two words: by the low one, and then by the high one. The other word moves as a value.

use std::ops::Range;

use super::radix::{Load, sort_words};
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
    let (grid, mut words) = (gpu.threads(keys.len()), keys.scratch_like()?);
    let mut rest = Load { words: gpu.scratch(keys.len() * width)?, width, is_position: false };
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
        kernels::swap(grid, width, &mut words, &mut rest.words)?;
    }
    sort_words(
        &words,
        true,
        &rest,
        (Coding::default(), bits.start.max(32) - 32..bits.end.max(32) - 32),
    )?;
    let mut joined = if moves_keys { keys.words() } else { gpu.scratch(0)? };
    kernels::join(grid, coding, &words, &rest.words, width, &mut joined, values)
}

#[gpu]
mod kernels {
    use laneguard::prelude::*;

    use crate::algo::order::codes::Coding;

    #[kernel(workgroup_size = 256)]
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
        let i = t.global_index();
        if i < lows.len() {
            let [low, high] = coding.code_at(keys, i);
            lows[i] = low;
            for word in 0..width {
                rest[i * width + word] = match word {
                    0 => high,
                    _ if is_position => i as u32,
                    _ => values[i * (width - 1) + word - 1],
                };
            }
        }
    }

    #[kernel(workgroup_size = 256)]
    pub fn swap(t: Thread, width: usize, words: &mut [u32], rest: &mut [u32]) {
        let i = t.global_index();
        if i < words.len() && width > 0 {
            core::mem::swap(&mut words[i], &mut rest[i * width]);
        }
    }

    #[kernel(workgroup_size = 256)]
    pub fn join(
        t: Thread,
        coding: Coding,
        highs: &[u32],
        rest: &[u32],
        width: usize,
        keys: &mut [u32],
        values: &mut [u32],
    ) {
        let (i, value_width) = (t.global_index(), width - 1);
        if i < highs.len() {
            if !keys.is_empty() {
                [keys[2 * i], keys[2 * i + 1]] = coding.decode([rest[i * width], highs[i]]);
            }
            for word in 0..value_width {
                values[i * value_width + word] = rest[i * width + 1 + word];
            }
        }
    }
}
