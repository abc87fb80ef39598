//! Statements, and the inlining of calls.

use std::sync::OnceLock;

use naga::{
    AtomicFunction, Barrier, BinaryOperator as Binary, Block, Expression, GatherMode, Handle,
    Statement, SwitchCase, SwitchValue,
};

use super::value::{Pointer, Scalar, Value};
use super::{Lowerer, Result};
use crate::code::{Loop, Op};

/// One inlined call.
pub(super) struct Frame<'m> {
    pub function: &'m naga::Function,
    pub arguments: Vec<Value>,
    pub locals: Vec<Pointer>,
    pub values: Vec<Option<Value>>,
    is_entry_point: bool,
    result: Option<Pointer>,
    /// Jumps that wait for their targets.
    returns: Vec<usize>,
    breaks: Vec<usize>,
    continues: Vec<usize>,
}

impl<'m> Lowerer<'m> {
    pub(super) fn inline(
        &mut self,
        function: &'m naga::Function,
        arguments: Vec<Value>,
        is_entry_point: bool,
    ) -> Result<Option<Value>> {
        let mut frame = Frame {
            function,
            arguments,
            locals: Vec::new(),
            values: vec![None; function.expressions.len()],
            is_entry_point,
            result: None,
            returns: Vec::new(),
            breaks: Vec::new(),
            continues: Vec::new(),
        };
        for (_, local) in function.local_variables.iter() {
            let init = local.init.map(|init| self.value(&mut frame, init)).transpose()?;
            frame.locals.push(self.variable(local.ty, init)?);
        }
        if let Some(result) = &function.result {
            // Every path assigns the result, so it needs no first value.
            let start = self.ops.len();
            frame.result = Some(self.variable(result.ty, None)?);
            self.ops.truncate(start);
            self.spans.truncate(start);
        }
        self.block(&mut frame, &function.body)?;
        self.land(&frame.returns);
        frame.result.map(|result| self.load(&result)).transpose()
    }

    fn block(&mut self, frame: &mut Frame<'m>, block: &'m Block) -> Result<()> {
        for (statement, span) in block.span_iter() {
            self.span = *span;
            if !matches!(statement, Statement::Emit(_)) {
                self.packed_words.clear();
            }
            self.statement(frame, statement)?;
            self.check_size()?;
        }
        self.packed_words.clear();
        Ok(())
    }

