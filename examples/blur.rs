//! Blurs a PNG or JPEG with a Gaussian, in two passes over textures.
//!
//! `cargo run --release --example blur [INPUT [OUTPUT [SIGMA]]]`
//!
//! With no input it blurs a test card. The output defaults to `blurred.png` and sigma to 4 pixels.

use std::error::Error;

use image::{DynamicImage, Rgba, RgbaImage};
use laneguard::prelude::*;
use laneguard::texture::{Rgba8Unorm, Rgba16Float};

#[gpu]
mod gaussian {
    use laneguard::glam::Vec4;
    use laneguard::prelude::*;
    use laneguard::texture::{Rgba8Unorm, Rgba16Float};

    /// Where tap number `tap` of `taps` falls, centred on `centre` and kept inside the image.
    fn tap_position(centre: usize, tap: usize, taps: usize, size: usize) -> usize {
        (centre + tap).saturating_sub(taps / 2).min(size - 1)
    }

    /// Colours are weighted by their alpha, so that invisible pixels do not tint their neighbours.
    #[kernel(workgroup_size = (16, 16))]
    pub fn across(
        t: Thread,
        weights: &[f32],
        image: &Texture<Rgba8Unorm>,
        out: &mut Texture<Rgba16Float>,
    ) {
        let Dim3 { x, y, .. } = t.global_id();
        if x >= out.width() || y >= out.height() {
            return;
        }
        let mut sum = Vec4::ZERO;
        for tap in 0..weights.len() {
            let texel = image.load(tap_position(x, tap, weights.len(), image.width()), y);
            sum += (texel.truncate() * texel.w).extend(texel.w) * weights[tap];
        }
        out.store(x, y, sum);
    }

    #[kernel(workgroup_size = (16, 16))]
    pub fn down(
        t: Thread,
        weights: &[f32],
        image: &Texture<Rgba16Float>,
        out: &mut Texture<Rgba8Unorm>,
    ) {
        let Dim3 { x, y, .. } = t.global_id();
        if x >= out.width() || y >= out.height() {
            return;
        }
        let mut sum = Vec4::ZERO;
        for tap in 0..weights.len() {
            sum +=
                image.load(x, tap_position(y, tap, weights.len(), image.height())) * weights[tap];
        }
        out.store(x, y, (sum.truncate() / sum.w.max(1e-6)).extend(sum.w));
    }
}

fn weights(sigma: f32) -> Vec<f32> {
    let radius = (3.0 * sigma).ceil() as i32;
    let bell = (-radius..=radius).map(|offset| (-0.5 * (offset as f32 / sigma).powi(2)).exp());
    let total: f32 = bell.clone().sum();
    bell.map(|weight| weight / total).collect()
}

fn blur(gpu: &Gpu, image: &RgbaImage, sigma: f32) -> Result<RgbaImage, laneguard::Error> {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let weights = gpu.upload(&weights(sigma))?;
    let mut pixels = gpu.upload_texture::<Rgba8Unorm>(width, height, image.as_chunks().0)?;
    let mut halfway = gpu.texture::<Rgba16Float>(width, height)?;
    gaussian::across(gpu.threads((width, height)), &weights, &pixels, &mut halfway)?;
    gaussian::down(gpu.threads((width, height)), &weights, &halfway, &mut pixels)?;

    let mut blurred = RgbaImage::new(image.width(), image.height());
    blurred.copy_from_slice(pixels.read()?.as_flattened());
    Ok(blurred)
}

fn test_card(width: u32, height: u32) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| match (x / 24 + y / 24) % 2 {
        0 => Rgba([(x * 255 / width) as u8, (y * 255 / height) as u8, 200, 255]),
        _ => Rgba([250, 250, 240, 255]),
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let image = match arguments.next() {
        Some(path) => image::open(&path).map_err(|error| format!("{path}: {error}"))?.into_rgba8(),
        None => test_card(384, 240),
    };
    let output = arguments.next().unwrap_or_else(|| "blurred.png".into());
    let sigma = arguments.next().map_or(Some(4.0), |text| text.parse().ok());
    let sigma = sigma
        .filter(|sigma| (0.1..=500.0).contains(sigma))
        .ok_or("sigma must be a number from 0.1 to 500")?;

    let gpu = Gpu::new()?;
    let profiler = gpu.profiler().ok();
    let blurred = DynamicImage::from(blur(&gpu, &image, sigma)?);
    // A JPEG has no alpha.
    let opaque = image::ImageFormat::from_path(&output)? == image::ImageFormat::Jpeg;
    if opaque { blurred.into_rgb8().into() } else { blurred }.save(&output)?;
    println!(
        "blurred {} by {} pixels on {} into {output}",
        image.width(),
        image.height(),
        gpu.name()
    );
    if let Some(profiler) = profiler {
        println!("{}", profiler.finish()?);
    }
    Ok(())
}

#[test]
fn matches_a_direct_sum_on_the_host() -> Result<(), laneguard::Error> {
    let (image, weights) = (test_card(53, 37), weights(2.0));
    let taps = || (-6..=6).zip(&weights);
    for (x, y, pixel) in blur(&Gpu::new()?, &image, 2.0)?.enumerate_pixels() {
        for channel in 0..4 {
            let at = |dx, dy| {
                image[(x.saturating_add_signed(dx).min(52), y.saturating_add_signed(dy).min(36))]
            };
            let row = |dy| taps().map(|(dx, w)| w * f32::from(at(dx, dy)[channel])).sum::<f32>();
            let expected: f32 = taps().map(|(dy, w)| w * row(dy)).sum();
            assert!((f32::from(pixel[channel]) - expected).abs() <= 1.0, "({x}, {y})");
        }
    }
    Ok(())
}
