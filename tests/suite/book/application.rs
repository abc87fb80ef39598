//! The listings of the guide to wgpu applications.

use crate::support::gpu;
use laneguard::prelude::*;
use laneguard::wgpu::util::{BufferInitDescriptor, DeviceExt};
use laneguard::{Error, Feature, wgpu};

#[kernel(workgroup_size = 64)]
fn fall(t: Thread, distance: f32, heights: &mut [f32]) {
    if let Some(height) = heights.get_mut(t.global_index()) {
        *height -= distance;
    }
}

#[kernel(workgroup_size = 64)]
fn cull(t: Thread, heights: &[f32], visible: &Append<f32>) {
    if let Some(&height) = heights.get(t.global_index()).filter(|&&height| height > 0.0) {
        visible.push(height);
    }
}

#[kernel(workgroup_size = 64)]
fn shade(t: Thread, visible: &[f32], brightness: &AtomicF32) {
    if let Some(&height) = visible.get(t.global_index()) {
        brightness.fetch_add(height);
    }
}

#[test]
fn an_application_shares_its_buffer_and_its_encoder() -> Result<(), Error> {
    let gpu = gpu();
    // The simulator has no wgpu device. `LANEGUARD_BACKEND=gpu` rules it out.
    if gpu.is_simulator() {
        return Ok(());
    }
    let (device, queue) = gpu.as_wgpu()?;
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
    let contents = bytemuck::cast_slice(&[5.0f32, 9.0]);
    let my_buffer =
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });

    // ANCHOR: wrap
    let mut heights: Buffer<f32> = gpu.wrap_buffer(my_buffer.clone())?;
    fall(gpu.threads(heights.len()), 1.0, &mut heights)?;

    let raw: &wgpu::Buffer = heights.as_wgpu()?;
    // ANCHOR_END: wrap
    assert_eq!(*raw, my_buffer);

    // ANCHOR: record
    let mut encoder = device.create_command_encoder(&Default::default());
    fall(gpu.threads(heights.len()).record(&mut encoder), 2.0, &mut heights)?;
    // Your own passes go here.
    queue.submit([encoder.finish()]);
    // ANCHOR_END: record
    assert_eq!(heights.read()?, [2.0, 6.0]);
    Ok(())
}

#[test]
fn a_list_sizes_the_next_launch() -> Result<(), Error> {
    let gpu = gpu();
    let (heights, mut brightness) = (gpu.upload(&[2.0, -1.0, 3.0])?, gpu.zeroed(1)?);
    let mut visible = gpu.append_buffer(3)?;
    // ANCHOR: list
    visible.clear()?;
    cull(gpu.threads(heights.len()), &heights, &mut visible)?;
    shade(gpu.threads_for(&visible), &visible, &mut brightness)?;
    // ANCHOR_END: list
    assert_eq!(brightness.read()?, [5.0]);
    Ok(())
}

#[test]
fn the_profiler_lists_each_kernel() -> Result<(), Error> {
    // Its own device, so that other tests' launches stay out of the profile.
    let gpu = Gpu::new()?;
    assert!(gpu.has(Feature::Timestamps));
    let mut heights = gpu.zeroed(1000)?;
    // ANCHOR: profile
    let profiler = gpu.profiler()?;
    fall(gpu.threads(heights.len()), 1.0, &mut heights)?;
    let profile = profiler.finish()?;
    println!("{profile}");
    // ANCHOR_END: profile
    assert!(profile.to_string().contains("fall"));
    Ok(())
}
