//! Proves that loops end, so that they need not count their iterations.
//!
//! One walk of a loop's body finds, for each back edge, what each local then holds and which
//! conditions were passed on the way. The loop ends if some local moves one way on every edge
//! without wrapping, or if running those edges on known values comes to a stop.

use super::plan::StatementId;
use crate::ir::ranges::{Ranges, Values};
use crate::ir::{Ground, Id, Interval, Local, Role, Shader, fold, walk};
use naga::{BinaryOperator as Op, Block, Expression, FastHashMap, Literal, Statement};

/// The most iterations that are evaluated, and the most for a loop with `#[unroll]`.
const ITERATIONS: usize = 64;
pub const REQUESTED_ITERATIONS: usize = 1024;

/// The deepest expression that is evaluated.
const DEPTH_LIMIT: usize = 8;

/// The highest bound of a loop that counts as ending soon.
const SMALL_BOUND: i64 = 1024;

/// When a loop ends, from the best answer to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ends {
    /// So soon that a thread which has panicked may as well stay in it.
    Soon,
    Eventually,
    Unproved,
}

/// What is known of one loop. It holds in a thread that has run past a failed check, too.
pub struct Proof {
    pub ends: Ends,
    /// What some locals hold whenever an iteration begins.
    pub ranges: Vec<(Local, Interval)>,
    /// The most times that an iteration begins, if that is known.
    pub iterations: Option<usize>,
    /// For a loop that is unproved: sums or differences, one of which moves some local on each back
    /// edge. If they all move it the same way without wrapping, the loop ends.
    pub advances: Vec<Id>,
}

/// A value in one iteration.
#[derive(Clone, Copy, PartialEq)]
enum Symbol {
    /// What a local held when the iteration began.
    Head(Local),
    Value(Id),
    Unknown,
}

/// What is known of one way through a loop's body.
#[derive(Clone, Default)]
struct Path {
    stored: FastHashMap<Local, Symbol>,
    conditions: Vec<(Id, bool)>,
}

/// A way through the body that begins another iteration.
struct BackEdge {
    path: Path,
    /// What follows from the path's conditions.
    known: Ranges,
}

/// How a local moves from one iteration to the next.
#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Up,
    Down,
    /// By this operator, until a wrap sets a flag that ends the loop.
    Flagged(Op),
    /// By the same amount each time, which may wrap.
    Stride(Id),
}

/// One iteration of a loop, in terms of what the locals held when it began.
struct Iteration<'a> {
    shader: &'a Shader,
    values: Values<'a>,
    /// What each load of a whole local gives.
    loads: FastHashMap<Id, Symbol>,
    /// The lowest index of a value that is made inside the loop.
    first_inner: usize,
    back_edges: Vec<BackEdge>,
}

/// The locals whose values are known.
type Literals = FastHashMap<Local, Literal>;

pub fn of_loops(shader: &Shader) -> FastHashMap<StatementId, Proof> {
    let mut proofs = FastHashMap::default();
    find_loops(shader, &shader.function().body, &mut proofs);
    proofs
}

fn find_loops(shader: &Shader, block: &Block, proofs: &mut FastHashMap<StatementId, Proof>) {
    let (function, mut held) = (shader.function(), FastHashMap::default());
    for (statement, span) in block.span_iter().filter(|(it, _)| !matches!(it, Statement::Emit(_))) {
        if let Role::Loop(body) = walk::role(statement) {
            let most = if shader.notes.unrolled.contains(span) {
                REQUESTED_ITERATIONS
            } else {
                ITERATIONS
            };
            proofs.insert(StatementId::of(statement), prove(shader, body, &held, most));
        }
        for (local, value) in walk::stored_locals(function, std::slice::from_ref(statement)) {
            // A store inside a block may not run.
            match value.filter(|_| matches!(statement, Statement::Store { .. })) {
                Some(value) => held.insert(local, value),
                None => held.remove(&local),
            };
        }
        for inner in walk::blocks(statement).into_iter().flatten() {
            find_loops(shader, inner, proofs);
        }
    }
}

