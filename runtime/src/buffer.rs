//! Typed buffers, and views of them.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, Deref, DerefMut, RangeBounds};

use bytemuck::Pod;
use pollster::block_on;

use crate::inbox::Inbox;
use crate::memory::{Allocation, Counter, Request, Storage, View};
use crate::sync::Patience;
use crate::{Error, Gpu};

/// A view with a tail. With an empty slice for a tail it is unsized, so `mem::swap` cannot move it
/// out from under the borrow that guards it.
pub(crate) struct Held<Tail: ?Sized = [(); 0]> {
    pub view: View,
    _tail: Tail,
}

impl Held {
    pub(crate) fn new(view: View) -> Self {
        Self { view, _tail: [] }
    }
}

/// A run of `T` on the device: to a [`Buffer<T>`] what `[T]` is to a `Vec<T>`.
///
/// ```
/// use laneguard::{BufferSlice, Error};
///
/// fn last(values: &BufferSlice<u32>) -> Result<u32, Error> {
///     Ok(values.slice(values.len() - 1..)?.read()?[0])
/// }
///
/// # let gpu = laneguard::Gpu::new()?;
/// let values = gpu.upload(&[1, 2, 3])?;
/// assert_eq!(last(&values)?, 3);
/// assert_eq!(last(&values.slice(..2)?)?, 2);
/// # Ok::<(), laneguard::Error>(())
/// ```
#[repr(transparent)]
pub struct BufferSlice<T> {
    element: PhantomData<fn() -> T>,
    held: Held<[()]>,
}

/// An array of `T` on the device. Most of its methods are those of [`BufferSlice`].
///
/// ```
/// # let gpu = laneguard::Gpu::new()?;
/// let mut values = gpu.zeroed::<u32>(3)?;
/// assert_eq!(values.read()?, [0, 0, 0]);
/// values.write(&[1, 2, 3])?;
/// assert_eq!(values.read()?, [1, 2, 3]);
/// # Ok::<(), laneguard::Error>(())
/// ```
pub struct Buffer<T> {
    element: PhantomData<fn() -> T>,
    held: Held,
}

/// A part of a buffer, from [`BufferSlice::slice`]. Pass `&view` to a kernel.
///
/// ```
/// # let gpu = laneguard::Gpu::new()?;
/// let values = gpu.upload(&[10, 11, 12, 13])?;
/// let middle = values.slice(1..3)?;
/// assert_eq!(middle.read()?, [11, 12]);
/// assert!(matches!(middle.slice(..3), Err(laneguard::Error::Range { len: 2, .. })));
/// # Ok::<(), laneguard::Error>(())
/// ```
pub struct BufferView<'a, T> {
    borrow: PhantomData<&'a BufferSlice<T>>,
    held: Held,
}

/// A part of a buffer, from [`BufferSlice::slice_mut`]. Pass `&mut view` to a kernel.
///
/// ```
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = 64)]
/// fn negate(t: Thread, values: &mut [i32]) {
///     if let Some(value) = values.get_mut(t.global_index()) {
///         *value = -*value;
///     }
/// }
///
/// let gpu = Gpu::new()?;
/// let mut values = gpu.upload(&[1, 2, 3, 4])?;
/// negate(gpu.threads(2), &mut values.slice_mut(1..3)?)?;
/// assert_eq!(values.read()?, [1, -2, -3, 4]);
/// # Ok::<(), laneguard::Error>(())
/// ```
pub struct BufferViewMut<'a, T> {
    borrow: PhantomData<&'a mut BufferSlice<T>>,
    held: Held,
}

impl Gpu {
    /// A buffer with a copy of `data`.
    ///
    /// ```
    /// # let gpu = laneguard::Gpu::new()?;
    /// let points = gpu.upload(&[[0.0, 1.0], [2.0, 3.0f32]])?;
    /// assert_eq!(points.len(), 2);
    /// assert_eq!(points.read()?[1], [2.0, 3.0]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`zeroed`](Self::zeroed).
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<Buffer<T>, Error> {
        let mut buffer = self.zeroed(data.len())?;
        buffer.write(data)?;
        Ok(buffer)
    }

