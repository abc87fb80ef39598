use std::collections::BTreeSet;
use std::time::Duration;

use laneguard::prelude::*;
use laneguard::{AccessKind, Backend, Error};

use super::{Outcome, assert_says, is_child, numbers, rerun};

const SHIFT_LINE: u32 = line!() + 5;
#[kernel(workgroup_size = 4)]
#[laneguard::allow(possible_race, unproven_access, reason = "the test makes it race")]
fn shift(t: Thread, sources: &[u32], pairs: &mut [[u32; 2]]) {
    let i = t.global_index();
    let value = pairs[sources[i] as usize][1];
    pairs[i][1] = value + 1;
}

#[test]
fn a_race_names_both_lines_both_threads_and_the_element_of_the_view() -> Outcome {
    let gpu = Gpu::simulator();
    let mut pairs = gpu.zeroed::<[u32; 2]>(50)?;
    let mut run = |sources: &[u32]| {
        shift(gpu.threads(8), &gpu.upload(sources)?, &mut pairs.slice_mut(37..)?)?;
        pairs.read()
    };
    let error = run(&[0, 1, 2, 3, 4, 5, 2, 7]).unwrap_err();
    let Error::Race { kernel: "shift", variable: "pairs", index: 2, first, second, .. } = error
    else {
        panic!("{error}");
    };
    let mut sides = [first, second].map(|side| (side.location.line, side.thread, side.kind));
    sides.sort_by_key(|side| side.0);
    assert_eq!(sides, [(SHIFT_LINE, 6, AccessKind::Read), (SHIFT_LINE + 1, 2, AccessKind::Write)]);
    assert_says(&error, &["`pairs[2]`", &format!("thread 6 reads it at {}:{SHIFT_LINE}", file!())]);

    run(&numbers(8))?;
    assert!(matches!(run(&[0, 0, 2, 3, 4, 5, 6, 99]), Err(Error::Panic { .. })));
    gpu.wait()
}

#[test]
fn the_fast_simulator_does_not_look_for_races() -> Outcome {
    let gpu = Gpu::builder().backend(Backend::Cpu).build()?;
    shift(gpu.threads(4), &gpu.upload(&[0; 4])?, &mut gpu.zeroed(4)?)?;
    gpu.wait()
}

#[kernel(workgroup_size = 4)]
#[laneguard::allow(unproven_access, reason = "the test makes it race")]
fn scatter_shared(t: Thread, slots: &[u32], out: &mut [u32]) {
    #[shared]
    let mut tile: [u32; 4];
    tile[slots[t.local_index()] as usize] = t.local_index() as u32;
    t.barrier();
    out[t.global_index()] = tile[t.local_index()];
}

#[test]
fn a_race_in_shared_memory_names_the_variable() -> Outcome {
    let gpu = Gpu::simulator();
    scatter_shared(gpu.threads(4), &gpu.upload(&[0, 3, 2, 3])?, &mut gpu.zeroed(4)?)?;
    let error = gpu.wait().unwrap_err();
    assert!(matches!(error, Error::Race { variable: "tile", index: 3, .. }), "{error}");
    Ok(())
}

const WAIT_LINE: u32 = line!() + 4;
#[kernel(workgroup_size = 2)]
#[laneguard::allow(spin_wait, reason = "the test makes it hang")]
fn await_flag(_t: Thread, flag: &AtomicU32) {
    while flag.load() == 0 {}
}

#[test]
fn a_hang_names_its_line() -> Outcome {
    let gpu = Gpu::simulator();
    let mut flag = gpu.zeroed::<u32>(1)?;
    await_flag(gpu.threads(2), &mut flag)?;
    let error = gpu.wait().unwrap_err();
    assert!(matches!(error, Error::Hang { location, .. } if location.line == WAIT_LINE), "{error}");
    flag.write(&[1])?;
    await_flag(gpu.threads(2), &mut flag)?;
    gpu.wait()
}

#[test]
fn a_launch_has_run_when_it_returns_so_a_wait_never_times_out() -> Outcome {
    let gpu = Gpu::simulator();
    await_flag(gpu.threads(2), &mut gpu.upload(&[0])?)?;
    assert!(matches!(gpu.wait_timeout(Duration::ZERO), Err(Error::Hang { .. })));
    await_flag(gpu.threads(2), &mut gpu.upload(&[1])?)?;
    assert_eq!(gpu.wait_timeout(Duration::ZERO), Ok(()));
    Ok(())
}

#[kernel(workgroup_size = 4)]
fn queue_up(t: Thread, next: &AtomicU32, tickets: &mut [u32]) {
    tickets[t.global_index()] = next.fetch_add(1);
}

