use laneguard::prelude::*;

// ANCHOR: kernel
#[kernel(workgroup_size = 64)]
fn keep_loud(t: Thread, samples: &[u32], loud: &mut [u32], count: &AtomicU32) {
    let i = t.global_index();
    if i < samples.len() && samples[i] > 100 {
        let slot = count.swap(count.load() + 1); //~ [lost_update]
        loud[slot as usize] = samples[i];
    }
}
// ANCHOR_END: kernel
