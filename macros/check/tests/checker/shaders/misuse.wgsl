// Wrong uses of atomics. `//~` names the lint expected on its line.

@compute @workgroup_size(64)
fn swap_of_load(t: Ids) {
    out[atomicExchange(&counter, atomicLoad(&counter) + 1u)] = t.id.x; //~ lost_update
}

@compute @workgroup_size(64)
fn store_of_load(t: Ids) {
    let old = atomicLoad(&cells[t.id.x / 2u]);
    atomicStore(&cells[t.id.x / 2u], max(old, input[t.id.x])); //~ lost_update
}

@compute @workgroup_size(64)
fn add_in_the_argument() {
    while !atomicCompareExchangeWeak(&cells[0], atomicLoad(&cells[0]), atomicAdd(&counter, 1u)).exchanged {} //~ atomic_in_cas
}

@compute @workgroup_size(64)
fn swap_loop() {
    var guess = atomicLoad(&counter);
    loop {
        let found = atomicExchange(&counter, guess * 3u); //~ swap_as_cas
        if found == guess { break; }
        guess = found;
    }
}

@compute @workgroup_size(64)
fn judged_by_the_old_value() {
    var guess = atomicLoad(&counter);
    loop {
        let found = atomicCompareExchangeWeak(&counter, guess, guess * 3u).old_value; //~ weak_cas
        if found == guess { break; }
        guess = found;
    }
}

@compute @workgroup_size(64)
fn tried_once(t: Ids) {
    if atomicCompareExchangeWeak(&counter, 0u, 1u).exchanged { out[0] = t.id.x; } //~ weak_cas
}

@compute @workgroup_size(64)
fn probe_moves_on(t: Ids) {
    for (var at = 0u; at < size.n; at++) {
        if atomicCompareExchangeWeak(&cells[at], 0u, t.id.x + 1u).exchanged { break; } //~ weak_cas
    }
}

@compute @workgroup_size(64)
fn stale_guess() {
    let guess = atomicLoad(&counter);
    while !atomicCompareExchangeWeak(&counter, guess, guess + 1u).exchanged {} //~ weak_cas
}

@compute @workgroup_size(64)
fn test_then_store(t: Ids) {
    if input[t.id.x] > atomicLoad(&counter) { atomicStore(&counter, input[t.id.x]); } //~ check_then_act
}

@compute @workgroup_size(64)
fn visit_twice(t: Ids) {
    if atomicLoad(&cells[input[t.id.x]]) == 0u {
        atomicStore(&cells[input[t.id.x]], 1u); //~ check_then_act
        out[atomicAdd(&counter, 1u)] = input[t.id.x];
    }
}

@compute @workgroup_size(64)
fn load_after_add(t: Ids) {
    atomicAdd(&counter, 1u);
    out[atomicLoad(&counter) - 1u] = t.id.x; //~ reread_atomic
}

@compute @workgroup_size(64)
fn reset(t: Ids) {
    if t.id.x == 0u { atomicStore(&counter, 0u); } //~ unordered_atomic
    storageBarrier();
    atomicAdd(&counter, 1u);
}

@compute @workgroup_size(64)
fn total_too_soon(t: Ids, @builtin(workgroup_id) group: vec3<u32>) {
    atomicAdd(&tally, input[t.id.x]);
    if t.lane == 0u { out[group.x] = atomicLoad(&tally); } //~ unordered_atomic
}

@compute @workgroup_size(64)
fn lock(t: Ids) {
    while atomicExchange(&counter, 1u) != 0u {} //~ spin_wait
    out[0] += t.id.x;
    atomicStore(&counter, 0u);
}

@compute @workgroup_size(64)
fn wait_for_all() {
    atomicAdd(&counter, 1u);
    while atomicLoad(&counter) < size.n {} //~ spin_wait
}

@compute @workgroup_size(1)
fn look_back_that_waits(@builtin(workgroup_id) group: vec3<u32>) {
    var at = group.x;
    while at > 0u {
        let word = atomicLoad(&cells[at - 1u]); //~ spin_wait
        if word >> 30u == 2u { break; }
        if word >> 30u == 1u { at--; }
    }
    atomicStore(&cells[group.x], 0x80000000u);
}

