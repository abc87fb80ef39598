//! Looks for a launch in which two threads really make a pair of conflicting accesses.
//!
//! A race counts only if it shows at several unrelated large sizes. One that needs particular sizes
//! or indices from memory may be ruled out by the way the kernel is called.

mod contents;
mod hunt;
mod replay;

use crate::Witness;
use crate::prover::{Conflict, Prover, Scenario};
use crate::trace::{Access, Term};
use hunt::{Hunt, Outcome};
use replay::{Launch, Replay};

pub(crate) fn find(
    prover: &mut Prover<'_>,
    conflict: &Conflict,
    work: &mut usize,
) -> Option<Witness> {
    let scenario = conflict.scenario.as_ref().filter(|scenario| scenario.complete)?;
    let mut accesses = conflict.accesses.map(|id| prover.trace.accesses[id].clone());
    let decided = contents::fix_offsets(&mut prover.trace, &mut accesses, scenario)?;
    let mut witness = search(prover, conflict, &accesses, scenario, work)?;
    witness.index.truncate(decided);
    Some(witness)
}

/// Whether two threads can be at a conflict's accesses at once, on whatever locations.
pub(crate) fn can_coincide(prover: &mut Prover<'_>, conflict: &Conflict, work: &mut usize) -> bool {
    let accesses = conflict
        .accesses
        .map(|id| Access { index: Vec::new(), ..prover.trace.accesses[id].clone() });
    conflict.scenario.as_ref().is_some_and(|scenario| {
        !scenario.skips
            || scenario.complete && search(prover, conflict, &accesses, scenario, work).is_some()
    })
}

fn search(
    prover: &mut Prover<'_>,
    conflict: &Conflict,
    accesses: &[Access; 2],
    scenario: &Scenario,
    work: &mut usize,
) -> Option<Witness> {
    let (large, small) = launches(prover);
    // With no `fixed` arguments, a test of a mode goes either way, and the modes met are returned.
    let mut hunt = |launch, fixed: Option<Vec<(Term, u32)>>| {
        let mut replay = Replay::new(prover, launch, work);
        match fixed {
            Some(fixed) => replay.sizes = fixed,
            None => replay.modes = Some(Vec::new()),
        }
        let mut hunt = Hunt::new(replay, conflict.accesses, accesses, scenario);
        (hunt.run(), hunt.replay.modes.unwrap_or_default())
    };
    // A witness must name the modes that it needs: none, one, or all that were tested for.
    let mut attempt = |launch| match hunt(launch, None) {
        (Outcome::Race(_), modes) if !modes.is_empty() => {
            let mut all = modes.clone();
            all.sort_by_key(|mode| mode.0.0);
            all.dedup_by_key(|mode| mode.0);
            let each = modes.iter().map(|mode| vec![*mode]);
            let choices = [Vec::new()].into_iter().chain(each).chain([all]);
            let mut outcomes = choices.map(|fixed| hunt(launch, Some(fixed)).0);
            outcomes.find(|outcome| matches!(outcome, Outcome::Race(_))).unwrap_or(Outcome::NoRace)
        }
        (outcome, _) => outcome,
    };
    let mut found = None;
    for launch in large {
        match attempt(launch) {
            Outcome::Race(witness) => found = found.or(Some(witness)),
            Outcome::NoRace => return None,
            Outcome::Rejected => {}
        }
    }
    found.or_else(|| {
        small.into_iter().find_map(|launch| {
            if let Outcome::Race(found) = attempt(launch) { Some(found) } else { None }
        })
    })
}

/// Launches that must all race, and others for a kernel whose assertions reject those.
fn launches(prover: &Prover<'_>) -> ([Launch; 3], [Launch; 3]) {
    let (size, single) = (prover.context.size, prover.context.options.single_workgroup);
    let lanes = prover.trace.terms.lanes();
    let flat = single[1] && single[2];
    let unit = if flat { lanes.max(16) } else { size[0].max(size[1]).max(8) };
    let launch = |argument, spread, length: u32| {
        let extent: u32 = if flat { length } else { argument };
        let workgroups = [0, 1, 2].map(|axis| {
            if single[axis] { 1 } else { extent.div_ceil(if flat { lanes } else { size[axis] }) }
        });
        Launch { argument, spread, length, workgroups }
    };
    let long = 64 * unit * if flat { 1 } else { unit };
    (
        [
            launch(4 * unit, 0, long),
            launch(3 * unit + 1, 2, long + 3),
            launch(4 * unit - 1, -2, long - 5),
        ],
        [launch(4 * unit, 0, 4 * unit), launch(unit, 0, unit), launch(2, 0, long)],
    )
}
