//! A hash map that many threads fill at once.

use std::fmt;

use super::{AtomicU32, AtomicU64};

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
/// Over slots of `[AtomicU64; 2]`, keys and values are `u64`. That needs a device with 64-bit atomics.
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
#[derive(Debug)]
pub struct AtomicMap<'a, A = AtomicU32> {
    slots: &'a [[A; 2]],
}

impl<A> Clone for AtomicMap<'_, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for AtomicMap<'_, A> {}

impl<'a, A> AtomicMap<'a, A> {
    /// The map in these slots.
    pub fn new(slots: &'a [[A; 2]]) -> Self {
        Self { slots }
    }
}

macro_rules! map_of {
    ($atomic:ident, $word:ident) => {
        impl<'a> AtomicMap<'a, $atomic> {
            /// Sets a key's value. If several threads do, one of their values stays.
            ///
            /// # Errors
            ///
            /// [`MapFull`] if the key is new and no slot is left.
            pub fn insert(self, key: $word, value: $word) -> Result<(), MapFull> {
                self.find(key, true).ok_or(MapFull).map(|cell| cell.store(value))
            }

            /// Adds to a key's value, which starts at 0 and wraps, and returns the value before.
            ///
            /// # Errors
            ///
            /// [`MapFull`] if the key is new and no slot is left.
            pub fn add(self, key: $word, amount: $word) -> Result<$word, MapFull> {
                self.find(key, true).ok_or(MapFull).map(|cell| cell.fetch_add(amount))
            }

            /// A key's value. A key that is being inserted by the same launch may read as absent, or as 0.
            #[must_use]
            pub fn get(self, key: $word) -> Option<$word> {
                self.find(key, false).map($atomic::load)
            }

            /// The cell with a key's value, by the same probes as on the device.
            fn find(self, key: $word, claim: bool) -> Option<&'a $atomic> {
                let (reserved, ordinary) = self.slots.split_at_checked(1)?;
                let (slots, tag) =
                    if key == $word::MAX { (reserved, 1) } else { (ordinary, key + 1) };
                let hash = key as u32 ^ ((key >> 16 >> 16) as u32).wrapping_mul(0x9e37_79b9);
                let hash = (hash ^ (hash >> 16)).wrapping_mul(0x85eb_ca6b);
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
    };
}

map_of!(AtomicU32, u32);
map_of!(AtomicU64, u64);
