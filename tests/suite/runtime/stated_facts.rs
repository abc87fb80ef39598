//! `#[distinct]` and `#[sorted]`: what they prove, and how a launch checks them.

use laneguard::prelude::*;
use laneguard::{Error, algo};

use super::{Outcome, assert_says, devices, numbers};
use crate::support::everywhere;

#[gpu]
#[laneguard::deny(warnings)]
mod proved {
    use laneguard::prelude::*;

    const EMPTY: u32 = u32::MAX;

    #[kernel(workgroup_size = 64)]
    pub fn scatter(t: Thread, #[distinct] order: &[u32], out: &mut [u32]) {
        if let Some(&place) = order.get(t.global_index()) {
            out[place as usize] = t.global_index() as u32 + 1;
        }
    }

    #[kernel(workgroup_size = 32)]
    pub fn move_kept(t: Thread, #[distinct(except = EMPTY)] slots: &[u32], out: &mut [u32]) {
        for i in (t.global_index()..slots.len()).step_by(t.thread_count()) {
            if slots[i] != EMPTY {
                out[2 * slots[i] as usize + 1] += i as u32;
            }
        }
    }

    #[kernel(workgroup_size = (8, 8))]
    pub fn bump_rows(
        t: Thread,
        width: usize,
        #[distinct(except = -1)] rows: &[i32],
        matrix: &mut [u32],
    ) {
        let Dim3 { x, y, .. } = t.global_id();
        if y < rows.len() && x < width && rows[y] >= 0 {
            matrix[rows[y] as usize * width + x] += y as u32 + 1;
        }
    }

    #[kernel(workgroup_size = 64)]
    pub fn fill_rows(t: Thread, width: usize, #[distinct] rows: &[u16], matrix: &mut [u32]) {
        if let Some(&row) = rows.get(t.global_index()) {
            matrix[usize::from(row) * width..][..width].fill(7);
        }
    }

    #[kernel(workgroup_size = 64)]
    pub fn compose(t: Thread, #[distinct] a: &[u32], #[distinct] b: &[u64], out: &mut [u32]) {
        if t.global_index() < a.len() {
            out[b[a[t.global_index()] as usize] as usize] = t.global_index() as u32;
        }
    }

    #[kernel(workgroup_size = 16)]
    pub fn number_by_workgroup(t: Thread, #[sorted] starts: &[u32], out: &mut [u32]) {
        let row = t.workgroup_index();
        let (start, end) = (starts[row] as usize, starts[row + 1] as usize);
        for k in (start + t.local_index()..end).step_by(16) {
            out[k] = (k - start) as u32;
        }
    }

    #[kernel(workgroup_size = 16)]
    pub fn label_listed(
        t: Thread,
        #[distinct] rows: &[u32],
        #[sorted] starts: &[i32],
        out: &mut [u32],
    ) {
        let Some(&row) = rows.get(t.global_index()) else { return };
        let (start, end) = (starts[row as usize], starts[row as usize + 1]);
        for k in 0..end - start {
            out[(start + k) as usize] = row;
        }
    }

    #[kernel(workgroup_size = 64)]
    pub fn bucket(
        t: Thread,
        keys: &[u32],
        #[sorted] starts: &[u32],
        taken: &[AtomicU32],
        out: &mut [u32],
    ) {
        let Some(&key) = keys.get(t.global_index()) else { return };
        let key = key as usize;
        let slot = starts[key] + taken[key].fetch_add(1);
        if slot < starts[key + 1] {
            out[slot as usize] = key as u32;
        }
    }

    #[kernel(workgroup_size = 64)]
    pub fn runs(t: Thread, #[sorted] keys: &[u32], bounds: &mut [[u32; 2]]) {
        let i = t.global_index();
        let Some(&key) = keys.get(i) else { return };
        if i == 0 || keys[i - 1] != key {
            bounds[key as usize][0] = i as u32;
        }
        if keys.get(i + 1).is_none_or(|&next| next > key) {
            bounds[key as usize][1] = i as u32 + 1;
        }
    }

    #[kernel(workgroup_size = 1, instances(T = [u8, i16, i32, u64, i64]))]
    pub fn accept<T: Copy>(
        t: Thread,
        #[sorted] rising: &[T],
        #[distinct] unlike: &[T],
        ran: &mut [u32],
    ) {
        ran[t.global_index()] = (rising.len() + unlike.len()) as u32;
    }
}

fn engines() -> Result<impl Iterator<Item = Gpu>, Error> {
    Ok(devices()?.into_iter().chain([Gpu::simulator()]))
}

