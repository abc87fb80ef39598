//! Runs a loop several iterations at a time, with one test for all their checks.
//!
//! A test in each iteration would keep the device from overlapping the loads of one with those of
//! the next, and so would a store. So a second loop is put before the first. It works on copies of
//! the locals and holds its stores back, and keeps its results only if no check failed. Otherwise,
//! and when too few iterations are left, it hands over to the original loop, which then panics or
//! ends exactly as it would have.

use super::control::Control;
use super::deferral::Deferred;
use super::plan::{Effect, Plan, StatementId};
use crate::ir::rewrite::{Copier, Rewrite};
use crate::ir::{Assigned, Id, Local, Marker, Pointer, Role, Root, Shader, Source, size_of, walk};
use naga::{
    AddressSpace, BinaryOperator as Op, Block, BuiltIn, FastHashMap, FastHashSet, Statement,
};

/// The iterations that are run at a time.
const GROUP: usize = 4;

/// A longer body has enough to do between its tests.
const STATEMENT_LIMIT: usize = 100;

/// The most bytes of one local that are copied.
const LOCAL_LIMIT: u32 = 64;

/// A loop whose end can be seen coming, as no exit depends on what the body reads from memory.
pub struct Lookahead<'a> {
    body: &'a Block,
    stored: Vec<Local>,
    /// The stores to memory that other threads see.
    visible: Vec<StatementId>,
    /// The statements that decide the exits, the exits among them.
    steering: Vec<&'a Statement>,
}

/// The condition of `if condition { ..; break }`, or of the same with a `return`.
fn as_exit(statement: &Statement) -> Option<Id> {
    let Role::Branch(condition, accept, reject) = walk::role(statement) else { return None };
    let leaves = matches!(accept.last(), Some(Statement::Break | Statement::Return { .. }));
    (leaves && reject.is_empty() && !walk::continues(accept)).then_some(condition)
}

/// Whether a statement can be run on trial. A `Continue` can, unless an inner block is in its way.
fn is_quiet(plan: &Plan, statement: &Statement) -> bool {
    match walk::role(statement) {
        Role::Branch(_, accept, reject) => {
            accept.iter().chain(reject).all(|inner| is_quiet(plan, inner))
        }
        _ => {
            matches!(statement, Statement::Continue | Statement::Store { .. })
                || plan.decision(statement).effect != Effect::Visible
        }
    }
}

impl<'a> Lookahead<'a> {
    /// The loop must be proved to end.
    pub fn of(shader: &Shader, plan: &Plan, body: &'a Block) -> Option<Self> {
        let (function, mut size) = (shader.function(), 0);
        walk::statements(body, &mut |_| size += 1);
        if size > STATEMENT_LIMIT
            || !body.iter().all(|it| as_exit(it).is_some() || is_quiet(plan, it))
        {
            return None;
        }
        let stored: Vec<Local> = walk::stored_locals(function, body).into_keys().collect();
        let is_small = |&local: &Local| {
            size_of(&shader.module, function.local_variables[local].ty) <= LOCAL_LIMIT
        };
        let steering = stored.iter().all(is_small).then(|| steering(shader, body))??;
        let mut visible = Vec::new();
        for outer in body.iter().filter(|it| as_exit(it).is_none()) {
            walk::statements(std::slice::from_ref(outer), &mut |statement| {
                let is_store = matches!(statement, Statement::Store { .. });
                if is_store && plan.decision(statement).effect == Effect::Visible {
                    visible.push(StatementId::of(statement));
                }
            });
        }
        Some(Self { body, stored, visible, steering })
    }

    /// Whether it is worth having even with no checks. NVIDIA's driver puts a branch around each
    /// store to a buffer, and so unrolls no loop that has one.
    pub fn overlaps_stores(&self, shader: &Shader) -> bool {
        let function = shader.function();
        let has_buffer_access = |is_store: bool| {
            walk::any(self.body, |statement| {
                let root =
                    walk::accessed(function, statement).and_then(|it| walk::root(function, it));
                matches!(statement, Statement::Store { .. }) == is_store
                    && matches!(root, Some(Root::Global(global))
                        if matches!(shader.module.global_variables[global].space, AddressSpace::Storage { .. }))
            })
        };
        has_buffer_access(true) && has_buffer_access(false)
    }

    /// Builds the second loop.
    pub fn build(&self, control: &mut Control<'a>) {
        let assigned = control.copier().assigned(self.body);
        let nest = control.builder().begin_loop(Assigned::Only(&assigned));
        let real: Vec<Local> = self.stored.iter().map(|&old| control.copier().local(old)).collect();

        self.copy_locals(control, &real);
        let mut ends = control.panicked();
        for &statement in std::iter::repeat_n(&self.steering, GROUP).flatten() {
            match as_exit(statement).map(|condition| control.value(condition)) {
                Some(leaves) => ends = control.builder().binary(Op::LogicalOr, ends, leaves),
                None => control.copy_statement(statement),
            }
        }
        control.builder().jump_if(ends, Statement::Break);

        let (copies, no) = (self.copy_locals(control, &real), control.builder().bool(false));
        let failed = Pointer::local(control.builder().variable("failed", no));
        let mut trial =
            Trial { control, failed, flags: FastHashMap::default(), deferred: Vec::new() };
        for _ in 0..GROUP {
            let builder = trial.control.builder();
            trial.flags =
                self.visible.iter().map(|&it| (it, builder.variable("is_due", no))).collect();
            let nest = trial.builder().begin_block();
            trial.block(self.body);
            trial.builder().end_block(nest);
        }
        let Trial { failed, deferred, .. } = trial;
        let copier = control.copier();
        let failed = copier.builder.load(&failed);
        copier.builder.jump_if(failed, Statement::Break);
        deferred.iter().for_each(|store| store.commit(&mut copier.builder));
        for ((&old, &real), copy) in self.stored.iter().zip(&real).zip(copies) {
            let value = copier.builder.load(&Pointer::local(copy));
            copier.builder.store(&Pointer::local(real), value);
            copier.rebind(old, real);
        }
        copier.builder.end_loop(nest);
    }

