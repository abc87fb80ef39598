//! Quotients and remainders.
//!
//! **Sound** because `a = b * q + r` with `0 <= r < b` defines them for `b > 0`, and WGSL's results
//! for `b = 0` are a case unless that is refuted. A signed division is translated only where its
//! divisor is not negative.

use crate::prover::query::{Query, Role, Side, WORD};
use crate::solver::Formula;
use crate::solver::poly::{Poly, Var, factors, is_linear};
use crate::trace::{Node, Op, Term};

impl Query<'_, '_> {
    /// The quotient and remainder of rounding down. By zero they are the dividend and zero.
    pub fn divide(&mut self, dividend: &Poly, divisor: &Poly) -> Option<[Poly; 2]> {
        let key = [dividend.clone(), divisor.clone()];
        if let Some((_, parts)) = self.quotients.iter().find(|known| known.0 == key) {
            return Some(parts.clone());
        }
        if let Some(parts) = self.divide_as_written(dividend, divisor) {
            return Some(parts);
        }
        let (low, high) = self.interval(dividend);
        let (least, most) = self.interval(divisor);
        let quotient = self.variable(
            low.div_euclid(if low < 0 { least } else { most }.max(1)),
            high.div_euclid(if high < 0 { most } else { least }.max(1)),
            Role::Plain,
        );
        let remainder = self.variable(0, (most - 1).max(0), Role::Plain);
        let exact = Formula::equal(dividend, &divisor.times(&quotient)?.plus(&remainder));
        let proper = Formula::All(vec![exact, Formula::less(&remainder, divisor)]);
        if least >= 1
            || least == 0 && self.refute(Formula::Zero(divisor.clone()))
            || least < 0 && self.at_least(divisor, 1)
        {
            self.add(proper);
        } else {
            self.seen.maybe_zero.push(divisor.clone());
            let by_zero = vec![
                Formula::Zero(divisor.clone()),
                Formula::equal(&quotient, dividend),
                Formula::Zero(remainder.clone()),
            ];
            self.add(Formula::Any(vec![Formula::All(by_zero), proper]));
        }
        if least < most && low >= 0 {
            self.add(Formula::at_most(&quotient, dividend));
        }
        let parts = [quotient, remainder];
        self.quotients.push((key, parts.clone()));
        Some(parts)
    }

    /// The quotient and remainder of a dividend that is written as multiples and a rest.
    pub(super) fn divide_as_written(
        &mut self,
        dividend: &Poly,
        divisor: &Poly,
    ) -> Option<[Poly; 2]> {
        let (quotient, rest) = match (divisor.as_constant(), &divisor.terms[..]) {
            (Some(by @ 2..), _) => {
                let (terms, rest) = dividend.terms.iter().partition(|term| term.1 % by == 0);
                let mut quotient = Poly { terms, constant: dividend.constant };
                quotient.shrink(by);
                (quotient, Poly { terms: rest, constant: dividend.constant.rem_euclid(by) })
            }
            (None, &[(var, 1)]) if is_linear(var) && divisor.constant == 0 => {
                dividend.divide(Var(var as u16))
            }
            _ => return None,
        };
        let (low, high) = self.interval(&rest);
        (low >= 0 && !quotient.terms.is_empty()).then_some(())?;
        let is_rest = high < self.interval(divisor).0
            || divisor.as_constant().is_none() && self.proves(&Formula::less(&rest, divisor));
        is_rest.then_some([quotient, rest])
    }