    /// [`upload`](Self::upload), which never blocks.
    pub async fn upload_async<T: Pod>(&self, data: &[T]) -> Result<Buffer<T>, Error> {
        let mut buffer = self.zeroed(data.len())?;
        buffer.write_async(data).await?;
        Ok(buffer)
    }

    /// A buffer of `len` elements whose bytes are all zero.
    ///
    /// # Errors
    ///
    /// [`Error::Limit`] if it is larger than the device's buffers can be, and
    /// [`Error::OutOfMemory`] if there is no room for it.
    pub fn zeroed<T: Pod>(&self, len: usize) -> Result<Buffer<T>, Error> {
        let request = Request::of::<T>(len);
        Ok(Buffer::new(View::whole(self.allocate(request)?, request)))
    }

    /// A buffer with unspecified contents, whose memory this `Gpu` reuses once it is dropped.
    ///
    /// ```
    /// # let gpu = laneguard::Gpu::new()?;
    /// drop(gpu.scratch::<u32>(1000)?);
    /// let held = gpu.memory_in_use();
    /// let mut again = gpu.scratch::<u32>(1000)?;
    /// assert_eq!(gpu.memory_in_use(), held);
    /// again.fill(7)?;
    /// assert_eq!(again.read()?, [7; 1000]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`zeroed`](Self::zeroed).
    pub fn scratch<T: Pod>(&self, len: usize) -> Result<Buffer<T>, Error> {
        let request = Request::of::<T>(len);
        Ok(Buffer::new(View::whole(self.allocate_scratch(request)?, request)))
    }

    /// Uses a buffer of this `Gpu`'s device as a `Buffer<T>`, without a copy.
    ///
    /// It needs the usage `STORAGE`, with `COPY_SRC` to be read and `COPY_DST` to be written by the
    /// host, and a size that is a multiple of 4 and of `size_of::<T>()`. Work on it is submitted at
    /// once, so it keeps its order with your own submissions.
    ///
    /// ```
    /// use laneguard::wgpu::{BufferDescriptor, BufferUsages};
    ///
    /// # let gpu = laneguard::Gpu::new()?;
    /// let Ok((device, queue)) = gpu.as_wgpu() else { return Ok(()) };
    /// let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    /// let descriptor =
    ///     BufferDescriptor { label: None, size: 4, usage, mapped_at_creation: false };
    /// let raw = device.create_buffer(&descriptor);
    /// queue.write_buffer(&raw, 0, &[1, 2, 3, 4]);
    /// assert_eq!(gpu.wrap_buffer::<u8>(raw)?.read()?, [1, 2, 3, 4]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] on the simulator, without `STORAGE`, or for another size.
    pub fn wrap_buffer<T: Pod>(&self, buffer: wgpu::Buffer) -> Result<Buffer<T>, Error> {
        self.hardware("wrap a wgpu buffer")?;
        crate::hardware::require_usage(&buffer, wgpu::BufferUsages::STORAGE)?;
        let (size, element) = (buffer.size(), size_of::<T>() as u64);
        if size == 0 {
            return self.zeroed(0);
        }
        if !size.is_multiple_of(4) || !size.is_multiple_of(element) {
            return Err(Error::unsupported(format!(
                "a wgpu buffer of {size} bytes cannot be a `Buffer<{}>`: its size must be a \
                 multiple of 4 and of {element}",
                std::any::type_name::<T>()
            )));
        }
        let allocation = Allocation::wrap(self, Storage::Buffer(buffer), size);
        Ok(Buffer::new(View::whole(allocation, Request::of::<T>((size / element) as usize))))
    }
}

impl<T> Buffer<T> {
    fn new(view: View) -> Self {
        Self { element: PhantomData, held: Held::new(view) }
    }

