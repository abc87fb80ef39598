//! The findings that a team has accepted for now. They are known by their code, and not by their
//! line, so they stay accepted when it moves.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::paths;
use crate::report::{FileReport, Finding, Report};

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
    findings: Vec<Key>,
}

#[derive(Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    /// From the folder of the baseline.
    file: String,
    entry_point: String,
    lint: String,
    code: String,
}

/// The code that a finding points at, without its spaces.
fn code(finding: &Finding) -> String {
    let text = finding.place.map_or("", |place| place.text());
    text.split_whitespace().flat_map(str::chars).take(MAX_CODE).collect()
}

/// Calls `visit` with each finding and its key.
fn each(report: &mut Report, baseline: &Path, mut visit: impl FnMut(Key, &mut Finding)) {
    let folder = paths::whole(baseline.parent().filter(|it| it.is_dir()).unwrap_or(Path::new(".")));
    for FileReport { path, entries, .. } in &mut report.files {
        for entry in entries {
            for finding in &mut entry.findings {
                let file = paths::relative(finding.place.map_or(path, |it| &it.file.path), &folder);
                let (entry_point, lint) = (entry.name.clone(), finding.lint.to_string());
                visit(Key { file, entry_point, lint, code: code(finding) }, finding);
            }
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
    let mut left: BTreeMap<Key, usize> = BTreeMap::new();
    for key in serde_json::from_str::<Stored>(&text)?.findings {
        *left.entry(key).or_default() += 1;
    }
    each(report, path, |key, finding| {
        if let Some(count @ 1..) = left.get_mut(&key) {
            *count -= 1;
            finding.is_in_baseline = true;
        }
    });
    Ok(())
}

/// Lists and marks every finding. The old file stays until the new one is whole.
pub fn write(report: &mut Report, path: &Path) -> Result<(), Box<dyn Error>> {
    let mut findings = Vec::new();
    each(report, path, |key, finding| {
        findings.push(key);
        finding.is_in_baseline = true;
    });
    findings.sort();
    let text = serde_json::to_string_pretty(&Stored { version: VERSION, findings })?;
    let draft = path.with_added_extension("new");
    let written = std::fs::File::create(&draft).and_then(|mut file| writeln!(file, "{text}"));
    let outcome = written.and_then(|()| std::fs::rename(&draft, path));
    Ok(outcome.inspect_err(|_| drop(std::fs::remove_file(&draft)))?)
}
