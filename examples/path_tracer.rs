//! Traces light through thousands of spheres, over a tree of boxes that is built on the device.
//!
//! `cargo run --release --example path_tracer [OUTPUT [SAMPLES]]`
//!
//! The output defaults to `spheres.png`, with 64 samples for each pixel.

use std::error::Error;

use indicatif::ProgressIterator;
use laneguard::algo;
use laneguard::glam::Vec3;
use laneguard::prelude::*;
use laneguard::random::Rng;

use tree::{Bounds, Scene, Sphere};

const SIZE: (usize, usize) = (800, 450);

/// Node 1 is the root, and node `n` has the children `2n` and `2n + 1`. The second half of the nodes
/// are the leaves, which hold the spheres in their order along a space-filling curve.
#[gpu]
mod tree {
    use laneguard::glam::Vec3;
    use laneguard::prelude::*;

    /// Everything lies within this distance of the origin.
    const WORLD: f32 = 32.0;

    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Sphere {
        pub centre: Vec3,
        pub radius: f32,
        pub colour: Vec3,
        /// From 0 for a mirror to 1 for chalk.
        pub roughness: f32,
    }

    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Bounds {
        low: Vec3,
        high: Vec3,
    }

    pub struct Scene<'a> {
        pub spheres: &'a [Sphere],
        pub nodes: &'a [Bounds],
    }

    impl Sphere {
        /// How far along a ray of length 1 it is hit.
        pub fn distance(self, origin: Vec3, direction: Vec3) -> Option<f32> {
            let nearest = (self.centre - origin).dot(direction);
            let miss = (origin + direction * nearest).distance_squared(self.centre);
            let distance = nearest - (self.radius * self.radius - miss).max(0.0).sqrt();
            (miss < self.radius * self.radius && distance > 1e-3).then_some(distance)
        }
    }

    impl Scene<'_> {
        /// The first sphere on a ray that is nearer than `reach`, and its distance.
        pub fn hit(&self, origin: Vec3, direction: Vec3, mut reach: f32) -> Option<(usize, f32)> {
            let (leaves, scale) = (self.nodes.len() / 2, (direction + 1e-12).recip());
            let (mut node, mut found) = (1, None);
            for _ in 1..self.nodes.len() {
                let Bounds { low, high } = self.nodes[node];
                let (a, b) = ((low - origin) * scale, (high - origin) * scale);
                let (enters, leaves_at) = (a.min(b).max_element(), a.max(b).min_element());
                if low.x <= high.x && enters.max(0.0) <= leaves_at.min(reach) {
                    if node < leaves {
                        node *= 2;
                        continue;
                    }
                    if let Some(distance) = self.spheres[node - leaves].distance(origin, direction)
                        && distance < reach
                    {
                        (reach, found) = (distance, Some((node - leaves, distance)));
                    }
                }
                // On to the sibling of the nearest ancestor that is a left child. No stack is needed.
                node = (node + 1) >> (node + 1).trailing_zeros();
                if node == 1 {
                    break;
                }
            }
            found
        }
    }

    #[kernel(workgroup_size = 64)]
    pub fn morton_codes(t: Thread, spheres: &[Sphere], codes: &mut [u32]) {
        let Some(sphere) = spheres.get(t.global_index()) else { return };
        let cell = ((sphere.centre / WORLD + 1.0) * 512.0).as_uvec3().to_array();
        codes[t.global_index()] = (0..30).map(|bit| (cell[bit % 3] >> (bit / 3) & 1) << bit).sum();
    }

    #[kernel(workgroup_size = 64)]
    pub fn bound_leaves(t: Thread, spheres: &[Sphere], leaves: &mut [Bounds]) {
        let Some(leaf) = leaves.get_mut(t.global_index()) else { return };
        *leaf = match spheres.get(t.global_index()) {
            Some(it) => Bounds { low: it.centre - it.radius, high: it.centre + it.radius },
            None => Bounds { low: Vec3::splat(WORLD), high: Vec3::splat(-WORLD) },
        };
    }

    #[kernel(workgroup_size = 64)]
    pub fn bound_parents(t: Thread, children: &[Bounds], parents: &mut [Bounds]) {
        let Some(parent) = parents.get_mut(t.global_index()) else { return };
        let (left, right) = (children[2 * t.global_index()], children[2 * t.global_index() + 1]);
        *parent = Bounds { low: left.low.min(right.low), high: left.high.max(right.high) };
    }
}