#[test]
fn distinct_tables_prove_scatters_and_lists_of_rows() {
    everywhere(|gpu| {
        let mut out = gpu.zeroed(6)?;
        proved::move_kept(gpu.threads(1), &gpu.upload(&[u32::MAX, 2, u32::MAX, 0])?, &mut out)?;
        assert_eq!(out.read()?, [0, 3, 0, 0, 0, 1]);
        proved::bump_rows(gpu.threads((2, 4)), 2, &gpu.upload(&[2, -1, -1, 0])?, &mut out)?;
        assert_eq!(out.read()?, [4, 7, 0, 0, 1, 2]);
        proved::fill_rows(gpu.threads(2), 2, &gpu.upload(&[2, 1])?, &mut out)?;
        assert_eq!(out.read()?, [4, 7, 7, 7, 7, 7]);
        proved::compose(
            gpu.threads(3),
            &gpu.upload(&[1, 2, 0])?,
            &gpu.upload(&[5, 0, 3])?,
            &mut out,
        )?;
        assert_eq!(out.read()?, [0, 7, 7, 1, 7, 2]);
        Ok(())
    });
}

#[test]
fn sorted_tables_prove_ranges_counting_sorts_and_runs() {
    everywhere(|gpu| {
        let (starts, mut out) = (gpu.upload(&[0, 2, 2, 42])?, gpu.zeroed(42)?);
        proved::number_by_workgroup(gpu.workgroups(3), &starts, &mut out)?;
        assert_eq!(out.read()?, [numbers(2), numbers(40)].concat());
        proved::label_listed(gpu.threads(2), &gpu.upload(&[2, 1])?, starts.cast(), &mut out)?;
        assert_eq!(out.read()?, [vec![0, 1], vec![2; 40]].concat());

        let keys = gpu.upload(&Vec::from_iter((0..42).map(|i| 2 * u32::from(i % 21 != 5))))?;
        proved::bucket(gpu.threads(42), &keys, &starts, &mut gpu.zeroed(3)?, &mut out)?;
        assert_eq!(out.read()?, [vec![0; 2], vec![2; 40]].concat());
        let mut bounds = gpu.zeroed(3)?;
        proved::runs(gpu.threads(42), &out, &mut bounds)?;
        assert_eq!(bounds.read()?, [[0, 2], [0, 0], [2, 42]]);
        Ok(())
    });
}

#[test]
fn a_row_whose_index_would_wrap_stops_the_kernel() -> Outcome {
    for gpu in engines()? {
        let mut matrix = gpu.zeroed(8)?;
        proved::bump_rows(gpu.threads((4, 2)), 4, &gpu.upload(&[1, (1 << 30) + 1])?, &mut matrix)?;
        assert!(matches!(gpu.wait(), Err(Error::Precondition { .. })));
        assert!(!matrix.read()?.contains(&3));
    }
    Ok(())
}

/// Scatters, and checks that a refusal has written nothing.
fn scatter(order: &BufferSlice<u32>, len: usize) -> Result<Vec<u32>, Error> {
    let mut out = order.gpu().zeroed(len)?;
    proved::scatter(order.gpu().threads_for(order), order, &mut out)?;
    out.read().inspect_err(|_| assert_eq!(out.read(), Ok(vec![0; len]), "it ran"))
}

#[test]
fn the_first_repeat_and_its_twin_are_named() -> Outcome {
    let mut random = fastrand::Rng::with_seed(1);
    for gpu in engines()? {
        for (len, twin, repeat) in
            [(2, 0, 1), (5000, 17, 4999), (70_000, 40_000, 40_001), (70_000, 3, 9)]
        {
            let mut order = numbers(len);
            random.shuffle(&mut order);
            let out = scatter(&gpu.upload(&order)?, len as usize)?;
            assert!(order.iter().zip(1..).all(|(&place, i)| out[place as usize] == i));
            order[repeat..].fill(0);
            order[..repeat].iter_mut().filter(|it| **it == 0).for_each(|it| *it = len);
            order[repeat] = order[twin];
            let error = scatter(&gpu.upload(&order)?, len as usize + 1).unwrap_err();
            assert_says(
                &error,
                &[&format!("`order[{repeat}]` is {}, as `order[{twin}]` is", order[twin])],
            );
            assert!(
                matches!(error, Error::FalseFact { parameter: "order", index, .. } if index == repeat)
            );
        }
    }
    Ok(())
}

/// The message of a launch that is given these as its sorted table, and those as its distinct one.
macro_rules! refusal {
    ($gpu:ident, $integer:ty, $rising:expr, $unlike:expr) => {{
        let (rising, unlike) = ($gpu.upload::<$integer>($rising)?, $gpu.upload($unlike)?);
        // From the second element, which is within a word for the narrow types.
        let (rising, unlike) = (rising.slice(1..)?, unlike.slice(1..)?);
        proved::accept::<$integer>($gpu.threads(1), &rising, &unlike, &mut $gpu.zeroed(1)?)?;
        $gpu.wait().err().map(|error| error.to_string()).unwrap_or_default()
    }};
}

