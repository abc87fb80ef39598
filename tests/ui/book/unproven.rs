use laneguard::prelude::*;

// ANCHOR: kernel
#[kernel(workgroup_size = 64)]
fn invert(t: Thread, order: &[u32], inverse: &mut [u32]) {
    let i = t.global_index();
    if i < order.len() {
        inverse[order[i] as usize] = i as u32; //~ [unproven_access]
    }
}
// ANCHOR_END: kernel
