//! Evaluates terms for every lane of one workgroup, in a launch of given sizes.

use std::rc::Rc;

use naga::FastHashMap;

use super::Licence;
use super::case::Case;
use super::contents::{self, Filling};
use super::floats;
use super::launch::{AMPLE, Launch};
use crate::Word;
use crate::prover::Prover;
use crate::trace::{
    AccessId, Function, Input, LoopId, Node, Op, Peer, Setting, Sort, Space, Symbol, Term,
};

/// A value that comes from memory, so a test of it may go either way.
pub(super) const FREE: u64 = 1 << 32;
/// A value that other threads constrain in ways not followed here, so no witness may rest on it.
pub(super) const UNSETTLED: u64 = 2 << 32;
/// The elements in a row of a table that has two indices.
const ROW: u32 = 1 << 10;

/// A term's value in each lane: a word, [`FREE`] or [`UNSETTLED`].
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
    value != 0 && value != UNSETTLED
}

/// A counter's cell: the atomic's workgroup if it is shared, and its indices.
type Cell = (crate::trace::Global, Option<[u32; 3]>, Vec<u64>);

/// Computes terms for all lanes of one workgroup of a launch.
pub(super) struct Replay<'r, 'a> {
    pub prover: &'r mut Prover<'a>,
    pub case: &'r Case,
    pub launch: &'r Launch,
    filling: Filling,
    pub group: [u32; 3],
    /// The words of the tables that have been read.
    pub words: Vec<Word>,
    /// Threads draw their tickets in the order in which they are replayed, from counters at zero.
    counters: FastHashMap<Cell, u32>,
    tickets: FastHashMap<(AccessId, [u32; 3]), Value>,
    /// The values of terms, as far as they hold for this workgroup and these iterations.
    pub known: FastHashMap<Term, Value>,
    pub work: &'r mut usize,
    depth: u32,
}

