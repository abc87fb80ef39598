//! Reductions and scans across a workgroup.

use super::Thread;

/// The body of a method that only a kernel can call.
#[track_caller]
pub(super) fn on_device<A, R>(_arguments: A) -> R {
    super::device_only("a collective operation")
}

/// Every thread of the workgroup must make the same call, and each call is a
/// [`shared_barrier`](Self::shared_barrier). Threads are taken in the order of
/// [`local_index`](Self::local_index). `combine` must be associative, and need not be commutative.
impl Thread {
    /// A [`barrier`](Self::barrier) that orders only `#[shared]` memory. In a kernel that writes a
    /// buffer on both sides of it, this saves a costly fence. The checker knows the difference.
    pub fn shared_barrier(self) {
        on_device(())
    }

    /// A [`broadcast`](Self::broadcast) that orders only `#[shared]` memory.
    #[must_use]
    pub fn shared_broadcast<T: Copy>(self, value: T) -> T {
        on_device(value)
    }

    /// All threads' values combined. It is uniform, so it may decide whether a barrier runs.
    #[must_use]
    pub fn reduce<T: Copy>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        on_device((value, combine))
    }

    /// The values of the threads up to and including this one, combined.
    #[must_use]
    pub fn inclusive_scan<T: Copy>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        on_device((value, combine))
    }

    /// The values of the threads before this one combined, or `identity` for thread 0, and then
    /// what [`reduce`](Self::reduce) gives.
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
    #[must_use]
    pub fn exclusive_sum(self, count: u32) -> (u32, u32) {
        on_device(count)
    }

    /// The greatest key, and the payload of the thread that has it. Both are uniform.
    ///
    /// The first thread wins a tie. A NaN wins only if all keys are NaN.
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
