// rustc explains what is not valid Rust, and we add nothing.
use laneguard::prelude::*;

#[kernel(workgroup_size = 64)]
fn mismatch(t: Thread, out: &mut [u32]) {
    out[t.global_index()] = 1.5; //~ mismatched types
}

#[kernel(workgroup_size = 64)]
fn misspelt(t: Thread, input: &[f32], out: &mut [f32]) {
    let value = input[t.global_index()].sqr(); //~ no method named `sqr`
    out[t.global_index()] = value + valeu; //~ cannot find value `valeu`
}

#[kernel(workgroup_size = (8, 8))]
fn planar(_t: Thread) {}

fn launch(gpu: &Gpu) -> Result<(), laneguard::Error> {
    planar(gpu.threads(64usize)) //~ mismatched types
}
