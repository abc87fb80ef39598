//! The command line.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use laneguard_check::{Level, Lint};
use lexopt::prelude::*;

pub const USAGE: &str = "\
Finds races and atomic misuse in WGSL compute shaders.

Usage: laneguard-check [OPTIONS] FILE.wgsl...

Options:
  --format human|json      How to print findings [default: human]
  --single-workgroup AXES  The axes with one workgroup, such as `yz`, or `none`
                           [default: those that the shader never reads]
  --subgroup-size SIZES    The lanes in a subgroup, such as `32` or `32..=64`
                           [default: 4..=128]
  --override NAME=VALUE    The value of a pipeline override [default: the shader's]
  --allow LINT             Turn a lint off
  --deny LINT              Make a warning an error; `warnings` names them all
  --explain LINT           Describe a lint and its fix
  -h, --help               Print this
  -V, --version            Print the version

To opt out, put this comment before a statement or function, or at the end of a line:
  // laneguard: allow(LINT, reason = \"why it is safe\")

Exit status: 0 no error, 1 a lint error, 2 a file could not be read or parsed.
";

/// Stands for every lint that is not allowed, in a `deny`.
pub const WARNINGS: &str = "warnings";

pub enum Command {
    Check(Settings),
    Explain(Lint),
    Help,
    Version,
}

#[derive(Default)]
pub enum Format {
    #[default]
    Human,
    Json,
}

#[derive(Default)]
pub struct Settings {
    pub files: Vec<PathBuf>,
    pub format: Format,
    pub single_workgroup: Option<[bool; 3]>,
    pub subgroup_size: Option<RangeInclusive<u32>>,
    pub overrides: Vec<(String, f64)>,
    pub levels: Vec<(Lint, Level)>,
    pub denies_warnings: bool,
}

pub fn parse() -> Result<Command, lexopt::Error> {
    let (mut parser, mut settings) = (lexopt::Parser::from_env(), Settings::default());
    while let Some(argument) = parser.next()? {
        match argument {
            Short('h') | Long("help") => return Ok(Command::Help),
            Short('V') | Long("version") => return Ok(Command::Version),
            Long("explain") => return Ok(Command::Explain(lint(&parser.value()?.string()?)?)),
            Long("allow") => {
                settings.levels.push((lint(&parser.value()?.string()?)?, Level::Allow))
            }
            Long("deny") => match parser.value()?.string()?.as_str() {
                WARNINGS => settings.denies_warnings = true,
                name => settings.levels.push((lint(name)?, Level::Deny)),
            },
            Long("single-workgroup") => {
                settings.single_workgroup = Some(parser.value()?.parse_with(axes)?)
            }
            Long("subgroup-size") => {
                settings.subgroup_size = Some(parser.value()?.parse_with(sizes)?)
            }
            Long("override") => settings.overrides.push(parser.value()?.parse_with(assignment)?),
            Long("format") => {
                settings.format = parser.value()?.parse_with(|name| match name {
                    "human" => Ok(Format::Human),
                    "json" => Ok(Format::Json),
                    _ => Err("expected `human` or `json`"),
                })?;
            }
            Value(file) => settings.files.push(file.into()),
            _ => return Err(argument.unexpected()),
        }
    }
    if settings.files.is_empty() {
        Err("no file to check".into())
    } else {
        Ok(Command::Check(settings))
    }
}

pub fn lint(name: &str) -> Result<Lint, String> {
    Lint::from_name(name).ok_or_else(|| match Lint::suggest(name) {
        Some(nearest) => format!("unknown lint `{name}`; did you mean `{nearest}`?"),
        None => format!("unknown lint `{name}`"),
    })
}

fn axes(text: &str) -> Result<[bool; 3], &'static str> {
    match text {
        "none" => Ok([false; 3]),
        _ if !text.is_empty() && text.chars().all(|axis| "xyz".contains(axis)) => {
            Ok(['x', 'y', 'z'].map(|axis| text.contains(axis)))
        }
        _ => Err("expected some of `xyz`, or `none`"),
    }
}

fn sizes(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (least, most) = text.split_once("..=").unwrap_or((text, text));
    let size = |text: &str| {
        text.parse::<u32>().ok().filter(|n| n.is_power_of_two() && (4..=128).contains(n))
    };
    let sizes = size(least).zip(size(most)).map(|(least, most)| least..=most);
    sizes
        .filter(|sizes| !sizes.is_empty())
        .ok_or("expected a power of two from 4 to 128, or a range such as `32..=64`")
}

fn assignment(text: &str) -> Result<(String, f64), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    let value = value.parse::<bool>().map(f64::from).or(value.parse());
    Ok((name.to_owned(), value.map_err(|_| "expected a number, `true` or `false`")?))
}