@compute @workgroup_size(64)
fn poll_then_give_up(t: Ids) {
    var word = 0u;
    for (var tries = 0u; tries < 100u && word == 0u; tries++) { word = atomicLoad(&counter); } //~ spin_wait
    if word != 0u { out[t.id.x] = word; }
}

@compute @workgroup_size(64)
fn raw_bits(t: Ids) {
    atomicMin(&counter, bitcast<u32>(floats[t.id.x])); //~ float_bits_order
}

@compute @workgroup_size(64)
fn probe_then_store(t: Ids) {
    var at = input[t.id.x] % 256u;
    while atomicLoad(&cells[at]) != 0u { at = (at + 1u) % 256u; }
    atomicStore(&cells[at], input[t.id.x]); //~ check_then_act
}

@compute @workgroup_size(64)
fn bit_claimed_by_a_load(t: Ids) {
    let bit = 1u << input[t.id.x];
    if (atomicLoad(&cells[0]) & bit) == 0u { //~ reread_atomic
        atomicOr(&cells[0], bit);
        out[atomicAdd(&counter, 1u)] = bit;
    }
}

@compute @workgroup_size(64)
fn bit_picked_by_a_load(t: Ids) {
    let free = countTrailingZeros(~atomicLoad(&counter)); //~ reread_atomic
    atomicOr(&counter, 1u << free);
    out[t.id.x] = free;
}

@compute @workgroup_size(64)
fn stock_granted_by_a_load(t: Ids) {
    if atomicLoad(&counter) >= input[t.id.x] { //~ reread_atomic
        atomicSub(&counter, input[t.id.x]);
        out[t.id.x] = input[t.id.x];
    }
}

@compute @workgroup_size(64)
fn start_worked_back_from_a_load(t: Ids) {
    atomicAdd(&counter, input[t.id.x]);
    out[t.id.x] = atomicLoad(&counter) - input[t.id.x]; //~ reread_atomic
}

@compute @workgroup_size(64)
fn count_that_starts_again(t: Ids) {
    if input[t.id.x] == 0u { return; }
    if atomicAdd(&counter, 1u) >= 100u { atomicStore(&counter, 0u); } //~ unordered_atomic
}

@compute @workgroup_size(64)
fn bins_taken_too_soon(t: Ids) {
    atomicAdd(&bins[input[t.id.x] % 64u], 1u);
    out[t.id.x] = atomicExchange(&bins[t.lane], 0u); //~ unordered_atomic
}

@compute @workgroup_size(64)
fn flag_cleared_while_it_is_read(t: Ids) {
    if input[t.id.x] != 0u { atomicStore(&mailbox, 1u); }
    workgroupBarrier();
    if atomicLoad(&mailbox) != 0u { out[t.id.x] = 1u; } //~ unordered_atomic
    if t.lane == 0u { atomicStore(&mailbox, 0u); }
}

@compute @workgroup_size(64)
fn two_earlier_tickets() {
    let k = atomicAdd(&counter, 1u) + 2u;
    let last = out[k - 1u]; //~ ticket_order
    out[k] = last + out[k - 2u];
}

@compute @workgroup_size(64)
fn payload_in_two_buffers(t: Ids) {
    if atomicMax(&counter, input[t.id.x]) < input[t.id.x] {
        out[0] = t.id.x; //~ torn_payload
        other[0] = t.lane;
    }
}

@compute @workgroup_size(64)
fn bits_through_shared_memory(t: Ids) {
    tile[t.lane] = bitcast<u32>(floats[t.id.x]);
    workgroupBarrier();
    atomicMax(&counter, tile[t.lane ^ 1u]); //~ float_bits_order
}

// In the next kernels, buffers of zeros would keep every thread from the mistake.
@compute @workgroup_size(64)
fn column_counts_of_sparse_rows(t: Ids) {
    for (var j = input[t.id.x]; j < input[t.id.x + 1u]; j++) {
        let column = other[j];
        atomicStore(&cells[column], atomicLoad(&cells[column]) + 1u); //~ lost_update
    }
}

