//! Holds the elements of buffers and shared arrays as vectors, so that they move in wide accesses.
//!
//! An element qualifies if it is all 32-bit numbers, and as long as some vectors. It needs no other
//! alignment, as a binding begins at a whole element. But storing part of a vector may rewrite all
//! of it, so a variable is changed only if each store can be merged with others into a whole one.

use super::plan::StatementId;
use super::words;
use crate::interface::Interface;
use crate::ir::rewrite::{Copier, Rewrite};
use crate::ir::{
    Builder, Global, Id, Marker, Pointer, Role, Root, Shader, Step, TypeId, has_leaf, size_of, walk,
};
use naga::{
    AddressSpace, ArraySize, Block, FastHashMap, FastHashSet, Module, Scalar, Statement, TypeInner,
    VectorSize,
};
use std::ops::Range;

/// The most words of an element that are moved at once.
const WORD_LIMIT: u32 = 64;

/// How a variable is held.
#[derive(Clone, Copy)]
struct Form {
    /// How many arrays are around the element.
    depth: usize,
    element: TypeId,
    size: VectorSize,
    scalar: Scalar,
}

/// Some words of one element.
struct Part {
    element: Pointer,
    words: Range<u32>,
    /// The type of those words, and the computed index of the one that is wanted.
    ty: TypeId,
    choice: Option<Id>,
}

impl Form {
    fn of(module: &Module, ty: TypeId) -> Option<Self> {
        let (mut element, mut depth) = (ty, 0);
        while let TypeInner::Array { base, size, stride } = module.types[element].inner
            && (size == ArraySize::Dynamic || stride % 8 == 0)
        {
            (element, depth) = (base, depth + 1);
        }
        let size = match size_of(module, element) {
            bytes if bytes % 16 == 0 => VectorSize::Quad,
            bytes if bytes % 8 == 0 => VectorSize::Bi,
            _ => return None,
        };
        let has_only = |scalars: &[Scalar]| {
            !has_leaf(
                module,
                element,
                &|leaf| !matches!(leaf, TypeInner::Scalar(it) if scalars.contains(it)),
            )
        };
        let words = [Scalar::F32, Scalar::I32, Scalar::U32];
        let scalar = words.into_iter().find(|&scalar| has_only(&[scalar])).unwrap_or(Scalar::U32);
        has_only(&words).then_some(Self { depth, element, size, scalar })
    }

    fn lanes(self) -> u32 {
        self.size.into()
    }

    /// What a pointer points to. `None` unless that is a fixed part of one element, or any word of
    /// a fixed part that is no longer than a vector.
    fn part(self, module: &Module, mut pointer: Pointer) -> Option<Part> {
        let (mut ty, mut offset, mut choice) = (self.element, 0, None);
        for step in pointer.path.get(self.depth..)? {
            match (*step, choice) {
                (Step::Member(index), None) => {
                    let (inner, at) = inner_part(module, ty, index)?;
                    (ty, offset) = (inner, offset + at);
                }
                (Step::Element(index), None) => choice = Some(index),
                (_, Some(_)) => return None,
            }
        }
        pointer.path.truncate(self.depth);
        let count = size_of(module, ty) / 4;
        let limit = if choice.is_some() { self.lanes() } else { WORD_LIMIT };
        (count <= limit).then_some(Part {
            element: pointer,
            words: offset..offset + count,
            ty,
            choice,
        })
    }

    fn retype(self, builder: &mut Builder, ty: TypeId) -> TypeId {
        if let (TypeInner::Array { base, .. }, 1..) = (&builder.module.types[ty].inner, self.depth)
        {
            let base = Self { depth: self.depth - 1, ..self }.retype(builder, *base);
            return builder.array_type(base, builder.part_count(ty));
        }
        let vector = builder.vector_type(self.size, self.scalar);
        match size_of(&builder.module, ty) / 4 / self.lanes() {
            1 => vector,
            count => builder.array_type(vector, Some(count)),
        }
    }

    /// The vector that holds a word of an element.
    fn vector(self, module: &Module, element: &Pointer, word: u32) -> Pointer {
        match size_of(module, self.element) == 4 * self.lanes() {
            true => element.clone(),
            false => element.then(Step::Member(word / self.lanes())),
        }
    }
}

