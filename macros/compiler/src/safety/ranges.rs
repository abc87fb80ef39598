//! The values that an integer can take at one point of the final shader, as a step of a proof.
//!
//! A range is worked out when it is asked for, from the operands and from the conditions that hold
//! by then. So `x != 0` narrows `y * width + x` even if that was computed before the test.

use super::steps::{StepId, Steps};
use crate::ir::{Id, Pointer, Root, Scoped, Shader, Step, fold, rewrite, walk};
use laneguard_interface::safeguard::Input;
use laneguard_interface::{Numbers, Operation, Word};
use naga::{
    BinaryOperator as Op, BuiltIn, Expression, Literal, MathFunction as Math, Scalar, UnaryOperator,
};

/// How deep into operands to look.
const DEPTH_LIMIT: usize = 48;

/// How many choices, one within another, have each side looked at under its own condition.
const CASE_LIMIT: usize = 2;

/// How many terms of a sum are told apart, and how many of the latest bounded sums are tried.
const TERM_LIMIT: usize = 12;

/// What a local holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Held {
    Unknown,
    Value(Id),
    /// A member of a set, as when an iteration begins or a loop has ended.
    Carried(StepId),
    /// One of two things, by a position in [`Ranges::choices`].
    Chosen(usize),
}

/// The subject stands in this relation to `other`.
#[derive(Clone, Copy)]
struct Fact {
    subject: Id,
    relation: Operation,
    other: Id,
    /// The position of the subject's fact before this one.
    earlier: Option<usize>,
}

/// A time that the facts can go back to.
pub struct Checkpoint {
    facts: usize,
    latest: usize,
    era: usize,
}

pub struct Ranges<'a> {
    shader: &'a Shader,
    pub steps: Steps,
    /// What each load of a whole local gave, by expression index.
    pub loaded: Vec<Held>,
    /// A condition, with what a local holds if it is true and if it is false.
    pub choices: Vec<(Id, [Held; 2])>,
    facts: Vec<Fact>,
    /// The position of each subject's latest fact.
    latest: Scoped<Id, usize>,
    /// A number for the present facts, and how many numbers have been used.
    era: usize,
    eras: usize,
    /// Each value's range, with the era in which it was worked out.
    known: Vec<Option<(usize, StepId)>>,
    depth: usize,
    cases: usize,
}

/// How the left of a comparison stands to the right if it has this truth, and the right to the left.
fn relations(op: Op, truth: bool) -> Option<[Operation; 2]> {
    use Operation::{Above, AtLeast, AtMost, Below, Equal, Except};
    Some(match (op, truth) {
        (Op::Less, true) | (Op::GreaterEqual, false) => [Below, Above],
        (Op::LessEqual, true) | (Op::Greater, false) => [AtMost, AtLeast],
        (Op::Greater, true) | (Op::LessEqual, false) => [Above, Below],
        (Op::GreaterEqual, true) | (Op::Less, false) => [AtLeast, AtMost],
        (Op::Equal, true) | (Op::NotEqual, false) => [Equal; 2],
        (Op::NotEqual, true) | (Op::Equal, false) => [Except; 2],
        _ => return None,
    })
}

pub fn word_of(scalar: Option<Scalar>) -> Option<Word> {
    match scalar? {
        Scalar::U32 => Some(Word::Unsigned),
        Scalar::I32 => Some(Word::Signed),
        _ => None,
    }
}

impl<'a> Ranges<'a> {
    pub fn new(shader: &'a Shader) -> Self {
        let (steps, choices, facts, latest, era, eras, depth, cases) = Default::default();
        let (loaded, known) =
            (vec![Held::Unknown; shader.values.len()], vec![None; shader.values.len()]);
        Self { shader, steps, loaded, choices, facts, latest, era, eras, known, depth, cases }
    }

