//! What has been found out about an allocation's contents since they were last written.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use super::Allocation;
use crate::kernel::Fact;
use crate::sync::lock;

/// A program that checks ever new views would otherwise fill the list for ever.
const MOST_FINDINGS: usize = 64;

/// The check of one fact on a run of an allocation's words.
pub(crate) struct Finding {
    fact: Fact,
    words: Range<u64>,
    /// How many of the words, from the first, the fact is true of. It is unset until the host hears.
    pub true_for: OnceLock<u32>,
    /// Nothing looked: a launch was meant to make the fact true.
    promised: bool,
}

impl Finding {
    fn vouches_for(&self, fact: Fact, words: &Range<u64>) -> bool {
        let end = self.words.start + self.true_for.get().map_or(0, |&len| u64::from(len));
        self.fact == fact && self.words.start <= words.start && words.end <= end
    }
}

/// Oldest first.
#[derive(Default)]
pub(super) struct Findings(Mutex<Vec<Arc<Finding>>>);

impl Allocation {
    /// `None` if the fact is known to be true. Otherwise its check, which may have yet to be made.
    pub(crate) fn doubt(&self, fact: Fact, words: Range<u64>) -> Option<Arc<Finding>> {
        let unchecked =
            |words| Arc::new(Finding { fact, words, true_for: OnceLock::new(), promised: false });
        // The application's own writes are not seen here.
        if self.is_shared() {
            return Some(unchecked(words));
        }
        let mut findings = lock(&self.findings.0);
        // A launch that failed may not have kept its promise.
        findings.retain(|finding| !finding.promised || self.marks.is_empty());
        if findings.iter().any(|finding| finding.vouches_for(fact, &words)) {
            return None;
        }
        if let Some(same) = findings.iter().find(|old| old.fact == fact && old.words == words) {
            return Some(same.clone());
        }
        if findings.len() == MOST_FINDINGS {
            findings.remove(0);
        }
        let finding = unchecked(words);
        findings.push(finding.clone());
        Some(finding)
    }

    /// Whatever is about to write the allocation calls this.
    pub(crate) fn forget_facts(&self) {
        lock(&self.findings.0).clear();
    }
}

#[cfg(feature = "algo")]
impl super::View {
    /// Notes that the launch just queued makes a fact true of these words.
    pub(crate) fn promise(&self, fact: Fact) {
        // With a length on the device, the launch may have written only some of them.
        if self.counter.is_none() {
            let words = self.bytes().start / 4..self.bytes().end / 4;
            let true_for = OnceLock::from((words.end - words.start) as u32);
            let finding = Finding { fact, words, true_for, promised: true };
            *lock(&self.allocation.findings.0) = vec![Arc::new(finding)];
        }
    }
}
