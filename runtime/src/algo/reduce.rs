//! Sums and extremes: one launch leaves a result for each workgroup, and a second combines those.

use super::support::{Coming, stream};
use super::{Element, Number};
use crate::{BufferSlice, Error, Grid, gpu};

/// Enough to fill a large GPU, and few enough for one workgroup to combine at once.
const MOST_WORKGROUPS: usize = 1024;

/// It depends on the length alone, which fixes the order of a float sum.
fn workgroups_for(len: usize) -> usize {
    len.div_ceil(stream::TILE).clamp(1, MOST_WORKGROUPS)
}

/// The sum of the elements, which is zero if there are none. Integers wrap.
///
/// Floats are added in a fixed tree, so one device gives the same bits on every run.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// assert_eq!(algo::sum(&gpu.upload(&[3, -8, 1])?)?, -4);
/// # Ok::<(), laneguard::Error>(())
/// ```
pub fn sum<T: Number>(input: &BufferSlice<T>) -> Result<T, Error> {
    Coming::from(input.gpu(), |result| sum_into(input, result))?.wait("sum_async")
}

/// [`sum`], which never blocks.
///
/// # Errors
///
/// As [`sum`].
pub async fn sum_async<T: Number>(input: &BufferSlice<T>) -> Result<T, Error> {
    Coming::from(input.gpu(), |result| sum_into(input, result))?.wait_async().await
}

/// [`sum`], left on the device in `result`, which has length 1.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let mut result = gpu.zeroed(1)?;
/// algo::sum_into(&gpu.upload(&[0.5f32, 2.0])?, &mut result)?;
/// assert_eq!(result.read()?, [2.5]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Length`] unless `result` has length 1.
pub fn sum_into<T: Number>(
    input: &BufferSlice<T>,
    result: &mut BufferSlice<T>,
) -> Result<(), Error> {
    Error::check_length("the result of a sum", 1, result.len())?;
    match (size_of::<T>(), T::FLOAT) {
        (4, false) => add_up(kernels::sum_parts::<u32>, &input.units(), &mut result.units()),
        (4, true) => add_up(kernels::sum_parts::<f32>, &input.units(), &mut result.units()),
        (_, false) => add_up(kernels::sum_parts::<u64>, &input.units(), &mut result.units()),
        (_, true) => add_up(kernels::sum_parts::<f64>, &input.units(), &mut result.units()),
    }
}

