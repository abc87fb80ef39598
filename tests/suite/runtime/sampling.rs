use laneguard::glam::{Vec2, Vec3, Vec3Swizzles, Vec4, vec2, vec3};
use laneguard::prelude::*;
use laneguard::texture::{AddressMode, FilterMode, Sampler};
use laneguard::{Error, Limit};

use super::Outcome;
use crate::support::gpu;

#[gpu]
mod kernels {
    use laneguard::glam::{Vec3, Vec4, Vec4Swizzles, vec2};
    use laneguard::prelude::*;
    use laneguard::texture::{AddressMode, Sampler};

    /// Each point is a position and a mip level.
    #[kernel(workgroup_size = 64)]
    pub fn probe(
        t: Thread,
        sampler: Sampler,
        volume: &Texture3d<R32Float>,
        layers: &TextureArray<R32Float>,
        points: &[Vec4],
        out: &mut [[f32; 2]],
    ) {
        let i = t.global_index();
        if let Some(&at) = points.get(i) {
            out[i] = [
                volume.sample_level(sampler, at.xyz(), at.w),
                layers.sample_level(sampler, at.xy(), i % layers.layers(), at.w),
            ];
        }
    }

    const TILED: Sampler = Sampler::NEAREST.address(AddressMode::Repeat);

    #[kernel(workgroup_size = 1, workgroups = 1)]
    pub fn colours(_t: Thread, image: &Texture<Rgba8UnormSrgb>, at: Vec3, out: &mut [Vec4]) {
        out[0] = image.sample(at.truncate());
        out[1] = image.sample_with(TILED, at.truncate());
        out[2] = image.sample_level(Sampler::LINEAR, at.truncate(), at.z);
        out[3] = image.load_level(0, 0, at.z as usize);
    }

    #[kernel(workgroup_size = (8, 8))]
    pub fn shrink(t: Thread, from: &Texture<Rgba8UnormSrgb>, to: &mut Texture<Rgba8UnormSrgb>) {
        let Dim3 { x, y, .. } = t.global_id();
        if x < to.width() && y < to.height() {
            let size = vec2(to.width() as f32, to.height() as f32);
            to.store(x, y, from.sample((vec2(x as f32, y as f32) + 0.5) / size));
        }
    }

    #[kernel(workgroup_size = (4, 4, 4))]
    pub fn exchange(
        t: Thread,
        volume: &mut Texture3d<R32Uint>,
        layers: &mut TextureArray<R32Uint>,
    ) {
        let Dim3 { x, y, z } = t.global_id();
        if x < volume.width() && y < volume.height() && z < volume.depth() {
            let (a, b) = (volume.load(x, y, z), layers.load(x, y, z));
            volume.store(x, y, z, b);
            layers.store(x, y, z, a);
        }
    }

    #[kernel(workgroup_size = 2)]
    #[laneguard::allow(unproven_access, reason = "these are watched")]
    pub fn plot(
        t: Thread,
        points: &[[u32; 3]],
        volume: &mut Texture3d<R32Uint>,
        layers: &mut TextureArray<Rgba8Unorm>,
    ) {
        let [x, y, z] = points[t.global_index()].map(|it| it as usize);
        match z.checked_sub(volume.depth()) {
            None => volume.store(x, y, z, 1),
            Some(layer) => layers.store(x, y, layer, Vec4::ONE),
        }
    }
}

/// The device, and the simulator with every guard in place and tested.
fn devices() -> Result<[Gpu; 2], Error> {
    Ok([gpu(), Gpu::builder().backend(laneguard::Backend::Simulator).detect_races(false).build()?])
}

struct Level {
    size: [usize; 3],
    texels: Vec<f32>,
}

impl Level {
    fn random(size: [usize; 3], random: &mut fastrand::Rng) -> Self {
        Self { size, texels: (0..size.iter().product()).map(|_| random.f32()).collect() }
    }

