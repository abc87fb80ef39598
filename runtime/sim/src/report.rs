//! What a run found.

use naga::Span;

/// What a run found.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[must_use = "a race or a hang is reported only here"]
pub struct Report {
    /// The first race. The run goes on after it.
    pub race: Option<Race>,
    /// A wait that cannot end. The run stops at it, and leaves memory as it then was.
    pub hang: Option<Hang>,
    /// The first index out of bounds, or integer division by zero or of the least integer by -1,
    /// if the [`Config`](crate::Config) asked for it. The run goes on, with WGSL's result.
    pub undefined: Option<Span>,
    /// One entry for each place that accessed memory, in source order, if the
    /// [`Config`](crate::Config) asked for them.
    pub costs: Vec<Cost>,
}

/// One thread of a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Thread {
    /// Its workgroup's position in the grid.
    pub workgroup_id: [u32; 3],
    /// Its workgroup's linear index, x fastest.
    pub workgroup_index: u32,
    /// Its linear index in the workgroup, x fastest.
    pub local_index: u32,
}

/// Two accesses to one location, at least one a write, that nothing orders.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Race {
    /// The global variable's name in the shader.
    pub variable: String,
    /// The way from the variable to the location. A whole vector is one location.
    pub path: Vec<Step>,
    /// The access that ran first.
    pub first: Access,
    /// The access that ran second.
    pub second: Access,
}

/// One step from a variable towards a location inside it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Step {
    /// An array's element or a matrix's column, counted from the start of the binding.
    Index(u32),
    /// A struct's member.
    Member(String),
    /// A byte of a word in a [packed buffer](crate::Program::with_plain_buffers), from the lowest.
    #[doc(hidden)]
    Byte(u32),
    /// A texture's texel.
    Texel {
        /// Its column.
        x: u32,
        /// Its row, counted on through the slices or layers before its own.
        y: u32,
    },
}

/// One side of a [`Race`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Access {
    /// The load expression or the store statement.
    pub span: Span,
    /// Who made it.
    pub thread: Thread,
    /// What it did.
    pub kind: AccessKind,
}

/// What an access did. WGSL's types keep atomic and plain accesses off the same location, so only
/// plain ones race.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AccessKind {
    /// A plain load.
    Read,
    /// A plain store.
    Write,
}

/// A thread that can never go on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hang {
    /// The whole loop statement, or the barrier.
    pub span: Span,
    /// One of the threads that are stuck there.
    pub thread: Thread,
    /// Why it is stuck.
    pub cause: HangCause,
}

/// Why a thread can never go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HangCause {
    /// The loop waits for memory that no thread able to run will change.
    Wait,
    /// The loop repeats itself, whatever other threads do.
    EndlessLoop,
    /// Some threads of the workgroup will never reach the barrier.
    DivergentBarrier,
}

/// What the accesses to one variable at one place cost. A *request* is one access by the active
/// threads of one subgroup.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cost {
    /// The load expression, or the store or atomic statement.
    pub span: Span,
    /// The global variable's name in the shader.
    pub variable: String,
    /// Accesses, counted per thread.
    pub accesses: u64,
    /// Requests.
    pub requests: u64,
    /// Atomic writes that queued behind another of the same request on the same cell.
    pub contended_atomics: u64,
    /// Extra passes over workgroup memory because different words shared one of its 32 banks.
    pub bank_conflicts: u64,
    /// 32-byte sectors of a buffer that requests touched.
    pub sectors: u64,
    /// How many of those would have been saved had each request been contiguous.
    pub uncoalesced_sectors: u64,
}