    /// The wgpu buffer, for a render pass or any other use. It may be longer than the elements.
    ///
    /// This submits the queued work, and from now on work on this buffer is submitted at once, so
    /// it keeps its order with your own submissions.
    ///
    /// ```
    /// # let gpu = laneguard::Gpu::new()?;
    /// let Ok((_, queue)) = gpu.as_wgpu() else { return Ok(()) };
    /// let bytes = gpu.zeroed::<u8>(4)?;
    /// queue.write_buffer(bytes.as_wgpu()?, 0, &[1, 2, 3, 4]);
    /// assert_eq!(bytes.read()?, [1, 2, 3, 4]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] on the simulator.
    pub fn as_wgpu(&self) -> Result<&wgpu::Buffer, Error> {
        let allocation = &self.held.view.allocation;
        self.gpu().hardware("give out a wgpu buffer")?.share(allocation)?;
        Ok(allocation.buffer())
    }
}

impl<T> BufferSlice<T> {
    pub(crate) fn from_held(held: &Held<[()]>) -> &Self {
        // SAFETY: `Self` is a transparent wrapper of `Held<[()]>`, and the lifetime is kept.
        unsafe { &*(std::ptr::from_ref(held) as *const Self) }
    }

    pub(crate) fn from_held_mut(held: &mut Held<[()]>) -> &mut Self {
        // SAFETY: as in `from_held`.
        unsafe { &mut *(std::ptr::from_mut(held) as *mut Self) }
    }

    pub(crate) fn view(&self) -> &View {
        &self.held.view
    }

    /// The number of elements. For the items of an [`AppendBuffer`](crate::AppendBuffer), whose
    /// number only the device knows, it is the capacity.
    pub fn len(&self) -> usize {
        self.view().len
    }

    /// Whether [`len`](Self::len) is 0.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The `Gpu` that holds the elements.
    pub fn gpu(&self) -> &Gpu {
        &self.view().allocation.gpu
    }

    /// A view of some of the elements, from any index.
    ///
    /// # Errors
    ///
    /// [`Error::Range`] if `range` is not within the elements, and [`Error::Unsupported`] for the
    /// items of an append buffer.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<BufferView<'_, T>, Error> {
        Ok(BufferView { borrow: PhantomData, held: self.narrow(range)? })
    }

    /// A view of some of the elements that can be written, from any index.
    ///
    /// # Errors
    ///
    /// As [`slice`](Self::slice).
    pub fn slice_mut(
        &mut self,
        range: impl RangeBounds<usize>,
    ) -> Result<BufferViewMut<'_, T>, Error> {
        Ok(BufferViewMut { borrow: PhantomData, held: self.narrow(range)? })
    }

    fn narrow(&self, range: impl RangeBounds<usize>) -> Result<Held, Error> {
        let (view, len) = (self.view(), self.len());
        view.require_host_length("sliced")?;
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => len,
        };
        if start > end || end > len {
            return Err(Error::Range { start, end, len });
        }
        Ok(Held::new(View { start: view.start + start, len: end - start, ..view.clone() }))
    }

    /// The first `count[0]` elements, as the device finds that number when it gets there.
    #[doc(hidden)]
    pub fn with_device_len<'a>(
        &'a self,
        count: &'a BufferSlice<u32>,
    ) -> Result<BufferView<'a, T>, Error> {
        Ok(BufferView { borrow: PhantomData, held: self.counted_by(count)? })
    }

    /// [`with_device_len`](Self::with_device_len), for writing.
    #[cfg(feature = "algo")]
    pub(crate) fn with_device_len_mut<'a>(
        &'a mut self,
        count: &'a BufferSlice<u32>,
    ) -> Result<BufferViewMut<'a, T>, Error> {
        Ok(BufferViewMut { borrow: PhantomData, held: self.counted_by(count)? })
    }

    /// The one word that holds the length, if it is on the device. It may pass `len`.
    #[cfg(feature = "algo")]
    pub(crate) fn device_len(&self) -> Option<BufferView<'_, u32>> {
        let Counter { allocation, offset } = self.view().counter.clone()?;
        let view =
            View { start: offset as usize / 4, ..View::whole(allocation, Request::of::<u32>(1)) };
        Some(BufferView { borrow: PhantomData, held: Held::new(view) })
    }

    fn counted_by(&self, count: &BufferSlice<u32>) -> Result<Held, Error> {
        let (subject, count) = ("the buffer that holds a length", count.view());
        self.gpu().check_owns(&count.allocation, subject)?;
        Error::check_length(subject, 1, count.len)?;
        let counter = Counter { allocation: count.allocation.clone(), offset: count.bytes().start };
        Ok(Held::new(View { counter: Some(counter), ..self.view().clone() }))
    }
}

