//! What a proof of race freedom takes for granted, and the runtime checks before a launch.

/// A number that is known at launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// The `u32` at this byte offset of the argument block.
    Unsigned(u32),
    /// The `i32` at this byte offset of the argument block.
    Signed(u32),
    /// The number of workgroups along this axis, before any folding.
    Workgroups(usize),
}

/// What must be true of a read-only buffer parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BufferFact {
    /// The buffer's binding.
    pub binding: u32,
    /// The claim about its contents.
    pub fact: Fact,
}

named_enum! {
    /// A claim about a run of `u32`. If it is true of a run, it is true of every part of that run.
    #[derive(PartialOrd, Ord)]
    pub enum Fact {
        /// The values never fall.
        Sorted,
    }
}

named_enum! {
    /// How a workgroup is cut into subgroups: what a shader needs, or what a device does. Each
    /// variant promises all that those before it do.
    #[derive(PartialOrd, Ord)]
    pub enum LaneOrder {
        /// In any way, which is all that WGSL promises.
        Any,
        /// A thread's lane is `local_index % size`, and its subgroup `local_index / size`.
        Consecutive,
        /// And `num_subgroups` counts just those subgroups. Lavapipe 22.3 rounds it down.
        Counted,
    }
}
