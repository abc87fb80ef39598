//! The facts that a launch's buffers must bear out, whichever engine checks them.

use std::ops::Range;
use std::sync::Arc;

use super::dispatch::{Binding, Dispatch, Late};
use crate::Error;
use crate::kernel::{BufferFact, Claim, Fact, Kernel};
use crate::layout::ParameterKind;
use crate::memory::Finding;

/// A fact about an argument that is not known to be true.
#[derive(Clone)]
pub(crate) struct Doubt {
    pub claim: Claim,
    pub name: &'static str,
    /// The argument's place in [`Dispatch::bindings`].
    pub binding: usize,
    /// Its integers within that binding. If its length is late, they are the most that it may have.
    pub entries: Range<u32>,
    /// The place of its length among the late numbers, if it is one of them.
    pub late: Option<usize>,
    /// The word of the argument block that holds its length.
    pub length_word: usize,
    pub finding: Arc<Finding>,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub index: u32,
    pub bits: u64,
}

/// The first entry that makes a fact false, and the one that it is less than or repeats.
pub(crate) struct Breach {
    pub wrong: Entry,
    pub earlier: Entry,
}

impl Doubt {
    pub(crate) fn value(&self, bits: u64) -> i128 {
        let unused = 64 - 8 * self.claim.size;
        if self.claim.signed {
            ((bits << unused).cast_signed() >> unused).into()
        } else {
            bits.into()
        }
    }

    pub(crate) fn is_too_wide(&self, bits: u64) -> bool {
        self.claim.narrowed && !(0..1 << 31).contains(&self.value(bits))
    }

    pub(crate) fn error(&self, kernel: &Kernel, Breach { wrong, earlier }: Breach) -> Error {
        let (name, index, value) = (self.name, wrong.index, self.value(wrong.bits));
        let message = match self.claim.fact {
            _ if self.is_too_wide(wrong.bits) => format!(
                "it takes the values of `{name}` for indices, which are from 0 to 2^31 - 1, but \
                 `{name}[{index}]` is {value}"
            ),
            Fact::Sorted => format!(
                "it is free of races only if `{name}` never falls, but `{name}[{index}]` is \
                 {value}, after {}",
                self.value(earlier.bits)
            ),
            Fact::Distinct { .. } => format!(
                "it is free of races only if `{name}` repeats no value, but `{name}[{index}]` is \
                 {value}, as `{name}[{}]` is",
                earlier.index
            ),
        };
        Error::FalseFact { kernel: kernel.name, parameter: name, index: index as usize, message }
    }
}

impl Dispatch<'_> {
    /// What must be checked before the kernel runs. Its late numbers must not be resolved yet.
    pub(crate) fn doubts(&self) -> impl Iterator<Item = Doubt> {
        self.plan.kernel.facts.iter().filter_map(|&fact| self.doubt(fact))
    }

    fn doubt(&self, BufferFact { binding: slot, claim }: BufferFact) -> Option<Doubt> {
        let length_word = self.plan.kernel.length_word(slot)?;
        let binding = slot as usize - 1;
        let Binding { name, allocation, offset, ref viewed, .. } = self.bindings[binding];
        if viewed.is_empty() {
            return None;
        }
        let is_own =
            |late: &Late| matches!(*late, Late::Length { word, .. } if word == length_word);
        let late = self.plan.late.iter().position(is_own);
        let finding =
            allocation.doubt(claim, viewed.clone(), late.map(|n| self.late_sources[n]))?;
        let entry = |byte: u64| ((byte - offset) / u64::from(claim.size)) as u32;
        let entries = entry(viewed.start)..entry(viewed.end);
        Some(Doubt { claim, name, binding, entries, late, length_word, finding })
    }

    /// The most elements that any of its buffers has.
    pub(crate) fn longest_buffer(&self) -> u64 {
        let lengths =
            self.plan.kernel.layout.parameters.iter().map(|parameter| match parameter.kind {
                ParameterKind::Buffer { length_offset, .. } => {
                    self.plan.arguments[length_offset as usize / 4]
                }
                _ => 0,
            });
        lengths.max().unwrap_or(0).into()
    }
}
