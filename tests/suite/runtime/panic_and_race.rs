//! A proof assumes that no thread panics, so a panic outranks the races that come with it.

use laneguard::Error;
use laneguard::prelude::*;

use super::{Outcome, assert_says};

/// All threads race, and only then does the `culprit` panic.
#[kernel(workgroup_size = 4)]
#[laneguard::allow(unproven_access, reason = "it races on purpose")]
fn race_then_panic(t: Thread, culprit: usize, slots: &[u32], out: &mut [u32]) {
    out[slots[t.global_index()] as usize] = 1;
    assert!(t.global_index() != culprit, "too late");
}

/// The counter wraps, so tickets repeat. The thread that sees it wrap runs on to the barrier.
#[kernel(workgroup_size = 4)]
#[laneguard::allow(data_race, unproven_access, reason = "it races on purpose")]
fn wrap_tickets(t: Thread, step: u32, next: &AtomicU32, out: &mut [u32]) {
    let ticket = next.fetch_add(step);
    assert!(ticket.checked_add(step).is_some(), "the counter wrapped");
    out[(ticket >> 30) as usize] = 1;
    t.barrier();
}

fn under_every_schedule(test: impl Fn(&Gpu) -> Outcome) -> Outcome {
    test(&Gpu::simulator())?;
    Gpu::explore(20, test)
}

#[test]
fn a_panic_in_the_last_workgroup_outranks_a_race_in_the_first() -> Outcome {
    under_every_schedule(|gpu| {
        let (slots, mut out) = (gpu.zeroed(40)?, gpu.zeroed(1)?);
        race_then_panic(gpu.threads(40), 39, &slots, &mut out)?;
        let error = gpu.wait().unwrap_err();
        assert_says(&error, &["panicked", "too late", "data race", "`out[0]`"]);
        let Error::Panic { thread: 39, message, race, .. } = error else { panic!("{error}") };
        assert_eq!(message, "too late");
        assert!(matches!(race.as_deref(), Some(Error::Race { variable: "out", .. })));

        race_then_panic(gpu.threads(40), 40, &slots, &mut out)?;
        assert!(matches!(gpu.wait(), Err(Error::Race { .. })));
        Ok(())
    })
}

#[test]
fn a_panic_outranks_the_race_that_follows_from_it() -> Outcome {
    under_every_schedule(|gpu| {
        wrap_tickets(gpu.threads(16), 1 << 30, &mut gpu.zeroed(1)?, &mut gpu.zeroed(4)?)?;
        let error = gpu.wait().unwrap_err();
        assert!(matches!(error, Error::Panic { race: Some(_), .. }), "{error}");
        assert_says(&error, &["the counter wrapped"]);
        Ok(())
    })
}
