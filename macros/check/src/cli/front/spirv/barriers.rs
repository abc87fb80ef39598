//! Joins memory barriers to control barriers.
//!
//! A memory barrier makes no thread wait, so alone it orders no two threads, and any thread may skip
//! it. It adds its kinds of memory to the next control barrier, as `memoryBarrierBuffer();
//! barrier();` does, unless such memory is written in between. One that directly follows a control
//! barrier counts too.

use naga::{
    AddressSpace, Arena, Barrier, Block, Expression, GlobalVariable, Handle, Module, Statement,
};
use spirv::{MemorySemantics, Op, Scope};

use super::{Constants, Instruction};
use crate::cli::front::Unmodelled;

/// What an instruction orders that the checker does not see.
pub fn unmodelled(instruction: &Instruction<'_>, constants: &Constants) -> Option<Unmodelled> {
    let value = |id| constants.values.get(&id).copied();
    let (scope, semantics) = match (instruction.op, instruction.operands) {
        (Op::ControlBarrier, &[scope, ..]) if value(scope) == Some(Scope::Subgroup as u32) => {
            return Some(Unmodelled::SubgroupBarrier);
        }
        (Op::MemoryBarrier | Op::ControlBarrier, &[.., scope, semantics])
        | (Op::AtomicStore, &[_, scope, semantics, _])
        | (
            Op::AtomicLoad | Op::AtomicExchange | Op::AtomicCompareExchange | Op::AtomicIAdd,
            &[_, _, _, scope, semantics, ..],
        ) => (
            Scope::from_u32(value(scope)?)?,
            MemorySemantics::from_bits_truncate(value(semantics)?),
        ),
        _ => return None,
    };
    let is_wide = matches!(scope, Scope::Device | Scope::QueueFamily);
    (is_wide && semantics.contains(MemorySemantics::UNIFORM_MEMORY))
        .then_some(Unmodelled::DeviceFence)
}

pub fn merge(module: &mut Module) {
    // What each function leaves for its caller's next barrier. A callee comes before its callers.
    let mut left = Vec::new();
    for (_, function) in module.functions.iter_mut() {
        let (expressions, globals) = (&function.expressions, &module.global_variables);
        let mut walk = Walk { expressions, globals, left: &left, fenced: Barrier::empty() };
        walk.block(&mut function.body);
        left.push(walk.fenced);
    }
}

struct Walk<'a> {
    expressions: &'a Arena<Expression>,
    globals: &'a Arena<GlobalVariable>,
    left: &'a [Barrier],
    fenced: Barrier,
}

impl Walk<'_> {
    fn block(&mut self, block: &mut Block) {
        let mut last_barrier = None;
        for statement in block.iter_mut() {
            let previous = last_barrier.take();
            match statement {
                &mut Statement::MemoryBarrier(kinds) => {
                    self.fenced |= kinds;
                    last_barrier = previous.map(|flags: &mut Barrier| {
                        *flags |= kinds;
                        flags
                    });
                    *statement = Statement::Block(Block::new());
                }
                Statement::ControlBarrier(flags) => {
                    *flags |= std::mem::replace(&mut self.fenced, Barrier::empty());
                    last_barrier = Some(flags);
                }
                Statement::Store { pointer, .. } => self.fenced -= self.kind_of(*pointer),
                Statement::ImageStore { .. } => self.fenced -= Barrier::TEXTURE,
                Statement::Call { function, .. } => {
                    self.fenced |=
                        self.left.get(function.index()).copied().unwrap_or(Barrier::empty());
                }
                Statement::Block(inner) => self.block(inner),
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    self.block(first);
                    self.block(second);
                }
                Statement::Switch { cases, .. } => {
                    cases.iter_mut().for_each(|case| self.block(&mut case.body));
                }
                _ => {}
            }
        }
    }

    fn kind_of(&self, mut pointer: Handle<Expression>) -> Barrier {
        while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } =
            self.expressions[pointer]
        {
            pointer = base;
        }
        let Expression::GlobalVariable(global) = self.expressions[pointer] else {
            return Barrier::empty();
        };
        match self.globals[global].space {
            AddressSpace::Storage { .. } => Barrier::STORAGE,
            AddressSpace::WorkGroup => Barrier::WORK_GROUP,
            _ => Barrier::empty(),
        }
    }
}
