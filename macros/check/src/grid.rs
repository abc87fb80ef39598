//! What a shader says about the grid that it runs on.

use std::panic::{AssertUnwindSafe, catch_unwind};

use naga::{BinaryOperator as B, EntryPoint, Expression as E, Handle, Literal, Module};

use crate::trace::{self, Node, Op, Strategy, Term, Trace};
use crate::{Dialect, Options, limits};

/// The workgroup's size with every override at its default, and 0 where that is not known.
pub(crate) fn workgroup_size(module: &Module, entry: &EntryPoint) -> [u32; 3] {
    let overrides = entry.workgroup_size_overrides.unwrap_or_default();
    [0, 1, 2].map(|axis| {
        overrides[axis]
            .map_or(entry.workgroup_size[axis], |size| evaluate(module, size, 8).unwrap_or(0))
    })
}

fn evaluate(module: &Module, expression: Handle<E>, depth: u32) -> Option<u32> {
    let inner = |expression| evaluate(module, expression, depth.checked_sub(1)?);
    match *module.global_expressions.try_get(expression).ok()? {
        E::Literal(Literal::U32(value)) => Some(value),
        E::Literal(Literal::I32(value)) => value.try_into().ok(),
        E::Constant(constant) => inner(module.constants.try_get(constant).ok()?.init),
        E::Override(constant) => inner(module.overrides.try_get(constant).ok()?.init?),
        E::As { expr, .. } | E::Bitcast { expr, .. } => inner(expr),
        E::Math { fun: naga::MathFunction::Min, arg, arg1: Some(other), .. } => {
            Some(inner(arg)?.min(inner(other)?))
        }
        E::Math { fun: naga::MathFunction::Max, arg, arg1: Some(other), .. } => {
            Some(inner(arg)?.max(inner(other)?))
        }
        E::Binary { op, left, right } => {
            let apply = match op {
                B::Add => u32::checked_add,
                B::Subtract => u32::checked_sub,
                B::Multiply => u32::checked_mul,
                B::Divide => u32::checked_div,
                B::Modulo => u32::checked_rem,
                B::ShiftLeft => u32::checked_shl,
                B::ShiftRight => u32::checked_shr,
                _ => return None,
            };
            apply(inner(left)?, inner(right)?)
        }
        _ => None,
    }
}

/// The axes of the grid that have no bearing on what an entry point does. More workgroups along
/// one would only repeat each other, so [`Options::single_workgroup`] can be set to these.
pub fn unread_axes(module: &Module, entry: &EntryPoint) -> [bool; 3] {
    let unread = || {
        let size = workgroup_size(module, entry);
        limits::measure(module, &entry.function.body).and(limits::measure_workgroup(size)).ok()?;
        let trace =
            trace::run(module, entry, size, &Options::new(Dialect::Wgsl), &Strategy::default())?;
        let mut roots = trace.escaped.clone();
        for access in &trace.accesses {
            roots.extend(access.operands().chain(trace.paths.iter(access.at.guards)));
        }
        for (id, of) in trace.loops.iter().enumerate() {
            roots.extend(
                trace
                    .goes_on(id)
                    .into_iter()
                    .chain(of.carried.iter().flat_map(|c| [c.first, c.next])),
            );
        }
        let mut unread = [true; 3];
        for term in trace.terms.reach(&roots, |_| true) {
            if let Node::Group(axis) | Node::Groups(axis) = trace.terms[term].node {
                unread[axis] = false;
            }
        }
        Some(unread)
    };
    catch_unwind(AssertUnwindSafe(unread)).ok().flatten().unwrap_or([false; 3])
}

impl Trace {
    /// The axes past the first that place no access: their ids at most go into values or hashes. A
    /// host that has no use for such an axis launches one workgroup along it.
    pub fn incidental_axes(&self) -> [bool; 3] {
        let guards = self.accesses.iter().flat_map(|access| self.paths.iter(access.at.guards));
        let mut pending: Vec<Term> =
            self.accesses.iter().flat_map(|access| access.index.clone()).chain(guards).collect();
        for term in (0..self.terms.len()).map(Term) {
            if let Node::Memory(_, index, _) = self.terms[term].node {
                pending.extend(self.terms.items(index).iter());
            }
        }
        let (mut seen, mut incidental) = (naga::FastHashSet::default(), [false, true, true]);
        while let Some(term) = pending.pop() {
            match self.terms[term].node {
                _ if !seen.insert(term) => {}
                Node::Group(axis) => incidental[axis] = false,
                Node::Binary(Op::Xor, ..) | Node::Opaque(..) => {}
                node => {
                    self.terms.each_operand(node, |operand| pending.push(operand));
                    pending.extend(self.variable(term).map(|variable| variable.first));
                }
            }
        }
        incidental
    }
}
