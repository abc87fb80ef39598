//! Chooses the combinations of open conditions to check, those with the fewest set first.
//!
//! They form a tree. The children of a combination each set one more of the conditions that bore
//! on it, and rule out those that their elder siblings set, so that none comes up twice.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZero;
use std::ops::RangeInclusive;

use crate::cli::text::Syntax;

/// A value that an open condition may have.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Setting {
    pub name: &'static str,
    pub value: i64,
}

/// The open conditions that are set. The others are not defined.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Combination(Vec<Setting>);

impl Combination {
    pub fn value(&self, name: &str) -> Option<i64> {
        self.0.iter().find(|setting| setting.name == name).map(|setting| setting.value)
    }

    /// In words that follow "with", given the conditions that bore on it.
    pub fn describe(&self, open: &[Setting]) -> String {
        /// The most conditions that are named as not defined.
        const MOST: usize = 4;
        let set = self.0.iter().map(|&Setting { name, value }| match value {
            1 => format!("`{name}`"),
            _ => format!("`{name}={value}`"),
        });
        let unset = open.iter().map(|it| it.name).filter(|name| self.value(name).is_none());
        let unset = Vec::from_iter(BTreeSet::from_iter(unset.map(|name| format!("`{name}`"))));
        match (Vec::from_iter(set).join(", "), unset.len()) {
            (set, 1..=MOST) if set.is_empty() => format!("{} not defined", unset.join(", ")),
            (set, _) if set.is_empty() => "no open condition defined".to_owned(),
            (set, 0) => format!("{set} defined"),
            (set, _) => format!("only {set} defined"),
        }
    }
}

/// How much work one entry point gets.
pub struct Allowance {
    checks: RangeInclusive<usize>,
    /// How many combinations may fail to compile.
    pub failures: usize,
}

impl Allowance {
    pub fn new(syntax: Syntax, given: Option<NonZero<usize>>) -> Allowance {
        let (checks, failures) = match syntax {
            Syntax::Wgsl => (8..=64, 128),
            // Each try starts a process.
            Syntax::Glsl => (8..=16, 16),
        };
        let given = given.map(NonZero::get);
        let failures = failures.max(given.unwrap_or(0).saturating_mul(2));
        Allowance { checks: given.map_or(checks, |it| it..=it), failures }
    }

    /// How many combinations are checked, of a shader with so many tokens.
    pub fn checks(&self, length: usize) -> usize {
        /// What the combinations of a long shader share.
        const TOKENS: usize = 64_000;
        (TOKENS / length.max(1)).clamp(*self.checks.start(), *self.checks.end())
    }

    /// How many may be put together. Many give the same code.
    pub fn attempts(&self) -> usize {
        self.checks.end().saturating_add(self.failures).max(128)
    }
}

/// An entry point that waits for a combination.
pub struct Visit {
    pub entry: usize,
    /// The conditions that its descendants leave alone.
    decided: BTreeSet<&'static str>,
}

/// Walks the trees of several entry points together, so that each combination is built once.
pub struct Explorer {
    waiting: BTreeMap<(usize, Combination), Vec<Visit>>,
    /// For each entry point, how many more combinations may be tried.
    budgets: Vec<usize>,
    /// For each entry point, whether some combination was left out.
    pub is_cut_short: Vec<bool>,
}

impl Explorer {
    pub fn new(entries: usize, budget: usize) -> Explorer {
        let visits = (0..entries).map(|entry| Visit { entry, decided: BTreeSet::new() });
        Explorer {
            waiting: BTreeMap::from([((0, Combination::default()), visits.collect())]),
            budgets: vec![budget; entries],
            is_cut_short: vec![false; entries],
        }
    }

    pub fn next(&mut self) -> Option<(Combination, Vec<Visit>)> {
        self.waiting.pop_first().map(|((_, combination), visits)| (combination, visits))
    }

    /// Queues the children of a visit, given the conditions that bore on it.
    pub fn branch(&mut self, combination: &Combination, visit: Visit, open: &[Setting]) {
        let (mut decided, mut seen) = (visit.decided.clone(), BTreeSet::new());
        let undecided = open.iter().filter(|setting| !visit.decided.contains(setting.name));
        for &setting in undecided.filter(|&&setting| seen.insert(setting)) {
            let Some(left) = self.budgets[visit.entry].checked_sub(1) else {
                self.is_cut_short[visit.entry] = true;
                return;
            };
            self.budgets[visit.entry] = left;
            decided.insert(setting.name);
            let mut child = [&combination.0[..], &[setting]].concat();
            child.sort();
            let visits = self.waiting.entry((child.len(), Combination(child))).or_default();
            visits.push(Visit { entry: visit.entry, decided: decided.clone() });
        }
    }
}
