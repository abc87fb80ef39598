use laneguard::Error;
use laneguard::glam::vec2;
use laneguard::prelude::*;

// ANCHOR: shrink
#[kernel(workgroup_size = (8, 8))]
fn shrink(t: Thread, from: &Texture<R32Float>, to: &mut Texture<R32Float>) {
    let Dim3 { x, y, .. } = t.global_id();
    if x < to.width() && y < to.height() {
        let size = vec2(to.width() as f32, to.height() as f32);
        to.store(x, y, from.sample((vec2(x as f32, y as f32) + 0.5) / size));
    }
}

fn fill_levels(gpu: &Gpu, image: &Texture<R32Float>) -> Result<(), Error> {
    for level in 1..image.levels() {
        let (from, mut to) = (image.level(level - 1)?, image.level(level)?);
        shrink(gpu.threads((to.width(), to.height())), &from, &mut to)?;
    }
    Ok(())
}
// ANCHOR_END: shrink

#[test]
fn the_last_level_is_the_mean() -> Result<(), Error> {
    let gpu = crate::support::gpu();
    let mut image = gpu.mipmapped_texture(4, 2)?;
    image.write(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0])?;
    fill_levels(&gpu, &image)?;
    assert_eq!(image.level(2)?.read()?, [4.5]);
    Ok(())
}
