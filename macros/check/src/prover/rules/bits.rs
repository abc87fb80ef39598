//! Shifts and masks as arithmetic.
//!
//! **Sound** because a shift multiplies or divides by a power of two, a run of ones picks a
//! difference of remainders, and `a | b` and `a ^ b` are `a + b` less `a & b`, once or twice. Of any
//! other `a & b` it is stated only that it is at most each operand. A shift's amount is taken modulo
//! 32, so two amounts are related only under the premise that they are smaller.

use super::functions::{Application, Mask, Name};
use crate::prover::query::{Query, Role, Side};
use crate::solver::Formula;
use crate::solver::poly::{Poly, Var};
use crate::trace::{Bits, Input, Node, Op, Term};

impl Query<'_, '_> {
    pub fn low_bits(&mut self, term: Term, count: u32, side: Side) -> Option<Poly> {
        if count <= self.prover.trace.terms[term].zeros {
            return Some(Poly::default());
        }
        if u64::from(self.prover.trace.terms[term].max) >> count == 0 {
            return Some(self.unsigned(term, side));
        }
        let ring = self.ring(term, side);
        self.divide(&ring, &(1 << count).into()).map(|[_, remainder]| remainder)
    }

    pub fn shift(&mut self, op: Op, a: Term, by: Term, side: Side) -> Option<Poly> {
        let power = match (self.node(a), self.node(by)) {
            (_, Node::Const(by)) => Poly::from(1 << (by & 31)),
            (Node::Const(1), _) if op == Op::Shl => {
                if let Some(power) = self.scaled_power(by, side) {
                    return Some(power);
                }
                let most = self.prover.trace.terms[by].max.min(31);
                let (result, amount) =
                    (self.variable(1, 1 << most, Role::Plain), self.ring(by, side));
                self.apply(Application {
                    name: Name::Power,
                    argument: amount,
                    result: result.clone(),
                    why: self.why,
                });
                return Some(result);
            }
            _ => {
                let power = self.terms().binary(Op::Shl, Term::ONE, by);
                self.ring(power, side)
            }
        };
        if op == Op::Shl {
            return self.ring(a, side).times(&power);
        }
        let dividend = self.value(a, side, op == Op::ShrSigned);
        self.divide(&dividend, &power).map(|[quotient, _]| quotient)
    }

    /// `1 << (s + c)` as a multiple of `1 << s`.
    fn scaled_power(&mut self, by: Term, side: Side) -> Option<Poly> {
        let sum = self.terms().sum(by);
        let (base, amount) = match sum.constant as i32 {
            1..8 => (self.terms().add_up(&sum.parts, 0), self.ring(by, side)),
            _ => return None,
        };
        let base_amount = self.ring(base, side);
        (self.interval(&base_amount).0 >= 0 && self.shift_in_range(&amount)).then_some(())?;
        let power = self.terms().binary(Op::Shl, Term::ONE, base);
        Some(self.ring(power, side).scaled(1 << sum.constant))
    }

    /// Whether a shift is by less than a word. Rust's debug builds ask the same.
    fn shift_in_range(&mut self, amount: &Poly) -> bool {
        let excess = amount.offset(-31);
        self.interval(amount).0 >= 0 && self.require_of_sizes(&excess)
    }

    /// Whether `high` is a multiple of a power of two that `low` is below.
    fn bits_apart(&mut self, high: &Poly, low: &Poly) -> bool {
        let divides = |power: &Poly| high.divide(Var(power.terms[0].0 as u16)).1 == Poly::default();
        let powers = self.seen.applications.iter().filter(|known| known.name == Name::Power);
        let powers: Vec<Poly> = powers.map(|known| known.result.clone()).filter(divides).collect();
        powers.iter().any(|power| self.at_least(&power.minus(low), 1))
    }

    /// `a | b` and `a ^ b` are `a + b` less `a & b`, once or twice.
    pub fn bitwise(&mut self, op: Op, term: Term, a: Term, b: Term, side: Side) -> Option<Poly> {
        let both = match op {
            Op::And => return self.and(a, b, side),
            _ if self.prover.trace.terms[term].input == Input::Lane && self.runs(b).is_none() => {
                return None;
            }
            _ => self.terms().binary(Op::And, a, b),
        };
        let both = self.unsigned(both, side);
        let sum = self.unsigned(a, side).plus(&self.unsigned(b, side));
        let result = sum.combine(1, &both, if op == Op::Or { -1 } else { -2 });
        self.add(Formula::NonNegative(result.clone()));
        self.add(Formula::at_most(&result, &i128::from(self.prover.trace.terms[term].max).into()));
        Some(result)
    }

