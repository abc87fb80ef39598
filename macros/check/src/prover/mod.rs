//! Decides which accesses two threads may make to one location with nothing to order them.
//!
//! `search` picks the pairs, and `schedule` the ways in which two threads can be at one. Within a
//! workgroup, `footprint` settles most by listing what each lane touches. For the rest `pair` asks
//! the solver a `query`, which the other modules fill with polynomials and facts.

mod atomics;
mod axioms;
mod bits;
mod ceiling;
mod division;
mod footprint;
mod formula;
mod loops;
mod pair;
mod query;
mod schedule;
mod search;
mod translate;
mod wrap;

use std::collections::BTreeSet;

use naga::{FastHashMap, Span};

use crate::trace::{Access, AccessId, Action, Input, Node, Scope, Site, Space, Term, Trace};
use crate::{Context, Dialect};
use footprint::Shape;
use loops::{Cap, Progress};
use pair::Subject;
pub(crate) use schedule::Scenario;
pub(crate) use wrap::Condition;

/// The steps that may be spent on one variable: this many, and more for each access.
const BASE_STEPS: usize = 500_000;
const STEPS_PER_ACCESS: usize = 1_000;

pub(crate) type SitePair = (Site, Site);

pub(crate) fn sites(a: &Access, b: &Access) -> SitePair {
    (a.site.min(b.site), a.site.max(b.site))
}

/// Two accesses that were not shown to be ordered or apart.
#[derive(Clone, Debug)]
pub(crate) struct Conflict {
    pub accesses: [AccessId; 2],
    /// How they may meet, unless the budget ran out first.
    pub scenario: Option<Scenario>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Plain,
    Atomic,
}

pub(crate) struct Prover<'a> {
    pub context: &'a Context<'a>,
    pub trace: Trace,
    /// The pairs of atomic sites that may run at once on one cell, once that is known.
    pub contended: Option<BTreeSet<SitePair>>,
    /// What the proofs so far need of the launch.
    pub conditions: Vec<(Span, Condition)>,
    shapes: Vec<Vec<Shape>>,
    steps: usize,
    limit: usize,
    progress: FastHashMap<Term, Progress>,
    caps: FastHashMap<Term, Option<Cap>>,
    /// The loop variables that an induction is under way for.
    examining: Vec<Term>,
    never_written: FastHashMap<(AccessId, Term), Option<Vec<Condition>>>,
    verdicts: FastHashMap<([Subject; 2], Scenario), bool>,
}

/// What the accesses in a set have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Reads,
    Replaces,
    /// Read-modify-writes, which may always run beside each other.
    Updates,
}

impl Use {
    fn of(action: Action) -> Use {
        match action {
            Action::Read | Action::Load => Use::Reads,
            Action::Write | Action::Store | Action::Swap => Use::Replaces,
            Action::Update(_) | Action::Exchange(_) => Use::Updates,
        }
    }

    fn clashes(self, other: Use) -> bool {
        self != other || self == Use::Replaces
    }
}

impl<'a> Prover<'a> {
    pub fn new(context: &'a Context<'a>, mut trace: Trace) -> Self {
        let indices: Vec<Vec<Term>> =
            trace.accesses.iter().map(|access| access.index.clone()).collect();
        let mut known = FastHashMap::default();
        let mut shape = |&index: &Term| *known.entry(index).or_insert_with(|| trace.shape(index));
        let shapes = indices.iter().map(|index| index.iter().map(&mut shape).collect()).collect();
        Prover {
            context,
            trace,
            contended: None,
            conditions: Vec::new(),
            shapes,
            steps: 0,
            limit: 0,
            progress: FastHashMap::default(),
            caps: FastHashMap::default(),
            examining: Vec::new(),
            never_written: FastHashMap::default(),
            verdicts: FastHashMap::default(),
        }
    }

    /// Whether two atomic accesses may run at once on one cell.
    pub fn may_overlap(&self, a: &Access, b: &Access) -> bool {
        let examined = Use::of(a.action).clashes(Use::of(b.action));
        !self.trace.apart(a, b)
            && (!examined
                || self.contended.as_ref().is_none_or(|pairs| pairs.contains(&sites(a, b))))
    }

    /// Whether a term is fixed for the launch, and a bound on it can be checked or assumed.
    pub fn is_size(&self, term: Term) -> bool {
        let info = &self.trace.terms[term];
        let read = matches!(info.node, Node::Memory(..) | Node::Opaque(..))
            && info.scope == Scope::Dispatch
            && info.newest == 0;
        self.context.quantity(&self.trace.terms, term).is_some()
            || read && self.context.options.dialect == Dialect::Wgsl && info.input == Input::Launch
    }

    /// Whether more than one workgroup may reach memory of this kind.
    pub fn spans_workgroups(&self, space: Space) -> bool {
        space != Space::Shared && self.context.options.single_workgroup != [true; 3]
    }

    fn renew_budget(&mut self, accesses: usize) {
        self.limit = self.steps + BASE_STEPS + STEPS_PER_ACCESS * accesses;
    }
}
