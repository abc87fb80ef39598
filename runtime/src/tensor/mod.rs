//! The host's side of a tensor: a view of a buffer through a shape and strides.

mod axes;
#[cfg(feature = "ndarray")]
mod ndarray;

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, RangeBounds};

use bytemuck::Pod;

use self::axes::{Axes, refuse};
use crate::buffer::range_within;
use crate::launch::{Launch, Resource};
use crate::memory::View;
use crate::platform::block_on;
use crate::sync::Patience;
use crate::{BufferSlice, Error};

/// A buffer seen as a [`Tensor`](crate::Tensor), from [`BufferSlice::tensor`]. Pass `&view` to a
/// kernel. Making one, or changing its axes, moves no data.
///
/// ```
/// # let gpu = laneguard::Gpu::new()?;
/// let buffer = gpu.upload(&[0, 1, 2, 10, 11, 12])?;
/// let matrix = buffer.tensor([2, 3])?;
/// assert_eq!(matrix.permute([1, 0])?.read()?, [0, 10, 1, 11, 2, 12]);
/// assert_eq!(matrix.narrow(1, 1..)?.read()?, [1, 2, 11, 12]);
/// // A stride of 0 repeats a row.
/// assert_eq!(buffer.tensor_strided([2, 2], [0, 1])?.read()?, [0, 1, 0, 1]);
/// # Ok::<(), laneguard::Error>(())
/// ```
pub struct TensorView<'a, T, const N: usize> {
    borrow: PhantomData<&'a BufferSlice<T>>,
    /// From the first element to the last.
    view: View,
    axes: Axes<N>,
}

/// A [`TensorView`] that can be written, from [`BufferSlice::tensor_mut`]. Pass `&mut view` to a
/// kernel. No two of its indices name one element.
///
/// ```
/// # let gpu = laneguard::Gpu::new()?;
/// let mut image = gpu.zeroed::<f32>(480 * 640)?;
/// let inside = image.tensor_mut([480, 640])?.narrow(0, 1..479)?.narrow(1, 1..639)?;
/// assert_eq!((inside.shape(), inside.strides()), ([478, 638], [640, 1]));
/// assert!(image.tensor_strided_mut([480, 640], [639, 1]).is_err());
/// # Ok::<(), laneguard::Error>(())
/// ```
#[derive(Debug)]
pub struct TensorViewMut<'a, T, const N: usize>(TensorView<'a, T, N>);

impl<T> BufferSlice<T> {
    /// All the elements as a tensor, with the last axis fastest.
    ///
    /// # Errors
    ///
    /// [`Error::Length`] unless the shape has just as many elements, and [`Error::Unsupported`] for the
    /// items of an append buffer.
    pub fn tensor<const N: usize>(&self, shape: [usize; N]) -> Result<TensorView<'_, T, N>, Error> {
        let axes = Axes::dense(shape);
        Error::check_length(format_args!("a buffer of shape {shape:?}"), axes.span(), self.len())?;
        self.tensor_strided(shape, axes.strides)
    }

    /// [`tensor`](Self::tensor), for writing.
    ///
    /// # Errors
    ///
    /// As for [`tensor`](Self::tensor).
    pub fn tensor_mut<const N: usize>(
        &mut self,
        shape: [usize; N],
    ) -> Result<TensorViewMut<'_, T, N>, Error> {
        self.tensor(shape).map(TensorViewMut)
    }

    /// A tensor that starts at element 0, and steps this many elements along each axis. To start
    /// elsewhere, [`slice`](Self::slice) the buffer first.
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if it reaches past the end, and [`Error::Unsupported`] for the items of an
    /// append buffer.
    pub fn tensor_strided<const N: usize>(
        &self,
        shape: [usize; N],
        strides: [usize; N],
    ) -> Result<TensorView<'_, T, N>, Error> {
        self.view().require_host_length("viewed as a tensor")?;
        let (axes, len) = (Axes { shape, strides }, self.len());
        if axes.span() > len {
            return Err(refuse(format!(
                "the shape {shape:?} with strides {strides:?} needs {} elements, but the buffer has {len}",
                axes.span()
            )));
        }
        Ok(TensorView {
            borrow: PhantomData,
            view: View { len: axes.span(), ..self.view().clone() },
            axes,
        })
    }

    /// [`tensor_strided`](Self::tensor_strided), for writing.
    ///
    /// # Errors
    ///
    /// As there, and [`Error::Shape`] unless each stride steps over all that the smaller ones reach.
    pub fn tensor_strided_mut<const N: usize>(
        &mut self,
        shape: [usize; N],
        strides: [usize; N],
    ) -> Result<TensorViewMut<'_, T, N>, Error> {
        let tensor = self.tensor_strided(shape, strides)?;
        if !tensor.axes.are_nested() {
            return Err(refuse(format!(
                "the axes of the shape {shape:?} overlap with strides {strides:?}, so it cannot be written"
            )));
        }
        Ok(TensorViewMut(tensor))
    }
}

