//! The values that a kernel's parameters have inside it.

use super::Lowerer;
use super::value::{Place, Value};
use crate::interface::{
    APPEND_ITEMS, Access, HostLayout, Parameter, ParameterKind, Passing, Shape,
};
use crate::ir::{Global, Id, Pointer, Step};
use crate::ty::Ty;
use naga::BinaryOperator as Op;

impl Lowerer<'_> {
    /// The member of the argument block that holds this byte.
    fn word_at(&mut self, offset: u32) -> Id {
        let block: Option<Global> = self.builder.notes.arguments;
        match block {
            Some(block) => {
                self.builder.load(&Pointer::global(block).then(Step::Member(offset / 4)))
            }
            None => self.builder.u32(0),
        }
    }

    pub fn argument(&mut self, parameter: &Parameter, ty: &Ty) -> Value {
        match &parameter.kind {
            &ParameterKind::Value { offset, passing: Passing::Bytes, .. } => {
                self.read_argument(ty, &mut { offset })
            }
            &ParameterKind::Value { offset, passing, .. } => {
                let word = self.word_at(offset);
                Value::Leaf(if passing == Passing::Flag {
                    self.builder.binary_with(Op::NotEqual, word, 0)
                } else {
                    word
                })
            }
            &ParameterKind::Texture { global, size_offset, .. } => {
                let [width, height] = [0, 4]
                    .map(|offset| Place::Value(Value::Leaf(self.word_at(size_offset + offset))));
                Place::Fields(vec![Place::Memory(Pointer::global(global)), width, height]).borrow()
            }
            ParameterKind::Buffer(buffer) => {
                let (whole, start, length) = (
                    Pointer::global(buffer.global),
                    self.builder.u32(0),
                    self.word_at(buffer.length_offset),
                );
                if buffer.access == Access::Read {
                    self.read_only_contents.push(match buffer.shape {
                        Shape::Single => whole.then(Step::Element(start)),
                        _ => whole.clone(),
                    });
                }
                let slice =
                    |array| Place::Slice { array: Box::new(Place::Memory(array)), start, length };
                match buffer.shape {
                    Shape::Slice => slice(whole),
                    Shape::Single => Place::Memory(whole.then(Step::Element(start))),
                    Shape::Append => Place::Fields(vec![
                        Place::Memory(whole.then(Step::Member(0))),
                        slice(whole.then(Step::Member(APPEND_ITEMS))),
                    ]),
                }
                .borrow()
            }
        }
    }

    /// Reads a `Pod` value from the argument block, and moves `offset` past it.
    fn read_argument(&mut self, ty: &Ty, offset: &mut u32) -> Value {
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
