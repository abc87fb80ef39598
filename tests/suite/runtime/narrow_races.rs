//! The simulator tells apart the fields that share a word.

use laneguard::Error;
use laneguard::half::f16;
use laneguard::prelude::*;

use super::Outcome;

#[gpu]
mod kernels {
    use laneguard::half::f16;
    use laneguard::prelude::*;

    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Record {
        whole: u32,
        half: u16,
        bytes: [i8; 2],
    }

    /// A thread's job is the number of an access, and the record to make it to.
    #[kernel(workgroup_size = 2)]
    #[laneguard::allow(unproven_access, reason = "the test makes it race")]
    pub fn access(t: Thread, jobs: &[[u32; 2]], records: &mut [Record], seen: &mut [u32]) {
        let me = t.global_index();
        let (job, record) = (jobs[me][0], &mut records[jobs[me][1] as usize]);
        match job {
            0 => record.whole = 1,
            1 => record.half = 1,
            2 => record.bytes[0] = 1,
            3 => record.bytes[1] = 1,
            4 => record.bytes[me] = 1,
            5 => record.bytes = [1, 2],
            6 => *record = Record { whole: 1, half: 2, bytes: [3, 4] },
            7 => seen[me] = record.whole,
            8 => seen[me] = record.half as u32,
            9 => seen[me] = record.bytes[0] as u32,
            10 => seen[me] = record.bytes[1] as u32,
            11 => seen[me] = record.bytes[me] as u32,
            12 => {
                let early = record.bytes[0];
                seen[me] = 0;
                seen[me] += early as u32;
            }
            _ => {
                let _unused = record.half;
            }
        }
    }

    #[kernel(workgroup_size = 2)]
    #[laneguard::allow(unproven_access, reason = "the test makes it race")]
    pub fn mark_halves(t: Thread, targets: &[u32], pairs: &mut [[f16; 2]]) {
        let target = targets[t.global_index()] as usize;
        pairs[target / 2][target % 2] = f16::from_f32(1.0);
    }

    #[kernel(workgroup_size = 2)]
    pub fn clear_bits(t: Thread, flags: &AtomicU32) {
        flags.fetch_and(!(1 << t.local_index()));
    }
}

const WRITES: u32 = 7;
const UNUSED_READ: u32 = 13;

/// A bit for each byte of the record that a thread's job touches.
fn bytes(job: u32, thread: usize) -> u8 {
    match job {
        0 | 7 => 0x0f,
        1 | 8 | UNUSED_READ => 0x30,
        2 | 9 | 12 => 0x40,
        3 | 10 => 0x80,
        4 | 11 => 0x40 << thread,
        5 => 0xc0,
        _ => 0xff,
    }
}

#[test]
fn two_accesses_to_a_record_race_exactly_if_they_share_a_byte() -> Outcome {
    let gpu = Gpu::simulator();
    let (mut records, mut seen) = (gpu.zeroed(2)?, gpu.zeroed(2)?);
    for (write, other) in (0..WRITES).flat_map(|a| (0..=UNUSED_READ).map(move |b| (a, b))) {
        let overlap = bytes(write, 0) & bytes(other, 1) != 0;
        // The compiler may drop a read whose value is not used.
        if other == UNUSED_READ && overlap {
            continue;
        }
        let jobs = gpu.upload(&[[write, 1], [other, 1]])?;
        kernels::access(gpu.threads(2), &jobs, &mut records, &mut seen)?;
        match gpu.wait() {
            Err(Error::Race { variable: "records", index: 1, .. }) if overlap => {}
            Ok(()) if !overlap => {}
            outcome => panic!("jobs {write} and {other} gave {outcome:?}"),
        }
    }
    Ok(())
}

#[test]
fn the_f16_of_one_word_race_only_with_themselves() -> Outcome {
    let gpu = Gpu::simulator();
    let mut pairs = gpu.zeroed(2)?;
    kernels::mark_halves(gpu.threads(2), &gpu.upload(&[2, 3])?, &mut pairs)?;
    assert_eq!(pairs.read()?, [[f16::ZERO; 2], [f16::ONE; 2]]);
    kernels::mark_halves(gpu.threads(2), &gpu.upload(&[3, 3])?, &mut pairs)?;
    assert!(matches!(gpu.wait(), Err(Error::Race { variable: "pairs", index: 1, .. })));
    Ok(())
}

#[test]
fn a_real_atomic_is_not_taken_for_a_narrow_store() -> Outcome {
    let gpu = Gpu::simulator();
    let mut flags = gpu.upload(&[0b111])?;
    kernels::clear_bits(gpu.threads(2), &mut flags)?;
    assert_eq!(flags.read()?, [0b100]);
    Ok(())
}
