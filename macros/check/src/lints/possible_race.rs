//! Two threads race at particular sizes, or for nearly any contents of a buffer. See
//! `lints/possible_race.md`.

use super::{Kernel, data_race, remedy};
use crate::names::coordinates;
use crate::prover::Conflict;
use crate::trace::Space;
use crate::witness::{Evidence, Extent};
use crate::{Dialect, Finding, Lint};

/// The most sizes that a message gives.
const MAX_NAMED: usize = 6;

/// When the race was seen, such as ``with `width` = 9``.
pub(super) fn circumstances(kernel: &Kernel<'_, '_>, evidence: &Evidence) -> String {
    let (context, trace) = (kernel.context, kernel.trace());
    let sizes = evidence.sizes.iter().take(MAX_NAMED);
    let mut parts: Vec<String> =
        sizes.map(|&(size, value)| format!("`{}` = {value}", context.name(trace, size))).collect();
    if evidence.extent == Extent::NearlyAnyContents {
        let mut tables: Vec<String> = evidence
            .tables
            .iter()
            .map(|&table| format!("`{}`", context.global_name(table)))
            .collect();
        tables.dedup();
        return format!(
            "for nearly any contents of {}",
            if tables.is_empty() { "memory".to_owned() } else { listed(tables) }
        );
    }
    let (witness, used) =
        (&evidence.witness, context.options.single_workgroup.map(|single| !single));
    let [first, second] = witness.threads.map(|thread| thread.workgroup);
    let varies = first[1..] != [0; 2] || second[1..] != [0; 2] || first != second && used[1];
    if parts.is_empty() && context.options.size_is_guessed {
        parts.push(format!(
            "a workgroup of {} threads",
            coordinates(context.size, context.size.map(|size| size > 1))
        ));
    } else if parts.is_empty() || varies && context.options.grid_is_inferred {
        parts.push(format!("{} workgroups", coordinates(witness.workgroups, used)));
    }
    format!("with {}", listed(parts))
}

fn listed(mut parts: Vec<String>) -> String {
    let last = parts.pop().unwrap_or_default();
    if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) }
}

pub(super) fn finding(
    kernel: &mut Kernel<'_, '_>,
    conflict: &Conflict,
    evidence: Evidence,
) -> Finding {
    let when = circumstances(kernel, &evidence);
    let remedy = remedy::find(kernel, conflict.accesses);
    let (context, space) = (kernel.context, kernel.access(conflict.accesses[0]).space);
    let race = data_race::finding(kernel, conflict, evidence.witness);
    let (terms, [here, other]) = (&kernel.trace().terms, data_race::ordered(kernel, conflict));
    let Some(witness) = &race.witness else { return race };
    let [me, rival] = witness.threads.map(|mut thread| {
        thread.workgroup = if space == Space::Shared { [0; 3] } else { thread.workgroup };
        context.global_id(terms, thread)
    });
    let place = data_race::place(kernel, [here, other], witness);
    let what = match here.action.writes() {
        true => format!("threads {rival} and {me} both write `{place}`"),
        false => format!("thread {me} reads `{place}` while thread {rival} writes it"),
    };
    let help = match (remedy, evidence.extent) {
        (Some(remedy), _) => remedy,
        (None, extent)
            if extent == Extent::NearlyAnyContents || context.options.dialect == Dialect::Wgsl =>
        {
            race.help
        }
        (None, _) => format!(
            "if the host never launches it so, say what holds with `assert!`; otherwise {}",
            race.help
        ),
    };
    let label = if here.action.writes() {
        format!("thread {me} writes it here")
    } else {
        format!("thread {me} reads it here")
    };
    let mut finding = Finding::new(Lint::PossibleRace, here.span, format!("{when}, {what}"), label)
        .with(other.span, format!("thread {rival} writes it here"));
    (finding.notes, finding.witness) = (race.notes, race.witness);
    finding.help(help)
}
