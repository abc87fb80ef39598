//! Reading, writing and copying elements, whichever kind of buffer holds them.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;

use super::{Buffer, Held};
use crate::memory::{Inbox, View};
use crate::platform::block_on;
use crate::sync::Patience;
use crate::{Error, Gpu};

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

impl<T> BufferSlice<T> {
    pub(super) fn from_held(held: &Held<[()]>) -> &Self {
        // SAFETY: `Self` is a transparent wrapper of `Held<[()]>`, and the lifetime is kept.
        unsafe { &*(std::ptr::from_ref(held) as *const Self) }
    }

    pub(super) fn from_held_mut(held: &mut Held<[()]>) -> &mut Self {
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
}

impl<T: Pod> BufferSlice<T> {
    /// Waits for the queued work and returns the elements.
    ///
    /// # Errors
    ///
    /// The failure of a launch that the elements depend on, once. For an append buffer,
    /// [`Error::Overflow`]. For a wrapped buffer without `COPY_SRC`, [`Error::Unsupported`].
    pub fn read(&self) -> Result<Vec<T>, Error> {
        block_on("read_async", self.read_with(Patience::Block))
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
        block_on(
            "read_into_async",
            self.read_into_with(bytemuck::cast_slice_mut(into), Patience::Block),
        )
    }

    /// [`read_into`](Self::read_into), which never blocks.
    pub async fn read_into_async(&self, into: &mut [T]) -> Result<(), Error> {
        self.read_into_with(bytemuck::cast_slice_mut(into), Patience::Suspend).await
    }

    pub(crate) async fn read_with(&self, patience: Patience) -> Result<Vec<T>, Error> {
        let view = self.view();
        let len = view.current_len(patience).await?;
        view.allocation.read_vec(view.bytes().start, len, patience).await
    }

    pub(crate) async fn read_into_with(
        &self,
        into: &mut [u8],
        patience: Patience,
    ) -> Result<(), Error> {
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
        block_on("write_async", self.write_with(data, Patience::Block))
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
