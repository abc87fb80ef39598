//! The best of each 256 candidates, with its whole record.
//!
//! Writing the record after winning a `fetch_max` is a race, which the checker refuses: a worse
//! candidate's record can land last. `t.argmax` carries the record along with the score.

mod timing;

use laneguard::prelude::*;

use search::{BATCH, Candidate};
use timing::time;

const CANDIDATES: usize = 1 << 22;

#[gpu]
mod search {
    use laneguard::prelude::*;

    pub const BATCH: usize = 256;

    #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Candidate {
        pub id: u32,
        pub position: [i32; 3],
    }

    impl Candidate {
        /// Higher for one that is nearer to `target`.
        pub fn score(self, target: [i32; 3]) -> i32 {
            -(0..3).map(|axis| (self.position[axis] - target[axis]).abs()).sum::<i32>()
        }
    }

    #[kernel(workgroup_size = BATCH)]
    pub fn best(t: Thread, candidates: &[Candidate], target: [i32; 3], winners: &mut [Candidate]) {
        let candidate = candidates[t.global_index()];
        let (_, winner) = t.argmax(candidate.score(target), candidate);
        if t.local_index() == 0 {
            winners[t.workgroup_index()] = winner;
        }
    }

    /// The first candidate with the highest score.
    pub fn best_in_turn(batch: &[Candidate], target: [i32; 3]) -> Candidate {
        let mut winner = batch[0];
        for candidate in batch {
            if candidate.score(target) > winner.score(target) {
                winner = *candidate;
            }
        }
        winner
    }

    /// One thread does all the comparing.
    #[kernel(workgroup_size = BATCH)]
    pub fn best_naively(
        t: Thread,
        candidates: &[Candidate],
        target: [i32; 3],
        winners: &mut [Candidate],
    ) {
        #[shared]
        let mut batch: [Candidate; BATCH];

        batch[t.local_index()] = candidates[t.global_index()];
        t.barrier();
        if t.local_index() == 0 {
            winners[t.workgroup_index()] = best_in_turn(&batch, target);
        }
    }
}

fn candidate(id: u32) -> Candidate {
    let coordinate = |factor: u32| (id.wrapping_mul(factor) >> 24) as i32;
    Candidate { id, position: [0xd1b5_4a33, 0xabc9_8389, 0x8cb9_2ba7].map(coordinate) }
}

fn main() -> Result<(), laneguard::Error> {
    let (gpu, target) = (Gpu::new()?, [100, 30, 200]);
    let candidates: Vec<Candidate> = (0..CANDIDATES as u32).map(candidate).collect();
    let expected: Vec<Candidate> =
        candidates.chunks(BATCH).map(|batch| search::best_in_turn(batch, target)).collect();
    println!("{CANDIDATES} candidates, on {}", gpu.name());

    let (candidates, grid) = (gpu.upload(&candidates)?, gpu.threads(CANDIDATES));
    let (mut naive, mut winners) = (gpu.zeroed(expected.len())?, gpu.zeroed(expected.len())?);
    let in_turn = time(&gpu, || search::best_naively(grid, &candidates, target, &mut naive))?;
    let together = time(&gpu, || search::best(grid, &candidates, target, &mut winners))?;
    assert!(naive.read()? == expected && winners.read()? == expected);
    println!("one thread compares: {in_turn:.2?}\nargmax: {together:.2?}");
    Ok(())
}
