//! Buffers whose elements WGSL cannot lay out as the host does, as arrays of words.

use crate::interface::{APPEND_ITEMS, Buffer, HostLayout, Shape};
use crate::ir::{Builder, Id, Pointer, Step, TypeId, has_leaf};
use crate::wgsl::Emulation;
use naga::{
    AtomicFunction, BinaryOperator as Op, Module, Scalar, ScalarKind, TypeInner, UnaryOperator,
};

/// Whether WGSL puts every scalar of a buffer where the host does.
pub fn is_native_buffer(module: &Module, buffer: &Buffer, emulation: Emulation) -> bool {
    let mut array = module.global_variables[buffer.global].ty;
    if emulation.f16 && has_leaf(module, array, &|leaf| leaf.scalar() == Some(Scalar::F16)) {
        return false;
    }
    if let TypeInner::Struct { members, .. } = &module.types[array].inner {
        array = members.get(APPEND_ITEMS as usize).map_or(array, |items| items.ty);
    }
    // Only a buffer that was laid out so has been given vectors.
    has_leaf(module, array, &|leaf| matches!(leaf, TypeInner::Vector { .. }))
        || is_native(module, array, &HostLayout::Array(Box::new(buffer.element.clone()), 1))
}

fn is_native(module: &Module, ty: TypeId, layout: &HostLayout) -> bool {
    match (&module.types[ty].inner, layout) {
        (TypeInner::Array { base, stride, .. }, HostLayout::Array(element, _)) => {
            *stride == element.size() && is_native(module, *base, element)
        }
        (TypeInner::Struct { members, .. }, HostLayout::Struct(fields)) => {
            let mut end = 0;
            members.iter().zip(fields).all(|(member, field)| {
                let offset =
                    std::mem::replace(&mut end, member.offset.saturating_add(field.size()));
                member.offset == offset && is_native(module, member.ty, field)
            })
        }
        (other, _) => other.try_size(module.to_ctx()) == Some(layout.size()),
    }
}

/// How many steps of a path lead to a buffer's array of elements, if the path goes there.
pub fn array_depth(buffer: &Buffer, path: &[Step]) -> Option<usize> {
    match buffer.shape {
        Shape::Append => (path.first() == Some(&Step::Member(APPEND_ITEMS))).then_some(1),
        _ => Some(0),
    }
}

/// A part of an element of such a buffer, at a byte address that is a constant plus run-time terms.
pub struct PackedPlace<'a> {
    /// The array of words.
    array: Pointer,
    /// Run-time indices with their strides in bytes.
    terms: Vec<(Id, u32)>,
    offset: u32,
    layout: &'a HostLayout,
}

/// What is stored in one word of a buffer.
struct WordStore {
    index: Id,
    /// Which of its bits are stored.
    mask: Id,
    bits: Id,
}

/// Up to four bytes of a scalar, which lie in one word.
struct WordPart {
    offset: u32,
    size: u32,
}

fn part(layout: &HostLayout, index: u32) -> Option<(u32, &HostLayout)> {
    match layout {
        HostLayout::Array(element, _) => Some((element.size().wrapping_mul(index), element)),
        HostLayout::Struct(fields) => {
            let (before, rest) = fields.split_at_checked(index as usize)?;
            Some((before.iter().map(HostLayout::size).sum(), rest.first()?))
        }
        HostLayout::Scalar { .. } => None,
    }
}

fn mask(bytes: u32) -> i128 {
    (1 << (8 * bytes)) - 1
}

impl<'a> PackedPlace<'a> {
    /// `None` for the header of an append buffer.
    pub fn of(buffer: &'a Buffer, pointer: &Pointer) -> Option<Self> {
        let (to_array, steps) = pointer.path.split_at(array_depth(buffer, &pointer.path)?);
        let array = Pointer { root: pointer.root, path: to_array.to_vec() };
        let mut place = Self { array, terms: Vec::new(), offset: 0, layout: &buffer.element };
        let (&first, steps) = steps.split_first()?;
        place.advance(first, buffer.element.size());
        for &step in steps {
            let index = if let Step::Member(index) = step { index } else { 0 };
            let (offset, layout) = part(place.layout, index)?;
            match step {
                Step::Member(_) => place.offset = place.offset.wrapping_add(offset),
                Step::Element(_) => place.advance(step, layout.size()),
            }
            place.layout = layout;
        }
        Some(place)
    }

    fn advance(&mut self, step: Step, stride: u32) {
        match step {
            Step::Member(index) => {
                self.offset = self.offset.wrapping_add(index.wrapping_mul(stride))
            }
            Step::Element(index) => self.terms.push((index, stride)),
        }
    }

    /// The power of two, up to four, that divides the run-time part of the address.
    fn alignment(&self) -> u32 {
        1 << self.terms.iter().fold(4, |all, &(_, stride)| all | stride).trailing_zeros()
    }

    pub fn is_whole_words(&self) -> bool {
        (self.alignment() | self.offset | self.layout.size()).is_multiple_of(4)
    }

    /// The run-time part of the address, in units of `unit` bytes, plus a constant.
    fn sum(&self, builder: &mut Builder, unit: u32, constant: u32) -> Id {
        let mut sum = builder.u32(0);
        for &(index, stride) in &self.terms {
            let index = builder.index_of(Step::Element(index));
            let term = builder.binary_with(Op::Multiply, index, (stride / unit).into());
            sum = builder.binary(Op::Add, sum, term);
        }
        builder.binary_with(Op::Add, sum, constant.into())
    }

