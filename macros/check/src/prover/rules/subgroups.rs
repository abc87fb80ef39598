//! What the lanes of a subgroup agree on, and how their sums are ordered.
//!
//! **Assumes** the layout of [`crate::trace`]'s subgroups, where the trace is for one size.
//!
//! **Sound** because a value has the scope of a subgroup only if its lanes compute it together, so
//! two threads differ on it only if they are in different subgroups or iterations. A sum over more
//! lanes is no smaller unless it wraps, which is ruled out by the counts' range or by a premise.

use naga::BuiltIn;

use crate::prover::premise::{Condition, Draw, Factor};
use crate::prover::query::{Query, SIDES, Side};
use crate::prover::tuning::{MAX_RELATED, SMALL_VARIABLE};
use crate::solver::Formula;
use crate::solver::poly::Poly;
use crate::trace::{Node, Peer, Scope, Term};

/// The sum of a count over the lanes below `lane`, in one thread's subgroup.
#[derive(Clone)]
struct Prefix {
    side: Side,
    lane: Poly,
    sum: Poly,
    /// That lane's own count, if it is the thread's lane.
    count: Option<Poly>,
}

impl Query<'_, '_> {
    pub(super) fn relate_subgroups(&mut self) {
        let ids = &self.prover.trace.subgroup_ids;
        let find = |builtin| ids.iter().find(|id| id.0 == builtin).map(|id| id.1);
        if let (Some(subgroup), Some(lane)) =
            (find(BuiltIn::SubgroupId), find(BuiltIn::SubgroupInvocationId))
            && self.sharing.scope == Scope::Workgroup
            && self.rings.contains_key(&(subgroup, Side::Second))
        {
            let ids = [subgroup, lane].map(|id| SIDES.map(|side| self.ring(id, side)));
            self.state(|_| Formula::Any(ids.iter().map(|[a, b]| Formula::differ(a, b)).collect()));
        }
        let mut sums: Vec<[Term; 2]> = Vec::new();
        for (term, _) in self.seen.prefixes.clone() {
            let [control, count, _] = self.operands(term);
            if !sums.contains(&[control, count]) && sums.len() < MAX_RELATED / 2 {
                sums.push([control, count]);
                self.order_prefixes(control, count);
            }
        }
        if self.sharing.scope != Scope::Workgroup {
            return;
        }
        let mut agreed = self.seen.by_subgroup.clone();
        agreed.retain(|&term| self.rings.contains_key(&(term, Side::First)));
        agreed.truncate(MAX_RELATED);
        agreed.sort_unstable();
        // One fact for all that the same loops bear on, so that the solver splits once.
        while let Some(&first) = agreed.first() {
            let loops = self.iterations_behind(first);
            let count =
                agreed.iter().take_while(|&&term| self.iterations_behind(term) == loops).count();
            let terms: Vec<Term> = agreed.drain(..count).collect();
            self.state(|query| {
                let equal = terms.iter().map(|&term| {
                    let [a, b] = SIDES.map(|side| query.ring(term, side));
                    Formula::equal(&a, &b)
                });
                let mut cases = vec![Formula::All(equal.collect())];
                cases.extend(query.apart_at(first));
                Formula::Any(cases)
            });
        }
    }

    fn operands(&self, prefix: Term) -> [Term; 3] {
        let Node::Opaque(_, list, _) = self.node(prefix) else { return [Term::ZERO; 3] };
        let items = self.prover.trace.terms.items(list);
        [0, 1, 2].map(|at| items[at])
    }

    /// The counters of the loops that a thread is in, and that a term may vary with.
    fn iterations_behind(&self, term: Term) -> Vec<Term> {
        let trace = &self.prover.trace;
        let loops = self.loops.iter().filter(|&&id| trace.varies(term, id));
        let mut iterations: Vec<Term> = loops.map(|&id| trace.loops[id].iteration).collect();
        iterations.sort_unstable();
        iterations.dedup();
        iterations
    }

    /// The ways in which two threads of a workgroup may not have computed a term together.
    fn apart_at(&mut self, term: Term) -> Vec<Formula> {
        let first = self.terms().index_of(Peer::Subgroup(0));
        let ids = [first].into_iter().chain(self.iterations_behind(term));
        ids.map(|id| {
            let [a, b] = SIDES.map(|side| self.ring(id, side));
            Formula::differ(&a, &b)
        })
        .collect()
    }

