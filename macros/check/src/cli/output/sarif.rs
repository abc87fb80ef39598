//! SARIF 2.1.0, which code-scanning services read.

use crate::{Level, Lint};
use serde_json::{Value, json};

use super::{plain, repository_path};
use crate::cli::report::{FileReport, Report, Shown};
use crate::cli::text::Place;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub fn document(report: &Report) -> Value {
    let rules = Lint::ALL.iter().map(|lint| {
        let level = if lint.default_level() == Level::Deny { "error" } else { "warning" };
        json!({
            "id": lint.name(),
            "shortDescription": { "text": lint.summary() },
            "help": { "text": lint.explanation(), "markdown": lint.explanation() },
            "defaultConfiguration": { "level": level },
        })
    });
    let failures = report.failures().map(|(file, failure)| {
        json!({
            "level": "error",
            "message": { "text": failure.problem.message },
            "locations": [{ "physicalLocation": location(failure.problem.place(), file) }],
        })
    });
    let warnings =
        report.warnings.iter().map(|it| json!({ "level": "warning", "message": { "text": it } }));
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "laneguard-check",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(rules),
            } },
            "invocations": [{
                "executionSuccessful": report.failures().next().is_none(),
                "toolExecutionNotifications": Vec::from_iter(failures.chain(warnings)),
            }],
            "columnKind": "unicodeCodePoints",
            "results": Vec::from_iter(report.findings().into_iter().map(result)),
        }],
    })
}

fn result(Shown { file, finding, .. }: Shown<'_>) -> Value {
    let related = finding.related.iter().enumerate().map(|(id, (place, label))| {
        json!({ "id": id, "physicalLocation": location(*place, file), "message": { "text": label } })
    });
    json!({
        "ruleId": finding.lint.name(),
        "ruleIndex": Lint::ALL.iter().position(|&lint| lint == finding.lint),
        "level": finding.severity(),
        "message": { "text": plain(finding) },
        "locations": [{ "physicalLocation": location(finding.place, file) }],
        "relatedLocations": Vec::from_iter(related),
    })
}

fn location(place: Option<Place>, file: &FileReport) -> Value {
    let escaped = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let uri: String = repository_path(place, file).bytes().map(escaped).collect();
    let mut location = json!({ "artifactLocation": { "uri": uri } });
    if let Some((start, end)) = place.map(|place| (place.start(), place.end())) {
        location["region"] = json!({
            "startLine": start.line,
            "startColumn": start.column,
            "endLine": end.line,
            "endColumn": end.column,
        });
    }
    location
}
