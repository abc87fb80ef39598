struct Shape { width: u32, pitch: u32 }
@group(0) @binding(0) var<uniform> shape: Shape;
@group(0) @binding(1) var<storage, read_write> image: array<f32>;

// ANCHOR: facts
// laneguard: assume(shape.pitch >= shape.width)
@compute @workgroup_size(8, 8)
fn clear_rows(@builtin(global_invocation_id) id: vec3u) {
    if id.x < shape.width { image[id.y * shape.pitch + id.x] = 0.0; }
}
// ANCHOR_END: facts
