// ANCHOR: program
use laneguard::prelude::*;

#[kernel(workgroup_size = (8, 8))]
fn add(t: Thread, terms: &Tensor<f32, 2>, sums: &mut Tensor<f32, 2>) {
    let Dim3 { x, y, .. } = t.global_id();
    if sums.contains([y, x]) {
        sums[[y, x]] += terms[[y, x]];
    }
}

fn add_transpose_to_corner(gpu: &Gpu) -> Result<(), laneguard::Error> {
    let (small, mut large) = (gpu.upload(&[1.0, 2.0, 3.0, 4.0])?, gpu.zeroed(3 * 3)?);
    let transposed = small.tensor([2, 2])?.permute([1, 0])?;
    let mut corner = large.tensor_mut([3, 3])?.narrow(0, 1..)?.narrow(1, 1..)?;
    add(gpu.threads((2, 2)), &transposed, &mut corner)?;
    assert_eq!(large.read()?, [0.0, 0.0, 0.0, 0.0, 1.0, 3.0, 0.0, 2.0, 4.0]);
    Ok(())
}
// ANCHOR_END: program

#[test]
fn views_are_added() {
    super::everywhere(add_transpose_to_corner);
}
