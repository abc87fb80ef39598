//! Decides how a thread gives up at each place where it may panic.

use super::termination::{self, Ends, Proof};
use crate::ir::{Marker, Shader, walk};
use laneguard_check::Uniformity;
use naga::{FastHashMap, FastHashSet, Statement};

/// A statement, known by its address in the shader that is being read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct At(usize);

impl At {
    pub fn of(statement: &Statement) -> Self {
        Self(std::ptr::from_ref(statement).addr())
    }
}

#[derive(Default)]
pub struct Plan {
    /// The statements that hold a collective or may come before one.
    awaited: FastHashSet<At>,
    /// The checks and loops that set the flag rather than return, and the statements around them.
    flagging: FastHashSet<At>,
    /// The loops that a thread must leave once it has set the flag.
    abandoned: FastHashSet<At>,
    /// The loops that are not proved to end.
    counted: FastHashSet<At>,
}

struct Planner<'a> {
    shader: &'a Shader,
    uniformity: Uniformity,
    proofs: FastHashMap<At, Proof>,
    /// A collective has been passed, walking backwards.
    awaited: bool,
    plan: Plan,
}

impl Plan {
    pub fn of(shader: &Shader) -> Self {
        let mut planner = Planner {
            shader,
            uniformity: Uniformity::of(&shader.module, shader.entry_point()),
            proofs: termination::of_loops(shader),
            awaited: false,
            plan: Self::default(),
        };
        planner.block(&shader.function().body);
        planner.plan
    }

    pub fn needs_flag(&self) -> bool {
        !self.flagging.is_empty()
    }

    /// Whether other threads may wait for this one, in the statement or after it.
    pub fn is_awaited(&self, statement: &Statement) -> bool {
        self.awaited.contains(&At::of(statement))
    }

    pub fn may_set_flag(&self, statement: &Statement) -> bool {
        self.flagging.contains(&At::of(statement))
    }

    pub fn is_abandoned(&self, statement: &Statement) -> bool {
        self.abandoned.contains(&At::of(statement))
    }

    pub fn is_counted(&self, statement: &Statement) -> bool {
        self.counted.contains(&At::of(statement))
    }
}

impl Planner<'_> {
    /// Goes by the text, not by the paths: WGSL takes even a branch that always returns to make
    /// what follows it non-uniform, if the branch is non-uniform inside.
    fn block(&mut self, block: &[Statement]) -> bool {
        let mut any_flags = false;
        for statement in block.iter().rev().filter(|s| !matches!(s, Statement::Emit(_))) {
            let at = At::of(statement);
            self.awaited = self.awaited
                || match statement {
                    Statement::Loop { body, .. } => walk::any(body, walk::is_collective),
                    other => walk::is_collective(other),
                };
            let mut flags = false;
            for inner in walk::blocks(statement).into_iter().flatten().rev() {
                flags |= self.block(inner);
            }
            match statement {
                Statement::Call { function, arguments, .. } if self.awaited => {
                    flags = self.shader.notes.markers.get(function) == Some(&Marker::Check)
                        && !(self.uniformity.control_is_uniform(statement)
                            && self.uniformity.value_is_uniform(arguments[0]));
                }
                Statement::Loop { .. } => {
                    let ends = self.proofs.get(&at).map_or(Ends::Unproved, |proof| proof.ends);
                    if ends == Ends::Unproved {
                        self.plan.counted.insert(at);
                    }
                    if self.awaited
                        && ends != Ends::Soon
                        && !self.uniformity.loop_is_uniform(statement)
                    {
                        self.plan.abandoned.insert(at);
                        flags |= ends == Ends::Unproved;
                    }
                }
                _ => {}
            }
            if self.awaited {
                self.plan.awaited.insert(at);
            }
            if flags {
                self.plan.flagging.insert(at);
            }
            any_flags |= flags;
        }
        any_flags
    }
}
