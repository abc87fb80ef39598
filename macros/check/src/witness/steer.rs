//! A local search for numbers that satisfy some conditions.
//!
//! It takes a condition that fails, works backwards through its operators to the changes of one
//! variable that would mend it, and makes the change that leaves all conditions nearest to holding.
//! It only proposes: a witness is whatever a replay then sees.

use std::ops::RangeInclusive;

use naga::FastHashMap;

use super::launch::AMPLE;
use crate::trace::{Bits, Node, Op, Term, Trace};

const MAX_MOVES: usize = 24;
/// The most operators that are worked backwards through, for one move.
const MAX_INVERSIONS: usize = 160;
const MAX_SLOTS: usize = 1500;
/// What a condition's failing costs, beyond how far it is from holding.
const FAILURE: u32 = 24;
/// How many times that a forbidden condition costs. Making two threads one would mend all the others.
const FORBIDDEN: u32 = 4;

/// Of two equally good moves, the cheaper is made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cost {
    Thread,
    Grid,
    Size,
}

/// How a slot gets its value from earlier ones.
#[derive(Clone)]
enum Rule {
    Variable(RangeInclusive<u32>, Cost),
    Binary(Op, fn(u32, u32) -> u32, usize, usize),
    Bits(Bits, usize),
    Select(usize, usize, usize),
}

/// The conditions to satisfy, compiled to slots that are each a variable or follow from earlier
/// ones.
#[derive(Default)]
pub(super) struct Steering {
    rules: Vec<Rule>,
    values: Vec<u32>,
    /// The slot of a term for one of two threads, unless it has unknown parts.
    slots: FastHashMap<(Term, usize), Option<usize>>,
    /// Slots that must be true, or false.
    goals: Vec<(usize, bool)>,
}

impl Steering {
    fn push(&mut self, rule: Rule, value: u32) -> usize {
        self.rules.push(rule);
        self.values.push(value);
        self.rules.len() - 1
    }

    pub fn value(&self, slot: usize) -> u32 {
        self.values[slot]
    }

    /// The most that a slot can hold.
    pub fn ceiling(&self, slot: usize) -> u32 {
        if let Rule::Variable(range, _) = &self.rules[slot] { *range.end() } else { u32::MAX }
    }

    pub fn constant(&mut self, value: u32) -> usize {
        self.push(Rule::Variable(value..=value, Cost::Size), value)
    }

    /// A variable that stands for each of some threads' terms.
    pub fn variable(
        &mut self,
        terms: &[(Term, usize)],
        value: u32,
        range: RangeInclusive<u32>,
        cost: Cost,
    ) -> usize {
        let slot = self.push(Rule::Variable(range, cost), value);
        self.slots.extend(terms.iter().map(|&key| (key, Some(slot))));
        slot
    }

    pub fn name(&mut self, term: Term, side: usize, slot: usize) {
        self.slots.insert((term, side), Some(slot));
    }

    pub fn alias(&mut self, trace: &Trace, term: Term, meaning: Term, side: usize) {
        let slot = self.compile(trace, meaning, side);
        self.slots.insert((term, side), slot);
    }

    pub fn binary(&mut self, op: Op, a: usize, b: usize) -> usize {
        self.push(Rule::Binary(op, op.function(), a, b), 0)
    }

    pub fn require(&mut self, op: Op, a: usize, b: usize) {
        let slot = self.binary(op, a, b);
        self.goals.push((slot, true));
    }

    pub fn forbid(&mut self, slot: usize) {
        self.goals.push((slot, false));
    }

    /// A condition with unknown parts is left out.
    pub fn require_term(&mut self, trace: &Trace, condition: Term, side: usize) {
        let goal = self.compile(trace, condition, side).map(|slot| (slot, true));
        self.goals.extend(goal.filter(|goal| !self.goals.contains(goal)));
    }

    pub fn compile(&mut self, trace: &Trace, term: Term, side: usize) -> Option<usize> {
        let info = trace.terms[term];
        let side = if info.is_fixed() { 0 } else { side };
        if let Node::Const(value) = info.node {
            return Some(self.constant(value));
        }
        if let Some(&known) = self.slots.get(&(term, side)) {
            return known;
        }
        self.slots.insert((term, side), None);
        (self.rules.len() < MAX_SLOTS).then_some(())?;
        let mut part = |part| self.compile(trace, part, side);
        let rule = match info.node {
            Node::Binary(op, a, b) => Rule::Binary(op, op.function(), part(a)?, part(b)?),
            Node::Not(a) => {
                Rule::Binary(Op::Equal, Op::Equal.function(), part(a)?, part(Term::ZERO)?)
            }
            Node::Bits(function, a) => Rule::Bits(function, part(a)?),
            Node::Select(test, yes, no) => Rule::Select(part(test)?, part(yes)?, part(no)?),
            _ => return None,
        };
        let slot = self.push(rule, 0);
        self.slots.insert((term, side), Some(slot));
        Some(slot)
    }

