//! Sorts each segment of a buffer.
//!
//! Short segments are merged in shared memory, where a workgroup takes those that start in its window.
//! Long ones are packed together, and sorted by key and then by segment.

use bytemuck::Pod;

use super::{sort_pairs, sort_pairs_with};
use crate::algo::moves::{duplicate, gather, scatter};
use crate::algo::support::agreed;
use crate::algo::{Number, Order, offsets_into};
use crate::{Buffer, BufferSlice, Error, gpu};

/// [`sort`](super::sort)s each `keys[starts[s]..starts[s + 1]]`. Keys outside them stay where they are.
///
/// It takes scratch memory of about six times the size of `keys`.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let mut keys = gpu.upload(&[4, 1, 9, 1, 7])?;
/// algo::segmented_sort(&mut keys, &gpu.upload(&[0, 2, 5])?)?;
/// assert_eq!(keys.read()?, [1, 4, 1, 7, 9]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// If `starts` falls, or has an entry past the end of the elements, the next read or wait fails with
/// [`Error::Panic`].
pub fn segmented_sort<K: Number>(
    keys: &mut BufferSlice<K>,
    starts: &BufferSlice<u32>,
) -> Result<(), Error> {
    sort_segments(&mut keys.units::<K>(), None::<&mut BufferSlice<u32>>, starts)
}

/// [`segmented_sort`], which moves `values[i]` along with `keys[i]`. Equal keys keep their order.
///
/// # Errors
///
/// As [`segmented_sort`] and [`sort_pairs`].
pub fn segmented_sort_pairs<K: Number, V: Pod>(
    keys: &mut BufferSlice<K>,
    values: &mut BufferSlice<V>,
    starts: &BufferSlice<u32>,
) -> Result<(), Error> {
    sort_segments(&mut agreed("the values to sort", keys, values)?, Some(values), starts)
}

fn sort_segments<K: Number, V: Pod>(
    keys: &mut Buffer<K>,
    mut values: Option<&mut BufferSlice<V>>,
    starts: &BufferSlice<u32>,
) -> Result<(), Error> {
    let gpu = &keys.gpu().clone();
    // Only codes of one word fit in shared memory.
    let longest_short = if size_of::<K>() == 4 { kernels::WINDOW } else { 1 };
    let mut long_lens = gpu.scratch(starts.len())?;
    kernels::measure(
        gpu.threads(starts.len()),
        starts,
        &keys.length(),
        longest_short,
        &mut long_lens,
    )?;
    if longest_short > 1 {
        let windows = keys.len().div_ceil(kernels::WINDOW);
        let (mut firsts, mut bounds) = (gpu.scratch(windows + 1)?, gpu.scratch(windows + 1)?);
        kernels::cut(gpu.threads(windows + 1), starts, &mut firsts, &mut bounds)?;
        let mut sources = if values.is_some() { keys.scratch_like()? } else { gpu.scratch(0)? };
        kernels::number(gpu.threads(sources.len()), &mut sources)?;
        let (grid, coding) = (gpu.workgroups(windows), Order::RISING.coding::<K>());
        kernels::merge_short(
            grid,
            coding,
            starts,
            &long_lens,
            &firsts,
            &bounds,
            &mut keys.words(),
            &mut sources,
        )?;
        if let Some(values) = &mut values {
            gather(&*duplicate(values)?, &sources, values)?;
        }
    }
    if keys.len() <= longest_short {
        return Ok(());
    }

    let (mut packed_starts, mut total) = (gpu.scratch(starts.len() + 1)?, gpu.scratch(1)?);
    offsets_into(&long_lens, &mut packed_starts, &mut total)?;
    let mut sources = gpu.scratch(keys.len())?.as_many_as_counted(&total);
    let mut ids = sources.scratch_like()?;
    let grid = gpu.threads(keys.len().div_ceil(kernels::PACKED));
    kernels::pack(grid, starts, packed_starts.cast(), longest_short + 1, &mut sources, &mut ids)?;
    sources.view().promise_positions();
    let by_id =
        Order::RISING.bits(0..(keys.len() / (longest_short + 1) + 1).next_power_of_two().ilog2());
    let mut packed_keys = sources.scratch_like()?;
    gather(keys, &sources, &mut packed_keys)?;
    let mut packed_values = values.as_ref().map(|_| sources.scratch_like()).transpose()?;
    if let Some((values, packed)) = values.as_ref().zip(packed_values.as_mut()) {
        gather(values, &sources, packed)?;
        sort_pairs(&mut *duplicate(&packed_keys)?, packed)?;
    }
    sort_pairs(&mut packed_keys, &mut ids)?;
    if let Some((values, packed)) = values.zip(packed_values.as_mut()) {
        sort_pairs_with(&mut *duplicate(&ids)?, packed, by_id)?;
        scatter(packed, &sources, values)?;
    }
    sort_pairs_with(&mut ids, &mut packed_keys, by_id)?;
    scatter(&packed_keys, &sources, keys)
}

#[gpu]
mod kernels {
    use core::array::from_fn;

    use laneguard::prelude::*;

    use crate::algo::order::codes::{Coding, bisect, load};
    use crate::algo::support::heads::kernels::checked_start;

    const THREADS: usize = 256;
    const ITEMS: usize = 8;
    /// The short segments that start in a window end within the next.
    pub const WINDOW: usize = THREADS * ITEMS / 2;
    /// Elements that a thread packs.
    pub const PACKED: usize = 8;

