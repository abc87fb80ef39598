//! What is known of functions that are not spelled out as arithmetic.
//!
//! **Assumes** only that memory with one version holds still, which is so until the first race.
//!
//! **Sound** because every fact is an identity of the function on words: equal arguments give equal
//! results, and some functions are one to one, or undo themselves. Where that needs an argument to
//! be narrow, a wide argument is one of the fact's cases.

use crate::prover::query::{Query, Role, SIDES, Side};
use crate::prover::tuning::{Effort, MAX_RELATED};
use crate::solver::poly::Poly;
use crate::solver::{Formula, PremiseSet};
use crate::trace::{Bits, List, Node, Op, Term};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::prover) enum Name {
    Bits(Bits),
    /// `1 << argument`.
    Power,
    /// A function of the lane, and whether it is one to one.
    OfLane(Term, bool),
    /// A table of constants, and whether its entries all differ.
    Table(List, bool),
}

#[derive(Clone)]
pub(in crate::prover) struct Application {
    pub name: Name,
    pub argument: Poly,
    pub result: Poly,
    pub why: PremiseSet,
}

/// `result = value & mask`.
#[derive(Clone)]
pub(super) struct Mask {
    pub value: Poly,
    pub mask: Poly,
    pub result: Poly,
    pub why: PremiseSet,
}

/// `result = value.reverse_bits() >> shift`.
pub(super) struct Reversal {
    shift: Term,
    value: Poly,
    result: Poly,
    /// The case that `value` has bits which the shift drops.
    too_wide: Formula,
    why: PremiseSet,
}

fn implies(premise: [&Poly; 2], conclusion: [&Poly; 2]) -> Formula {
    let [a, b] = premise;
    Formula::Any(vec![
        Formula::equal(conclusion[0], conclusion[1]),
        Formula::less(a, b),
        Formula::less(b, a),
    ])
}

impl Query<'_, '_> {
    /// Equal arguments give equal results.
    pub fn apply(&mut self, new: Application) {
        for old in
            self.seen.applications.iter().filter(|old| old.name == new.name).take(MAX_RELATED)
        {
            let (arguments, results) = ([&old.argument, &new.argument], [&old.result, &new.result]);
            self.facts.push((implies(arguments, results), old.why | new.why));
            if let Name::OfLane(_, true) | Name::Table(_, true) = new.name {
                self.facts.push((implies(results, arguments), old.why | new.why));
            }
        }
        self.seen.applications.push(new);
    }

    /// Flipping the bits of one mask is one to one, and undoes itself.
    pub(super) fn mask(&mut self, new: Mask) {
        let flipped = |of: &Mask| of.value.plus(&of.mask).combine(1, &of.result, -2);
        for old in self.seen.masks.iter().filter(|old| old.mask == new.mask).take(2) {
            let (a, b) = (flipped(old), flipped(&new));
            let axioms = [
                implies([&old.value, &new.value], [&old.result, &new.result]),
                implies([&a, &b], [&old.value, &new.value]),
                implies([&a, &new.value], [&b, &old.value]),
                implies([&b, &old.value], [&a, &new.value]),
            ];
            self.facts.extend(axioms.map(|axiom| (axiom, old.why | new.why)));
        }
        self.seen.masks.push(new);
    }

    /// Reversing the low bits of numbers that have no others is one to one, and undoes itself.
    pub fn reversal(&mut self, term: Term, side: Side, result: &Poly) {
        let Node::Binary(op, reversed, by) = self.node(term) else { return };
        let Node::Bits(Bits::Reverse, value) = self.node(reversed) else { return };
        let shift = match (op, self.node(by)) {
            (Op::Div, Node::Const(by)) if by.is_power_of_two() => {
                self.terms().constant(by.trailing_zeros())
            }
            (Op::Shr, _) if self.owner(by, Side::Second) == Side::First => by,
            _ => return,
        };
        let terms = self.terms();
        let width = terms.add_up(&[(shift, u32::MAX)], 32);
        let width = terms.sum(width);
        let width = terms.add_up(&width.parts, width.constant);
        let count = terms.binary(Op::Shl, Term::ONE, width);
        let ([value, count], why) =
            self.tracking(|query| [value, count].map(|term| query.unsigned(term, side)));
        let (too_wide, why) = (Formula::at_most(&count, &value), why | self.rings[&(term, side)].1);
        self.facts.push((Formula::Any(vec![too_wide.clone(), Formula::less(result, &count)]), why));
        for old in self.seen.reversals.iter().filter(|old| old.shift == shift).take(2) {
            let axioms = [
                implies([&old.result, result], [&old.value, &value]),
                implies([&old.result, &value], [result, &old.value]),
                implies([result, &old.value], [&old.result, &value]),
            ];
            let unless_wide =
                |axiom| Formula::Any(vec![too_wide.clone(), old.too_wide.clone(), axiom]);
            self.facts.extend(axioms.map(|axiom| (unless_wide(axiom), old.why | why)));
        }
        self.seen.reversals.push(Reversal { shift, value, result: result.clone(), too_wide, why });
    }

