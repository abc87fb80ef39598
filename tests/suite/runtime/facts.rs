//! A table of offsets is checked before a kernel relies on it.

use laneguard::prelude::*;
use laneguard::{Error, algo, bytemuck};

use super::{Outcome, assert_says, devices, hardware, increase, numbers};

#[kernel(workgroup_size = 8)]
#[laneguard::deny(warnings)]
fn label(t: Thread, offsets: &[Offset], owners: &mut [u32]) {
    let item = t.global_index();
    if item + 1 < offsets.len() {
        for slot in offsets.range(item) {
            owners[slot] = item as u32 + 1;
        }
    }
}

#[kernel(workgroup_size = 3)]
#[laneguard::deny(warnings)]
fn label_both(t: Thread, left: &[Offset; 4], a: &mut [u32], right: &[Offset], b: &mut [u32]) {
    a[left.range(t.global_index())].fill(1);
    b[right[1..].range(t.global_index())].fill(2);
}

#[kernel(workgroup_size = 4)]
fn count_entries(t: Thread, offsets: &[Offset], lens: &mut [u32]) {
    lens[t.global_index()] = offsets.len() as u32;
}

fn everywhere() -> Result<impl Iterator<Item = Gpu>, Error> {
    Ok(devices()?.into_iter().chain([Gpu::simulator()]))
}

/// Runs `label` on a table, and gives what it wrote.
fn labels(table: &BufferSlice<u32>, slots: usize) -> Result<Vec<u32>, Error> {
    let gpu = table.gpu();
    let mut owners = gpu.zeroed(slots)?;
    label(gpu.threads_for(table), table.cast(), &mut owners)?;
    owners.read().inspect_err(|_| assert_eq!(owners.read(), Ok(vec![0; slots]), "it ran"))
}

#[track_caller]
fn assert_falls_at<T: std::fmt::Debug>(result: Result<T, Error>, at: usize) {
    assert!(matches!(result, Err(Error::FalseFact { index, .. }) if index == at), "{result:?}");
}

#[test]
fn two_tables_joined_are_refused_and_nothing_is_written() -> Outcome {
    for gpu in everywhere()? {
        let (first, a) = algo::offsets(&gpu.upload(&[1, 2])?)?;
        let (second, b) = algo::offsets(&gpu.upload(&[3, 1])?)?;
        let mut both = gpu.zeroed::<Offset>(6)?;
        both.slice_mut(..3)?.copy_from(&first)?;
        both.slice_mut(3..)?.copy_from(&second)?;
        for _ in 0..2 {
            let mut owners = gpu.zeroed(a + b)?;
            label(gpu.threads(5), &both, &mut owners)?;
            let error = gpu.wait().unwrap_err();
            assert_says(&error, &["kernel `label`", "`offsets[3]` is 0, after 3"]);
            assert!(matches!(error, Error::FalseFact { parameter: "offsets", index: 3, .. }));
            assert_eq!(owners.read()?, [0; 7]);
        }
    }
    Ok(())
}

#[test]
fn the_first_fall_is_found_wherever_it_is() -> Outcome {
    for gpu in everywhere()? {
        for at in [1, 128, 129, 1024, 1025, 4999] {
            let mut table: Vec<u32> = (1..=5000).collect();
            (table[at], table[4999]) = (0, 0);
            assert_falls_at(labels(&gpu.upload(&table)?, 5000), at);
        }
        for table in [&[][..], &[1], &[1, 1, 1]] {
            assert_eq!(labels(&gpu.upload(table)?, 1)?, [0]);
        }
    }
    Ok(())
}

#[test]
fn only_a_view_s_own_elements_count() -> Outcome {
    for gpu in everywhere()? {
        let table = gpu.upload(&[vec![9; 70], vec![0, 1, 3, 2]].concat())?;
        assert_eq!(labels(&table.slice(70..73)?, 3)?, [1, 2, 2]);
        assert_falls_at(labels(&table.slice(70..)?, 3), 3);
        assert_falls_at(labels(&table.slice(69..73)?, 3), 1);
        assert_eq!(labels(&table.slice(71..73)?, 3)?, [0, 1, 1]);
    }
    Ok(())
}

#[test]
fn a_length_on_the_device_decides_which_elements_count() -> Outcome {
    for gpu in everywhere()? {
        let (table, mut len) = (gpu.upload(&[0, 1, 3, 2, 5])?, gpu.zeroed(1)?);
        for (count, falls) in [(3, false), (4, true), (0, false), (5, true), (3, false)] {
            len.fill(count)?;
            let result = labels(&table.with_device_len(&len)?, 5);
            match (falls, count) {
                (true, _) => assert_falls_at(result, 3),
                (false, 0) => assert_eq!(result?, [0; 5]),
                (false, _) => assert_eq!(result?, [1, 2, 2, 0, 0]),
            }
        }
    }
    Ok(())
}

#[test]
fn a_launch_that_relies_on_nothing_is_not_refused() -> Outcome {
    for gpu in everywhere()? {
        let (table, mut out) = (gpu.upload(&[3u32, 0])?, gpu.zeroed(4)?);
        count_entries(gpu.threads(4), table.cast(), &mut out)?;
        label(gpu.threads(0), table.cast(), &mut out)?;
        label(gpu.workgroups_indirect(&gpu.upload(&[0])?), table.cast(), &mut out)?;
        assert_eq!(out.read()?, [2; 4]);
    }
    Ok(())
}

