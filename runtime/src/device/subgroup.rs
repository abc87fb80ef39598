//! Operations across the lanes of a subgroup.

use super::Thread;

/// A number that a subgroup can add up: `u32`, `i32`, `usize` or `f32`. It is sealed.
///
/// [`Thread::subgroup_sum`] has an example.
pub trait SubgroupNumber: Copy + sealed::Sealed {}

/// An integer whose bits a subgroup can combine: `u32`, `i32` or `usize`. It is sealed.
///
/// [`Thread::subgroup_and`] has an example.
pub trait SubgroupInt: SubgroupNumber {}

mod sealed {
    pub trait Sealed {}
}

macro_rules! implement {
    ($name:path: $($number:ty),*) => { $(impl $name for $number {})* };
}

implement!(sealed::Sealed: u32, i32, usize, f32);
implement!(SubgroupNumber: u32, i32, usize, f32);
implement!(SubgroupInt: u32, i32, usize);

/// A subgroup (a warp, or wave) is a part of a workgroup whose threads, its lanes, exchange values
/// without memory.
///
/// These need a device with subgroups, unless they are behind
/// [`has_subgroups`](Self::has_subgroups). All lanes of a subgroup must reach an operation, but
/// other subgroups need not: it may stand under `if t.subgroup_index() == 0`.
impl Thread {
    /// Whether the device has subgroups.
    ///
    /// A kernel that asks is compiled, and checked, once for each answer, so the branch costs nothing
    /// and the kernel runs on every device.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 64)]
    /// fn count(t: Thread, total: &AtomicU32) {
    ///     if t.has_subgroups() {
    ///         let lanes = t.subgroup_sum(1u32);
    ///         if t.lane_index() == 0 {
    ///             total.fetch_add(lanes);
    ///         }
    ///     } else {
    ///         total.fetch_add(1);
    ///     }
    /// }
    ///
    /// for gpu in [Gpu::new()?, Gpu::builder().without(laneguard::Feature::Subgroups).build()?] {
    ///     let mut total = gpu.zeroed::<u32>(1)?;
    ///     count(gpu.threads(64), &mut total)?;
    ///     assert_eq!(total.read()?, [64]);
    /// }
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    pub fn has_subgroups(self) -> bool {
        match self.on_host {}
    }

    /// Whether the device has subgroups, and they are consecutive runs of `local_index`.
    #[doc(hidden)]
    pub fn has_ordered_subgroups(self) -> bool {
        match self.on_host {}
    }

    /// The number of lanes in a subgroup, which the device chooses.
    pub fn subgroup_size(self) -> usize {
        match self.on_host {}
    }

    /// The number of subgroups in a workgroup.
    pub fn subgroup_count(self) -> usize {
        match self.on_host {}
    }

    /// This subgroup's place in its workgroup.
    pub fn subgroup_index(self) -> usize {
        match self.on_host {}
    }

    /// This thread's place in its subgroup.
    pub fn lane_index(self) -> usize {
        match self.on_host {}
    }

    /// A bit for each lane whose `condition` holds: lane `i` has bit `i % 32` of word `i / 32`.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 4)]
    /// fn vote(t: Thread, out: &mut [[u32; 3]]) {
    ///     let odd = t.lane_index() % 2 == 1;
    ///     let (all, any) = (t.subgroup_all(odd), t.subgroup_any(odd));
    ///     out[t.global_index()] = [t.subgroup_ballot(odd)[0], all as u32, any as u32];
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// # if !gpu.has(laneguard::Feature::Subgroups) { return Ok(()) }
    /// let mut out = gpu.zeroed(4)?;
    /// vote(gpu.workgroups(1), &mut out)?;
    /// assert_eq!(out.read()?, [[0b1010, 0, 1]; 4]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    #[must_use]
    pub fn subgroup_ballot(self, condition: bool) -> [u32; 4] {
        let _ = condition;
        match self.on_host {}
    }

    /// Whether `condition` holds in every lane.
    #[must_use]
    pub fn subgroup_all(self, condition: bool) -> bool {
        let _ = condition;
        match self.on_host {}
    }

    /// Whether `condition` holds in some lane.
    #[must_use]
    pub fn subgroup_any(self, condition: bool) -> bool {
        let _ = condition;
        match self.on_host {}
    }

    /// The sum of the lanes' values.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 4)]
    /// fn summarise(t: Thread, out: &mut [[u32; 4]]) {
    ///     let n = t.lane_index() as u32 + 1;
    ///     out[t.global_index()] =
    ///         [t.subgroup_sum(n), t.subgroup_product(n), t.subgroup_min(n), t.subgroup_max(n)];
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// # if !gpu.has(laneguard::Feature::Subgroups) { return Ok(()) }
    /// let mut out = gpu.zeroed(4)?;
    /// summarise(gpu.workgroups(1), &mut out)?;
    /// assert_eq!(out.read()?, [[10, 24, 1, 4]; 4]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    #[must_use]
    pub fn subgroup_sum<T: SubgroupNumber>(self, value: T) -> T {
        let _ = value;
        match self.on_host {}
    }

    /// The product of the lanes' values.
    #[must_use]
    pub fn subgroup_product<T: SubgroupNumber>(self, value: T) -> T {
        let _ = value;
        match self.on_host {}
    }

    /// The least of the lanes' values.
    #[must_use]
    pub fn subgroup_min<T: SubgroupNumber>(self, value: T) -> T {
        let _ = value;
        match self.on_host {}
    }

    /// The greatest of the lanes' values.
    #[must_use]
    pub fn subgroup_max<T: SubgroupNumber>(self, value: T) -> T {
        let _ = value;
        match self.on_host {}
    }

