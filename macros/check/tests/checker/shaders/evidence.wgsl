// Races that a rule with a missing case would prove, and right kernels that a careless witness would
// reject.

@compute @workgroup_size(64)
fn inner_loop_may_return(t: Ids) {
    for (var step = 0u; step < size.n; step++) {
        tile[t.lane] = step;
        workgroupBarrier();
        for (var k = 0u; k < size.width; k++) {
            if input[k] == 0u { return; }
            out[t.id.x] += tile[k]; //~ data_race
        }
    }
}

@compute @workgroup_size(64)
fn test_of_an_inner_loop_is_repeated_after_it(t: Ids) {
    for (var step = 0u; step < size.n; step++) {
        tile[t.lane] = step;
        workgroupBarrier();
        var k = 0u;
        for (; k < size.width; k++) { out[t.id.x] += tile[k]; } //~ data_race
        if k < size.width { workgroupBarrier(); }
    }
}

@compute @workgroup_size(64)
fn cursor_is_broadcast(t: Ids) {
    var at = t.lane;
    for (var step = 0u; step < size.n; step++) {
        tile[at] = 1u; //~ data_race
        if t.lane == 0u { slot = at; }
        at = workgroupUniformLoad(&slot) + 64u;
    }
}

@compute @workgroup_size(64)
fn counter_is_reset_after_a_ticket_was_kept(t: Ids) {
    let kept = atomicAdd(&tally, 1u);
    workgroupBarrier();
    for (var step = 0u; step < size.n; step++) {
        let drawn = atomicAdd(&tally, 1u);
        tile[kept] = 1u; //~ unproven_access
        tile[drawn] = 2u;
        workgroupBarrier();
        if t.lane == 0u { atomicStore(&tally, 0u); }
        workgroupBarrier();
    }
}

@compute @workgroup_size(64)
fn swap_comes_before_other_additions(t: Ids) {
    atomicAdd(&tally, 1u);
    if t.lane == 0u { tile[0] = atomicExchange(&tally, 0u); }
    workgroupBarrier();
    if atomicLoad(&tally) != 0u { slot = t.lane; } //~ unproven_access
}

@compute @workgroup_size(64)
fn high_bits_join_a_shuffle(t: Ids) {
    var x = t.id.x & 0xffffu;
    x = (x | (x << 8u)) & 0x00ff00ffu;
    x = (x | (x << 4u)) & 0x0f0f0f0fu;
    x = (x | (x << 2u)) & 0x33333333u;
    if t.id.x < 65536u { out[x ^ ((input[t.id.x] >> 16u) & 0xffu)] = 1u; } //~ unproven_access
}

@compute @workgroup_size(64)
fn race_behind_a_required_size(t: Ids) {
    if size.n != 100u { return; }
    out[0] += t.id.x; //~ data_race
}

@compute @workgroup_size(64)
fn lanes_repeat_in_each_subgroup(@builtin(subgroup_invocation_id) lane: u32) {
    tile[lane] = 1u; //~ possible_race
}

@compute @workgroup_size(64)
fn many_points_pass_a_test_of_floats(t: Ids) {
    if f32(t.id.x) * 0.125 < 0.5 { out[0] += 1u; } //~ data_race
}

@compute @workgroup_size(64)
fn one_point_passes_a_test_of_floats(t: Ids) {
    if f32(t.id.x) < 0.5 { out[0] += 1u; } //~ unproven_access
}

@compute @workgroup_size(64)
fn many_tickets_pass(t: Ids) {
    if atomicAdd(&tally, 1u) >= 62u { slot = t.lane; } //~ data_race
}

@compute @workgroup_size(64)
fn one_ticket_passes(t: Ids) {
    if atomicAdd(&tally, 1u) >= 63u { slot = t.lane; } //~ unproven_access
}

@compute @workgroup_size(64)
fn one_thread_skips_a_loop(t: Ids) {
    var is_first = true;
    for (var k = 0u; k < t.id.x; k++) { is_first = false; }
    if is_first { out[0] = 1u; } //~ unproven_access
}
