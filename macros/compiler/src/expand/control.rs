//! The pass that deals with control: panics, printing, endless loops, barriers and the launch.
//!
//! A thread that panics returns if nobody will wait for it, or if its whole workgroup does too.
//! Otherwise it sets a flag and runs on to meet the others, writing nothing.

use super::arguments::Arguments;
use super::broadcast::Slots;
use super::pending::{self, Pending};
use super::plan::{Decision, Plan, StatementId};
use super::status::{Entry, Status};
use super::{Form, Reported, Sites, fences};
use crate::interface::Interface;
use crate::ir::rewrite::{Copier, Rewrite};
use crate::ir::{Assigned, Builder, Id, Marker, Pointer, Role, Root, Shader, walk};
use naga::{Barrier, BinaryOperator as Op, Block, BuiltIn, FastHashMap, Literal, Statement};

const RETURN: Statement = Statement::Return { value: None };

struct Control<'a> {
    copier: Copier<'a>,
    sites: &'a mut dyn Sites,
    plan: Plan,
    fences: FastHashMap<StatementId, Barrier>,
    /// `None` in a portable shader.
    arguments: Option<Arguments>,
    status: Status,
    slots: Option<Slots>,
    /// All slots' values, while the loads of one broadcast are being copied.
    broadcast: Option<Id>,
    pending: Option<Pending>,
}

/// Also says whether the new shader uses the status buffer.
pub fn expand(
    checked: &Shader,
    interface: &Interface,
    sites: &mut dyn Sites,
    form: Form,
) -> (Shader, bool) {
    let mut copier = Copier::new(checked);
    let builder = &mut copier.builder;
    let (plan, arguments) = match form {
        Form::Portable => (Plan::default(), None),
        Form::Executable => (Plan::of(checked), Some(Arguments::declare(builder, interface))),
    };
    let slots = Slots::declare(builder, checked, plan.needs_flag);
    let pending = plan.needs_flag.then(|| Pending::declare(builder));
    let (fences, status) = (fences::needed(checked), Status::new(interface));
    let mut control =
        Control { copier, sites, plan, fences, arguments, status, slots, broadcast: None, pending };
    control.copy_body();
    control.flush();
    (control.finish(), control.status.is_used())
}

impl<'a> Rewrite<'a> for Control<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn built_in(&mut self, built_in: BuiltIn, axis: Option<u32>) -> Id {
        match &self.arguments {
            Some(arguments) => arguments.unfolded(&mut self.copier.builder, built_in, axis),
            None => self.builder().built_in(built_in, axis),
        }
    }

    fn relocate(&mut self, pointer: &mut Pointer) {
        if let Some(arguments) = &self.arguments {
            arguments.shift(&mut self.copier.builder, pointer);
        }
        if let Some(slots) = &self.slots {
            slots.redirect(pointer);
        }
    }

    fn statement(&mut self, statement: &'a Statement) {
        if let Statement::WorkGroupUniformLoad { pointer, result } = *statement {
            return self.receive(pointer, result);
        }
        self.broadcast = None;
        let decision = self.plan.decision(statement);
        if !decision.is_awaited {
            self.flush();
            self.jump_if_panicked(RETURN);
            if !self.builder().is_reachable() {
                return;
            }
        }
        let old = self.copier.old;
        if matches!(statement, Statement::Return { .. } | Statement::ControlBarrier(_)) {
            self.flush();
        }
        match walk::role(statement) {
            Role::Collective if matches!(statement, Statement::ControlBarrier(_)) => {
                if let Some(&flags) = self.fences.get(&StatementId::of(statement)) {
                    self.builder().push(Statement::ControlBarrier(flags));
                }
            }
            Role::Call => match old.as_marker(statement).filter(|_| self.arguments.is_some()) {
                Some((Marker::Check, arguments)) => {
                    let holds = self.value(arguments[0]);
                    self.require(holds, Reported::Marker, &arguments[1..], decision.may_set_flag);
                }
                Some((Marker::Print, words)) => self.unless_panicked(|this| this.print(words)),
                Some((Marker::ScanSlots | Marker::DisjointRange, _)) | None => {}
            },
            Role::Loop(body) => self.repeat(body, decision),
            Role::Write(pointer)
                if let Some(Root::Global(_)) = walk::root(old.function(), pointer) =>
            {
                match walk::result(statement) {
                    Some(result) => self.atomic(statement, result),
                    None => self.unless_panicked(|this| this.copy_statement(statement)),
                }
            }
            Role::Evaluate(_)
            | Role::Branch(..)
            | Role::Breakable(_)
            | Role::Jump
            | Role::Write(_)
            | Role::Collective
            | Role::Foreign => self.copy_statement(statement),
        }
        self.broadcast = None;
    }
}

impl<'a> Control<'a> {
    fn panicked(&mut self) -> Id {
        match self.pending {
            Some(pending) => pending.has_panicked(self.builder()),
            None => self.builder().bool(false),
        }
    }

    /// Records the panic that this thread may be carrying.
    fn flush(&mut self) {
        let (Some(pending), Some(arguments)) = (self.pending, &self.arguments) else { return };
        pending.flush(&mut self.copier.builder, |builder, details| {
            record(builder, &mut self.status, arguments, details);
            if let Some(slots) = &self.slots {
                slots.announce_panic(builder);
            }
        });
    }

    fn jump_if_panicked(&mut self, jump: Statement) {
        if self.pending.is_some() {
            let panicked = self.panicked();
            self.builder().jump_if(panicked, jump);
        }
    }

