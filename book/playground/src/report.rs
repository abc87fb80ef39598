//! What the page shows. The fields are named as in the command's JSON.

use crate::language::Language;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize)]
pub struct Report {
    language: Language,
    findings: Vec<Finding>,
    /// What the kernels without errors compile to.
    pub shaders: Vec<Shader>,
    /// The verdicts on WGSL.
    pub entry_points: Vec<EntryPoint>,
}

impl Report {
    pub fn new(language: Language) -> Self {
        Self { language, ..Self::default() }
    }

    /// Keeps the order of the source. Code that several kernels use has each finding once.
    pub fn add(&mut self, finding: Finding) {
        if !self.findings.contains(&finding) {
            let earlier = self.findings.partition_point(|it| it.location <= finding.location);
            self.findings.insert(earlier, finding);
        }
    }

    /// Adds a note if there is nothing else to show.
    pub fn or_else(mut self, note: &str) -> Self {
        if self.findings.is_empty() && self.shaders.is_empty() && self.entry_points.is_empty() {
            self.add(Finding::note(note));
        }
        self
    }
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Finding {
    pub level: Level,
    pub lint: Option<String>,
    pub message: String,
    pub location: Option<Location>,
    pub label: Option<String>,
    pub related: Vec<Related>,
    /// Lines for under the message, each after its own `note:` or `help:`.
    pub notes: Vec<String>,
}

impl Finding {
    /// A remark on the whole text.
    pub fn note(message: impl Into<String>) -> Self {
        Self { level: Level::Note, message: message.into(), ..Self::default() }
    }
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[default]
    Error,
    Warning,
    Note,
}

/// Lines and columns count from 1, and columns count characters. The end is not included.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Location {
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Related {
    pub location: Option<Location>,
    pub label: String,
}

#[derive(Serialize)]
pub struct Shader {
    pub name: String,
    pub wgsl: String,
}

#[derive(Serialize, Deserialize)]
pub struct EntryPoint {
    name: String,
    verdict: String,
    preconditions: Vec<String>,
    assumptions: Vec<String>,
}
