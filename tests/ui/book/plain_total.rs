use laneguard::prelude::*;

// ANCHOR: kernel
#[kernel(workgroup_size = 64)]
fn count_frosts(t: Thread, degrees: &[f32], frosts: &mut u32) {
    let i = t.global_index();
    if i < degrees.len() && degrees[i] < 0.0 {
        *frosts += 1; //~ [data_race]
    }
}
// ANCHOR_END: kernel
