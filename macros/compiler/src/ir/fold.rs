//! The constant folder: operations on literals, with Rust's results.
//!
//! WGSL evaluates an operation on literals while it parses, and refuses one that overflows. So
//! every such operation must be folded here first. `const` items and the proof that a loop ends
//! use this folder too. The simulator does not, so that comparing the two tests both.

use super::Id;
use half::f16;
use naga::{
    BinaryOperator as Op, Expression, Literal, MathFunction as Math, Scalar, UnaryOperator,
};

/// The value of an expression of type `ty`, if `known` has those of the operands that it needs.
pub fn expression(
    node: &Expression,
    ty: Option<Scalar>,
    known: impl Fn(Id) -> Option<Literal>,
) -> Option<Literal> {
    match *node {
        Expression::Unary { op, expr } => Some(unary(op, known(expr)?)),
        Expression::Binary { op, left, right } => Some(binary(op, known(left)?, known(right)?)),
        Expression::As { expr, target } => Some(convert(known(expr)?, target)),
        Expression::Bitcast { expr, .. } => Some(from_bits(ty?, bits(known(expr)?))),
        Expression::Select { condition, accept, reject } => {
            known(if known(condition)? == Literal::Bool(true) { accept } else { reject })
        }
        Expression::Math { fun, arg, arg1, arg2, .. } => {
            math(fun, known(arg)?, arg1.and_then(&known), arg2.and_then(&known))
        }
        _ => as_literal(node),
    }
}

pub fn as_literal(node: &Expression) -> Option<Literal> {
    if let Expression::Literal(literal) = *node { Some(literal) } else { None }
}

pub fn integer(literal: Literal) -> Option<i128> {
    match literal {
        Literal::U32(value) => Some(value.into()),
        Literal::I32(value) => Some(value.into()),
        Literal::U64(value) => Some(value.into()),
        Literal::I64(value) => Some(value.into()),
        Literal::Bool(value) => Some(value.into()),
        _ => None,
    }
}

pub fn float(literal: Literal) -> Option<f64> {
    match literal {
        Literal::F16(value) => Some(value.to_f64()),
        Literal::F32(value) => Some(value.into()),
        Literal::F64(value) => Some(value),
        _ => None,
    }
}

pub fn from_integer(scalar: Scalar, value: i128) -> Literal {
    match scalar {
        Scalar::BOOL => Literal::Bool(value != 0),
        Scalar::I32 => Literal::I32(value as i32),
        Scalar::U64 => Literal::U64(value as u64),
        Scalar::I64 => Literal::I64(value as i64),
        Scalar::F16 => Literal::F16(f16::from_f64(value as f64)),
        Scalar::F32 => Literal::F32(value as f32),
        Scalar::F64 => Literal::F64(value as f64),
        _ => Literal::U32(value as u32),
    }
}

/// `value as` the type, so rounded or saturated.
pub fn from_float(scalar: Scalar, value: f64) -> Literal {
    match scalar {
        Scalar::F16 => Literal::F16(f16::from_f64(value)),
        Scalar::F32 => Literal::F32(value as f32),
        Scalar::F64 => Literal::F64(value),
        Scalar::I32 => Literal::I32(value as i32),
        Scalar::U64 => Literal::U64(value as u64),
        Scalar::I64 => Literal::I64(value as i64),
        _ => Literal::U32(value as u32),
    }
}

pub fn bits(literal: Literal) -> u64 {
    match literal {
        Literal::F16(value) => value.to_bits().into(),
        Literal::F32(value) => value.to_bits().into(),
        Literal::F64(value) => value.to_bits(),
        Literal::I32(value) => value.cast_unsigned().into(),
        other => integer(other).unwrap_or(0) as u64,
    }
}

pub fn from_bits(scalar: Scalar, bits: u64) -> Literal {
    match scalar {
        Scalar::F16 => Literal::F16(f16::from_bits(bits as u16)),
        Scalar::F32 => Literal::F32(f32::from_bits(bits as u32)),
        Scalar::F64 => Literal::F64(f64::from_bits(bits)),
        _ => from_integer(scalar, bits.into()),
    }
}

pub fn convert(literal: Literal, target: Scalar) -> Literal {
    match float(literal) {
        Some(value) => from_float(target, value),
        None => from_integer(target, integer(literal).unwrap_or(0)),
    }
}

