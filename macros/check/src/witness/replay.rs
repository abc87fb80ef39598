//! Evaluates terms for every lane of one workgroup, in a launch of given sizes.

use std::rc::Rc;

use naga::FastHashMap;

use super::contents::is_untouched;
use crate::prover::Prover;
use crate::trace::{Action, Input, LoopId, Node, Op, Scope, Sort, Symbol, Term};

/// A value that comes from memory, so a test of it may go either way.
pub(super) const FREE: u64 = 1 << 32;
/// A value that other threads' atomics constrain in ways not followed here.
pub(super) const MURKY: u64 = 2 << 32;
/// The most iterations that are stepped through one by one.
const MAX_STEPPED: u32 = 70;

#[derive(Clone)]
pub(super) enum Value {
    Same(u64),
    Each(Rc<[u64]>),
}

impl Value {
    pub fn at(&self, lane: usize) -> u64 {
        match self {
            Value::Same(value) => *value,
            Value::Each(values) => values[lane],
        }
    }

    /// Whether some lane may find it true.
    pub fn may_hold(&self) -> bool {
        match self {
            Value::Same(value) => may_hold(*value),
            Value::Each(values) => values.iter().any(|&value| may_hold(value)),
        }
    }
}

pub(super) fn may_hold(value: u64) -> bool {
    value != 0 && value != MURKY
}

/// The sizes of a launch. The `n`th argument met is `argument + n * spread`.
#[derive(Clone, Copy)]
pub(super) struct Launch {
    pub argument: u32,
    pub spread: i32,
    pub length: u32,
    pub workgroups: [u32; 3],
}

pub(super) struct Replay<'r, 'a> {
    pub prover: &'r mut Prover<'a>,
    pub launch: Launch,
    pub group: [u32; 3],
    /// The sizes met so far.
    pub sizes: Vec<(Term, u32)>,
    /// While tests of modes may go either way, each such argument and the value it was tested for.
    pub modes: Option<Vec<(Term, u32)>>,
    /// The values of terms, as far as they hold for this workgroup and these iterations.
    known: FastHashMap<Term, Value>,
    pub work: &'r mut usize,
    depth: u32,
}

impl<'r, 'a> Replay<'r, 'a> {
    pub fn new(prover: &'r mut Prover<'a>, launch: Launch, work: &'r mut usize) -> Self {
        Replay {
            prover,
            launch,
            group: [0; 3],
            sizes: Vec::new(),
            modes: None,
            known: FastHashMap::default(),
            work,
            depth: 0,
        }
    }

    pub fn enter_workgroup(&mut self, group: [u32; 3]) {
        let terms = &self.prover.trace.terms;
        self.known.retain(|&term, _| terms[term].input == Input::Lane);
        self.group = group;
    }

    fn combine(&mut self, a: &Value, b: &Value, function: &dyn Fn(u64, u64) -> u64) -> Value {
        if let (Value::Same(a), Value::Same(b)) = (a, b) {
            return Value::Same(function(*a, *b));
        }
        let lanes = self.prover.trace.terms.lanes() as usize;
        let (mut values, mut lane) = (vec![0; lanes], 0);
        let out = &mut values[..];
        while lane < lanes {
            out[lane] = function(a.at(lane), b.at(lane));
            lane += 1;
        }
        *self.work += lanes;
        Value::Each(values.into())
    }

    pub fn both(&mut self, a: &Value, b: &Value) -> Value {
        match (a, b) {
            (Value::Same(1), other) | (other, Value::Same(1)) => other.clone(),
            _ => self.combine(a, b, &|a, b| {
                if a == 0 || b == 0 {
                    0
                } else if a > b {
                    a
                } else {
                    b
                }
            }),
        }
    }

    pub fn all(&mut self, conjuncts: &[Term]) -> Value {
        conjuncts.iter().fold(Value::Same(1), |all, &term| {
            let next = self.value(term);
            self.both(&all, &next)
        })
    }

    pub fn value(&mut self, term: Term) -> Value {
        if let Node::Const(value) = self.prover.trace.terms[term].node {
            return Value::Same(value.into());
        }
        if let Some(value) = self.known.get(&term) {
            return value.clone();
        }
        *self.work += 40;
        self.depth += 1;
        let value = if self.depth > 150 { Value::Same(MURKY) } else { self.evaluate(term) };
        self.depth -= 1;
        self.known.insert(term, value.clone());
        value
    }

    fn evaluate(&mut self, term: Term) -> Value {
        let info = self.prover.trace.terms[term];
        Value::Same(match info.node {
            _ if info.input == Input::Lane => {
                return Value::Each(
                    self.prover.trace.terms.table(term).iter().map(|&v| v.into()).collect(),
                );
            }
            Node::Group(axis) => self.group[axis].into(),
            Node::Groups(axis) => self.launch.workgroups[axis].into(),
            Node::Length(_)
            | Node::Memory(.., Sort::Unsigned | Sort::Signed)
            | Node::Opaque(.., Sort::Unsigned | Sort::Signed)
                if info.input == Input::Launch =>
            {
                self.size(term).into()
            }
            Node::Binary(op, a, b) => return self.binary(op, a, b),
            Node::Not(a) => {
                let a = self.value(a);
                return self.combine(&a, &Value::Same(0), &|a, _| {
                    if a < FREE { (a == 0).into() } else { a }
                });
            }
            Node::Bits(function, a) => {
                let (a, function) = (self.value(a), function.function());
                return self.combine(&a, &Value::Same(0), &|a, _| {
                    if a < FREE { function(a as u32).into() } else { a }
                });
            }
            Node::Select(test, yes, no) => return self.select(test, yes, no),
            Node::Symbol(Symbol::Iteration(id) | Symbol::Carried(id, _), _)
                if info.input <= Input::Launch =>
            {
                return self.after_loop(id, term);
            }
            Node::Memory(..) if is_untouched(&self.prover.trace, term) => 0,
            Node::Symbol(Symbol::Stored(_), _) => MURKY,
            // Only the first thread to swap finds what the buffer held.
            Node::Symbol(Symbol::Found(id), _)
                if self
                    .prover
                    .trace
                    .accesses
                    .get(id)
                    .is_some_and(|of| of.action == Action::Swap) =>
            {
                MURKY
            }
            _ if info.input == Input::Update && info.max <= 1 => MURKY,
            _ => FREE,
        })
    }

