//! Goes through some threads and iterations of one launch, until two of them collide.

use naga::FastHashMap;

use super::MAX_WORK;
use super::case::{Case, Role};
use super::contents::{self, Filling};
use super::launch::{AMPLE, Aim, Launch};
use super::replay::{FREE, Replay, Value, may_hold};
use crate::prover::{Prover, Scenario};
use crate::trace::{Access, LoopId, Setting, Step, Term};
use crate::{Invocation, Witness, Word};

/// How many collisions that rest on memory contents the solver may reject before giving up.
const MAX_DOUBTS: u32 = 4;
/// How many workgroups draw tickets, which must be enough to go round a small ring.
const DRAWING_WORKGROUPS: u32 = 20;

pub(super) enum Outcome {
    Race(Witness),
    NoRace,
    /// No thread gets to one of the accesses.
    Unreached,
}

#[derive(Clone, Copy)]
struct Visitor {
    thread: Invocation,
    /// Whether it got here through a test of memory.
    guessed: bool,
}

/// The locations that each side has visited, with up to two visitors.
type Visits = [FastHashMap<Vec<u32>, Vec<Visitor>>; 2];

/// The search through one launch. It samples workgroups and iterations, so finding no race proves
/// nothing.
pub(super) struct Hunt<'h, 'a> {
    replay: Replay<'h, 'a>,
    accesses: &'h [Access; 2],
    scenario: &'h Scenario,
    visits: Visits,
    /// For each side, whether a thread got to its access.
    reached: [bool; 2],
    doubts: u32,
}

impl<'h, 'a> Hunt<'h, 'a> {
    pub fn new(
        prover: &'h mut Prover<'a>,
        case: &'h Case,
        launch: (&'h Launch, Filling),
        work: &'h mut usize,
    ) -> Self {
        let (visits, reached) = Default::default();
        let replay = Replay::new(prover, case, launch, work);
        Hunt {
            replay,
            accesses: &case.accesses,
            scenario: &case.scenario,
            visits,
            reached,
            doubts: 0,
        }
    }

    /// The workgroups that are sampled: the first few, and those at the middle and the edges.
    fn workgroups(&self) -> Vec<[u32; 3]> {
        let counts = self.replay.launch.workgroups;
        let (last, across) = (counts[0].saturating_sub(1), self.scenario.across_workgroups());
        let mut groups = vec![[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0], [0, 0, 1], [last, 0, 0]];
        if across {
            groups.extend(
                [2, 3, 4, last / 2, last / 2 + 1, last.saturating_sub(1)].map(|x| [x, 0, 0]),
            );
            groups.push([0, counts[1].saturating_sub(1), 0]);
        }
        groups.extend(
            (0..DRAWING_WORKGROUPS)
                .map(|x| [x, 0, 0])
                .filter(|_| !self.replay.case.tickets.is_empty()),
        );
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
        let pairs = match &self.replay.launch.aim {
            Some([a, b]) => vec![[a.workgroup, b.workgroup]],
            None => self.workgroups().into_iter().map(|group| [group; 2]).collect(),
        };
        for groups in pairs {
            for round in 0..rounds {
                if !self.scenario.across_workgroups() {
                    self.visits = Visits::default();
                }
                for (side, group) in groups.into_iter().enumerate() {
                    self.replay.enter_workgroup(group);
                    let nest = self.replay.prover.trace.nest(self.accesses[side].at.within);
                    if let Some(witness) = self.descend(side, &nest, 0, round, &Value::Same(1)) {
                        return Outcome::Race(witness);
                    }
                }
            }
        }
        let is_spent = *self.replay.work > MAX_WORK;
        if self.reached == [true; 2] || is_spent { Outcome::NoRace } else { Outcome::Unreached }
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
        if let Some(aims) = self.replay.launch.aim.as_ref().filter(|_| !waits) {
            let Aim { iterations, .. } = &aims[side];
            return iterations.iter().filter(|aim| aim.0 == id).map(|aim| aim.1).collect();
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
        let exits = self.scenario.exits[side].iter().filter(|exit| exit.0 == id);
        let leaves = self.replay.on_leaving(id, &exits.map(|exit| exit.1).collect::<Vec<_>>());
        let alive = &self.replay.both(alive, &leaves);
        self.iterations(side, id, depth, round).into_iter().find_map(|iteration| {
            let arrived = self.replay.enter(id, iteration);
            let alive = self.replay.both(alive, &arrived);
            self.descend(side, nest, depth + 1, round, &alive)
        })
    }

    fn visit(&mut self, side: usize, alive: &Value) -> Option<Witness> {
        let (access, replay) = (&self.accesses[side], &mut self.replay);
        let case = replay.case;
        let guards = replay.all(&case.guards[side]);
        let guards = Some(replay.both(alive, &guards)).filter(Value::may_hold)?;
        let (facts, unanimous) = (replay.all(&case.facts[side]), replay.all(&case.unanimous[side]));
        (0..replay.prover.trace.terms.lanes())
            .all(|lane| unanimous.at(lane as usize) != 0)
            .then_some(())?;
        let index: Vec<Value> = access.index.iter().map(|&index| replay.value(index)).collect();
        let limit = |step: &Step| {
            if let Step::Element(Some(length)) = *step { length.into() } else { AMPLE.into() }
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
            self.reached[side] = true;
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
            || (visitor.guessed || other.guessed) && contents::rule_out(&mut self.replay, threads)
        {
            self.doubts += 1;
            return None;
        }
        Some(self.witness(threads, location))
    }

    fn witness(&mut self, threads: [Invocation; 2], location: &[u32]) -> Witness {
        self.replay.record_computed_sizes();
        let Replay { prover, case, launch, words, .. } = &mut self.replay;
        let (terms, mut arguments) = (&prover.trace.terms, Vec::new());
        let chosen = case.sizes.iter().zip(&launch.sizes).filter_map(|(size, &value)| {
            let is_ample = size.role == Role::Room && value == AMPLE;
            Some((terms.setting(terms[size.term].node).filter(|_| !is_ample)?, value))
        });
        for (setting, value) in chosen.chain(terms.pinned.iter().cloned()) {
            match (prover.context.argument(&setting), setting) {
                (_, Setting::Workgroups(_)) => {}
                (Some(quantity), _) => arguments.push((quantity, value)),
                (None, Setting::Word(global, path)) => words.push(Word { global, path, value }),
                (None, Setting::Length(_)) => {}
            }
        }
        let by_tickets = !case.tickets.is_empty();
        Witness {
            threads,
            global: self.accesses[0].global,
            index: location[..case.exact].to_vec(),
            workgroups: launch.workgroups,
            arguments,
            contents: std::mem::take(words),
            subgroup_size: terms.subgroup_size,
            by_tickets,
        }
    }
}

fn differ(a: Invocation, b: Invocation, across_workgroups: bool) -> bool {
    if across_workgroups { a.workgroup != b.workgroup } else { a != b }
}
