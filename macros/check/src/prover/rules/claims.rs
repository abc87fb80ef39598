//! Ranges that a [`Marker`](crate::Marker) declares to be disjoint.
//!
//! **Assumes** that the compiler's markers are true: that the offsets of `ScanSlots` are the sums of
//! the earlier threads' counts modulo 2^32, and that `DisjointRange` names two neighbouring entries
//! of one table.
//!
//! **Sound** because sums of counts never fall unless some thread's `offset + count` wraps, and
//! ranges between neighbours overlap only if the table falls. Each is a premise.

use crate::prover::Prover;
use crate::prover::premise::{Condition, Draw};
use crate::prover::query::{Query, SIDES, Side};
use crate::prover::tuning::MAX_RELATED;
use crate::solver::Formula;
use crate::solver::poly::Poly;
use crate::trace::{Claim, ClaimKind, Scope};

impl Prover<'_> {
    fn needs_of_claim(&self, at: usize) -> Vec<Condition> {
        let terms = &self.trace.terms;
        match self.trace.claims[at].kind {
            ClaimKind::Slots { count, .. }
                if terms[count].max.checked_mul(terms.lanes()).is_some() =>
            {
                Vec::new()
            }
            ClaimKind::Slots { .. } => vec![Condition::ends_by(u32::MAX.into(), Draw::Claim(at))],
            ClaimKind::Range { table, .. } => vec![Condition::Rises(table)],
        }
    }
}

impl Query<'_, '_> {
    /// A claim's range, and the ways in which it says nothing.
    fn claimed(&mut self, claim: &Claim, side: Side) -> ([Poly; 2], Vec<Formula>) {
        let start = self.unsigned(claim.start, side);
        let end = match claim.kind {
            ClaimKind::Slots { count, .. } => start.plus(&self.unsigned(count, side)),
            ClaimKind::Range { end, .. } => self.unsigned(end, side),
        };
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
            if let ClaimKind::Slots { total, .. } = claim.kind {
                self.state_given(&needs, |query| {
                    let ([_, end], mut cases) = query.claimed(&claim, side);
                    cases.push(Formula::at_most(&end, &query.unsigned(total, side)));
                    Formula::Any(cases)
                });
            }
            for &(other_at, other, _) in
                met.iter().filter(|other| side == Side::First && other.2 == Side::Second)
            {
                self.state_given(&needs, |query| {
                    query.disjoint_claims(&claim, &other, at == other_at)
                });
            }
        }
    }

    fn disjoint_claims(&mut self, a: &Claim, b: &Claim, same: bool) -> Formula {
        let mut cases = Vec::new();
        match (a.kind, b.kind) {
            (ClaimKind::Slots { .. }, _) if same && self.sharing.scope == Scope::Workgroup => {
                for id in self.prover.trace.nest(a.at.within) {
                    let [x, y] =
                        SIDES.map(|side| self.ring(self.prover.trace.loops[id].iteration, side));
                    cases.push(Formula::differ(&x, &y));
                }
            }
            (
                ClaimKind::Range { table, key, .. },
                ClaimKind::Range { table: other, key: other_key, .. },
            ) if table == other => {
                cases.push(Formula::equal(
                    &self.unsigned(key, Side::First),
                    &self.unsigned(other_key, Side::Second),
                ));
            }
            _ => return Formula::TRUE,
        }
        let ((x, void_x), (y, void_y)) =
            (self.claimed(a, Side::First), self.claimed(b, Side::Second));
        cases.extend([Formula::at_most(&x[1], &y[0]), Formula::at_most(&y[1], &x[0])]);
        Formula::Any([cases, void_x, void_y].concat())
    }
}