impl<'r, 'a> Replay<'r, 'a> {
    pub fn new(
        prover: &'r mut Prover<'a>,
        case: &'r Case,
        (launch, filling): (&'r Launch, Filling),
        work: &'r mut usize,
    ) -> Self {
        let (words, counters, tickets, known) = Default::default();
        Replay {
            prover,
            case,
            launch,
            filling,
            group: [0; 3],
            words,
            counters,
            tickets,
            known,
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
        let value = if self.depth > 150 { Value::Same(UNSETTLED) } else { self.evaluate(term) };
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
            _ if let Some(at) = self.case.sizes.iter().position(|size| size.term == term) => {
                self.launch.sizes[at].into()
            }
            _ if let Some((count, lane)) = contents::scan(&self.prover.trace, term) => {
                return self.scan(count, lane);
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
            _ if self.case.guesses.contains(&term) => return self.guess(term),
            Node::Symbol(Symbol::Iteration(id) | Symbol::Carried(id, _), _)
                if self.is_determined(term) =>
            {
                return self.after_loop(id, term);
            }
            Node::Lookup(table, index) => {
                let terms = &self.prover.trace.terms;
                let table: Vec<u64> =
                    terms.items(table).iter().map(|&entry| terms[entry].max.into()).collect();
                let index = self.value(index);
                return self.combine(&index, &Value::Same(0), &|at, _| {
                    *table.get(at as usize).unwrap_or(&at.max(FREE))
                });
            }
            Node::At(inner, peer) => return self.at(inner, peer),
            Node::Symbol(Symbol::Found(id), _) if self.case.tickets.contains(&id) => {
                return self.ticket(id);
            }
            Node::Memory(global, _, Sort::Unsigned | Sort::Signed)
                if self.case.tables.contains(&global)
                    && contents::is_initial(&self.prover.trace, term) =>
            {
                return self.read(term, true);
            }
            Node::Memory(..) if contents::is_untouched(&self.prover.trace, term) => 0,
            Node::Opaque(function, list, sort) if self.case.determined.contains(&term) => {
                return self.apply(function, &self.prover.trace.terms.items(list), sort);
            }
            _ if self.case.licence == Licence::Atomics => FREE,
            Node::Memory(..) if !contents::is_open(&self.prover.trace, term) => UNSETTLED,
            Node::Symbol(Symbol::Subgroup, _) => UNSETTLED,
            Node::Symbol(Symbol::Stored(_), _) => UNSETTLED,
            Node::Symbol(Symbol::Found(id), _)
                if !contents::may_find_any(&self.prover.trace, id) =>
            {
                UNSETTLED
            }
            _ if info.input == Input::Update && info.max <= 1 => UNSETTLED,
            _ => FREE,
        })
    }

    /// Whether no contents of memory have a say in a term.
    pub fn is_determined(&self, term: Term) -> bool {
        self.prover.trace.terms[term].input <= Input::Launch || self.case.determined.contains(&term)
    }

    fn apply(&mut self, function: Function, operands: &[Term], sort: Sort) -> Value {
        let terms = &self.prover.trace.terms;
        let scalars = operands.iter().flat_map(|&operand| match terms[operand].node {
            Node::Compose(list) if floats::takes_vectors(function) => terms.items(list).to_vec(),
            _ => vec![operand],
        });
        let scalars: Vec<Term> = scalars.collect();
        let values: Vec<Value> = scalars.into_iter().map(|scalar| self.value(scalar)).collect();
        let result = |lane: usize| {
            let words: Option<Vec<u32>> =
                values.iter().map(|value| value.at(lane).try_into().ok()).collect();
            words
                .and_then(|words| floats::apply(function, &words, sort))
                .map_or(UNSETTLED, u64::from)
        };
        match values.iter().all(|value| matches!(value, Value::Same(_))) {
            true => Value::Same(result(0)),
            false => self.each_lane(result),
        }
    }

    pub fn each_lane(&mut self, value: impl FnMut(usize) -> u64) -> Value {
        let lanes = self.prover.trace.terms.lanes() as usize;
        *self.work += 4 * lanes;
        Value::Each((0..lanes).map(value).collect())
    }

    fn at(&mut self, term: Term, peer: Peer) -> Value {
        let (value, size) =
            (self.value(term), self.prover.trace.terms.subgroup_size.unwrap_or(1) as usize);
        match peer {
            Peer::Workgroup(index) => Value::Same(value.at(index as usize)),
            Peer::Subgroup(lane) => {
                self.each_lane(|index| value.at(index / size * size + lane as usize))
            }
        }
    }

    fn scan(&mut self, count: Term, below: Option<Term>) -> Value {
        let terms = &self.prover.trace.terms;
        let size =
            terms.subgroup_size.filter(|_| below.is_some()).unwrap_or(terms.lanes()) as usize;
        let (lanes, count, below) =
            (terms.lanes() as usize, self.value(count), below.map(|lane| self.value(lane)));
        // The sum before each thread, and how many of its counts are not known.
        let mut sums = vec![(0u32, 0)];
        for lane in 0..lanes {
            let (sum, unknown) = sums[lane];
            sums.push((
                sum.wrapping_add(count.at(lane) as u32),
                unknown + u32::from(count.at(lane) >= FREE),
            ));
        }
        self.each_lane(|lane| {
            let first = lane / size * size;
            let end =
                below.as_ref().map_or(lane, |below| lanes.min(first + below.at(lane) as usize));
            if sums[first].1 == sums[end].1 {
                sums[end].0.wrapping_sub(sums[first].0).into()
            } else {
                FREE
            }
        })
    }

    /// What the filling has at a read's location. Its indices that vary pick the element.
    fn read(&mut self, term: Term, is_word: bool) -> Value {
        let terms = &self.prover.trace.terms;
        let Node::Memory(global, list, _) = terms[term].node else { return Value::Same(FREE) };
        let index = terms.items(list);
        let field = index[1..]
            .iter()
            .filter_map(|&index| terms.as_constant(index))
            .fold(0, u32::wrapping_add);
        let varies: Vec<bool> =
            index[1..].iter().map(|&index| terms.as_constant(index).is_none()).collect();
        // A word may be a size as well as an entry of the table.
        let chosen = self.case.sizes.iter().zip(&self.launch.sizes);
        let chosen = chosen
            .filter_map(|(size, &value)| Some((terms.setting(terms[size.term].node)?, value)));
        let sizes: Vec<(Vec<u32>, u32)> = chosen
            .chain(terms.pinned.iter().cloned())
            .filter_map(|(setting, value)| match setting {
                Setting::Word(of, path) if of == global => Some((path, value)),
                _ => None,
            })
            .collect();
        let (index, filling): (Vec<Value>, _) =
            (index[1..].iter().map(|&index| self.value(index)).collect(), self.filling);
        let mut words = Vec::new();
        let value = self.each_lane(|lane| {
            let path = index
                .iter()
                .map(|index| u32::try_from(index.at(lane)).ok().filter(|&at| at < AMPLE));
            let Some(path) = path.collect::<Option<Vec<u32>>>() else { return UNSETTLED };
            let varying = path.iter().zip(&varies).filter(|part| *part.1);
            let element = varying
                .rev()
                .fold(0u32, |element, (&at, _)| element.wrapping_mul(ROW).wrapping_add(at));
            let size = sizes.iter().find(|size| size.0 == path);
            let value = size.map_or(filling.value(Some(global), element, field), |size| size.1);
            words.extend(is_word.then_some(Word { global, path, value }));
            value.into()
        });
        *self.work += 20 * words.len();
        self.words.extend(words);
        value
    }

    /// Adds to the words the sizes that lie at computed places, such as `table[n - 1]`.
    pub fn record_computed_sizes(&mut self) {
        for (size, &value) in self.case.sizes.iter().zip(&self.launch.sizes) {
            let terms = &self.prover.trace.terms;
            let node = terms[size.term].node;
            let (Node::Memory(global, list, _), None) = (node, terms.setting(node)) else {
                continue;
            };
            let index = terms.items(list);
            let path = index[1..].iter().map(|&index| self.value(index).at(0).try_into().ok());
            let path = path.collect::<Option<_>>();
            self.words.extend(path.map(|path| Word { global, path, value }));
        }
    }

    /// A value that is taken to differ wherever the data behind it does.
    fn guess(&mut self, term: Term) -> Value {
        if let Some(read) = contents::origin(&self.prover.trace, term) {
            let (value, most) = (self.read(read, false), self.prover.trace.terms[term].max.into());
            return self.combine(&value, &Value::Same(most), &|value, most| {
                if value < FREE { value.min(most) } else { value }
            });
        }
        let (terms, filling) = (&self.prover.trace.terms, self.filling);
        let (first, most) = (self.group[0] * terms.lanes(), terms[term].max);
        match terms[term].scope.is_per_thread() {
            true => {
                self.each_lane(|lane| filling.value(None, first + lane as u32, 0).min(most).into())
            }
            false => Value::Same(filling.value(None, self.group[0], 0).min(most).into()),
        }
    }

    fn ticket(&mut self, id: AccessId) -> Value {
        let (trace, key) = (&self.prover.trace, (id, self.group));
        let access = trace.accesses[id].clone();
        let is_first =
            |of: LoopId| matches!(self.known.get(&trace.loops[of].iteration), Some(Value::Same(0)));
        if !trace.nest(access.at.within).into_iter().all(is_first) {
            return Value::Same(UNSETTLED);
        }
        if let Some(drawn) = self.tickets.get(&key) {
            return drawn.clone();
        }
        let draws = self.all(&trace.paths.iter(access.at.guards).collect::<Vec<_>>());
        let amount = self.value(access.value);
        let index: Vec<Value> = access.index.iter().map(|&index| self.value(index)).collect();
        let (owner, mut counters) = (
            (access.space == Space::Shared).then_some(self.group),
            std::mem::take(&mut self.counters),
        );
        let mut is_lost = false;
        // The last lane draws first, so that a ticket is not by chance the lane's own number.
        let mut drawn = vec![UNSETTLED; self.prover.trace.terms.lanes() as usize];
        *self.work += 40 * drawn.len();
        for (lane, ticket) in drawn.iter_mut().enumerate().rev() {
            let cell: Vec<u64> = index.iter().map(|index| index.at(lane)).collect();
            let is_known = amount.at(lane) < FREE && cell.iter().all(|&index| index < FREE);
            is_lost |= draws.at(lane) != 0 && !(is_known && may_hold(draws.at(lane)));
            if is_lost || draws.at(lane) == 0 {
                continue;
            }
            let count = counters.entry((access.global, owner, cell)).or_default();
            *ticket = std::mem::replace(count, count.wrapping_add(amount.at(lane) as u32)).into();
        }
        let drawn = Value::Each(drawn.into());
        self.counters = counters;
        self.tickets.insert(key, drawn.clone());
        drawn
    }

    fn binary(&mut self, op: Op, a: Term, b: Term) -> Value {
        let (x, y) = (self.value(a), self.value(b));
        let terms = &self.prover.trace.terms;
        let boolean = terms[a].max <= 1 && terms[b].max <= 1;
        // A test that a read equals the thread's own id, or that picks one ticket or the last, may elect one
        // thread.
        let own_id = |id: Term| terms[id].scope.is_per_thread() && terms[id].input < Input::Data;
        let elects = !boolean && (own_id(a) || own_id(b))
            || terms[a].input.max(terms[b].input) == Input::Update;
        let tests_bit =
            op == Op::And && terms[a].input == Input::Update && terms[b].max <= 1 && !boolean;
        let counts_grid = |total: Term| {
            terms
                .reach(&[total], |part| terms[part].is_fixed())
                .iter()
                .any(|&part| matches!(terms[part].node, Node::Groups(_)))
        };
        let awaits_all = op == Op::Less
            && [(a, b), (b, a)]
                .iter()
                .any(|&(ticket, total)| terms[ticket].input == Input::Update && counts_grid(total));
        let is_election = (op == Op::Equal && elects || tests_bit || awaits_all)
            && self.case.licence != Licence::Atomics;
        let unknown = if is_election { UNSETTLED } else { FREE };
        let (function, most) = (op.function(), u64::from(terms[b].max));
        self.combine(&x, &y, &|x, y| match op {
            _ if x < FREE && y < FREE => function(x as u32, y as u32) as u64,
            Op::And | Op::Mul if x == 0 || y == 0 => 0,
            Op::Or if boolean && (x == 1 || y == 1) => 1,
            Op::Less if y == 0 || (most..FREE).contains(&x) => 0,
            _ if x == UNSETTLED || y == UNSETTLED => UNSETTLED,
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
}
