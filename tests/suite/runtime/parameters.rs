use laneguard::Error;
use laneguard::glam::{IVec2, UVec2, Vec2, vec2};
use laneguard::prelude::*;

use super::Outcome;
use crate::support::{everywhere, gpu};

#[gpu]
mod shapes {
    use laneguard::glam::Vec2;
    use laneguard::prelude::*;

    const EMPTY: u32 = u32::MAX;

    #[derive(Clone, Copy, PartialEq)]
    pub enum Sign {
        Minus = -1,
        Plus = 1,
    }

    #[derive(Clone, Copy)]
    pub struct Settings {
        pub count: usize,
        pub sign: Sign,
        pub is_doubled: bool,
        pub window: [usize; 2],
        pub r#type: (u8, Vec2),
    }

    pub struct Table<'a> {
        #[distinct(except = EMPTY)]
        pub targets: &'a [u32],
        weights: &'a [f32],
    }

    impl Table<'_> {
        pub fn weight(&self, i: usize) -> f32 {
            self.weights[i]
        }
    }

    pub struct Scene<'a> {
        pub table: Table<'a>,
        pub image: &'a Texture<R32Float>,
        pub matrix: &'a Tensor<f32, 2>,
        pub settings: Settings,
    }

    pub struct Results<'a> {
        pub values: &'a mut [f32],
        pub total: &'a AtomicU32,
        pub skipped: &'a Append<u32>,
        pub rows: &'a mut Tensor<u32, 2>,
    }

    pub struct Pair<'a, T>(pub &'a [T], pub &'a mut [T]);

    pub struct Bins<'a, const N: usize> {
        pub rows: &'a [[AtomicU32; N]],
    }

    /// No kernel can take these, and they must compile all the same.
    #[expect(dead_code)]
    pub struct Odd<'a, T: ?Sized>(&'a T, &'a str);
    #[expect(dead_code)]
    pub struct Chain<'a>(&'a [f32], Option<&'a [f32]>);
}

#[gpu]
mod kernels {
    use super::shapes::{Bins, Pair, Results, Scene, Settings, Sign};
    use laneguard::glam::Vec2;
    use laneguard::prelude::*;

    #[kernel(workgroup_size = 4)]
    pub fn scatter(t: Thread, scene: &Scene, results: Results<'_>) {
        let i = t.global_index();
        if i >= scene.settings.count {
            return;
        }
        let target = scene.table.targets[i];
        if target == u32::MAX {
            results.skipped.push(i as u32);
        } else {
            let light = scene.image.sample(Vec2::splat(0.5)) + scene.matrix[[1, 0]];
            results.values[target as usize] = scene.table.weight(i) * light;
            results.total.fetch_add(1);
        }
        results.rows[[i, 0]] = target;
    }

    #[kernel(workgroup_size = 1, workgroups = 1)]
    pub fn report(_t: Thread, sign: Sign, settings: Settings, out: &mut [i32; 6]) {
        let Settings { count, is_doubled, window, r#type: (byte, vector), .. } = settings;
        let agree = if sign == settings.sign { sign as i32 } else { 0 };
        let count = if is_doubled { 2 * count } else { count };
        *out =
            [agree, count as i32, window[0] as i32, window[1] as i32, byte as i32, vector.y as i32];
    }

    #[kernel(workgroup_size = 2, instances(T = [u32, f32]))]
    pub fn copy<T: Copy + bytemuck::Pod>(t: Thread, pair: &mut Pair<T>) {
        pair.1[t.global_index()] = pair.0[t.global_index()];
    }

    #[kernel(workgroup_size = 2, instances(N = [2, 3]))]
    pub fn tally<const N: usize>(_t: Thread, bins: Bins<N>) {
        bins.rows[0][N - 1].fetch_add(1);
    }

    #[kernel(workgroup_size = 2)]
    pub fn bump(t: Thread, items: &mut [u32]) {
        if let Some(item) = items.get_mut(t.global_index()) {
            *item += 10;
        }
    }

    #[kernel(workgroup_size = 1)]
    pub fn enrol(t: Thread, list: &Append<u32>) {
        list.push(t.global_index() as u32);
    }

    #[kernel(workgroup_size = (1, 1))]
    pub fn count(_t: Thread, total: &AtomicU32) {
        total.fetch_add(1);
    }
}
use shapes::{Bins, Pair, Results, Scene, Settings, Sign, Table};

const SETTINGS: Settings = Settings {
    count: 3,
    sign: Sign::Minus,
    is_doubled: true,
    window: [4, 5],
    r#type: (6, vec2(0.0, 7.0)),
};

#[test]
fn structs_of_references_hold_every_kind_of_parameter() {
    everywhere(|gpu| {
        let (targets, weights) = (gpu.upload(&[9, 2, u32::MAX, 0])?, gpu.upload(&[1.0, 2.0, 3.0])?);
        let (image, matrix) = (gpu.upload_texture(2, 1, &[2.0, 4.0])?, gpu.upload(&[0.0, 7.0])?);
        let (targets, matrix) = (targets.slice(1..)?, matrix.tensor([2, 1])?);
        let table = Host::<Table> { targets: &targets, weights: &weights };
        let scene = Host::<Scene> { table, image: &image, matrix: &matrix, settings: SETTINGS };
        let (mut values, mut total, mut rows) = (gpu.zeroed(3)?, gpu.zeroed(1)?, gpu.zeroed(3)?);
        let mut skipped = gpu.append_buffer(3)?;
        let mut launch = |scene: Host<Scene>| {
            let rows = &mut rows.tensor_mut([3, 1])?;
            let results = Host::<Results> {
                values: &mut values,
                total: &mut total,
                skipped: &mut skipped,
                rows,
            };
            kernels::scatter(gpu.threads(3), &scene, results)?;
            gpu.wait()
        };
        launch(scene)?;
        let twice = gpu.upload(&[1, 1, 0])?;
        let table = Host::<Table> { targets: &twice, ..table };
        let error = launch(Host::<Scene> { table, ..scene }).unwrap_err();
        assert!(matches!(error, Error::FalseFact { .. }), "{error}");
        assert!(error.to_string().contains("`scene.table.targets`"), "{error}");
        assert_eq!(values.read()?, [30.0, 0.0, 10.0]);
        assert_eq!((total.read()?, skipped.read()?), (vec![2], vec![1]));
        assert_eq!(rows.read()?, [2, u32::MAX, 0]);
        Ok(())
    });
}

#[gpu]
struct Offsetter<'a> {
    by: &'a Vec2,
}

