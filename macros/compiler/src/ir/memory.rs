//! Variables, loads, stores and atomics. Stores to locals are forwarded to later loads.

use super::builder::Timeless;
use super::facts::Content;
use super::{Builder, Global, Id, Interval, Local, TypeId};
use naga::{
    AddressSpace, AtomicFunction, BinaryOperator, Expression, GlobalVariable, ImageClass,
    LocalVariable, MemoryDecorations, PredeclaredType, ResourceBinding, Scalar, Statement,
    StorageAccess, TypeInner, VectorSize,
};

/// The variable that a pointer points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Local(Local),
    Global(Global),
}

/// From a struct, an array or a vector to a part of it, by a fixed index or by a computed one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Member(u32),
    Element(Id),
}

/// A location as a variable and a path into it, so that it can be rebuilt in any block.
#[derive(Clone, Debug, PartialEq)]
pub struct Pointer {
    pub root: Root,
    pub path: Vec<Step>,
}

impl Pointer {
    pub fn local(local: Local) -> Self {
        Self { root: Root::Local(local), path: Vec::new() }
    }

    pub fn global(global: Global) -> Self {
        Self { root: Root::Global(global), path: Vec::new() }
    }

    pub fn as_local(&self) -> Option<Local> {
        if let Root::Local(local) = self.root { Some(local) } else { None }
    }

    pub fn then(&self, step: Step) -> Self {
        let mut longer = self.clone();
        longer.path.push(step);
        longer
    }
}

impl Builder {
    pub fn add_global(
        &mut self,
        name: &str,
        space: AddressSpace,
        binding: Option<u32>,
        ty: TypeId,
    ) -> Global {
        let variable = GlobalVariable {
            name: Some(name.into()),
            space,
            binding: binding.map(|binding| ResourceBinding { group: 0, binding }),
            ty,
            init: None,
            memory_decorations: MemoryDecorations::empty(),
        };
        self.module.global_variables.append(variable, self.span)
    }

    /// A local about whose content nothing is known.
    pub fn add_local(&mut self, name: Option<&str>, ty: TypeId) -> Local {
        let variable = LocalVariable { name: name.map(Into::into), ty, init: None };
        self.body.function.local_variables.append(variable, self.span)
    }

    /// A local that each pass through this point stores before it reads.
    pub fn declare_local(&mut self, name: Option<&str>, ty: TypeId) -> Local {
        let local = self.add_local(name, ty);
        self.body.facts.set_content(local, Content::Unset);
        local
    }

    pub fn local_type(&self, local: Local) -> TypeId {
        self.body.function.local_variables[local].ty
    }

    /// A local that starts out holding `value`.
    pub fn variable(&mut self, name: &str, value: Id) -> Local {
        let local = self.declare_local(Some(name), self.type_of(value));
        self.store(&Pointer::local(local), value);
        local
    }

    /// The index that a step takes, as a `u32`.
    pub fn index_of(&mut self, step: Step) -> Id {
        match step {
            Step::Member(index) => self.u32(index),
            Step::Element(index) => self.convert(index, Scalar::U32),
        }
    }

    /// The part of a value, or of what a pointer points to, at the end of a path.
    pub fn follow(&mut self, mut id: Id, path: &[Step]) -> Id {
        for step in path {
            id = match *step {
                Step::Member(index) => self.member(id, index),
                Step::Element(index) => self.element(id, index),
            };
        }
        id
    }

    pub fn address(&mut self, pointer: &Pointer) -> Id {
        let (expression, ty) = match pointer.root {
            Root::Local(local) => (Expression::LocalVariable(local), self.local_type(local)),
            Root::Global(global) => {
                (Expression::GlobalVariable(global), self.module.global_variables[global].ty)
            }
        };
        let root = self.timeless(Timeless::Root(pointer.root), expression, ty);
        self.follow(root, &pointer.path)
    }

    pub fn load(&mut self, pointer: &Pointer) -> Id {
        let is_fixed = pointer.path.iter().all(|step| matches!(step, Step::Member(_)));
        if let Root::Local(local) = pointer.root
            && let Content::Value(value) = self.body.facts.content(local)
            && (pointer.path.is_empty() || self.tracks_elements || (self.notes.fuses && is_fixed))
        {
            let value = self.settled(value);
            let part = self.follow(value, &pointer.path);
            if self.part_count(self.type_of(part)).is_some() {
                self.body.unshared.clear();
            }
            return part;
        }
        let address = self.address(pointer);
        // What is loaded from an atomic is a plain number.
        let scalar = self.values().scalar(address);
        let ty = scalar.map_or(self.type_of(address), |scalar| self.scalar_type(scalar));
        let load = Expression::Load { pointer: address };
        match pointer.root {
            Root::Global(global) if self.is_read_only(global) => {
                let value = self.emit_once(load, ty);
                if Some(global) == self.notes.arguments
                    && let [Step::Member(member)] = &pointer.path[..]
                    && self.notes.lengths.contains(member)
                {
                    self.promise(value, Interval::LENGTH);
                }
                value
            }
            Root::Local(local) if pointer.path.is_empty() => {
                let value = self.emit(load, ty);
                self.body.facts.set_content(local, Content::Value(value));
                value
            }
            _ => self.emit(load, ty),
        }
    }

