// Finds the first entry that is less than the one before it.

fn is_wrong(index: u32) -> bool {
    let sign = vec2(job.sign_low, job.sign_high);
    let value = entry(index);
    let own = value ^ sign;
    let before = entry(max(index, 1u) - 1u) ^ sign;
    return is_too_wide(value) | (own.y < before.y) | ((own.y == before.y) & (own.x < before.x));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>) {
    begin();
    let step = grid.x * THREADS;
    var found = vec4(job.len);
    for (var first = id.x; first < job.len; first += 4u * step) {
        // Without branches, the four loads are in flight together.
        let at = min(first + vec4(0u, 1u, 2u, 3u) * step, vec4(job.len - 1u));
        let wrong = vec4(is_wrong(at.x), is_wrong(at.y), is_wrong(at.z), is_wrong(at.w));
        found = min(found, select(vec4(job.len), at, wrong));
    }
    if any(found < vec4(job.len)) {
        blame(min(min(found.x, found.y), min(found.z, found.w)));
    }
}