    /// The word that holds the byte at `offset`, and the byte's first bit in it.
    fn locate(&self, builder: &mut Builder, offset: u32) -> (Id, Id) {
        if self.alignment() == 4 {
            return (self.sum(builder, 4, offset / 4), builder.u32(offset % 4 * 8));
        }
        let byte = self.sum(builder, 1, offset);
        let within = builder.binary_with(Op::And, byte, 3);
        (
            builder.binary_with(Op::ShiftRight, byte, 2),
            builder.binary_with(Op::ShiftLeft, within, 3),
        )
    }

    /// The word of an atomic.
    pub fn cell(&self, builder: &mut Builder) -> Pointer {
        self.array.then(Step::Element(self.locate(builder, self.offset).0))
    }

    fn pieces(&self, offset: u32, size: u32) -> impl Iterator<Item = WordPart> + use<> {
        let step = 1 << (self.alignment() | offset | size).trailing_zeros();
        (0..size / step).map(move |index| WordPart { offset: index * step, size: step })
    }

    pub fn load(&self, builder: &mut Builder, ty: TypeId) -> Id {
        self.load_part(builder, ty, self.layout, self.offset, &mut None)
    }

    /// `last` is the word that was loaded last, after its index.
    fn load_part(
        &self,
        builder: &mut Builder,
        ty: TypeId,
        layout: &HostLayout,
        offset: u32,
        last: &mut Option<(Id, Id)>,
    ) -> Id {
        let &HostLayout::Scalar { scalar, size } = layout else {
            let parts = (0..builder.part_count(ty).unwrap_or(0)).map(|index| {
                let ty = builder.part_type(ty, index);
                match part(layout, index).filter(|_| layout.size() > 0) {
                    Some((at, inner)) => {
                        self.load_part(builder, ty, inner, offset.wrapping_add(at), last)
                    }
                    None => builder.zero(ty),
                }
            });
            let parts = parts.collect();
            return builder.compose(ty, parts);
        };
        let unsigned = if size == 8 { Scalar::U64 } else { Scalar::U32 };
        let mut bits = builder.number(unsigned, 0);
        for piece in self.pieces(offset, size) {
            let (index, shift) = self.locate(builder, offset.wrapping_add(piece.offset));
            let word = match *last {
                Some((loaded, word)) if loaded == index => word,
                _ => builder.load(&self.array.then(Step::Element(index))),
            };
            *last = Some((index, word));
            let low = builder.binary(Op::ShiftRight, word, shift);
            let bytes = builder.binary_with(Op::And, low, mask(piece.size));
            let wide = builder.convert(bytes, unsigned);
            let placed = builder.binary_with(Op::ShiftLeft, wide, (8 * piece.offset).into());
            bits = builder.binary(Op::InclusiveOr, bits, placed);
        }
        if scalar.kind != ScalarKind::Sint || size >= 4 {
            return builder.bitcast(bits, scalar);
        }
        let spare = (32 - 8 * size).into();
        let high = builder.binary_with(Op::ShiftLeft, bits, spare);
        let signed = builder.bitcast(high, scalar);
        builder.binary_with(Op::ShiftRight, signed, spare)
    }

    /// Part of a word is stored by two atomics, since its neighbours may be other threads'.
    pub fn store(&self, builder: &mut Builder, value: Id) {
        let mut words = Vec::new();
        self.gather(builder, value, self.layout, self.offset, &mut words);
        for WordStore { index, mask: covered, bits } in words {
            let cell = self.array.then(Step::Element(index));
            if builder.as_integer(covered) == Some(mask(4)) {
                builder.store(&cell, bits);
            } else {
                let others = builder.unary(UnaryOperator::BitwiseNot, covered);
                builder.atomic(&cell, AtomicFunction::And, others);
                builder.atomic(&cell, AtomicFunction::InclusiveOr, bits);
            }
        }
    }

    /// Collects the words to store. Neighbours in one word are stored together.
    fn gather(
        &self,
        builder: &mut Builder,
        value: Id,
        layout: &HostLayout,
        offset: u32,
        words: &mut Vec<WordStore>,
    ) {
        let &HostLayout::Scalar { size, .. } = layout else {
            for index in 0..builder.part_count(builder.type_of(value)).unwrap_or(0) {
                if let Some((at, inner)) = part(layout, index).filter(|_| layout.size() > 0) {
                    let value = builder.member(value, index);
                    self.gather(builder, value, inner, offset.wrapping_add(at), words);
                }
            }
            return;
        };
        let whole = builder.bitcast(value, if size == 8 { Scalar::U64 } else { Scalar::U32 });
        for piece in self.pieces(offset, size) {
            let (index, shift) = self.locate(builder, offset.wrapping_add(piece.offset));
            let low = builder.binary_with(Op::ShiftRight, whole, (8 * piece.offset).into());
            let (low, ones) =
                (builder.convert(low, Scalar::U32), builder.number(Scalar::U32, mask(piece.size)));
            let bytes = builder.binary(Op::And, low, ones);
            let [covered, bits] = [ones, bytes].map(|id| builder.binary(Op::ShiftLeft, id, shift));
            match words.last_mut() {
                Some(word) if word.index == index => {
                    word.mask = builder.binary(Op::InclusiveOr, word.mask, covered);
                    word.bits = builder.binary(Op::InclusiveOr, word.bits, bits);
                }
                _ => words.push(WordStore { index, mask: covered, bits }),
            }
        }
    }
}
