//! Prefix sums, in one pass over the data.

use bytemuck::Pod;

use super::Number;
use super::support::sweep::Reach;
use super::support::{Coming, chain, chain_for, tile};
use crate::device::Offset;
use crate::{Buffer, BufferSlice, Error, Grid, gpu};

/// Sets each element of `output`, which is as long as `input`, to the sum of the elements of
/// `input` before it. Integers wrap, and the rounding of floats may differ between runs.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let mut sums = gpu.zeroed(3)?;
/// algo::exclusive_scan(&gpu.upload(&[3, 1, 4])?, &mut sums)?;
/// assert_eq!(sums.read()?, [0, 3, 4]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Length`] if the lengths differ.
pub fn exclusive_scan<T: Number>(
    input: &BufferSlice<T>,
    output: &mut BufferSlice<T>,
) -> Result<(), Error> {
    scan_elements(input, output, Reach::Exclusive, None)
}

/// [`exclusive_scan`], where each sum takes in its own element too.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let mut sums = gpu.zeroed(3)?;
/// algo::inclusive_scan(&gpu.upload(&[3, 1, 4])?, &mut sums)?;
/// assert_eq!(sums.read()?, [3, 4, 8]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Length`] if the lengths differ.
pub fn inclusive_scan<T: Number>(
    input: &BufferSlice<T>,
    output: &mut BufferSlice<T>,
) -> Result<(), Error> {
    scan_elements(input, output, Reach::Inclusive, None)
}

/// [`exclusive_scan`], which waits and returns the sum of all elements.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let mut sums = gpu.zeroed(3)?;
/// assert_eq!(algo::exclusive_scan_total(&gpu.upload(&[3, 1, 4])?, &mut sums)?, 8);
/// assert_eq!(sums.read()?, [0, 3, 4]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Length`] if the lengths differ.
pub fn exclusive_scan_total<T: Number>(
    input: &BufferSlice<T>,
    output: &mut BufferSlice<T>,
) -> Result<T, Error> {
    Coming::from(input.gpu(), |total| exclusive_scan_total_into(input, output, total))?
        .wait("exclusive_scan_total_async")
}

/// [`exclusive_scan_total`], which never blocks.
///
/// # Errors
///
/// As [`exclusive_scan_total`].
pub async fn exclusive_scan_total_async<T: Number>(
    input: &BufferSlice<T>,
    output: &mut BufferSlice<T>,
) -> Result<T, Error> {
    Coming::from(input.gpu(), |total| exclusive_scan_total_into(input, output, total))?
        .wait_async()
        .await
}

/// [`exclusive_scan_total`], with the sum left on the device in `total`, which has length 1.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let (mut sums, mut total) = (gpu.zeroed(3)?, gpu.zeroed(1)?);
/// algo::exclusive_scan_total_into(&gpu.upload(&[3, 1, 4])?, &mut sums, &mut total)?;
/// assert_eq!(sums.read()?, [0, 3, 4]);
/// assert_eq!(total.read()?, [8]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Length`] unless `output` is as long as `input` and `total` has length 1.
pub fn exclusive_scan_total_into<T: Number>(
    input: &BufferSlice<T>,
    output: &mut BufferSlice<T>,
    total: &mut BufferSlice<T>,
) -> Result<(), Error> {
    scan_elements(input, output, Reach::Exclusive, Some(total))
}

/// Gives item `i` a range of `counts[i]` slots, and returns the table and the number of slots.
///
/// A kernel takes the table as `&[Offset]` and gets its slots from `offsets.range(i)`. The checker
/// knows that those of different items do not overlap, and until the table is written again a
/// launch need not check that.
///
/// ```
/// use laneguard::{algo, device::Offsets};
///
/// # let gpu = laneguard::Gpu::new()?;
/// let (table, total) = algo::offsets(&gpu.upload(&[2, 0, 3])?)?;
/// assert_eq!(total, 5);
/// assert_eq!(table.read()?.range(2), 2..5);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Unsupported`] if the counts add up to `u32::MAX` or more.
pub fn offsets(counts: &BufferSlice<u32>) -> Result<(Buffer<Offset>, usize), Error> {
    let mut table = counts.gpu().scratch(counts.len() + 1)?;
    let total = Coming::from(counts.gpu(), |total| offsets_into(counts, &mut table, total))?;
    Ok((table, slots(total.wait("offsets_async")?)?))
}

/// [`offsets`], which never blocks.
///
/// # Errors
///
/// As [`offsets`].
pub async fn offsets_async(counts: &BufferSlice<u32>) -> Result<(Buffer<Offset>, usize), Error> {
    let mut table = counts.gpu().scratch(counts.len() + 1)?;
    let total = Coming::from(counts.gpu(), |total| offsets_into(counts, &mut table, total))?;
    Ok((table, slots(total.wait_async().await?)?))
}

