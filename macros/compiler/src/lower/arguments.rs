//! Reads values from the argument block.

use super::Lowerer;
use super::value::Value;
use crate::interface::HostLayout;
use crate::ir::{Id, Pointer, Step};
use crate::ty::Ty;
use naga::BinaryOperator as Op;

impl Lowerer<'_> {
    /// The member of the argument block that holds this byte.
    pub fn word_at(&mut self, offset: u32) -> Id {
        match self.builder.notes.arguments {
            Some(block) => {
                self.builder.load(&Pointer::global(block).then(Step::Member(offset / 4)))
            }
            None => self.builder.u32(0),
        }
    }

    /// Reads a `Pod` value from the argument block, and moves `offset` past it.
    pub fn read_argument(&mut self, ty: &Ty, offset: &mut u32) -> Value {
        let (Some(scalar), Ok(HostLayout::Scalar { size, .. })) =
            (ty.scalar(), self.program.host_layout(ty))
        else {
            let parts =
                self.part_types(ty).iter().map(|part| self.read_argument(part, offset)).collect();
            return self.assemble(parts, ty);
        };
        let start = std::mem::replace(offset, *offset + size);
        let bits = match size {
            4 if start.is_multiple_of(4) => self.word_at(start),
            8 => {
                let [low, high] = [0, 4].map(|half| {
                    let word = self.bytes_at(start + half, 4);
                    self.builder.convert(word, naga::Scalar::U64)
                });
                let high = self.builder.binary_with(Op::ShiftLeft, high, 32);
                self.builder.binary(Op::InclusiveOr, low, high)
            }
            _ => self.bytes_at(start, size),
        };
        let value = self.builder.bitcast(bits, scalar.naga());
        Value::Leaf(self.wrap(value, scalar))
    }

    /// A word whose low `size` bytes are those at `offset`, which a packed struct may not align.
    fn bytes_at(&mut self, offset: u32, size: u32) -> Id {
        let (first, skipped) = (self.word_at(offset), i128::from(offset % 4 * 8));
        let low = self.builder.binary_with(Op::ShiftRight, first, skipped);
        if offset % 4 + size <= 4 {
            return low;
        }
        let second = self.word_at(offset + 4);
        let high = self.builder.binary_with(Op::ShiftLeft, second, 32 - skipped);
        self.builder.binary(Op::InclusiveOr, low, high)
    }
}
