//! Stable sorts.

mod radix;
mod segmented;
mod top;
mod wide;

use bytemuck::Pod;

use super::moves::{duplicate, gather};
use super::support::agreed;
use super::{Number, Order};
use crate::{Buffer, BufferSlice, Error};
use radix::Load;
pub use segmented::{segmented_sort, segmented_sort_pairs};
pub use top::top_k;

/// Longer values stay where they are until the keys are sorted.
const MOST_MOVED_BYTES: usize = 12;

/// Sorts the elements into rising order. Floats go by [`f32::total_cmp`].
///
/// It takes a little more scratch memory than the size of `keys`, or twice that for keys of 64 bits.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let mut keys = gpu.upload(&[3, -8, 5, 0])?;
/// algo::sort(&mut keys)?;
/// assert_eq!(keys.read()?, [-8, 0, 3, 5]);
/// # Ok::<(), laneguard::Error>(())
/// ```
pub fn sort<K: Number>(keys: &mut BufferSlice<K>) -> Result<(), Error> {
    sort_with(keys, Order::RISING)
}

/// [`sort`], in another [`Order`].
///
/// # Errors
///
/// [`Error::Unsupported`] if the order names bits that the keys do not have.
pub fn sort_with<K: Number>(keys: &mut BufferSlice<K>, order: Order) -> Result<(), Error> {
    let load =
        Load { words: keys.gpu().scratch(0)?, width: 0, is_planar: false, is_position: false };
    sort_loaded(&keys.units::<K>(), true, &load, order)?;
    promise_sorted(keys, order);
    Ok(())
}

/// [`sort`], which moves `values[i]` along with `keys[i]`. Equal keys keep their order.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let (mut keys, mut values) = (gpu.upload(&[7, 2, 7])?, gpu.upload(&[0.5f32, 1.5, 2.5])?);
/// algo::sort_pairs(&mut keys, &mut values)?;
/// assert_eq!(keys.read()?, [2, 7, 7]);
/// assert_eq!(values.read()?, [1.5, 0.5, 2.5]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Length`] if the lengths differ.
///
/// Only the device knows how long an append list is. If such lengths differ, the next read or
/// wait fails with [`Error::Panic`].
pub fn sort_pairs<K: Number, V: Pod>(
    keys: &mut BufferSlice<K>,
    values: &mut BufferSlice<V>,
) -> Result<(), Error> {
    sort_pairs_with(keys, values, Order::RISING)
}

/// [`sort_pairs`], in another [`Order`].
///
/// # Errors
///
/// As [`sort_pairs`] and [`sort_with`].
pub fn sort_pairs_with<K: Number, V: Pod>(
    keys: &mut BufferSlice<K>,
    values: &mut BufferSlice<V>,
    order: Order,
) -> Result<(), Error> {
    let counted = agreed("the values to sort", keys, values)?;
    let size = size_of::<V>();
    if size.is_multiple_of(4) && size <= MOST_MOVED_BYTES {
        let load =
            Load { words: values.words(), width: size / 4, is_planar: false, is_position: false };
        sort_loaded(&counted, true, &load, order)?;
    } else {
        let load =
            Load { words: counted.scratch_like()?, width: 1, is_planar: false, is_position: true };
        sort_loaded(&counted, true, &load, order)?;
        gather(&*duplicate(values)?, &load.words, values)?;
    }
    promise_sorted(keys, order);
    Ok(())
}

/// Writes the positions of the keys in rising order, and leaves the keys as they are. Equal keys keep
/// their order.
///
/// Until `order` is written again, a launch need not check that it is `#[distinct]`.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let mut order = gpu.zeroed(4)?;
/// algo::argsort(&gpu.upload(&[4, 1, 9, 1])?, &mut order)?;
/// assert_eq!(order.read()?, [1, 3, 0, 2]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// As [`sort_pairs`].
pub fn argsort<K: Number>(
    keys: &BufferSlice<K>,
    order: &mut BufferSlice<u32>,
) -> Result<(), Error> {
    argsort_with(keys, order, Order::RISING)
}

/// [`argsort`], in another [`Order`].
///
/// # Errors
///
/// As [`sort_pairs_with`].
pub fn argsort_with<K: Number>(
    keys: &BufferSlice<K>,
    positions: &mut BufferSlice<u32>,
    order: Order,
) -> Result<(), Error> {
    let load = Load { words: positions.words(), width: 1, is_planar: false, is_position: true };
    sort_loaded(&agreed("the positions of the keys", keys, positions)?, false, &load, order)?;
    let written =
        if positions.has_device_len() { positions.words() } else { positions.as_many_as(keys) };
    written.view().promise_positions();
    Ok(())
}

fn promise_sorted<K: Number>(keys: &BufferSlice<K>, order: Order) {
    if !K::FLOAT && order == Order::RISING {
        keys.view().promise_sorted(K::SIGN != 0);
    }
}

fn sort_loaded<K: Number>(
    keys: &Buffer<K>,
    moves_keys: bool,
    load: &Load,
    order: Order,
) -> Result<(), Error> {
    let order = (order.coding::<K>(), order.bits_of::<K>()?);
    match size_of::<K>() {
        4 => radix::sort_words(&keys.words(), moves_keys, load, order),
        _ => wide::sort_wide(keys, moves_keys, load, order),
    }
}
