//! A hash map that many threads fill at once.

use std::fmt;

use super::AtomicU32;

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
