// ANCHOR: program
use laneguard::prelude::*;

#[kernel(workgroup_size = 64)]
fn to_fahrenheit(t: Thread, degrees: &mut [f32]) {
    let i = t.global_index();
    if i < degrees.len() {
        degrees[i] = (degrees[i] * 1.8 + 32.0).round();
    }
}

fn main() -> Result<(), laneguard::Error> {
    let gpu = Gpu::new()?;
    let mut degrees = gpu.upload(&[-40.0, 0.0, 100.0])?;
    to_fahrenheit(gpu.threads(degrees.len()), &mut degrees)?;

    let degrees = degrees.read()?;
    println!("{degrees:?}, from {}", gpu.name());
    assert_eq!(degrees, [-40.0, 32.0, 212.0]);
    Ok(())
}
// ANCHOR_END: program

#[test]
fn the_first_program_runs() {
    main().unwrap();
}