#[test]
fn integers_of_every_width_are_checked_by_their_values() -> Outcome {
    for gpu in engines()? {
        assert_eq!(refusal!(gpu, u8, &[9, 0, 200, 200], &[7, 7, 0, 255]), "");
        assert_eq!(refusal!(gpu, i16, &[9, -300, -1, 0, 7], &[7, -1, 255, 7]), "");
        assert_eq!(refusal!(gpu, i32, &[9, i32::MIN, 0], &[0, i32::MIN, 0, 1 << 20]), "");
        assert_eq!(refusal!(gpu, u64, &[9, 7, 1 << 32, u64::MAX], &[0, 0, 1 << 32, 1 << 33]), "");
        assert_eq!(refusal!(gpu, i64, &[9, -1 << 32, -1, 0], &[0, -1, u32::MAX.into()]), "");
        for (message, part) in [
            (refusal!(gpu, u8, &[0, 0, 200, 100], &[0]), "`rising[2]` is 100, after 200"),
            (refusal!(gpu, i16, &[0], &[0, -2, 1, 0, -2]), "`unlike[3]` is -2, as `unlike[0]` is"),
            (refusal!(gpu, i32, &[0, 0, -1], &[0]), "`rising[1]` is -1, after 0"),
            (refusal!(gpu, u64, &[0, 1 << 32, 7], &[0]), "`rising[1]` is 7, after 4294967296"),
            (
                refusal!(gpu, i64, &[0], &[0, -1 << 40, 0, -1 << 40]),
                "`unlike[2]` is -1099511627776",
            ),
        ] {
            assert!(message.contains(part), "{message}");
        }
        let (a, wide) = (gpu.upload(&[0, 1])?, gpu.upload(&[0, 1 << 32])?);
        proved::compose(gpu.threads(2), &a, &wide, &mut gpu.zeroed(2)?)?;
        assert_says(&gpu.wait().unwrap_err(), &["indices", "`b[1]` is 4294967296"]);
    }
    Ok(())
}

#[test]
fn scratch_memory_follows_the_length_and_not_the_values() -> Outcome {
    // The hash table of 100,000 values needs two rounds in bindings of this size.
    let limits =
        laneguard::wgpu::Limits { max_storage_buffer_binding_size: 1 << 19, ..Default::default() };
    let gpu = Gpu::builder().limits(limits).build()?;
    let mut spread = Vec::from_iter((0..100_001).map(|i: i32| i.wrapping_mul(1 << 15)));
    assert_eq!(refusal!(gpu, i32, &[0], &spread), "");
    for repeat in 99_994..100_000 {
        spread[repeat + 1] = spread[repeat - 2000];
        assert!(refusal!(gpu, i32, &[0], &spread).contains(&format!("`unlike[{repeat}]`")));
        spread[repeat + 1] = repeat as i32;
    }
    assert!(gpu.memory_in_use() <= 1 << 20, "{}", gpu.memory_in_use());
    Ok(())
}

#[test]
fn a_list_is_checked_to_its_length_and_again_when_that_changes() -> Outcome {
    for gpu in engines()? {
        let (order, mut len) = (gpu.upload(&[2, 0, 2, 2])?, gpu.upload(&[2])?);
        for _ in 0..2 {
            assert_eq!(scatter(&order.with_device_len(&len)?, 3)?, [2, 0, 1]);
        }
        assert_eq!(gpu.checks_made(), 1);
        assert!(matches!(scatter(&order, 3), Err(Error::FalseFact { index: 2, .. })));
        len.fill(3)?;
        let result = scatter(&order.with_device_len(&len)?, 3);
        assert!(matches!(result, Err(Error::FalseFact { index: 2, .. })));
    }
    Ok(())
}

#[test]
fn what_algo_has_sorted_needs_no_check() -> Outcome {
    for gpu in engines()? {
        let (mut keys, mut bounds) = (gpu.upload(&[1, 0, 1])?, gpu.zeroed(2)?);
        algo::sort(&mut keys)?;
        let before = gpu.checks_made();
        proved::runs(gpu.threads(3), &keys, &mut bounds)?;
        assert_eq!((bounds.read()?, gpu.checks_made()), (vec![[0, 1], [1, 3]], before));
        // Signed order is another.
        keys.write(&[1, u32::MAX, 0])?;
        algo::sort(keys.cast_mut::<i32>())?;
        proved::runs(gpu.threads(3), &keys, &mut bounds)?;
        assert!(matches!(gpu.wait(), Err(Error::FalseFact { index: 1, .. })));
    }
    Ok(())
}
