//! Kernels whose indices follow from the thread's position. `twins.cu` has each, step for step.

#![expect(clippy::needless_range_loop, reason = "the loops mirror those of the twins")]

#[laneguard::gpu]
pub mod kernels {
    use laneguard::glam::{Vec2, Vec3, Vec4};
    use laneguard::prelude::*;

    /// Which of a tile's 128 rows or columns is the `i`th of a thread's eight.
    fn spread(thread: usize, i: usize) -> usize {
        i / 4 * 64 + thread * 4 + i % 4
    }

    /// `c = a b`, for any shapes. A workgroup has 128 by 128 elements of `c`.
    #[kernel(workgroup_size = (16, 16))]
    pub fn matmul(t: Thread, a: &[f32], b: &[f32], c: &mut [f32], m: usize, n: usize, k: usize) {
        #[shared]
        let mut left: [[f32; 132]; 8];
        #[shared]
        let mut right: [[f32; 128]; 8];

        let Dim3 { x, y, .. } = t.local_id();
        let (top, first) = (t.workgroup_id().y * 128, t.workgroup_id().x * 128);
        let mut sums = [[0.0f32; 8]; 8];
        for depth in (0..k).step_by(8) {
            for part in 0..4 {
                let cell = t.local_index() + part * 256;
                let (row, p) = (cell / 8, cell % 8);
                let inside = top + row < m && depth + p < k;
                left[p][row] = if inside { a[(top + row) * k + depth + p] } else { 0.0 };
                let (p, column) = (cell / 128, cell % 128);
                let inside = depth + p < k && first + column < n;
                right[p][column] = if inside { b[(depth + p) * n + first + column] } else { 0.0 };
            }
            t.barrier();
            for p in 0..8 {
                let (mut down, mut across) = ([0.0f32; 8], [0.0f32; 8]);
                for i in 0..8 {
                    down[i] = left[p][spread(y, i)];
                    across[i] = right[p][spread(x, i)];
                }
                for i in 0..8 {
                    for j in 0..8 {
                        sums[i][j] += down[i] * across[j];
                    }
                }
            }
            t.barrier();
        }
        for i in 0..8 {
            for j in 0..8 {
                let (row, column) = (top + spread(y, i), first + spread(x, j));
                if row < m && column < n {
                    c[row * n + column] = sums[i][j];
                }
            }
        }
    }

    /// The same with vectors, and with the next tile loaded early. The sides are multiples of 128.
    #[kernel(workgroup_size = (16, 16))]
    pub fn matmul_vec4(t: Thread, a: &[Vec4], b: &[Vec4], c: &mut [Vec4], n4: usize, k: usize) {
        #[shared]
        let mut left: [[[f32; 132]; 8]; 2];
        #[shared]
        let mut right: [[[Vec4; 32]; 8]; 2];

        let (Dim3 { x, y, .. }, me) = (t.local_id(), t.local_index());
        let (top, first) = (t.workgroup_id().y * 128, t.workgroup_id().x * 32);
        let (a_row, a_column, b_row, b_column) = (me / 2, me % 2, me / 32, me % 32);
        let mut sums = [[Vec4::ZERO; 2]; 8];
        let mut from_a = a[(top + a_row) * (k / 4) + a_column];
        let mut from_b = b[b_row * n4 + first + b_column];
        for tile in 0..k / 8 {
            let side = tile % 2;
            left[side][a_column * 4][a_row] = from_a.x;
            left[side][a_column * 4 + 1][a_row] = from_a.y;
            left[side][a_column * 4 + 2][a_row] = from_a.z;
            left[side][a_column * 4 + 3][a_row] = from_a.w;
            right[side][b_row][b_column] = from_b;
            t.barrier();
            if tile + 1 < k / 8 {
                from_a = a[(top + a_row) * (k / 4) + (tile + 1) * 2 + a_column];
                from_b = b[((tile + 1) * 8 + b_row) * n4 + first + b_column];
            }
            for p in 0..8 {
                let (near, far) = (right[side][p][x], right[side][p][16 + x]);
                for i in 0..8 {
                    let factor = left[side][p][spread(y, i)];
                    sums[i][0] += factor * near;
                    sums[i][1] += factor * far;
                }
            }
        }
        for i in 0..8 {
            for j in 0..2 {
                let (row, column) = (top + spread(y, i), first + j * 16 + x);
                if column < n4 {
                    c[row * n4 + column] = sums[i][j];
                }
            }
        }
    }

