//! Tables that give each item its own range of slots.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

/// An entry of the table that `algo::offsets` makes. A kernel reads it through [`Offsets`].
///
/// The ranges of a table are disjoint only if it never falls, which one that was cast or pieced
/// together may. So a launch whose proof rests on a table checks it first, on the device. If it
/// falls the kernel does not run, and the next read or wait gives
/// [`Error::FalseFact`](crate::Error::FalseFact). The answer is kept until the buffer is written.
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
    /// The slots of an item. The checker knows that they are no other item's, if the table is a
    /// `&[Offset]` or `&[Offset; N]` parameter of the kernel, or a sub-slice of one.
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
