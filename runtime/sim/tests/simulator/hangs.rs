//! Loops that cannot end are reported, and no others.

use laneguard_sim::{HangCause, Mode};

use crate::{Shader, every_mode, seeds};

fn assert_hangs(cause: HangCause, body: &str) {
    let shader = Shader::new(8, "var<workgroup> go: u32;", body);
    for mode in every_mode() {
        let hang = shader.run(3, mode).report.hang.unwrap_or_else(|| panic!("{mode:?}: {body}"));
        assert_eq!(hang.cause, cause, "{mode:?}: {body}");
        assert!(shader.line(hang.span).ends_with("// here"), "{mode:?}: {body}");
    }
}

#[test]
fn waits_for_what_nobody_writes() {
    for body in [
        "while atomicLoad(&cells[0]) == 0u {} // here",
        "while atomicExchange(&cells[0], 1u) == 1u {} // here",
        "while !atomicCompareExchangeWeak(&cells[0], 5u, 6u).exchanged {} // here",
        "var spins = 0u;
        while atomicOr(&cells[0], 0u) == 0u { spins++; atomicAdd(&cells[1], 1u); } // here
        data[id.x] = spins;",
        "var guard = 0u;
        loop { // here
            if atomicLoad(&cells[0]) != 0u { break; }
            continuing { guard += 1u; break if guard == 0xffffffffu; }
        }",
        "var pause = 1u;
        while atomicLoad(&cells[0]) == 0u { // here
            for (var k = 0u; k < pause + lane; k++) { data[id.x] += 1u; }
            pause = min(pause * 2u, 32u);
        }",
        "var k = 0u;
        while atomicLoad(&cells[k]) == 0u { k = (k + 1u) % 37u; } // here",
        "loop { // here
            if lane == 0u { go = atomicLoad(&cells[0]); }
            if workgroupUniformLoad(&go) != 0u { break; }
        }",
        "if lane < 4u { while atomicLoad(&cells[0]) == 0u {} atomicStore(&cells[1], 1u); } // here
        else { while atomicLoad(&cells[1]) == 0u {} atomicStore(&cells[0], 1u); } // here",
    ] {
        assert_hangs(HangCause::Wait, body);
    }
}

#[test]
fn a_loop_that_repeats_itself() {
    assert_hangs(HangCause::EndlessLoop, "var n = lane;\nwhile n != 1u { n /= 2u; } // here");
}

#[test]
fn a_barrier_that_some_threads_miss() {
    assert_hangs(HangCause::DivergentBarrier, "if lane < 3u { workgroupBarrier(); } // here");
}

#[test]
fn long_loops_end() {
    for body in [
        "for (var k = 0u; k < 20000u; k++) {}",
        "for (var k = 5000u; k > 0u; k--) { if atomicLoad(&cells[0]) != 0u { break; } }",
        "while atomicAdd(&cells[0], 1u) < 9000u {}",
        "while atomicLoad(&cells[0]) < 9000u { atomicAdd(&cells[0], 1u); }",
        "while data[id.x] < 2000u { data[id.x] += 1u; }",
        "var digits: array<u32, 4>; while digits[lane % 4u] < 2000u { digits[lane % 4u] += 1u; }",
        "var slow = 0u; var fast = 0u;
        while slow < 30u { fast = (fast + 1u) % 64u; if fast == 0u { slow++; } }",
        "var k = 0xfffff000u; while k != 0u { k += 1u; }",
        "var k = 0u; while data[k] == 0u && k != 0xffffffffu { k += 1u; if k == 900u { break; } }",
        "for (var a = 0u; a < 40u; a++) { for (var b = 0u; b < 40u; b++) {} }",
    ] {
        let shader = Shader::new(4, "", body);
        for mode in [Mode::Fast, Mode::DetectRaces].into_iter().chain(seeds(4)) {
            assert_eq!(shader.run(2, mode).report.hang, None, "{mode:?}: {body}");
        }
    }
}

/// Whether the shader hangs in `Fast`, in `DetectRaces`, and under some and under all seeds.
fn hangs(size: u32, workgroups: u32, body: &str) -> [bool; 4] {
    let shader = Shader::new(size, "", body);
    let hung: Vec<_> =
        every_mode().map(|m| shader.run(workgroups, m).report.hang.is_some()).collect();
    [hung[0], hung[1], hung[2..].contains(&true), !hung[2..].contains(&false)]
}

#[test]
fn no_workgroup_is_promised_that_another_runs() {
    let after_previous = "while atomicLoad(&cells[0]) != group.x {} atomicAdd(&cells[0], 1u);";
    assert_eq!(hangs(1, 6, after_previous), [false, false, true, false]);
    let for_all = "atomicAdd(&cells[0], 1u); while atomicLoad(&cells[0]) < 6u {}";
    assert_eq!(hangs(1, 6, for_all), [false, true, true, false]);
    let by_ticket = "let ticket = atomicAdd(&cells[1], 1u);
        while atomicLoad(&cells[0]) != ticket {} atomicAdd(&cells[0], 1u);";
    assert_eq!(hangs(1, 40, by_ticket), [false; 4]);
}

#[test]
fn a_lock_hangs_only_threads_in_lockstep() {
    let lock = "while atomicExchange(&cells[0], 1u) == 1u {} atomicStore(&cells[0], 0u);";
    assert_eq!(hangs(16, 2, lock), [false, false, true, false]);
    let take_turns = "for (var k = 0u; k < 20u; k++) {
        while atomicLoad(&cells[0]) != lane {} atomicStore(&cells[0], 1u - lane); }";
    assert_eq!(hangs(2, 1, take_turns), [false, false, true, false]);
}

#[test]
fn cores_wait_for_each_other() {
    let chain =
        "if lane == 0u { while atomicLoad(&cells[0]) != group.x {} atomicAdd(&cells[0], STEP); }";
    for mode in [Mode::Fast, Mode::DetectRaces] {
        let outcome = Shader::new(256, "", &chain.replace("STEP", "1u")).run(4000, mode);
        assert_eq!((outcome.report.hang, outcome.cells[0]), (None, 4000));
        let broken = Shader::new(256, "", &chain.replace("STEP", "u32(group.x != 3500u)"));
        assert!(broken.run(4000, mode).report.hang.unwrap().thread.workgroup_index > 3500);
    }
}