impl<T, const N: usize> TensorView<'_, T, N> {
    /// The length of each axis.
    #[must_use]
    pub fn shape(&self) -> [usize; N] {
        self.axes.shape
    }

    /// How many elements of the buffer one step along each axis is.
    #[must_use]
    pub fn strides(&self) -> [usize; N] {
        self.axes.strides
    }

    /// The same elements, with axis `order[k]` of this tensor as axis `k`.
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] unless `order` names each axis once.
    pub fn permute(&self, order: [usize; N]) -> Result<Self, Error> {
        Ok(Self { axes: self.axes.permute(order)?, ..self.clone() })
    }

    /// The elements whose index along an axis is in a range. That axis then counts from its start.
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if there is no such axis, and [`Error::Range`] if the range is not within it.
    pub fn narrow(&self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self, Error> {
        let (axes, skipped) = self.axes.narrow(axis, range_within(range, self.axes.length(axis)?)?);
        let view = View { start: self.view.start + skipped, len: axes.span(), ..self.view.clone() };
        Ok(Self { borrow: PhantomData, view, axes })
    }

    /// Waits for the work that writes the buffer, and returns the elements with the last axis fastest.
    ///
    /// # Errors
    ///
    /// As for [`BufferSlice::read`].
    pub fn read(&self) -> Result<Vec<T>, Error>
    where
        T: Pod,
    {
        block_on("read_async", self.read_with(Patience::Block))
    }

    /// [`read`](Self::read), without blocking.
    ///
    /// # Errors
    ///
    /// As for [`BufferSlice::read`].
    pub async fn read_async(&self) -> Result<Vec<T>, Error>
    where
        T: Pod,
    {
        self.read_with(Patience::Suspend).await
    }

    async fn read_with(&self, patience: Patience) -> Result<Vec<T>, Error>
    where
        T: Pod,
    {
        let View { allocation, len, .. } = &self.view;
        let span: Vec<T> = allocation.read_vec(self.view.bytes().start, *len, patience).await?;
        if self.strides() == Axes::dense(self.shape()).strides {
            return Ok(span);
        }
        Ok(self.axes.positions().map(|at| span[at]).collect())
    }
}

impl<T, const N: usize> TensorViewMut<'_, T, N> {
    /// As [`TensorView::permute`].
    ///
    /// # Errors
    ///
    /// As there.
    pub fn permute(self, order: [usize; N]) -> Result<Self, Error> {
        self.0.permute(order).map(Self)
    }

    /// As [`TensorView::narrow`].
    ///
    /// # Errors
    ///
    /// As there.
    pub fn narrow(self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self, Error> {
        self.0.narrow(axis, range).map(Self)
    }

    /// The same view for a while, so that it can be permuted or narrowed and then used again.
    pub fn reborrow(&mut self) -> TensorViewMut<'_, T, N> {
        TensorViewMut(self.0.clone())
    }
}

impl<'a, T, const N: usize> Deref for TensorViewMut<'a, T, N> {
    type Target = TensorView<'a, T, N>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T, const N: usize> Clone for TensorView<'_, T, N> {
    fn clone(&self) -> Self {
        Self { view: self.view.clone(), ..*self }
    }
}

impl<T, const N: usize> fmt::Debug for TensorView<'_, T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (element, Axes { shape, strides }) = (std::any::type_name::<T>(), self.axes);
        write!(f, "Tensor<{element}, {N}> of shape {shape:?} and strides {strides:?}")
    }
}

#[doc(hidden)]
impl<'a, T, const N: usize> Resource<'a> for &'a TensorView<'_, T, N> {
    fn pass_to(self, launch: &mut Launch<'a>) {
        launch.tensor(&self.view, &self.axes.shape, &self.axes.strides, false);
    }
}

#[doc(hidden)]
impl<'a, T, const N: usize> Resource<'a> for &'a mut TensorViewMut<'_, T, N> {
    fn pass_to(self, launch: &mut Launch<'a>) {
        launch.tensor(&self.0.view, &self.0.axes.shape, &self.0.axes.strides, true);
    }
}
