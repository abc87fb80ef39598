//! Turns a checked shader into WGSL that a device can run.
//!
//! The checker sees what the user wrote. Only here do panics get recorded, barriers get their
//! fences, and the atomics and element types that WGSL lacks get built from those it has.

mod accumulation;
mod arguments;
mod atomics;
mod broadcast;
mod control;
mod deferral;
mod fences;
mod hoisting;
mod lookahead;
mod loops;
mod memory;
mod nesting;
mod panics;
mod plan;
mod repetition;
mod status;
mod subroutines;
mod survey;
mod tables;
mod tensors;
mod termination;
#[cfg(test)]
mod tests;
mod vectors;
mod watch;
mod words;

use crate::interface::Interface;
use crate::ir::{Fault, Global, Shader, verify};
use crate::safety::{self, LaunchProof};
use crate::stages::Stage;
use crate::wgsl::{self, Dialect, Emulation};
pub use fences::kept;
use laneguard_interface::Feature;
use memory::FloatAtomics;
use naga::Span;
pub use subroutines::subroutine;
pub use tensors::flatten;
pub use watch::announce;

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
    pub proof: LaunchProof,
    /// Each of the kernel's own global variables: its name in WGSL, then its original name.
    pub variables: Vec<(String, String)>,
}

/// What a shader tells the host from some place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reported {
    /// The panic or the text of the marker with this span.
    Marker,
    EndlessLoop,
}

/// Numbers the places that a shader reports from.
pub trait Sites {
    fn report(&mut self, span: Span, kind: Reported) -> u32;
}

/// The variants of a shader, with the fastest first and the one that needs the least last.
///
/// `after` is shown what each pass leaves. A pass returns `None` if it has nothing to do.
pub fn shaders(
    checked: &Shader,
    interface: &Interface,
    sites: &mut dyn Sites,
    form: Form,
    after: &dyn Fn(Stage, &Shader) -> Result<(), Fault>,
) -> Result<Vec<Written>, Fault> {
    nesting::check(checked)?;
    let improved = if form == Form::Executable { loops::improve(checked)? } else { None };
    let improved = improved.as_ref().unwrap_or(checked);
    after(Stage::Loops, improved)?;
    let widened = vectors::widen(improved, interface);
    let widened = widened.as_ref().unwrap_or(improved);
    after(Stage::Vectors, widened)?;
    let (controlled, uses_status) = control::expand(widened, interface, sites, form);
    after(Stage::Control, &controlled)?;
    let controlled = tables::hoist(&controlled, form).unwrap_or(controlled);
    after(Stage::Tables, &controlled)?;
    let callees = subroutines::finish(&controlled, sites, form, after)?;
    let has_native_floats =
        survey::Survey::of(&controlled, interface, Emulation::default())?.has_native_floats();
    let choices: &[_] = match form == Form::Executable && has_native_floats {
        true => &[FloatAtomics::Native, FloatAtomics::Emulated],
        false => &[FloatAtomics::Emulated],
    };
    let write = |floats: FloatAtomics, emulation: Emulation| {
        let survey = survey::Survey::of(&controlled, interface, emulation)?;
        let lowered = memory::expand(&controlled, &survey, floats);
        let shader = lowered.as_ref().unwrap_or(&controlled);
        if emulation.f16 || !emulation.int64 {
            after(Stage::Memory, shader)?;
            verify::validate(shader, Stage::Memory)?;
        }
        let (text, proof) = match form {
            Form::Portable => (
                wgsl::write(shader, &callees, Dialect::Browser, emulation)?,
                LaunchProof::default(),
            ),
            Form::Executable => {
                let (safety, proof) = safety::verify(shader, interface);
                (
                    wgsl::write(shader, &callees, Dialect::Runtime(interface, &safety), emulation)?,
                    proof,
                )
            }
        };
        let notes = &checked.notes;
        let own_name = |(global, name): (&Global, &String)| {
            let is_own = Some(*global) != notes.arguments && !notes.scratch.contains(global);
            let original = checked.module.global_variables.try_get(*global).ok()?.name.clone()?;
            is_own.then(|| (name.clone(), original))
        };
        let variables = text.globals.iter().filter_map(own_name).collect();
        Ok(Written { text, uses_status, proof, variables })
    };
    let mut all = Vec::new();
    for &floats in choices {
        let native: Written = write(floats, Emulation::default())?;
        // Browsers have `f16` on most devices, and 64-bit integers on none.
        let f16 = native.text.needs.contains(&Feature::F16) && form == Form::Executable;
        let int64 = native.text.needs.contains(&Feature::Int64);
        let fallbacks = [Emulation { f16, int64 }, Emulation { f16, int64: false }];
        let fallbacks = fallbacks.into_iter().filter(|&it| it != Emulation::default());
        all.push(native);
        all.extend(fallbacks.flat_map(|emulation| write(floats, emulation)).take(1));
    }
    Ok(all)
}
