//! What the macros tell the runtime about a kernel. Only generated code builds these types.
//!
//! A [`Variant`] binds like the portable shader ([`crate::layout`]), with three differences.
//!
//! **The argument block is longer.** These `u32` words follow `layout.arguments_size`:
//! 1. for each buffer parameter in order, the index within the binding of the view's first element
//!    (0 for an append buffer);
//! 2. the number of workgroups of a 1-D grid. Workgroup `id.y * num_workgroups.x + id.x` returns at
//!    once unless it is below that number, so the runtime may fold a long grid into two axes;
//! 3. the index of the launch's record in the status buffer.
//!
//! The block holds only 32-bit scalars and is declared by [`ARGUMENTS_DECLARATION`], which the
//! runtime may replace with `var<immediate>`. It also finds the first and the third of those words
//! by their names, `arguments.laneguard_start_NAME` and `arguments.laneguard_record`.
//!
//! **A status buffer may follow the last binding.** It is `laneguard_status`, an
//! `array<atomic<u32>>`:
//! - word 0 counts the words that `println!` has asked for, and may pass [`LOG_WORDS`];
//! - the next [`LOG_WORDS`] words are the log. An entry is the launch's record index, a site's
//!   index, and that site's words. One that does not fit whole is not written;
//! - records of [`RECORD_WORDS`] zeroed words go anywhere after that. The first thread to panic
//!   writes its site's index plus one, its global index, and the site's words.
//!
//! **Some 64-bit operations are calls**, of one-line functions such as `laneguard_divide_u64`, which
//! the runtime may replace.

use std::fmt;

pub use crate::Feature;
pub use crate::launch::Launch;
use crate::layout::{Layout, ParameterKind};

/// The text that declares the argument block in every variant, up to the variable's name.
pub const ARGUMENTS_DECLARATION: &str = "@group(0) @binding(0) var<uniform>";

/// Words in the log of the status buffer.
pub const LOG_WORDS: u32 = 1 << 16;

/// Words in a launch's record.
pub const RECORD_WORDS: u32 = 16;

/// A compiled kernel. It lives in a `static`, so its address identifies it.
#[derive(Debug)]
pub struct Kernel {
    pub name: &'static str,
    pub layout: Layout,
    /// The kernel was checked for a grid of at most this many workgroups.
    pub max_workgroups: Option<u32>,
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
}

impl Kernel {
    pub(crate) fn count(&self, wanted: impl Fn(&ParameterKind) -> bool) -> usize {
        self.layout.parameters.iter().filter(|parameter| wanted(&parameter.kind)).count()
    }

    pub(crate) fn buffer_count(&self) -> usize {
        self.count(|kind| matches!(kind, ParameterKind::Buffer { .. }))
    }

    /// Words in the argument block of a variant.
    pub(crate) fn argument_words(&self) -> usize {
        self.layout.arguments_size as usize / 4 + self.buffer_count() + 2
    }

    pub(crate) fn status_binding(&self) -> u32 {
        1 + self.count(|kind| !matches!(kind, ParameterKind::Value { .. })) as u32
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

/// One shader for a kernel. Each of its loops is proved to end or counts its own iterations, so
/// wgpu need not bound them.
#[derive(Debug)]
pub struct Variant {
    pub needs: &'static [Feature],
    /// Subgroups must be consecutive runs of `local_index`: a thread's lane is `local_index % size`
    /// and its subgroup `local_index / size`, and `num_subgroups`, if it is read, counts just those.
    pub needs_lane_order: bool,
    pub wgsl: &'static str,
    /// For each line of `wgsl`, an index into [`Kernel::sites`].
    pub line_sites: &'static [u32],
    /// Bytes of workgroup memory, as WebGPU counts them.
    pub shared_size: u32,
    pub uses_status: bool,
}

/// A place in the Rust source.
#[derive(Debug)]
pub struct Site {
    pub file: &'static str,
    pub line: u32,
    pub event: Event,
}

/// What the shader reports from a site.
#[derive(Debug)]
pub enum Event {
    /// Nothing: the site only locates lines of WGSL.
    None,
    /// An index out of bounds. Its words are the index and the length.
    Index,
    /// Any other panic.
    Panic(Text),
    /// A loop that was stopped after 2^32 iterations.
    EndlessLoop,
    /// A proof needs this condition, which only the kernel can check.
    Precondition(&'static str),
    /// Text for standard output, with its own line end.
    Print(Text),
    /// Text for standard error, with its own line end.
    PrintError(Text),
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

/// What a proof of race freedom assumed of a read-only buffer parameter.
#[derive(Clone, Copy, Debug)]
pub struct BufferFact {
    pub binding: u32,
    pub fact: Fact,
}

/// A claim about a run of `u32`. If it is true of a run, it is true of every part of that run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    /// The values never fall.
    Sorted,
}

/// A product of launch-time quantities.
#[derive(Debug)]
pub struct Term {
    pub coefficient: i128,
    pub factors: &'static [Quantity],
}

/// A number that is known at launch.
#[derive(Clone, Copy, Debug)]
pub enum Quantity {
    /// The `u32` at this byte offset of the argument block.
    Unsigned(u32),
    /// The `i32` at this byte offset of the argument block.
    Signed(u32),
    /// The number of workgroups along this axis, before any folding.
    Workgroups(usize),
}

/// Names the item type of an `Append`, however the kernel spells it.
pub trait Appends {
    type Item;
}

impl<T> Appends for crate::Append<T> {
    type Item = T;
}
