//! Tables: buffers of integers that a launch only reads, of which a [`Fact`] may be known.

use naga::{Expression, Handle, ScalarKind, TypeInner};

use crate::prover::Prover;
use crate::trace::{AccessId, Global, Node, Point, Sort, Term, Terms, Trace};
use crate::{Context, Fact};

/// What a term is that reads one integer of a table.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub table: Global,
    pub index: Term,
    pub signed: bool,
}

/// A place where the thread loads an integer from memory that the launch does not write.
#[derive(Clone, Copy)]
pub(crate) struct Load {
    pub expression: Handle<Expression>,
    pub value: Term,
    pub at: Point,
    /// The first access after it.
    pub before: AccessId,
}

impl Context<'_> {
    /// A table is an array, or the last member of a struct. Its integers may be wrapped in structs.
    pub fn entry(&self, terms: &Terms, term: Term) -> Option<Entry> {
        let Node::Memory(table, list, sort @ (Sort::Unsigned | Sort::Signed)) = terms[term].node
        else {
            return None;
        };
        let [Term::ZERO, ref path @ ..] = *terms.items(list) else { return None };
        let (mut ty, mut index) = (self.module.global_variables[table].ty, None);
        let mut is_wrapper = self.options.single_values.contains(&table);
        for &step in path {
            ty = match &self.module.types[ty].inner {
                &TypeInner::Array { base, .. } if index.is_none() => {
                    index = (!std::mem::take(&mut is_wrapper)).then_some(step);
                    base
                }
                TypeInner::Struct { members, .. } if index.is_none() || members.len() == 1 => {
                    (terms.as_constant(step)? as usize + 1 == members.len()).then_some(())?;
                    members.last()?.ty
                }
                _ => return None,
            };
        }
        let TypeInner::Scalar(scalar) = self.module.types[ty].inner else { return None };
        matches!(scalar.kind, ScalarKind::Uint | ScalarKind::Sint).then_some(())?;
        Some(Entry { table, index: index?, signed: sort == Sort::Signed })
    }
}

impl Prover<'_> {
    pub fn facts_of(&self, table: Global) -> impl Iterator<Item = Fact> {
        self.facts.iter().filter(move |known| known.0 == table).map(|known| known.1)
    }

    /// The entry that a term reads, if its table has a fact.
    pub fn known_entry(&self, term: Term) -> Option<Entry> {
        let Node::Memory(table, ..) = self.trace.terms[term].node else { return None };
        self.facts_of(table).next()?;
        self.context.entry(&self.trace.terms, term)
    }
}

impl Trace {
    /// The loads that give a term on every way to a point.
    pub fn loads_of(&self, term: Term, at: Point) -> impl Iterator<Item = &Load> {
        let gives = move |load: &&Load| {
            load.value == term && self.paths.starts_with(at.guards, load.at.guards)
        };
        self.loads.iter().filter(gives)
    }

    /// A load whose latest result is a term, whenever a thread makes an access.
    pub fn load_before(&self, term: Term, access: AccessId) -> Option<Handle<Expression>> {
        let is_latest = |load: &&Load| {
            let mut earlier = self.loads.iter().rev().filter(|other| other.before <= access);
            earlier
                .find(|other| other.expression == load.expression)
                .is_some_and(|latest| std::ptr::eq(latest, *load))
        };
        self.loads_of(term, self.accesses[access].at).find(is_latest).map(|load| load.expression)
    }
}
