//! The declarations around a kernel's body.

use crate::kernel::{EMPTY, Kernel, SIZES};

/// Ends the lines that every kernel has.
pub const COMMON: &str = " //";

const SUBGROUP_INPUTS: [(&str, &str); 4] = [
    ("sub_lane", "subgroup_invocation_id"),
    ("sub_id", "subgroup_id"),
    ("sub_size", "subgroup_size"),
    ("sub_count", "num_subgroups"),
];

/// Declares the sizes that come from the buffer.
fn loaded_sizes(kernel: &Kernel) -> String {
    let loaded = SIZES.iter().enumerate().filter(|&(i, _)| kernel.from_buffer[i]);
    loaded.map(|(i, name)| format!("    let {name} = sizes[{i}];\n")).collect()
}

pub fn wgsl(kernel: &Kernel, body: &str) -> String {
    let ([x, y], size, single) = (kernel.size, kernel.threads(), kernel.single_workgroup);
    let (group, groups) = match single[1] {
        true => ("wid.x", "grid.x"),
        false => ("wid.y * grid.x + wid.x", "grid.x * grid.y"),
    };
    let inputs = SUBGROUP_INPUTS.iter().filter(|(name, _)| body.contains(name));
    let inputs: String =
        inputs.map(|(name, input)| format!("@builtin({input}) {name}: u32, ")).collect();
    let passed = SIZES.iter().zip(kernel.from_buffer).filter(|(_, from_buffer)| !from_buffer);
    let passed: String = passed.map(|(name, _)| format!(" let {name} = args.{name};")).collect();
    let loaded = loaded_sizes(kernel);
    format!(
        "struct Args {{ n: u32, width: u32, height: u32, shift: u32 }} //
@group(0) @binding(0) var<uniform> args: Args; //
@group(0) @binding(1) var<storage, read> input: array<u32>; //
@group(0) @binding(2) var<storage, read> sizes: array<u32>; //
@group(0) @binding(3) var<storage, read_write> a: array<u32>; //
@group(0) @binding(4) var<storage, read_write> b: array<u32>; //
@group(0) @binding(5) var<storage, read_write> counters: array<atomic<u32>>; //
@group(0) @binding(8) var<storage, read> starts: array<u32>; //
@group(0) @binding(9) var<storage, read> order: array<u32>; //
@group(0) @binding(10) var<storage, read> slots: array<u32>; //
var<workgroup> tile: array<u32, 512>; //
var<workgroup> rows: array<array<u32, 32>, 32>; //
var<workgroup> tallies: array<atomic<u32>, 16>; //
var<workgroup> slot: u32; //
// single_workgroup = {single:?}
@compute @workgroup_size({x}, {y}) fn main(
    @builtin(local_invocation_index) lane: u32, @builtin(local_invocation_id) lid: vec3u, //
    @builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) wid: vec3u, //
    @builtin(num_workgroups) grid: vec3u, {inputs}//
) {{
    let group = {group}; let me = group * {size}u + lane; let threads = {groups} * {size}u; //
    var sum = 0u;{passed} //
{loaded}{body}}}
"
    )
}

/// `constant` and `spare` are for respellings, and nothing else uses them.
pub fn rust(kernel: &Kernel, body: &str) -> String {
    let size = match kernel.size {
        [x, 1] => x.to_string(),
        [x, y] => format!("({x}, {y})"),
    };
    let workgroups = if kernel.single_workgroup[0] { ", workgroups = 1" } else { "" };
    let loaded = loaded_sizes(kernel);
    format!(
        "#[kernel(workgroup_size = {size}{workgroups})] fn fuzz(
    t: Thread, n: u32, width: u32, height: u32, shift: u32, constant: u32, //
    input: &[u32], sizes: &[u32], a: &mut [u32], b: &mut [u32], counters: &[AtomicU32], //
    offsets: &[Offset], others: &[Offset], #[sorted] starts: &[u32], //
    #[distinct] order: &[u32], #[distinct(except = {EMPTY})] slots: &[u32], //
) {{
    #[shared] let mut tile: [u32; 512]; //
    #[shared] let mut rows: [[u32; 32]; 32]; //
    #[shared] let tallies: [AtomicU32; 16]; //
    #[shared] let spare: [AtomicU32; 1]; //
    #[shared] let mut slot: u32; //
    let (lane, me) = (t.local_index() as u32, t.global_index() as u32); //
    let (group, threads) = (t.workgroup_index() as u32, t.thread_count() as u32); //
    let mut sum = 0u32; //
{loaded}{body}}}
"
    )
}
