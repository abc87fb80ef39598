//! The prover against the simulator: no kernel that the checker passes in silence may race, and
//! every `data_race` witness must replay.
//!
//! `LANEGUARD_FUZZ_SEEDS=0..100000` chooses the kernels, and `--nocapture` shows the counts.

mod generate;
mod idioms;
mod judge;
mod kernel;

use std::collections::BTreeMap;
use std::ops::Range;

use laneguard_check::{Options, Report};
use laneguard_sim::Mode;

use self::generate::generate;
use self::judge::{Checker, Failure, Fault, Launch, Verdict, judge};
use self::kernel::{Kernel, Node};

const QUICK_BATCH: Range<u64> = 0..400;

/// How many failures of each kind are shrunk and shown.
const SHOWN: usize = 8;

fn check(_source: &str, module: &naga::Module, options: &Options<'_>) -> Report {
    laneguard_check::check(module, &module.entry_points[0], options)
}

fn chosen_seeds() -> Range<u64> {
    let Ok(text) = std::env::var("LANEGUARD_FUZZ_SEEDS") else { return QUICK_BATCH };
    let range = text.split_once("..").and_then(|(a, b)| Some(a.parse().ok()?..b.parse().ok()?));
    range.expect("LANEGUARD_FUZZ_SEEDS must be a range such as 0..100000")
}

fn shrink(mut kernel: Kernel, mut failure: Failure, seed: u64) -> String {
    loop {
        let smaller = kernel.simpler().find_map(|simpler| {
            let again = judge(&simpler, seed, &check).err()?;
            (again.fault == failure.fault).then_some((simpler, again))
        });
        let Some(smaller) = smaller else {
            return format!("seed {seed}: {:?}: {}\n{kernel}", failure.fault, failure.detail);
        };
        (kernel, failure) = smaller;
    }
}

#[test]
fn the_checker_agrees_with_the_simulator() {
    let mut verdicts = BTreeMap::<Verdict, u64>::new();
    let mut faults = BTreeMap::<Fault, usize>::new();
    let seeds = chosen_seeds();
    for seed in seeds.clone() {
        let kernel = generate(seed);
        match judge(&kernel, seed, &check) {
            Ok(verdict) => *verdicts.entry(verdict).or_default() += 1,
            Err(failure) => {
                let count = faults.entry(failure.fault).or_default();
                *count += 1;
                if *count <= SHOWN {
                    println!("{}", shrink(kernel, failure, seed));
                }
            }
        }
    }
    println!("seeds {seeds:?}: {verdicts:?}");
    assert!(faults.is_empty(), "{faults:?}");
    // A checker that proved nothing, or rejected nothing, would pass the rest.
    if seeds == QUICK_BATCH {
        for verdict in [Verdict::Proved, Verdict::Rejected] {
            assert!(verdicts.get(&verdict) > Some(&(seeds.end / 6)), "too few are {verdict:?}");
        }
    }
}

fn verdict(line: &str) -> Verdict {
    let body = vec![Node::Line(line.into())];
    let kernel = Kernel { size: [8, 1], single_workgroup: [false, true, true], body };
    judge(&kernel, 0, &check).unwrap_or_else(|failure| panic!("{line}: {}", failure.detail))
}

#[test]
fn witnesses_name_a_launch_that_can_happen() {
    assert_eq!(verdict("if args.shift == 2u { tile[0] = 1u; }"), Verdict::Rejected);
    assert_eq!(verdict("if args.n == 2u && args.width == 3u { tile[0] = 1u; }"), Verdict::Rejected);
    let election = "atomicAdd(&counters[8u + lane % 8u], 1u);
        if (atomicOr(&counters[0], 1u) & 1u) == 0u { a[0] = 1u; }";
    assert_ne!(verdict(election), Verdict::Rejected);
    assert_ne!(verdict("a[(me << 31u) - 2u] = 1u;"), Verdict::Rejected);
}

#[test]
fn witnesses_ask_only_for_contents_that_memory_can_hold() {
    for impossible in [
        "if slot > 2u { a[0] = 1u; }",
        "if atomicAdd(&tallies[0], 1u) > 8u { a[0] = 1u; }",
        "if atomicExchange(&counters[0], 1u) > 5u { a[0] = 1u; }",
        "if group == 0u && input[lane] > 3u && input[me] < 2u { a[0] = 1u; }",
    ] {
        assert_ne!(verdict(impossible), Verdict::Rejected, "{impossible}");
    }
    for possible in [
        "if atomicAdd(&tallies[0], 1u) > 3u { tile[0] = 1u; }",
        "if input[me % 256u] == args.n { tile[0] = 1u; }",
        "tile[input[0] | 7u] = 1u;",
        "atomicAdd(&counters[0], 1u);
        if lane == 0u { slot = atomicAdd(&counters[0], 8u); }
        a[workgroupUniformLoad(&slot) + lane / 2u] = 1u;",
    ] {
        assert_eq!(verdict(possible), Verdict::Rejected, "{possible}");
    }
}

/// Whether the quick batch fails with this checker. Only kernels that contain `text` can tell.
fn is_caught(fault: Fault, text: &str, checker: Checker<'_>) -> bool {
    let kernels = QUICK_BATCH.map(|seed| (seed, generate(seed)));
    let mut kernels = kernels.filter(|(_, kernel)| kernel.to_string().contains(text));
    kernels.any(|(seed, kernel)| judge(&kernel, seed, checker).is_err_and(|f| f.fault == fault))
}

/// A checker that reads one thing as another has one wrong rule.
#[test]
fn a_checker_with_a_wrong_rule_is_caught() {
    for (fault, from, to) in [
        (Fault::MissedRace, "workgroupBarrier();", "workgroupBarrier(); storageBarrier();"),
        (Fault::MissedRace, " <= ", " < "),
        (Fault::MissedRace, "atomicMax", "atomicAdd"),
        (Fault::FalseWitness, "storageBarrier();", ""),
    ] {
        let misread: Checker<'_> =
            &|source, _, options| check(source, &crate::parse(&source.replace(from, to)), options);
        assert!(is_caught(fault, from, misread), "reading `{from}` as `{to}` went unnoticed");
    }
}

#[test]
fn a_checker_that_forgets_wrapping_is_caught() {
    assert!(is_caught(Fault::MissedRace, "args.width", &|source, module, options| {
        let mut report = check(source, module, options);
        report.preconditions.clear();
        report
    }));
}

/// Without atomics' results, a kernel either races under every schedule or has one outcome.
#[test]
fn the_simulator_agrees_with_itself() {
    for seed in chosen_seeds() {
        let kernel = generate(seed);
        let source = kernel.to_string();
        if source.contains("= atomic") || source.contains("if atomic") || source.contains("(atomic")
        {
            continue;
        }
        let shader = crate::Shader::whole(source);
        let launch = Launch::random(&kernel, &mut fastrand::Rng::with_seed(seed));
        let outcome = |mode| {
            let (report, buffers) = launch.run(&shader.program, mode, None);
            report.race.is_none().then_some(buffers)
        };
        let first = outcome(Mode::DetectRaces);
        assert!(crate::seeds(4).all(|mode| outcome(mode) == first), "seed {seed}:\n{kernel}");
    }
}