#[kernel(workgroup_size = 1, workgroups = 1)]
fn offset(_t: Thread, Offsetter { by }: Offsetter, point: &mut Vec2) {
    *point += *by;
}

#[test]
fn a_struct_may_be_generic_or_stand_alone() -> Outcome {
    let gpu = gpu();
    let (from, mut to) = (gpu.upload(&[1.5f32, 2.5])?, gpu.zeroed(2)?);
    kernels::copy(gpu.threads(2), &mut Host::<Pair<_>> { 0: &from, 1: &mut to })?;
    assert_eq!(to.read()?, [1.5, 2.5]);
    let mut rows = gpu.zeroed(1)?;
    kernels::tally(gpu.threads(2), Host::<Bins<2>> { rows: &mut rows })?;
    assert_eq!(rows.read()?, [[0, 2]]);
    let (by, mut point) = (gpu.upload(&[Vec2::X])?, gpu.upload(&[Vec2::Y])?);
    offset(gpu.threads(1), Host::<Offsetter> { by: &by }, &mut point)?;
    assert_eq!(point.read()?, [Vec2::ONE]);
    Ok(())
}

#[test]
fn enums_sizes_and_flags_are_passed_alone_and_in_structs() -> Outcome {
    for gpu in [gpu(), Gpu::simulator()] {
        let mut out = gpu.zeroed(1)?;
        kernels::report(gpu.threads(1), Sign::Minus, SETTINGS, &mut out)?;
        assert_eq!(out.read()?, [[-1, 6, 4, 5, 6, 7]]);
        kernels::report(
            gpu.threads(1),
            Sign::Plus,
            Settings { is_doubled: false, ..SETTINGS },
            &mut out,
        )?;
        assert_eq!(out.read()?[0][..2], [0, 3]);
        let vast = Settings { window: [0, usize::MAX], ..SETTINGS };
        let error = kernels::report(gpu.threads(1), Sign::Plus, vast, &mut out).unwrap_err();
        assert!(error.to_string().contains("`settings.window[1]`"), "{error}");
    }
    Ok(())
}

#[test]
fn a_launch_can_change_the_list_that_sizes_it() {
    everywhere(|gpu| {
        let mut list = gpu.append_buffer(8)?;
        kernels::enrol(gpu.threads(2), &mut list)?;
        let grid = gpu.threads_for(&list);
        kernels::bump(gpu.threads_for(&list), &mut list)?;
        kernels::enrol(grid, &mut list)?;
        kernels::bump(grid, &mut list)?;
        let mut items = list.read()?;
        items.sort_unstable();
        assert_eq!(items, [10, 11, 20, 21]);
        drop(list);
        let error = kernels::bump(grid, &mut gpu.zeroed(1)?).unwrap_err();
        assert!(error.to_string().contains("was dropped"), "{error}");
        Ok(())
    });
}

#[test]
fn grids_take_any_of_the_usual_integers() -> Outcome {
    let (gpu, size) = (gpu(), UVec2::new(2, 3));
    let mut total = gpu.zeroed(1)?;
    for grid in [gpu.threads(size), gpu.workgroups((size.x, 3)), gpu.threads(size.as_ivec2())] {
        kernels::count(grid, &mut total)?;
    }
    kernels::bump(gpu.threads(1u32), &mut total)?;
    assert_eq!(total.read()?, [28]);
    let error = kernels::count(gpu.threads(IVec2::new(1, -2)), &mut total).unwrap_err();
    assert!(error.to_string().contains("negative side, -2"), "{error}");
    Ok(())
}
