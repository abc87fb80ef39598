//! Makes the final shader safe to run without wgpu's checks, and finds the checks that a launch can
//! prove needless.
//!
//! It reads only the final IR, and trusts no earlier pass: an index is in bounds if the arithmetic
//! and the branches that lead to it say so. That also holds in a thread which has run past a failed
//! check. Each index, divisor and check ends up in one of three states:
//! - proved here, for every launch;
//! - left to the launch, which knows the arguments, the grid and the size of each binding;
//! - and unless the launch proves it, guarded by what the printer puts around it.

mod ranges;
mod steps;
mod walk;

use crate::interface::Interface;
use crate::ir::{Id, Root, Shader};
use laneguard_interface::safeguard::{Goal, Input, Step, evaluate};
use laneguard_interface::{Safeguard, Safeguards};
use naga::{FastHashMap, FastHashSet, FastIndexSet};
use steps::StepId;

/// For the indices that no launch can prove: those of the functions that write the status buffer.
pub const CONSTANT_CLAMP: Safeguard = Safeguard::Clamp(0);

/// Accesses that share a clamp: those to one variable, or to any value, within one loop.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Group {
    root: Option<Root>,
    /// The number of the innermost loop, or 0.
    repetition: usize,
}

/// What must not happen.
#[derive(Clone, Copy)]
enum Hazard {
    /// This access is out of bounds.
    Index(Id, Group),
    /// This division has a divisor of zero or less.
    Divisor(Id),
    /// The condition that a safeguard stands for is false.
    Check(Safeguard),
}

/// What the printer must add to the entry point.
#[derive(Default)]
pub struct Safety {
    /// The accesses and divisions that need no guard. All others get one.
    pub proved: FastHashSet<Id>,
    /// The clamp of each other access.
    pub clamps: FastHashMap<Id, Safeguard>,
    /// The checks that may fail in some launch.
    pub doubtful: Safeguards,
}

/// How a launch proves safeguards needless.
#[derive(Default)]
pub struct LaunchProof {
    pub inputs: Vec<Input>,
    pub steps: Vec<Step>,
    pub goals: Vec<Goal>,
}

pub fn verify(shader: &Shader, interface: &Interface) -> (Safety, LaunchProof) {
    let (steps, hazards) = walk::hazards(shader, interface);
    let everywhere = evaluate(steps.list(), &steps.any_inputs());
    let cannot_happen = |failures: StepId| {
        everywhere.as_ref().is_some_and(|sets| sets[failures.index()].is_empty())
    };
    let (mut safety, mut goals) = (Safety::default(), FastIndexSet::default());
    let mut groups = FastIndexSet::default();
    for (hazard, failures) in hazards {
        let safeguard = match hazard {
            Hazard::Index(id, _) | Hazard::Divisor(id) if cannot_happen(failures) => {
                safety.proved.insert(id);
                continue;
            }
            Hazard::Check(_) if cannot_happen(failures) => continue,
            // Its guard costs little beside the division.
            Hazard::Divisor(_) => continue,
            Hazard::Index(id, group) => {
                let number = groups.insert_full(group).0 as u32 % (Safeguard::EACH - 1);
                *safety.clamps.entry(id).or_insert(Safeguard::Clamp(1 + number))
            }
            Hazard::Check(safeguard) => {
                safety.doubtful = safety.doubtful.or(Safeguards::of(safeguard));
                safeguard
            }
        };
        goals.insert((safeguard, failures));
    }
    (safety, steps.proof_of(goals))
}
