// The declarations that every other file here may use.
struct Sizes { n: u32, width: u32, height: u32, depth: u32, pitch: u32, stage: u32, offset: i32 }
struct Ids {
    @builtin(global_invocation_id) id: vec3<u32>,
    @builtin(local_invocation_id) local: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
}

@group(0) @binding(0) var<uniform> size: Sizes;
@group(0) @binding(1) var<storage> input: array<u32>;
@group(0) @binding(2) var<storage> floats: array<f32>;
@group(0) @binding(3) var<storage, read_write> out: array<u32>;
@group(0) @binding(4) var<storage, read_write> other: array<u32>;
@group(0) @binding(5) var<storage, read_write> counter: atomic<u32>;
@group(0) @binding(6) var<storage, read_write> cells: array<atomic<u32>>;
@group(0) @binding(7) var image: texture_storage_2d<r32uint, read_write>;

var<workgroup> tile: array<u32, 1024>;
var<workgroup> grid: array<array<u32, 18>, 18>;
var<workgroup> magnitudes: array<f32, 64>;
var<workgroup> slot: u32;
var<workgroup> tally: atomic<u32>;
var<workgroup> mailbox: atomic<u32>;
var<workgroup> bins: array<atomic<u32>, 64>;

// A compare-exchange that does not fail spuriously. Returns the old value.
fn claim(at: u32, expected: u32, value: u32) -> u32 {
    loop {
        let result = atomicCompareExchangeWeak(&cells[at], expected, value);
        if result.exchanged || result.old_value != expected { return result.old_value; }
    }
    return 0u;
}
