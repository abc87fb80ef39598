//! Operators and casts, with the results that Rust gives in a release build.

use super::value::{Place, Value};
use super::{Flow, Lowerer};
use crate::diagnostic::Extent;
use crate::infer::operator_names;
use crate::infer::tree::Expr;
use crate::ir::{Id, fold};
use crate::site::{Event, Piece, Text};
use crate::ty::{Head, Scalar, Ty};
use naga::{BinaryOperator as Op, MathFunction, UnaryOperator};

/// A place and its type.
pub type Operand = (Place, Ty);

impl Lowerer<'_> {
    /// Brings a narrow integer back into its range.
    pub fn wrap(&mut self, id: Id, scalar: Scalar) -> Id {
        let (low, high) = scalar.bounds();
        let in_range = self
            .builder
            .interval(id)
            .is_some_and(|known| low <= known.low.into() && i128::from(known.high) <= high);
        if !scalar.is_narrow() || in_range {
            return id;
        }
        if !scalar.is_signed() {
            return self.builder.binary_with(Op::And, id, high);
        }
        let spare = (32 - scalar.bits()).into();
        let raised = self.builder.binary_with(Op::ShiftLeft, id, spare);
        self.builder.binary_with(Op::ShiftRight, raised, spare)
    }

    /// What is behind any number of references.
    fn peel(&mut self, (mut place, mut ty): Operand) -> Operand {
        while ty.head() == Head::Ref {
            (place, ty) = (self.load(&place, &ty).referent(), ty.argument(0));
        }
        (place, ty)
    }

    fn operand(&mut self, expression: &Expr) -> Flow<Operand> {
        Ok((Place::Value(self.value(expression)?), self.resolve(&expression.ty)))
    }

    fn read_scalar(&mut self, (place, ty): &Operand) -> Option<(Id, Scalar)> {
        let scalar = ty.scalar()?;
        Some((self.load_packed(place, ty), scalar))
    }

    /// `-operand`, or with `BitwiseNot`, `!operand` of any type.
    pub fn unary(&mut self, op: UnaryOperator, operand: &Expr, at: Extent) -> Flow<Value> {
        let (operand, negates) = (self.operand(operand)?, op == UnaryOperator::Negate);
        self.at(at);
        let bare = self.peel(operand.clone());
        let Some((id, scalar)) = self.read_scalar(&bare) else {
            let (of_trait, method) = if negates { ("Neg", "neg") } else { ("Not", "not") };
            let as_written = self.program.implements(of_trait, vec![operand.1.clone()]);
            let operand = if as_written { operand } else { bare };
            let value = self.load(&operand.0, &operand.1);
            return self.call_trait(of_trait, method, vec![operand.1], vec![value]);
        };
        let result = match scalar {
            Scalar::Bool => self.builder.not(id),
            _ if negates && !scalar.is_signed() && !scalar.is_float() => {
                let zero = self.builder.number(scalar.naga(), 0);
                self.builder.binary(Op::Subtract, zero, id)
            }
            _ => self.builder.unary(op, id),
        };
        Ok(Value::Leaf(self.wrap(result, scalar)))
    }

    pub fn binary(&mut self, op: Op, left: &Expr, right: &Expr, at: Extent) -> Flow<Value> {
        if matches!(op, Op::LogicalAnd | Op::LogicalOr) {
            let first = self.scalar(left)?;
            self.at(left.extent);
            return self.short_circuit(op, first, |this| this.scalar(right)).map(Value::Leaf);
        }
        if fold::is_comparison(op) {
            let (left, right) = (self.comparand(left)?, self.comparand(right)?);
            self.at(at);
            return self.compare(op, left, right).map(Value::Leaf);
        }
        let (left, right) = (self.operand(left)?, self.operand(right)?);
        self.at(at);
        self.arithmetic(op, left, right)
    }

    /// Comparisons borrow their operands, which may be slices.
    fn comparand(&mut self, expression: &Expr) -> Flow<Operand> {
        match self.resolve(&expression.ty) {
            ty if ty.scalar().is_some() => self.operand(expression),
            ty => Ok((self.place(expression, false)?, ty)),
        }
    }

    pub fn compare(&mut self, op: Op, left: Operand, right: Operand) -> Flow<Id> {
        let (of_trait, method) = operator_names(op, false);
        let is_users = |ty: &Ty| self.program.mentions_own_type(ty);
        if is_users(&left.1) || is_users(&right.1) {
            let types = vec![left.1.clone(), right.1.clone()];
            if self.program.has_own_impl_for(of_trait, &types) {
                let arguments = vec![left.0.borrow(), right.0.borrow()];
                let result = self.call_trait(of_trait, method, types, arguments)?;
                return Ok(self.pack(&result, &Scalar::Bool.into()));
            } else if types.iter().all(|ty| ty.head() == Head::Ref) {
                let [left, right] = [left, right]
                    .map(|(place, ty)| (self.load(&place, &ty).referent(), ty.argument(0)));
                return self.compare(op, left, right);
            }
        }
        let (mut left, mut right) = (self.peel(left), self.peel(right));
        if let Some(((mut a, scalar), (mut b, _))) =
            self.read_scalar(&left).zip(self.read_scalar(&right))
        {
            if scalar == Scalar::Bool && !matches!(op, Op::Equal | Op::NotEqual) {
                [a, b] = [a, b].map(|truth| self.builder.convert(truth, naga::Scalar::U32));
            }
            return Ok(self.builder.binary(op, a, b));
        }
        if left.1.head() == Head::Slice || right.1.head() == Head::Slice {
            [left, right] = [left, right]
                .map(|(place, ty)| (self.as_slice(place, &ty), ty.argument(0).slice()));
        }
        let arguments = vec![left.0.borrow(), right.0.borrow()];
        let result = self.call_trait(of_trait, method, vec![left.1, right.1], arguments)?;
        Ok(self.pack(&result, &Scalar::Bool.into()))
    }

    fn arithmetic(&mut self, op: Op, left: Operand, right: Operand) -> Flow<Value> {
        let (bare_left, bare_right) = (self.peel(left.clone()), self.peel(right.clone()));
        if bare_left.1.scalar().is_some()
            && bare_right.1.scalar().is_some()
            && let Some((a, b)) = self.read_scalar(&bare_left).zip(self.read_scalar(&bare_right))
        {
            return self.scalar_arithmetic(op, a, b).map(Value::Leaf);
        }
        let (of_trait, method) = operator_names(op, false);
        let as_written = self.program.implements(of_trait, vec![left.1.clone(), right.1.clone()]);
        let (left, right) = if as_written { (left, right) } else { (bare_left, bare_right) };
        let arguments = vec![self.load(&left.0, &left.1), self.load(&right.0, &right.1)];
        self.call_trait(of_trait, method, vec![left.1, right.1], arguments)
    }

    fn scalar_arithmetic(
        &mut self,
        op: Op,
        (a, scalar): (Id, Scalar),
        (mut b, other): (Id, Scalar),
    ) -> Flow<Id> {
        if matches!(scalar, Scalar::Usize | Scalar::Isize) && self.evaluation.is_some() {
            self.refuse_overflow(op, a, b, scalar);
        }
        let op = match op {
            Op::And if scalar == Scalar::Bool => Op::LogicalAnd,
            Op::InclusiveOr if scalar == Scalar::Bool => Op::LogicalOr,
            Op::ExclusiveOr if scalar == Scalar::Bool => Op::NotEqual,
            Op::Modulo if scalar.is_float() => {
                let (types, arguments) = (vec![scalar.into()], [a, b].map(Value::Leaf).into());
                let remainder = self.call_library("float_remainder", types, arguments)?;
                return Ok(self.pack(&remainder, &scalar.into()));
            }
            Op::ShiftLeft | Op::ShiftRight => {
                let count = self.convert(b, other, Scalar::U32);
                b = self.builder.binary_with(Op::And, count, (scalar.bits() - 1).into());
                op
            }
            Op::Divide | Op::Modulo if scalar.is_integer() => {
                self.check_division(op, a, b, scalar);
                op
            }
            _ => op,
        };
        let result = self.builder.binary(op, a, b);
        Ok(self.wrap(result, scalar))
    }

    /// rustc has evaluated the same constant without an overflow, so one here is for want of bits.
    fn refuse_overflow(&self, op: Op, a: Id, b: Id, scalar: Scalar) {
        let exact =
            self.builder.as_integer(a).zip(self.builder.as_integer(b)).and_then(|(a, b)| {
                Some(match op {
                    Op::Add => a + b,
                    Op::Subtract => a - b,
                    Op::Multiply => a * b,
                    Op::ShiftLeft => a << b.clamp(0, 64),
                    Op::ShiftRight if b >= 32 => i128::MAX,
                    _ => return None,
                })
            });
        let (low, high) = scalar.bounds();
        // Shifting bits out at the top is no overflow on the host either.
        let is_mask = op == Op::ShiftLeft
            && self.builder.as_integer(a) == Some(high)
            && self.builder.as_integer(b) < Some(32);
        if !self.is_in_library()
            && !is_mask
            && exact.is_some_and(|value| value < low || value > high)
        {
            let name = scalar.name();
            self.refuse(format!(
                "`{name}` has 32 bits in a kernel, and this constant needs more; use `u64` or `i64`"
            ));
        }
    }

    fn check_division(&mut self, op: Op, a: Id, b: Id, scalar: Scalar) {
        let [by_zero, overflow] = match op {
            Op::Divide => ["attempt to divide by zero", "attempt to divide with overflow"],
            _ => [
                "attempt to calculate the remainder with a divisor of zero",
                "attempt to calculate the remainder with overflow",
            ],
        }
        .map(|text| Event::Panic(Text { pieces: vec![Piece::Fixed(text.into())], words: 0 }));
        let nonzero = self.builder.binary_with(Op::NotEqual, b, 0);
        self.check(nonzero, by_zero, &[]);
        if scalar.is_signed() {
            let above_minimum = self.builder.binary_with(Op::NotEqual, a, scalar.bounds().0);
            let keeps_sign = self.builder.binary_with(Op::NotEqual, b, -1);
            let fits = self.builder.binary(Op::LogicalOr, above_minimum, keeps_sign);
            self.check(fits, overflow, &[]);
        }
    }

    pub fn assign_with(&mut self, op: Op, target: &Expr, value: &Expr, at: Extent) -> Flow<Value> {
        let ty = self.resolve(&target.ty);
        let (right_ty, mut referent) = (self.resolve(&value.ty), self.resolve(&value.ty));
        while referent.head() == Head::Ref {
            referent = referent.argument(0);
        }
        if ty.scalar().is_some() && !matches!(referent.head(), Head::Adt(_)) {
            // Only between two numbers does Rust evaluate the right side first.
            let early =
                (right_ty.head() == Head::Ref).then(|| self.place(target, true)).transpose()?;
            let right = self.operand(value)?;
            let place = early.map_or_else(|| self.place(target, true), Ok)?;
            self.at(target.extent);
            let left = Place::Value(self.load(&place, &ty));
            self.at(at);
            let result = self.arithmetic(op, (left, ty.clone()), right)?;
            self.at(target.extent);
            self.store(&place, result, &ty);
            return Ok(Value::UNIT);
        }
        let (place, mut right) = (self.place(target, true)?, self.operand(value)?);
        self.at(at);
        let (of_trait, method) = operator_names(op, true);
        if !self.program.implements(of_trait, vec![ty.clone(), right.1.clone()]) {
            right = self.peel(right);
        }
        let arguments = vec![place.borrow(), self.load(&right.0, &right.1)];
        self.call_trait(of_trait, method, vec![ty, right.1], arguments)
    }

    pub fn cast(&mut self, operand: &Expr, target: &Ty, at: Extent) -> Flow<Value> {
        let (mut place, mut ty) = self.operand(operand)?;
        self.at(at);
        if self.program.adt_of(&ty).is_some_and(|adt| adt.is_enum) && ty != *target {
            (place, ty) = (place.field(0), self.program.composition(&ty).tag_type().into());
        }
        let operand = (place, ty);
        match (self.read_scalar(&operand), target.scalar()) {
            (Some((id, from)), Some(to)) => Ok(Value::Leaf(self.convert(id, from, to))),
            _ => {
                if operand.1 != *target {
                    self.ill_formed("this cast");
                }
                Ok(self.load(&operand.0, target))
            }
        }
    }

    /// `id as to`.
    pub fn convert(&mut self, id: Id, from: Scalar, to: Scalar) -> Id {
        if from.is_float() && to.is_integer() {
            return self.saturate(id, from, to);
        }
        // The width first, so that the source's sign decides how it extends.
        let resized = match from.is_integer() && to.is_integer() {
            true if from.naga() == naga::Scalar::I32 && to.naga().width == 8 => {
                self.extend_sign(id)
            }
            true => {
                self.builder.convert(id, naga::Scalar { width: to.naga().width, ..from.naga() })
            }
            false => id,
        };
        let converted = self.builder.convert(resized, to.naga());
        self.wrap(converted, to)
    }

    /// By shifts, since Mesa 22 gets the comparison of `i64(x)` with a constant wrong.
    fn extend_sign(&mut self, id: Id) -> Id {
        let builder = &mut self.builder;
        let word = builder.bitcast(id, naga::Scalar::U32);
        let wide = builder.convert(word, naga::Scalar::U64);
        let raised = builder.binary_with(Op::ShiftLeft, wide, 32);
        let signed = builder.bitcast(raised, naga::Scalar::I64);
        builder.binary_with(Op::ShiftRight, signed, 32)
    }

    /// WGSL stops at the last float below the maximum, and leaves NaN open. Rust does neither.
    fn saturate(&mut self, id: Id, from: Scalar, to: Scalar) -> Id {
        let builder = &mut self.builder;
        let x = if from == Scalar::F16 { builder.convert(id, naga::Scalar::F32) } else { id };
        let [low, high, zero] =
            [to.bounds().0, to.bounds().1, 0].map(|value| builder.number(to.naga(), value));
        let mut result = builder.convert(x, to.naga());
        if to.is_narrow() {
            result = builder.math(MathFunction::Max, &[result, low]);
            result = builder.math(MathFunction::Min, &[result, high]);
        } else {
            let too_large = builder.binary_with(Op::GreaterEqual, x, to.bounds().1 + 1);
            result = builder.select(too_large, high, result);
        }
        let is_nan = if from == Scalar::F64 {
            builder.binary(Op::NotEqual, x, x)
        } else {
            let bits = builder.bitcast(x, naga::Scalar::U32);
            let magnitude = builder.binary_with(Op::And, bits, i32::MAX.into());
            builder.binary_with(Op::Greater, magnitude, f32::INFINITY.to_bits().into())
        };
        builder.select(is_nan, zero, result)
    }
}
