//! Which accesses are to one cell, and which values come from it.

use std::collections::BTreeSet;

use super::Kernel;
use crate::trace::{AccessId, LoopId, Node, Symbol, Term};

impl Kernel<'_, '_> {
    pub fn same_cell(&self, a: AccessId, b: AccessId) -> bool {
        let (a, b) = (self.access(a), self.access(b));
        a.global == b.global && a.index == b.index
    }

    /// Whether `user` has the result of `source` for the very cell it accesses, and not for the
    /// cell of an earlier iteration.
    pub fn reads_own_cell(&self, source: AccessId, user: AccessId, through: &[Term]) -> bool {
        let (trace, found) = (self.trace(), self.access(source).found);
        let moves = |id| self.access(user).index.iter().any(|&index| trace.varies(index, id));
        self.same_cell(source, user)
            && (!self.access(user).at.within.is_some_and(moves)
                || trace.terms.reach(through, |term| term >= found).contains(&found))
    }

    /// The accesses to the cell of `id` whose results a term is made of.
    pub fn looks(&self, term: Term, id: AccessId) -> BTreeSet<AccessId> {
        self.flow.data(term).iter().copied().filter(|&look| self.same_cell(look, id)).collect()
    }

    /// Whether two accesses come to their cells in loops of their own that start alike, as two passes
    /// over one row do, or two searches for one key.
    pub fn alike_cells(&self, a: AccessId, b: AccessId) -> bool {
        !self.trace().apart(self.access(a), self.access(b)) && self.alike_places(a, b)
    }

    /// [`Self::alike_cells`], but they may be to different fields there.
    pub fn alike_places(&self, a: AccessId, b: AccessId) -> bool {
        let is_own = |of: LoopId| {
            let inside = self.trace().loops.get(of).map(|of| &of.accesses);
            inside.is_some_and(|inside| !inside.contains(&a) || !inside.contains(&b))
        };
        let [mine, theirs] = [a, b].map(|id| self.starts(id, &is_own));
        self.access(a).global == self.access(b).global && mine.is_some() && mine == theirs
    }

    /// Whether `look` is in the search that found the cell of `id`.
    pub fn is_in_search_for(&self, look: AccessId, id: AccessId) -> bool {
        let (trace, index) = (self.trace(), &self.access(id).index);
        let search = self.access(look).at.within;
        search.is_some_and(|of| index.iter().any(|&index| trace.comes_from(index, of)))
    }

    /// What an index is made of when some loops begin, if it comes from them at all.
    fn starts(&self, id: AccessId, is_own: &dyn Fn(LoopId) -> bool) -> Option<BTreeSet<Term>> {
        let trace = self.trace();
        let varies = |term: &Term| trace.terms.as_constant(*term).is_none();
        let mut pending: Vec<Term> = self.access(id).index.iter().copied().filter(varies).collect();
        let (mut seen, mut parts, mut has_loop) = (BTreeSet::new(), BTreeSet::new(), false);
        while let Some(term) = pending.pop() {
            match trace.terms[term].node {
                _ if !seen.insert(term) => {}
                Node::Symbol(Symbol::Iteration(of) | Symbol::Carried(of, _), _) if is_own(of) => {
                    has_loop = true;
                    pending.extend(trace.variable(term).map(|variable| variable.first));
                }
                Node::Select(_, yes, no) => pending.extend([yes, no].into_iter().filter(varies)),
                node @ Node::Binary(..) => {
                    trace.terms.each_operand(node, |part| pending.push(part))
                }
                _ => drop(parts.insert(term)),
            }
        }
        has_loop.then_some(parts)
    }

    /// Whether an access's cell is where a loop ended that looked at other atomics.
    pub fn is_searched_for(&self, id: AccessId) -> bool {
        let trace = self.trace();
        trace.terms.reach(&self.access(id).index, |_| true).into_iter().any(|part| {
            let Node::Symbol(Symbol::Iteration(of) | Symbol::Carried(of, _), _) =
                trace.terms[part].node
            else {
                return false;
            };
            trace.loops.get(of).is_some_and(|search| !search.accesses.contains(&id))
                && !self.flow.of_all(trace.goes_on(of)).is_empty()
        })
    }
}
