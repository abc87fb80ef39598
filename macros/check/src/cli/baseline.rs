//! The findings that a team has accepted for now. They are known by their code, and not by their
//! line, so they stay accepted when it moves.
//!
//! The checker reports an access once, so an accepted race can hide a new one with the same access.
//! A finding is therefore accepted only while its entry point gains no access without a proof.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::cli::paths;
use crate::cli::report::{Entry, FileReport, Finding, Report};

const VERSION: u32 = 1;
/// The most characters of a finding's code that are kept.
const MAX_CODE: usize = 120;

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Deserialize, Serialize)]
struct Stored {
    version: u32,
    findings: Vec<Accepted>,
}

#[derive(Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Accepted {
    #[serde(flatten)]
    key: Key,
    unproven_accesses: usize,
}

#[derive(Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    /// From the folder of the baseline.
    file: String,
    /// The file that has the entry point.
    shader: String,
    entry_point: String,
    lint: String,
    code: String,
}

/// The code that a finding points at, without its spaces.
fn code(finding: &Finding) -> String {
    let text = finding.place.map_or("", |place| place.text());
    text.split_whitespace().flat_map(str::chars).take(MAX_CODE).collect()
}

/// Calls `visit` with each entry point, and the keys of its findings.
fn each(report: &mut Report, baseline: &Path, mut visit: impl FnMut(&mut Entry, Vec<Key>)) {
    let folder = paths::whole(baseline.parent().filter(|it| it.is_dir()).unwrap_or(Path::new(".")));
    for FileReport { path, entries, .. } in &mut report.files {
        for entry in entries {
            let keys = entry.findings.iter().map(|finding| Key {
                file: paths::relative(finding.place.map_or(path, |it| &it.file.path), &folder),
                shader: paths::relative(path, &folder),
                entry_point: entry.name.clone(),
                lint: finding.lint.to_string(),
                code: code(finding),
            });
            let keys = keys.collect();
            visit(entry, keys);
        }
    }
}

/// Marks the findings that a baseline lists, each as often as it does.
pub fn apply(report: &mut Report, path: &Path) -> Result<(), Box<dyn Error>> {
    let bytes = std::fs::read(path)?;
    let text = paths::decode(&bytes);
    let Versioned { version } = serde_json::from_str(&text)?;
    if version != VERSION {
        return Err(
            format!("it has version {version}, and this command reads version {VERSION}").into()
        );
    }
    let mut left: BTreeMap<Key, Vec<usize>> = BTreeMap::new();
    for Accepted { key, unproven_accesses } in serde_json::from_str::<Stored>(&text)?.findings {
        left.entry(key).or_default().push(unproven_accesses);
    }
    each(report, path, |entry, keys| {
        let counts = Vec::from_iter(keys.iter().map(|key| left.get_mut(key)?.pop()));
        // A new finding explains the new accesses well enough.
        let has_grown = counts.iter().all(|count| count.is_some_and(|it| it < entry.unproven));
        for (finding, count) in entry.findings.iter_mut().zip(counts) {
            finding.is_in_baseline = count.is_some() && !has_grown;
            finding.notes.extend(has_grown.then(|| {
                format!(
                    "the baseline lists this, but `{}` has since gained an access with no proof",
                    entry.name
                )
            }));
        }
    });
    Ok(())
}

/// Lists and marks every finding. The old file stays until the new one is whole.
pub fn write(report: &mut Report, path: &Path) -> Result<(), Box<dyn Error>> {
    let mut findings = Vec::new();
    each(report, path, |entry, keys| {
        findings.extend(
            keys.into_iter().map(|key| Accepted { key, unproven_accesses: entry.unproven }),
        );
        entry.findings.iter_mut().for_each(|finding| finding.is_in_baseline = true);
    });
    findings.sort();
    let text = serde_json::to_string_pretty(&Stored { version: VERSION, findings })?;
    let draft = path.with_added_extension("new");
    let written = std::fs::File::create(&draft).and_then(|mut file| writeln!(file, "{text}"));
    let outcome = written.and_then(|()| std::fs::rename(&draft, path));
    Ok(outcome.inspect_err(|_| drop(std::fs::remove_file(&draft)))?)
}
