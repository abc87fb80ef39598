use laneguard::prelude::*;
use laneguard::{Error, Feature, Limit, texture, wgpu};

use super::{Outcome, add, assert_says, increase, is_child, rerun_through};

fn limited(limits: wgpu::Limits) -> Result<Gpu, Error> {
    Gpu::builder().limits(limits).build()
}

#[track_caller]
fn assert_limit<T>(result: Result<T, Error>, subject: &str, expected: (Limit, u64, u64)) {
    let Err(error @ Error::Limit { limit, requested, maximum, .. }) = &result else {
        panic!("expected {expected:?}, got {:?}", result.err());
    };
    assert_eq!((*limit, *requested, *maximum), expected);
    assert_says(error, &[subject, &requested.to_string(), &maximum.to_string()]);
}

fn assert_usable(gpu: &Gpu) -> Outcome {
    let mut cells = gpu.upload(&[1u32])?;
    increase(gpu.threads(1), 1, &mut cells)?;
    assert_eq!(cells.read()?, [2]);
    gpu.wait()
}

#[test]
fn oversized_buffers_and_textures() -> Outcome {
    let gpu = limited(Default::default())?;
    let most = 256 << 20;
    assert_limit(gpu.zeroed::<u32>(1 << 27), "u32", (Limit::BufferSize, 1 << 29, most));
    assert_limit(gpu.zeroed::<u64>(usize::MAX), "u64", (Limit::BufferSize, u64::MAX, most));
    assert_limit(gpu.append_buffer::<u8>(1 << 28), "u8", (Limit::BufferSize, most + 256, most));
    let texture = gpu.texture::<texture::R32Uint>(1, 8193);
    assert_limit(texture, "texture", (Limit::TextureSize, 8193, 8192));
    assert_usable(&gpu)
}

#[test]
fn a_buffer_too_large_to_bind_works_in_slices() -> Outcome {
    let gpu =
        limited(wgpu::Limits { max_storage_buffer_binding_size: 1 << 20, ..Default::default() })?;
    let mut cells = gpu.zeroed::<u32>(1 << 19)?;
    let whole = increase(gpu.threads(1), 1, &mut cells);
    assert_limit(whole, "`cells` of kernel `increase`", (Limit::BindingSize, 1 << 21, 1 << 20));
    increase(gpu.threads(1), 1, &mut cells.slice_mut(1 << 18..)?)?;
    assert_eq!(cells.slice((1 << 18) - 1..=1 << 18)?.read()?, [0, 1]);
    Ok(())
}

#[kernel(workgroup_size = 512)]
fn wide(t: Thread, out: &mut [u32]) {
    out[t.global_index()] = 1;
}

#[kernel(workgroup_size = 64)]
fn hoard(t: Thread, out: &mut [u32]) {
    #[shared]
    let mut cells: [u32; 5000];
    cells[t.local_index()] = 1;
    t.barrier();
    out[t.global_index()] = cells[63 - t.local_index()];
}

#[kernel(workgroup_size = 1)]
fn join(t: Thread, a: &[u32], b: &[u32], c: &[u32], d: &[u32], out: &mut [u32]) {
    out[t.global_index()] = a[0] + b[0] + c[0] + d[0];
}

#[test]
fn a_kernel_too_large_for_the_device() -> Outcome {
    let gpu =
        limited(wgpu::Limits { max_storage_buffers_per_shader_stage: 5, ..Default::default() })?;
    let (a, mut out) = (gpu.upload(&[1u32])?, gpu.zeroed::<u32>(512)?);
    assert_limit(wide(gpu.threads(1), &mut out), "`wide`", (Limit::WorkgroupSize, 512, 256));
    assert_limit(hoard(gpu.threads(1), &mut out), "`hoard`", (Limit::SharedMemory, 20_000, 16_384));
    let joined = join(gpu.threads(1), &a, &a, &a, &a, &mut out);
    assert_limit(joined, "`join`", (Limit::StorageBuffers, 6, 5));
    assert_usable(&gpu)
}

#[kernel(workgroup_size = (1, 1))]
fn plane(_t: Thread, threads: &AtomicU32) {
    threads.fetch_add(1);
}

