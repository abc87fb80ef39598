use laneguard::prelude::*;

#[kernel(workgroup_size = 64)]
fn two_loads(_t: Thread, total: &AtomicU32) {
    loop {
        let next = total.load() + 1;
        if total.compare_exchange(total.load(), next).is_ok() { //~ [mismatched_exchange]
            break;
        }
    }
}

#[kernel(workgroup_size = 64)]
fn two_loads_of_a_float(t: Thread, bins: &[u32], weights: &[f32], sums: &[AtomicU32]) {
    let (cell, weight) = (&sums[bins[t.global_index()] as usize], weights[t.global_index()]);
    while cell.compare_exchange_weak(cell.load(), (f32::from_bits(cell.load()) + weight).to_bits()).is_err() {} //~ [mismatched_exchange]
}

#[kernel(workgroup_size = 64)]
fn maximum_tested_once(t: Thread, values: &[u32], best: &AtomicU32) {
    let (value, mut seen) = (values[t.global_index()], best.load());
    if value > seen {
        while let Err(found) = best.compare_exchange_weak(seen, value) { //~ [mismatched_exchange]
            seen = found;
        }
    }
}

#[kernel(workgroup_size = 64)]
fn limit_tested_once(t: Thread, limit: u32, used: &AtomicU32, admitted: &mut [u32]) {
    let mut seen = used.load();
    if seen >= limit {
        return;
    }
    while let Err(found) = used.compare_exchange_weak(seen, seen + 1) { //~ [mismatched_exchange]
        seen = found;
    }
    admitted[t.global_index()] = 1;
}

#[kernel(workgroup_size = 64)]
fn arguments_reversed(_t: Thread, total: &AtomicU32) {
    for _ in 0..1000 {
        let seen = total.load();
        if total.compare_exchange(seen + 1, seen).is_ok() { //~ [mismatched_exchange]
            break;
        }
    }
}

#[kernel(workgroup_size = 64)]
fn maximum_tested_each_time(t: Thread, values: &[u32], best: &AtomicU32) {
    let (value, mut seen) = (values[t.global_index()], best.load());
    while value > seen {
        match best.compare_exchange_weak(seen, value) {
            Ok(_) => break,
            Err(found) => seen = found,
        }
    }
}

#[kernel(workgroup_size = 64)]
fn reloaded_in_each_turn(t: Thread, values: &[u32], best: &AtomicU32) {
    let value = values[t.global_index()];
    loop {
        let seen = best.load();
        if seen >= value {
            break;
        }
        let _ = best.compare_exchange(seen, value);
    }
}

#[kernel(workgroup_size = 64)]
fn test_only_saves_work(t: Thread, values: &[u32], best: &AtomicU32) {
    let value = values[t.global_index()];
    if value > best.load() {
        let _ = best.fetch_update(|old| Some(old.max(value)));
    }
    if value > best.load() {
        let _ = best.fetch_update(|old| (value > old).then_some(value));
    }
}

#[kernel(workgroup_size = 64)]
fn tried_once(t: Thread, bins: &[u32], counts: &[AtomicU32]) {
    let cell = &counts[bins[t.global_index()] as usize];
    let seen = cell.load();
    let _ = cell.compare_exchange(seen, seen + 1); //~ [dropped_exchange]
}

#[kernel(workgroup_size = 64)]
fn maximum_tried_once(t: Thread, values: &[f32], best: &AtomicU32) {
    for i in (t.global_index()..values.len()).step_by(t.thread_count()) {
        let seen = best.load();
        if values[i] > f32::from_bits(seen) {
            best.compare_exchange(seen, values[i].to_bits()).ok(); //~ [dropped_exchange]
        }
    }
}

#[kernel(workgroup_size = 64)]
fn slot_tried_once(t: Thread, count: &AtomicU32, list: &mut [u32]) {
    let slot = count.load();
    if count.compare_exchange(slot, slot + 1).is_ok() { //~ [dropped_exchange]
        list[slot as usize] = t.global_index() as u32;
    }
}

#[kernel(workgroup_size = 64)]
fn failure_is_recorded(t: Thread, total: &AtomicU32, again: &Append<u32>) {
    let seen = total.load();
    if total.compare_exchange(seen, seen + 1).is_err() {
        again.push(t.global_index() as u32);
    }
}

#[kernel(workgroup_size = 64)]
fn claim_needs_no_retry(t: Thread, owner: &AtomicU32) {
    let seen = owner.load();
    if seen == 0 {
        let _ = owner.compare_exchange(seen, t.global_index() as u32 + 1);
    }
}

#[kernel(workgroup_size = 64)]
fn path_is_halved(t: Thread, parents: &[AtomicU32]) {
    let mut at = t.global_index();
    loop {
        let parent = parents[at].load();
        let above = parents[parent as usize].load();
        if above == parent {
            break;
        }
        let _ = parents[at].compare_exchange(parent, above);
        at = above as usize;
    }
}

