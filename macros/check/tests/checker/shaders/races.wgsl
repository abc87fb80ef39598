// Plain accesses that race, or may. `//~` names the lint expected on its line.

@compute @workgroup_size(64)
fn neighbour(t: Ids) {
    tile[t.lane] = 1u;
    out[t.id.x] = tile[t.lane + 1u]; //~ data_race
}

@compute @workgroup_size(64)
fn all_write() {
    slot = 1u; //~ data_race
}

@compute @workgroup_size(64)
fn every_workgroup_writes(t: Ids, @builtin(workgroup_id) group: vec3<u32>) {
    if t.lane == 0u { out[0] = group.x; } //~ data_race
}

@compute @workgroup_size(64)
fn across_workgroups(t: Ids) {
    other[t.id.x] = 1u;
    storageBarrier();
    out[t.id.x] = other[t.id.x + 1u]; //~ data_race
}

@compute @workgroup_size(64)
fn wrong_kind_of_barrier(t: Ids) {
    other[t.id.x] = 1u;
    workgroupBarrier();
    out[t.id.x] = other[t.id.x ^ 1u]; //~ data_race
}

@compute @workgroup_size(64)
fn back_edge(t: Ids) {
    for (var step = 0u; step < size.n; step++) {
        tile[t.lane] = step;
        workgroupBarrier();
        out[t.id.x] += tile[63u - t.lane]; //~ data_race
    }
}

@compute @workgroup_size(64)
fn after_the_last_iteration(t: Ids) {
    for (var step = 1u; step < size.n; step *= 2u) {
        workgroupBarrier();
        tile[t.lane] = step;
    }
    out[t.id.x] = tile[63u - t.lane]; //~ data_race
}

@compute @workgroup_size(64)
fn loop_that_may_not_run(t: Ids) {
    tile[t.lane] = 1u;
    for (var step = 0u; step < size.n; step++) { workgroupBarrier(); }
    out[t.id.x] = tile[63u - t.lane]; //~ possible_race
}

@compute @workgroup_size(64)
fn overlapping_chunks(t: Ids) {
    for (var k = 0u; k <= size.n; k++) { out[t.id.x * size.n + k] = k; } //~ data_race
}

@compute @workgroup_size(64)
fn stride_of_one_workgroup(t: Ids) {
    for (var i = t.id.x; i < arrayLength(&out); i += 64u) { out[i] = 1u; } //~ data_race
}

@compute @workgroup_size(8, 8)
fn no_guard_on_x(t: Ids) {
    out[t.id.y * size.width + t.id.x] = 1u; //~ possible_race
}

@compute @workgroup_size(8, 8)
fn unrelated_pitch(t: Ids) {
    if t.id.x < size.width { out[t.id.y * size.pitch + t.id.x] = 1u; } //~ possible_race
}

@compute @workgroup_size(8, 8)
fn stencil_in_place(t: Ids) {
    let i = t.id.y * size.width + t.id.x;
    if t.id.x < size.width && t.id.y > 0u { out[i] += out[i - size.width]; } //~ data_race
}

@compute @workgroup_size(64)
fn reverse_from_both_ends(t: Ids) {
    let n = arrayLength(&out);
    if t.id.x < n { out[t.id.x] = out[n - 1u - t.id.x]; } //~ data_race
}

@compute @workgroup_size(64)
fn both_partners_swap(t: Ids) {
    out[t.id.x] = out[t.id.x ^ size.stage]; //~ possible_race
}

@compute @workgroup_size(64)
fn branch_on_contents(t: Ids) {
    if input[t.id.x] == 7u { out[0] = t.id.x; } //~ data_race
}

@compute @workgroup_size(64)
fn scatter(t: Ids) {
    out[input[t.id.x]] = 1u; //~ unproven_access
}

@compute @workgroup_size(64)
fn clamped(t: Ids) {
    out[min(t.id.x, arrayLength(&out) - 1u)] += 1u; //~ possible_race
}

@compute @workgroup_size(64)
fn hash_is_meant_to_wrap(t: Ids) {
    out[(t.id.x * 2654435761u) >> 12u] = 1u; //~ unproven_access
}

@compute @workgroup_size(64)
fn range_too_short() {
    let start = atomicAdd(&counter, 2u);
    for (var k = 0u; k < 3u; k++) { out[start + k] = k; } //~ data_race
}

@compute @workgroup_size(64)
fn counter_that_also_shrinks(t: Ids) {
    out[atomicAdd(&counter, 1u)] = 1u; //~ unproven_access
    if input[t.id.x] == 0u { atomicSub(&counter, 1u); }
}

