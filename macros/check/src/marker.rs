//! Calls to empty functions, by which a compiler tells the checker what it knows.

/// An empty function that the checker recognises by the start of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Marker {
    /// `(condition, ..)`: the condition holds for this thread from here on.
    Assume,
    /// `(count, offset, total)`: at this execution, the ranges `offset..offset + count` of a
    /// workgroup's threads are disjoint and within `0..total`, and `total` is uniform.
    ScanSlots,
    /// `(table, key, start, end)`: for one constant `table`, different keys have disjoint ranges
    /// `start..end`, across the dispatch.
    DisjointRange,
}

impl Marker {
    const ALL: &'static [Marker] = &[Marker::Assume, Marker::ScanSlots, Marker::DisjointRange];

    /// What the function's name starts with.
    pub const fn prefix(self) -> &'static str {
        match self {
            Marker::Assume => "laneguard_assume",
            Marker::ScanSlots => "laneguard_scan_slots",
            Marker::DisjointRange => "laneguard_disjoint_range",
        }
    }

    /// The marker that a function is, if any.
    pub(crate) fn of(function: &naga::Function) -> Option<Marker> {
        let name = function.name.as_deref()?;
        let empty = function.body.iter().all(|s| matches!(s, naga::Statement::Return { .. }));
        Marker::ALL.iter().copied().find(|marker| empty && name.starts_with(marker.prefix()))
    }
}
