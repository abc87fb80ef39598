//! Shows that arithmetic does not wrap, if need be by a condition on the launch's sizes.

use super::ceiling::{ROOMY, Using};
use super::query::{Query, Role, WORD};
use crate::solver::poly::{Poly, Var};
use crate::solver::{Formula, Why};
use crate::trace::Term;

/// A sum of products of sizes, that must be at least zero.
pub(crate) type Bound = Vec<(i128, Vec<Term>)>;
/// Bounds of which a launch must meet one.
pub(crate) type Condition = Vec<Bound>;

/// Something assumed of the launch.
#[derive(Clone)]
pub(super) enum Premise {
    /// `excess` is not positive, which follows from `ceiling` not being.
    Fits {
        excess: Poly,
        ceiling: Poly,
    },
    Adopted(Condition),
}

impl Query<'_, '_> {
    /// The number in `low..low + 2^32` that is congruent to `poly`, if `poly` does not wrap.
    pub fn unwrapped(&mut self, poly: &Poly, low: i128) -> Option<Poly> {
        let (least, most) = self.interval(poly);
        let turns = (least - low).div_euclid(WORD);
        if turns == (most - low).div_euclid(WORD) && turns.abs() < 4 {
            return Some(poly.offset(-turns * WORD));
        }
        let before = self.why;
        let fits = self.fits(poly, low);
        if !fits {
            self.why = before;
        }
        fits.then(|| poly.clone())
    }

    pub fn fits(&mut self, poly: &Poly, low: i128) -> bool {
        // A difference that goes below zero is a mistake or a sentinel, never a launch too large.
        let above = if low < 0 {
            self.not_positive(&poly.scaled(-1).offset(low), 2)
        } else {
            self.at_least(poly, low)
        };
        above && self.not_positive(&poly.offset(1 - WORD - low), 2)
    }

    pub fn wrapped(&mut self, poly: &Poly, low: i128) -> Poly {
        let (least, most) = self.interval(poly);
        let (least, most) = ((least - low).div_euclid(WORD), (most - low).div_euclid(WORD));
        let (value, turns) = (
            self.variable(low, low + WORD - 1, Role::Plain),
            self.variable(least, most, Role::Plain),
        );
        self.add(Formula::equal(&value, &poly.combine(1, &turns, -WORD)));
        if most - least <= 2 {
            self.add(Formula::Any(
                (least..=most).map(|n| Formula::Zero(turns.offset(-n))).collect(),
            ));
        }
        value
    }

    /// The formula for two indices being equal, given their ring forms.
    pub fn same_index(&mut self, a: &Poly, b: &Poly) -> Formula {
        let difference = a.minus(b);
        let (low, high) = self.interval(&difference);
        if -WORD < low && high < WORD {
            return Formula::Zero(difference);
        }
        // What both add, such as an offset, may wrap as it likes.
        let terms =
            a.terms.iter().filter(|term| b.coefficient(term.0) == term.1).copied().collect();
        let common = Poly { terms, constant: 0 };
        let own = [a.minus(&common), b.minus(&common)];
        let sign =
            if own.iter().all(|poly| poly.terms.iter().all(|term| term.1 < 0)) { -1 } else { 1 };
        let own = own.map(|poly| poly.scaled(sign));
        let lift = -self.interval(&own[0]).0.min(self.interval(&own[1]).0).min(0);
        let mut candidates = vec![[a.clone(), b.clone()]];
        if lift > 0 && lift < 1 << 24 || lift == 0 && own != candidates[0] {
            candidates.insert(0, own.map(|poly| poly.offset(lift)));
        }
        let before = self.why;
        for [a, b] in candidates {
            if self.fits(&a, 0) && self.fits(&b, 0) {
                return Formula::Zero(difference);
            }
            self.why = before;
        }
        Formula::Zero(self.wrapped(&difference, 0))
    }

