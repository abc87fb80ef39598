//! WGSL that browsers or other versions of wgpu accept, and naga alone refuses.

use super::{Project, expect};

fn draws_its_marks(entry_points: usize, source: &str) {
    Project::new(&[("a.wgsl", source)]).draws_its_marks(entry_points, &["."]);
}

#[test]
fn races_are_followed_through_pointers_and_textures() {
    draws_its_marks(
        2,
        "requires unrestricted_pointer_parameters, pointer_composite_access;
        BUFFER var<workgroup> room: array<u32, 64>;
        @group(0) @binding(1) var image: texture_storage_2d<r32uint, write>;
        fn swap(cells: ptr<workgroup, array<u32, 64>>, me: u32) {
            cells[me] = cells[63u - me]; //~ data_race
        }
        fn fill(cells: ptr<storage, array<u32>, read_write>, at: u32) {
            if at < arrayLength(cells) { set_one(&(*cells)[at]); }
        }
        fn set_one(cell: ptr<storage, u32, read_write>) { *cell = 1u; }
        fn put(to: texture_storage_2d<r32uint, write>, x: u32) {
            textureStore(to, vec2(x / 2u, 0u), vec4(x)); //~ data_race
        }
        ENTRY { swap(&room, id.x % 64u); fill(&out, id.x); }
        @compute @workgroup_size(64) fn paint(@builtin(global_invocation_id) id: vec3u) { put(image, id.x); }",
    );
}

#[test]
fn a_diagnostic_covers_its_block_alone() {
    draws_its_marks(
        1,
        "enable subgroups; BUFFER
        ENTRY {
            @diagnostic(off, subgroup_uniformity) if id.x % 2u == 0u { out[id.x] = subgroupAdd(1u); }
            if id.x % 3u == 0u @diagnostic(off, subgroup_uniformity) { out[id.x] = subgroupAdd(1u); }
            if id.x % 5u == 0u { out[id.x] = subgroupAdd(1u); } //~ divergent_barrier
        }",
    );
}

#[test]
fn one_lane_of_each_subgroup_is_elected() {
    draws_its_marks(
        1,
        "enable subgroups; var<workgroup> sums: array<u32, 64>; var<workgroup> one: u32;
        @compute @workgroup_size(256) fn main(@builtin(subgroup_id) group: u32) {
            if subgroupElect() { sums[group] = 1u; }
            if subgroupElect() { one = group; } //~ data_race
        }",
    );
}

#[test]
fn older_and_newer_spellings_are_read() {
    draws_its_marks(
        1,
        "enable chromium_experimental_push_constant, chromium_disable_uniformity_analysis;
        requires readonly_and_readwrite_storage_textures, packed_4x8_integer_dot_product;
        diagnostic(off, chromium.unreachable_code);
        var<push_constant> gain: f16; BUFFER
        fn next(x: u32) -> u32 { return subgroupShuffle(x, 1i); }
        ENTRY { let push_constant = 1.0h; out[0] = u32(gain * push_constant); } //~ data_race",
    );
}

#[test]
fn other_faults_of_type_are_still_refused() {
    let source = "BUFFER ENTRY { out[id.x] = 1.5f; }";
    expect(Project::new(&[("a.wgsl", source)]).run(&["."]), 2, "a.wgsl:1:");
}
