//! The ways in which two threads can be at two points with no barrier between them.
//!
//! **Assumes** that the threads of a workgroup run the same barriers, which `divergent_barrier`
//! checks. Two accesses are then unordered only if both lie between the same two of them. So in the
//! loops that have barriers, either the threads are in the same iterations, or there is an outermost
//! loop in which one is ahead. Each of these is a scenario, and is left out only where a thread is
//! sure to run a barrier between the two points.

use super::query::{Sharing, Side};
use super::tuning::MAX_SKIPPED;
use crate::trace::{LoopId, Op, Point, Scope, Space, Term, Trace};

/// One way for two threads to be at two points at once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scenario {
    pub sharing: Sharing,
    /// What must hold for each thread, for the barriers between them not to run.
    pub facts: [Vec<Term>; 2],
    /// What else must hold once a thread has left a loop that it is still in. Only a replay can use
    /// these: see [`Trace::comes_from`].
    pub exits: [Vec<(LoopId, Term)>; 2],
    /// How many loops, from the outermost, the threads are in the same iteration of.
    pub in_step: usize,
    pub lag: Option<Lag>,
    /// Whether `facts` covers every barrier between them.
    pub complete: bool,
    /// Whether there is a barrier between them that runs only sometimes.
    pub skips: bool,
}

/// One thread has gone on to a later iteration of the next loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Lag {
    pub of: LoopId,
    pub earlier: Side,
    /// Whether every iteration has a barrier, so that the thread is just one ahead.
    pub by_one: bool,
}

impl Scenario {
    pub fn across_workgroups(&self) -> bool {
        self.sharing.scope == Scope::Dispatch
    }
}

impl Trace {
    fn scenario(&self, scope: Scope, nests: &[Vec<LoopId>; 2], in_step: usize) -> Scenario {
        let free = nests.iter().filter_map(|nest| nest.get(in_step));
        let before = free.map(|&id| self.loops[id].iteration.0).min().unwrap_or(u32::MAX);
        Scenario {
            sharing: Sharing { scope, before },
            facts: Default::default(),
            exits: Default::default(),
            in_step,
            lag: None,
            complete: true,
            skips: false,
        }
    }

    /// No barrier orders two workgroups.
    pub fn across_workgroups(&self, at: [Point; 2]) -> Scenario {
        self.scenario(Scope::Dispatch, &at.map(|at| self.nest(at.within)), 0)
    }

    /// No barrier for this space comes after the second point and before the first in the trace.
    pub fn within_workgroup(&mut self, at: [Point; 2], space: Space) -> Vec<Scenario> {
        let nests = at.map(|at| self.nest(at.within));
        let common = nests[0]
            .iter()
            .zip(&nests[1])
            .take_while(|(a, b)| a == b && self.has_barrier(**a, space));
        let in_step = common.count();
        let mut scenarios = Vec::from_iter(self.same_iteration(at, &nests, in_step, space));
        for depth in 0..in_step {
            for earlier in [Side::First, Side::Second] {
                scenarios.extend(self.next_iteration(at, &nests, depth, earlier, space));
            }
        }
        scenarios
    }

    pub fn has_barrier(&self, id: LoopId, space: Space) -> bool {
        self.barriers[self.loops[id].barriers.clone()].iter().any(|barrier| barrier.orders(space))
    }

    /// Whether a thread at `at` is sure to run one of these barriers.
    pub fn runs_one(&self, barriers: std::ops::Range<usize>, at: Point, space: Space) -> bool {
        self.barriers[barriers]
            .iter()
            .any(|b| b.orders(space) && self.paths.starts_with(at.guards, b.at.guards))
    }

    fn always_waits(&self, id: LoopId, space: Space) -> bool {
        self.loops[id]
            .back
            .is_none_or(|back| self.runs_one(self.loops[id].barriers.clone(), back, space))
    }

