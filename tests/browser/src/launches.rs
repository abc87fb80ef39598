//! Launches that succeed, with each kind of argument.

use laneguard::glam::vec2;
use laneguard::prelude::*;
use laneguard::{Feature, algo};
use wasm_bindgen::prelude::*;

use crate::Device;

#[kernel(workgroup_size = 64)]
pub fn add(t: Thread, term: u32, values: &mut [u32]) {
    if let Some(value) = values.get_mut(t.global_index()) {
        *value += term;
    }
}

#[wasm_bindgen]
pub async fn test_views(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    let mut values = gpu.upload(&[1, 2, 3, 4, 5])?;
    add(gpu.threads(3), 10, &mut values.slice_mut(1..4)?)?;
    assert_eq!(values.read_async().await?, [1, 12, 13, 14, 5]);

    let mut bytes = gpu.upload(&[1u8, 2, 3, 4, 5, 6, 7])?;
    bytes.slice_mut(1..6)?.fill(9)?;
    assert_eq!(bytes.slice(3..)?.read_async().await?, [9, 9, 9, 7]);
    Ok(())
}

#[wasm_bindgen]
pub async fn test_transfers(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    // Several staging buffers' worth, twice, so that they are used again.
    for round in 0..2 {
        let data: Vec<u32> = (round..round + 5_000_000).collect();
        assert!(gpu.upload_async(&data).await?.read_async().await? == data);
    }
    Ok(())
}

#[wasm_bindgen]
pub async fn test_many_launches(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    let mut values = gpu.zeroed(100)?;
    for _ in 0..5000 {
        add(gpu.threads(100), 1, &mut values)?;
    }
    assert_eq!(values.read_async().await?, [5000; 100]);
    Ok(())
}

#[kernel(workgroup_size = 64)]
pub fn multiples(t: Thread, of: u32, below: u32, found: &Append<u32>) {
    let number = t.global_index() as u32;
    if number < below && number.is_multiple_of(of) {
        found.push(number);
    }
}

#[wasm_bindgen]
pub async fn test_appends(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    let mut found = gpu.append_buffer(1000)?;
    multiples(gpu.threads(1000), 7, 1000, &mut found)?;
    // Only the device knows the length so far.
    add(gpu.threads_for(&found), 1, &mut found)?;
    algo::sort(&mut found)?;
    assert_eq!(found.len_async().await?, 143);
    assert!(found.read_async().await?.into_iter().eq((1..1001).step_by(7)));
    Ok(())
}

#[kernel(workgroup_size = 64)]
fn reverse_tiles(t: Thread, values: &mut [u32]) {
    #[shared]
    let mut tile: [u32; 64];
    tile[t.local_index()] = values[t.global_index()];
    t.barrier();
    values[t.global_index()] = tile[63 - t.local_index()];
}

#[wasm_bindgen]
pub async fn test_barriers(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    let mut values = gpu.upload(&Vec::from_iter(0..128))?;
    reverse_tiles(gpu.threads(128), &mut values)?;
    assert!(values.read_async().await?.into_iter().eq((0..64).rev().chain((64..128).rev())));
    Ok(())
}

#[kernel(workgroup_size = 2)]
fn swap_in_some_modes(t: Thread, mode: usize, values: &mut [u32]) {
    const SWAPS: [u32; 8] = [0, 1, 1, 0, 1, 0, 0, 1];
    #[shared]
    let mut pair: [u32; 2];
    pair[t.local_index()] = values[t.global_index()];
    if SWAPS[mode] == 1 {
        t.barrier();
        values[t.global_index()] = pair[1 - t.local_index()];
    }
}

#[wasm_bindgen]
pub async fn test_barriers_chosen_by_a_table(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    let mut values = gpu.upload(&[1, 2])?;
    for (mode, expected) in [(3, [1, 2]), (4, [2, 1])] {
        swap_in_some_modes(gpu.threads(2), mode, &mut values)?;
        assert_eq!(values.read_async().await?, expected);
    }
    Ok(())
}

#[kernel(workgroup_size = 64)]
fn sum_by_subgroup(t: Thread, values: &[u32], total: &[AtomicU32]) {
    let sum = t.subgroup_sum(values[t.global_index()]);
    if t.lane_index() == 0 {
        total[0].fetch_add(sum);
    }
}

#[wasm_bindgen]
pub async fn test_subgroups(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    let mut total = gpu.zeroed(1)?;
    let launched = sum_by_subgroup(gpu.threads(256), &gpu.upload(&[3; 256])?, &mut total);
    if gpu.has(Feature::Subgroups) {
        launched?;
        assert_eq!(total.read_async().await?, [768]);
    } else {
        assert!(matches!(launched, Err(laneguard::Error::MissingFeature { .. })), "{launched:?}");
    }
    Ok(())
}

