//! Tensors, against `ndarray`.

use laneguard::prelude::*;
use laneguard::{Error, glam::Vec2};
use ndarray::{Array, s};

use super::{Outcome, assert_says, numbers};
use crate::support::{everywhere, gpu};

#[gpu]
#[laneguard::deny(warnings)]
mod kernels {
    use laneguard::glam::Vec2;
    use laneguard::prelude::*;

    type Volume = Tensor<u32, 3>;

    #[kernel(workgroup_size = (4, 4, 2))]
    pub fn add(t: Thread, from: &Volume, to: &mut Volume) {
        let Dim3 { x, y, z } = t.global_id();
        if let Some(cell) = to.get_mut([z, y, x]) {
            *cell += from[[z, y, x]];
        }
    }

    fn around(image: &Tensor<u8, 2>, y: usize, x: usize) -> u32 {
        let steps = [(0, 1), (2, 1), (1, 0), (1, 2)].into_iter();
        let at = |(dy, dx): (usize, usize)| {
            image.get([(y + dy).wrapping_sub(1), (x + dx).wrapping_sub(1)])
        };
        steps.filter_map(at).map(|&pixel| u32::from(pixel)).sum()
    }

    #[kernel(workgroup_size = 64)]
    pub fn neighbours(
        t: Thread,
        image: &Tensor<u8, 2>,
        sums: &mut Tensor<u16, 2>,
        counts: &Tensor<AtomicU32, 2>,
    ) {
        let [rows, columns] = sums.shape();
        for i in (t.global_index()..rows * columns).step_by(t.thread_count()) {
            let (y, x) = (i / columns, i % columns);
            sums[[y, x]] = around(image, y, x) as u16;
            counts[[y % 2, x % 2]].fetch_add(1);
        }
    }

    #[kernel(workgroup_size = 8)]
    pub fn swing_rows(t: Thread, #[distinct] rows: &[u32], points: &mut Tensor<Vec2, 2>) {
        let Some(&row) = rows.get(t.global_index()) else { return };
        for column in 0..points.shape()[1] {
            let point = &mut points[[row as usize, column]];
            *point = point.perp();
        }
    }

    #[kernel(workgroup_size = (4, 1))]
    pub fn unguarded(t: Thread, image: &mut Tensor<u32, 2>) {
        image[[t.global_id().y, t.global_id().x]] = 1;
    }
}

#[test]
fn permuted_narrowed_and_repeated_views_reach_the_right_elements() {
    everywhere(|gpu| {
        let source = Array::from_shape_vec([5, 6, 7], numbers(210)).unwrap();
        let mut expected = Array::from_elem([7, 4, 9], 1000);
        let (from, mut to) = (gpu.upload_ndarray(&source)?, gpu.upload_ndarray(&expected)?);
        let part = from.tensor([5, 6, 7])?.narrow(0, 1..4)?.narrow(2, 2..)?.permute([2, 0, 1])?;
        let mut place = to.tensor_mut([7, 4, 9])?.narrow(0, 2..)?.narrow(1, ..3)?.narrow(2, 3..)?;
        kernels::add(gpu.threads((6, 3, 5)), &part, &mut place)?;
        let row = from.slice(100..)?;
        kernels::add(
            gpu.threads((6, 3, 5)),
            &row.tensor_strided([5, 3, 6], [0, 0, 2])?,
            &mut place,
        )?;

        let mut window = expected.slice_mut(s![2.., ..3, 3..]);
        window += &source.slice(s![1..4, .., 2..]).permuted_axes([2, 0, 1]);
        window += &Array::from_iter((100..112).step_by(2));
        assert_eq!(place.to_ndarray()?, window);
        assert_eq!(to.tensor([7, 4, 9])?.to_ndarray()?, expected);
        Ok(())
    });
}

#[test]
fn elements_may_be_narrow_atomic_or_vectors() {
    everywhere(|gpu| {
        let (image, mut sums, mut counts) =
            (gpu.upload(&[1, 2, 3, 40, 50, 250])?, gpu.zeroed(6)?, gpu.zeroed(4)?);
        let (mut turned, mut parities) =
            (sums.tensor_mut([3, 2])?.permute([1, 0])?, counts.tensor_mut([2, 2])?);
        kernels::neighbours(gpu.threads(1), &image.tensor([2, 3])?, &mut turned, &mut parities)?;
        assert_eq!(
            (sums.read()?, counts.read()?),
            (vec![42, 51, 54, 292, 252, 53], vec![2, 1, 2, 1])
        );

        let mut points = gpu.upload(&[Vec2::X; 6])?;
        kernels::swing_rows(
            gpu.threads(2),
            &gpu.upload(&[2, 0])?,
            &mut points.tensor_mut([3, 2])?,
        )?;
        assert_eq!(points.read()?, [Vec2::Y, Vec2::Y, Vec2::X, Vec2::X, Vec2::Y, Vec2::Y]);
        Ok(())
    });
}

#[test]
fn a_missing_guard_is_a_panic_and_no_write_to_the_next_row() -> Outcome {
    let gpu = gpu();
    let mut image = gpu.zeroed(6)?;
    kernels::unguarded(gpu.threads((3, 1)), &mut image.tensor_mut([2, 3])?)?;
    assert_says(&image.read().unwrap_err(), &["on axis 1: the len is 3 but the index is 3"]);
    assert_eq!(image.read()?, [1, 1, 1, 0, 0, 0]);
    let mut empty = image.tensor_mut([2, 3])?.narrow(0, 2..)?;
    kernels::unguarded(gpu.threads((3, 1)), &mut empty)?;
    assert_says(&image.read().unwrap_err(), &["on axis 0: the len is 0"]);
    Ok(())
}

#[test]
fn impossible_shapes_are_refused() -> Outcome {
    let mut buffer = gpu().zeroed::<u32>(12)?;
    assert!(matches!(buffer.tensor([5, 2]), Err(Error::Length { expected: 10, actual: 12, .. })));
    assert!(
        buffer.tensor([usize::MAX, 2, 6]).is_err()
            && buffer.slice(..0)?.tensor([usize::MAX, 0]).is_ok()
    );
    assert_says(&buffer.tensor_strided([3, 4], [4, 2]).unwrap_err(), &["needs 15 elements"]);
    assert_says(&buffer.tensor([3, 4])?.permute([1, 1]).unwrap_err(), &["each of 2 axes once"]);
    assert_says(&buffer.tensor([3, 4])?.narrow(2, ..).unwrap_err(), &["no axis 2"]);
    assert!(matches!(buffer.tensor([3, 4])?.narrow(0, 2..4), Err(Error::Range { len: 3, .. })));

    // Whatever can be written has no element twice.
    let mut accepted = 0;
    buffer.write(&numbers(12))?;
    for code in 0..4usize.pow(4) {
        let [a, b, c, d] = [0, 2, 4, 6].map(|shift| code >> shift & 3);
        let Ok(tensor) = buffer.tensor_strided_mut([a + 1, b + 1], [c, d]) else { continue };
        let elements = std::collections::BTreeSet::from_iter(tensor.read()?);
        assert_eq!(elements.len(), (a + 1) * (b + 1), "{tensor:?}");
        accepted += 1;
    }
    assert!(accepted > 90, "{accepted}");
    Ok(())
}
