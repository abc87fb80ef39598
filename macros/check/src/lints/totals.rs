//! Values that a subgroup or a workgroup has combined from those of its threads.

use super::Kernel;
use crate::trace::{AccessId, Action, Gathering, Input, Meeting, Node, Scope, Space, Symbol, Term};

/// Who agrees on a value, by more than its term says. It guides the lints, and no proof rests on it.
#[derive(Clone, Copy)]
pub(super) struct Agreement {
    pub scope: Scope,
    /// Whether it is made from the values of all the threads of a subgroup or a workgroup.
    pub is_total: bool,
}

impl Kernel<'_, '_> {
    pub fn agreement(&self, value: Term) -> Agreement {
        let terms = &self.trace().terms;
        let mut agreement = Agreement { scope: Scope::Dispatch, is_total: false };
        let (mut pending, mut seen) = (vec![value], naga::FastHashSet::default());
        while let Some(term) = pending.pop() {
            let meeting = self.trace().meetings.iter().find(|meeting| meeting.result == term);
            let (scope, is_total) = match terms[term].node {
                _ if !seen.insert(term) => continue,
                _ if let Some(meeting) = meeting => match meeting.gathering {
                    Gathering::Total | Gathering::Ballot => (Scope::Subgroup, true),
                    Gathering::Broadcast(_) => (Scope::Subgroup, false),
                    _ => (Scope::Thread, false),
                },
                _ if !terms[term].scope.is_per_thread() => {
                    (terms[term].scope, self.is_shared_out(term))
                }
                Node::Symbol(Symbol::Found(id), _) if self.is_settled(id) => {
                    pending.extend(&self.access(id).index);
                    let is_shared = self.access(id).space == Space::Shared;
                    let scope = if is_shared { Scope::Workgroup } else { Scope::Dispatch };
                    (scope, self.is_shared_out(term))
                }
                Node::Local(_) | Node::Symbol(..) => (terms[term].scope, false),
                _ if terms[term].scope == Scope::Subgroup && terms[term].input == Input::Lane => {
                    (Scope::Subgroup, false)
                }
                node => {
                    terms.each_operand(node, |operand| pending.push(operand));
                    continue;
                }
            };
            agreement.scope = agreement.scope.max(scope);
            agreement.is_total |= is_total;
        }
        agreement.is_total &= agreement.scope < Scope::Thread;
        agreement
    }

    fn is_settled(&self, id: AccessId) -> bool {
        self.trace().accesses.get(id).is_some_and(|access| access.action == Action::Load)
            && !self.is_contended(id)
    }

    /// Whether a value comes from shared memory that many threads have written.
    fn is_shared_out(&self, value: Term) -> bool {
        let trace = self.trace();
        trace.support(&[value], false).into_iter().any(|part| {
            let global = match trace.terms[part].node {
                Node::Memory(global, ..) => Some(global),
                Node::Symbol(Symbol::Found(id), _) => trace.accesses.get(id).map(|of| of.global),
                _ => None,
            };
            let writes = global.and_then(|global| trace.shared_writes(global));
            writes.into_iter().flatten().any(|write| trace.paths.lanes(write.at.guards).len() > 1)
        })
    }

    /// Whether a test only asks where a thread is in its subgroup.
    pub fn is_about_lanes(&self, test: Term) -> bool {
        let trace = self.trace();
        trace.terms.reach(&[test], |_| true).into_iter().all(|part| match trace.terms[part].node {
            Node::Symbol(symbol, _) => symbol == Symbol::Subgroup,
            Node::Memory(..) | Node::Opaque(..) => trace.terms[part].is_fixed(),
            _ => true,
        })
    }

    /// The subgroup operations whose results go into some terms.
    pub fn meetings_in(&self, roots: &[Term]) -> impl Iterator<Item = &Meeting> {
        let parts = self.trace().support(roots, false);
        self.trace().meetings.iter().filter(move |meeting| meeting.is_among(self.trace(), &parts))
    }
}