#[kernel(workgroup_size = 64)]
fn add_halves(_t: Thread, total: &[AtomicF32]) {
    total[0].fetch_add(0.5);
}

#[wasm_bindgen]
pub async fn test_float_atomics(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    let mut total = gpu.zeroed(1)?;
    add_halves(gpu.threads(512), &mut total)?;
    assert_eq!(total.read_async().await?, [256.0]);
    Ok(())
}

#[kernel(workgroup_size = 64)]
fn tally(t: Thread, slots: &[[AtomicU32; 2]]) {
    AtomicMap::new(slots).add(t.global_index() as u32 % 2 * 900, 1).unwrap();
}

#[wasm_bindgen]
pub async fn test_maps(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    let mut slots = gpu.zeroed(16)?;
    tally(gpu.threads(128), &mut slots)?;
    let mut entries = algo::map_entries_async(&slots).await?;
    entries.sort();
    assert_eq!(entries, [(0, 64), (900, 64)]);

    // WebGPU has no 64-bit atomics to fill one with. A slot holds its key plus one.
    let wide = gpu.upload(&[[0, 0], [(1 << 40) + 1, 5]])?;
    assert_eq!(algo::wide_map_entries_async(&wide).await?, [(1 << 40, 5)]);
    Ok(())
}

#[kernel(workgroup_size = (8, 8))]
fn shrink(t: Thread, from: &Texture<R32Float>, to: &mut Texture<R32Float>) {
    let Dim3 { x, y, .. } = t.global_id();
    if x < to.width() && y < to.height() {
        let size = vec2(to.width() as f32, to.height() as f32);
        to.store(x, y, from.sample((vec2(x as f32, y as f32) + 0.5) / size));
    }
}

#[wasm_bindgen]
pub async fn test_textures(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    let mut image = gpu.mipmapped_texture(4, 2)?;
    image.write_async(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]).await?;
    shrink(gpu.threads((2, 1)), &image.level(0)?, &mut image.level(1)?)?;
    assert_eq!(image.level(1)?.read_async().await?, [3.5, 5.5]);
    Ok(())
}

#[kernel(workgroup_size = (8, 8))]
fn copy(t: Thread, from: &Tensor<u32, 2>, to: &mut Tensor<u32, 2>) {
    let Dim3 { x, y, .. } = t.global_id();
    if to.contains([y, x]) {
        to[[y, x]] = from[[y, x]];
    }
}

#[wasm_bindgen]
pub async fn test_tensors(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    let (from, mut to) = (gpu.upload(&[1, 2, 3, 4, 5, 6])?, gpu.zeroed(6)?);
    let mut columns = to.tensor_mut([3, 2])?;
    copy(gpu.threads((2, 3)), &from.tensor([2, 3])?.permute([1, 0])?, &mut columns)?;
    assert_eq!(columns.read_async().await?, [1, 4, 2, 5, 3, 6]);
    Ok(())
}

#[wasm_bindgen]
pub async fn test_profiles(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    let profiler = gpu.profiler()?;
    add(gpu.threads(64), 1, &mut gpu.zeroed(64)?)?;
    assert_eq!(profiler.finish_async().await?.kernels().len(), 1);
    Ok(())
}

#[wasm_bindgen]
pub async fn test_recorded_launches(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    let Ok((wgpu_device, queue)) = gpu.as_wgpu() else {
        assert!(device == Device::Fallback);
        return Ok(());
    };
    let mut values = gpu.upload(&[1, 2])?;
    let mut encoder = wgpu_device.create_command_encoder(&Default::default());
    add(gpu.threads(2).record(&mut encoder), 10, &mut values)?;
    assert_eq!(values.read_async().await?, [1, 2]);
    queue.submit([encoder.finish()]);
    assert_eq!(values.read_async().await?, [11, 12]);
    Ok(())
}

#[kernel(workgroup_size = 4)]
fn announce(t: Thread, values: &[u32]) {
    if t.global_index() == 2 {
        println!("the third is {}", values[2]);
    }
}

/// Returns the line that the console must show.
#[wasm_bindgen]
pub async fn test_printing(device: Device) -> Result<String, JsError> {
    let gpu = device.open().await?;
    announce(gpu.threads(4), &gpu.upload(&[5, 6, 7, 8])?)?;
    gpu.wait_async().await?;
    Ok("the third is 7".into())
}
