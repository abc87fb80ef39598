//! Borrowed parts of a buffer.

use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};

use bytemuck::Pod;

use super::{BufferSlice, Held, derefs_to_slice};
use crate::Error;
use crate::memory::{Counter, View};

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

derefs_to_slice!(shared BufferView<'_, T>);
derefs_to_slice!(mut BufferViewMut<'_, T>);

pub(crate) fn range_within(
    range: impl RangeBounds<usize>,
    len: usize,
) -> Result<Range<usize>, Error> {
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
    if start > end || end > len { Err(Error::Range { start, end, len }) } else { Ok(start..end) }
}

impl<T> BufferSlice<T> {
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

    /// The elements before `middle` and those from it on, as two views that one launch may take.
    ///
    /// A device cannot bind one buffer for reading and for writing at once. So such a launch works on
    /// a copy of one of the views, and cannot be [recorded](crate::Grid::record).
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 2)]
    /// fn halve(t: Thread, fine: &[u32], coarse: &mut [u32]) {
    ///     let i = t.global_index();
    ///     coarse[i] = fine[2 * i] + fine[2 * i + 1];
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let mut pyramid = gpu.upload(&[1, 2, 3, 4, 0, 0])?;
    /// let (fine, mut coarse) = pyramid.split_at_mut(4)?;
    /// halve(gpu.threads(2), &fine, &mut coarse)?;
    /// assert_eq!(pyramid.read()?, [1, 2, 3, 4, 3, 7]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`slice`](Self::slice).
    pub fn split_at_mut(
        &mut self,
        middle: usize,
    ) -> Result<(BufferViewMut<'_, T>, BufferViewMut<'_, T>), Error> {
        let view = |held| BufferViewMut { borrow: PhantomData, held };
        Ok((view(self.narrow(..middle)?), view(self.narrow(middle..)?)))
    }

    /// The same bytes as elements of another type, such as `f32` as `[f32; 4]` or as `Vec4`. A
    /// kernel reads and writes each of those in one access.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// let gpu = Gpu::new()?;
    /// let numbers = gpu.upload(&[0u32, 1, 2, 3, 4, 5, 6, 7])?;
    /// assert_eq!(numbers.view_as::<[u32; 4]>()?.read()?, [[0, 1, 2, 3], [4, 5, 6, 7]]);
    /// assert!(numbers.slice(..6)?.view_as::<[u32; 4]>().is_err());
    /// assert!(numbers.slice(1..5)?.view_as::<[u32; 4]>().is_err());
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Misaligned`] unless both the length and the distance from the start of the buffer
    /// are whole numbers of the new elements. [`Error::Unsupported`] for a list whose length only
    /// the device knows.
    pub fn view_as<U: Pod>(&self) -> Result<BufferView<'_, U>, Error>
    where
        T: Pod,
    {
        Ok(BufferView { borrow: PhantomData, held: self.regroup::<U>()? })
    }

    /// [`view_as`](Self::view_as), for writing.
    ///
    /// # Errors
    ///
    /// As for [`view_as`](Self::view_as).
    pub fn view_as_mut<U: Pod>(&mut self) -> Result<BufferViewMut<'_, U>, Error>
    where
        T: Pod,
    {
        Ok(BufferViewMut { borrow: PhantomData, held: self.regroup::<U>()? })
    }

    fn regroup<U>(&self) -> Result<Held, Error> {
        const { assert!(size_of::<U>() > 0, "the new element type has no size") };
        let (view, element_size) = (self.view(), size_of::<U>());
        view.require_host_length("viewed as other elements")?;
        let [offset, bytes] = [view.start, view.len].map(|count| count * view.element_size);
        if offset % element_size != 0 || bytes % element_size != 0 {
            return Err(Error::Misaligned { offset, bytes, element_size });
        }
        Ok(Held::new(View {
            element_size,
            start: offset / element_size,
            len: bytes / element_size,
            ..view.clone()
        }))
    }

    fn narrow(&self, range: impl RangeBounds<usize>) -> Result<Held, Error> {
        let view = self.view();
        view.require_host_length("sliced")?;
        let range = range_within(range, view.len)?;
        Ok(Held::new(View { start: view.start + range.start, len: range.len(), ..view.clone() }))
    }

    /// The first `count[0]` elements, as the device finds that number when it gets there.
    #[doc(hidden)]
    pub fn with_device_len<'a>(
        &'a self,
        count: &'a BufferSlice<u32>,
    ) -> Result<BufferView<'a, T>, Error> {
        Ok(BufferView { borrow: PhantomData, held: self.counted_by(count)? })
    }

    fn counted_by(&self, count: &BufferSlice<u32>) -> Result<Held, Error> {
        let (subject, count) = ("the buffer that holds a length", count.view());
        self.gpu().check_owns(&count.allocation, subject)?;
        Error::check_length(subject, 1, count.len)?;
        let counter = Counter::at(&count.allocation, count.bytes().start);
        Ok(Held::new(View { counter: Some(counter), ..self.view().clone() }))
    }
}