#[test]
fn arrays_parts_and_several_tables_are_checked() -> Outcome {
    for gpu in everywhere()? {
        let lefts = gpu.upload(&[[3u32, 0, 0, 0], [0, 1, 1, 2], [0, 2, 1, 2]])?;
        let run = |row: usize, right: [u32; 5]| {
            let (mut a, mut b) = (gpu.zeroed(2)?, gpu.zeroed(2)?);
            let (left, right) = (lefts.slice(row..=row)?, gpu.upload(&right)?);
            label_both(gpu.workgroups(1), left.cast(), &mut a, right.cast(), &mut b)?;
            Ok::<_, Error>([a.read()?, b.read()?])
        };
        assert_eq!(run(1, [0, 0, 1, 2, 2])?, [[1, 1], [2, 2]]);
        assert_says(&run(2, [0, 0, 1, 2, 2]).unwrap_err(), &["`left[2]` is 1, after 2"]);
        assert_says(&run(1, [0, 0, 2, 0, 2]).unwrap_err(), &["`right[3]` is 0, after 2"]);
    }
    Ok(())
}

#[test]
fn a_table_is_checked_once_until_something_writes_it() -> Outcome {
    type Write = fn(&mut Buffer<u32>) -> Outcome;
    let writes: [Write; 5] = [
        |table| table.write(&[0, 5, 2, 3]),
        |table| pollster::block_on(table.slice_mut(1..2)?.write_async(&[5])),
        |table| table.slice_mut(1..2)?.fill(5),
        |table| {
            let five = table.gpu().upload(&[5])?;
            table.slice_mut(1..2)?.copy_from(&five)
        },
        |table| increase(table.gpu().clone().threads(1), 4, &mut table.slice_mut(1..2)?),
    ];
    for gpu in everywhere()? {
        for (write, wait_between) in writes.into_iter().flat_map(|w| [(w, false), (w, true)]) {
            let (mut table, mut owners) = (gpu.upload(&numbers(4))?, gpu.zeroed(3)?);
            let before = gpu.checks_made();
            for _ in 0..3 {
                label(gpu.threads(3), table.cast(), &mut owners)?;
                if wait_between {
                    assert_eq!(labels(&table.slice(1..)?, 3).map(|_| gpu.wait())?, Ok(()));
                }
            }
            // The part is checked too if the answer for the whole has yet to arrive.
            let checks = gpu.checks_made() - before;
            assert_eq!(checks, 1 + u64::from(wait_between && !gpu.is_simulator()));
            write(&mut table)?;
            assert_falls_at(labels(&table, 5), 2);
            assert_eq!(owners.read()?, [1, 2, 3]);
        }
    }
    Ok(())
}

#[test]
fn many_launches_may_wait_on_checks() -> Outcome {
    for gpu in devices()? {
        let (mut table, mut owners) = (gpu.zeroed::<u32>(2)?, gpu.zeroed(1)?);
        for _ in 0..600 {
            table.write(&[0, 1])?;
            label(gpu.threads(1), table.cast(), &mut owners)?;
        }
        assert_eq!(owners.read()?, [1]);
    }
    Ok(())
}

#[test]
fn what_algo_makes_needs_no_check_until_it_is_written() -> Outcome {
    for gpu in everywhere()? {
        let (mut table, _) = algo::offsets(&gpu.upload(&[2, 0, 1])?)?;
        let before = gpu.checks_made();
        assert_eq!(labels(table.cast(), 3)?, [1, 1, 3]);
        assert_eq!(labels(table.slice(1..)?.cast(), 3)?, [0, 0, 2]);
        assert_eq!(gpu.checks_made(), before);
        table.slice_mut(3..)?.cast_mut().fill(0u32)?;
        assert_falls_at(labels(table.cast(), 3), 3);

        let counts = gpu.upload(&[u32::MAX - 1, 5, 1])?;
        algo::offsets_into(&counts, &mut table, &mut gpu.zeroed(1)?)?;
        assert_eq!(table.cast::<u32>().read()?, [0, u32::MAX - 1, u32::MAX, u32::MAX]);
    }
    Ok(())
}

#[test]
fn a_table_that_wgpu_can_write_is_checked_each_time() -> Outcome {
    let Some(gpu) = hardware()? else { return Ok(()) };
    let (table, _) = algo::offsets(&gpu.upload(&[1, 1])?)?;
    let raw = table.as_wgpu()?;
    let wrapped = gpu.wrap_buffer::<u32>(raw.clone())?;
    for view in [table.cast(), &wrapped.slice(..3)?] {
        gpu.as_wgpu()?.1.write_buffer(raw, 0, bytemuck::cast_slice(&[0u32, 1, 2]));
        assert_eq!(labels(view, 2)?, [1, 2]);
        gpu.as_wgpu()?.1.write_buffer(raw, 0, bytemuck::cast_slice(&[0u32, 2, 1]));
        assert_falls_at(labels(view, 2), 2);
    }
    Ok(())
}

#[test]
fn recorded_launches_check_the_table_as_it_is_when_they_run() -> Outcome {
    let Some(gpu) = hardware()? else { return Ok(()) };
    let (device, queue) = gpu.as_wgpu()?;
    let mut table = gpu.upload(&numbers(3))?;
    let (mut early, mut late) = (gpu.zeroed(9)?, gpu.zeroed(9)?);
    let mut encoder = device.create_command_encoder(&Default::default());
    label(gpu.threads(2).record(&mut encoder), table.cast(), &mut early)?;
    increase(gpu.threads(1).record(&mut encoder), 4, &mut table.slice_mut(1..2)?)?;
    label(gpu.threads(2).record(&mut encoder), table.cast(), &mut late)?;
    assert_eq!(labels(&table, 2)?, [1, 2]);
    queue.submit([encoder.finish()]);
    assert_eq!(early.read()?[..3], [1, 2, 0]);
    assert_falls_at(late.read(), 2);
    assert_eq!(late.read()?, [0; 9]);
    assert_falls_at(labels(&table, 9), 2);
    Ok(())
}