    /// The entry of a table of constants.
    pub fn entry(&mut self, term: Term, table: List, index: Term, side: Side) -> Poly {
        let terms = self.terms();
        let mut entries: Vec<u32> =
            terms.items(table).iter().map(|&entry| terms[entry].max).collect();
        entries.sort_unstable();
        let last = terms.constant(entries.len() as u32 - 1);
        let (index, most) = (terms.binary(Op::Min, index, last), terms[term].max);
        let result = self.variable(entries[0].into(), most.into(), Role::Plain);
        let name = Name::Table(table, entries.windows(2).all(|pair| pair[0] != pair[1]));
        let argument = self.unsigned(index, side);
        self.apply(Application { name, argument, result: result.clone(), why: self.why });
        result
    }

    /// That two numbers are equal if the threads agree on all of some terms.
    pub(super) fn determined(&mut self, by: Vec<Term>, [a, b]: [Poly; 2]) -> Formula {
        let mut cases = vec![Formula::equal(&a, &b)];
        for term in by {
            let [a, b] = SIDES.map(|side| self.ring(term, side));
            cases.extend([Formula::less(&a, &b), Formula::less(&b, &a)]);
        }
        Formula::Any(cases)
    }

    /// A function of the lane too intricate to spell out, known by its range.
    pub fn tabulated(&mut self, term: Term, side: Side) -> Poly {
        let mut values = self.terms().table(term).to_vec();
        values.sort_unstable();
        let result = self.variable(values[0].into(), values[values.len() - 1].into(), Role::Plain);
        let one_to_one = values.windows(2).all(|pair| pair[0] != pair[1]);
        let lane = self.terms().local_index();
        let argument = self.ring(lane, side);
        self.apply(Application {
            name: Name::OfLane(term, one_to_one),
            argument,
            result: result.clone(),
            why: 0,
        });
        result
    }

    /// Functions of the lane may tell lanes apart together, as the two coordinates of a tile do.
    pub(super) fn relate_tables(&mut self) {
        let names = self.seen.applications.iter().map(|known| known.name);
        let mut functions: Vec<Term> = names
            .filter_map(|name| if let Name::OfLane(term, false) = name { Some(term) } else { None })
            .collect();
        functions.retain(|&term| {
            self.rings.contains_key(&(term, Side::First))
                && self.rings.contains_key(&(term, Side::Second))
        });
        functions.sort_unstable();
        functions.dedup();
        functions.truncate(MAX_RELATED / 2);
        let tables: Vec<_> = functions.iter().map(|&term| self.terms().table(term)).collect();
        let mut found: Vec<u32> = Vec::new();
        for set in (1..1u32 << functions.len()).filter(|set| set.count_ones() > 1) {
            let members = || (0..functions.len()).filter(move |at| set >> at & 1 == 1);
            let lanes = 0..self.prover.trace.terms.lanes() as usize;
            let mut rows = lanes.map(|lane| {
                members().fold(0u128, |row, at| row << 32 | u128::from(tables[at][lane]))
            });
            let mut distinct = naga::FastHashSet::default();
            if found.iter().all(|smaller| set & smaller != *smaller)
                && rows.all(|row| distinct.insert(row))
            {
                found.push(set);
                let lane = self.terms().local_index();
                let lanes = SIDES.map(|side| self.ring(lane, side));
                self.state(|query| {
                    query.determined(members().map(|at| functions[at]).collect(), lanes)
                });
            }
        }
    }

    /// Two threads that read one location of one version of memory find the same value.
    pub(super) fn relate_reads(&mut self) {
        for term in self.seen.reads.clone().into_iter().take(MAX_RELATED) {
            let Node::Memory(_, list, _) = self.node(term) else { continue };
            let items = self.terms().items(list);
            if self.tactic.effort != Effort::Arithmetic
                && self.owner(items[0], Side::Second) == Side::First
                && self.rings.contains_key(&(term, Side::First))
            {
                self.state(|query| {
                    let values = SIDES.map(|side| query.ring(term, side));
                    query.determined(items[1..].to_vec(), values)
                });
            }
        }
    }
}
