//! Decides which accesses two threads may make to one location with nothing to order them.
//!
//! A proof is a refutation. `schedule` lists the ways in which two threads can be at a pair of
//! accesses. For each, `pair` states that the two are there, differ, and use one index, and asks
//! the solver to show that this cannot be. Within a workgroup, `footprint` first tries listing what
//! each lane touches.
//!
//! The modules are of two kinds, and only the first can make a proof wrong:
//!
//! - **Those that add facts:** `schedule`, `footprint`, `family`, `translate`, `formula`, `wrap`,
//!   `ceiling`, and all of [`rules`], which says how to write one.
//! - **Those that choose:** `search` picks the pairs, and [`tuning`] holds every limit and picks the
//!   facts and rules that a question uses. They only leave facts out or give up.

mod ceiling;
mod family;
mod footprint;
mod formula;
mod pair;
mod premise;
mod query;
mod rules;
mod schedule;
mod search;
mod translate;
mod tuning;
mod wrap;

use std::collections::BTreeSet;

use naga::FastHashMap;

use crate::trace::{Access, AccessId, Action, Global, Setting, Site, Space, Term, Trace};
use crate::{Context, Fact};
use footprint::SplitIndex;
use pair::Subject;
pub(crate) use premise::{Condition, Draw, Factor};
use rules::loops::{Cap, Progress};
pub(crate) use schedule::Scenario;
use tuning::{BASE_STEPS, STEPS_PER_ACCESS, TABLE_FACTOR};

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

/// Answers questions about one trace, within a budget of steps. Its proofs hold for the launches
/// that meet `conditions`, and a question that it gives up on is a [`Conflict`].
pub(crate) struct Prover<'a> {
    pub context: &'a Context<'a>,
    pub trace: Trace,
    /// The pairs of atomic sites that may run at once on one cell, once that is known.
    pub contended: Option<BTreeSet<SitePair>>,
    /// What is known of tables. Advice tries others.
    pub facts: BTreeSet<(Global, Fact)>,
    /// What the proofs so far need of the launch, each with an access that needs it.
    pub conditions: Vec<(AccessId, Condition)>,
    split_indices: Vec<Vec<SplitIndex>>,
    steps: usize,
    limit: usize,
    progress: FastHashMap<Term, Progress>,
    /// For each counter whose step is no constant, whether that is read as signed.
    signed_steps: FastHashMap<Term, bool>,
    caps: FastHashMap<Term, Option<Cap>>,
    /// The loop variables that an induction is under way for.
    examining: Vec<Term>,
    never_written: FastHashMap<(AccessId, Term), Option<Vec<Condition>>>,
    families: FastHashMap<Vec<AccessId>, Option<Subject>>,
    verdicts: FastHashMap<([Subject; 2], Scenario), Option<Vec<Condition>>>,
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
        let mut split =
            |&index: &Term| *known.entry(index).or_insert_with(|| trace.split_index(index));
        let split_indices =
            indices.iter().map(|index| index.iter().map(&mut split).collect()).collect();
        Prover {
            context,
            trace,
            contended: None,
            facts: context.options.facts.clone(),
            conditions: Vec::new(),
            split_indices,
            steps: 0,
            limit: 0,
            progress: FastHashMap::default(),
            signed_steps: FastHashMap::default(),
            caps: FastHashMap::default(),
            examining: Vec::new(),
            never_written: FastHashMap::default(),
            families: FastHashMap::default(),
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

    /// Whether more than one workgroup may reach memory of this kind.
    pub fn spans_workgroups(&self, space: Space) -> bool {
        space != Space::Shared && (0..3).any(|axis| !self.is_single(axis))
    }

    /// Whether every launch that matters has one workgroup along an axis.
    pub fn is_single(&self, axis: usize) -> bool {
        let pin = (Setting::Workgroups(axis), 1);
        self.context.options.single_workgroup[axis] || self.trace.terms.pinned.contains(&pin)
    }

    fn renew_budget(&mut self, accesses: usize) {
        let factor = if self.facts.is_empty() { 1 } else { TABLE_FACTOR };
        self.limit = self.steps + factor * BASE_STEPS + STEPS_PER_ACCESS * accesses;
    }
}
