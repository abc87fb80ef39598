@group(0) @binding(0) var<storage, read> order: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    // ANCHOR: allow
    // laneguard: allow(unproven_access, reason = "`order` is a permutation")
    out[order[id.x]] = id.x;
    // ANCHOR_END: allow
}