    fn evaluate(&mut self) {
        let (rules, values, mut at) = (&self.rules[..], &mut self.values[..], 0);
        // Unoptimised, this is several times as fast as an iterator.
        while at < rules.len() {
            match rules[at] {
                Rule::Variable(..) => {}
                Rule::Binary(_, function, a, b) => values[at] = function(values[a], values[b]),
                Rule::Bits(function, a) => values[at] = function.function()(values[a]),
                Rule::Select(test, yes, no) => {
                    values[at] = values[if values[test] != 0 { yes } else { no }]
                }
            }
            at += 1;
        }
    }

    /// Whether a slot holds the result of a test.
    fn is_test(&self, slot: usize) -> bool {
        match self.rules[slot] {
            Rule::Binary(Op::Less | Op::LessSigned | Op::Equal, ..) => true,
            Rule::Binary(Op::And | Op::Or, _, _, b) => self.is_test(b),
            _ => false,
        }
    }

    /// How far a condition is from being `sense`: 0 if it is, and otherwise by the bits of the gap.
    fn distance(&self, slot: usize, sense: bool) -> u32 {
        if (self.values[slot] != 0) == sense {
            return 0;
        }
        match self.rules[slot] {
            Rule::Binary(Op::Equal, _, a, b) if self.is_test(a) && self.values[b] == 0 => {
                self.distance(a, !sense)
            }
            Rule::Binary(op @ (Op::And | Op::Or), _, a, b) if self.is_test(slot) => {
                let [a, b] = [a, b].map(|part| self.distance(part, sense));
                if (op == Op::And) == sense { a.saturating_add(b) } else { a.min(b) }
            }
            Rule::Binary(Op::Less | Op::LessSigned | Op::Equal, _, a, b) => {
                let gap = (self.values[a].wrapping_sub(self.values[b]) as i32).unsigned_abs();
                FAILURE + u32::BITS - gap.leading_zeros()
            }
            _ => FAILURE,
        }
    }

    /// Returns whether all conditions hold at the end.
    pub fn solve(&mut self, work: &mut usize) -> bool {
        let mut undone: Vec<(usize, u32)> = Vec::new();
        for turn in 0..MAX_MOVES {
            self.evaluate();
            let failing: Vec<(usize, bool)> = self
                .goals
                .iter()
                .copied()
                .filter(|&(slot, sense)| (self.values[slot] != 0) != sense)
                .collect();
            if failing.is_empty() {
                return true;
            }
            let (goal, sense) = failing[turn % failing.len()];
            let mut moves = self.moves(goal, sense.into());
            moves.retain(|step| !undone.contains(step));
            *work += moves.len() * self.rules.len();
            let mut rate = |&(slot, value): &(usize, u32)| {
                let old = std::mem::replace(&mut self.values[slot], value);
                self.evaluate();
                let distance: u32 = self
                    .goals
                    .iter()
                    .map(|&(goal, sense)| {
                        self.distance(goal, sense) * if sense { 1 } else { FORBIDDEN }
                    })
                    .sum();
                self.values[slot] = old;
                let cost =
                    if let Rule::Variable(_, cost) = self.rules[slot] { cost } else { Cost::Size };
                (distance, cost, old.abs_diff(value))
            };
            match moves.iter().min_by_key(|step| rate(step)) {
                Some(&(slot, value)) => {
                    undone.push((slot, std::mem::replace(&mut self.values[slot], value)))
                }
                None if failing.len() == 1 => return false,
                None => {}
            }
        }
        false
    }

