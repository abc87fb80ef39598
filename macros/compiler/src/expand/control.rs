//! The pass that deals with control: panics, printing, endless loops, barriers and the launch.
//!
//! A thread that panics returns if nobody will wait for it, or if its whole workgroup does too.
//! Otherwise it sets a flag and runs on to meet the others, writing nothing. Either way it first
//! runs on to its next visible effect, as [`super::panics`] describes.

use super::arguments::Arguments;
use super::broadcast::Slots;
use super::panics::{Panics, Sink, Untested};
use super::plan::{Effect, Plan, StatementId};
use super::status::Status;
use super::{Form, Reported, Sites, fences};
use crate::interface::Interface;
use crate::ir::rewrite::{Copier, Rewrite};
use crate::ir::{Builder, Id, Marker, Pointer, Role, Shader, Subroutine, walk};
use laneguard_interface::Safeguard;
use naga::{
    Barrier, BinaryOperator as Op, Block, BuiltIn, FastHashMap, FastHashSet, FastIndexSet, Literal,
    Span, Statement,
};
use std::ops::Range;

pub struct Control<'a> {
    pub copier: Copier<'a>,
    sites: &'a mut dyn Sites,
    /// `None` in a kernel.
    subroutine: Option<&'a Subroutine>,
    pub plan: Plan,
    fences: FastHashMap<StatementId, Barrier>,
    /// `None` in a portable shader, as is `panics`.
    arguments: Option<Arguments>,
    pub panics: Option<Panics>,
    /// The span of each safeguard's checks, by its number.
    safeguards: FastIndexSet<Option<Range<usize>>>,
    /// For each advance of an open loop, the flag that says it has wrapped or stood still.
    pub stalls: FastHashMap<Id, Pointer>,
    /// The checks that a test before the open loop has settled.
    pub hoisted: FastHashSet<StatementId>,
    slots: Option<Slots>,
    /// All slots' values, while the loads of one broadcast are being copied.
    broadcast: Option<Id>,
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
    builder.notes.fuses = form == Form::Executable;
    let (plan, arguments) = match form {
        Form::Portable => (Plan::default(), None),
        Form::Executable => (Plan::of(checked), Some(Arguments::declare(builder, interface))),
    };
    let slots = Slots::declare(builder, checked, plan.needs_flag);
    let announcement = slots.as_ref().filter(|_| plan.needs_flag).map(Slots::announcement);
    let panics = arguments.as_ref().map(|arguments| {
        Panics::declare(builder, Sink::Status(Status::new(interface, arguments)), 0, announcement)
    });
    let mut control = Control { arguments, slots, ..Control::new(copier, sites, plan, panics) };
    control.copy_block(&checked.function().body);
    control.with_panics(Panics::stop);
    let shader = control.finish();
    (
        shader,
        matches!(control.panics, Some(Panics { sink: Sink::Status(status), .. }) if status.is_used()),
    )
}

