// Right uses of buffers and textures.

@compute @workgroup_size(64)
fn grid_stride(t: Ids, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var i = t.id.x; i < arrayLength(&out); i += groups.x * 64u) { out[i] += 1u; }
}

@compute @workgroup_size(64)
fn grid_stride_over_pairs(t: Ids, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var i = t.id.x; i < size.n; i += groups.x * 64u) { out[2u * i] = out[2u * i + 1u]; }
}

@compute @workgroup_size(64)
fn blocked_items(t: Ids) {
    for (var k = 0u; k < 8u; k++) { out[t.id.x * 8u + k] += 1u; }
}

@compute @workgroup_size(64)
fn striped_items(t: Ids, @builtin(workgroup_id) group: vec3<u32>) {
    for (var k = 0u; k < 8u; k++) { out[group.x * 512u + k * 64u + t.lane] += 1u; }
}

@compute @workgroup_size(64)
fn chunks_of_run_time_length(t: Ids, @builtin(num_workgroups) groups: vec3<u32>) {
    let chunk = (size.n + groups.x * 64u - 1u) / (groups.x * 64u);
    for (var i = t.id.x * chunk; i < min((t.id.x + 1u) * chunk, size.n); i++) { out[i] += 1u; }
}

@compute @workgroup_size(64)
fn one_row_a_thread(t: Ids) {
    if t.id.x >= size.height { return; }
    for (var x = 1u; x < size.width; x++) { out[t.id.x * size.width + x] += out[t.id.x * size.width + x - 1u]; }
}

@compute @workgroup_size(64)
fn one_column_a_thread(t: Ids) {
    if t.id.x >= size.width { return; }
    for (var y = 1u; y < size.height; y++) { out[y * size.width + t.id.x] += out[(y - 1u) * size.width + t.id.x]; }
}

@compute @workgroup_size(64)
fn one_row_a_workgroup(t: Ids, @builtin(workgroup_id) group: vec3<u32>) {
    for (var x = t.lane; x < size.width; x += 64u) { out[group.x * size.width + x] += 1u; }
}

@compute @workgroup_size(8, 8)
fn image_with_channels(t: Ids) {
    if any(t.id.xy >= vec2(size.width, size.height)) { return; }
    for (var c = 0u; c < 3u; c++) { out[(t.id.y * size.width + t.id.x) * 3u + c] = c; }
}

@compute @workgroup_size(8, 8)
fn padded_image(t: Ids) {
    if t.id.x < size.width && t.id.y < size.height { out[(t.id.y + 1u) * (size.width + 2u) + t.id.x + 1u] = 1u; }
}

@compute @workgroup_size(8, 8)
fn flipped_image(t: Ids) {
    if t.id.x < size.width && t.id.y < size.height { out[(size.height - 1u - t.id.y) * size.width + size.width - 1u - t.id.x] = 1u; }
}

@compute @workgroup_size(8, 8)
fn pitched_image(t: Ids) {
    if size.pitch >= size.width && t.id.x < size.width && t.id.y < size.height { out[t.id.y * size.pitch + t.id.x] = 1u; }
}

@compute @workgroup_size(8, 8)
fn signed_coordinates(t: Ids) {
    let at = vec2<i32>(t.id.xy);
    if at.x < size.offset && at.y < i32(size.height) { out[at.y * size.offset + at.x] = 1u; }
}

@compute @workgroup_size(4, 4, 4)
fn volume(t: Ids) {
    if t.id.x < size.width && t.id.y < size.height && t.id.z < size.depth {
        out[(t.id.z * size.height + t.id.y) * size.width + t.id.x] += 1u;
    }
}

@compute @workgroup_size(64)
fn transpose_by_division(t: Ids) {
    if t.id.x < size.width * size.height { out[(t.id.x % size.width) * size.height + t.id.x / size.width] = input[t.id.x]; }
}

@compute @workgroup_size(8, 8)
fn transpose_in_place(t: Ids) {
    if t.id.x < t.id.y && t.id.y < size.n {
        let low = out[t.id.y * size.n + t.id.x];
        out[t.id.y * size.n + t.id.x] = out[t.id.x * size.n + t.id.y];
        out[t.id.x * size.n + t.id.y] = low;
    }
}

@compute @workgroup_size(64)
fn reverse_in_place(t: Ids) {
    if t.id.x < size.n / 2u {
        let low = out[t.id.x];
        out[t.id.x] = out[size.n - 1u - t.id.x];
        out[size.n - 1u - t.id.x] = low;
    }
}

@compute @workgroup_size(64)
fn rotate(t: Ids) {
    if t.id.x < size.n { out[(t.id.x + size.stage) % size.n] = input[t.id.x]; }
}

