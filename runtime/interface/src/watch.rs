//! How a shader announces the accesses that have no proof, so that a device can watch for races.
//!
//! Before each such access it calls [`SIGNATURE`], which the runtime defines:
//! - `variable` is a position in the shader's list of [`Watched`] variables;
//! - `tag` is the access's [`tag`];
//! - it touches `count` cells from `cell`, which counts from the start of the view;
//! - `epoch` is how many barriers the thread has passed that order the variable;
//! - `thread` is its global index.

/// The function's name and parameters.
pub const SIGNATURE: &str =
    "laneguard_watch(variable: u32, tag: u32, cell: u32, count: u32, epoch: u32, thread: u32)";

/// A variable that has accesses without a proof.
///
/// `Str` and `Sites` are owned in the compiler, and static in the runtime.
#[derive(Clone, Debug)]
pub struct Watched<Str, Sites> {
    /// Its name in Rust.
    pub name: Str,
    /// Where it lies.
    pub home: Home,
    /// The cells in one element or texel. Two threads may use different cells of one element.
    pub cells: u32,
    /// Whether any of those accesses is a read.
    pub is_read: bool,
    /// Whether the kernel has a barrier that orders it.
    pub has_barriers: bool,
    /// The [sites](crate::status::Site) of those accesses.
    pub sites: Sites,
}

/// Where a watched variable lies.
#[derive(Clone, Copy, Debug)]
pub enum Home {
    /// In the buffer or the texture at this binding.
    Binding(u32),
    /// In each workgroup's memory.
    Shared {
        /// Its length, or 1 if it is no array.
        indices: u32,
    },
}

/// Names an access by its position in [`Watched::sites`]. It is never 0, and odd for a write.
pub const fn tag(position: usize, writes: bool) -> u32 {
    (position as u32 + 1) << 1 | writes as u32
}

/// What a [`tag`] was made of.
pub const fn untag(tag: u32) -> (usize, bool) {
    ((tag >> 1).wrapping_sub(1) as usize, tag & 1 == 1)
}
