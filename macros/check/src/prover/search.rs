//! Goes through the pairs of accesses. Those that look alike are tried together, and split up only
//! where that fails.

use std::collections::{BTreeMap, BTreeSet};

use super::footprint::SplitIndex;
use super::tuning::{MAX_INSTANCES, SMALL_SET};
use super::{Conflict, Kind, Prover, SitePair, Use, sites};
use crate::trace::{Access, AccessId, Action, Input, Point, Scope, Site, Space, Term};

/// The search through one kind of access.
struct Search<'s> {
    /// If given, the only pairs left to prove.
    only: Option<&'s BTreeSet<SitePair>>,
    conflicts: Vec<Conflict>,
    counts: BTreeMap<SitePair, usize>,
    /// Plain writes through an index from memory that conflict with themselves. Each is reported or
    /// allowed for that, so its other pairs would add nothing.
    scattered: BTreeSet<Site>,
}

impl Search<'_> {
    /// Whether an earlier attempt proved a pair. It passed over those of a scattered write.
    fn is_settled(&self, (a, b): SitePair) -> bool {
        self.only
            .is_some_and(|only| [(a, b), (a, a), (b, b)].iter().all(|pair| !only.contains(pair)))
    }
}

impl Prover<'_> {
    pub fn conflicts(&mut self, kind: Kind, only: Option<&BTreeSet<SitePair>>) -> Vec<Conflict> {
        let open: Option<BTreeSet<Site>> =
            only.map(|pairs| pairs.iter().flat_map(|&(a, b)| [a, b]).collect());
        let is_open =
            |access: &&Access| open.as_ref().is_none_or(|open| open.contains(&access.site));
        let wanted: BTreeSet<_> =
            self.trace.accesses.iter().filter(is_open).map(|access| access.global).collect();
        let mut by_global = BTreeMap::<_, Vec<AccessId>>::new();
        for (id, access) in self.trace.accesses.iter().enumerate() {
            if access.action.is_atomic() == (kind == Kind::Atomic)
                && !self.context.options.trusted.contains(&access.global)
                && wanted.contains(&access.global)
            {
                by_global.entry(access.global).or_default().push(id);
            }
        }
        let mut search = Search {
            only,
            conflicts: Vec::new(),
            counts: BTreeMap::new(),
            scattered: BTreeSet::new(),
        };
        for ids in by_global.values() {
            let usage = |&id: &AccessId| Use::of(self.trace.accesses[id].action);
            if !ids.iter().any(|id| usage(id).clashes(usage(&ids[0]))) || self.all_ticketed(ids) {
                continue;
            }
            self.renew_budget(ids.len());
            let space = self.trace.accesses[ids[0]].space;
            if self.trace.terms.lanes() > 1 {
                self.search_workgroup(ids, space, &mut search);
            }
            if self.spans_workgroups(space) {
                let sets = self.sets(ids, false);
                for (at, a) in sets.iter().enumerate() {
                    sets[at..]
                        .iter()
                        .for_each(|b| self.examine([a, b], Scope::Dispatch, &mut search));
                }
            }
        }
        search.conflicts
    }

    fn search_workgroup(&mut self, ids: &[AccessId], space: Space, search: &mut Search<'_>) {
        let sets = self.sets(ids, true);
        for (at, a) in sets.iter().enumerate() {
            let point = self.point(a);
            let in_loop = self
                .trace
                .nest(point.within)
                .first()
                .map_or(0, |&id| self.trace.loops[id].barriers.end);
            for b in &sets[at..] {
                let segment = self.trace.accesses[b[0]].at.segment;
                if segment > in_loop && self.trace.runs_one(point.segment..segment, point, space) {
                    break;
                }
                self.examine([a, b], Scope::Workgroup, search);
            }
        }
    }

    /// Groups accesses whose indices differ only by constants and by what depends on the lane, in program order.
    fn sets(&self, ids: &[AccessId], by_segment: bool) -> Vec<Vec<AccessId>> {
        let mut sets = BTreeMap::<_, Vec<AccessId>>::new();
        let (mut passed, mut epoch) = (0, 0);
        for &id in ids {
            let Access { at, action, space, .. } = self.trace.accesses[id];
            epoch += self.trace.barriers[passed..at.segment]
                .iter()
                .filter(|barrier| barrier.orders(space))
                .count();
            passed = at.segment;
            let outlines: Vec<_> =
                self.split_indices[id].iter().map(|split| split.outline).collect();
            sets.entry((by_segment.then_some(epoch), at.within, Use::of(action), outlines))
                .or_default()
                .push(id);
        }
        let mut sets: Vec<_> = sets.into_values().collect();
        sets.sort_by_key(|set| set[0]);
        sets
    }

    /// A point whose conditions hold at every member of a set.
    fn point(&self, set: &[AccessId]) -> Point {
        let paths = &self.trace.paths;
        set.iter()
            .map(|&id| self.trace.accesses[id].at)
            .reduce(|a, b| Point {
                guards: paths.common(a.guards, b.guards),
                facts: paths.common(a.facts, b.facts),
                ..a
            })
            .unwrap_or(self.trace.accesses[set[0]].at)
    }

    fn examine(&mut self, sets: [&[AccessId]; 2], scope: Scope, search: &mut Search<'_>) {
        let [a, b] = sets.map(|set| &self.trace.accesses[set[0]]);
        let (single, pair, space) =
            (sets[0].len() == 1 && sets[1].len() == 1, sites(a, b), a.space);
        let enough = search.counts.get(&pair).is_some_and(|&count| count >= MAX_INSTANCES);
        if !Use::of(a.action).clashes(Use::of(b.action))
            || single && (enough || self.trace.apart(a, b) || search.is_settled(pair))
            || sets.iter().any(|set| {
                set.iter().all(|&id| search.scattered.contains(&self.trace.accesses[id].site))
            }) && !self.follows_atomic(sets)
        {
            return;
        }
        self.steps += 10 + sets[0].len() + sets[1].len();
        let at = sets.map(|set| self.point(set));
        let scenarios = match scope {
            Scope::Dispatch => vec![self.trace.across_workgroups(at)],
            _ => self.trace.within_workgroup(at, space),
        };
        let Some(scenario) =
            scenarios.into_iter().find(|scenario| !self.proves(sets, at, scenario))
        else {
            return;
        };
        if self.steps > self.limit {
            for &id in sets.into_iter().flatten() {
                let site = self.trace.accesses[id].site;
                if search.counts.insert((site, site), MAX_INSTANCES) != Some(MAX_INSTANCES) {
                    search.conflicts.push(Conflict { accesses: [id, id], scenario: None });
                }
            }
        } else if single {
            *search.counts.entry(pair).or_default() += 1;
            let accesses = sets.map(|set| set[0]);
            search.conflicts.push(Conflict { accesses, scenario: Some(scenario) });
            if sets[0] == sets[1] && self.is_scatter(sets[0][0]) {
                search.scattered.insert(pair.0);
                // A witness may yet need two workgroups.
                let across = (scope != Scope::Dispatch && self.spans_workgroups(space))
                    .then(|| self.trace.across_workgroups(at));
                search
                    .conflicts
                    .extend(across.map(|scenario| Conflict { accesses, scenario: Some(scenario) }));
            }
        } else if sets[0] == sets[1] {
            let parts = self.split(sets[0]);
            for (at, a) in parts.iter().enumerate() {
                parts[at..].iter().for_each(|b| self.examine([a, b], scope, search));
            }
        } else if sets[0].len() >= sets[1].len() {
            self.split(sets[0])
                .iter()
                .for_each(|part| self.examine([part, sets[1]], scope, search));
        } else {
            self.split(sets[1])
                .iter()
                .for_each(|part| self.examine([sets[0], part], scope, search));
        }
    }

    /// The plain accesses that some conflicts leave without a proof. Where the search gave up on a
    /// variable, or passed over the pairs of a scattered write, those are all of the variable's.
    pub fn unproven<'s>(&'s self, conflicts: &'s [Conflict]) -> impl Iterator<Item = &'s Access> {
        let accesses = &self.trace.accesses;
        let is_sweeping = |&&Conflict { accesses: [a, b], ref scenario }: &&Conflict| {
            scenario.is_none() || a == b && self.is_scatter(a)
        };
        let swept: BTreeSet<_> = conflicts
            .iter()
            .filter(is_sweeping)
            .map(|it| accesses[it.accesses[0]].global)
            .collect();
        let named = conflicts.iter().flat_map(|conflict| conflict.accesses).map(|id| &accesses[id]);
        let all = accesses.iter().filter(move |access| swept.contains(&access.global));
        named.chain(all.filter(|access| !access.action.is_atomic()))
    }

    fn is_scatter(&self, id: AccessId) -> bool {
        let access = &self.trace.accesses[id];
        let scatters = |&index: &Term| {
            self.trace.terms[index].input >= Input::Data
                && self.trace.terms[index].scope.is_per_thread()
        };
        access.action == Action::Write && access.index.iter().any(scatters)
    }

    /// Whether a read in the sets comes after an atomic, so that a more specific lint may apply.
    fn follows_atomic(&self, sets: [&[AccessId]; 2]) -> bool {
        let first = self.trace.accesses.iter().position(|access| access.action.is_atomic());
        sets.iter().any(|set| {
            !self.trace.accesses[set[0]].action.writes()
                && first.is_some_and(|first| first < set[set.len() - 1])
        })
    }

    /// Parts of a set: by the rest of the index, by what depends on the lane, or else by position.
    fn split(&self, set: &[AccessId]) -> Vec<Vec<AccessId>> {
        let by = |part: fn(&SplitIndex) -> Term| {
            let mut parts = BTreeMap::<Vec<Term>, Vec<AccessId>>::new();
            for &id in set {
                parts
                    .entry(self.split_indices[id].iter().map(part).collect())
                    .or_default()
                    .push(id);
            }
            let mut parts = Vec::from_iter(parts.into_values());
            parts.sort_by_key(|part| part[0]);
            Some(parts).filter(|parts| parts.len() > 1)
        };
        let length = if set.len() <= SMALL_SET { 1 } else { set.len().div_ceil(2) };
        let parts = by(|split| split.rest).or_else(|| by(|split| split.lane));
        parts.unwrap_or_else(|| set.chunks(length).map(<[_]>::to_vec).collect())
    }
}