#[gpu]
mod light {
    use laneguard::glam::Vec3;
    use laneguard::prelude::*;
    use laneguard::random::Rng;

    use super::tree::Scene;

    const BOUNCES: usize = 5;
    const EYE: Vec3 = Vec3::new(0.0, 7.0, 21.0);

    fn sky(direction: Vec3) -> Vec3 {
        let sun = direction.dot(Vec3::new(-0.6, 0.64, 0.48)).max(0.0).powi(12);
        Vec3::new(0.55, 0.55, 0.6).lerp(Vec3::new(0.12, 0.22, 0.5), direction.y)
            + Vec3::new(4.0, 3.4, 2.4) * sun
    }

    fn follow(scene: &Scene<'_>, mut direction: Vec3, rng: &mut Rng) -> Vec3 {
        let (mut origin, mut tint) = (EYE, Vec3::ONE);
        for _ in 0..BOUNCES {
            let to_floor = if direction.y < 0.0 { -origin.y / direction.y } else { f32::MAX };
            let (normal, colour, roughness) = match scene.hit(origin, direction, to_floor) {
                Some((index, distance)) => {
                    let sphere = scene.spheres[index];
                    origin += direction * distance;
                    ((origin - sphere.centre) / sphere.radius, sphere.colour, sphere.roughness)
                }
                None if direction.y < 0.0 => {
                    origin += direction * to_floor;
                    (Vec3::Y, Vec3::splat(0.4), 1.0)
                }
                None => return tint * sky(direction),
            };
            let anywhere = Vec3::new(rng.normal(), rng.normal(), rng.normal()).normalize_or(normal);
            let scattered = (normal + anywhere).normalize_or(normal);
            direction = direction.reflect(normal).lerp(scattered, roughness).normalize_or(normal);
            tint *= colour;
        }
        Vec3::ZERO
    }

    /// Adds one sample to each pixel.
    #[kernel(workgroup_size = (8, 8))]
    pub fn expose(t: Thread, scene: Scene<'_>, sample: u32, film: &mut Tensor<Vec3, 2>) {
        let (Dim3 { x, y, .. }, [height, width]) = (t.global_id(), film.shape());
        if let Some(pixel) = film.get_mut([y, x]) {
            let mut rng = Rng::new(sample.into(), (y * width + x) as u64);
            let right = (x as f32 + rng.uniform() - 0.5 * width as f32) / height as f32;
            let down = (y as f32 + rng.uniform()) / height as f32 - 0.5;
            let forward = -EYE.normalize();
            let direction = forward * 1.7 + Vec3::X * right + forward.cross(Vec3::X) * down;
            *pixel += follow(&scene, direction.normalize(), &mut rng);
        }
    }
}

/// The seeds of a sunflower, around one large mirror.
fn spheres(count: usize) -> Vec<Sphere> {
    let mut rng = Rng::new(1, 0);
    let seed = |i: usize| {
        let (distance, angle) = (0.25 * (i as f32 + 60.0).sqrt(), i as f32 * 2.399_963);
        let (radius, hue) = (0.1 + 0.1 * rng.uniform(), 0.55 * distance);
        let colour = Vec3::from([0.0, 2.1, 4.2].map(|shift: f32| 0.55 + 0.4 * (hue + shift).cos()));
        let height = radius + 0.5 * (1.0 + (1.1 * distance).cos()) * rng.uniform();
        let centre = Vec3::new(distance * angle.cos(), height, distance * angle.sin());
        Sphere { centre, radius, colour, roughness: if i.is_multiple_of(5) { 0.1 } else { 1.0 } }
    };
    let mirror =
        Sphere { centre: Vec3::Y * 2.2, radius: 2.2, colour: Vec3::splat(0.9), roughness: 0.0 };
    (1..count).map(seed).chain([mirror]).collect()
}

