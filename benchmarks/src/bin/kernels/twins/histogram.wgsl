var<immediate> input_len: u32;
@group(0) @binding(0) var<storage, read> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>>;
var<workgroup> local: array<atomic<u32>, 256>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) me: u32) {
    var items: array<u32, 64>;
    for (var k = 0u; k < 64u; k++) {
        let i = (group.x * 64u + k) * 256u + me;
        if i < input_len {
            items[k] = input[i];
        }
    }
    for (var k = 0u; k < 64u; k++) {
        if (group.x * 64u + k) * 256u + me < input_len {
            atomicAdd(&local[items[k] % 256u], 1u);
        }
    }
    workgroupBarrier();
    atomicAdd(&bins[me], atomicLoad(&local[me]));
}