    fn unless(&mut self, condition: Id, build: impl FnOnce(&mut Self)) {
        match self.builder().truth(condition) {
            Some(true) => {}
            Some(false) => build(self),
            None => {
                let opposite = self.builder().not(condition);
                let branch = self.builder().begin_if(opposite);
                build(self);
                self.builder().end_if(branch);
            }
        }
    }

    fn unless_panicked(&mut self, build: impl FnOnce(&mut Self)) {
        let panicked = self.panicked();
        self.unless(panicked, build);
    }

    /// Panics unless a condition holds. `words` are old values. With `runs_on`, a thread that fails
    /// sets its flag rather than return.
    fn require(&mut self, holds: Id, kind: Reported, words: &[Id], runs_on: bool) {
        if self.builder().truth(holds) == Some(true) {
            return;
        }
        let site = self.sites.report(self.copier.builder.span, kind);
        let mut details = vec![self.builder().u32(site + 1)];
        details.extend(words.iter().map(|&word| self.value(word)));
        let record_now = |this: &mut Self| {
            if let Some(arguments) = &this.arguments {
                record(&mut this.copier.builder, &mut this.status, arguments, &details);
            }
        };
        let Some(pending) = self.pending.filter(|_| runs_on) else {
            return self.unless(holds, |this| {
                this.flush();
                record_now(this);
                this.builder().push(RETURN);
            });
        };
        let fails = self.builder().not(holds);
        if words.len() > pending::WORDS {
            // The first to record wins, so recording a part of this again later does no harm.
            let first = pending.is_first(self.builder(), fails);
            let not_first = self.builder().not(first);
            self.unless(not_first, record_now);
        }
        pending.note(self.builder(), fails, &details);
    }

    fn print(&mut self, words: &[Id]) {
        let words: Vec<Id> = words.iter().map(|&word| self.value(word)).collect();
        let (Some(arguments), builder) = (&self.arguments, &mut self.copier.builder) else {
            return;
        };
        let site = self.sites.report(builder.span, Reported::Marker);
        let header = [arguments.record(builder), builder.u32(site)];
        self.status.write(builder, Entry::Text, header.into_iter().chain(words).collect());
    }

    /// An atomic that is skipped gives zero, and a compare-exchange that is skipped fails.
    fn atomic(&mut self, statement: &'a Statement, result: Id) {
        let panicked = self.panicked();
        if self.builder().truth(panicked) == Some(false) {
            return self.copy_statement(statement);
        }
        let ty = self.copier.old.types[result.index()];
        let builder = self.builder();
        // WGSL cannot name the type of a compare-exchange's result, so its parts are kept apart.
        let (zero, count) = (builder.zero(ty), builder.part_count(ty));
        let parts = |builder: &mut Builder, whole: Id| match count {
            Some(count) => (0..count).map(|part| builder.member(whole, part)).collect(),
            None => vec![whole],
        };
        let locals: Vec<Pointer> = (parts(builder, zero).into_iter())
            .map(|zero| Pointer::local(builder.variable("previous", zero)))
            .collect();
        self.unless(panicked, |this| {
            this.copy_statement(statement);
            let whole = this.value(result);
            let builder = this.builder();
            for (local, part) in locals.iter().zip(parts(builder, whole)) {
                builder.store(local, part);
            }
        });
        let builder = self.builder();
        let values: Vec<Id> = locals.iter().map(|local| builder.load(local)).collect();
        let whole = if count.is_some() { builder.compose(ty, values) } else { values[0] };
        self.copier.define(result, whole);
    }

    fn repeat(&mut self, body: &'a Block, decision: Decision) {
        let mut assigned = self.copier.assigned(body);
        if let Some(pending) = self.pending.filter(|_| decision.may_set_flag) {
            assigned.extend(pending.locals().map(|local| (local, None)));
        }
        let counter = decision.is_counted.then(|| {
            let zero = self.builder().u32(0);
            self.builder().variable("iterations", zero)
        });
        assigned.extend(counter.map(|counter| (counter, None)));

        let nest = self.builder().begin_loop(Assigned::Only(&assigned));
        if let Some(counter) = counter.map(Pointer::local) {
            let builder = self.builder();
            let before = builder.load(&counter);
            let count = builder.binary_with(Op::Add, before, 1);
            builder.store(&counter, count);
            let has_not_wrapped = builder.binary_with(Op::NotEqual, count, 0);
            self.require(has_not_wrapped, Reported::EndlessLoop, &[], decision.is_abandoned);
        }
        if decision.is_abandoned {
            self.jump_if_panicked(Statement::Break);
        }
        self.block(body);
        self.builder().end_loop(nest);
    }

    /// One scalar of a broadcast. The first also sends the workgroup home if a thread has panicked,
    /// since the value may then be wrong, and may be what a loop is waiting for.
    fn receive(&mut self, pointer: Id, result: Id) {
        self.flush();
        let (pointer, panicked) = (self.pointer(pointer), self.panicked());
        let (Some(slots), builder) = (&self.slots, &mut self.copier.builder) else { return };
        let all = *self.broadcast.get_or_insert_with(|| slots.load_all(builder));
        if let Some(pending) = self.pending
            && builder.as_literal(panicked) != Some(Literal::Bool(false))
        {
            let any = slots.has_panic(builder, all);
            builder.jump_if(any, RETURN);
            pending.clear(builder);
        }
        let value = self.builder().follow(all, &pointer.path);
        self.copier.define(result, value);
    }
}

/// `details` are a panic's site and its words.
fn record(builder: &mut Builder, status: &mut Status, arguments: &Arguments, details: &[Id]) {
    let header = [arguments.record(builder), details[0], arguments.global_index];
    status.write(builder, Entry::Panic, [&header, &details[1..]].concat());
}