/// The spheres in the order of the leaves, and the nodes. Nothing is read back.
fn build(unsorted: &Buffer<Sphere>) -> Result<(Buffer<Sphere>, Buffer<Bounds>), laneguard::Error> {
    let (gpu, count) = (unsorted.gpu(), unsorted.len());
    let (mut codes, mut order, mut spheres) =
        (gpu.zeroed(count)?, gpu.zeroed(count)?, gpu.zeroed(count)?);
    tree::morton_codes(gpu.threads(count), unsorted, &mut codes)?;
    algo::argsort(&codes, &mut order)?;
    algo::gather(unsorted, &order, &mut spheres)?;

    let mut width = count.next_power_of_two();
    let mut nodes = gpu.zeroed(2 * width)?;
    tree::bound_leaves(gpu.threads(width), &spheres, &mut nodes.slice_mut(width..)?)?;
    while width > 1 {
        width /= 2;
        let mut levels = nodes.slice_mut(width..4 * width)?;
        let (mut parents, children) = levels.split_at_mut(width)?;
        tree::bound_parents(gpu.threads(width), &children, &mut parents)?;
    }
    Ok((spheres, nodes))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let output = arguments.next().unwrap_or_else(|| "spheres.png".into());
    let samples = arguments.next().map_or(Some(64u32), |text| text.parse().ok());
    let samples =
        samples.filter(|&count| count > 0).ok_or("the samples must be a number above 0")?;

    let (gpu, (width, height)) = (Gpu::new()?, SIZE);
    let (spheres, nodes) = build(&gpu.upload(&spheres(4000))?)?;
    let (scene, mut film) =
        (Host::<Scene> { spheres: &spheres, nodes: &nodes }, gpu.zeroed(width * height)?);
    for sample in (0..samples).progress() {
        light::expose(gpu.threads(SIZE), scene, sample, &mut film.tensor_mut([height, width])?)?;
        // Only so that the bar shows what is done, and not what is queued.
        gpu.wait()?;
    }
    let byte = |light: f32| (255.0 * (light / samples as f32).powf(1.0 / 2.2)) as u8;
    let pixels = Vec::from_iter(film.read()?.iter().flat_map(Vec3::to_array).map(byte));
    image::save_buffer(&output, &pixels, width as u32, height as u32, image::ColorType::Rgb8)?;
    println!("traced {samples} samples a pixel on {} into {output}", gpu.name());
    Ok(())
}

#[test]
fn the_tree_finds_what_trying_every_sphere_does() -> Result<(), laneguard::Error> {
    let (spheres, nodes) = build(&Gpu::new()?.upload(&spheres(300))?)?;
    let (spheres, nodes, mut rng) = (spheres.read()?, nodes.read()?, Rng::new(2, 0));
    let (scene, origin, mut hits) =
        (Scene { spheres: &spheres, nodes: &nodes }, Vec3::new(1.0, 6.0, 7.0), 0);
    for _ in 0..500 {
        let direction = (Vec3::new(rng.normal(), 0.0, rng.normal()) * 3.0 - origin).normalize();
        let all = spheres.iter().filter_map(|sphere| sphere.distance(origin, direction));
        let nearest = all.min_by(f32::total_cmp);
        assert_eq!(scene.hit(origin, direction, f32::MAX).map(|hit| hit.1), nearest);
        hits += u32::from(nearest.is_some());
    }
    assert!(hits > 100);
    Ok(())
}
