//! Uses what is known of loops before panics are expanded.
//!
//! The ranges of their variables settle checks. And a short loop that indexes a local array is
//! unrolled, so that the array can live in registers: drivers do not always see to that.

use super::plan::StatementId;
use super::termination::{self, Proof};
use crate::ir::rewrite::{Copier, Rewrite};
use crate::ir::{Assigned, Id, Pointer, Role, Root, Shader, walk};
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
    proofs: &'a FastHashMap<StatementId, Proof>,
}

/// `None` if there is nothing to gain.
pub fn improve(shader: &Shader) -> Option<Shader> {
    let proofs = termination::of_loops(shader);
    if proofs.values().all(|proof| proof.ranges.is_empty()) {
        return None;
    }
    let mut loops = Loops { copier: Copier::new(shader), proofs: &proofs };
    loops.copy_body();
    Some(loops.finish())
}

/// How many times to copy a loop's body, if it is worth unrolling.
fn copies(shader: &Shader, body: &Block, proof: &Proof) -> Option<usize> {
    // The last iteration to begin only finds that the loop is over.
    let copies = proof.iterations.filter(|&begun| begun <= ITERATION_LIMIT + 1)?;
    let (function, mut size, mut indexes_locals) = (shader.function(), 0, false);
    walk::statements(body, &mut |statement| {
        size += 1;
        if let Role::Evaluate(id) = walk::role(statement)
            && let Expression::Access { base, index } = function.expressions[id]
            && !matches!(walk::root(function, base), Some(Root::Global(_)))
        {
            indexes_locals |= varies(shader, index, proof, INDEX_DEPTH);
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

/// Whether a loop's body has a `Continue` of its own, which a copy would have no loop for.
fn continues(block: &[Statement]) -> bool {
    block.iter().filter(|statement| !matches!(statement, Statement::Loop { .. })).any(|statement| {
        matches!(statement, Statement::Continue)
            || walk::blocks(statement).into_iter().flatten().any(|inner| continues(inner))
    })
}

impl<'a> Rewrite<'a> for Loops<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn statement(&mut self, statement: &'a Statement) {
        let (Role::Loop(body), Some(proof)) =
            (walk::role(statement), self.proofs.get(&StatementId::of(statement)))
        else {
            return self.copy_statement(statement);
        };
        if self.builder().size() < SHADER_LIMIT
            && let Some(copies) = copies(self.copier.old, body, proof)
        {
            // No thread gets to the end of the last copy, so nothing need follow it.
            let nest = self.builder().begin_block();
            (0..copies).for_each(|_| self.block(body));
            return self.builder().end_block(nest);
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
}