/// The type of a member or an element, and its offset in words.
fn inner_part(module: &Module, ty: TypeId, index: u32) -> Option<(TypeId, u32)> {
    match &module.types[ty].inner {
        TypeInner::Array { base, stride, .. } => Some((*base, stride / 4 * index)),
        TypeInner::Struct { members, .. } => {
            members.get(index as usize).map(|it| (it.ty, it.offset / 4))
        }
        _ => None,
    }
}

struct Survey<'a> {
    shader: &'a Shader,
    forms: FastHashMap<Global, Form>,
    /// The stores that leave some vector incomplete, for a later one to finish.
    deferred: FastHashSet<StatementId>,
}

impl Survey<'_> {
    fn block(&mut self, block: &Block) {
        let (module, function) = (&self.shader.module, self.shader.function());
        // For each variable, the element that is being stored and the words of it so far.
        let mut open: FastHashMap<Global, (Pointer, Vec<u32>)> = FastHashMap::default();
        for statement in block {
            let is_store = matches!(statement, Statement::Store { .. });
            if !is_store && !matches!(statement, Statement::Emit(_)) {
                open.drain().for_each(|(global, _)| _ = self.forms.remove(&global));
                walk::blocks(statement).into_iter().flatten().for_each(|inner| self.block(inner));
            }
            let address = if let Statement::WorkGroupUniformLoad { pointer, .. } = *statement {
                Some(pointer)
            } else {
                walk::accessed(function, statement)
            };
            let Some(pointer) = address.and_then(|address| walk::pointer(function, address)) else {
                continue;
            };
            let Root::Global(global) = pointer.root else { continue };
            let Some(&form) = self.forms.get(&global) else { continue };
            let is_in_order = |Part { element, words, .. }: &Part| {
                open.get(&global).is_none_or(|(own, stored)| {
                    (!is_store || own == element) && stored.iter().all(|word| !words.contains(word))
                })
            };
            let is_plain = !matches!(walk::role(statement), Role::Collective);
            match form.part(module, pointer).filter(|part| is_plain && is_in_order(part)) {
                None => _ = self.forms.remove(&global),
                Some(Part { choice: Some(_), .. }) if is_store => _ = self.forms.remove(&global),
                Some(Part { element, words, .. }) if is_store => {
                    let (_, stored) = open.entry(global).or_insert((element, Vec::new()));
                    stored.extend(words);
                    let lanes = form.lanes();
                    match stored.iter().all(|word| {
                        (0..lanes).all(|lane| stored.contains(&(word / lanes * lanes + lane)))
                    }) {
                        true => _ = open.remove(&global),
                        false => _ = self.deferred.insert(StatementId::of(statement)),
                    }
                }
                Some(_) => {}
            }
        }
        open.drain().for_each(|(global, _)| _ = self.forms.remove(&global));
    }
}

struct Vectors<'a> {
    copier: Copier<'a>,
    survey: Survey<'a>,
    /// The vectors that have been loaded since memory could last have changed.
    loaded: Vec<(Pointer, Id)>,
    /// The words that are yet to be stored, with their variables and offsets.
    unstored: Vec<(Root, u32, Id)>,
}

/// `None` if no variable qualifies.
pub fn widen(shader: &Shader, interface: &Interface) -> Option<Shader> {
    let module = &shader.module;
    let shared =
        module.global_variables.iter().filter(|(_, it)| it.space == AddressSpace::WorkGroup);
    let buffers = interface
        .buffers()
        .map(|(_, buffer)| buffer)
        .filter(|buffer| words::is_native_buffer(module, buffer, Default::default()));
    let globals = shared.map(|(global, _)| global).chain(buffers.map(|buffer| buffer.global));
    let forms = globals
        .filter_map(|global| Some((global, Form::of(module, module.global_variables[global].ty)?)));
    let mut survey = Survey { shader, forms: forms.collect(), deferred: FastHashSet::default() };
    if !survey.forms.is_empty() {
        survey.block(&shader.function().body);
    }
    if survey.forms.is_empty() {
        return None;
    }
    let mut copier = Copier::new(shader);
    for (global, variable) in module.global_variables.iter() {
        if let Some(form) = survey.forms.get(&global) {
            copier.builder.module.global_variables[global].ty =
                form.retype(&mut copier.builder, variable.ty);
        }
    }
    let mut vectors = Vectors { copier, survey, loaded: Vec::new(), unstored: Vec::new() };
    vectors.copy_body();
    Some(vectors.finish())
}

