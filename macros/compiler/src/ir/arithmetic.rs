//! Operators and conversions, simplified as they are built.

use super::builder::Key;
use super::{Builder, Id, Interval, fold};
use naga::{
    BinaryOperator as Op, Expression, Literal, MathFunction as Math, Scalar, ScalarKind,
    UnaryOperator, VectorSize,
};

fn negated(op: Op) -> Option<Op> {
    Some(match op {
        Op::Equal => Op::NotEqual,
        Op::NotEqual => Op::Equal,
        Op::Less => Op::GreaterEqual,
        Op::LessEqual => Op::Greater,
        Op::Greater => Op::LessEqual,
        Op::GreaterEqual => Op::Less,
        _ => return None,
    })
}

impl Builder {
    /// Emits a scalar operation whose result lies in `interval`, unless that shows it to wrap.
    fn ranged(
        &mut self,
        key: Key,
        expression: Expression,
        scalar: Scalar,
        interval: Option<Interval>,
    ) -> Id {
        let interval = interval.filter(|interval| interval.fits(scalar));
        if let Some(Interval { low, high }) = interval
            && low == high
        {
            return self.number(scalar, low.into());
        }
        let (ty, fresh) = (self.scalar_type(scalar), self.body.values.len());
        let id = self.pure(key, expression, ty);
        // An older twin is also in scope where today's ranges do not hold.
        if let Some(interval) = interval.filter(|_| id.index() >= fresh) {
            self.promise(id, interval);
        }
        id
    }

    pub fn not(&mut self, condition: Id) -> Id {
        self.unary(UnaryOperator::LogicalNot, condition)
    }

    pub fn unary(&mut self, op: UnaryOperator, operand: Id) -> Id {
        match *self.expression(operand) {
            Expression::Literal(literal) => return self.literal(fold::unary(op, literal)),
            Expression::Unary { op: inner, expr } if inner == op => return expr,
            Expression::Binary { op: inner, left, right }
                if op == UnaryOperator::LogicalNot && self.is_integer(left) =>
            {
                if let Some(opposite) = negated(inner) {
                    return self.binary(opposite, left, right);
                }
            }
            _ => {}
        }
        let expression = Expression::Unary { op, expr: operand };
        self.pure(Key::Unary(op, operand), expression, self.type_of(operand))
    }

    /// `left op constant`, where the constant has the type that the operator needs.
    pub fn binary_with(&mut self, op: Op, left: Id, constant: i128) -> Id {
        let shifts = matches!(op, Op::ShiftLeft | Op::ShiftRight);
        let right = self.number(if shifts { Scalar::U32 } else { self.scalar_of(left) }, constant);
        self.binary(op, left, right)
    }

    pub fn binary(&mut self, op: Op, left: Id, right: Id) -> Id {
        let scalar = self.scalar_of(left);
        if let (Some(a), Some(b)) = (self.as_literal(left), self.as_literal(right)) {
            return self.literal(fold::binary(op, a, b));
        }
        let simpler = match scalar.kind {
            ScalarKind::Bool => self.simplify_logic(op, left, right),
            // SPIR-V's `!=` is false for NaN, and Rust's is true.
            ScalarKind::Float if op == Op::NotEqual => {
                let equal = self.binary(Op::Equal, left, right);
                Some(self.not(equal))
            }
            // WGSL refuses a constant zero divisor, and Mesa miscompiles one that it finds.
            ScalarKind::Float
                if matches!(op, Op::Divide | Op::Modulo)
                    && self.as_literal(right).and_then(fold::float) == Some(0.0) =>
            {
                let one = self.number(scalar, 1);
                let factor = self.binary(op, one, right);
                Some(self.binary(Op::Multiply, left, factor))
            }
            ScalarKind::Float => None,
            _ => self.simplify_integers(op, left, right),
        };
        if let Some(simpler) = simpler {
            return simpler;
        }
        let (key, expression) =
            (Key::Binary(op, left, right), Expression::Binary { op, left, right });
        if fold::is_comparison(op) {
            return self.ranged(key, expression, Scalar::BOOL, None);
        }
        let interval = self.interval(left).zip(self.interval(right));
        self.ranged(key, expression, scalar, interval.and_then(|(a, b)| a.apply(op, b)))
    }