fn add_up<T: Number>(
    launch: impl Fn(Grid<'_, 1>, &BufferSlice<T>, &mut BufferSlice<T>) -> Result<(), Error>,
    input: &BufferSlice<T>,
    result: &mut BufferSlice<T>,
) -> Result<(), Error> {
    let gpu = input.gpu();
    let workgroups = workgroups_for(input.len());
    if workgroups == 1 {
        return launch(gpu.workgroups(1), input, result);
    }
    let mut parts = gpu.scratch(workgroups)?;
    launch(gpu.workgroups(workgroups), input, &mut parts)?;
    launch(gpu.workgroups(1), &parts, result)
}

/// The index and value of the greatest element, or `None` if there are no elements.
///
/// The first index wins a tie, and `-0.0` ties with `0.0`. A NaN wins only if all elements are NaN.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// assert_eq!(algo::argmax(&gpu.upload(&[3, 9, 9, 1])?)?, Some((1, 9)));
/// # Ok::<(), laneguard::Error>(())
/// ```
pub fn argmax<T: Element>(input: &BufferSlice<T>) -> Result<Option<(usize, T)>, Error> {
    extreme(input, End::Greatest)?.wait("argmax_async").map(found)
}

/// [`argmax`], which never blocks.
///
/// # Errors
///
/// As [`argmax`].
pub async fn argmax_async<T: Element>(input: &BufferSlice<T>) -> Result<Option<(usize, T)>, Error> {
    extreme(input, End::Greatest)?.wait_async().await.map(found)
}

/// The index and value of the least element, by the rules of [`argmax`].
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// assert_eq!(algo::argmin(&gpu.upload(&[f32::NAN, 2.0, -1.0])?)?, Some((2, -1.0)));
/// # Ok::<(), laneguard::Error>(())
/// ```
pub fn argmin<T: Element>(input: &BufferSlice<T>) -> Result<Option<(usize, T)>, Error> {
    extreme(input, End::Least)?.wait("argmin_async").map(found)
}

/// [`argmin`], which never blocks.
///
/// # Errors
///
/// As [`argmin`].
pub async fn argmin_async<T: Element>(input: &BufferSlice<T>) -> Result<Option<(usize, T)>, Error> {
    extreme(input, End::Least)?.wait_async().await.map(found)
}

/// The value that [`argmax`] finds.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// assert_eq!(algo::max(&gpu.upload(&[3, 9, -12])?)?, Some(9));
/// assert_eq!(algo::max(&gpu.zeroed::<i32>(0)?)?, None);
/// # Ok::<(), laneguard::Error>(())
/// ```
pub fn max<T: Element>(input: &BufferSlice<T>) -> Result<Option<T>, Error> {
    extreme(input, End::Greatest)?.wait("max_async").map(|words| Some(found(words)?.1))
}

/// [`max`], which never blocks.
///
/// # Errors
///
/// As [`max`].
pub async fn max_async<T: Element>(input: &BufferSlice<T>) -> Result<Option<T>, Error> {
    extreme(input, End::Greatest)?.wait_async().await.map(|words| Some(found(words)?.1))
}

/// The value that [`argmin`] finds.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// assert_eq!(algo::min(&gpu.upload(&[3, -12, 9])?)?, Some(-12));
/// # Ok::<(), laneguard::Error>(())
/// ```
pub fn min<T: Element>(input: &BufferSlice<T>) -> Result<Option<T>, Error> {
    extreme(input, End::Least)?.wait("min_async").map(|words| Some(found(words)?.1))
}

/// [`min`], which never blocks.
///
/// # Errors
///
/// As [`min`].
pub async fn min_async<T: Element>(input: &BufferSlice<T>) -> Result<Option<T>, Error> {
    extreme(input, End::Least)?.wait_async().await.map(|words| Some(found(words)?.1))
}

/// The index that [`argmax`] finds, left on the device in `index`, which has length 1. With no
/// elements it is `u32::MAX`.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let mut index = gpu.zeroed(1)?;
/// algo::argmax_into(&gpu.upload(&[3, 9, 1])?, &mut index)?;
/// assert_eq!(index.read()?, [1]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Length`] unless `index` has length 1.
pub fn argmax_into<T: Element>(
    input: &BufferSlice<T>,
    index: &mut BufferSlice<u32>,
) -> Result<(), Error> {
    extreme_into(input, End::Greatest, Wanted::Index, index)
}

/// [`argmax_into`], for the least element.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let mut index = gpu.zeroed(1)?;
/// algo::argmin_into(&gpu.upload(&[3, 9, 1])?, &mut index)?;
/// assert_eq!(index.read()?, [2]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Length`] unless `index` has length 1.
pub fn argmin_into<T: Element>(
    input: &BufferSlice<T>,
    index: &mut BufferSlice<u32>,
) -> Result<(), Error> {
    extreme_into(input, End::Least, Wanted::Index, index)
}

/// [`max`], left on the device in `result`, which has length 1. With no elements it is unchanged.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let mut result = gpu.zeroed(1)?;
/// algo::max_into(&gpu.upload(&[3, 9, 1])?, &mut result)?;
/// assert_eq!(result.read()?, [9]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Length`] unless `result` has length 1.
pub fn max_into<T: Element>(
    input: &BufferSlice<T>,
    result: &mut BufferSlice<T>,
) -> Result<(), Error> {
    extreme_into(input, End::Greatest, Wanted::Value, result.cast_mut())
}

/// [`max_into`], for the least element.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let mut result = gpu.zeroed(1)?;
/// algo::min_into(&gpu.upload(&[3, 9, 1])?, &mut result)?;
/// assert_eq!(result.read()?, [1]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Length`] unless `result` has length 1.
pub fn min_into<T: Element>(
    input: &BufferSlice<T>,
    result: &mut BufferSlice<T>,
) -> Result<(), Error> {
    extreme_into(input, End::Least, Wanted::Value, result.cast_mut())
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    Least,
    Greatest,
}

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Index,
    Value,
    Both,
}

