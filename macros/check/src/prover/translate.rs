//! Terms as polynomials.
//!
//! A term's *ring* form equals it modulo 2^32, and always exists. Its *value* is the number itself:
//! the ring form where that is shown not to wrap, and otherwise less some multiple of 2^32.

use super::axioms::{Application, Name};
use super::query::{Query, Role, Side, WORD};
use crate::solver::Formula;
use crate::solver::poly::Poly;
use crate::trace::{Bits, ClaimKind, Input, Node, Op, Scope, Sort, Symbol, Term};

/// Deeper parts of a term are taken to be any number.
pub(super) const MAX_DEPTH: u32 = 28;

fn reduced(mut poly: Poly) -> Poly {
    let reduce = |n: i128| if n as u32 == 1 << 31 { 1 << 31 } else { i128::from(n as i32) };
    poly.terms.retain_mut(|term| {
        term.1 = reduce(term.1);
        term.1 != 0
    });
    poly.constant = reduce(poly.constant);
    poly
}

impl Query<'_, '_> {
    pub fn ring(&mut self, term: Term, side: Side) -> Poly {
        if let Node::Const(value) = self.node(term) {
            return reduced(i128::from(value).into());
        }
        let side = self.owner(term, side);
        if let Some((poly, why)) = self.rings.get(&(term, side)) {
            self.why |= why;
            return poly.clone();
        }
        self.prover.steps += 2;
        self.depth += 1;
        let (poly, why) = self.tracking(|query| query.expand(term, side));
        self.depth -= 1;
        self.rings.insert((term, side), (poly.clone(), why));
        self.depth += 1;
        if self.depth < MAX_DEPTH && !self.hidden.contains(&term) {
            self.note(term, side, &poly);
        }
        self.depth -= 1;
        self.ring(term, side)
    }

    pub fn value(&mut self, term: Term, side: Side, signed: bool) -> Poly {
        let key = (term, self.owner(term, side), signed);
        if !self.values.contains_key(&key) {
            let value = self.tracking(|query| {
                let ring = query.ring(term, side);
                let low = if signed { -WORD / 2 } else { 0 };
                query.unwrapped(&ring, low).unwrap_or_else(|| query.wrapped(&ring, low))
            });
            self.values.insert(key, value);
        }
        let (poly, why) = &self.values[&key];
        self.why |= why;
        poly.clone()
    }

    pub fn unsigned(&mut self, term: Term, side: Side) -> Poly {
        self.value(term, side, false)
    }

    /// A variable that stands for a term, whatever its structure.
    pub fn leaf(&mut self, term: Term) -> Poly {
        let info = self.prover.trace.terms[term];
        let role = match term {
            _ if self.prover.is_ticket(term) => Role::Ticket,
            _ if self.prover.is_size(term) => Role::Size(term),
            _ => Role::Plain,
        };
        let inner =
            if let Node::AtLane(inner, _) = info.node { self.node(inner) } else { info.node };
        match inner {
            Node::Memory(.., Sort::Signed)
            | Node::Opaque(.., Sort::Signed)
            | Node::Symbol(_, Sort::Signed)
                if info.max == u32::MAX =>
            {
                self.variable(if role == Role::Ticket { 0 } else { -WORD / 2 }, WORD / 2 - 1, role)
            }
            Node::Groups(_) => self.variable(1, info.max.into(), role),
            _ => self.variable(0, info.max.into(), role),
        }
    }

    fn is_claimed(&self, term: Term) -> bool {
        let trace = &self.prover.trace;
        trace.terms[term].input >= Input::Data
            && trace.claims.iter().any(|claim| {
                claim.start == term || matches!(claim.kind, ClaimKind::Slots { total: end, .. } | ClaimKind::Range { end, .. } if end == term)
            })
    }

    /// A choice between long computations on what a thread read may give any number.
    fn mixes_data(&self, term: Term) -> bool {
        let terms = &self.prover.trace.terms;
        let Node::Select(_, yes, no) = terms[term].node else { return false };
        [yes, no].iter().all(|&arm| {
            terms[arm].input == Input::Data
                && terms[arm].scope == Scope::Thread
                && terms[arm].depth > 4
        })
    }

