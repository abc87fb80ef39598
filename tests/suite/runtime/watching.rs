//! `detect_races`, on the adapter and on the simulator alike.

use laneguard::prelude::*;
use laneguard::texture::R32Uint;
use laneguard::{AccessKind, Error, Limit, algo, wgpu};

use super::{Outcome, assert_says, increase, is_child, numbers, rerun};

#[gpu]
#[laneguard::allow(unproven_access, reason = "these are watched")]
mod unproven {
    use laneguard::prelude::*;
    use laneguard::texture::R32Uint;

    /// Thread `i` reads `reads[i]` and writes `writes[i]`, where those are in bounds.
    #[kernel(workgroup_size = 4)]
    pub fn relay(t: Thread, reads: &[u32], writes: &[u32], cells: &mut [u8]) {
        let i = t.global_index();
        let value = cells.get(reads[i] as usize).copied().unwrap_or(1);
        if let Some(cell) = cells.get_mut(writes[i] as usize) {
            *cell = value;
        }
    }

    /// The same in each of several rounds, with barriers between. One copy of the cells is shared.
    #[kernel(workgroup_size = 4)]
    pub fn in_rounds(t: Thread, is_shared: bool, plan: &[[u32; 2]], cells: &mut [u32]) {
        #[shared]
        let mut own: [u32; 8];
        for round in 0..plan.len() / t.thread_count() {
            let [read, write] =
                plan[round * t.thread_count() + t.global_index()].map(|it| it as usize);
            let memory = if is_shared { &mut own[..] } else { &mut *cells };
            let value = memory.get(read).copied().unwrap_or(1);
            if let Some(cell) = memory.get_mut(write) {
                *cell = value + 1;
            }
            t.barrier();
        }
    }

    /// Thread 0 writes a field, thread 1 another, and thread 2 a whole element.
    #[kernel(workgroup_size = 3)]
    pub fn fields(t: Thread, places: &[u32], pairs: &mut [[u32; 2]]) {
        let (i, place) = (t.global_index(), places[t.global_index()] as usize);
        if i < 2 { pairs[place][i] = 1 } else { pairs[place] = [2; 2] }
    }

    #[kernel(workgroup_size = 2)]
    pub fn plot(
        t: Thread,
        points: &[[u32; 2]],
        image: &mut Texture<R32Uint>,
        copy: &mut Tensor<u32, 2>,
    ) {
        let [x, y] = points[t.global_index()].map(|it| it as usize);
        if x < image.width() { image.store(x, y, 1) } else { copy[[y, x - image.width()]] = 1 }
    }
}

fn watching() -> Result<Gpu, Error> {
    Gpu::builder().detect_races(true).build()
}

const NONE: u32 = u32::MAX;

/// Whether an access reads, and its thread.
type Side = (bool, usize);

/// The cell of a race and its sides, the write or the lower thread first.
fn race(gpu: &Gpu) -> Option<(&'static str, usize, [Side; 2])> {
    let Error::Race { variable, index, first, second, .. } = gpu.wait().err()? else {
        panic!("not a race")
    };
    let mut sides = [first, second].map(|side| (side.kind == AccessKind::Read, side.thread));
    sides.sort_unstable();
    Some((variable, index, sides))
}

#[test]
fn random_plans_race_just_when_two_unordered_accesses_meet() -> Outcome {
    let (gpu, mut random, mut racy) = (watching()?, fastrand::Rng::with_seed(3), 0);
    for trial in 0..600 {
        let (rounds, is_shared) = (if trial % 3 == 0 { 1 } else { 3 }, trial % 3 == 2);
        let mut pick = |one_in| if random.u32(..one_in) == 0 { random.u32(..8) } else { NONE };
        let mut plan = Vec::from_iter((0..8 * rounds).map(|_| [pick(2), pick(3 * rounds as u32)]));
        // A write by one of several readers is the hardest to tell.
        plan.iter_mut().filter(|it| trial % 2 == 0 && it[1] != NONE).for_each(|it| it[0] = it[1]);
        if rounds == 1 {
            let [reads, writes] =
                [0, 1].map(|at| gpu.upload(&Vec::from_iter(plan.iter().map(|it| it[at]))));
            unproven::relay(gpu.threads(8), &reads?, &writes?, &mut gpu.zeroed(8)?)?;
        } else {
            unproven::in_rounds(
                gpu.threads(8),
                is_shared,
                &gpu.upload(&plan)?,
                &mut gpu.zeroed(8)?,
            )?;
        }
        let mut races = Vec::new();
        for (a, b) in (0..plan.len()).flat_map(|a| (0..plan.len()).map(move |b| (a, b))) {
            let (writer, other, cell) = (a % 8, b % 8, plan[a][1]);
            let is_unordered = if writer / 4 == other / 4 { a / 8 == b / 8 } else { !is_shared };
            for reads in
                [false, true].into_iter().filter(|&reads| plan[b][usize::from(!reads)] == cell)
            {
                let name = if is_shared { "own" } else { "cells" };
                let found = (name, cell as usize, [(false, writer), (reads, other)]);
                races.extend((writer != other && is_unordered && cell != NONE).then_some(found));
            }
        }
        let found = race(&gpu);
        assert!(
            found.map_or(races.is_empty(), |it| races.contains(&it)),
            "{found:?} of {races:?} in {plan:?}"
        );
        racy += usize::from(found.is_some());
    }
    assert!((150..450).contains(&racy), "{racy}");
    Ok(())
}