#[kernel(workgroup_size = 64)]
fn probe_passes_its_key(t: Thread, keys: &[u32], table: &[AtomicU32], counts: &[AtomicU32]) {
    let key = keys[t.global_index()];
    let mut slot = key.wrapping_mul(0x9e37_79b9) as usize >> 22;
    loop {
        let held = table[slot].load();
        if held == key {
            break;
        }
        if held == u32::MAX && table[slot].compare_exchange(u32::MAX, key).is_ok() { //~ [duplicate_key]
            break;
        }
        slot = (slot + 1) & 1023;
    }
    counts[slot].fetch_add(1);
}

#[kernel(workgroup_size = 64)]
fn short_probe_passes_its_key(t: Thread, keys: &[u32], table: &[AtomicU32]) {
    let key = keys[t.global_index()];
    for step in 0..8 {
        let slot = &table[(key as usize + step) % 256];
        match slot.load() {
            0 if slot.compare_exchange(0, key + 1).is_ok() => return, //~ [duplicate_key]
            tag if tag == key + 1 => return,
            _ => {}
        }
    }
}

#[kernel(workgroup_size = 64)]
fn probe_looks_again(t: Thread, keys: &[u32], table: &[AtomicU32]) {
    let key = keys[t.global_index()];
    let mut slot = key as usize % table.len();
    loop {
        let held = table[slot].load();
        if held == key {
            break;
        } else if held != 0 {
            slot = (slot + 1) % table.len();
        } else if table[slot].compare_exchange(0, key).is_ok() {
            break;
        }
    }
}

#[kernel(workgroup_size = 64)]
fn probe_heeds_the_winner(t: Thread, keys: &[u32], table: &[AtomicU32]) {
    let key = keys[t.global_index()];
    for probe in 0..table.len() {
        let slot = &table[(key as usize + probe) % table.len()];
        if slot.load() == key || slot.compare_exchange(0, key).unwrap_or_else(|found| found ^ key) == 0 {
            break;
        }
    }
}

#[kernel(workgroup_size = 64)]
fn table_of_many_copies(t: Thread, keys: &[u32], table: &[AtomicU32]) {
    let key = keys[t.global_index()];
    for probe in 0..table.len() {
        let slot = &table[(key as usize + probe) % table.len()];
        if slot.load() == 0 && slot.compare_exchange(0, key).is_ok() {
            break;
        }
    }
}

#[kernel(workgroup_size = 64)]
fn count_in_the_closure(t: Thread, values: &[u32], best: &AtomicU32, records: &AtomicU32) {
    let value = values[t.global_index()];
    let _ = best.fetch_update(|old| {
        (value > old).then(|| {
            records.fetch_add(1); //~ [retried_effect]
            value
        })
    });
}

#[kernel(workgroup_size = 64)]
fn plain_sum_in_the_closure(t: Thread, pool: &AtomicU32, shares: &mut [u32]) {
    let _ = pool.fetch_update(|left| {
        shares[t.global_index()] += left / 8; //~ [retried_effect]
        Some(left - left / 8)
    });
}

#[kernel(workgroup_size = 64)]
fn variable_in_the_closure(t: Thread, pool: &AtomicU32, shares: &mut [u32]) {
    let mut share = 0;
    let _ = pool.fetch_update(|left| { //~ [retried_effect]
        share += left / 8;
        Some(left - left / 8)
    });
    shares[t.global_index()] = share;
}

#[kernel(workgroup_size = 64)]
fn push_in_the_loop(_t: Thread, state: &AtomicU32, drawn: &Append<u32>) {
    let mut seen = state.load();
    loop {
        drawn.push(seen); //~ [retried_effect]
        match state.compare_exchange_weak(seen, seen * 5 + 1) {
            Ok(_) => break,
            Err(found) => seen = found,
        }
    }
}

#[kernel(workgroup_size = 64)]
fn last_attempt_counts(t: Thread, pool: &AtomicU32, shares: &mut [u32], refused: &AtomicU32) {
    let mut share = 0;
    let _ = pool.fetch_update(|left| {
        if left == 0 {
            refused.fetch_add(1);
            return None;
        }
        share = left.div_ceil(8);
        Some(left - share)
    });
    shares[t.global_index()] = share;
}

#[kernel(workgroup_size = 64)]
fn attempts_are_counted(_t: Thread, state: &AtomicU32, attempts: &AtomicU32, drawn: &Append<u32>) {
    let mut seen = state.load();
    loop {
        attempts.fetch_add(1);
        match state.compare_exchange_weak(seen, seen * 5 + 1) {
            Ok(old) => return drawn.push(old),
            Err(found) => seen = found,
        }
    }
}

#[kernel(workgroup_size = 64)]
fn node_pushed_once(t: Thread, head: &AtomicU32, next: &mut [u32]) {
    let first = head.load();
    next[t.global_index()] = first;
    let _ = head.compare_exchange(first, t.global_index() as u32); //~ [dropped_exchange]
}

#[kernel(workgroup_size = 64)]
fn keys_are_evicted(t: Thread, keys: &[u32], table: &[AtomicU32], stash: &Append<u32>) {
    let mut key = keys[t.global_index()];
    let mut slot = key % 1021;
    for _ in 0..32 {
        key = table[slot as usize].swap(key);
        if key == 0 {
            return;
        }
        slot = if slot == key % 1021 { 1021 + key % 1019 } else { key % 1021 };
    }
    stash.push(key);
}
