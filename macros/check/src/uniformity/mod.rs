//! WGSL's uniformity analysis: a graph of what depends on what, searched from the values that
//! may differ between the threads of a workgroup.

mod graph;
mod walk;

use std::collections::BTreeMap;

use naga::{EntryPoint, Expression, Handle, Module, Span, Statement};

use crate::{Level, Semantics};
use graph::{Node, Origin};
use walk::Walk;

/// Which values and statements of an entry function are uniform across a workgroup, by the rules
/// that browsers enforce. Past the checker's limits on size and nesting, nothing is.
pub struct Uniformity {
    /// For each non-uniform node, the node that made it so; itself for a source.
    cause: Vec<Option<Node>>,
    origins: Vec<Origin>,
    values: Vec<Node>,
    /// By the statement's address: control on reaching it, and at the head of a loop.
    statements: BTreeMap<usize, (Node, Node)>,
    collectives: Vec<(Span, Collective, Node)>,
}

/// Why a value may differ between threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    ThreadId,
    Memory,
    Subgroup,
}

/// An operation that all threads must reach together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Collective {
    Barrier,
    /// A subgroup operation, with the level that the shader's `diagnostic` gives its uniformity.
    Subgroup(Option<Level>),
    /// The same for `all` or `any`, which mean something among any lanes.
    Vote(Option<Level>),
}

/// A collective under non-uniform control.
pub(crate) struct Divergence {
    pub span: Span,
    pub collective: Collective,
    pub branch: Option<Span>,
    pub source: (Span, Source),
}

impl Uniformity {
    /// Analyses an entry point. Statements are known by address, so ask before moving them.
    pub fn of(module: &Module, entry: &EntryPoint) -> Self {
        Self::under(Semantics::Wgsl, module, entry)
    }

    pub(crate) fn under(semantics: Semantics, module: &Module, entry: &EntryPoint) -> Self {
        let Walk { graph, values, statements, collectives, .. } =
            Walk::through(semantics, module, entry);
        Uniformity {
            cause: graph.spread(),
            origins: graph.origins,
            values,
            statements,
            collectives,
        }
    }

    /// Whether an expression of the entry function has one value for the whole workgroup.
    pub fn value_is_uniform(&self, expression: Handle<Expression>) -> bool {
        self.values.get(expression.index()).is_some_and(|&node| self.cause[node].is_none())
    }

    /// Whether all threads of a workgroup reach a statement together. Unreachable ones are not.
    pub fn control_is_uniform(&self, statement: &Statement) -> bool {
        self.statements.get(&address(statement)).is_some_and(|at| self.cause[at.0].is_none())
    }

    /// Whether all threads of a workgroup make the same iterations of a loop.
    pub fn loop_is_uniform(&self, statement: &Statement) -> bool {
        self.statements.get(&address(statement)).is_some_and(|at| self.cause[at.1].is_none())
    }

    pub(crate) fn divergences(&self) -> Vec<Divergence> {
        let trace = |&(span, collective, mut node): &(Span, Collective, Node)| {
            let mut branch = None;
            loop {
                match self.origins[node] {
                    Origin::Source(at, why) => {
                        return Some(Divergence { span, collective, branch, source: (at, why) });
                    }
                    Origin::Branch(at) => branch = branch.or(Some(at)),
                    Origin::Derived => {}
                }
                node = self.cause[node]?;
            }
        };
        self.collectives.iter().filter_map(trace).collect()
    }
}

fn address(statement: &Statement) -> usize {
    std::ptr::from_ref(statement).addr()
}