    fn expression(&self, id: Id) -> &'a Expression {
        &self.shader.function().expressions[id]
    }

    /// The type of a value, if it is a 32-bit integer.
    pub fn word(&self, id: Id) -> Option<Word> {
        word_of(self.shader.values[id.index()].scalar)
    }

    /// Looks through loads of locals.
    fn original(&self, mut id: Id) -> Id {
        while let Held::Value(value) = self.loaded[id.index()] {
            id = value;
        }
        id
    }

    /// The word of the argument block that a value is.
    fn as_argument(&self, id: Id) -> Option<u32> {
        let &Expression::Load { pointer } = self.expression(id) else { return None };
        let Pointer { root, path } = walk::pointer(self.shader.function(), pointer)?;
        let &[Step::Member(word)] = &path[..] else { return None };
        (root == Root::Global(self.shader.notes.arguments?)).then_some(word)
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { facts: self.facts.len(), latest: self.latest.now(), era: self.era }
    }

    pub fn rewind(&mut self, to: Checkpoint) {
        self.facts.truncate(to.facts);
        self.latest.rewind(to.latest);
        self.era = to.era;
    }

    /// Takes a condition as settled, and with it those parts of it that follow.
    pub fn assume(&mut self, condition: Id, truth: bool) {
        let (mut pending, mut seen) = (vec![(Held::Value(condition), truth)], Vec::new());
        while let Some((condition, truth)) = pending.pop() {
            let id = match condition {
                _ if seen.contains(&condition) => continue,
                Held::Value(id) => id,
                // One side gives the other truth, as in `a && b`, so this is the other side.
                Held::Chosen(choice) => {
                    let (first, sides) = self.choices[choice];
                    let other = &Expression::Literal(Literal::Bool(!truth));
                    let is_other = |side: &Held| matches!(*side, Held::Value(id) if self.expression(id) == other);
                    if let Some(side) = sides.iter().position(is_other) {
                        pending.extend([(Held::Value(first), side == 1), (sides[1 - side], truth)]);
                    }
                    continue;
                }
                Held::Unknown | Held::Carried(_) => continue,
            };
            seen.push(condition);
            if let Expression::Unary { op: UnaryOperator::LogicalNot, expr } = *self.expression(id)
            {
                pending.push((Held::Value(expr), !truth));
            } else if let Expression::Binary { op, left, right } = *self.expression(id) {
                let both = [left, right].map(|id| (Held::Value(id), truth));
                if op == if truth { Op::LogicalAnd } else { Op::LogicalOr } {
                    pending.extend(both);
                } else if self.shader.as_safeguarded(id).is_some() {
                    // A safeguard is left out only if its condition always holds.
                    pending.push(both[1]);
                } else if let Some([forth, back]) = self.word(left).and(relations(op, truth)) {
                    self.learn(left, forth, right);
                    self.learn(right, back, left);
                }
            } else {
                pending.push((self.loaded[id.index()], truth));
            }
        }
    }

    fn learn(&mut self, subject: Id, relation: Operation, other: Id) {
        let (subject, other) = (self.original(subject), self.original(other));
        // A launch knows these exactly.
        if fold::as_literal(self.expression(subject)).is_none()
            && self.as_argument(subject).is_none()
        {
            let earlier = self.latest.get(&subject);
            self.latest.set(subject, self.facts.len());
            self.facts.push(Fact { subject, relation, other, earlier });
            self.eras += 1;
            self.era = self.eras;
        }
    }

    fn facts_of(&self, subject: Id) -> Vec<Fact> {
        let latest = self.latest.get(&subject).map(|position| self.facts[position]);
        std::iter::successors(latest, |fact| Some(self.facts[fact.earlier?])).collect()
    }

    /// A set that is empty if a condition cannot have this truth.
    pub fn occasions(&mut self, condition: Id, truth: bool) -> StepId {
        let condition = self.original(condition);
        self.depth += 1;
        let step = match *self.expression(condition) {
            _ if self.depth > DEPTH_LIMIT => self.steps.number(0),
            Expression::Unary { op: UnaryOperator::LogicalNot, expr } => {
                self.occasions(expr, !truth)
            }
            Expression::Binary { op: op @ (Op::LogicalAnd | Op::LogicalOr), left, right } => {
                let [left, right] = [left, right].map(|part| self.occasions(part, truth));
                // A minimum is empty if either of its operands is.
                let needs_both = truth == (op == Op::LogicalAnd);
                let operation = if needs_both { Operation::Min } else { Operation::Either };
                self.steps.apply(operation, Word::Unsigned, left, right)
            }
            Expression::Binary { op, left, right }
                if let Some((word, [relation, _])) = self.word(left).zip(relations(op, truth)) =>
            {
                let [left, right] = [left, right].map(|side| self.of(side));
                self.steps.apply(relation, word, left, right)
            }
            _ => self.steps.number(0),
        };
        self.depth -= 1;
        step
    }

    /// The range of a 32-bit integer here.
    pub fn of(&mut self, id: Id) -> StepId {
        let (id, era) = (self.original(id), self.era);
        if let Some((_, step)) = self.known[id.index()].filter(|&(known, _)| known == era) {
            return step;
        }
        let word = self.word(id).unwrap_or(Word::Unsigned);
        if self.depth > DEPTH_LIMIT {
            return self.steps.constant(word.all());
        }
        self.depth += 1;
        let computed = self.compute(id, word);
        let mut step = computed.unwrap_or_else(|| self.steps.constant(word.all()));
        // The other side of a fact may be made from this value.
        self.known[id.index()] = Some((era, step));
        for Fact { relation, other, .. } in self.facts_of(id).into_iter().rev() {
            let other = self.of(other);
            step = self.steps.apply(relation, word, step, other);
        }
        self.known[id.index()] = Some((era, step));
        self.depth -= 1;
        step
    }

    pub fn of_held(&mut self, held: Held, word: Word) -> StepId {
        match held {
            Held::Value(id) => self.of(id),
            Held::Carried(step) => step,
            Held::Chosen(choice) if self.depth <= DEPTH_LIMIT && self.cases < 2 * CASE_LIMIT => {
                self.either(self.choices[choice].0, self.choices[choice].1, word)
            }
            Held::Chosen(_) | Held::Unknown => self.steps.constant(word.all()),
        }
    }

    fn either(&mut self, condition: Id, sides: [Held; 2], word: Word) -> StepId {
        self.cases += 1;
        let [accept, reject] = [0, 1].map(|side| {
            let before = self.checkpoint();
            if self.cases <= CASE_LIMIT {
                self.assume(condition, side == 0);
            }
            let step = self.of_held(sides[side], word);
            self.rewind(before);
            step
        });
        self.cases -= 1;
        self.steps.apply(Operation::Either, word, accept, reject)
    }

    fn apply(&mut self, operation: Operation, word: Word, left: Id, right: Id) -> StepId {
        let [left, right] = [left, right].map(|operand| self.of(operand));
        self.steps.apply(operation, word, left, right)
    }

    /// The same bits as another type.
    fn cast(&mut self, step: StepId, word: Word) -> StepId {
        let zero = self.steps.number(0);
        self.steps.apply(Operation::Add, word, step, zero)
    }

    /// The range that a value has by its operands. `None` if they say nothing.
    fn compute(&mut self, id: Id, word: Word) -> Option<StepId> {
        Some(match *self.expression(id) {
            Expression::Literal(literal) => self.steps.number(fold::integer(literal)? as i64),
            Expression::Load { .. } => match self.as_argument(id) {
                Some(argument) => {
                    let bits = self.steps.input(Input::Argument(argument));
                    if word == Word::Signed { self.cast(bits, word) } else { bits }
                }
                None => self.of_held(self.loaded[id.index()], word),
            },
            Expression::Binary { op: Op::Add, left, right } => {
                let plain = self.apply(Operation::Add, word, left, right);
                let Some(regrouped) = self.regroup(id, word) else { return Some(plain) };
                self.steps.apply(Operation::Equal, word, plain, regrouped)
            }
            Expression::Binary { op: Op::Subtract, left, right } => {
                self.subtract(left, right, word)
            }
            Expression::Binary { op, left, right } => {
                let operation = match op {
                    Op::Multiply => Operation::Multiply,
                    Op::Divide => Operation::Divide,
                    Op::Modulo => Operation::Remainder,
                    Op::ShiftLeft => Operation::ShiftLeft,
                    Op::ShiftRight => Operation::ShiftRight,
                    Op::And => Operation::And,
                    Op::InclusiveOr | Op::ExclusiveOr => Operation::Or,
                    _ => return None,
                };
                self.apply(operation, word, left, right)
            }
            Expression::Unary { op: UnaryOperator::Negate, expr } => {
                let (zero, operand) = (self.steps.number(0), self.of(expr));
                self.steps.apply(Operation::Subtract, word, zero, operand)
            }
            Expression::Select { condition, accept, reject } => {
                self.either(condition, [accept, reject].map(Held::Value), word)
            }
            Expression::As { expr, .. } | Expression::Bitcast { expr, .. }
                if self.word(expr).is_some() =>
            {
                let operand = self.of(expr);
                self.cast(operand, word)
            }
            Expression::As { expr, .. }
                if self.shader.values[expr.index()].scalar == Some(Scalar::BOOL) =>
            {
                self.steps.constant(Numbers::between(0, 1))
            }
            Expression::Math { fun: Math::Min, arg, arg1, .. } => {
                self.apply(Operation::Min, word, arg, arg1?)
            }
            Expression::Math { fun: Math::Max, arg, arg1, .. } => {
                self.apply(Operation::Max, word, arg, arg1?)
            }
            Expression::Math {
                fun: Math::CountOneBits | Math::CountLeadingZeros | Math::CountTrailingZeros,
                ..
            } => self.steps.constant(Numbers::between(0, 32)),
            _ => self.built_in(id)?,
        })
    }

    fn built_in(&mut self, id: Id) -> Option<StepId> {
        let size = self.shader.notes.workgroup_size;
        let below = |end: u32| Numbers::between(0, i64::from(end) - 1);
        let numbers = match rewrite::as_built_in(self.shader.function(), id)? {
            (BuiltIn::NumWorkGroups, Some(axis)) => {
                return Some(self.steps.input(Input::Workgroups(axis)));
            }
            (BuiltIn::WorkGroupId, Some(axis)) => {
                let (any, count) = (
                    self.steps.constant(Word::Unsigned.all()),
                    self.steps.input(Input::Workgroups(axis)),
                );
                return Some(self.steps.apply(Operation::Below, Word::Unsigned, any, count));
            }
            (BuiltIn::LocalInvocationId, Some(axis)) => below(size[axis as usize]),
            (BuiltIn::LocalInvocationIndex | BuiltIn::SubgroupId, _) => {
                below(size.iter().product())
            }
            (BuiltIn::SubgroupInvocationId, _) => below(128),
            (BuiltIn::SubgroupSize, _) => Numbers::between(1, 128),
            _ => return None,
        };
        Some(self.steps.constant(numbers))
    }

    /// An unsigned difference does not wrap if its operands have been compared.
    fn subtract(&mut self, left: Id, right: Id, word: Word) -> StepId {
        let is_ordered = |subject: Id, relations: [Operation; 2], other: Id| {
            let (facts, other) = (self.facts_of(self.original(subject)), self.original(other));
            facts.iter().any(|fact| fact.other == other && relations.contains(&fact.relation))
        };
        if word == Word::Signed
            || !(is_ordered(left, [Operation::Above, Operation::AtLeast], right)
                || is_ordered(right, [Operation::Below, Operation::AtMost], left))
        {
            return self.apply(Operation::Subtract, word, left, right);
        }
        let (most, any) = (self.of(left), self.steps.constant(word.all()));
        self.steps.apply(Operation::AtMost, word, any, most)
    }

    /// The terms of a sum, and the sums that it is made of.
    fn terms(&self, sum: Id) -> (Vec<Id>, Vec<Id>) {
        let (mut terms, mut sums, mut pending) = (Vec::new(), Vec::new(), vec![sum]);
        while let Some(id) = pending.pop().map(|id| self.original(id)) {
            match *self.expression(id) {
                Expression::Binary { op: Op::Add, left, right } if sums.len() < TERM_LIMIT => {
                    sums.push(id);
                    pending.extend([left, right]);
                }
                _ => terms.push(id),
            }
        }
        (terms, sums)
    }

    /// The range of `row + x + dx`, by what is known of `x + dx`. `None` if no such fact applies.
    fn regroup(&mut self, sum: Id, word: Word) -> Option<StepId> {
        let is_sum =
            |&id: &Id| matches!(self.expression(id), Expression::Binary { op: Op::Add, .. });
        let bounded =
            self.facts.iter().rev().take(TERM_LIMIT).map(|fact| fact.subject).filter(is_sum);
        let bounded: Vec<Id> = bounded.collect();
        let (mut terms, own) = bounded.first().map(|_| self.terms(sum))?;
        let (mut parts, mut is_new) = (Vec::new(), false);
        for part in bounded.into_iter().filter(|&part| part != sum) {
            let mut rest = terms.clone();
            let mut take = |term: &Id| {
                rest.iter().position(|it| it == term).map(|at| rest.swap_remove(at)).is_some()
            };
            // A part that is all of the sum would ask for the sum's range in turn.
            if self.terms(part).0.iter().all(&mut take) && !(rest.is_empty() && parts.is_empty()) {
                (terms, is_new) = (rest, is_new || !own.contains(&part));
                parts.push(part);
            }
        }
        let all = is_new.then_some(parts.into_iter().chain(terms))?;
        let ranges: Vec<StepId> = all.map(|id| self.of(id)).collect();
        ranges.into_iter().reduce(|a, b| self.steps.apply(Operation::Add, word, a, b))
    }
}