    /// The runs of ones in a constant with few of them, as ranges of bits.
    fn runs(&self, term: Term) -> Option<Vec<(u32, u32)>> {
        let Node::Const(mask) = self.node(term) else { return None };
        let (mut runs, mut rest) = (Vec::new(), u64::from(mask));
        while rest != 0 {
            let start = rest.trailing_zeros();
            let end = start + (rest >> start).trailing_ones();
            runs.push((start, end));
            rest = rest >> end << end;
        }
        (runs.len() <= 2).then_some(runs)
    }

    /// The `p` of a mask `p - 1` or `!(p - 1)`, for `p` a power of two, and whether it is the first.
    fn power_mask(&mut self, mask: Term, side: Side) -> Option<(Poly, bool)> {
        let sum = self.terms().sum(mask);
        let (power, low) = match (&sum.parts[..], sum.constant) {
            (&[(power, scale)], u32::MAX) if scale.is_power_of_two() => ((power, scale), true),
            (&[(power, scale)], 0) if scale.wrapping_neg().is_power_of_two() => {
                ((power, scale.wrapping_neg()), false)
            }
            _ => return None,
        };
        if !self.is_power_of_two(power.0, side) {
            return None;
        }
        let power = self.terms().add_up(&[power], 0);
        let power = self.unsigned(power, side);
        self.at_least(&power, 1).then_some((power, low))
    }

    /// Whether a term is zero or a power of two, by its form or by a test that the thread passed.
    fn is_power_of_two(&mut self, term: Term, side: Side) -> bool {
        let terms = self.terms();
        let (ones, below) =
            (terms.bits(Bits::CountOnes, term), terms.binary(Op::Sub, term, Term::ONE));
        let overlap = terms.binary(Op::And, term, below);
        let tests = [
            terms.binary(Op::Equal, ones, Term::ONE),
            terms.binary(Op::Equal, overlap, Term::ZERO),
        ];
        self.prover.trace.is_power_of_two(term)
            || tests.iter().any(|test| self.upcoming[side as usize].contains(test))
    }

    /// `value & power`, if the value is written as multiples of that power of two and a rest.
    fn bit_as_written(&mut self, value: &Poly, power: &Poly) -> Option<Poly> {
        let [multiples, _] = self.divide_as_written(value, power)?;
        let [_, bit] = self.divide(&multiples, &2.into())?;
        bit.times(power)
    }

    fn and(&mut self, a: Term, b: Term, side: Side) -> Option<Poly> {
        if let Some(runs) = self.runs(b) {
            let mut total = Poly::default();
            for (start, end) in runs {
                total = total
                    .plus(&self.low_bits(a, end, side)?)
                    .minus(&self.low_bits(a, start, side)?);
            }
            self.add(Formula::NonNegative(total.clone()));
            return Some(total);
        }
        let terms = &self.prover.trace.terms;
        if terms[a].input == Input::Lane && terms[b].input == Input::Lane {
            return None;
        }
        let most = terms[a].max.min(terms[b].max);
        // The mask is the operand that more threads agree on.
        let (a, b) = if terms[a].scope < terms[b].scope { (b, a) } else { (a, b) };
        for (value, mask) in [(a, b), (b, a)] {
            if let Some((power, low)) = self.power_mask(mask, side) {
                let value = self.unsigned(value, side);
                let [_, remainder] = self.divide(&value, &power)?;
                return Some(if low { remainder } else { value.minus(&remainder) });
            }
        }
        let (value, mask) = (self.unsigned(a, side), self.unsigned(b, side));
        if self.bits_apart(&value, &mask) || self.bits_apart(&mask, &value) {
            return Some(Poly::default());
        }
        if self.is_power_of_two(b, side)
            && let Some(bit) = self.bit_as_written(&value, &mask)
        {
            return Some(bit);
        }
        let result = self.variable(0, most.into(), Role::Plain);
        self.add(Formula::at_most(&result, &value));
        self.add(Formula::at_most(&result, &mask));
        if self.is_power_of_two(b, side) {
            self.add(Formula::Any(vec![
                Formula::Zero(result.clone()),
                Formula::equal(&result, &mask),
            ]));
        }
        self.mask(Mask { value, mask, result: result.clone(), why: self.why });
        Some(result)
    }
}
