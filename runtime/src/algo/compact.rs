//! Keeping some elements, in their order.

use super::Element;
use super::support::chain_for;
use super::support::tile::TILE;
use crate::{AppendBuffer, BufferSlice, Error, gpu};

/// Replaces the items of `kept` with each `input[i]` whose `flags[i]` is not zero, in order.
///
/// If they do not fit, reading `kept` gives [`Error::Overflow`]. To test the elements themselves,
/// or for a larger type, see [`filter!`](crate::algo::filter).
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let (input, flags) = (gpu.upload(&[5, 6, 7, 8])?, gpu.upload(&[0, 1, 0, 1])?);
/// let mut kept = gpu.append_buffer(4)?;
/// algo::compact(&input, &flags, &mut kept)?;
/// assert_eq!(kept.read()?, [6, 8]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Length`] unless `flags` is as long as `input`.
pub fn compact<T: Element>(
    input: &BufferSlice<T>,
    flags: &BufferSlice<u32>,
    kept: &mut AppendBuffer<T>,
) -> Result<(), Error> {
    Error::check_length("the flags of a compaction", input.len(), flags.len())?;
    let (gpu, tiles) = (input.gpu(), input.len().div_ceil(TILE).max(1));
    let mut links = chain_for(gpu, tiles)?;
    kernels::compact(gpu.workgroups(tiles), input.cast(), flags, &mut kept.as_words(), &mut links)
}

#[gpu]
mod kernels {
    use laneguard::prelude::*;

    use crate::algo::support::chain::Link;
    use crate::algo::support::tile;

    #[kernel(workgroup_size = tile::THREADS)]
    pub fn compact(t: Thread, input: &[u32], flags: &[u32], kept: &Append<u32>, links: &[Link]) {
        let flag = |i: usize| if i < flags.len() { flags[i] } else { 0 };
        tile::compact_tile(t, links, input, kept, |i, _| flag(i) != 0);
    }
}
