//! What two atomics on one cell learn of each other.
//!
//! **Assumes** only that the writes to one cell happen in some order, and that a read-modify-write
//! finds what the write before it left.
//!
//! **Sound** because of two executions on one cell one comes first, and each fact considers every
//! write that may land between them: a maximum never falls, a bit stays set, and a cell does not
//! return to a value that no write stores. A fact's other cases are that the two are one execution,
//! are on different cells, or did not both write.

use crate::prover::Prover;
use crate::prover::premise::Condition;
use crate::prover::query::{Query, SIDES, Side, WORD};
use crate::prover::tuning::{MAX_CHOICES, MAX_EXECUTIONS};
use crate::solver::Formula;
use crate::solver::poly::Poly;
use crate::trace::{Access, AccessId, Action, Node, Op, Peer, Scope, Sort, Space, Term, Update};

/// One thread's execution of an atomic: its own, or a peer's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Execution {
    pub id: AccessId,
    pub side: Side,
    pub peer: Option<Peer>,
}

impl Prover<'_> {
    /// The conditions under which an access never writes a value, if there are any.
    fn never_writes(&mut self, id: AccessId, empty: Term) -> Option<Vec<Condition>> {
        if !self.never_written.contains_key(&(id, empty)) {
            self.never_written.insert((id, empty), None);
            let Access { at, value, .. } = self.trace.accesses[id];
            let equal = self.trace.terms.binary(Op::Equal, value, empty);
            let mut query = Query::single(self, at, value);
            let goal = query.formula(equal, Side::First, true);
            // Counting up to the largest number is as remote as wrapping, and is ruled out likewise.
            let below_largest = |query: &mut Query<'_, '_>| {
                let excess = query.unsigned(value, Side::First).offset(2 - WORD);
                query.node(empty) == Node::Const(u32::MAX)
                    && query.not_positive(&excess, MAX_CHOICES)
            };
            let verdict =
                (query.refute(goal) || below_largest(&mut query)).then(|| query.conditions());
            self.never_written.insert((id, empty), verdict);
        }
        self.never_written[&(id, empty)].clone()
    }
}

impl Query<'_, '_> {
    pub(super) fn as_run(&mut self, term: Term, by: Execution) -> Term {
        by.peer.map_or(term, |peer| self.terms().at(term, peer))
    }

    pub(super) fn operand(&mut self, term: Term, by: Execution) -> Poly {
        let signed = self.prover.trace.accesses[by.id].sort == Sort::Signed;
        let term = self.as_run(term, by);
        self.value(term, by.side, signed)
    }

    pub(super) fn found(&mut self, by: Execution) -> Poly {
        self.operand(self.prover.trace.accesses[by.id].found, by)
    }

    /// Notes an atomic whose result is used, and adds what holds of it alone.
    pub fn meet(&mut self, id: AccessId, side: Side, peer: Option<Peer>) {
        let by = Execution { id, side, peer };
        let Access { action, sort, found, .. } = self.prover.trace.accesses[id];
        if !action.writes()
            || sort == Sort::Other
            || self.seen.atomics.contains(&by)
            || self.seen.atomics.len() >= MAX_EXECUTIONS
        {
            return;
        }
        self.seen.atomics.push(by);
        self.stays_in_range(by);
        if let Action::Exchange(exchange) = action {
            self.state(|query| {
                let stored = query.as_run(exchange.stored, by);
                let stored = query.formula(stored, side, true);
                let matched = Formula::equal(
                    &query.operand(found, by),
                    &query.operand(exchange.expected, by),
                );
                let failed = if exchange.strong {
                    vec![stored.negated(), matched.negated()]
                } else {
                    vec![stored.negated()]
                };
                Formula::Any(vec![Formula::All(vec![stored, matched]), Formula::All(failed)])
            });
        }
    }

    pub fn relate_atomics(&mut self) {
        let mut next = 0;
        while let Some(&b) = self.seen.atomics.get(next) {
            self.bound_by_later_loads(b);
            for at in 0..next {
                let a = self.seen.atomics[at];
                self.state(|query| query.one_came_first(a, b).unwrap_or(Formula::TRUE));
            }
            next += 1;
        }
    }

    /// The writes that may land on the cell between two accesses to it, themselves included.
    pub(super) fn writes_between(&self, a: AccessId, b: AccessId) -> Vec<AccessId> {
        let trace = &self.prover.trace;
        let may_land = |&id: &AccessId| {
            let write = &trace.accesses[id];
            let repeats = |of| {
                let of: &crate::trace::Loop = &trace.loops[of];
                match [a, b].map(|access| of.accesses.contains(&access)) {
                    [true, true] => !self.sharing.covers(&trace.terms, of.iteration),
                    [has_a, has_b] => has_a || has_b,
                }
            };
            write.action.writes()
                && !trace.apart(write, &trace.accesses[a])
                && ((a.min(b)..=a.max(b)).contains(&id)
                    || [a, b]
                        .iter()
                        .any(|&other| self.prover.may_overlap(write, &trace.accesses[other]))
                    || trace.nest(write.at.within).into_iter().any(repeats))
        };
        (0..trace.accesses.len()).filter(may_land).collect()
    }

    /// The ways in which an execution may have left its cell alone.
    pub(super) fn idle(&mut self, by: Execution) -> Vec<Formula> {
        let Access { at, action, .. } = self.prover.trace.accesses[by.id];
        let mut ways = self.missed(at, by.side, by.peer);
        if let Action::Exchange(exchange) = action {
            let stored = self.as_run(exchange.stored, by);
            ways.push(self.formula(stored, by.side, false));
        }
        ways
    }

