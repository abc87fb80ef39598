//! What the caller knows that the module does not say.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;

use naga::{Expression, Function, GlobalVariable, Handle, Span};

use crate::trace::MAX_SUBGROUP_SIZE;
use crate::{Fact, Level, Lint, Marker, Quantity};

/// The language that messages write their fixes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// A Laneguard kernel: `t.barrier()`.
    Rust,
    /// A shader: `workgroupBarrier()`.
    Wgsl,
}

/// Whose rules a module follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Semantics {
    /// Those of WGSL.
    Wgsl,
    /// Every compare-exchange is strong, each component of a vector is a location, and a barrier
    /// may depend on memory that all threads read alike.
    Spirv,
}

/// Settings for [`check`](crate::check).
#[non_exhaustive]
pub struct Options<'a> {
    /// The language of the source.
    pub dialect: Dialect,
    /// The rules of the module.
    pub semantics: Semantics,
    /// The axes along which every launch has one workgroup.
    pub single_workgroup: [bool; 3],
    /// Whether `single_workgroup` was read off the shader, so that the host may launch fewer axes.
    pub grid_is_inferred: bool,
    /// Whether the workgroup's size is a guess, so that no race is known to happen at the real one.
    pub size_is_guessed: bool,
    /// The functions whose calls state facts.
    pub markers: HashMap<Handle<Function>, Marker>,
    /// The members of the argument block that hold the lengths of buffers.
    pub lengths: HashMap<Quantity, Handle<GlobalVariable>>,
    /// The buffers that the source knows as one value, and the module as an array of one.
    pub single_values: HashSet<Handle<GlobalVariable>>,
    /// What holds of some buffers of integers. Those of 64 bits are then taken to be indices.
    pub facts: BTreeSet<(Handle<GlobalVariable>, Fact)>,
    /// The results, in the entry function, of the compare-exchanges that never fail spuriously.
    pub strong_exchanges: HashSet<Handle<Expression>>,
    /// Globals whose accesses are not checked.
    pub trusted: HashSet<Handle<GlobalVariable>>,
    /// The `allow` or `deny` in force at a span. An `allow` at either access silences a pair.
    pub level: &'a dyn Fn(Lint, Span) -> Option<Level>,
    /// The level that the source gives a subgroup operation which only some lanes reach, where the
    /// module does not say.
    pub subgroup_uniformity: &'a dyn Fn(Span) -> Option<Level>,
    /// The library's function that the source calls at a span, such as `t.reduce`.
    pub call: &'a dyn Fn(Span) -> Option<String>,
    /// The sizes that a subgroup can have in a launch.
    pub subgroup_size: RangeInclusive<u32>,
}

impl Options<'_> {
    /// Any grid, weak compare-exchanges, and every lint at its default level.
    pub fn new(dialect: Dialect) -> Self {
        Options {
            dialect,
            semantics: Semantics::Wgsl,
            single_workgroup: [false; 3],
            grid_is_inferred: false,
            size_is_guessed: false,
            markers: HashMap::new(),
            lengths: HashMap::new(),
            single_values: HashSet::new(),
            facts: BTreeSet::new(),
            strong_exchanges: HashSet::new(),
            trusted: HashSet::new(),
            level: &|_, _| None,
            subgroup_uniformity: &|_| None,
            call: &|_| None,
            subgroup_size: 4..=MAX_SUBGROUP_SIZE,
        }
    }

    /// Every size that a subgroup can have, the most usual first.
    pub(crate) fn subgroup_sizes(&self) -> Vec<u32> {
        let sizes = [32, 64, 16, 8, 4, MAX_SUBGROUP_SIZE].into_iter();
        sizes.filter(|size| self.subgroup_size.contains(size)).collect()
    }
}
