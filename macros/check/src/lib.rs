//! Finds races and atomic misuse in compute shaders.
//!
//! For shaders, use the `laneguard-check` command, which the `cli` feature builds. Rust
//! kernels need nothing from here, as `laneguard` runs the checker for them.
//!
//! The library has no public interface. What it exports is hidden, serves Laneguard's own compiler,
//! command and tests, and may change in any release.

// `check` reads one entry point and returns a `Report`. `trace` runs the entry point for a symbolic
// thread, `prover` shows with `solver`'s help which of its accesses can never meet, `witness` looks
// for a launch in which the others do, and `lints` says what is wrong. `analysis` orders them.

mod analysis;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod grid;
mod grounds;
mod ir;
mod limits;
mod lint;
mod lints;
mod marker;
mod names;
mod options;
mod prover;
mod report;
mod sizes;
mod solver;
mod tables;
mod trace;
mod uniformity;
mod witness;

use std::panic::{AssertUnwindSafe, catch_unwind};

#[doc(hidden)]
pub use grid::{unread_axes, workgroup_size};
#[doc(hidden)]
pub use ir::{children, each_operand};
#[doc(hidden)]
pub use laneguard_interface::Fact;
#[doc(hidden)]
pub use lint::Level;
#[doc(hidden)]
pub use lints::Lint;
#[doc(hidden)]
pub use marker::Marker;
#[doc(hidden)]
pub use options::{Dialect, Options, Semantics};
#[doc(hidden)]
pub use report::{
    Assumption, Finding, Invocation, Precondition, Quantity, Report, Unproven, Witness, Word,
};
#[doc(hidden)]
pub use trace::Site;
#[doc(hidden)]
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
#[doc(hidden)]
pub fn check(module: &naga::Module, entry: &naga::EntryPoint, options: &Options<'_>) -> Report {
    let size = workgroup_size(module, entry, &Default::default());
    let context = Context { module, entry, options, size };
    // naga's accessors panic on a dangling handle, and a macro must not.
    let outcome = catch_unwind(AssertUnwindSafe(|| analysis::analyse(&context)));
    outcome
        .unwrap_or(Err(Excess::Malformed))
        .unwrap_or_else(|excess| lints::unproven_access::unchecked(&context, excess))
}