    /// Of two executions on one cell, one came first, and the other saw its effect.
    fn one_came_first(&mut self, a: Execution, b: Execution) -> Option<Formula> {
        let trace = &self.prover.trace;
        let (x, y) = (trace.accesses[a.id].clone(), trace.accesses[b.id].clone());
        let one_group = self.sharing.scope == Scope::Workgroup || a.side == b.side;
        let one_thread = a.side == b.side && a.peer.is_none() && b.peer.is_none();
        if one_thread || trace.apart(&x, &y) || x.space == Space::Shared && !one_group {
            return None;
        }
        let mut cases = Vec::new();
        match (a.peer, b.peer) {
            _ if a.id != b.id || !one_group => {}
            (None, None) => {}
            (Some(p), Some(q)) if p.scope() != q.scope() => return None,
            (Some(p), Some(q)) if p != q => {}
            (Some(peer), Some(_)) => {
                let nest = trace.nest(x.at.within).into_iter().map(|id| trace.loops[id].iteration);
                let mut ids: Vec<Term> = nest.collect();
                ids.push(self.terms().index_of(peer));
                let same = ids.into_iter().map(|id| {
                    let id = self.as_run(id, a);
                    let [p, q] = SIDES.map(|side| self.ring(id, side));
                    Formula::equal(&p, &q)
                });
                cases.push(Formula::All(same.collect()));
            }
            _ => return None,
        }
        let mut effects = self.effects(a, b)?;
        for (&p, &q) in x.index.iter().zip(&y.index) {
            let (p, q) = (self.as_run(p, a), self.as_run(q, b));
            cases.push(Formula::differ(&self.ring(p, a.side), &self.ring(q, b.side)));
        }
        effects.extend([cases, self.idle(a), self.idle(b)].concat());
        Some(Formula::Any(effects))
    }

    /// What `a` having come first would mean for `b`'s result, and the reverse.
    fn effects(&mut self, a: Execution, b: Execution) -> Option<Vec<Formula>> {
        let writes = self.writes_between(a.id, b.id);
        let orders = [(a, b), (b, a)];
        if let Some(cases) = self.ranges_apart(a, b, &writes) {
            return Some(cases);
        }
        let accesses = &self.prover.trace.accesses;
        let Access { action, value, .. } = accesses[a.id];
        let alike = writes.iter().all(|&id| accesses[id].action == action);
        let replaces = writes.iter().all(|&id| {
            matches!(accesses[id].action, Action::Store | Action::Swap | Action::Exchange(_))
        });
        let one_value = writes.iter().all(|&id| accesses[id].value == value);
        let value_of = |query: &Self, by: Execution| query.prover.trace.accesses[by.id].value;
        Some(match action {
            Action::Update(update @ (Update::Min | Update::Max)) if alike => orders
                .map(|(first, second)| {
                    let gain =
                        self.found(second).minus(&self.operand(value_of(self, first), first));
                    Formula::NonNegative(gain.scaled(if update == Update::Max { 1 } else { -1 }))
                })
                .into(),
            Action::Update(Update::Or) if alike => {
                let bits = [a, b].map(|by| self.operand(value_of(self, by), by));
                let mut cases = vec![Formula::differ(&bits[0], &bits[1])];
                for (by, bits) in [a, b].into_iter().zip(bits) {
                    let Access { found, value, .. } = self.prover.trace.accesses[by.id];
                    let overlap = self.terms().binary(Op::And, found, value);
                    cases.push(Formula::equal(&self.operand(overlap, by), &bits));
                }
                cases
            }
            _ if replaces
                && let Some(empty) =
                    self.empty_value(a).filter(|&empty| self.stays_away(&writes, empty)) =>
            {
                [a, b].map(|by| Formula::differ(&self.found(by), &self.operand(empty, by))).into()
            }
            _ if replaces && one_value && self.is_fixed(value) => {
                [a, b].map(|by| Formula::equal(&self.found(by), &self.operand(value, by))).into()
            }
            _ => return None,
        })
    }

    /// Whether none of the writes can put a value back.
    fn stays_away(&mut self, writes: &[AccessId], empty: Term) -> bool {
        writes.iter().all(|&id| {
            self.prover.never_writes(id, empty).is_some_and(|conditions| self.adopt(&conditions))
        })
    }

    fn is_fixed(&self, term: Term) -> bool {
        let info = &self.prover.trace.terms[term];
        info.scope == Scope::Dispatch && info.newest < self.sharing.before
    }

    /// The value that an execution hopes to find.
    fn empty_value(&self, by: Execution) -> Option<Term> {
        let access = &self.prover.trace.accesses[by.id];
        if let Action::Exchange(exchange) = access.action
            && self.is_fixed(exchange.expected)
        {
            return Some(exchange.expected);
        }
        let sought = match access.action {
            Action::Exchange(exchange) => exchange.expected,
            _ => access.found,
        };
        self.known[by.side as usize].iter().find_map(|&term| match self.node(term) {
            Node::Binary(Op::Equal, a, b) if a == sought && self.is_fixed(b) => Some(b),
            Node::Binary(Op::Equal, a, b) if b == sought && self.is_fixed(a) => Some(a),
            _ => None,
        })
    }
}
