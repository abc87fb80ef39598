use super::{assert_prints, everywhere};
use laneguard::Error;
use laneguard::prelude::*;

// ANCHOR: runs
#[kernel(workgroup_size = 64)]
fn sum_runs(t: Thread, values: &[u32], total: &AtomicU32) {
    for k in 0..16 {
        if let Some(&value) = values.get(t.global_index() * 16 + k) {
            total.fetch_add(value);
        }
    }
}
// ANCHOR_END: runs

// ANCHOR: strides
#[kernel(workgroup_size = 64)]
fn sum_strides(t: Thread, values: &[u32], total: &AtomicU32) {
    let mut mine = 0;
    for i in (t.global_index()..values.len()).step_by(t.thread_count()) {
        mine += values[i];
    }
    let ours = t.reduce(mine, |a, b| a + b);
    if t.local_index() == 0 {
        total.fetch_add(ours);
    }
}
// ANCHOR_END: strides

#[test]
fn strides_cost_less_than_runs() -> Result<(), Error> {
    // ANCHOR: report
    let gpu = Gpu::simulator();
    let (values, mut total) = (gpu.upload(&[1; 4096])?, gpu.zeroed(1)?);
    let report = gpu.cost_report(|| sum_runs(gpu.threads(256), &values, &mut total))?;
    println!("{report}");
    // ANCHOR_END: report
    assert_prints("runs", report);
    let report = gpu.cost_report(|| sum_strides(gpu.threads(256), &values, &mut total))?;
    assert!(report.lines().iter().all(|l| l.contended_atomics + l.uncoalesced_sectors == 0));
    assert_prints("strides", report);
    assert_eq!(total.read()?, [2 * 4096]);
    Ok(())
}

#[test]
fn the_profiler_times_a_launch() {
    everywhere(|gpu| {
        let (values, mut total) = (gpu.upload(&[1; 1000])?, gpu.zeroed(1)?);
        // ANCHOR: profile
        let profiler = gpu.profiler()?;
        sum_strides(gpu.threads(256), &values, &mut total)?;
        let profile = profiler.finish()?;
        println!("{profile}");
        // ANCHOR_END: profile
        // Other tests launch on the same device meanwhile.
        assert!(profile.kernels().iter().any(|kernel| kernel.name == "sum_strides"));
        assert_eq!(total.read()?, [1000]);
        Ok(())
    });
}

// ANCHOR: quads
#[kernel(workgroup_size = 64)]
fn double(t: Thread, quads: &mut [[f32; 4]]) {
    if let Some(quad) = quads.get_mut(t.global_index()) {
        *quad = quad.map(|x| 2.0 * x);
    }
}
// ANCHOR_END: quads

#[test]
fn a_view_of_quads_moves_as_vectors() {
    everywhere(|gpu| {
        // ANCHOR: view
        let mut numbers = gpu.upload(&[1.5f32; 1000])?;
        double(gpu.threads(250), &mut numbers.view_as_mut()?)?;
        // ANCHOR_END: view
        // ANCHOR: shaders
        for shader in gpu.shaders() {
            println!("{}:\n{}", shader.kernel, shader.wgsl);
        }
        // ANCHOR_END: shaders
        assert!(gpu.shaders().iter().any(|it| it.wgsl.contains("quads: array<vec4<f32>>")));
        assert_eq!(numbers.read()?, [3.0; 1000]);
        Ok(())
    });
}
