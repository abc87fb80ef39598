//! WGSL's scalar operations, as functions on register words.
//!
//! The loops here and in `run` are `while` loops over slices because users' debug builds run them
//! unoptimised, where every iterator step is a call.

use half::f16;
use naga::{BinaryOperator as Binary, MathFunction as Math, ScalarKind, UnaryOperator as Unary};

/// A scalar type. A register holds an `f16` as the `f32` of the same value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Num {
    Bool,
    U32,
    I32,
    U64,
    I64,
    F16,
    F32,
    F64,
}

impl Num {
    pub fn of(scalar: naga::Scalar) -> Result<Self, String> {
        Ok(match (scalar.kind, scalar.width) {
            (ScalarKind::Bool, _) => Self::Bool,
            (ScalarKind::Uint, 4) => Self::U32,
            (ScalarKind::Sint, 4) => Self::I32,
            (ScalarKind::Uint, 8) => Self::U64,
            (ScalarKind::Sint, 8) => Self::I64,
            (ScalarKind::Float, 2) => Self::F16,
            (ScalarKind::Float, 4) => Self::F32,
            (ScalarKind::Float, 8) => Self::F64,
            (kind, width) => return Err(format!("{}-bit scalars of kind {kind:?}", width * 8)),
        })
    }

    pub fn is_wide(self) -> bool {
        matches!(self, Self::U64 | Self::I64 | Self::F64)
    }

    /// The register words that hold `value` in this type.
    pub fn bits(self, value: f64) -> u64 {
        match self {
            Self::F16 | Self::F32 => (value as f32).to_bits().into(),
            Self::F64 => value.to_bits(),
            Self::U64 | Self::I64 => value as i64 as u64,
            Self::Bool | Self::U32 | Self::I32 => (value as i64 as u32).into(),
        }
    }
}

/// What the simulator may assume about an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Integer addition.
    Add,
    /// Integer subtraction.
    Subtract,
    /// A comparison of unsigned integers.
    Compare,
    /// Anything else that gives a `bool`.
    Test,
    Other,
}

/// An operation on 32-bit words, for one thread and for many.
#[derive(Debug)]
pub(crate) struct Narrow {
    pub role: Role,
    pub one: fn(u32, u32, u32) -> u32,
    pub many: fn(&mut [u32], [&[u32]; 3]),
    /// For when only the first operand varies.
    pub many_by_one: fn(&mut [u32], &[u32], u32, u32),
}

