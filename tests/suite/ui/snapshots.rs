//! Compiles each file under `tests/ui` as a user would, and compares what rustc prints.
//!
//! A file's `//~ TEXT` comments each name a message that must point at that line, and there may be
//! no others; so a file without any must compile in silence. The whole output must also match the
//! `.stderr` file beside it. `LANEGUARD_BLESS=1` rewrites those, and `LANEGUARD_UI=PART` runs only
//! the files with that in their path.

use super::rustc::{compile, messages};
use std::path::{Path, PathBuf};

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn check(file: &Path) -> Result<(), String> {
    let (output, source) = (compile(file), std::fs::read_to_string(file).unwrap());
    let mut unexpected = messages(&output);
    for (index, line) in source.lines().enumerate() {
        for wanted in line.split("//~").skip(1).map(str::trim) {
            let found = unexpected
                .iter()
                .position(|(line, message)| *line == index + 1 && message.contains(wanted));
            unexpected
                .remove(found.ok_or(format!("no `{wanted}` at line {} in:\n{output}", index + 1))?);
        }
    }
    if let Some((_, message)) = unexpected.first() {
        return Err(format!("an unexpected message:\n{message}"));
    }
    let snapshot = file.with_extension("stderr");
    if std::env::var_os("LANEGUARD_BLESS").is_some() && !output.is_empty() {
        std::fs::write(&snapshot, &output).unwrap();
    }
    match std::fs::read_to_string(&snapshot).unwrap_or_default().replace('\r', "") == output {
        true => Ok(()),
        false => Err(format!("the output differs from its snapshot:\n{output}")),
    }
}

#[test]
fn messages_match_their_snapshots() {
    let part = std::env::var("LANEGUARD_UI").unwrap_or_default();
    let mut files = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("ui"));
    files.retain(|file| {
        file.extension().is_some_and(|extension| extension == "rs")
            && file.to_string_lossy().contains(&part)
    });
    files.sort();
    assert!(!files.is_empty(), "no file matches");
    let failures: Vec<String> = files
        .iter()
        .filter_map(|file| Some(format!("{}: {}", file.display(), check(file).err()?)))
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
