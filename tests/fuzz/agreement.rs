//! No kernel that the checker passes in silence may race, and every witness must replay.

use std::collections::BTreeMap;
use std::ops::Range;

use laneguard_check::Dialect;
use laneguard_sim::Mode;

use crate::batch;
use crate::failure::{Failure, Fault};
use crate::generate::generate;
use crate::judge::{Verdict, judge};
use crate::kernel::Kernel;
use crate::launch::Launch;
use crate::print::{excerpt, print};
use crate::subject::Subject;

const QUICK_BATCH: Range<u64> = 0..200;

/// A flaw must show within these. The search ends at the first kernel that shows it.
const FLAW_BATCH: Range<u64> = 0..3000;

/// How many failures of each kind are shrunk and shown, in each dialect.
const SHOWN: usize = 4;

const DIALECTS: [Dialect; 2] = [Dialect::Wgsl, Dialect::Rust];

/// `None` if the kernel cannot be written in the dialect.
fn trial(kernel: &Kernel, dialect: Dialect, seed: u64) -> Option<Result<Verdict, Failure>> {
    let source = print(kernel, dialect)?;
    Some(Subject::new(kernel, dialect, &source, &source).and_then(|subject| judge(&subject, seed)))
}

fn shrunk(seed: u64, dialect: Dialect, failure: &Failure) -> String {
    let fails =
        |kernel: &Kernel| trial(kernel, dialect, seed)?.err().filter(|f| f.fault == failure.fault);
    let (kernel, Failure { fault, detail }) = generate(seed).shrink(failure.clone(), fails);
    format!("seed {seed}: {fault:?}: {detail}\n{}", excerpt(&kernel, dialect))
}

#[test]
fn the_checker_agrees_with_the_simulator() {
    let (seeds, mut failures) = (batch::seeds(QUICK_BATCH), 0);
    for dialect in DIALECTS {
        let outcomes = batch::map(seeds.clone(), |seed| trial(&generate(seed), dialect, seed));
        let mut verdicts = BTreeMap::<Verdict, u64>::new();
        let mut faults = BTreeMap::<Fault, Vec<u64>>::new();
        let mut shown = Vec::new();
        for (seed, outcome) in seeds.clone().zip(outcomes) {
            match outcome {
                None => {}
                Some(Ok(verdict)) => *verdicts.entry(verdict).or_default() += 1,
                Some(Err(failure)) => {
                    let alike = faults.entry(failure.fault).or_default();
                    shown.extend((alike.len() < SHOWN).then_some((seed, failure)));
                    alike.push(seed);
                    failures += 1;
                }
            }
        }
        let shown = batch::map(shown.iter(), |(seed, failure)| shrunk(*seed, dialect, failure));
        shown.iter().for_each(|text| println!("{text}"));
        println!("{dialect:?}, seeds {seeds:?}: {verdicts:?}");
        for (fault, seeds) in faults {
            println!(
                "{dialect:?}, {} {fault:?}, from seeds {:?}",
                seeds.len(),
                &seeds[..seeds.len().min(40)]
            );
        }
        // A checker that proved nothing, or rejected nothing, would pass the rest.
        if seeds == QUICK_BATCH {
            for verdict in [Verdict::Proved, Verdict::Rejected] {
                assert!(
                    verdicts.get(&verdict) > Some(&(seeds.end / 12)),
                    "too few are {verdict:?}"
                );
            }
        }
    }
    assert_eq!(failures, 0, "see the kernels above");
}

fn verdict(text: &str) -> Verdict {
    let outcome = trial(&Kernel::of(text), Dialect::Wgsl, 0).unwrap();
    outcome.unwrap_or_else(|failure| panic!("{text}: {}", failure.detail))
}

#[test]
fn witnesses_name_a_launch_that_can_happen() {
    assert_eq!(verdict("if shift == 2 { tile[0] = 1; }"), Verdict::Rejected);
    assert_eq!(verdict("if n == 2 && width == 3 { tile[0] = 1; }"), Verdict::Rejected);
    let election = "atomic_add(counters[8 + lane % 8], 1);
        if atomic_or(counters[0], 1) & 1 == 0 { a[0] = 1; }";
    assert_ne!(verdict(election), Verdict::Rejected);
    assert_ne!(verdict("a[(me << 31) - 2] = 1;"), Verdict::Rejected);
}

#[test]
fn witnesses_ask_only_for_contents_that_memory_can_hold() {
    for impossible in [
        "if slot > 2 { a[0] = 1; }",
        "if atomic_add(tallies[0], 1) > 8 { a[0] = 1; }",
        "if atomic_swap(counters[0], 1) > 5 { a[0] = 1; }",
        "if group == 0 && input[lane] > 3 && input[me] < 2 { a[0] = 1; }",
    ] {
        assert_ne!(verdict(impossible), Verdict::Rejected, "{impossible}");
    }
    for possible in [
        "if atomic_add(tallies[0], 1) > 3 { tile[0] = 1; }",
        "if input[me % 256] == n { tile[0] = 1; }",
        "tile[input[0] | 7] = 1;",
        "atomic_add(counters[0], 1);
        if lane == 0 { slot = atomic_add(counters[0], 8); }
        a[uniform_slot() + lane / 2] = 1;",
    ] {
        assert_eq!(verdict(possible), Verdict::Rejected, "{possible}");
    }
}

