//! Shows the race detector the plain accesses that hide in atomics on a packed buffer.

use naga::{BinaryOperator as Binary, MathFunction as Math};

use super::value::Scalar;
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

impl Lowerer<'_> {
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
    pub(super) fn touch_field(&mut self, at: Address, mask: Scalar, kind: Touch) -> Result<()> {
        let zeros = self.math_operation(Math::CountTrailingZeros, Num::U32)?;
        let bit = self.apply(zeros, Num::U32, &[mask]);
        let byte = self.by_word(Binary::ShiftRight, bit, 3)?;
        let (one, four, words) = (self.word(1), self.word(4), self.word(u32::MAX / 4));
        // An empty mask gives byte 4, which becomes an address past any memory.
        let byte = self.apply(operation::SCALE, Num::U32, &[byte, one, four]);
        let word = Scalar::narrow(Num::U32, at.index);
        let first = self.apply(operation::SCALE, Num::U32, &[word, four, words]);
        let index = self.apply(operation::OFFSET, Num::U32, &[first, byte]).low();
        let at = Address { index, offset: at.offset * 4, ..at };
        self.emit(Op::Touch { at, kind, words: 0 });
        Ok(())
    }
}
