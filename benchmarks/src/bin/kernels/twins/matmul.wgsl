var<immediate> side: u32;
@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
var<workgroup> tile_a: array<array<f32, 16>, 16>;
var<workgroup> tile_b: array<array<f32, 16>, 16>;

@compute @workgroup_size(16, 16)
fn main(
    @builtin(global_invocation_id) at: vec3<u32>,
    @builtin(local_invocation_id) local: vec3<u32>,
) {
    var sum = 0.0;
    for (var tile = 0u; tile < side / 16u; tile++) {
        tile_a[local.y][local.x] = a[at.y * side + tile * 16u + local.x];
        tile_b[local.y][local.x] = b[(tile * 16u + local.y) * side + at.x];
        workgroupBarrier();
        for (var k = 0u; k < 16u; k++) {
            sum += tile_a[local.y][k] * tile_b[k][local.x];
        }
        workgroupBarrier();
    }
    if at.x < side && at.y < side {
        c[at.y * side + at.x] = sum;
    }
}
