//! Whether two accesses, or two sets of them, can meet in one scenario.

use super::query::{Query, SIDES, Side};
use super::tuning::{self, FIRST_TRY_STEPS, MIN_FAMILY_PAIRS, Tactic};
use super::{Condition, Draw, Prover, Scenario};
use crate::Assumption;
use crate::solver::Formula;
use crate::trace::{Access, AccessId, Point, Term, Trace};

/// One access, or something that covers several.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Subject {
    pub at: Point,
    pub index: Vec<Term>,
    pub is_family: bool,
}

impl Prover<'_> {
    /// Remembered, so that its symbols and the verdicts on it are the same each time.
    fn family(&mut self, set: &[AccessId], at: Point) -> Option<Subject> {
        if !self.families.contains_key(set) {
            self.families.insert(set.to_vec(), self.trace.family(set, at));
        }
        self.families[set].clone()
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
        let is_plain = |set: &&[AccessId]| {
            let parts =
                |id: AccessId| self.split_indices[id].iter().map(|split| (split.rest, split.lane));
            set.iter().all(|&id| parts(id).eq(parts(set[0])))
        };
        if sets[0].len() * sets[1].len() < MIN_FAMILY_PAIRS && !sets.iter().all(is_plain) {
            return false;
        }
        let (Some(a), Some(b)) = (self.family(sets[0], at[0]), self.family(sets[1], at[1])) else {
            return false;
        };
        let key = ([a, b], scenario.clone());
        if !self.verdicts.contains_key(&key) {
            let verdict = self.solve(&key.0, scenario);
            self.verdicts.insert(key.clone(), verdict);
        }
        let Some(conditions) = &self.verdicts[&key] else { return false };
        let writer = sets[usize::from(!self.trace.accesses[sets[0][0]].action.writes())][0];
        let mut needs = Vec::new();
        for condition in conditions {
            let Condition::Bounds(_, Some(Draw::Entry(entry, side))) = *condition else {
                needs.push((writer, condition.clone()));
                continue;
            };
            let accesses = sets[side as usize];
            if accesses.iter().any(|&id| self.trace.load_before(entry, id).is_none()) {
                return false;
            }
            needs.extend(accesses.iter().map(|&id| (id, condition.clone())));
        }
        self.conditions.extend(needs);
        true
    }

    /// Whether threads of different workgroups are not shown to stay apart at two accesses.
    pub fn may_meet_across_workgroups(&mut self, accesses: [AccessId; 2]) -> bool {
        if !self.spans_workgroups(self.trace.accesses[accesses[0]].space) {
            return false;
        }
        let scenario = self.trace.across_workgroups(accesses.map(|id| self.trace.accesses[id].at));
        !self.keeps_apart(accesses, &scenario)
    }

    /// Whether two accesses could be proved apart if a condition held for both threads. What such a
    /// proof needs is not kept, and it spends `steps`.
    pub fn would_prove(
        &mut self,
        accesses: [AccessId; 2],
        condition: Term,
        steps: &mut usize,
    ) -> bool {
        let [a, b] = accesses.map(|id| self.trace.accesses[id].clone());
        let mut scenarios = Vec::from_iter(
            self.spans_workgroups(a.space).then(|| self.trace.across_workgroups([a.at, b.at])),
        );
        scenarios.extend(self.trace.within_workgroup([a.at, b.at], a.space));
        let Trace { terms, paths, .. } = &mut self.trace;
        let subjects = [a, b].map(|Access { at, index, .. }| {
            Some(Subject {
                at: Point { guards: paths.and(terms, at.guards, condition)?, ..at },
                index,
                is_family: false,
            })
        });
        let [Some(a), Some(b)] = subjects else { return false };
        let (subjects, before) = ([a, b], self.steps);
        self.limit = before + *steps;
        let proofs: Option<Vec<_>> = scenarios.iter().map(|it| self.solve(&subjects, it)).collect();
        *steps = steps.saturating_sub(self.steps - before);
        // A fact that is being tried must be of use, and not only bring a larger budget.
        let mut tried = self.facts.difference(&self.context.options.facts);
        proofs.map(|needs| needs.concat()).is_some_and(|needs| {
            tried.all(|&(table, fact)| {
                needs.contains(&Condition::Assumed(Assumption::Holds(table, fact)))
            })
        })
    }

    /// Whether two accesses are shown not to meet in a scenario. This has a budget of its own.
    pub fn keeps_apart(&mut self, accesses: [AccessId; 2], scenario: &Scenario) -> bool {
        self.renew_budget(0);
        let subjects = accesses.map(|id| Subject {
            at: self.trace.accesses[id].at,
            index: self.trace.accesses[id].index.clone(),
            is_family: false,
        });
        self.solve(&subjects, scenario).is_some()
    }

    fn solve(&mut self, subjects: &[Subject; 2], scenario: &Scenario) -> Option<Vec<Condition>> {
        self.solve_given(subjects, scenario, &[])
    }

    /// `given` are conditions on the launch's sizes.
    fn solve_given(
        &mut self,
        subjects: &[Subject; 2],
        scenario: &Scenario,
        given: &[Term],
    ) -> Option<Vec<Condition>> {
        if let Some(test) = tuning::mode(&self.trace, subjects, given) {
            let mut conditions = Vec::new();
            for outcome in [test, self.trace.terms.not(test)] {
                conditions.extend(self.solve_given(
                    subjects,
                    scenario,
                    &[given, &[outcome]].concat(),
                )?);
            }
            return Some(conditions);
        }
        let tactics = tuning::tactics(self, subjects);
        tactics.into_iter().find_map(|tactic| self.ask(subjects, scenario, tactic, given))
    }

    fn ask(
        &mut self,
        subjects: &[Subject; 2],
        scenario: &Scenario,
        tactic: Tactic,
        given: &[Term],
    ) -> Option<Vec<Condition>> {
        let mut query = Query::new(self, scenario.sharing, tactic);
        query.accesses = Some([subjects[0].at, subjects[1].at]);
        for side in SIDES {
            given.iter().for_each(|&condition| query.assume(condition, side));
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
        let equal: Vec<_> = equal.collect();
        let equation = |(fact, why): &(Formula, _)| {
            if let Formula::Zero(poly) = fact { Some((poly.clone(), *why)) } else { None }
        };
        let equations: Vec<_> = equal.iter().filter_map(equation).collect();
        query.facts.splice(0..0, equal);
        let start = query.prover.steps;
        if query.refute_within(distinct.clone(), FIRST_TRY_STEPS) {
            return Some(query.conditions());
        }
        let was_cut_short = query.prover.steps > start + FIRST_TRY_STEPS;
        // The lemmas are about each index, and the equations would only slow their proofs.
        let equal: Vec<_> = query.facts.drain(..rings.len()).collect();
        let known = query.facts.len();
        query.add_lemmas(&equations);
        let lemmas: Vec<_> = query.facts.drain(known..).collect();
        (was_cut_short || !lemmas.is_empty()).then_some(())?;
        query.facts.splice(0..0, lemmas.into_iter().chain(equal));
        query.refute(distinct).then(|| query.conditions())
    }
}
