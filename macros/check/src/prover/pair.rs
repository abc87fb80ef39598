//! Whether two accesses, or two sets of them, can meet in one scenario.

use super::query::{Effort, MAX_CHECKS, Query, SIDES, Side, from_memory, is_unrelated};
use super::{Condition, Prover, Scenario};
use crate::solver::poly::gcd;
use crate::trace::{AccessId, Input, Node, Op, Point, Scope, Sort, Symbol, Term, Trace};

/// The steps for a question about an index that is computed at length from memory.
const LONG_SHOT_STEPS: usize = 6_000;

/// A condition no deeper than this has few cases, so leaving it out would not help.
const CLUTTER_DEPTH: u16 = 3;

/// One access, or something that covers several.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Subject {
    at: Point,
    index: Vec<Term>,
}

impl Prover<'_> {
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

    pub(super) fn proves(
        &mut self,
        sets: [&[AccessId]; 2],
        at: [Point; 2],
        scenario: &Scenario,
    ) -> bool {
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

    /// Whether threads of different workgroups are not shown to stay apart at two accesses.
    pub fn may_meet_across_workgroups(&mut self, accesses: [AccessId; 2]) -> bool {
        if !self.spans_workgroups(self.trace.accesses[accesses[0]].space) {
            return false;
        }
        let scenario = self.trace.across_workgroups(accesses.map(|id| self.trace.accesses[id].at));
        !self.keeps_apart(accesses, &scenario)
    }

    /// Whether two accesses are shown not to meet in a scenario. This has a budget of its own.
    pub fn keeps_apart(&mut self, accesses: [AccessId; 2], scenario: &Scenario) -> bool {
        self.renew_budget(0);
        let subjects = accesses.map(|id| Subject {
            at: self.trace.accesses[id].at,
            index: self.trace.accesses[id].index.clone(),
        });
        self.solve(&subjects, scenario).is_some()
    }

    fn solve(&mut self, subjects: &[Subject; 2], scenario: &Scenario) -> Option<Vec<Condition>> {
        let terms = &self.trace.terms;
        let mut indices = subjects.iter().flat_map(|subject| &subject.index);
        let arithmetic = indices.all(|&index| terms[index].input < Input::Update);
        let offsets: Vec<Term> = subjects.iter().flat_map(|of| self.checked_offsets(of)).collect();
        // The cheapest question goes first.
        let attempts = [
            (!offsets.is_empty()).then_some((Effort::Arithmetic, offsets)),
            arithmetic.then_some((Effort::Arithmetic, Vec::new())),
            Some((Effort::Everything, Vec::new())),
        ];
        attempts
            .into_iter()
            .flatten()
            .find_map(|(effort, hidden)| self.ask(subjects, scenario, effort, hidden))
            .or_else(|| {
                self.is_cluttered(subjects).then_some(())?;
                self.ask(subjects, scenario, Effort::Related, Vec::new())
            })
    }

    /// Whether a long condition on unrelated memory is known at either access.
    fn is_cluttered(&self, subjects: &[Subject; 2]) -> bool {
        let (Trace { terms, paths, .. }, sources) = (&self.trace, self.sources(subjects));
        let points = subjects.iter().flat_map(|subject| [subject.at.guards, subject.at.facts]);
        points.flat_map(|path| paths.iter(path)).any(|condition| {
            terms[condition].depth > CLUTTER_DEPTH && is_unrelated(terms, condition, &sources)
        })
    }

    fn sources(&self, subjects: &[Subject; 2]) -> Vec<Term> {
        from_memory(&self.trace.terms, &[&subjects[0].index[..], &subjects[1].index].concat())
    }

    /// The parts of an index that a loop computes and that were just checked against a length, as
    /// an index into a thread's own slice is. How they came about may only be in the way.
    fn checked_offsets(&self, subject: &Subject) -> Vec<Term> {
        let Trace { terms, paths, checks, inductions, .. } = &self.trace;
        let parts = terms.reach(&subject.index, |term| terms[term].newest > 0);
        let offset = |check: Term| match terms[check].node {
            Node::Binary(Op::Less, offset, _) => Some(offset),
            _ => None,
        };
        let checks = paths.iter(subject.at.facts).filter(|fact| checks.contains(fact));
        // A compiler leaves out a check that a branch has made.
        let branches = paths.iter(subject.at.guards).take(MAX_CHECKS).filter_map(offset);
        let branches =
            branches.filter(|offset| !inductions.contains_key(offset) && terms[*offset].depth > 0);
        let offsets = checks.take(MAX_CHECKS).filter_map(offset).chain(branches);
        offsets.filter(|offset| parts.contains(offset) && !subject.index.contains(offset)).collect()
    }

    fn ask(
        &mut self,
        subjects: &[Subject; 2],
        scenario: &Scenario,
        effort: Effort,
        hidden: Vec<Term>,
    ) -> Option<Vec<Condition>> {
        let terms = &self.trace.terms;
        let is_long = |&index: &Term| terms[index].input == Input::Data && terms[index].depth > 8;
        let long_shot = self.trace.claims.is_empty()
            && hidden.is_empty()
            && subjects.iter().flat_map(|subject| &subject.index).any(is_long);
        let sources = if effort == Effort::Related { self.sources(subjects) } else { Vec::new() };
        let mut query = Query::new(self, scenario.sharing, effort);
        (query.hidden, query.sources) = (hidden, sources);
        if long_shot {
            query.limit = query.limit.min(query.prover.steps + LONG_SHOT_STEPS);
        }
        for (side, subject) in SIDES.into_iter().zip(subjects) {
            let facts = &scenario.facts[side as usize];
            query.reach(subject.at, side, &[&subject.index[..], facts].concat());
            facts.iter().for_each(|&fact| query.assume(fact, side));
        }
        let pairs = subjects[0].index.iter().zip(&subjects[1].index);
        let rings: Vec<_> = pairs
            .map(|(&a, &b)| query.tracking(|q| [q.ring(a, Side::First), q.ring(b, Side::Second)]))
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
        let equal = equal.into_iter().map(|((formula, used), why)| (formula, used | why));
        query.facts.splice(0..0, equal);
        query.refute(distinct).then(|| query.conditions())
    }
}
