//! What a shader says about the grid that it runs on.

use std::panic::{AssertUnwindSafe, catch_unwind};

use naga::back::{PipelineConstants, pipeline_constants::process_overrides};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{EntryPoint, Module};

use crate::trace::{self, Node, Op, Strategy, Term, Trace};
use crate::{Dialect, Options, limits};

/// The workgroup's size with the other overrides at their defaults, or zeros if it has none.
pub fn workgroup_size(module: &Module, entry: &EntryPoint, given: &PipelineConstants) -> [u32; 3] {
    let evaluated = || {
        // naga wants a value for each override in use, and those in the body may stay open.
        let mut bare = module.clone();
        bare.entry_points = vec![EntryPoint { function: Default::default(), ..entry.clone() }];
        let info =
            Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(&bare).ok()?;
        let (processed, _) = process_overrides(&bare, &info, None, given).ok()?;
        Some(processed.entry_points[0].workgroup_size)
    };
    match entry.workgroup_size_overrides {
        Some(_) => catch_unwind(AssertUnwindSafe(evaluated)).ok().flatten().unwrap_or([0; 3]),
        None => entry.workgroup_size,
    }
}

/// The axes of the grid that have no bearing on what an entry point does. More workgroups along
/// one would only repeat each other, so [`Options::single_workgroup`] can be set to these.
pub fn unread_axes(module: &Module, entry: &EntryPoint) -> [bool; 3] {
    let unread = || {
        let size = workgroup_size(module, entry, &PipelineConstants::default());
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
