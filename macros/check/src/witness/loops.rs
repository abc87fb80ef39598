//! Takes a replay to an iteration of a loop, or past its end.

use super::MAX_WORK;
use super::replay::{FREE, Replay, UNSETTLED, Value};
use crate::trace::{LoopId, Node, Op, Term, Trace};

/// The most iterations that are stepped through one by one, to get to an access.
const MAX_STEPPED: u32 = 70;
/// The same, for the loop's result.
const MAX_RUN_OUT: u32 = 300;

impl Replay<'_, '_> {
    /// Forgets what depends on a loop or on anything later, and sets the loop's symbols.
    fn bind(&mut self, id: LoopId, iteration: u32, carried: Vec<(Term, Value)>) {
        let trace = &self.prover.trace;
        self.known.retain(|&term, _| !trace.varies(term, id));
        *self.work += self.known.len();
        self.known.insert(trace.loops[id].iteration, Value::Same(iteration.into()));
        self.known.extend(carried);
    }

    /// The loop's variables that are followed, with their first or next values.
    fn variables(&mut self, id: LoopId, next: bool) -> Vec<(Term, Value)> {
        let mut carried = self.prover.trace.loops[id].carried.clone();
        let is_followed = !self.case.tables.is_empty() || !self.case.tickets.is_empty();
        carried.retain(|c| self.is_determined(c.symbol) || is_followed && !next);
        carried
            .iter()
            .map(|c| (c.symbol, self.value(if next { c.next } else { c.first })))
            .collect()
    }

    /// Whether a loop's tests are comparisons of its counters, so that it can be jumped through.
    fn is_counted(&self, id: LoopId) -> bool {
        let trace = &self.prover.trace;
        trace.goes_on(id).iter().all(|&test| {
            let inner = if let Node::Not(inner) = trace.terms[test].node { inner } else { test };
            trace.terms[test].newest <= trace.loops[id].iteration.0
                && matches!(trace.terms[inner].node, Node::Binary(Op::Less | Op::LessSigned, ..))
        })
    }

    fn goes_on(&mut self, id: LoopId) -> Value {
        self.all(&self.prover.trace.goes_on(id))
    }

    /// Moves to an iteration of a loop, and returns which lanes get that far.
    pub fn enter(&mut self, id: LoopId, iteration: u32) -> Value {
        let first = self.variables(id, false);
        if iteration > MAX_STEPPED {
            let lose =
                |symbol| Value::Same(if self.is_determined(symbol) { UNSETTLED } else { FREE });
            let lost: Vec<_> =
                first.into_iter().map(|(symbol, _)| (symbol, lose(symbol))).collect();
            self.bind(id, iteration - 1, lost.clone());
            let alive = self.goes_on(id);
            self.bind(id, iteration, lost);
            return alive;
        }
        self.bind(id, 0, first);
        let mut alive = Value::Same(1);
        for done in 1..=iteration {
            let (more, next) = (self.goes_on(id), self.variables(id, true));
            alive = self.both(&alive, &more);
            self.bind(id, done, next);
        }
        alive
    }

    /// The iteration in which the last lane leaves a loop, if the launch decides it.
    pub fn last_iteration(&mut self, id: LoopId) -> Option<u32> {
        let first = self.variables(id, false);
        let decided = |more: &Value| (more.at(0) < FREE).then(|| more.may_hold());
        if self.is_counted(id) {
            let mut more = |iteration| {
                self.bind(id, iteration, Vec::new());
                decided(&self.goes_on(id))
            };
            let (mut low, mut high) = (0, 0);
            while more(high)? {
                (low, high) = (high + 1, Some(2 * high + 1).filter(|&high| high < 1 << 20)?);
            }
            while low < high {
                let middle = (low + high) / 2;
                if more(middle)? { low = middle + 1 } else { high = middle }
            }
            return Some(low);
        }
        self.bind(id, 0, first);
        for iteration in 0..MAX_STEPPED {
            if !decided(&self.goes_on(id))? {
                return Some(iteration);
            }
            let next = self.variables(id, true);
            self.bind(id, iteration + 1, next);
        }
        None
    }

    /// Whether some conditions hold once a loop has ended.
    pub fn on_leaving(&mut self, id: LoopId, conditions: &[Term]) -> Value {
        if !conditions.is_empty() {
            let trace = &self.prover.trace;
            self.known.retain(|&term, _| !trace.varies(term, id));
        }
        self.all(conditions)
    }

    /// The value that a symbol was left with by a loop that has ended.
    pub fn after_loop(&mut self, id: LoopId, symbol: Term) -> Value {
        let Trace { terms, loops, .. } = &self.prover.trace;
        let of = &loops[id];
        let own = symbol == of.iteration || of.carried.iter().any(|c| c.symbol == symbol);
        if !own || self.known.contains_key(&of.iteration) {
            return Value::Same(FREE);
        }
        let (later, is_uniform) = (self.known.clone(), !terms[of.iteration].scope.is_per_thread());
        let last =
            if is_uniform && symbol == of.iteration { self.last_iteration(id) } else { None };
        let value = match last {
            Some(last) => Value::Same(last.into()),
            None => self.run_out(id, symbol),
        };
        self.known = later;
        value
    }

    /// Steps through a loop, and keeps what each lane has in a symbol when it leaves.
    fn run_out(&mut self, id: LoopId, symbol: Term) -> Value {
        let mut left: Vec<Option<u64>> = vec![None; self.prover.trace.terms.lanes() as usize];
        let mut variables = self.variables(id, false);
        for iteration in 0..MAX_RUN_OUT {
            self.bind(id, iteration, variables);
            let (more, value) = (self.goes_on(id), self.value(symbol));
            for (lane, left) in left.iter_mut().enumerate().filter(|lane| lane.1.is_none()) {
                *left = match more.at(lane) {
                    0 => Some(value.at(lane)),
                    1 => None,
                    unknown => Some(unknown),
                };
            }
            if !left.contains(&None) || *self.work > MAX_WORK {
                break;
            }
            variables = self.variables(id, true);
        }
        self.each_lane(|lane| left[lane].unwrap_or(UNSETTLED))
    }
}
