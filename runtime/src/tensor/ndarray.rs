//! Conversions to and from `ndarray`.

use bytemuck::Pod;
use ndarray::{Array, ArrayRef, Dim, Dimension, IntoDimension};

use super::TensorView;
use super::axes::refuse;
use crate::{Buffer, Error, Gpu};

impl Gpu {
    /// A buffer with an array's elements, the last axis fastest, whatever the array's own strides.
    /// It needs the `ndarray` feature.
    ///
    /// ```
    /// let gpu = laneguard::Gpu::new()?;
    /// let array = ndarray::array![[1, 2, 3], [4, 5, 6]];
    /// let buffer = gpu.upload_ndarray(&array.t())?;
    /// assert_eq!(buffer.read()?, [1, 4, 2, 5, 3, 6]);
    /// assert_eq!(buffer.tensor([3, 2])?.to_ndarray()?, array.t());
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`upload`](Self::upload).
    pub fn upload_ndarray<T: Pod, D: Dimension>(
        &self,
        array: &ArrayRef<T, D>,
    ) -> Result<Buffer<T>, Error> {
        match array.as_slice() {
            Some(elements) => self.upload(elements),
            None => self.upload(&Vec::from_iter(array.iter().copied())),
        }
    }
}

impl<T: Pod, const N: usize> TensorView<'_, T, N>
where
    [usize; N]: IntoDimension<Dim = Dim<[usize; N]>>,
    Dim<[usize; N]>: Dimension,
{
    /// [`read`](Self::read), as an array of the same shape. It needs the `ndarray` feature, and
    /// [`Gpu::upload_ndarray`] has an example.
    ///
    /// # Errors
    ///
    /// As for [`read`](Self::read).
    pub fn to_ndarray(&self) -> Result<Array<T, Dim<[usize; N]>>, Error> {
        Array::from_shape_vec(self.shape(), self.read()?).map_err(|error| refuse(error.to_string()))
    }
}
