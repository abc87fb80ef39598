//! A loop seen from an atomic inside it: when it runs the atomic again, and on which cell.

use super::Kernel;
use crate::trace::{AccessId, LoopId, Op, Term};

/// An atomic access that a loop may come back to.
pub(super) struct Retry {
    pub id: AccessId,
    pub of: LoopId,
    /// The condition for the next iteration to reach the atomic.
    pub again: Term,
    /// The atomic's index in the next iteration.
    pub next_index: Vec<Term>,
}

impl Kernel<'_, '_> {
    pub(super) fn retry(&mut self, id: AccessId) -> Option<Retry> {
        let access = self.access(id).clone();
        let (of, trace) = (access.at.within?, &mut self.prover.trace);
        let (iteration, entry) = (trace.loops[of].iteration, trace.loops[of].entry);
        let mut advance: Vec<_> =
            trace.loops[of].carried.iter().map(|c| (c.symbol, c.next)).collect();
        let mut conjuncts = trace.goes_on(of);
        for guard in trace.paths.beyond(access.at.guards, entry.guards) {
            conjuncts.push(trace.terms.substitute(guard, &advance));
        }
        advance.push((iteration, trace.terms.binary(Op::Add, iteration, Term::ONE)));
        let next_index =
            access.index.iter().map(|&index| trace.terms.substitute(index, &advance)).collect();
        Some(Retry { id, of, again: trace.terms.all(&conjuncts), next_index })
    }

    /// The atomics that a term built since the flow was computed depends on.
    pub(super) fn sources(&self, term: Term) -> std::collections::BTreeSet<AccessId> {
        let terms = &self.trace().terms;
        self.flow.of_all(terms.reach(&[term], |term| terms[term].newest > 0))
    }

    /// The atomic's index in the next iteration, given what this one saw.
    pub(super) fn index_after(&mut self, retry: &Retry, outcome: &[(Term, Term)]) -> Vec<Term> {
        retry
            .next_index
            .iter()
            .map(|&index| self.prover.trace.terms.substitute(index, outcome))
            .collect()
    }
}
