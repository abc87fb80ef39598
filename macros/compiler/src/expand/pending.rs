//! A panic that a thread carries in locals while it runs on to meet the others.
//!
//! Noting one takes no branch, so the device can still overlap the loads on both sides of a check.
//! It is recorded before the next barrier, and so before any panic that it causes in another thread.

use crate::ir::{Builder, Id, Local, Pointer};
use naga::{BinaryOperator as Op, Literal};

/// How many of a site's words are carried: enough for an index and a length.
pub const WORDS: usize = 2;

#[derive(Clone, Copy)]
pub struct Pending {
    flag: Local,
    /// Whether a check has been passed since the last recording. Only the builder's knowledge of
    /// it is used, so it leaves no trace in the shader.
    fresh: Local,
    /// The first panic's site and words.
    details: [Local; 1 + WORDS],
}

fn set(builder: &mut Builder, local: Local, value: bool) {
    let value = builder.bool(value);
    builder.store(&Pointer::local(local), value);
}

impl Pending {
    pub fn declare(builder: &mut Builder) -> Self {
        let (no, zero) = (builder.bool(false), builder.u32(0));
        let [flag, fresh] = ["panicked", "fresh"].map(|name| builder.variable(name, no));
        let details =
            ["panic_site", "panic_word", "panic_word"].map(|name| builder.variable(name, zero));
        Self { flag, fresh, details }
    }

    pub fn locals(self) -> impl Iterator<Item = Local> {
        [self.flag, self.fresh].into_iter().chain(self.details)
    }

    pub fn has_panicked(self, builder: &mut Builder) -> Id {
        builder.load(&Pointer::local(self.flag))
    }

    /// Whether `fails` is the thread's first panic.
    pub fn is_first(self, builder: &mut Builder, fails: Id) -> Id {
        let panicked = self.has_panicked(builder);
        let sound = builder.not(panicked);
        builder.binary(Op::LogicalAnd, fails, sound)
    }

    /// Until a thread panics, each check overwrites the details with its own.
    pub fn note(self, builder: &mut Builder, fails: Id, details: &[Id]) {
        let before = self.has_panicked(builder);
        for (local, &detail) in self.details.map(Pointer::local).iter().zip(details) {
            let old = builder.load(local);
            let kept = builder.select(before, old, detail);
            builder.store(local, kept);
        }
        let now = builder.binary(Op::LogicalOr, before, fails);
        builder.store(&Pointer::local(self.flag), now);
        set(builder, self.fresh, true);
    }

    /// Calls `record` with the details, in a thread that may have an unrecorded panic.
    pub fn flush(self, builder: &mut Builder, record: impl FnOnce(&mut Builder, &[Id])) {
        let fresh = builder.load(&Pointer::local(self.fresh));
        if builder.as_literal(fresh) != Some(Literal::Bool(false)) {
            let panicked = self.has_panicked(builder);
            builder.when(panicked, |builder| {
                let details = self.details.map(|local| builder.load(&Pointer::local(local)));
                record(builder, &details);
            });
            set(builder, self.fresh, false);
        }
    }

    /// For a place that only threads which have not panicked reach.
    pub fn clear(self, builder: &mut Builder) {
        set(builder, self.flag, false);
    }
}
