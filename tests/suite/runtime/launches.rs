use laneguard::prelude::*;
use laneguard::{Error, Feature};

use super::{Outcome, add, devices, increase, numbers};

#[kernel(workgroup_size = 2)]
fn stamp(t: Thread, cells: &mut [u32]) {
    cells[t.global_index()] = (t.global_index() + t.workgroup_count()) as u32;
}

#[test]
fn a_long_grid_is_folded_and_its_surplus_workgroups_do_not_run() -> Outcome {
    const WORKGROUPS: u32 = 2 * 65_535 + 1;
    for gpu in devices()? {
        let mut cells = gpu.zeroed::<u32>(2 * WORKGROUPS as usize)?;
        stamp(gpu.workgroups(WORKGROUPS as usize), &mut cells)?;
        assert!(cells.read()?.into_iter().eq(WORKGROUPS..3 * WORKGROUPS));

        cells.fill(0)?;
        stamp(gpu.workgroups_indirect(&gpu.upload(&[WORKGROUPS])?), &mut cells)?;
        assert!(cells.read()?.into_iter().eq(WORKGROUPS..3 * WORKGROUPS));
    }
    Ok(())
}

#[kernel(workgroup_size = (4, 2, 2))]
fn count(_t: Thread, threads: &AtomicU32) {
    threads.fetch_add(1);
}

#[test]
fn each_axis_rounds_up_and_an_empty_axis_runs_nothing() -> Outcome {
    let gpu = Gpu::new()?;
    let threads_in = |grid| -> Result<u32, Error> {
        let mut threads = gpu.zeroed::<u32>(1)?;
        count(grid, &mut threads)?;
        Ok(threads.read()?[0])
    };
    let counts = gpu.upload(&[9, 2, 3, 1, 0, 7])?;
    let (full, empty) = (counts.slice(1..4)?, counts.slice(3..)?);
    assert_eq!(threads_in(gpu.threads((5, 3, 1)))?, 8 * 4 * 2);
    assert_eq!(threads_in(gpu.workgroups((2, 3, 1)))?, 6 * 16);
    assert_eq!(threads_in(gpu.threads((usize::MAX, 0, usize::MAX)))?, 0);
    assert_eq!(threads_in(gpu.workgroups_indirect(&full))?, 6 * 16);
    assert_eq!(threads_in(gpu.workgroups_indirect(&empty))?, 0);
    Ok(())
}

#[test]
fn writes_and_drops_between_queued_launches_keep_their_order() -> Outcome {
    for gpu in devices()? {
        for len in [3, 20_000] {
            let mut input = gpu.zeroed::<u32>(len)?;
            let mut outputs = Vec::new();
            for round in 0..4 {
                input.write(&vec![round * 10; len])?;
                let (mut middle, mut output) = (gpu.zeroed(len)?, gpu.zeroed(len)?);
                add(gpu.threads(len), 1, &input, &mut middle)?;
                add(gpu.threads(len), 2, &middle, &mut output)?;
                outputs.push(output);
            }
            drop(input);
            for (round, output) in (0..).zip(outputs) {
                assert!(output.read()? == vec![round * 10 + 3; len], "round {round} of {len}");
            }
        }
    }
    Ok(())
}

#[test]
fn each_launch_of_many_batches_gets_its_own_arguments() -> Outcome {
    for gpu in devices()? {
        let mut cells = gpu.zeroed::<u32>(3)?;
        (0..5000).try_for_each(|amount| increase(gpu.threads(3), amount, &mut cells))?;
        assert_eq!(cells.read()?, [(0..5000).sum::<u32>(); 3]);
    }
    Ok(())
}

#[kernel(workgroup_size = 1)]
fn pick(t: Thread, wanted: bool, table: [u32; 100], index: usize, scale: f32, out: &mut [f32]) {
    out[t.global_index()] = if wanted { table[index] as f32 * scale } else { -1.0 };
}

#[test]
fn arguments_too_large_for_immediates_still_arrive() -> Outcome {
    let gpu = Gpu::new()?;
    let table = std::array::from_fn(|i| 3 * i as u32);
    let mut out = gpu.zeroed::<f32>(2)?;
    pick(gpu.threads(1), true, table, 99, 0.5, &mut out.slice_mut(..1)?)?;
    pick(gpu.threads(1), false, table, 0, 0.5, &mut out.slice_mut(1..)?)?;
    assert_eq!(out.read()?, [148.5, -1.0]);
    Ok(())
}

#[kernel(workgroup_size = 32)]
fn add_halves(_t: Thread, total: &AtomicF32) {
    total.fetch_add(0.5);
}

#[test]
fn a_device_without_a_feature_gets_the_plainer_variant() -> Outcome {
    let gpus = devices()?;
    assert!(Feature::ALL.iter().all(|&feature| !gpus[1].has(feature)));
    for gpu in gpus {
        let mut total = gpu.zeroed::<f32>(1)?;
        add_halves(gpu.threads(96), &mut total)?;
        assert_eq!(total.read()?, [48.0]);
    }
    Ok(())
}

#[test]
fn host_threads_share_a_gpu_and_a_buffer() -> Outcome {
    let gpu = Gpu::new()?;
    let shared = gpu.upload(&numbers(100))?;
    let work = |id: u32| -> Outcome {
        let gpu = gpu.clone();
        for round in 0..40 {
            let mut own = gpu.zeroed::<u32>(100)?;
            add(gpu.threads(100), id * 1000, &shared, &mut own)?;
            increase(gpu.threads(100), round, &mut own)?;
            assert!(own.read()?.into_iter().eq((id * 1000 + round..).take(100)));
        }
        gpu.wait()
    };
    std::thread::scope(|scope| {
        let workers = [0, 1, 2, 3].map(|id| scope.spawn(move || work(id)));
        workers.into_iter().try_for_each(|worker| worker.join().unwrap())
    })
}

#[test]
fn a_profile_holds_the_launches_made_while_it_ran() -> Outcome {
    let [gpu, plain] = devices()?;
    let (input, mut cells) = (gpu.upload(&numbers(5000))?, gpu.zeroed::<u32>(5000)?);
    increase(gpu.threads(5000), 1, &mut cells)?;
    let profiler = gpu.profiler()?;
    add(gpu.threads(5000), 1, &input, &mut cells)?;
    (0..600).try_for_each(|_| increase(gpu.threads(1), 1, &mut cells))?;
    let profile = profiler.finish()?;

    let mut launches: Vec<_> = profile.kernels().iter().map(|k| (k.name, k.launches)).collect();
    launches.sort_unstable();
    assert_eq!(launches, [("add", 1), ("increase", 600)]);
    assert!(!profile.total().is_zero() && profile.total() <= profile.elapsed(), "{profile}");
    assert!(
        profile
            .to_string()
            .lines()
            .any(|line| line.starts_with("increase") && line.contains("600"))
    );
    assert_eq!(cells.read()?[0], 601);

    let refused = plain.profiler().unwrap_err();
    assert!(matches!(refused, Error::MissingFeature { feature: Feature::Timestamps, .. }));
    Ok(())
}
