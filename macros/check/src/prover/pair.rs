//! Whether two accesses, or two sets of them, can meet in one scenario.

use super::query::{Effort, Query, SIDES, Side};
use super::{Condition, Prover, Scenario};
use crate::solver::poly::gcd;
use crate::trace::{AccessId, Input, Op, Point, Scope, Sort, Symbol, Term};

/// The steps for a question about an index that is computed at length from memory.
const LONG_SHOT_STEPS: usize = 6_000;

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
