//! Splits an equation between indices into one for each axis, as numbers are compared by digits.
//!
//! **Sound** because `stride * high + low = 0` with `-stride < low < stride` leaves `high` only the
//! value 0. The bounds on `low` are proved from the query's own facts, whose premises they inherit.
//! The equation is rewritten only by other equations among those facts. And threads that agree on an
//! operator's operands agree on its result.

use crate::prover::query::{Query, SIDES, Side};
use crate::prover::tuning::MAX_DIGIT_LEMMAS;
use crate::solver::poly::{Poly, Var, factors, gcd, is_linear};
use crate::solver::{Formula, PremiseSet};
use crate::trace::{Node, Term};

impl Query<'_, '_> {
    /// Adds the equations that follow from `difference = 0`, through `depth` layers of remainders.
    pub fn split_digits(&mut self, difference: &Poly, depth: u32) {
        let (mut pending, mut lemmas) = (vec![difference.clone()], MAX_DIGIT_LEMMAS);
        let mut digits = Vec::new();
        while let Some(poly) = pending.pop() {
            let mut forms = vec![(poly.clone(), 0)];
            forms.extend(Some(self.rewritten(&poly)).filter(|form| form.0 != poly));
            let by_sizes = forms.iter().map(|(form, why)| (self.by_sizes(form), *why));
            let all =
                by_sizes.chain(forms.iter().rev().map(|(form, why)| (by_constants(form), *why)));
            let ways: Vec<_> =
                all.flat_map(|(ways, why)| ways.into_iter().map(move |way| (way, why))).collect();
            match ways
                .into_iter()
                .find(|([stride, _, low], _)| self.is_digit(low, stride, &mut lemmas))
            {
                Some(([_, high, low], why)) => {
                    self.why |= why;
                    pending.extend([low, high].into_iter().filter(|part| *part != Poly::default()));
                }
                None => digits.push(poly),
            }
        }
        for digit in digits.iter().filter(|digit| *digit != difference) {
            self.add(Formula::Zero(digit.clone()));
        }
        self.propagate(&digits);
        // Numbers with equal remainders differ by a multiple of the divisor.
        let quotients = self.quotients.clone();
        for ([a, divisor], [p, r]) in
            quotients.iter().filter(|known| known.0[1].as_constant().is_none())
        {
            for ([b, _], [q, s]) in quotients.iter().filter(|other| other.0[1] == *divisor) {
                if let Some(multiple) =
                    divisor.times(&p.minus(q)).filter(|_| depth > 0 && digits.contains(&r.minus(s)))
                    && !self.seen.maybe_zero.contains(divisor)
                {
                    self.split_digits(&a.minus(b).minus(&multiple), depth - 1);
                }
            }
        }
    }

    /// A polynomial with each number that is a product, or was divided by a size, spelled out so.
    fn rewritten(&self, poly: &Poly) -> (Poly, PremiseSet) {
        let (mut poly, mut used) = (poly.clone(), 0);
        for (fact, why) in &self.facts {
            let Formula::Zero(equation) = fact else { continue };
            let is_spelled_out = |&&(monomial, scale): &&(u64, i128)| {
                let var = Var(monomial as u16);
                is_linear(monomial)
                    && scale.abs() == 1
                    && equation.divide(var).0.as_constant().is_some()
            };
            // Its oldest variable is what was there before the equation was made.
            if let Some(&(monomial, scale)) =
                equation.terms.iter().find(is_spelled_out).filter(|_| !equation.is_linear())
                && let var = Var(monomial as u16)
                && let Some(new) = poly
                    .substitute(var, &equation.divide(var).1.scaled(-scale))
                    .filter(|new| *new != poly)
            {
                (poly, used) = (new, used | why);
            }
        }
        (poly, used)
    }