impl Vectors<'_> {
    /// The part of a changed variable that an old pointer points to, with new indices.
    fn part(&mut self, address: Id) -> Option<(Form, Part)> {
        let old = self.copier.old;
        let Root::Global(global) = walk::root(old.function(), address)? else { return None };
        let form = *self.survey.forms.get(&global)?;
        let mut part = form.part(&old.module, walk::pointer(old.function(), address)?)?;
        self.translate(&mut part.element.path);
        Some((form, part))
    }

    fn load_part(&mut self, form: Form, element: &Pointer, ty: TypeId, word: u32) -> Id {
        let module = &self.copier.old.module;
        if let TypeInner::Scalar(scalar) = module.types[ty].inner {
            let (vector, builder) = (form.vector(module, element, word), &mut self.copier.builder);
            let known =
                self.loaded.iter().find(|(pointer, _)| *pointer == vector).map(|&(_, value)| value);
            let value = known.unwrap_or_else(|| builder.load(&vector));
            self.loaded.extend(known.is_none().then_some((vector, value)));
            let lane = builder.member(value, word % form.lanes());
            return builder.bitcast(lane, scalar);
        }
        let parts = (0..self.builder().part_count(ty).unwrap_or(0))
            .filter_map(|index| inner_part(module, ty, index));
        let parts =
            parts.map(|(inner, at)| self.load_part(form, element, inner, word + at)).collect();
        self.builder().compose(ty, parts)
    }

    fn gather(&mut self, form: Form, root: Root, value: Id, word: u32) {
        let (module, builder) = (&self.copier.old.module, &mut self.copier.builder);
        let ty = builder.type_of(value);
        let Some(count) = builder.part_count(ty) else {
            return self.unstored.push((root, word, builder.bitcast(value, form.scalar)));
        };
        for (index, (_, at)) in
            (0..count).filter_map(|index| Some((index, inner_part(module, ty, index)?)))
        {
            let part = self.builder().member(value, index);
            self.gather(form, root, part, word + at);
        }
    }

    fn store_gathered(&mut self, form: Form, element: &Pointer) {
        let mut words: Vec<_> =
            self.unstored.extract_if(.., |(root, ..)| *root == element.root).collect();
        words.sort_by_key(|&(_, word, _)| word);
        let (module, builder) = (&self.copier.old.module, &mut self.copier.builder);
        for lanes in words.chunks(form.lanes() as usize) {
            let ty = builder.vector_type(form.size, form.scalar);
            let vector = builder.compose(ty, lanes.iter().map(|&(.., value)| value).collect());
            builder.store(&form.vector(module, element, lanes[0].1), vector);
        }
        self.loaded.retain(|(pointer, _)| pointer.root != element.root);
    }
}

impl<'a> Rewrite<'a> for Vectors<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn load(&mut self, address: Id) -> Id {
        match self.part(address) {
            Some((form, Part { element, words, ty, choice })) => {
                let whole = self.load_part(form, &element, ty, words.start);
                let index = choice.map(|index| self.value(index));
                index.map_or(whole, |index| self.builder().element(whole, index))
            }
            None => {
                let pointer = self.pointer(address);
                self.builder().load(&pointer)
            }
        }
    }

    fn statement(&mut self, statement: &'a Statement) {
        if let Statement::Store { pointer, value } = *statement
            && let Some((form, part)) = self.part(pointer)
        {
            let value = self.value(value);
            self.gather(form, part.element.root, value, part.words.start);
            if !self.survey.deferred.contains(&StatementId::of(statement)) {
                self.store_gathered(form, &part.element);
            }
            return;
        }
        let is_check = matches!(self.copier.old.as_marker(statement), Some((Marker::Check, _)));
        if !is_check && !matches!(statement, Statement::Store { .. }) {
            self.loaded.clear();
        }
        self.copy_statement(statement);
    }

    fn block(&mut self, block: &'a Block) {
        self.copy_block(block);
        self.loaded.clear();
    }
}
