//! Compiles Laneguard kernels from Rust through naga IR to WGSL.
//!
//! This crate is an internal part of `laneguard`, and its interface may change in any release.
//!
//! A kernel goes through these modules in order, as `kernel` calls them:
//! 1. `source` collects items and resolves names, against the Rust in `library/`, and
//!    `macro_rules` expands the user's macros;
//! 2. `infer` gives each function a typed tree, which `referee` has rustc confirm;
//! 3. `lower` inlines it all into one function of naga IR, which `ir` simplifies;
//! 4. `lints` hands that to the race checker, and `premises` adds checks of what its proofs need;
//! 5. `expand` adds what would confuse the checker: panics, retry loops and packed layouts;
//! 6. `safety` finds the indices that are in bounds, and `wgsl` writes the result.

mod assumptions;
mod declaration;
mod diagnostic;
mod expand;
mod facts;
mod infer;
mod inputs;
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
mod referee;
mod safety;
mod shaders;
mod site;
mod source;
mod stages;
mod ty;
mod wgsl;

pub use diagnostic::{Diagnostic, DiagnosticKind, Extent, Severity};
pub use facts::{strip_facts, strip_field_facts};
pub use infer::{check_lint_attribute, hand_down_lints, is_lint_attribute};
#[doc(hidden)]
pub use lints::{Fences, Observer};
pub use source::{Link, Need, Unit, Wanted, external_imports, outer_globs};
pub use source::{attributes_of, find_attribute, is_for_tests, kernels_among};
pub use source::{name_of, open_conditions, regroup, settle};

use declaration::Declaration;
use output::Output;
use program::Program;
use source::{Def, Origin};
use std::collections::HashSet;

/// A `#[gpu] mod`, a lone kernel or a lone `#[gpu]` item, with all that it imports.
pub struct Input {
    /// What the user's manifest calls the `laneguard` crate.
    pub crate_name: String,
    pub unit: Unit,
    /// It is no module.
    pub is_lone_kernel: bool,
    pub imported: Vec<Unit>,
    /// Also write the IR after each pass, as [`output::Kernel::listings`].
    pub dump: bool,
    /// The instances that the caller has from an earlier build, which need no checks or shaders.
    pub known: HashSet<output::Fingerprint>,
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
    let items = input.unit.items.clone();
    let (unit, defs) = program.add_units(input.unit, origin, input.imported);
    let kernels: Vec<_> = (defs.iter())
        .filter_map(|def| {
            let Def::Function(function) = def else { return None };
            let attribute = find_attribute(&function.attributes, "kernel")?;
            Some(kernel::compile(
                &program,
                &Declaration::read(&program, function, attribute),
                &input.known,
            ))
        })
        .collect();
    let is_lone_item = program.is_lone_item(unit);
    if is_lone_item {
        defs.iter().for_each(|def| program.explore(def));
    }
    let (mut wanted, has_errors) = (program.wanted.take(), program.failures() > 0);
    wanted.retain(|path| has_errors || path.need == Need::Scope);
    let confirmations = referee::confirmations(&program, unit, &items);
    // A kernel that uses the item will meet its errors.
    let diagnostics = if is_lone_item { Vec::new() } else { program.take_diagnostics() };
    let structs =
        defs.iter().filter_map(|def| if let Def::Adt(adt) = def { Some(adt) } else { None });
    Output {
        kernels,
        bundles: structs.filter_map(|adt| inputs::bundle(&program, adt)).collect(),
        diagnostics,
        loose_readers: program.loose_readers.take(),
        confirmations,
        wanted,
    }
}