fn unary(op: UnaryOperator, literal: Literal) -> Literal {
    let scalar = literal.scalar();
    match (op, integer(literal)) {
        (UnaryOperator::Negate, Some(value)) => from_integer(scalar, -value),
        (UnaryOperator::BitwiseNot, Some(value)) => from_integer(scalar, !value),
        (UnaryOperator::LogicalNot, Some(value)) => Literal::Bool(value == 0),
        (_, None) => from_bits(scalar, bits(literal) ^ 1 << (8 * scalar.width - 1)),
    }
}

pub fn is_comparison(op: Op) -> bool {
    use Op::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
    matches!(op, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
}

fn compare<T: PartialOrd>(op: Op, a: T, b: T) -> Literal {
    Literal::Bool(match op {
        Op::Equal => a == b,
        Op::NotEqual => a != b,
        Op::Less => a < b,
        Op::LessEqual => a <= b,
        Op::Greater => a > b,
        _ => a >= b,
    })
}

pub(super) fn binary(op: Op, left: Literal, right: Literal) -> Literal {
    let scalar = left.scalar();
    if let (Some(a), Some(b)) = (float(left), float(right)) {
        // An f64 has enough digits that rounding twice gives the f32 result.
        let value = match op {
            Op::Add => a + b,
            Op::Subtract => a - b,
            Op::Multiply => a * b,
            Op::Divide => a / b,
            Op::Modulo => a % b,
            _ => return compare(op, a, b),
        };
        return from_float(scalar, value);
    }
    let (a, b) = (integer(left).unwrap_or(0), integer(right).unwrap_or(0));
    let value = match op {
        Op::Add => a + b,
        Op::Subtract => a - b,
        Op::Multiply => a.wrapping_mul(b),
        Op::Divide => a.checked_div(b).unwrap_or(0),
        Op::Modulo => a.checked_rem(b).unwrap_or(0),
        Op::And | Op::LogicalAnd => a & b,
        Op::InclusiveOr | Op::LogicalOr => a | b,
        Op::ExclusiveOr => a ^ b,
        Op::ShiftLeft => a << (b & 63),
        Op::ShiftRight => a >> (b & 63),
        _ => return compare(op, a, b),
    };
    from_integer(scalar, value)
}

fn math(function: Math, a: Literal, b: Option<Literal>, c: Option<Literal>) -> Option<Literal> {
    let scalar = a.scalar();
    if let Some(a) = integer(a) {
        let word = a as u32;
        let value = match function {
            Math::Abs => a.abs(),
            Math::Min => a.min(integer(b?)?),
            Math::Max => a.max(integer(b?)?),
            Math::CountOneBits => word.count_ones().into(),
            Math::CountLeadingZeros => word.leading_zeros().into(),
            Math::CountTrailingZeros => word.trailing_zeros().into(),
            Math::ReverseBits => word.reverse_bits().into(),
            _ => return None,
        };
        return Some(from_integer(scalar, value));
    }
    let a = float(a)?;
    let value = match function {
        Math::Abs => a.abs(),
        Math::Min => a.min(float(b?)?),
        Math::Max => a.max(float(b?)?),
        Math::Floor => a.floor(),
        Math::Ceil => a.ceil(),
        Math::Trunc => a.trunc(),
        Math::Round => a.round_ties_even(),
        Math::Sqrt => a.sqrt(),
        Math::InverseSqrt => a.sqrt().recip(),
        Math::Exp => a.exp(),
        Math::Exp2 => a.exp2(),
        Math::Log => a.ln(),
        Math::Log2 => a.log2(),
        Math::Pow => a.powf(float(b?)?),
        Math::Sin => a.sin(),
        Math::Cos => a.cos(),
        Math::Tan => a.tan(),
        Math::Asin => a.asin(),
        Math::Acos => a.acos(),
        Math::Atan => a.atan(),
        Math::Atan2 => a.atan2(float(b?)?),
        Math::Sinh => a.sinh(),
        Math::Cosh => a.cosh(),
        Math::Tanh => a.tanh(),
        Math::Asinh => a.asinh(),
        Math::Acosh => a.acosh(),
        Math::Atanh => a.atanh(),
        Math::Fma => a.mul_add(float(b?)?, float(c?)?),
        _ => return None,
    };
    Some(from_float(scalar, value))
}
