//! What a check returns.

use std::collections::HashSet;
use std::fmt;
use std::ops::Range;

use naga::{Expression, GlobalVariable, Handle, Span};

use crate::{Fact, Level, Lint, Site};

/// The outcome of checking one entry point.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The errors and warnings. Allowed findings are left out.
    pub findings: Vec<Finding>,
    /// What a launch must satisfy for the proofs to hold.
    pub preconditions: Vec<Precondition>,
    /// What else the proofs rest on.
    pub assumptions: Vec<Assumption>,
    /// The plain accesses that have no proof, whether or not that is allowed.
    pub unproven: Unproven,
}

/// A set of accesses.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unproven {
    pub(crate) places: HashSet<(Handle<GlobalVariable>, Option<Range<usize>>)>,
    /// The entry point was not analysed.
    pub(crate) is_everything: bool,
}

impl Unproven {
    /// Whether it holds the accesses to a variable from a place.
    pub fn contains(&self, global: Handle<GlobalVariable>, span: Span) -> bool {
        self.is_everything || self.places.contains(&(global, span.to_range()))
    }

    /// How many places it holds, or `usize::MAX` for all.
    pub fn count(&self) -> usize {
        if self.is_everything { usize::MAX } else { self.places.len() }
    }
}

/// Something that the checker takes to be true, and that is no inequality.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Assumption {
    /// No index is out of bounds.
    InBounds,
    /// A binding that is written overlaps no other.
    SeparateBindings,
    /// The launch has fewer than 2^32 threads.
    FewThreads,
    /// No buffer has 2^31 elements.
    ShortBuffers,
    /// No loop runs 2^32 iterations in one thread.
    ShortLoops,
    /// Subgroups are consecutive runs of the local index, of one size from 4 to 128.
    LaneOrder,
    /// One of [`Options::facts`](crate::Options) is true.
    Holds(Handle<GlobalVariable>, Fact),
    /// The entries of such a table are from 0 to 2^31 - 1, as indices are.
    Indices(Handle<GlobalVariable>),
    /// What an `allow` vouches for is true.
    Allowed(Lint),
}

impl fmt::Display for Assumption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::InBounds => "no index is out of bounds",
            Self::SeparateBindings => "a binding that is written overlaps no other",
            Self::FewThreads => "there are fewer than 2^32 threads",
            Self::ShortBuffers => "no buffer has 2^31 elements",
            Self::ShortLoops => "no loop runs 2^32 iterations",
            Self::LaneOrder => "subgroups are consecutive runs of `local_invocation_index`",
            Self::Holds(_, fact) => return write!(f, "a table is `{fact}`"),
            Self::Indices(_) => "the entries of a table are from 0 to 2^31 - 1",
            Self::Allowed(lint) => return write!(f, "`{lint}` is rightly allowed"),
        })
    }
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The kind of mistake.
    pub lint: Lint,
    /// [`Level::Warn`] or [`Level::Deny`].
    pub level: Level,
    /// Where it is.
    pub span: Span,
    /// The headline, without the lint's name.
    pub message: String,
    /// A few words to print under `span`.
    pub label: String,
    /// The other places involved, each with a label.
    pub related: Vec<(Span, String)>,
    /// How it goes wrong.
    pub notes: Vec<String>,
    /// What to write instead.
    pub help: String,
    /// How to opt out.
    pub opt_out: String,
    /// A launch in which two threads collide.
    pub witness: Option<Witness>,
}

/// A launch in which two threads reach one location. A branch on the contents of a buffer is
/// taken to go either way, so a replay may have to try several contents.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Witness {
    /// The thread at the finding's span, then the thread at the other access.
    pub threads: [Invocation; 2],
    /// The memory they share.
    pub global: Handle<GlobalVariable>,
    /// The array indices or texel coordinates of the location, outermost first. They stop short of
    /// one to which both threads add the same unknown.
    pub index: Vec<u32>,
    /// The number of workgroups along each axis.
    pub workgroups: [u32; 3],
    /// The arguments and lengths that the two threads' paths depend on, as bits. A buffer whose
    /// length is left out is long enough for every index.
    pub arguments: Vec<(Quantity, u32)>,
    /// The words of buffers that the two indices are computed from.
    pub contents: Vec<Word>,
    /// The size of a subgroup, if the kernel uses them.
    pub subgroup_size: Option<u32>,
    /// Whether the threads were picked by the tickets they drew. Another order of execution then
    /// picks two others.
    pub by_tickets: bool,
}

/// A word that a buffer holds when a launch begins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// The buffer.
    pub global: Handle<GlobalVariable>,
    /// The array indices and members that lead to the word, outermost first.
    pub path: Vec<u32>,
    /// Its bits.
    pub value: u32,
}

/// One thread of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Invocation {
    /// Its workgroup's id.
    pub workgroup: [u32; 3],
    /// Its linear index in the workgroup.
    pub local_index: u32,
}

/// An inequality that keeps an index or a counter from wrapping.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Precondition {
    /// The access whose proof needs it.
    pub span: Span,
    /// The statement after which it must hold, each time, if it is not about the launch alone. If it
    /// names a [`Quantity::Loaded`], this is the access at which it must hold.
    pub after: Option<Site>,
    /// Coefficients times products of quantities. Their sum, in wide integers, must be at least 0.
    pub terms: Vec<(i128, Vec<Quantity>)>,
    /// Other sums in the same form. A launch for which any of them is at least 0 is safe too.
    pub alternatives: Vec<Vec<(i128, Vec<Quantity>)>>,
    /// The inequality in the source's names, such as `height * width <= 4294967296`.
    pub description: String,
}

/// A number that a precondition names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Quantity {
    /// An integer member of a uniform struct, signed if its type is.
    Member {
        /// The struct.
        global: Handle<GlobalVariable>,
        /// The member's position in it.
        index: u32,
    },
    /// The number of workgroups along an axis: 0, 1 or 2.
    Workgroups(usize),
    /// The length of a buffer.
    Length(Handle<GlobalVariable>),
    /// An expression of the entry function that needs only arguments and memory which the launch
    /// does not write, and so could stand anywhere.
    Value {
        /// The expression.
        expression: Handle<Expression>,
        /// How its bits are read, whatever its type.
        signed: bool,
    },
    /// A number that is fixed for the launch, and that only the description names.
    Other,
    /// The latest result of a load of the entry function, signed if its type is.
    Loaded(Handle<Expression>),
    /// What the statement of [`Precondition::after`] gives: an atomic's result, or the start of a
    /// marker's range.
    Start,
    /// What that statement adds: an atomic's or a subgroup's operand, the difference between a
    /// compare-exchange's two, or a marker's count.
    Amount,
}
