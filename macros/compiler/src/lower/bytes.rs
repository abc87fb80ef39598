//! Reads `Pod` values from words: those of the argument block, or the bytes of another value.

use super::Lowerer;
use super::value::Value;
use crate::ir::{Id, Pointer, Step};
use crate::ty::Ty;
use naga::{BinaryOperator as Op, Scalar};

/// Gives the word that holds the byte at an offset.
pub type Words<'a, 'p> = dyn Fn(&mut Lowerer<'p>, u32) -> Id + 'a;

impl<'p> Lowerer<'p> {
    /// The member of the argument block that holds this byte.
    pub fn word_at(&mut self, offset: u32) -> Id {
        match self.builder.notes.arguments {
            Some(block) => {
                self.builder.load(&Pointer::global(block).then(Step::Member(offset / 4)))
            }
            None => self.builder.u32(0),
        }
    }

    /// Reads a `Pod` value, and moves `offset` past it.
    pub fn read_bytes(&mut self, words: &Words<'_, 'p>, ty: &Ty, offset: &mut u32) -> Value {
        let Some(scalar) = ty.scalar() else {
            let parts = self
                .part_types(ty)
                .iter()
                .map(|part| self.read_bytes(words, part, offset))
                .collect();
            *offset += 4 * u32::from(self.program.is_padded(ty));
            return self.assemble(parts, ty);
        };
        let size = scalar.bits() / 8;
        let start = std::mem::replace(offset, *offset + size);
        let bits = match size {
            8 => {
                let [low, high] = [0, 4].map(|half| {
                    let word = self.bytes_at(words, start + half, 4);
                    self.builder.convert(word, Scalar::U64)
                });
                let high = self.builder.binary_with(Op::ShiftLeft, high, 32);
                self.builder.binary(Op::InclusiveOr, low, high)
            }
            _ => self.bytes_at(words, start, size),
        };
        let value = self.builder.bitcast(bits, scalar.naga());
        Value::Leaf(self.wrap(value, scalar))
    }

    /// A word whose low `size` bytes are those at `offset`, which a packed struct may not align.
    fn bytes_at(&mut self, words: &Words<'_, 'p>, offset: u32, size: u32) -> Id {
        let (first, skipped) = (words(self, offset), i128::from(offset % 4 * 8));
        if skipped == 0 {
            return first;
        }
        let low = self.builder.binary_with(Op::ShiftRight, first, skipped);
        if offset % 4 + size <= 4 {
            return low;
        }
        let second = words(self, offset + 4);
        let high = self.builder.binary_with(Op::ShiftLeft, second, 32 - skipped);
        self.builder.binary(Op::InclusiveOr, low, high)
    }

    /// `bytemuck::cast`.
    pub fn transmute(&mut self, value: Value, from: &Ty, to: &Ty) -> Value {
        let sizes = [from, to].map(|ty| self.program.host_layout(ty).map(|layout| layout.size()));
        let why = match sizes {
            _ if [from, to].iter().any(|ty| self.program.has_atomics(ty)) => {
                "a type has atomics".into()
            }
            [Ok(a), Ok(b)] if a == b => {
                let mut words = vec![self.builder.u32(0); a.div_ceil(4) as usize];
                self.write_bytes(&mut words, &value, from, &mut 0);
                return self.read_bytes(&|_, offset| words[offset as usize / 4], to, &mut 0);
            }
            [Ok(a), Ok(b)] => format!("one has {a} bytes, and the other {b}"),
            [Err(why), _] | [_, Err(why)] => why,
        };
        let [from, to] = [from, to].map(|ty| self.program.describe(ty));
        self.refuse(format!("`{from}` cannot be cast to `{to}`: {why}"));
        Value::Undefined
    }

    /// The reverse of [`Self::read_bytes`], into words that start out as zero.
    fn write_bytes(&mut self, words: &mut [Id], value: &Value, ty: &Ty, offset: &mut u32) {
        let Some(scalar) = ty.scalar() else {
            for (index, part_ty) in self.part_types(ty).iter().enumerate() {
                let part = self.part(&super::Place::Value(value.clone()), ty, index);
                let part = self.load(&part, part_ty);
                for _ in 0..1 + usize::from(index == 2 && self.program.is_padded(ty)) {
                    self.write_bytes(words, &part, part_ty, offset);
                }
            }
            return;
        };
        let (id, size) = (self.pack(value, ty), scalar.bits() / 8);
        let builder = &mut self.builder;
        let bits = builder.bitcast(id, if size == 8 { Scalar::U64 } else { Scalar::U32 });
        let step = 1 << (*offset | size | 4).trailing_zeros();
        for first in (0..size).step_by(step as usize) {
            let low = builder.binary_with(Op::ShiftRight, bits, (8 * first).into());
            let low = builder.convert(low, Scalar::U32);
            let piece = builder.binary_with(Op::And, low, (1 << (8 * step)) - 1);
            let (word, shift) =
                (&mut words[(*offset + first) as usize / 4], (*offset + first) % 4 * 8);
            let placed = builder.binary_with(Op::ShiftLeft, piece, shift.into());
            *word = builder.binary(Op::InclusiveOr, *word, placed);
        }
        *offset += size;
    }
}
