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
    /// What it must satisfy.
    pub claim: Claim,
}

/// A fact about bytes that are read as integers of some type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Claim {
    /// What holds of the integers.
    pub fact: Fact,
    /// Bytes in one of them: 1, 2, 4 or 8.
    pub size: u32,
    /// Whether they have a sign.
    pub signed: bool,
    /// Whether each must also be from 0 to 2^31 - 1, as a proof took them for indices.
    pub narrowed: bool,
}

/// A statement about a run of integers. If it is true of a run, it is true of every part of that run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fact {
    /// The values never fall.
    Sorted,
    /// No value occurs twice.
    Distinct {
        /// A value that may, as it marks an empty entry.
        except: Option<i128>,
    },
}

/// As an attribute or a comment states it.
impl std::fmt::Display for Fact {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Sorted => f.write_str("sorted"),
            Self::Distinct { except: None } => f.write_str("distinct"),
            Self::Distinct { except: Some(empty) } => write!(f, "distinct(except = {empty})"),
        }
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
