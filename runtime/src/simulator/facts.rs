//! Checks the facts about a launch's buffers, as `hardware/facts` has a device do.

use foldhash::HashMap;

use super::Simulator;
use crate::Error;
use crate::kernel::Fact;
use crate::launch::dispatch::Dispatch;
use crate::launch::facts::{Breach, Doubt, Entry};

impl Simulator {
    /// The first fact that is false, once the plan's numbers are resolved.
    pub(super) fn false_fact(&self, dispatch: &Dispatch<'_>, doubts: &[Doubt]) -> Option<Error> {
        let plan = &dispatch.plan;
        doubts.iter().filter(|_| plan.workgroups.total() > 0).find_map(|doubt| {
            let (binding, size) = (&dispatch.bindings[doubt.binding], doubt.claim.size as usize);
            let words = binding.allocation.words();
            let bytes: &[u8] = &bytemuck::cast_slice(&words)[binding.viewed.start as usize..];
            let len = doubt
                .late
                .map_or(doubt.entries.len() as u32, |_| plan.arguments[doubt.length_word]);
            let bits =
                |bytes: &[u8]| bytes.iter().rfold(0, |all, &byte| all << 8 | u64::from(byte));
            let entries = (0..len).zip(bytes.chunks(size).map(bits));
            self.common.count_check();
            let Some(breach) =
                first_breach(doubt, entries.map(|(index, bits)| Entry { index, bits }))
            else {
                doubt.finding.confirm();
                return None;
            };
            Some(doubt.error(plan.kernel, breach))
        })
    }
}

fn first_breach(doubt: &Doubt, mut entries: impl Iterator<Item = Entry>) -> Option<Breach> {
    let (mut previous, mut seen) = (None::<Entry>, HashMap::default());
    entries.find_map(|entry| {
        let value = doubt.value(entry.bits);
        let earlier = match doubt.claim.fact {
            _ if doubt.is_too_wide(entry.bits) => Some(entry),
            Fact::Sorted => previous.replace(entry).filter(|it| doubt.value(it.bits) > value),
            Fact::Distinct { except } if except == Some(value) => None,
            Fact::Distinct { .. } => seen.insert(entry.bits, entry),
        };
        Some(Breach { wrong: entry, earlier: earlier? })
    })
}
