//! The value that a read finds, in a variable or in memory.

use super::machine::{Machine, State};
use super::place::Place;
use super::{Action, Function, Global, Node, Peer, Sort, Space, Term, Trace};
use crate::Quantity;

/// How many earlier accesses are searched for the write that a read sees.
const LOOKBACK: usize = 256;

impl Machine<'_> {
    /// Picks the arm of a merged value that the branches taken since then imply.
    pub fn resolve(&self, mut value: Term, state: &State) -> Term {
        let Trace { terms, paths, .. } = &self.trace;
        while let Node::Select(test, yes, no) = terms[value].node
            && let Some(holds) = paths.decides(terms, state.guards, test)
        {
            value = if holds { yes } else { no };
        }
        value
    }

    /// An aggregate with one part replaced.
    pub fn insert(&mut self, whole: Term, index: &[Term], value: Term) -> Term {
        let [first, ref rest @ ..] = *index else { return value };
        let terms = &mut self.trace.terms;
        if let (Node::Compose(list), Some(position)) = (terms[whole].node, terms.as_constant(first))
        {
            let mut items = terms.items(list).to_vec();
            if let Some(item) = items.get_mut(position as usize) {
                *item = self.insert(*item, rest, value);
                return self.trace.terms.compose(&items);
            }
        }
        self.trace.terms.opaque(Function::Other(0), &[&[whole, value], index].concat(), Sort::Other)
    }

    pub fn constant_memory(&mut self, global: Global, index: &[Term], sort: Sort) -> Term {
        let terms = &mut self.trace.terms;
        if let [member] = *index
            && let Some(index) = terms.as_constant(member)
            && let Some(&buffer) = self.options.lengths.get(&Quantity::Member { global, index })
        {
            return terms.intern(Node::Length(buffer));
        }
        let list = terms.list(&[&[Term::ZERO], index].concat());
        terms.intern(Node::Memory(global, list, sort))
    }

    /// Whether the entry point has a write that may land on a place.
    pub fn may_be_written(&self, global: Global, place: &Place) -> bool {
        let first = place.index.first().and_then(|&index| self.trace.terms.as_constant(index));
        self.written.iter().any(|&(written, member)| {
            written == global && member.zip(first).is_none_or(|(a, b)| a == b)
        })
    }

    /// Until the first race, threads of a workgroup that read one location between the same two
    /// writes to its variable read the same value.
    pub fn still_memory(
        &mut self,
        global: Global,
        place: &Place,
        sort: Sort,
        state: &State,
    ) -> Term {
        let changing = self.open.iter().rfind(|open| open.globals.contains(&global));
        let iteration = changing.map(|open| self.trace.loops[open.id].iteration);
        let terms = &mut self.trace.terms;
        let version = Function::Version(self.versions[global.index()]);
        let version = terms.opaque(version, iteration.as_slice(), Sort::Other);
        let list = terms.list(&[&[version], &place.index[..]].concat());
        let unknown = terms.intern(Node::Memory(global, list, sort));
        self.forward(global, place, unknown, state).unwrap_or(unknown)
    }

    /// What a single thread left at a place before the last barrier, for all to read.
    fn forward(
        &mut self,
        global: Global,
        place: &Place,
        otherwise: Term,
        state: &State,
    ) -> Option<Term> {
        let Trace { terms, paths, accesses, barriers, .. } = &mut self.trace;
        if place.index.iter().any(|&index| terms[index].scope.is_per_thread()) {
            return None;
        }
        let apart = |(&a, &b): (&Term, &Term)| {
            a != b && terms.as_constant(a).and(terms.as_constant(b)).is_some()
        };
        let write = accesses.iter_mut().rev().take(LOOKBACK).find(|access| {
            access.global == global
                && access.action.writes()
                && !access.index.iter().zip(&place.index).any(apart)
        })?;
        let &[lane] = &*paths.lanes(write.at.guards) else { return None };
        let inner = match write.at.within {
            Some(id) => self.open.iter().position(|open| open.id == id)? + 1,
            None => 0,
        };
        let barrier = barriers[write.at.segment..]
            .iter()
            .find(|b| b.orders(write.space) && paths.starts_with(state.guards, b.at.guards))?;
        let whole = write.index == place.index && write.steps.len() == place.index.len();
        if !whole
            || !matches!(write.action, Action::Write | Action::Store)
            || self.open[inner..].iter().any(|open| open.globals.contains(&global))
        {
            return None;
        }
        let written = terms.all(&paths.beyond(write.at.guards, barrier.at.guards));
        let [written, value] =
            [written, write.value].map(|term| terms.at(term, Peer::Workgroup(lane)));
        write.forwarded = write.space == Space::Shared;
        let merged = terms.select(written, value, otherwise);
        Some(self.resolve(merged, state))
    }
}
