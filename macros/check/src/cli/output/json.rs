//! The command's own JSON.

use serde_json::{Value, json};

use crate::cli::report::{Entry, Failure, FileReport, Finding, Report};
use crate::cli::text::Place;

pub fn document(report: &Report) -> Value {
    json!({ "files": Vec::from_iter(report.files.iter().map(file)), "warnings": report.warnings })
}

pub fn file(file: &FileReport) -> Value {
    json!({
        "file": file.name,
        "error": file.failures.first().map(failure),
        "errors": Vec::from_iter(file.failures.iter().map(failure)),
        "notes": file.notes,
        "entry_points": Vec::from_iter(file.entries.iter().map(entry)),
    })
}

fn location(place: Option<Place>) -> Value {
    place.map_or(Value::Null, |place| {
        let (start, end) = (place.start(), place.end());
        json!({
            "file": place.file.name,
            "line": start.line,
            "column": start.column,
            "end_line": end.line,
            "end_column": end.column,
        })
    })
}

fn failure(failure: &Failure) -> Value {
    json!({
        "message": failure.problem.message,
        "location": location(failure.problem.place()),
        "help": failure.problem.help,
        "entry_points": Vec::from_iter(failure.entries.iter().map(|entry| &entry.0)),
    })
}

fn entry(entry: &Entry) -> Value {
    let findings = entry.findings.iter().filter(|finding| !finding.is_in_baseline);
    json!({
        "name": entry.name,
        "verdict": entry.verdict().name(),
        "combinations": entry.combinations,
        "single_workgroup": entry.single_workgroup,
        "preconditions": entry.preconditions,
        "assumptions": entry.assumptions,
        "findings": Vec::from_iter(findings.map(finding)),
    })
}

fn finding(finding: &Finding) -> Value {
    let related = finding.related.iter();
    let related =
        related.map(|(place, label)| json!({ "location": location(*place), "label": label }));
    let witness = finding.witness.as_ref().map(|witness| {
        let threads = witness.threads.map(
            |thread| json!({ "workgroup": thread.workgroup, "local_index": thread.local_index }),
        );
        json!({
            "threads": threads,
            "index": witness.index,
            "workgroups": witness.workgroups,
            "subgroup_size": witness.subgroup_size,
        })
    });
    json!({
        "lint": finding.lint.name(),
        "level": finding.severity(),
        "message": finding.message,
        "location": location(finding.place),
        "label": finding.label,
        "related": Vec::from_iter(related),
        "conditions": finding.conditions,
        "notes": finding.notes,
        "help": finding.help,
        "witness": witness,
    })
}
