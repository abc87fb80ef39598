//! What the macros tell the runtime about a kernel. Only generated code builds these types.
//!
//! [`laneguard_interface`] says how a [`Variant`] is bound.

use std::fmt;

pub use laneguard_interface::safeguard::{Goal, Input, Safeguard, Step};
pub use laneguard_interface::watch::Home;
pub use laneguard_interface::{Alternative, BufferFact, Choice, Claim, Fact, LaneOrder, Quantity};
use laneguard_interface::{ArgumentBlock, status};
pub use laneguard_interface::{Numbers, Operation, Word};

pub use crate::Feature;
pub use crate::launch::{Launch, Resource};
use crate::layout::{Layout, ParameterKind};

pub type Site = status::Site<&'static str, Text>;
pub type Watched = laneguard_interface::watch::Watched<&'static str, &'static [u32]>;
pub type Event = status::Event<&'static str, Text>;

/// A compiled kernel. It lives in a `static`, so its address identifies it.
#[derive(Debug)]
pub struct Kernel {
    pub name: &'static str,
    pub layout: Layout,
    /// The kernel was checked for a grid of at most this many workgroups.
    pub max_workgroups: Option<u32>,
    /// It was checked for these sizes of subgroup, if not for all.
    pub subgroup_size: Option<std::ops::RangeInclusive<u32>>,
    /// Fastest first. The last needs only the features that the kernel cannot do without.
    pub variants: &'static [Variant],
    pub preconditions: &'static [Precondition],
    pub facts: &'static [BufferFact],
    pub sites: &'static [Site],
    /// The Rust name of each buffer, texture and shared variable, after its name in WGSL.
    pub variables: &'static [(&'static str, &'static str)],
    /// The bindings of the buffers that hold no atomics in Rust. If their WGSL has any, it is to
    /// store part of a word.
    pub plain_buffers: &'static [u32],
    pub seal: Seal,
}

/// Keeps safe code from making a [`Kernel`], whose shaders the runtime gives to wgpu as trusted.
///
/// It is neither `Copy` nor `Clone`, and nothing moves out of a `static`. So safe code can neither
/// take the seal from a real kernel nor change one.
///
/// ```compile_fail,E0133
/// let seal = laneguard::kernel::Seal::new();
/// ```
///
/// ```compile_fail,E0507
/// use laneguard::kernel::Kernel;
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = 1)]
/// fn real(_t: Thread) {}
///
/// static FORGED: Kernel = Kernel { variants: &[], ..real::KERNEL };
/// ```
#[derive(Debug)]
pub struct Seal(());

impl Seal {
    /// # Safety
    ///
    /// In the kernel that gets this seal, every loop of every variant must end, every index must be
    /// in bounds and every division defined. That must hold for any arguments that its layout admits,
    /// and whichever alternatives are chosen, but for omitting a clamp whose goals are not met.
    pub const unsafe fn new() -> Self {
        Self(())
    }
}

impl Kernel {
    pub(crate) fn count(&self, wanted: impl Fn(&ParameterKind) -> bool) -> usize {
        self.layout.parameters.iter().filter(|parameter| wanted(&parameter.kind)).count()
    }

    /// The parameters that are bound, from binding 1 on.
    pub(crate) fn resources(&self) -> impl Iterator<Item = ParameterKind> {
        let kinds = self.layout.parameters.iter().map(|parameter| parameter.kind);
        kinds.filter(|kind| !matches!(kind, ParameterKind::Value { .. }))
    }

    pub(crate) fn buffer_count(&self) -> usize {
        self.count(|kind| matches!(kind, ParameterKind::Buffer { .. }))
    }

    pub(crate) fn argument_block(&self) -> ArgumentBlock {
        ArgumentBlock::new(self.layout.arguments_size, self.buffer_count())
    }

    pub(crate) fn status_binding(&self) -> u32 {
        status::binding(self.resources().count())
    }

    pub(crate) fn tables_binding(&self) -> u32 {
        self.status_binding() + 1
    }

    pub(crate) fn shadow_binding(&self) -> u32 {
        self.tables_binding() + 1
    }

    /// The word of the argument block that holds the length of the buffer at a binding.
    pub(crate) fn length_word(&self, slot: u32) -> Option<usize> {
        self.layout.parameters.iter().find_map(|parameter| match parameter.kind {
            ParameterKind::Buffer { binding, length_offset, .. } if binding == slot => {
                Some(length_offset as usize / 4)
            }
            _ => None,
        })
    }

    pub(crate) fn workgroup_threads(&self) -> u64 {
        self.layout.workgroup_size.iter().fold(1, |all, &side| all.saturating_mul(side.into()))
    }
}

/// As the subject of an error.
impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "kernel `{}`", self.name)
    }
}

/// One shader for a kernel. It needs none of wgpu's checks: each of its loops is proved to end or
/// counts its own iterations, and each index and divisor is proved safe or guarded.
#[derive(Debug)]
pub struct Variant {
    pub needs: &'static [Feature],
    /// The least that the device must promise.
    pub lane_order: LaneOrder,
    /// The shader when no [`Choice`] is made.
    pub wgsl: &'static str,
    pub alternatives: &'static [Alternative<&'static str>],
    /// For each line of `wgsl`, an index into [`Kernel::sites`].
    pub line_sites: &'static [u32],
    /// Bytes of workgroup memory, as WebGPU counts them.
    pub shared_size: u32,
    pub uses_status: bool,
    /// Unless it is empty, the contents of a read-only buffer of long constant tables.
    pub tables: &'static [u32],
    /// Whether it has accesses that are neither proved nor watched.
    pub is_blind: bool,
    /// The variables that it watches for races. Such a variant runs only where that is asked for.
    pub watched: &'static [Watched],
    /// With `steps` and `goals`, how a launch proves some of the shader's safeguards needless.
    pub inputs: &'static [Input],
    pub steps: &'static [Step],
    pub goals: &'static [Goal],
}

/// A message, and how to make it from the words that the shader recorded.
#[derive(Debug)]
pub enum Text {
    Fixed(&'static str),
    Formatted { words: u32, format: fn(&[u32]) -> String },
}

/// What a proof of race freedom assumed: one of the sums, in wide integers, is not negative.
#[derive(Debug)]
pub struct Precondition {
    pub sums: &'static [&'static [Term]],
    /// The access whose proof needs it, as an index into [`Kernel::sites`].
    pub site: u32,
    /// The condition in the user's names.
    pub description: &'static str,
}

/// A product of launch-time quantities.
#[derive(Debug)]
pub struct Term {
    pub coefficient: i128,
    pub factors: &'static [Quantity],
}

/// Names the item type of an `Append`, however the kernel spells it.
pub trait Appends {
    type Item;
}

impl<T> Appends for crate::Append<T> {
    type Item = T;
}

/// Names the host's views of a `Tensor`, however the kernel spells it.
pub trait Shaped {
    type Element;
    type View<'a, E: 'a>;
    type ViewMut<'a, E: 'a>;
}

impl<T, const N: usize> Shaped for crate::Tensor<T, N> {
    type Element = T;
    type View<'a, E: 'a> = crate::TensorView<'a, E, N>;
    type ViewMut<'a, E: 'a> = crate::TensorViewMut<'a, E, N>;
}