    /// The texels that count along an axis, and their weights, as Vulkan defines them.
    fn taps(&self, axis: usize, sampler: Sampler, at: f32) -> Vec<(usize, f32)> {
        let (side, mode) = (self.size[axis] as i64, [sampler.u, sampler.v, sampler.w][axis]);
        let x = at * side as f32 - 0.5;
        let taps = match sampler.filter {
            FilterMode::Nearest => vec![((x + 0.5).floor(), 1.0)],
            _ => vec![(x.floor(), 1.0 - (x - x.floor())), (x.floor() + 1.0, x - x.floor())],
        };
        let address = |i: i64| match mode {
            AddressMode::ClampToEdge => Some(i.clamp(0, side - 1)),
            AddressMode::Repeat => Some(i.rem_euclid(side)),
            AddressMode::MirrorRepeat if i.div_euclid(side) % 2 == 0 => Some(i.rem_euclid(side)),
            AddressMode::MirrorRepeat => Some(side - 1 - i.rem_euclid(side)),
            _ => (0..side).contains(&i).then_some(i),
        };
        taps.into_iter()
            .filter_map(|(i, weight)| Some((address(i as i64)? as usize, weight)))
            .collect()
    }

    fn in_layer(&self, sampler: Sampler, at: Vec2, layer: usize) -> f32 {
        let row = |y: usize| -> f32 {
            let texels = &self.texels[(layer * self.size[1] + y) * self.size[0]..];
            self.taps(0, sampler, at.x).iter().map(|&(x, weight)| texels[x] * weight).sum()
        };
        self.taps(1, sampler, at.y).iter().map(|&(y, weight)| row(y) * weight).sum()
    }

    fn in_volume(&self, sampler: Sampler, at: Vec3) -> f32 {
        let slices = self.taps(2, sampler, at.z).into_iter();
        slices.map(|(z, weight)| self.in_layer(sampler, at.xy(), z) * weight).sum()
    }
}

fn between(levels: &[Level], sampler: Sampler, level: f32, value: impl Fn(&Level) -> f32) -> f32 {
    let level = level.clamp(0.0, (levels.len() - 1) as f32);
    let at = |level: f32| value(&levels[level as usize]);
    match sampler.filter {
        FilterMode::Nearest => at((level + 0.5).ceil() - 1.0),
        _ => at(level.floor()) * (1.0 - level.fract()) + at(level.ceil()) * level.fract(),
    }
}

