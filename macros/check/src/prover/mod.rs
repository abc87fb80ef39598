//! Decides which accesses two threads may make to one location with nothing to order them.
//!
//! Accesses that look alike are tried together, and split up only where that fails. Within a
//! workgroup most are settled by listing what each lane touches; the rest go to the solver.

mod atomics;
mod axioms;
mod ceiling;
mod footprint;
mod query;
mod schedule;
mod translate;
mod wrap;

use std::collections::{BTreeMap, BTreeSet};

use naga::{FastHashMap, Span};

use crate::solver::poly::gcd;
use crate::trace::{
    Access, AccessId, Action, Input, Node, Op, Point, Scope, Site, Sort, Space, Symbol, Term, Trace,
};
use crate::{Context, Dialect};
use footprint::Shape;
pub(crate) use query::Side;
use query::{Effort, Query, SIDES};
pub(crate) use schedule::Scenario;
pub(crate) use wrap::Condition;
use wrap::Progress;

/// The steps that may be spent on one variable: this many, and more for each access.
const BASE_STEPS: usize = 500_000;
const STEPS_PER_ACCESS: usize = 1_000;
/// The steps for a question about an index that is computed at length from memory.
const LONG_SHOT_STEPS: usize = 6_000;
/// How many repetitions of a pair of sites are kept, to look for a witness in.
const MAX_INSTANCES: usize = 4;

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
    examining: Vec<Term>,
    never_written: FastHashMap<(AccessId, Term), Option<Vec<Condition>>>,
    verdicts: FastHashMap<([Subject; 2], Scenario), bool>,
}

/// One access, or something that covers several.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Subject {
    at: Point,
    index: Vec<Term>,
}

/// The search through one kind of access.
struct Search<'s> {
    /// If given, the only pairs left to prove.
    only: Option<&'s BTreeSet<SitePair>>,
    conflicts: Vec<Conflict>,
    counts: BTreeMap<SitePair, usize>,
    /// Plain writes through an index from memory that conflict with themselves. Each is reported or
    /// allowed for that, so its other pairs would add nothing.
    scattered: BTreeSet<Site>,
}

impl Search<'_> {
    /// Whether an earlier attempt proved a pair. It passed over those of a scattered write.
    fn is_settled(&self, (a, b): SitePair) -> bool {
        self.only
            .is_some_and(|only| [(a, b), (a, a), (b, b)].iter().all(|pair| !only.contains(pair)))
    }
}

/// What the accesses in a set have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Reads,
    Replaces,
    /// Read-modify-writes, which may always run beside each other.
    Updates,
}

impl Role {
    fn of(action: Action) -> Role {
        match action {
            Action::Read | Action::Load => Role::Reads,
            Action::Write | Action::Store | Action::Swap => Role::Replaces,
            Action::Update(_) | Action::Exchange(_) => Role::Updates,
        }
    }

