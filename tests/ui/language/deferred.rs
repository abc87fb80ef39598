// Valid Rust that we cannot compile is still an error, though only once rustc has found none.
use laneguard::prelude::*;

const offset: u32 = 3; //~ upper case

#[kernel(workgroup_size = 64)]
fn lowercase_outer_constant(t: Thread, out: &mut [u32]) {
    out[t.global_index()] = offset; //~ `#[gpu] mod`
}
