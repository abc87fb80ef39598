var<immediate> input_len: u32;
@group(0) @binding(0) var<storage, read> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> count: atomic<u32>;
@group(0) @binding(2) var<storage, read_write> output: array<u32>;
var<workgroup> kept: atomic<u32>;
var<workgroup> base: u32;

@compute @workgroup_size(512)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) me: u32) {
    var items: array<u32, 16>;
    for (var k = 0u; k < 16u; k++) {
        let i = (group.x * 16u + k) * 512u + me;
        if i < input_len {
            items[k] = input[i];
        }
    }
    var slots: array<u32, 16>;
    for (var k = 0u; k < 16u; k++) {
        if (items[k] & 1u) == 1u {
            slots[k] = atomicAdd(&kept, 1u);
        }
    }
    workgroupBarrier();
    if me == 0u {
        base = atomicAdd(&count, atomicLoad(&kept));
    }
    workgroupBarrier();
    let first = base;
    for (var k = 0u; k < 16u; k++) {
        if (items[k] & 1u) == 1u {
            output[first + slots[k]] = items[k];
        }
    }
}
