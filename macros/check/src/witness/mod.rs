//! Looks for a launch in which two threads really make a pair of conflicting accesses.
//!
//! `case` gathers what the two threads must do, and `launch` proposes sizes, which `steer` adjusts
//! until they pass the kernel's assertions. `hunt` then has `replay` work out the threads' indices,
//! with buffers filled by `contents`. Only a collision that `replay` has seen is a witness.

mod case;
mod contents;
mod floats;
mod hunt;
mod launch;
mod loops;
mod passed;
mod replay;
mod steer;

use crate::Witness;
use crate::prover::{Conflict, Prover};
use crate::trace::{Global, Term};
use case::{Case, Role};
use contents::Filling;
use hunt::{Hunt, Outcome};
use launch::{Freedom, Launch, Shape};

/// The lane operations that one entry point may spend on witnesses.
const MAX_WORK: usize = 6_000_000;

/// How widely a race was seen, the strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Extent {
    /// In every large launch tried that passes the assertions.
    Always,
    /// The same, for every filling of the buffers that the indices come from.
    NearlyAnyContents,
    /// In those launches, if the buffers repeat a value.
    RepeatedContents,
    /// At particular sizes.
    SomeSizes,
}

/// What a witness may take of values that it cannot work out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Licence {
    /// A test of a buffer's contents goes either way.
    Contents,
    /// So does a test of an atomic, and an index may come from anywhere. This is for a lint that has
    /// already found the atomics to be misused.
    Atomics,
}

/// A race that was replayed, and how widely.
pub(crate) struct Evidence {
    pub extent: Extent,
    pub witness: Witness,
    /// The sizes that the witness depends on, those in the indices first.
    pub sizes: Vec<(Term, u32)>,
    /// The buffers whose contents the indices come from.
    pub tables: Vec<Global>,
    /// Whether the race shows with no assertion solved and no ticket or subgroup worked out.
    pub is_plain: bool,
}

struct Search<'s, 'a> {
    prover: &'s mut Prover<'a>,
    case: Case,
    work: &'s mut usize,
}

pub(crate) fn find(
    prover: &mut Prover<'_>,
    conflict: &Conflict,
    licence: Licence,
    work: &mut usize,
) -> Option<Evidence> {
    let case = Case::new(prover, conflict, licence, true)?;
    let mut search = Search { prover, case, work };
    let fillings = search.case.fillings();
    let capped = search.case.is_doubtful || search.prover.context.options.size_is_guessed;
    let extent = match search.case.has_tables() {
        _ if capped => Extent::SomeSizes,
        false => Extent::Always,
        true => Extent::NearlyAnyContents,
    };
    let (everywhere, seen) = search.large(fillings);
    if everywhere {
        return seen.map(|found| search.evidence(extent, found));
    }
    if licence == Licence::Atomics && search.case.has_tables() && !capped {
        for filling in search.case.repeating_fillings(&search.prover.trace) {
            if let (true, Some(found)) = search.large(&[filling]) {
                return Some(search.evidence(Extent::RepeatedContents, found));
            }
        }
    }
    let found = search.particular(fillings, seen)?;
    Some(search.evidence(Extent::SomeSizes, found))
}

/// Whether two threads can be at a conflict's accesses at once, on whatever locations.
pub(crate) fn can_coincide(prover: &mut Prover<'_>, conflict: &Conflict, work: &mut usize) -> bool {
    conflict.scenario.as_ref().is_some_and(|scenario| !scenario.skips)
        || Case::new(prover, conflict, Licence::Contents, false)
            .is_some_and(|case| Search { prover, case, work }.large(&[Filling::Zeros]).0)
}

impl Search<'_, '_> {
    /// Whether every large launch races, and the first that was seen to.
    fn large(&mut self, fillings: &[Filling]) -> (bool, Option<(Launch, Witness)>) {
        let (mut seen, mut races_when_aligned) = (None, false);
        for (mut launch, shape) in launch::large(self.prover, &self.case) {
            if !launch.steer(self.prover, &self.case, Freedom::Assertions, self.work) {
                continue;
            }
            let mut outcome = self.hunt(&launch, fillings);
            if matches!(outcome, Outcome::NoRace)
                && launch.steer(self.prover, &self.case, Freedom::Threads, self.work)
            {
                outcome = self.hunt(&launch, fillings);
            }
            match outcome {
                Outcome::Race(witness) => {
                    races_when_aligned |= shape == Shape::Aligned;
                    seen = seen.or(Some((launch, witness)));
                }
                Outcome::Unreached if shape != Shape::OneWide => {}
                Outcome::NoRace | Outcome::Unreached => return (false, seen),
            }
        }
        (races_when_aligned, seen)
    }

    /// A race at any sizes, with small numbers if there is one.
    fn particular(
        &mut self,
        fillings: &[Filling],
        seen: Option<(Launch, Witness)>,
    ) -> Option<(Launch, Witness)> {
        let launches = launch::small(self.prover, &self.case);
        let attempt = |search: &mut Self, mut launch: Launch, freedom| {
            launch.steer(search.prover, &search.case, freedom, search.work).then_some(())?;
            let Outcome::Race(witness) = search.hunt(&launch, fillings) else { return None };
            Some((launch, witness))
        };
        let found =
            launches.iter().find_map(|launch| attempt(self, launch.clone(), Freedom::Assertions));
        let mut starts = launch::starts(self.prover, &self.case).into_iter();
        found.or(seen).or_else(|| starts.find_map(|launch| attempt(self, launch, Freedom::Sizes)))
    }

    /// A race counts only if it shows with the first filling, and with each other that passes the
    /// kernel's checks.
    fn hunt(&mut self, launch: &Launch, fillings: &[Filling]) -> Outcome {
        let mut outcome = Outcome::Unreached;
        for &filling in fillings.iter().rev() {
            outcome = Hunt::new(self.prover, &self.case, (launch, filling), self.work).run();
            if matches!(outcome, Outcome::NoRace) {
                break;
            }
        }
        outcome
    }

    fn evidence(&self, extent: Extent, (launch, witness): (Launch, Witness)) -> Evidence {
        let terms = &self.prover.trace.terms;
        let is_plain = !launch.was_adjusted
            && !witness.by_tickets
            && witness.subgroup_size.is_none()
            && terms.pinned.is_empty();
        // A length that only a guard tests says little, beside the sizes that shape the indices.
        let is_shaped = self.case.sizes.iter().any(|size| size.is_in_index);
        let chosen = self.case.sizes.iter().zip(launch.sizes).filter(|(size, _)| match size.role {
            Role::Room => false,
            Role::Length => size.is_in_index || !is_shaped,
            Role::Extent | Role::Stride => true,
        });
        Evidence {
            extent,
            witness,
            sizes: chosen.map(|(size, value)| (size.term, value)).collect(),
            tables: self.case.tables.clone(),
            is_plain,
        }
    }
}
