//! Shows the race detector the plain accesses to a packed buffer, by the byte.
//!
//! A mask that is known is announced for every byte. One that is computed picks a single field, so
//! its first byte is enough to meet any other access to that field.

use naga::{
    Arena, BinaryOperator as Binary, Expression, GlobalVariable, Handle, Literal,
    MathFunction as Math, TypeInner,
};

use super::value::{Pointer, Root, Scalar};
use super::{Lowerer, Result};
use crate::code::{Address, Op, Reg, Touch};
use crate::operation::{self, Num};

/// A register that holds a word of a packed buffer, perhaps shifted right.
#[derive(Clone, Copy)]
pub(super) struct Word {
    pub register: Reg,
    pub at: Address,
    pub shift: Option<Scalar>,
}

/// The bits of a loaded word that constant shifts and masks keep. With none of either, it is all.
fn kept_bits(expressions: &Arena<Expression>, word: Handle<Expression>) -> u32 {
    let uses = expressions.iter().filter_map(|(handle, expression)| match *expression {
        Expression::Binary { op: op @ (Binary::And | Binary::ShiftRight), left, right }
            if left == word =>
        {
            Some(match (op, &expressions[right]) {
                (Binary::And, &Expression::Literal(Literal::U32(mask))) => mask,
                (_, &Expression::Literal(Literal::U32(shift))) => {
                    kept_bits(expressions, handle).wrapping_shl(shift)
                }
                // `follow_packed` announces it, once the operand is computed.
                _ => 0,
            })
        }
        _ => None,
    });
    uses.reduce(|all, bits| all | bits).unwrap_or(u32::MAX)
}

impl Lowerer<'_> {
    pub(super) fn is_plain(&self, global: &GlobalVariable) -> bool {
        global.binding.is_some_and(|slot| slot.group == 0 && self.plain.contains(&slot.binding))
    }

    pub(super) fn is_atomic_words(&self, global: &GlobalVariable) -> bool {
        let types = &self.module.types;
        matches!(types[global.ty].inner, TypeInner::Array { base, .. } if matches!(types[base].inner, TypeInner::Atomic(_)))
    }

    /// The memory of `pointer`, if it names an atomic that stands for plain data.
    fn packed_word(&self, pointer: &Pointer) -> Option<usize> {
        let Root::Memory(memory) = pointer.root else { return None };
        (self.memories[memory].packed && !self.memories[memory].halves).then_some(memory)
    }

    /// Announces the plain read that the expression `load` makes, if it is of a packed word.
    pub(super) fn read_fields(
        &mut self,
        pointer: &Pointer,
        expressions: &Arena<Expression>,
        load: Handle<Expression>,
    ) -> Result<()> {
        match self.packed_word(pointer) {
            Some(_) => self.touch_bytes(pointer, kept_bits(expressions, load), Touch::Read),
            None => Ok(()),
        }
    }

    /// Announces the plain write that an `atomicAnd` on a packed word begins.
    pub(super) fn clear_fields(&mut self, pointer: &Pointer, kept: Scalar) -> Result<()> {
        let Some(memory) = self.packed_word(pointer) else { return Ok(()) };
        if let Some(kept) = self.known(kept.low()) {
            return self.touch_bytes(pointer, !kept, Touch::Write);
        }
        let at = self.address(memory, pointer.position)?;
        let mask = self.by_word(Binary::ExclusiveOr, kept, u32::MAX)?;
        self.touch_field(at, mask, Touch::Write)
    }

    /// Announces an access to each byte that `mask` covers, if `pointer` names a packed word.
    pub(super) fn touch_bytes(&mut self, pointer: &Pointer, mask: u32, kind: Touch) -> Result<()> {
        let Some(memory) = self.packed_word(pointer) else { return Ok(()) };
        let word = self.address(memory, pointer.position)?;
        let index = self.first_byte(word).low();
        for byte in (0..4).filter(|byte| mask >> (8 * byte) & 255 != 0) {
            let at = Address { memory, index, offset: word.offset * 4 + byte };
            self.emit(Op::Touch { at, kind, words: 0 });
        }
        Ok(())
    }

    /// Announces an access to the scalar or vector that starts at a half word.
    pub(super) fn touch_half(&mut self, memory: usize, half: Scalar, kind: Touch) {
        let (two, halves) = (self.word(2), self.word(u32::MAX / 2));
        let index = self.apply(operation::SCALE, Num::U32, &[half, two, halves]).low();
        self.emit(Op::Touch { at: Address { memory, index, offset: 0 }, kind, words: 0 });
    }

    /// The computed part of a word's address, in bytes.
    fn first_byte(&mut self, word: Address) -> Scalar {
        let (four, words) = (self.word(4), self.word(u32::MAX / 4));
        self.apply(operation::SCALE, Num::U32, &[Scalar::narrow(Num::U32, word.index), four, words])
    }

    /// Follows a packed word through `result = a operator b`, up to the mask that picks a field.
    pub(super) fn follow_packed(
        &mut self,
        operator: Binary,
        [a, b, result]: [Scalar; 3],
    ) -> Result<()> {
        let Some(&word) = self.packed_words.iter().rfind(|word| word.register == a.low()) else {
            return Ok(());
        };
        match (operator, word.shift) {
            (Binary::ShiftRight, None) => {
                self.packed_words.push(Word { register: result.low(), shift: Some(b), ..word });
            }
            (Binary::And, None) => self.touch_field(word.at, b, Touch::Read)?,
            (Binary::And, Some(shift)) => {
                let mask = self.binary(Binary::ShiftLeft, b, shift)?;
                self.touch_field(word.at, mask, Touch::Read)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Announces an access to the first byte that `mask` covers in a word.
    fn touch_field(&mut self, at: Address, mask: Scalar, kind: Touch) -> Result<()> {
        let zeros = self.math_operation(Math::CountTrailingZeros, Num::U32)?;
        let bit = self.apply(zeros, Num::U32, &[mask]);
        let byte = self.by_word(Binary::ShiftRight, bit, 3)?;
        let (one, four) = (self.word(1), self.word(4));
        // An empty mask gives byte 4, which becomes an address past any memory.
        let byte = self.apply(operation::SCALE, Num::U32, &[byte, one, four]);
        let first = self.first_byte(at);
        let index = self.apply(operation::OFFSET, Num::U32, &[first, byte]).low();
        let at = Address { index, offset: at.offset * 4, ..at };
        self.emit(Op::Touch { at, kind, words: 0 });
        Ok(())
    }
}
