//! Proves that loops end, so that they need not count their iterations.
//!
//! One walk of a loop's body finds, for each back edge, what each local then holds and which
//! conditions were passed on the way. The loop ends if some local moves one way on every edge
//! without wrapping, or if running those edges on known values comes to a stop.

use super::plan::At;
use crate::ir::{Id, Interval, Local, Root, Shader, fold, walk};
use naga::{
    BinaryOperator as Op, Expression, FastHashMap, Literal, Statement, TypeInner, UnaryOperator,
};

/// The most iterations that are evaluated.
const EVALUATION_LIMIT: usize = 66;

/// The deepest expression that is evaluated.
const DEPTH_LIMIT: usize = 8;

/// The highest bound of a loop that counts as ending soon.
const SMALL_BOUND: i64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ends {
    /// So soon that a thread which has panicked may as well stay in it.
    Soon,
    Eventually,
    Unproved,
}

pub struct Proof {
    pub ends: Ends,
    /// What some locals hold whenever an iteration begins.
    pub ranges: Vec<(Local, Interval)>,
    /// The most times that an iteration begins, if that is known.
    pub iterations: Option<usize>,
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

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Up,
    Down,
    /// Up, until a wrap sets a flag that ends the loop.
    Flagged,
    /// By the same amount each time, which may wrap.
    Stride(Id),
}

struct Iteration<'a> {
    shader: &'a Shader,
    loads: FastHashMap<Id, Symbol>,
    /// The lowest index of a value that is made inside the loop.
    first_inner: usize,
    back_edges: Vec<Path>,
}

pub fn of_loops(shader: &Shader) -> FastHashMap<At, Proof> {
    let mut proofs = FastHashMap::default();
    find_loops(shader, &shader.function().body, &mut proofs);
    proofs
}

fn find_loops(shader: &Shader, block: &[Statement], proofs: &mut FastHashMap<At, Proof>) {
    let expressions = &shader.function().expressions;
    let mut literals: FastHashMap<Local, Literal> = FastHashMap::default();
    for statement in block {
        if let Statement::Loop { body, .. } = statement {
            proofs.insert(At::of(statement), prove(shader, body, &literals));
        }
        each_assigned(shader, statement, |local| _ = literals.remove(&local));
        if let Statement::Store { pointer, value } = *statement
            && let (&Expression::LocalVariable(local), &Expression::Literal(literal)) =
                (&expressions[pointer], &expressions[value])
        {
            literals.insert(local, literal);
        }
        for inner in walk::blocks(statement).into_iter().flatten() {
            find_loops(shader, inner, proofs);
        }
    }
}

fn each_assigned(shader: &Shader, statement: &Statement, mut visit: impl FnMut(Local)) {
    walk::statements(std::slice::from_ref(statement), &mut |statement| {
        if let Statement::Store { pointer, .. } = *statement
            && let Some(Root::Local(local)) = walk::root(shader.function(), pointer)
        {
            visit(local);
        }
    });
}

fn prove(shader: &Shader, body: &[Statement], entry: &FastHashMap<Local, Literal>) -> Proof {
    let loads = FastHashMap::default();
    let mut iteration =
        Iteration { shader, loads, first_inner: usize::MAX, back_edges: Vec::new() };
    let last = iteration.walk(body, Path::default());
    iteration.back_edges.extend(last);
    let Some(first) = iteration.back_edges.first() else {
        return Proof { ends: Ends::Soon, ranges: Vec::new(), iterations: None };
    };
    let mut proof = Proof { ends: Ends::Unproved, ranges: Vec::new(), iterations: None };
    for &local in first.stored.keys() {
        let Some((direction, ends)) = iteration.steady_progress(local) else { continue };
        proof.ends = proof.ends.min(ends);
        if let Some(&start) = entry.get(&local)
            && let Some((all, start)) = Interval::all(start.scalar()).zip(point(start))
        {
            let range = match direction {
                Direction::Up => Interval { low: start.low, ..all },
                Direction::Down => Interval { high: start.high, ..all },
                Direction::Flagged | Direction::Stride(_) => all,
            };
            proof.ranges.extend((range != all).then_some((local, range)));
        }
    }
    iteration.run_to_a_stop(entry.clone()).unwrap_or(proof)
}

