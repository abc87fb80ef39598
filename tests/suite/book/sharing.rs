use super::everywhere;
use laneguard::prelude::*;

// ANCHOR: beside
#[gpu]
const WHITE: u32 = 255;

#[gpu]
fn negative(value: u32) -> u32 {
    WHITE - value.min(WHITE)
}

#[kernel(workgroup_size = 64)]
fn invert(t: Thread, values: &mut [u32]) {
    if let Some(value) = values.get_mut(t.global_index()) {
        *value = negative(*value);
    }
}
// ANCHOR_END: beside

// ANCHOR: modules
#[gpu]
pub mod light {
    pub fn luma([red, green, blue]: [u32; 3]) -> u32 {
        (2 * red + 5 * green + blue) / 8
    }
}

#[gpu]
pub mod filters {
    use super::light::luma;
    use laneguard::prelude::*;

    #[kernel(workgroup_size = 64)]
    pub fn to_grey(t: Thread, pixels: &mut [[u32; 3]]) {
        if let Some(pixel) = pixels.get_mut(t.global_index()) {
            *pixel = [luma(*pixel); 3];
        }
    }
}
// ANCHOR_END: modules

// ANCHOR: generic
#[kernel(workgroup_size = 64, instances(T = [u32, f32], N = [2, 4]))]
fn add_rows<T: Copy + core::ops::AddAssign, const N: usize>(t: Thread, rows: &[T], sums: &mut [T]) {
    let i = t.global_index();
    if i < sums.len() {
        for k in 0..N {
            sums[i] += rows[i * N + k];
        }
    }
}
// ANCHOR_END: generic

#[test]
fn a_lone_kernel_calls_a_marked_function() {
    everywhere(|gpu| {
        let mut values = gpu.upload(&[5, 300])?;
        invert(gpu.threads(2), &mut values)?;
        assert_eq!(values.read()?, [250, 0]);
        Ok(())
    });
}

#[test]
fn host_and_device_share_a_function() {
    everywhere(|gpu| {
        // ANCHOR: use_modules
        let mut pixels = gpu.upload(&[[200, 40, 0]])?;
        filters::to_grey(gpu.threads(1), &mut pixels)?;
        assert_eq!(pixels.read()?, [[light::luma([200, 40, 0]); 3]]);
        // ANCHOR_END: use_modules
        Ok(())
    });
}

#[test]
fn a_generic_kernel_has_instances() {
    everywhere(|gpu| {
        // ANCHOR: use_generic
        let (rows, mut sums) = (gpu.upload(&[1, 2, 3, 4])?, gpu.zeroed(2)?);
        add_rows::<u32, 2>(gpu.threads(2), &rows, &mut sums)?;
        assert_eq!(sums.read()?, [3, 7]);
        assert!(add_rows::wgsl::<f32, 4>().contains("f32"));
        // ANCHOR_END: use_generic
        Ok(())
    });
}
