//! Facts about products, which the solver takes for unrelated variables.
//!
//! **Sound** because a product of two numbers that are not negative is not negative, the smaller of
//! two powers of two divides the larger, and a quotient below 3 is one of 0, 1 and 2. What each
//! needs is proved from the query's own facts, whose premises it inherits.

use crate::prover::query::{Query, Role, Side, WORD};
use crate::prover::tuning::{MAX_CHOICES, MAX_MULTIPLIED, MAX_RELATED};
use crate::solver::Formula;
use crate::solver::poly::{Poly, Var, factors, is_linear};
use crate::trace::{Bits, Node, Op, Term};

use super::functions::Name;

/// A dividend below this many times its divisor has its quotient tried value by value.
const FEW: i128 = 3;
/// The largest number whose square fits a word.
const MAX_ROOT: i128 = 0xffff;

impl Query<'_, '_> {
    /// A product of two numbers that differ by a constant, such as the start of a triangle's row. It
    /// grows with them, and is the same if they are.
    pub fn square(&mut self, [a, b]: [Poly; 2], side: Side) -> Option<Poly> {
        let (a, b) = if a.constant <= b.constant { (a, b) } else { (b, a) };
        let (low, gap) = (self.interval(&a).0, b.constant - a.constant);
        let (is_small, why) = self.tracking(|query| {
            low >= -1
                && low + gap >= 0
                && gap < MAX_ROOT
                && query.not_positive(&b.offset(-MAX_ROOT), MAX_CHOICES)
        });
        if !is_small {
            return a.times(&b);
        }
        self.why |= why;
        // From -1 on, with a second factor that is not negative, the product never falls.
        let root = self.variable(low.min(0), MAX_ROOT - gap, Role::Plain);
        self.add(Formula::equal(&root, &a));
        let product = root.times(&root.offset(gap))?;
        let others = self.seen.squares.iter().filter(|known| known.2 != side && known.1 == gap);
        for (other, ..) in others.take(2).cloned().collect::<Vec<_>>() {
            let above = |low: &Poly, high: &Poly| {
                let (next, high_product) =
                    (low.offset(1).times(&low.offset(gap + 1))?, high.times(&high.offset(gap))?);
                Some(Formula::All(vec![
                    Formula::less(low, high),
                    Formula::at_most(&next, &high_product),
                ]))
            };
            let cases =
                vec![Formula::equal(&root, &other), above(&root, &other)?, above(&other, &root)?];
            self.facts.push((Formula::Any(cases), 0));
        }
        self.seen.squares.push((root, gap, side));
        Some(product)
    }

    /// Multiplies the bounds on the ids in an equation by the sizes that the equation does.
    pub fn scale_bounds(&mut self, equation: &Poly) {
        let products = equation.terms.iter().filter(|term| !is_linear(term.0));
        let mut strides: Vec<Var> = products.flat_map(|term| factors(term.0)).collect();
        strides.retain(|&var| self.describe(var).is_shared && self.describe(var).low >= 0);
        strides.sort_unstable();
        strides.dedup();
        let (rows, mut scaled) = (self.rows(), Vec::new());
        for stride in strides {
            let (ids, _) = equation.divide(stride);
            let is_id = |term: &(u64, i128)| {
                term.1 < 0
                    && is_linear(term.0)
                    && ids.coefficient(term.0) != 0
                    && !self.describe(Var(term.0 as u16)).is_shared
            };
            for (row, why) in
                rows.iter().filter(|(row, _)| row.is_linear() && row.terms.iter().any(is_id))
            {
                // Only a product of sizes that some fact bounds can help.
                let product = row.times(&stride.into()).filter(|product| {
                    let mut sizes = product
                        .terms
                        .iter()
                        .filter(|term| !is_linear(term.0) && equation.coefficient(term.0) == 0);
                    sizes.any(|term| rows.iter().any(|row| row.0.coefficient(term.0) != 0))
                });
                scaled.extend(product.map(|product| (Formula::NonNegative(product), *why)));
            }
        }
        self.facts.extend(scaled.into_iter().take(MAX_MULTIPLIED));
    }

