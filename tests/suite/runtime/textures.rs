use std::fmt::Debug;

use laneguard::Error;
use laneguard::half::f16;
use laneguard::prelude::*;
use laneguard::texture::{
    Format, R32Float, R32Sint, R32Uint, Rgba8Unorm, Rgba16Float, Rgba32Float,
};

use super::{Outcome, devices};

fn round_trip<F: Format<Texel: PartialEq + Debug>>(
    gpu: &Gpu,
    (width, height): (usize, usize),
    texel: fn(usize) -> F::Texel,
) -> Outcome {
    let texels: Vec<_> = (0..width * height).map(texel).collect();
    let texture = gpu.upload_texture::<F>(width, height, &texels)?;
    assert_eq!((texture.width(), texture.height()), (width, height));
    assert!(texture.read()? == texels, "{texture:?}");
    Ok(())
}

#[test]
fn every_format_comes_back_as_it_went() -> Outcome {
    let gpu = Gpu::new()?;
    for size in [(0, 0), (0, 3), (3, 0), (1, 1), (65, 7)] {
        round_trip::<Rgba8Unorm>(&gpu, size, |i| (i as u32 * 77_777).to_le_bytes())?;
        round_trip::<Rgba16Float>(&gpu, size, |i| [f16::from_f32(i as f32); 4])?;
        round_trip::<Rgba32Float>(&gpu, size, |i| [i as f32, 0.5, -1.0, 2.0])?;
        round_trip::<R32Float>(&gpu, size, |i| i as f32)?;
        round_trip::<R32Sint>(&gpu, size, |i| -(i as i32))?;
    }
    round_trip::<R32Uint>(&gpu, (1501, 1500), |i| i as u32)?;
    let short = gpu.upload_texture::<R32Uint>(2, 2, &[0; 3]);
    assert!(matches!(short, Err(Error::Length { expected: 4, actual: 3, .. })));
    Ok(())
}

#[gpu]
mod kernels {
    use laneguard::glam::Vec4;
    use laneguard::prelude::*;
    use laneguard::texture::{R32Uint, Rgba8Unorm, Rgba32Float};

    #[kernel(workgroup_size = (8, 8))]
    pub fn mirror(t: Thread, image: &Texture<Rgba8Unorm>, out: &mut Texture<Rgba32Float>) {
        let id = t.global_id();
        if id.x < out.width() && id.y < out.height() {
            out.store(id.x, id.y, image.load(image.width() - 1 - id.x, id.y) + Vec4::W);
        }
    }

    #[kernel(workgroup_size = (8, 8))]
    pub fn double(t: Thread, cells: &mut Texture<R32Uint>) {
        let id = t.global_id();
        if id.x < cells.width() && id.y < cells.height() {
            cells.store(id.x, id.y, cells.load(id.x, id.y) * 2);
        }
    }
}
use kernels::{double, mirror};

#[test]
fn kernels_read_write_and_update_textures_in_order() -> Outcome {
    for gpu in devices()? {
        let image = gpu.upload_texture(2, 1, &[[255, 0, 0, 0], [0, 0, 255, 255]])?;
        let mut out = gpu.texture(2, 1)?;
        mirror(gpu.threads((2, 1)), &image, &mut out)?;
        assert_eq!(out.read()?, [[0.0, 0.0, 1.0, 2.0], [1.0, 0.0, 0.0, 1.0]]);

        let mut cells = gpu.texture(3, 2)?;
        double(gpu.threads((3, 2)), &mut cells)?;
        cells.write(&[1, 2, 3, 4, 5, 6])?;
        double(gpu.threads((3, 2)), &mut cells)?;
        assert_eq!(cells.read()?, [2, 4, 6, 8, 10, 12]);

        double(gpu.threads((3, 2)), &mut gpu.texture(0, 0)?)?;
        gpu.wait()?;
        let foreign = double(gpu.threads((1, 1)), &mut Gpu::simulator().texture(1, 1)?);
        assert!(matches!(foreign, Err(Error::ForeignResource { .. })));
    }
    Ok(())
}

#[test]
fn a_wgpu_texture_can_be_given_out_and_wrapped() -> Outcome {
    let Some(gpu) = super::hardware()? else { return Ok(()) };
    let cells = gpu.upload_texture::<R32Uint>(2, 1, &[3, 4])?;
    double(gpu.threads((2, 1)), &mut gpu.wrap_texture(cells.as_wgpu()?.clone())?)?;
    assert_eq!(cells.read()?, [6, 8]);
    let mistyped = gpu.wrap_texture::<R32Float>(cells.as_wgpu()?.clone());
    assert!(matches!(mistyped, Err(Error::Unsupported { .. })));
    Ok(())
}
