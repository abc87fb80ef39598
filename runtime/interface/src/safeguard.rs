//! The tests in a shader that a launch may prove needless, and how it does so.
//!
//! The compiler lists [`Step`]s that work out which values the shader's integers can take, from
//! the numbers of one launch. A [`Goal`] is a step that gives the values for which some test would
//! fail. If there are none, for every goal of a [`Safeguard`], the runtime leaves that out.

use crate::{Numbers, Operation, Word};

/// The most times that the steps are run. A loop's variable settles in a few.
const MOST_ROUNDS: usize = 64;

/// Some checks or some clamps, which are kept or left out together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Safeguard {
    /// Tests whose failure is a panic, or ends a loop early. The number is below [`Self::EACH`].
    Check(u32),
    /// Keeps the indices of some variable within it, whatever the checks found. Likewise.
    Clamp(u32),
}

impl Safeguard {
    /// How many there can be of each kind.
    pub const EACH: u32 = 64;
}

/// A set of safeguards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Safeguards(u128);

impl Safeguards {
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// Every clamp.
    pub const CLAMPS: Self = Self(u128::MAX << Safeguard::EACH);
    /// Every check and every clamp.
    pub const ALL: Self = Self(u128::MAX);

    /// The set of just one.
    pub fn of(safeguard: Safeguard) -> Self {
        Self(match safeguard {
            Safeguard::Check(number) => 1 << number,
            Safeguard::Clamp(number) => 1 << Safeguard::EACH << number,
        })
    }

    /// Whether it has all of another set.
    pub fn includes(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Those in either set.
    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Those in both.
    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// How many it has.
    pub fn count(self) -> u32 {
        self.0.count_ones()
    }
}

/// A number that the launch gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// This word of the argument block, as a `u32`.
    Argument(u32),
    /// The workgroups along this axis of the grid that the device runs, which may be folded.
    Workgroups(u32),
    /// The words in this binding.
    Words(u32),
}

/// One set of numbers. Operands are the positions of other steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// The same in every launch.
    Constant(Numbers),
    /// The input at this position.
    Input(u32),
    /// A function of two earlier steps.
    Apply(Operation, Word, u32, u32),
    /// What a variable holds whenever an iteration begins: first what an earlier step gives, and
    /// then what a later one does.
    Variable(Word, u32, u32),
}

/// A safeguard, and a step that must give no number if it is to be left out.
#[derive(Clone, Copy, Debug)]
pub struct Goal(pub Safeguard, pub u32);

/// What each step gives. Should the variables not settle, that is `None`.
pub fn evaluate(steps: &[Step], inputs: &[Numbers]) -> Option<Vec<Numbers>> {
    let mut sets = vec![Numbers::NONE; steps.len()];
    for _ in 0..MOST_ROUNDS {
        for (position, step) in steps.iter().enumerate() {
            let set = |position: u32| sets[position as usize];
            sets[position] = match *step {
                Step::Constant(numbers) => numbers,
                Step::Input(input) => inputs[input as usize],
                Step::Apply(operation, word, a, b) => set(a).apply(operation, word, set(b)),
                Step::Variable(word, first, next) => {
                    sets[position].join(set(first)).widen(set(next), word)
                }
            };
        }
        let has_settled = |(step, &set): (&Step, &Numbers)| match *step {
            Step::Variable(_, _, next) => set.join(sets[next as usize]) == set,
            Step::Constant(_) | Step::Input(_) | Step::Apply(..) => true,
        };
        if steps.iter().zip(&sets).all(has_settled) {
            return Some(sets);
        }
    }
    None
}

/// The safeguards that have goals, all of which are met.
pub fn needless(steps: &[Step], goals: &[Goal], inputs: &[Numbers]) -> Safeguards {
    let Some(sets) = evaluate(steps, inputs) else { return Safeguards::NONE };
    let (mut met, mut missed) = (Safeguards::NONE, Safeguards::NONE);
    for &Goal(safeguard, step) in goals {
        let tally = if sets[step as usize].is_empty() { &mut met } else { &mut missed };
        *tally = tally.or(Safeguards::of(safeguard));
    }
    Safeguards(met.0 & !missed.0)
}