    /// A periodic index such as `(x + n - 1) % n` is its dividend less a few divisors.
    pub fn list_small_quotients(&mut self) {
        for ([dividend, divisor], [quotient, remainder]) in
            self.quotients.clone().into_iter().take(MAX_RELATED)
        {
            if divisor.as_constant().is_some() {
                continue;
            }
            self.state(|query| {
                let is_small = Formula::All(vec![
                    Formula::NonNegative(dividend.clone()),
                    Formula::less(&dividend, &divisor.scaled(FEW)),
                ]);
                let case = |count: i128| {
                    let rest = Formula::equal(&remainder, &dividend.combine(1, &divisor, -count));
                    Formula::All(vec![Formula::equal(&quotient, &count.into()), rest])
                };
                if query.proves(&is_small) {
                    Formula::Any((0..FEW).map(case).collect())
                } else {
                    Formula::TRUE
                }
            });
        }
    }

    /// A number below `divisor * count`, or below twice that, has a quotient to match.
    fn bound_quotients_by(&mut self, divisor: &Poly, count: &Poly) -> Formula {
        let mut bounds = Vec::new();
        for ([dividend, _], [quotient, _]) in
            self.quotients.clone().iter().filter(|known| known.0[1] == *divisor)
        {
            bounds.extend([1, 2].into_iter().find_map(|scale| {
                let room = count.scaled(scale).minus(quotient).offset(-1);
                self.proves(&Formula::less(dividend, &divisor.times(count)?.scaled(scale)))
                    .then_some(())?;
                Some(Formula::All(vec![
                    Formula::NonNegative(room.times(divisor)?),
                    Formula::NonNegative(room),
                ]))
            }));
        }
        Formula::All(bounds)
    }

    /// States that each power of two divides the larger ones, constants among them.
    pub fn relate_powers(&mut self, equation: &Poly) {
        let terms = &self.prover.trace.terms;
        let tested = |&test: &Term| match terms[test].node {
            Node::Binary(Op::Equal, ones, Term::ONE)
                if let Node::Bits(Bits::CountOnes, power) = terms[ones].node =>
            {
                Some(power)
            }
            Node::Binary(Op::Equal, both, Term::ZERO)
                if let Node::Binary(Op::And, a, b) = terms[both].node =>
            {
                (terms[b].node == Node::Binary(Op::Sub, a, Term::ONE)).then_some(a)
            }
            _ => None,
        };
        let tested: Vec<Term> = self.known[0]
            .iter()
            .filter_map(tested)
            .filter(|&power| terms[power].is_fixed())
            .collect();
        let (mut powers, why) = self.tracking(|query| {
            tested.iter().map(|&power| query.unsigned(power, Side::First)).collect::<Vec<_>>()
        });
        let shifted = self.seen.applications.iter().filter(|known| known.name == Name::Power);
        powers.extend(
            shifted
                .map(|known| known.result.clone())
                .filter(|power| self.describe(Var(power.terms[0].0 as u16)).is_shared),
        );
        powers.truncate(MAX_RELATED / 2);
        let is_stride = |power: &Poly| {
            self.quotients.iter().any(|known| known.0[1] == *power)
                || power
                    .terms
                    .iter()
                    .any(|term| is_linear(term.0) && equation.mentions(Var(term.0 as u16)))
        };
        for small in powers.iter().filter(|power| is_stride(power)).cloned().collect::<Vec<_>>() {
            let most = self.interval(&small).1;
            let constant = (1..WORD / 2).contains(&most).then(|| Poly::from(1 << most.ilog2()));
            for large in powers.iter().filter(|&large| *large != small).chain(&constant) {
                self.state(|query| {
                    query.why = why;
                    // Zero passes `x & (x - 1) == 0`, and divides nothing.
                    let divides = |query: &mut Self, step: &Poly| {
                        query.proves(&Formula::All(vec![
                            Formula::less(&0.into(), &small),
                            Formula::at_most(step, large),
                        ]))
                    };
                    let is_below = query.proves(&Formula::All(vec![
                        Formula::less(&0.into(), &small),
                        Formula::less(&small, large),
                    ]));
                    let step = if is_below { small.scaled(2) } else { small.clone() };
                    let is_known = is_below
                        || divides(query, &step)
                        || large.as_constant().is_some()
                            && query.proves(&Formula::less(&0.into(), &small));
                    let times = query.variable(1, WORD, Role::Plain);
                    query.share_since(query.variable_count() - 1);
                    let Some(product) = step.times(&times).filter(|_| is_known) else {
                        return Formula::TRUE;
                    };
                    query.add(Formula::equal(large, &product));
                    query.bound_quotients_by(&small, &times)
                });
            }
        }
    }
}
