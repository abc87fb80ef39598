// Right uses of atomics.

@compute @workgroup_size(64)
fn ticket(t: Ids) {
    if input[t.id.x] != 0u { out[atomicAdd(&counter, 1u)] = t.id.x; }
}

@compute @workgroup_size(64)
fn ticketed_range(t: Ids) {
    let start = atomicAdd(&counter, input[t.id.x]);
    for (var k = 0u; k < input[t.id.x]; k++) { out[start + k] = k; }
}

@compute @workgroup_size(64)
fn ticket_in_a_bucket(t: Ids) {
    let bucket = input[t.id.x] % 100u;
    let rank = atomicAdd(&cells[bucket], 1u);
    if rank < size.pitch { out[bucket * size.pitch + rank] = t.id.x; }
}

@compute @workgroup_size(64)
fn pop() {
    let top = atomicSub(&counter, 1u);
    if top > 0u { out[top - 1u] += 1u; }
}

@compute @workgroup_size(64)
fn bounded_ticket(t: Ids) {
    var seen = atomicLoad(&counter);
    loop {
        if seen >= size.n { return; }
        let result = atomicCompareExchangeWeak(&counter, seen, seen + 1u);
        if result.exchanged { break; }
        seen = result.old_value;
    }
    out[seen] = t.id.x;
}

@compute @workgroup_size(64)
fn winner_of_a_swap(t: Ids) {
    if atomicExchange(&cells[input[t.id.x]], 1u) == 0u { out[input[t.id.x]] = t.id.x; }
}

@compute @workgroup_size(64)
fn winner_of_a_bit(t: Ids) {
    let node = input[t.id.x];
    let bit = 1u << (node % 32u);
    if (atomicOr(&cells[node / 32u], bit) & bit) == 0u { out[node] = t.id.x; }
}

@compute @workgroup_size(64)
fn winner_of_an_exchange(t: Ids) {
    loop {
        let result = atomicCompareExchangeWeak(&cells[input[t.id.x]], 0u, t.id.x + 1u);
        if result.exchanged { out[input[t.id.x]] = t.id.x; }
        if result.exchanged || result.old_value != 0u { break; }
    }
}

@compute @workgroup_size(64)
fn allocate_and_adopt(t: Ids) {
    var child = atomicLoad(&cells[input[t.id.x]]);
    if child == 0u {
        let fresh = atomicAdd(&counter, 1u) + 1u;
        let winner = claim(input[t.id.x], 0u, fresh);
        child = select(winner, fresh, winner == 0u);
    }
    out[t.id.x] = child;
}

@compute @workgroup_size(64)
fn float_sum(t: Ids) {
    var done = false;
    var seen = atomicLoad(&counter);
    while !done {
        let result = atomicCompareExchangeWeak(&counter, seen, bitcast<u32>(bitcast<f32>(seen) + floats[t.id.x]));
        done = result.exchanged;
        seen = result.old_value;
    }
}

@compute @workgroup_size(64)
fn float_sum_by_taking_the_cell(t: Ids) {
    var carry = floats[t.id.x];
    while carry != 0.0 {
        let sum = carry + bitcast<f32>(atomicExchange(&counter, 0u));
        carry = bitcast<f32>(atomicExchange(&counter, bitcast<u32>(sum)));
    }
}

@compute @workgroup_size(64)
fn pre_test(t: Ids) {
    if input[t.id.x] < atomicLoad(&counter) { atomicMin(&counter, input[t.id.x]); }
}

@compute @workgroup_size(64)
fn early_out(t: Ids, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var i = t.id.x; i < size.n; i += groups.x * 64u) {
        if atomicLoad(&counter) != 0u { break; }
        if input[i] == 7u { atomicStore(&counter, 1u); }
    }
}

@compute @workgroup_size(64)
fn own_cell(t: Ids) {
    atomicStore(&cells[t.id.x], atomicLoad(&cells[t.id.x]) * 3u);
}

@compute @workgroup_size(64)
fn magnitude(t: Ids) {
    atomicMax(&counter, bitcast<u32>(floats[t.id.x] * floats[t.id.x] + abs(floats[0])));
}