    /// A workgroup takes a row.
    #[kernel(workgroup_size = 256)]
    pub fn softmax(t: Thread, input: &[f32], output: &mut [f32], width: usize) {
        let start = t.workgroup_index() * width;
        let mut largest = f32::MIN;
        for j in (t.local_index()..width).step_by(256) {
            largest = largest.max(input[start + j]);
        }
        let largest = t.reduce(largest, |a, b| a.max(b));
        let mut sum = 0.0;
        for j in (t.local_index()..width).step_by(256) {
            sum += (input[start + j] - largest).exp();
        }
        let scale = 1.0 / t.reduce(sum, |a, b| a + b);
        for j in (t.local_index()..width).step_by(256) {
            output[start + j] = (input[start + j] - largest).exp() * scale;
        }
    }

    #[kernel(workgroup_size = 256)]
    pub fn bodies(t: Thread, positions: &[Vec3], masses: &[f32], pulls: &mut [Vec3]) {
        #[shared]
        let mut others: [Vec4; 256];

        let (i, count) = (t.global_index(), positions.len());
        let here = if i < count { positions[i] } else { Vec3::ZERO };
        let mut pull = Vec3::ZERO;
        for first in (0..count).step_by(256) {
            let j = first + t.local_index();
            others[t.local_index()] =
                if j < count { positions[j].extend(masses[j]) } else { Vec4::ZERO };
            t.barrier();
            for j in 0..256 {
                let other = others[j];
                let offset = other.truncate() - here;
                let nearness = 1.0 / (offset.dot(offset) + 0.01).sqrt();
                pull += offset * (other.w * nearness * nearness * nearness);
            }
            t.barrier();
        }
        if i < count {
            pulls[i] = pull;
        }
    }

    #[kernel(workgroup_size = (64, 2, 2))]
    pub fn stencil(t: Thread, old: &[f32], new: &mut [f32], nx: usize, ny: usize, nz: usize) {
        let Dim3 { x, y, z } = t.global_id();
        if x >= nx || y >= ny || z >= nz {
            return;
        }
        let i = (z * ny + y) * nx + x;
        if x == 0 || y == 0 || z == 0 || x == nx - 1 || y == ny - 1 || z == nz - 1 {
            new[i] = old[i];
        } else {
            let level = old[i - 1] + old[i + 1] + old[i - nx] + old[i + nx];
            new[i] = 0.4 * old[i] + 0.1 * (level + old[i - nx * ny] + old[i + nx * ny]);
        }
    }

    /// The image is zero past its edges.
    #[kernel(workgroup_size = (32, 8))]
    pub fn convolution(
        t: Thread,
        image: &[f32],
        weights: &[f32],
        output: &mut [f32],
        width: i32,
        height: i32,
        radius: i32,
    ) {
        let (x, y) = (t.global_id().x as i32, t.global_id().y as i32);
        if x >= width || y >= height {
            return;
        }
        let mut sum = 0.0;
        for dy in -radius..=radius {
            for dx in -radius..=radius {
                let (column, row) = (x + dx, y + dy);
                if column >= 0 && column < width && row >= 0 && row < height {
                    let weight = weights[((dy + radius) * (2 * radius + 1) + dx + radius) as usize];
                    sum += weight * image[(row * width + column) as usize];
                }
            }
        }
        output[(y * width + x) as usize] = sum;
    }

    /// One radix-2 pass of a Stockham transform, which joins transforms of length `span`.
    #[kernel(workgroup_size = 256)]
    pub fn fft_pass(t: Thread, input: &[Vec2], output: &mut [Vec2], span: usize) {
        let (i, half) = (t.global_index(), input.len() / 2);
        if i < half {
            let k = i % span;
            let (sin, cos) = (-core::f32::consts::PI * k as f32 / span as f32).sin_cos();
            let (even, odd) = (input[i], input[i + half]);
            let turned = Vec2::new(odd.x * cos - odd.y * sin, odd.x * sin + odd.y * cos);
            let j = i / span * 2 * span + k;
            output[j] = even + turned;
            output[j + span] = even - turned;
        }
    }

