//! Hides sums from the driver where their rounding error is the point.
//!
//! A driver may take `(a + b) - a` for `b`, which undoes a compensated sum. So where floats cancel
//! like that, each sum that is connected to them is multiplied by a one that the driver cannot see.
//! So is an integer that a loop adds up from its own counters: DXC replaces that loop by a formula
//! in 33 bits, which it then refuses. And so is an `f32` between two conversions, whose rounding
//! Mesa skips.

use super::{Dialect, Writer};
use crate::ir::{Id, TypeId, is_buffer_array, walk};
use naga::{
    BinaryOperator as Op, Expression, Function, MathFunction, Module, Scalar, ScalarKind,
    Statement, TypeInner, UnaryOperator,
};

/// By expression index, whether a value is to be hidden.
pub fn hidden(module: &Module, function: &Function, types: &[TypeId], used: &[bool]) -> Vec<bool> {
    let expressions = &function.expressions;
    let is_float = |id: Id| {
        matches!(
            module.types[types[id.index()]].inner,
            TypeInner::Scalar(Scalar { kind: ScalarKind::Float, .. })
        )
    };
    // The two terms of a sum, and whether the second is subtracted.
    let terms = |id: Id| match expressions[id] {
        Expression::Binary { op: op @ (Op::Add | Op::Subtract), left, right }
            if used[id.index()] && is_float(id) =>
        {
            Some((left, right, op == Op::Subtract))
        }
        _ => None,
    };
    let is_same = |a: Id, b: Id| {
        a == b
            || matches!((&expressions[a], &expressions[b]), (Expression::Load { pointer: p }, Expression::Load { pointer: q }) if p == q)
    };
    // Whether `sum` has `term` with the sign given.
    let has = |sum: Id, term: Id, negated: bool| {
        terms(sum).is_some_and(|(left, right, subtracts)| {
            (!negated && is_same(left, term)) || (negated == subtracts && is_same(right, term))
        })
    };
    let mut hidden = vec![false; expressions.len()];
    for (id, expression) in expressions.iter() {
        if let Some((left, right, subtracts)) = terms(id) {
            hidden[id.index()] = has(left, right, !subtracts) || has(right, left, !subtracts);
        } else if let Expression::Math {
            fun: MathFunction::Fma,
            arg: left,
            arg1: Some(right),
            arg2: Some(addend),
            ..
        } = *expression
            && let Expression::Unary { op: UnaryOperator::Negate, expr: product } =
                expressions[addend]
        {
            hidden[product.index()] |=
                expressions[product] == Expression::Binary { op: Op::Multiply, left, right };
        } else if let Expression::As { expr, .. } = *expression {
            hidden[expr.index()] |= matches!(expressions[expr], Expression::As { .. })
                && module.types[types[expr.index()]].inner == TypeInner::Scalar(Scalar::F32);
        }
    }
    let is_rounded = |id: Id| {
        terms(id).is_some()
            || matches!(expressions[id], Expression::Binary { op: Op::Multiply, .. })
    };
    let mut has_grown = hidden.contains(&true);
    while std::mem::take(&mut has_grown) {
        for (id, expression) in expressions.iter().filter(|&(id, _)| terms(id).is_some()) {
            let mut group = vec![id];
            walk::operands(expression, |operand| {
                group.extend(is_rounded(operand).then_some(operand))
            });
            if group.iter().any(|member| hidden[member.index()]) {
                group.iter().for_each(|member| {
                    has_grown |= !std::mem::replace(&mut hidden[member.index()], true)
                });
            }
        }
    }
    walk::statements(&function.body, &mut |statement| {
        let Statement::Loop { body, .. } = statement else { return };
        let stored = walk::stored_locals(function, body);
        let moving = |id: Id| match expressions[id] {
            Expression::Load { pointer } => {
                walk::as_local(function, pointer).filter(|it| stored.contains_key(it))
            }
            _ => None,
        };
        for (&local, &next) in &stored {
            let Some(Expression::Binary { op: Op::Add | Op::Subtract, left, right }) =
                next.map(|id| &expressions[id])
            else {
                continue;
            };
            for (own, term) in [(*left, *right), (*right, *left)] {
                hidden[term.index()] |= moving(own) == Some(local)
                    && !is_float(term)
                    && is_polynomial(function, term, &|id| moving(id).is_some(), POLYNOMIAL_DEPTH)
                        == Some(true);
            }
        }
    });
    hidden
}

const POLYNOMIAL_DEPTH: u32 = 6;

/// Whether a value has a variable that moves, or `None` if it is more than sums and products of
/// variables, constants and arguments.
fn is_polynomial(
    function: &Function,
    id: Id,
    moves: &dyn Fn(Id) -> bool,
    depth: u32,
) -> Option<bool> {
    let of = |part| is_polynomial(function, part, moves, depth.checked_sub(1)?);
    match function.expressions[id] {
        Expression::Binary {
            op: Op::Add | Op::Subtract | Op::Multiply | Op::ShiftLeft,
            left,
            right,
        } => Some(of(left)? | of(right)?),
        Expression::Bitcast { expr, .. } => of(expr),
        _ if moves(id) => Some(true),
        _ => {
            let (mut pending, mut is_fixed) = (vec![id], true);
            for _ in 0..POLYNOMIAL_DEPTH * POLYNOMIAL_DEPTH {
                let Some(part) = pending.pop() else { break };
                is_fixed &= !moves(part);
                walk::operands(&function.expressions[part], |operand| pending.push(operand));
            }
            is_fixed.then_some(false)
        }
    }
}

impl Writer<'_> {
    /// A count that is at least 1, which only the device knows. A kernel without one has no results.
    pub(super) fn unknown_count(&self) -> Option<String> {
        let module = &self.shader.module;
        self.text.globals.iter().find_map(|(&global, name)| {
            let ty = module.global_variables[global].ty;
            match &module.types[ty].inner {
                TypeInner::Struct { members, .. } => {
                    let last = members.last().filter(|last| is_buffer_array(module, last.ty))?;
                    Some(format!("arrayLength(&{name}.{})", last.name.as_ref()?))
                }
                TypeInner::Image { .. } => Some(format!("textureDimensions({name}).x")),
                _ => is_buffer_array(module, ty).then(|| format!("arrayLength(&{name})")),
            }
        })
    }

    /// The same number, as a value that the driver knows nothing about.
    pub(super) fn hide(&mut self, value: &str, scalar: Scalar) -> String {
        let Some(count) = self.unknown.clone().filter(|_| {
            !matches!(self.dialect, Dialect::Naga)
                && (scalar.width == 4 || scalar.kind == ScalarKind::Float)
        }) else {
            return format!("({value})");
        };
        let ty = self.scalar_name(scalar);
        let name = format!("laneguard_exactly_{ty}");
        self.helpers
            .insert(format!("fn {name}(x: {ty}) -> {ty} {{ return x * {ty}(min({count}, 1u)); }}"));
        format!("{name}({value})")
    }
}
