// Right kernels whose indices come from subgroups, sizes in buffers and layouts of several axes.

struct Lanes {
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_id) index: u32,
    @builtin(subgroup_size) size: u32,
    @builtin(num_subgroups) count: u32,
}

@compute @workgroup_size(128)
fn partial_sum_of_each_subgroup(t: Ids, sub: Lanes) {
    let sum = subgroupAdd(input[t.id.x]);
    if sub.lane == 0u { tile[sub.index] = sum; }
    workgroupBarrier();
    out[t.id.x] = tile[t.lane % sub.count];
}

@compute @workgroup_size(128)
fn row_for_each_subgroup(@builtin(workgroup_id) group: vec3<u32>, sub: Lanes) {
    let row = group.x * sub.count + sub.index;
    if row >= size.height { return; }
    for (var x = sub.lane; x < size.width; x += sub.size) { out[row * size.width + x] *= 2u; }
}

@compute @workgroup_size(8, 8)
fn width_from_a_buffer(t: Ids) {
    let width = input[0] / 4u;
    if t.id.x < width && t.id.y < input[1] { out[t.id.y * width + t.id.x] = 1u; }
}

@compute @workgroup_size(8, 8)
fn ghost_cells(t: Ids) {
    if t.id.x >= size.width || t.id.y >= size.height { return; }
    let row = (t.id.y + 1u) * (size.width + 2u);
    out[row + t.id.x + 1u] = 1u;
    if t.id.x == 0u { out[row] = 0u; }
}

@compute @workgroup_size(4, 4, 4)
fn three_axes(t: Ids) {
    if any(t.id >= vec3(size.width, size.height, size.depth)) { return; }
    out[dot(t.id, vec3(1u, size.width, size.width * size.height))] += 1u;
}

fn spread(low: u32) -> u32 {
    var x = low & 0xffffu;
    x = (x | (x << 8u)) & 0x00ff00ffu;
    x = (x | (x << 4u)) & 0x0f0f0f0fu;
    x = (x | (x << 2u)) & 0x33333333u;
    return (x | (x << 1u)) & 0x55555555u;
}

@compute @workgroup_size(8, 8)
fn morton_order(t: Ids) {
    if t.id.x < 1024u && t.id.y < 1024u { out[spread(t.id.x) | (spread(t.id.y) << 1u)] = 1u; }
}

@compute @workgroup_size(64)
fn required_stride(t: Ids) {
    if size.pitch != 4u { return; }
    for (var k = 0u; k < 4u; k++) { out[t.id.x * size.pitch + k] = k; }
}
