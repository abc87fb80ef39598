//! Finds the checks in a loop that one test of its range can replace.
//!
//! In `for e in start..end`, every `values[e]` is in bounds if `end <= values.len()`. The loop is
//! then built twice: without those checks for when the test passes, and as it was for when it fails.

use super::control::Control;
use super::plan::StatementId;
use crate::ir::rewrite::Rewrite;
use crate::ir::{Id, Marker, Role, Shader, walk};
use naga::{BinaryOperator as Op, Block, Expression, Scalar, Statement};

/// A longer body is not worth having twice.
const STATEMENT_LIMIT: usize = 200;

/// A check of `offset + counter < length`, where `counter < end`.
struct Bound {
    check: StatementId,
    offset: Option<Id>,
    length: Id,
}

pub struct Hoisting {
    end: Id,
    bounds: Vec<Bound>,
}

impl Hoisting {
    pub fn of(shader: &Shader, body: &Block) -> Option<Self> {
        let (expressions, mut size, mut first_inner) =
            (&shader.function().expressions, 0, usize::MAX);
        let mut is_innermost = true;
        walk::statements(body, &mut |statement| {
            size += 1;
            is_innermost &= !matches!(statement, Statement::Loop { .. });
            let made = if let Role::Evaluate(id) = walk::role(statement) {
                Some(id)
            } else {
                walk::result(statement)
            };
            first_inner = made.map_or(first_inner, |id| first_inner.min(id.index()));
        });
        let is_fixed = |id: Id| shader.is_invariant(id, first_inner);
        let as_range = |(position, statement): (usize, &Statement)| {
            let Role::Branch(condition, accept, _) = walk::role(statement) else { return None };
            let Expression::Binary { op: Op::GreaterEqual, left, right } = expressions[condition]
            else {
                return None;
            };
            let is_unsigned = shader.values[left.index()].scalar == Some(Scalar::U32);
            (is_unsigned && accept.last()?.is_terminator() && is_fixed(right))
                .then_some((position, left, right))
        };
        let (exit, counter, end) = body
            .iter()
            .enumerate()
            .find_map(as_range)
            .filter(|_| is_innermost && size <= STATEMENT_LIMIT)?;
        let as_bound = |statement: &Statement| {
            let (Marker::Check, &[holds, ..]) = shader.as_marker(statement)? else { return None };
            let Expression::Binary { op: Op::Less, left: index, right: length } =
                expressions[holds]
            else {
                return None;
            };
            let offset = match expressions[index] {
                _ if index == counter => None,
                Expression::Binary { op: Op::Add, left, right } if left == counter => Some(right),
                Expression::Binary { op: Op::Add, left, right } if right == counter => Some(left),
                _ => return None,
            };
            // What is made only of arguments is left to the launch, which costs no second loop.
            let is_from_memory =
                offset.into_iter().chain([end]).any(|id| !shader.is_invariant(id, 0));
            (is_from_memory && is_fixed(length) && offset.is_none_or(is_fixed)).then_some(Bound {
                check: StatementId::of(statement),
                offset,
                length,
            })
        };
        let mut bounds = Vec::new();
        walk::statements(&body[exit + 1..], &mut |statement| bounds.extend(as_bound(statement)));
        (!bounds.is_empty()).then_some(Self { end, bounds })
    }

    pub fn checks(&self) -> impl Iterator<Item = StatementId> {
        self.bounds.iter().map(|bound| bound.check)
    }

    /// Whether none of those checks can fail. It is built before the loop.
    pub fn test(&self, control: &mut Control<'_>) -> Id {
        let (end, mut all) = (control.value(self.end), control.builder().bool(true));
        for &Bound { offset, length, .. } in &self.bounds {
            let (offset, length, builder) =
                (offset.map(|id| control.value(id)), control.value(length), control.builder());
            let offset = offset.unwrap_or_else(|| builder.u32(0));
            let room = builder.binary(Op::Subtract, length, offset);
            for (less, greater) in [(offset, length), (end, room)] {
                let fits = builder.binary(Op::LessEqual, less, greater);
                all = builder.binary(Op::LogicalAnd, all, fits);
            }
        }
        all
    }
}
