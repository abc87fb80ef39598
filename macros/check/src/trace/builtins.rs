//! What the device and the compiler supply: ids, subgroup operations and markers.

use naga::{Binding, BuiltIn, Expression, Handle, Type, TypeInner};

use super::machine::{Frame, Machine, State, Value};
use super::{Claim, ClaimKind, Function, Input, Node, Scope, Sort, Symbol, Term, Terms, Trace};
use crate::Marker;

impl<'a> Machine<'a> {
    pub fn input(&mut self, binding: Option<&Binding>, ty: Handle<Type>) -> Term {
        if let TypeInner::Struct { members, .. } = &self.module.types[ty].inner {
            let members: Vec<_> =
                members.iter().map(|m| self.input(m.binding.as_ref(), m.ty)).collect();
            return self.trace.terms.compose(&members);
        }
        let (terms, single) = (&mut self.trace.terms, self.options.single_workgroup);
        let group = |terms: &mut Terms, axis: usize| match single[axis] {
            true => Term::ZERO,
            false => terms.intern(Node::Group(axis)),
        };
        let Some(&Binding::BuiltIn(builtin)) = binding else { return self.unknown(Sort::Other) };
        let vector = match builtin {
            BuiltIn::LocalInvocationIndex => return terms.local_index(),
            BuiltIn::LocalInvocationId => [0, 1, 2].map(|axis| terms.local(axis)),
            BuiltIn::WorkGroupId => [0, 1, 2].map(|axis| group(terms, axis)),
            BuiltIn::WorkGroupSize => terms.size.map(|size| terms.constant(size)),
            BuiltIn::NumWorkGroups => [0, 1, 2].map(|axis| match single[axis] {
                true => Term::ONE,
                false => terms.intern(Node::Groups(axis)),
            }),
            BuiltIn::GlobalInvocationId => [0, 1, 2].map(|axis| {
                let parts = [(group(terms, axis), terms.size[axis]), (terms.local(axis), 1)];
                terms.add_up(&parts, 0)
            }),
            BuiltIn::SubgroupSize | BuiltIn::NumSubgroups => {
                let size =
                    terms.symbol(Symbol::Unknown, Sort::Unsigned, Scope::Dispatch, Input::Data);
                terms.refine(size).max = 1024;
                return size;
            }
            _ => {
                let id = self.unknown(Sort::Unsigned);
                self.trace.terms.refine(id).max = 1023;
                self.trace.subgroup_ids.push((builtin, id));
                return id;
            }
        };
        terms.compose(&vector)
    }

    /// A subgroup operation's result is unknown, but still flows from its argument.
    pub fn collective(
        &mut self,
        frame: &mut Frame<'a>,
        argument: Option<Handle<Expression>>,
        result: Handle<Expression>,
    ) {
        let argument = argument.map_or(Term::ZERO, |argument| self.term(frame, argument));
        let inputs = [self.unknown(Sort::Other), argument];
        let sort = Sort::of(frame.types.get(result, &self.module.types));
        frame.values[result.index()] =
            Value::Term(self.trace.terms.opaque(Function::Other(0), &inputs, sort));
    }

    pub fn marker(
        &mut self,
        marker: Marker,
        arguments: &[Term],
        mut state: State,
    ) -> Option<State> {
        let at = self.point(&state);
        let Trace { terms, paths, claims, checks, .. } = &mut self.trace;
        match (marker, arguments) {
            (Marker::Assume, &[condition, ref details @ ..]) => {
                if terms[condition].input != Input::Lane || condition == Term::FALSE {
                    state.facts = paths.and(terms, state.facts, condition)?;
                }
                if !details.is_empty() {
                    checks.insert(condition);
                }
            }
            (Marker::ScanSlots, &[count, start, total]) => {
                if terms[total].scope == Scope::Thread {
                    terms.refine(total).scope = Scope::Workgroup;
                }
                claims.push(Claim { at, start, kind: ClaimKind::Slots { count, total } });
            }
            (Marker::DisjointRange, &[table, key, start, end]) => {
                claims.push(Claim { at, start, kind: ClaimKind::Range { table, key, end } });
            }
            _ => {}
        }
        Some(state)
    }
}
