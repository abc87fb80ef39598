//! Keeping some elements, in their order.

use super::Element;
use super::support::{FEW_ROWS, MANY_ROWS, agreed, chain_for, launch_compaction, tile};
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
    let input = agreed("the flags of a compaction", input, flags)?.words();
    launch_compaction(input.gpu(), input.len(), |grid, links, is_short| {
        let launch =
            if is_short { kernels::compact::<FEW_ROWS> } else { kernels::compact::<MANY_ROWS> };
        launch(grid, &input, flags, &mut kept.retyped(), links)
    })
}

/// [`compact`], which also replaces the items of `rest` with the other elements, in order.
///
/// ```
/// # use laneguard::algo;
/// # let gpu = laneguard::Gpu::new()?;
/// let (input, flags) = (gpu.upload(&[5, 6, 7, 8])?, gpu.upload(&[0, 1, 0, 1])?);
/// let (mut kept, mut rest) = (gpu.append_buffer(4)?, gpu.append_buffer(4)?);
/// algo::partition(&input, &flags, &mut kept, &mut rest)?;
/// assert_eq!((kept.read()?, rest.read()?), (vec![6, 8], vec![5, 7]));
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Errors
///
/// As [`compact`].
pub fn partition<T: Element>(
    input: &BufferSlice<T>,
    flags: &BufferSlice<u32>,
    kept: &mut AppendBuffer<T>,
    rest: &mut AppendBuffer<T>,
) -> Result<(), Error> {
    let (gpu, input) = (input.gpu(), agreed("the flags of a partition", input, flags)?.words());
    let tiles = input.len().div_ceil(tile::THREADS * kernels::PARTITION_ROWS).max(1);
    let (kept, rest) = (&mut kept.retyped(), &mut rest.retyped());
    kernels::partition(
        gpu.workgroups(tiles),
        &input,
        flags,
        kept,
        rest,
        &mut chain_for(gpu, tiles)?,
    )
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
        tile::compact_tile::<_, ROWS>(t, links, input, kept, |i, _| flag(i) != 0, None);
    }

    pub const PARTITION_ROWS: usize = 24;

    #[kernel(workgroup_size = tile::THREADS)]
    pub fn partition(
        t: Thread,
        input: &[u32],
        flags: &[u32],
        kept: &Append<u32>,
        rest: &Append<u32>,
        links: &[Link],
    ) {
        let flag = |i: usize| if i < flags.len() { flags[i] } else { 0 };
        tile::compact_tile::<_, PARTITION_ROWS>(
            t,
            links,
            input,
            kept,
            |i, _| flag(i) != 0,
            Some(rest),
        );
    }
}
