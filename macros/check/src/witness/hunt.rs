//! Goes through some threads and iterations of one launch, until two of them collide.

use naga::FastHashMap;

use super::contents;
use super::replay::{FREE, Replay, Value, may_hold};
use crate::prover::Scenario;
use crate::trace::{Access, AccessId, Input, LoopId, Step, Term};
use crate::{Invocation, Witness};

/// The lane operations that one entry point may spend on witnesses.
const MAX_WORK: usize = 6_000_000;
/// How many collisions that rest on memory contents the solver may reject before giving up.
const MAX_DOUBTS: u32 = 4;
/// A binding holds under 2 GiB.
const MAX_ELEMENTS: u64 = 1 << 29;

pub(super) enum Outcome {
    Race(Witness),
    NoRace,
    /// The launch fails an assertion before it gets to an access.
    Rejected,
}

#[derive(Clone, Copy)]
struct Visitor {
    thread: Invocation,
    /// Whether it got here through a test of memory.
    guessed: bool,
}

/// The locations that each side has visited, with up to two visitors.
type Visits = [FastHashMap<Vec<u32>, Vec<Visitor>>; 2];

pub(super) struct Hunt<'h, 'r, 'a> {
    pub replay: Replay<'r, 'a>,
    ids: [AccessId; 2],
    accesses: &'h [Access; 2],
    scenario: &'h Scenario,
    visits: Visits,
    /// For each side, whether a lane passed its guards, and whether one passed its facts too.
    reached: [[bool; 2]; 2],
    doubts: u32,
}

impl<'h, 'r, 'a> Hunt<'h, 'r, 'a> {
    pub fn new(
        replay: Replay<'r, 'a>,
        ids: [AccessId; 2],
        accesses: &'h [Access; 2],
        scenario: &'h Scenario,
    ) -> Self {
        let (visits, reached) = Default::default();
        Hunt { replay, ids, accesses, scenario, visits, reached, doubts: 0 }
    }

    fn workgroups(&self) -> Vec<[u32; 3]> {
        let counts = self.replay.launch.workgroups;
        let (last, across) = (counts[0] - 1, self.scenario.across_workgroups());
        let mut groups = vec![[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0], [0, 0, 1], [last, 0, 0]];
        if across {
            groups.extend(
                [2, 3, 4, last / 2, last / 2 + 1, last.saturating_sub(1)].map(|x| [x, 0, 0]),
            );
        }
        let mut distinct = Vec::new();
        for group in groups {
            if (0..3).all(|axis| group[axis] < counts[axis]) && !distinct.contains(&group) {
                distinct.push(group);
            }
        }
        distinct
    }

    pub fn run(&mut self) -> Outcome {
        let rounds = if self.scenario.in_step > 0 || self.scenario.lag.is_some() { 3 } else { 1 };
        for group in self.workgroups() {
            for round in 0..rounds {
                if !self.scenario.across_workgroups() {
                    self.visits = Visits::default();
                }
                for side in 0..2 {
                    self.replay.enter_workgroup(group);
                    let nest = self.replay.prover.trace.nest(self.accesses[side].at.within);
                    if let Some(witness) = self.descend(side, &nest, 0, round, &Value::Same(1)) {
                        return Outcome::Race(witness);
                    }
                }
            }
        }
        if self.reached.contains(&[true, false]) { Outcome::Rejected } else { Outcome::NoRace }
    }

    /// The iterations of a loop to try for one side.
    fn iterations(&mut self, side: usize, id: LoopId, depth: usize, round: u32) -> Vec<u32> {
        let (scenario, space) = (self.scenario, self.accesses[side].space);
        let earlier = scenario.lag.map_or(0, |lag| lag.earlier as usize);
        if depth < scenario.in_step {
            return vec![round];
        }
        if scenario.lag.is_some_and(|lag| lag.of == id) {
            return vec![round + u32::from(side != earlier)];
        }
        let waits =
            !scenario.across_workgroups() && self.replay.prover.trace.has_barrier(id, space);
        if waits && side != earlier {
            return vec![0];
        }
        let last = self.replay.last_iteration(id);
        if !waits {
            let mut tried = vec![0, 1, 2, last.unwrap_or(3).saturating_sub(1), last.unwrap_or(3)];
            tried.retain(|&iteration| iteration <= last.unwrap_or(3));
            tried.sort_unstable();
            tried.dedup();
            return tried;
        }
        // The access must be the loop's last before it ends, with no barrier on the way out.
        let trace = &self.replay.prover.trace;
        let of = &trace.loops[id];
        let barriers =
            trace.barriers[of.barriers.clone()].iter().filter(|barrier| barrier.orders(space));
        let guards: Vec<Vec<Term>> = barriers
            .map(|barrier| trace.paths.beyond(barrier.at.guards, of.entry.guards))
            .collect();
        let Some(last) = last else {
            return if guards.iter().all(|guards| !guards.is_empty()) {
                vec![0]
            } else {
                Vec::new()
            };
        };
        self.replay.enter(id, last);
        let waits_again = guards.iter().any(|guards| self.replay.all(guards).may_hold());
        if waits_again || last == 0 { vec![last] } else { vec![last - 1, last] }
    }

