//! Runs the race checker, and turns its findings into messages on the user's tokens.

use crate::diagnostic::{Diagnostic, DiagnosticKind, Extent, Severity};
use crate::interface::{Buffer, ParameterKind, Shape};
use crate::lower::{Lowered, Request};
use crate::program::Program;
use laneguard_check::{Assumption, Dialect, Fact, Finding, Level, Options, Quantity, Report};

/// Is given what the checker read and what it found.
pub type Observer = dyn Fn(&naga::Module, &Options<'_>, &Report, &Fences<'_>);

/// What a barrier of the checked module orders in the final shader. `None` if it is left out.
pub type Fences<'a> = dyn Fn(&naga::Statement) -> Option<naga::Barrier> + 'a;

/// What the checker finds, and what its proofs rest on. It cannot see into subroutines.
pub fn check(program: &Program, request: &Request, lowered: &Lowered) -> Report {
    let tables = lowered.interface.buffers().map(|(_, buffer)| buffer);
    let (wide, narrow): (Vec<_>, Vec<_>) = tables
        .filter(|it| it.facts().next().is_some())
        .partition(|it| matches!(it.element.first_scalar(), Some((_, 8))));
    let mut report = check_given(program, request, lowered, &narrow);
    // The launch must check that 64-bit entries fit in an index, so that is assumed only if it helps.
    let fits =
        |fact| !matches!(fact, Fact::Distinct { except: Some(it) } if !(0..1 << 31).contains(&it));
    let wide = Vec::from_iter(wide.into_iter().filter(|table| table.facts().all(fits)));
    if report.unproven.count() > 0 && !wide.is_empty() {
        let mut narrowed = check_given(program, request, lowered, &[&narrow[..], &wide].concat());
        if narrowed.unproven.count() < report.unproven.count() {
            narrowed.assumptions.extend(wide.iter().map(|it| Assumption::Indices(it.global)));
            report = narrowed;
        }
    }
    report
}

/// The same, with the facts of some tables.
fn check_given(
    program: &Program,
    request: &Request,
    lowered: &Lowered,
    tables: &[&Buffer],
) -> Report {
    let level = |lint, span| lowered.sites.level(lint, span);
    let mut options = Options::new(Dialect::Rust);
    let call = |span| Some(lowered.sites.get(span)?.called.as_ref()?.to_string());
    (options.level, options.call) = (&level, &call);
    if let Some([least, most]) = request.subgroup_size {
        options.subgroup_size = least..=most;
    }
    let single_workgroup = request.max_workgroups == Some(1);
    options.single_workgroup =
        [0, 1, 2].map(|axis| single_workgroup || axis >= lowered.interface.rank);
    options.strong_exchanges = lowered.shader.strong_exchanges.iter().copied().collect();
    options.facts.extend(tables.iter().flat_map(|it| it.facts().map(|fact| (it.global, fact))));
    let markers = lowered.shader.notes.markers.iter();
    options.markers =
        markers.filter_map(|(&function, marker)| Some((function, marker.meaning()?))).collect();
    for parameter in &lowered.interface.parameters {
        let (ParameterKind::Buffer(buffer), Some(global)) =
            (&parameter.kind, lowered.shader.notes.arguments)
        else {
            continue;
        };
        options
            .lengths
            .insert(Quantity::Member { global, index: buffer.length_offset / 4 }, buffer.global);
        options.trusted.extend((buffer.shape == Shape::Append).then_some(buffer.global));
        options.single_values.extend((buffer.shape == Shape::Single).then_some(buffer.global));
    }
    let report =
        laneguard_check::check(&lowered.shader.module, lowered.shader.entry_point(), &options);
    if let Some(observer) = &program.observer {
        observer(&lowered.shader.module, &options, &report, &crate::expand::kept(&lowered.shader));
    }
    report
}

/// Whether the verdict may be another with the subroutines inlined. A proof that holds whatever they
/// return stands, but a mistake with an atomic may lie in what one computes.
pub fn would_learn_from_subroutines(lowered: &Lowered, report: &Report) -> bool {
    let has_atomics = lowered
        .shader
        .module
        .types
        .iter()
        .any(|(_, ty)| matches!(ty.inner, naga::TypeInner::Atomic(_)));
    !lowered.shader.notes.subroutines.is_empty() && (has_atomics || !report.findings.is_empty())
}

/// Gives the user the findings.
pub fn report(program: &Program, lowered: &Lowered, report: &mut Report, kernel: Extent) {
    for finding in std::mem::take(&mut report.findings) {
        program.report(explain(finding, lowered, kernel));
    }
}

fn explain(finding: Finding, lowered: &Lowered, kernel: Extent) -> Diagnostic {
    let severity = if finding.level == Level::Deny { Severity::Error } else { Severity::Warning };
    let site = lowered.sites.get(finding.span);
    // rustc shows another crate's tokens only as a note, so the message starts from the call here.
    let extent = site.map_or(kernel, |site| site.anchor.unwrap_or(site.extent));
    let inside = site.filter(|site| site.anchor.is_some());
    let inside = inside.map(|site| (site.extent, "inside that call, it happens here".into()));
    let locate = |(span, text)| Some((lowered.sites.get(span)?.extent, text));
    let related = finding.related.into_iter().filter_map(locate);
    let notes = finding.notes.iter().map(|note| format!("note: {note}"));
    let help = [&finding.help, &finding.opt_out].map(|help| format!("help: {help}"));
    Diagnostic {
        kind: DiagnosticKind::Lint(finding.lint),
        severity,
        extent,
        message: finding.message,
        label: Some(finding.label).filter(|label| !label.is_empty()),
        related: inside.into_iter().chain(related).collect(),
        notes: notes.chain(help).collect(),
    }
}
