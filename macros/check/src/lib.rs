//! Finds races and atomic misuse in compute shaders.
//!
//! [`check`] reads one entry point of a [`naga::Module`] and returns a [`Report`].
//!
//! Inside, `trace` runs the entry point for a symbolic thread, `prover` shows with `solver`'s help
//! which of its accesses can never meet, `witness` looks for a launch in which the others do, and
//! `lints` says what is wrong.

mod analysis;
mod grid;
mod ir;
mod limits;
mod lint;
mod lints;
mod marker;
mod names;
mod options;
mod preconditions;
mod prover;
mod report;
mod solver;
mod trace;
mod uniformity;
mod witness;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use grid::unread_axes;
pub use lint::{Level, Lint};
pub use marker::Marker;
pub use options::{Dialect, Options};
pub use report::{Finding, Invocation, Precondition, Quantity, Report, Witness};
pub use uniformity::Uniformity;

use limits::Excess;

/// What every pass needs to know of the entry point.
struct Context<'a> {
    module: &'a naga::Module,
    entry: &'a naga::EntryPoint,
    options: &'a Options<'a>,
    size: [u32; 3],
}

/// Checks one compute entry point. The module need not have passed naga's validator.
///
/// An entry point that cannot be analysed gets an `unproven_access` finding that says why.
pub fn check(module: &naga::Module, entry: &naga::EntryPoint, options: &Options<'_>) -> Report {
    let context = Context { module, entry, options, size: grid::workgroup_size(module, entry) };
    // naga's accessors panic on a dangling handle, and a macro must not.
    let outcome = catch_unwind(AssertUnwindSafe(|| analysis::analyse(&context)));
    outcome
        .unwrap_or(Err(Excess::Malformed))
        .unwrap_or_else(|excess| lints::unproven_access::unchecked(&context, excess))
}
