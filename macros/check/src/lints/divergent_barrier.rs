//! Only some threads may reach a barrier or collective. See `lints/divergent_barrier.md`.

use naga::Span;

use super::Findings;
use crate::trace::{Node, Op, Trace};
use crate::uniformity::{Collective, Divergence, Source};
use crate::{Context, Dialect, Finding, Level, Lint, Semantics};

pub(crate) fn barriers(divergences: &[Divergence], trace: &Trace, findings: &mut Findings<'_>) {
    let context = findings.context;
    // WGSL goes by what a condition mentions, and SPIR-V by its value.
    let is_doubtful = context.options.semantics == Semantics::Spirv && threads_cancel_out(trace);
    report(divergences, findings, |divergence| {
        let finding = finding(context, divergence, ["threads of a workgroup", "this barrier"]);
        Some(match is_doubtful {
            true => Finding { level: Level::Warn, ..finding }
                .note("the thread's id cancels out of this test, so all agree unless a sum in it wraps"),
            false => finding.note(
                "those that get here wait for others that may never come, which can hang the GPU; browsers refuse the shader",
            ),
        })
    });
}

/// Whether each test on the way to a barrier that may differ between threads is like `a + id < b + id`.
fn threads_cancel_out(trace: &Trace) -> bool {
    let terms = &trace.terms;
    let mut tests = Vec::new();
    for barrier in &trace.barriers {
        tests.extend(trace.paths.iter(barrier.at.guards));
        tests.extend(trace.nest(barrier.at.within).into_iter().flat_map(|id| trace.goes_on(id)));
    }
    let own_parts = |side| {
        let mut parts = terms.sum(side).parts;
        parts.retain(|&(part, _)| terms[part].scope.is_per_thread());
        parts
    };
    while let Some(test) = tests.pop() {
        match terms[test].node {
            _ if !terms[test].scope.is_per_thread() => {}
            Node::Not(inner) => tests.push(inner),
            Node::Binary(Op::Less | Op::LessSigned | Op::Equal, a, b)
                if own_parts(a) == own_parts(b) => {}
            _ => return false,
        }
    }
    true
}

/// `parted` has, for each size of subgroup, the operations that its lanes may not run together.
/// Returns whether that excuses some operation which a workgroup does not run together.
pub(crate) fn meetings(
    divergences: &[Divergence],
    parted: &[(u32, Vec<Span>)],
    findings: &mut Findings<'_>,
) -> bool {
    let context = findings.context;
    report(divergences, findings, |divergence| {
        let sizes = parted.iter().filter(|(_, spans)| spans.contains(&divergence.span));
        let sizes: Vec<u32> = sizes.map(|&(size, _)| size).collect();
        let level = match divergence.collective {
            _ if let Some(level) = (context.options.subgroup_uniformity)(divergence.span) => level,
            Collective::Subgroup(Some(level)) | Collective::Vote(Some(level)) => level,
            Collective::Vote(None) if context.options.dialect == Dialect::Wgsl => Level::Warn,
            _ if sizes.len() < parted.len() => Level::Warn,
            _ => Level::Deny,
        };
        let size = sizes.first().filter(|_| level != Level::Allow)?;
        let mut finding =
            finding(context, divergence, ["lanes of a subgroup", "this subgroup operation"])
                .note("its result then depends on which threads happen to run together");
        finding.notes.extend(
            (sizes.len() < parted.len())
                .then(|| format!("this happens where a subgroup has {size} lanes")),
        );
        finding.help += context.say("", "; if it is meant for just the lanes that get here, say so with `diagnostic(off, subgroup_uniformity);`");
        Some(Finding { level, ..finding })
    });
    let is_checked = |of: &&Divergence| {
        !matches!(
            of.collective,
            Collective::Subgroup(Some(Level::Allow)) | Collective::Vote(Some(Level::Allow))
        )
    };
    divergences
        .iter()
        .filter(is_checked)
        .any(|of| parted.iter().all(|(_, spans)| !spans.contains(&of.span)))
}

/// Reports the first finding under each branch.
fn report(
    divergences: &[Divergence],
    findings: &mut Findings<'_>,
    judge: impl Fn(&Divergence) -> Option<Finding>,
) {
    let reported = findings.list().iter().filter(|finding| finding.lint == Lint::DivergentBarrier);
    let mut branches = Vec::from_iter(reported.filter_map(|it| Some(Some(it.related.first()?.0))));
    for divergence in divergences {
        if !branches.contains(&divergence.branch)
            && judge(divergence).is_some_and(|finding| findings.report(finding))
        {
            branches.push(divergence.branch);
        }
    }
}

fn finding(context: &Context<'_>, divergence: &Divergence, [who, what]: [&str; 2]) -> Finding {
    let Divergence { span, branch, source: (source, why), .. } = *divergence;
    let what = context.operation(span, what);
    let broadcast = context.say("`t.broadcast(value)`", "`workgroupUniformLoad`");
    let (cause, help) = match why {
        Source::ThreadId => (
            "this depends on the thread's id",
            format!(
                "let every thread reach {what}: guard the work before and after it instead, and leave early only after the last one"
            ),
        ),
        Source::Memory | Source::Subgroup if what == "`t.broadcast`" => (
            "threads may disagree on this",
            format!("move {what} out of the branch, and broadcast the condition with the value"),
        ),
        Source::Memory | Source::Subgroup => (
            "threads may disagree on this",
            format!(
                "if the whole workgroup should decide alike, take one thread's value with {broadcast}; otherwise move {what} out of the branch"
            ),
        ),
    };
    let message = format!("only some {who} may reach {what}");
    let mut finding =
        Finding::new(Lint::DivergentBarrier, span, message, "all must reach it together")
            .with(branch.unwrap_or_default(), cause);
    if why == Source::Memory && Some(source) != branch {
        finding = finding.with(
            source,
            "each thread reads this for itself, and writable memory may change in between",
        );
    }
    finding.help(help)
}
