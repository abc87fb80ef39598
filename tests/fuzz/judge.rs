//! Holds the checker's verdict on one kernel against runs of it.

use fastrand::Rng;
use laneguard_check::{Finding, Level, Lint};
use laneguard_sim::Report;

use crate::failure::{Failure, Fault, fail};
use crate::guards;
use crate::launch::{Launch, Outcome};
use crate::replay::replay;
use crate::subject::{Subject, Variant};

/// Launches that must show no race, for each variant of a kernel that the checker passes.
const LAUNCHES: usize = 12;

/// Launches that may panic before no more are tried.
const PANICS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The checker was silent, and no launch raced.
    Proved,
    /// Every launch that was drawn broke a precondition or panicked.
    NeverLaunched,
    /// An error, and every witness replayed.
    Rejected,
    /// A warning, and every witness replayed.
    PossibleRace,
    /// A witness needs more memory or time than a test has.
    TooLargeToReplay,
    /// Another lint's finding, without a witness.
    OtherLint,
    /// Only `unproven_access`, and a launch did race.
    UnprovenAndRaces,
    /// Only `unproven_access`, and no launch raced.
    Unproven,
}

pub fn judge(subject: &Subject<'_>, seed: u64) -> Result<Verdict, Failure> {
    let mut rng = Rng::with_seed(seed);
    let mut findings: Vec<&Finding> = Vec::new();
    for variant in &subject.variants {
        if let Some(message) = variant.check.weak_fences.first() {
            return fail(Fault::WeakFence, message.clone());
        }
        for finding in &variant.check.findings {
            match (&finding.witness, finding.lint) {
                (_, Lint::DivergentBarrier) => {
                    return fail(Fault::FalseHang, finding.message.clone());
                }
                (Some(witness), _) => match replay(subject, variant, witness, &mut rng) {
                    // A kernel that always panics has no launch in which to show a race.
                    Err(Failure { fault: Fault::WitnessPanics, .. })
                        if always_panics(subject, variant, &mut rng) =>
                    {
                        return Ok(Verdict::NeverLaunched);
                    }
                    Err(Failure { fault: Fault::HugeWitness, .. }) => {
                        return Ok(Verdict::TooLargeToReplay);
                    }
                    outcome => outcome?,
                },
                (None, Lint::DataRace) => {
                    return fail(Fault::FalseWitness, format!("no witness: {}", finding.message));
                }
                (None, _) => {}
            }
            findings.push(finding);
        }
    }
    let shown = findings.iter().filter(|finding| finding.witness.is_some());
    match shown.map(|finding| finding.level).max() {
        Some(Level::Deny) => Ok(Verdict::Rejected),
        Some(_) => Ok(Verdict::PossibleRace),
        None if findings.iter().any(|f| f.lint != Lint::UnprovenAccess) => Ok(Verdict::OtherLint),
        None => launch(subject, findings.is_empty(), &mut rng),
    }
}

fn always_panics(subject: &Subject<'_>, variant: &Variant, rng: &mut Rng) -> bool {
    let mut launches = (0..LAUNCHES * 8).map(|_| Launch::random(subject, rng));
    launches.all(|launch| launch.run(subject, variant, launch.explore(), None).panicked)
}

fn launch(subject: &Subject<'_>, is_silent: bool, rng: &mut Rng) -> Result<Verdict, Failure> {
    let mut launched = 0;
    for variant in &subject.variants {
        let (mut finished, mut panics) = (0, 0);
        let launches = (0..LAUNCHES * 8).map(|_| Launch::random(subject, rng));
        let is_accepted = |launch: &Launch| {
            subject.preconditions.iter().all(|p| launch.meets(p))
                && launch.has_indices(&subject.narrowed)
        };
        for launch in launches.filter(is_accepted) {
            let outcome = launch.run(subject, variant, launch.explore(), None);
            // The first of each kind is enough, as this builds another shader.
            let earlier = if outcome.panicked { panics } else { finished };
            if earlier == 0 {
                guards::check(subject, variant, &launch, &outcome)?;
            }
            let Outcome { report: Report { race, hang, .. }, panicked, .. } = outcome;
            match (race, hang) {
                (_, Some(hang)) => return fail(Fault::FalseHang, format!("{hang:?}\n{launch:?}")),
                _ if panicked => panics += 1,
                (Some(race), _) if is_silent => {
                    let lines = [race.first, race.second].map(|access| {
                        let line = access.span.location(&variant.wgsl).line_number as usize;
                        let text = variant.wgsl.lines().nth(line - 1).unwrap().trim();
                        (access.thread.workgroup_id, access.thread.local_index, text)
                    });
                    let detail =
                        format!("`{}` {:?}: {lines:?}\n{launch:?}", race.variable, race.path);
                    return fail(Fault::MissedRace, detail);
                }
                (Some(_), _) => return Ok(Verdict::UnprovenAndRaces),
                (None, None) => finished += 1,
            }
            if finished == LAUNCHES || panics == PANICS {
                break;
            }
        }
        launched += finished;
    }
    Ok(match (is_silent, launched) {
        (true, 0) => Verdict::NeverLaunched,
        (true, _) => Verdict::Proved,
        (false, _) => Verdict::Unproven,
    })
}
