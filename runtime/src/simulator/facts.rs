//! Checks the facts about a launch's buffers, as `hardware/facts.rs` has a device do.

use super::Simulator;
use crate::Error;
use crate::kernel::Fact;
use crate::launch::dispatch::{Dispatch, Late};
use crate::launch::facts::Breach;

impl Simulator {
    /// The first fact that is false. The plan's numbers are resolved, and `late` were the late ones.
    pub(super) fn false_fact(&self, dispatch: &Dispatch<'_>, late: &[Late]) -> Option<Error> {
        let plan = &dispatch.plan;
        if plan.workgroups.total() == 0 {
            return None;
        }
        dispatch.doubts().into_iter().find_map(|doubt| {
            let binding = &dispatch.bindings[doubt.binding];
            let all = binding.allocation.words();
            let bound = &all[binding.offset as usize / 4..];
            let words = &bound[doubt.words.start as usize..doubt.words.end as usize];
            let index = *doubt.finding.true_for.get_or_init(|| {
                self.common.count_check();
                true_for(doubt.fact, words) as u32
            });
            let len = match doubt.late_length(late) {
                Some(_) => plan.arguments[doubt.length_word],
                None => words.len() as u32,
            };
            (index < len).then(|| {
                let (value, previous) = (words[index as usize], words[index as usize - 1]);
                doubt.error(plan.kernel, Breach { index, value, previous })
            })
        })
    }
}

/// How many of the words, from the first, the fact is true of.
fn true_for(fact: Fact, words: &[u32]) -> usize {
    match fact {
        Fact::Sorted => (1..words.len()).find(|&i| words[i] < words[i - 1]).unwrap_or(words.len()),
    }
}
