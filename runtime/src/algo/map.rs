//! The host's side of [`AtomicMap`](crate::device::AtomicMap).

use crate::{BufferSlice, Error};

/// Waits, and returns each key and value in the slots of an
/// [`AtomicMap`](crate::device::AtomicMap), in no particular order.
pub fn map_entries(slots: &BufferSlice<[u32; 2]>) -> Result<Vec<(u32, u32)>, Error> {
    let used = slots.read()?.into_iter().enumerate().filter(|(_, [tag, _])| *tag != 0);
    // A tag is its key plus one. The first slot is kept for the key that has no such tag.
    Ok(used
        .map(|(slot, [tag, value])| (if slot == 0 { u32::MAX } else { tag - 1 }, value))
        .collect())
}
