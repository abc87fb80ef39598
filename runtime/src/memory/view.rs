//! Runs of elements, whose length the host or only the device may know.

use std::ops::Range;
use std::sync::Arc;

use super::{Allocation, Inbox, Request};
use crate::Error;
use crate::sync::Patience;

/// A run of elements in an allocation.
#[derive(Clone)]
pub(crate) struct View {
    pub allocation: Arc<Allocation>,
    /// The byte offset of element 0 of the allocation.
    pub base: u64,
    pub element_size: usize,
    pub start: usize,
    /// With a counter, the most that the length can be.
    pub len: usize,
    pub counter: Option<Counter>,
}

/// A `u32` on the device that holds a view's length.
#[derive(Clone)]
pub(crate) struct Counter {
    pub allocation: Arc<Allocation>,
    pub offset: u64,
    /// The elements that each item it counts is viewed as.
    pub scale: usize,
}

impl PartialEq for Counter {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.allocation, &other.allocation)
            && (self.offset, self.scale) == (other.offset, other.scale)
    }
}

impl Counter {
    pub(crate) fn at(allocation: &Arc<Allocation>, offset: u64) -> Self {
        Self { allocation: allocation.clone(), offset, scale: 1 }
    }
}

impl View {
    pub(crate) fn whole(allocation: Arc<Allocation>, request: Request) -> Self {
        let Request { element_size, len, header, .. } = request;
        Self { allocation, base: header, element_size, start: 0, len, counter: None }
    }

    pub(crate) fn bytes(&self) -> Range<u64> {
        let at = |index: usize| self.base + index as u64 * self.element_size as u64;
        at(self.start)..at(self.start + self.len)
    }

    /// The offset and size to bind, and the index of the view's first element in that binding. `None`
    /// if no offset that the device can bind at lies a whole number of elements before the view.
    pub(crate) fn window(&self, alignment: u64) -> Option<(u64, u64, u64)> {
        let element = (self.element_size as u64).max(1);
        if self.len == 0 || self.element_size == 0 {
            return Some((self.base - self.base % alignment, element.next_multiple_of(4), 0));
        }
        let bytes = self.bytes();
        // Among as many offsets as an element has bytes, every remainder comes up.
        let offsets =
            (0..=bytes.start / alignment).rev().take(element as usize).map(|n| n * alignment);
        let offset =
            offsets.into_iter().find(|offset| (bytes.start - offset).is_multiple_of(element))?;
        Some((offset, (bytes.end - offset).next_multiple_of(4), (bytes.start - offset) / element))
    }

    pub(crate) fn require_host_length(&self, action: &str) -> Result<(), Error> {
        match self.counter {
            None => Ok(()),
            Some(_) => Err(Error::unsupported(format!(
                "a list whose length is only known on the device cannot be {action}"
            ))),
        }
    }

    /// The length, read from the device if that is where it is kept.
    pub(crate) async fn current_len(&self, patience: Patience) -> Result<usize, Error> {
        let Some(counter) = &self.counter else { return Ok(self.len) };
        let mut word = [0; 4];
        counter.allocation.read(counter.offset, &mut Inbox::over(&mut word), patience).await?;
        let (needed, capacity) = (u32::from_ne_bytes(word) as usize, self.len / counter.scale);
        if needed > capacity {
            return Err(Error::Overflow { subject: "an append buffer".into(), needed, capacity });
        }
        Ok(needed * counter.scale)
    }
}