pub(crate) type Wide = fn(u64, u64, u64) -> u64;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Operation {
    Narrow(&'static Narrow),
    Wide(Wide),
}

impl Operation {
    pub fn apply(self, a: u64, b: u64, c: u64) -> u64 {
        match self {
            Self::Narrow(narrow) => (narrow.one)(a as u32, b as u32, c as u32) as u64,
            Self::Wide(wide) => wide(a, b, c),
        }
    }
}

/// A Rust type that stands for a [`Num`].
trait Bits: Copy {
    fn decode(bits: u64) -> Self;
    fn encode(self) -> u64;
}

macro_rules! bits {
    ($($ty:ty: |$bits:ident| $decode:expr, |$value:ident| $encode:expr;)*) => {$(
        impl Bits for $ty {
            #[inline(always)]
            fn decode($bits: u64) -> Self {
                $decode
            }
            #[inline(always)]
            fn encode(self) -> u64 {
                let $value = self;
                $encode
            }
        }
    )*};
}

bits! {
    bool: |bits| bits != 0, |value| value as u64;
    u32: |bits| bits as u32, |value| value as u64;
    i32: |bits| bits as i32, |value| value as u32 as u64;
    u64: |bits| bits, |value| value;
    i64: |bits| bits as i64, |value| value as u64;
    f32: |bits| f32::from_bits(bits as u32), |value| value.to_bits() as u64;
    f64: |bits| f64::from_bits(bits), |value| value.to_bits();
}

macro_rules! narrow {
    ($ty:ty, $role:ident, |$($arg:ident),+| $body:expr) => {{
        #[inline(always)]
        fn one($($arg: u32),+) -> u32 {
            $(let $arg = <$ty>::decode($arg as u64);)+
            Bits::encode($body) as u32
        }
        const NARROW: Narrow = Narrow {
            role: Role::$role,
            one: |_a, _b, _c| call!(one, $($arg)+; _a, _b, _c),
            many: |to, [a, b, c]| {
                let count = to.len();
                assert!(a.len() == count && b.len() == count && c.len() == count);
                let mut i = 0;
                while i < count {
                    to[i] = call!(one, $($arg)+; a[i], b[i], c[i]);
                    i += 1;
                }
            },
            many_by_one: |to, a, _b, _c| {
                let count = to.len();
                assert!(a.len() == count);
                let mut i = 0;
                while i < count {
                    to[i] = call!(one, $($arg)+; a[i], _b, _c);
                    i += 1;
                }
            },
        };
        Operation::Narrow(&NARROW)
    }};
}

macro_rules! wide {
    ($ty:ty, $role:ident, |$($arg:ident),+| $body:expr) => {{
        fn one($($arg: u64),+) -> u64 {
            $(let $arg = <$ty>::decode($arg);)+
            Bits::encode($body)
        }
        Operation::Wide(|_a, _b, _c| call!(one, $($arg)+; _a, _b, _c))
    }};
}

/// Calls a function with as many of three operands as it has parameters.
macro_rules! call {
    ($f:ident, $x:ident; $a:expr, $b:expr, $c:expr) => {
        $f($a)
    };
    ($f:ident, $x:ident $y:ident; $a:expr, $b:expr, $c:expr) => {
        $f($a, $b)
    };
    ($f:ident, $x:ident $y:ident $z:ident; $a:expr, $b:expr, $c:expr) => {
        $f($a, $b, $c)
    };
}

/// `select(b, c, a)` on words: `b` if `a` is true.
pub(crate) const SELECT: Operation = narrow!(u32, Other, |a, b, c| if a != 0 { b } else { c });

/// Index `a` times stride `b`, or an address past any memory if `a` is not below `c`.
pub(crate) const SCALE: Operation =
    narrow!(u32, Other, |a, b, c| if a < c { a.wrapping_mul(b) } else { u32::MAX });

/// Adds addresses, so that one past any memory stays there.
pub(crate) const OFFSET: Operation = narrow!(u32, Other, |a, b| a.saturating_add(b));

/// A texture's side at a mip level.
pub(crate) const LEVEL_SIDE: Operation =
    narrow!(u32, Other, |a, b| a.checked_shr(b).unwrap_or(0).max(1));

pub(crate) const ROUND_TO_F16: Operation = narrow!(f32, Other, |a| f16::from_f32(a).to_f32());
pub(crate) const ENCODE_F16: Operation =
    narrow!(f32, Other, |a| u32::from(f16::from_f32(a).to_bits()));
pub(crate) const DECODE_F16: Operation = narrow!(u32, Other, |a| f16::from_bits(a as u16).to_f32());

/// The exponent that `frexp` gives for an `f64`.
pub(crate) const EXPONENT: Operation = wide!(f64, Other, |a| exponent(a));

fn exponent(value: f64) -> i32 {
    if value == 0.0 || !value.is_finite() {
        0
    } else if value.is_subnormal() {
        exponent(value * 2f64.powi(64)) - 64
    } else {
        (value.to_bits() >> 52 & 0x7ff) as i32 - 1022
    }
}

/// Picks the table for a type.
macro_rules! by_type {
    ($num:expr, $integer:ident, $float:ident, $bool:expr) => {
        match $num {
            Num::Bool => $bool,
            Num::U32 => $integer!(narrow, u32, Compare),
            Num::I32 => $integer!(narrow, i32, Test),
            Num::U64 => $integer!(wide, u64, Test),
            Num::I64 => $integer!(wide, i64, Test),
            Num::F16 | Num::F32 => $float!(narrow, f32),
            Num::F64 => $float!(wide, f64),
        }
    };
}

pub(crate) fn unary(operator: Unary, num: Num) -> Operation {
    macro_rules! integer {
        ($op:ident, $ty:ty, $order:ident) => {
            match operator {
                Unary::Negate => $op!($ty, Other, |a| a.wrapping_neg()),
                _ => $op!($ty, Other, |a| !a),
            }
        };
    }
    macro_rules! float {
        ($op:ident, $ty:ty) => {
            $op!($ty, Other, |a| -a)
        };
    }
    by_type!(num, integer, float, narrow!(u32, Test, |a| a ^ 1))
}

pub(crate) fn binary(operator: Binary, num: Num) -> Option<Operation> {
    macro_rules! comparison {
        ($op:ident, $ty:ty, $role:ident) => {
            match operator {
                Binary::Equal => $op!($ty, $role, |a, b| a == b),
                Binary::NotEqual => $op!($ty, $role, |a, b| a != b),
                Binary::Less => $op!($ty, $role, |a, b| a < b),
                Binary::LessEqual => $op!($ty, $role, |a, b| a <= b),
                Binary::Greater => $op!($ty, $role, |a, b| a > b),
                Binary::GreaterEqual => $op!($ty, $role, |a, b| a >= b),
                _ => return None,
            }
        };
    }
    macro_rules! integer {
        ($op:ident, $ty:ty, $order:ident) => {
            match operator {
                Binary::Add => $op!($ty, Add, |a, b| a.wrapping_add(b)),
                Binary::Subtract => $op!($ty, Subtract, |a, b| a.wrapping_sub(b)),
                Binary::Multiply => $op!($ty, Other, |a, b| a.wrapping_mul(b)),
                Binary::Divide => $op!($ty, Other, |a, b| a.checked_div(b).unwrap_or(a)),
                Binary::Modulo => $op!($ty, Other, |a, b| a.checked_rem(b).unwrap_or(0)),
                Binary::And => $op!($ty, Other, |a, b| a & b),
                Binary::InclusiveOr => $op!($ty, Other, |a, b| a | b),
                Binary::ExclusiveOr => $op!($ty, Other, |a, b| a ^ b),
                Binary::ShiftLeft => $op!($ty, Other, |a, b| a << (b & (<$ty>::BITS - 1) as $ty)),
                Binary::ShiftRight => $op!($ty, Other, |a, b| a >> (b & (<$ty>::BITS - 1) as $ty)),
                _ => comparison!($op, $ty, $order),
            }
        };
    }
    macro_rules! float {
        ($op:ident, $ty:ty) => {
            match operator {
                Binary::Add => $op!($ty, Other, |a, b| a + b),
                Binary::Subtract => $op!($ty, Other, |a, b| a - b),
                Binary::Multiply => $op!($ty, Other, |a, b| a * b),
                Binary::Divide => $op!($ty, Other, |a, b| a / b),
                Binary::Modulo => $op!($ty, Other, |a, b| a - b * (a / b).trunc()),
                _ => comparison!($op, $ty, Test),
            }
        };
    }
    Some(by_type!(
        num,
        integer,
        float,
        match operator {
            Binary::And | Binary::LogicalAnd => narrow!(u32, Test, |a, b| a & b),
            Binary::InclusiveOr | Binary::LogicalOr => narrow!(u32, Test, |a, b| a | b),
            Binary::ExclusiveOr | Binary::NotEqual => narrow!(u32, Test, |a, b| a ^ b),
            Binary::Equal => narrow!(u32, Test, |a, b| a ^ b ^ 1),
            _ => return None,
        }
    ))
}

/// The functions that work on each component alone, with operands and result of one type.
pub(crate) fn math(function: Math, num: Num) -> Option<Operation> {
    macro_rules! integer {
        ($op:ident, $ty:ty, $order:ident) => {{
            const SIGNED: bool = <$ty>::MIN != 0;
            const TOP: u32 = <$ty>::BITS - 1;
            const fn negative(a: $ty) -> bool {
                SIGNED && a >> TOP != 0
            }
            match function {
                Math::Abs => $op!($ty, Other, |a| if negative(a) { a.wrapping_neg() } else { a }),
                Math::Sign => $op!($ty, Other, |a| if negative(a) { !0 } else { a.min(1) }),
                Math::Min => $op!($ty, Other, |a, b| if b < a { b } else { a }),
                Math::Max => $op!($ty, Other, |a, b| if b > a { b } else { a }),
                Math::Clamp => $op!($ty, Other, |a, b, c| a.max(b).min(c)),
                Math::CountOneBits => $op!($ty, Other, |a| a.count_ones()),
                Math::CountLeadingZeros => $op!($ty, Other, |a| a.leading_zeros()),
                Math::CountTrailingZeros => $op!($ty, Other, |a| a.trailing_zeros()),
                Math::ReverseBits => $op!($ty, Other, |a| a.reverse_bits()),
                Math::FirstTrailingBit => {
                    $op!($ty, Other, |a| if a == 0 { !a } else { a.trailing_zeros() as $ty })
                }
                Math::FirstLeadingBit => $op!($ty, Other, |a| {
                    let a = if negative(a) { !a } else { a };
                    if a == 0 { !a } else { (TOP - a.leading_zeros()) as $ty }
                }),
                Math::ExtractBits => $op!($ty, Other, |a, offset, count| {
                    let offset = (offset as u32).min(TOP + 1);
                    let count = (count as u32).min(TOP + 1 - offset);
                    if count == 0 {
                        0
                    } else {
                        a << (TOP + 1 - offset - count) >> (TOP + 1 - count)
                    }
                }),
                _ => return None,
            }
        }};
    }
    macro_rules! float {
        ($op:ident, $ty:ty) => {
            match function {
                Math::Abs => $op!($ty, Other, |a| a.abs()),
                Math::Sign => $op!($ty, Other, |a| if a == 0.0 { a } else { a.signum() }),
                Math::Min => $op!($ty, Other, |a, b| a.min(b)),
                Math::Max => $op!($ty, Other, |a, b| a.max(b)),
                Math::Clamp => $op!($ty, Other, |a, b, c| a.max(b).min(c)),
                Math::Saturate => $op!($ty, Other, |a| if a > 0.0 { a.min(1.0) } else { 0.0 }),
                Math::Cos => $op!($ty, Other, |a| a.cos()),
                Math::Cosh => $op!($ty, Other, |a| a.cosh()),
                Math::Sin => $op!($ty, Other, |a| a.sin()),
                Math::Sinh => $op!($ty, Other, |a| a.sinh()),
                Math::Tan => $op!($ty, Other, |a| a.tan()),
                Math::Tanh => $op!($ty, Other, |a| a.tanh()),
                Math::Acos => $op!($ty, Other, |a| a.acos()),
                Math::Asin => $op!($ty, Other, |a| a.asin()),
                Math::Atan => $op!($ty, Other, |a| a.atan()),
                Math::Atan2 => $op!($ty, Other, |a, b| a.atan2(b)),
                Math::Asinh => $op!($ty, Other, |a| a.asinh()),
                Math::Acosh => $op!($ty, Other, |a| a.acosh()),
                Math::Atanh => $op!($ty, Other, |a| a.atanh()),
                Math::Radians => $op!($ty, Other, |a| a.to_radians()),
                Math::Degrees => $op!($ty, Other, |a| a.to_degrees()),
                Math::Ceil => $op!($ty, Other, |a| a.ceil()),
                Math::Floor => $op!($ty, Other, |a| a.floor()),
                Math::Round => $op!($ty, Other, |a| a.round_ties_even()),
                Math::Fract => $op!($ty, Other, |a| a - a.floor()),
                Math::Trunc => $op!($ty, Other, |a| a.trunc()),
                Math::Exp => $op!($ty, Other, |a| a.exp()),
                Math::Exp2 => $op!($ty, Other, |a| a.exp2()),
                Math::Log => $op!($ty, Other, |a| a.ln()),
                Math::Log2 => $op!($ty, Other, |a| a.log2()),
                Math::Pow => $op!($ty, Other, |a, b| a.powf(b)),
                Math::Sqrt => $op!($ty, Other, |a| a.sqrt()),
                Math::InverseSqrt => $op!($ty, Other, |a| 1.0 / a.sqrt()),
                Math::Fma => $op!($ty, Other, |a, b, c| a.mul_add(b, c)),
                Math::Mix => $op!($ty, Other, |a, b, c| a * (1.0 - c) + b * c),
                Math::Step => $op!($ty, Other, |edge, a| <$ty>::from(edge <= a)),
                Math::SmoothStep => $op!($ty, Other, |low, high, a| {
                    let t = ((a - low) / (high - low)).clamp(0.0, 1.0);
                    t * t * (3.0 - 2.0 * t)
                }),
                // Two factors, since 2^b alone may overflow where the product does not.
                Math::Ldexp => $op!($ty, Other, |a, b| {
                    let half = (b / 2.0).floor();
                    a * half.exp2() * (b - half).exp2()
                }),
                Math::QuantizeToF16 => ROUND_TO_F16,
                _ => return None,
            }
        };
    }
    Some(by_type!(num, integer, float, return None))
}

/// WGSL's conversion. A result of type `f16` is still to be rounded.
pub(crate) fn convert(from: Num, to: Num) -> Operation {
    macro_rules! integer {
        ($op:ident, $ty:ty, $order:ident) => {
            match to {
                Num::Bool => $op!($ty, Test, |a| a != 0),
                Num::U32 | Num::I32 => $op!($ty, Other, |a| a as u32),
                Num::U64 | Num::I64 => wide!($ty, Other, |a| a as i64),
                Num::F16 | Num::F32 => $op!($ty, Other, |a| a as f32),
                Num::F64 => wide!($ty, Other, |a| a as f64),
            }
        };
    }
    // The result is clamped to the integers that the float can hold.
    macro_rules! truncate {
        ($op:ident, $ty:ty, $to:ty) => {
            $op!($ty, Other, |a| {
                let top = <$to>::MAX as $ty;
                let rounded_up = <$ty>::MANTISSA_DIGITS < <$to>::BITS;
                (if rounded_up && a >= top { top.next_down() } else { a }) as $to
            })
        };
    }
    macro_rules! float {
        ($op:ident, $ty:ty) => {
            match to {
                Num::Bool => $op!($ty, Test, |a| a != 0.0),
                Num::U32 => truncate!($op, $ty, u32),
                Num::I32 => truncate!($op, $ty, i32),
                Num::U64 => truncate!(wide, $ty, u64),
                Num::I64 => truncate!(wide, $ty, i64),
                Num::F16 | Num::F32 => $op!($ty, Other, |a| a as f32),
                Num::F64 => wide!($ty, Other, |a| a as f64),
            }
        };
    }
    by_type!(from, integer, float, convert(Num::U32, to))
}