@compute @workgroup_size(64)
fn zero_means_no_cell(t: Ids) {
    let cell = input[t.id.x];
    if cell != 0u { atomicStore(&cells[cell - 1u], atomicLoad(&cells[cell - 1u]) + 1u); } //~ lost_update
}

@compute @workgroup_size(64)
fn only_values_in_a_band(t: Ids) {
    let value = input[t.id.x];
    if value >= 100u && value < 200u {
        atomicStore(&cells[value], atomicLoad(&cells[value]) + 1u); //~ lost_update
    }
}

@compute @workgroup_size(64)
fn two_loads() {
    loop {
        let next = atomicLoad(&counter) * 3u;
        if atomicCompareExchangeWeak(&counter, atomicLoad(&counter), next).exchanged { break; } //~ mismatched_exchange
    }
}

@compute @workgroup_size(64)
fn probe_passes_its_key(t: Ids) {
    let key = input[t.id.x];
    var at = key % 64u;
    for (; atomicLoad(&cells[at]) != key; at = (at + 1u) % 64u) {
        loop {
            let result = atomicCompareExchangeWeak(&cells[at], 0u, key); //~ duplicate_key
            if result.exchanged { return; }
            if result.old_value != 0u { break; }
        }
    }
}

@compute @workgroup_size(64)
fn strong_exchange_tried_once() {
    let seen = atomicLoad(&counter);
    loop {
        let result = atomicCompareExchangeWeak(&counter, seen, seen + 1u); //~ dropped_exchange
        if result.exchanged || result.old_value != seen { break; }
    }
}

@compute @workgroup_size(64)
fn sum_in_every_attempt(t: Ids) {
    var seen = atomicLoad(&counter);
    loop {
        atomicAdd(&cells[0], seen / 2u); //~ retried_effect
        let result = atomicCompareExchangeWeak(&counter, seen, seen / 2u);
        if result.exchanged { break; }
        seen = result.old_value;
    }
}

@compute @workgroup_size(64)
fn stock_wraps(t: Ids) {
    if atomicSub(&counter, 1u) == 0u { atomicAdd(&counter, 1u); } else { out[t.id.x] = 1u; } //~ counter_underflow
}

@compute @workgroup_size(64)
fn claim_taken_back(t: Ids) {
    let start = atomicAdd(&counter, input[t.id.x]);
    if start + input[t.id.x] > size.n { atomicSub(&counter, input[t.id.x]); return; } //~ uneven_rollback
    out[t.id.x] = start;
}

@compute @workgroup_size(64)
fn minimum_of_zero(t: Ids) {
    atomicMin(&tally, input[t.id.x]); //~ minimum_from_zero
    out[t.id.x] = workgroupUniformLoad(&tally);
}

@compute @workgroup_size(64)
fn bits_summed(t: Ids) {
    atomicAdd(&counter, bitcast<u32>(floats[t.id.x])); //~ float_bits_arithmetic
}

@compute @workgroup_size(64)
fn fixed_point_maximum(t: Ids) {
    atomicMax(&counter, u32(i32(floats[t.id.x] * 256.0))); //~ signed_as_unsigned
}

@compute @workgroup_size(64)
fn flag_stored_either_way(t: Ids) {
    atomicStore(&counter, u32(input[t.id.x] != 0u)); //~ competing_stores
}

@compute @workgroup_size(64)
fn index_beside_a_minimum(t: Ids) {
    if input[t.id.x] < atomicMin(&counter, input[t.id.x]) { atomicStore(&cells[0], t.id.x); } //~ torn_payload
}

@compute @workgroup_size(64)
fn total_added_by_all(t: Ids) {
    atomicAdd(&counter, subgroupAdd(input[t.id.x])); //~ repeated_total
}

@compute @workgroup_size(64)
fn first_lane_picks_the_bin(t: Ids, @builtin(subgroup_invocation_id) lane: u32) {
    let lanes = subgroupAdd(1u);
    if lane == 0u { atomicAdd(&cells[input[t.id.x]], lanes); } //~ subgroup_leader
}

@compute @workgroup_size(64)
fn last_of_thirty_two(t: Ids) {
    out[t.id.x] = subgroupShuffle(subgroupInclusiveAdd(input[t.id.x]), 31u); //~ subgroup_size
}
