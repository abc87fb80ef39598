//! Branches: both arms are taken, and their states merged.

use naga::{Block, Expression, Handle, Statement, SwitchCase, SwitchValue};

use super::machine::{Frame, Machine, State};
use super::{Input, Op, Path, Term, Trace};

impl<'a> Machine<'a> {
    /// The states in which a test holds and fails, where it can.
    pub fn fork(&mut self, state: State, test: Term) -> [Option<State>; 2] {
        let Trace { terms, paths, .. } = &mut self.trace;
        let opposite = terms.not(test);
        match [test, opposite].map(|test| paths.and(terms, state.guards, test)) {
            [Some(yes), Some(no)] => {
                [Some(State { guards: yes, ..state.clone() }), Some(State { guards: no, ..state })]
            }
            [Some(_), None] => [Some(state), None],
            [None, Some(_)] => [None, Some(state)],
            [None, None] => [None, None],
        }
    }

    pub fn branch(
        &mut self,
        frame: &mut Frame<'a>,
        condition: Handle<Expression>,
        blocks: [&'a Block; 2],
        state: State,
    ) -> Option<State> {
        let test = self.term(frame, condition);
        if self.trace.terms[test].input == Input::Lane {
            self.decided_exit |= blocks.iter().any(|b| matches!(b.last(), Some(Statement::Break)));
        }
        let before = state.guards;
        let jumps =
            |frame: &Frame<'_>| frame.breaks.len() + frame.continues.len() + frame.returns.len();
        let (jumps_before, barriers) = (jumps(frame), self.trace.barriers.len());
        let [yes, no] = self.fork(state, test);
        let yes = yes.and_then(|state| self.block(frame, blocks[0], state));
        let no = no.and_then(|state| self.block(frame, blocks[1], state));
        let falls_through = jumps(frame) == jumps_before;
        match (yes, no) {
            (Some(yes), Some(no)) if falls_through => {
                let facts = self.trace.paths.common(yes.facts, no.facts);
                Some(State { guards: before, facts, variables: self.choose(test, yes, &no) })
            }
            (Some(yes), Some(no)) => Some(self.merge(yes, no)),
            // The other arm panicked or never ends, so passing this one is a fact.
            (Some(mut state), None) | (None, Some(mut state))
                if falls_through && barriers == self.trace.barriers.len() =>
            {
                self.demote(&mut state, before);
                Some(state)
            }
            (yes, no) => yes.or(no),
        }
    }

    /// Turns the guards after `before` into facts, as every thread that goes on passes them.
    pub fn demote(&mut self, state: &mut State, before: Path) {
        let Trace { terms, paths, .. } = &mut self.trace;
        for term in paths.beyond(state.guards, before) {
            state.facts = paths.and(terms, state.facts, term).unwrap_or(state.facts);
        }
        state.guards = before;
    }

    pub fn switch(
        &mut self,
        frame: &mut Frame<'a>,
        selector: Handle<Expression>,
        cases: &'a [SwitchCase],
        state: State,
    ) -> Option<State> {
        let selector = self.term(frame, selector);
        let (before, jumps) = (state.guards, frame.continues.len() + frame.returns.len());
        let outer = std::mem::take(&mut frame.breaks);
        let mut rest = Some(state);
        let mut entries = Vec::new();
        for case in cases {
            let value = match case.value {
                SwitchValue::I32(value) => value as u32,
                SwitchValue::U32(value) => value,
                SwitchValue::Default => {
                    entries.push(None);
                    continue;
                }
            };
            let value = self.trace.terms.constant(value);
            let test = self.trace.terms.binary(Op::Equal, selector, value);
            let [matched, others] = rest.map_or([None, None], |state| self.fork(state, test));
            entries.push(matched);
            rest = others;
        }
        let mut falling = None;
        for (case, entry) in cases.iter().zip(entries) {
            let entry = if case.value == SwitchValue::Default { rest.take() } else { entry };
            let entry = self.merge_all(falling.take().into_iter().chain(entry).collect());
            let end = entry.and_then(|state| self.block(frame, &case.body, state));
            if case.fall_through { falling = end } else { frame.breaks.extend(end) }
        }
        let mut ends = std::mem::replace(&mut frame.breaks, outer);
        ends.extend(falling.into_iter().chain(rest));
        let mut end = self.merge_all(ends)?;
        if jumps == frame.continues.len() + frame.returns.len() {
            self.demote(&mut end, before);
        }
        Some(end)
    }

    pub fn merge_all(&mut self, states: Vec<State>) -> Option<State> {
        states.into_iter().rev().reduce(|later, earlier| self.merge(earlier, later))
    }

    /// Joins two states that no thread is in at once.
    fn merge(&mut self, a: State, b: State) -> State {
        let Trace { terms, paths, .. } = &mut self.trace;
        let (only_a, only_b) = (paths.beyond(a.guards, b.guards), paths.beyond(b.guards, a.guards));
        let (in_a, in_b) = (terms.all(&only_a), terms.all(&only_b));
        let test = match (only_a.first(), only_b.first()) {
            (Some(&x), Some(&y)) if terms.opposite(x, y) => x,
            (None, _) => terms.not(in_b),
            _ => in_a,
        };
        let (common, either) = (paths.common(a.guards, b.guards), terms.binary(Op::Or, in_a, in_b));
        let guards = paths.and(terms, common, either).unwrap_or(common);
        let facts = paths.common(a.facts, b.facts);
        State { guards, facts, variables: self.choose(test, a, &b) }
    }

    fn choose(&mut self, test: Term, yes: State, no: &State) -> Vec<u32> {
        const CHUNK: usize = 32;
        let mut variables = yes.variables;
        for (ours, theirs) in variables.chunks_mut(CHUNK).zip(no.variables.chunks(CHUNK)) {
            if ours != theirs {
                for (ours, &theirs) in ours.iter_mut().zip(theirs).filter(|(a, b)| **a != **b) {
                    *ours = self.trace.terms.select(test, Term(*ours), Term(theirs)).0;
                }
            }
        }
        variables
    }
}
