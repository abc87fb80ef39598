use laneguard::prelude::*;

// ANCHOR: kernel
#[kernel(workgroup_size = 64)]
fn paint(t: Thread, pixels: &[u32], depths: &[f32], nearest: &[AtomicF32], owners: &[AtomicU32]) {
    let (i, pixel) = (t.global_index(), pixels[t.global_index()] as usize);
    if depths[i] < nearest[pixel].fetch_min(depths[i]) {
        owners[pixel].store(i as u32); //~ [torn_payload]
    }
}
// ANCHOR_END: kernel
