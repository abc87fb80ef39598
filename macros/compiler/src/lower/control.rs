//! Branches, loops and jumps.
//!
//! WGSL can leave only the innermost loop or block. A longer jump leaves one at a time, and tells
//! the code after each, through a local, where it was going.

use super::value::{Place, Value};
use super::{Diverged, Flow, Lowerer};
use crate::diagnostic::Extent;
use crate::infer::tree::{Expr, LabelId, Unrolling};
use crate::ir::{Assigned, Id, Pointer};
use crate::ty::Ty;
use naga::{BinaryOperator as Op, Statement};

/// How often a loop is lowered while the references in its variables settle.
const LOOP_ATTEMPTS: usize = 6;

const LONGEST_RUN: usize = 32;

/// An open loop or labelled block.
pub struct JumpTarget {
    label: LabelId,
    activation: usize,
    /// A number of its own, if it is a loop.
    loop_id: Option<usize>,
    result: Place,
    ty: Ty,
    is_left: bool,
    /// The jumps that pass through it, and the local that says which one did, counting from one.
    passing: Vec<Jump>,
    passed: Pointer,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Jump {
    /// The position of the target on the stack.
    Break(usize),
    Continue(usize),
}

impl Lowerer<'_> {
    pub fn open_loops(&self) -> impl Iterator<Item = usize> {
        self.targets.iter().filter_map(|target| target.loop_id)
    }

    pub fn branch(
        &mut self,
        condition: Id,
        ty: &Ty,
        accept: impl FnOnce(&mut Self) -> Flow<Value>,
        reject: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        match self.builder.truth(condition) {
            Some(true) => return accept(self),
            Some(false) => return reject(self),
            None if self.evaluation.is_some() => {
                self.ill_formed("a constant that depends on a thread");
                return Err(Diverged);
            }
            None => {}
        }
        let result = self.declare(None, ty);
        let branch = self.builder.begin_if(condition);
        let accepted = accept(self).map(|value| self.store(&result, value, ty));
        let branch = self.builder.begin_else(branch);
        let rejected = reject(self).map(|value| self.store(&result, value, ty));
        self.builder.end_if(branch);
        accepted.or(rejected).map(|()| self.load(&result, ty))
    }

    /// `first && second`, or with `LogicalOr`, `first || second`.
    pub fn short_circuit(
        &mut self,
        op: Op,
        first: Id,
        second: impl FnOnce(&mut Self) -> Flow<Id>,
    ) -> Flow<Id> {
        let ty = crate::ty::Scalar::Bool.into();
        let decided = Value::Leaf(self.builder.bool(op == Op::LogicalOr));
        let (second, decided) =
            (|this: &mut Self| second(this).map(Value::Leaf), |_: &mut Self| Ok(decided));
        let value = match op {
            Op::LogicalOr => self.branch(first, &ty, decided, second)?,
            _ => self.branch(first, &ty, second, decided)?,
        };
        Ok(self.pack(&value, &ty))
    }

    pub fn if_expression(
        &mut self,
        condition: &Expr,
        [accept, reject]: [&Expr; 2],
        ty: &Ty,
    ) -> Flow<Value> {
        let test = self.scalar(condition)?;
        self.at(condition.extent);
        self.branch(test, ty, |this| this.value(accept), |this| this.value(reject))
    }

    fn open_target(&mut self, label: LabelId, loop_id: Option<usize>, ty: &Ty) {
        let (result, none) = (self.declare(None, ty), self.builder.u32(0));
        let passed =
            Pointer::local(self.builder.declare_local(Some("leaving"), self.builder.type_of(none)));
        self.builder.store(&passed, none);
        let (activation, ty) = (self.context.activation, ty.clone());
        self.targets.push(JumpTarget {
            label,
            activation,
            loop_id,
            result,
            ty,
            is_left: false,
            passing: Vec::new(),
            passed,
        });
    }

    /// Sends on the jumps that were passing through the innermost target, and gives its result.
    fn close_target(&mut self, falls_through: bool) -> Flow<Value> {
        let target = self.targets.pop().ok_or(Diverged)?;
        for (index, &jump) in target.passing.iter().enumerate() {
            let passed = self.builder.load(&target.passed);
            let taken = self.builder.binary_with(Op::Equal, passed, index as i128 + 1);
            self.branch(taken, &Ty::unit(), |this| this.jump(jump), |_| Ok(Value::UNIT))?;
        }
        let is_left = match self.evaluation {
            Some(_) => self.arrives(Jump::Break(self.targets.len())),
            None => target.is_left,
        };
        if falls_through || is_left {
            Ok(self.load(&target.result, &target.ty))
        } else {
            Err(Diverged)
        }
    }

    /// Whether this is the jump that a constant is making, which then ends here.
    fn arrives(&mut self, jump: Jump) -> bool {
        self.evaluation
            .as_mut()
            .is_some_and(|state| state.jump.take_if(|own| *own == jump).is_some())
    }

