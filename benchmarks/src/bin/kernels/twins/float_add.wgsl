var<immediate> input_len: u32;
@group(0) @binding(0) var<storage, read> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> cells: array<atomic<f32>>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) me: u32) {
    for (var k = 0u; k < 8u; k++) {
        let i = (group.x * 8u + k) * 256u + me;
        if i < input_len {
            let cell = (input[i] >> 1u) & (arrayLength(&cells) - 1u);
            atomicAdd(&cells[cell], f32(input[i] & 1u));
        }
    }
}
