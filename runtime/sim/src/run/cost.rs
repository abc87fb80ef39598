//! Counts what accesses would cost on a GPU with 32 banks and 32-byte sectors.

use super::registers::Active;
use super::subgroup::subgroups;
use super::workgroup::Workgroup;
use crate::Cost;
use crate::code::{Address, Code, Op, Space, Touch};

const BANKS: usize = 32;
const SECTOR_WORDS: usize = 8;

/// The counts of one op.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    accesses: u64,
    requests: u64,
    contended_atomics: u64,
    bank_conflicts: u64,
    sectors: u64,
    uncoalesced_sectors: u64,
}

impl Workgroup<'_> {
    pub(super) fn count_cost(
        &mut self,
        pc: usize,
        at: Address,
        kind: Touch,
        width: usize,
        active: &Active<'_>,
    ) {
        let (tally, len) = (&mut self.tallies[pc], self.memories[at.memory].locations);
        let mut words = Vec::new();
        for lanes in subgroups(active.lanes, self.launch.subgroup_size) {
            let addresses = lanes.iter().map(|lane| at.of(&self.registers, *lane as usize));
            words.clear();
            words.extend(
                addresses.filter(|first| *first < len).flat_map(|first| first..first + width),
            );
            let requested = words.len();
            words.sort_unstable();
            words.dedup();
            tally.accesses += lanes.len() as u64;
            tally.requests += 1;
            if kind == Touch::AtomicWrite {
                tally.contended_atomics += ((requested - words.len()) / width) as u64;
            }
            match self.launch.code.memories[at.memory].space {
                Space::Workgroup => {
                    let mut banks = [0; BANKS];
                    words.iter().for_each(|word| banks[word % BANKS] += 1);
                    let passes = banks.into_iter().max().unwrap_or(0);
                    tally.bank_conflicts += (passes - words.len().div_ceil(BANKS)) as u64;
                }
                Space::Buffer => {
                    let sectors =
                        words.chunk_by(|a, b| a / SECTOR_WORDS == b / SECTOR_WORDS).count();
                    // A contiguous request that starts within a sector is not to blame for its last.
                    let skipped = words.first().map_or(0, |first| first % SECTOR_WORDS);
                    let needed = (skipped + words.len()).div_ceil(SECTOR_WORDS);
                    tally.sectors += sectors as u64;
                    tally.uncoalesced_sectors += (sectors - needed) as u64;
                }
                // Textures are tiled in ways that differ between GPUs.
                Space::Texture => {}
            }
        }
    }
}

/// Sums the tallies of every core by place in the source.
pub(super) fn costs(code: &Code, tallies: &[Box<[Tally]>]) -> Vec<Cost> {
    let mut places = std::collections::BTreeMap::new();
    for (pc, tally) in tallies.iter().flat_map(|tallies| tallies.iter().enumerate()) {
        let (Op::Touch { at, .. }, 1..) = (code.ops[pc], tally.requests) else { continue };
        let span = code.spans[pc];
        let range = span.to_range().unwrap_or_default();
        let cost = places.entry((range.start, range.end, at.memory)).or_insert_with(|| Cost {
            span,
            variable: code.memories[at.memory].name.clone(),
            accesses: 0,
            requests: 0,
            contended_atomics: 0,
            bank_conflicts: 0,
            sectors: 0,
            uncoalesced_sectors: 0,
        });
        cost.accesses += tally.accesses;
        cost.requests += tally.requests;
        cost.contended_atomics += tally.contended_atomics;
        cost.bank_conflicts += tally.bank_conflicts;
        cost.sectors += tally.sectors;
        cost.uncoalesced_sectors += tally.uncoalesced_sectors;
    }
    places.into_values().collect()
}