    fn descend(
        &mut self,
        side: usize,
        nest: &[LoopId],
        depth: usize,
        round: u32,
        alive: &Value,
    ) -> Option<Witness> {
        if *self.replay.work > MAX_WORK || self.doubts > MAX_DOUBTS || !alive.may_hold() {
            return None;
        }
        let Some(&id) = nest.get(depth) else { return self.visit(side, alive) };
        self.iterations(side, id, depth, round).into_iter().find_map(|iteration| {
            let arrived = self.replay.enter(id, iteration);
            let alive = self.replay.both(alive, &arrived);
            self.descend(side, nest, depth + 1, round, &alive)
        })
    }

    fn visit(&mut self, side: usize, alive: &Value) -> Option<Witness> {
        let (access, replay) = (&self.accesses[side], &mut self.replay);
        let paths = &replay.prover.trace.paths;
        let guards: Vec<Term> =
            paths.iter(access.at.guards).chain(self.scenario.facts[side].iter().copied()).collect();
        let facts: Vec<Term> = paths.iter(access.at.facts).take(64).collect();
        let guards = replay.all(&guards);
        let guards = Some(replay.both(alive, &guards)).filter(Value::may_hold)?;
        self.reached[side][0] = true;
        let terms = &replay.prover.trace.terms;
        let facts: Vec<Term> =
            facts.into_iter().filter(|&fact| terms[fact].input < Input::Data).collect();
        let facts = replay.all(&facts);
        let shared = self.accesses[0].index.len().min(self.accesses[1].index.len());
        let index: Vec<Value> =
            access.index[..shared].iter().map(|&index| replay.value(index)).collect();
        let limit = |step: &Step| {
            if let Step::Element(Some(length)) = *step { length.into() } else { MAX_ELEMENTS }
        };
        for lane in 0..replay.prover.trace.terms.lanes() as usize {
            if !may_hold(guards.at(lane))
                || facts.at(lane) == 0
                || index
                    .iter()
                    .zip(&access.steps)
                    .any(|(index, step)| index.at(lane) >= limit(step))
            {
                continue;
            }
            self.reached[side][1] = true;
            *self.replay.work += 40;
            let location: Vec<u32> = index.iter().map(|index| index.at(lane) as u32).collect();
            let thread = Invocation { workgroup: self.replay.group, local_index: lane as u32 };
            let visitor = Visitor { thread, guessed: guards.at(lane) == FREE };
            if let Some(witness) = self.collide(side, visitor, &location) {
                return Some(witness);
            }
            let across = self.scenario.across_workgroups();
            let visitors = self.visits[side].entry(location).or_default();
            if visitors.len() < 2
                && visitors.iter().all(|other| differ(other.thread, thread, across))
            {
                visitors.push(visitor);
            }
        }
        None
    }

    fn collide(&mut self, side: usize, visitor: Visitor, location: &[u32]) -> Option<Witness> {
        let across = self.scenario.across_workgroups();
        let other = *self.visits[1 - side]
            .get(location)?
            .iter()
            .find(|other| differ(other.thread, visitor.thread, across))?;
        let threads =
            if side == 0 { [visitor.thread, other.thread] } else { [other.thread, visitor.thread] };

        if self.doubts > MAX_DOUBTS
            || (visitor.guessed || other.guessed)
                && contents::rule_out(&mut self.replay, self.ids, self.scenario, threads)
        {
            self.doubts += 1;
            return None;
        }
        let prover = &*self.replay.prover;
        let argument = |&(term, value): &(Term, u32)| {
            Some((prover.context.quantity(&prover.trace.terms, term)?, value))
        };
        let arguments = self.replay.sizes.iter().filter_map(argument).collect();
        let (global, workgroups) = (self.accesses[0].global, self.replay.launch.workgroups);
        Some(Witness {
            threads,
            global,
            index: location.to_vec(),
            workgroups,
            arguments,
            contents: Vec::new(),
            subgroup_size: None,
            by_tickets: false,
        })
    }
}

fn differ(a: Invocation, b: Invocation, across_workgroups: bool) -> bool {
    if across_workgroups { a.workgroup != b.workgroup } else { a != b }
}