    /// A value, or the side of it that a condition known here has chosen.
    fn settled(&self, mut value: Id) -> Id {
        while let Expression::Select { condition, accept, reject } = *self.expression(value)
            && let Some(truth) = self.truth(condition)
        {
            value = if truth { accept } else { reject };
        }
        value
    }

    pub fn is_read_only(&self, global: Global) -> bool {
        match self.module.global_variables[global].space {
            AddressSpace::Storage { access } => !access.contains(StorageAccess::STORE),
            space => space == AddressSpace::Uniform,
        }
    }

    pub fn store(&mut self, pointer: &Pointer, value: Id) {
        if let Root::Local(local) = pointer.root {
            let content = match self.body.facts.content(local) {
                Content::Value(old) if pointer.path.is_empty() && old == value => return,
                _ if pointer.path.is_empty() => Content::Value(value),
                Content::Value(old) if self.tracks_elements => self
                    .replaced(old, &pointer.path, value)
                    .map_or(Content::Unknown, Content::Value),
                _ => Content::Unknown,
            };
            self.body.facts.set_content(local, content);
            self.body.stored.push(local);
        }
        let pointer = self.address(pointer);
        self.push(Statement::Store { pointer, value });
    }

    /// Sets a `bool` if a condition holds, without a branch.
    pub fn raise(&mut self, flag: &Pointer, condition: Id) {
        let before = self.load(flag);
        let now = self.binary(BinaryOperator::LogicalOr, before, condition);
        self.store(flag, now);
    }

    /// `whole` with `value` at the end of a constant path.
    fn replaced(&mut self, whole: Id, path: &[Step], value: Id) -> Option<Id> {
        let index = match path.first() {
            None => return Some(value),
            Some(Step::Member(index)) => *index as usize,
            Some(Step::Element(index)) => self.as_integer(*index)? as usize,
        };
        let (ty, mut own) = (self.type_of(whole), whole);
        if !self.body.unshared.contains(&whole) {
            let components =
                (0..self.part_count(ty)?).map(|part| self.member(whole, part)).collect();
            own = self.emit(Expression::Compose { ty, components }, ty);
            self.body.unshared.insert(own);
        }
        let part = self.member(own, u32::try_from(index).ok()?);
        let part = self.replaced(part, &path[1..], value)?;
        if let Expression::Compose { components, .. } = &mut self.body.function.expressions[own] {
            *components.get_mut(index)? = part;
        }
        Some(own)
    }

    /// A read-modify-write. A compare-exchange is weak, and gives the old value and its success.
    pub fn atomic(&mut self, pointer: &Pointer, fun: AtomicFunction, value: Id) -> Id {
        let comparison = matches!(fun, AtomicFunction::Exchange { compare: Some(_) });
        let ty = match comparison {
            true => self.module.generate_predeclared_type(
                PredeclaredType::AtomicCompareExchangeWeakResult(self.scalar_of(value)),
            ),
            false => self.type_of(value),
        };
        let pointer = self.address(pointer);
        let result = self.append(Expression::AtomicResult { ty, comparison }, ty);
        self.push(Statement::Atomic { pointer, fun, value, result: Some(result) });
        result
    }

    pub fn mark_strong(&mut self, exchange: Id) {
        self.body.strong_exchanges.insert(exchange);
    }

    pub fn uniform_load(&mut self, pointer: &Pointer) -> Id {
        let pointer = self.address(pointer);
        let ty = self.type_of(pointer);
        let result = self.append(Expression::WorkGroupUniformLoadResult { ty }, ty);
        self.push(Statement::WorkGroupUniformLoad { pointer, result });
        result
    }

    pub fn is_write_only(&self, image: Id) -> bool {
        matches!(self.module.types[self.type_of(image)].inner,
        TypeInner::Image { class: ImageClass::Storage { access, .. }, .. } if !access.contains(StorageAccess::LOAD))
    }

    /// Only a texture that the kernel cannot write has a `level`.
    pub fn image_load(
        &mut self,
        image: Id,
        (coordinate, array_index): (Id, Option<Id>),
        level: Id,
    ) -> Id {
        let (scalar, level) = match self.module.types[self.type_of(image)].inner {
            TypeInner::Image { class: ImageClass::Storage { format, .. }, .. } => {
                (format.into(), None)
            }
            TypeInner::Image { class: ImageClass::Sampled { kind, .. }, .. } => {
                (Scalar { kind, width: 4 }, Some(level))
            }
            _ => (Scalar::F32, None),
        };
        let ty = self.vector_type(VectorSize::Quad, scalar);
        self.emit(Expression::ImageLoad { image, coordinate, array_index, sample: None, level }, ty)
    }
}
