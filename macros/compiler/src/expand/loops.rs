//! Uses what is known of loops before panics are expanded.
//!
//! The ranges of their variables settle checks. And a short loop that indexes a local array is
//! unrolled, so that the array can live in registers: drivers do not always see to that.

use super::plan::At;
use super::termination::{self, Proof};
use crate::ir::rewrite::{Copier, Rewrite};
use crate::ir::{Assigned, Id, Pointer, Root, Shader, walk};
use naga::{Block, Expression, FastHashMap, Statement};

/// Past this many, the values that the copies share take more registers than unrolling saves.
const ITERATION_LIMIT: usize = 16;

/// The most statements that one unrolled loop may have.
const UNROLLED_LIMIT: usize = 2_000;

/// No more loops are unrolled once a shader is this large.
const SHADER_LIMIT: usize = 12_000;

/// How far into an index to look for a loop's variable.
const INDEX_DEPTH: usize = 4;

struct Loops<'a> {
    copier: Copier<'a>,
    proofs: &'a FastHashMap<At, Proof>,
    /// With the number of copies of each.
    unrolled: FastHashMap<At, usize>,
}

/// `None` if there is nothing to gain.
pub fn improve(shader: &Shader) -> Option<Shader> {
    let proofs = termination::of_loops(shader);
    if proofs.values().all(|proof| proof.ranges.is_empty()) {
        return None;
    }
    let mut unrolled = FastHashMap::default();
    walk::statements(&shader.function().body, &mut |statement| {
        if let Statement::Loop { body, .. } = statement
            && let Some(copies) =
                proofs.get(&At::of(statement)).and_then(|proof| copies(shader, body, proof))
        {
            unrolled.insert(At::of(statement), copies);
        }
    });
    let mut loops = Loops { copier: Copier::new(shader), proofs: &proofs, unrolled };
    loops.block(&shader.function().body);
    Some(loops.copier.builder.finish())
}

/// How many times to copy a loop's body, if it is worth unrolling.
fn copies(shader: &Shader, body: &Block, proof: &Proof) -> Option<usize> {
    let (copies, function) =
        (proof.iterations.filter(|&begun| begun <= ITERATION_LIMIT + 1)?, shader.function());
    let (mut size, mut indexes_locals) = (0, false);
    walk::statements(body, &mut |statement| {
        size += 1;
        if let Statement::Emit(range) = statement {
            indexes_locals |= range.clone().any(|id| {
                matches!(function.expressions[id], Expression::Access { base, index }
                    if !matches!(walk::root(function, base), Some(Root::Global(_)))
                        && varies(shader, index, proof, INDEX_DEPTH))
            });
        }
    });
    (indexes_locals && size * copies <= UNROLLED_LIMIT && !continues(body)).then_some(copies)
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

fn continues(block: &[Statement]) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Continue => true,
        Statement::Loop { .. } => false,
        other => walk::blocks(other).into_iter().flatten().any(|inner| continues(inner)),
    })
}

impl<'a> Loops<'a> {
    fn repeat(&mut self, at: At, body: &'a Block) {
        let assigned = self.copier.assigned(body);
        let nest = self.builder().begin_loop(Assigned::Only(&assigned));
        for &(local, range) in self.proofs.get(&at).into_iter().flat_map(|proof| &proof.ranges) {
            let local = self.copier.local(local);
            let value = self.builder().load(&Pointer::local(local));
            self.builder().promise(value, range);
        }
        self.block(body);
        self.builder().end_loop(nest);
    }
}

impl<'a> Rewrite<'a> for Loops<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn statement(&mut self, statement: &'a Statement) {
        let Statement::Loop { body, .. } = statement else { return self.copy_statement(statement) };
        let (at, has_room) = (At::of(statement), self.builder().size() < SHADER_LIMIT);
        match self.unrolled.get(&at) {
            // No thread gets to the end of the last copy, so nothing need follow it.
            Some(&copies) if has_room => {
                let nest = self.builder().begin_block();
                (0..copies).for_each(|_| self.block(body));
                self.builder().end_block(nest);
            }
            _ => self.repeat(at, body),
        }
    }
}
