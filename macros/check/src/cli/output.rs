//! Prints findings, for people on stderr or for programs on stdout.

use std::error::Error;
use std::io::{IsTerminal, Write};
use std::ops::Range;

use codespan_reporting::diagnostic::{Diagnostic, Label, Severity};
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term::termcolor::{ColorChoice, StandardStream};
use codespan_reporting::term::{self, Chars, Config};
use laneguard_check::{Finding, Level};
use serde_json::{Value, json};

use crate::shader::{Entry, Problem, Shader};

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Proved,
    Unproven,
    Rejected,
}

impl Verdict {
    fn of(entry: &Entry) -> Verdict {
        let findings = &entry.report.findings;
        if findings.iter().any(|finding| finding.level == Level::Deny) {
            Verdict::Rejected
        } else if findings.is_empty() {
            Verdict::Proved
        } else {
            Verdict::Unproven
        }
    }

    fn name(self) -> &'static str {
        match self {
            Verdict::Proved => "proved",
            Verdict::Unproven => "unproven",
            Verdict::Rejected => "rejected",
        }
    }
}

fn finding_diagnostic(finding: &Finding) -> Diagnostic<()> {
    let primary =
        finding.span.to_range().map(|range| Label::primary((), range).with_message(&finding.label));
    let related = finding.related.iter().filter_map(|(span, label)| {
        Some(Label::secondary((), span.to_range()?).with_message(label))
    });
    let notes = finding.notes.iter().map(|note| format!("note: {note}"));
    let help = [
        format!("help: {}", finding.help),
        format!("help: {}", finding.opt_out),
        format!("see `laneguard-check --explain {}`", finding.lint),
    ];
    Diagnostic::new(if finding.level == Level::Deny { Severity::Error } else { Severity::Warning })
        .with_message(format!("[{}] {}", finding.lint, finding.message))
        .with_labels_iter(primary.into_iter().chain(related))
        .with_notes_iter(notes.chain(help))
}

/// What the host must keep true for the proofs of an entry point to hold.
fn grounds_diagnostic(shader: &Shader, entry: &Entry) -> Option<Diagnostic<()>> {
    let preconditions = entry
        .report
        .preconditions
        .iter()
        .map(|precondition| format!("`{}`", precondition.description));
    let grounds: Vec<String> = preconditions.chain(entry.assumptions.iter().cloned()).collect();
    let message = format!("{}: the verdict on `{}` assumes that", shader.path, entry.name);
    (Verdict::of(entry) != Verdict::Rejected && !grounds.is_empty())
        .then(|| Diagnostic::note().with_message(message).with_notes(grounds))
}

fn problem_diagnostic(shader: &Shader, problem: &Problem) -> Diagnostic<()> {
    let labels = problem
        .labels
        .iter()
        .map(|(range, label)| Label::primary((), range.clone()).with_message(label));
    let named = !problem.labels.is_empty() || problem.message.contains(&shader.path);
    let message = if named {
        problem.message.clone()
    } else {
        format!("{}: {}", shader.path, problem.message)
    };
    Diagnostic::error().with_message(message).with_labels_iter(labels)
}

pub fn human(shaders: &[Shader]) -> Result<(), Box<dyn Error>> {
    let colour =
        if std::io::stderr().is_terminal() { ColorChoice::Auto } else { ColorChoice::Never };
    let mut out = StandardStream::stderr(colour);
    let config = Config { chars: Chars::ascii(), ..Config::default() };
    for shader in shaders {
        let file = SimpleFile::new(&shader.path, &shader.source);
        let notes = shader
            .notes
            .iter()
            .map(|note| Diagnostic::note().with_message(format!("{}: {note}", shader.path)));
        let problem =
            shader.entries.as_ref().err().map(|problem| problem_diagnostic(shader, problem));
        let grounds =
            shader.entries.iter().flatten().filter_map(|entry| grounds_diagnostic(shader, entry));
        for diagnostic in notes
            .chain(problem)
            .chain(shader.findings().into_iter().map(finding_diagnostic))
            .chain(grounds)
        {
            term::emit_to_write_style(&mut out, &config, &file, &diagnostic)?;
        }
    }
    let verdicts: Vec<Verdict> = shaders
        .iter()
        .flat_map(|shader| shader.entries.iter().flatten())
        .map(Verdict::of)
        .collect();
    let count = |verdict: Verdict| {
        format!("{} {}", verdicts.iter().filter(|&&v| v == verdict).count(), verdict.name())
    };
    if !verdicts.is_empty() {
        writeln!(
            out,
            "entry points: {}",
            [Verdict::Proved, Verdict::Unproven, Verdict::Rejected].map(count).join(", ")
        )?;
    }
    Ok(())
}

/// Lines and columns count from 1, columns in characters.
fn location(source: &str, range: Option<Range<usize>>) -> Value {
    let position = |at: usize| {
        let before = source.get(..at).unwrap_or(source);
        let line = before.rsplit('\n').next().unwrap_or_default();
        (before.matches('\n').count() + 1, line.chars().count() + 1)
    };
    range.map_or(Value::Null, |range| {
        let (start, end) = (position(range.start), position(range.end));
        json!({ "line": start.0, "column": start.1, "end_line": end.0, "end_column": end.1 })
    })
}

fn finding_json(source: &str, finding: &Finding) -> Value {
    let related = finding.related.iter().map(
        |(span, label)| json!({ "location": location(source, span.to_range()), "label": label }),
    );
    let witness = finding.witness.as_ref().map(|witness| {
        let threads = witness.threads.map(
            |thread| json!({ "workgroup": thread.workgroup, "local_index": thread.local_index }),
        );
        json!({ "threads": threads, "index": witness.index, "workgroups": witness.workgroups, "subgroup_size": witness.subgroup_size })
    });
    json!({
        "lint": finding.lint.name(),
        "level": if finding.level == Level::Deny { "error" } else { "warning" },
        "message": finding.message,
        "location": location(source, finding.span.to_range()),
        "label": finding.label,
        "related": related.collect::<Vec<_>>(),
        "notes": finding.notes,
        "help": finding.help,
        "witness": witness,
    })
}

pub fn json(shaders: &[Shader]) -> Result<(), Box<dyn Error>> {
    let files = shaders.iter().map(|shader| {
        let entries = shader.entries.iter().flatten().map(|entry| {
            json!({
                "name": entry.name,
                "verdict": Verdict::of(entry).name(),
                "single_workgroup": entry.single_workgroup,
                "preconditions": entry.report.preconditions.iter().map(|p| &p.description).collect::<Vec<_>>(),
                "assumptions": entry.assumptions,
                "findings": entry.report.findings.iter().map(|f| finding_json(&shader.source, f)).collect::<Vec<_>>(),
            })
        });
        let error = shader.entries.as_ref().err().map(|problem| {
            json!({ "message": problem.message, "location": location(&shader.source, problem.labels.first().map(|label| label.0.clone())) })
        });
        json!({ "file": shader.path, "error": error, "notes": shader.notes, "entry_points": entries.collect::<Vec<_>>() })
    });
    Ok(writeln!(std::io::stdout(), "{:#}", json!({ "files": files.collect::<Vec<_>>() }))?)
}
