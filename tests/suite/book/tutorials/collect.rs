use laneguard::prelude::*;

// ANCHOR: by_hand
#[kernel(workgroup_size = 64)]
pub fn keep_loud(t: Thread, samples: &[u32], loud: &mut [u32], count: &AtomicU32) {
    let i = t.global_index();
    if i < samples.len() && samples[i] > 100 {
        let slot = count.fetch_add(1);
        loud[slot as usize] = samples[i];
    }
}
// ANCHOR_END: by_hand

// ANCHOR: push
#[kernel(workgroup_size = 64)]
pub fn push_loud(t: Thread, samples: &[u32], loud: &Append<u32>) {
    let i = t.global_index();
    if i < samples.len() && samples[i] > 100 {
        loud.push(samples[i]);
    }
}
// ANCHOR_END: push

// ANCHOR: push_some
#[kernel(workgroup_size = 64)]
pub fn push_loud_together(t: Thread, samples: &[u32], loud: &Append<u32>) {
    let sample = samples.get(t.global_index()).copied();
    loud.push_some(t, [sample.filter(|&sample| sample > 100)]);
}
// ANCHOR_END: push_some
