//! A loop seen from an atomic inside it: when it runs the atomic again, and on which cell.

use super::Kernel;
use crate::trace::{AccessId, Exchange, LoopId, Node, Op, Term};

/// Terms, each with the value that it is taken to have.
pub(super) type Outcome = Vec<(Term, Term)>;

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
        Some(self.retry_in(id, self.access(id).at.within?))
    }

    /// For each loop around an atomic, outermost first.
    pub(super) fn retries(&mut self, id: AccessId) -> Vec<Retry> {
        let nest = self.trace().nest(self.access(id).at.within);
        nest.into_iter().map(|of| self.retry_in(id, of)).collect()
    }

    fn retry_in(&mut self, id: AccessId, of: LoopId) -> Retry {
        let (access, trace) = (self.access(id).clone(), &mut self.prover.trace);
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
        Retry { id, of, again: trace.terms.all(&conjuncts), next_index }
    }

    /// The tests that a compare-exchange settles by storing, or by finding another value.
    pub(super) fn outcome(&mut self, id: AccessId, exchange: Exchange, stored: bool) -> Outcome {
        let found = self.access(id).found;
        let matched = self.prover.trace.terms.binary(Op::Equal, found, exchange.expected);
        [exchange.stored, matched].map(|test| (test, Term(stored.into()))).into()
    }

    /// The tests that a thread has passed or failed when it runs an access.
    pub(super) fn assuming_guards(&self, id: AccessId) -> Outcome {
        let settled = |guard: Term| match self.trace().terms[guard].node {
            Node::Not(test) => (test, Term::FALSE),
            _ => (guard, Term::TRUE),
        };
        self.guards(id).into_iter().map(settled).collect()
    }

    pub(super) fn may_run(&mut self, id: AccessId, outcome: &[(Term, Term)]) -> bool {
        let mut guards = self.guards(id).into_iter();
        guards.all(|guard| self.prover.trace.terms.substitute(guard, outcome) != Term::FALSE)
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
