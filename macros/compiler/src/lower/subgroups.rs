//! The operations of a subgroup.

use super::Lowerer;
use super::intrinsics::Call;
use super::value::Value;
use crate::ir::Id;
use naga::{
    BinaryOperator as Op, CollectiveOperation, Expression, GatherMode, Scalar, Statement,
    SubgroupOperation, VectorSize,
};

fn collective(name: &str) -> Option<(SubgroupOperation, CollectiveOperation)> {
    let operation = match name.strip_prefix("subgroup_")? {
        "inclusive_sum" => {
            return Some((SubgroupOperation::Add, CollectiveOperation::InclusiveScan));
        }
        "exclusive_sum" => {
            return Some((SubgroupOperation::Add, CollectiveOperation::ExclusiveScan));
        }
        "all" => SubgroupOperation::All,
        "any" => SubgroupOperation::Any,
        "sum" => SubgroupOperation::Add,
        "product" => SubgroupOperation::Mul,
        "min" => SubgroupOperation::Min,
        "max" => SubgroupOperation::Max,
        "and" => SubgroupOperation::And,
        "or" => SubgroupOperation::Or,
        "xor" => SubgroupOperation::Xor,
        _ => return None,
    };
    Some((operation, CollectiveOperation::Reduce))
}

impl Lowerer<'_> {
    pub fn subgroup_intrinsic(&mut self, name: &str, call: &Call) -> Option<Value> {
        if name == "ballot" {
            let (predicate, quad) =
                (Some(self.leaf(call, 0)), self.builder.vector_type(VectorSize::Quad, Scalar::U32));
            let result = self.builder.append(Expression::SubgroupBallotResult, quad);
            self.builder.push(Statement::SubgroupBallot { result, predicate });
            let words = (0..4).map(|lane| Value::Leaf(self.builder.member(result, lane))).collect();
            return Some(self.array(words, &call.result()));
        }
        if let Some((op, collective_op)) = collective(name) {
            let argument = self.leaf(call, 0);
            let result = self.subgroup_result(argument);
            self.builder.push(Statement::SubgroupCollectiveOperation {
                op,
                collective_op,
                argument,
                result,
            });
            return Some(Value::Leaf(self.wrap(result, call.result().scalar()?)));
        }
        let mode = match name {
            "broadcast_first" => GatherMode::BroadcastFirst,
            "shuffle" => GatherMode::Shuffle(self.leaf(call, 1)),
            "shuffle_up" => GatherMode::ShuffleUp(self.leaf(call, 1)),
            "shuffle_down" => GatherMode::ShuffleDown(self.leaf(call, 1)),
            "shuffle_xor" => GatherMode::ShuffleXor(self.leaf(call, 1)),
            _ => return None,
        };
        if !self.can_share(&call.result()) {
            return Some(Value::Undefined);
        }
        let mut gather = |this: &mut Self, id| this.gather(mode, id);
        Some(self.map_scalars(&call.argument(0), &call.result(), &mut gather))
    }

    /// Another lane's scalar. It travels in words, as some drivers crash on anything wider.
    fn gather(&mut self, mode: GatherMode, value: Id) -> Id {
        match self.builder.scalar_of(value) {
            Scalar::BOOL => {
                let word = self.builder.convert(value, Scalar::U32);
                let word = self.gather(mode, word);
                self.builder.binary_with(Op::NotEqual, word, 0)
            }
            wide @ Scalar { width: 8, .. } => {
                let bits = self.builder.bitcast(value, Scalar::U64);
                let [low, high] = [0, 32].map(|shift| {
                    let half = self.builder.binary_with(Op::ShiftRight, bits, shift);
                    let word = self.builder.convert(half, Scalar::U32);
                    let word = self.gather(mode, word);
                    let half = self.builder.convert(word, Scalar::U64);
                    self.builder.binary_with(Op::ShiftLeft, half, shift)
                });
                let bits = self.builder.binary(Op::InclusiveOr, low, high);
                self.builder.bitcast(bits, wide)
            }
            _ => {
                let result = self.subgroup_result(value);
                self.builder.push(Statement::SubgroupGather { mode, argument: value, result });
                result
            }
        }
    }

    fn subgroup_result(&mut self, argument: Id) -> Id {
        let ty = self.builder.type_of(argument);
        self.builder.append(Expression::SubgroupOperationResult { ty }, ty)
    }
}
