//! The kernels. Each does what its twin in `twins/` does, step for step.

pub use device::*;

#[laneguard::gpu]
mod device {
    use laneguard::prelude::*;

    pub const THREADS: usize = 256;
    pub const COPY_ITEMS: usize = 8;
    pub const SUM_ITEMS: usize = 32;
    pub const HISTOGRAM_ITEMS: usize = 64;
    pub const APPEND_ITEMS: usize = 12;
    pub const BINS: usize = 256;
    pub const TILE: usize = 16;

    /// A thread's `k`th item, when each thread takes `items` and neighbours take neighbours.
    fn item(t: Thread, items: usize, k: usize) -> usize {
        (t.workgroup_index() * items + k) * THREADS + t.local_index()
    }

    /// A thread's items, or zeros past the end. Loading them all first lets the loads overlap.
    fn load<const ITEMS: usize>(t: Thread, input: &[u32]) -> [u32; ITEMS] {
        let mut items = [0; ITEMS];
        for k in 0..ITEMS {
            if item(t, ITEMS, k) < input.len() {
                items[k] = input[item(t, ITEMS, k)];
            }
        }
        items
    }

    #[kernel(workgroup_size = THREADS)]
    pub fn copy(t: Thread, input: &[u32], output: &mut [u32]) {
        let items = load::<COPY_ITEMS>(t, input);
        for k in 0..COPY_ITEMS {
            let i = item(t, COPY_ITEMS, k);
            if i < input.len() {
                output[i] = items[k];
            }
        }
    }

    #[kernel(workgroup_size = THREADS)]
    pub fn sum(t: Thread, input: &[u32], total: &AtomicU32) {
        #[shared]
        let mut partial: [u32; THREADS];

        let mut mine = 0u32;
        for k in 0..SUM_ITEMS {
            let i = item(t, SUM_ITEMS, k);
            if i < input.len() {
                mine = mine.wrapping_add(input[i]);
            }
        }
        let me = t.local_index();
        partial[me] = mine;
        let mut half = THREADS / 2;
        while half > 0 {
            t.barrier();
            if me < half {
                partial[me] = partial[me].wrapping_add(partial[me + half]);
            }
            half /= 2;
        }
        if me == 0 {
            total.fetch_add(partial[0]);
        }
    }

    #[kernel(workgroup_size = THREADS)]
    pub fn histogram(t: Thread, input: &[u32], bins: &[AtomicU32]) {
        #[shared]
        let local: [AtomicU32; BINS];

        let items = load::<HISTOGRAM_ITEMS>(t, input);
        for k in 0..HISTOGRAM_ITEMS {
            if item(t, HISTOGRAM_ITEMS, k) < input.len() {
                local[items[k] as usize % BINS].fetch_add(1);
            }
        }
        t.barrier();
        bins[t.local_index()].fetch_add(local[t.local_index()].load());
    }

    /// Keeps the odd items, with one global atomic a workgroup.
    #[kernel(workgroup_size = THREADS)]
    #[laneguard::allow(unproven_access, reason = "a thread fills just the slots that it took")]
    pub fn append(t: Thread, input: &[u32], count: &AtomicU32, output: &mut [u32]) {
        #[shared]
        let kept: AtomicU32;

        let (mut items, mut slots) = ([0; APPEND_ITEMS], [0; APPEND_ITEMS]);
        for k in 0..APPEND_ITEMS {
            let i = item(t, APPEND_ITEMS, k);
            if i < input.len() {
                items[k] = input[i];
            }
        }
        for k in 0..APPEND_ITEMS {
            if items[k] & 1 == 1 {
                slots[k] = kept.fetch_add(1);
            }
        }
        t.barrier();
        let mut base = 0;
        if t.local_index() == 0 {
            base = count.fetch_add(kept.load());
        }
        let base = t.broadcast(base);
        for k in 0..APPEND_ITEMS {
            if items[k] & 1 == 1 {
                output[(base + slots[k]) as usize] = items[k];
            }
        }
    }

    /// Adds an item's lowest bit to the cell that its other bits choose.
    #[kernel(workgroup_size = THREADS)]
    pub fn float_add(t: Thread, input: &[u32], cells: &[AtomicF32]) {
        for k in 0..COPY_ITEMS {
            let i = item(t, COPY_ITEMS, k);
            if i < input.len() {
                let cell = (input[i] >> 1) as usize & (cells.len() - 1);
                cells[cell].fetch_add((input[i] & 1) as f32);
            }
        }
    }

    /// Multiplies square matrices whose side is a multiple of the tile's.
    #[kernel(workgroup_size = (TILE, TILE))]
    pub fn matmul(t: Thread, a: &[f32], b: &[f32], c: &mut [f32], side: usize) {
        #[shared]
        let mut tile_a: [[f32; TILE]; TILE];
        #[shared]
        let mut tile_b: [[f32; TILE]; TILE];

        let (at, local) = (t.global_id(), t.local_id());
        let mut sum = 0.0;
        for tile in 0..side / TILE {
            tile_a[local.y][local.x] = a[at.y * side + tile * TILE + local.x];
            tile_b[local.y][local.x] = b[(tile * TILE + local.y) * side + at.x];
            t.barrier();
            for k in 0..TILE {
                sum += tile_a[local.y][k] * tile_b[k][local.x];
            }
            t.barrier();
        }
        if at.x < side && at.y < side {
            c[at.y * side + at.x] = sum;
        }
    }
}