/// Whether some kernel fails only because the checker reads `from` as `to`, and `spoil` has changed
/// its report.
fn is_caught(
    dialect: Dialect,
    fault: Fault,
    [from, to]: [&str; 2],
    spoil: fn(&mut Subject<'_>),
) -> bool {
    FLAW_BATCH.into_iter().any(|seed| {
        let kernel = generate(seed);
        let source = print(&kernel, dialect).filter(|source| source.contains(from));
        let flawed = source.map(|source| {
            let mut subject = Subject::new(&kernel, dialect, &source, &source.replace(from, to))?;
            spoil(&mut subject);
            judge(&subject, seed)
        });
        flawed.is_some_and(|outcome| outcome.is_err_and(|failure| failure.fault == fault))
            && trial(&kernel, dialect, seed).unwrap().is_ok()
    })
}

/// A checker that reads one thing as another has one wrong rule.
#[test]
fn a_checker_with_a_wrong_rule_is_caught() {
    use {Dialect::*, Fault::*};
    let flaws = [
        (Wgsl, MissedRace, ["workgroupBarrier();", "workgroupBarrier(); storageBarrier();"]),
        (Wgsl, MissedRace, [" <= ", " < "]),
        (Wgsl, MissedRace, ["atomicMax", "atomicAdd"]),
        (Wgsl, FalseWitness, ["storageBarrier();", ""]),
        (Rust, MissedRace, ["t.shared_barrier();", "t.barrier();"]),
        (Rust, MissedRace, ["..=", ".."]),
        (Rust, MissedRace, ["others.range", "offsets.range"]),
        (Rust, MissedRace, ["#[sorted] starts", "#[distinct] starts"]),
        (Rust, MissedRace, ["(except = 5)", ""]),
        (Rust, FalseWitness, ["t.barrier();", ""]),
    ];
    batch::map(flaws.into_iter(), |(dialect, fault, misreading)| {
        assert!(is_caught(dialect, fault, misreading, |_| {}), "{misreading:?} went unnoticed");
    });
}

#[test]
fn a_checker_that_forgets_wrapping_is_caught() {
    for (dialect, text) in [(Dialect::Wgsl, "* width"), (Dialect::Rust, "(me * width) + 1;")] {
        let forget = |subject: &mut Subject<'_>| subject.preconditions.clear();
        assert!(is_caught(dialect, Fault::MissedRace, [text; 2], forget), "{dialect:?}");
    }
}

/// The runtime accepts any alternative, so a wrong one must show though the first is right.
#[test]
fn a_precondition_with_a_wrong_alternative_is_caught() {
    let loosen = |subject: &mut Subject<'_>| {
        subject.preconditions.iter_mut().for_each(|alternatives| alternatives.push(Vec::new()));
    };
    assert!(is_caught(Dialect::Wgsl, Fault::MissedRace, ["* width"; 2], loosen));
}

/// Without atomics' results, a kernel either races under every schedule or has one outcome.
#[test]
fn the_simulator_agrees_with_itself() {
    batch::map(batch::seeds(QUICK_BATCH), |seed| {
        let kernel = generate(seed);
        let is_open = |source: &String| {
            ["= atomic", "if atomic", "(atomic", "Shuffle"].iter().any(|text| source.contains(text))
        };
        let Some(source) = print(&kernel, Dialect::Wgsl).filter(|s| !is_open(s)) else { return };
        // The other test reports a kernel that is not valid.
        let Ok(subject) = Subject::new(&kernel, Dialect::Wgsl, &source, &source) else { return };
        let launch = Launch::random(&subject, &mut fastrand::Rng::with_seed(seed));
        let outcome = |mode| {
            let outcome = launch.run(&subject, &subject.variants[0], mode, None);
            outcome.report.race.is_none().then_some(outcome.buffers)
        };
        let first = outcome(Mode::DetectRaces);
        assert!(
            (0..4).all(|seed| outcome(Mode::Explore { seed }) == first),
            "seed {seed}:\n{source}"
        );
    });
}

/// A replay fails if its launch is refused, or if a thread panics before it gets to the race.
#[test]
fn witnesses_pass_the_checks_of_rust() {
    let checked_later_in_the_loop = "for (var i = 0; i < n; i += 9) {
            if i > 5 { a[me + i] = 1; } else { sum += b[me << 31]; }
        }";
    let words_of_one_table = "let first = range(offsets, 0);
        for (var i = start(first) + lane; i < end(first); i += 8) { sum += 1; }
        let second = later_range(offsets, 0);
        for (var j = start(second) + lane; j < end(second); j += 8) { b[j / 2] += 1; }";
    for text in [checked_later_in_the_loop, words_of_one_table] {
        let outcome = trial(&Kernel::of(text), Dialect::Rust, 0).unwrap();
        let verdict = outcome.unwrap_or_else(|failure| panic!("{text}: {}", failure.detail));
        assert!(matches!(verdict, Verdict::PossibleRace | Verdict::Rejected), "{text}");
    }
}
