//! Uses what is known of loops before panics are expanded.
//!
//! The ranges of their variables settle checks. And a short loop is unrolled if that lets a local
//! array live in registers, or its loads overlap: drivers do not always see to that.

use super::plan::StatementId;
use super::termination::{self, Proof};
use crate::ir::rewrite::{Copier, Rewrite};
use crate::ir::{Assigned, Fault, Id, Pointer, Role, Root, Shader, walk};
use naga::{Block, Expression, FastHashMap, Span, Statement};

/// Past this many, the values that the copies share take more registers than unrolling saves.
const ITERATION_LIMIT: usize = 16;

/// The most statements that one unrolled loop may have. Overlapping loads are worth fewer.
const UNROLLED_LIMIT: usize = 2_000;
const LOADING_LIMIT: usize = 1_200;

/// A loop this short is always unrolled, which may show it to be one instruction.
const TINY_ITERATIONS: usize = 4;
const TINY_LIMIT: usize = 200;

/// No more loops are unrolled once a shader is this large, or this large if they ask for it.
const SHADER_LIMIT: usize = 12_000;
const REQUESTED_LIMIT: usize = 60_000;

/// How far into an index to look for a loop's variable.
const INDEX_DEPTH: usize = 5;

/// How a jump leaves a copy of a body that has a `Continue`. Each copy is then a block of its own.
#[derive(Clone)]
struct Exits {
    /// The loop has been left.
    left: Pointer,
    /// The iteration has been left, from a block inside it.
    skipped: Pointer,
    is_in_block: bool,
}

struct Loops<'a> {
    copier: Copier<'a>,
    proofs: &'a FastHashMap<StatementId, Proof>,
    exits: Option<Exits>,
    /// The first loop with `#[unroll]` that is still there, and whether any other has gone.
    left_over: Option<Span>,
    has_obeyed: bool,
}

/// `None` if there is nothing to gain.
pub fn improve(shader: &Shader) -> Result<Option<Shader>, Fault> {
    let proofs = termination::of_loops(shader);
    if proofs.values().all(|proof| proof.ranges.is_empty()) && shader.notes.unrolled.is_empty() {
        return Ok(None);
    }
    let mut loops = Loops {
        copier: Copier::new(shader),
        proofs: &proofs,
        exits: None,
        left_over: None,
        has_obeyed: false,
    };
    loops.copy_body();
    match (loops.finish(), loops.left_over) {
        (improved, None) => Ok(Some(improved)),
        // Unrolling an outer loop may have made the count of an inner one constant.
        (improved, Some(_)) if loops.has_obeyed => improve(&improved),
        (_, Some(span)) => {
            let message = format!(
                "this loop cannot be unrolled; `#[unroll]` needs a constant number of iterations, at most {}, \
                 and a body small enough to copy that often",
                termination::REQUESTED_ITERATIONS
            );
            Err(Fault::refusal(span, message))
        }
    }
}

/// How many times to copy a loop's body, if it is worth unrolling.
fn copies(shader: &Shader, body: &Block, proof: &Proof) -> Option<usize> {
    // The last iteration to begin only finds that the loop is over.
    let copies = proof.iterations.filter(|&begun| begun <= ITERATION_LIMIT + 1)?;
    let (function, mut size, mut meets) = (shader.function(), 0, false);
    let mut limit = if copies <= TINY_ITERATIONS + 1 { TINY_LIMIT } else { 0 };
    walk::statements(body, &mut |statement| {
        size += 1;
        if let Role::Evaluate(id) = walk::role(statement)
            && let Expression::Access { base, index } = function.expressions[id]
            && varies(shader, index, proof, INDEX_DEPTH)
        {
            let is_local = !matches!(walk::root(function, base), Some(Root::Global(_)));
            limit = limit.max(if is_local { UNROLLED_LIMIT } else { LOADING_LIMIT });
        }
        meets |= matches!(walk::role(statement), Role::Collective);
    });
    if meets && limit < UNROLLED_LIMIT {
        return None;
    }
    (size * copies <= limit && !walk::continues(body)).then_some(copies)
}

/// Whether a value is made from one of the loop's variables that have a range.
fn varies(shader: &Shader, id: Id, proof: &Proof, depth: usize) -> bool {
    let expression = &shader.function().expressions[id];
    if let Expression::LocalVariable(local) = *expression {
        return proof.ranges.iter().any(|&(known, _)| known == local);
    }
    let mut any = false;
    walk::operands(expression, |operand| {
        any |= depth > 0 && varies(shader, operand, proof, depth - 1)
    });
    any
}

impl<'a> Rewrite<'a> for Loops<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn statement(&mut self, statement: &'a Statement) {
        match (walk::role(statement), self.exits.clone()) {
            (Role::Loop(body), outer) => {
                self.exits = None;
                self.repetition(body, &self.proofs[&StatementId::of(statement)]);
                self.exits = outer;
            }
            (Role::Breakable(_), Some(exits)) => {
                self.exits = Some(Exits { is_in_block: true, ..exits.clone() });
                self.copy_statement(statement);
                self.leave_if(&exits.skipped);
                self.exits = Some(exits);
            }
            (Role::Jump, Some(exits)) if !matches!(statement, Statement::Return { .. }) => {
                match statement {
                    Statement::Continue => self.set(&exits.skipped, true),
                    _ if exits.is_in_block => {}
                    _ => self.set(&exits.left, true),
                }
                self.builder().push(Statement::Break);
            }
            _ => self.copy_statement(statement),
        }
    }
}

impl<'a> Loops<'a> {
    fn set(&mut self, flag: &Pointer, value: bool) {
        let value = self.builder().bool(value);
        self.builder().store(flag, value);
    }

    fn leave_if(&mut self, flag: &Pointer) {
        let is_set = self.builder().load(flag);
        self.builder().jump_if(is_set, Statement::Break);
    }

    fn repetition(&mut self, body: &'a Block, proof: &Proof) {
        let (old, span, size) =
            (self.copier.old, self.copier.builder.span, self.copier.builder.size());
        let copies = if old.notes.unrolled.contains(&span) {
            let mut statements = 0;
            walk::statements(body, &mut |_| statements += 1);
            let copies =
                proof.iterations.filter(|copies| size + copies * statements <= REQUESTED_LIMIT);
            self.has_obeyed |= copies.is_some();
            self.left_over = self.left_over.or(copies.is_none().then_some(span));
            copies
        } else {
            copies(old, body, proof).filter(|_| size < SHADER_LIMIT)
        };
        if let Some(copies) = copies {
            return self.unroll(body, copies);
        }
        let assigned = self.copier.assigned(body);
        let nest = self.builder().begin_loop(Assigned::Only(&assigned));
        for &(local, range) in &proof.ranges {
            let local = self.copier.local(local);
            let value = self.builder().load(&Pointer::local(local));
            self.builder().promise(value, range);
        }
        self.block(body);
        self.builder().end_loop(nest);
    }

    /// No thread gets to the end of the last copy, so nothing need follow it.
    fn unroll(&mut self, body: &'a Block, copies: usize) {
        let (whole, continues) = (self.builder().begin_block(), walk::continues(body));
        for _ in 0..copies {
            if !continues {
                self.block(body);
                continue;
            }
            let no = self.builder().bool(false);
            let [left, skipped] =
                ["left", "skipped"].map(|name| Pointer::local(self.builder().variable(name, no)));
            self.exits = Some(Exits { left: left.clone(), skipped, is_in_block: false });
            let copy = self.builder().begin_block();
            self.block(body);
            self.builder().end_block(copy);
            self.leave_if(&left);
        }
        self.builder().end_block(whole);
    }
}
