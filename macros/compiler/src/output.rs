//! What the compiler gives the macros.

use crate::Diagnostic;
pub use crate::expand::Feature;
use crate::interface::Interface;
pub use crate::site::{Event, Piece, Text};
pub use crate::ty::Scalar;
use std::collections::BTreeSet;

pub struct Output {
    /// In the order of the source.
    pub kernels: Vec<Kernel>,
    pub diagnostics: Vec<Diagnostic>,
    /// The functions that use an atomic as if it were a number, which rustc would refuse.
    pub loose_readers: Vec<String>,
    /// Names taken to be the library's without a `use` to say so, for rustc to confirm.
    pub presumed: Vec<syn::Ident>,
}

/// A kernel, as far as it is known even if it has errors.
pub struct Kernel {
    pub rank: usize,
    /// One for each parameter after the `Thread`.
    pub arguments: Vec<HostArgument>,
    /// One, unless the kernel is generic.
    pub instances: Vec<Instance>,
}

/// What the host passes for a parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostArgument {
    Value,
    Size,
    Flag,
    /// `plain` is the host's element type, where the kernel's is an atomic or an array of them.
    Buffer {
        writes: bool,
        plain: Option<String>,
    },
    Append,
    Texture {
        writes: bool,
    },
}

pub struct Instance {
    pub generic_arguments: Vec<syn::GenericArgument>,
    /// `None` if it has errors.
    pub compiled: Option<Compiled>,
}

#[derive(Default)]
pub struct Compiled {
    pub workgroup_size: [u32; 3],
    pub max_workgroups: Option<u32>,
    pub interface: Interface,
    pub portable: String,
    /// Fastest first.
    pub variants: Vec<Variant>,
    pub preconditions: Vec<Precondition>,
    pub facts: BTreeSet<BufferFact>,
    pub sites: Vec<Location>,
    /// The Rust name of each variable, after its name in WGSL.
    pub variables: BTreeSet<(String, String)>,
    pub checked: Option<String>,
}

pub struct Variant {
    pub needs: Vec<Feature>,
    /// Subgroups must be consecutive runs of `local_index`.
    pub needs_lane_order: bool,
    pub wgsl: String,
    pub line_sites: Vec<u32>,
    pub shared_size: u32,
    pub uses_status: bool,
}

#[derive(PartialEq)]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub event: Event,
}

/// Coefficients, each with the quantities that it multiplies.
pub type Sum = Vec<(i128, Vec<Quantity>)>;

/// At least one of the sums is not negative.
pub struct Precondition {
    pub sums: Vec<Sum>,
    pub site: u32,
    pub description: String,
}

/// Named as the runtime names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Unsigned(u32),
    Signed(u32),
    Workgroups(usize),
}

/// What must be true of a read-only buffer parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BufferFact {
    pub binding: u32,
    pub fact: Fact,
}

/// Named as the runtime names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fact {
    Sorted,
}
