//! Operations that the runtime's shaders call as functions, so that it can supply its own where a
//! driver's are harmful. Its files of routines define the same names.

use super::{Dialect, Writer};
use laneguard_interface::Choice;
use naga::{BinaryOperator as Op, Expression, MathFunction, Scalar};

/// An operation that the runtime can replace.
#[derive(Clone, Copy)]
pub enum Routine {
    Divide,
    Remainder,
    Sqrt,
    FromF32,
}

impl Routine {
    /// The routine for an expression that gives a 64-bit number. Most have none.
    pub fn computing(expression: &Expression, operand: Scalar) -> Option<Self> {
        use Expression::{As, Binary, Math};
        Some(match expression {
            Binary { op: Op::Divide, .. } => Self::Divide,
            Binary { op: Op::Modulo, .. } if operand != Scalar::F64 => Self::Remainder,
            Math { fun: MathFunction::Sqrt, .. } => Self::Sqrt,
            As { .. } if operand == Scalar::F32 => Self::FromF32,
            _ => return None,
        })
    }
}

impl Writer<'_> {
    /// The name to call a routine by, unless the operation is to be spelt out.
    pub(super) fn routine_name(&mut self, routine: Routine, result: Scalar) -> Option<String> {
        if matches!(self.dialect, Dialect::Browser) {
            return None;
        }
        let ty = self.scalar_name(result);
        let pair = format!("a: {ty}, b: {ty}");
        let (stem, parameters, value) = match routine {
            Routine::Divide => (format!("divide_{ty}"), pair, "a / b".into()),
            Routine::Remainder => (format!("remainder_{ty}"), pair, "a % b".into()),
            Routine::Sqrt => (format!("sqrt_{ty}"), format!("x: {ty}"), "sqrt(x)".into()),
            Routine::FromF32 => (format!("{ty}_from_f32"), "x: f32".into(), format!("{ty}(x)")),
        };
        let name = format!("laneguard_{stem}");
        let definition = format!("fn {name}({parameters}) -> {ty} {{ return {value}; }}");
        let choice =
            if result == Scalar::F64 { Choice::DoubleRoutines } else { Choice::IntegerRoutines };
        self.stubs.insert(definition, (choice, String::new()));
        Some(name)
    }
}
