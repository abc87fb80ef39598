use std::convert::Infallible;
use std::fmt;
use std::marker::PhantomData;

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
