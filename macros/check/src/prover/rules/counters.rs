//! Tickets: the ranges that threads take from a counter are disjoint.
//!
//! **Assumes** what [`super::atomics`] does.
//!
//! **Sound** because a counter that every write moves the same way never returns to a value, unless
//! it wraps. That it does not is shown from the amounts for a shared counter, which starts at zero,
//! and is otherwise a premise on each write. A counter that each thread steps by one, once, needs
//! none: a launch has too few threads to take it all the way round.

use super::atomics::Execution;
use crate::prover::Prover;
use crate::prover::premise::{Condition, Draw, Factor};
use crate::prover::query::{Query, SIDES, WORD};
use crate::solver::Formula;
use crate::solver::poly::Poly;
use crate::trace::{
    Access, AccessId, Action, Node, Peer, Scope, Sort, Space, Symbol, Term, Trace, Update,
};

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
    /// The thread that took it for others.
    by: Option<Peer>,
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
    /// The statements that a term's value may come straight from.
    pub(in crate::prover) fn draws(&mut self, term: Term) -> Vec<Draw> {
        let claims = self.trace.claims.iter().enumerate().filter(|(_, claim)| claim.start == term);
        let claims: Vec<Draw> = claims.map(|(at, _)| Draw::Claim(at)).collect();
        match self.trace.terms[term].node {
            _ if !claims.is_empty() => claims,
            Node::At(inner, _) => self.draws(inner),
            Node::Symbol(Symbol::Found(id), _) => Vec::from_iter(
                self.trace.count(id).is_some_and(|count| count.up).then_some(Draw::Ticket(id)),
            ),
            _ => self
                .ticket_variable(term)
                .into_iter()
                .flatten()
                .map(|of| Draw::Ticket(of.id))
                .collect(),
        }
    }

    /// The writes that may land on an access's cell.
    fn writes_to(&self, cell: AccessId) -> Vec<AccessId> {
        let accesses = &self.trace.accesses;
        let may_land = |&id: &AccessId| {
            accesses[id].action.writes() && !self.trace.apart(&accesses[id], &accesses[cell])
        };
        (0..accesses.len()).filter(may_land).collect()
    }

    fn only_counts(&mut self, writes: &[AccessId], up: bool) -> bool {
        writes.iter().all(|&id| self.trace.count(id).is_some_and(|count| count.up == up))
    }

    /// Whether the writes to a counter are by one, and no more in all than the launch has threads.
    fn steps_once(&mut self, writes: &[AccessId]) -> bool {
        let mut threads = 0;
        writes.iter().all(|&id| {
            let at = self.trace.accesses[id].at;
            threads += self.trace.paths.lanes(at.guards).len();
            at.within.is_none()
                && self.trace.count(id).is_some_and(|count| count.amount == Term::ONE)
        }) && threads <= self.trace.terms.lanes() as usize
    }

    /// What keeps some writes to a counter from wrapping it.
    fn no_wrap(&mut self, writes: &[AccessId]) -> Vec<Condition> {
        let condition = |&id: &AccessId| {
            let Access { global, sort, .. } = self.trace.accesses[id];
            let (least, most) = match sort {
                Sort::Signed => (i128::from(i32::MIN), i128::from(i32::MAX)),
                _ => (0, i128::from(u32::MAX)),
            };
            let Count { up, amount } = self.trace.count(id)?;
            if self.trace.most_in(global).is_some_and(|held| held <= i32::MAX as u32) {
                return None;
            }
            let bound = match (self.trace.terms.as_constant(amount).map(i128::from), up) {
                (Some(amount), true) => {
                    vec![(-1, vec![Factor::Start]), (most - amount, Vec::new())]
                }
                (Some(amount), false) => {
                    vec![(1, vec![Factor::Start]), (-least - amount, Vec::new())]
                }
                (None, _) => return Some(Condition::ends_by(most, Draw::Ticket(id))),
            };
            Some(Condition::Bounds(vec![bound], Some(Draw::Ticket(id))))
        };
        writes.iter().filter_map(condition).collect()
    }

    /// The ticket that a term is, if it comes from one fixed cell and stands for a fixed amount.
    fn ticket(&self, term: Term) -> Option<Ticket> {
        let terms = &self.trace.terms;
        let (term, by) = match terms[term].node {
            Node::At(inner, peer) => (inner, Some(peer)),
            _ => (term, None),
        };
        let Node::Symbol(Symbol::Found(id), _) = terms[term].node else { return None };
        let access = self.trace.accesses.get(id).filter(|access| access.found == term)?;
        let amount = terms.as_constant(access.value).filter(|&amount| amount as i32 > 0)?;
        let fixed = self.trace.has_constant_index(access);
        (fixed && access.action == Action::Update(Update::Add)).then_some(Ticket { id, amount, by })
    }

    /// The first and the later values of a loop's variable, if it starts as a ticket and is only replaced by another.
    fn ticket_variable(&mut self, term: Term) -> Option<[Ticket; 2]> {
        let variable = self.trace.variable(term)?;
        let (first, next) = (self.ticket(variable.first)?, self.ticket(variable.next)?);
        let alike = (first.amount, first.by) == (next.amount, next.by)
            && !self.trace.apart(&self.trace.accesses[first.id], &self.trace.accesses[next.id]);
        (alike && self.only_counts(&self.writes_to(first.id), true)).then_some([first, next])
    }

    /// Whether every access stays within a range that its own thread took from one growing counter.
    /// This spares the solver a question for each pair of appends.
    pub(in crate::prover) fn all_ticketed(&mut self, ids: &[AccessId]) -> bool {
        let ticket = |prover: &mut Self, id: AccessId| {
            let split = *prover.split_indices[id].first()?;
            let Node::Symbol(Symbol::Found(ticket), _) = prover.trace.terms[split.rest].node else {
                return None;
            };
            let amount = prover.trace.count(ticket).filter(|count| count.up)?.amount;
            let (access, taken) = (&prover.trace.accesses[id], &prover.trace.accesses[ticket]);
            let fits = split.lane == Term::ZERO
                && Some(split.constant) < prover.trace.terms.as_constant(amount);
            let fixed = prover.trace.has_constant_index(taken);
            let unique = matches!(taken.action, Action::Update(_))
                && (taken.space != Space::Shared || access.space == Space::Shared);
            (fits && fixed && unique).then_some(ticket)
        };
        let Some(first) = ticket(self, ids[0]) else { return false };
        let writes = self.writes_to(first);
        let holds =
            ids.iter().all(|&id| ticket(self, id).is_some_and(|other| writes.contains(&other)))
                && self.only_counts(&writes, true);
        if holds && !self.steps_once(&writes) {
            let needs = self.no_wrap(&writes);
            self.conditions.extend(needs.into_iter().map(|condition| (ids[0], condition)));
        }
        holds
    }
}

