//! Moving elements of any type to other places.

use bytemuck::Pod;

use super::support::agreed;
use super::{Number, Order, sort_pairs_with, sum_by_key};
use crate::{Buffer, BufferSlice, Error, gpu};

/// Calls a kernel's instance for words if an element consists of words, and else that for bytes.
macro_rules! in_units {
    ($element:ty, |$unit:ident, $width:ident| $call:expr) => {
        if size_of::<$element>().is_multiple_of(4) {
            type $unit = u32;
            let $width = size_of::<$element>() / 4;
            $call
        } else {
            type $unit = u8;
            let $width = size_of::<$element>();
            $call
        }
    };
}

/// Sets `output[i]` to `input[indices[i]]`.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let mut output = gpu.zeroed(3)?;
/// algo::gather(&gpu.upload(&[5, 6, 7])?, &gpu.upload(&[2, 0, 2])?, &mut output)?;
/// assert_eq!(output.read()?, [7, 5, 7]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Length`] unless `output` is as long as `indices`. If an index is past the end of `input`, the
/// next read or wait fails with [`Error::Panic`].
pub fn gather<T: Pod>(
    input: &BufferSlice<T>,
    indices: &BufferSlice<u32>,
    output: &mut BufferSlice<T>,
) -> Result<(), Error> {
    Error::check_length("the output of a gather", indices.len(), output.len())?;
    in_units!(T, |Unit, width| {
        let grid = input.gpu().threads((indices.len() * width).div_ceil(kernels::ITEMS));
        kernels::gather::<Unit>(grid, width, &input.units(), indices, &mut output.units())
    })
}

/// Sets `output[indices[i]]` to `input[i]`. The other elements of `output` stay as they are.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let mut output = gpu.zeroed(4)?;
/// algo::scatter(&gpu.upload(&[5, 6, 7])?, &gpu.upload(&[2, 0, 3])?, &mut output)?;
/// assert_eq!(output.read()?, [6, 0, 5, 7]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Length`] unless `indices` is as long as `input`. The next read or wait fails with
/// [`Error::FalseFact`] if an index occurs twice, and with [`Error::Panic`] if one is past the end.
pub fn scatter<T: Pod>(
    input: &BufferSlice<T>,
    indices: &BufferSlice<u32>,
    output: &mut BufferSlice<T>,
) -> Result<(), Error> {
    let input = agreed("the indices of a scatter", input, indices)?;
    in_units!(T, |Unit, width| {
        let grid = input.gpu().threads(indices.len() * width);
        kernels::scatter::<Unit>(grid, width, &input.units(), indices, &mut output.units())
    })
}

/// Adds each `values[i]` to `sums[indices[i]]`. An index may occur many times.
///
/// It sorts the values by index, and adds them in an order that depends on nothing else. So unlike
/// [`AtomicF32`](crate::AtomicF32), one device gives the same bits on every run.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let (values, indices) = (gpu.upload(&[0.5f32, 1.0, 2.0])?, gpu.upload(&[1, 0, 1])?);
/// let mut sums = gpu.upload(&[10.0, 20.0])?;
/// algo::scatter_add(&values, &indices, &mut sums)?;
/// assert_eq!(sums.read()?, [11.0, 22.5]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Length`] unless `indices` is as long as `values`. If an index is past the end of `sums`, the
/// next read or wait fails with [`Error::Panic`].
pub fn scatter_add<T: Number>(
    values: &BufferSlice<T>,
    indices: &BufferSlice<u32>,
    sums: &mut BufferSlice<T>,
) -> Result<(), Error> {
    let (gpu, values) = (values.gpu(), agreed("the indices of the values", values, indices)?);
    let (mut keys, mut terms) = (values.scratch_like()?, duplicate(&values)?);
    kernels::copy_indices(gpu.threads(keys.len()), indices, &sums.length(), &mut keys)?;
    let order = Order::RISING.bits(0..sums.len().next_power_of_two().ilog2());
    sort_pairs_with(&mut keys, &mut terms, order)?;
    let runs = keys.len().min(sums.len().max(1));
    let (mut places, mut totals) = (gpu.append_buffer(runs)?, gpu.append_buffer(runs)?);
    sum_by_key(&keys, &terms, &mut places, &mut totals)?;
    places.view().promise_positions();
    (T::ADDITION.combine_into)(gpu.threads(runs), &places, &totals.units(), &mut sums.units())
}

/// A copy by a launch, which joins the pass of the launches around it. The shorter length counts.
pub(super) fn copy<T: Pod>(
    input: &BufferSlice<T>,
    output: &mut BufferSlice<T>,
) -> Result<(), Error> {
    in_units!(T, |Unit, width| {
        let grid =
            input.gpu().threads((input.len().min(output.len()) * width).div_ceil(kernels::ITEMS));
        kernels::copy::<Unit>(grid, &input.units(), &mut output.units())
    })
}

pub(super) fn duplicate<T: Pod>(input: &BufferSlice<T>) -> Result<Buffer<T>, Error> {
    let mut output = input.scratch_like()?;
    copy(input, &mut output)?;
    Ok(output)
}

#[gpu]
mod kernels {
    use core::array::from_fn;

    use laneguard::prelude::*;

    const THREADS: usize = 256;
    /// Loads that a thread has in flight.
    pub const ITEMS: usize = 4;

    /// Sets the first `len` units of `output`.
    fn fill<T: Copy + Default>(t: Thread, output: &mut [T], len: usize, unit: impl Fn(usize) -> T) {
        let (first, len) =
            (t.workgroup_index() * THREADS * ITEMS + t.local_index(), len.min(output.len()));
        let units: [T; ITEMS] = from_fn(|k| {
            if first + k * THREADS < len { unit(first + k * THREADS) } else { T::default() }
        });
        for (k, unit) in units.into_iter().enumerate() {
            if first + k * THREADS < len {
                output[first + k * THREADS] = unit;
            }
        }
    }

    fn checked(index: u32, len: usize) -> usize {
        assert!((index as usize) < len, "an index is {index}, but there are only {len} elements");
        index as usize
    }

    #[kernel(workgroup_size = THREADS, instances(T = [u8, u32]))]
    pub fn copy<T: Copy + Default>(t: Thread, input: &[T], output: &mut [T]) {
        fill(t, output, input.len(), |i| input[i]);
    }

    #[kernel(workgroup_size = THREADS, instances(T = [u8, u32]))]
    pub fn gather<T: Copy + Default>(
        t: Thread,
        width: usize,
        input: &[T],
        indices: &[u32],
        output: &mut [T],
    ) {
        let len = input.len() / width;
        fill(t, output, indices.len() * width, |i| {
            input[checked(indices[i / width], len) * width + i % width]
        });
    }

    #[kernel(workgroup_size = THREADS, instances(T = [u8, u32]))]
    pub fn scatter<T: Copy>(
        t: Thread,
        width: usize,
        input: &[T],
        #[distinct] indices: &[u32],
        output: &mut [T],
    ) {
        let i = t.global_index();
        if i < input.len() {
            output[checked(indices[i / width], output.len() / width) * width + i % width] =
                input[i];
        }
    }

    /// Even if it panics, it leaves no key that the sort would take for another.
    #[kernel(workgroup_size = THREADS)]
    pub fn copy_indices(t: Thread, indices: &[u32], sums: &[u8], keys: &mut [u32]) {
        if let Some(key) = keys.get_mut(t.global_index()) {
            let index = indices[t.global_index()];
            *key = if (index as usize) < sums.len() { index } else { 0 };
            checked(index, sums.len());
        }
    }
}