    fn expand(&mut self, term: Term, side: Side) -> Poly {
        if self.depth > MAX_DEPTH
            || self.prover.steps > self.limit
            || self.hidden.contains(&term)
            || self.is_claimed(term)
            || self.mixes_data(term)
        {
            return self.leaf(term);
        }
        let poly = match self.node(term) {
            Node::Binary(Op::Add, a, b) => Some(self.ring(a, side).plus(&self.ring(b, side))),
            Node::Binary(Op::Sub, a, b) => Some(self.ring(a, side).minus(&self.ring(b, side))),
            Node::Binary(Op::Mul, a, b) => self.multiply(a, b, side),
            Node::Binary(Op::Less | Op::LessSigned | Op::Equal, ..) | Node::Not(_) => {
                Some(self.indicator(term, side))
            }
            Node::Binary(Op::And | Op::Or, a, b) if self.is_boolean(a) && self.is_boolean(b) => {
                Some(self.indicator(term, side))
            }
            Node::Binary(op @ (Op::Div | Op::Rem | Op::DivSigned | Op::RemSigned), a, b) => {
                self.division(op, a, b, side)
            }
            Node::Binary(op @ (Op::Shl | Op::Shr | Op::ShrSigned), a, b) => {
                self.shift(op, a, b, side)
            }
            Node::Binary(op @ (Op::And | Op::Or | Op::Xor), a, b) => {
                self.bitwise(op, term, a, b, side)
            }
            Node::Binary(op, a, b) => Some(self.extreme(op, a, b, side)),
            Node::Select(test, yes, no) => Some(self.selection(test, yes, no, side)),
            Node::Bits(function, a) if self.prover.trace.terms[term].input != Input::Lane => {
                let (result, argument) = (self.leaf(term), self.ring(a, side));
                if function == Bits::CountOnes {
                    let argument = self.unsigned(a, side);
                    self.add(Formula::at_most(&result, &argument));
                }
                self.apply(Application {
                    name: Name::Bits(function),
                    argument,
                    result: result.clone(),
                    why: self.why,
                });
                Some(result)
            }
            _ => None,
        };
        match poly {
            Some(poly) if poly.terms.len() <= 24 => reduced(poly),
            _ if self.prover.trace.terms[term].input == Input::Lane
                && self.prover.trace.terms[term].depth > 0 =>
            {
                self.tabulated(term, side)
            }
            _ => self.leaf(term),
        }
    }

    /// A function of the lane too intricate to spell out, known by its range.
    fn tabulated(&mut self, term: Term, side: Side) -> Poly {
        let mut values = self.terms().table(term).to_vec();
        values.sort_unstable();
        let result = self.variable(values[0].into(), values[values.len() - 1].into(), Role::Plain);
        let one_to_one = values.windows(2).all(|pair| pair[0] != pair[1]);
        let lane = self.terms().local_index();
        let argument = self.ring(lane, side);
        self.apply(Application {
            name: Name::Table(term, one_to_one),
            argument,
            result: result.clone(),
            why: 0,
        });
        result
    }

    fn multiply(&mut self, a: Term, b: Term, side: Side) -> Option<Poly> {
        if let Node::Const(_) = self.node(b) {
            return Some(self.ring(a, side).scaled(self.ring(b, side).constant));
        }
        let [a, b] = [a, b].map(|factor| self.factor(factor, side));
        a.times(&b)
    }

