use laneguard::prelude::*;
use laneguard::{Error, algo};

// ANCHOR: kernels
#[kernel(workgroup_size = 64)]
fn relax(t: Thread, heat: &[f32], old: &[f32], new: &mut [f32], changes: &mut [f32]) {
    let i = t.global_index();
    if i > 0 && i + 1 < old.len() {
        new[i] = 0.5 * (old[i - 1] + old[i + 1] + heat[i]);
        changes[i] = (new[i] - old[i]).abs();
    }
}

/// Empties the grid once the solution has settled.
#[kernel(workgroup_size = 1, workgroups = 1)]
fn decide(_t: Thread, change: &f32, workgroups: &mut u32, rounds: &mut u32) {
    if *workgroups > 0 {
        *rounds += 1;
    }
    if *change < 1e-4 {
        *workgroups = 0;
    }
}
// ANCHOR_END: kernels

// ANCHOR: host
/// The temperatures along a rod whose ends are kept at 0, and the rounds that were needed.
fn solve(gpu: &Gpu, heat: &Buffer<f32>, most_rounds: u32) -> Result<(Vec<f32>, u32), Error> {
    let len = heat.len();
    let (mut even, mut odd, mut changes) = (gpu.zeroed(len)?, gpu.zeroed(len)?, gpu.zeroed(len)?);
    let (mut change, mut rounds) = (gpu.zeroed(1)?, gpu.zeroed(1)?);
    let mut workgroups = gpu.upload(&[len.div_ceil(64) as u32])?;
    for _ in 0..most_rounds {
        for _ in 0..4 {
            relax(gpu.workgroups_indirect(&workgroups), heat, &even, &mut odd, &mut changes)?;
            relax(gpu.workgroups_indirect(&workgroups), heat, &odd, &mut even, &mut changes)?;
        }
        algo::max_into(&changes, &mut change)?;
        decide(gpu.threads(1), &change, &mut workgroups, &mut rounds)?;
    }
    Ok((even.read()?, rounds.read()?[0]))
}
// ANCHOR_END: host

#[test]
fn the_solver_stops_by_itself() -> Result<(), Error> {
    let gpu = Gpu::new()?;
    let (temperatures, rounds) = solve(&gpu, &gpu.upload(&[2.0; 7])?, 16)?;
    assert!((5..16).contains(&rounds), "{rounds}");
    for (i, temperature) in temperatures.into_iter().enumerate() {
        assert!((temperature - (i * (6 - i)) as f32).abs() < 0.01, "{temperature} at {i}");
    }
    Ok(())
}
