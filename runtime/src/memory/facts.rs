//! What has been found out about an allocation's contents since they were last written.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::Allocation;
use crate::kernel::{Claim, Fact};
use crate::sync::lock;

/// A program that checks ever new views would otherwise fill the list for ever.
const MOST_FINDINGS: usize = 64;

/// The allocation and the offset of a length that only the device knows.
type Counter<'a> = (&'a Allocation, u64);

/// The check of one claim about some of an allocation's bytes.
///
/// One that is about as many of them as a counter says is in the list of the counter's allocation
/// too, and holds only while it is in both.
pub(crate) struct Finding {
    claim: Claim,
    /// The block that the bytes are in, and the bytes.
    subject: (u64, Range<u64>),
    /// The block and the offset of that counter.
    counter: Option<(u64, u64)>,
    /// A false claim is not remembered, as each launch that makes it must say where it fails.
    is_true: AtomicBool,
    /// Nothing looked: a launch was meant to make the claim true.
    promised: bool,
}

impl Finding {
    fn new(of: &Allocation, claim: Claim, bytes: Range<u64>, counter: Option<Counter<'_>>) -> Self {
        let counter = counter.map(|(allocation, offset)| (allocation.block.id, offset));
        Self {
            claim,
            subject: (of.block.id, bytes),
            counter,
            is_true: false.into(),
            promised: false,
        }
    }

    pub(crate) fn confirm(&self) {
        self.is_true.store(true, Ordering::Relaxed);
    }

    fn asks_the_same(&self, other: &Self) -> bool {
        (self.claim, &self.subject, self.counter) == (other.claim, &other.subject, other.counter)
    }

    fn vouches_for(&self, other: &Self) -> bool {
        let ((block, own), (other_block, asked)) = (&self.subject, &other.subject);
        let covers = match self.counter {
            None => own.start <= asked.start && asked.end <= own.end,
            counter => own == asked && counter == other.counter,
        };
        let fact = match (self.claim.fact, other.claim.fact) {
            (Fact::Distinct { except: None }, weaker @ Fact::Distinct { .. }) => weaker,
            (fact, _) => fact,
        };
        let narrowed = self.claim.narrowed && other.claim.narrowed;
        self.is_true.load(Ordering::Relaxed)
            && block == other_block
            && covers
            && other.claim == Claim { fact, narrowed, ..self.claim }
    }
}

/// Oldest first.
#[derive(Default)]
pub(super) struct Findings(Mutex<Vec<Arc<Finding>>>);

impl Allocation {
    /// `None` if the claim is known to be true. Otherwise its check, which may have yet to be made.
    pub(crate) fn doubt(
        &self,
        claim: Claim,
        bytes: Range<u64>,
        counter: Option<Counter<'_>>,
    ) -> Option<Arc<Finding>> {
        let asked = Finding::new(self, claim, bytes, counter);
        let of_counter = counter.map_or_else(Vec::new, |(allocation, _)| allocation.findings());
        let mut known = self.findings();
        known.retain(|it| {
            it.counter.is_none() || of_counter.iter().any(|twin| Arc::ptr_eq(it, twin))
        });
        if known.iter().any(|finding| finding.vouches_for(&asked)) {
            return None;
        }
        let pending = known.into_iter().find(|finding| finding.asks_the_same(&asked));
        Some(pending.unwrap_or_else(|| self.remember(asked, counter)))
    }

    fn findings(&self) -> Vec<Arc<Finding>> {
        let mut findings = lock(&self.findings.0);
        // The application's own writes are not seen here, and a launch that failed may not have kept
        // its promise.
        findings.retain(|it| !self.is_shared() && (!it.promised || self.marks.is_empty()));
        findings.clone()
    }

    fn remember(&self, finding: Finding, counter: Option<Counter<'_>>) -> Arc<Finding> {
        let finding = Arc::new(finding);
        for allocation in counter.map(|counter| counter.0).into_iter().chain([self]) {
            let mut findings = lock(&allocation.findings.0);
            if findings.len() == MOST_FINDINGS {
                findings.remove(0);
            }
            findings.push(finding.clone());
        }
        finding
    }

    /// Whatever is about to write the allocation calls this.
    pub(crate) fn forget_facts(&self) {
        lock(&self.findings.0).clear();
    }
}

#[cfg(feature = "algo")]
impl super::View {
    /// Notes that the launches just queued leave these integers in rising order.
    pub(crate) fn promise_sorted(&self, signed: bool) {
        self.promise(Claim {
            fact: Fact::Sorted,
            size: self.element_size as u32,
            signed,
            narrowed: false,
        });
    }

    /// Notes that they make a fact true of these `u32`s, which are all below 2^31.
    pub(crate) fn promise_indices(&self, fact: Fact) {
        self.promise(Claim { fact, size: 4, signed: false, narrowed: true });
    }

    /// The same, if they are different positions in a buffer.
    pub(crate) fn promise_positions(&self) {
        self.promise_indices(Fact::Distinct { except: None });
    }

    fn promise(&self, claim: Claim) {
        let counter = self.counter.as_ref().map(|counter| (&*counter.allocation, counter.offset));
        let finding = Finding::new(&self.allocation, claim, self.bytes(), counter);
        self.allocation
            .remember(Finding { is_true: true.into(), promised: true, ..finding }, counter);
    }
}
