//! Follows a value back through the branches, loops and shared memory that pass it on unchanged.

use naga::FastHashSet;

use crate::trace::{Action, Node, Symbol, Term, Trace};

pub(super) struct Forms<'t> {
    pub trace: &'t Trace,
    seen: FastHashSet<Term>,
}

impl<'t> Forms<'t> {
    pub fn new(trace: &'t Trace) -> Self {
        Forms { trace, seen: FastHashSet::default() }
    }

    /// Whether one of the values that a term may be passes a test. Each is tested only once.
    pub fn any(&mut self, term: Term, test: &dyn Fn(&mut Self, Term) -> bool) -> bool {
        let trace = self.trace;
        let written = |global| {
            let writes = trace.shared_writes(global)?;
            Some(writes.map(|write| write.value).collect::<Vec<_>>())
        };
        let forms = match trace.terms[term].node {
            _ if !self.seen.insert(term) => return false,
            Node::Select(_, yes, no) => Some(vec![yes, no]),
            Node::At(inner, _) => Some(vec![inner]),
            Node::Memory(global, ..) => written(global),
            Node::Symbol(Symbol::Found(id), _) => (trace.accesses.get(id))
                .filter(|access| access.action == Action::Load)
                .and_then(|load| written(load.global)),
            _ => trace.variable(term).map(|variable| vec![variable.first, variable.next]),
        };
        match forms {
            Some(forms) => forms.into_iter().any(|form| self.any(form, test)),
            None => test(self, term),
        }
    }
}
