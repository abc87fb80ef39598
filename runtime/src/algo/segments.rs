//! Sums and scans of segments, which a table gives or which are runs of equal keys.

use super::Number;
use super::moves::copy;
use super::support::heads::{Heads, kernels};
use super::support::sweep::Reach;
use crate::{AppendBuffer, BufferSlice, Error};

/// Enough to fill a large GPU, where only the device knows how much work there is.
const MOST_THREADS: usize = 1 << 19;

/// Sets `sums[s]` to the sum of `values[starts[s]..starts[s + 1]]`.
///
/// The work is shared out evenly, whatever the segments' lengths. One device gives the same bits on
/// every run.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let (values, starts) = (gpu.upload(&[4, 1, 9, 1, 7])?, gpu.upload(&[0, 2, 2, 5])?);
/// let mut sums = gpu.zeroed(3)?;
/// algo::segmented_sum(&values, &starts, &mut sums)?;
/// assert_eq!(sums.read()?, [5, 0, 17]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Length`] unless `starts` is one longer than `sums`.
/// If `starts` falls, or has an entry past the end of the elements, the next read or wait fails with
/// [`Error::Panic`].
pub fn segmented_sum<T: Number>(
    values: &BufferSlice<T>,
    starts: &BufferSlice<u32>,
    sums: &mut BufferSlice<T>,
) -> Result<(), Error> {
    T::ADDITION.segmented_reduce(&values.units(), starts, &mut sums.units())
}

/// [`inclusive_scan`](super::inclusive_scan), which begins again at each of `starts`.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let mut sums = gpu.zeroed(4)?;
/// algo::segmented_inclusive_scan(&gpu.upload(&[4, 1, 9, 1])?, &gpu.upload(&[0, 2, 4])?, &mut sums)?;
/// assert_eq!(sums.read()?, [4, 5, 9, 10]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Length`] unless `output` is as long as `input`.
/// If `starts` falls, or has an entry past the end of the elements, the next read or wait fails with
/// [`Error::Panic`].
pub fn segmented_inclusive_scan<T: Number>(
    input: &BufferSlice<T>,
    starts: &BufferSlice<u32>,
    output: &mut BufferSlice<T>,
) -> Result<(), Error> {
    T::ADDITION.scan(&input.units(), Some(starts), Reach::Inclusive, &mut output.units())
}

/// [`exclusive_scan`](super::exclusive_scan), which begins again at each of `starts`.
///
/// # Errors
///
/// As [`segmented_inclusive_scan`].
pub fn segmented_exclusive_scan<T: Number>(
    input: &BufferSlice<T>,
    starts: &BufferSlice<u32>,
    output: &mut BufferSlice<T>,
) -> Result<(), Error> {
    T::ADDITION.scan(&input.units(), Some(starts), Reach::Exclusive, &mut output.units())
}

/// Replaces the items of `run_keys` with one key for each run of equal keys, in order.
///
/// Sort the keys first to get each key once. Floats are equal if their bits are. If the runs do not
/// fit, reading the list gives [`Error::Overflow`].
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let mut kept = gpu.append_buffer(5)?;
/// algo::unique(&gpu.upload(&[3, 3, 8, 8, 3])?, &mut kept)?;
/// assert_eq!(kept.read()?, [3, 8, 3]);
/// # Ok::<(), laneguard::Error>(())
/// ```
pub fn unique<K: Number>(
    keys: &BufferSlice<K>,
    run_keys: &mut AppendBuffer<K>,
) -> Result<(), Error> {
    Heads::of_runs(keys)?.list_runs(keys, run_keys, &mut keys.gpu().scratch(0)?)
}

/// [`unique`], which also lists the length of each run.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let (mut kept, mut lengths) = (gpu.append_buffer(5)?, gpu.append_buffer(5)?);
/// algo::run_lengths(&gpu.upload(&[3, 3, 8, 8, 3])?, &mut kept, &mut lengths)?;
/// assert_eq!((kept.read()?, lengths.read()?), (vec![3, 8, 3], vec![2, 2, 1]));
/// # Ok::<(), laneguard::Error>(())
/// ```
pub fn run_lengths<K: Number>(
    keys: &BufferSlice<K>,
    run_keys: &mut AppendBuffer<K>,
    lengths: &mut AppendBuffer<u32>,
) -> Result<(), Error> {
    let (gpu, (mut count, mut lengths)) = (keys.gpu(), lengths.parts());
    let mut ends = lengths.scratch_like()?;
    Heads::of_runs(keys)?.list_runs(keys, run_keys, &mut ends)?;
    let (runs, grid) = (run_keys.parts().0, gpu.threads(lengths.len().min(MOST_THREADS)));
    kernels::measure_runs(grid, &runs, &ends, &mut lengths)?;
    copy(&runs, &mut count)
}

/// [`unique`], which also lists the sum of each run's values. One device gives the same bits on every
/// run.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let (keys, values) = (gpu.upload(&[3, 3, 8])?, gpu.upload(&[0.5f32, 1.0, 4.0])?);
/// let (mut kept, mut sums) = (gpu.append_buffer(3)?, gpu.append_buffer(3)?);
/// algo::sum_by_key(&keys, &values, &mut kept, &mut sums)?;
/// assert_eq!((kept.read()?, sums.read()?), (vec![3, 8], vec![1.5, 4.0]));
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Length`] unless `values` is as long as `keys`.
pub fn sum_by_key<K: Number, T: Number>(
    keys: &BufferSlice<K>,
    values: &BufferSlice<T>,
    run_keys: &mut AppendBuffer<K>,
    run_sums: &mut AppendBuffer<T>,
) -> Result<(), Error> {
    T::ADDITION.reduce_by_key(keys, &values.units(), run_keys, &mut run_sums.retyped())
}