    /// A uniform sum such as `width + 2` becomes one variable, so that it can be a stride.
    pub fn factor(&mut self, term: Term, side: Side) -> Poly {
        let (ring, info) = (self.ring(term, side), self.prover.trace.terms[term]);
        let is_sum = ring.terms.len() + usize::from(ring.constant != 0) > 1;
        if !is_sum || info.scope != Scope::Dispatch || self.owner(term, Side::Second) != Side::First
        {
            return ring;
        }
        if let Some((_, stride)) = self.met.strides.iter().find(|known| known.0 == ring) {
            return stride.clone();
        }
        let (low, high) = self.interval(&ring);
        let stride = self.variable(low, high, Role::Plain);
        self.add(Formula::equal(&stride, &ring));
        self.met.strides.push((ring, stride.clone()));
        stride
    }

    fn indicator(&mut self, term: Term, side: Side) -> Poly {
        let (bit, holds) = (self.variable(0, 1, Role::Plain), self.formula(term, side, true));
        let cases = [(holds.negated(), 0), (holds, 1)];
        self.add(Formula::Any(
            cases
                .map(|(case, value)| Formula::All(vec![case, Formula::Zero(bit.offset(-value))]))
                .into(),
        ));
        bit
    }

    fn selection(&mut self, test: Term, yes: Term, no: Term, side: Side) -> Poly {
        let opposite = self.terms().not(test);
        for (condition, arm) in [(test, yes), (opposite, no)] {
            if self.residue(condition, side).is_empty() {
                return self.ring(arm, side);
            }
        }
        let (holds, yes, no) =
            (self.formula(test, side, true), self.ring(yes, side), self.ring(no, side));
        let (a, b) = (self.interval(&yes), self.interval(&no));
        let result = self.variable(a.0.min(b.0), a.1.max(b.1), Role::Plain);
        self.met.choices.push((result.clone(), [yes.clone(), no.clone()]));
        let cases = [(holds.negated(), no), (holds, yes)];
        self.add(Formula::Any(
            cases.map(|(case, arm)| Formula::All(vec![case, Formula::equal(&result, &arm)])).into(),
        ));
        result
    }

    fn extreme(&mut self, op: Op, a: Term, b: Term, side: Side) -> Poly {
        let signed = matches!(op, Op::MinSigned | Op::MaxSigned);
        let (a, b) = (self.value(a, side, signed), self.value(b, side, signed));
        let (x, y) = (self.interval(&a), self.interval(&b));
        let (low, high, sign) = match op {
            Op::Min | Op::MinSigned => (x.0.min(y.0), x.1.min(y.1), 1),
            _ => (x.0.max(y.0), x.1.max(y.1), -1),
        };
        // The range holds whatever was assumed only if it is the type's.
        let floor = if signed { -WORD / 2 } else { 0 };
        let result = self.variable(low.max(floor), high.min(floor + WORD - 1), Role::Plain);
        for bound in [&a, &b] {
            self.add(Formula::NonNegative(bound.minus(&result).scaled(sign)));
        }
        self.add(Formula::Any(vec![Formula::equal(&result, &a), Formula::equal(&result, &b)]));
        if sign < 0 {
            self.met.choices.push((result.clone(), [a, b]));
        }
        result
    }

    /// Adds what is known of a term that has just been given its polynomial.
    fn note(&mut self, term: Term, side: Side, poly: &Poly) {
        if self.prover.trace.inductions.contains_key(&term) {
            self.induction(term, side, poly);
        }
        let (inner, lane) = match self.node(term) {
            Node::AtLane(inner, lane) => (inner, Some(lane)),
            _ => (term, None),
        };
        match self.node(inner) {
            Node::Group(axis) => {
                let groups = self.terms().intern(Node::Groups(axis));
                self.state(|query| Formula::less(poly, &query.ring(groups, side)));
            }
            Node::Symbol(Symbol::Carried(id, position), _) if lane.is_none() => {
                self.carried(id, position, side, poly)
            }
            Node::Binary(Op::Div | Op::Shr, ..) if lane.is_none() => {
                self.reversal(term, side, poly)
            }
            Node::Symbol(Symbol::Found(id) | Symbol::Stored(id), _) => self.meet(id, side, lane),
            Node::Memory(..) if lane.is_none() && side == Side::Second => self.met.reads.push(term),
            _ => {}
        }
    }
}
