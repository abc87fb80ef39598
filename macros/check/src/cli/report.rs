//! What a run finds, with places in the user's files.

use crate::{Level, Lint, Witness};

use crate::cli::problem::Problem;
use crate::cli::text::Place;

pub struct Finding {
    pub lint: Lint,
    pub level: Level,
    /// `None` in SPIR-V that has no lines.
    pub place: Option<Place>,
    pub message: String,
    pub label: String,
    pub related: Vec<(Option<Place>, String)>,
    pub notes: Vec<String>,
    pub help: String,
    pub opt_out: String,
    pub witness: Option<Witness>,
    /// A combination in which it arises, unless it arises in all.
    pub conditions: Option<String>,
    /// In how many combinations it arises.
    pub combinations: usize,
    pub is_in_baseline: bool,
}

impl Finding {
    /// What tells it from others.
    pub fn identity(&self) -> (Option<Place>, Lint, &str) {
        (self.place, self.lint, if self.place.is_some() { "" } else { &self.message })
    }

    pub fn severity(&self) -> &'static str {
        if self.level == Level::Deny { "error" } else { "warning" }
    }

    /// Its notes, and under which conditions it arises.
    pub fn all_notes(&self) -> impl Iterator<Item = String> {
        let conditions =
            self.conditions.iter().map(|conditions| format!("this arises with {conditions}"));
        conditions.chain(self.notes.iter().cloned())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Proved,
    Unproven,
    Rejected,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        ["proved", "unproven", "rejected"][self as usize]
    }
}

/// One entry point, in all the combinations that were checked.
pub struct Entry {
    pub name: String,
    pub place: Option<Place>,
    pub single_workgroup: [bool; 3],
    pub findings: Vec<Finding>,
    /// Whether it has a finding, and an access with no proof.
    pub lacks_proof: bool,
    /// How many of its accesses have no proof, in the combination with the most.
    pub unproven: usize,
    /// What the host has stated, and the bounds that the proofs need.
    pub preconditions: Vec<String>,
    /// What the verdict rests on beyond its preconditions.
    pub assumptions: Vec<String>,
    pub combinations: usize,
}

impl Entry {
    pub fn verdict(&self) -> Verdict {
        match self.findings.iter().any(|finding| finding.level == Level::Deny) {
            true => Verdict::Rejected,
            false if self.lacks_proof => Verdict::Unproven,
            false => Verdict::Proved,
        }
    }

    /// Takes in the same entry point in another combination.
    pub fn merge(&mut self, other: Entry) {
        self.combinations += other.combinations;
        self.lacks_proof |= other.lacks_proof;
        self.unproven = self.unproven.max(other.unproven);
        for new in other.findings {
            match self.findings.iter_mut().find(|known| known.identity() == new.identity()) {
                Some(known) if new.level > known.level => *known = new,
                Some(known) => known.combinations += usize::from(new.level == known.level),
                None => self.findings.push(new),
            }
        }
        add_new(&mut self.preconditions, other.preconditions);
        add_new(&mut self.assumptions, other.assumptions);
    }
}

pub fn add_new(list: &mut Vec<String>, more: impl IntoIterator<Item = String>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

/// Entry points that could not be checked.
pub struct Failure {
    pub problem: Problem,
    /// Their names. With none, it is not known what the file holds.
    pub entries: Vec<(String, Place)>,
}

#[derive(Default)]
pub struct FileReport {
    pub name: String,
    pub path: std::path::PathBuf,
    /// Whether the command line names it, rather than its folder.
    pub is_named: bool,
    pub notes: Vec<String>,
    pub entries: Vec<Entry>,
    pub failures: Vec<Failure>,
    /// The names and numbers of the overrides in what was checked.
    pub overrides: Vec<String>,
}

impl FileReport {
    pub fn fail(&mut self, problem: Problem, entries: Vec<(String, Place)>) {
        let is_same = |it: &&mut Failure| {
            it.problem.message == problem.message && it.problem.place() == problem.place()
        };
        match self.failures.iter_mut().find(is_same) {
            Some(known) => known.entries.extend(entries),
            None => self.failures.push(Failure { problem, entries }),
        }
    }

    pub fn is_library(&self) -> bool {
        self.entries.is_empty() && self.failures.is_empty()
    }
}

#[derive(Default)]
pub struct Report {
    pub files: Vec<FileReport>,
    /// About the run as a whole.
    pub warnings: Vec<String>,
}

impl Report {
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.files.iter().flat_map(|file| &file.entries)
    }

    pub fn failures(&self) -> impl Iterator<Item = (&FileReport, &Failure)> {
        self.files.iter().flat_map(|file| file.failures.iter().map(move |it| (file, it)))
    }

    /// The findings to show, in order, and each only for the first file that has it.
    pub fn findings(&self) -> Vec<Shown<'_>> {
        let mut all = Vec::new();
        for (position, file) in self.files.iter().enumerate() {
            for entry in &file.entries {
                let new = entry.findings.iter().filter(|finding| !finding.is_in_baseline);
                all.extend(new.map(|finding| Shown { position, file, finding }));
            }
        }
        let unplaced = |it: &Shown<'_>| it.finding.place.is_none().then_some(it.position);
        all.sort_by_key(|it| {
            (it.finding.identity(), unplaced(it), std::cmp::Reverse(it.finding.level))
        });
        all.dedup_by_key(|it| (it.finding.identity(), unplaced(it)));
        all.sort_by_key(|it| it.position);
        all
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.entries().filter(|entry| entry.verdict() == verdict).count()
    }

    pub fn count_unchecked(&self) -> usize {
        self.failures().map(|(_, failure)| failure.entries.len()).sum()
    }

    pub fn count_in_baseline(&self) -> usize {
        self.entries().flat_map(|entry| &entry.findings).filter(|it| it.is_in_baseline).count()
    }
}

#[derive(Clone, Copy)]
pub struct Shown<'a> {
    /// That of the file in the report.
    pub position: usize,
    pub file: &'a FileReport,
    pub finding: &'a Finding,
}
