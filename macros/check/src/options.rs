//! What the caller knows that the module does not say.

use std::collections::HashSet;

use naga::{Expression, GlobalVariable, Handle, Span};

use crate::{Level, Lint};

/// The language that messages write their fixes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// A Laneguard kernel: `t.barrier()`.
    Rust,
    /// A shader: `workgroupBarrier()`.
    Wgsl,
}

/// Settings for [`check`](crate::check).
#[non_exhaustive]
pub struct Options<'a> {
    /// The language of the source.
    pub dialect: Dialect,
    /// The axes along which every launch has one workgroup.
    pub single_workgroup: [bool; 3],
    /// The results, in the entry function, of the compare-exchanges that never fail spuriously.
    pub strong_exchanges: HashSet<Handle<Expression>>,
    /// Globals whose accesses are not checked.
    pub trusted: HashSet<Handle<GlobalVariable>>,
    /// The `allow` or `deny` in force at a span. An `allow` at either access silences a pair.
    pub level: &'a dyn Fn(Lint, Span) -> Option<Level>,
}

impl Options<'_> {
    /// Any grid, weak compare-exchanges, and every lint at its default level.
    pub fn new(dialect: Dialect) -> Self {
        Options {
            dialect,
            single_workgroup: [false; 3],
            strong_exchanges: HashSet::new(),
            trusted: HashSet::new(),
            level: &|_, _| None,
        }
    }
}