    pub fn division(&mut self, op: Op, a: Term, b: Term, side: Side) -> Option<Poly> {
        let signed = matches!(op, Op::DivSigned | Op::RemSigned);
        if let (Op::Rem, Node::Const(by)) = (op, self.node(b))
            && by.is_power_of_two()
        {
            return self.low_bits(a, by.trailing_zeros(), side);
        }
        let (dividend, mut divisor) = (self.value(a, side, signed), self.value(b, side, signed));
        let is_natural = !signed || self.at_least(&dividend, 0);
        if signed && !self.at_least(&divisor, (!is_natural).into()) {
            return None;
        }
        if divisor == self.ring(b, side) {
            divisor = self.factor(b, side);
        }
        let [quotient, remainder] = self.divide(&dividend, &divisor)?;
        let (floored, step) = match op {
            Op::Div | Op::DivSigned => (quotient, Poly::from(1)),
            _ => (remainder.clone(), divisor.scaled(-1)),
        };
        if is_natural {
            return Some(floored);
        }
        // Rounding towards zero differs from rounding down for a negative dividend with a remainder.
        let (result, zero) = (self.variable(-WORD / 2, WORD / 2 - 1, Role::Plain), Poly::default());
        let differs =
            Formula::All(vec![Formula::less(&dividend, &zero), Formula::less(&zero, &remainder)]);
        let cases = [(differs.negated(), floored.clone()), (differs, floored.plus(&step))];
        self.add(Formula::Any(
            cases
                .map(|(case, value)| Formula::All(vec![case, Formula::equal(&result, &value)]))
                .into(),
        ));
        Some(result)
    }

    /// `if r < 0 { r + b } else { r }` for `r = a % b`, which is the remainder of rounding down.
    pub fn euclidean_remainder(
        &mut self,
        test: Term,
        [yes, no]: [Term; 2],
        side: Side,
    ) -> Option<Poly> {
        let Node::Binary(Op::RemSigned, a, b) = self.node(no) else { return None };
        let terms = self.terms();
        let negated = terms.binary(Op::Sub, Term::ZERO, b);
        let mended = [b, terms.binary(Op::MaxSigned, b, negated)]
            .map(|size| terms.binary(Op::Add, no, size));
        (terms[test].node == Node::Binary(Op::LessSigned, no, Term::ZERO) && mended.contains(&yes))
            .then_some(())?;
        let (dividend, divisor) = (self.value(a, side, true), self.value(b, side, true));
        self.at_least(&divisor, 1).then_some(())?;
        self.divide(&dividend, &divisor).map(|[_, remainder]| remainder)
    }

    /// Dividing by a product is dividing by its factors in turn.
    pub fn relate_quotients(&mut self) {
        let quotients = &self.quotients;
        let mut facts = Vec::new();
        for ([dividend, factor], [quotient, remainder]) in quotients {
            let [(monomial, 1)] = factor.terms[..] else { continue };
            if factor.constant != 0 || !is_linear(monomial) || self.interval(factor).0 < 0 {
                continue;
            }
            for ([_, product], whole) in quotients.iter().filter(|other| other.0[0] == *dividend) {
                let (other, rest) = product.divide(Var(monomial as u16));
                if rest != Poly::default() || other.terms.is_empty() || self.interval(&other).0 < 0
                {
                    continue;
                }
                let parts = |key: [&Poly; 2]| {
                    quotients.iter().find(|known| known.0.each_ref() == key).map(|known| &known.1)
                };
                let mut equal = Vec::new();
                if let Some([outer, _]) = parts([quotient, &other]) {
                    equal.push(Formula::equal(outer, &whole[0]));
                }
                if let Some([_, inner]) = parts([&whole[1], factor]) {
                    equal.push(Formula::equal(inner, remainder));
                }
                let by_zero = [factor, &other].map(|divisor| Formula::less(divisor, &1.into()));
                facts.push((Formula::Any([&by_zero[..], &[Formula::All(equal)]].concat()), 0));
            }
        }
        self.facts.extend(facts);
    }

    /// `i < a * b` keeps `i / a` below `b`. The solver finds that out only if both are simple.
    pub fn bound_quotients(&mut self) {
        for ([dividend, divisor], [quotient, _]) in self.quotients.clone() {
            let [(monomial, 1)] = divisor.terms[..] else { continue };
            if divisor.constant != 0
                || self.interval(&divisor).0 < 0
                || self.interval(&dividend).0 < 0
            {
                continue;
            }
            for (row, why) in self.rows() {
                let product = row.plus(&dividend).offset(1);
                let other = factors(monomial).try_fold(product.clone(), |poly, var| {
                    Some(poly.divide(var))
                        .filter(|parts| parts.1 == Poly::default())
                        .map(|parts| parts.0)
                });
                if let Some(other) = other.filter(|_| product.terms.len() == 1) {
                    self.facts.push((Formula::less(&quotient, &other), why));
                }
            }
        }
    }
}
