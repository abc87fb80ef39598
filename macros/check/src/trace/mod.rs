//! Runs an entry point once, symbolically, for a thread that could be any thread.
//!
//! Calls are inlined and variables are replaced by their values. What remains is the accesses and
//! barriers in program order, each with the condition under which it runs. A loop is either
//! unrolled, or run once for an iteration that could be any iteration.

mod branches;
mod builtins;
mod contents;
mod effects;
mod expression;
mod fold;
mod loops;
mod machine;
mod memory;
mod path;
mod place;
mod rewrite;
mod survey;
mod term;

use std::collections::BTreeSet;
use std::ops::Range;

use naga::{FastHashMap, GlobalVariable, Handle, Span};

pub(crate) use machine::run;
pub(crate) use path::{Path, Paths};
pub(crate) use term::{Bits, Function, Info, Input, Node, Op, Scope, Sort, Symbol, Term, Terms};

/// A position in [`Trace::accesses`].
pub(crate) type AccessId = usize;
/// A position in [`Trace::loops`].
pub(crate) type LoopId = usize;
pub(crate) type Global = Handle<GlobalVariable>;

/// A statement or expression of the module, by its address. Unrolling and inlining repeat it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Site(usize);

impl Site {
    fn of<T>(item: &T) -> Site {
        Site(std::ptr::from_ref(item).addr())
    }
}

/// Choices that trade time for precision.
#[derive(Clone, Default)]
pub(crate) struct Strategy {
    /// Unroll every loop that can be, not only those that need it.
    pub unroll: bool,
    /// Atomic loads that no write runs beside, which therefore behave as plain reads.
    pub settled: BTreeSet<Site>,
}

pub(crate) struct Trace {
    pub terms: Terms,
    pub paths: Paths,
    pub accesses: Vec<Access>,
    pub barriers: Vec<Barrier>,
    pub loops: Vec<Loop>,
    pub claims: Vec<Claim>,
    /// Variables that move by a fixed step, by their value at the head of the loop.
    pub inductions: FastHashMap<Term, Induction>,
    /// The facts that come from checking an index or a divisor.
    pub checks: naga::FastHashSet<Term>,
    /// The builtins that place a thread in a subgroup, which together tell threads apart.
    pub subgroup_ids: Vec<(naga::BuiltIn, Term)>,
}

/// When something runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Point {
    /// The branches that lead here.
    pub guards: Path,
    /// What else holds here: assertions, and the conditions that ended loops.
    pub facts: Path,
    /// The innermost loop around it that was not unrolled.
    pub within: Option<LoopId>,
    /// How many barriers come before it in the trace.
    pub segment: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Access {
    pub site: Site,
    pub span: Span,
    pub at: Point,
    pub global: Global,
    pub space: Space,
    /// Two accesses overlap if these agree as far as both go.
    pub index: Vec<Term>,
    pub steps: Vec<Step>,
    pub action: Action,
    pub sort: Sort,
    /// The operand of a write.
    pub value: Term,
    /// The result of a read.
    pub found: Term,
    /// Whether later reads were given this write's value, so that it is only passed along.
    pub forwarded: bool,
}

/// What one part of an address selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Field(Handle<naga::Type>),
    /// An element of an array, with its length if that is fixed.
    Element(Option<u32>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    Shared,
    Buffer,
    Texture,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    Read,
    Write,
    Load,
    Store,
    Swap,
    Update(Update),
    Exchange(Exchange),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Update {
    Add,
    Sub,
    And,
    Or,
    Xor,
    Min,
    Max,
}

/// A compare-exchange.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Exchange {
    pub expected: Term,
    pub stored: Term,
    pub strong: bool,
    /// Whether another atomic's result is written out inside its arguments.
    pub nests_atomic: bool,
}

impl Access {
    /// The terms that it is given.
    pub fn operands(&self) -> impl Iterator<Item = Term> {
        let expected = if let Action::Exchange(exchange) = self.action {
            Some(exchange.expected)
        } else {
            None
        };
        self.index.iter().copied().chain([self.value]).chain(expected)
    }
}

impl Action {
    pub fn writes(self) -> bool {
        !matches!(self, Action::Read | Action::Load)
    }

