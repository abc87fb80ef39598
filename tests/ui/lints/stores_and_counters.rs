use laneguard::prelude::*;

#[kernel(workgroup_size = 64)]
fn shared_count_stored(t: Thread, values: &[u32], total: &AtomicU32) {
    #[shared]
    let count: AtomicU32;

    if values[t.global_index()] > 0 {
        count.fetch_add(1);
    }
    t.barrier();
    if t.local_index() == 0 && count.load() > 0 {
        total.store(count.load()); //~ [competing_stores]
    }
}

#[kernel(workgroup_size = 64)]
fn subgroup_maximum_stored(t: Thread, values: &[f32], top: &AtomicF32) {
    let most = t.subgroup_max(values[t.global_index()]);
    if t.lane_index() == 0 {
        top.store(most); //~ [competing_stores]
    }
}

#[kernel(workgroup_size = 64)]
fn flag_as_true_or_false(t: Thread, old: &[u32], new: &[u32], changed: &AtomicU32) {
    let i = t.global_index();
    if i < old.len() {
        changed.store((old[i] != new[i]) as u32); //~ [competing_stores]
    }
}

#[kernel(workgroup_size = 64)]
fn flag_in_two_branches(t: Thread, values: &[f32], sorted: &AtomicU32) {
    if values[t.global_index()] <= values[t.global_index() + 1] {
        sorted.store(1); //~ [competing_stores]
    } else {
        sorted.store(0);
    }
}

#[kernel(workgroup_size = 64)]
fn four_to_a_cell(t: Thread, fine: &[f32], coarse: &[AtomicF32]) {
    coarse[t.global_index() / 4].store(fine[t.global_index()]); //~ [competing_stores]
}

#[kernel(workgroup_size = 64)]
fn stores_that_agree(t: Thread, n: u32, values: &[u32], flag: &AtomicU32, size: &AtomicU32, copies: &[AtomicU32]) {
    let i = t.global_index();
    if values[i] == 0 {
        flag.store(1);
    }
    size.store(n * 2);
    copies[i / 4].store(values[i / 4] + 1);
}

#[kernel(workgroup_size = 64)]
fn any_answer_will_do(t: Thread, values: &[u32], found: &AtomicU32, status: &AtomicU32, parents: &[AtomicU32]) {
    let (i, value) = (t.global_index(), values[t.global_index()]);
    match value {
        7 => found.store(i as u32),
        8 => status.store(1),
        9 => status.store(2),
        _ => {}
    }
    parents[value as usize].store(i as u32);
}

#[kernel(workgroup_size = 64)]
fn a_cell_for_each_workgroup(t: Thread, values: &[u32], totals: &[AtomicU32]) {
    totals[t.workgroup_index()].store(t.reduce(values[t.global_index()], |a, b| a + b));
}

#[kernel(workgroup_size = 64, workgroups = 1)]
fn only_one_workgroup(t: Thread, values: &[u32], total: &AtomicU32) {
    total.store(t.reduce(values[t.global_index()], |a, b| a + b));
}

#[kernel(workgroup_size = 64)]
fn election(t: Thread, elected: &mut [u32]) {
    #[shared]
    let leader: AtomicU32;

    leader.store(t.local_index() as u32);
    t.barrier();
    elected[t.global_index()] = (leader.load() == t.local_index() as u32) as u32;
}

#[kernel(workgroup_size = 64)]
fn bins_of_minima(t: Thread, keys: &[u32], distances: &[f32], out: &mut [[u32; 2]]) {
    #[shared]
    let least: [AtomicU32; 64];
    #[shared]
    let nearest: AtomicF32;

    let i = t.global_index();
    least[t.local_index()].store(0);
    t.barrier();
    least[keys[i] as usize % 64].fetch_min(i as u32); //~ [minimum_from_zero]
    nearest.fetch_min(distances[i].abs()); //~ [minimum_from_zero]
    t.barrier();
    out[i] = [least[t.local_index()].load(), nearest.load().to_bits()];
}

#[kernel(workgroup_size = 64)]
fn minima_that_can_fall(t: Thread, keys: &[u32], changes: &[i32], out: &mut [[u32; 2]]) {
    #[shared]
    let least: [AtomicU32; 64];
    #[shared]
    let worst_loss: AtomicI32;

    let i = t.global_index();
    least[t.local_index()].store(u32::MAX);
    t.barrier();
    least[keys[i] as usize % 64].fetch_min(i as u32);
    worst_loss.fetch_min(changes[i]);
    t.barrier();
    out[i] = [least[t.local_index()].load(), worst_loss.load() as u32];
}

