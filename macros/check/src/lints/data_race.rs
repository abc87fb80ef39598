//! Two threads access one plain location, one writing, with no barrier between. See
//! `lints/data_race.md`.

use super::Kernel;
use crate::prover::{Conflict, Scenario};
use crate::trace::{Access, Path, Scope};
use crate::{Finding, Lint, Witness};

/// A message stands at the read, if there is one, and otherwise at the later write.
pub(super) fn ordered<'k>(kernel: &'k Kernel<'_, '_>, conflict: &Conflict) -> [&'k Access; 2] {
    let [first, second] = conflict.accesses.map(|id| kernel.access(id));
    if first.action.writes() { [second, first] } else { [first, second] }
}

pub(super) fn place(
    kernel: &Kernel<'_, '_>,
    [here, other]: [&Access; 2],
    witness: &Witness,
) -> String {
    let index =
        (0..here.index.len().min(other.index.len())).map(|at| witness.index.get(at).copied());
    kernel.context.location(here, index)
}

pub(super) fn finding(
    kernel: &mut Kernel<'_, '_>,
    conflict: &Conflict,
    mut witness: Witness,
) -> Finding {
    let among_workgroups = witness.threads[0].workgroup != witness.threads[1].workgroup
        || kernel.prover.may_meet_across_workgroups(conflict.accesses);
    let (context, terms) = (kernel.context, &kernel.trace().terms);
    let [here, other] = ordered(kernel, conflict);
    if kernel.access(conflict.accesses[0]).action.writes() {
        witness.threads.reverse();
    }
    let across = witness.threads[0].workgroup != witness.threads[1].workgroup;
    let [me, rival] = witness.threads.map(|thread| context.thread_name(terms, thread, across));
    let place = place(kernel, [here, other], &witness);
    let verb = if here.action.writes() { "write" } else { "read" };
    let (message, label) = match here.site == other.site {
        true => (
            format!("{rival} and {me} may both write `{place}` here"),
            "both threads write here".to_owned(),
        ),
        false => (
            format!("{me} may {verb} `{place}` here while {rival} writes it"),
            format!("{me} {verb}s it here"),
        ),
    };
    let mut finding = Finding::new(Lint::DataRace, here.span, message, label)
        .with(other.span, format!("{rival} writes it here"));
    finding = finding.note(match here.action.writes() {
        true => "nothing orders the two writes, so either may win; plain writes race even when their values agree",
        false => "nothing orders the two, so the read may see the old value or the new one",
    });
    let scenario = conflict.scenario.as_ref();
    if scenario.is_some_and(|scenario| scenario.lag.is_some()) {
        finding = finding.note(
            "one thread has started the loop's next iteration while the other finishes this one",
        );
    }
    let help = help(kernel, [here, other], scenario, among_workgroups);
    Finding { witness: Some(witness), ..finding.help(help) }
}

/// An atomic store would only hide the race, so this names what combines values.
fn one_update(context: &crate::Context<'_>) -> &'static str {
    context.say(
        "an atomic's `fetch_add`, `fetch_min` or `fetch_max`",
        "`atomicAdd`, `atomicMin` or `atomicMax`",
    )
}

/// The help for threads that all update one place, which no barrier would mend.
fn help_for_one_place(kernel: &Kernel<'_, '_>, access: &Access, among_workgroups: bool) -> String {
    let context = kernel.context;
    let one_writer = match (among_workgroups, kernel.trace().index_scope(access)) {
        (true, Scope::Dispatch) => context.say(
            ", let one thread of the launch write (`if t.global_index() == 0`),",
            ", let one thread of the dispatch write (a test of its global id),",
        ),
        (false, Scope::Dispatch | Scope::Workgroup) => context.say(
            ", let one thread write (`if t.local_index() == 0`),",
            ", let one thread write (a test of its local id),",
        ),
        _ => ",",
    };
    let atomic = one_update(context);
    let reduce = if among_workgroups { "" } else { context.say(", or `t.reduce`", "") };
    format!(
        "give each thread a place of its own{one_writer} or combine the values with {atomic}{reduce}"
    )
}

fn help(
    kernel: &Kernel<'_, '_>,
    [here, other]: [&Access; 2],
    scenario: Option<&Scenario>,
    among_workgroups: bool,
) -> String {
    let (context, trace) = (kernel.context, kernel.trace());
    let barrier = context.barrier_name(here.space);
    if here.site == other.site
        || here.index == other.index
            && here.at == other.at
            && scenario.is_none_or(|s| s.lag.is_none())
    {
        return match scenario.is_some_and(Scenario::across_workgroups) {
            true => format!(
                "give each workgroup a place of its own, or combine their values with {}; if one workgroup is all there is, say so with {}",
                one_update(context),
                context.say("`workgroups = 1`", "`--single-workgroup xyz`")
            ),
            false => help_for_one_place(kernel, here, among_workgroups),
        };
    }
    let separate = "write the results to a second buffer, or split the work into two launches";
    if scenario.is_some_and(Scenario::across_workgroups) {
        return format!("no barrier orders two workgroups: {separate}");
    }
    let (first, last) =
        (here.at.segment.min(other.at.segment), here.at.segment.max(other.at.segment));
    let lagging = scenario.and_then(|scenario| scenario.lag);
    let between = lagging.map_or(first..last, |lag| trace.loops[lag.of].barriers.clone());
    let fix = match trace.barriers[between].iter().any(|barrier| !barrier.orders(here.space)) {
        true => format!(
            "the barrier between them is of the wrong kind for `{}`: use {barrier}",
            context.global_name(here.global)
        ),
        false if lagging.is_some() => {
            format!("put {barrier} between them, at the end of the loop's body")
        }
        false if here.at.guards != Path::EMPTY && here.at.guards == other.at.guards => {
            format!("put {barrier} between them, outside any `if` that only some threads enter")
        }
        false => format!("put {barrier} between them"),
    };
    match among_workgroups {
        true => format!("{fix}; if the threads can be in different workgroups, {separate}"),
        false => fix,
    }
}
