//! What atomics guarantee: tickets are disjoint, and a cell leaves its empty value once.

use super::Prover;
use super::query::{Query, SIDES, Side, WORD};
use super::wrap::Condition;
use crate::solver::Formula;
use crate::solver::poly::Poly;
use crate::trace::{
    Access, AccessId, Action, Node, Op, Scope, Sort, Space, Symbol, Term, Trace, Update,
};

/// The most executions of atomics that one query relates.
const MAX_EXECUTIONS: usize = 10;

/// One thread's execution of an atomic: its own, or that of a given lane of its workgroup.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Execution {
    id: AccessId,
    side: Side,
    lane: Option<u32>,
}

/// How an access moves a counter: up or down, by an amount that is not negative.
#[derive(Clone, Copy)]
pub(crate) struct Count {
    up: bool,
    amount: Term,
}

/// The start of a range that was taken from a counter.
#[derive(Clone, Copy)]
struct Ticket {
    id: AccessId,
    amount: u32,
    /// Whether one thread took it for its whole workgroup.
    shared: bool,
}

impl Trace {
    pub fn count(&mut self, id: AccessId) -> Option<Count> {
        let Access { action, value, sort, .. } = self.accesses[id];
        let (up, amount) = match action {
            _ if sort == Sort::Other => return None,
            Action::Update(Update::Add) => (true, value),
            Action::Update(Update::Sub) => (false, value),
            Action::Exchange(exchange) => {
                let (old, mut new) = (self.terms.sum(exchange.expected), self.terms.sum(value));
                if old.parts.is_empty() || !old.parts.iter().all(|part| new.parts.contains(part)) {
                    return None;
                }
                new.parts.retain(|part| !old.parts.contains(part));
                new.parts.iter().all(|part| part.1 as i32 > 0).then_some(())?;
                (true, self.terms.add_up(&new.parts, new.constant.wrapping_sub(old.constant)))
            }
            _ => return None,
        };
        match self.terms.as_constant(amount) {
            Some(amount) if (amount as i32) < 0 => {
                Some(Count { up: !up, amount: self.terms.constant(amount.wrapping_neg()) })
            }
            None if !up => None,
            None if sort == Sort::Signed && (self.terms[amount].max as i32) < 0 => None,
            _ => Some(Count { up, amount }),
        }
    }
}

impl Prover<'_> {
    pub(super) fn is_ticket(&mut self, term: Term) -> bool {
        match self.trace.terms[term].node {
            Node::AtLane(inner, _) => self.is_ticket(inner),
            Node::Symbol(Symbol::Found(id), _) => {
                self.trace.count(id).is_some_and(|count| count.up)
            }
            _ => self.ticket_variable(term).is_some(),
        }
    }

    /// Whether every write that may land on an access's cell makes it grow.
    fn only_grows(&mut self, cell: AccessId) -> bool {
        (0..self.trace.accesses.len()).all(|id| {
            let access = &self.trace.accesses[id];
            !access.action.writes()
                || self.trace.apart(access, &self.trace.accesses[cell])
                || self.trace.count(id).is_some_and(|count| count.up)
        })
    }

    /// The ticket that a term is, if it comes from one fixed cell and stands for a fixed amount.
    fn ticket(&self, term: Term) -> Option<Ticket> {
        let terms = &self.trace.terms;
        let (term, shared) = match terms[term].node {
            Node::AtLane(inner, _) => (inner, true),
            _ => (term, false),
        };
        let Node::Symbol(Symbol::Found(id), _) = terms[term].node else { return None };
        let access = self.trace.accesses.get(id).filter(|access| access.found == term)?;
        let amount = terms.as_constant(access.value).filter(|&amount| amount as i32 > 0)?;
        let fixed = self.trace.has_constant_index(access);
        (fixed && access.action == Action::Update(Update::Add)).then_some(Ticket {
            id,
            amount,
            shared,
        })
    }

    /// What a loop's variable holds, if it starts as a ticket and is only replaced by another.
    fn ticket_variable(&mut self, term: Term) -> Option<Ticket> {
        let variable = self.trace.variable(term)?;
        let (first, next) = (self.ticket(variable.first)?, self.ticket(variable.next)?);
        let alike = (first.amount, first.shared) == (next.amount, next.shared)
            && !self.trace.apart(&self.trace.accesses[first.id], &self.trace.accesses[next.id]);
        (alike && self.only_grows(first.id)).then_some(first)
    }

    /// Whether every access stays within a range that its own thread took from one growing counter.
    /// This spares the solver a question for each pair of appends.
    pub(super) fn all_ticketed(&mut self, ids: &[AccessId]) -> bool {
        let ticket = |prover: &mut Self, id: AccessId| {
            let shape = *prover.shapes[id].first()?;
            let Node::Symbol(Symbol::Found(ticket), _) = prover.trace.terms[shape.rest].node else {
                return None;
            };
            let amount = prover.trace.count(ticket).filter(|count| count.up)?.amount;
            let (access, taken) = (&prover.trace.accesses[id], &prover.trace.accesses[ticket]);
            let fits = shape.lane == Term::ZERO
                && Some(shape.constant) < prover.trace.terms.as_constant(amount);
            let fixed = prover.trace.has_constant_index(taken);
            let unique = matches!(taken.action, Action::Update(_))
                && (taken.space != Space::Shared || access.space == Space::Shared);
            (fits && fixed && unique).then_some(ticket)
        };
        let Some(first) = ticket(self, ids[0]) else { return false };
        ids.iter().all(|&id| {
            ticket(self, id).is_some_and(|other| {
                !self.trace.apart(&self.trace.accesses[first], &self.trace.accesses[other])
            })
        }) && self.only_grows(first)
    }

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
                query.node(empty) == Node::Const(u32::MAX) && query.not_positive(&excess, 2)
            };
            let verdict =
                (query.refute(goal) || below_largest(&mut query)).then(|| query.conditions());
            self.never_written.insert((id, empty), verdict);
        }
        self.never_written[&(id, empty)].clone()
    }
}