    /// The bits that every lane's value has.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 4)]
    /// fn merge(t: Thread, out: &mut [[u32; 3]]) {
    ///     let n = 0b10000u32 | 1 << t.lane_index();
    ///     out[t.global_index()] = [t.subgroup_and(n), t.subgroup_or(n), t.subgroup_xor(n)];
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// # if !gpu.has(laneguard::Feature::Subgroups) { return Ok(()) }
    /// let mut out = gpu.zeroed(4)?;
    /// merge(gpu.workgroups(1), &mut out)?;
    /// assert_eq!(out.read()?, [[0b10000, 0b11111, 0b01111]; 4]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    #[must_use]
    pub fn subgroup_and<T: SubgroupInt>(self, value: T) -> T {
        let _ = value;
        match self.on_host {}
    }

    /// The bits that some lane's value has.
    #[must_use]
    pub fn subgroup_or<T: SubgroupInt>(self, value: T) -> T {
        let _ = value;
        match self.on_host {}
    }

    /// The exclusive or of the lanes' values.
    #[must_use]
    pub fn subgroup_xor<T: SubgroupInt>(self, value: T) -> T {
        let _ = value;
        match self.on_host {}
    }

    /// The sum of the values of this lane and those before it.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 4)]
    /// fn running(t: Thread, out: &mut [[u32; 2]]) {
    ///     let n = t.lane_index() as u32 + 1;
    ///     out[t.global_index()] = [t.subgroup_exclusive_sum(n), t.subgroup_inclusive_sum(n)];
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// # if !gpu.has(laneguard::Feature::Subgroups) { return Ok(()) }
    /// let mut out = gpu.zeroed(4)?;
    /// running(gpu.workgroups(1), &mut out)?;
    /// assert_eq!(out.read()?, [[0, 1], [1, 3], [3, 6], [6, 10]]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    #[must_use]
    pub fn subgroup_inclusive_sum<T: SubgroupNumber>(self, value: T) -> T {
        let _ = value;
        match self.on_host {}
    }

    /// The sum of the values of the lanes before this one.
    #[must_use]
    pub fn subgroup_exclusive_sum<T: SubgroupNumber>(self, value: T) -> T {
        let _ = value;
        match self.on_host {}
    }

    /// The first lane's value.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 4)]
    /// fn spread(t: Thread, values: &mut [u32]) {
    ///     let value = values[t.global_index()];
    ///     values[t.global_index()] = t.subgroup_broadcast_first(value);
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// # if !gpu.has(laneguard::Feature::Subgroups) { return Ok(()) }
    /// let mut values = gpu.upload(&[5, 6, 7, 8])?;
    /// spread(gpu.workgroups(1), &mut values)?;
    /// assert_eq!(values.read()?, [5, 5, 5, 5]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    #[must_use]
    pub fn subgroup_broadcast_first<T: Copy>(self, value: T) -> T {
        let _ = value;
        match self.on_host {}
    }

    /// The value of lane `lane`. It is unspecified if there is no such lane.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 4)]
    /// fn reverse(t: Thread, values: &mut [u32]) {
    ///     let value = values[t.global_index()];
    ///     values[t.global_index()] = t.subgroup_shuffle(value, 3 - t.lane_index());
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// # if !gpu.has(laneguard::Feature::Subgroups) { return Ok(()) }
    /// let mut values = gpu.upload(&[5, 6, 7, 8])?;
    /// reverse(gpu.workgroups(1), &mut values)?;
    /// assert_eq!(values.read()?, [8, 7, 6, 5]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    #[must_use]
    pub fn subgroup_shuffle<T: Copy>(self, value: T, lane: usize) -> T {
        let _ = (value, lane);
        match self.on_host {}
    }

    /// The value of lane `lane_index() - distance`, for a `distance` that all lanes share. It is
    /// unspecified if there is no such lane.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 4)]
    /// fn neighbours(t: Thread, out: &mut [[u32; 2]]) {
    ///     let n = 10 + t.lane_index() as u32;
    ///     out[t.global_index()] = [t.subgroup_shuffle_up(n, 1), t.subgroup_shuffle_down(n, 1)];
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// # if !gpu.has(laneguard::Feature::Subgroups) { return Ok(()) }
    /// let mut out = gpu.zeroed(4)?;
    /// neighbours(gpu.workgroups(1), &mut out)?;
    /// assert_eq!(out.read()?[1..3], [[10, 12], [11, 13]]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    #[must_use]
    pub fn subgroup_shuffle_up<T: Copy>(self, value: T, distance: usize) -> T {
        let _ = (value, distance);
        match self.on_host {}
    }

    /// The value of lane `lane_index() + distance`, for a `distance` that all lanes share. It is
    /// unspecified if there is no such lane.
    #[must_use]
    pub fn subgroup_shuffle_down<T: Copy>(self, value: T, distance: usize) -> T {
        let _ = (value, distance);
        match self.on_host {}
    }

    /// The value of lane `lane_index() ^ mask`, for a `mask` that all lanes share. It is unspecified
    /// if there is no such lane.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 4)]
    /// fn swap_pairs(t: Thread, values: &mut [u32]) {
    ///     let value = values[t.global_index()];
    ///     values[t.global_index()] = t.subgroup_shuffle_xor(value, 1);
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// # if !gpu.has(laneguard::Feature::Subgroups) { return Ok(()) }
    /// let mut values = gpu.upload(&[5, 6, 7, 8])?;
    /// swap_pairs(gpu.workgroups(1), &mut values)?;
    /// assert_eq!(values.read()?, [6, 5, 8, 7]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    #[must_use]
    pub fn subgroup_shuffle_xor<T: Copy>(self, value: T, mask: usize) -> T {
        let _ = (value, mask);
        match self.on_host {}
    }
}
