//! Only some threads may reach a barrier or collective. See `lints/divergent_barrier.md`.

use super::Findings;
use crate::uniformity::{Collective, Divergence, Source};
use crate::{Finding, Lint, Uniformity};

pub(crate) fn check(uniformity: &Uniformity, findings: &mut Findings<'_>) {
    let context = findings.context;
    let mut branches = Vec::new();
    for Divergence { span, collective, branch, source: (source, why) } in uniformity.divergences() {
        if branches.contains(&branch) {
            continue;
        }
        let (what, effect) = match collective {
            Collective::Barrier => (
                "barrier",
                "those that get here wait for others that may never come, which can hang the GPU; browsers refuse the shader",
            ),
            Collective::Subgroup => (
                "subgroup operation",
                "its result then depends on which threads happen to run together",
            ),
        };
        let broadcast = context.say("`t.broadcast(value)`", "`workgroupUniformLoad`");
        let (cause, help) = match why {
            Source::ThreadId => (
                "this depends on the thread's id",
                format!(
                    "let every thread reach the {what}: guard the work before and after it instead, and leave early only after the last one"
                ),
            ),
            Source::Memory | Source::Subgroup => (
                "threads may disagree on this",
                format!(
                    "if the whole workgroup should decide alike, take one thread's value with {broadcast}; otherwise move the {what} out of the branch"
                ),
            ),
        };
        let mut finding = Finding::new(
            Lint::DivergentBarrier,
            span,
            format!("only some threads of a workgroup may reach this {what}"),
            "all must reach it together",
        );
        finding = finding.with(branch.unwrap_or_default(), cause);
        if why == Source::Memory && Some(source) != branch {
            finding = finding.with(
                source,
                "each thread reads this for itself, and writable memory may change in between",
            );
        }
        if findings.report(finding.note(effect).help(help)) {
            branches.push(branch);
        }
    }
}