#[kernel(workgroup_size = 8, workgroups = 1)]
fn alone(t: Thread, value: usize, out: &mut [u32]) {
    out[t.local_index()] = value as u32;
}

#[test]
fn grids_and_sizes_past_their_limits() -> Outcome {
    let gpu = limited(Default::default())?;
    let (mut one, mut out) = (gpu.zeroed::<u32>(1)?, gpu.zeroed::<u32>(8)?);
    let most = u64::from(u32::MAX);
    let rounded_up = increase(gpu.threads(most as usize), 1, &mut one);
    assert_limit(rounded_up, "`increase`", (Limit::GridThreads, 1 << 32, most));
    let vast = plane(gpu.threads((usize::MAX, usize::MAX)), &mut one);
    assert_limit(vast, "`plane`", (Limit::GridThreads, u64::MAX, most));
    let tall = plane(gpu.threads((1, 70_000)), &mut one);
    assert_limit(tall, "`plane`", (Limit::GridAxis, 70_000, 65_535));
    assert_limit(alone(gpu.threads(9), 1, &mut out), "`alone`", (Limit::Workgroups, 2, 1));
    assert_limit(
        alone(gpu.threads(8), 1 << 32, &mut out),
        "`value`",
        (Limit::Usize, 1 << 32, most),
    );
    assert_eq!((one.read()?, out.read()?), (vec![0], vec![0; 8]));
    alone(gpu.threads(8), most as usize, &mut out)?;
    assert_eq!(out.read()?, [u32::MAX; 8]);
    Ok(())
}

#[test]
fn an_indirect_grid_past_a_limit_runs_nothing_and_says_so() -> Outcome {
    let gpu = limited(Default::default())?;
    let (mut one, mut out) = (gpu.zeroed::<u32>(1)?, gpu.zeroed::<u32>(8)?);
    plane(gpu.workgroups_indirect(&gpu.upload(&[1, 70_000])?), &mut one)?;
    assert_limit(one.read(), "`plane`", (Limit::GridAxis, 70_000, 65_535));
    alone(gpu.workgroups_indirect(&gpu.upload(&[2])?), 1, &mut out)?;
    assert_limit(out.read(), "`alone`", (Limit::Workgroups, 2, 1));
    increase(gpu.workgroups_indirect(&gpu.upload(&[1 << 26])?), 1, &mut out)?;
    assert_limit(out.read(), "`increase`", (Limit::GridThreads, 1 << 32, u32::MAX.into()));
    assert_eq!((one.read()?, out.read()?), (vec![0], vec![0; 8]));

    let short = plane(gpu.workgroups_indirect(&gpu.upload(&[1])?), &mut one);
    assert!(matches!(short, Err(Error::Length { expected: 2, actual: 1, .. })));
    Ok(())
}

#[test]
fn a_single_value_needs_a_buffer_of_length_one() -> Outcome {
    let gpu = Gpu::new()?;
    for len in [0, 2] {
        let error = plane(gpu.threads((1, 1)), &mut gpu.zeroed(len)?).unwrap_err();
        assert_says(&error, &["`threads` of kernel `plane`", &format!("has length {len}")]);
    }
    Ok(())
}

#[test]
fn buffers_of_another_gpu() -> Outcome {
    let (gpu, other) = (Gpu::new()?, Gpu::new()?);
    let mut own = gpu.zeroed::<u32>(1)?;
    for foreign in [other.upload(&[1u32])?, Gpu::simulator().upload(&[1u32])?] {
        let error = add(gpu.threads(1), 1, &foreign, &mut own).unwrap_err();
        assert_says(&error, &["`input` of kernel `add`", "another `Gpu`"]);
        for result in
            [own.copy_from(&foreign), increase(gpu.workgroups_indirect(&foreign), 1, &mut own)]
        {
            assert!(matches!(result, Err(Error::ForeignResource { .. })), "{result:?}");
        }
    }
    assert_usable(&gpu)
}

#[kernel(workgroup_size = 1)]
fn halve(t: Thread, values: &mut [f64]) {
    values[t.global_index()] *= 0.5;
}

