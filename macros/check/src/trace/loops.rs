//! Loops: surveyed for how their variables change, then unrolled or run for any iteration.

use std::rc::Rc;

use naga::Statement;

use super::effects::Effects;
use super::machine::{Frame, Machine, OpenLoop, State, Value};
use super::place::{Place, Root};
use super::survey::{Motion, Survey, UNKNOWN};
use super::{
    Action, Carried, Global, Induction, Input, Loop, LoopId, Node, Op, Scope, Site, Sort, Symbol,
    Term, Trace, Trend,
};

/// No loop is taken to begin a later iteration. A kernel's loops are proved to end before, or count.
const LAST_ITERATION: u32 = u32::MAX;
/// After this many steps in all, no more loops are unrolled.
const MAX_STEPS: usize = 600_000;
/// Enough iterations to shift a bit through a word.
const WORD_OF_ITERATIONS: usize = 34;

/// What a loop may change, in one call of its function.
struct Changes {
    variables: Vec<usize>,
    globals: Vec<Global>,
    barrier: bool,
}

/// The lengths of everything that a pass over a loop appends to.
struct Mark([usize; 8]);

impl<'a> Machine<'a> {
    pub fn repeat(
        &mut self,
        frame: &mut Frame<'a>,
        statement: &'a Statement,
        state: State,
    ) -> Option<State> {
        let changes = self.changes(frame, statement);
        let outer = (std::mem::take(&mut frame.breaks), std::mem::take(&mut frame.continues));
        let (before, returns, decided) = (state.guards, frame.returns.len(), self.decided_exit);
        if self.surveying {
            let motions = vec![UNKNOWN; changes.variables.len()];
            let blind = Survey {
                motions,
                scopes: Vec::new(),
                scope: Scope::Thread,
                wants_unrolling: false,
                polls: true,
            };
            if !(self.strategy.unroll && self.unroll(frame, statement, &changes, &blind, &state)) {
                self.any_iteration(
                    frame,
                    statement,
                    &changes,
                    (&blind.motions, blind.scope),
                    state,
                );
            }
        } else {
            let survey = self.survey(frame, statement, &changes, &state);
            if !self.unroll(frame, statement, &changes, &survey, &state) {
                self.any_iteration(
                    frame,
                    statement,
                    &changes,
                    (&survey.motions, survey.scope),
                    state,
                );
            }
        }
        let exits = std::mem::take(&mut frame.breaks);
        (frame.breaks, frame.continues) = outer;
        self.decided_exit = decided;
        let mut end = self.merge_all(exits)?;
        if frame.returns.len() == returns {
            self.demote(&mut end, before);
        }
        Some(end)
    }

    fn changes(&mut self, frame: &mut Frame<'a>, statement: &Statement) -> Changes {
        let effects = self.effects.entry(Site::of(statement));
        let effects = Rc::clone(effects.or_insert_with(|| {
            Rc::new(Effects::of(self.module, frame.function, std::slice::from_ref(statement)))
        }));
        let mut roots: Vec<Root> =
            effects.regions.iter().map(|&(g, _)| Place::global(self.module, g).root).collect();
        for &pointer in &effects.pointers {
            if let Value::Place(place) = self.value(frame, pointer) {
                roots.push(place.root);
            }
        }
        let mut changes =
            Changes { variables: Vec::new(), globals: Vec::new(), barrier: effects.barrier };
        for root in roots {
            match root {
                Root::Variable(position) => changes.variables.push(position),
                Root::Mutable(global, _) => changes.globals.push(global),
                Root::Constant(_) => {}
            }
        }
        changes.variables.sort_unstable();
        changes.variables.dedup();
        changes
    }

    fn mark(&self, frame: &Frame<'a>) -> Mark {
        let Trace { accesses, barriers, loops, claims, loads, meetings, assertions, .. } =
            &self.trace;
        Mark([
            accesses.len(),
            barriers.len(),
            loops.len(),
            claims.len(),
            loads.len(),
            meetings.len(),
            assertions.len(),
            frame.returns.len(),
        ])
    }

