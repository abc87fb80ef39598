use super::everywhere;
use laneguard::prelude::*;

// ANCHOR: by_hand
#[kernel(workgroup_size = 64)]
fn keep_loud(t: Thread, samples: &[u32], loud: &mut [u32], count: &AtomicU32) {
    let i = t.global_index();
    if i < samples.len() && samples[i] > 100 {
        let slot = count.fetch_add(1);
        loud[slot as usize] = samples[i];
    }
}
// ANCHOR_END: by_hand

// ANCHOR: push
#[kernel(workgroup_size = 64)]
fn push_loud(t: Thread, samples: &[u32], loud: &Append<u32>) {
    let i = t.global_index();
    if i < samples.len() && samples[i] > 100 {
        loud.push(samples[i]);
    }
}
// ANCHOR_END: push

// ANCHOR: push_some
#[kernel(workgroup_size = 64)]
fn push_loud_together(t: Thread, samples: &[u32], loud: &Append<u32>) {
    let sample = samples.get(t.global_index()).copied();
    loud.push_some(t, [sample.filter(|&sample| sample > 100)]);
}
// ANCHOR_END: push_some

#[test]
fn each_form_keeps_every_loud_sample() {
    everywhere(|gpu| {
        // ANCHOR: launch
        let samples = gpu.upload(&Vec::from_iter(0..200))?;
        let mut loud = gpu.append_buffer(samples.len())?;
        push_loud(gpu.threads(samples.len()), &samples, &mut loud)?;

        let mut kept = loud.read()?;
        kept.sort();
        assert_eq!(kept, Vec::from_iter(101..200));
        // ANCHOR_END: launch

        loud.clear()?;
        push_loud_together(gpu.threads(200), &samples, &mut loud)?;
        let (mut slots, mut count) = (gpu.zeroed(99)?, gpu.zeroed(1)?);
        keep_loud(gpu.threads(200), &samples, &mut slots, &mut count)?;
        assert_eq!(count.read()?, [99]);
        for mut other in [loud.read()?, slots.read()?] {
            other.sort();
            assert_eq!(other, kept);
        }
        Ok(())
    });
}
