//! A kernel's side of a tensor.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::device_only;

/// A buffer with `N` axes, as a kernel's parameter. The host passes a
/// [`TensorView`](crate::TensorView), or a [`TensorViewMut`](crate::TensorViewMut) if the kernel
/// can change it.
///
/// `a[[y, x]]` checks each index against the length of its own axis, so a missing guard is a panic and
/// never an access to the next row. The checker knows that different indices are different elements.
///
/// ```
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = (8, 8))]
/// fn copy(t: Thread, from: &Tensor<u32, 2>, to: &mut Tensor<u32, 2>) {
///     let Dim3 { x, y, .. } = t.global_id();
///     if let Some(element) = to.get_mut([y, x]) {
///         *element = from[[y, x]];
///     }
/// }
///
/// let gpu = Gpu::new()?;
/// let (wide, mut tall) = (gpu.upload(&[1, 2, 3, 4, 5, 6])?, gpu.zeroed(6)?);
/// let transposed = wide.tensor([2, 3])?.permute([1, 0])?;
/// copy(gpu.threads((2, 3)), &transposed, &mut tall.tensor_mut([3, 2])?)?;
/// assert_eq!(tall.read()?, [1, 4, 2, 5, 3, 6]);
/// # Ok::<(), laneguard::Error>(())
/// ```
#[derive(Debug)]
pub struct Tensor<T, const N: usize> {
    elements: PhantomData<T>,
}

impl<T, const N: usize> Tensor<T, N> {
    /// The length of each axis.
    #[must_use]
    pub fn shape(&self) -> [usize; N] {
        device_only("`Tensor`")
    }

    /// Whether each index is below the length of its axis.
    #[must_use]
    pub fn contains(&self, index: [usize; N]) -> bool {
        index.iter().zip(self.shape()).all(|(&at, length)| at < length)
    }

    /// An element, unless an index is past the end of its axis.
    #[must_use]
    pub fn get(&self, index: [usize; N]) -> Option<&T> {
        self.contains(index).then(|| &self[index])
    }

    /// [`get`](Self::get), for writing.
    #[must_use]
    pub fn get_mut(&mut self, index: [usize; N]) -> Option<&mut T> {
        self.contains(index).then(|| &mut self[index])
    }
}

impl<T, const N: usize> Index<[usize; N]> for Tensor<T, N> {
    type Output = T;

    fn index(&self, _: [usize; N]) -> &T {
        device_only("`Tensor`")
    }
}

impl<T, const N: usize> IndexMut<[usize; N]> for Tensor<T, N> {
    fn index_mut(&mut self, _: [usize; N]) -> &mut T {
        device_only("`Tensor`")
    }
}