impl Query<'_, '_> {
    fn as_run(&mut self, term: Term, by: Execution) -> Term {
        by.lane.map_or(term, |lane| self.terms().at_lane(term, lane))
    }

    fn operand(&mut self, term: Term, by: Execution) -> Poly {
        let signed = self.prover.trace.accesses[by.id].sort == Sort::Signed;
        let term = self.as_run(term, by);
        self.value(term, by.side, signed)
    }

    fn found(&mut self, by: Execution) -> Poly {
        self.operand(self.prover.trace.accesses[by.id].found, by)
    }

    /// The counter's value after an execution that moved it.
    fn left(&mut self, count: Count, by: Execution) -> Poly {
        let amount = self.as_run(count.amount, by);
        self.found(by).combine(1, &self.unsigned(amount, by.side), if count.up { 1 } else { -1 })
    }

    /// Notes an atomic whose result is used, and adds what holds of it alone.
    pub fn meet(&mut self, id: AccessId, side: Side, lane: Option<u32>) {
        let by = Execution { id, side, lane };
        let Access { action, sort, found, .. } = self.prover.trace.accesses[id];
        if !action.writes()
            || sort == Sort::Other
            || self.met.atomics.contains(&by)
            || self.met.atomics.len() >= MAX_EXECUTIONS
        {
            return;
        }
        self.met.atomics.push(by);
        if let Some(count) = self.prover.trace.count(id).filter(|count| count.up) {
            self.state(|query| Formula::less(&query.left(count, by), &WORD.into()));
        }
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
        while let Some(&b) = self.met.atomics.get(next) {
            self.bound_by_later_loads(b);
            for at in 0..next {
                let a = self.met.atomics[at];
                self.state(|query| query.one_came_first(a, b).unwrap_or(Formula::TRUE));
            }
            next += 1;
        }
    }

    /// Threads that each keep their latest ticket in a variable hold different ones.
    pub fn relate_ticket_variables(&mut self) {
        let variables = self.prover.trace.loops.iter().flat_map(|of| &of.carried).map(|c| c.symbol);
        let met = |&term: &Term| SIDES.iter().all(|&side| self.rings.contains_key(&(term, side)));
        for term in variables.filter(met).collect::<Vec<Term>>() {
            let Some(Ticket { id, amount, shared }) = self.prover.ticket_variable(term) else {
                continue;
            };
            let Access { space, sort, .. } = self.prover.trace.accesses[id];
            let different = match self.sharing.scope {
                Scope::Dispatch => space != Space::Shared,
                _ => !shared,
            };
            if different {
                self.state(|query| {
                    let [a, b] = SIDES.map(|side| query.value(term, side, sort == Sort::Signed));
                    let [end_a, end_b] = [&a, &b].map(|start| start.offset(amount.into()));
                    let apart = vec![Formula::at_most(&end_a, &b), Formula::at_most(&end_b, &a)];
                    let [x, y] = [end_a, end_b].map(|end| Formula::less(&end, &WORD.into()));
                    Formula::All(vec![x, y, Formula::Any(apart)])
                });
            }
        }
    }

