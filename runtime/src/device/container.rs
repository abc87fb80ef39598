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
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 8)]
    /// fn expand(t: Thread, list: &Append<u32>) {
    ///     let i = t.global_index();
    ///     list.push_each(t, i % 3, |k| (10 * i + k) as u32);
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let mut list = gpu.append_buffer::<u32>(8)?;
    /// expand(gpu.threads(8), &mut list)?;
    /// let mut items = list.read()?;
    /// items.sort();
    /// assert_eq!(items, [10, 20, 21, 40, 50, 51, 70]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    pub fn push_each(&self, t: Thread, count: usize, item: impl FnMut(usize) -> T) {
        on_device((t, count, item))
    }

    /// Adds the items that are `Some`, with one atomic operation a workgroup. This is the fastest
    /// form.
    ///
    /// Every thread of the workgroup must make the call.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 8)]
    /// fn offer(t: Thread, list: &Append<u32>) {
    ///     let i = t.global_index() as u32;
    ///     list.push_some(t, [(i < 2).then_some(100 + i), (i % 2 == 1).then_some(i)]);
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let mut list = gpu.append_buffer::<u32>(8)?;
    /// offer(gpu.threads(8), &mut list)?;
    /// let mut items = list.read()?;
    /// items.sort();
    /// assert_eq!(items, [1, 3, 5, 7, 100, 101]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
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
///
/// ```
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = 4)]
/// fn descend(t: Thread, child: &AtomicU32, node_count: &AtomicU32, nodes: &mut [u32]) {
///     nodes[t.global_index()] = laneguard::device::get_or_allocate(child, node_count);
/// }
///
/// let gpu = Gpu::new()?;
/// let (mut child, mut nodes) = (gpu.zeroed(1)?, gpu.zeroed(4)?);
/// descend(gpu.threads(4), &mut child, &mut gpu.upload(&[1])?, &mut nodes)?;
/// let linked = child.read()?[0];
/// assert_ne!(linked, 0);
/// assert_eq!(nodes.read()?, [linked; 4]);
/// # Ok::<(), laneguard::Error>(())
/// ```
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
///
/// ```
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = 4)]
/// fn split(_t: Thread, child: &AtomicU32, node_count: &AtomicU32, fresh: &Append<u32>) {
///     if let Some(node) = laneguard::device::allocate_once(child, node_count) {
///         fresh.push(node);
///     }
/// }
///
/// let gpu = Gpu::new()?;
/// let (mut node_count, mut fresh) = (gpu.upload(&[1])?, gpu.append_buffer(4)?);
/// split(gpu.threads(4), &mut gpu.zeroed(1)?, &mut node_count, &mut fresh)?;
/// assert_eq!(fresh.read()?, [1]);
/// assert_eq!(node_count.read()?, [2]);
/// # Ok::<(), laneguard::Error>(())
/// ```
pub fn allocate_once(child: &AtomicU32, node_count: &AtomicU32) -> Option<u32> {
    child.compare_exchange(0, u32::MAX).ok()?;
    let fresh = node_count.fetch_add(1);
    child.store(fresh);
    Some(fresh)
}

/// An entry of the table that `algo::offsets` makes. A kernel reads it through [`Offsets`].
///
/// The checker trusts that such a table never falls, which one made by casting other data may.
///
/// [`Offsets`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Offset {
    start: u32,
}

/// A table that gives each item its own range of slots. It is sealed.
///
/// ```
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = 64)]
/// fn label(t: Thread, offsets: &[Offset], owners: &mut [u32]) {
///     let item = t.global_index();
///     if item + 1 < offsets.len() {
///         for slot in offsets.range(item) {
///             owners[slot] = item as u32;
///         }
///     }
/// }
///
/// # #[cfg(feature = "algo")] {
/// let gpu = Gpu::new()?;
/// let (offsets, total) = laneguard::algo::offsets(&gpu.upload(&[2, 0, 3])?)?;
/// let mut owners = gpu.zeroed(total)?;
/// label(gpu.threads(3), &offsets, &mut owners)?;
/// assert_eq!(owners.read()?, [0, 0, 2, 2, 2]);
/// # }
/// # Ok::<(), laneguard::Error>(())
/// ```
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
///
/// ```
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = 8)]
/// fn crowd(t: Thread, slots: &[[AtomicU32; 2]], refused: &AtomicU32) {
///     if AtomicMap::new(slots).insert(t.global_index() as u32, 1).is_err() {
///         refused.fetch_add(1);
///     }
/// }
///
/// let gpu = Gpu::new()?;
/// let mut refused = gpu.zeroed::<u32>(1)?;
/// // Six slots hold five of the eight keys.
/// crowd(gpu.threads(8), &mut gpu.zeroed(6)?, &mut refused)?;
/// assert_eq!(refused.read()?, [3]);
/// # Ok::<(), laneguard::Error>(())
/// ```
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
///
/// ```
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = 4)]
/// fn tally(t: Thread, words: &[u32], slots: &[[AtomicU32; 2]]) {
///     AtomicMap::new(slots).add(words[t.global_index()], 1).unwrap();
/// }
///
/// #[kernel(workgroup_size = 4)]
/// fn look_up(t: Thread, slots: &[[AtomicU32; 2]], words: &mut [u32]) {
///     let word = &mut words[t.global_index()];
///     *word = AtomicMap::new(slots).get(*word).unwrap_or(0);
/// }
///
/// let gpu = Gpu::new()?;
/// let (mut words, mut slots) = (gpu.upload(&[900, 7, 900, 900])?, gpu.zeroed(16)?);
/// tally(gpu.threads(4), &words, &mut slots)?;
/// look_up(gpu.threads(4), &mut slots, &mut words)?;
/// assert_eq!(words.read()?, [3, 1, 3, 3]);
/// # Ok::<(), laneguard::Error>(())
/// ```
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
    ///
    /// # Errors
    ///
    /// [`MapFull`] if the key is new and no slot is left.
    pub fn insert(self, key: u32, value: u32) -> Result<(), MapFull> {
        self.find(key, true).ok_or(MapFull).map(|cell| cell.store(value))
    }

    /// Adds to a key's value, which starts at 0 and wraps, and returns the value before.
    ///
    /// # Errors
    ///
    /// [`MapFull`] if the key is new and no slot is left.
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
