//! Builds the book's playground and the tutorials' buttons into `book/src/live/pkg`.
//!
//! usage: build-live [FOLDER PACKAGE...]
//!
//! Any other packages go to `FOLDER`. Built along with the book's, they share its dependencies.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use wasm_bindgen_cli_support::Bindgen;

const PARTS: [&str; 2] = ["laneguard-playground", "laneguard-demos"];
const TARGET: &str = "wasm32-unknown-unknown";

/// One of Cargo's.
#[derive(Deserialize)]
struct Message {
    #[serde(default)]
    filenames: Vec<PathBuf>,
}

fn main() -> Result<()> {
    let book = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let mut packages = Vec::from(PARTS.map(|part| (part, book.join("src/live/pkg"))));
    if let [folder, others @ ..] = &arguments[..] {
        packages.extend(others.iter().map(|package| (package.as_str(), folder.into())));
    }
    let built = build(&book, packages.iter().map(|(package, _)| *package))?;
    for (package, folder) in packages {
        let name = format!("{}.wasm", package.replace('-', "_"));
        let module = built.iter().find(|file| file.ends_with(&name));
        Bindgen::new()
            .input_path(module.with_context(|| format!("`{package}` has no `cdylib`"))?)
            .web(true)?
            .omit_default_module_path(false)
            .remove_name_section(PARTS.contains(&package))
            .generate(folder)?;
    }
    Ok(())
}

/// Returns the files that Cargo has made.
fn build<'a>(book: &Path, packages: impl Iterator<Item = &'a str>) -> Result<Vec<PathBuf>> {
    let output = Command::new(env!("CARGO"))
        .current_dir(book.join(".."))
        .args(["build", "--profile", "web", "--target", TARGET])
        .arg("--message-format=json-render-diagnostics")
        .args(packages.flat_map(|package| ["--package", package]))
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "the build failed; it needs `rustup target add {TARGET}`");
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Message>();
    let messages: Vec<Message> = messages.collect::<Result<_, _>>()?;
    Ok(messages.into_iter().flat_map(|message| message.filenames).collect())
}
