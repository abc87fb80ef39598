//! Finds out whether a closure is an operation that a subgroup has an instruction for.

use super::intrinsics::Call;
use super::value::Value;
use super::{Flow, Lowerer};
use crate::ir::{Builder, Id, Pointer, ranges};
use naga::{
    BinaryOperator as Op, CollectiveOperation, Expression, MathFunction, Scalar, SubgroupOperation,
};

impl Lowerer<'_> {
    /// What the call's closure does with each scalar of its value. `None` unless it combines each
    /// with its like in one of the subgroup's own ways, and does nothing else.
    pub fn subgroup_operations(&mut self, call: &Call) -> Flow<Option<Vec<SubgroupOperation>>> {
        let (ty, nest) = (call.first_type(), self.builder.begin_block());
        let mut scalars = [Vec::new(), Vec::new(), Vec::new()];
        let [a, b] = [0, 1].map(|side| {
            self.map_scalars(&call.argument(0), &ty, &mut |this, like| {
                let unknown = this.builder.add_local(None, this.builder.type_of(like));
                scalars[side].push(this.builder.load(&Pointer::local(unknown)));
                scalars[side][scalars[side].len() - 1]
            })
        });
        let result = self.call_value(&call.argument(1), &call.parameter(1), vec![a, b]);
        if let Ok(result) = &result {
            self.map_scalars(result, &ty, &mut |_, id| {
                scalars[2].push(id);
                id
            });
        }
        let is_pure = result.is_ok() && self.builder.has_only_computed();
        self.builder.discard(nest);
        let [a, b, results] = scalars;
        let each = a
            .into_iter()
            .zip(b)
            .zip(results)
            .map(|((a, b), result)| operation(&self.builder, result, [a, b]));
        Ok(each.collect::<Option<_>>().filter(|_| is_pure))
    }

    /// The call's value, combined over the subgroup by those operations.
    pub fn subgroup_reduce(&mut self, call: &Call) -> Flow<Value> {
        let mut operations = self.subgroup_operations(call)?.unwrap_or_default().into_iter();
        Ok(self.map_scalars(&call.argument(0), &call.first_type(), &mut |this, id| {
            operations.next().map_or(id, |op| this.collective(op, CollectiveOperation::Reduce, id))
        }))
    }
}

/// The float whose `is_nan` a condition is.
fn nan_tested(builder: &Builder, condition: Id) -> Option<Id> {
    let operand = |id: Id, wanted: Op, constant: u32| match *builder.expression(id) {
        Expression::Binary { op, left, right } => {
            (op == wanted && builder.as_integer(right) == Some(constant.into())).then_some(left)
        }
        _ => None,
    };
    let size = operand(condition, Op::Greater, f32::INFINITY.to_bits())?;
    let Expression::Bitcast { expr, .. } =
        *builder.expression(operand(size, Op::And, u32::MAX >> 1)?)
    else {
        return None;
    };
    Some(expr)
}

fn operation(builder: &Builder, result: Id, [a, b]: [Id; 2]) -> Option<SubgroupOperation> {
    let are_both = |x: Id, y: Id| [x, y] == [a, b] || [x, y] == [b, a];
    let scalar = builder.scalar_of(a);
    let mut core = result;
    if scalar == Scalar::F32 {
        // The library's `min` and `max` pass over a NaN by two selections, as the instructions do.
        let unless_nan = |id: Id| {
            let Expression::Select { condition, accept, reject } = *builder.expression(id) else {
                return None;
            };
            are_both(nan_tested(builder, condition)?, accept).then_some((accept, reject))
        };
        if let Some((first, rest)) = unless_nan(result)
            && let Some((second, inner)) = unless_nan(rest)
            && first != second
            && matches!(builder.expression(inner), Expression::Math { .. })
        {
            core = inner;
        }
    } else if ![Scalar::U32, Scalar::I32].contains(&scalar) {
        return None;
    }
    match *builder.expression(core) {
        Expression::Binary { op: Op::Add, left, right } if are_both(left, right) => {
            Some(SubgroupOperation::Add)
        }
        Expression::Math { fun, arg, arg1: Some(other), .. } if are_both(arg, other) => match fun {
            MathFunction::Min => Some(SubgroupOperation::Min),
            MathFunction::Max => Some(SubgroupOperation::Max),
            _ => None,
        },
        Expression::Select { condition, accept, reject }
            if are_both(accept, reject) && scalar != Scalar::F32 =>
        {
            let Expression::Binary { op, left, right } = *builder.expression(condition) else {
                return None;
            };
            let (less, _, truth) =
                ranges::as_less(op, left, right).filter(|_| are_both(left, right))?;
            Some(if (less == accept) == truth {
                SubgroupOperation::Min
            } else {
                SubgroupOperation::Max
            })
        }
        _ => None,
    }
}