#[test]
fn a_missing_feature_is_named() -> Outcome {
    let gpu = Gpu::builder().without(Feature::F64).build()?;
    let error = halve(gpu.threads(1), &mut gpu.upload(&[1.0])?).unwrap_err();
    assert!(matches!(error, Error::MissingFeature { feature: Feature::F64, .. }));
    assert_says(&error, &["`halve`", "f64"]);
    assert_usable(&gpu)
}

#[kernel(workgroup_size = (4, 4))]
fn number_cells(t: Thread, width: usize, cells: &mut [u32]) {
    let id = t.global_id();
    let i = id.y * width + id.x;
    if id.x < width && i < cells.len() {
        cells[i] = id.y as u32;
    }
}

#[test]
fn sizes_that_would_wrap_a_proved_index_are_refused() -> Outcome {
    let gpu = Gpu::new()?;
    let mut cells = gpu.zeroed::<u32>(4)?;
    let error = number_cells(gpu.threads((4, 4)), 1 << 31, &mut cells).unwrap_err();
    assert!(matches!(error, Error::Precondition { kernel: "number_cells", .. }), "{error}");
    number_cells(gpu.threads((4, 4)), 2, &mut cells)?;
    assert_eq!(cells.read()?, [0, 0, 1, 1]);
    Ok(())
}

#[kernel(workgroup_size = 4)]
fn count_up_to_either(t: Thread, first: usize, second: usize, cells: &mut [u32]) {
    let mut i = t.global_index();
    while i < first && i < second {
        cells[i] += 1;
        i += t.thread_count();
    }
}

#[test]
fn any_one_bound_is_enough_to_keep_an_index_from_wrapping() -> Outcome {
    let (gpu, unbounded) = (Gpu::new()?, u32::MAX as usize);
    let mut cells = gpu.zeroed::<u32>(6)?;
    count_up_to_either(gpu.threads(4), unbounded, 6, &mut cells)?;
    count_up_to_either(gpu.threads(4), 5, unbounded, &mut cells)?;
    assert_eq!(cells.read()?, [2, 2, 2, 2, 2, 1]);
    // The buffer's length is a bound too: an index passes it, and panics, long before it wraps.
    count_up_to_either(gpu.threads(4), unbounded, unbounded, &mut cells)?;
    assert!(matches!(cells.read(), Err(Error::Panic { .. })));
    Ok(())
}

#[test]
fn a_memory_limit_counts_live_buffers_only() -> Outcome {
    let gpu = Gpu::builder().memory_limit(10_000).build()?;
    let first = gpu.zeroed::<u8>(6000)?;
    let error = gpu.zeroed::<u8>(6000).unwrap_err();
    assert!(matches!(error, Error::OutOfMemory { bytes: Some(6000), limit: Some(10_000), .. }));
    drop(first);
    drop(gpu.scratch::<u8>(6000)?);
    assert_eq!(gpu.zeroed::<u8>(6000)?.len(), 6000);
    assert_usable(&gpu)
}

/// Where the device's memory is the process's own, a cap on its address space makes the driver fail.
#[test]
#[cfg(target_os = "linux")]
fn running_out_of_memory_is_an_error_and_passes() -> Outcome {
    if !is_child() {
        let gpu = Gpu::new()?;
        let in_process = |(device, _): (&wgpu::Device, _)| {
            device.adapter_info().device_type == wgpu::DeviceType::Cpu
        };
        if gpu.as_wgpu().map_or(true, in_process) {
            let mut shell = std::process::Command::new("sh");
            shell.args(["-c", r#"ulimit -v 8000000 && exec "$0" "$@""#]);
            shell.arg(std::env::current_exe().unwrap());
            rerun_through(shell, &[("LP_NUM_THREADS", "2"), ("MALLOC_ARENA_MAX", "2")]);
        }
        return Ok(());
    }
    let gpu = Gpu::new()?;
    let hoarded: Result<Vec<_>, _> = (0..9).map(|_| gpu.zeroed::<u8>(1 << 30)).collect();
    let error = hoarded.unwrap_err();
    assert!(
        matches!(error, Error::OutOfMemory { bytes: Some(0x4000_0000), limit: None, .. }),
        "{error}"
    );
    assert_usable(&gpu)
}
