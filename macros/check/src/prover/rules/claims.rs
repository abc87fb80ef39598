//! The slots that a [`Marker`](crate::Marker) hands to the threads of a workgroup.
//!
//! **Assumes** that the compiler's markers are true: that the offsets of `ScanSlots` are the sums of
//! the earlier threads' counts modulo 2^32.
//!
//! **Sound** because sums of counts never fall unless some thread's `offset + count` wraps, which a
//! premise rules out.

use crate::prover::Prover;
use crate::prover::premise::{Condition, Draw};
use crate::prover::query::{Query, SIDES, Side};
use crate::prover::tuning::MAX_RELATED;
use crate::solver::Formula;
use crate::solver::poly::Poly;
use crate::trace::{Claim, Scope};

impl Prover<'_> {
    fn needs_of_claim(&self, at: usize) -> Vec<Condition> {
        let terms = &self.trace.terms;
        match terms[self.trace.claims[at].count].max.checked_mul(terms.lanes()) {
            Some(_) => Vec::new(),
            None => vec![Condition::ends_by(u32::MAX.into(), Draw::Claim(at))],
        }
    }
}

impl Query<'_, '_> {
    /// A claim's range, and the ways in which it says nothing.
    fn claimed(&mut self, claim: &Claim, side: Side) -> ([Poly; 2], Vec<Formula>) {
        let start = self.unsigned(claim.start, side);
        let end = start.plus(&self.unsigned(claim.count, side));
        let mut void = self.missed(claim.at, side, None);
        void.push(Formula::at_most(&end, &start));
        ([start, end], void)
    }

    pub(super) fn relate_claims(&mut self) {
        let mut met: Vec<(usize, Claim, Side)> = Vec::new();
        for (at, claim) in self.prover.trace.claims.iter().enumerate() {
            let has = |side: &Side| {
                self.rings.contains_key(&(claim.start, self.owner(claim.start, *side)))
            };
            met.extend(SIDES.into_iter().filter(has).map(|side| (at, *claim, side)));
        }
        met.truncate(MAX_RELATED);
        for &(at, claim, side) in &met {
            let needs = self.prover.needs_of_claim(at);
            self.state_given(&needs, |query| {
                let ([_, end], mut cases) = query.claimed(&claim, side);
                cases.push(Formula::at_most(&end, &query.unsigned(claim.total, side)));
                Formula::Any(cases)
            });
            if side == Side::First
                && self.sharing.scope == Scope::Workgroup
                && met.iter().any(|other| (other.0, other.2) == (at, Side::Second))
            {
                self.state_given(&needs, |query| query.disjoint_claims(&claim));
            }
        }
    }

    fn disjoint_claims(&mut self, claim: &Claim) -> Formula {
        let mut cases = Vec::new();
        for id in self.prover.trace.nest(claim.at.within) {
            let [x, y] = SIDES.map(|side| self.ring(self.prover.trace.loops[id].iteration, side));
            cases.push(Formula::differ(&x, &y));
        }
        let [(x, void_x), (y, void_y)] = SIDES.map(|side| self.claimed(claim, side));
        cases.extend([Formula::at_most(&x[1], &y[0]), Formula::at_most(&y[1], &x[0])]);
        Formula::Any([cases, void_x, void_y].concat())
    }
}