    pub fn labelled(
        &mut self,
        label: LabelId,
        ty: &Ty,
        body: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        if self.entry_label == Some(label) {
            return body(self);
        }
        self.open_target(label, None, ty);
        let nest = self.evaluation.is_none().then(|| self.builder.begin_block());
        let result = self.targets[self.targets.len() - 1].result.clone();
        let falls_through = body(self).map(|value| self.store(&result, value, ty)).is_ok();
        if let Some(nest) = nest {
            self.builder.end_block(nest);
        }
        self.close_target(falls_through)
    }

    /// Lowers a series of steps that may each jump away, in blocks of a few. Mesa nests all that
    /// follows a jump in an `else`, and lavapipe miscompiles deep nesting without a word.
    pub fn in_runs<T>(
        &mut self,
        steps: &[T],
        lower: &impl Fn(&mut Self, &T) -> Flow<()>,
    ) -> Flow<()> {
        if steps.len() <= LONGEST_RUN {
            return steps.iter().try_for_each(|step| lower(self, step));
        }
        steps.chunks(steps.len().isqrt().max(steps.len() / LONGEST_RUN + 1)).try_for_each(|run| {
            let body = |this: &mut Self| this.in_runs(run, lower).map(|()| Value::UNIT);
            self.labelled(LabelId(self.program.fresh_id()), &Ty::unit(), body).map(drop)
        })
    }

    pub fn looping(
        &mut self,
        label: LabelId,
        body: &Expr,
        unrolling: Unrolling,
        ty: &Ty,
        at: Extent,
    ) -> Flow<Value> {
        self.at(at);
        self.builder
            .notes
            .unrolled
            .extend((unrolling == Unrolling::Requested).then_some(self.builder.span));
        let loop_id = Some(self.program.fresh_id()).filter(|_| self.evaluation.is_none());
        self.open_target(label, loop_id, ty);
        if self.evaluation.is_some() {
            let again = Jump::Continue(self.targets.len() - 1);
            while self.value(body).is_ok() || self.arrives(again) {}
        } else {
            self.loop_body(body, at);
        }
        self.close_target(false)
    }

    /// Lowers the innermost target's body, again if it gave a variable a kind of reference that an
    /// earlier part of the body reads on the next turn.
    fn loop_body(&mut self, body: &Expr, at: Extent) {
        let own = self.open_loops().last();
        for _ in 0..LOOP_ATTEMPTS {
            let nest = self.builder.begin_loop(Assigned::Any);
            // Whether the body ends or jumps, the loop goes on.
            let _ = self.value(body);
            if !own.is_some_and(|own| self.stale_loops.remove(&own)) {
                return self.builder.end_loop(nest);
            }
            self.builder.discard(nest);
        }
        self.at(at);
        self.refuse("this loop keeps giving a variable new references or closures, and a GPU has no pointers; keep an index or a flag in the loop, and choose with `if` where you use it");
    }

    fn find_target(&self, label: LabelId) -> Flow<usize> {
        let found = self.targets.iter().rposition(|target| {
            target.label == label && target.activation == self.context.activation
        });
        found.ok_or_else(|| {
            self.ill_formed("a jump out of a closure");
            Diverged
        })
    }

    pub fn break_expression(
        &mut self,
        label: LabelId,
        value: Option<&Expr>,
        at: Extent,
    ) -> Flow<Value> {
        let value = value.map_or(Ok(Value::UNIT), |value| self.value(value))?;
        self.at(at);
        self.break_with(label, value)
    }

    pub fn break_with(&mut self, label: LabelId, value: Value) -> Flow<Value> {
        if self.entry_label == Some(label) {
            self.builder.push(Statement::Return { value: None });
            return Err(Diverged);
        }
        let position = self.find_target(label)?;
        let target = &mut self.targets[position];
        target.is_left = true;
        let (result, ty) = (target.result.clone(), target.ty.clone());
        self.store(&result, value, &ty);
        self.jump(Jump::Break(position))
    }

    pub fn continue_expression(&mut self, label: LabelId, at: Extent) -> Flow<Value> {
        self.at(at);
        self.jump(Jump::Continue(self.find_target(label)?))
    }

    fn jump(&mut self, jump: Jump) -> Flow<Value> {
        if let Some(evaluation) = &mut self.evaluation {
            evaluation.jump = Some(jump);
            return Err(Diverged);
        }
        let (Jump::Break(position) | Jump::Continue(position)) = jump;
        let crossed = &mut self.targets[position + 1..];
        if jump == Jump::Continue(position) && crossed.iter().all(|target| target.loop_id.is_none())
        {
            self.builder.push(Statement::Continue);
            return Err(Diverged);
        }
        if let Some(innermost) = crossed.last_mut() {
            if !innermost.passing.contains(&jump) {
                innermost.passing.push(jump);
            }
            let earlier = innermost.passing.iter().take_while(|&&other| other != jump).count();
            let code = self.builder.u32(earlier as u32 + 1);
            self.builder.store(&innermost.passed, code);
        }
        self.builder.push(Statement::Break);
        Err(Diverged)
    }
}
