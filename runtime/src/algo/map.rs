//! The host's side of [`AtomicMap`](crate::device::AtomicMap).

use std::ops::{Not, Sub};

use crate::platform::block_on;
use crate::sync::Patience;
use crate::{BufferSlice, Error};

/// Waits, and returns each key and value in the slots of an
/// [`AtomicMap`](crate::device::AtomicMap), in no particular order.
///
/// ```
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = 4)]
/// fn tally(t: Thread, words: &[u32], slots: &[[AtomicU32; 2]]) {
///     AtomicMap::new(slots).add(words[t.global_index()], 1).unwrap();
/// }
///
/// let gpu = Gpu::new()?;
/// let mut slots = gpu.zeroed(16)?;
/// tally(gpu.threads(4), &gpu.upload(&[900, 7, 900, 900])?, &mut slots)?;
/// let mut entries = laneguard::algo::map_entries(&slots)?;
/// entries.sort();
/// assert_eq!(entries, [(7, 1), (900, 3)]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// As [`BufferSlice::read`].
pub fn map_entries(slots: &BufferSlice<[u32; 2]>) -> Result<Vec<(u32, u32)>, Error> {
    block_on("map_entries_async", slots.read_with(Patience::Block)).map(entries)
}

/// [`map_entries`], which never blocks.
///
/// # Errors
///
/// As [`map_entries`].
pub async fn map_entries_async(slots: &BufferSlice<[u32; 2]>) -> Result<Vec<(u32, u32)>, Error> {
    slots.read_async().await.map(entries)
}

/// [`map_entries`], for a map whose keys and values are `u64`.
///
/// # Errors
///
/// As [`BufferSlice::read`].
pub fn wide_map_entries(slots: &BufferSlice<[u64; 2]>) -> Result<Vec<(u64, u64)>, Error> {
    block_on("wide_map_entries_async", slots.read_with(Patience::Block)).map(entries)
}

/// [`wide_map_entries`], which never blocks.
///
/// # Errors
///
/// As [`wide_map_entries`].
pub async fn wide_map_entries_async(
    slots: &BufferSlice<[u64; 2]>,
) -> Result<Vec<(u64, u64)>, Error> {
    slots.read_async().await.map(entries)
}

/// A tag is its key plus one. The first slot is kept for the `greatest` key, which has no such tag.
fn entries<T>(slots: Vec<[T; 2]>) -> Vec<(T, T)>
where
    T: Copy + PartialEq + From<u8> + Sub<Output = T> + Not<Output = T>,
{
    let used = slots.into_iter().enumerate().filter(|(_, [tag, _])| *tag != T::from(0));
    let key = |slot, tag| if slot == 0 { !T::from(0) } else { tag - T::from(1) };
    used.map(|(slot, [tag, value])| (key(slot, tag), value)).collect()
}
