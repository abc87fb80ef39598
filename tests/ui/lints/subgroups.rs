use laneguard::prelude::*;

#[kernel(workgroup_size = 64)]
fn halving_from_sixteen(t: Thread, values: &[f32], total: &AtomicF32) {
    let (mut sum, mut distance) = (values[t.global_index()], 16);
    while distance > 0 {
        sum += t.subgroup_shuffle_down(sum, distance); //~ [subgroup_size]
        distance /= 2;
    }
    if t.local_index() % 32 == 0 {
        total.fetch_add(sum);
    }
}

#[kernel(workgroup_size = 256)]
fn one_in_thirty_two(t: Thread, values: &[u32], total: &AtomicU32) {
    let sum = t.subgroup_sum(values[t.global_index()]);
    if t.global_index() & 31 == 0 {
        total.fetch_add(sum); //~ [subgroup_size]
    }
}

#[kernel(workgroup_size = 32)]
fn workgroup_as_one_subgroup(t: Thread, values: &[f32], sums: &mut [f32]) {
    let sum = t.subgroup_sum(values[t.global_index()]);
    if t.local_index() == 0 {
        sums[t.workgroup_index()] = sum; //~ [subgroup_size]
    }
}

#[kernel(workgroup_size = 128)]
fn last_lane_is_thirty_one(t: Thread, values: &[u32], total: &AtomicU32) {
    let through = t.subgroup_inclusive_sum(values[t.global_index()]);
    if t.lane_index() == 31 {
        total.fetch_add(through); //~ [subgroup_size]
    }
}

#[kernel(workgroup_size = 128)]
fn steps_of_thirty_two(t: Thread, columns: usize, matrix: &[f32], sums: &[AtomicF32]) {
    let row = t.workgroup_index() * t.subgroup_count() + t.subgroup_index();
    let part: f32 = (t.lane_index()..columns).step_by(32).map(|column| matrix[row * columns + column]).sum();
    let sum = t.subgroup_sum(part); //~ [subgroup_size]
    if t.lane_index() == 0 {
        sums[row].fetch_add(sum);
    }
}

#[kernel(workgroup_size = 64)]
fn first_word_of_a_ballot(t: Thread, values: &[u32], total: &AtomicU32) {
    let votes = t.subgroup_ballot(values[t.global_index()] > 0)[0]; //~ [subgroup_size]
    if t.lane_index() == 0 {
        total.fetch_add(votes.count_ones());
    }
}

#[kernel(workgroup_size = 256)]
fn second_level_in_one_round(t: Thread, values: &[u32], totals: &mut [u32]) {
    #[shared]
    let mut parts: [u32; 64];

    let part = t.subgroup_sum(values[t.global_index()]);
    if t.lane_index() == 0 {
        parts[t.subgroup_index()] = part; //~ [subgroup_size]
    }
    t.barrier();
    let total = t.subgroup_sum(if t.local_index() < t.subgroup_count() { parts[t.local_index()] } else { 0 });
    if t.local_index() == 0 {
        totals[t.workgroup_index()] = total;
    }
}

#[kernel(workgroup_size = 256, subgroup_size = 16..)]
fn second_level_that_fits(t: Thread, values: &[u32], totals: &mut [u32]) {
    #[shared]
    let mut parts: [u32; 16];

    let part = t.subgroup_sum(values[t.global_index()]);
    if t.lane_index() == 0 {
        parts[t.subgroup_index()] = part;
    }
    t.barrier();
    if t.subgroup_index() == 0 {
        let total = t.subgroup_sum(if t.lane_index() < t.subgroup_count() { parts[t.lane_index()] } else { 0 });
        if t.lane_index() == 0 {
            totals[t.workgroup_index()] = total;
        }
    }
}

#[kernel(workgroup_size = 128, subgroup_size = 32)]
fn size_is_stated(t: Thread, values: &[u32], sums: &mut [u32]) {
    let sum = t.subgroup_sum(values[t.global_index()]);
    if t.lane_index() == 0 {
        sums[t.global_index() / 32] = sum + t.global_index() as u32 % 32;
    }
}

#[kernel(workgroup_size = 128, subgroup_size = 32..=64)]
fn stated_size_still_races(t: Thread, values: &[u32], sums: &mut [u32]) {
    let sum = t.subgroup_sum(values[t.global_index()]);
    if t.lane_index() == 0 {
        sums[t.workgroup_index()] = sum; //~ [data_race]
    }
}

#[kernel(workgroup_size = 64, subgroup_size = 24)] //~ no device has subgroups of this size
fn size_of_no_device(_t: Thread) {}

#[kernel(workgroup_size = 128)]
fn size_is_asserted(t: Thread, values: &[u32], total: &AtomicU32) {
    assert!(t.subgroup_size() == 32);
    let sum = t.subgroup_sum(values[t.global_index()]) + t.subgroup_shuffle(1, 31);
    if t.local_index() % 32 == 0 {
        total.fetch_add(sum);
    }
}

