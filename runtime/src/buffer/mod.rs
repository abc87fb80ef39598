//! Typed buffers, and how to make them. Each kind stands for a [`BufferSlice`].

mod append;
#[cfg(feature = "algo")]
mod handles;
mod slice;
mod view;

use std::marker::PhantomData;

use bytemuck::Pod;

pub use append::AppendBuffer;
pub use slice::BufferSlice;
pub(crate) use view::range_within;
pub use view::{BufferView, BufferViewMut};

use crate::memory::{Allocation, Request, Storage, View};
use crate::{Error, Gpu};

/// A view with a tail. With an empty slice for a tail it is unsized, so `mem::swap` cannot move it
/// out from under the borrow that guards it.
struct Held<Tail: ?Sized = [(); 0]> {
    view: View,
    _tail: Tail,
}

impl Held {
    fn new(view: View) -> Self {
        Self { view, _tail: [] }
    }
}

/// Makes a type with a `held` field stand for its `BufferSlice`.
macro_rules! derefs_to_slice {
    (shared $holder:ty) => {
        impl<T> std::ops::Deref for $holder {
            type Target = BufferSlice<T>;

            fn deref(&self) -> &BufferSlice<T> {
                BufferSlice::from_held(&self.held)
            }
        }

        impl<T> std::fmt::Debug for $holder {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Debug::fmt(&**self, f)
            }
        }
    };
    (mut $holder:ty) => {
        derefs_to_slice!(shared $holder);

        impl<T> std::ops::DerefMut for $holder {
            fn deref_mut(&mut self) -> &mut BufferSlice<T> {
                BufferSlice::from_held_mut(&mut self.held)
            }
        }
    };
}
use derefs_to_slice;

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

derefs_to_slice!(mut Buffer<T>);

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
    pub(crate) fn new(view: View) -> Self {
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