    pub const HEAD: usize = 32;

    /// A thread takes a query, and keeps a running softmax over tiles of 64 keys.
    #[kernel(workgroup_size = 128)]
    pub fn attention(
        t: Thread,
        queries: &[f32],
        keys: &[f32],
        values: &[f32],
        output: &mut [f32],
        tokens: usize,
    ) {
        #[shared]
        let mut key_tile: [[f32; HEAD]; 64];
        #[shared]
        let mut value_tile: [[f32; HEAD]; 64];

        let (i, sequence) = (t.global_index(), t.workgroup_index() * 128 / tokens);
        let (mut query, mut mixed) = ([0.0f32; HEAD], [0.0f32; HEAD]);
        for d in 0..HEAD {
            query[d] = queries[i * HEAD + d];
        }
        let (mut largest, mut total) = (-1e30f32, 0.0);
        for first in (0..tokens).step_by(64) {
            for cell in (t.local_index()..64 * HEAD).step_by(128) {
                let from = (sequence * tokens + first) * HEAD + cell;
                key_tile[cell / HEAD][cell % HEAD] = keys[from];
                value_tile[cell / HEAD][cell % HEAD] = values[from];
            }
            t.barrier();
            for j in 0..64 {
                let mut score = 0.0;
                for d in 0..HEAD {
                    score += query[d] * key_tile[j][d];
                }
                let next = largest.max(score);
                let (fade, weight) = ((largest - next).exp(), (score - next).exp());
                (largest, total) = (next, total * fade + weight);
                for d in 0..HEAD {
                    mixed[d] = mixed[d] * fade + weight * value_tile[j][d];
                }
            }
            t.barrier();
        }
        for d in 0..HEAD {
            output[i * HEAD + d] = mixed[d] / total;
        }
    }

    /// A workgroup turns 32 by 32 elements.
    #[kernel(workgroup_size = (32, 8))]
    pub fn transpose(t: Thread, input: &[f32], output: &mut [f32], width: usize, height: usize) {
        #[shared]
        let mut tile: [[f32; 33]; 32];

        let (x, group) = (t.local_id().x, t.workgroup_id());
        for y in (t.local_id().y..32).step_by(8) {
            let (column, row) = (group.x * 32 + x, group.y * 32 + y);
            if column < width && row < height {
                tile[y][x] = input[row * width + column];
            }
        }
        t.barrier();
        for y in (t.local_id().y..32).step_by(8) {
            let (column, row) = (group.y * 32 + x, group.x * 32 + y);
            if column < height && row < width {
                output[row * height + column] = tile[x][y];
            }
        }
    }

    /// A layer of a quantised network. `weights` has a row of `units` for each four inputs.
    #[kernel(workgroup_size = (32, 8))]
    pub fn quantised(
        t: Thread,
        inputs: &[[i8; 4]],
        weights: &[[i8; 4]],
        output: &mut [i32],
        units: usize,
        depth: usize,
    ) {
        let Dim3 { x: unit, y: sample, .. } = t.global_id();
        if unit < units {
            let mut sum = 0;
            for k in 0..depth {
                let (a, b) = (inputs[sample * depth + k], weights[k * units + unit]);
                for lane in 0..4 {
                    sum += a[lane] as i32 * b[lane] as i32;
                }
            }
            output[sample * units + unit] = sum;
        }
    }

    /// The 32-bit MurmurHash3 of each record of `length` words.
    #[kernel(workgroup_size = 256)]
    pub fn hash(t: Thread, words: &[u32], hashes: &mut [u32], length: usize) {
        let i = t.global_index();
        if i < hashes.len() {
            hashes[i] = murmur(&words[i * length..(i + 1) * length]);
        }
    }

    pub fn murmur(record: &[u32]) -> u32 {
        let mut state = 0u32;
        for word in record {
            state ^= word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
            state = state.rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64);
        }
        scramble(state ^ (record.len() as u32 * 4))
    }

    pub fn scramble(mut x: u32) -> u32 {
        x = (x ^ (x >> 16)).wrapping_mul(0x85eb_ca6b);
        x = (x ^ (x >> 13)).wrapping_mul(0xc2b2_ae35);
        x ^ (x >> 16)
    }
}