    /// Whether `excess` is at most zero, perhaps by a premise.
    pub fn not_positive(&mut self, excess: &Poly, choices: u32) -> bool {
        let (low, high) = self.interval(excess);
        if high <= 0 || low > 0 || !excess.is_tame() {
            return high <= 0;
        }
        let mut found = self.ceiling(excess, Using::Anything, Why::MAX);
        if found.as_ref().is_some_and(|found| self.strain(&found.0) > ROOMY) {
            found = self.ceiling(excess, Using::Sizes, Why::MAX).or(found);
        }
        if let Some((ceiling, why)) = &found
            && self.interval(ceiling).1 <= 0
        {
            self.why |= why;
            return true;
        }
        if excess.is_linear()
            && high < WORD << 8
            && self.refute(Formula::NonNegative(excess.offset(-1)))
        {
            return true;
        }
        if let Some((ceiling, why)) = found {
            self.why |= why;
            return self.premise(Premise::Fits { excess: excess.clone(), ceiling });
        }
        let chosen = self.met.choices.iter().map(|(var, arms)| (Var(var.terms[0].0 as u16), arms));
        let Some((var, arms)) = chosen.rev().find(|(var, _)| choices > 0 && excess.mentions(*var))
        else {
            return false;
        };
        arms.clone().iter().all(|arm| {
            excess.substitute(var, arm).is_some_and(|e| self.not_positive(&e, choices - 1))
        })
    }

    fn premise(&mut self, premise: Premise) -> bool {
        let room = self.premises.len() < 64;
        if room {
            self.why |= 1 << self.premises.len();
            self.premises.push(premise);
        }
        room
    }

    /// Makes the conditions of another proof premises of this one.
    pub fn adopt(&mut self, conditions: &[Condition]) -> bool {
        conditions.iter().all(|condition| self.premise(Premise::Adopted(condition.clone())))
    }

    /// The conditions behind the premises used.
    pub fn conditions(&mut self) -> Vec<Condition> {
        let (mut conditions, used) = (Vec::new(), self.why);
        for (bit, premise) in self.premises.clone().into_iter().enumerate() {
            match premise {
                _ if used >> bit & 1 == 0 => {}
                Premise::Adopted(condition) => conditions.push(condition),
                Premise::Fits { excess, ceiling } => {
                    conditions.extend(self.condition(&excess, ceiling, used & ((1 << bit) - 1)))
                }
            }
        }
        conditions
    }

    /// Every bound found that keeps `excess` from being positive, given the earlier premises, the
    /// loosest first. There is no condition if one of them always holds.
    fn condition(&mut self, excess: &Poly, ceiling: Poly, granted: Why) -> Option<Condition> {
        let mut ceilings = vec![ceiling];
        for using in [Using::Lengths, Using::Grid] {
            let found = self.ceiling(excess, using, granted);
            ceilings.extend(found.filter(|found| found.1 & !granted == 0).map(|found| found.0));
        }
        ceilings.iter().all(|ceiling| self.interval(ceiling).1 > 0).then_some(())?;
        ceilings.sort_by(|a, b| self.strain(a).total_cmp(&self.strain(b)));
        // A launch that fails a guard on its sizes never makes the access.
        let unreached =
            self.rows().into_iter().filter(|row| row.1 == 0 && self.open_terms(&row.0, 0) == 0);
        ceilings.extend(unreached.map(|row| row.0.offset(1)));
        let mut condition = Vec::new();
        for bound in ceilings.iter().map(|ceiling| self.bound(ceiling)) {
            if !condition.contains(&bound) {
                condition.push(bound);
            }
        }
        Some(condition)
    }

    /// Assumes that a shift by an argument is by less than a word, as Rust's debug builds do.
    pub fn shift_in_range(&mut self, amount: &Poly) -> bool {
        let excess = amount.offset(-31);
        let (low, high) = self.interval(&excess);
        low >= -31
            && (high <= 0
                || self.open_terms(&excess, 0) == 0
                    && self.premise(Premise::Adopted(vec![self.bound(&excess)])))
    }
}
