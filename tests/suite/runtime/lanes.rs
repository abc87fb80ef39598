//! The order of a subgroup's lanes is tested before a shader relies on it.

use laneguard::kernel::{Kernel, LaneOrder, Launch, Seal, Variant};
use laneguard::layout::Layout;
use laneguard::prelude::*;
use laneguard::{Backend, Error, Feature, algo};

use super::{Outcome, assert_says, hardware, numbers};

/// Writes the sum of the local indices, and whether this is the variant with subgroups.
#[kernel(workgroup_size = N, workgroups = 1, instances(N = [1, 20, 64, 256]))]
fn add_up<const N: usize>(t: Thread, out: &mut [u32; 2]) {
    let sum = t.reduce(t.local_index() as u32, |a, b| a + b);
    if t.local_index() == 0 {
        *out = [sum, t.has_subgroups() as u32];
    }
}

#[kernel(workgroup_size = 1, workgroups = 1)]
fn only_ask(t: Thread, out: &mut u32) {
    *out = t.has_subgroups() as u32;
}

#[kernel(workgroup_size = 20, workgroups = 1)]
fn count_both_ways(t: Thread, out: &mut [u32; 2]) {
    let last = t.reduce(t.local_index(), |a, b| a.max(b));
    if t.has_subgroups() && t.local_index() == 0 {
        *out = [t.subgroup_count() as u32, (last / t.subgroup_size() + 1) as u32];
    }
}

/// A kernel whose one shader needs the order.
const fn insisting(size: [u32; 3]) -> Kernel {
    Kernel {
        name: "insist",
        layout: Layout::new("main", size, 0, &[]),
        max_workgroups: None,
        subgroup_size: None,
        variants: &[Variant {
            tables: &[],
            is_blind: false,
            watched: &[],
            needs: &[Feature::Subgroups],
            lane_order: LaneOrder::Consecutive,
            wgsl: "@compute @workgroup_size(1) fn main() {}",
            alternatives: &[],
            line_sites: &[0],
            shared_size: 0,
            uses_status: false,
            inputs: &[],
            steps: &[],
            goals: &[],
        }],
        preconditions: &[],
        facts: &[],
        sites: &[],
        variables: &[],
        plain_buffers: &[],
        // SAFETY: the shader is empty.
        seal: unsafe { Seal::new() },
    }
}

fn scrambled() -> Result<[Gpu; 2], Error> {
    let builder = Gpu::builder().scramble_lanes();
    Ok([builder.clone().build()?, builder.backend(Backend::Simulator).build()?])
}

fn sum<const N: usize>(
    gpu: &Gpu,
    launch: fn(laneguard::Grid<'_, 1>, &mut BufferSlice<[u32; 2]>) -> Outcome,
) -> Result<bool, Error> {
    let mut out = gpu.zeroed(1)?;
    launch(gpu.workgroups(1), &mut out)?;
    let [sum, used_subgroups] = out.read()?[0];
    assert_eq!(sum as usize, N * (N - 1) / 2);
    Ok(used_subgroups == 1)
}

#[test]
fn a_device_in_order_keeps_its_subgroups_and_is_tested_once_a_shape() -> Outcome {
    let gpu = Gpu::new()?;
    let has_subgroups = gpu.has(Feature::Subgroups);
    for _ in 0..2 {
        assert_eq!(sum::<1>(&gpu, add_up::<1>)?, has_subgroups);
        assert_eq!(sum::<20>(&gpu, add_up::<20>)?, has_subgroups);
        assert_eq!(sum::<64>(&gpu, add_up::<64>)?, has_subgroups);
        assert_eq!(sum::<256>(&gpu, add_up::<256>)?, has_subgroups);
    }
    // Another kernel of 256 threads.
    algo::exclusive_scan(&gpu.upload(&[1u32])?, &mut gpu.zeroed(1)?)?;
    assert_eq!(gpu.checks_made(), if has_subgroups && !gpu.is_simulator() { 4 } else { 0 });
    Ok(())
}

#[test]
fn a_device_out_of_order_gets_the_variant_without_subgroups() -> Outcome {
    for gpu in scrambled()? {
        assert!(!sum::<64>(&gpu, add_up::<64>)?);
        let mut sums = gpu.zeroed(9000)?;
        algo::exclusive_scan(&gpu.upload(&[1u32; 9000])?, &mut sums)?;
        assert_eq!(sums.read()?, numbers(9000));

        let (mut out, before) = (gpu.zeroed(1)?, gpu.checks_made());
        only_ask(gpu.workgroups(1), &mut out)?;
        assert_eq!(out.read()?, [u32::from(gpu.has(Feature::Subgroups))]);
        assert_eq!(gpu.checks_made(), before);
    }
    Ok(())
}

#[test]
fn a_shader_that_relies_on_the_order_never_sees_a_wrong_count() -> Outcome {
    let gpu = Gpu::new()?;
    let mut out = gpu.zeroed(1)?;
    count_both_ways(gpu.workgroups(1), &mut out)?;
    let [given, computed] = out.read()?[0];
    assert_eq!(given, computed);
    Ok(())
}

#[test]
fn with_no_other_variant_the_launch_is_refused() -> Outcome {
    static KERNELS: [Kernel; 2] = [insisting([64, 1, 1]), insisting([32, 2, 2])];
    let launch = |gpu: &Gpu, kernel| Launch::new(gpu.workgroups(0), kernel).submit();
    let ordered = Gpu::new()?;
    for kernel in KERNELS.iter().filter(|_| ordered.has(Feature::Subgroups)) {
        launch(&ordered, kernel)?;
        for gpu in scrambled()? {
            let error = launch(&gpu, kernel).unwrap_err();
            assert_says(&error, &["kernel `insist`", "consecutive runs of `local_index`"]);
        }
    }
    Ok(())
}

#[test]
fn the_test_disturbs_no_encoder_future_or_other_thread() -> Outcome {
    let Some(gpu) = hardware()? else { return Ok(()) };
    let (device, queue) = gpu.as_wgpu()?;
    let mut encoder = device.create_command_encoder(&Default::default());
    let (mut first, mut second) = (gpu.zeroed(1)?, gpu.zeroed(1)?);
    add_up::<20>(gpu.workgroups(1).record(&mut encoder), &mut first)?;
    add_up::<64>(gpu.workgroups(1).record(&mut encoder), &mut second)?;
    assert_eq!(first.read()?, [[0, 0]]);
    queue.submit([encoder.finish()]);
    assert_eq!((first.read()?[0][0], second.read()?[0][0]), (190, 2016));

    let work = async || {
        let mut out = gpu.upload_async(&[[0, 0]]).await?;
        add_up::<256>(gpu.workgroups(1), &mut out)?;
        Ok(out.read_async().await?[0][0])
    };
    std::thread::scope(|scope| {
        for thread in [(); 3].map(|()| scope.spawn(|| pollster::block_on(work()))) {
            assert_eq!(thread.join().unwrap(), Ok::<_, Error>(32640));
        }
    });
    Ok(())
}
