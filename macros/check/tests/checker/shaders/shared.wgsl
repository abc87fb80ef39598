// Right uses of workgroup memory. Every barrier here is needed.

@compute @workgroup_size(256)
fn tree_reduction(t: Ids, @builtin(workgroup_id) group: vec3<u32>) {
    tile[t.lane] = input[t.id.x];
    for (var stride = 128u; stride > 0u; stride >>= 1u) {
        workgroupBarrier();
        if t.lane < stride { tile[t.lane] += tile[t.lane + stride]; }
    }
    if t.lane == 0u { out[group.x] = tile[0]; }
}

@compute @workgroup_size(256)
fn interleaved_reduction(t: Ids, @builtin(workgroup_id) group: vec3<u32>) {
    tile[t.lane] = input[t.id.x];
    for (var stride = 1u; stride < 256u; stride *= 2u) {
        workgroupBarrier();
        if t.lane % (2u * stride) == 0u { tile[t.lane] += tile[t.lane + stride]; }
    }
    if t.lane == 0u { out[group.x] = tile[0]; }
}

@compute @workgroup_size(256)
fn reduction_of_run_time_length(t: Ids, @builtin(workgroup_id) group: vec3<u32>) {
    tile[t.lane] = input[t.id.x];
    for (var stride = size.n / 2u; stride > 0u; stride /= 2u) {
        workgroupBarrier();
        if t.lane < stride { tile[t.lane] += tile[t.lane + stride]; }
    }
    if t.lane == 0u { out[group.x] = tile[0]; }
}

@compute @workgroup_size(256)
fn hillis_steele(t: Ids) {
    var sum = input[t.id.x];
    for (var step = 0u; step < 8u; step++) {
        tile[t.lane] = sum;
        workgroupBarrier();
        if t.lane >= (1u << step) { sum += tile[t.lane - (1u << step)]; }
        workgroupBarrier();
    }
    out[t.id.x] = sum;
}

@compute @workgroup_size(128)
fn blelloch(t: Ids) {
    tile[2u * t.lane] = input[2u * t.id.x];
    tile[2u * t.lane + 1u] = input[2u * t.id.x + 1u];
    var offset = 1u;
    for (var busy = 128u; busy > 0u; busy >>= 1u) {
        workgroupBarrier();
        if t.lane < busy { tile[offset * (2u * t.lane + 2u) - 1u] += tile[offset * (2u * t.lane + 1u) - 1u]; }
        offset *= 2u;
    }
    if t.lane == 0u { tile[255] = 0u; }
    for (var busy = 1u; busy < 256u; busy *= 2u) {
        offset >>= 1u;
        workgroupBarrier();
        if t.lane < busy {
            let a = offset * (2u * t.lane + 1u) - 1u;
            let left = tile[a];
            tile[a] = tile[a + offset];
            tile[a + offset] += left;
        }}
    out[2u * t.id.x] = tile[2u * t.lane];
    out[2u * t.id.x + 1u] = tile[2u * t.lane + 1u];
}

@compute @workgroup_size(256)
fn bitonic_sort(t: Ids) {
    tile[t.lane] = input[t.id.x];
    for (var run = 2u; run <= 256u; run *= 2u) {
        for (var gap = run / 2u; gap > 0u; gap /= 2u) {
            workgroupBarrier();
            let partner = t.lane ^ gap;
            if partner > t.lane && (tile[t.lane] > tile[partner]) == ((t.lane & run) == 0u) {
                let low = tile[t.lane];
                tile[t.lane] = tile[partner];
                tile[partner] = low;
            }
        }
    }
    workgroupBarrier();
    out[t.id.x] = tile[t.lane];
}

@compute @workgroup_size(256)
fn bitonic_sort_of_run_time_length(t: Ids) {
    for (var run = 2u; run <= size.n; run *= 2u) {
        for (var gap = run / 2u; gap > 0u; gap /= 2u) {
            let partner = t.lane ^ gap;
            if partner > t.lane && partner < 1024u {
                let low = tile[t.lane];
                tile[t.lane] = tile[partner];
                tile[partner] = low;
            }
            workgroupBarrier();
        }
    }
}

@compute @workgroup_size(128)
fn fft(t: Ids, @builtin(workgroup_id) group: vec3<u32>) {
    for (var k = t.lane; k < 256u; k += 128u) { tile[reverseBits(k) >> 24u] = input[group.x * 256u + k]; }
    for (var half = 1u; half < 256u; half <<= 1u) {
        workgroupBarrier();
        let even = (t.lane / half) * 2u * half + (t.lane & (half - 1u));
        let odd = tile[even + half];
        tile[even + half] = tile[even] - odd;
        tile[even] += odd;
    }
    workgroupBarrier();
    for (var k = t.lane; k < 256u; k += 128u) { out[group.x * 256u + k] = tile[255u - k]; }
}

@compute @workgroup_size(16, 16)
fn padded_transpose(t: Ids, @builtin(workgroup_id) group: vec3<u32>) {
    if t.id.x < size.width && t.id.y < size.height { tile[t.local.y * 17u + t.local.x] = input[t.id.y * size.width + t.id.x]; }
    workgroupBarrier();
    let to = group.yx * 16u + t.local.xy;
    if to.x < size.height && to.y < size.width { out[to.y * size.height + to.x] = tile[t.local.x * 17u + t.local.y]; }
}

