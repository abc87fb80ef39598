//! Stores that a [trial](super::lookahead) holds back until it knows that no check has failed.

use crate::ir::{Builder, Id, Local, Pointer, Root, Step};
use naga::{BinaryOperator as Op, Span};

/// A step of a pointer, in a form that outlives the block that computed it.
#[derive(Clone, Copy)]
enum KeptStep {
    Member(u32),
    Element(Local),
}

pub struct Deferred {
    /// Whether the thread came to the store.
    is_due: Local,
    root: Root,
    path: Vec<KeptStep>,
    value: Local,
    span: Span,
}

impl Deferred {
    /// `is_due` must have been false since before any branch around the store.
    pub fn new(builder: &mut Builder, is_due: Local, pointer: &Pointer, value: Id) -> Self {
        let yes = builder.bool(true);
        builder.store(&Pointer::local(is_due), yes);
        let keep = |step: &Step| match *step {
            Step::Member(index) => KeptStep::Member(index),
            Step::Element(index) => KeptStep::Element(builder.variable("target", index)),
        };
        let path = pointer.path.iter().map(keep).collect();
        let value = builder.variable("unstored", value);
        Self { is_due, root: pointer.root, path, value, span: builder.span }
    }

    fn pointer(&self, builder: &mut Builder) -> Pointer {
        let step = |step: &KeptStep| match *step {
            KeptStep::Member(index) => Step::Member(index),
            KeptStep::Element(index) => Step::Element(builder.load(&Pointer::local(index))),
        };
        Pointer { root: self.root, path: self.path.iter().map(step).collect() }
    }

    /// Whether a load here would miss what this stores.
    pub fn is_missed_by(&self, builder: &mut Builder, load: &Pointer) -> Id {
        if load.root != self.root {
            return builder.bool(false);
        }
        let (is_due, own) = (builder.load(&Pointer::local(self.is_due)), self.pointer(builder));
        own.path.iter().zip(&load.path).fold(is_due, |all, (&own, &other)| {
            let (own, other) = (builder.index_of(own), builder.index_of(other));
            let is_same = builder.binary(Op::Equal, own, other);
            builder.binary(Op::LogicalAnd, all, is_same)
        })
    }

    pub fn commit(&self, builder: &mut Builder) {
        builder.span = self.span;
        let is_due = builder.load(&Pointer::local(self.is_due));
        builder.when(is_due, |builder| {
            let (pointer, value) =
                (self.pointer(builder), builder.load(&Pointer::local(self.value)));
            builder.store(&pointer, value);
        });
    }
}
