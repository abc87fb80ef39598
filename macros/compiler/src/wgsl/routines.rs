//! Operations that the runtime's shaders call as functions, so that it can supply its own where a
//! driver's are harmful. The runtime finds each by its name, on a line of its own.

use naga::{BinaryOperator as Op, Expression, MathFunction, Scalar};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Routine {
    DivideU64,
    DivideI64,
    RemainderU64,
    RemainderI64,
    U64FromF32,
    I64FromF32,
    DivideF64,
    SqrtF64,
    F64FromF32,
}

impl Routine {
    /// `operand` is the type of the expression's operands.
    pub fn computing(expression: &Expression, operand: Scalar) -> Option<Self> {
        Some(match (expression, operand) {
            (Expression::Binary { op: Op::Divide, .. }, Scalar::U64) => Self::DivideU64,
            (Expression::Binary { op: Op::Divide, .. }, Scalar::I64) => Self::DivideI64,
            (Expression::Binary { op: Op::Divide, .. }, Scalar::F64) => Self::DivideF64,
            (Expression::Binary { op: Op::Modulo, .. }, Scalar::U64) => Self::RemainderU64,
            (Expression::Binary { op: Op::Modulo, .. }, Scalar::I64) => Self::RemainderI64,
            (Expression::Math { fun: MathFunction::Sqrt, .. }, Scalar::F64) => Self::SqrtF64,
            (Expression::As { target: Scalar::U64, .. }, Scalar::F32) => Self::U64FromF32,
            (Expression::As { target: Scalar::I64, .. }, Scalar::F32) => Self::I64FromF32,
            (Expression::As { target: Scalar::F64, .. }, Scalar::F32) => Self::F64FromF32,
            _ => return None,
        })
    }

    pub fn name(self) -> String {
        format!("laneguard_{}", self.parts().0)
    }

    pub fn definition(self) -> String {
        format!("fn {}{}", self.name(), self.parts().1)
    }

    fn parts(self) -> (&'static str, &'static str) {
        match self {
            Self::DivideU64 => ("divide_u64", "(a: u64, b: u64) -> u64 { return a / b; }"),
            Self::DivideI64 => ("divide_i64", "(a: i64, b: i64) -> i64 { return a / b; }"),
            Self::RemainderU64 => ("remainder_u64", "(a: u64, b: u64) -> u64 { return a % b; }"),
            Self::RemainderI64 => ("remainder_i64", "(a: i64, b: i64) -> i64 { return a % b; }"),
            Self::U64FromF32 => ("u64_from_f32", "(x: f32) -> u64 { return u64(x); }"),
            Self::I64FromF32 => ("i64_from_f32", "(x: f32) -> i64 { return i64(x); }"),
            Self::DivideF64 => ("divide_f64", "(a: f64, b: f64) -> f64 { return a / b; }"),
            Self::SqrtF64 => ("sqrt_f64", "(x: f64) -> f64 { return sqrt(x); }"),
            Self::F64FromF32 => ("f64_from_f32", "(x: f32) -> f64 { return f64(x); }"),
        }
    }
}
