//! 64-bit integers and `f16`, for devices that lack them.
//!
//! A 64-bit integer is a `vec2<u32>` with the low word first, which memory lays out alike. An `f16`
//! is an `f32` that is rounded after each operation; the memory pass has made its buffers words.

use super::Writer;
use super::statement::Body;
use crate::ir::{Id, fold, walk};
use naga::{
    BinaryOperator as Op, Expression, Literal, MathFunction, Scalar, ScalarKind, UnaryOperator,
};

const ROUTINES: &str = include_str!("emulation.wgsl");

/// What the text must do without.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Emulation {
    pub int64: bool,
    pub f16: bool,
}

fn is_wide(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::U64 | Scalar::I64)
}

impl Emulation {
    /// The type that stands for a scalar, if it is emulated.
    pub(super) fn stand_in(self, scalar: Scalar) -> Option<&'static str> {
        match scalar {
            Scalar::U64 | Scalar::I64 if self.int64 => Some("vec2<u32>"),
            Scalar::F16 if self.f16 => Some("f32"),
            _ => None,
        }
    }
}

impl Writer<'_> {
    pub(super) fn emulated_literal(&mut self, literal: Literal) -> Option<String> {
        self.emulation.stand_in(literal.scalar())?;
        let bits = fold::bits(literal);
        Some(match literal {
            Literal::F16(value) => self.literal(Literal::F32(value.to_f32())),
            _ => format!("vec2<u32>({}u, {}u)", bits as u32, bits >> 32),
        })
    }

    /// A call of a routine, which is then defined with those that it calls.
    fn routine(&mut self, name: &str, arguments: &str) -> String {
        let (name, mut definitions) = (format!("laneguard_{name}"), ROUTINES.split("\n\n"));
        let definition =
            definitions.find(|text| text.contains(&format!("fn {name}("))).unwrap_or_default();
        if self.helpers.insert(definition.trim_end().into()) {
            for called in
                definition.split("laneguard_").skip(2).filter_map(|text| text.split_once('('))
            {
                self.routine(called.0, "");
            }
        }
        format!("{name}({arguments})")
    }
}

impl Body<'_, '_> {
    pub(super) fn scalar_of(&self, id: Id) -> Option<Scalar> {
        self.writer.shader.module.types[*self.types.get(id.index())?].inner.scalar()
    }

    /// An operation on or to emulated 64-bit integers, unless WGSL's own does for pairs of words.
    pub(super) fn spell_wide(&mut self, id: Id) -> Option<String> {
        if !self.writer.emulation.int64 {
            return None;
        }
        let (expression, mut operands) = (&self.function.expressions[id], Vec::new());
        walk::operands(expression, |operand| operands.push(operand));
        let (to, from) = (self.scalar_of(id)?, self.scalar_of(*operands.first()?)?);
        if !(is_wide(to) || is_wide(from)) {
            return None;
        }
        let sign = if from.kind == ScalarKind::Sint { "i64" } else { "u64" };
        let (name, is_swapped, is_negated) = match *expression {
            Expression::As { expr, .. } => return Some(self.convert_wide(expr, from, to)),
            Expression::Bitcast { expr, .. } if is_wide(to) && is_wide(from) => {
                return Some(self.operand(expr));
            }
            Expression::Bitcast { .. } => {
                return Some(self.writer.refuse("no emulation of an `f64`'s bits"));
            }
            Expression::Unary { op: UnaryOperator::Negate, .. } => {
                ("negate_i64".into(), false, false)
            }
            Expression::Math { fun: MathFunction::Abs, .. } => ("abs_i64".into(), false, false),
            Expression::Math { fun: MathFunction::Min, .. } => {
                (format!("min_{sign}"), false, false)
            }
            Expression::Math { fun: MathFunction::Max, .. } => {
                (format!("max_{sign}"), false, false)
            }
            Expression::Math { .. } => {
                return Some(self.writer.refuse("no emulation of a function"));
            }
            Expression::Binary { op, .. } => match op {
                Op::Add => ("add_u64".into(), false, false),
                Op::Subtract => ("subtract_u64".into(), false, false),
                Op::Multiply => ("multiply_u64".into(), false, false),
                Op::ShiftLeft => ("shift_left_u64".into(), false, false),
                Op::ShiftRight => (format!("shift_right_{sign}"), false, false),
                Op::Divide => (format!("quotient_{sign}"), false, false),
                Op::Modulo => (format!("modulo_{sign}"), false, false),
                Op::Equal | Op::NotEqual => ("equal_u64".into(), false, op == Op::NotEqual),
                Op::Less | Op::GreaterEqual => (format!("less_{sign}"), false, op != Op::Less),
                Op::Greater | Op::LessEqual => (format!("less_{sign}"), true, op != Op::Greater),
                Op::And | Op::InclusiveOr | Op::ExclusiveOr | Op::LogicalAnd | Op::LogicalOr => {
                    return None;
                }
            },
            _ => return None,
        };
        if is_swapped {
            operands.reverse();
        }
        if from == Scalar::U64 && name == "abs_i64" {
            return Some(self.operand(operands[0]));
        }
        let arguments = self.list(&operands);
        let call = self.writer.routine(&name, &arguments);
        Some(if is_negated { format!("!{call}") } else { call })
    }

    fn convert_wide(&mut self, value: Id, from: Scalar, to: Scalar) -> String {
        let (value, target) = (self.operand(value), self.writer.scalar_name(to));
        let name = |scalar: Scalar| if scalar.kind == ScalarKind::Sint { "i64" } else { "u64" };
        match (from, to) {
            _ if is_wide(from) && is_wide(to) => value,
            (Scalar::F64, _) | (_, Scalar::F64) => {
                self.writer.refuse("no emulation of a conversion with `f64`")
            }
            (Scalar::F32 | Scalar::F16, _) => {
                self.writer.routine(&format!("f32_to_{}", name(to)), &format!("f32({value})"))
            }
            (_, Scalar::F32 | Scalar::F16) => format!(
                "{target}({})",
                self.writer.routine(&format!("{}_to_f32", name(from)), &value)
            ),
            (Scalar::I32, _) => self.writer.routine("i32_to_i64", &value),
            _ if is_wide(to) => format!("vec2<u32>(u32({value}), 0u)"),
            _ => format!("{target}({value}.x)"),
        }
    }

    /// A value as its type holds it, if that is an emulated `f16`.
    pub(super) fn rounded(&mut self, id: Id, text: String) -> String {
        let computes = matches!(
            self.function.expressions[id],
            Expression::Binary { .. }
                | Expression::Math { .. }
                | Expression::As { .. }
                | Expression::SubgroupOperationResult { .. }
        );
        match self.writer.emulation.f16 && computes && self.scalar_of(id) == Some(Scalar::F16) {
            true => self.writer.routine("round_to_f16", &text),
            false => text,
        }
    }
}