impl<T: Pod> BufferSlice<T> {
    /// Waits for the queued work and returns the elements.
    ///
    /// # Errors
    ///
    /// The failure of a launch that the elements depend on, once. For an append buffer,
    /// [`Error::Overflow`]. For a wrapped buffer without `COPY_SRC`, [`Error::Unsupported`].
    pub fn read(&self) -> Result<Vec<T>, Error> {
        block_on(self.read_with(Patience::Block))
    }

    /// [`read`](Self::read), which never blocks.
    pub async fn read_async(&self) -> Result<Vec<T>, Error> {
        self.read_with(Patience::Suspend).await
    }

    /// [`read`](Self::read), into a slice of the same length.
    ///
    /// ```
    /// # let gpu = laneguard::Gpu::new()?;
    /// let mut host = [0; 3];
    /// gpu.upload(&[1, 2, 3])?.read_into(&mut host)?;
    /// assert_eq!(host, [1, 2, 3]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read), and [`Error::Length`] if the lengths differ.
    pub fn read_into(&self, into: &mut [T]) -> Result<(), Error> {
        block_on(self.read_into_with(bytemuck::cast_slice_mut(into), Patience::Block))
    }

    /// [`read_into`](Self::read_into), which never blocks.
    pub async fn read_into_async(&self, into: &mut [T]) -> Result<(), Error> {
        self.read_into_with(bytemuck::cast_slice_mut(into), Patience::Suspend).await
    }

    async fn read_with(&self, patience: Patience) -> Result<Vec<T>, Error> {
        let view = self.view();
        let len = view.current_len(patience).await?;
        view.allocation.read_vec(view.bytes().start, len, patience).await
    }

    async fn read_into_with(&self, into: &mut [u8], patience: Patience) -> Result<(), Error> {
        let view = self.view();
        let len = view.current_len(patience).await?;
        let given = into.len().checked_div(size_of::<T>()).unwrap_or(len);
        Error::check_length("the slice to read into", len, given)?;
        view.allocation.read(view.bytes().start, &mut Inbox::over(into), patience).await
    }

    /// Replaces the elements with `data`, which must be as long, after the work queued so far.
    ///
    /// ```
    /// # let gpu = laneguard::Gpu::new()?;
    /// let mut values = gpu.zeroed::<u8>(4)?;
    /// values.slice_mut(1..3)?.write(&[8, 9])?;
    /// assert_eq!(values.read()?, [0, 8, 9, 0]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Length`] if the lengths differ, and [`Error::Unsupported`] for the items of an
    /// append buffer or a wrapped buffer without `COPY_DST`.
    pub fn write(&mut self, data: &[T]) -> Result<(), Error> {
        block_on(self.write_with(data, Patience::Block))
    }

    /// [`write`](Self::write), which never blocks.
    pub async fn write_async(&mut self, data: &[T]) -> Result<(), Error> {
        self.write_with(data, Patience::Suspend).await
    }

    async fn write_with(&mut self, data: &[T], patience: Patience) -> Result<(), Error> {
        let view = self.view();
        view.require_host_length("written")?;
        Error::check_length("the data to write to a buffer", view.len, data.len())?;
        view.allocation.write(view.bytes().start, bytemuck::cast_slice(data), patience).await
    }