#[kernel(workgroup_size = 128)]
fn size_is_asked_for(t: Thread, values: &[u32], total: &AtomicU32, out: &mut [u32]) {
    let (mut sum, mut mask) = (values[t.global_index()], t.subgroup_size() / 2);
    while mask > 0 {
        sum += t.subgroup_shuffle_xor(sum, mask);
        mask /= 2;
    }
    let votes: u32 = t.subgroup_ballot(sum > 0).iter().map(|word| word.count_ones()).sum();
    if t.local_index() % t.subgroup_size() == 0 {
        total.fetch_add(votes);
    }
    let mut through = sum;
    for distance in [1, 2, 4, 8, 16, 32, 64] {
        let earlier = t.subgroup_shuffle_up(through, distance);
        if t.lane_index() >= distance {
            through += earlier;
        }
    }
    out[t.global_index()] = t.subgroup_shuffle(through, t.subgroup_size() - 1) + t.subgroup_shuffle_xor(sum, 3);
}

#[kernel(workgroup_size = 64)]
fn leader_of_a_histogram(t: Thread, pixels: &[u32], weights: &[f32], bins: &[AtomicF32]) {
    let bin = pixels[t.global_index()] >> 24;
    let weight = t.subgroup_sum(weights[t.global_index()]);
    if t.lane_index() == 0 {
        bins[bin as usize].fetch_add(weight); //~ [subgroup_leader]
    }
}

#[kernel(workgroup_size = 64)]
fn leader_counts_votes(t: Thread, keys: &[u32], bins: &[AtomicU32]) {
    let key = keys[t.global_index()];
    let votes: u32 = t.subgroup_ballot(key != 0).iter().map(|word| word.count_ones()).sum();
    if t.lane_index() == 0 {
        bins[key as usize].fetch_add(votes); //~ [subgroup_leader]
    }
}

#[kernel(workgroup_size = 64)]
fn leader_takes_its_peers(t: Thread, keys: &[u32], bins: &[AtomicU32]) {
    let key = keys[t.global_index()];
    let is_peer = key == t.subgroup_broadcast_first(key);
    let peers = t.subgroup_sum(is_peer as u32);
    if t.lane_index() == 0 {
        bins[key as usize].fetch_add(peers);
    } else if !is_peer {
        bins[key as usize].fetch_add(1);
    }
}

#[kernel(workgroup_size = 64)]
fn leader_of_one_row(t: Thread, rows: &[u32], values: &[u32], sums: &[AtomicU32]) {
    let sum = t.subgroup_sum(values[t.global_index()]);
    if t.lane_index() == 0 {
        sums[rows[t.workgroup_index()] as usize].fetch_add(sum);
    }
}

#[kernel(workgroup_size = 64)]
fn totals_added_by_all(t: Thread, values: &[f32], sums: &[AtomicF32], hits: &AtomicU32) {
    #[shared]
    let count: AtomicU32;

    let value = values[t.global_index()];
    sums[0].fetch_add(t.subgroup_sum(value)); //~ [repeated_total]
    count.fetch_add((value > 0.0) as u32);
    t.barrier();
    hits.fetch_add(count.load()); //~ [repeated_total]
}

#[kernel(workgroup_size = 64)]
fn totals_shared_out(t: Thread, values: &[f32], sums: &[AtomicF32], steps: &AtomicU32) {
    let value = values[t.global_index()];
    let total = t.reduce(value, |a, b| a + b);
    sums[t.local_index()].fetch_add(total);
    sums[64].fetch_add(value / total);
    steps.fetch_add(t.broadcast(value as u32));
}

#[kernel(workgroup_size = 128)]
fn one_key_at_a_time(t: Thread, keys: &[u32], bins: &[AtomicU32]) {
    let (key, mut is_waiting) = (keys[t.global_index()], true);
    while t.subgroup_any(is_waiting) {
        let least = t.subgroup_min(if is_waiting { key } else { u32::MAX });
        let peers = t.subgroup_sum((key == least) as u32);
        if t.lane_index() == 0 {
            bins[least as usize].fetch_add(peers);
        }
        is_waiting &= key != least;
    }
}

#[kernel(workgroup_size = 128)]
fn four_results_are_added(t: Thread, values: &[u32], total: &AtomicU32) {
    #[shared]
    let mut parts: [u32; 32];

    let part = t.subgroup_sum(values[t.global_index()]);
    if t.lane_index() == 0 {
        parts[t.subgroup_index()] = part; //~ [subgroup_size]
    }
    t.barrier();
    if t.local_index() == 0 {
        total.fetch_add(parts[0] + parts[1] + parts[2] + parts[3]);
    }
}
