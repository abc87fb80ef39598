use laneguard::prelude::*;

#[kernel(workgroup_size = 256)]
fn histogram(t: Thread, pixels: &[u32], bins: &[AtomicU32]) {
    #[shared]
    let local: [AtomicU32; 256];

    let i = t.global_index();
    if i < pixels.len() {
        local[(pixels[i] & 255) as usize].fetch_add(1);
    }
    t.barrier();
    bins[t.local_index()].fetch_add(local[t.local_index()].load());
}

fn main() -> Result<(), laneguard::Error> {
    let gpu = Gpu::new()?;
    let pixels = gpu.upload(&[7u32, 7, 9])?;
    let mut bins = gpu.zeroed::<u32>(256)?;
    histogram(gpu.threads(pixels.len()), &pixels, &mut bins)?;
    assert_eq!(bins.read()?[7], 2);
    Ok(())
}
