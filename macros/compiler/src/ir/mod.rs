//! Building and simplifying naga IR. Nothing here knows Rust syntax.
//!
//! Everything goes through one [`Builder`], which folds as it goes. So lowering can be naive, and
//! a pass is a [`rewrite::Rewrite`] of an old function into a new builder.

mod arithmetic;
mod builder;
mod facts;
mod flow;
pub mod fold;
mod interval;
mod marker;
mod memory;
mod prune;
pub mod rewrite;
mod types;
pub mod walk;

pub use builder::Builder;
pub use flow::Assigned;
pub use interval::Interval;
pub use marker::Marker;
pub use memory::{Pointer, Root, Step};
pub use types::size_of;

use naga::{Expression, FastHashMap, FastHashSet, Function, GlobalVariable, Handle, Module};

/// A value in the function being built.
pub type Id = Handle<Expression>;
pub type TypeId = Handle<naga::Type>;
pub type Local = Handle<naga::LocalVariable>;
pub type Global = Handle<GlobalVariable>;

/// A module with one entry point, and what naga IR cannot say about it.
pub struct Shader {
    pub module: Module,
    pub notes: Notes,
    /// The results of the compare-exchanges that must not fail spuriously.
    pub strong_exchanges: FastHashSet<Id>,
    /// The range of each 32-bit integer, by expression index.
    pub intervals: Vec<Option<Interval>>,
    /// The type of each value, or of what a pointer points to, by expression index.
    pub types: Vec<TypeId>,
}

/// What stays true of a module from pass to pass.
#[derive(Clone, Default)]
pub struct Notes {
    pub workgroup_size: [u32; 3],
    pub markers: FastHashMap<Handle<Function>, Marker>,
    /// [`Shader::types`] for each function other than the entry point.
    pub helper_types: FastHashMap<Handle<Function>, Vec<TypeId>>,
    /// The argument block.
    pub arguments: Option<Global>,
    /// The shared memory of the library's collectives, which has no name in the kernel.
    pub scratch: FastHashSet<Global>,
    /// The members of the argument block that are lengths, and so are below 2^31.
    pub lengths: FastHashSet<u32>,
}

impl Shader {
    pub fn entry_point(&self) -> &naga::EntryPoint {
        &self.module.entry_points[0]
    }

    pub fn function(&self) -> &Function {
        &self.entry_point().function
    }
}
