//! Finds races and atomic misuse in compute shaders.
//!
//! [`check`] reads one entry point of a [`naga::Module`] and returns a [`Report`].

mod limits;
mod lint;
mod marker;
mod operands;
mod options;
mod report;
mod uniformity;

pub use lint::{Level, Lint};
pub use marker::Marker;
pub use options::{Dialect, Options};
pub use report::{Finding, Invocation, Precondition, Quantity, Report, Witness};
pub use uniformity::Uniformity;

/// Checks one compute entry point. The module need not have passed naga's validator.
pub fn check(_module: &naga::Module, _entry: &naga::EntryPoint, _options: &Options<'_>) -> Report {
    Report::default()
}
