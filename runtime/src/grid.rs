//! How many threads a launch runs, and where it is queued.

use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;

use glam::{IVec2, IVec3, UVec2, UVec3};

use crate::memory::{ListKey, View};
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
    /// A thread for each item of a list, whose count lies at this byte of an allocation.
    List {
        key: ListKey,
        offset: u64,
        capacity: usize,
    },
    /// It was to be sized by a buffer of another `Gpu`.
    Foreign,
    /// It was given this for a side.
    Negative(i32),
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

/// A size with `RANK` axes: a `usize`, `u32` or `i32`, a tuple of one to three of the same, or one of
/// glam's vectors of 32-bit integers. A launch refuses a negative side. It is sealed.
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
    note = "a grid's size is a `usize`, `u32` or `i32`, or a tuple or vector of one of them with as many axes as the kernel"
)]
pub trait GridSize<const RANK: usize>: sealed::Axes {}

mod sealed {
    pub trait Axes {
        /// The error is a negative side.
        fn axes(self) -> Result<[usize; 3], i32>;
    }
}

fn side<T: TryInto<usize> + TryInto<i32> + Copy>(side: T) -> Result<usize, i32> {
    side.try_into().map_err(|_| side.try_into().unwrap_or(i32::MIN))
}

macro_rules! grid_size {
    ($rank:literal, $pattern:pat => [$x:expr, $y:expr, $z:expr] for $($size:ty),*) => {$(
        impl GridSize<$rank> for $size {}
        impl sealed::Axes for $size {
            fn axes(self) -> Result<[usize; 3], i32> {
                let $pattern = self;
                Ok([side($x)?, side($y)?, side($z)?])
            }
        }
    )*};
}

// With more than one type to choose from, rustc takes a literal for an `i32`.
grid_size!(1, x => [x, 1, 1] for usize, u32, i32);
grid_size!(1, (x,) => [x, 1, 1] for (usize,), (u32,), (i32,));
grid_size!(2, (x, y) => [x, y, 1] for (usize, usize), (u32, u32), (i32, i32));
grid_size!(3, (x, y, z) => [x, y, z] for (usize, usize, usize), (u32, u32, u32), (i32, i32, i32));
grid_size!(2, size => [size.x, size.y, 1] for UVec2, IVec2);
grid_size!(3, size => [size.x, size.y, size.z] for UVec3, IVec3);

impl Gpu {
    fn grid<'a, const RANK: usize>(&'a self, extent: Extent<'a>) -> Grid<'a, RANK> {
        Grid { gpu: self, extent, encoder: None }
    }

    /// A grid of at least this many threads. Each axis rounds up to whole workgroups, and the
    /// surplus threads do run.
    pub fn threads<const RANK: usize>(&self, size: impl GridSize<RANK>) -> Grid<'_, RANK> {
        self.grid(size.axes().map_or_else(Extent::Negative, Extent::Threads))
    }

    /// A grid of exactly this many workgroups.
    pub fn workgroups<const RANK: usize>(&self, size: impl GridSize<RANK>) -> Grid<'_, RANK> {
        self.grid(size.axes().map_or_else(Extent::Negative, Extent::Workgroups))
    }

    /// A grid with a thread for each element. For an [`AppendBuffer`](crate::AppendBuffer) the
    /// device does the counting, so nothing is read back.
    ///
    /// The grid does not borrow `items`, so the same launch may take them by `&mut`. It has a thread
    /// for each item that a list holds when the launch's turn comes, and the launch gives
    /// [`Error::Unsupported`](crate::Error::Unsupported) if the list has been dropped.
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
    pub fn threads_for<'a, T>(&'a self, items: &BufferSlice<T>) -> Grid<'a, 1> {
        self.grid(match &items.view().counter {
            _ if items.gpu() != self => Extent::Foreign,
            None => Extent::Threads([items.len(), 1, 1]),
            Some(counter) => {
                let key = self.lists().key(&counter.allocation);
                Extent::List { key, offset: counter.offset, capacity: items.len() }
            }
        })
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
            Extent::Negative(side) => return write!(f, "Grid {{ with a side of {side} }}"),
            Extent::List { .. } | Extent::Foreign | Extent::Indirect(_) => {
                return f.write_str("Grid { sized by a buffer }");
            }
        };
        f.debug_struct("Grid").field(unit, &axes.get(..RANK).unwrap_or(axes)).finish()
    }
}
