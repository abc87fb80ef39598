//! Atomics and subgroup operations.

use naga::{
    AtomicFunction, BinaryOperator as Binary, CollectiveOperation, Direction, GatherMode,
    MathFunction as Math, SubgroupOperation,
};

use super::packed::Word;
use super::value::{Pointer, Root, Scalar, Value};
use super::{Lowerer, Result};
use crate::code::{Address, Atomic, AtomicKind, Collective, Input, Op, Reg, Touch, ZERO};
use crate::operation::Num;

impl Lowerer<'_> {
    pub(super) fn atomic_kind(&self, function: AtomicFunction, num: Num) -> Result<AtomicKind> {
        Ok(AtomicKind::Update(match function {
            AtomicFunction::Exchange { compare: None } => return Ok(AtomicKind::Swap),
            AtomicFunction::Exchange { .. } => return Ok(AtomicKind::CompareExchange),
            AtomicFunction::Add => self.binary_operation(Binary::Add, num)?,
            AtomicFunction::Subtract => self.binary_operation(Binary::Subtract, num)?,
            AtomicFunction::And => self.binary_operation(Binary::And, num)?,
            AtomicFunction::InclusiveOr => self.binary_operation(Binary::InclusiveOr, num)?,
            AtomicFunction::ExclusiveOr => self.binary_operation(Binary::ExclusiveOr, num)?,
            AtomicFunction::Min => self.math_operation(Math::Min, num)?,
            AtomicFunction::Max => self.math_operation(Math::Max, num)?,
        }))
    }

    /// Returns the old value, and whether a compare-exchange succeeded.
    pub(super) fn atomic(
        &mut self,
        pointer: &Pointer,
        kind: AtomicKind,
        value: Scalar,
        expected: Scalar,
    ) -> Result<(Scalar, Scalar)> {
        let Root::Memory(memory) = pointer.root else {
            return Err(self.unsupported("atomics in a thread's own variables"));
        };
        let at = self.address(memory, pointer.position)?;
        let loads = matches!(kind, AtomicKind::Load);
        self.memories[memory].has_atomic_loads |= loads;
        let touch = if loads { Touch::AtomicRead } else { Touch::AtomicWrite };
        self.emit(Op::Touch { at, kind: touch, words: value.registers().len() as u32 });
        let results = self.atomic_at(at, kind, value, expected);
        if loads && self.memories[memory].packed {
            self.packed_words.push(Word { register: results.0.low(), at, shift: None });
        }
        Ok(results)
    }

    /// Announces the plain write that an `atomicAnd` on a packed buffer begins.
    pub(super) fn clear_field(&mut self, pointer: &Pointer, kept: Scalar) -> Result<()> {
        match pointer.root {
            Root::Memory(memory) if self.memories[memory].packed => {
                let at = self.address(memory, pointer.position)?;
                let mask = self.by_word(Binary::ExclusiveOr, kept, u32::MAX)?;
                self.touch_field(at, mask, Touch::Write)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn atomic_at(
        &mut self,
        at: Address,
        kind: AtomicKind,
        value: Scalar,
        expected: Scalar,
    ) -> (Scalar, Scalar) {
        let ((old, result), exchanged) = (self.temporary_pair(value.num), self.temporary());
        let (wide, value, expected) = (value.num.is_wide(), value.pair, expected.pair);
        self.emit(Op::Atomic(Atomic { at, kind, wide, value, expected, old, exchanged }));
        (result, Scalar::narrow(Num::Bool, exchanged))
    }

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
