//! Terms as polynomials.
//!
//! A term's *ring* form equals it modulo 2^32, and always exists. Its *value* is the number itself:
//! the ring form where that is shown not to wrap, and otherwise less some multiple of 2^32.
//!
//! **Sound** because sums and products commute with reduction modulo 2^32, and every other operator
//! is given values. It gets a new variable, with facts that its true result satisfies. A term may
//! always be left as a variable that has only its type's range.

use super::query::{Query, Role, Side, WORD};
use super::rules::functions::{Application, Name};
use super::tuning::{MAX_DEPTH, MAX_TERMS};
use crate::solver::Formula;
use crate::solver::poly::Poly;
use crate::trace::{Bits, Input, Node, Op, Scope, Sort, Symbol, Term};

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
        let count = self.variable_count();
        let (poly, why) = self.tracking(|query| query.expand(term, side));
        if self.owner(term, Side::Second) == Side::First {
            self.share_since(count);
        }
        self.depth -= 1;
        self.rings.insert((term, side), (poly.clone(), why));
        self.depth += 1;
        if self.depth < MAX_DEPTH && !self.tactic.hidden.contains(&term) {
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
        if let Some(entry) = self.entry_variable(term) {
            return entry;
        }
        let info = self.prover.trace.terms[term];
        let inner = if let Node::At(inner, _) = info.node { self.node(inner) } else { info.node };
        let trace = &self.prover.trace;
        if let Node::Symbol(Symbol::Found(id), Sort::Unsigned | Sort::Signed) = inner
            && let Some(most) = trace.most_in(trace.accesses[id].global)
            && most <= i32::MAX as u32
        {
            return self.variable(0, most.into(), Role::Plain);
        }
        let role = match term {
            _ if self.prover.context.is_size(trace, term) => Role::Size(term),
            _ if !self.prover.draws(term).is_empty() => Role::Drawn(term),
            _ => Role::Plain,
        };
        match inner {
            Node::Select(..) if self.prover.trace.sort_of_size(term) == Some(Sort::Signed) => {
                self.variable(-WORD / 2, WORD / 2 - 1, role)
            }
            Node::Memory(.., Sort::Signed)
            | Node::Opaque(.., Sort::Signed)
            | Node::Symbol(_, Sort::Signed)
                if info.max == u32::MAX =>
            {
                self.variable(-WORD / 2, WORD / 2 - 1, role)
            }
            Node::Groups(_) => self.variable(1, info.max.into(), role),
            _ => self.variable(0, info.max.into(), role),
        }
    }

    fn is_claimed(&self, term: Term) -> bool {
        let trace = &self.prover.trace;
        trace.terms[term].input >= Input::Data
            && trace.claims.iter().any(|claim| claim.start == term || claim.total == term)
    }

    /// Whether a term is a long computation on what a thread read.
    fn is_mixed(&self, term: Term) -> bool {
        let info = &self.prover.trace.terms[term];
        info.input == Input::Data && info.scope == Scope::Thread && info.depth > 4
    }

    /// A choice between such computations may give any number.
    fn mixes_data(&self, term: Term) -> bool {
        matches!(self.node(term), Node::Select(_, yes, no) if self.is_mixed(yes) && self.is_mixed(no))
    }

    fn expand(&mut self, term: Term, side: Side) -> Poly {
        if self.depth > MAX_DEPTH
            || self.prover.steps > self.limit
            || self.tactic.hidden.contains(&term)
            || self.prover.trace.is_size(term)
            || self.is_claimed(term)
            || self.mixes_data(term)
        {
            return self.leaf(term);
        }
        if self.tactic.tabulates
            && let Some(poly) = self.with_table(term, side)
        {
            return poly;
        }
        let poly = match self.node(term) {
            Node::Binary(Op::Add | Op::And | Op::Or | Op::Xor, ..)
                if let Some(result) = self.shuffle(term, side) =>
            {
                Some(result)
            }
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
            // How a mask was pieced together from memory says nothing of its count.
            Node::Bits(Bits::CountOnes, a) if self.is_mixed(a) => None,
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
            Node::Lookup(table, index) if self.prover.trace.terms[term].input != Input::Lane => {
                Some(self.entry(term, table, index, side))
            }
            _ => None,
        };
        match poly {
            Some(poly) if poly.terms.len() <= MAX_TERMS => reduced(poly),
            _ if self.prover.trace.terms[term].input == Input::Lane
                && self.prover.trace.terms[term].depth > 0 =>
            {
                self.tabulated(term, side)
            }
            _ => self.leaf(term),
        }
    }

    /// A sum with all its intricate functions of the lane as one table.
    fn with_table(&mut self, term: Term, side: Side) -> Option<Poly> {
        let terms = self.terms();
        let sum = terms.sum(term);
        let is_intricate =
            |part: &(Term, u32)| terms[part.0].input == Input::Lane && terms[part.0].depth > 0;
        let (intricate, others): (Vec<_>, Vec<_>) =
            sum.parts.iter().copied().partition(is_intricate);
        let scale = intricate.iter().map(|part| part.1.trailing_zeros()).min()?;
        let parts: Vec<_> = intricate.iter().map(|&(part, by)| (part, by >> scale)).collect();
        let (table, others) = (terms.add_up(&parts, 0), terms.add_up(&others, sum.constant));
        if table == term {
            return Some(self.tabulated(term, side));
        }
        Some(reduced(self.ring(others, side).combine(1, &self.ring(table, side), 1 << scale)))
    }

    fn multiply(&mut self, a: Term, b: Term, side: Side) -> Option<Poly> {
        if let Node::Const(_) = self.node(b) {
            return Some(self.ring(a, side).scaled(self.ring(b, side).constant));
        }
        let varies = [a, b].iter().all(|&factor| self.owner(factor, Side::Second) == Side::Second);
        let [a, b] = [a, b].map(|factor| self.factor(factor, side));
        match varies && !a.terms.is_empty() && a.terms == b.terms {
            true => self.square([a, b], side),
            false => a.times(&b),
        }
    }

    /// A uniform sum such as `width + 2` becomes one variable, so that it can be a stride.
    pub fn factor(&mut self, term: Term, side: Side) -> Poly {
        let (ring, info) = (self.ring(term, side), self.prover.trace.terms[term]);
        let is_sum = ring.terms.len() + usize::from(ring.constant != 0) > 1;
        if !is_sum || info.scope != Scope::Dispatch || self.owner(term, Side::Second) != Side::First
        {
            return ring;
        }
        let count = self.variable_count();
        let stride = self.whole(ring);
        self.share_since(count);
        stride
    }

    /// One variable for a sum.
    fn whole(&mut self, sum: Poly) -> Poly {
        if let Some((_, whole)) = self.seen.strides.iter().find(|known| known.0 == sum) {
            return whole.clone();
        }
        let (low, high) = self.interval(&sum);
        let whole = self.variable(low, high, Role::Plain);
        self.facts.push((Formula::equal(&whole, &sum), 0));
        self.seen.strides.push((sum, whole.clone()));
        whole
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
        if let Some(remainder) = self.euclidean_remainder(test, [yes, no], side) {
            return remainder;
        }
        let (holds, yes, no) =
            (self.formula(test, side, true), self.ring(yes, side), self.ring(no, side));
        let (a, b) = (self.interval(&yes), self.interval(&no));
        let result = self.variable(a.0.min(b.0), a.1.max(b.1), Role::Plain);
        self.seen.choices.push((result.clone(), [yes.clone(), no.clone()]));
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
            self.seen.choices.push((result.clone(), [a, b]));
        }
        result
    }
}
