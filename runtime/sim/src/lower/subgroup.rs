//! Subgroup operations.

use naga::{
    BinaryOperator as Binary, CollectiveOperation, Direction, GatherMode, MathFunction as Math,
    SubgroupOperation,
};

use super::value::{Scalar, Value};
use super::{Lowerer, Result};
use crate::code::{Collective, Input, Op, Reg, ZERO};
use crate::operation::Num;

impl Lowerer<'_> {
    fn subgroup(&mut self, collective: Collective, value: Scalar, source: Reg) -> Scalar {
        let (to, result) = self.temporary_pair(value.num);
        self.emit(Op::Subgroup { collective, to, value: value.pair, source });
        result
    }

    pub(super) fn subgroup_lane(&mut self) -> Result<Scalar> {
        let (index, size) = (self.input(Input::LocalIndex), self.input(Input::SubgroupSize));
        let mask = self.by_word(Binary::Subtract, size, 1)?;
        self.binary(Binary::And, index, mask)
    }

    pub(super) fn ballot(&mut self, predicate: Scalar) -> Value {
        let predicate = predicate.cast(Num::U32);
        (0..4).map(|word| self.subgroup(Collective::Ballot(word), predicate, ZERO)).collect()
    }

    /// `operand` is the mode's own argument, if it has one.
    pub(super) fn gather(
        &mut self,
        mode: GatherMode,
        value: &Value,
        operand: Scalar,
    ) -> Result<Value> {
        let (lane, operand) = (self.subgroup_lane()?, operand.cast(Num::U32));
        let source = match mode {
            GatherMode::BroadcastFirst => {
                return value.map(|x| Ok(self.subgroup(Collective::BroadcastFirst, x, ZERO)));
            }
            GatherMode::Broadcast(_) | GatherMode::Shuffle(_) => operand,
            GatherMode::ShuffleDown(_) => self.binary(Binary::Add, lane, operand)?,
            GatherMode::ShuffleUp(_) => self.binary(Binary::Subtract, lane, operand)?,
            GatherMode::ShuffleXor(_) => self.binary(Binary::ExclusiveOr, lane, operand)?,
            GatherMode::QuadBroadcast(_) => {
                let quad = self.by_word(Binary::And, lane, !3)?;
                self.binary(Binary::Add, quad, operand)?
            }
            GatherMode::QuadSwap(Direction::X) => self.by_word(Binary::ExclusiveOr, lane, 1)?,
            GatherMode::QuadSwap(Direction::Y) => self.by_word(Binary::ExclusiveOr, lane, 2)?,
            GatherMode::QuadSwap(_) => self.by_word(Binary::ExclusiveOr, lane, 3)?,
        };
        value.map(|x| Ok(self.subgroup(Collective::Shuffle, x, source.low())))
    }

    pub(super) fn combine(
        &mut self,
        operation: SubgroupOperation,
        form: CollectiveOperation,
        value: &Value,
    ) -> Result<Value> {
        use SubgroupOperation::*;
        value.map(|x| {
            let function = match operation {
                All | And => self.binary_operation(Binary::And, x.num)?,
                Any | Or => self.binary_operation(Binary::InclusiveOr, x.num)?,
                Xor => self.binary_operation(Binary::ExclusiveOr, x.num)?,
                Add => self.binary_operation(Binary::Add, x.num)?,
                Mul => self.binary_operation(Binary::Multiply, x.num)?,
                Min => self.math_operation(Math::Min, x.num)?,
                Max => self.math_operation(Math::Max, x.num)?,
            };
            let collective = match form {
                CollectiveOperation::Reduce => Collective::Reduce(function),
                CollectiveOperation::InclusiveScan => Collective::InclusiveScan(function),
                // WGSL scans only sums and products.
                CollectiveOperation::ExclusiveScan => {
                    Collective::ExclusiveScan(function, x.num.bits((operation == Mul).into()))
                }
            };
            let result = self.subgroup(collective, x, ZERO);
            // Going through `f32` rounds a sum of `f16`.
            Ok(if x.num == Num::F16 { self.convert(result.cast(Num::F32), x.num) } else { result })
        })
    }
}
