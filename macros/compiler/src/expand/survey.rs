//! How a shader uses each variable, which decides the type that the variable gets in WGSL.

use super::accumulation;
use super::words::{self, PackedPlace};
use crate::interface::{APPEND_ITEMS, Buffer, HostLayout, Interface, ParameterKind, Shape};
use crate::ir::{Fault, Global, Id, Pointer, Root, Shader, TypeId, has_leaf, walk};
use naga::{
    AddressSpace, ArraySize, AtomicFunction, FastHashSet, Module, Scalar, Statement, TypeInner,
};

/// What one variable needs. The default is to stay as it is.
#[derive(Clone, Copy, Default)]
pub struct Usage<'a> {
    /// It is a buffer that must become an array of words.
    pub words: Option<&'a Buffer>,
    /// Those words must be atomic.
    pub shares_words: bool,
    /// It is a buffer of arrays of four, only stored whole. As vectors they move in one access.
    pub quads: Option<Scalar>,
    /// It holds float atomics.
    pub has_floats: bool,
    adds_floats: bool,
    /// It has a float operation that no device has.
    needs_emulation: bool,
}

impl Usage<'_> {
    pub fn can_be_native(&self) -> bool {
        self.adds_floats && !self.needs_emulation && self.words.is_none()
    }
}

pub struct Survey<'a> {
    /// By the variable's index.
    usages: Vec<Usage<'a>>,
    accumulations: FastHashSet<Id>,
}

fn has_atomic(module: &Module, ty: TypeId, test: fn(Scalar) -> bool) -> bool {
    has_leaf(module, ty, &|leaf| matches!(*leaf, TypeInner::Atomic(scalar) if test(scalar)))
}

fn element_array(module: &Module, buffer: &Buffer) -> TypeId {
    let ty = module.global_variables[buffer.global].ty;
    match &module.types[ty].inner {
        TypeInner::Struct { members, .. } => {
            members.get(APPEND_ITEMS as usize).map_or(ty, |m| m.ty)
        }
        _ => ty,
    }
}

fn quad_scalar(module: &Module, array: TypeId) -> Option<Scalar> {
    if let TypeInner::Array { base, stride: 16, .. } = module.types[array].inner
        && let TypeInner::Array { base, size: ArraySize::Constant(_), stride: 4 } =
            module.types[base].inner
        && let TypeInner::Scalar(scalar) = module.types[base].inner
    {
        return Some(scalar);
    }
    None
}

pub fn is_float_cell(shader: &Shader, address: Id) -> bool {
    shader.module.types[shader.types[address.index()]].inner == TypeInner::Atomic(Scalar::F32)
}

impl<'a> Survey<'a> {
    pub fn of(shader: &Shader, interface: &'a Interface) -> Result<Self, Fault> {
        let module = &shader.module;
        let usages = module.global_variables.iter().map(|(_, variable)| Usage {
            has_floats: has_atomic(module, variable.ty, |scalar| scalar == Scalar::F32),
            needs_emulation: variable.space == AddressSpace::WorkGroup,
            ..Usage::default()
        });
        let mut survey = Self { usages: usages.collect(), accumulations: FastHashSet::default() };
        for parameter in &interface.parameters {
            if let ParameterKind::Buffer(buffer) = &parameter.kind {
                survey.note_buffer(module, &parameter.name, buffer)?;
            }
        }
        if !survey.changes_types() {
            return Ok(survey);
        }
        walk::statements(&shader.function().body, &mut |statement| survey.note(shader, statement));
        let used = walk::used(shader.function());
        for (global, _) in module.global_variables.iter() {
            if survey.usage(global).adds_floats {
                survey.accumulations.extend(accumulation::unwatched(shader, &used, global));
            }
        }
        Ok(survey)
    }

    pub fn usage(&self, global: Global) -> Usage<'a> {
        self.usages[global.index()]
    }

    pub fn changes_types(&self) -> bool {
        self.usages
            .iter()
            .any(|usage| usage.has_floats || usage.words.is_some() || usage.quads.is_some())
    }

    pub fn has_native_floats(&self) -> bool {
        self.usages.iter().any(Usage::can_be_native)
    }

    /// Whether this is the unused result of a float addition, and nothing can see the cell while
    /// the addition is under way.
    pub fn only_accumulates(&self, result: Id) -> bool {
        self.accumulations.contains(&result)
    }

    fn note_buffer(
        &mut self,
        module: &Module,
        name: &str,
        buffer: &'a Buffer,
    ) -> Result<(), Fault> {
        let (array, usage) =
            (element_array(module, buffer), &mut self.usages[buffer.global.index()]);
        if words::is_native(module, array, &HostLayout::Array(Box::new(buffer.element.clone()), 1))
        {
            usage.quads = quad_scalar(module, array).filter(|_| buffer.shape == Shape::Slice);
            return Ok(());
        }
        if has_atomic(module, array, |scalar| scalar.width == 8) {
            let message = format!(
                "an element of `{name}` has 64-bit atomics beside fields that WGSL cannot lay out \
                 as Rust does; move the atomics to a buffer of their own"
            );
            return Err(Fault { span: module.global_variables.get_span(buffer.global), message });
        }
        (usage.words, usage.shares_words) = (Some(buffer), has_atomic(module, array, |_| true));
        Ok(())
    }

    fn note(&mut self, shader: &Shader, statement: &Statement) {
        let Some(address) = walk::accessed(shader.function(), statement) else { return };
        let Some(pointer @ Pointer { root: Root::Global(global), .. }) =
            walk::pointer(shader.function(), address)
        else {
            return;
        };
        let usage = &mut self.usages[global.index()];
        if let Statement::Store { .. } = statement {
            let place = usage.words.and_then(|buffer| PackedPlace::of(buffer, &pointer));
            usage.shares_words |= place.is_some_and(|place| !place.is_whole_words());
            // Storing part of a vector may rewrite all of it.
            usage.quads = usage.quads.filter(|_| pointer.path.len() == 1);
        } else if let Statement::Atomic { fun, .. } = *statement
            && is_float_cell(shader, address)
        {
            let adds = matches!(fun, AtomicFunction::Add | AtomicFunction::Subtract);
            usage.adds_floats |= adds;
            usage.needs_emulation |= !adds && fun != AtomicFunction::Exchange { compare: None };
        }
    }
}
