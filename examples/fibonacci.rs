//! Four million Fibonacci numbers modulo a prime.
//!
//! Each depends on the two before it, so a thread cannot read its neighbours' results. But a step
//! of any linear recurrence is a matrix, and products of matrices can be scanned in parallel.

mod timing;

use laneguard::prelude::*;

use matrix::{PRIME, STEP};
use timing::time;

const TERMS: usize = 1 << 22;

#[gpu]
mod matrix {
    use laneguard::prelude::*;

    /// The largest prime whose square fits in a `u32`.
    pub const PRIME: u32 = 65_521;

    pub type Matrix = [[u32; 2]; 2];
    pub const ONE: Matrix = [[1, 0], [0, 1]];
    /// Its power `n` has Fibonacci number `n` off the diagonal.
    pub const STEP: Matrix = [[1, 1], [1, 0]];

    pub fn multiply(a: Matrix, b: Matrix) -> Matrix {
        let at = |i: usize, j: usize| (a[i][0] * b[0][j] % PRIME + a[i][1] * b[1][j]) % PRIME;
        [[at(0, 0), at(0, 1)], [at(1, 0), at(1, 1)]]
    }

    /// Each thread finds its own power by squaring, which works only while all steps are the same.
    #[kernel(workgroup_size = 256)]
    pub fn powers(t: Thread, output: &mut [Matrix]) {
        let (mut power, mut square, mut exponent) = (ONE, STEP, t.global_index());
        while exponent > 0 {
            if exponent % 2 == 1 {
                power = multiply(power, square);
            }
            square = multiply(square, square);
            exponent /= 2;
        }
        output[t.global_index()] = power;
    }
}

laneguard::algo::operator! {
    mod product {
        use crate::matrix::{Matrix, ONE, multiply};

        pub type Item = Matrix;
        const IDENTITY: Item = ONE;
        fn combine(first: Item, then: Item) -> Item {
            multiply(first, then)
        }
    }
}

fn main() -> Result<(), laneguard::Error> {
    let gpu = Gpu::new()?;
    let mut steps = gpu.zeroed(TERMS)?;
    steps.fill(STEP)?;
    let (mut squared, mut scanned) = (gpu.zeroed(TERMS)?, gpu.zeroed(TERMS)?);
    let squaring = time(&gpu, || matrix::powers(gpu.threads(TERMS), &mut squared))?;
    let scan = time(&gpu, || product::exclusive_scan(&steps, &mut scanned))?;

    for powers in [squared.read()?, scanned.read()?] {
        let (mut term, mut next) = (0, 1);
        for power in powers {
            assert_eq!(power[0][1], term);
            (term, next) = (next, (term + next) % PRIME);
        }
    }
    println!("{TERMS} terms modulo {PRIME}, on {}", gpu.name());
    println!("a power for each thread: {squaring:.2?}\nscan: {scan:.2?}");
    Ok(())
}
