//! The workflow commands from which GitHub Actions makes annotations.

use super::{plain, repository_path};
use crate::cli::report::{FileReport, Report, Shown};
use crate::cli::text::Place;

pub fn commands(report: &Report) -> String {
    let failures = report.failures().map(|(file, failure)| {
        command("error", (failure.problem.place(), file), "not checked", &failure.problem.message)
    });
    let findings = report.findings().into_iter().map(|Shown { file, finding, .. }| {
        command(finding.severity(), (finding.place, file), finding.lint.name(), &plain(finding))
    });
    failures.chain(findings).collect()
}

fn command(
    level: &str,
    (place, file): (Option<Place>, &FileReport),
    title: &str,
    text: &str,
) -> String {
    let path = escaped(&repository_path(place, file)).replace(':', "%3A").replace(',', "%2C");
    let region = place.map(|place| (place.start(), place.end())).map(|(start, end)| {
        // GitHub takes columns only within one line.
        match start.line == end.line {
            true => format!(",line={},col={},endColumn={}", start.line, start.column, end.column),
            false => format!(",line={},endLine={}", start.line, end.line),
        }
    });
    format!(
        "::{level} file={path}{},title={title}::{}\n",
        region.unwrap_or_default(),
        escaped(text)
    )
}

fn escaped(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
