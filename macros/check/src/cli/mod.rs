//! The `laneguard-check` command: the lints, on shaders as their projects keep them.
//!
//! `run` finds the files, and `examine` takes each through `text`, `compose` and `front` to `check`.

mod arguments;
mod baseline;
mod check;
mod compose;
mod config;
mod examine;
mod front;
mod limits;
mod output;
mod overrides;
mod paths;
mod problem;
mod project;
mod report;
mod run;
mod settings;
mod text;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::{Level, Lint};
use arguments::{BaselineUse, Command, Request};
use examine::Examination;
use project::Project;
use report::FileReport;
use settings::Settings;

const LINT_ERROR: u8 = 1;
const BAD_INPUT: u8 = 2;

/// Checks a WGSL shader that is in no file, and gives what `--format json` gives for a file.
pub fn check_wgsl(text: &str) -> serde_json::Value {
    let path = PathBuf::from("shader.wgsl");
    let project = Project::with_text(&path, text);
    let mut report =
        FileReport { name: project.name(&path), path, is_named: true, ..Default::default() };
    Examination { project: &project, settings: &Settings::default(), report: &mut report }.run();
    output::json::file(&report)
}

pub fn main() -> ExitCode {
    obey().unwrap_or_else(|error| {
        // If this fails too, the status is all that is left to say it.
        let _ = writeln!(std::io::stderr(), "error: {error}");
        BAD_INPUT.into()
    })
}

fn obey() -> Result<ExitCode, String> {
    let command =
        arguments::parse().map_err(|it| format!("{it}\n\nSee `laneguard-check --help`."))?;
    let text = match command {
        Command::Check(request) => return check(&request),
        Command::Explain(lint) => lint.explanation().to_owned(),
        Command::Version => format!("laneguard-check {}\n", env!("CARGO_PKG_VERSION")),
        Command::Help => {
            let lints =
                Lint::ALL.iter().map(|lint| format!("  {:<22} {}\n", lint.name(), lint.summary()));
            format!("{}\nLints:\n{}", arguments::USAGE, lints.collect::<String>())
        }
    };
    output::print(&text).map(|()| ExitCode::SUCCESS)
}

fn check(request: &Request) -> Result<ExitCode, String> {
    let mut configs = run::Configs::new(request.config.as_deref())?;
    let config = configs.at(&paths::whole(&request.paths[0]))?;
    let configured = config.and_then(|config| config.baseline.clone()).map(BaselineUse::Read);
    let mut report = run::run(request, &mut configs)?;
    let (verb, path, outcome) = match request.baseline.as_ref().or(configured.as_ref()) {
        Some(BaselineUse::Read(path)) => ("read", &**path, baseline::apply(&mut report, path)),
        Some(BaselineUse::Write(path)) => ("write", &**path, baseline::write(&mut report, path)),
        None => ("", "".as_ref(), Ok(())),
    };
    outcome
        .map_err(|error| format!("cannot {verb} the baseline {}: {error}", paths::shown(path)))?;
    output::write(&report, request.format)?;
    Ok(if report.failures().next().is_some() {
        BAD_INPUT.into()
    } else if report.findings().iter().any(|shown| shown.finding.level == Level::Deny) {
        LINT_ERROR.into()
    } else {
        ExitCode::SUCCESS
    })
}