    /// Sets every element to `value`, on the device.
    ///
    /// ```
    /// # let gpu = laneguard::Gpu::new()?;
    /// let mut values = gpu.zeroed::<f32>(3)?;
    /// values.fill(0.5)?;
    /// assert_eq!(values.read()?, [0.5; 3]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Only [those of the device](Error).
    pub fn fill(&mut self, value: T) -> Result<(), Error> {
        self.view().allocation.fill(self.view().bytes(), bytemuck::bytes_of(&value))
    }

    /// Replaces the elements with those of `source`, which must be as long, on the device.
    ///
    /// ```
    /// # let gpu = laneguard::Gpu::new()?;
    /// let (source, mut target) = (gpu.upload(&[1, 2])?, gpu.zeroed(3)?);
    /// target.slice_mut(1..)?.copy_from(&source)?;
    /// assert_eq!(target.read()?, [0, 1, 2]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Length`] if the lengths differ, [`Error::ForeignResource`] if `source` is another
    /// `Gpu`'s, [`Error::Aliased`] if both wrap one wgpu buffer, and [`Error::Unsupported`] if
    /// either is the items of an append buffer.
    pub fn copy_from(&mut self, source: &Self) -> Result<(), Error> {
        let (to, from) = (self.view(), source.view());
        to.require_host_length("copied to")?;
        from.require_host_length("copied")?;
        Error::check_length("the source of a copy", to.len, from.len)?;
        to.allocation.copy_from(to.bytes().start, &from.allocation, from.bytes())
    }

    /// A new buffer with a copy of the elements, made on the device.
    ///
    /// ```
    /// # let gpu = laneguard::Gpu::new()?;
    /// let mut values = gpu.upload(&[1, 2])?;
    /// let before = values.to_buffer()?;
    /// values.fill(0)?;
    /// assert_eq!(before.read()?, [1, 2]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`Gpu::zeroed`], and [`Error::Unsupported`] for the items of an append buffer.
    pub fn to_buffer(&self) -> Result<Buffer<T>, Error> {
        let mut copy = self.gpu().zeroed(self.len())?;
        copy.copy_from(self)?;
        Ok(copy)
    }

    /// The same bytes as elements of another type, which must have the same size.
    ///
    /// ```
    /// # let gpu = laneguard::Gpu::new()?;
    /// let floats = gpu.upload(&[1.0f32])?;
    /// assert_eq!(floats.cast::<u32>().read()?, [1.0f32.to_bits()]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    #[must_use]
    pub fn cast<U: Pod>(&self) -> &BufferSlice<U> {
        const { assert!(size_of::<T>() == size_of::<U>(), "the element types differ in size") };
        BufferSlice::from_held(&self.held)
    }

    /// [`cast`](Self::cast), for writing.
    #[must_use]
    pub fn cast_mut<U: Pod>(&mut self) -> &mut BufferSlice<U> {
        const { assert!(size_of::<T>() == size_of::<U>(), "the element types differ in size") };
        BufferSlice::from_held_mut(&mut self.held)
    }
}

impl<T> fmt::Debug for BufferSlice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let most = if self.view().counter.is_some() { "at most " } else { "" };
        write!(f, "[{}; {most}{}] on the device", std::any::type_name::<T>(), self.len())
    }
}

/// Makes a type with a `held` field stand for its `BufferSlice`.
macro_rules! derefs_to_slice {
    (shared $holder:ty) => {
        impl<T> Deref for $holder {
            type Target = BufferSlice<T>;

            fn deref(&self) -> &BufferSlice<T> {
                BufferSlice::from_held(&self.held)
            }
        }

        impl<T> fmt::Debug for $holder {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Debug::fmt(&**self, f)
            }
        }
    };
    (mut $holder:ty) => {
        derefs_to_slice!(shared $holder);

        impl<T> DerefMut for $holder {
            fn deref_mut(&mut self) -> &mut BufferSlice<T> {
                BufferSlice::from_held_mut(&mut self.held)
            }
        }
    };
}
pub(crate) use derefs_to_slice;

derefs_to_slice!(mut Buffer<T>);
derefs_to_slice!(shared BufferView<'_, T>);
derefs_to_slice!(mut BufferViewMut<'_, T>);
