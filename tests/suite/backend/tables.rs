use super::devices;
use laneguard::prelude::*;

#[gpu]
mod lookup {
    use laneguard::prelude::*;

    const SCRAMBLE: [u32; 40] = {
        let (mut table, mut i) = ([0; 40], 0);
        while i < 40 {
            table[i] = (i as u32).wrapping_mul(0x9e37_79b9);
            i += 1;
        }
        table
    };
    const STEPS: [([i32; 2], bool); 4] =
        [([1, -2], true), ([0, 0], false), ([5, 6], false), ([7, 8], true)];
    /// WGSL cannot write this one as a constant.
    const BOUNDS: [f32; 9] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, f32::INFINITY];

    fn pick(table: &[u32], key: u32) -> u32 {
        table[key as usize % table.len()]
    }

    pub fn digest(mut x: u32) -> u32 {
        let mut changed = SCRAMBLE;
        changed[x as usize % 40] = 1;
        for round in 0..x % 7 + 1 {
            let (step, turns) = STEPS[x as usize % 4];
            x = (x >> 3) ^ SCRAMBLE[(x ^ round) as usize % 40] ^ pick(&SCRAMBLE[5..], x);
            x = x.wrapping_add_signed(step[turns as usize]) ^ changed[round as usize];
        }
        x ^ BOUNDS[x as usize % 9] as u32
    }

    #[kernel(workgroup_size = 16)]
    pub fn scattered(t: Thread, out: &mut [u32]) {
        out[t.global_index()] = digest(t.global_index() as u32);
    }

    /// Browsers must see that the table's entry is uniform.
    #[kernel(workgroup_size = 16)]
    pub fn decides_a_barrier(t: Thread, which: usize, out: &mut [u32]) {
        #[shared]
        let mut tile: [u32; 16];

        tile[t.local_index()] = t.local_index() as u32;
        if SCRAMBLE[which] & 1 == 1 {
            t.barrier();
            out[t.global_index()] = tile[15 - t.local_index()];
        }
    }

    /// It leaves no room for a table in shared memory.
    #[kernel(workgroup_size = 16)]
    pub fn crowded(t: Thread, out: &mut [u32]) {
        #[shared]
        let mut tile: [u32; 4096];

        tile[t.local_index()] = digest(t.global_index() as u32);
        out[t.global_index()] = tile[t.local_index()];
    }
}

#[test]
fn tables_give_the_hosts_entries_wherever_they_lie() {
    let expected = Vec::from_iter((0..48).map(lookup::digest));
    let portable = Gpu::builder().limits(laneguard::wgpu::Limits::default()).build().unwrap();
    for gpu in devices().into_iter().chain([portable]) {
        let mut out = gpu.zeroed(48).unwrap();
        for kernel in [lookup::scattered, lookup::crowded] {
            out.fill(0).unwrap();
            kernel(gpu.threads(48), &mut out).unwrap();
            assert_eq!(out.read().unwrap(), expected, "on {}", gpu.name());
        }
        lookup::decides_a_barrier(gpu.threads(16), 1, &mut out).unwrap();
        assert_eq!(out.read().unwrap()[..2], [15, 14]);
    }
}

#[test]
fn a_table_is_written_once_and_outside_the_function() {
    let (module, function) = lookup::decides_a_barrier::WGSL.split_once("fn main").unwrap();
    assert_eq!(
        (module.matches("0x9e3779b9u").count(), function.matches("0x9e3779b9u").count()),
        (1, 0)
    );
    assert_eq!(lookup::scattered::WGSL.matches("const table").count(), 2);
}

#[gpu]
mod long {
    use laneguard::prelude::*;

    /// Each row is longer than an array that WGSL can write out.
    #[allow(clippy::large_const_arrays)]
    pub const CURVES: [[u32; 2100]; 2] = {
        let (mut table, mut i) = ([[0; 2100]; 2], 0);
        while i < 4200 {
            table[i % 2][i / 2] = (i as u32).wrapping_mul(0x9e37_79b9);
            i += 1;
        }
        table
    };

    #[kernel(workgroup_size = 16)]
    pub fn read(t: Thread, out: &mut [u32]) {
        let i = t.global_index();
        out[i] = CURVES[i % 2][2099 - i * 33];
    }
}

#[test]
fn a_long_table_is_read_whole() {
    for gpu in devices() {
        let mut out = gpu.zeroed(64).unwrap();
        long::read(gpu.threads(64), &mut out).unwrap();
        let expected = (0..64).map(|i| long::CURVES[i % 2][2099 - i * 33]);
        assert_eq!(out.read().unwrap(), Vec::from_iter(expected));
    }
}
