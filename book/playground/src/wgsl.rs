//! Checks WGSL as the `laneguard-check` command does.

use crate::language::Language;
use crate::report::{EntryPoint, Finding, Report};
use serde::Deserialize;

#[derive(Deserialize)]
struct File {
    errors: Vec<Listed>,
    notes: Vec<String>,
    entry_points: Vec<Checked>,
}

#[derive(Deserialize)]
struct Checked {
    #[serde(flatten)]
    entry_point: EntryPoint,
    findings: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    #[serde(flatten)]
    finding: Finding,
    conditions: Option<String>,
    help: Option<String>,
}

impl From<Listed> for Finding {
    fn from(Listed { finding, conditions, help }: Listed) -> Self {
        let conditions = conditions.map(|conditions| format!("this arises with {conditions}"));
        let notes = conditions.into_iter().chain(finding.notes).map(|note| format!("note: {note}"));
        Self { notes: notes.chain(help.map(|help| format!("help: {help}"))).collect(), ..finding }
    }
}

pub fn check(source: &str) -> serde_json::Result<Report> {
    let file: File = serde_json::from_value(laneguard_check::cli::check_wgsl(source))?;
    let mut report = Report::new(Language::Wgsl);
    for Checked { entry_point, findings } in file.entry_points {
        report.entry_points.push(entry_point);
        findings.into_iter().for_each(|finding| report.add(finding.into()));
    }
    file.errors.into_iter().for_each(|error| report.add(error.into()));
    file.notes.into_iter().for_each(|note| report.add(Finding::note(note)));
    Ok(report.or_else("there is no `@compute` entry point to check"))
}