impl Query<'_, '_> {
    /// The counter's value after an execution that moved it.
    fn left(&mut self, count: Count, by: Execution) -> Poly {
        let amount = self.as_run(count.amount, by);
        self.found(by).combine(1, &self.unsigned(amount, by.side), if count.up { 1 } else { -1 })
    }

    /// An execution that adds to a counter does not wrap it.
    pub(super) fn stays_in_range(&mut self, by: Execution) {
        let Some(count) = self.prover.trace.count(by.id).filter(|count| count.up) else { return };
        let signed = self.prover.trace.accesses[by.id].sort == Sort::Signed;
        // A variable for an execution that never ran may be given any value, and so a low one.
        let needs = self.prover.no_wrap(&[by.id]);
        self.state_given(&needs, |query| {
            let limit = if signed { WORD / 2 } else { WORD };
            Formula::less(&query.left(count, by), &limit.into())
        });
        if signed {
            let bound = vec![(1, vec![Factor::Start]), (0, Vec::new())];
            let needs = [Condition::Bounds(vec![bound], Some(Draw::Ticket(by.id)))];
            self.state_given(&needs, |query| Formula::NonNegative(query.found(by)));
        }
    }

    /// The two orders of two executions, if the writes between them all move a counter one way.
    pub(super) fn ranges_apart(
        &mut self,
        a: Execution,
        b: Execution,
        writes: &[AccessId],
    ) -> Option<Vec<Formula>> {
        let (x, y) = (self.prover.trace.count(a.id)?, self.prover.trace.count(b.id)?);
        self.prover.only_counts(writes, x.up).then_some(())?;
        if self.prover.steps_once(writes) {
            return Some(vec![Formula::differ(&self.found(a), &self.found(b))]);
        }
        let needs = self.prover.no_wrap(writes);
        self.adopt(&needs).then_some(())?;
        let sign = if x.up { 1 } else { -1 };
        let seen = [(x, a, b), (y, b, a)].map(|(count, first, second)| {
            Formula::NonNegative(self.found(second).minus(&self.left(count, first)).scaled(sign))
        });
        Some(seen.into())
    }

    /// Threads that each keep their latest ticket in a variable hold different ones.
    pub(super) fn relate_ticket_variables(&mut self) {
        let variables = self.prover.trace.loops.iter().flat_map(|of| &of.carried).map(|c| c.symbol);
        let met = |&term: &Term| SIDES.iter().all(|&side| self.rings.contains_key(&(term, side)));
        for term in variables.filter(met).collect::<Vec<Term>>() {
            let Some([Ticket { id, amount, by }, _]) = self.prover.ticket_variable(term) else {
                continue;
            };
            let Access { space, sort, .. } = self.prover.trace.accesses[id];
            let different = match self.sharing.scope {
                Scope::Dispatch => space != Space::Shared,
                _ => by.is_none(),
            };
            if different {
                let needs = self.prover.no_wrap(&self.prover.writes_to(id));
                self.state_given(&needs, |query| {
                    let [a, b] = SIDES.map(|side| query.value(term, side, sort == Sort::Signed));
                    let [end_a, end_b] = [&a, &b].map(|start| start.offset(amount.into()));
                    let apart = vec![Formula::at_most(&end_a, &b), Formula::at_most(&end_b, &a)];
                    let [x, y] = [end_a, end_b].map(|end| Formula::less(&end, &WORD.into()));
                    Formula::All(vec![x, y, Formula::Any(apart)])
                });
            }
        }
    }

    /// A load that runs beside no write sees every ticket taken before it.
    pub(super) fn bound_by_later_loads(&mut self, by: Execution) {
        let Some(count) = self.prover.trace.count(by.id).filter(|count| count.up) else { return };
        for id in by.id + 1..self.prover.trace.accesses.len() {
            let trace = &self.prover.trace;
            let (ticket, load) = (&trace.accesses[by.id], &trace.accesses[id]);
            let (total, same_cell) =
                (load.found, load.global == ticket.global && load.index == ticket.index);
            if load.action == Action::Load
                && same_cell
                && !trace.terms[total].scope.is_per_thread()
                && self.rings.contains_key(&(total, self.owner(total, by.side)))
                && let writes = self.writes_between(by.id, id)
                && self.prover.only_counts(&writes, true)
            {
                let needs = self.prover.no_wrap(&writes);
                self.state_given(&needs, |query| {
                    let mut cases = query.idle(by);
                    cases.push(Formula::at_most(&query.left(count, by), &query.operand(total, by)));
                    Formula::Any(cases)
                });
            }
        }
    }
}