#[kernel(workgroup_size = 64)]
fn free_list_wraps(t: Thread, free: &[u32], count: &AtomicU32, taken: &mut [u32]) {
    let top = count.fetch_sub(1); //~ [counter_underflow]
    if top == 0 {
        count.fetch_add(1);
        return;
    }
    taken[t.global_index()] = free[top as usize - 1];
}

#[kernel(workgroup_size = 64)]
fn orders_wrap(t: Thread, orders: &[[u32; 2]], stock: &[AtomicU32], filled: &mut [u32]) {
    let [item, amount] = orders[t.global_index()];
    let had = stock[item as usize].fetch_sub(amount); //~ [counter_underflow]
    if had < amount {
        stock[item as usize].fetch_add(amount);
    }
    filled[t.global_index()] = (had >= amount) as u32;
}

#[kernel(workgroup_size = 64)]
fn counters_that_do_not_wrap(t: Thread, signed: &AtomicI32, cast: &AtomicU32, bounded: &AtomicU32, waiting: &AtomicU32, out: &mut [[u32; 4]]) {
    let row = &mut out[t.global_index()];
    if signed.fetch_sub(1) > 0 { row[0] = 1 } else { signed.fetch_add(1); }
    if cast.fetch_sub(1) as i32 > 0 { row[1] = 1 } else { cast.fetch_add(1); }
    if (1..=1000).contains(&bounded.fetch_sub(1)) { row[2] = 1 } else { bounded.fetch_add(1); }
    if waiting.fetch_sub(1) == 1 { row[3] = 1 }
}

#[kernel(workgroup_size = 64)]
fn even_claims_are_taken_back(t: Thread, capacity: u32, used: &AtomicU32, starts: &mut [u32]) {
    let start = used.fetch_add(4);
    if start + 4 > capacity {
        used.fetch_sub(4);
    } else {
        starts[t.global_index()] = start;
    }
}

#[kernel(workgroup_size = 64)]
fn bits_added(t: Thread, forces: &[[f32; 2]], sums: &[AtomicU32]) {
    let [x, y] = forces[t.global_index()];
    sums[0].fetch_sub((x * 0.5).to_bits()); //~ [float_bits_arithmetic]
    let _ = sums[1].fetch_update(|old| Some(old + y.to_bits())); //~ [float_bits_arithmetic]
}

#[kernel(workgroup_size = 64)]
fn bits_used_well(t: Thread, values: &[f32], sums: &[AtomicU32]) {
    let x = values[t.global_index()];
    sums[0].fetch_add(x.to_bits() >> 31);
    sums[1].fetch_xor(x.to_bits());
    sums[2].fetch_add((x * 1024.0) as u32);
    let _ = sums[3].fetch_update(|old| Some((f32::from_bits(old) + x).to_bits()));
}

#[kernel(workgroup_size = 64)]
fn signed_bounds(t: Thread, heights: &[i32], xs: &[f32], bounds: &[AtomicU32]) {
    bounds[0].fetch_max(heights[t.global_index()] as u32); //~ [signed_as_unsigned]
    bounds[1].fetch_min((xs[t.global_index()] * 100.0) as i32 as u32); //~ [signed_as_unsigned]
}

#[kernel(workgroup_size = 64)]
fn signs_dealt_with(t: Thread, floor: i32, heights: &[i32], bounds: &[AtomicU32]) {
    let height = heights[t.global_index()];
    bounds[0].fetch_max(height as u32 ^ 1 << 31);
    bounds[1].fetch_max(height.max(0) as u32);
    bounds[2].fetch_max(height.unsigned_abs());
    bounds[3].fetch_max((height - floor) as u32);
    bounds[4].fetch_max(height.abs() as u32);
    bounds[5].fetch_max(height.clamp(0, 255) as u32);
    if height >= 0 {
        bounds[6].fetch_max(height as u32);
    }
}

#[kernel(workgroup_size = 64)]
fn search_by_levels(t: Thread, level: u32, neighbours: &[[u32; 4]], levels: &[AtomicU32]) {
    let node = t.global_index();
    let is_next = |&other: &u32| levels[other as usize].load() == level;
    if levels[node].load() == u32::MAX && neighbours[node].iter().any(is_next) {
        levels[node].store(level + 1);
    }
}
