//! Finds the float additions that nothing can watch, which may be merged on their way to a cell.

use super::survey::is_float_cell;
use crate::ir::{Global, Id, Role, Root, Shader, walk};
use naga::{AddressSpace, AtomicFunction, Statement};

/// The results of the additions to a variable, if none is used and no other access can meet one.
pub fn unwatched(shader: &Shader, used: &[bool], global: Global) -> Vec<Id> {
    let is_shared = shader.module.global_variables[global].space == AddressSpace::WorkGroup;
    let mut phases =
        Phases { shader, used, global, is_shared, additions: Vec::new(), mixed: false };
    phases.block(&shader.function().body, Phase::default(), &mut Phase::default());
    if phases.mixed { Vec::new() } else { phases.additions }
}

/// What threads may have done to a variable's floats since the last barrier that orders it.
#[derive(Clone, Copy, Default, PartialEq)]
struct Phase {
    added: bool,
    /// Anything but an addition whose result is unused.
    observed: bool,
}

impl Phase {
    fn join(self, other: Self) -> Self {
        Self { added: self.added | other.added, observed: self.observed | other.observed }
    }
}

struct Phases<'a> {
    shader: &'a Shader,
    used: &'a [bool],
    global: Global,
    /// No barrier orders a buffer, as other workgroups use it too.
    is_shared: bool,
    additions: Vec<Id>,
    /// Some phase has both kinds of access.
    mixed: bool,
}

impl Phases<'_> {
    /// Returns the phase at the block's end. `jumps` gathers those at each jump.
    fn block(&mut self, block: &[Statement], mut phase: Phase, jumps: &mut Phase) -> Phase {
        for statement in block {
            let is_barrier = matches!(
                statement,
                Statement::ControlBarrier(_) | Statement::WorkGroupUniformLoad { .. }
            );
            match walk::role(statement) {
                Role::Collective if is_barrier && self.is_shared => phase = Phase::default(),
                Role::Branch(_, accept, reject) => {
                    phase = self.block(accept, phase, jumps).join(self.block(reject, phase, jumps));
                }
                Role::Jump => *jumps = jumps.join(phase),
                Role::Breakable(body) => phase = self.block(body, phase, jumps).join(*jumps),
                Role::Loop(body) => {
                    let mut inner = Phase::default();
                    let next = self.block(body, phase, &mut inner).join(inner).join(phase);
                    if next != phase {
                        self.block(body, next, &mut inner);
                    }
                    phase = inner;
                }
                Role::Evaluate(_) | Role::Write(_) => self.access(statement, &mut phase),
                Role::Call | Role::Collective | Role::Foreign => {}
            }
            self.mixed |= phase.added && phase.observed;
        }
        phase
    }

    fn access(&mut self, statement: &Statement, phase: &mut Phase) {
        let is_ours = |&address: &Id| {
            is_float_cell(self.shader, address)
                && walk::root(self.shader.function(), address) == Some(Root::Global(self.global))
        };
        if walk::accessed(self.shader.function(), statement).filter(is_ours).is_none() {
            return;
        }
        if let Statement::Atomic { fun, result: Some(result), .. } = *statement
            && matches!(fun, AtomicFunction::Add | AtomicFunction::Subtract)
            && !self.used[result.index()]
        {
            phase.added = true;
            self.additions.push(result);
        } else {
            phase.observed = true;
        }
    }
}
