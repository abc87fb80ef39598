//! A plain access is neither proved safe nor shown to race. See `lints/unproven_access.md`.

use super::{Findings, Kernel, remedy};
use crate::grounds::Grounds;
use crate::limits::{Excess, MAX_DEPTH, MAX_LANES, MAX_SIZE};
use crate::prover::Conflict;
use crate::trace::{AccessId, Function, Input, Node, Space, Symbol, Term, Trace};
use crate::{Context, Dialect, Finding, Level, Lint, Report};

/// What keeps the checker from knowing an index, the most telling first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Obstacle {
    /// A read of what the host or an earlier launch left.
    Table(Term),
    /// A read of what this launch wrote.
    Computed(Term),
    Atomic(AccessId),
    Subgroup,
    /// An operation that is not modelled.
    Opaque,
    /// A loop's variable that moves by no fixed step.
    Variable,
    /// The threads agree on the index, so only a branch could keep them apart.
    Branch,
    Arithmetic,
}

fn obstacle(trace: &Trace, accesses: [AccessId; 2]) -> Obstacle {
    let indices: Vec<Term> =
        accesses.iter().flat_map(|&id| trace.accesses[id].index.clone()).collect();
    let mut parts = trace.support(&indices, false);
    // Whatever went into an atomic, it is its result that is not known.
    let given = trace.terms.reach(&indices, |_| true);
    if given.iter().any(|&part| matches!(trace.terms[part].node, Node::Symbol(Symbol::Found(_), _)))
    {
        parts = given;
    }
    let of = |part: Term| match trace.terms[part].node {
        _ if trace.terms[part].input < Input::Data && trace.variable(part).is_none() => None,
        Node::Memory(_, list, _) if trace.terms.items(list)[0] == Term::ZERO => {
            Some(Obstacle::Table(part))
        }
        Node::Memory(..) => Some(Obstacle::Computed(part)),
        Node::Symbol(Symbol::Found(id), _) => Some(Obstacle::Atomic(id)),
        Node::Symbol(Symbol::Subgroup, _) | Node::Opaque(Function::Subgroup(_), ..) => {
            Some(Obstacle::Subgroup)
        }
        Node::Symbol(Symbol::Carried(..), _) => Some(Obstacle::Variable),
        Node::Opaque(Function::Version(_), ..) => None,
        Node::Opaque(..) | Node::Symbol(Symbol::Unknown, _) => Some(Obstacle::Opaque),
        _ => None,
    };
    // The outermost read is the one whose values are the indices.
    let rank = |obstacle: &Obstacle| match *obstacle {
        Obstacle::Table(read) | Obstacle::Computed(read) => (None, u32::MAX - read.0),
        other => (Some(other), 0),
    };
    let found = parts.into_iter().filter_map(of).collect::<Vec<_>>();
    let is_guarded = indices.iter().all(|&index| !trace.terms[index].scope.is_per_thread())
        && accesses
            .iter()
            .any(|&id| trace.paths.iter(trace.accesses[id].at.guards).next().is_some());
    let is_ticket = found.iter().find(|obstacle| matches!(obstacle, Obstacle::Atomic(_)));
    is_ticket
        .or(found.iter().min_by_key(|obstacle| rank(obstacle)))
        .copied()
        .unwrap_or(if is_guarded { Obstacle::Branch } else { Obstacle::Arithmetic })
}

/// Why there is no proof, and what would give one.
fn explain(kernel: &Kernel<'_, '_>, accesses: [AccessId; 2]) -> (String, String) {
    let (context, trace) = (kernel.context, kernel.trace());
    let variable = |read: Term| match trace.terms[read].node {
        Node::Memory(global, ..) => {
            (context.global_name(global), trace.shared_writes(global).is_some())
        }
        _ => ("memory", false),
    };
    let gather = "have each thread read from anywhere and write only its own element";
    let (note, fix) = match obstacle(trace, accesses) {
        Obstacle::Table(read) | Obstacle::Computed(read) => {
            let (name, is_shared) = variable(read);
            let fix = match is_shared {
                true => context.say("for the sums of earlier threads' counts use `t.exclusive_sum`, whose ranges are known to be disjoint", gather),
                false => context.say("`#[distinct]` and `#[sorted]` do not prove this index; keep it within a range that a table gives to this thread, or have each thread read from anywhere and write only its own element", gather),
            };
            (format!("the index comes from `{name}`, so two threads collide if its values repeat or lie too close"), fix)
        }
        Obstacle::Atomic(id) => (
            format!("the index comes from an atomic on `{}`, and is not shown to stay in a range that is this thread's own", kernel.cell(id)),
            "take each slot from a counter that is only added to, and write no more slots than were added",
        ),
        Obstacle::Subgroup => (
            "the index comes from a subgroup operation; only sums, counts of votes and broadcasts that whole subgroups run together are followed".to_owned(),
            "compute the index from the lane and the subgroup's id, or from an exclusive sum",
        ),
        Obstacle::Opaque => (
            "the index passes through floats, 64-bit integers or a local array, whose values are not followed".to_owned(),
            "compute it in 32-bit integers from the thread's id and the sizes",
        ),
        Obstacle::Variable => (
            "the index comes from a variable that its loop moves by no fixed step, so its range is not known".to_owned(),
            "compute it from the loop's counter, or test that it is within the thread's own range",
        ),
        Obstacle::Branch => (
            "a workgroup's threads agree on the index, and the branch around the access is not shown to admit just one".to_owned(),
            "pick the thread by comparing its id with a number",
        ),
        Obstacle::Arithmetic => (
            "no race was found at any size tried, but the arithmetic of the index is beyond the prover".to_owned(),
            context.say(
                "state what the sizes satisfy with `assert!`, or take the thread's own part as a sub-slice and index that",
                "test each part of the index against its own size, as `x < width` does for `y * width + x`",
            ),
        ),
    };
    (note, fix.to_owned())
}

