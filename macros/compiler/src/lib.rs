//! Compiles Laneguard kernels from Rust through naga IR to WGSL.
//!
//! This crate is an internal part of `laneguard`, and its interface may change in any release.
//!
//! A kernel goes through these modules in order, as `kernel` calls them:
//! 1. `source` collects items and resolves names, against the Rust in `library/`, and
//!    `macro_rules` expands the user's macros;
//! 2. `infer` gives each function a typed tree;
//! 3. `lower` inlines it all into one function of naga IR, which `ir` simplifies;
//! 4. `lints` hands that to the race checker, and `premises` adds checks of what its proofs need;
//! 5. `expand` adds what would confuse the checker: panics, retry loops and packed layouts;
//! 6. `safety` finds the indices that are in bounds, and `wgsl` writes the result.

mod assumptions;
mod declaration;
mod diagnostic;
mod expand;
mod infer;
pub mod interface;
mod ir;
mod kernel;
pub mod limits;
mod lints;
mod locations;
mod lower;
mod macro_rules;
mod options;
pub mod output;
mod premises;
mod program;
mod safety;
mod shaders;
mod site;
mod source;
mod stages;
mod ty;
mod wgsl;

pub use diagnostic::{Diagnostic, DiagnosticKind, Extent, Severity};
pub use infer::{check_lint_attribute, is_lint_attribute};
#[doc(hidden)]
pub use lints::{Fences, Observer};
pub use source::{Link, Unit, external_imports, find_attribute, is_for_tests, name_of};

use declaration::Declaration;
use output::Output;
use program::Program;
use source::Origin;

/// A `#[gpu] mod` or a lone kernel, with all that it imports.
pub struct Input {
    /// What the user's manifest calls the `laneguard` crate.
    pub crate_name: String,
    pub unit: Unit,
    pub is_lone_kernel: bool,
    pub imported: Vec<Unit>,
    /// Also write the IR after each pass, as [`output::Kernel::listings`].
    pub dump: bool,
}

/// Compiles the unit's kernels.
pub fn compile(input: Input) -> Output {
    compile_with(input, false, None)
}

/// Like [`compile`], for tests. It verifies the IR after each pass, and shows the observer each run
/// of the checker.
#[doc(hidden)]
pub fn compile_observed(input: Input, observer: Option<Box<Observer>>) -> Output {
    compile_with(input, true, observer)
}

fn compile_with(input: Input, verifies: bool, observer: Option<Box<Observer>>) -> Output {
    let mut program = Program::new(&input.crate_name);
    program.observer = observer;
    (program.inspector.verifies, program.inspector.lists) = (verifies, input.dump);
    let origin = if input.is_lone_kernel { Origin::LoneKernel } else { Origin::Module };
    let functions = program.add_units(input.unit, origin, input.imported);
    let kernels = (functions.iter())
        .filter_map(|function| {
            let attribute = find_attribute(&function.attributes, "kernel")?;
            Some(kernel::compile(&program, &Declaration::read(&program, function, attribute)))
        })
        .collect();
    Output {
        kernels,
        diagnostics: program.take_diagnostics(),
        loose_readers: program.loose_readers.take(),
        presumed: program.presumed.take(),
    }
}
