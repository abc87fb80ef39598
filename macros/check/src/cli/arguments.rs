//! The command line.

use std::path::PathBuf;

use crate::{Level, Lint};
use lexopt::prelude::*;

use crate::cli::settings::{self, Definition, Rule, Settings};

pub const USAGE: &str = "\
Finds races and atomic misuse in compute shaders.

Usage: laneguard-check [OPTIONS] PATH...

A PATH is a folder, a file, or `-` for standard input. Shaders may be WGSL, WESL, GLSL or
SPIR-V, or strings in Rust, JavaScript, TypeScript, Python, C or C++.

Putting shaders together:
  -D NAME[=CODE]           Set a condition, or give the code for a macro or placeholder
  -U NAME                  Say that a condition is never set
  -I FOLDER                Look here too for includes and imports
  --prepend FILE           Join this file to the front of each shader
  --combinations N         How many combinations of open conditions to check
                           [default: 8 to 64, by the length of the shader]

What the host does:
  --single-workgroup AXES  The axes with one workgroup, such as `yz`, or `none`
                           [default: those that the shader never reads]
  --subgroup-size SIZES    The lanes in a subgroup, such as `32` or `32..=64`
                           [default: 4..=128]
  --override NAME=VALUE    The value of an override or a specialisation constant

Reporting:
  --format FORMAT          `human`, `json`, `sarif` or `github` [default: human]
  --allow LINT             Turn a lint off
  --deny LINT              Make a warning an error; `warnings` names them all
  --baseline FILE          Leave out the findings that this file lists
  --write-baseline FILE    List the present findings in this file

Other options:
  --config FILE            The settings [default: the laneguard.toml nearest to each file]
  --explain LINT           Describe a lint and its fix
  -h, --help               Print this
  -V, --version            Print the version

Comments in a shader:
  // laneguard: allow(LINT, reason = \"why it is safe\")   before a statement or function
  // laneguard: assume(CONDITION)                        before a statement or entry point
  // laneguard: workgroups(X, Y, Z)                      before an entry point; `_` is any count
  // laneguard: distinct, or sorted                      before a read-only binding

Exit status: 0 no error, 1 a lint error, 2 something could not be checked or written.
";

pub enum Command {
    Check(Box<Request>),
    Explain(Lint),
    Help,
    Version,
}

#[derive(Clone, Copy, Default)]
pub enum Format {
    #[default]
    Human,
    Json,
    Sarif,
    Github,
}

pub enum BaselineUse {
    Read(PathBuf),
    Write(PathBuf),
}

#[derive(Default)]
pub struct Request {
    pub paths: Vec<PathBuf>,
    pub format: Format,
    pub config: Option<PathBuf>,
    pub baseline: Option<BaselineUse>,
    pub settings: Settings,
}

pub fn parse() -> Result<Command, lexopt::Error> {
    let (mut parser, mut request) = (lexopt::Parser::from_env(), Request::default());
    let given = &mut request.settings;
    while let Some(argument) = parser.next()? {
        match argument {
            Short('h') | Long("help") => return Ok(Command::Help),
            Short('V') | Long("version") => return Ok(Command::Version),
            Long("explain") => {
                return Ok(Command::Explain(settings::lint(&parser.value()?.string()?)?));
            }
            Long(verb @ ("allow" | "deny")) => {
                let level = if verb == "allow" { Level::Allow } else { Level::Deny };
                given.rules.push(Rule::parse(&parser.value()?.string()?, level)?);
            }
            Short('D') => {
                let text = &*parser.value()?.string()?.leak();
                let (name, definition) = match text.split_once('=') {
                    Some((name, code)) => (name, Definition::Code(code)),
                    None => (text, Definition::Flag(true)),
                };
                given.definitions.insert(name.to_owned(), definition);
            }
            Short('U') => {
                given.definitions.insert(parser.value()?.string()?, Definition::Flag(false));
            }
            Short('I') => given.include.push(parser.value()?.into()),
            Long("prepend") => given.prepend.push(parser.value()?.into()),
            Long("combinations") => given.combinations = Some(parser.value()?.parse()?),
            Long("single-workgroup") => {
                given.single_workgroup = Some(parser.value()?.parse_with(settings::axes)?);
            }
            Long("subgroup-size") => {
                given.subgroup_size = Some(parser.value()?.parse_with(settings::sizes)?);
            }
            Long("override") => given.overrides.push(parser.value()?.parse_with(assignment)?),
            Long("format") => request.format = parser.value()?.parse_with(format)?,
            Long("config") => request.config = Some(parser.value()?.into()),
            Long("baseline") => request.baseline = Some(BaselineUse::Read(parser.value()?.into())),
            Long("write-baseline") => {
                request.baseline = Some(BaselineUse::Write(parser.value()?.into()));
            }
            Value(path) => request.paths.push(path.into()),
            _ => return Err(argument.unexpected()),
        }
    }
    match request.paths.is_empty() {
        true => Err("no file to check; `laneguard-check .` checks this folder".into()),
        false => Ok(Command::Check(Box::new(request))),
    }
}

fn format(name: &str) -> Result<Format, &'static str> {
    match name {
        "human" => Ok(Format::Human),
        "json" => Ok(Format::Json),
        "sarif" => Ok(Format::Sarif),
        "github" => Ok(Format::Github),
        _ => Err("expected `human` or `json`, or for CI `sarif` or `github`"),
    }
}

fn assignment(text: &str) -> Result<(String, f64), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), settings::number(value)?))
}
