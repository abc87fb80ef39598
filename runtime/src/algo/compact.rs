//! Keeping some elements, in their order.

use super::Element;
use super::support::{FEW_ROWS, MANY_ROWS, agreed_len, launch_compaction};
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
///
/// Only the device knows how long an append list is. If such lengths differ, the next read or
/// wait fails with [`Error::Panic`].
pub fn compact<T: Element>(
    input: &BufferSlice<T>,
    flags: &BufferSlice<u32>,
    kept: &mut AppendBuffer<T>,
) -> Result<(), Error> {
    let (input, len) =
        (input.cast(), agreed_len("the flags of a compaction", input.cast(), flags)?);
    let limited = len.as_ref().map(|len| input.with_device_len(len)).transpose()?;
    let input = limited.as_deref().unwrap_or(input);
    launch_compaction(input.gpu(), input.len(), |grid, links, is_short| {
        let launch =
            if is_short { kernels::compact::<FEW_ROWS> } else { kernels::compact::<MANY_ROWS> };
        launch(grid, input, flags, &mut kept.as_words(), links)
    })
}

#[gpu]
mod kernels {
    use laneguard::prelude::*;

    use crate::algo::support::chain::Link;
    use crate::algo::support::tile;

    #[kernel(workgroup_size = tile::THREADS, instances(ROWS = [8, 32]))]
    pub fn compact<const ROWS: usize>(
        t: Thread,
        input: &[u32],
        flags: &[u32],
        kept: &Append<u32>,
        links: &[Link],
    ) {
        let flag = |i: usize| if i < flags.len() { flags[i] } else { 0 };
        tile::compact_tile::<_, ROWS>(t, links, input, kept, |i, _| flag(i) != 0);
    }
}
