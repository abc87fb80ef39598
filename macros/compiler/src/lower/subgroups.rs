//! The operations of a subgroup.

use super::Lowerer;
use super::intrinsics::Call;
use super::value::Value;
use crate::ir::Id;
use naga::{
    BinaryOperator as Op, CollectiveOperation, Expression, GatherMode, Scalar, ScalarKind,
    Statement, SubgroupOperation, VectorSize,
};

impl Lowerer<'_> {
    pub fn ballot(&mut self, call: &Call) -> Value {
        let predicate = Some(self.leaf(call, 0));
        let quad = self.builder.vector_type(VectorSize::Quad, Scalar::U32);
        let result = self.builder.append(Expression::SubgroupBallotResult, quad);
        self.builder.push(Statement::SubgroupBallot { result, predicate });
        let words = (0..4).map(|lane| Value::Leaf(self.builder.member(result, lane))).collect();
        self.array(words, &call.result())
    }

    pub fn collective(
        &mut self,
        op: SubgroupOperation,
        collective_op: CollectiveOperation,
        argument: Id,
    ) -> Id {
        // DXC has these only for unsigned numbers.
        let is_bitwise =
            matches!(op, SubgroupOperation::And | SubgroupOperation::Or | SubgroupOperation::Xor);
        let scalar = self.builder.scalar_of(argument);
        if is_bitwise && scalar.kind == ScalarKind::Sint {
            let bits = self.builder.bitcast(argument, Scalar { kind: ScalarKind::Uint, ..scalar });
            let bits = self.collective(op, collective_op, bits);
            return self.builder.bitcast(bits, scalar);
        }
        let result = self.subgroup_result(argument);
        let statement =
            Statement::SubgroupCollectiveOperation { op, collective_op, argument, result };
        self.builder.push(statement);
        result
    }

    /// Another lane's value, of any type.
    pub fn gather(&mut self, mode: GatherMode, call: &Call) -> Value {
        if !self.can_share(&call.result()) {
            return Value::Undefined;
        }
        let mut gather = |this: &mut Self, id| this.gather_scalar(mode, id);
        self.map_scalars(&call.argument(0), &call.result(), &mut gather)
    }

    /// Another lane's scalar. It travels in words, as some drivers crash on anything wider.
    fn gather_scalar(&mut self, mode: GatherMode, value: Id) -> Id {
        match self.builder.scalar_of(value) {
            Scalar::BOOL => {
                let word = self.builder.convert(value, Scalar::U32);
                let word = self.gather_scalar(mode, word);
                self.builder.binary_with(Op::NotEqual, word, 0)
            }
            wide @ Scalar { width: 8, .. } => {
                let bits = self.builder.bitcast(value, Scalar::U64);
                let [low, high] = [0, 32].map(|shift| {
                    let half = self.builder.binary_with(Op::ShiftRight, bits, shift);
                    let word = self.builder.convert(half, Scalar::U32);
                    let word = self.gather_scalar(mode, word);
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