    /// States that the threads agree on whatever is computed from digits that they agree on.
    fn propagate(&mut self, digits: &[Poly]) {
        let mut both: Vec<(Term, Poly)> = Vec::new();
        for (&(term, side), (second, _)) in &self.rings {
            let first = self.rings.get(&(term, Side::First)).filter(|_| side == Side::Second);
            both.extend(first.map(|first| (term, first.0.minus(second))));
        }
        both.sort_unstable_by_key(|pair| pair.0);
        let (mut agreed, mut follow) = (Vec::new(), Vec::new());
        let terms = &self.prover.trace.terms;
        for (term, difference) in &both {
            if digits.iter().any(|digit| *digit == *difference || *digit == difference.scaled(-1)) {
                self.why |= SIDES.iter().fold(0, |why, &side| why | self.rings[&(*term, side)].1);
                agreed.push(*term);
            } else if !agreed.is_empty()
                && difference.terms.len() == 2
                && difference.terms.iter().all(|term| is_linear(term.0) && term.1.abs() == 1)
            {
                let parts = terms.reach(&[*term], |part| {
                    !agreed.contains(&part) && !self.sharing.covers(terms, part)
                });
                let is_operator = |&part: &Term| {
                    matches!(
                        terms[part].node,
                        Node::Binary(..)
                            | Node::Not(_)
                            | Node::Select(..)
                            | Node::Bits(..)
                            | Node::Lookup(..)
                    )
                };
                follow.extend(parts.iter().all(is_operator).then_some(*term));
            }
        }
        for term in follow {
            let [a, b] = SIDES.map(|side| self.ring(term, side));
            let equal = self.same_index(&a, &b);
            self.add(equal);
        }
    }

    fn is_digit(&mut self, low: &Poly, stride: &Poly, lemmas: &mut usize) -> bool {
        let before = self.why;
        let is_digit = [1, -1].into_iter().all(|sign| {
            let excess = low.scaled(sign).minus(stride);
            match self.interval(&excess) {
                (_, ..0) => true,
                (0.., _) => false,
                _ => lemmas.checked_sub(1).is_some_and(|left| {
                    *lemmas = left;
                    self.proves(&Formula::less(&excess, &Poly::default()))
                }),
            }
        });
        self.why = if is_digit { self.why } else { before };
        is_digit
    }

    /// The ways to write a polynomial as `[stride, high, low]`, by a variable that both threads share.
    fn by_sizes(&self, poly: &Poly) -> Vec<[Poly; 3]> {
        let products = poly.terms.iter().filter(|term| !is_linear(term.0));
        let used: Vec<Var> = products.flat_map(|term| factors(term.0)).collect();
        let mut strides: Vec<Var> =
            used.iter().copied().filter(|&var| self.describe(var).is_shared).collect();
        strides.sort_by_key(|&var| {
            (usize::MAX - used.iter().filter(|&&other| other == var).count(), var)
        });
        strides.dedup();
        let mut ways = Vec::new();
        for var in strides {
            // A stride such as `n + 2` may also be there as its parts.
            let sum =
                self.seen.strides.iter().find(|known| known.1 == var.into()).map(|known| &known.0);
            let whole = sum.and_then(|sum| {
                let &(part, _) = sum.terms.iter().find(|term| is_linear(term.0) && term.1 == 1)?;
                let part = Var(part as u16);
                poly.substitute(part, &Poly::from(var).minus(&sum.minus(&part.into())))
            });
            for poly in [poly].into_iter().chain(whole.as_ref().filter(|whole| *whole != poly)) {
                let (mut high, low) = poly.divide(var);
                let scale = gcd(high.content(), high.constant).max(1);
                high.shrink(scale);
                ways.push([Poly::from(var).scaled(scale), high, low]);
            }
        }
        ways
    }
}

/// The same by a constant, the largest first.
fn by_constants(poly: &Poly) -> Vec<[Poly; 3]> {
    let mut sizes: Vec<i128> = poly.terms.iter().map(|term| term.1.abs()).collect();
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    let mut strides: Vec<i128> = Vec::new();
    for size in sizes {
        strides.push(gcd(strides.last().copied().unwrap_or(0), size));
    }
    strides.dedup();
    strides.retain(|&stride| stride > poly.content());
    let split = |stride: i128| {
        let (high, low): (Vec<_>, Vec<_>) =
            poly.terms.iter().partition(|term| term.1 % stride == 0);
        let carry = (poly.constant + stride / 2).div_euclid(stride);
        let mut high = Poly { terms: high, constant: carry * stride };
        high.shrink(stride);
        [stride.into(), high, Poly { terms: low, constant: poly.constant - carry * stride }]
    };
    strides.into_iter().map(split).collect()
}
