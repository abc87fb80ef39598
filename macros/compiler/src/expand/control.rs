//! The pass that deals with control: panics, printing, endless loops, barriers and the launch.
//!
//! A thread that panics returns if nobody will wait for it, or if its whole workgroup does too.
//! Otherwise it sets a flag and runs on to meet the others, writing nothing.

use super::arguments::Arguments;
use super::broadcast::Slots;
use super::plan::{At, Plan};
use super::status::{Entry, Status};
use super::{Form, Report, Sites, fences};
use crate::interface::Interface;
use crate::ir::rewrite::{Copier, Rewrite};
use crate::ir::{Assigned, Id, Local, Marker, Pointer, Root, Shader, walk};
use naga::{Barrier, BinaryOperator as Op, Block, BuiltIn, FastHashMap, Literal, Statement};

const RETURN: Statement = Statement::Return { value: None };

struct Control<'a> {
    copier: Copier<'a>,
    sites: &'a mut dyn Sites,
    plan: Plan,
    fences: FastHashMap<At, Barrier>,
    /// `None` in a portable shader.
    arguments: Option<Arguments>,
    status: Status,
    slots: Option<Slots>,
    /// All slots' values, while the loads of one broadcast are being copied.
    broadcast: Option<Id>,
    /// Whether this thread has panicked.
    flag: Option<Local>,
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
    let slots = Slots::declare(builder, checked, plan.needs_flag());
    let flag = plan.needs_flag().then(|| {
        let no = builder.bool(false);
        builder.variable("panicked", no)
    });
    let (fences, status) = (fences::needed(checked), Status::new(interface));
    let mut control =
        Control { copier, sites, plan, fences, arguments, status, slots, broadcast: None, flag };
    control.block(&checked.function().body);
    (control.copier.builder.finish(), control.status.is_used())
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
        if !self.plan.is_awaited(statement) {
            self.jump_if_panicked(RETURN);
            if !self.builder().is_reachable() {
                return;
            }
        }
        let old = self.copier.old;
        match statement {
            Statement::ControlBarrier(_) => {
                if let Some(&flags) = self.fences.get(&At::of(statement)) {
                    self.builder().push(Statement::ControlBarrier(flags));
                }
            }
            Statement::Call { .. } if self.arguments.is_none() => {}
            Statement::Call { function, arguments, .. } => match old.notes.markers.get(function) {
                Some(Marker::Check) => self.check(statement, arguments),
                Some(Marker::Print) => self.unless_panicked(|this| this.print(arguments)),
                _ => {}
            },
            Statement::Loop { body, .. } => self.repeat(statement, body),
            Statement::Store { pointer, .. }
                if matches!(walk::root(old.function(), *pointer), Some(Root::Local(_))) =>
            {
                self.copy_statement(statement);
            }
            Statement::Store { .. } | Statement::ImageStore { .. } => {
                self.unless_panicked(|this| this.copy_statement(statement));
            }
            &Statement::Atomic { result: Some(result), .. } => self.atomic(statement, result),
            _ => self.copy_statement(statement),
        }
        self.broadcast = None;
    }
}

impl<'a> Control<'a> {
    fn panicked(&mut self) -> Id {
        match self.flag {
            Some(flag) => self.builder().load(&Pointer::local(flag)),
            None => self.builder().bool(false),
        }
    }

    fn set_flag(&mut self, value: bool) {
        if let Some(flag) = self.flag {
            let value = self.builder().bool(value);
            self.builder().store(&Pointer::local(flag), value);
        }
    }

    fn jump_if_panicked(&mut self, jump: Statement) {
        if self.flag.is_some() {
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

    fn check(&mut self, statement: &Statement, arguments: &[Id]) {
        let holds = self.value(arguments[0]);
        let sets_flag = self.plan.may_set_flag(statement);
        self.unless(holds, |this| this.panic(Report::Marker, &arguments[1..], sets_flag));
    }

    fn panic(&mut self, kind: Report, words: &[Id], sets_flag: bool) {
        let words: Vec<Id> = words.iter().map(|&word| self.value(word)).collect();
        let (Some(arguments), builder) = (&self.arguments, &mut self.copier.builder) else {
            return;
        };
        let site = self.sites.report(builder.span, kind);
        let header = [arguments.record(builder), builder.u32(site + 1), arguments.global_index];
        self.status.write(builder, Entry::Panic, header.into_iter().chain(words).collect());
        if !sets_flag {
            return builder.push(RETURN);
        }
        if let Some(slots) = &self.slots {
            slots.announce_panic(builder);
        }
        self.set_flag(true);
    }

    fn print(&mut self, words: &[Id]) {
        let words: Vec<Id> = words.iter().map(|&word| self.value(word)).collect();
        let (Some(arguments), builder) = (&self.arguments, &mut self.copier.builder) else {
            return;
        };
        let site = self.sites.report(builder.span, Report::Marker);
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
        let parts = |builder: &mut crate::ir::Builder, whole: Id| match count {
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

    fn repeat(&mut self, statement: &Statement, body: &'a Block) {
        let mut assigned = self.copier.assigned(body);
        if self.plan.may_set_flag(statement) {
            assigned.extend(self.flag.map(|flag| (flag, None)));
        }
        let counter = self.plan.is_counted(statement).then(|| {
            let zero = self.builder().u32(0);
            self.builder().variable("iterations", zero)
        });
        assigned.extend(counter.map(|counter| (counter, None)));
        let abandoned = self.plan.is_abandoned(statement);

        let nest = self.builder().begin_loop(Assigned::Only(&assigned));
        if let Some(counter) = counter.map(Pointer::local) {
            let builder = self.builder();
            let before = builder.load(&counter);
            let count = builder.binary_with(Op::Add, before, 1);
            builder.store(&counter, count);
            let has_not_wrapped = builder.binary_with(Op::NotEqual, count, 0);
            self.unless(has_not_wrapped, |this| this.panic(Report::EndlessLoop, &[], abandoned));
        }
        if abandoned {
            self.jump_if_panicked(Statement::Break);
        }
        self.block(body);
        self.builder().end_loop(nest);
    }

    /// One scalar of a broadcast. The first also sends the workgroup home if a thread has panicked,
    /// since the value may then be wrong, and may be what a loop is waiting for.
    fn receive(&mut self, pointer: Id, result: Id) {
        let (pointer, panicked) = (self.pointer(pointer), self.panicked());
        let (Some(slots), builder) = (&self.slots, &mut self.copier.builder) else { return };
        let all = *self.broadcast.get_or_insert_with(|| slots.load_all(builder));
        if builder.as_literal(panicked) != Some(Literal::Bool(false)) {
            let any = slots.has_panic(builder, all);
            builder.jump_if(any, RETURN);
            self.set_flag(false);
        }
        let value = self.builder().follow(all, &pointer.path);
        self.copier.define(result, value);
    }
}