    /// The writes that may land on the cell between two accesses to it, themselves included.
    fn writes_between(&self, a: AccessId, b: AccessId) -> Vec<AccessId> {
        let trace = &self.prover.trace;
        let may_land = |&id: &AccessId| {
            let write = &trace.accesses[id];
            let repeats = |of| {
                let of: &crate::trace::Loop = &trace.loops[of];
                (of.accesses.contains(&a) || of.accesses.contains(&b))
                    && !self.sharing.covers(&trace.terms, of.iteration)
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

    fn only_counts(&mut self, writes: &[AccessId], up: bool) -> bool {
        writes.iter().all(|&id| self.prover.trace.count(id).is_some_and(|count| count.up == up))
    }

    /// The ways in which an execution may have left its cell alone.
    fn idle(&mut self, by: Execution) -> Vec<Formula> {
        let Access { at, action, .. } = self.prover.trace.accesses[by.id];
        let mut ways = self.missed(at, by.side, by.lane);
        if let Action::Exchange(exchange) = action {
            let stored = self.as_run(exchange.stored, by);
            ways.push(self.formula(stored, by.side, false));
        }
        ways
    }

    /// A load that runs beside no write sees every ticket taken before it.
    fn bound_by_later_loads(&mut self, by: Execution) {
        let Some(count) = self.prover.trace.count(by.id).filter(|count| count.up) else { return };
        for id in by.id + 1..self.prover.trace.accesses.len() {
            let trace = &self.prover.trace;
            let (ticket, load) = (&trace.accesses[by.id], &trace.accesses[id]);
            let (total, same_cell) =
                (load.found, load.global == ticket.global && load.index == ticket.index);
            if load.action == Action::Load
                && same_cell
                && trace.terms[total].scope != Scope::Thread
                && self.rings.contains_key(&(total, self.owner(total, by.side)))
                && self.only_counts(&self.writes_between(by.id, id), true)
            {
                self.state(|query| {
                    let mut cases = query.idle(by);
                    cases.push(Formula::at_most(&query.left(count, by), &query.operand(total, by)));
                    Formula::Any(cases)
                });
            }
        }
    }

    /// Of two executions on one cell, one came first, and the other saw its effect.
    fn one_came_first(&mut self, a: Execution, b: Execution) -> Option<Formula> {
        let trace = &self.prover.trace;
        let (x, y) = (trace.accesses[a.id].clone(), trace.accesses[b.id].clone());
        let one_group = self.sharing.scope == Scope::Workgroup || a.side == b.side;
        let one_thread = a.side == b.side && a.lane.is_none() && b.lane.is_none();
        if one_thread || trace.apart(&x, &y) || x.space == Space::Shared && !one_group {
            return None;
        }
        let mut cases = Vec::new();
        match (a.lane, b.lane) {
            _ if a.id != b.id || !one_group => {}
            (None, None) => {}
            (Some(p), Some(q)) if p != q => {}
            (Some(_), Some(_)) => {
                let nest = trace.nest(x.at.within).into_iter().map(|id| trace.loops[id].iteration);
                let iterations: Vec<Term> = nest.collect();
                let same = iterations.into_iter().map(|iteration| {
                    let iteration = self.as_run(iteration, a);
                    let [p, q] = SIDES.map(|side| self.ring(iteration, side));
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
        if let (Some(x), Some(y)) = (self.prover.trace.count(a.id), self.prover.trace.count(b.id))
            && self.only_counts(&writes, x.up)
        {
            let sign = if x.up { 1 } else { -1 };
            let seen = [(x, a, b), (y, b, a)].map(|(count, first, second)| {
                Formula::NonNegative(
                    self.found(second).minus(&self.left(count, first)).scaled(sign),
                )
            });
            return Some(seen.into());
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