    fn order_prefixes(&mut self, control: Term, count: Term) {
        let terms = self.terms();
        let (own_lane, most) = (terms.lane_index(), terms[count].max);
        let limit = u32::MAX / terms.subgroup_size.unwrap_or(1);
        let own = terms.prefix(control, count, own_lane);
        let meetings = self.prover.trace.meetings.iter().enumerate();
        let mut wide = meetings.filter(|(_, meeting)| most > limit && meeting.argument == count);
        let wide = wide
            .find(|(_, meeting)| meeting.control == Some(control))
            .map(|(at, meeting)| (at, meeting.at));
        if most > limit && wide.is_none() {
            return;
        }
        let bound = vec![(-1, vec![Factor::Amount]), (limit.into(), Vec::new())];
        let needs = wide.map(|(at, _)| Condition::Bounds(vec![bound], Some(Draw::Sum(at))));
        self.state_given(needs.as_slice(), |query| {
            let mut met = query.seen.prefixes.clone();
            met.retain(|&(term, _)| query.operands(term)[..2] == [control, count] && term != own);
            met.truncate(MAX_RELATED + MAX_RELATED / 2);
            let sides = query
                .seen
                .prefixes
                .iter()
                .filter(|seen| query.operands(seen.0)[..2] == [control, count]);
            let mut sides: Vec<Side> = sides.map(|seen| seen.1).collect();
            sides.sort_by_key(|&side| side as usize);
            sides.dedup();
            let mut prefixes = Vec::new();
            for &side in &sides {
                let [lane, sum, count] =
                    [own_lane, own, count].map(|term| query.unsigned(term, side));
                prefixes.push(Prefix { side, lane, sum, count: Some(count) });
                prefixes.push(Prefix { side, lane: 0.into(), sum: 0.into(), count: None });
            }
            for (term, side) in met {
                let [lane, sum] =
                    [query.operands(term)[2], term].map(|term| query.unsigned(term, side));
                prefixes.push(Prefix { side, lane, sum, count: None });
            }
            let mut facts = Vec::new();
            for &side in &sides {
                let of_side: Vec<Prefix> =
                    prefixes.iter().filter(|prefix| prefix.side == side).cloned().collect();
                let mut cases = vec![query.rising(&of_side, most, |_, _| true)];
                cases.extend(wide.map(|(_, at)| query.missed(at, side, None)).unwrap_or_default());
                facts.push(Formula::Any(cases));
            }
            if sides.len() == 2 && query.sharing.scope == Scope::Workgroup {
                // Each thread's other sums are ordered by its own, or are the subgroup's.
                let across = |a: &Prefix, b: &Prefix| {
                    a.side != b.side && a.count.is_some() && b.count.is_some()
                };
                let mut cases = vec![query.rising(&prefixes, most, across)];
                cases.extend(query.apart_at(own));
                cases.extend(
                    wide.map(|(_, at)| query.missed(at, Side::First, None)).unwrap_or_default(),
                );
                facts.push(Formula::Any(cases));
            }
            Formula::All(facts)
        });
    }

    /// From one lane to a later one, the sum gains the first lane's count, and at most `most` a lane.
    fn rising(
        &self,
        prefixes: &[Prefix],
        most: u32,
        relates: impl Fn(&Prefix, &Prefix) -> bool,
    ) -> Formula {
        let mut facts = Vec::new();
        for (at, low) in prefixes.iter().enumerate() {
            let others =
                prefixes.iter().enumerate().filter(|other| other.0 != at && relates(low, other.1));
            for (_, high) in others {
                let (mut lanes, mut gain) = (high.lane.minus(&low.lane), high.sum.minus(&low.sum));
                if let Some(count) = &low.count {
                    (lanes, gain) = (lanes.offset(-1), gain.minus(count));
                }
                let mut rises = vec![Formula::NonNegative(gain.clone())];
                if i128::from(most) < SMALL_VARIABLE {
                    rises.push(Formula::at_most(&gain, &lanes.scaled(most.into())));
                }
                match self.interval(&lanes) {
                    (_, ..0) => {}
                    (0.., _) => facts.extend(rises),
                    _ => facts.push(Formula::Any(vec![
                        Formula::less(&lanes, &0.into()),
                        Formula::All(rises),
                    ])),
                }
            }
        }
        Formula::All(facts)
    }
}