    fn statement(&mut self, frame: &mut Frame<'m>, statement: &'m Statement) -> Result<()> {
        match *statement {
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    self.span = frame.function.expressions.get_span(handle);
                    self.value(frame, handle)?;
                }
            }
            Statement::Block(ref block) => self.block(frame, block)?,
            Statement::If { condition, ref accept, ref reject } => {
                let condition = self.value(frame, condition)?.scalar();
                let mut skip = self.branch(condition);
                self.block(frame, accept)?;
                if !reject.is_empty() {
                    let to_reject = std::mem::replace(&mut skip, self.jump());
                    self.land(&[to_reject]);
                    self.block(frame, reject)?;
                }
                self.land(&[skip]);
            }
            Statement::Switch { selector, ref cases } => {
                let selector = self.value(frame, selector)?.scalar();
                self.switch(frame, selector, cases)?;
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                self.repeat(frame, body, continuing, break_if)?;
            }
            Statement::Break => frame.breaks.push(self.jump()),
            Statement::Continue => frame.continues.push(self.jump()),
            Statement::Return { value } => {
                if let (Some(value), Some(result)) = (value, frame.result.clone()) {
                    let value = self.value(frame, value)?;
                    self.store(&result, &value)?;
                }
                if frame.is_entry_point {
                    self.emit(Op::Exit);
                } else {
                    frame.returns.push(self.jump());
                }
            }
            Statement::ControlBarrier(barrier) | Statement::MemoryBarrier(barrier) => {
                if barrier.contains(Barrier::SUB_GROUP) {
                    return Err(self.unsupported("subgroupBarrier"));
                }
                self.emit(Op::Barrier(barrier));
            }
            Statement::Store { pointer, value } => {
                let (pointer, value) = (self.value(frame, pointer)?, self.value(frame, value)?);
                self.store(pointer.pointer(), &value)?;
            }
            Statement::ImageStore { image, coordinate, array_index, value } => {
                let (texture, at) = (self.value(frame, image)?, self.value(frame, coordinate)?);
                let texel = self.value(frame, value)?;
                let layer = array_index.map(|it| self.value(frame, it)).transpose()?;
                self.store_texel(&texture, (&at, layer), &texel);
            }
            _ => {
                if let (Some(handle), value) = self.statement_with_result(frame, statement)? {
                    frame.values[handle.index()] = value;
                }
            }
        }
        Ok(())
    }

    fn statement_with_result(
        &mut self,
        frame: &mut Frame<'m>,
        statement: &'m Statement,
    ) -> Result<(Option<Handle<Expression>>, Option<Value>)> {
        let (result, value) = match *statement {
            Statement::Call { function, ref arguments, result } => {
                let arguments = arguments.iter().map(|argument| self.value(frame, *argument));
                let arguments = arguments.collect::<Result<_>>()?;
                let value = self.inline(&self.module.functions[function], arguments, false)?;
                return Ok((result, value));
            }
            Statement::Atomic { pointer, fun, value, result } => {
                let (pointer, value) = (self.value(frame, pointer)?, self.value(frame, value)?);
                let (pointer, value) = (pointer.pointer(), value.scalar());
                let kind = self.atomic_kind(fun, value.num)?;
                if fun == AtomicFunction::And {
                    self.clear_fields(pointer, value)?;
                }
                if let AtomicFunction::Exchange { compare: Some(expected) } = fun {
                    let expected = self.value(frame, expected)?.scalar();
                    let (old, exchanged) = self.atomic(pointer, kind, value, expected)?;
                    (result, [old, exchanged].into_iter().collect())
                } else {
                    (result, Value::Scalar(self.atomic(pointer, kind, value, value)?.0))
                }
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                let pointer = self.value(frame, pointer)?;
                self.emit(Op::Barrier(Barrier::WORK_GROUP));
                let value = self.load(pointer.pointer())?;
                self.emit(Op::Barrier(Barrier::WORK_GROUP));
                (Some(result), value)
            }
            Statement::SubgroupBallot { result, predicate } => {
                let predicate = match predicate {
                    Some(predicate) => self.value(frame, predicate)?.scalar(),
                    None => self.word(1),
                };
                (Some(result), self.ballot(predicate))
            }
            Statement::SubgroupGather { mode, argument, result } => {
                let operand = match mode {
                    GatherMode::BroadcastFirst | GatherMode::QuadSwap(_) => self.word(0),
                    GatherMode::Broadcast(operand)
                    | GatherMode::Shuffle(operand)
                    | GatherMode::ShuffleDown(operand)
                    | GatherMode::ShuffleUp(operand)
                    | GatherMode::ShuffleXor(operand)
                    | GatherMode::QuadBroadcast(operand) => self.value(frame, operand)?.scalar(),
                };
                let value = self.value(frame, argument)?;
                (Some(result), self.gather(mode, &value, operand)?)
            }
            Statement::SubgroupCollectiveOperation { op, collective_op, argument, result } => {
                let value = self.value(frame, argument)?;
                (Some(result), self.combine(op, collective_op, &value)?)
            }
            ref other => return Err(self.unsupported_node(other)),
        };
        Ok((result, Some(value)))
    }

    fn switch(
        &mut self,
        frame: &mut Frame<'m>,
        selector: Scalar,
        cases: &'m [SwitchCase],
    ) -> Result<()> {
        let mut entries = Vec::new();
        for case in cases {
            let word = match case.value {
                SwitchValue::U32(word) => word,
                SwitchValue::I32(value) => value as u32,
                SwitchValue::Default => {
                    entries.push(None);
                    continue;
                }
            };
            let differs = self.by_word(Binary::NotEqual, selector, word)?;
            entries.push(Some(self.branch(differs)));
        }
        let default = self.jump();
        let outer = std::mem::take(&mut frame.breaks);
        for (case, entry) in cases.iter().zip(entries) {
            self.land(&[entry.unwrap_or(default)]);
            self.block(frame, &case.body)?;
            if !case.fall_through {
                frame.breaks.push(self.jump());
            }
        }
        self.land(&std::mem::replace(&mut frame.breaks, outer));
        Ok(())
    }

    fn repeat(
        &mut self,
        frame: &mut Frame<'m>,
        body: &'m Block,
        continuing: &'m Block,
        break_if: Option<Handle<Expression>>,
    ) -> Result<()> {
        let number = self.loops.len();
        let head = self.emit(Op::Enter(number)) + 1;
        self.loops.push(Loop { span: self.span, head, tail: head, slice: OnceLock::new() });
        let outer = (std::mem::take(&mut frame.breaks), std::mem::take(&mut frame.continues));
        self.block(frame, body)?;
        self.land(&std::mem::replace(&mut frame.continues, outer.1));
        self.block(frame, continuing)?;
        if let Some(condition) = break_if {
            let condition = self.value(frame, condition)?;
            let goes_on = self.unary(naga::UnaryOperator::LogicalNot, &condition)?.scalar();
            frame.breaks.push(self.branch(goes_on));
        }
        self.loops[number].tail = self.emit(Op::Repeat(number));
        self.land(&std::mem::replace(&mut frame.breaks, outer.0));
        self.emit(Op::Leave(number));
        Ok(())
    }

    fn branch(&mut self, condition: Scalar) -> usize {
        self.emit(Op::Branch { condition: condition.low(), target: 0 })
    }

    fn jump(&mut self) -> usize {
        self.emit(Op::Jump { target: 0 })
    }

    /// Points jumps and branches at the next op.
    fn land(&mut self, jumps: &[usize]) {
        let here = self.ops.len();
        for jump in jumps {
            if let Op::Jump { target } | Op::Branch { target, .. } = &mut self.ops[*jump] {
                *target = here;
            }
        }
    }
}
