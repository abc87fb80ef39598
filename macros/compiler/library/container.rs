// Lists, trees, maps and tables of offsets that many threads fill at once.

// As `exclusive_sum`, but with no claim for the checker, and an `add` that may saturate. The offset
// means nothing if it has.
fn append_shares(count: u32, add: impl Fn(u32, u32) -> u32) -> (u32, u32) {
    let (through, _) = collective_scan_runs(count, &add);
    let (carry, total) = collective_carry(&add);
    (through - count + if raw_local_index() < collective_run() { 0 } else { carry }, total)
}

impl<T: Copy> Append<T> {
    pub fn push_each(&self, t: Thread, count: usize, mut item: impl FnMut(usize) -> T) {
        let (offset, total) = append_shares(count as u32, |a, b| a + raw_min(b, !a));
        let first = self.reserve(total) + offset;
        // No list holds more, and their slots could wrap.
        if total < append_most_count() {
            for k in 0..count {
                self.set_slot(first + k as u32, item(k));
            }
        }
    }

    #[laneguard::allow(subgroup_size, reason = "it asks for the size")]
    pub fn push_some<const N: usize>(&self, t: Thread, items: [Option<T>; N]) {
        // Unrolled, so that the items stay in registers.
        let mut count = 0u32;
        raw_unroll(N, |k| count += items[k].is_some() as u32);
        let (offset, total) = append_shares(count, |a, b| a + b);
        let mut slot = self.reserve(total) + offset;
        // A subgroup shares out its slots by turns, so that neighbours write side by side.
        let has_ballots = collective_threads() % 32 == 0 && collective_uses_subgroups();
        let by_turns = has_ballots && raw_subgroup_size() <= 32;
        let mut lower_lanes = 0u32;
        if has_ballots {
            slot = raw_select(by_turns, raw_broadcast_first(slot), slot);
            lower_lanes = raw_select(by_turns, (1u32 << raw_lane_index()) - 1, 0);
        }
        raw_unroll(N, |k| {
            let mut voters = items[k].is_some() as u32;
            if has_ballots {
                voters = raw_select(by_turns, raw_ballot(items[k].is_some())[0], voters);
            }
            if let Some(item) = items[k] {
                self.set_slot(slot + raw_count_ones(voters & lower_lanes), item);
            }
            slot += raw_count_ones(voters);
        });
    }

    // The first of `total` slots for this workgroup.
    fn reserve(&self, total: u32) -> u32 {
        let (mut first, most) = (0u32, append_most_count());
        if raw_local_index() == 0 && total != 0 {
            if total < most {
                first = raw_atomic_add(raw_append_count(self), total);
            }
            if total >= most || first > most - total {
                self.set_count(most);
                first = raw_min(first, most);
            }
        }
        raw_shared_broadcast(first)
    }

    // An item past the capacity is only counted, which is how the host learns of it.
    pub fn set_slot(&self, slot: u32, item: T) {
        let items = raw_append_items(self);
        if (slot as usize) < raw_len(items) {
            *raw_element(items, slot as usize) = item;
        }
    }

    pub fn set_count(&self, count: u32) {
        raw_atomic_store(raw_append_count(self), count);
    }
}

pub fn get_or_allocate(child: &Atomic<u32>, node_count: &Atomic<u32>) -> u32 {
    let known = raw_atomic_load(child);
    if known != 0 {
        return known;
    }
    let fresh = raw_atomic_add(node_count, 1);
    #[laneguard::allow(atomic_in_cas, reason = "a thread that loses adopts the winner's node")]
    let (old, stored) = raw_exchange_strong(child, 0, fresh);
    if stored { fresh } else { old }
}

pub fn allocate_once(child: &Atomic<u32>, node_count: &Atomic<u32>) -> Option<u32> {
    if raw_atomic_load(child) != 0 || !raw_exchange_strong(child, 0, 0xffff_ffff).1 {
        return None;
    }
    let fresh = raw_atomic_add(node_count, 1);
    raw_atomic_store(child, fresh);
    Some(fresh)
}