fn point(literal: Literal) -> Option<Interval> {
    let value =
        fold::integer(literal).filter(|_| Interval::all(literal.scalar()).is_some())? as i64;
    Some(Interval { low: value, high: value })
}

impl Path {
    fn content(&self, local: Local) -> Symbol {
        self.stored.get(&local).copied().unwrap_or(Symbol::Head(local))
    }
}

impl Iteration<'_> {
    fn expression(&self, id: Id) -> &Expression {
        &self.shader.function().expressions[id]
    }

    /// Returns the path that falls out of the block's end, if one does.
    fn walk(&mut self, block: &[Statement], mut path: Path) -> Option<Path> {
        for statement in block {
            if let Some(result) = walk::result(statement) {
                self.first_inner = self.first_inner.min(result.index());
            }
            match *statement {
                Statement::Emit(ref range) => {
                    for id in range.clone() {
                        self.first_inner = self.first_inner.min(id.index());
                        if let Expression::Load { pointer } = *self.expression(id)
                            && let Expression::LocalVariable(local) = *self.expression(pointer)
                        {
                            self.loads.insert(id, path.content(local));
                        }
                    }
                }
                Statement::Store { pointer, value } => match *self.expression(pointer) {
                    Expression::LocalVariable(local) => {
                        path.stored.insert(local, Symbol::Value(value));
                    }
                    _ => self.forget(statement, &mut path),
                },
                Statement::If { condition, ref accept, ref reject } => {
                    let known = path.conditions.len();
                    let sides = [(accept, true), (reject, false)].map(|(block, truth)| {
                        let mut side = path.clone();
                        self.assume(&mut side, condition, truth, DEPTH_LIMIT);
                        self.walk(block, side)
                    });
                    path = match sides {
                        [Some(accept), Some(reject)] => merge(accept, &reject, known),
                        [accept, reject] => accept.or(reject)?,
                    };
                }
                Statement::Switch { ref cases, .. } => {
                    // Only for its back edges.
                    cases.iter().for_each(|case| drop(self.walk(&case.body, path.clone())));
                    self.forget(statement, &mut path);
                }
                Statement::Loop { .. } => self.forget(statement, &mut path),
                Statement::Continue => {
                    self.back_edges.push(path);
                    return None;
                }
                Statement::Break | Statement::Return { .. } => return None,
                _ => {}
            }
        }
        Some(path)
    }

    fn forget(&self, statement: &Statement, path: &mut Path) {
        each_assigned(self.shader, statement, |local| {
            _ = path.stored.insert(local, Symbol::Unknown)
        });
    }

    fn assume(&self, path: &mut Path, condition: Id, truth: bool, depth: usize) {
        path.conditions.push((condition, truth));
        match *self.expression(condition) {
            _ if depth == 0 => {}
            Expression::Unary { op: UnaryOperator::LogicalNot, expr } => {
                self.assume(path, expr, !truth, depth - 1);
            }
            Expression::Binary { op: op @ (Op::LogicalAnd | Op::LogicalOr), left, right }
                if truth == (op == Op::LogicalAnd) =>
            {
                self.assume(path, left, truth, depth - 1);
                self.assume(path, right, truth, depth - 1);
            }
            _ => {}
        }
    }

    /// A comparison of integers as `(a < b) == truth`.
    fn as_less(&self, condition: Id, truth: bool) -> Option<(Id, Id, bool)> {
        let Expression::Binary { op, left, right } = *self.expression(condition) else {
            return None;
        };
        self.shader.intervals[left.index()]?;
        match op {
            Op::Less => Some((left, right, truth)),
            Op::GreaterEqual => Some((left, right, !truth)),
            Op::Greater => Some((right, left, truth)),
            Op::LessEqual => Some((right, left, !truth)),
            _ => None,
        }
    }

    fn truth(&self, path: &Path, condition: Id) -> Option<bool> {
        let ordering = self.as_less(condition, true);
        path.conditions.iter().find_map(|&(known, truth)| {
            match (ordering, self.as_less(known, truth)) {
                (Some((a, b, asked)), Some((c, d, holds))) if (a, b) == (c, d) => {
                    Some(asked == holds)
                }
                _ => (known == condition).then_some(truth),
            }
        })
    }

    /// Looks through loads, and through selections that the path has settled.
    fn resolve(&self, path: &Path, mut symbol: Symbol) -> Symbol {
        while let Symbol::Value(id) = symbol {
            symbol = match (self.loads.get(&id), self.expression(id)) {
                (Some(&loaded), _) => loaded,
                (_, &Expression::Select { condition, accept, reject })
                    if let Some(truth) = self.truth(path, condition) =>
                {
                    Symbol::Value(if truth { accept } else { reject })
                }
                _ => break,
            };
        }
        symbol
    }

    fn is_head(&self, path: &Path, id: Id, local: Local) -> bool {
        self.resolve(path, Symbol::Value(id)) == Symbol::Head(local)
    }

    /// The range of a local at the start of an iteration that takes this path.
    fn head_range(&self, path: &Path, local: Local, mut range: Interval) -> Interval {
        let interval = |id: Id| self.shader.intervals[id.index()];
        for &(condition, truth) in &path.conditions {
            if let Some((a, b, less)) = self.as_less(condition, truth) {
                let (small, large, gap) = if less { (a, b, 1) } else { (b, a, 0) };
                if let Some(above) = interval(large).filter(|_| self.is_head(path, small, local)) {
                    range.high = range.high.min(above.high - gap);
                }
                if let Some(below) = interval(small).filter(|_| self.is_head(path, large, local)) {
                    range.low = range.low.max(below.low + gap);
                }
            } else if let Expression::Binary { op: op @ (Op::Equal | Op::NotEqual), left, right } =
                *self.expression(condition)
                && truth == (op == Op::NotEqual)
                && self.is_head(path, left, local)
                && interval(right) == Some(Interval { low: range.low, high: range.low })
            {
                range.low += 1;
            }
        }
        range
    }

    /// The way that a local moves on every back edge.
    fn steady_progress(&self, local: Local) -> Option<(Direction, Ends)> {
        let first = self.progress(self.back_edges.first()?, local)?;
        self.back_edges[1..].iter().try_fold(first, |(direction, worst), path| {
            let (this_way, ends) = self.progress(path, local)?;
            (this_way == direction).then_some((direction, worst.max(ends)))
        })
    }

    /// Which way a local has moved by the end of a path, if it surely has.
    fn progress(&self, path: &Path, local: Local) -> Option<(Direction, Ends)> {
        let ty = self.shader.function().local_variables[local].ty;
        let TypeInner::Scalar(scalar) = self.shader.module.types[ty].inner else { return None };
        let Symbol::Value(next) = self.resolve(path, path.content(local)) else { return None };
        let Expression::Binary { op, left, right } = *self.expression(next) else { return None };
        let amount = match op {
            _ if self.is_head(path, left, local) => right,
            Op::Add if self.is_head(path, right, local) => left,
            _ => return None,
        };
        let head = self.head_range(path, local, Interval::all(scalar)?);
        let step = self.shader.intervals[amount.index()]?;
        let stays = head.apply(op, step).is_some_and(|next| next.fits(scalar));
        let counted =
            if head.high - head.low <= SMALL_BOUND { Ends::Soon } else { Ends::Eventually };
        match op {
            _ if step.low < 1 => None,
            Op::Add if stays => Some((Direction::Up, counted)),
            Op::Add
                if self.stops_at_overflow(path, local, Interval::all(scalar)?.high - step.high) =>
            {
                Some((Direction::Flagged, Ends::Eventually))
            }
            Op::Subtract if stays => Some((Direction::Down, counted)),
            Op::ShiftRight if stays && head.low > 0 => Some((Direction::Down, Ends::Soon)),
            Op::Divide if step.low > 1 && head.low > 0 => Some((Direction::Down, Ends::Soon)),
            // A fixed stride cannot jump over the half of all words that ends the loop: one that
            // long is a shorter stride downwards.
            Op::Add if head.high - head.low < 1 << 31 && self.is_invariant(amount, DEPTH_LIMIT) => {
                Some((Direction::Stride(amount), Ends::Eventually))
            }
            _ => None,
        }
    }

    /// Whether the path sets a flag if a local is above `limit`, and is only taken while that flag
    /// is clear. `step_by` does this.
    fn stops_at_overflow(&self, path: &Path, local: Local, limit: i64) -> bool {
        let is_guard = |flag: Local| {
            let is_clear = |&(id, truth): &(Id, bool)| !truth && self.is_head(path, id, flag);
            self.back_edges.iter().all(|edge| edge.conditions.iter().any(is_clear))
        };
        path.stored.iter().any(|(&flag, &symbol)| {
            let Symbol::Value(set) = self.resolve(path, symbol) else { return false };
            matches!(self.as_less(set, true), Some((bound, value, true))
                if self.is_head(path, value, local)
                    && self.shader.intervals[bound.index()].is_some_and(|bound| bound.high <= limit)
                    && is_guard(flag))
        })
    }

    fn is_invariant(&self, id: Id, depth: usize) -> bool {
        match *self.expression(id) {
            _ if id.index() < self.first_inner => true,
            Expression::Literal(_) | Expression::FunctionArgument(_) => true,
            Expression::Load { pointer } => {
                let arguments = self.shader.notes.arguments.map(Root::Global);
                walk::root(self.shader.function(), pointer) == arguments
            }
            ref pure @ (Expression::Binary { .. } | Expression::AccessIndex { .. })
                if depth > 0 =>
            {
                let mut all = true;
                walk::operands(pure, |operand| all &= self.is_invariant(operand, depth - 1));
                all
            }
            _ => false,
        }
    }

    /// Runs the loop on the locals whose values are known, until no back edge can be taken.
    fn run_to_a_stop(&self, mut known: FastHashMap<Local, Literal>) -> Option<Proof> {
        let mut ranges: Vec<_> =
            known.iter().filter_map(|(&local, &value)| Some((local, point(value)?))).collect();
        for iterations in 1..=EVALUATION_LIMIT {
            ranges.retain_mut(|(local, range)| {
                known
                    .get(local)
                    .and_then(|&value| point(value))
                    .map(|now| *range = range.join(now))
                    .is_some()
            });
            let value = |symbol: Symbol| self.evaluate(symbol, &known, DEPTH_LIMIT);
            let is_open = |path: &&Path| {
                let fails = |&(id, truth): &(Id, bool)| {
                    value(Symbol::Value(id)) == Some(Literal::Bool(!truth))
                };
                !path.conditions.iter().any(fails)
            };
            let open: Vec<&Path> = self.back_edges.iter().filter(is_open).collect();
            let Some((first, others)) = open.split_first() else {
                ranges.retain(|(_, range)| range.low < range.high);
                return Some(Proof { ends: Ends::Soon, ranges, iterations: Some(iterations) });
            };
            let after = |path: &Path, local: Local| value(self.resolve(path, path.content(local)));
            let agreed = |&local: &Local| {
                let next = after(first, local)?;
                others.iter().all(|path| after(path, local) == Some(next)).then_some((local, next))
            };
            let next = known.keys().filter_map(agreed).collect();
            if next == known {
                break;
            }
            known = next;
        }
        None
    }

    /// Only integers and `bool`s: a device may round floats differently.
    fn evaluate(
        &self,
        symbol: Symbol,
        known: &FastHashMap<Local, Literal>,
        depth: usize,
    ) -> Option<Literal> {
        let depth = depth.checked_sub(1)?;
        let operand = |id: Id| self.evaluate(Symbol::Value(id), known, depth);
        let literal = match symbol {
            Symbol::Unknown => return None,
            Symbol::Head(local) => *known.get(&local)?,
            Symbol::Value(id) => match *self.expression(id) {
                Expression::Literal(literal) => literal,
                Expression::Load { .. } => self.evaluate(*self.loads.get(&id)?, known, depth)?,
                Expression::Unary { op, expr } => fold::unary(op, operand(expr)?),
                Expression::As { expr, target } => fold::convert(operand(expr)?, target),
                Expression::Select { condition, accept, reject } => {
                    operand(if operand(condition)? == Literal::Bool(true) {
                        accept
                    } else {
                        reject
                    })?
                }
                Expression::Binary { op, left, right } => {
                    let (left, right) = (operand(left)?, operand(right)?);
                    let defined = match op {
                        Op::Divide | Op::Modulo => fold::integer(right)? > 0,
                        Op::ShiftLeft | Op::ShiftRight => fold::integer(right)? < 32,
                        _ => true,
                    };
                    defined.then(|| fold::binary(op, left, right))?
                }
                _ => return None,
            },
        };
        fold::integer(literal).and(Some(literal))
    }
}

/// What two sides of a branch agree on. They share their first `known` conditions.
fn merge(mut path: Path, other: &Path, known: usize) -> Path {
    path.conditions.truncate(known);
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
