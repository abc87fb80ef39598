var<immediate> input_len: u32;
@group(0) @binding(0) var<storage, read> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> total: atomic<u32>;
var<workgroup> partial: array<u32, 256>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) me: u32) {
    var mine = 0u;
    for (var k = 0u; k < 32u; k++) {
        let i = (group.x * 32u + k) * 256u + me;
        if i < input_len {
            mine += input[i];
        }
    }
    partial[me] = mine;
    for (var half = 128u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if me < half {
            partial[me] += partial[me + half];
        }
    }
    if me == 0u {
        atomicAdd(&total, partial[0]);
    }
}