// The slot holds the complement, so that 0 means empty.
pub fn meet(slot: &Atomic<u32>, value: u32) -> Option<u32> {
    assert!(value != 0xffff_ffff, "`meet` cannot pass `u32::MAX`");
    let earlier = raw_atomic_swap(slot, !value);
    if earlier == 0 { None } else { Some(!earlier) }
}

pub fn pack_key(key: f32, payload: u32) -> u64 {
    let bits = key.to_bits();
    let rank = if bits >> 31 == 1 { !bits } else { bits | 1 << 31 };
    (rank as u64) << 32 | payload as u64
}

pub fn unpack_key(word: u64) -> (f32, u32) {
    let rank = (word >> 32) as u32;
    (f32::from_bits(if rank >> 31 == 1 { rank & !(1 << 31) } else { !rank }), word as u32)
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Offset {
    start: u32,
}

pub trait Offsets {
    fn range(&self, item: usize) -> Range<usize>;
}

impl Offsets for [Offset] {
    fn range(&self, item: usize) -> Range<usize> {
        self[item].start as usize..self[item + 1].start as usize
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct MapFull;

// A slot is a tag and a value. The tag is 0 until a key claims the slot, and then that key plus
// one. Slot 0 is kept for the greatest key.
#[derive(Clone, Copy)]
pub struct AtomicMap<'a, A = Atomic<u32>> {
    slots: &'a [[A; 2]],
}

// Tries the slots where `key` may be until `verdict`, given a slot and the key's tag, has one.
fn map_probe<T>(slots: usize, key: T, verdict: impl Fn(usize, T) -> Option<bool>) -> Option<usize> {
    let mut hash = key as u32 ^ (key >> 16 >> 16) as u32 * 0x9e37_79b9;
    hash = (hash ^ (hash >> 16)) * 0x85eb_ca6b;
    hash = (hash ^ (hash >> 13)) * 0xc2b2_ae35;
    hash ^= hash >> 16;
    let (mut slot, mut tag, mut tries) = (0usize, 1 as T, raw_min(slots, 1));
    if key + 1 != 0 {
        tries = raw_max(slots, 1) - 1;
        slot = 1 + raw_remainder(hash as usize, raw_max(tries, 1));
        tag = key + 1;
    }
    for _ in 0..tries {
        if let Some(found) = verdict(slot, tag) {
            return if found { Some(slot) } else { None };
        }
        slot = if slot + 1 == slots { 1 } else { slot + 1 };
    }
    None
}

impl<'a, T> AtomicMap<'a, Atomic<T>> {
    pub fn new(slots: &'a [[Atomic<T>; 2]]) -> Self {
        Self { slots }
    }

    fn claim(self, key: T) -> Option<usize> {
        map_probe(self.slots.len(), key, |slot, tag| {
            let cell = &self.slots[slot][0];
            let mut owner = raw_atomic_load(cell);
            if owner == 0 {
                let (old, stored) = raw_exchange_strong(cell, 0, tag);
                owner = if stored { tag } else { old };
            }
            if owner == tag { Some(true) } else { None }
        })
    }

    pub fn insert(self, key: T, value: T) -> Result<(), MapFull> {
        let Some(slot) = self.claim(key) else { return Err(MapFull) };
        #[laneguard::allow(unordered_atomic, competing_stores, reason = "of two inserts of one key, either may stay")]
        raw_atomic_store(&self.slots[slot][1], value);
        Ok(())
    }

    pub fn add(self, key: T, amount: T) -> Result<T, MapFull> {
        let Some(slot) = self.claim(key) else { return Err(MapFull) };
        Ok(raw_atomic_add(&self.slots[slot][1], amount))
    }

    pub fn get(self, key: T) -> Option<T> {
        let slot = map_probe(self.slots.len(), key, |slot, tag| {
            let owner = raw_atomic_load(&self.slots[slot][0]);
            if owner == tag || owner == 0 { Some(owner == tag) } else { None }
        })?;
        Some(raw_atomic_load(&self.slots[slot][1]))
    }
}
