//! Lets a launch take several parts of one buffer, of which it writes some.
//!
//! wgpu cannot bind a buffer both to be read and to be written, and browsers refuse writable bindings
//! that overlap, as aligned ones do. So the longest part that is written stays where it is, and each
//! other part has a copy stand in for it.

use std::sync::Arc;

use super::dispatch::{Binding, Dispatch};
use crate::memory::Allocation;
use crate::{Error, Gpu};

impl Binding<'_> {
    /// Whether both are views of one buffer, or mip levels of one texture, that do not overlap.
    pub(super) fn is_part_beside(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.viewed, &other.viewed);
        (self.is_texture || std::ptr::eq(self.allocation, other.allocation))
            && (own.end <= theirs.start || theirs.end <= own.start)
    }
}

impl Dispatch<'_> {
    /// The positions of the bindings that cannot stay where they are.
    pub(super) fn displaced(&self) -> Vec<usize> {
        let rank = |at: usize, it: &Binding| (it.writes, it.viewed.end - it.viewed.start, at);
        let all = || self.bindings.iter().enumerate();
        let gives_way = |&(at, own): &(usize, &Binding)| {
            all().any(|(other_at, other)| {
                std::ptr::eq(own.allocation, other.allocation)
                    && other.writes
                    && !own.is_texture
                    && rank(other_at, other) > rank(at, own)
            })
        };
        all().filter(gives_way).map(|(at, _)| at).collect()
    }

    /// Has `launch` run it with copies in place of the `displaced` bindings.
    pub(super) fn with_stand_ins(
        self,
        gpu: &Gpu,
        displaced: &[usize],
        launch: impl FnOnce(&mut Dispatch<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let copy = |&at: &usize| {
            let Binding { name, allocation, offset, size, ref viewed, .. } = self.bindings[at];
            let subject = format_args!("a copy of `{name}` of {}", self.plan.kernel);
            let copy = gpu.allocate_words(&subject, size / 4)?;
            copy.copy_from(viewed.start - offset, allocation, viewed.clone())?;
            Ok(copy)
        };
        let copies: Vec<Arc<Allocation>> =
            displaced.iter().map(copy).collect::<Result<_, Error>>()?;
        let Self { plan, bindings, late_sources } = self;
        let (mut bindings, mut originals) = (bindings.into_vec(), Vec::new());
        for (&at, allocation) in displaced.iter().zip(&copies) {
            let Binding { offset, ref viewed, .. } = bindings[at];
            let viewed = viewed.start - offset..viewed.end - offset;
            let stand_in = Binding { allocation, offset: 0, viewed, ..bindings[at] };
            originals.push(std::mem::replace(&mut bindings[at], stand_in));
        }
        launch(&mut Dispatch { plan, bindings: bindings.into(), late_sources })?;
        let mut written = originals.iter().zip(&copies).filter(|(original, _)| original.writes);
        written.try_for_each(|(Binding { allocation, offset, viewed, .. }, copy)| {
            allocation.copy_from(viewed.start, copy, viewed.start - offset..viewed.end - offset)
        })
    }
}