    /// Has the body use new locals, which start out as the real ones are.
    fn copy_locals(&self, control: &mut Control<'a>, real: &[Local]) -> Vec<Local> {
        let copier = control.copier();
        let copy = |(&old, &real): (&Local, &Local)| {
            let value = copier.builder.load(&Pointer::local(real));
            let name = copier.old.function().local_variables[old].name.as_deref();
            let copy = copier.builder.variable(name.unwrap_or("temporary"), value);
            copier.rebind(old, copy);
            copy
        };
        self.stored.iter().zip(real).map(copy).collect()
    }
}

/// The statements that depend on no memory but the arguments. `None` unless all exits are among them.
fn steering<'a>(shader: &Shader, body: &'a Block) -> Option<Vec<&'a Statement>> {
    let (function, arguments) = (shader.function(), shader.notes.arguments.map(Root::Global));
    let mut unforeseen_locals = FastHashSet::default();
    loop {
        let (count, mut may_be_skipped) = (unforeseen_locals.len(), false);
        let (mut unforeseen, mut steering) = (FastHashSet::default(), Vec::new());
        for statement in body {
            let mut steers = true;
            match walk::role(statement) {
                Role::Evaluate(id) => {
                    let expression = &function.expressions[id];
                    walk::operands(expression, |operand| steers &= !unforeseen.contains(&operand));
                    if let Source::Memory(pointer) = walk::source(expression) {
                        let local = walk::as_local(function, pointer);
                        steers &= local.is_some_and(|local| !unforeseen_locals.contains(&local))
                            || walk::root(function, pointer) == arguments;
                    }
                    unforeseen.extend((!steers).then_some(id));
                }
                _ if let Some(condition) = as_exit(statement) => {
                    (!unforeseen.contains(&condition)).then_some(())?
                }
                role => {
                    unforeseen.extend(walk::result(statement));
                    let stored = walk::stored_locals(function, std::slice::from_ref(statement));
                    let is_foreseen =
                        |value: &Option<Id>| value.is_some_and(|it| !unforeseen.contains(&it));
                    steers = matches!(role, Role::Write(_))
                        && !stored.is_empty()
                        && !may_be_skipped
                        && stored.values().all(is_foreseen);
                    unforeseen_locals.extend(stored.into_keys().filter(|_| !steers));
                    may_be_skipped |= walk::continues(std::slice::from_ref(statement));
                }
            }
            steering.extend(steers.then_some(statement));
        }
        if unforeseen_locals.len() == count {
            return Some(steering);
        }
    }
}

/// Copies one iteration that is known not to exit, and only notes whether a check fails.
struct Trial<'c, 'a> {
    control: &'c mut Control<'a>,
    failed: Pointer,
    /// For each visible store, whether this iteration has come to it.
    flags: FastHashMap<StatementId, Local>,
    deferred: Vec<Deferred>,
}

impl<'a> Rewrite<'a> for Trial<'_, 'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        self.control.copier()
    }

    fn built_in(&mut self, built_in: BuiltIn, axis: Option<u32>) -> Id {
        self.control.built_in(built_in, axis)
    }

    fn relocate(&mut self, pointer: &mut Pointer) {
        self.control.relocate(pointer);
    }

    fn expression(&mut self, old: Id) -> Id {
        if let Source::Memory(address) =
            walk::source(&self.copier().old.function().expressions[old])
        {
            let (pointer, builder) = (self.control.pointer(address), self.control.builder());
            for store in &self.deferred {
                let is_stale = store.is_missed_by(builder, &pointer);
                builder.raise(&self.failed, is_stale);
            }
        }
        self.control.expression(old)
    }

    fn statement(&mut self, statement: &'a Statement) {
        match self.copier().old.as_marker(statement) {
            Some((Marker::Check, arguments)) => {
                let fails = self.control.fails(statement, arguments[0]);
                self.control.builder().raise(&self.failed, fails);
            }
            Some(_) => {}
            None if as_exit(statement).is_some() => {}
            None if matches!(statement, Statement::Continue) => {
                self.builder().push(Statement::Break)
            }
            None if let Statement::Store { pointer, value } = *statement
                && let Some(&flag) = self.flags.get(&StatementId::of(statement)) =>
            {
                let (pointer, value) = (self.pointer(pointer), self.value(value));
                self.deferred.push(Deferred::new(self.control.builder(), flag, &pointer, value));
            }
            None => self.copy_statement(statement),
        }
    }
}