    fn simplify_logic(&mut self, op: Op, left: Id, right: Id) -> Option<Id> {
        let (known, other) = match (self.truth(left), self.truth(right)) {
            (Some(known), _) => (known, right),
            (_, Some(known)) => (known, left),
            _ => return (left == right && !fold::is_comparison(op)).then_some(left),
        };
        match (op, known) {
            (Op::LogicalAnd, false) | (Op::LogicalOr, true) => Some(self.bool(known)),
            (Op::Equal, false) | (Op::NotEqual, true) => Some(self.not(other)),
            _ => Some(other),
        }
    }

    fn simplify_integers(&mut self, op: Op, left: Id, right: Id) -> Option<Id> {
        if fold::is_comparison(op) {
            if let Some(truth) = self.compare(op, left, right) {
                return Some(self.bool(truth));
            }
            // An enum's tag that one condition chose is tested by that condition.
            return match *self.expression(left) {
                Expression::Select { condition, accept, reject }
                    if [accept, reject, right].iter().all(|&id| self.as_literal(id).is_some()) =>
                {
                    let (accept, reject) =
                        (self.binary(op, accept, right), self.binary(op, reject, right));
                    Some(self.select(condition, accept, reject))
                }
                _ => None,
            };
        }
        match (op, self.as_integer(left), self.as_integer(right)) {
            (Op::Add | Op::InclusiveOr | Op::ExclusiveOr, Some(0), _)
            | (Op::Multiply, Some(1), _)
            | (Op::Multiply | Op::And | Op::Divide | Op::Modulo, _, Some(0)) => Some(right),
            (Op::Multiply | Op::And, Some(0), _)
            | (Op::Multiply | Op::Divide, _, Some(1))
            | (_, _, Some(0)) => Some(left),
            // Drivers see to narrower ones, but a 64-bit division may be the runtime's routine.
            (Op::Divide | Op::Modulo, _, Some(divisor))
                if self.scalar_of(left) == Scalar::U64 && divisor.count_ones() == 1 =>
            {
                Some(match op {
                    Op::Divide => self.binary_with(Op::ShiftRight, left, divisor.ilog2().into()),
                    _ => self.binary_with(Op::And, left, divisor - 1),
                })
            }
            (Op::And, _, Some(mask)) if mask & (mask + 1) == 0 => {
                let interval = self.interval(left)?;
                (interval.low >= 0 && i128::from(interval.high) <= mask).then_some(left)
            }
            (Op::Subtract, ..) if left == right => Some(self.number(self.scalar_of(left), 0)),
            (Op::Subtract, ..) => match *self.expression(left) {
                Expression::Binary { op: Op::Add, left: start, right: length }
                    if start == right =>
                {
                    Some(length)
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// `if condition { accept } else { reject }`, for scalars.
    pub fn select(&mut self, condition: Id, accept: Id, reject: Id) -> Id {
        if let Some(truth) = self.truth(condition).or((accept == reject).then_some(true)) {
            return if truth { accept } else { reject };
        }
        match (self.as_literal(accept), self.as_literal(reject)) {
            (Some(Literal::Bool(true)), _) => return self.binary(Op::LogicalOr, condition, reject),
            (_, Some(Literal::Bool(false))) => {
                return self.binary(Op::LogicalAnd, condition, accept);
            }
            (Some(Literal::Bool(false)), _) | (_, Some(Literal::Bool(true))) => {
                let opposite = self.not(condition);
                return self.select(opposite, reject, accept);
            }
            _ => {}
        }
        let interval = self.interval(accept).zip(self.interval(reject)).map(|(a, b)| a.join(b));
        let expression = Expression::Select { condition, accept, reject };
        self.ranged(
            Key::Select(condition, accept, reject),
            expression,
            self.scalar_of(accept),
            interval,
        )
    }

    /// A function whose result has the type of its first argument.
    pub fn math(&mut self, function: Math, arguments: &[Id]) -> Id {
        let literals: Option<Vec<_>> = arguments.iter().map(|&id| self.as_literal(id)).collect();
        if let Some(folded) = literals.and_then(|literals| fold::math(function, &literals)) {
            return self.literal(folded);
        }
        let (first, second) = (arguments[0], arguments.get(1).copied());
        if let (Math::Min | Math::Max, Some(second)) = (function, second)
            && let Some(ordered) = self.compare(Op::LessEqual, first, second)
        {
            return if ordered == (function == Math::Min) { first } else { second };
        }
        let interval =
            match (function, self.interval(first), second.and_then(|id| self.interval(id))) {
                (Math::Min, Some(a), Some(b)) => Some((a.low.min(b.low), a.high.min(b.high))),
                (Math::Max, Some(a), Some(b)) => Some((a.low.max(b.low), a.high.max(b.high))),
                (Math::CountOneBits | Math::CountLeadingZeros | Math::CountTrailingZeros, ..) => {
                    Some((0, 32))
                }
                _ => None,
            };
        let interval = interval.map(|(low, high)| Interval { low, high });
        let arg2 = arguments.get(2).copied();
        let expression =
            Expression::Math { fun: function, arg: first, arg1: second, arg2, arg3: None };
        self.ranged(
            Key::Math(function, arguments.to_vec()),
            expression,
            self.scalar_of(first),
            interval,
        )
    }

    /// WGSL's conversion, which differs from `as` only from floats to integers.
    pub fn convert(&mut self, value: Id, target: Scalar) -> Id {
        if self.scalar_of(value) == target {
            return value;
        }
        let interval = match *self.expression(value) {
            Expression::Literal(literal) => return self.literal(fold::convert(literal, target)),
            Expression::As { expr, .. }
                if self.scalar_of(expr) == target
                    && self.is_integer(expr)
                    && self.interval(value).is_some()
                    && target.width == 4 =>
            {
                return expr;
            }
            _ if self.scalar_of(value) == Scalar::BOOL => Some(Interval { low: 0, high: 1 }),
            _ => self.interval(value),
        };
        self.ranged(
            Key::Convert(value, target),
            Expression::As { expr: value, target },
            target,
            interval,
        )
    }

    /// The same bits as another type. An `f16`'s bits are the low half of a `u32`.
    pub fn bitcast(&mut self, value: Id, target: Scalar) -> Id {
        let source = self.scalar_of(value);
        match *self.expression(value) {
            _ if source == target => return value,
            Expression::Literal(literal) => {
                return self.literal(fold::from_bits(target, fold::bits(literal)));
            }
            Expression::Bitcast { expr, .. } if self.scalar_of(expr) == target => return expr,
            _ => {}
        }
        if source == Scalar::F16 {
            let (wide, zero) = (self.convert(value, Scalar::F32), self.number(Scalar::F32, 0));
            let ty = self.vector_type(VectorSize::Bi, Scalar::F32);
            let pair = self.compose(ty, vec![wide, zero]);
            return self.repack(Math::Pack2x16float, pair);
        }
        if target == Scalar::F16 {
            let pair = self.repack(Math::Unpack2x16float, value);
            let wide = self.member(pair, 0);
            return self.convert(wide, Scalar::F16);
        }
        let ty = self.scalar_type(target);
        self.pure(Key::Bitcast(value, target), Expression::Bitcast { expr: value, ty }, ty)
    }

    /// Packs two floats into a word as `f16`, or unpacks them.
    pub(super) fn repack(&mut self, fun: Math, arg: Id) -> Id {
        let ty = match fun {
            Math::Pack2x16float => self.scalar_type(Scalar::U32),
            _ => self.vector_type(VectorSize::Bi, Scalar::F32),
        };
        let expression = Expression::Math { fun, arg, arg1: None, arg2: None, arg3: None };
        self.pure(Key::Math(fun, vec![arg]), expression, ty)
    }
}
