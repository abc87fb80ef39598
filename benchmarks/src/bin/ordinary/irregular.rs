//! Kernels whose indices come from memory. `twins.cu` has each, step for step.

#[laneguard::gpu]
pub mod kernels {
    use crate::dense::kernels::scramble;
    use laneguard::bytemuck::{Pod, Zeroable};
    use laneguard::glam::{Vec3, Vec4};
    use laneguard::prelude::*;

    /// A sparse matrix times a vector. A thread takes a row.
    #[kernel(workgroup_size = 256)]
    pub fn sparse(
        t: Thread,
        starts: &[u32],
        columns: &[u32],
        entries: &[f32],
        vector: &[f32],
        product: &mut [f32],
    ) {
        let row = t.global_index();
        if row < product.len() {
            let mut sum = 0.0;
            for e in starts[row] as usize..starts[row + 1] as usize {
                sum += entries[e] * vector[columns[e] as usize];
            }
            product[row] = sum;
        }
    }

    /// The density at each particle. They are sorted by cell, and `w` is the mass.
    #[kernel(workgroup_size = 256)]
    pub fn neighbours(
        t: Thread,
        particles: &[Vec4],
        starts: &[u32],
        density: &mut [f32],
        side: i32,
    ) {
        let i = t.global_index();
        if i >= particles.len() {
            return;
        }
        let here = particles[i].truncate();
        let home = here.as_ivec3();
        let mut sum = 0.0;
        for z in (home.z - 1).max(0)..(home.z + 2).min(side) {
            for y in (home.y - 1).max(0)..(home.y + 2).min(side) {
                for x in (home.x - 1).max(0)..(home.x + 2).min(side) {
                    let cell = ((z * side + y) * side + x) as usize;
                    for j in starts[cell]..starts[cell + 1] {
                        let other = particles[j as usize];
                        let slack = 1.0 - here.distance_squared(other.truncate());
                        if slack > 0.0 {
                            sum += other.w * slack * slack * slack;
                        }
                    }
                }
            }
        }
        density[i] = sum;
    }

    /// A box of a bounding volume hierarchy. A leaf's `left` is 0.
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[bytemuck(crate = "laneguard::bytemuck")]
    #[repr(C)]
    pub struct Node {
        pub low: Vec3,
        pub left: u32,
        pub high: Vec3,
        pub right: u32,
    }

    /// Counts the leaves that each sphere touches.
    #[kernel(workgroup_size = 128)]
    pub fn traversal(t: Thread, nodes: &[Node], spheres: &[Vec4], counts: &mut [u32]) {
        let i = t.global_index();
        if i >= spheres.len() {
            return;
        }
        let (centre, radius) = (spheres[i].truncate(), spheres[i].w);
        let (mut stack, mut height, mut count) = ([0u32; 32], 1, 0);
        while height > 0 {
            height -= 1;
            let node = nodes[stack[height] as usize];
            let nearest = centre.max(node.low).min(node.high);
            if centre.distance_squared(nearest) > radius * radius {
                continue;
            }
            if node.left == 0 {
                count += 1;
            } else {
                stack[height] = node.right;
                stack[height + 1] = node.left;
                height += 2;
            }
        }
        counts[i] = count;
    }

    /// Shares each particle's mass among the eight grid points around it.
    #[kernel(workgroup_size = 256)]
    pub fn scatter(t: Thread, particles: &[Vec4], grid: &[AtomicF32], side: usize) {
        let i = t.global_index();
        if i >= particles.len() {
            return;
        }
        let particle = particles[i];
        let corner = particle.truncate().floor();
        let within = particle.truncate() - corner;
        let (x, y, z) = (corner.x as usize, corner.y as usize, corner.z as usize);
        let share = |step: usize, within: f32| if step == 1 { within } else { 1.0 - within };
        for dz in 0..2 {
            for dy in 0..2 {
                for dx in 0..2 {
                    let weight = share(dx, within.x) * share(dy, within.y) * share(dz, within.z);
                    grid[((z + dz) * side + y + dy) * side + x + dx].fetch_add(weight * particle.w);
                }
            }
        }
    }

    /// Looks keys up in a table of keys and values, by linear probing. An empty slot's key is 0.
    #[kernel(workgroup_size = 256)]
    pub fn lookup(t: Thread, table: &[[u32; 2]], keys: &[u32], values: &mut [u32]) {
        let i = t.global_index();
        if i >= keys.len() {
            return;
        }
        let (key, mask) = (keys[i], table.len() - 1);
        let mut slot = scramble(key) as usize & mask;
        values[i] = loop {
            let [found, value] = table[slot];
            if found == key || found == 0 {
                break value;
            }
            slot = (slot + 1) & mask;
        };
    }
}