fn slots(total: u32) -> Result<usize, Error> {
    match total {
        u32::MAX => Err(Error::unsupported("the counts of `offsets` add up to 2^32 - 1 or more")),
        total => Ok(total as usize),
    }
}

/// [`offsets`], into a `table` one longer than `counts` and a `total` of length 1. The offsets and
/// the total stop at `u32::MAX`, so ranges never overlap.
///
/// ```
/// use laneguard::{algo, device::Offsets};
///
/// # let gpu = laneguard::Gpu::new()?;
/// let (mut table, mut total) = (gpu.zeroed(4)?, gpu.zeroed(1)?);
/// algo::offsets_into(&gpu.upload(&[2, 0, 3])?, &mut table, &mut total)?;
/// assert_eq!(table.read()?.range(2), 2..5);
/// assert_eq!(total.read()?, [5]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Length`] if `table` or `total` has another length.
pub fn offsets_into(
    counts: &BufferSlice<u32>,
    table: &mut BufferSlice<Offset>,
    total: &mut BufferSlice<u32>,
) -> Result<(), Error> {
    Error::check_length("the table of offsets", counts.len() + 1, table.len())?;
    let addition = kernels::scan::<{ chain::SATURATING }, 1, 8, 32>;
    scan_words(addition, counts, table, Reach::Exclusive, Some(total))?;
    // A sum that saturates never falls.
    table.view().promise_sorted(false);
    Ok(())
}

fn scan_elements<T: Number>(
    input: &BufferSlice<T>,
    output: &mut BufferSlice<T>,
    reach: Reach,
    total: Option<&mut BufferSlice<T>>,
) -> Result<(), Error> {
    Error::check_length("the output of a scan", input.len(), output.len())?;
    let addition = match (T::FLOAT, size_of::<T>()) {
        (false, 4) => kernels::scan::<{ chain::WRAPPING }, 1, 8, 32>,
        (true, 4) => kernels::scan::<{ chain::FLOAT }, 1, 8, 32>,
        (false, _) => {
            return scan_words(
                kernels::scan::<{ chain::WRAPPING }, 2, 6, 24>,
                input,
                output,
                reach,
                total,
            );
        }
        (true, _) => {
            total.map_or(Ok(()), |total| super::sum_into(input, total))?;
            return T::ADDITION.scan(&input.units(), None, reach, &mut output.units());
        }
    };
    scan_words(addition, input, output, reach, total)
}

/// An instance of the kernel.
type Scan<S> = fn(
    Grid<'_, 1>,
    &BufferSlice<S>,
    &mut BufferSlice<S>,
    bool,
    &mut BufferSlice<[u32; 32]>,
    &mut BufferSlice<S>,
) -> Result<(), Error>;

fn scan_words<T: Pod, U, const WORDS: usize>(
    launch: Scan<[u32; WORDS]>,
    input: &BufferSlice<T>,
    output: &mut BufferSlice<U>,
    reach: Reach,
    total: Option<&mut BufferSlice<T>>,
) -> Result<(), Error> {
    let (gpu, tiles) =
        (input.gpu(), output.len().div_ceil(tile::THREADS * tile::SCAN_ROWS[WORDS - 1]).max(1));
    Error::check_length("the total of a scan", 1, total.as_ref().map_or(1, |total| total.len()))?;
    let mut total = total.map_or_else(|| gpu.scratch(1), |total| Ok(total.units()))?;
    let (grid, is_inclusive) = (gpu.workgroups(tiles), reach == Reach::Inclusive);
    launch(
        grid,
        &input.units(),
        &mut output.units(),
        is_inclusive,
        &mut chain_for(gpu, tiles)?,
        &mut total,
    )
}

#[gpu]
mod kernels {
    use laneguard::prelude::*;

    use crate::algo::support::chain::Link;
    use crate::algo::support::tile;

    #[kernel(
        workgroup_size = tile::THREADS,
        instances((KIND, WORDS, BATCHES, ROWS) = [(0, 1, 8, 32), (1, 1, 8, 32), (2, 1, 8, 32), (0, 2, 6, 24)])
    )]
    pub fn scan<const KIND: u32, const WORDS: usize, const BATCHES: usize, const ROWS: usize>(
        t: Thread,
        input: &[[u32; WORDS]],
        output: &mut [[u32; WORDS]],
        inclusive: bool,
        links: &[Link],
        total: &[AtomicU32; WORDS],
    ) {
        let (tile, sum) =
            tile::scan_tile::<WORDS, BATCHES, ROWS>(t, links, KIND, inclusive, input, output);
        if t.local_index() == 0 && tile == t.workgroup_count() - 1 {
            #[unroll]
            for k in 0..WORDS {
                total[k].store(sum[k]);
            }
        }
    }
}
