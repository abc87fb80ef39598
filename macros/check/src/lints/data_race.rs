//! Two threads access one plain location, one writing, with no barrier between. See
//! `lints/data_race.md`.

use super::Kernel;
use crate::prover::{Conflict, Scenario};
use crate::trace::{Access, Space};
use crate::{Finding, Lint, Witness};

pub(super) fn finding(
    kernel: &Kernel<'_, '_>,
    conflict: &Conflict,
    mut witness: Witness,
) -> Finding {
    let (context, terms) = (kernel.context, &kernel.trace().terms);
    let [mut other, mut here] = conflict.accesses.map(|id| kernel.access(id));
    // The message stands at the read, if there is one, and otherwise at the later write.
    if other.action.writes() {
        witness.threads.reverse()
    } else {
        (here, other) = (other, here)
    }
    let across = witness.threads[0].workgroup != witness.threads[1].workgroup;
    let [me, rival] = witness.threads.map(|thread| context.thread_name(terms, thread, across));
    let place = context.location(here, witness.index.iter().copied().map(Some));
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
    let help = help(kernel, [here, other], scenario);
    Finding { witness: Some(witness), ..finding.help(help) }
}

fn help(
    kernel: &Kernel<'_, '_>,
    [here, other]: [&Access; 2],
    scenario: Option<&Scenario>,
) -> String {
    let (context, trace) = (kernel.context, kernel.trace());
    let barrier = context.barrier_name(here.space);
    if here.site == other.site
        || here.index == other.index
            && here.at == other.at
            && scenario.is_none_or(|s| s.lag.is_none())
    {
        let (atomic, first) = context.say(
            (
                "an atomic such as `AtomicU32` or `AtomicF32`, or `t.reduce`",
                "`if t.local_index() == 0`",
            ),
            ("an `atomic<u32>`", "a test of its id"),
        );
        return match scenario.is_some_and(Scenario::across_workgroups) {
            true => format!(
                "give each workgroup a place of its own, or combine their values with {}; if one workgroup is all there is, say so with {}",
                context.say("an atomic", "an `atomic<u32>`"),
                context.say("`workgroups = 1`", "`--single-workgroup xyz`")
            ),
            false => format!(
                "give each thread a place of its own, let one thread write ({first}), or combine the values with {atomic}"
            ),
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
        false
            if here.at.guards != crate::trace::Path::EMPTY && here.at.guards == other.at.guards =>
        {
            format!("put {barrier} between them, outside any `if` that only some threads enter")
        }
        false => format!("put {barrier} between them"),
    };
    match here.space != Space::Shared && context.options.single_workgroup != [true; 3] {
        true => format!("{fix}; if the threads can be in different workgroups, {separate}"),
        false => fix,
    }
}
