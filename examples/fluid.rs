//! A dam breaks in a tank of particles, which find their neighbours by being sorted into cells.
//!
//! `cargo run --release --example fluid [OUTPUT [STEPS]]`
//!
//! The output defaults to `fluid.png`, which shows four moments of 600 steps. The method is the double
//! density relaxation of Clavet, Beaudoin and Poulin (SCA 2005).

use std::error::Error;

use indicatif::ProgressIterator;
use laneguard::algo::{self, Order};
use laneguard::glam::Vec2;
use laneguard::prelude::*;
use laneguard::random::Rng;

use tank::{CELLS, HEIGHT, Neighbours, PIXELS, Particle, WIDTH};

/// A length of 1 is both a cell and how far a particle is felt. A time of 1 is a step.
#[gpu]
mod tank {
    use laneguard::glam::{Vec2, Vec3};
    use laneguard::prelude::*;

    pub const WIDTH: usize = 96;
    pub const HEIGHT: usize = 54;
    pub const CELLS: usize = WIDTH * HEIGHT;
    /// Along the side of a cell.
    pub const PIXELS: usize = 5;

    const GRAVITY: f32 = 0.0009;
    const REST_DENSITY: f32 = 3.2;
    /// Without a limit, spray pulls itself together into threads.
    const MOST_TENSION: f32 = 0.4;
    const STIFFNESS: f32 = 0.02;
    const NEAR_STIFFNESS: f32 = 0.015;
    const VISCOSITY: f32 = 0.02;

    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Particle {
        pub position: Vec2,
        pub velocity: Vec2,
    }

    /// The particles in the order of their cells, and where each cell's begin.
    pub struct Neighbours<'a> {
        pub particles: &'a [Particle],
        pub starts: &'a [u32],
    }

    impl Neighbours<'_> {
        /// Visits each particle that is felt at a point, with a closeness from 0 to 1.
        fn around(&self, point: Vec2, mut visit: impl FnMut(usize, f32)) {
            let (x, y) = (point.x as usize, point.y as usize);
            for row in y.saturating_sub(1)..HEIGHT.min(y + 2) {
                let (first, last) =
                    (row * WIDTH + x.saturating_sub(1), row * WIDTH + WIDTH.min(x + 2));
                for other in self.starts[first] as usize..self.starts[last] as usize {
                    let distance = self.particles[other].position.distance(point);
                    if distance < 1.0 {
                        visit(other, 1.0 - distance);
                    }
                }
            }
        }
    }

    #[kernel(workgroup_size = 64)]
    pub fn advance(t: Thread, particles: &mut [Particle], cells: &mut [u32]) {
        let Some(particle) = particles.get_mut(t.global_index()) else { return };
        let free =
            particle.position + (particle.velocity - Vec2::Y * GRAVITY).clamp_length_max(0.5);
        // Each stops at a depth of its own, or those at a wall would fall on one line.
        let margin = 0.01 + 0.001 * (t.global_index() % 32) as f32;
        let position =
            free.clamp(Vec2::splat(margin), Vec2::new(WIDTH as f32, HEIGHT as f32) - margin);
        *particle = Particle { position, velocity: position - particle.position };
        cells[t.global_index()] = (position.y as usize * WIDTH + position.x as usize) as u32;
    }

    /// Writes the pressure at each particle, and the one that keeps its nearest neighbours off.
    #[kernel(workgroup_size = 64)]
    pub fn press(t: Thread, near: Neighbours<'_>, pressures: &mut [Vec2]) {
        let Some(particle) = near.particles.get(t.global_index()) else { return };
        // The particle itself does not count.
        let mut density = Vec2::NEG_ONE;
        near.around(particle.position, |_, close| {
            density += Vec2::new(close, close * close) * close
        });
        pressures[t.global_index()] = Vec2::new(
            STIFFNESS * (density.x - REST_DENSITY).max(-MOST_TENSION),
            NEAR_STIFFNESS * density.y,
        );
    }

    #[kernel(workgroup_size = 64)]
    pub fn relax(t: Thread, near: Neighbours<'_>, pressures: &[Vec2], moved: &mut [Particle]) {
        let i = t.global_index();
        let Some(&Particle { position, velocity }) = near.particles.get(i) else { return };
        let (mut push, mut drag) = (Vec2::ZERO, Vec2::ZERO);
        near.around(position, |j, close| {
            let (other, pressure) = (near.particles[j], 0.5 * (pressures[i] + pressures[j]));
            push += (position - other.position).normalize_or_zero()
                * (pressure.x + pressure.y * close)
                * close;
            drag += (other.velocity - velocity) * close * VISCOSITY;
        });
        moved[i] = Particle { position: position + push, velocity: velocity + push + drag };
    }

    /// Faster water is whiter.
    #[kernel(workgroup_size = (8, 8))]
    pub fn draw(t: Thread, near: Neighbours<'_>, picture: &mut Tensor<[u8; 4], 2>) {
        let Dim3 { x, y, .. } = t.global_id();
        let Some(pixel) = picture.get_mut([y, x]) else { return };
        let point = Vec2::new(x as f32, (HEIGHT * PIXELS - 1 - y) as f32) / PIXELS as f32;
        let (mut water, mut speed) = (1e-6, 0.0);
        near.around(point, |j, close| {
            water += close * close;
            speed += close * close * near.particles[j].velocity.length();
        });
        let colour =
            Vec3::new(0.05, 0.35, 0.8).lerp(Vec3::ONE, (3.0 * speed / water).min(1.0).powi(2));
        let colour = Vec3::new(0.05, 0.06, 0.1).lerp(colour, (2.5 * water).min(1.0));
        *pixel = colour.extend(1.0).to_array().map(|channel| (255.0 * channel) as u8);
    }
}