#[test]
fn fields_texels_and_tensors_have_cells_of_their_own() -> Outcome {
    let gpu = watching()?;
    let mut pairs = gpu.zeroed(70)?;
    for (places, found) in
        [([1, 1, 2], None), ([0, 1, 1], Some(("pairs", 1, [(false, 1), (false, 2)])))]
    {
        unproven::fields(gpu.threads(3), &gpu.upload(&places)?, &mut pairs.slice_mut(65..)?)?;
        assert_eq!(race(&gpu), found);
    }
    let (mut image, mut copy) = (gpu.texture::<R32Uint>(3, 2)?, gpu.zeroed(6)?);
    for (points, cell) in [
        ([[1, 0], [0, 1]], None),
        ([[2, 1]; 2], Some(("image", 5))),
        ([[4, 1]; 2], Some(("copy", 4))),
    ] {
        unproven::plot(
            gpu.threads(2),
            &gpu.upload(&points)?,
            &mut image,
            &mut copy.tensor_mut([2, 3])?,
        )?;
        assert_eq!(race(&gpu).map(|it| (it.0, it.1)), cell);
    }
    Ok(())
}

#[test]
fn a_panic_speaks_first_and_brings_the_race() -> Outcome {
    let gpu = watching()?;
    unproven::fields(gpu.threads(6), &gpu.upload(&[0, 1, 1])?, &mut gpu.zeroed(2)?)?;
    let error = gpu.wait().unwrap_err();
    assert!(
        matches!(&error, Error::Panic { race: Some(race), .. } if matches!(**race, Error::Race { .. }))
    );
    assert_says(&error, &["`pairs[1]`", "watching.rs:"]);
    Ok(())
}

#[test]
fn proved_kernels_run_unchanged_and_the_algorithms_have_no_race() -> Outcome {
    let (watched, plain) = (watching()?, Gpu::builder().detect_races(false).build()?);
    for gpu in [&watched, &plain] {
        increase(gpu.threads(9), 1, &mut gpu.zeroed(9)?)?;
    }
    assert!(watched.is_simulator() || watched.shaders() == plain.shaders());
    let mut keys = watched.upload(&Vec::from_iter((0..9000).rev()))?;
    algo::sort(&mut keys)?;
    assert_eq!(keys.read()?, numbers(9000));
    Ok(())
}

#[test]
fn what_cannot_be_watched_is_refused() -> Outcome {
    let relay = |builder: laneguard::GpuBuilder| {
        let gpu = builder.detect_races(true).build()?;
        let places = gpu.upload(&numbers(4))?;
        unproven::relay(gpu.threads(4), &places, &places, &mut gpu.zeroed(1 << 16)?)
    };
    if watching()?.is_simulator() {
        return Ok(());
    }
    let limited = |limits| relay(Gpu::builder().limits(limits)).unwrap_err();
    let few =
        limited(wgpu::Limits { max_storage_buffers_per_shader_stage: 4, ..Default::default() });
    assert!(matches!(few, Error::Limit { limit: Limit::StorageBuffers, requested: 5, .. }));
    let small =
        limited(wgpu::Limits { max_storage_buffer_binding_size: 1 << 18, ..Default::default() });
    assert!(matches!(small, Error::Limit { limit: Limit::BindingSize, .. }));
    let full = relay(Gpu::builder().memory_limit(1 << 18)).unwrap_err();
    assert!(matches!(full, Error::OutOfMemory { .. }));
    [few, small, full].iter().for_each(|error| assert_says(error, &["`relay`", "for races"]));

    // The host cannot know how much shared memory this launch will have in all.
    let gpu = watching()?;
    let (grid, plan) = (gpu.upload(&[(1 << 19) + 1])?, gpu.zeroed(4 * ((1 << 19) + 1))?);
    unproven::in_rounds(gpu.workgroups_indirect(&grid), true, &plan, &mut gpu.zeroed(1)?)?;
    assert!(matches!(gpu.wait(), Err(Error::Race { .. })));
    let mut plan = plan;
    plan.fill([0, NONE])?;
    unproven::in_rounds(gpu.workgroups_indirect(&grid), true, &plan, &mut gpu.zeroed(1)?)?;
    assert_says(&gpu.wait().unwrap_err(), &["too many workgroups", "`own`"]);
    Ok(())
}

#[test]
fn recorded_launches_are_watched() -> Outcome {
    let gpu = watching()?;
    let Ok((device, queue)) = gpu.as_wgpu() else { return Ok(()) };
    let mut encoder = device.create_command_encoder(&Default::default());
    let (places, mut pairs) = (gpu.upload(&[0, 1, 0])?, gpu.zeroed(2)?);
    unproven::fields(gpu.threads(3).record(&mut encoder), &places, &mut pairs)?;
    queue.submit([encoder.finish()]);
    assert_eq!(race(&gpu), Some(("pairs", 0, [(false, 0), (false, 2)])));
    Ok(())
}

#[test]
fn the_environment_turns_it_on() -> Outcome {
    if !is_child() {
        let says = |value| rerun(&[("LANEGUARD_DETECT_RACES", value)]).0;
        assert!(says("1").contains("data race") && says("0").contains("no error"));
        assert!(says("yes").contains("LANEGUARD_DETECT_RACES is `yes`"));
        return Ok(());
    }
    let launch = |gpu: Gpu| {
        unproven::fields(gpu.threads(3), &gpu.zeroed(3)?, &mut gpu.zeroed(1)?)
            .and_then(|()| gpu.wait())
    };
    println!(
        "{}",
        Gpu::new().and_then(launch).err().map_or("no error".into(), |it| it.to_string())
    );
    Ok(())
}
