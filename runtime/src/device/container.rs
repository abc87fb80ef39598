//! Lists, trees, maps and tables of offsets that many threads fill at once.

use std::fmt;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::collective::on_device;
use super::{Append, AtomicU32, Thread};

/// The order of the items is not defined. Those that do not fit are counted, so the host gets
/// [`Error::Overflow`](crate::Error::Overflow) with the capacity needed.
impl<T: Copy> Append<T> {
    /// Adds `item(0)` to `item(count - 1)`, side by side, with one atomic operation a workgroup.
    ///
    /// Every thread of the workgroup must make the call, each with its own `count`.
    pub fn push_each(&self, t: Thread, count: usize, item: impl FnMut(usize) -> T) {
        on_device((t, count, item))
    }

    /// Adds the items that are `Some`, with one atomic operation a workgroup. This is the fastest
    /// form.
    ///
    /// Every thread of the workgroup must make the call.
    pub fn push_some<const N: usize>(&self, t: Thread, items: [Option<T>; N]) {
        on_device((t, items))
    }

    /// Writes a slot, if it exists. The checker takes it on trust that no other thread does.
    #[doc(hidden)]
    pub fn set_slot(&self, slot: u32, item: T) {
        on_device((slot, item))
    }

    /// Sets the number of items, in place of pushing them.
    #[doc(hidden)]
    pub fn set_count(&self, count: u32) {
        on_device(count)
    }
}

/// The node that `child` links to, allocating one if it is 0. All callers get the same node.
///
/// `node_count` is the next free index, and starts at 1, since node 0 is the root. No thread waits:
/// when several allocate at once, one node is linked and the others stay unused.
pub fn get_or_allocate(child: &AtomicU32, node_count: &AtomicU32) -> u32 {
    match child.load() {
        0 => {
            let fresh = node_count.fetch_add(1);
            child.compare_exchange(0, fresh).err().unwrap_or(fresh)
        }
        known => known,
    }
}

/// Allocates a node for `child` if it is 0, and returns it to just one caller.
///
/// Unlike [`get_or_allocate`] it wastes no node, but the other callers can follow the link only in
/// a later launch. So it builds a tree a level a launch.
pub fn allocate_once(child: &AtomicU32, node_count: &AtomicU32) -> Option<u32> {
    child.compare_exchange(0, u32::MAX).ok()?;
    let fresh = node_count.fetch_add(1);
    child.store(fresh);
    Some(fresh)
}

/// An entry of the table that `algo::offsets` makes. A kernel reads it through [`Offsets`].
///
/// The checker trusts that such a table never falls, which one made by casting other data may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Offset {
    start: u32,
}

/// A table that gives each item its own range of slots. It is sealed.
pub trait Offsets: sealed::Sealed {
    /// The slots of an item. The checker knows that they are no other item's.
    fn range(&self, item: usize) -> Range<usize>;
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for [super::Offset] {}
}

impl Offsets for [Offset] {
    fn range(&self, item: usize) -> Range<usize> {
        self[item].start as usize..self[item + 1].start as usize
    }
}

/// An [`AtomicMap`] has no slot left for a new key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MapFull;

impl fmt::Display for MapFull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the map is full")
    }
}

impl std::error::Error for MapFull {}

/// A lock-free hash map from any `u32` to `u32`, over a zeroed `Buffer<[u32; 2]>`.
///
/// It holds one key fewer than it has slots, and is fastest below half of that. Keys cannot be
/// removed; fill the buffer with zeros to empty it. `algo::map_entries` reads it on the host.
#[derive(Clone, Copy, Debug)]
pub struct AtomicMap<'a> {
    slots: &'a [[AtomicU32; 2]],
}

impl<'a> AtomicMap<'a> {
    /// The map in these slots.
    pub fn new(slots: &'a [[AtomicU32; 2]]) -> Self {
        Self { slots }
    }

    /// Sets a key's value. If several threads do, one of their values stays.
    pub fn insert(self, key: u32, value: u32) -> Result<(), MapFull> {
        self.find(key, true).ok_or(MapFull).map(|cell| cell.store(value))
    }

    /// Adds to a key's value, which starts at 0 and wraps, and returns the value before.
    pub fn add(self, key: u32, amount: u32) -> Result<u32, MapFull> {
        self.find(key, true).ok_or(MapFull).map(|cell| cell.fetch_add(amount))
    }

    /// A key's value. A key that is being inserted by the same launch may read as absent, or as 0.
    #[must_use]
    pub fn get(self, key: u32) -> Option<u32> {
        self.find(key, false).map(AtomicU32::load)
    }

    /// The cell with a key's value, by the same probes as on the device.
    fn find(self, key: u32, claim: bool) -> Option<&'a AtomicU32> {
        let (reserved, ordinary) = self.slots.split_at_checked(1)?;
        let (slots, tag) = if key == u32::MAX { (reserved, 1) } else { (ordinary, key + 1) };
        let hash = (key ^ (key >> 16)).wrapping_mul(0x85eb_ca6b);
        let hash = (hash ^ (hash >> 13)).wrapping_mul(0xc2b2_ae35);
        let (wrapped, first) =
            slots.split_at(((hash ^ (hash >> 16)) as usize).checked_rem(slots.len())?);
        for [owner, value] in first.iter().chain(wrapped) {
            let owner = if claim {
                owner.compare_exchange(0, tag).err().unwrap_or(tag)
            } else {
                owner.load()
            };
            if owner == tag || owner == 0 {
                return (owner == tag).then_some(value);
            }
        }
        None
    }
}
