//! Two parts of one buffer in one launch.

use laneguard::prelude::*;

use crate::support::everywhere;

#[kernel(workgroup_size = 64)]
fn halve(t: Thread, fine: &[u32], coarse: &mut [u32]) {
    if let Some(sum) = coarse.get_mut(t.global_index()) {
        *sum = fine[2 * t.global_index()] + fine[2 * t.global_index() + 1];
    }
}

#[kernel(workgroup_size = 64)]
fn rotate(t: Thread, a: &mut [u8], b: &mut [u8], c: &mut [u8]) {
    let i = t.global_index();
    if i < a.len() {
        (a[i], b[i], c[i]) = (b[i], c[i], a[i]);
    }
}

#[test]
fn a_pyramid_lives_in_one_buffer() {
    everywhere(|gpu| {
        let mut pyramid =
            gpu.upload(&Vec::from_iter((0..255).map(|i| if i < 128 { i } else { 0 })))?;
        let (mut start, mut len) = (0, 128);
        while len > 1 {
            let mut rest = pyramid.slice_mut(start..start + len + len / 2)?;
            let (fine, mut coarse) = rest.split_at_mut(len)?;
            halve(gpu.threads(len / 2), &fine, &mut coarse)?;
            (start, len) = (start + len, len / 2);
        }
        let levels = pyramid.read()?;
        assert_eq!((levels[127], levels[128], levels[254]), (127, 1, 127 * 64));
        assert!(pyramid.split_at_mut(256).is_err());
        Ok(())
    });
}

#[test]
fn written_parts_may_share_a_word() {
    everywhere(|gpu| {
        let mut bytes = gpu.upload(&[1u8, 2, 3, 4, 5, 6, 7, 8, 9, 10])?;
        let (mut a, mut rest) = bytes.split_at_mut(3)?;
        let (mut b, mut c) = rest.split_at_mut(3)?;
        rotate(gpu.threads(3), &mut a, &mut b, &mut c)?;
        assert_eq!(bytes.read()?, [4, 5, 6, 7, 8, 9, 1, 2, 3, 10]);
        Ok(())
    });
}