@compute @workgroup_size(8, 8)
fn matmul_with_sixteen_items_a_thread(t: Ids, @builtin(workgroup_id) group: vec3<u32>) {
    var sums: array<u32, 16>;
    for (var start = 0u; start < size.depth; start += 8u) {
        for (var k = t.lane; k < 256u; k += 64u) {
            tile[k] = input[(group.y * 32u + k / 8u) * size.depth + start + k % 8u];
            tile[256u + (k % 32u) * 8u + k / 32u] = input[(start + k / 32u) * size.width + group.x * 32u + k % 32u];
        }
        workgroupBarrier();
        for (var k = 0u; k < 8u; k++) {
            for (var item = 0u; item < 16u; item++) {
                sums[item] += tile[(t.local.y * 4u + item / 4u) * 8u + k] * tile[256u + (t.local.x * 4u + item % 4u) * 8u + k];
            }
        }
        workgroupBarrier();
    }
    for (var i = 0u; i < 4u; i++) {
        for (var j = 0u; j < 4u; j++) {
            let at = t.id.xy * 4u + vec2(j, i);
            if at.x < size.width && at.y < size.height { out[at.y * size.width + at.x] = sums[i * 4u + j]; }
        }
    }
}

@compute @workgroup_size(16, 16)
fn halo_stencil(t: Ids) {
    let at = t.local.xy + 1u;
    grid[at.y][at.x] = input[t.id.y * size.width + t.id.x];
    if t.local.x == 0u { grid[at.y][0] = 1u; grid[at.y][17] = 1u; }
    if t.local.y == 0u { grid[0][at.x] = 1u; grid[17][at.x] = 1u; }
    workgroupBarrier();
    if t.id.x < size.width {
        out[t.id.y * size.width + t.id.x] = grid[at.y - 1u][at.x] + grid[at.y + 1u][at.x] + grid[at.y][at.x - 1u] + grid[at.y][at.x + 1u];
    }
}

@compute @workgroup_size(16, 16)
fn red_black_sweeps(t: Ids) {
    let at = t.local.xy + 1u;
    for (var sweep = 0u; sweep < size.n; sweep++) {
        if (at.x + at.y + sweep) % 2u == 0u {
            grid[at.y][at.x] = grid[at.y - 1u][at.x] + grid[at.y + 1u][at.x] + grid[at.y][at.x - 1u] + grid[at.y][at.x + 1u];
        }
        workgroupBarrier();
    }
}

@compute @workgroup_size(64)
fn ping_pong(t: Ids) {
    var src = 0u;
    var dst = 64u;
    for (var step = 0u; step < size.n; step++) {
        tile[dst + t.lane] = tile[src + (t.lane + 1u) % 64u];
        workgroupBarrier();
        let old = src;
        src = dst;
        dst = old;
    }
}

@compute @workgroup_size(64)
fn prefetch_into_the_other_half(t: Ids) {
    for (var step = 0u; step < size.n; step++) {
        tile[(step & 1u) * 64u + t.lane] = input[step * 64u + t.lane];
        workgroupBarrier();
        out[t.id.x] += tile[(step & 1u) * 64u + 63u - t.lane];
    }
}

@compute @workgroup_size(64)
fn barrier_on_the_same_condition(t: Ids) {
    if size.stage == 1u { tile[t.lane] = 1u; }
    if size.stage == 1u { workgroupBarrier(); }
    out[t.id.x] = tile[63u - t.lane];
}

@compute @workgroup_size(64)
fn one_reservation_through_memory(t: Ids) {
    let keep = input[t.id.x] != 0u;
    var rank = 0u;
    if keep { rank = atomicAdd(&tally, 1u); }
    workgroupBarrier();
    if t.lane == 0u { slot = atomicAdd(&counter, atomicLoad(&tally)); }
    workgroupBarrier();
    if keep { out[slot + rank] = t.id.x; }
}

@compute @workgroup_size(64)
fn one_reservation_through_an_atomic(t: Ids) {
    if input[t.id.x] != 0u { tile[atomicAdd(&tally, 1u)] = t.id.x; }
    workgroupBarrier();
    let total = atomicLoad(&tally);
    if t.lane == 63u { atomicStore(&mailbox, atomicAdd(&counter, total)); }
    workgroupBarrier();
    for (var k = t.lane; k < total; k += 64u) { out[atomicLoad(&mailbox) + k] = tile[k]; }
}

@compute @workgroup_size(64)
fn work_queue(t: Ids) {
    loop {
        if t.lane == 0u { slot = atomicAdd(&counter, 1u); }
        let job = workgroupUniformLoad(&slot);
        if job >= size.n { break; }
        out[job * 64u + t.lane] = t.id.x;
    }
}

@compute @workgroup_size(64)
fn election(t: Ids, @builtin(workgroup_id) group: vec3<u32>) {
    atomicMax(&tally, input[t.id.x]);
    workgroupBarrier();
    if atomicLoad(&tally) == input[t.id.x] { atomicExchange(&mailbox, t.lane); }
    workgroupBarrier();
    if atomicLoad(&mailbox) == t.lane { out[group.x] = t.id.x; }
}

@compute @workgroup_size(64)
fn histogram(t: Ids) {
    atomicStore(&bins[t.lane], 0u);
    workgroupBarrier();
    atomicAdd(&bins[input[t.id.x] % 64u], 1u);
    workgroupBarrier();
    let count = atomicLoad(&bins[t.lane]);
    if count > 0u { atomicAdd(&cells[t.lane], count); }
}

@compute @workgroup_size(64)
fn buffer_within_a_workgroup(t: Ids) {
    other[t.id.x] = input[t.id.x];
    storageBarrier();
    out[t.id.x] = other[t.id.x ^ 1u];
}

@compute @workgroup_size(64)
fn stack_for_each_lane(t: Ids) {
    var height = 1u;
    while height > 0u {
        height--;
        let child = input[tile[16u * t.lane + height]];
        if child != 0u && height < 15u {
            tile[16u * t.lane + height] = child;
            tile[16u * t.lane + height + 1u] = child + 1u;
            height += 2u;
        }
    }
}
