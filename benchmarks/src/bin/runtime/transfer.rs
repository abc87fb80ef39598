//! Upload and read-back, each to its end, beside the best of wgpu's usual paths.

use laneguard::{Gpu, wgpu};
use wgpu::{BufferUsages, MapMode};

use crate::{Result, race, raw_buffer, raw_wait, verdict};

const TARGET: f64 = 0.95;

pub fn run(gpu: &Gpu) -> Result<bool> {
    println!("transfers, in GB/s");
    println!("{:9} {:>9} {:>9} {:>9} {:>6}", "", "KiB", "laneguard", "best raw", "share");
    let mut met = true;
    for bytes in [64 << 10, 1 << 20, 16 << 20, 256 << 20, 1 << 30] {
        if bytes as u64 <= gpu.limits().max_buffer_size {
            met &= compare(gpu, bytes)?;
        }
    }
    Ok(met)
}

fn compare(gpu: &Gpu, bytes: usize) -> Result<bool> {
    let (device, queue) = gpu.as_wgpu()?;
    let size = bytes as u64;
    let rounds = ((256 << 20) / bytes).clamp(5, 1001) | 1;
    let data: Vec<u32> = (0..bytes as u32 / 4).map(|i| i.wrapping_mul(0x9e37_79b9)).collect();
    let mut buffer = gpu.zeroed::<u32>(data.len())?;
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    let raw = raw_buffer(device, size, usage);
    // Each staging buffer is made once and used again, which is the fastest that wgpu offers.
    let copy_and_map = |from: &wgpu::Buffer, to: &wgpu::Buffer, mode| {
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(from, 0, to, 0, size);
        encoder.map_buffer_on_submit(if mode == MapMode::Read { to } else { from }, mode, .., drop);
        queue.submit([encoder.finish()]);
        raw_wait(device)
    };

    let staging = raw_buffer(device, size, BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC);
    let mut ours = || {
        buffer.write(&data)?;
        Ok(gpu.wait()?)
    };
    let mut by_queue = || {
        queue.write_buffer(&raw, 0, bytemuck::cast_slice(&data));
        queue.submit([]);
        raw_wait(device)
    };
    let mut by_staging = || {
        staging.get_mapped_range_mut(..)?.copy_from_slice(bytemuck::cast_slice(&data));
        staging.unmap();
        copy_and_map(&staging, &raw, MapMode::Write)
    };
    let [ours, queued, staged] = race(rounds, [&mut ours, &mut by_queue, &mut by_staging])?;
    let mut met = report("write", bytes, ours, queued.min(staged));
    drop(staging);

    let staging = raw_buffer(device, size, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
    let raw_read = |take: &mut dyn FnMut(&[u32])| {
        copy_and_map(&raw, &staging, MapMode::Read)?;
        take(bytemuck::cast_slice(&staging.get_mapped_range(..)?));
        staging.unmap();
        Ok(())
    };
    let (mut got, mut raw_got) = (vec![0; data.len()], vec![0; data.len()]);
    let mut ours = || Ok(buffer.read_into(&mut got)?);
    let mut theirs = || raw_read(&mut |mapped| raw_got.copy_from_slice(mapped));
    let [ours, theirs] = race(rounds, [&mut ours, &mut theirs])?;
    assert!(got == data && raw_got == data, "the data changed on its way");
    met &= report("read_into", bytes, ours, theirs);
    drop((got, raw_got));

    let last = data.last().copied();
    let mut ours = || {
        assert_eq!(std::hint::black_box(buffer.read()?).pop(), last);
        Ok(())
    };
    let mut theirs =
        || raw_read(&mut |mapped| assert_eq!(std::hint::black_box(mapped.to_vec()).pop(), last));
    let [ours, theirs] = race(rounds, [&mut ours, &mut theirs])?;
    Ok(met & report("read", bytes, ours, theirs))
}

fn report(name: &str, bytes: usize, ours: f64, raw: f64) -> bool {
    let [kib, ours, raw] = [1024.0, ours * 1e9, raw * 1e9].map(|divisor| bytes as f64 / divisor);
    let met = ours / raw >= TARGET;
    println!("{name:9} {kib:9} {ours:9.2} {raw:9.2} {:6.2}  {}", ours / raw, verdict(met));
    met
}
