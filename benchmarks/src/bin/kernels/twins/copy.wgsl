var<immediate> input_len: u32;
@group(0) @binding(0) var<storage, read> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) me: u32) {
    var items: array<u32, 8>;
    for (var k = 0u; k < 8u; k++) {
        let i = (group.x * 8u + k) * 256u + me;
        if i < input_len {
            items[k] = input[i];
        }
    }
    for (var k = 0u; k < 8u; k++) {
        let i = (group.x * 8u + k) * 256u + me;
        if i < input_len {
            output[i] = items[k];
        }
    }
}
