use laneguard::prelude::*;

#[gpu]
pub mod fibonacci {
    use laneguard::prelude::*;

    // ANCHOR: matrix
    type Matrix = [[u32; 2]; 2];

    /// Its power `n + 1` has term `n` in the last corner.
    const STEP: Matrix = [[1, 1], [1, 0]];

    fn multiply(a: Matrix, b: Matrix) -> Matrix {
        let cell = |row: usize, column: usize| a[row][0] * b[0][column] + a[row][1] * b[1][column];
        [[cell(0, 0), cell(0, 1)], [cell(1, 0), cell(1, 1)]]
    }
    // ANCHOR_END: matrix

    // ANCHOR: by_hand
    #[kernel(workgroup_size = 32, workgroups = 1)]
    pub fn by_doubling(t: Thread, terms: &mut [u32]) {
        #[shared]
        let mut products: [Matrix; 32];

        let (n, mut product) = (t.local_index(), STEP);
        for round in 0..5 {
            products[n] = product;
            t.barrier();
            if n >= 1 << round {
                product = multiply(products[n - (1 << round)], product);
            }
            t.barrier();
        }
        terms[n] = product[1][1];
    }
    // ANCHOR_END: by_hand

    // ANCHOR: library
    #[kernel(workgroup_size = 32, workgroups = 1)]
    pub fn by_scan(t: Thread, terms: &mut [u32]) {
        terms[t.local_index()] = t.inclusive_scan(STEP, multiply)[1][1];
    }
    // ANCHOR_END: library
}
