//! Cheaper ways to compute what Rust spells in several operations. They would hide the arithmetic
//! from the checker, so they are used only after it.

use super::{Builder, Id, Interval};
use naga::{BinaryOperator as Op, Expression, Literal, MathFunction as Math, Scalar};

/// How many terms of a sum are searched for the four of a dot product.
const TERM_LIMIT: usize = 8;

/// A value that is one byte of a word, extended with zeros or by its sign.
#[derive(Clone, Copy, PartialEq)]
struct Byte {
    word: Id,
    first_bit: u32,
    is_signed: bool,
}

impl Builder {
    pub(super) fn fuse(&mut self, op: Op, left: Id, right: Id) -> Option<Id> {
        match (op, self.expression(right)) {
            (Op::Divide, &Expression::Math { fun: Math::Sqrt, arg, .. }) => {
                (self.as_literal(left)? == Literal::F32(1.0))
                    .then(|| self.math(Math::InverseSqrt, &[arg]))
            }
            (Op::Add, _) => self.dot_product(left, right),
            (Op::Divide | Op::Modulo | Op::ShiftRight | Op::And, _) => self.split(op, left, right),
            _ => None,
        }
    }

    fn constant_operand(&self, id: Id) -> Option<(Op, Id, u32)> {
        let Expression::Binary { op, left, right } = *self.expression(id) else { return None };
        Some((op, left, self.as_integer(right)? as u32))
    }

    /// Takes a multiple of the divisor out of a quotient or a remainder. The copies of an unrolled
    /// loop then share one division, and their addresses are a constant apart.
    fn split(&mut self, op: Op, sum: Id, right: Id) -> Option<Id> {
        let (Op::Add, term, offset) = self.constant_operand(sum)? else { return None };
        let constant = u32::try_from(self.as_integer(right)?).ok()?;
        let divisor = match op {
            Op::ShiftRight => 1u32.checked_shl(constant)?,
            Op::And => constant.checked_add(1).filter(|it| it.is_power_of_two())?,
            _ => constant,
        };
        let is_exact = self.scalar_of(sum) == Scalar::U32
            && offset.checked_rem(divisor) == Some(0)
            && i128::from(self.interval(term)?.high) + i128::from(offset) <= u32::MAX.into();
        let part = is_exact.then(|| self.binary(op, term, right))?;
        let is_quotient = matches!(op, Op::Divide | Op::ShiftRight);
        Some(self.binary_with(
            Op::Add,
            part,
            if is_quotient { (offset / divisor).into() } else { 0 },
        ))
    }

    /// Looks through casts between `u32` and `i32`.
    fn uncast(&self, mut id: Id) -> Id {
        while let Expression::As { expr, .. } | Expression::Bitcast { expr, .. } =
            *self.expression(id)
            && self.interval(expr).is_some()
        {
            id = expr;
        }
        id
    }

    fn as_byte(&self, id: Id) -> Option<Byte> {
        let (range, mut word, mut first_bit) = (self.interval(id)?, self.uncast(id), 0);
        let is_signed = !Interval { low: 0, high: 255 }.contains(range);
        let extends_sign = self.scalar_of(word) == Scalar::I32
            && matches!(self.constant_operand(word), Some((Op::ShiftRight, _, 24)));
        while let Some((op, operand, constant)) = self.constant_operand(word) {
            first_bit = match op {
                Op::ShiftRight if constant <= 24 - first_bit => first_bit + constant,
                Op::ShiftLeft if constant <= first_bit => first_bit - constant,
                Op::And if constant >> first_bit & 255 == 255 => first_bit,
                _ => break,
            };
            word = self.uncast(operand);
        }
        (!is_signed || extends_sign).then_some(Byte { word, first_bit, is_signed })
    }

    /// The bytes that a term multiplies, if they are of one kind and at one place in their words.
    fn as_product(&self, term: Id) -> Option<[Byte; 2]> {
        let Expression::Binary { op: Op::Multiply, left, right } =
            *self.expression(self.uncast(term))
        else {
            return None;
        };
        let (a, b) = (self.as_byte(left)?, self.as_byte(right)?);
        (a == Byte { word: a.word, ..b }).then_some([a, b])
    }

    /// A sum whose last term completes the products of all four bytes of two words.
    fn dot_product(&mut self, left: Id, last: Id) -> Option<Id> {
        let (scalar, [a, b]) =
            (self.interval(last).and(self.values().scalar(last))?, self.as_product(last)?);
        let (mut terms, mut rest) = (vec![last], left);
        while let Expression::Binary { op: Op::Add, left, right } = *self.expression(rest)
            && terms.len() < TERM_LIMIT
        {
            terms.push(right);
            rest = left;
        }
        terms.push(rest);
        for first_bit in [0, 8, 16, 24] {
            let wanted = Some([a, b].map(|byte| Byte { first_bit, ..byte }));
            terms.remove(terms.iter().position(|&term| self.as_product(term) == wanted)?);
        }
        let (function, kind) = if a.is_signed {
            (Math::Dot4I8Packed, Scalar::I32)
        } else {
            (Math::Dot4U8Packed, Scalar::U32)
        };
        let (words, ty) =
            ([a, b].map(|byte| self.convert(byte.word, Scalar::U32)), self.scalar_type(kind));
        let product = self.math_of_type(function, &words, ty);
        let product = self.convert(product, scalar);
        terms.into_iter().rev().chain([product]).reduce(|sum, term| self.binary(Op::Add, sum, term))
    }
}
