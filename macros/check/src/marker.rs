//! Calls to empty functions, by which a compiler tells the checker what it knows.

/// What the calls of a function in [`Options::markers`](crate::Options) say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Marker {
    /// `(condition, ..)`: the condition holds for this thread from here on. One with further
    /// arguments checks an index or a divisor.
    Assume,
    /// `(axis, count)`: the launch has this many workgroups along the constant `axis`.
    Workgroups,
    /// `(count, offset, total)`: `offset` is the sum of the counts of the workgroup's earlier
    /// threads, and `total` that of all, modulo 2^32.
    ScanSlots,
}
