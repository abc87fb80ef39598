use super::Thread;

/// A number that a subgroup can add up: `u32`, `i32`, `usize` or `f32`. It is sealed.
pub trait SubgroupNumber: Copy + sealed::Sealed {}

/// An integer whose bits a subgroup can combine: `u32`, `i32` or `usize`. It is sealed.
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
/// [`has_subgroups`](Self::has_subgroups).
impl Thread {
    /// Whether the device has subgroups.
    ///
    /// A kernel that asks is compiled, and checked, once for each answer, so the branch costs nothing
    /// and the kernel runs on every device.
    pub fn has_subgroups(self) -> bool {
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
    #[must_use]
    pub fn subgroup_broadcast_first<T: Copy>(self, value: T) -> T {
        let _ = value;
        match self.on_host {}
    }

    /// The value of lane `lane`. It is unspecified if there is no such lane.
    #[must_use]
    pub fn subgroup_shuffle<T: Copy>(self, value: T, lane: usize) -> T {
        let _ = (value, lane);
        match self.on_host {}
    }

    /// The value of lane `lane_index() - distance`, for a `distance` that all lanes share. It is
    /// unspecified if there is no such lane.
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
    #[must_use]
    pub fn subgroup_shuffle_xor<T: Copy>(self, value: T, mask: usize) -> T {
        let _ = (value, mask);
        match self.on_host {}
    }
}