struct Fluid {
    particles: Buffer<Particle>,
    sorted: Buffer<Particle>,
    cells: Buffer<u32>,
    /// The numbers from 0 to [`CELLS`].
    every_cell: Buffer<u32>,
    starts: Buffer<u32>,
    pressures: Buffer<Vec2>,
}

impl Fluid {
    /// A block of water against the left wall.
    fn new(gpu: &Gpu, columns: usize, rows: usize) -> Result<Self, laneguard::Error> {
        let (count, mut rng) = (columns * rows, Rng::new(1, 0));
        let particle = |i: usize| {
            let place = Vec2::new((i % columns) as f32, (i / columns) as f32);
            let position = 0.38 * (place + 0.5 + 0.1 * Vec2::new(rng.normal(), rng.normal()));
            Particle { position, velocity: Vec2::ZERO }
        };
        Ok(Self {
            particles: gpu.upload(&Vec::from_iter((0..count).map(particle)))?,
            sorted: gpu.zeroed(count)?,
            cells: gpu.zeroed(count)?,
            every_cell: gpu.upload(&Vec::from_iter(0..=CELLS as u32))?,
            starts: gpu.zeroed(CELLS + 1)?,
            pressures: gpu.zeroed(count)?,
        })
    }

    fn step(&mut self, gpu: &Gpu) -> Result<(), laneguard::Error> {
        let grid = gpu.threads(self.particles.len());
        tank::advance(grid, &mut self.particles, &mut self.cells)?;
        let order = Order::RISING.bits(0..CELLS.ilog2() + 1);
        algo::sort_pairs_with(&mut self.cells, &mut self.particles, order)?;
        algo::lower_bound(&self.cells, &self.every_cell, &mut self.starts)?;
        std::mem::swap(&mut self.particles, &mut self.sorted);
        let near = Host::<Neighbours> { particles: &self.sorted, starts: &self.starts };
        tank::press(grid, near, &mut self.pressures)?;
        tank::relax(grid, near, &self.pressures, &mut self.particles)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let output = arguments.next().unwrap_or_else(|| "fluid.png".into());
    let steps = arguments.next().map_or(Some(600usize), |text| text.parse().ok());
    let steps = steps.filter(|&count| count >= 4).ok_or("the steps must be a number from 4 on")?;

    let (gpu, width, height) = (Gpu::new()?, WIDTH * PIXELS, HEIGHT * PIXELS);
    let (mut fluid, mut picture) = (Fluid::new(&gpu, 90, 120)?, gpu.zeroed(4 * width * height)?);
    for step in (1..steps + 1).progress() {
        fluid.step(&gpu)?;
        if let Some(moment) = (0..4).find(|moment| (moment + 1) * steps / 4 == step) {
            let (top, left) = (moment / 2 * height, moment % 2 * width);
            let whole = picture.tensor_mut([2 * height, 2 * width])?;
            let mut quarter = whole.narrow(0, top..top + height)?.narrow(1, left..left + width)?;
            let near = Host::<Neighbours> { particles: &fluid.sorted, starts: &fluid.starts };
            tank::draw(gpu.threads((width, height)), near, &mut quarter)?;
        }
        // Only so that the bar shows what is done, and not what is queued.
        if step % 20 == 0 {
            gpu.wait()?;
        }
    }
    let (pixels, colour) = (picture.read()?, image::ColorType::Rgba8);
    image::save_buffer(
        &output,
        pixels.as_flattened(),
        2 * width as u32,
        2 * height as u32,
        colour,
    )?;
    println!("took {steps} steps on {}, and drew four into {output}", gpu.name());
    Ok(())
}

#[test]
fn a_column_of_water_spreads_out() -> Result<(), laneguard::Error> {
    let gpu = Gpu::new()?;
    let mut fluid = Fluid::new(&gpu, 6, 16)?;
    let centre = |fluid: &Fluid| {
        fluid
            .particles
            .read()
            .map(|all| all.iter().map(|it| it.position).sum::<Vec2>() / all.len() as f32)
    };
    let before = centre(&fluid)?;
    (0..60).try_for_each(|_| fluid.step(&gpu))?;
    let after = centre(&fluid)?;
    assert!(
        after.x > before.x + 0.1 && after.y < before.y - 0.3 && after.y > 0.3,
        "{before} to {after}"
    );
    Ok(())
}
