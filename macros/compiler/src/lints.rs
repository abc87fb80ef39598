//! Runs the race checker, and turns its findings into messages on the user's tokens.

use crate::diagnostic::{Diagnostic, Extent, Severity};
use crate::interface::{ParameterKind, Shape};
use crate::lower::Lowered;
use crate::output::{Quantity, Sum};
use crate::program::Program;
use laneguard_check::{Dialect, Finding, Level, Options, Precondition};

/// Is given what the checker read and what it found.
pub type Observer = dyn Fn(&naga::Module, &Options<'_>, &laneguard_check::Report, &Fences<'_>);

/// What a barrier of the checked module orders in the final shader. `None` if it is left out.
pub type Fences<'a> = dyn Fn(&naga::Statement) -> Option<naga::Barrier> + 'a;

/// Reports the findings, and returns what the proofs assume of a launch.
pub fn check(
    program: &Program,
    lowered: &Lowered,
    single_workgroup: bool,
    kernel: Extent,
) -> Vec<Precondition> {
    let level = |lint, span| lowered.sites.level(lint, span);
    let mut options = Options::new(Dialect::Rust);
    options.level = &level;
    options.single_workgroup =
        [0, 1, 2].map(|axis| single_workgroup || axis >= lowered.interface.rank);
    options.strong_exchanges = lowered.shader.strong_exchanges.iter().copied().collect();
    options.trusted.extend(lowered.interface.parameters.iter().filter_map(|parameter| {
        match &parameter.kind {
            ParameterKind::Buffer(buffer) if buffer.shape == Shape::Append => Some(buffer.global),
            _ => None,
        }
    }));
    let report =
        laneguard_check::check(&lowered.shader.module, lowered.shader.entry_point(), &options);
    if let Some(observer) = &program.observer {
        observer(&lowered.shader.module, &options, &report, &crate::expand::kept(&lowered.shader));
    }
    for finding in report.findings {
        program.report(explain(finding, lowered, kernel));
    }
    report.preconditions
}

fn explain(finding: Finding, lowered: &Lowered, kernel: Extent) -> Diagnostic {
    let severity = if finding.level == Level::Deny { Severity::Error } else { Severity::Warning };
    let site = lowered.sites.get(finding.span);
    // rustc shows another crate's tokens only as a note, so the message starts from the call here.
    let extent = site.map_or(kernel, |site| site.anchor.unwrap_or(site.extent));
    let mut diagnostic =
        Diagnostic::new(severity, extent, format!("[{}] {}", finding.lint.name(), finding.message));
    diagnostic.label = Some(finding.label).filter(|label| !label.is_empty());
    diagnostic.related.extend(
        site.filter(|site| site.anchor.is_some())
            .map(|site| (site.extent, "inside that call, it happens here".into())),
    );
    diagnostic.related.extend(
        finding
            .related
            .into_iter()
            .filter_map(|(span, text)| Some((lowered.sites.get(span)?.extent, text))),
    );
    diagnostic.notes = finding.notes;
    diagnostic
        .notes
        .extend(Some(format!("help: {}", finding.help)).filter(|_| !finding.help.is_empty()));
    // The checker sees a `&T` parameter as an array of one.
    for parameter in &lowered.interface.parameters {
        if matches!(&parameter.kind, ParameterKind::Buffer(buffer) if buffer.shape == Shape::Single)
        {
            let (element, whole) =
                (format!("`{}[0]", parameter.name), format!("`{}", parameter.name));
            let related = diagnostic.related.iter_mut().map(|(_, text)| text);
            let texts = related.chain(&mut diagnostic.notes).chain(&mut diagnostic.label);
            texts
                .chain([&mut diagnostic.message])
                .for_each(|text| *text = text.replace(&element, &whole));
        }
    }
    diagnostic
}

/// A precondition's alternatives, if the runtime can evaluate them.
pub fn sums(precondition: &Precondition, module: &naga::Module) -> Option<Vec<Sum>> {
    let term = |(coefficient, factors): &(i128, Vec<laneguard_check::Quantity>)| {
        let factors = factors.iter().map(|&factor| quantity(factor, module));
        Some((*coefficient, factors.collect::<Option<_>>()?))
    };
    let all = std::iter::once(&precondition.terms).chain(&precondition.alternatives);
    all.map(|terms| terms.iter().map(term).collect()).collect()
}

/// A quantity of the checker's, as the runtime finds it at launch.
fn quantity(quantity: laneguard_check::Quantity, module: &naga::Module) -> Option<Quantity> {
    match quantity {
        laneguard_check::Quantity::Workgroups(axis) => Some(Quantity::Workgroups(axis)),
        laneguard_check::Quantity::Member { global, index } => {
            let naga::TypeInner::Struct { members, .. } =
                &module.types[module.global_variables[global].ty].inner
            else {
                return None;
            };
            let member = members.get(index as usize)?;
            match module.types[member.ty].inner.scalar()? {
                naga::Scalar::I32 => Some(Quantity::Signed(member.offset)),
                _ => Some(Quantity::Unsigned(member.offset)),
            }
        }
        _ => None,
    }
}
