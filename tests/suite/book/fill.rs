// ANCHOR: program
use laneguard::prelude::*;

#[kernel(workgroup_size = 64)]
fn repeat(t: Thread, offsets: &[Offset], output: &mut [u32]) {
    let item = t.global_index();
    if item + 1 < offsets.len() {
        for slot in offsets.range(item) {
            output[slot] = item as u32;
        }
    }
}

fn main() -> Result<(), laneguard::Error> {
    let gpu = Gpu::new()?;
    let counts = gpu.upload(&[2, 0, 3])?;
    let (offsets, total) = laneguard::algo::offsets(&counts)?;
    let mut output = gpu.zeroed(total)?;
    repeat(gpu.threads(counts.len()), &offsets, &mut output)?;
    assert_eq!(output.read()?, [0, 0, 2, 2, 2]);
    Ok(())
}
// ANCHOR_END: program

#[test]
fn the_program_runs() {
    main().unwrap();
}
