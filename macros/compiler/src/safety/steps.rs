//! Builds the steps of a launch's proof, each once.

use super::LaunchProof;
use laneguard_interface::safeguard::{Goal, Input, Step};
use laneguard_interface::{Numbers, Operation, Safeguard, Word};
use naga::{FastHashMap, FastIndexSet};

/// Past this many, a step gives all of its type. That bounds the time of the macro and of a launch.
const STEP_LIMIT: usize = 6_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StepId(u32);

impl StepId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Default)]
pub struct Steps {
    inputs: FastIndexSet<Input>,
    steps: Vec<Step>,
    known: FastHashMap<Step, StepId>,
}

impl Steps {
    fn push(&mut self, step: Step) -> StepId {
        self.steps.push(step);
        StepId(self.steps.len() as u32 - 1)
    }

    fn once(&mut self, step: Step) -> StepId {
        self.known.get(&step).copied().unwrap_or_else(|| {
            let id = self.push(step);
            self.known.insert(step, id);
            id
        })
    }

    pub fn constant(&mut self, numbers: Numbers) -> StepId {
        self.once(Step::Constant(numbers))
    }

    pub fn number(&mut self, value: i64) -> StepId {
        self.constant(Numbers::between(value, value))
    }

    pub fn input(&mut self, input: Input) -> StepId {
        let position = self.inputs.insert_full(input).0 as u32;
        self.once(Step::Input(position))
    }

    pub fn apply(&mut self, operation: Operation, word: Word, a: StepId, b: StepId) -> StepId {
        let all = Step::Constant(word.all());
        let step = match (self.steps[a.index()], self.steps[b.index()]) {
            (Step::Constant(a), Step::Constant(b)) => Step::Constant(a.apply(operation, word, b)),
            (Step::Constant(Numbers::NONE), _) if operation == Operation::Either => return b,
            _ if self.steps.len() >= STEP_LIMIT => all,
            (x, y)
                if (x == all || y == all)
                    && matches!(operation, Operation::Add | Operation::Either) =>
            {
                all
            }
            _ => Step::Apply(operation, word, a.0, b.0),
        };
        self.once(step)
    }

    /// A loop's variable, which holds only `first` until [`Self::carry`] gives it more.
    pub fn variable(&mut self, word: Word, first: StepId) -> StepId {
        match self.steps[first.index()] == Step::Constant(word.all()) {
            true => first,
            false => self.push(Step::Variable(word, first.0, first.0)),
        }
    }

    /// Notes what one back edge leaves in a variable.
    pub fn carry(&mut self, variable: StepId, value: StepId) {
        if let Step::Variable(word, first, next) = self.steps[variable.index()] {
            let all = if next == first {
                value
            } else {
                self.apply(Operation::Either, word, StepId(next), value)
            };
            self.steps[variable.index()] = Step::Variable(word, first, all.0);
        }
    }

    pub fn list(&self) -> &[Step] {
        &self.steps
    }

    /// What the inputs may be in any launch. A binding is never empty.
    pub fn any_inputs(&self) -> Vec<Numbers> {
        let any = |input: &Input| {
            Numbers::between(matches!(input, Input::Words(_)).into(), u32::MAX.into())
        };
        self.inputs.iter().map(any).collect()
    }

    /// Keeps only what these goals need.
    pub fn proof_of(&self, goals: FastIndexSet<(Safeguard, StepId)>) -> LaunchProof {
        let mut is_needed = vec![false; self.steps.len()];
        let mut pending: Vec<u32> = goals.iter().map(|(_, step)| step.0).collect();
        while let Some(position) = pending.pop() {
            if !std::mem::replace(&mut is_needed[position as usize], true)
                && let Step::Apply(_, _, a, b) | Step::Variable(_, a, b) =
                    self.steps[position as usize]
            {
                pending.extend([a, b]);
            }
        }
        let mut count = 0;
        let mut number = |&is_needed: &bool| {
            count += u32::from(is_needed);
            count.wrapping_sub(1)
        };
        let positions: Vec<u32> = is_needed.iter().map(&mut number).collect();
        let moved = |position: u32| positions[position as usize];
        let mut proof = LaunchProof::default();
        for (&step, _) in self.steps.iter().zip(is_needed).filter(|(_, is_needed)| *is_needed) {
            proof.steps.push(match step {
                Step::Constant(_) => step,
                Step::Input(position) => {
                    proof.inputs.push(self.inputs[position as usize]);
                    Step::Input(proof.inputs.len() as u32 - 1)
                }
                Step::Apply(operation, word, a, b) => {
                    Step::Apply(operation, word, moved(a), moved(b))
                }
                Step::Variable(word, first, next) => {
                    Step::Variable(word, moved(first), moved(next))
                }
            });
        }
        proof.goals =
            goals.iter().map(|&(safeguard, step)| Goal(safeguard, moved(step.0))).collect();
        proof
    }
}
