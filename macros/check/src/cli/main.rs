//! The `laneguard-check` command: the lints, on WGSL files.

mod arguments;
mod assumptions;
mod directives;
mod output;
mod overrides;
mod shader;

use std::io::Write;
use std::process::ExitCode;

use arguments::{Command, Format, Settings};
use laneguard_check::{Level, Lint};
use shader::Shader;

const LINT_ERROR: u8 = 1;
const BAD_INPUT: u8 = 2;

fn main() -> ExitCode {
    let text = match arguments::parse() {
        Ok(Command::Check(settings)) => return check(&settings),
        Ok(Command::Explain(lint)) => lint.explanation().to_owned(),
        Ok(Command::Version) => format!("laneguard-check {}\n", env!("CARGO_PKG_VERSION")),
        Ok(Command::Help) => {
            let lints =
                Lint::ALL.iter().map(|lint| format!("  {:<18} {}\n", lint.name(), lint.summary()));
            format!("{}\nLints:\n{}", arguments::USAGE, lints.collect::<String>())
        }
        Err(error) => {
            eprintln!("error: {error}\n\nSee `laneguard-check --help`.");
            return BAD_INPUT.into();
        }
    };
    // A reader that has closed the pipe wants no more.
    let _ = std::io::stdout().write_all(text.as_bytes());
    ExitCode::SUCCESS
}

fn check(settings: &Settings) -> ExitCode {
    let shaders: Vec<Shader> =
        settings.files.iter().map(|path| Shader::check(path, settings)).collect();
    let _ = match settings.format {
        Format::Human => output::human(&shaders),
        Format::Json => output::json(&shaders),
    };
    let mut findings = shaders.iter().flat_map(Shader::findings);
    if shaders.iter().any(|shader| shader.entries.is_err()) {
        BAD_INPUT.into()
    } else if findings.any(|finding| finding.level == Level::Deny) {
        LINT_ERROR.into()
    } else {
        ExitCode::SUCCESS
    }
}
