//! Type inference, which turns the syntax of a function into a typed [`tree`].
//!
//! A macro sees no types, so we infer them as rustc does: by unification over a function, with
//! `i32` and `f64` as the defaults of literals. Unlike rustc we infer a generic function once for
//! each instance, and leave to it all that does not change a result, such as borrowing.

mod attributes;
mod bounds;
mod calls;
mod closures;
mod coercions;
mod composition;
mod control;
mod deref;
mod derives;
mod describe;
mod env;
mod expressions;
mod extent;
mod format;
mod generics;
mod instance;
mod lookup;
mod methods;
mod mutability;
mod names;
mod obligations;
mod operators;
mod paths;
mod patterns;
mod statements;
mod std_macros;
mod table;
#[cfg(test)]
mod tests;
mod traits;
pub mod tree;
mod types;
mod user_macros;

pub use attributes::{check_lint_attribute, hand_down_lints, is_lint_attribute};
pub use composition::Composition;
pub use env::Env;
pub use generics::parameters;
pub use instance::{Body, InstanceKey};
pub use mutability::Mutability;
pub use obligations::operator_names;
pub use traits::{Callee, Header};

use crate::program::Program;

/// The unknown types of one function, and what is still to be found out about them.
pub struct Solver<'p> {
    pub program: &'p Program,
    pub table: table::Table,
    bounds: bounds::Bounds,
    pending: Vec<obligations::Pending>,
    /// A type parameter has only the traits that its bounds give it, as in rustc.
    hides_arguments: bool,
    doubts: lookup::Doubts,
}

impl<'p> Solver<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self {
            program,
            table: table::Table::default(),
            bounds: Default::default(),
            pending: Vec::new(),
            hides_arguments: false,
            doubts: Default::default(),
        }
    }
}
