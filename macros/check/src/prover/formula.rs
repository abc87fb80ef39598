//! Conditions as formulas.
//!
//! **Sound** because a formula is equivalent to its condition, given the facts that define its
//! variables. A condition too deep to translate becomes a new variable, which says nothing.

use super::query::{Query, Side, WORD};
use super::tuning::MAX_DEPTH;
use crate::solver::Formula;
use crate::trace::{Node, Op, Term};

impl Query<'_, '_> {
    /// The formula for a boolean term being `sense`.
    pub fn formula(&mut self, term: Term, side: Side, sense: bool) -> Formula {
        let small = self.prover.trace.terms[term].depth < 40 && self.prover.steps < self.limit;
        self.prover.steps += 4;
        let positive = match self.node(term) {
            Node::Not(inner) => return self.formula(inner, side, !sense),
            Node::Binary(op @ (Op::And | Op::Or), a, b)
                if self.is_boolean(a) && self.is_boolean(b) =>
            {
                if !small || self.depth > MAX_DEPTH {
                    Formula::Zero(self.leaf(term).offset(-1))
                } else {
                    self.depth += 2;
                    let parts = vec![self.formula(a, side, sense), self.formula(b, side, sense)];
                    self.depth -= 2;
                    return if (op == Op::And) == sense {
                        Formula::All(parts)
                    } else {
                        Formula::Any(parts)
                    };
                }
            }
            Node::Binary(op @ (Op::Less | Op::LessSigned), a, b) => {
                let signed = op == Op::LessSigned;
                Formula::less(&self.value(a, side, signed), &self.value(b, side, signed))
            }
            Node::Binary(Op::Equal, a, Term::ZERO) if !self.is_signed(a, side) => {
                Formula::less(&self.unsigned(a, side), &1.into())
            }
            Node::Binary(Op::Equal, a, b) => {
                let signed = self.is_signed(a, side) || self.is_signed(b, side);
                Formula::equal(&self.value(a, side, signed), &self.value(b, side, signed))
            }
            _ => Formula::NonNegative(self.unsigned(term, side).offset(-1)),
        };
        match (sense, positive) {
            // An equation lets the solver substitute, which a bound does not.
            (true, Formula::NonNegative(poly))
                if matches!(self.node(term), Node::Binary(Op::Equal, ..)) =>
            {
                Formula::Zero(poly)
            }
            (true, positive) => positive,
            (false, positive) => positive.negated(),
        }
    }

    pub fn is_boolean(&self, term: Term) -> bool {
        self.prover.trace.terms[term].max <= 1
    }

    /// Whether a term's ring form fits a signed word better than an unsigned one.
    fn is_signed(&mut self, term: Term, side: Side) -> bool {
        let ring = self.ring(term, side);
        let (low, high) = self.interval(&ring);
        (-WORD / 2..0).contains(&low)
            && high < WORD / 2
            && !ring.terms.is_empty()
            && !self.prover.trace.inductions.contains_key(&term)
    }

    /// The conjuncts of a condition that are not already known for a thread.
    pub fn residue(&mut self, condition: Term, side: Side) -> Vec<Term> {
        let mut conjuncts = Vec::new();
        self.terms().conjuncts(condition, &mut conjuncts);
        conjuncts.retain(|term| !self.known[side as usize].contains(term));
        conjuncts
    }
}
