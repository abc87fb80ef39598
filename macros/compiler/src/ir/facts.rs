//! What is known at one point of a function, with an undo log for leaving a block.

use super::builder::Key;
use super::{Builder, Id, Interval, Local};
use naga::{BinaryOperator as Op, Expression, FastHashMap, Literal, ScalarKind, UnaryOperator};

/// What a local variable holds.
#[derive(Clone, Copy, PartialEq, Default)]
pub(super) enum Content {
    #[default]
    Unknown,
    /// Nothing will read it before it is stored, so any value will do.
    Unset,
    Value(Id),
}

/// Counts loops as they open, to date what is known about a local.
pub(super) type Era = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Claim {
    True(Id),
    Less(Id, Id),
}

enum Undo {
    Available(Key),
    Claim(Claim, Option<bool>),
    Interval(Id, Option<Interval>),
    Content(Local, (Content, Era)),
}

#[derive(Default)]
pub(super) struct Facts {
    available: FastHashMap<Key, Id>,
    claims: FastHashMap<Claim, bool>,
    intervals: FastHashMap<Id, Interval>,
    contents: Vec<(Content, Era)>,
    /// Contents from before this era may have been overwritten by an earlier iteration.
    pub era: Era,
    log: Vec<Undo>,
}

impl Facts {
    pub fn mark(&self) -> usize {
        self.log.len()
    }

    pub fn undo(&mut self, mark: usize) {
        while self.log.len() > mark {
            match self.log.pop() {
                Some(Undo::Available(key)) => drop(self.available.remove(&key)),
                Some(Undo::Claim(claim, Some(old))) => drop(self.claims.insert(claim, old)),
                Some(Undo::Claim(claim, None)) => drop(self.claims.remove(&claim)),
                Some(Undo::Interval(id, Some(old))) => drop(self.intervals.insert(id, old)),
                Some(Undo::Interval(id, None)) => drop(self.intervals.remove(&id)),
                Some(Undo::Content(local, old)) => self.contents[local.index()] = old,
                None => {}
            }
        }
    }

    pub fn available(&self, key: &Key) -> Option<Id> {
        self.available.get(key).copied()
    }

    pub fn make_available(&mut self, key: Key, id: Id) {
        self.available.insert(key.clone(), id);
        self.log.push(Undo::Available(key));
    }

    pub fn content(&self, local: Local) -> Content {
        match self.contents.get(local.index()) {
            Some(&(content, era)) if era >= self.era => content,
            _ => Content::Unknown,
        }
    }

    pub fn set_content(&mut self, local: Local, content: Content) {
        if self.contents.len() <= local.index() {
            self.contents.resize(local.index() + 1, Default::default());
        }
        let old = std::mem::replace(&mut self.contents[local.index()], (content, self.era));
        self.log.push(Undo::Content(local, old));
    }

    fn claim(&mut self, claim: Claim, truth: bool) {
        let old = self.claims.insert(claim, truth);
        self.log.push(Undo::Claim(claim, old));
    }
}

/// An ordering of integers as `(a < b) == truth`.
fn as_less(op: Op, left: Id, right: Id) -> Option<(Id, Id, bool)> {
    match op {
        Op::Less => Some((left, right, true)),
        Op::Greater => Some((right, left, true)),
        Op::GreaterEqual => Some((left, right, false)),
        Op::LessEqual => Some((right, left, false)),
        _ => None,
    }
}

impl Builder {
    pub fn interval(&self, id: Id) -> Option<Interval> {
        let interval = self.body.values[id.index()].interval?;
        Some(self.body.facts.intervals.get(&id).copied().unwrap_or(interval))
    }

    pub(super) fn is_integer(&self, id: Id) -> bool {
        matches!(self.scalar_of(id).kind, ScalarKind::Sint | ScalarKind::Uint)
    }

    /// The value of a condition here, if it is known.
    pub fn truth(&self, condition: Id) -> Option<bool> {
        if let Some(&truth) = self.body.facts.claims.get(&Claim::True(condition)) {
            return Some(truth);
        }
        match *self.expression(condition) {
            Expression::Literal(Literal::Bool(truth)) => Some(truth),
            Expression::Unary { op: UnaryOperator::LogicalNot, expr } => Some(!self.truth(expr)?),
            Expression::Binary { op, left, right } => self.compare(op, left, right),
            _ => None,
        }
    }

    /// The result of comparing two integers here, if it is known.
    pub(super) fn compare(&self, op: Op, left: Id, right: Id) -> Option<bool> {
        if !self.is_integer(left) {
            return None;
        }
        if let Some((a, b, truth)) = as_less(op, left, right) {
            return Some(self.is_less(a, b)? == truth);
        }
        let equal = match op {
            Op::Equal => true,
            Op::NotEqual => false,
            _ => return None,
        };
        match (self.is_less(left, right), self.is_less(right, left)) {
            (Some(true), _) | (_, Some(true)) => Some(!equal),
            (Some(false), Some(false)) => Some(equal),
            _ => None,
        }
    }

    fn is_less(&self, a: Id, b: Id) -> Option<bool> {
        if a == b {
            return Some(false);
        }
        if let Some(&truth) = self.body.facts.claims.get(&Claim::Less(a, b)) {
            return Some(truth);
        }
        let (a, b) = (self.interval(a)?, self.interval(b)?);
        (a.high < b.low || a.low >= b.high).then_some(a.high < b.low)
    }

    /// Takes a condition as settled for the rest of the block. With `narrow`, ranges follow from it;
    /// they must not from a mere assertion, which a panicking thread runs past.
    pub(super) fn assume(&mut self, condition: Id, truth: bool, narrow: bool) {
        let mut pending = vec![(condition, truth)];
        while let Some((condition, truth)) = pending.pop() {
            if self.body.facts.claims.contains_key(&Claim::True(condition)) {
                continue;
            }
            match *self.expression(condition) {
                Expression::Literal(_) => continue,
                Expression::Unary { op: UnaryOperator::LogicalNot, expr } => {
                    pending.push((expr, !truth));
                }
                Expression::Binary { op: op @ (Op::LogicalAnd | Op::LogicalOr), left, right }
                    if truth == (op == Op::LogicalAnd) =>
                {
                    pending.extend([(left, truth), (right, truth)]);
                }
                Expression::Binary { op, left, right } if self.is_integer(left) => {
                    if let Some((a, b, sense)) = as_less(op, left, right) {
                        self.assume_less(a, b, sense == truth, narrow);
                    } else if truth == (op == Op::Equal) {
                        self.assume_less(left, right, false, narrow);
                        self.assume_less(right, left, false, narrow);
                    } else if self.is_less(left, right) == Some(false) {
                        self.assume_less(right, left, true, narrow);
                    }
                }
                _ => {}
            }
            self.body.facts.claim(Claim::True(condition), truth);
        }
    }

    fn assume_less(&mut self, a: Id, b: Id, truth: bool, narrow: bool) {
        self.body.facts.claim(Claim::Less(a, b), truth);
        let (small, large, gap) = if truth { (a, b, 1) } else { (b, a, 0) };
        if narrow && let (Some(below), Some(above)) = (self.interval(small), self.interval(large)) {
            self.narrow(small, below.meet(Interval { high: above.high - gap, ..below }));
            self.narrow(large, above.meet(Interval { low: below.low + gap, ..above }));
        }
    }

    fn narrow(&mut self, id: Id, interval: Interval) {
        let old = self.body.facts.intervals.insert(id, interval);
        self.body.facts.log.push(Undo::Interval(id, old));
    }
}