fn extreme<T: Element>(input: &BufferSlice<T>, end: End) -> Result<Coming<[u32; 2]>, Error> {
    Coming::from(input.gpu(), |result| extreme_into(input, end, Wanted::Both, &mut result.words()))
}

fn found<T: Element>([index, bits]: [u32; 2]) -> Option<(usize, T)> {
    (index != kernels::NOWHERE).then(|| (index as usize, bytemuck::cast(bits)))
}

fn extreme_into<T: Element>(
    input: &BufferSlice<T>,
    end: End,
    wanted: Wanted,
    result: &mut BufferSlice<u32>,
) -> Result<(), Error> {
    let words = if wanted == Wanted::Both { 2 } else { 1 };
    Error::check_length("the result of a minimum or maximum", words, result.len())?;
    let (gpu, workgroups) = (input.gpu(), workgroups_for(input.len()));
    let flip = if end == End::Least { !T::SIGN } else { T::SIGN };
    let launch = if T::FLOAT { kernels::best_parts::<true> } else { kernels::best_parts::<false> };
    let mut parts = gpu.scratch(workgroups)?;
    launch(gpu.workgroups(workgroups), input.cast(), flip, &mut parts)?;
    let (index, value) = (wanted != Wanted::Value, wanted != Wanted::Index);
    kernels::best_of_parts(gpu.workgroups(1), input.cast(), &parts, index, value, result)
}

#[gpu]
mod kernels {
    use core::ops::Add;

    use laneguard::prelude::*;

    use crate::algo::support::stream::{THREADS, visit};

    /// The index of a candidate that is no element. It loses every tie.
    pub const NOWHERE: u32 = u32::MAX;

    #[kernel(workgroup_size = THREADS, instances(T = [u32, f32, u64, f64]))]
    pub fn sum_parts<T: Copy + Default + Add<Output = T>>(t: Thread, input: &[T], parts: &mut [T]) {
        let mut sum = T::default();
        visit(t, input, |_, term| sum = sum + term);
        let sum = t.reduce(sum, |a, b| a + b);
        if t.local_index() == 0 {
            parts[t.workgroup_index()] = sum;
        }
    }

    /// A number that is greater for a better element, and 0 for a NaN.
    fn merit(float: bool, word: u32, flip: u32) -> u32 {
        if !float {
            return word ^ flip;
        }
        let size = word & 0x7fff_ffff;
        let signed = if word == size { size } else { size.wrapping_neg() };
        if size > 0x7f80_0000 { 0 } else { signed ^ flip }
    }

    /// Of two candidates, each a merit and an index.
    fn better(a: [u32; 2], b: [u32; 2]) -> [u32; 2] {
        if b[0] > a[0] || (b[0] == a[0] && b[1] < a[1]) { b } else { a }
    }

    #[kernel(workgroup_size = THREADS, instances(FLOAT = [false, true]))]
    pub fn best_parts<const FLOAT: bool>(
        t: Thread,
        input: &[u32],
        flip: u32,
        parts: &mut [[u32; 2]],
    ) {
        // If no element has any merit, the first one wins.
        let (mut most, mut index) = (0, 0);
        visit(t, input, |i, word| {
            let merit = merit(FLOAT, word, flip);
            if merit > most {
                (most, index) = (merit, i as u32);
            }
        });
        let best = t.reduce([most, index], better);
        if t.local_index() == 0 {
            parts[t.workgroup_index()] = best;
        }
    }

    #[kernel(workgroup_size = THREADS, workgroups = 1)]
    pub fn best_of_parts(
        t: Thread,
        input: &[u32],
        parts: &[[u32; 2]],
        want_index: bool,
        want_value: bool,
        result: &mut [u32],
    ) {
        let mut best = [0, NOWHERE];
        for i in (t.local_index()..parts.len()).step_by(THREADS) {
            best = better(best, parts[i]);
        }
        let index = t.reduce(best, better)[1];
        if t.local_index() == 0 {
            if want_index {
                result[0] = if input.is_empty() { NOWHERE } else { index };
            }
            if want_value && !input.is_empty() {
                result[want_index as usize] = input[index as usize];
            }
        }
    }
}
