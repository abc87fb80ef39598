//! What the device and the compiler supply: ids and markers.

use naga::{Binding, BuiltIn, Handle, Type, TypeInner};

use super::machine::{Machine, State};
use super::{Claim, Input, Node, Op, Site, Sort, Term, Terms, Trace};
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
            BuiltIn::SubgroupSize
            | BuiltIn::NumSubgroups
            | BuiltIn::SubgroupId
            | BuiltIn::SubgroupInvocationId => return self.subgroup_builtin(builtin),
            _ => return self.unknown(Sort::Unsigned),
        };
        terms.compose(&vector)
    }

    pub fn marker(
        &mut self,
        (marker, site): (Marker, Site),
        arguments: &[Term],
        mut state: State,
    ) -> Option<State> {
        let at = self.point(&state);
        let Trace { terms, paths, claims, checks, assertions, accesses, .. } = &mut self.trace;
        match (marker, arguments) {
            (Marker::Assume, &[condition, ref details @ ..]) => {
                assertions.push(super::Assertion { at, condition, before: accesses.len() });
                if terms[condition].input != Input::Lane || condition == Term::FALSE {
                    state.facts = paths.and(terms, state.facts, condition)?;
                }
                if !details.is_empty() {
                    checks.insert(condition);
                }
            }
            (Marker::Workgroups, &[axis, count]) => {
                let groups = terms.as_constant(axis).filter(|&axis| axis < 3);
                let groups = terms.intern(Node::Groups(groups? as usize));
                let condition = terms.binary(Op::Equal, groups, count);
                return self.marker((Marker::Assume, site), &[condition], state);
            }
            (Marker::ScanSlots, &[count, start, total]) => {
                claims.push(Claim { site, at, start, count, total });
            }
            _ => {}
        }
        Some(state)
    }
}
