//! Variables and buffers, and the accesses to them.

use naga::{AddressSpace, BinaryOperator as Binary, Handle, StorageAccess};

use super::value::{Pointer, Position, Root, Scalar, Value};
use super::{Lowerer, Result};
use crate::code::{
    Address, AtomicKind, Class, Indexed, Input, Memory, Op, Reg, Space, Touch, ZERO,
};
use crate::layout::{Kind, Packing};
use crate::operation::{self, Num};

impl Lowerer<'_> {
    /// Declares a variable of one thread, and gives it its first value here.
    pub(super) fn variable(
        &mut self,
        ty: Handle<naga::Type>,
        init: Option<Value>,
    ) -> Result<Pointer> {
        let layout = self.layout(ty, Packing::Registers)?;
        let (first, count) = (self.registers.len(), layout.size as usize);
        self.check_count(self.ops.len() + count)?;
        self.registers.resize(first + count, Class::Variable);
        let init = init.unwrap_or_else(|| Value::zero(&layout));
        let pointer = Pointer::new(Root::Registers { first, count }, layout);
        self.store(&pointer, &init)?;
        Ok(pointer)
    }

    pub(super) fn global(&mut self, handle: Handle<naga::GlobalVariable>) -> Result<Value> {
        if let Some(value) = self.globals.get(&handle) {
            return Ok(value.clone());
        }
        let global = &self.module.global_variables[handle];
        let number = self.memories.len();
        let mut memory = Memory {
            name: global.name.clone().unwrap_or_default(),
            space: Space::Buffer,
            writable: false,
            slot: global.binding,
            layout: None,
            halves: false,
            packed: false,
            has_atomic_loads: false,
        };
        let mut layout = None;
        match global.space {
            AddressSpace::WorkGroup => {
                (memory.space, memory.writable) = (Space::Workgroup, true);
                layout = Some(self.layout(global.ty, Packing::Registers)?);
            }
            AddressSpace::Storage { access } => {
                memory.writable = access.contains(StorageAccess::STORE);
            }
            AddressSpace::Uniform => {}
            AddressSpace::Handle => memory.space = Space::Texture,
            other => return Err(self.unsupported(format!("the address space {other:?}"))),
        }
        if memory.space == Space::Buffer {
            memory.halves = self.layout(global.ty, Packing::Registers)?.holds_f16();
            memory.packed = memory.writable
                && self.is_plain(global)
                && (memory.halves || self.is_atomic_words(global));
            let packing = if memory.halves { Packing::Halves } else { Packing::Words };
            layout = Some(self.layout(global.ty, packing)?);
        }
        let value = match &layout {
            Some(layout) => Value::Pointer(Pointer::new(Root::Memory(number), layout.clone())),
            None => Value::Texture(self.image(number, global.ty, &mut memory)?),
        };
        self.memories.push(Memory { layout, ..memory });
        self.globals.insert(handle, value.clone());
        Ok(value)
    }

    /// A pointer to an element. With an index out of bounds it points past all memory.
    pub(super) fn element(&mut self, base: &Pointer, index: Scalar) -> Pointer {
        let Kind::Array { count, stride, .. } = base.layout.kind else {
            unreachable!("only arrays are indexed at run time")
        };
        if let Some(index) = self.known(index.low()).filter(|i| count.is_none_or(|n| *i < n)) {
            return base.part(index);
        }
        let root_size = match base.root {
            Root::Registers { count, .. } => Some(count as u32),
            Root::Memory(memory) => {
                let memory = &self.memories[memory];
                memory.layout.as_ref().filter(|_| memory.space == Space::Workgroup).map(|s| s.size)
            }
        };
        // Each access is checked against the end of its root anyway.
        let ends_with_root = count.is_none() || count == root_size;
        let mut step = index;
        if stride != 1 || !ends_with_root {
            let args = [index, self.word(stride), self.word(count.unwrap_or(u32::MAX / stride))];
            step = self.apply(operation::SCALE, Num::U32, &args);
        }
        if base.position.index != ZERO {
            let outer = Scalar::narrow(Num::U32, base.position.index);
            step = self.apply(operation::OFFSET, Num::U32, &[outer, step]);
        }
        let mut pointer = base.part(0);
        pointer.position.index = step.low();
        pointer
    }

    /// An item of a value, chosen at run time.
    pub(super) fn item(&mut self, list: &Value, index: Scalar) -> Result<Value> {
        let items = list.items();
        if let Some(item) = self.known(index.low()).and_then(|index| items.get(index as usize)) {
            return Ok(item.clone());
        }
        let words: Vec<Reg> = list.scalars().iter().flat_map(Scalar::registers).copied().collect();
        let (count, stride) = (words.len(), words.len() / items.len());
        let mut first = self.registers.len();
        if words.iter().all(|word| self.known(*word).is_some()) {
            let constants: Vec<_> = words.iter().map(|word| self.registers[*word]).collect();
            first = *self.tables.entry(words).or_insert(first);
            if first == self.registers.len() {
                self.registers.extend(constants);
            }
        } else {
            for from in words {
                let to = self.register(Class::Variable);
                self.emit(Op::Assign { to, from });
            }
        }
        let args = [index, self.word(stride as u32), self.word(items.len() as u32)];
        let index = self.apply(operation::SCALE, Num::U32, &args).low();
        let mut offset = 0;
        items[0].map(|mut scalar| {
            for half in 0..scalar.registers().len() {
                let from = Indexed { first: first + offset, count: count - offset, index };
                scalar.pair[half] = self.temporary();
                self.emit(Op::CopyIndexed { to: scalar.pair[half], from });
                offset += 1;
            }
            Ok(scalar)
        })
    }

    pub(super) fn array_length(&mut self, array: &Pointer) -> Result<Scalar> {
        let (Root::Memory(memory), Kind::Array { stride, .. }) = (array.root, &array.layout.kind)
        else {
            unreachable!("only buffers hold arrays without a length")
        };
        let words = self.input(Input::Words(memory));
        let units = self.by_word(Binary::ShiftLeft, words, self.memories[memory].halves.into())?;
        let start = self.word(array.position.offset);
        let end =
            self.math(naga::MathFunction::Max, &[&Value::Scalar(units), &Value::Scalar(start)]);
        let units = self.binary(Binary::Subtract, end?.scalar(), start)?;
        self.by_word(Binary::Divide, units, *stride)
    }

    /// The word that holds a position of a memory.
    pub(super) fn address(&mut self, memory: usize, position: Position) -> Result<Address> {
        if !self.memories[memory].halves {
            return Ok(Address { memory, index: position.index, offset: position.offset as usize });
        }
        let half = self.half_word(position);
        Ok(Address { memory, index: self.by_word(Binary::ShiftRight, half, 1)?.low(), offset: 0 })
    }

    fn half_word(&mut self, position: Position) -> Scalar {
        let args = [Scalar::narrow(Num::U32, position.index), self.word(position.offset)];
        self.apply(operation::OFFSET, Num::U32, &args)
    }

    /// How far up its word the `f16` at a position lies.
    fn half_shift(&mut self, position: Position) -> Result<Scalar> {
        let half = self.half_word(position);
        let odd = self.by_word(Binary::And, half, 1)?;
        self.by_word(Binary::ShiftLeft, odd, 4)
    }

    /// Announces a plain access, if the pointer is to a scalar or vector in shared memory.
    fn touch(&mut self, pointer: &Pointer, mut kind: Touch) -> Result<()> {
        let Root::Memory(memory) = pointer.root else { return Ok(()) };
        let plain = kind;
        let unwatched = if kind == Touch::Read { Touch::AtomicRead } else { Touch::AtomicWrite };
        if self.memories[memory].packed {
            kind = unwatched;
        }
        let halves = self.memories[memory].halves;
        match pointer.layout.kind {
            // Two of these share a word, so only in a packed buffer can they be told apart.
            Kind::Scalar { num: Num::F16, .. } if halves && pointer.vector.is_none() => {
                kind = unwatched;
            }
            Kind::Scalar { atomic: false, .. } | Kind::Array { vector: true, .. } => {}
            _ => return Ok(()),
        }
        let position = pointer.vector.unwrap_or(pointer.position);
        let at = self.address(memory, position)?;
        let words = pointer.layout.size.div_ceil(1 + u32::from(halves));
        if self.memories[memory].packed {
            let half = self.half_word(position);
            self.touch_half(memory, half, plain);
        }
        self.emit(Op::Touch { at, kind, words });
        Ok(())
    }

    fn parts(&self, pointer: &Pointer) -> Result<u32> {
        let count = match &pointer.layout.kind {
            Kind::Array { count, .. } => count.unwrap_or(0),
            Kind::Struct(members) => members.len() as u32,
            Kind::Scalar { .. } => 0,
        };
        self.check_count(self.ops.len() + count as usize).map(|()| count)
    }

    pub(super) fn load(&mut self, pointer: &Pointer) -> Result<Value> {
        self.touch(pointer, Touch::Read)?;
        if let Kind::Scalar { num, atomic } = pointer.layout.kind {
            return self.load_scalar(pointer, num, atomic).map(Value::Scalar);
        }
        let parts = (0..self.parts(pointer)?).map(|i| pointer.part(i));
        let load = |part: Pointer| match part.layout.kind {
            Kind::Scalar { num, .. } if part.vector.is_some() => {
                self.load_scalar(&part, num, false).map(Value::Scalar)
            }
            _ => self.load(&part),
        };
        parts.map(load).collect()
    }

    fn load_scalar(&mut self, pointer: &Pointer, num: Num, atomic: bool) -> Result<Scalar> {
        let mut scalar = Scalar::narrow(num, ZERO);
        if atomic {
            return Ok(self.atomic(pointer, AtomicKind::Load, scalar, scalar)?.0);
        }
        for half in 0..scalar.registers().len() {
            let to = self.temporary();
            let op = match self.word_place(pointer, half)? {
                Place::Register(from) => Op::Copy { to, from },
                Place::Indexed(from) => Op::CopyIndexed { to, from },
                Place::Memory(at) => Op::Load { to, at },
            };
            self.emit(op);
            scalar.pair[half] = to;
        }
        if self.is_half_word(pointer, num) {
            let shift = self.half_shift(pointer.position)?;
            let bits = self.binary(Binary::ShiftRight, scalar.cast(Num::U32), shift)?;
            return self.unpack_half(bits, 0, num);
        }
        Ok(scalar)
    }

    pub(super) fn store(&mut self, pointer: &Pointer, value: &Value) -> Result<()> {
        self.touch(pointer, Touch::Write)?;
        if let Kind::Scalar { atomic, .. } = pointer.layout.kind {
            return self.store_scalar(pointer, value.scalar(), atomic);
        }
        for (i, item) in (0..self.parts(pointer)?).zip(value.items()) {
            let part = pointer.part(i);
            match part.vector {
                Some(_) => self.store_scalar(&part, item.scalar(), false)?,
                None => self.store(&part, item)?,
            }
        }
        Ok(())
    }

    fn store_scalar(&mut self, pointer: &Pointer, value: Scalar, atomic: bool) -> Result<()> {
        if atomic {
            self.touch_bytes(pointer, u32::MAX, Touch::Write)?;
            return self.atomic(pointer, AtomicKind::Swap, value, value).map(drop);
        }
        if let (true, Root::Memory(memory)) = (self.is_half_word(pointer, value.num), pointer.root)
        {
            return self.store_half_word(memory, pointer.position, value);
        }
        for (half, &from) in value.registers().iter().enumerate() {
            let op = match self.word_place(pointer, half)? {
                Place::Register(to) => Op::Assign { to, from },
                Place::Indexed(to) => Op::AssignIndexed { to, from },
                Place::Memory(at) => Op::Store { at, from },
            };
            self.emit(op);
        }
        Ok(())
    }

    /// Clears and then sets the bits, since another core may be writing the other half.
    fn store_half_word(&mut self, memory: usize, position: Position, value: Scalar) -> Result<()> {
        let (at, shift) = (self.address(memory, position)?, self.half_shift(position)?);
        let mask = self.word(0xffff);
        let mask = self.binary(Binary::ShiftLeft, mask, shift)?;
        let others = self.by_word(Binary::ExclusiveOr, mask, u32::MAX)?;
        let bits = self.pack_halves(&[value])?;
        let bits = self.binary(Binary::ShiftLeft, bits, shift)?;
        for (operator, operand) in [(Binary::And, others), (Binary::InclusiveOr, bits)] {
            let kind = AtomicKind::Update(self.binary_operation(operator, Num::U32)?);
            self.atomic_at(at, kind, operand, operand);
        }
        Ok(())
    }

    fn is_half_word(&self, pointer: &Pointer, num: Num) -> bool {
        num == Num::F16 && matches!(pointer.root, Root::Memory(m) if self.memories[m].halves)
    }

    /// Where the low (0) or high (1) word of a scalar is.
    fn word_place(&mut self, pointer: &Pointer, half: usize) -> Result<Place> {
        let Position { index, offset } = pointer.position;
        let offset = offset as usize + half;
        Ok(match pointer.root {
            Root::Registers { first, .. } if index == ZERO => Place::Register(first + offset),
            Root::Registers { first, count } => {
                Place::Indexed(Indexed { first: first + offset, count: count - offset, index })
            }
            Root::Memory(memory) => {
                let at = self.address(memory, pointer.position)?;
                Place::Memory(Address { offset: at.offset + half, ..at })
            }
        })
    }
}

enum Place {
    Register(Reg),
    Indexed(Indexed),
    Memory(Address),
}
