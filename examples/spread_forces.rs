//! The forces of a million particles, each spread over the four grid points around it.
//!
//! Many particles touch one point, so a plain `+=` is a race, which the checker refuses.
//! `AtomicF32::fetch_add` works on every device, and this times it with and without native support.

mod timing;

use laneguard::Feature;
use laneguard::prelude::*;

use mesh::{Particle, SIDE};
use timing::time;

const PARTICLES: usize = 1_000_000;

#[gpu]
mod mesh {
    use laneguard::prelude::*;

    /// Grid points along each side. The grid wraps around.
    pub const SIDE: usize = 256;

    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Particle {
        pub position: [f32; 2],
        pub force: [f32; 2],
    }

    /// One of the four grid points around a position, and its share.
    pub fn corner([x, y]: [f32; 2], which: usize) -> (usize, f32) {
        let (column, row) = (x as usize + which % 2, y as usize + which / 2);
        let share = (1.0 - (x - column as f32).abs()) * (1.0 - (y - row as f32).abs());
        (row % SIDE * SIDE + column % SIDE, share)
    }

    #[kernel(workgroup_size = 256)]
    pub fn spread(t: Thread, particles: &[Particle], forces: &[[AtomicF32; 2]]) {
        if t.global_index() < particles.len() {
            let particle = particles[t.global_index()];
            for which in 0..4 {
                let (point, share) = corner(particle.position, which);
                forces[point][0].fetch_add(share * particle.force[0]);
                forces[point][1].fetch_add(share * particle.force[1]);
            }
        }
    }
}

/// A whirl that is densest in the middle.
fn particle(i: usize) -> Particle {
    let radius = (i as f64 * 0.754_877_666_246_692_7).fract() * 0.49 * SIDE as f64;
    let (sin, cos) = (i as f64 * 2.399_963_229_728_653).sin_cos();
    let position = [cos, sin].map(|x| (SIDE as f64 / 2.0 + radius * x) as f32);
    Particle { position, force: [-sin as f32, cos as f32] }
}

fn main() -> Result<(), laneguard::Error> {
    let particles: Vec<Particle> = (0..PARTICLES).map(particle).collect();
    let (mut expected, mut load) = (vec![[0.0f64; 2]; SIDE * SIDE], vec![0.0f64; SIDE * SIDE]);
    for Particle { position, force } in &particles {
        for (point, share) in (0..4).map(|which| mesh::corner(*position, which)) {
            expected[point][0] += f64::from(share * force[0]);
            expected[point][1] += f64::from(share * force[1]);
            load[point] += f64::from(share);
        }
    }

    for gpu in [Gpu::new()?, Gpu::builder().without(Feature::FloatAtomics).build()?] {
        let (input, mut forces) = (gpu.upload(&particles)?, gpu.zeroed(SIDE * SIDE)?);
        let took = time(&gpu, || {
            forces.fill([0.0; 2])?;
            mesh::spread(gpu.threads(PARTICLES), &input, &mut forces)
        })?;
        // The order of the additions differs between runs, and their rounding with it.
        for (point, force) in forces.read()?.into_iter().enumerate() {
            let error = |axis: usize| (f64::from(force[axis]) - expected[point][axis]).abs();
            assert!(error(0) + error(1) <= 1e-4 * (1.0 + load[point]), "point {point} differs");
        }
        let how = if gpu.has(Feature::FloatAtomics) { "native" } else { "emulated" };
        println!("{PARTICLES} particles, {how} float atomics, on {}: {took:.2?}", gpu.name());
    }
    Ok(())
}