fn tickets(gpu: &Gpu) -> Result<Vec<u32>, Error> {
    let mut tickets = gpu.zeroed(16)?;
    queue_up(gpu.threads(16), &mut gpu.zeroed(1)?, &mut tickets)?;
    tickets.read()
}

#[test]
fn seeds_vary_the_schedule_and_each_repeats_itself() -> Outcome {
    let orders = |seed| tickets(&Gpu::builder().backend(Backend::Simulator).seed(seed).build()?);
    let all: Vec<_> = (0..20).map(orders).collect::<Result<_, _>>()?;
    assert_eq!(all, (0..20).map(orders).collect::<Result<Vec<_>, _>>()?);
    assert!(all.iter().collect::<BTreeSet<_>>().len() > 5);
    Ok(())
}

#[test]
fn exploring_prints_the_seed_that_replays_a_failure() {
    if is_child() {
        let wrongly_assumes_an_order = |gpu: &Gpu| {
            let tickets = tickets(gpu)?;
            println!("tried {:?}: {tickets:?}", gpu.seed());
            assert!(tickets[15] > 3);
            Ok(())
        };
        assert!(std::panic::catch_unwind(|| Gpu::explore(500, wrongly_assumes_an_order)).is_err());
        return;
    }
    let tries = |stdout: &str| -> Vec<String> {
        stdout.lines().filter_map(|line| Some(line.split_once("tried ")?.1.to_owned())).collect()
    };
    let (stdout, stderr) = rerun(&[]);
    let seed = stderr.split_once("LANEGUARD_SEED=").unwrap().1.lines().next().unwrap();
    let failing = tries(&stdout).pop().unwrap();
    assert!(failing.starts_with(&format!("Some({seed})")), "{failing}");
    assert_eq!(tries(&rerun(&[("LANEGUARD_SEED", seed)]).0), [failing]);
}

#[test]
fn exploring_reports_a_failure_that_the_test_did_not_read() {
    let racy = |gpu: &Gpu| shift(gpu.threads(4), &gpu.upload(&[0; 4])?, &mut gpu.zeroed(4)?);
    assert!(matches!(Gpu::explore(3, racy), Err(Error::Race { .. })));
}

const COSTLY_LINE: u32 = line!() + 6;
#[kernel(workgroup_size = 32)]
fn costly(t: Thread, input: &[u32], total: &AtomicU32) {
    #[shared]
    let mut tile: [u32; 1024];
    let i = t.local_index();
    let value = input[i * 8];
    tile[i * 32] = value;
    t.barrier();
    let own = tile[i];
    total.fetch_max(own);
}

#[test]
fn the_cost_report_blames_the_right_lines() -> Outcome {
    let gpu = Gpu::builder()
        .backend(Backend::Simulator)
        .without(laneguard::Feature::Subgroups)
        .build()?;
    let (input, mut total) = (gpu.upload(&numbers(256))?, gpu.zeroed::<u32>(1)?);
    let report = gpu.cost_report(|| costly(gpu.threads(32), &input, &mut total))?;
    let costs: Vec<_> = (report.lines().iter())
        .map(|line| {
            let costs = [line.uncoalesced_sectors, line.bank_conflicts, line.contended_atomics];
            (line.location.line - COSTLY_LINE, line.variable, costs)
        })
        .collect();
    let expected = [
        (0, "input", [28, 0, 0]),
        (1, "tile", [0, 31, 0]),
        (3, "tile", [0; 3]),
        (4, "total", [0, 0, 31]),
    ];
    assert_eq!(costs, expected, "{report}");
    assert!(report.to_string().contains(&format!("{}:{COSTLY_LINE} `input`", file!())));
    Ok(())
}

#[kernel(workgroup_size = 32)]
fn best_of_workgroup(t: Thread, input: &[u32], best: &mut [u32]) {
    let (before, _) = t.exclusive_sum(input[t.global_index()]);
    best[t.global_index()] = t.argmax(before, t.local_index() as u32).1;
}

#[test]
fn the_cost_report_names_only_the_kernels_own_variables() -> Outcome {
    let with_subgroups = Gpu::builder().backend(Backend::Simulator);
    for builder in [with_subgroups.clone(), with_subgroups.without(laneguard::Feature::Subgroups)] {
        let gpu = builder.build()?;
        let (input, mut best) = (gpu.upload(&numbers(32))?, gpu.zeroed(32)?);
        let report = gpu.cost_report(|| best_of_workgroup(gpu.threads(32), &input, &mut best))?;
        let names: Vec<_> = report.lines().iter().map(|line| line.variable).collect();
        assert_eq!(names, ["input", "best"], "{report}");
    }
    Ok(())
}
