use laneguard::prelude::*;

#[kernel(workgroup_size = 64)]
fn reduced(t: Thread, samples: &[f32], peak: &AtomicU32) {
    let highest = t.reduce(samples[t.global_index()], f32::max);
    peak.fetch_max(highest.to_bits()); //~ [float_bits_order]
}

#[kernel(workgroup_size = 64)]
fn reduced_magnitude(t: Thread, samples: &[f32], peak: &AtomicU32) {
    let loudest = t.reduce(samples[t.global_index()].abs(), f32::max);
    peak.fetch_max(loudest.to_bits());
}

#[kernel(workgroup_size = 64)]
fn sum_of_squares(t: Thread, points: &[f32], nearest: &AtomicU32, axes: usize) {
    let point = &points[t.global_index() * axes..][..axes];
    nearest.fetch_min(point.iter().map(|x| x.powi(2)).sum::<f32>().to_bits());
}

// A thread with no samples has the empty sum, -0.0, whose bits beat all the others.
#[kernel(workgroup_size = 64)]
fn sum_that_may_be_empty(t: Thread, samples: &[f32], peak: &AtomicU32) {
    let mine = samples.iter().skip(t.global_index()).step_by(t.thread_count());
    peak.fetch_max(mine.map(|x| x.abs()).sum::<f32>().to_bits()); //~ [float_bits_order]
}
