//! The kernels that are timed.

pub use device::{count_down, histogram, matmul, saxpy};

#[laneguard::gpu]
mod device {
    use laneguard::prelude::*;

    const TILE: usize = 16;

    #[kernel(workgroup_size = 256)]
    pub fn histogram(t: Thread, pixels: &[u32], bins: &[AtomicU32]) {
        #[shared]
        let local: [AtomicU32; 256];

        let i = t.global_index();
        if i < pixels.len() {
            local[(pixels[i] & 255) as usize].fetch_add(1);
        }
        t.barrier();
        bins[t.local_index()].fetch_add(local[t.local_index()].load());
    }

    /// Multiplies square matrices whose side is a multiple of `TILE`.
    #[kernel(workgroup_size = (TILE, TILE))]
    pub fn matmul(t: Thread, n: usize, a: &[f32], b: &[f32], product: &mut [f32]) {
        #[shared]
        let mut left: [[f32; TILE]; TILE];
        #[shared]
        let mut right: [[f32; TILE]; TILE];

        let (x, y) = (t.local_id().x, t.local_id().y);
        let (column, row) = (t.global_id().x, t.global_id().y);
        let mut sum = 0.0;
        for tile in 0..n / TILE {
            left[y][x] = a[row * n + tile * TILE + x];
            right[y][x] = b[(tile * TILE + y) * n + column];
            t.barrier();
            for k in 0..TILE {
                sum += left[y][k] * right[k][x];
            }
            t.barrier();
        }
        if column < n && row < n {
            product[row * n + column] = sum;
        }
    }

    #[kernel(workgroup_size = 256)]
    pub fn saxpy(t: Thread, factor: f32, x: &[f32], y: &mut [f32]) {
        let i = t.global_index();
        if i < y.len() {
            y[i] += factor * x[i];
        }
    }

    #[kernel(workgroup_size = 256)]
    pub fn count_down(t: Thread, output: &mut [u32]) {
        let i = t.global_index();
        if i < output.len() {
            output[output.len() - 1 - i] = i as u32;
        }
    }
}
