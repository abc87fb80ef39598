//! The entries of a table of which a [`Fact`] is known.
//!
//! **Assumes** that fact, as a premise. As a last resort, a whole query assumes that the entries are
//! from 0 to 2^31 - 1, so that sums and differences of them do not wrap.
//!
//! **Sound** for any indices, although the fact is only about those in bounds. A table can be
//! continued to 2^32 entries so that its fact stays true: a sorted one by repeating its last value,
//! and a distinct one by the values that it lacks. No thread acts on a read past the end, so such a
//! term may as well have that value. A distinct table of indices cannot be continued so far, but a query
//! has only a few entries, and a table with too few values to spare for them is too long to bind.

use crate::prover::premise::Condition;
use crate::prover::query::{Query, Role, Side};
use crate::prover::tuning::MAX_ENTRIES;
use crate::solver::poly::{Poly, Var, factors, is_linear, without};
use crate::solver::{Formula, PremiseSet};
use crate::tables::Entry;
use crate::trace::{Global, Term};
use crate::{Assumption, Fact};

/// An entry that a query has come across.
#[derive(Clone)]
pub(super) struct Read {
    table: Global,
    index: Poly,
    value: Poly,
    why: PremiseSet,
}

impl Query<'_, '_> {
    /// The variable for an entry of a table that has a fact.
    pub(in crate::prover) fn entry_variable(&mut self, term: Term) -> Option<Poly> {
        let Entry { table, signed, .. } = self.prover.known_entry(term)?;
        let indices = 0..=i128::from(i32::MAX);
        let is_index =
            |fact| !matches!(fact, Fact::Distinct { except: Some(it) } if !indices.contains(&it));
        let range = match signed {
            _ if self.tactic.narrows && self.prover.facts_of(table).all(is_index) => {
                self.seen.narrowed.push(table);
                indices
            }
            true => i32::MIN.into()..=i32::MAX.into(),
            false => 0..=u32::MAX.into(),
        };
        let is_size = self.prover.context.is_size(&self.prover.trace, term);
        let role = if is_size { Role::Size(term) } else { Role::Drawn(term) };
        Some(self.variable(*range.start(), *range.end(), role))
    }

    /// Relates an entry to the earlier ones of its table, where there is only one case.
    pub(super) fn entry_read(&mut self, term: Term, entry: Entry, side: Side) {
        let Entry { table, index, signed } = entry;
        let ([index, value], why) =
            self.tracking(|query| [query.unsigned(index, side), query.value(term, side, signed)]);
        self.seen.entries.push(Read { table, index, value, why });
        self.relate_entry(self.seen.entries.len() - 1, &[], |cases| cases == 1);
    }

    /// Adds the rest. They come last, as the solver splits on the earliest facts first.
    pub(super) fn relate_entries(&mut self) {
        let (entries, mut strides) = (self.entry_variables(), Vec::new());
        for (fact, _) in &self.facts {
            fact.each_poly(&mut |poly| {
                let products = poly.terms.iter().filter(|term| !is_linear(term.0));
                strides.extend(
                    products.flat_map(|term| entries.iter().filter_map(|&it| without(term.0, it))),
                );
            });
        }
        strides.sort_unstable();
        strides.dedup();
        let mut strides = Vec::from_iter(strides.into_iter().map(|it| Poly::monomial(it, 1)));
        strides.retain(|stride| self.interval(stride).0 >= 0);
        for at in 0..self.seen.entries.len() {
            self.relate_entry(at, &strides, |cases| cases > 1);
        }
    }

    /// `strides` are not negative, so entries that are multiplied by them keep their order.
    fn relate_entry(&mut self, at: usize, strides: &[Poly], is_due: fn(usize) -> bool) {
        let (new, earlier) = (self.seen.entries[at].clone(), &self.seen.entries[..at]);
        let earlier = earlier.iter().filter(|old| old.table == new.table).take(MAX_ENTRIES);
        let pairs =
            earlier.flat_map(|old| self.prover.facts_of(new.table).map(|fact| (old.clone(), fact)));
        for (old, fact) in pairs.collect::<Vec<_>>() {
            let mut cases = match fact {
                Fact::Sorted => self.in_order(&old, &new, strides),
                Fact::Distinct { except } => one_to_one(&old, &new, except),
            };
            if is_due(cases.len()) {
                self.state_given(
                    &[Condition::Assumed(Assumption::Holds(new.table, fact))],
                    |query| {
                        query.why |= old.why | new.why;
                        if cases.len() == 1 { cases.remove(0) } else { Formula::Any(cases) }
                    },
                );
            }
        }
    }

    /// The variables of the entries so far, the latest first.
    pub(in crate::prover) fn entry_variables(&self) -> Vec<Var> {
        let values = self.seen.entries.iter().rev().flat_map(|read| &read.value.terms);
        values.flat_map(|term| factors(term.0)).take(MAX_ENTRIES).collect()
    }

    /// The cases exclude each other, so that the solver drops all but one at once.
    fn in_order(&self, a: &Read, b: &Read, strides: &[Poly]) -> Vec<Formula> {
        let (least, most) = self.interval(&b.index.minus(&a.index));
        let rises = |a: &Read, b: &Read| {
            let gain = b.value.minus(&a.value);
            let gains =
                strides.iter().filter_map(|stride| gain.times(stride)).chain([gain.clone()]);
            let is_later = Formula::less(&a.index, &b.index);
            Formula::All(std::iter::once(is_later).chain(gains.map(Formula::NonNegative)).collect())
        };
        let cases = [
            (most > 0, rises(a, b)),
            (least < 0, rises(b, a)),
            (least <= 0 && most >= 0, are_one(a, b)),
        ];
        cases.into_iter().filter_map(|(is_possible, case)| is_possible.then_some(case)).collect()
    }
}

fn are_one(a: &Read, b: &Read) -> Formula {
    Formula::All(vec![Formula::equal(&a.index, &b.index), Formula::equal(&a.value, &b.value)])
}

fn one_to_one(a: &Read, b: &Read, except: Option<i128>) -> Vec<Formula> {
    let differ = Formula::All(vec![
        Formula::differ(&a.value, &b.value),
        Formula::differ(&a.index, &b.index),
    ]);
    let are_empty = |empty: i128| {
        Formula::All([a, b].map(|it| Formula::equal(&it.value, &empty.into())).into())
    };
    [are_one(a, b), differ].into_iter().chain(except.map(are_empty)).collect()
}