    fn same_iteration(
        &mut self,
        at: [Point; 2],
        nests: &[Vec<LoopId>; 2],
        in_step: usize,
        space: Space,
    ) -> Option<Scenario> {
        let between = at[0].segment.min(at[1].segment)..at[1].segment;
        if at.iter().any(|&at| self.runs_one(between.clone(), at, space)) {
            return None;
        }
        let mut scenario = self.scenario(Scope::Workgroup, nests, in_step);
        for barrier in between {
            let inside =
                self.barriers[barrier].at.within.map(|id| self.nest(Some(id))).unwrap_or_default();
            let shared =
                |nest: &Vec<LoopId>| nest.iter().zip(&inside).take_while(|(a, b)| a == b).count();
            let side = usize::from(shared(&nests[1]) >= shared(&nests[0]));
            self.skip(barrier, space, at[side], side, &mut scenario)?;
        }
        self.first_iterations(&nests[1][in_step..], 1, space, &mut scenario);
        Some(scenario)
    }

    fn next_iteration(
        &mut self,
        at: [Point; 2],
        nests: &[Vec<LoopId>; 2],
        depth: usize,
        earlier: Side,
        space: Space,
    ) -> Option<Scenario> {
        let (id, behind, ahead) = (nests[0][depth], earlier as usize, 1 - earlier as usize);
        let (back, barriers) = (self.loops[id].back?, self.loops[id].barriers.clone());
        let (rest, start) = (at[behind].segment..barriers.end, barriers.start..at[ahead].segment);
        if [at[behind], back].iter().any(|&at| self.runs_one(rest.clone(), at, space))
            || self.runs_one(start.clone(), at[ahead], space)
        {
            return None;
        }
        let mut scenario = self.scenario(Scope::Workgroup, nests, depth);
        scenario.lag = Some(Lag { of: id, earlier, by_one: self.always_waits(id, space) });
        for test in self.goes_on(id) {
            self.state_elsewhere(test, [at[behind], back], behind, &mut scenario);
        }
        for (barrier, side) in rest.map(|b| (b, behind)).chain(start.map(|b| (b, ahead))) {
            self.skip(barrier, space, at[side], side, &mut scenario)?;
        }
        self.first_iterations(&nests[ahead][depth + 1..], ahead, space, &mut scenario);
        Some(scenario)
    }

    /// Adds a fact about a thread at `here` that holds at another point of its path.
    fn state_elsewhere(
        &self,
        fact: Term,
        [here, there]: [Point; 2],
        side: usize,
        scenario: &mut Scenario,
    ) {
        let around = self.nest(there.within);
        let left = self.nest(here.within).into_iter().find(|id| !around.contains(id));
        if let Some(id) = left.filter(|&id| self.comes_from(fact, id)) {
            scenario.exits[side].push((id, fact));
        } else if !scenario.facts[side].contains(&fact) {
            scenario.facts[side].push(fact);
        }
    }

    /// A thread that entered these loops since the other's access is in their first iterations.
    fn first_iterations(
        &mut self,
        loops: &[LoopId],
        side: usize,
        space: Space,
        scenario: &mut Scenario,
    ) {
        for &id in loops {
            if self.has_barrier(id, space) && self.always_waits(id, space) {
                scenario.facts[side].push(self.terms.binary(
                    Op::Equal,
                    self.loops[id].iteration,
                    Term::ZERO,
                ));
            }
        }
    }

    /// Adds the fact that a thread at `at` does not run a barrier. Fails if it must.
    fn skip(
        &mut self,
        barrier: usize,
        space: Space,
        at: Point,
        side: usize,
        scenario: &mut Scenario,
    ) -> Option<()> {
        let barrier = self.barriers[barrier];
        if !barrier.orders(space) {
            return Some(());
        }
        scenario.skips = true;
        let mut runs = Some(self.terms.all(&self.paths.beyond(barrier.at.guards, at.guards)));
        let nest = self.nest(at.within);
        for id in self.nest(barrier.at.within).into_iter().rev().filter(|id| !nest.contains(id)) {
            runs = runs.and_then(|runs| self.at_first_iteration(runs, id));
            // A barrier that the first iteration passes by may still run in a later one.
            if let Some(back) = self.loops[id].back {
                let tests = self.paths.beyond(barrier.at.guards, back.guards);
                scenario.complete &= !tests.iter().any(|&test| self.varies(test, id));
            }
        }
        match runs.map(|runs| self.terms.not(runs)) {
            Some(Term::FALSE) => return None,
            Some(fact) if scenario.facts[side].len() < MAX_SKIPPED => {
                self.state_elsewhere(fact, [at, barrier.at], side, scenario)
            }
            Some(fact) if scenario.facts[side].contains(&fact) => {}
            _ => scenario.complete = false,
        }
        Some(())
    }
}
