//! Text for people.

use std::error::Error;
use std::io::{IsTerminal, Write};

use crate::Level;
use codespan_reporting::diagnostic::{Diagnostic, Label, LabelStyle, Severity};
use codespan_reporting::term::termcolor::{BufferedStandardStream, ColorChoice};
use codespan_reporting::term::{self, Chars, Config};

use super::excerpts::Excerpts;
use crate::cli::problem::Problem;
use crate::cli::report::{Entry, FileReport, Finding, Report, Verdict};
use crate::cli::text::Place;

type Outcome = Result<(), Box<dyn Error>>;

struct Printer(BufferedStandardStream);

pub fn write(report: &Report) -> Outcome {
    let mut printer = Printer::new();
    let mut findings = report.findings().into_iter().peekable();
    for (position, file) in report.files.iter().enumerate() {
        for note in &file.notes {
            printer.emit(Diagnostic::note().with_message(format!("{}: {note}", file.name)), [])?;
        }
        file.failures.iter().try_for_each(|failure| printer.problem(file, &failure.problem))?;
        while let Some(shown) = findings.next_if(|shown| shown.position == position) {
            printer.finding(file, shown.finding)?;
        }
        file.entries.iter().try_for_each(|entry| printer.grounds(file, entry))?;
    }
    printer.0.flush()?;
    warn(report)?;
    Ok(write!(std::io::stderr(), "{}", summary(report))?)
}

pub fn warn(report: &Report) -> Outcome {
    let mut printer = Printer::new();
    for warning in &report.warnings {
        printer.emit(Diagnostic::warning().with_message(warning), [])?;
    }
    Ok(printer.0.flush()?)
}

impl Printer {
    fn new() -> Printer {
        let is_terminal = std::io::stderr().is_terminal();
        Printer(BufferedStandardStream::stderr(if is_terminal {
            ColorChoice::Auto
        } else {
            ColorChoice::Never
        }))
    }

    fn emit<'a>(
        &mut self,
        diagnostic: Diagnostic<usize>,
        labels: impl IntoIterator<Item = (LabelStyle, Place, &'a String)>,
    ) -> Outcome {
        let mut excerpts = Excerpts::default();
        let diagnostic =
            diagnostic.with_labels_iter(labels.into_iter().map(|(style, place, text)| {
                let (excerpt, range) = excerpts.add(place);
                Label::new(style, excerpt, range).with_message(text)
            }));
        let config = Config { chars: Chars::ascii(), ..Config::default() };
        Ok(term::emit_to_write_style(&mut self.0, &config, &excerpts, &diagnostic)?)
    }

    fn finding(&mut self, file: &FileReport, finding: &Finding) -> Outcome {
        let primary = [(LabelStyle::Primary, finding.place, &finding.label)];
        let related =
            finding.related.iter().map(|(place, text)| (LabelStyle::Secondary, *place, text));
        let labels = primary.into_iter().chain(related).filter_map(|it| Some((it.0, it.1?, it.2)));
        let is_elsewhere = finding.place.is_none_or(|place| place.file.path != file.path);
        let source = is_elsewhere.then(|| format!("this is found in {}", file.name));
        let notes =
            source.into_iter().chain(finding.all_notes()).map(|note| format!("note: {note}"));
        let help = [
            format!("help: {}", finding.help),
            format!("help: {}", finding.opt_out),
            format!("see `laneguard-check --explain {}`", finding.lint),
        ];
        let severity =
            if finding.level == Level::Deny { Severity::Error } else { Severity::Warning };
        let message = format!("[{}] {}", finding.lint, finding.message);
        self.emit(
            Diagnostic::new(severity).with_message(message).with_notes_iter(notes.chain(help)),
            labels,
        )
    }

    fn problem(&mut self, file: &FileReport, problem: &Problem) -> Outcome {
        let message = match problem.place() {
            Some(place) if place.file.path == file.path => problem.message.clone(),
            _ => named(file, problem),
        };
        let help = problem.help.iter().map(|help| format!("help: {help}"));
        let labels = problem.labels.iter().map(|(place, text)| (LabelStyle::Primary, *place, text));
        self.emit(Diagnostic::error().with_message(message).with_notes_iter(help), labels)
    }

    /// What the host must keep true for the proofs of an entry point to hold.
    fn grounds(&mut self, file: &FileReport, entry: &Entry) -> Outcome {
        let preconditions = entry.preconditions.iter().map(|text| format!("`{text}`"));
        let grounds: Vec<String> = preconditions.chain(entry.assumptions.iter().cloned()).collect();
        if entry.verdict() == Verdict::Rejected || grounds.is_empty() {
            return Ok(());
        }
        let message = format!("{}: the verdict on `{}` assumes that", file.name, entry.name);
        self.emit(Diagnostic::note().with_message(message).with_notes(grounds), [])
    }
}

/// A problem's message, with the name of the file unless it has that already.
fn named(file: &FileReport, problem: &Problem) -> String {
    match problem.message.contains(&file.name) {
        true => problem.message.clone(),
        false => format!("{}: {}", file.name, problem.message),
    }
}

/// What was checked, and what was not and why.
pub fn summary(report: &Report) -> String {
    let counts = |counts: &[(usize, &str)], always: usize| {
        let shown = counts.iter().enumerate().filter(|(at, count)| *at < always || count.0 > 0);
        Vec::from_iter(shown.map(|(_, (count, what))| format!("{count} {what}"))).join(", ")
    };
    let files = |test: fn(&FileReport) -> bool| report.files.iter().filter(|it| test(it)).count();
    let files = [
        (files(|file| !file.entries.is_empty() && file.failures.is_empty()), "checked"),
        (files(|file| !file.entries.is_empty() && !file.failures.is_empty()), "checked in part"),
        (files(|file| file.entries.is_empty() && !file.failures.is_empty()), "not checked"),
        (files(FileReport::is_library), "with no compute entry point"),
    ];
    let verdicts = [Verdict::Proved, Verdict::Unproven, Verdict::Rejected];
    let verdicts = verdicts.map(|verdict| (report.count(verdict), verdict.name()));
    let entries = [&verdicts[..], &[(report.count_unchecked(), "not checked")]].concat();
    let reasons =
        report.failures().map(|(file, it)| format!("not checked: {}\n", named(file, &it.problem)));
    let accepted = Some(report.count_in_baseline()).filter(|&count| count > 0);
    let accepted = accepted.map(|count| format!("findings in the baseline: {count}\n"));
    let totals = format!("files: {}\nentry points: {}\n", counts(&files, 1), counts(&entries, 3));
    reasons.chain(accepted).chain([totals]).collect()
}
