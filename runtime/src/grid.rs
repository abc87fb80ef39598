//! How many threads a launch runs, and where it is queued.

use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;

use crate::memory::View;
use crate::{BufferSlice, Gpu};

/// The first argument of a launch: a `Gpu` and a size with `RANK` axes.
///
/// ```
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = 4)]
/// fn count(_t: Thread, total: &AtomicU32) {
///     total.fetch_add(1);
/// }
///
/// let gpu = Gpu::new()?;
/// let mut totals = gpu.zeroed::<u32>(2)?;
/// count(gpu.threads(5), &mut totals.slice_mut(..1)?)?;
/// count(gpu.workgroups(5), &mut totals.slice_mut(1..)?)?;
/// assert_eq!(totals.read()?, [8, 20]);
/// # Ok::<(), laneguard::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use = "a grid does nothing until it is passed to a kernel"]
pub struct Grid<'a, const RANK: usize> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) extent: Extent<'a>,
    pub(crate) encoder: Option<Encoder<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Extent<'a> {
    Threads([usize; 3]),
    Workgroups([usize; 3]),
    /// A thread for each element.
    ThreadsFor(&'a View),
    /// The workgroup counts are these elements.
    Indirect(&'a View),
}

/// A `&mut wgpu::CommandEncoder` that the copies of one grid share.
#[derive(Clone, Copy)]
pub(crate) struct Encoder<'a> {
    pub pointer: NonNull<wgpu::CommandEncoder>,
    borrow: PhantomData<&'a mut wgpu::CommandEncoder>,
}

// SAFETY: the encoder is `Send`. Every copy of a grid names the same `Gpu`, and the pointer is used
// only under that `Gpu`'s lock, so this is as a `&Mutex<CommandEncoder>`.
unsafe impl Send for Encoder<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Encoder<'_> {}

/// A size with `RANK` axes: a `usize`, or a tuple of one to three. It is sealed.
///
/// ```
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = (2, 2))]
/// fn count(_t: Thread, total: &AtomicU32) {
///     total.fetch_add(1);
/// }
///
/// let gpu = Gpu::new()?;
/// let mut total = gpu.zeroed::<u32>(1)?;
/// count(gpu.threads((3, 6)), &mut total)?;
/// assert_eq!(total.read()?, [4 * 6]);
/// # Ok::<(), laneguard::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the size of a grid of rank {RANK}",
    note = "a grid's size is a `usize`, or a tuple of `usize` with as many axes as the kernel"
)]
pub trait GridSize<const RANK: usize>: sealed::Axes {}

mod sealed {
    pub trait Axes {
        fn axes(self) -> [usize; 3];
    }
}

macro_rules! grid_size {
    ($rank:literal, $size:ty, $pattern:pat => $axes:expr) => {
        impl GridSize<$rank> for $size {}
        impl sealed::Axes for $size {
            fn axes(self) -> [usize; 3] {
                let $pattern = self;
                $axes
            }
        }
    };
}

grid_size!(1, usize, x => [x, 1, 1]);
grid_size!(1, (usize,), (x,) => [x, 1, 1]);
grid_size!(2, (usize, usize), (x, y) => [x, y, 1]);
grid_size!(3, (usize, usize, usize), (x, y, z) => [x, y, z]);

impl Gpu {
    fn grid<'a, const RANK: usize>(&'a self, extent: Extent<'a>) -> Grid<'a, RANK> {
        Grid { gpu: self, extent, encoder: None }
    }

    /// A grid of at least this many threads. Each axis rounds up to whole workgroups, and the
    /// surplus threads do run.
    pub fn threads<const RANK: usize>(&self, size: impl GridSize<RANK>) -> Grid<'_, RANK> {
        self.grid(Extent::Threads(size.axes()))
    }

    /// A grid of exactly this many workgroups.
    pub fn workgroups<const RANK: usize>(&self, size: impl GridSize<RANK>) -> Grid<'_, RANK> {
        self.grid(Extent::Workgroups(size.axes()))
    }

    /// A grid with a thread for each element. For an [`AppendBuffer`](crate::AppendBuffer) the
    /// device does the counting, so nothing is read back.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 64)]
    /// fn add_up(t: Thread, items: &[u32], total: &AtomicU32) {
    ///     if let Some(&item) = items.get(t.global_index()) {
    ///         total.fetch_add(item);
    ///     }
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let (items, mut total) = (gpu.upload(&[3; 100])?, gpu.zeroed::<u32>(1)?);
    /// add_up(gpu.threads_for(&items), &items, &mut total)?;
    /// assert_eq!(total.read()?, [300]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    pub fn threads_for<'a, T>(&'a self, items: &'a BufferSlice<T>) -> Grid<'a, 1> {
        self.grid(Extent::ThreadsFor(items.view()))
    }

    /// A grid whose number of workgroups along each axis is in `counts`, of length `RANK`, when the
    /// launch's turn comes. A grid that is too large runs nothing and fails like a panic.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 4)]
    /// fn count(_t: Thread, total: &AtomicU32) {
    ///     total.fetch_add(1);
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let (workgroups, mut total) = (gpu.upload(&[3])?, gpu.zeroed::<u32>(1)?);
    /// count(gpu.workgroups_indirect(&workgroups), &mut total)?;
    /// assert_eq!(total.read()?, [12]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    pub fn workgroups_indirect<'a, const RANK: usize>(
        &'a self,
        counts: &'a BufferSlice<u32>,
    ) -> Grid<'a, RANK> {
        self.grid(Extent::Indirect(counts.view()))
    }
}

impl<'a, const RANK: usize> Grid<'a, RANK> {
    /// Makes the launch go into `encoder`, which must be of the same device, in place of the `Gpu`'s
    /// own queue. It runs when you submit that, and a panic is reported as usual afterwards.
    ///
    /// On the simulator the launch gives [`Error::Unsupported`](crate::Error::Unsupported).
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 4)]
    /// fn count(_t: Thread, total: &AtomicU32) {
    ///     total.fetch_add(1);
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let Ok((device, queue)) = gpu.as_wgpu() else { return Ok(()) };
    /// let mut total = gpu.zeroed::<u32>(1)?;
    /// let mut encoder = device.create_command_encoder(&Default::default());
    /// count(gpu.threads(4).record(&mut encoder), &mut total)?;
    /// assert_eq!(total.read()?, [0]);
    /// queue.submit([encoder.finish()]);
    /// assert_eq!(total.read()?, [4]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    pub fn record(self, encoder: &'a mut wgpu::CommandEncoder) -> Self {
        Self { encoder: Some(Encoder { pointer: encoder.into(), borrow: PhantomData }), ..self }
    }
}

impl<const RANK: usize> fmt::Debug for Grid<'_, RANK> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, axes) = match &self.extent {
            Extent::Threads(axes) => ("threads", axes),
            Extent::Workgroups(axes) => ("workgroups", axes),
            Extent::ThreadsFor(_) | Extent::Indirect(_) => {
                return f.write_str("Grid { sized by a buffer }");
            }
        };
        f.debug_struct("Grid").field(unit, &axes.get(..RANK).unwrap_or(axes)).finish()
    }
}
