//! Values that are computed from other values, simplified as they are built.

use super::{Builder, Id, TypeId, fold};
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
    /// The value of an expression that depends on its operands alone. It is a literal if the
    /// operands or their ranges settle it, or else something simpler, or else an earlier twin.
    pub fn compute(&mut self, expression: Expression, ty: TypeId) -> Id {
        let scalar = self.scalar_in(ty);
        if let Some(literal) = fold::expression(&expression, scalar, |id| self.as_literal(id)) {
            return self.literal(literal);
        }
        if let Some(simpler) = self.simplify(&expression, ty) {
            return simpler;
        }
        let interval = self.body.facts.ranges.result(self.values(), &expression, scalar);
        if let Some((interval, scalar)) = interval.zip(scalar)
            && interval.low == interval.high
        {
            return self.number(scalar, interval.low.into());
        }
        let first_fresh = self.size();
        let id = self.emit_once(expression, ty);
        // An older twin is also in scope where today's ranges do not hold.
        if let Some(interval) = interval.filter(|_| id.index() >= first_fresh) {
            self.promise(id, interval);
        }
        id
    }

    fn compute_scalar(&mut self, expression: Expression, scalar: Scalar) -> Id {
        let ty = self.scalar_type(scalar);
        self.compute(expression, ty)
    }

    pub fn compose(&mut self, ty: TypeId, components: Vec<Id>) -> Id {
        self.compute(Expression::Compose { ty, components }, ty)
    }

    /// A member of a struct, or an element at a fixed index, of a value or behind a pointer.
    pub fn member(&mut self, base: Id, index: u32) -> Id {
        let ty = self.part_type(self.type_of(base), index);
        self.compute(Expression::AccessIndex { base, index }, ty)
    }

    pub fn element(&mut self, base: Id, index: Id) -> Id {
        let ty = self.part_type(self.type_of(base), 0);
        self.compute(Expression::Access { base, index }, ty)
    }

    pub fn not(&mut self, condition: Id) -> Id {
        self.unary(UnaryOperator::LogicalNot, condition)
    }

    pub fn unary(&mut self, op: UnaryOperator, expr: Id) -> Id {
        self.compute(Expression::Unary { op, expr }, self.type_of(expr))
    }

    /// `left op constant`, where the constant has the type that the operator needs.
    pub fn binary_with(&mut self, op: Op, left: Id, constant: i128) -> Id {
        let shifts = matches!(op, Op::ShiftLeft | Op::ShiftRight);
        let right = self.number(if shifts { Scalar::U32 } else { self.scalar_of(left) }, constant);
        self.binary(op, left, right)
    }

    pub fn binary(&mut self, op: Op, left: Id, right: Id) -> Id {
        // This asks whether a float is a NaN, and Microsoft's compilers answer without looking.
        let asks_for_nan =
            matches!(op, Op::Equal | Op::NotEqual | Op::LessEqual | Op::GreaterEqual);
        if asks_for_nan && left == right && self.scalar_of(left) == Scalar::F32 {
            let bits = self.bitcast(left, Scalar::U32);
            let magnitude = self.binary_with(Op::And, bits, i32::MAX.into());
            let test = if op == Op::NotEqual { Op::Greater } else { Op::LessEqual };
            return self.binary_with(test, magnitude, f32::INFINITY.to_bits().into());
        }
        let scalar = if fold::is_comparison(op) { Scalar::BOOL } else { self.scalar_of(left) };
        self.compute_scalar(Expression::Binary { op, left, right }, scalar)
    }

    /// `if condition { accept } else { reject }`, for scalars.
    pub fn select(&mut self, condition: Id, accept: Id, reject: Id) -> Id {
        self.compute(Expression::Select { condition, accept, reject }, self.type_of(accept))
    }

    /// A function whose result has the type of its first argument.
    pub fn math(&mut self, fun: Math, arguments: &[Id]) -> Id {
        self.math_of_type(fun, arguments, self.type_of(arguments[0]))
    }

    pub fn math_of_type(&mut self, fun: Math, arguments: &[Id], ty: TypeId) -> Id {
        let [arg1, arg2, arg3] = [1, 2, 3].map(|index| arguments.get(index).copied());
        self.compute(Expression::Math { fun, arg: arguments[0], arg1, arg2, arg3 }, ty)
    }

    /// WGSL's conversion, which differs from `as` only from floats to integers.
    pub fn convert(&mut self, expr: Id, target: Scalar) -> Id {
        if self.scalar_of(expr) == target {
            return expr;
        }
        self.compute_scalar(Expression::As { expr, target }, target)
    }

    /// The same bits as another type. An `f16`'s bits are the low half of a `u32`.
    pub fn bitcast(&mut self, expr: Id, target: Scalar) -> Id {
        // FXC fails on some masks of a negated float's bits.
        if let Expression::Unary { op: naga::UnaryOperator::Negate, expr: float } =
            *self.expression(expr)
            && (self.scalar_of(float), target) == (Scalar::F32, Scalar::U32)
        {
            let bits = self.bitcast(float, target);
            return self.binary_with(Op::ExclusiveOr, bits, 1 << 31);
        }
        let ty = self.scalar_type(target);
        self.compute(Expression::Bitcast { expr, ty }, ty)
    }

    /// Something simpler with the same value, or something that WGSL has, if a rule gives one.
    fn simplify(&mut self, expression: &Expression, ty: TypeId) -> Option<Id> {
        match *expression {
            Expression::Compose { ref components, .. } => {
                components.iter().all(|&part| self.is_zero(part)).then(|| self.zero(ty))
            }
            Expression::Access { base, index } => match self.as_integer(index) {
                Some(index) => Some(self.member(base, index.min(i32::MAX.into()) as u32)),
                None => self.is_zero(base).then(|| self.zero(ty)),
            },
            // A constant index past the end has already panicked, but would not validate.
            Expression::AccessIndex { base, index }
                if self.part_count(self.type_of(base)).is_some_and(|count| index >= count) =>
            {
                Some(self.member(base, 0))
            }
            Expression::AccessIndex { base, index } => match self.expression(base) {
                Expression::Compose { components, .. } => components.get(index as usize).copied(),
                _ => self.is_zero(base).then(|| self.zero(ty)),
            },
            Expression::Unary { op, expr } => match *self.expression(expr) {
                Expression::Unary { op: inner, expr } if inner == op => Some(expr),
                Expression::Binary { op, left, right } if self.values().is_integer(left) => {
                    Some(self.binary(negated(op)?, left, right))
                }
                _ => None,
            },
            Expression::Binary { op, left, right }
                if self.notes.fuses
                    && let Some(fused) = self.fuse(op, left, right) =>
            {
                Some(fused)
            }
            Expression::Binary { op, left, right } => match self.scalar_of(left).kind {
                ScalarKind::Bool => self.simplify_logic(op, left, right),
                ScalarKind::Float => self.simplify_floats(op, left, right),
                _ if fold::is_comparison(op) => self.simplify_comparison(op, left, right),
                _ => self.simplify_integers(op, left, right),
            },
            Expression::Select { condition, accept, reject } => {
                self.simplify_select(condition, accept, reject)
            }
            Expression::Math {
                fun: fun @ (Math::Min | Math::Max), arg, arg1: Some(other), ..
            } => {
                let ordered =
                    self.body.facts.ranges.compare(self.values(), Op::LessEqual, arg, other)?;
                Some(if ordered == (fun == Math::Min) { arg } else { other })
            }
            // There and back again between `u32` and `i32`.
            Expression::As { expr: there, target } => {
                let Expression::As { expr, .. } = *self.expression(there) else { return None };
                let are_words = self.interval(expr).and(self.interval(there)).is_some();
                (are_words && self.scalar_of(expr) == target).then_some(expr)
            }
            Expression::Bitcast { expr, .. } => self.simplify_bitcast(expr, self.scalar_in(ty)?),
            _ => None,
        }
    }

    fn simplify_floats(&mut self, op: Op, left: Id, right: Id) -> Option<Id> {
        match op {
            // SPIR-V's `!=` is false for NaN, and Rust's is true.
            Op::NotEqual => {
                let equal = self.binary(Op::Equal, left, right);
                Some(self.not(equal))
            }
            // WGSL refuses a constant zero divisor, and Mesa miscompiles one that it finds.
            Op::Divide | Op::Modulo
                if self.as_literal(right).and_then(fold::float) == Some(0.0) =>
            {
                let one = self.number(self.scalar_of(left), 1);
                let factor = self.binary(op, one, right);
                Some(self.binary(Op::Multiply, left, factor))
            }
            _ => None,
        }
    }

    fn simplify_logic(&mut self, op: Op, left: Id, right: Id) -> Option<Id> {
        let (known, other) = match (self.truth(left), self.truth(right)) {
            (Some(known), _) => (known, right),
            // A safeguard without its condition would have nothing to prove.
            (_, Some(false)) if matches!(self.expression(left), Expression::Override(_)) => {
                return None;
            }
            (_, Some(known)) => (known, left),
            _ => return (left == right && !fold::is_comparison(op)).then_some(left),
        };
        match (op, known) {
            (Op::LogicalAnd, false) | (Op::LogicalOr, true) => Some(self.bool(known)),
            (Op::Equal, false) | (Op::NotEqual, true) => Some(self.not(other)),
            _ => Some(other),
        }
    }

    fn simplify_comparison(&mut self, op: Op, left: Id, right: Id) -> Option<Id> {
        if let Some(truth) = self.body.facts.ranges.compare(self.values(), op, left, right) {
            return Some(self.bool(truth));
        }
        // An enum's tag that one condition chose is tested by that condition.
        let Expression::Select { condition, accept, reject } = *self.expression(left) else {
            return None;
        };
        self.as_literal(accept).and(self.as_literal(reject)).and(self.as_literal(right))?;
        let [accept, reject] = [accept, reject].map(|tag| self.binary(op, tag, right));
        Some(self.select(condition, accept, reject))
    }

    fn simplify_integers(&mut self, op: Op, left: Id, right: Id) -> Option<Id> {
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
                Expression::Binary { op: Op::Add, left: start, right: length } => {
                    (start == right).then_some(length)
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn simplify_select(&mut self, condition: Id, accept: Id, reject: Id) -> Option<Id> {
        if let Some(truth) = self.truth(condition).or((accept == reject).then_some(true)) {
            return Some(if truth { accept } else { reject });
        }
        Some(match (self.as_literal(accept), self.as_literal(reject)) {
            (Some(Literal::Bool(true)), _) => self.binary(Op::LogicalOr, condition, reject),
            (_, Some(Literal::Bool(false))) => self.binary(Op::LogicalAnd, condition, accept),
            (Some(Literal::Bool(false)), _) | (_, Some(Literal::Bool(true))) => {
                let opposite = self.not(condition);
                self.select(opposite, reject, accept)
            }
            _ => return None,
        })
    }

    /// WGSL casts bits only between types of one size, so an `f16` goes as half of a packed pair.
    fn simplify_bitcast(&mut self, value: Id, target: Scalar) -> Option<Id> {
        match *self.expression(value) {
            _ if self.scalar_of(value) == target => Some(value),
            Expression::Bitcast { expr, .. } if self.scalar_of(expr) == target => Some(expr),
            _ if self.scalar_of(value) == Scalar::F16 => {
                let (wide, zero) = (self.convert(value, Scalar::F32), self.number(Scalar::F32, 0));
                let ty = self.vector_type(VectorSize::Bi, Scalar::F32);
                let (pair, word) =
                    (self.compose(ty, vec![wide, zero]), self.scalar_type(Scalar::U32));
                Some(self.math_of_type(Math::Pack2x16float, &[pair], word))
            }
            _ if target == Scalar::F16 => {
                let ty = self.vector_type(VectorSize::Bi, Scalar::F32);
                let pair = self.math_of_type(Math::Unpack2x16float, &[value], ty);
                let wide = self.member(pair, 0);
                Some(self.convert(wide, Scalar::F16))
            }
            _ => None,
        }
    }
}