@compute @workgroup_size(64)
fn offset_by_an_argument(t: Ids) {
    out[size.offset + i32(t.id.x)] = 1u;
}

@compute @workgroup_size(64)
fn bitonic_step_by_xor(t: Ids) {
    let partner = t.id.x ^ size.stage;
    if partner > t.id.x && out[t.id.x] > out[partner] {
        let low = out[t.id.x];
        out[t.id.x] = out[partner];
        out[partner] = low;
    }
}

@compute @workgroup_size(64)
fn butterfly_by_division(t: Ids) {
    if size.stage == 0u || t.id.x >= size.n { return; }
    let even = t.id.x / size.stage * 2u * size.stage + t.id.x % size.stage;
    let odd = out[even + size.stage];
    out[even + size.stage] = out[even] - odd;
    out[even] += odd;
}

@compute @workgroup_size(64)
fn butterfly_by_masks(t: Ids) {
    let half = 1u << size.stage;
    let even = 2u * t.id.x - (t.id.x & (half - 1u));
    let odd = out[even + half];
    out[even + half] = out[even] - odd;
    out[even] += odd;
}

@compute @workgroup_size(8, 8)
fn red_black_over_a_buffer(t: Ids) {
    let i = t.id.y * size.width + t.id.x;
    if t.id.x > 0u && t.id.y > 0u && t.id.x + 1u < size.width && t.id.y + 1u < size.height && (t.id.x + t.id.y) % 2u == size.stage {
        out[i] = out[i - 1u] + out[i + 1u] + out[i - size.width] + out[i + size.width];
    }
}

@compute @workgroup_size(64)
fn fold_the_upper_half(t: Ids) {
    if t.id.x < size.n { out[t.id.x] += out[t.id.x + size.n]; }
}

@compute @workgroup_size(64)
fn cursor_in_own_range(t: Ids) {
    var cursor = t.id.x * 16u;
    for (var k = 0u; k < 16u; k++) {
        if input[t.id.x * 16u + k] != 0u { out[cursor] = k; cursor++; }
    }
}

@compute @workgroup_size(64)
fn owner_writes(t: Ids) {
    let at = input[t.id.x];
    if input[at] == t.id.x { out[at] = 1u; }
}

@compute @workgroup_size(8, 8)
fn texels(t: Ids) {
    textureStore(image, t.id.xy, textureLoad(image, t.id.xy) + 1u);
}

@compute @workgroup_size(64)
fn pairs_around_a_barrier_for_other_memory(t: Ids) {
    if t.lane < size.n { out[2u * t.id.x] = 1u; }
    tile[t.lane] = 1u;
    workgroupBarrier();
    if t.lane >= size.n { out[group_base(t) + 2u * t.lane] = 1u; }
    if t.lane == 0u { out[group_base(t) + 1u] = 1u; }
    out[2u * t.id.x] = tile[63u - t.lane];
}

fn group_base(t: Ids) -> u32 {
    return 2u * (t.id.x - t.lane);
}

@compute @workgroup_size(64)
fn bit_reversed_copy(t: Ids) {
    if t.id.x < 4096u { out[reverseBits(t.id.x) >> 20u] = input[t.id.x]; }
}

@compute @workgroup_size(64)
fn bit_reversal_in_place(t: Ids) {
    if size.stage == 0u || size.stage > 31u || t.id.x >= (1u << size.stage) { return; }
    let partner = reverseBits(t.id.x) >> (32u - size.stage);
    if t.id.x < partner {
        let mine = out[t.id.x];
        out[t.id.x] = out[partner];
        out[partner] = mine;
    }
}

@compute @workgroup_size(64)
fn planes_to_pixels(t: Ids) {
    if t.id.x >= size.depth * size.height * size.width { return; }
    let x = t.id.x % size.width;
    let y = t.id.x / size.width % size.height;
    let plane = t.id.x / (size.width * size.height);
    out[(y * size.width + x) * size.depth + plane] = input[t.id.x];
}

@compute @workgroup_size(64)
fn interior_of_a_column(t: Ids) {
    if t.id.x >= size.width { return; }
    for (var y = 1u; y < size.height - 1u; y++) {
        out[y * size.width + t.id.x] += out[(y + 1u) * size.width + t.id.x];
    }
}

@compute @workgroup_size(64)
fn list_that_stops_when_full(t: Ids) {
    var count = 0u;
    for (var k = 0u; k < size.n; k++) {
        if input[k] < input[t.id.x] {
            out[8u * t.id.x + count] = k;
            count++;
            if count == 8u { break; }
        }
    }
}
