//! Lists that kernels push to.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::{Held, derefs_to_slice};
use crate::layout::APPEND_HEADER_SIZE;
use crate::memory::{Counter, Request, View};
use crate::platform::block_on;
use crate::sync::Patience;
use crate::{BufferSlice, Error, Gpu};

/// A list on the device, which a kernel's `&Append<T>` parameter pushes to.
///
/// It stands for the [`BufferSlice`] of the items pushed so far. So `read()` gives them, and with no
/// read-back `&list` can be the next kernel's `&[T]` and [`Gpu::threads_for`] can size its grid.
/// After more pushes than it has room for, the read, or such a launch, fails with
/// [`Error::Overflow`], which gives the capacity needed.
///
/// ```
/// use laneguard::{Error, prelude::*};
///
/// #[kernel(workgroup_size = 4)]
/// fn enrol(t: Thread, list: &Append<u32>) {
///     list.push(t.global_index() as u32);
/// }
///
/// let gpu = Gpu::new()?;
/// let mut list = gpu.append_buffer::<u32>(6)?;
/// enrol(gpu.threads(4), &mut list)?;
/// assert_eq!((list.len()?, list.capacity()), (4, 6));
/// enrol(gpu.threads(4), &mut list)?;
/// assert!(matches!(list.read(), Err(Error::Overflow { needed: 8, .. })));
/// list.clear()?;
/// assert!(list.is_empty()?);
/// # Ok::<(), laneguard::Error>(())
/// ```
pub struct AppendBuffer<T> {
    pub(super) element: PhantomData<fn() -> T>,
    pub(super) held: Held,
}

derefs_to_slice!(mut AppendBuffer<T>);

impl Gpu {
    /// An empty list with room for `capacity` items.
    ///
    /// # Errors
    ///
    /// As [`zeroed`](Self::zeroed).
    pub fn append_buffer<T: Pod>(&self, capacity: usize) -> Result<AppendBuffer<T>, Error> {
        let request = Request { header: APPEND_HEADER_SIZE.into(), ..Request::of::<T>(capacity) };
        let allocation = self.allocate(request)?;
        let counter = Some(Counter::at(&allocation, 0));
        let held = Held::new(View { counter, ..View::whole(allocation, request) });
        Ok(AppendBuffer { element: PhantomData, held })
    }
}

impl<T> AppendBuffer<T> {
    /// How many items there is room for.
    pub fn capacity(&self) -> usize {
        self.held.view.len
    }

    /// Waits for the queued work and returns the number of items.
    ///
    /// # Errors
    ///
    /// The failure of a launch that the list depends on, once, and [`Error::Overflow`].
    pub fn len(&self) -> Result<usize, Error> {
        block_on("len_async", self.held.view.current_len(Patience::Block))
    }

    /// [`len`](Self::len), which never blocks.
    pub async fn len_async(&self) -> Result<usize, Error> {
        self.held.view.current_len(Patience::Suspend).await
    }

    /// Waits for the queued work and says whether there are no items.
    ///
    /// # Errors
    ///
    /// As [`len`](Self::len).
    pub fn is_empty(&self) -> Result<bool, Error> {
        Ok(self.len()? == 0)
    }

    /// Empties the list, after the work queued so far.
    ///
    /// # Errors
    ///
    /// Only [those of the device](Error).
    pub fn clear(&mut self) -> Result<(), Error> {
        self.held.view.allocation.fill(0..4, &[0; 4])
    }
}
