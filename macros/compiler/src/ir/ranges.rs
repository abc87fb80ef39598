//! The range analysis: what the conditions on the way to a point say about the integers there.
//!
//! It answers from three things:
//! - each 32-bit integer's own range, [`ValueInfo::interval`], which holds wherever it is used;
//! - narrower ranges, which hold only at this point, such as `0..=9` for `i` inside `if i < 10`;
//! - claims, which are the conditions that are settled here and the orderings `a < b` among them.
//!   These need no ranges, so they settle `i < len` for any `len`, and serve 64-bit integers too.
//!
//! Values never change, so nothing that is known of them goes stale. A local is known only through
//! the values that are loaded from it. The caller must [`Ranges::assume`] only what holds on every
//! way to the point, and must rewind when it leaves the block in which that holds.
//!
//! The [`Builder`](super::Builder) keeps one `Ranges` for the point where it is building, and the
//! proof that a loop ends makes one for each of its back edges.

use super::scoped::Scoped;
use super::{Id, Interval, ValueInfo};
use naga::{
    Arena, BinaryOperator as Op, Expression, Literal, MathFunction as Math, Scalar, ScalarKind,
    UnaryOperator,
};

/// The values of a function, which may be under construction.
#[derive(Clone, Copy)]
pub struct Values<'a> {
    pub expressions: &'a Arena<Expression>,
    pub infos: &'a [ValueInfo],
}

/// Why a condition is taken to hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Ground {
    /// Control went this way because of it.
    Branch,
    /// A check of it came before. That settles the same condition again, but narrows no range: a
    /// thread that panics may run past the check, and its loops must still end.
    Check,
}

#[derive(Default)]
pub struct Ranges {
    pub conditions: Scoped<Id, bool>,
    /// Whether the first is less than the second.
    pub orderings: Scoped<(Id, Id), bool>,
    pub narrowed: Scoped<Id, Interval>,
}

impl Values<'_> {
    pub fn scalar(self, id: Id) -> Option<Scalar> {
        self.infos[id.index()].scalar
    }

    pub fn is_integer(self, id: Id) -> bool {
        self.scalar(id).is_some_and(|s| matches!(s.kind, ScalarKind::Sint | ScalarKind::Uint))
    }
}

/// An ordering as `(a < b) == truth`.
pub fn as_less(op: Op, left: Id, right: Id) -> Option<(Id, Id, bool)> {
    match op {
        Op::Less => Some((left, right, true)),
        Op::Greater => Some((right, left, true)),
        Op::GreaterEqual => Some((left, right, false)),
        Op::LessEqual => Some((right, left, false)),
        _ => None,
    }
}

impl Ranges {
    /// The range of a value here, if it is a 32-bit integer.
    pub fn interval(&self, values: Values, id: Id) -> Option<Interval> {
        let everywhere = values.infos[id.index()].interval?;
        Some(self.narrowed.get(&id).unwrap_or(everywhere))
    }

    /// The range of an expression that is evaluated here, unless it may wrap.
    pub fn result(
        &self,
        values: Values,
        node: &Expression,
        ty: Option<Scalar>,
    ) -> Option<Interval> {
        let (all, of) = (Interval::all(ty?)?, |id| self.interval(values, id));
        let interval = match *node {
            Expression::Binary { op, left, right } => of(left)?.apply(op, of(right)?)?,
            Expression::Select { accept, reject, .. } => of(accept)?.join(of(reject)?),
            Expression::As { expr, .. } if values.scalar(expr) == Some(Scalar::BOOL) => {
                Interval { low: 0, high: 1 }
            }
            Expression::As { expr, .. } => of(expr)?,
            Expression::Math { fun: fun @ (Math::Min | Math::Max), arg, arg1, .. } => {
                let pick = if fun == Math::Min { i64::min } else { i64::max };
                let (a, b) = (of(arg)?, of(arg1?)?);
                Interval { low: pick(a.low, b.low), high: pick(a.high, b.high) }
            }
            Expression::Math {
                fun: Math::CountOneBits | Math::CountLeadingZeros | Math::CountTrailingZeros,
                ..
            } => Interval { low: 0, high: 32 },
            _ => return None,
        };
        all.contains(interval).then_some(interval)
    }

    /// The value of a condition here, if it is known.
    pub fn truth(&self, values: Values, condition: Id) -> Option<bool> {
        self.conditions.get(&condition).or_else(|| match values.expressions[condition] {
            Expression::Literal(Literal::Bool(truth)) => Some(truth),
            Expression::Unary { op: UnaryOperator::LogicalNot, expr } => {
                Some(!self.truth(values, expr)?)
            }
            Expression::Binary { op, left, right } => self.compare(values, op, left, right),
            _ => None,
        })
    }

    /// The result of comparing two integers here, if it is known.
    pub fn compare(&self, values: Values, op: Op, left: Id, right: Id) -> Option<bool> {
        if !values.is_integer(left) {
            return None;
        }
        if let Some((a, b, truth)) = as_less(op, left, right) {
            return Some(self.is_less(values, a, b)? == truth);
        }
        let differ = match (self.is_less(values, left, right), self.is_less(values, right, left)) {
            (Some(true), _) | (_, Some(true)) => true,
            (Some(false), Some(false)) => false,
            _ => return None,
        };
        matches!(op, Op::Equal | Op::NotEqual).then_some(differ == (op == Op::NotEqual))
    }

    fn is_less(&self, values: Values, a: Id, b: Id) -> Option<bool> {
        if let Some(truth) = if a == b { Some(false) } else { self.orderings.get(&(a, b)) } {
            return Some(truth);
        }
        let (a, b) = (self.interval(values, a)?, self.interval(values, b)?);
        (a.high < b.low || a.low >= b.high).then_some(a.high < b.low)
    }

    /// Takes a condition as settled, and with it those parts of it that follow.
    pub fn assume(&mut self, values: Values, condition: Id, truth: bool, ground: Ground) {
        let mut pending = vec![(condition, truth)];
        while let Some((condition, truth)) = pending.pop() {
            if self.conditions.get(&condition).is_some() {
                continue;
            }
            match values.expressions[condition] {
                Expression::Literal(_) => continue,
                Expression::Unary { op: UnaryOperator::LogicalNot, expr } => {
                    pending.push((expr, !truth));
                }
                Expression::Binary { op: op @ (Op::LogicalAnd | Op::LogicalOr), left, right }
                    if truth == (op == Op::LogicalAnd) =>
                {
                    pending.extend([(left, truth), (right, truth)]);
                }
                Expression::Binary { op, left, right } if values.is_integer(left) => {
                    if let Some((a, b, sense)) = as_less(op, left, right) {
                        self.assume_less(values, a, b, sense == truth, ground);
                    } else if truth == (op == Op::Equal) {
                        self.assume_less(values, left, right, false, ground);
                        self.assume_less(values, right, left, false, ground);
                    } else if self.is_less(values, left, right) == Some(false) {
                        self.assume_less(values, right, left, true, ground);
                    }
                }
                _ => {}
            }
            self.conditions.set(condition, truth);
        }
    }

    fn assume_less(&mut self, values: Values, a: Id, b: Id, truth: bool, ground: Ground) {
        self.orderings.set((a, b), truth);
        let (small, large, gap) = if truth { (a, b, 1) } else { (b, a, 0) };
        if ground == Ground::Branch
            && let Some(below) = self.interval(values, small)
            && let Some(above) = self.interval(values, large)
        {
            self.narrowed.set(small, below.meet(Interval { high: above.high - gap, ..below }));
            self.narrowed.set(large, above.meet(Interval { low: below.low + gap, ..above }));
        }
    }
}
