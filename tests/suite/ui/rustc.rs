//! Runs rustc on one file, as a user's build would.

use std::path::{Path, PathBuf};
use std::process::Command;

/// Cargo has just brought our dependencies up to date, so the newest build of one is current.
fn library(dependencies: &Path, name: &str) -> String {
    let is_build = |path: &PathBuf| {
        let file = path.file_name().unwrap().to_string_lossy();
        file.starts_with(&format!("lib{name}-")) && file.ends_with(".rlib")
    };
    let builds = std::fs::read_dir(dependencies)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(is_build);
    let newest = builds.max_by_key(|path| path.metadata().unwrap().modified().unwrap());
    format!("{name}={}", newest.expect("the library is not built").display())
}

/// rustc, set to build against Laneguard into the tests' scratch folder.
pub fn command() -> Command {
    let executable = std::env::current_exe().unwrap();
    let dependencies = executable.parent().unwrap();
    let mut command = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    command
        // The names of hidden macros depend on these.
        .envs(["CARGO_PKG_NAME", "CARGO_PKG_VERSION", "CARGO_CRATE_NAME"].map(|name| (name, "ui")))
        .args(["--edition=2024", "--color=never", "-Adead_code", "--diagnostic-width=200"])
        .args(["--out-dir", env!("CARGO_TARGET_TMPDIR")])
        .arg(format!("-Ldependency={}", dependencies.display()))
        .args(["--extern", &library(dependencies, "laneguard")]);
    command
}

/// What rustc prints for a file, which is named from the tests' folder if it is in there.
pub fn compile(file: &Path) -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let output = command()
        .current_dir(root)
        .args(["--crate-type=lib", "--emit=metadata"])
        .arg(file.strip_prefix(root).unwrap_or(file))
        .output()
        .expect("cannot run rustc");
    let text = String::from_utf8_lossy(&output.stderr).replace('\\', "/");
    let is_summary = |block: &&str| {
        let starts = ["error: aborting", "For more information", "Some errors have"];
        starts.iter().any(|start| block.starts_with(start))
            || block.trim_end().ends_with(" emitted")
    };
    let blocks = text.split("\n\n").filter(|block| !block.trim().is_empty() && !is_summary(block));
    // Without the markers, so that the book can show a message as a user would see it.
    let lines = blocks
        .flat_map(|block| block.lines().chain([""]))
        .map(|line| line.split(" //~").next().unwrap().trim_end());
    let text = lines.collect::<Vec<_>>().join("\n");
    if text.is_empty() { text } else { format!("{}\n", text.trim_end()) }
}

/// Each message, with the line that it points at.
pub fn messages(output: &str) -> Vec<(usize, String)> {
    let mut messages: Vec<String> = Vec::new();
    for line in output.lines() {
        if line.starts_with("error") || line.starts_with("warning") {
            messages.push(String::new());
        }
        messages.last_mut().into_iter().for_each(|message| *message += &format!("{line}\n"));
    }
    let line_of = |message: &str| message.split_once("--> ")?.1.split(':').nth(1)?.parse().ok();
    messages.into_iter().map(|message| (line_of(&message).unwrap_or(0), message)).collect()
}