    pub fn is_atomic(self) -> bool {
        !matches!(self, Action::Read | Action::Write)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Barrier {
    pub at: Point,
    pub flags: naga::Barrier,
}

impl Barrier {
    pub fn orders(&self, space: Space) -> bool {
        self.flags.contains(match space {
            Space::Shared => naga::Barrier::WORK_GROUP,
            Space::Buffer => naga::Barrier::STORAGE,
            Space::Texture => naga::Barrier::TEXTURE,
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub entry: Point,
    /// The loop's oldest symbol.
    pub iteration: Term,
    pub carried: Vec<Carried>,
    /// The end of an iteration that another follows, if there can be one.
    pub back: Option<Point>,
    pub accesses: Range<AccessId>,
    pub barriers: Range<usize>,
}

/// A variable of a loop that has no closed form.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Carried {
    pub symbol: Term,
    pub first: Term,
    pub next: Term,
    pub trend: Trend,
    /// Whether it is always zero or a power of two.
    pub power_of_two: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trend {
    Unknown,
    /// Never above its first value.
    Falls,
    /// Gains between nothing and this much in an iteration.
    Gains(u32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Induction {
    pub of: LoopId,
    pub first: Term,
    pub step: Term,
    pub signed: bool,
}

/// What a [`Marker`](crate::Marker) promises about the range `start..end`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Claim {
    pub at: Point,
    pub start: Term,
    pub kind: ClaimKind,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ClaimKind {
    Slots { count: Term, total: Term },
    Range { table: Term, key: Term, end: Term },
}

impl Trace {
    /// Whether two accesses are to different variables, fields or constant indices.
    pub fn apart(&self, a: &Access, b: &Access) -> bool {
        let differ = |(&a, &b): (&Term, &Term)| {
            a != b && self.terms.as_constant(a).and(self.terms.as_constant(b)).is_some()
        };
        a.global != b.global || a.index.iter().zip(&b.index).any(differ)
    }

    /// The widest set of threads that agree on an access's cell.
    pub fn index_scope(&self, access: &Access) -> Scope {
        access.index.iter().map(|&index| self.terms[index].scope).max().unwrap_or(Scope::Dispatch)
    }

    pub fn has_constant_index(&self, access: &Access) -> bool {
        access.index.iter().all(|&index| self.terms.as_constant(index).is_some())
    }

    /// The writes to a shared variable, which holds nothing else. `None` for other memory.
    pub fn shared_writes(&self, global: Global) -> Option<impl Iterator<Item = &Access>> {
        let mut accesses =
            self.accesses.iter().filter(move |access| access.global == global).peekable();
        (accesses.peek()?.space == Space::Shared)
            .then(|| accesses.filter(|access| access.action.writes()))
    }

    /// The loop variable that a term is, unless its loop has been run again since.
    pub fn variable(&self, term: Term) -> Option<Carried> {
        let Node::Symbol(Symbol::Carried(id, position), _) = self.terms[term].node else {
            return None;
        };
        self.loops
            .get(id)?
            .carried
            .get(position)
            .copied()
            .filter(|variable| variable.symbol == term)
    }

    /// The loops around a point, outermost first.
    pub fn nest(&self, mut within: Option<LoopId>) -> Vec<LoopId> {
        let mut nest = Vec::new();
        while let Some(id) = within {
            nest.push(id);
            within = self.loops[id].entry.within;
        }
        nest.reverse();
        nest
    }

    /// Whether a term computed in or before a loop may change from one iteration to the next.
    pub fn varies(&self, term: Term, id: LoopId) -> bool {
        self.terms[term].newest >= self.loops[id].iteration.0
    }

    /// The conditions for an iteration to be followed by another.
    pub fn goes_on(&self, id: LoopId) -> Vec<Term> {
        let Loop { entry, back, .. } = self.loops[id];
        back.map_or(vec![Term::FALSE], |back| self.paths.beyond(back.guards, entry.guards))
    }

    /// A term's value in a loop's first iteration, if it follows from what came before the loop.
    pub fn at_first_iteration(&mut self, term: Term, id: LoopId) -> Option<Term> {
        let carried = self.loops[id].carried.iter().map(|c| (c.symbol, c.first));
        let pairs: Vec<_> = carried.chain([(self.loops[id].iteration, Term::ZERO)]).collect();
        Some(self.terms.substitute(term, &pairs)).filter(|&first| !self.varies(first, id))
    }
}
