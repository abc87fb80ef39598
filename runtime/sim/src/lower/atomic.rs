//! Atomic operations.

use naga::{AtomicFunction, BinaryOperator as Binary, MathFunction as Math};

use super::packed::Word;
use super::value::{Pointer, Root, Scalar};
use super::{Lowerer, Result};
use crate::code::{Address, Atomic, AtomicKind, Op, Touch};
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
}