fn prove(
    shader: &Shader,
    body: &[Statement],
    entry: &FastHashMap<Local, Id>,
    most: usize,
) -> Proof {
    let values = Values { expressions: &shader.function().expressions, infos: &shader.values };
    let (loads, back_edges) = Default::default();
    let mut iteration = Iteration { shader, values, loads, first_inner: usize::MAX, back_edges };
    if let Some(last) = iteration.walk(body, Path::default()) {
        iteration.add_back_edge(last);
    }
    let mut proof =
        Proof { ends: Ends::Unproved, ranges: Vec::new(), iterations: None, advances: Vec::new() };
    let Some(first) = iteration.back_edges.first() else {
        return Proof { ends: Ends::Soon, iterations: Some(1), ..proof };
    };
    for &local in first.path.stored.keys() {
        let Some((direction, ends)) = iteration.steady_progress(local) else { continue };
        proof.ends = proof.ends.min(ends);
        if let Some(start) = entry.get(&local).map(|start| shader.values[start.index()])
            && let Some((all, start)) = start.scalar.and_then(Interval::all).zip(start.interval)
        {
            if direction == Direction::Up {
                let steps = iteration.most_steps_up(local, start).filter(|&steps| steps <= most);
                proof.iterations = steps.map(|steps| steps + 1).or(proof.iterations);
            }
            let range = match direction {
                Direction::Up => Interval { low: start.low, ..all },
                Direction::Down => Interval { high: start.high, ..all },
                Direction::Flagged(_) | Direction::Stride(_) => all,
            };
            proof.ranges.extend((range != all).then_some((local, range)));
        }
    }
    if proof.ends == Ends::Unproved {
        proof.advances = iteration.advances(first).unwrap_or_default();
    }
    let literal =
        |(&local, &id): (&Local, &Id)| Some((local, fold::as_literal(&values.expressions[id])?));
    iteration.run_to_a_stop(entry.iter().filter_map(literal).collect(), most).unwrap_or(proof)
}

impl Path {
    fn content(&self, local: Local) -> Symbol {
        self.stored.get(&local).copied().unwrap_or(Symbol::Head(local))
    }
}