#[test]
fn every_filter_and_address_mode_agrees_with_the_host() -> Outcome {
    use AddressMode::{ClampToBorder, ClampToEdge, MirrorRepeat, Repeat};
    let random = &mut fastrand::Rng::with_seed(1);
    let slices = [[5, 3, 6], [2, 1, 3], [1, 1, 1]].map(|size| Level::random(size, random));
    let images = [[4, 7, 3], [2, 3, 3], [1, 1, 3]].map(|size| Level::random(size, random));
    // Sixteenths are exact, and fall on the borders of texels too.
    let mut sixteenth = || random.i32(-40..56) as f32 / 16.0;
    let points = Vec::from_iter((0..200).map(|_| Vec4::from_array([(); 4].map(|()| sixteenth()))));
    let wild = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 3e38, -1e20].map(Vec4::splat);
    for gpu in devices()? {
        let (volume, layers) =
            (gpu.mipmapped_texture_3d(5, 3, 6)?, gpu.mipmapped_texture_array(4, 7, 3)?);
        assert_eq!((volume.levels(), layers.levels()), (3, 3));
        for level in 0..3 {
            volume.level(level)?.write(&slices[level].texels)?;
            layers.level(level)?.write(&images[level].texels)?;
        }
        assert_eq!(volume.level(1)?.read()?, slices[1].texels);
        assert_eq!(layers.level(2)?.read()?, images[2].texels);
        let all = gpu.upload(&[&points[..], &wild].concat())?;
        let (mut out, modes) =
            (gpu.zeroed(all.len())?, [ClampToEdge, Repeat, MirrorRepeat, ClampToBorder]);
        for (turn, filter) in
            (0..8).zip([FilterMode::Nearest; 4].into_iter().chain([FilterMode::Linear; 4]))
        {
            let [u, v, w] = [0, 1, 2].map(|axis| modes[(turn + axis) % 4]);
            let sampler = Sampler { filter, u, v, w };
            kernels::probe(gpu.threads_for(&all), sampler, &volume, &layers, &all, &mut out)?;
            for (i, (at, found)) in points.iter().zip(out.read()?).enumerate() {
                let expected = vec2(
                    between(&slices, sampler, at.w, |it| it.in_volume(sampler, at.truncate())),
                    between(&images, sampler, at.w, |it| {
                        it.in_layer(sampler, vec2(at.x, at.y), i % 3)
                    }),
                );
                assert!(
                    expected.abs_diff_eq(found.into(), 1e-5),
                    "{sampler:?} at {at}: {found:?}, not {expected}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn srgb_is_blended_as_light_and_mip_levels_are_made_in_place() -> Outcome {
    for gpu in devices()? {
        let mut image = gpu.mipmapped_texture(2, 1)?;
        image.write(&[[0, 255, 128, 0], [255, 255, 128, 254]])?;
        kernels::shrink(gpu.threads((1, 1)), &image.level(0)?, &mut image.level(1)?)?;
        assert_eq!(image.level(1)?.read()?, [[188, 255, 128, 127]]);

        let mut out = gpu.zeroed(4)?;
        kernels::colours(gpu.threads(1), &image, vec3(1.25, 0.5, 1.0), &mut out)?;
        let colour = |red, alpha| Vec4::new(red, 1.0, 0.2159, alpha);
        let expected =
            [colour(1.0, 0.996), colour(0.0, 0.0), colour(0.503, 0.498), colour(0.503, 0.498)];
        let found = out.read()?;
        assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff_eq(b, 3e-3)), "{found:?}");

        kernels::colours(gpu.threads(1), &image, vec3(0.0, 0.0, 2.0), &mut out)?;
        assert!(gpu.wait().unwrap_err().to_string().contains("has 2 but the level is 2"));
        let overlap = kernels::shrink(gpu.threads((1, 1)), &image, &mut image.level(1)?);
        assert!(matches!(overlap, Err(Error::Aliased { .. })));
        assert!(matches!(image.level(2), Err(Error::Range { len: 2, .. })));

        kernels::shrink(gpu.threads((2, 1)), &gpu.texture(0, 3)?, &mut image)?;
        assert_eq!(image.read()?, [[0; 4]; 2]);

        // Every byte survives being decoded and encoded.
        let bytes = Vec::from_iter((0..=255).map(|byte| [byte; 4]));
        let mut copy = gpu.texture(256, 1)?;
        kernels::shrink(gpu.threads((256, 1)), &gpu.upload_texture(256, 1, &bytes)?, &mut copy)?;
        assert_eq!(copy.read()?, bytes);
    }
    Ok(())
}

#[test]
fn kernels_update_volumes_and_arrays() -> Outcome {
    let (a, b) = (Vec::from_iter(0..210), Vec::from_iter(1000..1210));
    for gpu in [gpu(), Gpu::simulator()] {
        let mut volume = gpu.upload_texture_3d(5, 7, 6, &a)?;
        let mut layers = gpu.upload_texture_array(5, 7, 6, &b)?;
        kernels::exchange(gpu.threads((5, 7, 6)), &mut volume, &mut layers)?;
        assert_eq!((&volume.read()?, &layers.read()?), (&b, &a));
        kernels::exchange(gpu.threads((5, 7, 6)), &mut volume, &mut gpu.texture_array(5, 7, 5)?)?;
        assert!(gpu.wait().unwrap_err().to_string().contains("texel out of bounds"));

        let deep = gpu.texture_3d::<R32Uint>(1, 1, 1 << 20);
        assert!(matches!(deep, Err(Error::Limit { limit: Limit::Texture3dSize, .. })));
        let many = gpu.texture_array::<R32Uint>(1, 1, 1 << 20);
        assert!(matches!(many, Err(Error::Limit { limit: Limit::TextureLayers, .. })));
        assert_eq!(gpu.mipmapped_texture_3d::<R32Uint>(4, 4, 0)?.read()?, []);
    }
    // This takes several staging buffers, which end within a slice.
    let texels = Vec::from_iter(0..301 * 299 * 31);
    assert!(gpu().upload_texture_3d::<R32Uint>(301, 299, 31, &texels)?.read()? == texels);
    Ok(())
}

#[test]
fn a_race_names_its_texel() -> Outcome {
    for gpu in [Gpu::builder().detect_races(true).build()?, Gpu::simulator()] {
        let (mut volume, mut layers) = (gpu.texture_3d(4, 3, 2)?, gpu.texture_array(4, 3, 2)?);
        for (points, expected) in [
            ([[3, 1, 0], [3, 1, 1]], None),
            ([[3, 1, 2], [3, 1, 3]], None),
            ([[3, 1, 1]; 2], Some(("volume", 19))),
            ([[1, 2, 3]; 2], Some(("layers", 21))),
        ] {
            kernels::plot(gpu.threads(2), &gpu.upload(&points)?, &mut volume, &mut layers)?;
            let race = gpu.wait().err().map(|error| match error {
                Error::Race { variable, index, .. } => (variable, index),
                other => panic!("{other}"),
            });
            assert_eq!(race, expected);
        }
    }
    Ok(())
}

#[test]
fn every_shape_can_be_given_out_and_wrapped() -> Outcome {
    let Some(gpu) = super::hardware()? else { return Ok(()) };
    let layers = gpu.mipmapped_texture_array::<Rgba8UnormSrgb>(2, 2, 1)?;
    layers.level(1)?.write(&[[1, 2, 3, 4]])?;
    let raw = layers.as_wgpu()?;
    assert_eq!(gpu.wrap_texture::<Rgba8UnormSrgb>(raw.clone())?.level(1)?.read()?, [[1, 2, 3, 4]]);
    assert_eq!(gpu.wrap_texture_array::<Rgba8Unorm>(raw.clone())?.levels(), 2);
    assert!(matches!(
        gpu.wrap_texture_3d::<Rgba8Unorm>(raw.clone()),
        Err(Error::Unsupported { .. })
    ));
    Ok(())
}

/// A lone kernel cannot see the `use` above it, so it takes `Sampler` for Laneguard's.
#[kernel(workgroup_size = 1, workgroups = 1)]
fn corner(_t: Thread, image: &Texture<R32Float>, out: &mut f32) {
    *out = image.sample_with(Sampler::LINEAR.address(AddressMode::ClampToBorder), Vec2::ZERO);
}

mod own {
    use laneguard::prelude::*;

    #[gpu]
    pub struct Sampler {
        pub seed: usize,
    }

    #[gpu]
    pub enum FilterMode {
        Linear,
    }

    #[kernel(workgroup_size = 1, workgroups = 1)]
    pub fn tag(_t: Thread, out: &mut f32) {
        *out = FilterMode::Linear as u32 as f32;
    }

    #[kernel(workgroup_size = 1, workgroups = 1)]
    pub fn seed(_t: Thread, sampler: Sampler, out: &mut f32) {
        *out = sampler.seed as f32;
    }
}

#[test]
fn a_lone_kernel_finds_the_sampler_that_is_in_scope() -> Outcome {
    let gpu = gpu();
    let mut out = gpu.zeroed(1)?;
    corner(gpu.threads(1), &gpu.upload_texture(1, 1, &[8.0])?, &mut out)?;
    assert_eq!(out.read()?, [2.0]);
    own::seed(gpu.threads(1), own::Sampler { seed: 5 }, &mut out)?;
    assert_eq!(out.read()?, [5.0]);
    own::tag(gpu.threads(1), &mut out)?;
    assert_eq!(out.read()?, [0.0]);
    Ok(())
}