    /// Writes the length of each long segment, and 0 for the others.
    #[kernel(workgroup_size = THREADS)]
    pub fn measure(
        t: Thread,
        starts: &[u32],
        keys: &[u8],
        longest_short: usize,
        long_lens: &mut [u32],
    ) {
        let segment = t.global_index();
        let Some(long_len) = long_lens.get_mut(segment) else { return };
        *long_len = 0;
        if segment + 1 < starts.len() {
            let (start, end) = checked_start(starts, segment + 1, keys.len());
            if (end - start) as usize > longest_short {
                *long_len = end - start;
            }
        }
    }

    /// Writes the first segment of each window, and where that starts.
    #[kernel(workgroup_size = THREADS)]
    pub fn cut(t: Thread, starts: &[u32], firsts: &mut [u32], bounds: &mut [u32]) {
        let window = t.global_index();
        if window < firsts.len() {
            let segments = starts.len().saturating_sub(1);
            let first = bisect(0, segments, |segment| (starts[segment] as usize) < window * WINDOW);
            (firsts[window], bounds[window]) = (first as u32, load(starts, first));
        }
    }

    #[kernel(workgroup_size = THREADS)]
    pub fn number(t: Thread, positions: &mut [u32]) {
        if let Some(position) = positions.get_mut(t.global_index()) {
            *position = t.global_index() as u32;
        }
    }

    /// Each key stays with its thread, and finds its new place by a search of the run beside its own.
    #[kernel(workgroup_size = THREADS)]
    pub fn merge_short(
        t: Thread,
        coding: Coding,
        starts: &[u32],
        long_lens: &[u32],
        firsts: &[u32],
        #[sorted] bounds: &[u32],
        keys: &mut [u32],
        sources: &mut [u32],
    ) {
        #[shared]
        let stage: [AtomicU32; THREADS * ITEMS];

        let (me, window) = (t.local_index(), t.workgroup_index());
        let (first, after) = (firsts[window] as usize, firsts[window + 1] as usize);
        if first >= after {
            return;
        }
        let (base, bound) = (bounds[window] as usize, bounds[window + 1] as usize);
        // Only the last can be long.
        let end = bound - long_lens[after - 1] as usize;
        let len = end.min(keys.len()).saturating_sub(base);
        let own = |k: usize| k * THREADS + me;
        let put = |places: [usize; ITEMS], words: [u32; ITEMS]| {
            t.shared_barrier();
            #[unroll]
            for k in 0..ITEMS {
                if own(k) < len {
                    stage[places[k].min(THREADS * ITEMS - 1)].store(words[k]);
                }
            }
            t.shared_barrier();
        };

        let is_own = |k: usize| own(k) < len && base + own(k) < bound;
        let codes: [u32; ITEMS] =
            from_fn(|k| if is_own(k) { coding.encode([0, keys[base + own(k)]])[1] } else { 0 });
        // The start of each key's segment, and its end in the upper half.
        let segments: [u32; ITEMS] = from_fn(|k| {
            if own(k) >= len {
                return 0;
            }
            let next = bisect(first + 1, after, |at| load(starts, at) as usize <= base + own(k));
            (load(starts, next - 1) - base as u32) | ((load(starts, next) - base as u32) << 16)
        });
        let longest =
            segments.iter().fold(0, |most, it| (it >> 16).saturating_sub(it & 0xffff).max(most));
        let longest = t.reduce(longest, u32::max) as usize;
        let mut places: [usize; ITEMS] = from_fn(own);
        for level in 0..(THREADS * ITEMS).ilog2() + 1 {
            let run = 1 << level;
            if run >= longest {
                break;
            }
            put(places, codes);
            #[unroll]
            for k in 0..ITEMS {
                let (start, end) = ((segments[k] & 0xffff) as usize, (segments[k] >> 16) as usize);
                if end - start > run {
                    let place = places[k] - start;
                    let (is_second, other) =
                        (place & run != 0, start + ((place ^ run) & !(run - 1)));
                    let other_len = end.saturating_sub(other).min(run);
                    let mut before = 0;
                    for step in (0..=level).rev() {
                        let next = before + (1 << step);
                        let code = stage[(other + next - 1).min(THREADS * ITEMS - 1)].load();
                        if (next <= other_len)
                            & ((code < codes[k]) | (is_second & (code == codes[k])))
                        {
                            before = next;
                        }
                    }
                    places[k] = start + (place & !run) + before;
                }
            }
        }
        let write = |words: [u32; ITEMS], output: &mut [u32]| {
            put(places, words);
            #[unroll]
            for k in 0..ITEMS {
                if is_own(k) && base + own(k) < output.len() {
                    output[base + own(k)] = stage[own(k)].load();
                }
            }
        };
        write(codes.map(|code| coding.decode([0, code])[1]), keys);
        if !sources.is_empty() {
            write(from_fn(|k| (base + own(k)) as u32), sources);
        }
    }

    /// Writes where each element of the long segments lies, and a number that rises with its segment.
    #[kernel(workgroup_size = THREADS)]
    pub fn pack(
        t: Thread,
        starts: &[u32],
        packed_starts: &[u32],
        shortest: usize,
        sources: &mut [u32],
        ids: &mut [u32],
    ) {
        let (mut next, mut start, mut end, mut source) = (0, 0, 0, 0);
        for k in 0..PACKED {
            let i = (t.workgroup_index() * PACKED + k) * THREADS + t.local_index();
            if i < sources.len() {
                if i >= end {
                    next = bisect(next, packed_starts.len(), |at| packed_starts[at] as usize <= i);
                    (start, end) = (packed_starts[next - 1] as usize, packed_starts[next] as usize);
                    source = starts[next - 1] as usize;
                }
                (sources[i], ids[i]) = ((source + i - start) as u32, (start / shortest) as u32);
            }
        }
    }
}