    fn clashes(self, other: Role) -> bool {
        self != other || self == Role::Replaces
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
            examining: Vec::new(),
            never_written: FastHashMap::default(),
            verdicts: FastHashMap::default(),
        }
    }

    /// Whether two atomic accesses may run at once on one cell.
    pub fn may_overlap(&self, a: &Access, b: &Access) -> bool {
        let examined = Role::of(a.action).clashes(Role::of(b.action));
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

    fn renew_budget(&mut self, accesses: usize) {
        self.limit = self.steps + BASE_STEPS + STEPS_PER_ACCESS * accesses;
    }

    pub fn conflicts(&mut self, kind: Kind, only: Option<&BTreeSet<SitePair>>) -> Vec<Conflict> {
        let open: Option<BTreeSet<Site>> =
            only.map(|pairs| pairs.iter().flat_map(|&(a, b)| [a, b]).collect());
        let is_open =
            |access: &&Access| open.as_ref().is_none_or(|open| open.contains(&access.site));
        let wanted: BTreeSet<_> =
            self.trace.accesses.iter().filter(is_open).map(|access| access.global).collect();
        let mut by_global = BTreeMap::<_, Vec<AccessId>>::new();
        for (id, access) in self.trace.accesses.iter().enumerate() {
            if access.action.is_atomic() == (kind == Kind::Atomic)
                && !self.context.options.trusted.contains(&access.global)
                && wanted.contains(&access.global)
            {
                by_global.entry(access.global).or_default().push(id);
            }
        }
        let mut search = Search {
            only,
            conflicts: Vec::new(),
            counts: BTreeMap::new(),
            scattered: BTreeSet::new(),
        };
        for ids in by_global.values() {
            let role = |&id: &AccessId| Role::of(self.trace.accesses[id].action);
            if !ids.iter().any(|id| role(id).clashes(role(&ids[0]))) || self.all_ticketed(ids) {
                continue;
            }
            self.renew_budget(ids.len());
            let space = self.trace.accesses[ids[0]].space;
            if self.trace.terms.lanes() > 1 {
                self.search_workgroup(ids, space, &mut search);
            }
            if space != Space::Shared && self.context.options.single_workgroup != [true; 3] {
                let sets = self.sets(ids, false);
                for (at, a) in sets.iter().enumerate() {
                    sets[at..]
                        .iter()
                        .for_each(|b| self.examine([a, b], Scope::Dispatch, &mut search));
                }
            }
        }
        search.conflicts
    }

    fn search_workgroup(&mut self, ids: &[AccessId], space: Space, search: &mut Search<'_>) {
        let sets = self.sets(ids, true);
        for (at, a) in sets.iter().enumerate() {
            let point = self.point(a);
            let in_loop = self
                .trace
                .nest(point.within)
                .first()
                .map_or(0, |&id| self.trace.loops[id].barriers.end);
            for b in &sets[at..] {
                let segment = self.trace.accesses[b[0]].at.segment;
                if segment > in_loop && self.trace.runs_one(point.segment..segment, point, space) {
                    break;
                }
                self.examine([a, b], Scope::Workgroup, search);
            }
        }
    }

    /// Groups accesses whose indices differ only by what depends on the lane, in program order.
    fn sets(&self, ids: &[AccessId], by_segment: bool) -> Vec<Vec<AccessId>> {
        let mut sets = BTreeMap::<_, Vec<AccessId>>::new();
        let (mut passed, mut epoch) = (0, 0);
        for &id in ids {
            let Access { at, action, space, .. } = self.trace.accesses[id];
            epoch += self.trace.barriers[passed..at.segment]
                .iter()
                .filter(|barrier| barrier.orders(space))
                .count();
            passed = at.segment;
            let rests: Vec<Term> = self.shapes[id].iter().map(|shape| shape.rest).collect();
            sets.entry((by_segment.then_some(epoch), at.within, Role::of(action), rests))
                .or_default()
                .push(id);
        }
        let mut sets: Vec<_> = sets.into_values().collect();
        sets.sort_by_key(|set| set[0]);
        sets
    }

    /// A point whose conditions hold at every member of a set.
    fn point(&self, set: &[AccessId]) -> Point {
        let paths = &self.trace.paths;
        set.iter()
            .map(|&id| self.trace.accesses[id].at)
            .reduce(|a, b| Point {
                guards: paths.common(a.guards, b.guards),
                facts: paths.common(a.facts, b.facts),
                ..a
            })
            .unwrap_or(self.trace.accesses[set[0]].at)
    }

    fn examine(&mut self, sets: [&[AccessId]; 2], scope: Scope, search: &mut Search<'_>) {
        let [a, b] = sets.map(|set| &self.trace.accesses[set[0]]);
        let (single, pair, space) =
            (sets[0].len() == 1 && sets[1].len() == 1, sites(a, b), a.space);
        let enough = search.counts.get(&pair).is_some_and(|&count| count >= MAX_INSTANCES);
        if !Role::of(a.action).clashes(Role::of(b.action))
            || single && (enough || self.trace.apart(a, b) || search.is_settled(pair))
            || sets.iter().any(|set| {
                set.iter().all(|&id| search.scattered.contains(&self.trace.accesses[id].site))
            }) && !self.follows_atomic(sets)
        {
            return;
        }
        self.steps += 10 + sets[0].len() + sets[1].len();
        let at = sets.map(|set| self.point(set));
        let scenarios = match scope {
            Scope::Dispatch => vec![self.trace.across_workgroups(at)],
            _ => self.trace.within_workgroup(at, space),
        };
        let Some(scenario) =
            scenarios.into_iter().find(|scenario| !self.proves(sets, at, scenario))
        else {
            return;
        };
        if self.steps > self.limit {
            for &id in sets.into_iter().flatten() {
                let site = self.trace.accesses[id].site;
                if search.counts.insert((site, site), MAX_INSTANCES) != Some(MAX_INSTANCES) {
                    search.conflicts.push(Conflict { accesses: [id, id], scenario: None });
                }
            }
        } else if single {
            *search.counts.entry(pair).or_default() += 1;
            if sets[0] == sets[1] && self.is_scatter(sets[0][0]) {
                search.scattered.insert(pair.0);
            }
            search
                .conflicts
                .push(Conflict { accesses: sets.map(|set| set[0]), scenario: Some(scenario) });
        } else if sets[0] == sets[1] {
            let parts = self.split(sets[0]);
            for (at, a) in parts.iter().enumerate() {
                parts[at..].iter().for_each(|b| self.examine([a, b], scope, search));
            }
        } else if sets[0].len() >= sets[1].len() {
            self.split(sets[0])
                .iter()
                .for_each(|part| self.examine([part, sets[1]], scope, search));
        } else {
            self.split(sets[1])
                .iter()
                .for_each(|part| self.examine([sets[0], part], scope, search));
        }
    }

    fn is_scatter(&self, id: AccessId) -> bool {
        let access = &self.trace.accesses[id];
        let scatters = |&index: &Term| {
            self.trace.terms[index].input >= Input::Data
                && self.trace.terms[index].scope == Scope::Thread
        };
        access.action == Action::Write && access.index.iter().any(scatters)
    }

    /// Whether a read in the sets comes after an atomic, so that a more specific lint may apply.
    fn follows_atomic(&self, sets: [&[AccessId]; 2]) -> bool {
        let first = self.trace.accesses.iter().position(|access| access.action.is_atomic());
        sets.iter().any(|set| {
            !self.trace.accesses[set[0]].action.writes()
                && first.is_some_and(|first| first < set[set.len() - 1])
        })
    }

    /// Parts of a set: by what depends on the lane, or else in halves.
    fn split(&self, set: &[AccessId]) -> Vec<Vec<AccessId>> {
        let mut parts = BTreeMap::<Vec<Term>, Vec<AccessId>>::new();
        for &id in set {
            parts
                .entry(self.shapes[id].iter().map(|shape| shape.lane).collect())
                .or_default()
                .push(id);
        }
        match parts.len() {
            1 => set.chunks(set.len().div_ceil(2)).map(<[_]>::to_vec).collect(),
            _ => parts.into_values().collect(),
        }
    }

    /// One access that may be any of a set, if their indices differ by constants alone.
    fn subject(&mut self, set: &[AccessId], at: Point) -> Option<Subject> {
        let mut index = self.trace.accesses[set[0]].index.clone();
        for (axis, index) in index.iter_mut().enumerate() {
            let first = self.shapes[set[0]][axis];
            let (mut low, mut high, mut stride) = (0, 0, 0);
            for shape in set.iter().map(|&id| self.shapes[id][axis]) {
                let offset = i128::from(shape.constant.wrapping_sub(first.constant) as i32);
                (shape.lane == first.lane).then_some(())?;
                (low, high, stride) = (offset.min(low), offset.max(high), gcd(stride, offset));
            }
            if stride != 0 {
                let terms = &mut self.trace.terms;
                let which =
                    terms.symbol(Symbol::Unknown, Sort::Unsigned, Scope::Thread, Input::Launch);
                terms.refine(which).max = ((high - low) / stride) as u32;
                *index = terms.add_up(&[(*index, 1), (which, stride as u32)], low as u32);
            }
        }
        Some(Subject { at: Point { segment: 0, ..at }, index })
    }

    fn proves(&mut self, sets: [&[AccessId]; 2], at: [Point; 2], scenario: &Scenario) -> bool {
        if self.steps > self.limit {
            return false;
        }
        if !scenario.across_workgroups()
            && self.footprints_disjoint(sets[0], sets[1], scenario.sharing)
        {
            return true;
        }
        let (Some(a), Some(b)) = (self.subject(sets[0], at[0]), self.subject(sets[1], at[1]))
        else {
            return false;
        };
        let key = ([a, b], scenario.clone());
        if let Some(&verdict) = self.verdicts.get(&key) {
            return verdict;
        }
        let verdict = self.solve(&key.0, scenario);
        let [a, b] = sets.map(|set| &self.trace.accesses[set[0]]);
        let span = if a.action.writes() { a.span } else { b.span };
        self.verdicts.insert(key, verdict.is_some());
        verdict
            .map(|conditions| self.conditions.extend(conditions.into_iter().map(|c| (span, c))))
            .is_some()
    }

    /// Whether two given lanes are shown not to meet in a conflict, though others may.
    pub fn rules_out(
        &mut self,
        accesses: [AccessId; 2],
        scenario: &Scenario,
        lanes: [u32; 2],
    ) -> bool {
        let mut scenario = scenario.clone();
        for (facts, lane) in scenario.facts.iter_mut().zip(lanes) {
            let terms = &mut self.trace.terms;
            for (axis, id) in terms.local_id(lane).into_iter().enumerate() {
                let (local, id) = (terms.local(axis), terms.constant(id));
                facts.push(terms.binary(Op::Equal, local, id));
            }
        }
        self.renew_budget(0);
        let subjects = accesses.map(|id| Subject {
            at: self.trace.accesses[id].at,
            index: self.trace.accesses[id].index.clone(),
        });
        self.solve(&subjects, &scenario).is_some()
    }

    fn solve(&mut self, subjects: &[Subject; 2], scenario: &Scenario) -> Option<Vec<Condition>> {
        let mut indices = subjects.iter().flat_map(|subject| &subject.index);
        let terms = &self.trace.terms;
        let long_shot = self.trace.claims.is_empty()
            && indices
                .clone()
                .any(|&index| terms[index].input == Input::Data && terms[index].depth > 8);
        let arithmetic = indices.all(|&index| self.trace.terms[index].input < Input::Update);
        [Effort::Arithmetic, Effort::Everything]
            .into_iter()
            .skip(usize::from(!arithmetic))
            .find_map(|effort| {
                let mut query = Query::new(self, scenario.sharing, effort);
                if long_shot {
                    query.limit = query.limit.min(query.prover.steps + LONG_SHOT_STEPS);
                }
                for (side, subject) in SIDES.into_iter().zip(subjects) {
                    query.reach(
                        subject.at,
                        side,
                        &[&subject.index[..], &scenario.facts[side as usize]].concat(),
                    );
                    scenario.facts[side as usize].iter().for_each(|&fact| query.assume(fact, side));
                }
                let pairs = subjects[0].index.iter().zip(&subjects[1].index);
                let rings: Vec<_> = pairs
                    .map(|(&a, &b)| {
                        query.tracking(|q| [q.ring(a, Side::First), q.ring(b, Side::Second)])
                    })
                    .collect();
                if let Some(lag) = scenario.lag {
                    query.lag(lag.of, lag.earlier, lag.by_one);
                }
                query.relate();
                let equal: Vec<_> = rings
                    .iter()
                    .map(|([a, b], why)| (query.tracking(|q| q.same_index(a, b)), why))
                    .collect();
                let distinct = query.distinct();
                query.facts.splice(
                    0..0,
                    equal.into_iter().map(|((formula, used), why)| (formula, used | why)),
                );
                query.refute(distinct).then(|| query.conditions())
            })
    }
}