    fn rewind(
        &mut self,
        frame: &mut Frame<'a>,
        Mark([accesses, barriers, loops, claims, loads, meetings, assertions, returns]): Mark,
    ) {
        self.trace.accesses.truncate(accesses);
        self.trace.barriers.truncate(barriers);
        self.trace.loops.truncate(loops);
        self.trace.claims.truncate(claims);
        self.trace.loads.truncate(loads);
        self.trace.meetings.truncate(meetings);
        self.trace.assertions.truncate(assertions);
        frame.returns.truncate(returns);
        frame.breaks.clear();
    }

    /// Runs the body once, and returns the state in which the next iteration starts.
    fn iterate(
        &mut self,
        frame: &mut Frame<'a>,
        statement: &'a Statement,
        state: State,
    ) -> Option<State> {
        let Statement::Loop { body, continuing, break_if } = statement else { return None };
        let end = self.block(frame, body, state);
        let mut ends = std::mem::take(&mut frame.continues);
        ends.extend(end);
        let state = self.merge_all(ends)?;
        let state = self.block(frame, continuing, state)?;
        let Some(condition) = *break_if else { return Some(state) };
        let test = self.term(frame, condition);
        self.decided_exit |= self.trace.terms[test].input == Input::Lane;
        let [done, more] = self.fork(state, test);
        frame.breaks.extend(done);
        more
    }

    fn unroll(
        &mut self,
        frame: &mut Frame<'a>,
        statement: &'a Statement,
        changes: &Changes,
        survey: &Survey,
        state: &State,
    ) -> bool {
        let (iterations, fuel) = match (self.strategy.unroll, changes.barrier) {
            (true, _) => (300, 40_000),
            (false, true) => (WORD_OF_ITERATIONS, 40_000),
            (false, false) if survey.wants_unrolling => (WORD_OF_ITERATIONS, 3_000),
            (false, false) => return false,
        };
        if self.steps > MAX_STEPS
            || self.not_unrollable.contains(&(Site::of(statement), self.surveying))
        {
            return false;
        }
        let (mark, limit) = (self.mark(frame), self.steps + fuel);
        let mut state = state.clone();
        for done in 0..iterations {
            let before = state.guards;
            self.decided_exit = false;
            let Some(next) = self.iterate(frame, statement, state) else { return true };
            let Trace { terms, paths, .. } = &self.trace;
            let open_ended =
                paths.beyond(next.guards, before).iter().any(|&t| terms[t].input != Input::Lane);
            let may_end =
                (self.decided_exit || survey.wants_unrolling) && done < WORD_OF_ITERATIONS;
            if self.steps > limit || open_ended && (survey.polls || !may_end) {
                break;
            }
            state = next;
        }
        self.rewind(frame, mark);
        self.not_unrollable.insert((Site::of(statement), self.surveying));
        false
    }

