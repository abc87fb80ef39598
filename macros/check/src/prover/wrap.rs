//! Shows that arithmetic does not wrap, if need be by a premise.
//!
//! **Sound** because a polynomial stands for a word only where it is shown to lie in the word's
//! range: by its variables' ranges, by the solver, or by a ceiling that becomes a premise.
//! Elsewhere the word is the polynomial less an unknown multiple of 2^32.

use super::ceiling::Using;
use super::premise::Premise;
use super::query::{Query, Role, Variable, WORD};
use super::tuning::{MAX_CHOICES, ROOMY};
use crate::solver::poly::{Poly, Var, factors};
use crate::solver::{Formula, PremiseSet};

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
        // But a negative entry of a table is no index, so a premise may rule it out.
        let is_signed_entry = |var| {
            let Variable { low, role, .. } = self.describe(var);
            low < 0 && matches!(role, Role::Drawn(term) if self.prover.known_entry(term).is_some())
        };
        let above =
            if low < 0 || poly.terms.iter().flat_map(|term| factors(term.0)).any(is_signed_entry) {
                self.not_positive(&poly.scaled(-1).offset(low), MAX_CHOICES)
            } else {
                self.at_least(poly, low)
            };
        above && self.not_positive(&poly.offset(1 - WORD - low), MAX_CHOICES)
    }

    pub fn wrapped(&mut self, poly: &Poly, low: i128) -> Poly {
        let (least, most) = self.interval(poly);
        let (least, most) = ((least - low).div_euclid(WORD), (most - low).div_euclid(WORD));
        let (value, turns) = (
            self.variable(low, low + WORD - 1, Role::Plain),
            self.variable(least, most, Role::Plain),
        );
        self.add(Formula::equal(&value, &poly.combine(1, &turns, -WORD)));
        // A loop's variable is known to fit by a fact, and not by its range.
        let is_cap = |row: &(Poly, _)| poly.plus(&row.0).as_constant().map(|cap| (cap, row.1));
        let cap = (most - least > 2).then(|| self.rows().iter().find_map(is_cap)).flatten();
        let (most, why) = cap.map_or((most, 0), |(cap, why)| ((cap - low).div_euclid(WORD), why));
        if most - least <= 2 {
            let cases = (least..=most).map(|n| Formula::Zero(turns.offset(-n)));
            self.facts.push((Formula::Any(cases.collect()), self.why | why));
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
        // Indices that wrap alike, as `7 - x` does, are still equal only if they are near.
        let mut near =
            |sign| self.not_positive(&difference.scaled(sign).offset(1 - WORD), MAX_CHOICES);
        if near(1) && near(-1) {
            return Formula::Zero(difference);
        }
        self.why = before;
        Formula::Zero(self.wrapped(&difference, 0))
    }

    /// Whether `excess` is at most zero, perhaps by a premise.
    pub fn not_positive(&mut self, excess: &Poly, choices: u32) -> bool {
        let (low, high) = self.interval(excess);
        if high <= 0 || low > 0 || !excess.is_tame() {
            return high <= 0;
        }
        let mut found = self.ceiling(excess, Using::Anything, PremiseSet::MAX);
        if found.as_ref().is_some_and(|found| self.share_used(&found.0) > ROOMY) {
            found = self.ceiling(excess, Using::Sizes, PremiseSet::MAX).or(found);
        }
        if let Some((ceiling, why)) = &found
            && self.interval(ceiling).1 <= 0
        {
            self.why |= why;
            return true;
        }
        if excess.is_linear()
            && high < WORD << 8
            && self.is_in_range(&Formula::NonNegative(excess.scaled(-1)))
        {
            return true;
        }
        if let Some((ceiling, why)) = found {
            self.why |= why;
            return self.premise(Premise::Fits { excess: excess.clone(), ceiling });
        }
        // An index into a row is bounded by the entry that ends the row, and does not contain it.
        let own = Vec::from_iter(excess.terms.iter().flat_map(|term| factors(term.0)));
        let mut entries = self.entry_variables();
        let has_entry = entries.iter().any(|entry| own.contains(entry));
        entries.retain(|entry| has_entry && !own.contains(entry));
        for drawn in own.into_iter().chain(entries) {
            if let Role::Drawn(_) = self.describe(drawn).role
                && let Some((ceiling, why)) = self.ceiling_with(drawn, excess)
            {
                self.why |= why;
                return self.require_of_draw(&ceiling, drawn);
            }
        }
        let chosen = self.seen.choices.iter().map(|(var, arms)| (Var(var.terms[0].0 as u16), arms));
        let Some((var, arms)) = chosen.rev().find(|(var, _)| choices > 0 && excess.mentions(*var))
        else {
            return false;
        };
        arms.clone().iter().all(|arm| {
            excess.substitute(var, arm).is_some_and(|e| self.not_positive(&e, choices - 1))
        })
    }
}
