//! What the builder knows at the point where it is building.

use super::ranges::{Ground, Ranges, Values};
use super::scoped::Scoped;
use super::{Builder, Id, Interval, Local, walk};
use naga::Expression;
use std::hash::{Hash, Hasher};

/// What a local variable holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    Unknown,
    /// Nothing will read it before it is stored, so any value will do.
    Unset,
    Value(Id),
}

/// An expression as the key of a map. It is never a literal, so no NaN makes it differ from itself.
#[derive(Clone, PartialEq)]
pub(super) struct Computation(pub Expression);

impl Eq for Computation {}

impl Hash for Computation {
    fn hash<H: Hasher>(&self, state: &mut H) {
        walk::operands(&self.0, |operand| state.write_usize(operand.index()));
        if let Expression::AccessIndex { index, .. } = self.0 {
            state.write_u32(index);
        }
    }
}

#[derive(Default)]
pub(super) struct Facts {
    pub ranges: Ranges,
    /// The values in scope that need not be computed again.
    pub available: Scoped<Computation, Id>,
    /// Each with the era in which it was learnt.
    contents: Scoped<Local, (Content, u32)>,
    /// How many open loops may store any local. Contents from an earlier era may have been
    /// overwritten by an earlier iteration.
    pub era: u32,
}

/// A time that the facts can go back to.
pub(super) struct Checkpoint {
    conditions: usize,
    orderings: usize,
    narrowed: usize,
    available: usize,
    contents: usize,
    era: u32,
}

impl Facts {
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            conditions: self.ranges.conditions.now(),
            orderings: self.ranges.orderings.now(),
            narrowed: self.ranges.narrowed.now(),
            available: self.available.now(),
            contents: self.contents.now(),
            era: self.era,
        }
    }

    pub fn rewind(&mut self, to: Checkpoint) {
        self.ranges.conditions.rewind(to.conditions);
        self.ranges.orderings.rewind(to.orderings);
        self.ranges.narrowed.rewind(to.narrowed);
        self.available.rewind(to.available);
        self.contents.rewind(to.contents);
        self.era = to.era;
    }

    pub fn content(&self, local: Local) -> Content {
        let current = self.contents.get(&local).filter(|&(_, era)| era >= self.era);
        current.map_or(Content::Unknown, |(content, _)| content)
    }

    pub fn set_content(&mut self, local: Local, content: Content) {
        self.contents.set(local, (content, self.era));
    }
}

impl Builder {
    pub(super) fn values(&self) -> Values<'_> {
        Values { expressions: &self.body.function.expressions, infos: &self.body.values }
    }

    /// The range of a value here, if it is a 32-bit integer.
    pub fn interval(&self, id: Id) -> Option<Interval> {
        self.body.facts.ranges.interval(self.values(), id)
    }

    /// The value of a condition here, if it is known.
    pub fn truth(&self, condition: Id) -> Option<bool> {
        self.body.facts.ranges.truth(self.values(), condition)
    }

    /// Takes a condition as settled for the rest of the block.
    pub(super) fn assume(&mut self, condition: Id, truth: bool, ground: Ground) {
        let body = &mut self.body;
        let values = Values { expressions: &body.function.expressions, infos: &body.values };
        body.facts.ranges.assume(values, condition, truth, ground);
    }
}