    /// Records the loop, and runs its body with each variable as `motions` describe it.
    fn any_iteration(
        &mut self,
        frame: &mut Frame<'a>,
        statement: &'a Statement,
        changes: &Changes,
        (motions, scope): (&[Motion], Scope),
        mut state: State,
    ) -> LoopId {
        let (id, entry) = (self.trace.loops.len(), self.point(&state));
        let terms = &mut self.trace.terms;
        let counter = Node::Symbol(Symbol::Iteration(id), Sort::Unsigned);
        let iteration = terms.symbol_up_to(LAST_ITERATION, counter, scope, Input::Launch);
        let (mut carried, mut positions) = (Vec::new(), Vec::new());
        for (&position, &motion) in changes.variables.iter().zip(motions) {
            let first = Term(state.variables[position]);
            let sort = Sort::of(&self.module.types[self.variable_types[position]].inner);
            state.variables[position] = match motion {
                Motion::Step(step) => {
                    let travelled = terms.binary(Op::Mul, step, iteration);
                    let value = terms.binary(Op::Add, first, travelled);
                    if step != Term::ZERO {
                        let signed = sort == Sort::Signed;
                        self.trace
                            .inductions
                            .insert(value, Induction { of: id, first, step, signed });
                    }
                    value
                }
                Motion::Alternates(second) => {
                    let odd = terms.binary(Op::And, iteration, Term::ONE);
                    terms.select(odd, second, first)
                }
                Motion::Other { scope, input, trend, power_of_two } => {
                    let max = if trend == Trend::Falls { terms[first].max } else { sort.max() };
                    let node = Node::Symbol(Symbol::Carried(id, carried.len()), sort);
                    let symbol = terms.symbol_up_to(max, node, scope, input);
                    carried.push(Carried { symbol, first, next: symbol, trend, power_of_two });
                    positions.push(position);
                    symbol
                }
            }
            .0;
        }
        let (accesses, barriers) = (self.trace.accesses.len(), entry.segment);
        self.trace.loops.push(Loop {
            entry,
            iteration,
            end: Term(u32::MAX),
            carried,
            back: None,
            accesses: accesses..accesses,
            barriers: barriers..barriers,
        });
        let paths = self.trace.paths.len();
        self.open.push(OpenLoop { id, globals: changes.globals.clone() });
        if let Some(back) = self.iterate(frame, statement, state) {
            self.trace.loops[id].back = Some(self.point(&back));
            for (index, position) in positions.into_iter().enumerate() {
                let mut next = self.resolve(Term(back.variables[position]), &back);
                let Trace { terms, paths, loops, .. } = &mut self.trace;
                if terms[next].max <= 1
                    && let Some(known) = paths.decides(terms, back.guards, next)
                {
                    next = Term(known.into());
                }
                loops[id].carried[index].next = next;
            }
        }
        self.open.pop();
        let terms = &self.trace.terms;
        self.trace.paths.retire(paths, |test| terms[test].newest >= iteration.0);
        self.trace.loops[id].end = Term(self.trace.terms.len());
        self.trace.loops[id].accesses.end = self.trace.accesses.len();
        self.trace.loops[id].barriers.end = self.trace.barriers.len();
        id
    }

    /// Runs the body with every variable unknown, and reads off how each one changes.
    ///
    /// It begins by hoping that all threads agree on the variables. Where threads pass values to
    /// each other, the trace acts on that hope, so the body is run again until the scopes are borne out.
    fn survey(
        &mut self,
        frame: &mut Frame<'a>,
        statement: &'a Statement,
        changes: &Changes,
        state: &State,
    ) -> Survey {
        let (mut scopes, mut scope) =
            (vec![Scope::Dispatch; changes.variables.len()], Scope::Dispatch);
        loop {
            let (mark, meetings) = (self.mark(frame), self.trace.meetings.len());
            let hopeful = |&scope: &Scope| Motion::Other {
                scope,
                input: Input::Launch,
                trend: Trend::Unknown,
                power_of_two: false,
            };
            let motions: Vec<Motion> = scopes.iter().map(hopeful).collect();
            self.surveying = true;
            let id =
                self.any_iteration(frame, statement, changes, (&motions, scope), state.clone());
            self.surveying = false;
            let accesses = &self.trace.accesses[self.trace.loops[id].accesses.clone()];
            let polls = accesses.iter().any(|access| {
                matches!(access.action, Action::Load | Action::Swap | Action::Exchange(_))
            });
            let passes_values = self.trace.meetings.len() > meetings || changes.barrier;
            let survey = self.trace.classify(id, changes.barrier, polls);
            self.rewind(frame, mark);
            let found: Vec<Scope> =
                survey.scopes.iter().zip(&scopes).map(|(&new, &old)| new.max(old)).collect();
            if !passes_values || found == scopes && survey.scope <= scope {
                return survey;
            }
            (scopes, scope) = (found, scope.max(survey.scope));
        }
    }
}