impl Iteration<'_> {
    /// Returns the path that falls out of the block's end, if one does.
    fn walk(&mut self, block: &[Statement], mut path: Path) -> Option<Path> {
        let function = self.shader.function();
        for statement in block {
            if let Some(result) = walk::result(statement) {
                self.first_inner = self.first_inner.min(result.index());
            }
            match walk::role(statement) {
                Role::Evaluate(id) => {
                    self.first_inner = self.first_inner.min(id.index());
                    if let Expression::Load { pointer } = function.expressions[id]
                        && let Some(local) = walk::as_local(function, pointer)
                    {
                        self.loads.insert(id, path.content(local));
                    }
                }
                Role::Write(_) => {
                    let stored = walk::stored_locals(function, std::slice::from_ref(statement));
                    for (local, value) in stored {
                        path.stored.insert(local, value.map_or(Symbol::Unknown, Symbol::Value));
                    }
                }
                Role::Branch(condition, accept, reject) => {
                    let shared = path.conditions.len();
                    let sides = [(accept, true), (reject, false)].map(|(block, truth)| {
                        let mut side = path.clone();
                        side.conditions.push((condition, truth));
                        self.walk(block, side)
                    });
                    path = match sides {
                        [Some(accept), Some(reject)] => merge(accept, &reject, shared),
                        [accept, reject] => accept.or(reject)?,
                    };
                }
                Role::Breakable(body) | Role::Loop(body) => {
                    // A `Continue` in a mere block is a back edge of this loop.
                    if matches!(statement, Statement::Switch { .. }) {
                        self.walk(body, path.clone());
                    }
                    let stored = walk::stored_locals(function, body).into_keys();
                    path.stored.extend(stored.map(|local| (local, Symbol::Unknown)));
                }
                Role::Jump => {
                    if matches!(statement, Statement::Continue) {
                        self.add_back_edge(path);
                    }
                    return None;
                }
                // A check settles nothing here, as a thread that fails it may run on.
                Role::Call | Role::Collective | Role::Foreign => {}
            }
        }
        Some(path)
    }

    fn add_back_edge(&mut self, path: Path) {
        let mut known = Ranges::default();
        for &(condition, truth) in &path.conditions {
            known.assume(self.values, condition, truth, Ground::Branch);
        }
        self.back_edges.push(BackEdge { path, known });
    }

    /// Looks through loads, and through selections that the edge has settled.
    fn resolve(&self, edge: &BackEdge, mut symbol: Symbol) -> Symbol {
        while let Symbol::Value(id) = symbol {
            if let Some(&loaded) = self.loads.get(&id) {
                symbol = loaded;
            } else if let Expression::Select { condition, accept, reject } =
                self.values.expressions[id]
                && let Some(truth) = edge.known.truth(self.values, condition)
            {
                symbol = Symbol::Value(if truth { accept } else { reject });
            } else {
                break;
            }
        }
        symbol
    }

    /// What a local holds at the end of an edge.
    fn next(&self, edge: &BackEdge, local: Local) -> Symbol {
        self.resolve(edge, edge.path.content(local))
    }

    fn is_head(&self, edge: &BackEdge, id: Id, local: Local) -> bool {
        self.resolve(edge, Symbol::Value(id)) == Symbol::Head(local)
    }

    /// The way that a local moves on every back edge.
    fn steady_progress(&self, local: Local) -> Option<(Direction, Ends)> {
        let first = self.progress(self.back_edges.first()?, local)?;
        // A stride must not be able to jump over all that ends the loop, whichever edges it takes.
        let heads = self.back_edges.iter().filter_map(|edge| Some(self.change(edge, local)?.2));
        let heads = heads.reduce(Interval::join)?;
        if matches!(first.0, Direction::Stride(_)) && heads.high - heads.low >= 1 << 31 {
            return None;
        }
        self.back_edges[1..].iter().try_fold(first, |(direction, worst), edge| {
            let (this_way, ends) = self.progress(edge, local)?;
            (this_way == direction).then_some((direction, worst.max(ends)))
        })
    }

    /// [`Proof::advances`], for a local that some condition of an edge bounds.
    fn advances(&self, first: &BackEdge) -> Option<Vec<Id>> {
        let advance = |edge: &BackEdge, local: Local, way: Op| {
            let Symbol::Value(next) = self.next(edge, local) else { return None };
            let Expression::Binary { op, left, .. } = self.values.expressions[next] else {
                return None;
            };
            (op == way && self.is_head(edge, left, local)).then_some(next)
        };
        first.known.narrowed.entries().find_map(|(bounded, _)| {
            let Symbol::Head(local) = self.resolve(first, Symbol::Value(bounded)) else {
                return None;
            };
            let on_every_edge =
                |way| self.back_edges.iter().map(|edge| advance(edge, local, way)).collect();
            [Op::Add, Op::Subtract].into_iter().find_map(on_every_edge)
        })
    }

    /// How a local has changed by the end of an edge: the operator and its right operand, and what
    /// the local held when an iteration that takes this edge began.
    fn change(&self, edge: &BackEdge, local: Local) -> Option<(Op, Id, Interval)> {
        let Symbol::Value(next) = self.next(edge, local) else { return None };
        let Expression::Binary { op, left, right } = self.values.expressions[next] else {
            return None;
        };
        let amount = match op {
            _ if self.is_head(edge, left, local) => right,
            Op::Add if self.is_head(edge, right, local) => left,
            _ => return None,
        };
        let head = (edge.known.narrowed.entries())
            .filter(|&(id, _)| self.is_head(edge, id, local))
            .fold(Interval::all(self.values.scalar(next)?)?, |head, (_, narrowed)| {
                head.meet(narrowed)
            });
        Some((op, amount, head))
    }

    /// How often the one back edge can be taken, given a local that rises from `start`.
    fn most_steps_up(&self, local: Local, start: Interval) -> Option<usize> {
        let [edge] = &self.back_edges[..] else { return None };
        let (_, amount, head) = self.change(edge, local)?;
        let step = self.values.infos[amount.index()].interval?;
        // With a step of 1, the bound is more likely a cap on some other count.
        let is_steady = step.low == step.high && step.low > 1 && start.high - start.low < step.low;
        is_steady.then(|| ((head.high - start.low).max(0) / step.low + 1) as usize)
    }

    /// Which way a local has moved by the end of an edge, if it surely has.
    fn progress(&self, edge: &BackEdge, local: Local) -> Option<(Direction, Ends)> {
        let (op, amount, head) = self.change(edge, local)?;
        let Symbol::Value(next) = self.next(edge, local) else { return None };
        let all = Interval::all(self.values.scalar(next)?)?;
        let step = self.values.infos[amount.index()].interval?;
        let never_wraps = head.apply(op, step).is_some_and(|next| all.contains(next));
        let counted =
            if head.high - head.low <= SMALL_BOUND { Ends::Soon } else { Ends::Eventually };
        match op {
            _ if step.low < 1 => None,
            Op::Add if never_wraps => Some((Direction::Up, counted)),
            Op::Subtract if never_wraps => Some((Direction::Down, counted)),
            Op::Add
                if self.stops_outside(
                    edge,
                    local,
                    Interval { high: all.high - step.high, ..all },
                ) =>
            {
                Some((Direction::Flagged(op), Ends::Eventually))
            }
            Op::Subtract
                if self.stops_outside(
                    edge,
                    local,
                    Interval { low: all.low + step.high, ..all },
                ) =>
            {
                Some((Direction::Flagged(op), Ends::Eventually))
            }
            Op::ShiftRight if never_wraps && head.low > 0 => Some((Direction::Down, Ends::Soon)),
            Op::Divide if step.low > 1 && head.low > 0 => Some((Direction::Down, Ends::Soon)),
            // A fixed stride cannot jump over the half of all words that ends the loop: one that
            // long is a shorter stride downwards.
            Op::Add
                if head.high - head.low < 1 << 31
                    && self.shader.is_invariant(amount, self.first_inner) =>
            {
                Some((Direction::Stride(amount), Ends::Eventually))
            }
            _ => None,
        }
    }

    /// Whether the edge sets a flag if a local is outside a range, and every edge is only taken while
    /// that flag is clear. `step_by` and `..=` do this.
    fn stops_outside(&self, edge: &BackEdge, local: Local, range: Interval) -> bool {
        let needs_clear = |other: &BackEdge, flag: Local| {
            other
                .known
                .conditions
                .entries()
                .any(|(id, truth)| !truth && self.is_head(edge, id, flag))
        };
        edge.path.stored.keys().any(|&flag| {
            let Symbol::Value(set) = self.next(edge, flag) else { return false };
            let mut if_clear = Ranges::default();
            if_clear.assume(self.values, set, false, Ground::Branch);
            let is_set_in_time = if_clear
                .narrowed
                .entries()
                .any(|(id, held)| self.is_head(edge, id, local) && range.contains(held));
            is_set_in_time && self.back_edges.iter().all(|other| needs_clear(other, flag))
        })
    }

    /// Runs the loop on the locals whose values are known, until no back edge can be taken.
    fn run_to_a_stop(&self, mut known: Literals, most: usize) -> Option<Proof> {
        let range = |known: &Literals, local: &Local| Interval::of(*known.get(local)?);
        let mut ranges: Vec<_> =
            known.keys().filter_map(|local| Some((*local, range(&known, local)?))).collect();
        for iterations in 1..=most + 2 {
            let widen =
                |(local, old): (Local, Interval)| Some((local, old.join(range(&known, &local)?)));
            ranges = ranges.into_iter().filter_map(widen).collect();
            let value = |symbol: Symbol| self.evaluate(symbol, &known, DEPTH_LIMIT);
            let fails =
                |(id, truth): (Id, bool)| value(Symbol::Value(id)) == Some(Literal::Bool(!truth));
            let is_open = |edge: &&BackEdge| !edge.known.conditions.entries().any(fails);
            let open: Vec<&BackEdge> = self.back_edges.iter().filter(is_open).collect();
            let Some((first, others)) = open.split_first() else {
                ranges.retain(|(_, range)| range.low < range.high);
                return Some(Proof {
                    ends: Ends::Soon,
                    ranges,
                    iterations: Some(iterations),
                    advances: Vec::new(),
                });
            };
            let agreed = |&local: &Local| {
                let next = value(self.next(first, local))?;
                let agrees = |edge: &&BackEdge| value(self.next(edge, local)) == Some(next);
                others.iter().all(agrees).then_some((local, next))
            };
            let next = known.keys().filter_map(agreed).collect();
            if next == known {
                break;
            }
            known = next;
        }
        None
    }

    /// The value of a symbol, if the folder finds one and any device would agree.
    fn evaluate(&self, symbol: Symbol, known: &Literals, depth: usize) -> Option<Literal> {
        let depth = depth.checked_sub(1)?;
        let literal = match symbol {
            Symbol::Unknown => return None,
            Symbol::Head(local) => *known.get(&local)?,
            Symbol::Value(id) if let Some(&loaded) = self.loads.get(&id) => {
                self.evaluate(loaded, known, depth)?
            }
            Symbol::Value(id) => {
                let expression = &self.values.expressions[id];
                let operand = |id: Id| self.evaluate(Symbol::Value(id), known, depth);
                let is_defined = match *expression {
                    Expression::Binary { op: Op::Divide | Op::Modulo, right, .. } => {
                        fold::integer(operand(right)?)? > 0
                    }
                    Expression::Binary { op: Op::ShiftLeft | Op::ShiftRight, right, .. } => {
                        fold::integer(operand(right)?)? < 32
                    }
                    _ => true,
                };
                fold::expression(expression, self.values.scalar(id), operand)
                    .filter(|_| is_defined)?
            }
        };
        // A device may round floats differently.
        fold::integer(literal).and(Some(literal))
    }
}

/// What two sides of a branch agree on. They share their first `shared` conditions.
fn merge(mut path: Path, other: &Path, shared: usize) -> Path {
    path.conditions.truncate(shared);
    for (&local, symbol) in &mut path.stored {
        if other.content(local) != *symbol {
            *symbol = Symbol::Unknown;
        }
    }
    for &local in other.stored.keys() {
        path.stored.entry(local).or_insert(Symbol::Unknown);
    }
    path
}
