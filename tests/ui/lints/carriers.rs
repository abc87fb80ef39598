//! A mistake draws its lint whatever holds the data.

use laneguard::prelude::*;

#[kernel(workgroup_size = 64)]
fn parent_beside_a_distance(t: Thread, edges: &[[u32; 3]], distances: &[AtomicU32], parents: &[AtomicU32]) {
    let [from, to, through] = edges[t.global_index()];
    if distances[to as usize].fetch_min(through) > through {
        parents[to as usize].store(from); //~ [torn_payload]
    }
}

#[kernel(workgroup_size = 64)]
fn index_beside_a_maximum(t: Thread, values: &[f32], best: &AtomicF32, index: &AtomicU32) {
    let value = values[t.global_index()];
    if best.fetch_max(value) < value {
        index.swap(t.global_index() as u32); //~ [torn_payload]
    }
}

#[kernel(workgroup_size = 64)]
fn flags_beside_a_distance(t: Thread, round: u32, edges: &[[u32; 2]], distances: &[AtomicU32], stamps: &[AtomicU32], least: &AtomicU32, next: &Append<u32>) {
    let [to, through] = edges[t.global_index()];
    if distances[to as usize].fetch_min(through) > through {
        least.fetch_min(through);
        if stamps[to as usize].swap(round) != round {
            next.push(to);
        }
    }
}

#[kernel(workgroup_size = 64, workgroups = 1)]
fn any_tie_will_do(t: Thread, values: &[u32], winner: &AtomicU32) {
    #[shared]
    let best: AtomicU32;

    best.fetch_max(values[t.local_index()]);
    t.barrier();
    if best.load() == values[t.local_index()] {
        winner.store(t.local_index() as u32);
    }
}

#[kernel(workgroup_size = 64)]
fn sums_behind_a_counter(t: Thread, parents: &[u32], children: &[[u32; 2]], visits: &[AtomicU32], sums: &[AtomicU32]) {
    let mut at = children.len() + t.global_index();
    while at != 0 {
        at = parents[at] as usize;
        if visits[at].fetch_add(1) != 1 {
            break;
        }
        let total = children[at].iter().map(|&child| sums[child as usize].load()).sum(); //~ [relaxed_publish]
        sums[at].store(total);
    }
}

#[kernel(workgroup_size = 64)]
fn memo_behind_a_flag(t: Thread, keys: &[u32], ready: &[AtomicU32], memo: &[AtomicU32], out: &mut [u32]) {
    let key = keys[t.global_index()] as usize;
    out[t.global_index()] = if ready[key].load() == 1 {
        memo[key].load() //~ [relaxed_publish]
    } else {
        memo[key].store(key as u32 * 7);
        ready[key].store(1);
        key as u32 * 7
    };
}

#[kernel(workgroup_size = 64)]
fn through_a_local_array(t: Thread, rows: &[[u32; 16]], totals: &[AtomicU32]) {
    let mut old = [0; 16];
    for k in 0..16 {
        old[k] = totals[k].load();
    }
    for k in 0..16 {
        totals[k].store(old[k] + rows[t.global_index()][k]); //~ [lost_update]
    }
}

#[kernel(workgroup_size = 64)]
fn through_shared_memory(t: Thread, values: &[u32], totals: &[AtomicU32]) {
    #[shared]
    let mut tile: [u32; 64];

    let lane = t.local_index();
    tile[lane] = totals[lane].load();
    t.barrier();
    tile[63 - lane] += values[t.global_index()];
    t.barrier();
    totals[lane].store(tile[lane]); //~ [lost_update]
}

#[kernel(workgroup_size = 64)]
fn through_a_buffer(t: Thread, total: &AtomicU32, tickets: &mut [u32]) {
    tickets[t.global_index()] = total.load();
    total.store(tickets[t.global_index()] + 1); //~ [lost_update]
}

#[kernel(workgroup_size = 64)]
fn own_row_through_an_array(t: Thread, cells: &[AtomicU32]) {
    let (mut old, base) = ([0; 8], t.global_index() * 8);
    for k in 0..8 {
        old[k] = cells[base + k].load();
    }
    for k in 0..8 {
        cells[base + k].store(old[7 - k]);
    }
}

#[kernel(workgroup_size = 64)]
fn tested_by_adding_nothing(t: Thread, values: &[u32], best: &AtomicU32) {
    if values[t.global_index()] > best.fetch_add(0) {
        best.store(values[t.global_index()]); //~ [check_then_act]
    }
}

#[kernel(workgroup_size = 64)]
fn reread_by_oring_nothing(t: Thread, count: &AtomicU32, tickets: &mut [u32]) {
    count.fetch_add(1);
    tickets[t.global_index()] = count.fetch_or(0); //~ [reread_atomic]
}

#[kernel(workgroup_size = 64)]
fn total_read_by_adding_nothing(t: Thread, values: &[u32], sum: &AtomicU32, out: &mut [u32]) {
    sum.fetch_add(values[t.global_index()]);
    t.barrier();
    out[t.global_index()] = sum.fetch_add(0); //~ [unordered_atomic]
}

#[kernel(workgroup_size = 64)]
fn early_out_by_adding_nothing(t: Thread, values: &[u32], stop: &AtomicU32) {
    if stop.fetch_add(0) == 0 && values[t.global_index()] == 7 {
        stop.store(1);
    }
}

#[kernel(workgroup_size = 64)]
fn count_in_a_map(t: Thread, words: &[u32], slots: &[[AtomicU32; 2]]) {
    let (map, word) = (AtomicMap::new(slots), words[t.global_index()]);
    let count = match map.get(word) {
        Some(count) => count + 1,
        None => 1,
    };
    let _ = map.insert(word, count); //~ [lost_update]
}

#[kernel(workgroup_size = 64)]
fn best_in_a_map(t: Thread, pairs: &[[u32; 2]], slots: &[[AtomicU32; 2]]) {
    let (map, [key, value]) = (AtomicMap::new(slots), pairs[t.global_index()]);
    if map.get(key).is_none_or(|best| value > best) {
        map.insert(key, value).unwrap(); //~ [check_then_act]
    }
}

#[kernel(workgroup_size = 64)]
fn unique_by_a_map(t: Thread, words: &[u32], slots: &[[AtomicU32; 2]], unique: &Append<u32>) {
    let (map, word) = (AtomicMap::new(slots), words[t.global_index()]);
    if map.get(word).is_none() {
        map.insert(word, 1).unwrap(); //~ [check_then_act]
        unique.push(word);
    }
}

#[kernel(workgroup_size = 64)]
fn maps_used_well(t: Thread, words: &[u32], old: &[[AtomicU32; 2]], new: &[[AtomicU32; 2]], seen: &[[AtomicU32; 2]], unique: &Append<u32>) {
    let word = words[t.global_index()];
    AtomicMap::new(new).insert(word, AtomicMap::new(old).get(word).unwrap_or(0) + 1).unwrap();
    if AtomicMap::new(seen).add(word, 1) == Ok(0) {
        unique.push(word);
    }
}

#[kernel(workgroup_size = 64)]
fn number_pushed_from_a_load(_t: Thread, next: &AtomicU32, issued: &Append<u32>) {
    issued.push(next.load()); //~ [reread_atomic]
    next.fetch_add(1);
}
