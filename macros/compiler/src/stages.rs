//! The stages that a kernel's IR goes through, and what may be done with it after each.

use crate::diagnostic::Diagnostic;
use crate::expand::Form;
use crate::ir::{Fault, Shader, verify};
use crate::lower::{Lowered, Request};
use crate::program::Program;
use crate::wgsl;
use std::cell::RefCell;

/// The IR as one pass leaves it, in the order of the passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Inlined, and folded as far as one walk can.
    Lowered,
    /// Simplified. This is what the checker reads.
    Checked,
    /// With checks of the preconditions that the host cannot evaluate, and with flat tensors.
    Premises,
    /// With the ranges of loop variables used, and short loops unrolled.
    Loops,
    /// With the elements of buffers and shared arrays as vectors, where they can be.
    Vectors,
    /// With panics, printing, loop counters, fences and the launch's own arguments.
    Control,
    /// With constant tables moved out of the function.
    Tables,
    /// With only the types and the atomics that WGSL has. This is what is printed.
    Memory,
}

impl Stage {
    /// What `LANEGUARD_DUMP` calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lowered => "lowered",
            Self::Checked => "checked",
            Self::Premises => "premises",
            Self::Loops => "loops",
            Self::Vectors => "vectors",
            Self::Control => "control",
            Self::Tables => "tables",
            Self::Memory => "memory",
        }
    }
}

/// A kernel at one stage, as text.
pub struct Listing {
    pub stage: Stage,
    /// Which of the kernel's shaders it is on the way to. Empty for the one that any device can run.
    pub variant: &'static str,
    pub text: String,
}

/// Looks at the IR between passes. By default it costs nothing.
#[derive(Default)]
pub(crate) struct Inspector {
    pub verifies: bool,
    pub lists: bool,
    pub listings: RefCell<Vec<Listing>>,
}

impl Inspector {
    /// Call this after each pass. A shader that it refuses must go no further.
    pub fn after(&self, stage: Stage, shader: &Shader, variant: &'static str) -> Result<(), Fault> {
        shader.notes.fault.clone().map_or(Ok(()), Err)?;
        if self.lists {
            self.listings.borrow_mut().push(Listing { stage, variant, text: wgsl::dump(shader) });
        }
        if self.verifies && !shader.notes.has_tensors {
            verify::verify(shader, stage)
        } else {
            Ok(())
        }
    }
}

impl Lowered {
    /// The [`Listing::variant`] of its shaders of one form.
    pub fn variant(&self, form: Form) -> &'static str {
        match form {
            Form::Portable => "portable",
            Form::Executable if self.has_subgroups => "with subgroups",
            Form::Executable => "",
        }
    }

    /// [`Inspector::after`], for a pass before the back end. Reports a fault, and then gives `None`.
    pub fn inspect(&self, program: &Program, request: &Request, stage: Stage) -> Option<()> {
        let outcome = program.inspector.after(stage, &self.shader, self.variant(Form::Executable));
        outcome.map_err(|fault| self.report(program, request, fault)).ok()
    }

    pub fn report(&self, program: &Program, request: &Request, fault: Fault) {
        let site = self.sites.get(fault.span);
        let at = site.map_or(request.name, |site| site.anchor.unwrap_or(site.extent));
        program.report(Diagnostic::new(fault.severity, at, fault.message));
    }
}
