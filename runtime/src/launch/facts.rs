//! The facts that a launch's buffers must bear out, whichever engine checks them.

use std::ops::Range;
use std::sync::Arc;

use super::dispatch::{Binding, Dispatch, Late};
use crate::Error;
use crate::kernel::{BufferFact, Fact, Kernel};
use crate::layout::ParameterKind;
use crate::memory::Finding;

/// A fact about an argument that is not known to be true.
pub(crate) struct Doubt {
    pub fact: Fact,
    name: &'static str,
    /// The argument's place in [`Dispatch::bindings`].
    pub binding: usize,
    /// Its words within that binding. If its length is late, they are the most that it may have.
    pub words: Range<u32>,
    /// The word of the argument block that holds its length in elements.
    pub length_word: usize,
    pub finding: Arc<Finding>,
}

/// The first word that makes a fact false.
pub(crate) struct Breach {
    pub index: u32,
    pub value: u32,
    pub previous: u32,
}

impl Doubt {
    /// The place of the argument's length among the late numbers, if it is one of them.
    pub(crate) fn late_length(&self, late: &[Late]) -> Option<usize> {
        late.iter()
            .position(|late| matches!(*late, Late::Length { word, .. } if word == self.length_word))
    }

    pub(crate) fn error(&self, kernel: &Kernel, breach: Breach) -> Error {
        let (name, Breach { index, value, previous }) = (self.name, breach);
        let message = match self.fact {
            Fact::Sorted => format!(
                "it is free of races only if `{name}` never falls, but `{name}[{index}]` is \
                 {value}, after {previous}"
            ),
        };
        Error::FalseFact { kernel: kernel.name, parameter: name, index: index as usize, message }
    }
}

impl Dispatch<'_> {
    /// What must be checked before the kernel runs.
    pub(crate) fn doubts(&self) -> Vec<Doubt> {
        self.plan.kernel.facts.iter().filter_map(|&fact| self.doubt(fact)).collect()
    }

    fn doubt(&self, BufferFact { binding: slot, fact }: BufferFact) -> Option<Doubt> {
        let mut parameters = self.plan.kernel.layout.parameters.iter();
        let length_word = parameters.find_map(|parameter| match parameter.kind {
            ParameterKind::Buffer { binding, length_offset, .. } if binding == slot => {
                Some(length_offset as usize / 4)
            }
            _ => None,
        })?;
        let binding = slot as usize - 1;
        let Binding { name, allocation, offset, ref viewed, .. } = self.bindings[binding];
        if viewed.is_empty() {
            return None;
        }
        let finding = allocation.doubt(fact, viewed.start / 4..viewed.end / 4)?;
        let word = |byte: u64| ((byte - offset) / 4) as u32;
        let words = word(viewed.start)..word(viewed.end);
        Some(Doubt { fact, name, binding, words, length_word, finding })
    }
}