pub fn expand_subroutine(subroutine: &Subroutine, sites: &mut dyn Sites, form: Form) -> Shader {
    let (shader, mut copier) = (&subroutine.shader, Copier::new(&subroutine.shader));
    let builder = &mut copier.builder;
    builder.notes.fuses = form == Form::Executable;
    let panics = (form == Form::Executable && subroutine.panic_words > 0).then(|| {
        let zeros = subroutine.results.iter().map(|&scalar| builder.number(scalar, 0)).collect();
        Panics::declare(
            builder,
            Sink::Caller(subroutine.name.clone(), zeros),
            subroutine.panic_words,
            None,
        )
    });
    let plan = if panics.is_some() { Plan::of(shader) } else { Plan::default() };
    let mut control =
        Control { subroutine: Some(subroutine), ..Control::new(copier, sites, plan, panics) };
    control.copy_block(&shader.function().body);
    control.finish()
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

    fn expression(&mut self, old: Id) -> Id {
        let new = self.copy_expression(old);
        if let Some(stalled) = self.stalls.get(&old).cloned() {
            self.watch_advance(old, &stalled);
        }
        if !self.plan.overflows.contains(&old) {
            return new;
        }
        let fits = self.builder().not(new);
        self.unless_proved(fits)
    }

    fn statement(&mut self, statement: &'a Statement) {
        let (role, decision) = (walk::role(statement), self.plan.decision(statement));
        let is_simple = matches!(role, Role::Call | Role::Write(_) | Role::Collective);
        match decision.effect {
            Effect::Private => {}
            Effect::Check if is_simple => {}
            Effect::Check => self.with_panics(Panics::carry),
            Effect::Visible if !decision.is_awaited => self.with_panics(Panics::stop),
            Effect::Visible => self.with_panics(Panics::stop_together),
        }
        if !self.builder().is_reachable() {
            return;
        }
        if let Statement::WorkGroupUniformLoad { pointer, result } = *statement {
            return self.receive(pointer, result);
        } else if let (Some(own), &Statement::Return { value: Some(value) }) =
            (self.subroutine, statement)
        {
            let (value, builder) = (self.value(value), self.builder());
            let (mut outputs, none) = (builder.unbundle(value, own.results.len()), builder.u32(0));
            outputs.extend(std::iter::repeat_n(none, own.panic_words));
            return builder.give(&own.name, outputs);
        } else if matches!(statement, Statement::Return { .. } | Statement::ControlBarrier(_)) {
            self.with_panics(Panics::record);
        } else if decision.effect == Effect::Visible && !is_simple {
            self.with_panics(Panics::carry);
        }
        self.broadcast = None;
        match role {
            Role::Collective if matches!(statement, Statement::ControlBarrier(_)) => {
                if let Some(&flags) = self.fences.get(&StatementId::of(statement)) {
                    self.builder().push(Statement::ControlBarrier(flags));
                }
            }
            Role::Call if let Some(result) = walk::result(statement) => match decision.effect {
                Effect::Visible => self.unless_panicked_gives(statement, result),
                Effect::Private | Effect::Check => self.copy_statement(statement),
            },
            Role::Call => {
                match self.copier.old.as_marker(statement).filter(|_| self.panics.is_some()) {
                    Some((Marker::Check, arguments)) => {
                        let (holds, words) = (self.value(arguments[0]), &arguments[1..]);
                        if self.builder().truth(holds) == Some(false) && !decision.is_awaited {
                            let fails = self.builder().bool(true);
                            self.note(fails, Reported::Marker, words, false);
                            return self.with_panics(Panics::stop);
                        }
                        let fails = self.fails(statement, arguments[0]);
                        self.note(
                            fails,
                            Reported::Marker,
                            words,
                            decision.is_awaited && !decision.may_set_flag,
                        );
                    }
                    Some((Marker::Print, words)) => self.unless_panicked(|this| this.print(words)),
                    Some((Marker::Watch, words)) => self.unless_panicked(|this| {
                        let mut words = Vec::from_iter(words.iter().map(|&word| this.value(word)));
                        words.extend(this.arguments.as_ref().map(|it| it.global_index));
                        this.builder().mark(Marker::Watch, words);
                    }),
                    Some((Marker::ScanSlots, _)) | None => {}
                }
            }
            Role::Loop(body) => self.repetition(statement, body),
            Role::Write(_) if decision.effect == Effect::Visible => match walk::result(statement) {
                Some(result) => self.unless_panicked_gives(statement, result),
                None => self.unless_panicked(|this| this.copy_statement(statement)),
            },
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

    /// Checks from before the block are still untested only if it has none, and no visible effect.
    fn block(&mut self, block: &'a Block) {
        let outer = self.panics.as_mut().map(|panics| std::mem::take(&mut panics.untested));
        self.copy_block(block);
        self.with_panics(Panics::carry);
        if let Some((panics, outer)) = self.panics.as_mut().zip(outer) {
            panics.untested = outer;
        }
    }
}

impl<'a> Control<'a> {
    fn new(
        copier: Copier<'a>,
        sites: &'a mut dyn Sites,
        plan: Plan,
        panics: Option<Panics>,
    ) -> Self {
        let (subroutine, arguments, safeguards, stalls, hoisted, slots, broadcast) =
            Default::default();
        let fences = fences::needed(copier.old);
        Self {
            copier,
            sites,
            subroutine,
            plan,
            fences,
            arguments,
            panics,
            safeguards,
            stalls,
            hoisted,
            slots,
            broadcast,
        }
    }

    pub fn with_panics(&mut self, act: impl FnOnce(&mut Panics, &mut Builder)) {
        match &mut self.panics {
            Some(panics) if self.copier.builder.is_reachable() => {
                act(panics, &mut self.copier.builder)
            }
            Some(panics) => panics.untested.clear(),
            None => {}
        }
    }

    pub fn panicked(&mut self) -> Id {
        match &self.panics {
            Some(panics) => panics.has_panicked(&mut self.copier.builder),
            None => self.builder().bool(false),
        }
    }

    /// Whether the launch has proved the checks from this place. It knows nothing of subroutines.
    pub fn proved_at(&mut self, span: Span) -> Id {
        if self.subroutine.is_some() || self.copier.old.notes.relays.contains(&span.to_range()) {
            return self.builder().bool(false);
        }
        let number = self.safeguards.insert_full(span.to_range()).0 % Safeguard::EACH as usize;
        self.builder().proved(number)
    }

    /// `!holds`, in a form that is simply false in a launch that proves it so.
    pub fn unless_proved(&mut self, mut holds: Id) -> Id {
        if self.builder().truth(holds) != Some(true) {
            let proved = self.proved_at(self.copier.builder.span);
            holds = self.builder().binary(Op::LogicalOr, proved, holds);
        }
        self.builder().not(holds)
    }

    /// Whether a check with this old condition fails.
    pub fn fails(&mut self, check: &Statement, condition: Id) -> Id {
        if self.hoisted.contains(&StatementId::of(check)) {
            return self.builder().bool(false);
        }
        let holds = self.value(condition);
        self.unless_proved(holds)
    }

    pub fn unless(&mut self, condition: Id, build: impl FnOnce(&mut Self)) {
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

    /// Adds to the untested checks. `words` are old values.
    pub fn note(&mut self, fails: Id, kind: Reported, words: &[Id], is_uniform: bool) {
        if self.builder().truth(fails) != Some(false) {
            let (span, mut details) = (self.copier.builder.span, Vec::new());
            if kind == Reported::EndlessLoop
                || !self.copier.old.notes.relays.contains(&span.to_range())
            {
                let site = self.sites.report(span, kind);
                details.push(self.builder().u32(site + 1));
            }
            details.extend(words.iter().map(|&word| self.value(word)));
            self.with_panics(|panics, _| {
                panics.untested.push(Untested { fails, details, is_uniform })
            });
        }
    }

    fn print(&mut self, words: &[Id]) {
        let words: Vec<Id> = words.iter().map(|&word| self.value(word)).collect();
        let site = self.sites.report(self.copier.builder.span, Reported::Marker);
        self.with_panics(|panics, builder| {
            if let Sink::Status(status) = &mut panics.sink {
                status.print(builder, site, &words);
            }
        });
    }

    /// An atomic or a call that is skipped gives zero, and a compare-exchange that is skipped fails.
    fn unless_panicked_gives(&mut self, statement: &'a Statement, result: Id) {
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

    /// One scalar of a broadcast. The first also sends the workgroup home if a thread has panicked,
    /// since the value may then be wrong, and may be what a loop is waiting for.
    fn receive(&mut self, pointer: Id, result: Id) {
        self.with_panics(Panics::record);
        let (pointer, panicked) = (self.pointer(pointer), self.panicked());
        let (Some(slots), builder) = (&self.slots, &mut self.copier.builder) else { return };
        let all = *self.broadcast.get_or_insert_with(|| slots.load_all(builder));
        if let Some(panics) = self.panics.as_ref().filter(|_| self.plan.needs_flag)
            && builder.as_literal(panicked) != Some(Literal::Bool(false))
        {
            let any = slots.has_panic(builder, all);
            builder.jump_if(any, Statement::Return { value: None });
            panics.clear(builder);
        }
        let value = self.builder().follow(all, &pointer.path);
        self.copier.define(result, value);
    }
}
