//! A plain access is neither proved safe nor shown to race. See `lints/unproven_access.md`.

use super::{Findings, Kernel};
use crate::limits::{Excess, MAX_DEPTH, MAX_LANES, MAX_SIZE};
use crate::prover::{Conflict, Prover};
use crate::trace::Input;
use crate::{Context, Dialect, Finding, Level, Lint, Report};

/// `allowed` is a lint that was opted out of on an atomic that the accesses rely on.
pub(super) fn finding(
    kernel: &Kernel<'_, '_>,
    conflict: &Conflict,
    allowed: Option<Lint>,
) -> Finding {
    let (context, terms) = (kernel.context, &kernel.trace().terms);
    let [mut here, mut other] = conflict.accesses;
    if !kernel.access(here).action.writes() {
        (here, other) = (other, here);
    }
    let (cell, write, rival) = (kernel.cell(here), kernel.access(here), kernel.access(other));
    let across = conflict.scenario.as_ref().is_some_and(|scenario| scenario.across_workgroups());
    let who = if across { "a thread of another workgroup" } else { "another thread" };
    let verb = if rival.action.writes() { "writes" } else { "reads" };
    let from_memory =
        write.index.iter().chain(&rival.index).any(|&index| terms[index].input >= Input::Data);
    let (note, fix) = match conflict.scenario {
        None => ("the checker ran out of steps before it got to this access", "split the kernel"),
        Some(_) if from_memory => (
            "the index comes from memory, so two threads collide if its values repeat",
            "make the elements atomic, or have each thread read from anywhere and write only its own element",
        ),
        Some(_) => (
            "no race was found at large sizes, but one may happen at others",
            context.say(
                "state what the sizes satisfy with `assert!`, or guard the index, as `x < width` does for `y * width + x`",
                "guard the index, as `x < width` does for `y * width + x`",
            ),
        ),
    };
    let opt_out = context.say(
        "`#[laneguard::allow(unproven_access, reason = \"..\")]`",
        "the comment `// laneguard: allow(unproven_access, reason = \"..\")`",
    );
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
    .help(format!("{fix}; if you know it is safe, say why with {opt_out}"));
    finding.notes.extend(allowed.map(|lint| {
        format!("this relies on an atomic where `{lint}` is allowed, which does not keep two threads from getting the same value")
    }));
    finding
}

/// Says that the atomics were too many to check in full.
pub(crate) fn abandoned(prover: &Prover<'_>, overlap: &Conflict, findings: &mut Findings<'_>) {
    let access = &prover.trace.accesses[overlap.accesses[0]];
    let message = format!(
        "the checker ran out of steps on the atomic accesses to `{}`",
        prover.context.global_name(access.global)
    );
    findings.report(
        Finding::new(
            Lint::UnprovenAccess,
            access.span,
            message,
            "not checked against other threads",
        )
        .help("split the kernel"),
    );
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
    Report { findings: findings.finish(), preconditions: Vec::new() }
}
