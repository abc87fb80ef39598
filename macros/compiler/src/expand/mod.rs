//! Turns a checked shader into WGSL that a device can run.
//!
//! The checker sees what the user wrote. Only here do panics get recorded, barriers get their
//! fences, and the atomics and element types that WGSL lacks get built from those it has.

mod accumulation;
mod arguments;
mod atomics;
mod broadcast;
mod control;
mod fences;
mod loops;
mod memory;
mod pending;
mod plan;
mod status;
mod survey;
mod tables;
mod termination;
mod validate;
mod words;

use crate::interface::Interface;
use crate::ir::Shader;
use crate::wgsl::{self, Dialect};
pub use fences::kept;
use memory::FloatAtomics;
use naga::Span;

/// Who a shader is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Other hosts, browsers among them. It records no panics and prints nothing.
    Portable,
    /// Laneguard's runtime.
    Executable,
}

/// A finished shader, whose entry point is `main`.
pub struct Written {
    pub text: wgsl::Text,
    pub uses_status: bool,
    /// Each of the kernel's own global variables: its name in WGSL, then its original name.
    pub variables: Vec<(String, String)>,
}

/// What a shader tells the host from some place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    /// The panic or the text of the marker with this span.
    Marker,
    EndlessLoop,
}

/// Numbers the places that a shader reports from.
pub trait Sites {
    fn report(&mut self, span: Span, kind: Report) -> u32;
}

/// Why a kernel has no valid shader.
#[derive(Clone, Debug)]
pub struct BackEndError {
    pub span: Span,
    pub message: String,
}

/// The one portable shader, or the executable variants with the fastest first.
pub fn shaders(
    checked: &Shader,
    interface: &Interface,
    sites: &mut dyn Sites,
    form: Form,
) -> Result<Vec<Written>, BackEndError> {
    validate::limits(checked)?;
    let improved = if form == Form::Executable { loops::improve(checked) } else { None };
    let (controlled, uses_status) =
        control::expand(improved.as_ref().unwrap_or(checked), interface, sites, form);
    let controlled = tables::hoist(&controlled, form).unwrap_or(controlled);
    let survey = survey::Survey::of(&controlled, interface)?;
    let (dialect, choices): (_, &[_]) = match form {
        Form::Portable => (Dialect::Browser, &[FloatAtomics::Emulated]),
        Form::Executable if survey.has_native_floats() => {
            (Dialect::Runtime(interface), &[FloatAtomics::Native, FloatAtomics::Emulated])
        }
        Form::Executable => (Dialect::Runtime(interface), &[FloatAtomics::Emulated]),
    };
    let write = |&floats: &FloatAtomics| {
        let lowered = memory::expand(&controlled, &survey, floats);
        let shader = lowered.as_ref().unwrap_or(&controlled);
        validate::module(shader)?;
        let text =
            wgsl::write(shader, dialect).map_err(|error| validate::bug(error.span, error.what))?;
        let variables = (text.globals.clone().into_iter())
            .filter(|&(global, _)| Some(global) != checked.notes.arguments)
            .filter(|(global, _)| !checked.notes.scratch.contains(global))
            .filter_map(|(global, name)| {
                Some((name, checked.module.global_variables.try_get(global).ok()?.name.clone()?))
            })
            .collect();
        Ok(Written { text, uses_status, variables })
    };
    choices.iter().map(write).collect()
}
