//! Literals, including those that WGSL has no way to write.

use super::routines::Routine;
use super::{Dialect, Writer};
use crate::ir::{Fault, Id, TypeId, fold};
use crate::limits::WRITTEN_ELEMENTS;
use naga::{Expression, Literal, Scalar};

/// WGSL refuses a constant expression that is infinite or NaN, but does not look into functions.
const FLOAT_FROM_BITS: &str = "\
fn float_from_bits(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}";

/// Whether a literal is written as a constant expression.
pub fn is_constant(literal: Literal) -> bool {
    !matches!(literal, Literal::F32(value) if value.is_subnormal())
        && fold::float(literal).is_none_or(f64::is_finite)
}

impl Writer<'_> {
    /// A variable's initial value.
    pub(super) fn initializer(&mut self, id: Id) -> String {
        let expression = &self.shader.module.global_expressions[id];
        if let Expression::Literal(literal) = *expression {
            self.literal(literal)
        } else if let Expression::Compose { ty, ref components } = *expression {
            let parts: Vec<_> = components.iter().map(|&part| self.initializer(part)).collect();
            self.composite(ty, parts.len(), &parts.join(", "))
        } else if let Expression::ZeroValue(ty) = *expression {
            format!("{}()", self.type_name(ty))
        } else {
            self.refuse("an initial value that is not made of literals")
        }
    }

    pub(super) fn composite(&mut self, ty: TypeId, count: usize, parts: &str) -> String {
        if count > WRITTEN_ELEMENTS as usize && !matches!(self.dialect, Dialect::Naga) {
            let message = format!(
                "a shader cannot write out an array of {count} elements (the limit is \
                 {WRITTEN_ELEMENTS}); index the constant without copying it, or pass a buffer"
            );
            self.error.get_or_insert(Fault::refusal(self.span, message));
        }
        format!("{}({parts})", self.type_name(ty))
    }

    pub(super) fn literal(&mut self, literal: Literal) -> String {
        if let Some(emulated) = self.emulated_literal(literal) {
            return emulated;
        }
        self.scalar_name(literal.scalar());
        match literal {
            _ if !is_constant(literal) => self.opaque(literal),
            Literal::Bool(value) => value.to_string(),
            Literal::U32(value) if value > 1 << 24 => format!("{value:#x}u"),
            Literal::U32(value) => format!("{value}u"),
            Literal::U64(value) => format!("{value}lu"),
            Literal::I32(i32::MIN) => "i32(-2147483648)".into(),
            Literal::I32(value) => format!("{value}i"),
            Literal::I64(i64::MIN) => "i64(-9223372036854775807 - 1)".into(),
            Literal::I64(value) => format!("{value}li"),
            Literal::F16(value) => format!("{:?}h", value.to_f64()),
            Literal::F32(value) => {
                // Tint reads the digits as an `f64`, which must be in range and round to the value.
                let short = format!("{value:?}");
                match short.parse::<f64>() {
                    Ok(wide) if wide.abs() <= f32::MAX.into() && wide as f32 == value => {
                        short + "f"
                    }
                    _ => format!("{:?}f", f64::from(value)),
                }
            }
            Literal::F64(value) => format!("{value:?}lf"),
            Literal::U16(_)
            | Literal::I16(_)
            | Literal::AbstractInt(_)
            | Literal::AbstractFloat(_) => self.refuse("a literal of an unknown type"),
        }
    }

    /// A number that an `f32` holds exactly, hidden from WGSL's constant evaluation.
    pub(super) fn opaque(&mut self, literal: Literal) -> String {
        self.helpers.insert(FLOAT_FROM_BITS.into());
        let is_single = literal.scalar() == Scalar::F32;
        let single = if is_single { literal } else { fold::convert(literal, Scalar::F32) };
        let call = format!("float_from_bits({:#x}u)", fold::bits(single));
        match literal.scalar() {
            Scalar::F32 => call,
            Scalar::F64 if let Some(widen) = self.routine_name(Routine::FromF32, Scalar::F64) => {
                format!("{widen}({call})")
            }
            other => format!("{}({call})", self.scalar_name(other)),
        }
    }
}
