//! A key and its payload in one word, so that one atomic keeps them together.

const SIGN: u32 = 1 << 31;

/// A word that sorts by `key`, as [`f32::total_cmp`] does, and then by `payload`.
///
/// Give it to `fetch_min` or `fetch_max` of an [`AtomicU64`](super::AtomicU64). The payload that
/// remains is that of the best key. A cell for a minimum starts as `u64::MAX`.
///
/// ```
/// use laneguard::device::{pack_key, unpack_key};
///
/// let words = [pack_key(0.5, 1), pack_key(-2.0, 7), pack_key(-1.0, 3)];
/// assert_eq!(words.into_iter().min().map(unpack_key), Some((-2.0, 7)));
/// ```
#[must_use]
pub fn pack_key(key: f32, payload: u32) -> u64 {
    let bits = key.to_bits();
    let rank = if bits & SIGN != 0 { !bits } else { bits | SIGN };
    u64::from(rank) << 32 | u64::from(payload)
}

/// The key and the payload that [`pack_key`] was given.
#[must_use]
pub fn unpack_key(word: u64) -> (f32, u32) {
    let rank = (word >> 32) as u32;
    (f32::from_bits(if rank & SIGN != 0 { rank & !SIGN } else { !rank }), word as u32)
}
