use std::thread;

use laneguard::Error;
use laneguard::prelude::*;

use super::{Outcome, add, assert_says, devices, increase, is_child, rerun};

const LOOK_UP_LINE: u32 = line!() + 3;
#[kernel(workgroup_size = 1)]
fn look_up(t: Thread, table: &[u32], index: usize, out: &mut [u32]) {
    out[t.global_index()] = table[index];
}

/// A buffer written by a launch that panics at `index`.
fn spoiled(gpu: &Gpu, index: usize) -> Result<Buffer<u32>, Error> {
    let mut out = gpu.zeroed(1)?;
    look_up(gpu.threads(1), &gpu.upload(&[1, 2])?, index, &mut out)?;
    Ok(out)
}

#[track_caller]
fn assert_panicked_at<T>(result: Result<T, Error>, index: usize) {
    let Err(Error::Panic { kernel: "look_up", location, message, thread: 0, .. }) = &result else {
        panic!("expected a panic, got {:?}", result.err());
    };
    assert_eq!((location.file, location.line), (file!(), LOOK_UP_LINE));
    assert_eq!(*message, format!("index out of bounds: the len is 2 but the index is {index}"));
}

#[test]
fn a_failure_is_reported_once_by_a_read_or_a_wait() -> Outcome {
    for gpu in devices()? {
        let out = spoiled(&gpu, 7)?;
        assert_panicked_at(out.read(), 7);
        assert_eq!(out.read()?, [0]);
        gpu.wait()?;

        let out = spoiled(&gpu, 8)?;
        assert_panicked_at(gpu.wait(), 8);
        gpu.wait()?;
        assert_eq!(out.read()?, [0]);
    }
    Ok(())
}

#[test]
fn a_failure_follows_the_data_and_spares_the_rest() -> Outcome {
    let gpu = Gpu::new()?;
    let (table, mut first) = (gpu.upload(&[1, 2])?, gpu.zeroed::<u32>(1)?);
    let (mut earlier, mut second) = (gpu.zeroed::<u32>(1)?, gpu.zeroed::<u32>(1)?);
    add(gpu.threads(1), 5, &first, &mut earlier)?;
    look_up(gpu.threads(1), &table, 7, &mut first)?;
    assert_eq!((table.read()?, earlier.read()?), (vec![1, 2], vec![5]));

    add(gpu.threads(1), 1, &first, &mut second)?;
    drop(first);
    assert_panicked_at(second.to_buffer()?.read(), 7);
    assert_eq!(second.read()?, [1]);
    gpu.wait()
}

#[test]
fn unrelated_failures_are_each_reported() -> Outcome {
    let gpu = Gpu::new()?;
    let [a, b, _c] = [spoiled(&gpu, 7)?, spoiled(&gpu, 8)?, spoiled(&gpu, 9)?];
    assert_panicked_at(b.read(), 8);
    assert_panicked_at(gpu.wait(), 7);
    assert_panicked_at(gpu.wait(), 9);
    a.read()?;
    gpu.wait()
}

#[test]
fn many_failures_on_one_buffer_are_one_error() -> Outcome {
    let gpu = Gpu::new()?;
    let (table, mut out) = (gpu.upload(&[1, 2])?, gpu.zeroed::<u32>(1)?);
    (5..1500).try_for_each(|index| look_up(gpu.threads(1), &table, index, &mut out))?;
    assert_panicked_at(gpu.wait(), 5);
    gpu.wait()?;
    look_up(gpu.threads(1), &table, 1, &mut out)?;
    assert_eq!(out.read()?, [2]);
    Ok(())
}

#[test]
fn another_thread_neither_gets_nor_swallows_a_reader_s_failure() -> Outcome {
    let gpu = Gpu::new()?;
    let out = spoiled(&gpu, 7)?;
    let bystander = || -> Outcome {
        let mut own = gpu.zeroed::<u32>(1)?;
        increase(gpu.threads(1), 3, &mut own)?;
        assert_eq!(own.read()?, [3]);
        assert_panicked_at(gpu.wait(), 7);
        gpu.wait()
    };
    thread::scope(|scope| scope.spawn(bystander).join().unwrap())?;
    assert_panicked_at(out.read(), 7);
    gpu.wait()
}

#[test]
fn a_failure_goes_with_its_buffer_to_another_thread() -> Outcome {
    let gpu = Gpu::new()?;
    let out = thread::scope(|scope| scope.spawn(|| spoiled(&gpu, 7)).join().unwrap())?;
    assert_panicked_at(out.read(), 7);
    gpu.wait()
}

#[kernel(workgroup_size = 4)]
fn insist(t: Thread, forbidden: usize) {
    assert!(t.global_index() != forbidden, "thread {} is forbidden", forbidden);
}

#[test]
fn a_kernel_that_writes_nothing_fails_the_next_wait() -> Outcome {
    let gpu = Gpu::new()?;
    insist(gpu.threads(8), 6)?;
    assert_says(&gpu.wait().unwrap_err(), &["`insist`", "in thread 6", "thread 6 is forbidden"]);
    insist(gpu.threads(4), 6)?;
    gpu.wait()
}

#[test]
fn a_failure_that_nobody_looks_at_is_printed() -> Outcome {
    if is_child() {
        return spoiled(&Gpu::new()?, 7).map(drop);
    }
    let (_, stderr) = rerun(&[]);
    assert!(
        stderr.contains("nothing read or waited for it: kernel `look_up` panicked"),
        "{stderr}"
    );
    Ok(())
}

#[kernel(workgroup_size = 64)]
fn chatter(t: Thread, round: u32, speakers: usize) {
    if t.global_index() < speakers {
        println!("round {} of chatter", round);
    }
}

#[test]
fn output_comes_in_launch_order_and_each_launch_has_its_own_cap() -> Outcome {
    if is_child() {
        let gpu = Gpu::new()?;
        for (round, speakers) in [(1, 2), (2, 30_000), (3, 1)] {
            chatter(gpu.threads(speakers), round, speakers)?;
        }
        return gpu.wait();
    }
    let (stdout, stderr) = rerun(&[]);
    let rounds: Vec<&str> = stdout.split("round ").skip(1).map(|rest| &rest[..1]).collect();
    // An entry takes two words and one for its number.
    assert!(
        rounds == [vec!["1"; 2], vec!["2"; 65_536 / 3], vec!["3"]].concat(),
        "{}",
        rounds.len()
    );
    assert_eq!(stderr.matches("output of kernel `chatter` was cut short").count(), 1, "{stderr}");
    Ok(())
}