@compute @workgroup_size(64)
fn tickets_of_each_workgroup(@builtin(workgroup_id) group: vec3<u32>) {
    out[atomicAdd(&tally, 1u)] = group.x; //~ data_race
}

@compute @workgroup_size(64)
fn swap_that_may_store_the_empty_value(t: Ids) {
    if atomicExchange(&counter, input[t.id.x]) == 0u { out[0] = 1u; } //~ unproven_access
}

@compute @workgroup_size(8, 8)
fn neighbouring_texel(t: Ids) {
    textureStore(image, t.id.xy, textureLoad(image, t.id.xy + 1u)); //~ data_race
}

@compute @workgroup_size(64)
fn ties(t: Ids, @builtin(workgroup_id) group: vec3<u32>) {
    atomicMax(&tally, input[t.id.x]);
    workgroupBarrier();
    if atomicLoad(&tally) == input[t.id.x] { out[group.x] = t.id.x; } //~ torn_payload
}

@compute @workgroup_size(64)
fn improvers(t: Ids) {
    if atomicMin(&cells[input[t.id.x]], t.id.x) > t.id.x { out[input[t.id.x]] = 1u; } //~ torn_payload
}

@compute @workgroup_size(64)
fn chained_tickets() {
    let ticket = atomicAdd(&counter, 1u);
    out[ticket + 1u] = out[ticket] + 1u; //~ ticket_order
}

@compute @workgroup_size(64)
fn flag(t: Ids) {
    if t.id.x == 0u { other[0] = 5u; atomicStore(&counter, 1u); }
    if atomicLoad(&counter) == 1u { out[t.id.x] = other[0]; } //~ relaxed_publish
}

@compute @workgroup_size(1)
fn last_workgroup_sums(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    other[group.x] = input[group.x];
    if atomicAdd(&counter, 1u) == groups.x - 1u {
        for (var k = 0u; k < groups.x; k++) { out[0] += other[k]; } //~ relaxed_publish
    }
}

@compute @workgroup_size(64)
fn early_return(t: Ids) {
    if t.id.x >= size.n { return; }
    workgroupBarrier(); //~ divergent_barrier
}

@compute @workgroup_size(64)
fn uneven_loop(t: Ids) {
    for (var i = t.lane; i < size.n; i += 64u) { workgroupBarrier(); } //~ divergent_barrier
}

@compute @workgroup_size(64)
fn flag_read_by_each() {
    if atomicLoad(&counter) == 0u { workgroupBarrier(); } //~ divergent_barrier
}

@compute @workgroup_size(64)
fn subgroup_in_a_branch(t: Ids) {
    if t.lane < 5u { out[t.id.x] = subgroupAdd(1u); } //~ divergent_barrier
}

@compute @workgroup_size(64)
fn several_steps_with_no_barrier(t: Ids) {
    if t.lane < 4u {
        tile[t.lane] += tile[t.lane + 2u]; //~ data_race
        grid[0][t.lane] += grid[0][t.lane + 1u];
    }
}

@compute @workgroup_size(64)
fn two_missing_barriers(t: Ids) {
    tile[t.lane] += tile[t.lane + 2u]; //~ data_race
    workgroupBarrier();
    tile[t.lane] += tile[t.lane + 1u]; //~ data_race
}

@compute @workgroup_size(64)
fn reversal_that_drops_bits(t: Ids) {
    out[reverseBits(t.id.x) >> 24u] = 1u; //~ data_race
}

@compute @workgroup_size(64)
fn one_plane_too_many(t: Ids) {
    if t.id.x > size.depth * size.height * size.width { return; }
    let area = size.width * size.height;
    out[t.id.x % area * size.depth + t.id.x / area] = 1u; //~ possible_race
}

@compute @workgroup_size(64)
fn list_that_stops_too_late(t: Ids) {
    var count = 0u;
    for (var k = 0u; k < size.n; k++) {
        if input[k] < input[t.id.x] {
            out[8u * t.id.x + count] = k; //~ unproven_access
            count++;
            if count == 9u { break; }
        }
    }
}

@compute @workgroup_size(64)
fn next_ticket_from_another_counter() {
    var job = atomicAdd(&cells[0], 1u);
    while job < size.n {
        out[job] = 1u; //~ unproven_access
        job = atomicAdd(&cells[1], 1u);
    }
}

@compute @workgroup_size(64)
fn barrier_in_a_later_iteration(t: Ids) {
    tile[t.lane] = 1u; //~ unproven_access
    for (var step = 0u; step < size.n; step++) {
        if step == 2u { workgroupBarrier(); }
    }
    out[t.id.x] = tile[63u - t.lane];
}
