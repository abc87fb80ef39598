//! Prints a report, for people on stderr or for programs on stdout.

mod excerpts;
mod github;
mod human;
pub mod json;
mod sarif;

use std::io::Write;

use crate::cli::arguments::Format;
use crate::cli::paths;
use crate::cli::report::{FileReport, Finding, Report};
use crate::cli::text::Place;

pub fn write(report: &Report, format: Format) -> Result<(), String> {
    let unwritten = |error| format!("cannot write to standard error: {error}");
    match format {
        Format::Human => return human::write(report).map_err(unwritten),
        Format::Json => print(&format!("{:#}\n", json::document(report)))?,
        Format::Sarif => print(&format!("{:#}\n", sarif::document(report)))?,
        Format::Github => print(&(github::commands(report) + &human::summary(report)))?,
    }
    human::warn(report).map_err(unwritten)
}

pub fn print(text: &str) -> Result<(), String> {
    let mut out = std::io::stdout().lock();
    let written = out.write_all(text.as_bytes()).and_then(|()| out.flush());
    written.map_err(|error| format!("cannot write to standard output: {error}"))
}

/// The file of a place, or else the file that was checked, from the current folder. That is the top
/// of the repository in CI.
fn repository_path(place: Option<Place>, checked: &FileReport) -> String {
    let path = place.map_or(&checked.path, |place| &place.file.path);
    paths::relative(&paths::whole(path), &paths::current_folder())
}

/// A finding as plain text, for a program that shows its code.
fn plain(finding: &Finding) -> String {
    let notes = finding.all_notes().map(|note| format!("\nnote: {note}"));
    format!("{}{}\nhelp: {}", finding.message, notes.collect::<String>(), finding.help)
}