@compute @workgroup_size(64)
fn ordered_key(t: Ids) {
    let bits = bitcast<u32>(floats[t.id.x]);
    atomicMax(&counter, bits ^ (u32(i32(bits) >> 31u) | 0x80000000u));
}

@compute @workgroup_size(1)
fn look_back_with_a_fallback(@builtin(workgroup_id) group: vec3<u32>) {
    atomicStore(&cells[group.x], input[group.x] | 0x40000000u);
    var sum = 0u;
    for (var at = group.x; at > 0u; at--) {
        var word = 0u;
        for (var tries = 0u; tries < 8u && word >> 30u == 0u; tries++) { word = atomicLoad(&cells[at - 1u]); }
        if word >> 30u == 0u { word = input[at - 1u]; }
        sum += word & 0x3fffffffu;
        if word >> 30u == 2u { break; }
    }
    atomicStore(&cells[group.x], (sum + input[group.x]) | 0x80000000u);
    out[group.x] = sum;
}

@compute @workgroup_size(64)
fn union_find(t: Ids) {
    var a = t.id.x;
    var b = input[t.id.x];
    loop {
        loop { let parent = atomicLoad(&cells[a]); if parent == a { break; } a = parent; }
        loop { let parent = atomicLoad(&cells[b]); if parent == b { break; } b = parent; }
        if a == b || atomicCompareExchangeWeak(&cells[max(a, b)], max(a, b), min(a, b)).exchanged { break; }
    }
}

@compute @workgroup_size(64)
fn next_ticket_taken_at_the_end() {
    var job = atomicAdd(&counter, 1u);
    while job < size.n {
        out[job] += 1u;
        job = atomicAdd(&counter, 1u);
    }
}

@compute @workgroup_size(64)
fn count_loaded_on_both_sides_of_a_barrier(t: Ids) {
    if input[t.id.x] != 0u { atomicAdd(&tally, 1u); }
    workgroupBarrier();
    if t.lane == 0u { slot = atomicAdd(&counter, atomicLoad(&tally)); }
    workgroupBarrier();
    if t.lane < atomicLoad(&tally) { out[slot + t.lane] = 1u; }
}

@compute @workgroup_size(64)
fn union_by_minimum(t: Ids) {
    var a = input[t.id.x];
    var b = t.id.x;
    loop {
        a = atomicLoad(&cells[a]);
        b = atomicLoad(&cells[b]);
        let old = atomicMin(&cells[max(a, b)], min(a, b));
        if old == max(a, b) { break; }
        b = min(a, b);
        a = old;
    }
}

@compute @workgroup_size(64)
fn first_free_bit(t: Ids) {
    var taken = atomicLoad(&counter);
    while taken != 0xffffffffu {
        let bit = 1u << countTrailingZeros(~taken);
        taken = atomicOr(&counter, bit);
        if (taken & bit) == 0u {
            out[t.id.x] = bit;
            break;
        }
    }
}

@compute @workgroup_size(64)
fn count_that_stays_at_its_limit() {
    if atomicAdd(&counter, 1u) >= 100u { atomicStore(&counter, 100u); }
}

@compute @workgroup_size(64)
fn budget_for_errors(t: Ids) {
    if atomicLoad(&counter) > 100u { return; }
    if input[t.id.x] == 0u {
        atomicAdd(&counter, 1u);
        out[t.id.x] = 1u;
    }
}

@compute @workgroup_size(64)
fn mailboxes(t: Ids) {
    let mail = atomicExchange(&cells[t.id.x], 0u);
    atomicAdd(&cells[input[t.id.x]], mail / 2u);
}

@compute @workgroup_size(64)
fn magnitude_through_shared_memory(t: Ids) {
    magnitudes[t.lane] = abs(floats[t.id.x]);
    workgroupBarrier();
    atomicMax(&counter, bitcast<u32>(magnitudes[t.lane ^ 1u]));
}

@compute @workgroup_size(64)
fn errors_reported_after_an_early_out(t: Ids) {
    if atomicLoad(&counter) != 0u { return; }
    out[t.id.x] *= 3u;
    atomicOr(&counter, u32(out[t.id.x] == 0u));
}
