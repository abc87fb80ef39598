//! What the compiler gives the macros.

use crate::Diagnostic;
use crate::interface::Interface;
pub use crate::safety::LaunchProof;
pub use crate::site::{Event, Piece, Text};
pub use crate::stages::{Listing, Stage};
pub use crate::ty::Scalar;
pub use laneguard_interface::Quantity;
use laneguard_interface::{Alternative, BufferFact, Feature, LaneOrder, status};
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Output {
    /// In the order of the source.
    pub kernels: Vec<Kernel>,
    pub bundles: Vec<Bundle>,
    pub diagnostics: Vec<Diagnostic>,
    /// The functions that use an atomic as if it were a number, which rustc would refuse.
    pub loose_readers: Vec<String>,
    /// An item that compiles only if rustc agrees with what we have inferred.
    pub confirmations: proc_macro2::TokenStream,
    /// If any of these paths leads to another unit, the result with that unit may be another.
    pub wanted: Vec<crate::Wanted>,
}

/// A kernel, as far as it is known even if it has errors.
pub struct Kernel {
    pub rank: usize,
    /// One for each parameter after the `Thread`.
    pub arguments: Vec<HostArgument>,
    /// One, unless the kernel is generic.
    pub instances: Vec<Instance>,
    /// Each stage that each instance reached, if [`Input::dump`](crate::Input::dump) is set.
    pub listings: Vec<Listing>,
}

/// One of the unit's structs of references, which needs a twin for the host to fill in.
pub struct Bundle {
    pub name: String,
    pub fields: Vec<HostArgument>,
    pub is_copy: bool,
}

/// What the host passes for a parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostArgument {
    Value,
    Size,
    Flag,
    /// An enum without fields, as a number of this type.
    Tag(Scalar),
    /// Fields or elements, each after the text that reaches it, such as `.0`. If any is a reference,
    /// the host passes a [`Bundle`]'s twin.
    Parts {
        parts: Vec<(String, HostArgument)>,
        is_bundle: bool,
    },
    /// `plain` is the host's element type, where the kernel's is an atomic or an array of them.
    Buffer {
        is_slice: bool,
        writes: bool,
        plain: Option<String>,
    },
    /// Likewise.
    Tensor {
        writes: bool,
        plain: Option<String>,
    },
    Append,
    /// A type that the host passes as the kernel writes it, and that binds itself.
    Resource {
        writes: bool,
    },
}

impl HostArgument {
    /// Whether both are taken apart in the same way, if at all.
    pub fn has_same_parts(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Parts { parts: a, .. }, Self::Parts { parts: b, .. }) => {
                a.len() == b.len()
                    && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && a.1.has_same_parts(&b.1))
            }
            (Self::Parts { .. } | Self::Tag(_), _) | (_, Self::Parts { .. } | Self::Tag(_)) => {
                self == other
            }
            _ => true,
        }
    }

    /// Whether the kernel can change something that the host passes here.
    pub fn writes(&self) -> bool {
        match self {
            Self::Value | Self::Size | Self::Flag | Self::Tag(_) => false,
            Self::Parts { parts, .. } => parts.iter().any(|(_, part)| part.writes()),
            Self::Buffer { writes, .. }
            | Self::Tensor { writes, .. }
            | Self::Resource { writes } => *writes,
            Self::Append => true,
        }
    }
}

pub struct Instance {
    pub generic_arguments: Vec<syn::GenericArgument>,
    /// `None` if it has errors.
    pub compiled: Option<Compiled>,
}

/// Tells an instance from any other of the same source, and changes if its lines move.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Fingerprint(pub u64);

/// If [`Input::known`](crate::Input::known) has its fingerprint, it ends after `interface`.
#[derive(Default)]
pub struct Compiled {
    pub fingerprint: Fingerprint,
    pub workgroup_size: [u32; 3],
    pub max_workgroups: Option<u32>,
    pub subgroup_size: Option<[u32; 2]>,
    pub interface: Interface,
    pub portable: String,
    /// Fastest first.
    pub variants: Vec<Variant>,
    pub preconditions: Vec<Precondition>,
    pub facts: BTreeSet<BufferFact>,
    pub sites: Vec<Location>,
    /// The Rust name of each variable, after its name in WGSL.
    pub variables: BTreeSet<(String, String)>,
}

pub struct Variant {
    pub needs: BTreeSet<Feature>,
    pub lane_order: LaneOrder,
    pub wgsl: String,
    pub alternatives: Vec<Alternative<String>>,
    pub line_sites: Vec<u32>,
    pub shared_size: u32,
    pub uses_status: bool,
    pub tables: Vec<u32>,
    pub proof: LaunchProof,
    /// Whether it has accesses that are neither proved nor watched.
    pub is_blind: bool,
    pub watched: Vec<Watched>,
}

pub type Watched = laneguard_interface::watch::Watched<String, Vec<u32>>;

/// A site, as the runtime gets it.
pub type Location = status::Site<String, Text>;

/// Coefficients, each with the quantities that it multiplies.
pub type Sum = Vec<(i128, Vec<Quantity>)>;

/// At least one of the sums is not negative.
pub struct Precondition {
    pub sums: Vec<Sum>,
    pub site: u32,
    pub description: String,
}
