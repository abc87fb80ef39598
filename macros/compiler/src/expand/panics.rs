//! What a thread does between failing a check and stopping.
//!
//! A check takes no branch, so the device can overlap the loads on both sides of it. It joins a list
//! of untested checks, and one branch tests them all before the thread's next visible effect. Only
//! inside that branch is it worked out which failed first.
//!
//! The list cannot outlive its block, so at the block's end it is carried on in locals. Those also
//! hold the panic of a thread that must run on to meet the others at a barrier.

use super::status::Status;
use super::subroutines::LEAST_PANIC_WORDS;
use crate::ir::{Builder, Id, Local, Pointer};
use naga::{BinaryOperator as Op, Literal, Statement};

/// Where a panic goes.
pub enum Sink {
    Status(Status),
    /// To the caller of the subroutine of this name, after these zeros in place of its results.
    Caller(String, Vec<Id>),
}

/// A check that has been passed, but not tested.
pub struct Untested {
    pub fails: Id,
    /// Its site and its words.
    pub details: Vec<Id>,
    /// The whole workgroup fails it or none does, and a barrier follows. So it must be tested by a
    /// `Return` while the threads are still in step.
    pub is_uniform: bool,
}

pub struct Panics {
    pub sink: Sink,
    pub untested: Vec<Untested>,
    pub is_in_loop: bool,
    /// Where a thread tells its workgroup that it has panicked.
    announcement: Option<Pointer>,
    flag: Local,
    /// Whether a check has been carried since the last recording. Only the builder's knowledge of
    /// it is used, so it leaves no trace in the shader.
    fresh: Local,
    /// The first panic's site and words. In a kernel, a longer list is recorded at once.
    details: Vec<Local>,
}

fn set(builder: &mut Builder, local: Local, value: bool) {
    let value = builder.bool(value);
    builder.store(&Pointer::local(local), value);
}

impl Panics {
    pub fn declare(
        builder: &mut Builder,
        sink: Sink,
        words: usize,
        announcement: Option<Pointer>,
    ) -> Self {
        let (no, zero) = (builder.bool(false), builder.u32(0));
        let [flag, fresh] = ["panicked", "fresh"].map(|name| builder.variable(name, no));
        let names = std::iter::once("panic_site").chain(std::iter::repeat("panic_word"));
        let details = names
            .take(words.max(LEAST_PANIC_WORDS))
            .map(|name| builder.variable(name, zero))
            .collect();
        Self { sink, untested: Vec::new(), is_in_loop: false, announcement, flag, fresh, details }
    }

    /// The locals that a loop with checks stores. Unless it `keeps_panics`, no iteration begins
    /// with one.
    pub fn stored_by_loop(
        &self,
        keeps_panics: bool,
    ) -> impl Iterator<Item = (Local, Option<Literal>)> {
        let flags = [self.flag, self.fresh]
            .map(|flag| (flag, (!keeps_panics).then_some(Literal::Bool(false))));
        flags.into_iter().chain(self.details.iter().map(|&detail| (detail, None)))
    }

    pub fn has_panicked(&self, builder: &mut Builder) -> Id {
        let carried = builder.load(&Pointer::local(self.flag));
        self.untested
            .iter()
            .fold(carried, |any, check| builder.binary(Op::LogicalOr, any, check.fails))
    }

    /// The site and the words of the thread's first panic, if it has had one.
    fn first(&mut self, builder: &mut Builder) -> Vec<Id> {
        let mut earlier = builder.load(&Pointer::local(self.flag));
        let mut first =
            Vec::from_iter(self.details.iter().map(|&it| builder.load(&Pointer::local(it))));
        for Untested { fails, details, .. } in &self.untested {
            if let Sink::Status(status) = &mut self.sink
                && details.len() > first.len()
            {
                // The first to record wins, so recording a part of this again does no harm.
                let none_earlier = builder.not(earlier);
                let is_first = builder.binary(Op::LogicalAnd, *fails, none_earlier);
                builder.when(is_first, |builder| status.panic(builder, details));
            }
            for (kept, &detail) in first.iter_mut().zip(details) {
                *kept = builder.select(earlier, *kept, detail);
            }
            earlier = builder.binary(Op::LogicalOr, earlier, *fails);
        }
        first
    }

