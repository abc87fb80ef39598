//! GLSL, by way of glslang and SPIR-V.

use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Output};

use super::{Facts, Program, spirv};
use crate::cli::limits;
use crate::cli::problem::Problem;
use crate::cli::settings::{Definition, Settings};
use crate::cli::text::{Gap, Kind, Place, Printed, Syntax, Token, Tokens};

/// The program's present name, and its older one.
const PROGRAMS: [&str; 2] = ["glslang", "glslangValidator"];
/// Lines in the output, Vulkan 1.2 for subgroups and shared blocks, and leave for OpenGL's loose uniforms.
const FLAGS: [&str; 7] = [
    "-g",
    "--target-env",
    "vulkan1.2",
    "-R",
    "--auto-map-bindings",
    "--auto-map-locations",
    "--quiet",
];
const UNDEFINED: &str = "if your build passes a macro that this needs, give it with `-D`, or under `[define]` in laneguard.toml";
/// Words in glslang's errors, and their usual cause.
const HELP: [(&str, &str); 3] = [
    ("undeclared identifier", UNDEFINED),
    ("unexpected IDENTIFIER", UNDEFINED),
    ("extension not supported", "a newer glslang may have this extension"),
];
const SOURCE: &str = "shader.comp";
const BINARY: &str = "shader.spv";

/// The name of `main`, if some GLSL is a compute shader rather than another stage or a library.
pub fn entry_point(tokens: &[Token], path: &Path) -> Option<Token> {
    let has_size = || tokens.iter().any(|token| token.text.starts_with("local_size_"));
    let is_named = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("comp"));
    let main = (0..tokens.len()).find(|&at| tokens.has(at, &["void", "main", "("]))?;
    (is_named || has_size()).then(|| tokens[main + 1])
}

pub fn compile(tokens: &[Token], settings: &Settings) -> Result<Program, Problem> {
    let (tokens, facts) = Facts::extract(tokens, Syntax::Glsl)?;
    super::refuse_placeholders(&tokens)?;
    limits::measure(&tokens)?;
    let lines = print(&tokens, &facts);
    let starts = lines.text.match_indices('\n').map(|(at, _)| at + 1);
    let starts: Vec<usize> = [0].into_iter().chain(starts).chain([lines.text.len()]).collect();
    let place = |line: usize| {
        lines.origins.of_range(*starts.get(line.checked_sub(1)?)?..*starts.get(line)?)
    };
    let failed = |error| Problem::new(format!("cannot run glslang: {error}"));
    let folder = tempfile::tempdir().map_err(failed)?;
    std::fs::write(folder.path().join(SOURCE), &lines.text).map_err(failed)?;
    let output = run(folder.path(), settings).map_err(|error| match error.kind() {
        ErrorKind::NotFound => Problem::new("GLSL needs glslang, which is not installed").help(
            "put `glslang` or `glslangValidator` on the PATH: it is in the Vulkan SDK, Debian's `glslang-tools` and Homebrew's `glslang`",
        ),
        _ => failed(error),
    })?;
    if !output.status.success() {
        return Err(first_error(&output, place));
    }
    let binary = std::fs::read(folder.path().join(BINARY)).map_err(failed)?;
    Ok(Program { facts, ..spirv::compile(&binary, settings, &mut |_, line| place(line))? })
}

fn print(mut tokens: &[Token], facts: &Facts) -> Printed {
    let mut printed = Printed::default();
    // Godot names the stage in a line of its own.
    if tokens.has(0, &["#", "[", "compute", "]"]) {
        tokens = &tokens[4..];
    }
    if !tokens.iter().any(|token| token.directive() == Some("version")) {
        printed.text += "#version 450";
    }
    let mut markers = facts.markers;
    for (at, token) in tokens.iter().enumerate() {
        let is_code = token.gap == Gap::Line && token.kind != Kind::Directive;
        if let Some([assume, workgroups]) = markers.take_if(|_| is_code) {
            printed.text += &format!("\nvoid {assume}(const bool condition) {{}}");
            printed.text += &format!("void {workgroups}(const uint axis, const uint count) {{}}");
        }
        // OpenGL ES wants its version on the first line.
        let is_first = at == 0 && printed.text.is_empty();
        printed.push(&Token { gap: if is_first { Gap::None } else { token.gap }, ..*token });
    }
    printed.text.push('\n');
    printed
}

fn run(folder: &Path, settings: &Settings) -> std::io::Result<Output> {
    let macros = settings.definitions.iter().filter_map(|(name, definition)| match definition {
        _ if !name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_') => None,
        Definition::Flag(is_set) => is_set.then(|| format!("-D{name}=1")),
        Definition::Code(code) => Some(format!("-D{name}={}", code.replace('\n', " "))),
    });
    let run = |program| {
        let mut command = Command::new(program);
        command
            .current_dir(folder)
            .args(FLAGS)
            .args(macros.clone())
            .args(["-o", BINARY, SOURCE])
            .output()
    };
    run(PROGRAMS[0]).or_else(|_| run(PROGRAMS[1]))
}

/// glslang writes `ERROR: FILE:LINE: MESSAGE`.
fn first_error(output: &Output, place: impl Fn(usize) -> Option<Place>) -> Problem {
    let text = [&output.stdout[..], &output.stderr].concat();
    let text = String::from_utf8_lossy(&text);
    let Some(error) = text.lines().find_map(|line| line.strip_prefix("ERROR: ")) else {
        return Problem::new(format!("glslang failed ({}): {}", output.status, text.trim()));
    };
    let located = error.strip_prefix(SOURCE).and_then(|rest| rest.get(1..)?.split_once(": "));
    let (line, message) = located.unwrap_or(("", error));
    let help = HELP.iter().find(|(words, _)| message.contains(words));
    let help = help.map(|(_, help)| help.to_string());
    let problem = Problem { help, ..Problem::new(format!("glslang: {}", message.trim())) };
    line.parse().ok().and_then(place).into_iter().fold(problem, Problem::at)
}
