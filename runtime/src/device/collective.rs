//! Reductions and scans across a workgroup.

use super::{Thread, on_device};

/// Every thread of the workgroup must make the same call, and each call is a
/// [`shared_barrier`](Self::shared_barrier). Threads are taken in the order of
/// [`local_index`](Self::local_index). `combine` must be associative, and need not be commutative.
impl Thread {
    /// A [`barrier`](Self::barrier) that orders only `#[shared]` memory. In a kernel that writes a
    /// buffer on both sides of it, this saves a costly fence. The checker knows the difference.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 2)]
    /// fn swap_pairs(t: Thread, values: &mut [u32]) {
    ///     #[shared]
    ///     let mut pair: [u32; 2];
    ///     pair[t.local_index()] = values[t.global_index()];
    ///     t.shared_barrier();
    ///     values[t.global_index()] = pair[1 - t.local_index()];
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let mut values = gpu.upload(&[1, 2, 3, 4])?;
    /// swap_pairs(gpu.workgroups(2), &mut values)?;
    /// assert_eq!(values.read()?, [2, 1, 4, 3]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    pub fn shared_barrier(self) {
        on_device(())
    }

    /// A [`broadcast`](Self::broadcast) that orders only `#[shared]` memory.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 4)]
    /// fn spread(t: Thread, values: &mut [u32]) {
    ///     let value = values[t.global_index()];
    ///     values[t.global_index()] = t.shared_broadcast(value);
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let mut values = gpu.upload(&[5, 6, 7, 8])?;
    /// spread(gpu.workgroups(1), &mut values)?;
    /// assert_eq!(values.read()?, [5, 5, 5, 5]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    #[must_use]
    pub fn shared_broadcast<T: Copy>(self, value: T) -> T {
        on_device(value)
    }

    /// All threads' values combined. It is uniform, so it may decide whether a barrier runs.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 8)]
    /// fn product(t: Thread, values: &mut [u32]) {
    ///     let value = values[t.global_index()];
    ///     values[t.global_index()] = t.reduce(value, |a, b| a * b);
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let mut values = gpu.upload(&[1, 2, 3, 4, 1, 1, 1, 5])?;
    /// product(gpu.workgroups(1), &mut values)?;
    /// assert_eq!(values.read()?, [120; 8]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    #[must_use]
    pub fn reduce<T: Copy>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        on_device((value, combine))
    }

    /// The values of the threads up to and including this one, combined.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 8)]
    /// fn best_so_far(t: Thread, values: &mut [u32]) {
    ///     let value = values[t.global_index()];
    ///     values[t.global_index()] = t.inclusive_scan(value, |a, b| a.max(b));
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let mut values = gpu.upload(&[3, 1, 4, 1, 5, 9, 2, 6])?;
    /// best_so_far(gpu.workgroups(1), &mut values)?;
    /// assert_eq!(values.read()?, [3, 3, 4, 4, 5, 9, 9, 9]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    #[must_use]
    pub fn inclusive_scan<T: Copy>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        on_device((value, combine))
    }

    /// The values of the threads before this one combined, or `identity` for thread 0, and then
    /// what [`reduce`](Self::reduce) gives.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 8)]
    /// fn powers(t: Thread, out: &mut [[u32; 2]]) {
    ///     let (before, total) = t.exclusive_scan(2u32, 1, |a, b| a * b);
    ///     out[t.global_index()] = [before, total];
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let mut out = gpu.zeroed(8)?;
    /// powers(gpu.workgroups(1), &mut out)?;
    /// assert_eq!(out.read()?[..4], [[1, 256], [2, 256], [4, 256], [8, 256]]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    #[must_use]
    pub fn exclusive_scan<T: Copy>(
        self,
        value: T,
        identity: T,
        combine: impl Fn(T, T) -> T,
    ) -> (T, T) {
        on_device((value, identity, combine))
    }

    /// `(offset, total)`: the sum of the counts before this thread's, and of all counts.
    ///
    /// The checker knows that the threads' ranges `offset..offset + count` do not overlap. It
    /// assumes that the total does not wrap.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 8, workgroups = 1)]
    /// fn repeat(t: Thread, counts: &[u32], out: &mut [u32]) {
    ///     let count = counts[t.local_index()];
    ///     let (offset, _total) = t.exclusive_sum(count);
    ///     for k in 0..count {
    ///         out[(offset + k) as usize] = t.local_index() as u32;
    ///     }
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let mut out = gpu.zeroed(6)?;
    /// repeat(gpu.workgroups(1), &gpu.upload(&[1, 2, 0, 2, 0, 0, 0, 1])?, &mut out)?;
    /// assert_eq!(out.read()?, [0, 1, 1, 3, 3, 7]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    #[must_use]
    pub fn exclusive_sum(self, count: u32) -> (u32, u32) {
        on_device(count)
    }

    /// The greatest key, and the payload of the thread that has it. Both are uniform.
    ///
    /// The first thread wins a tie. A NaN wins only if all keys are NaN.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 8, workgroups = 1)]
    /// fn extremes(t: Thread, scores: &[f32], places: &mut [u32]) {
    ///     let (score, me) = (scores[t.local_index()], t.local_index() as u32);
    ///     let (_, best) = t.argmax(score, me);
    ///     let (_, worst) = t.argmin(score, me);
    ///     if me == 0 {
    ///         (places[0], places[1]) = (best, worst);
    ///     }
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let mut places = gpu.zeroed(2)?;
    /// let scores = gpu.upload(&[0.5, 2.0, 2.0, -1.0, 0.0, 1.5, f32::NAN, 1.0])?;
    /// extremes(gpu.workgroups(1), &scores, &mut places)?;
    /// assert_eq!(places.read()?, [1, 3]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    #[must_use]
    pub fn argmax<K: Copy + PartialOrd, P: Copy>(self, key: K, payload: P) -> (K, P) {
        on_device((key, payload))
    }

    /// [`argmax`](Self::argmax), for the least key.
    #[must_use]
    pub fn argmin<K: Copy + PartialOrd, P: Copy>(self, key: K, payload: P) -> (K, P) {
        on_device((key, payload))
    }
}