    fn store_first(&mut self, builder: &mut Builder) {
        for (local, detail) in self.details.clone().into_iter().zip(self.first(builder)) {
            builder.store(&Pointer::local(local), detail);
        }
    }

    fn return_if(&mut self, builder: &mut Builder, condition: Id) {
        builder.when(condition, |builder| {
            let details = self.first(builder);
            match &mut self.sink {
                Sink::Status(status) => {
                    status.panic(builder, &details);
                    builder.push(Statement::Return { value: None });
                }
                Sink::Caller(name, zeros) => builder.give(name, [zeros.clone(), details].concat()),
            }
        });
    }

    /// Stops a thread that has panicked. Nobody may be waiting for it.
    ///
    /// It leaves a loop by a `Break`, and carries its panic to the next test. Given a second way out
    /// of a loop, NVIDIA's driver may not bring the other threads back into step after it.
    pub fn stop(&mut self, builder: &mut Builder) {
        let panicked = self.has_panicked(builder);
        if self.is_in_loop {
            builder.when(panicked, |builder| {
                self.store_first(builder);
                set(builder, self.flag, true);
                builder.push(Statement::Break);
            });
        } else {
            self.return_if(builder, panicked);
        }
        self.untested.clear();
        self.clear(builder);
    }

    /// Stops a workgroup that has panicked as one.
    pub fn stop_together(&mut self, builder: &mut Builder) {
        let uniform =
            self.untested.iter().filter(|check| check.is_uniform).map(|check| check.fails);
        if let Some(any) = uniform.reduce(|any, fails| builder.binary(Op::LogicalOr, any, fails)) {
            self.return_if(builder, any);
            self.untested.retain(|check| !check.is_uniform);
        }
    }

    /// Moves the untested checks into the locals, without a branch.
    pub fn carry(&mut self, builder: &mut Builder) {
        self.stop_together(builder);
        if !self.untested.is_empty() {
            let panicked = self.has_panicked(builder);
            self.store_first(builder);
            self.keep(builder, panicked, true);
        }
    }

    /// Records a panic that may be unrecorded, and lets the thread run on. Before a barrier, this
    /// puts it ahead of any panic that it causes in another thread.
    pub fn record(&mut self, builder: &mut Builder) {
        let fresh = builder.load(&Pointer::local(self.fresh));
        if self.untested.is_empty() && builder.as_literal(fresh) == Some(Literal::Bool(false)) {
            return;
        }
        let panicked = self.has_panicked(builder);
        builder.when(panicked, |builder| {
            let details = self.first(builder);
            if let Sink::Status(status) = &mut self.sink {
                status.panic(builder, &details);
            }
            // Threads may do this at once, as all store the same word.
            if let Some(announcement) = &self.announcement {
                let one = builder.u32(1);
                builder.store(announcement, one);
            }
        });
        self.keep(builder, panicked, false);
    }

    fn keep(&mut self, builder: &mut Builder, panicked: Id, is_fresh: bool) {
        builder.store(&Pointer::local(self.flag), panicked);
        set(builder, self.fresh, is_fresh);
        self.untested.clear();
    }

    /// Restates the flag where an iteration begins: if no check of the loop can fail, it is as it
    /// was `before` the loop. A driver does not work that out, and would keep all the details.
    pub fn restate(&self, builder: &mut Builder, before: Id, cannot_fail: Id) {
        let (carried, may_fail) = (self.has_panicked(builder), builder.not(cannot_fail));
        let raised = builder.binary(Op::LogicalAnd, may_fail, carried);
        let flag = builder.binary(Op::LogicalOr, before, raised);
        builder.store(&Pointer::local(self.flag), flag);
    }

    /// For a place that only threads which have not panicked reach.
    pub fn clear(&self, builder: &mut Builder) {
        set(builder, self.flag, false);
        set(builder, self.fresh, false);
    }
}