/// `allowed` is a lint that was opted out of on an atomic that the accesses rely on.
pub(super) fn finding(
    kernel: &mut Kernel<'_, '_>,
    conflict: &Conflict,
    allowed: Option<Lint>,
) -> Finding {
    let (note, mut fix) = explain(kernel, conflict.accesses);
    let note = match conflict.scenario {
        Some(ref scenario) if !scenario.complete => {
            fix = "put a barrier between them that always runs".to_owned();
            "a barrier between the two runs only under conditions that are not followed".to_owned()
        }
        Some(_) => note,
        None => {
            fix = "split the kernel".to_owned();
            "the checker ran out of steps before it got to this access".to_owned()
        }
    };
    let fix = conflict
        .scenario
        .as_ref()
        .and_then(|_| {
            remedy::find(kernel, conflict.accesses)
                .or_else(|| remedy::facts(kernel, conflict.accesses))
        })
        .unwrap_or(fix);
    let [mut here, mut other] = conflict.accesses;
    if !kernel.access(here).action.writes() {
        (here, other) = (other, here);
    }
    let (cell, write, rival) = (kernel.cell(here), kernel.access(here), kernel.access(other));
    let across = write.space != Space::Shared
        && conflict.scenario.as_ref().is_some_and(|scenario| scenario.across_workgroups());
    let who = if across { "a thread of another workgroup" } else { "another thread" };
    let verb = if rival.action.writes() { "writes" } else { "reads" };
    let message =
        format!("cannot prove that no other thread {verb} `{cell}` while this one writes it");
    let mut finding = Finding::new(
        Lint::UnprovenAccess,
        write.span,
        message,
        format!("{who} may use the same index"),
    )
    .with(rival.span, format!("{who} {verb} here"))
    .note(note)
    .help(fix);
    finding.notes.extend(allowed.map(|lint| {
        format!("this relies on an atomic where `{lint}` is allowed, which does not keep two threads from getting the same value")
    }));
    finding
}

/// What is left of a finding on two atomics that were neither proved apart nor seen to meet.
pub(super) fn of_atomics(
    kernel: &Kernel<'_, '_>,
    mistake: Finding,
    accesses: [AccessId; 2],
) -> Finding {
    let (note, _) = explain(kernel, accesses);
    let message = format!(
        "cannot prove that no other thread uses `{}` at the same time",
        kernel.cell(accesses[0])
    );
    let finding = Finding::new(
        Lint::UnprovenAccess,
        mistake.span,
        message,
        "this is right only for a cell of the thread's own",
    );
    Finding { related: mistake.related, ..finding }
        .note(note)
        .note(format!("if one does, this is `{}`: {}", mistake.lint, mistake.message))
        .help(mistake.help)
}

/// The report on an entry point that was not analysed at all.
pub(crate) fn unchecked(context: &Context<'_>, excess: Excess) -> Report {
    let (why, help) = match excess {
        Excess::Depth => (
            format!("its blocks and calls nest more than {MAX_DEPTH} deep"),
            "flatten the deepest branches",
        ),
        Excess::Size => (
            format!("it has more than {MAX_SIZE} operations once its calls are inlined"),
            "split it, or call its helpers from loops",
        ),
        Excess::Lanes => (
            format!("its workgroup size is not a constant from 1 to {MAX_LANES}"),
            "give it a smaller, constant size",
        ),
        Excess::Malformed => ("it is not well-formed".to_owned(), "fix its other errors first"),
    };
    let first =
        context.entry.function.body.span_iter().map(|(_, &span)| span).find(naga::Span::is_defined);
    let message = match context.options.dialect {
        Dialect::Wgsl => format!("`{}` cannot be checked: {why}", context.entry.name),
        Dialect::Rust => format!("this kernel cannot be checked: {why}"),
    };
    let finding = Finding::new(
        Lint::UnprovenAccess,
        first.unwrap_or_default(),
        message,
        "nothing from here on is checked",
    );
    let mut findings = Findings::new(context);
    findings.report(Finding { level: Level::Deny, ..finding.help(help) });
    let mut grounds = Grounds::default();
    grounds.unproven.is_everything = true;
    findings.finish(grounds)
}
