//! How a shader uses each variable, which decides the type that the variable gets in WGSL.

use super::accumulation;
use super::words::{self, PackedPlace};
use crate::interface::{Buffer, Interface, ParameterKind};
use crate::ir::{Fault, Global, Id, Pointer, Root, Shader, TypeId, has_leaf, walk};
use crate::wgsl::Emulation;
use naga::{AddressSpace, AtomicFunction, FastHashSet, Module, Scalar, Statement, TypeInner};

/// What one variable needs. The default is to stay as it is.
#[derive(Clone, Copy, Default)]
pub struct Usage<'a> {
    /// It is a buffer that must become an array of words.
    pub words: Option<&'a Buffer>,
    /// Those words must be atomic.
    pub shares_words: bool,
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

pub fn is_float_cell(shader: &Shader, address: Id) -> bool {
    shader.module.types[shader.types[address.index()]].inner == TypeInner::Atomic(Scalar::F32)
}

impl<'a> Survey<'a> {
    pub fn of(
        shader: &Shader,
        interface: &'a Interface,
        emulation: Emulation,
    ) -> Result<Self, Fault> {
        let module = &shader.module;
        let usages = module.global_variables.iter().map(|(_, variable)| Usage {
            has_floats: has_atomic(module, variable.ty, |scalar| scalar == Scalar::F32),
            needs_emulation: variable.space == AddressSpace::WorkGroup,
            ..Usage::default()
        });
        let mut survey = Self { usages: usages.collect(), accumulations: FastHashSet::default() };
        for parameter in &interface.parameters {
            if let ParameterKind::Buffer(buffer) = &parameter.kind
                && !words::is_native_buffer(module, buffer, emulation)
            {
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
        self.usages.iter().any(|usage| usage.has_floats || usage.words.is_some())
    }

    pub fn has_native_floats(&self) -> bool {
        self.usages.iter().any(Usage::can_be_native)
    }

    /// Whether this is the unused result of a float addition, and nothing can see the cell while
    /// the addition is under way.
    pub fn only_accumulates(&self, result: Id) -> bool {
        self.accumulations.contains(&result)
    }

    /// Notes that a buffer must become an array of words.
    fn note_buffer(
        &mut self,
        module: &Module,
        name: &str,
        buffer: &'a Buffer,
    ) -> Result<(), Fault> {
        let (ty, usage) =
            (module.global_variables[buffer.global].ty, &mut self.usages[buffer.global.index()]);
        if has_atomic(module, ty, |scalar| scalar.width == 8) {
            let message = format!(
                "an element of `{name}` has 64-bit atomics beside fields that WGSL cannot lay out \
                 as Rust does; move the atomics to a buffer of their own"
            );
            return Err(Fault::refusal(module.global_variables.get_span(buffer.global), message));
        }
        (usage.words, usage.shares_words) = (Some(buffer), buffer.has_atomics);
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
        } else if let Statement::Atomic { fun, .. } = *statement
            && is_float_cell(shader, address)
        {
            let adds = matches!(fun, AtomicFunction::Add | AtomicFunction::Subtract);
            usage.adds_floats |= adds;
            usage.needs_emulation |= !adds && fun != AtomicFunction::Exchange { compare: None };
        }
    }
}