    /// The changes of one variable that would bring a slot to a value, or nearer to it.
    fn moves(&self, slot: usize, target: u32) -> Vec<(usize, u32)> {
        let (mut wishes, mut moves, mut next) = (vec![(slot, target)], Vec::new(), 0);
        while let Some(&(slot, target)) = wishes.get(next).filter(|_| next < MAX_INVERSIONS) {
            next += 1;
            let further = match self.rules[slot] {
                Rule::Variable(ref range, _) => {
                    let nearest =
                        if (target as i32) < 0 && !range.contains(&target) { 0 } else { target };
                    let value = nearest.min(*range.end()).max(*range.start());
                    moves.extend(
                        (value != self.values[slot] && !moves.contains(&(slot, value)))
                            .then_some((slot, value)),
                    );
                    continue;
                }
                Rule::Binary(op, _, a, b) => {
                    let (for_a, for_b) = operands(op, [a, b].map(|slot| self.values[slot]), target);
                    for_a
                        .into_iter()
                        .map(|value| (a, value))
                        .chain(for_b.into_iter().map(|value| (b, value)))
                        .collect()
                }
                Rule::Bits(Bits::CountOnes, a) => {
                    powers_near(self.values[a]).map(|power| (a, power)).into()
                }
                Rule::Bits(Bits::Reverse, a) => vec![(a, target.reverse_bits())],
                Rule::Bits(Bits::TrailingZeros, a) => vec![(a, 1u32.wrapping_shl(target))],
                Rule::Bits(Bits::LeadingZeros, a) => vec![(a, (1u32 << 31).wrapping_shr(target))],
                Rule::Select(test, yes, no) => {
                    let holds = self.values[test] != 0;
                    vec![(if holds { yes } else { no }, target), (test, (!holds).into())]
                }
            };
            for wish in further {
                let is_constant = matches!(&self.rules[wish.0], Rule::Variable(range, _) if range.start() == range.end());
                if !is_constant && self.values[wish.0] != wish.1 && !wishes.contains(&wish) {
                    wishes.push(wish);
                }
            }
        }
        moves
    }
}

fn powers_near(value: u32) -> [u32; 2] {
    let below = 1 << value.max(1).ilog2();
    [below, below << 1]
}

/// The values for one operand and for the other that would make an operator give `target`, or near it.
fn operands(op: Op, [a, b]: [u32; 2], target: u32) -> (Vec<u32>, Vec<u32>) {
    let beside = |value: u32| vec![value.wrapping_add(1), value.wrapping_sub(1)];
    let quotients = |by: u32| match by {
        0 => vec![1],
        _ if (target as i32) < 0 => vec![0, (target as i32).wrapping_div(by as i32) as u32],
        _ => vec![target / by, target.div_ceil(by)],
    };
    match op {
        Op::Add => (vec![target.wrapping_sub(b)], vec![target.wrapping_sub(a)]),
        Op::Sub => (vec![target.wrapping_add(b)], vec![a.wrapping_sub(target)]),
        Op::Mul => (quotients(b), quotients(a)),
        Op::Div | Op::DivSigned => {
            let start = target.wrapping_mul(b);
            (
                vec![start, start.wrapping_add(b).wrapping_sub(1)],
                vec![a / target.max(1), a.wrapping_add(1)],
            )
        }
        Op::Rem | Op::RemSigned => {
            let below = (a - a % b.max(1)).wrapping_add(target);
            let divisors = vec![a.wrapping_sub(target), 1u32.wrapping_shl(a.trailing_zeros())];
            (vec![below, below.wrapping_add(b), below.wrapping_sub(b)], divisors)
        }
        Op::Shl => (
            vec![target.wrapping_shr(b)],
            powers_near(target / a.max(1)).map(u32::trailing_zeros).into(),
        ),
        Op::Shr | Op::ShrSigned => {
            (vec![target.wrapping_shl(b)], vec![(a / target.max(1)).max(1).ilog2()])
        }
        Op::And => {
            let masked = |value: u32, mask: u32| {
                let kept = value & !mask | target;
                let mut values = vec![kept];
                // Past a mask of low bits, and `x & (x - 1)`.
                values.extend((mask > 1).then(|| kept.wrapping_add(mask).wrapping_add(1)));
                values.extend(
                    powers_near(value)
                        .into_iter()
                        .filter(|_| value.wrapping_sub(mask) == 1 && mask > 0),
                );
                values
            };
            (masked(a, b), masked(b, a))
        }
        Op::Or => (vec![target, target & !b], vec![target, target & !a]),
        Op::Xor => (vec![target ^ b], vec![target ^ a]),
        Op::Min | Op::Max | Op::MinSigned | Op::MaxSigned => (vec![target], vec![target]),
        // An index that must only fit its buffer should stay small.
        Op::Less if target != 0 && b == AMPLE => (vec![0, 1 << 16], Vec::new()),
        Op::Less | Op::LessSigned if target != 0 => {
            (vec![b.wrapping_sub(1), b / 2], vec![a.wrapping_add(1), a.wrapping_mul(2)])
        }
        Op::Equal if target == 0 => (beside(b), beside(a)),
        Op::Less | Op::LessSigned | Op::Equal => (vec![b], vec![a]),
    }
}