    fn size(&mut self, term: Term) -> u32 {
        if let Some(&(_, value)) = self.sizes.iter().find(|size| size.0 == term) {
            return value;
        }
        let Launch { argument, spread, length, .. } = self.launch;
        let is_length = self.prover.trace.terms[term].max < u32::MAX;
        let value = if is_length {
            length
        } else {
            argument.wrapping_add_signed(spread * self.sizes.len() as i32)
        };
        self.sizes.push((term, value));
        value
    }

    fn binary(&mut self, op: Op, a: Term, b: Term) -> Value {
        let (x, y) = (self.value(a), self.value(b));
        let terms = &self.prover.trace.terms;
        let boolean = terms[a].max <= 1 && terms[b].max <= 1;
        // A test that a read equals the thread's own id, or that picks one ticket, may elect one
        // thread. A size compared with a small constant is a mode, which the host may pick.
        let own_id = |id: Term| terms[id].scope == Scope::Thread && terms[id].input < Input::Data;
        let elects = !boolean && (own_id(a) || own_id(b))
            || terms[a].input.max(terms[b].input) == Input::Update;
        let tests_bit =
            op == Op::And && terms[a].input == Input::Update && terms[b].max <= 1 && !boolean;
        let unknown = if op == Op::Equal && elects || tests_bit { MURKY } else { FREE };
        let is_mode = matches!(terms[a].node, Node::Memory(..))
            && terms[a].max == u32::MAX
            && terms[a].input == Input::Launch;
        if op == Op::Equal
            && is_mode
            && let (Some(mode @ 1..=8), Some(modes)) = (terms.as_constant(b), &mut self.modes)
        {
            if !modes.contains(&(a, mode)) {
                modes.push((a, mode));
            }
            return Value::Same(FREE);
        }
        let (function, most) = (op.function(), u64::from(terms[b].max));
        self.combine(&x, &y, &|x, y| match op {
            _ if x < FREE && y < FREE => function(x as u32, y as u32) as u64,
            Op::And | Op::Mul if x == 0 || y == 0 => 0,
            Op::Or if boolean && (x == 1 || y == 1) => 1,
            Op::Less if y == 0 || (most..FREE).contains(&x) => 0,
            _ if x == MURKY || y == MURKY => MURKY,
            _ => unknown,
        })
    }

    fn select(&mut self, test: Term, yes: Term, no: Term) -> Value {
        let test = self.value(test);
        if let Value::Same(decided @ 0..=1) = test {
            return self.value(if decided == 1 { yes } else { no });
        }
        let (yes, no) = (self.value(yes), self.value(no));
        let pick = |lane: usize| match (test.at(lane), yes.at(lane), no.at(lane)) {
            (0, _, no) => no,
            (1, yes, _) => yes,
            (_, yes, no) if yes == no => yes,
            (test, yes, no) => test.max(yes).max(no),
        };
        let lanes = self.prover.trace.terms.lanes() as usize;
        *self.work += 2 * lanes;
        match (&test, &yes, &no) {
            (Value::Same(_), Value::Same(_), Value::Same(_)) => Value::Same(pick(0)),
            _ => Value::Each((0..lanes).map(pick).collect()),
        }
    }

    /// Forgets what depends on a loop or on anything later, and sets the loop's symbols.
    fn bind(&mut self, id: LoopId, iteration: u32, carried: Vec<(Term, Value)>) {
        let trace = &self.prover.trace;
        self.known.retain(|&term, _| !trace.varies(term, id));
        *self.work += self.known.len();
        self.known.insert(trace.loops[id].iteration, Value::Same(iteration.into()));
        self.known.extend(carried);
    }

    /// The loop's variables that follow from the launch alone, with their first or next values.
    fn variables(&mut self, id: LoopId, next: bool) -> Vec<(Term, Value)> {
        let trace = &self.prover.trace;
        let mut carried = trace.loops[id].carried.clone();
        carried.retain(|c| trace.terms[c.symbol].input <= Input::Launch);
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
            let lost: Vec<_> =
                first.into_iter().map(|(symbol, _)| (symbol, Value::Same(FREE))).collect();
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

    /// The value that a symbol was left with by a loop that has ended.
    fn after_loop(&mut self, id: LoopId, symbol: Term) -> Value {
        let of = &self.prover.trace.loops[id];
        let own = symbol == of.iteration || of.carried.iter().any(|c| c.symbol == symbol);
        if !own
            || self.prover.trace.terms[of.iteration].scope == Scope::Thread
            || self.known.contains_key(&of.iteration)
        {
            return Value::Same(FREE);
        }
        let later = self.known.clone();
        let value = self.last_iteration(id).map_or(Value::Same(FREE), |last| {
            self.enter(id, last);
            self.value(symbol)
        });
        self.known = later;
        value
    }
}
