//! A kernel's side of an append buffer.

use std::convert::Infallible;
use std::fmt;
use std::marker::PhantomData;

use super::{Thread, on_device};

/// A kernel's view of an [`AppendBuffer`](crate::AppendBuffer): a list that any thread may push to.
///
/// ```
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = 64)]
/// fn keep_odd(t: Thread, input: &[u32], odd: &Append<u32>) {
///     if let Some(&value) = input.get(t.global_index()) {
///         if value % 2 == 1 {
///             odd.push(value);
///         }
///     }
/// }
///
/// # fn main() -> Result<(), laneguard::Error> {
/// let gpu = Gpu::new()?;
/// let input = gpu.upload(&[1u32, 2, 3, 4])?;
/// let mut odd = gpu.append_buffer::<u32>(4)?;
/// keep_odd(gpu.threads(input.len()), &input, &mut odd)?;
/// let mut found = odd.read()?;
/// found.sort();
/// assert_eq!(found, [1, 3]);
/// # Ok(())
/// # }
/// ```
pub struct Append<T> {
    on_host: Infallible,
    item: PhantomData<fn(T)>,
}

impl<T> Append<T> {
    /// Adds `item` to the list. The order of the items is not fixed.
    ///
    /// If the list is full the item is dropped, and reading the list gives
    /// [`Error::Overflow`](crate::Error::Overflow).
    pub fn push(&self, item: T) {
        let _ = item;
        match self.on_host {}
    }
}

impl<T> fmt::Debug for Append<T> {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.on_host {}
    }
}

/// The order of the items is not defined. Those that do not fit are counted, so the host gets
/// [`Error::Overflow`](crate::Error::Overflow) with the capacity needed.
impl<T: Copy> Append<T> {
    /// Adds `item(0)` to `item(count - 1)`, side by side, with one atomic operation a workgroup.
    ///
    /// Every thread of the workgroup must make the call, each with its own `count`. If the counts
    /// add up to 2^31 or more, which no list can hold, it overflows and `item` is not called.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 8)]
    /// fn expand(t: Thread, list: &Append<u32>) {
    ///     let i = t.global_index();
    ///     list.push_each(t, i % 3, |k| (10 * i + k) as u32);
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let mut list = gpu.append_buffer::<u32>(8)?;
    /// expand(gpu.threads(8), &mut list)?;
    /// let mut items = list.read()?;
    /// items.sort();
    /// assert_eq!(items, [10, 20, 21, 40, 50, 51, 70]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    pub fn push_each(&self, t: Thread, count: usize, item: impl FnMut(usize) -> T) {
        on_device((t, count, item))
    }

    /// Adds the items that are `Some`, with one atomic operation a workgroup. This is the fastest
    /// form.
    ///
    /// Every thread of the workgroup must make the call.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 8)]
    /// fn offer(t: Thread, list: &Append<u32>) {
    ///     let i = t.global_index() as u32;
    ///     list.push_some(t, [(i < 2).then_some(100 + i), (i % 2 == 1).then_some(i)]);
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let mut list = gpu.append_buffer::<u32>(8)?;
    /// offer(gpu.threads(8), &mut list)?;
    /// let mut items = list.read()?;
    /// items.sort();
    /// assert_eq!(items, [1, 3, 5, 7, 100, 101]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    pub fn push_some<const N: usize>(&self, t: Thread, items: [Option<T>; N]) {
        on_device((t, items))
    }

    /// Writes a slot, if it exists. The checker takes it on trust that no other thread does.
    #[doc(hidden)]
    pub fn set_slot(&self, slot: u32, item: T) {
        on_device((slot, item))
    }

    /// Sets the number of items, in place of pushing them.
    #[doc(hidden)]
    pub fn set_count(&self, count: u32) {
        on_device(count)
    }
}
