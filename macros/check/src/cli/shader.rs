//! Reads one file, and checks its compute entry points.

use std::error::Error;
use std::ops::Range;
use std::path::Path;

use laneguard_check::{Dialect, Finding, Level, Options, Report};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Module, Span};

use crate::arguments::Settings;
use crate::overrides::Overrides;
use crate::{assumptions, directives};

/// The largest file that is read.
const MAX_BYTES: u64 = 4 << 20;
/// naga's front end recurses over the source's nesting.
const STACK_BYTES: usize = 1 << 30;

/// Why a file could not be checked.
pub struct Problem {
    pub message: String,
    pub labels: Vec<(Range<usize>, String)>,
}

impl Problem {
    fn new(message: impl ToString) -> Self {
        Problem { message: message.to_string(), labels: Vec::new() }
    }

    pub fn at(message: String, range: Range<usize>) -> Self {
        Problem { message, labels: vec![(range, String::new())] }
    }

    fn labelled<'a>(mut self, labels: impl Iterator<Item = (Span, &'a str)>) -> Self {
        self.labels
            .extend(labels.filter_map(|(span, label)| Some((span.to_range()?, label.to_owned()))));
        self
    }
}

pub struct Entry {
    pub name: String,
    pub single_workgroup: [bool; 3],
    pub report: Report,
    /// What the verdict rests on beyond its preconditions, in words.
    pub assumptions: Vec<String>,
}

pub struct Shader {
    pub path: String,
    pub source: String,
    pub notes: Vec<String>,
    pub entries: Result<Vec<Entry>, Problem>,
}

impl Shader {
    pub fn check(path: &Path, settings: &Settings) -> Shader {
        let (mut source, mut notes) = (String::new(), Vec::new());
        let entries = read(path).and_then(|text| {
            source = text.strip_prefix('\u{feff}').unwrap_or(&text).to_owned();
            std::thread::scope(|scope| {
                let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
                let worker = worker
                    .spawn_scoped(scope, || check(&source, settings, &mut notes))
                    .map_err(Problem::new)?;
                worker
                    .join()
                    .unwrap_or_else(|_| Err(Problem::new("the WGSL front end failed on this file")))
            })
        });
        Shader { path: path.display().to_string(), source, notes, entries }
    }

    /// The findings of all entry points, those in a function that several call only once.
    pub fn findings(&self) -> Vec<&Finding> {
        let mut findings: Vec<&Finding> =
            self.entries.iter().flatten().flat_map(|entry| &entry.report.findings).collect();
        findings.sort_by_key(|finding| {
            (finding.span.to_range().map(|range| range.start), finding.lint)
        });
        findings.dedup_by_key(|finding| (finding.span, finding.lint));
        findings
    }
}

fn read(path: &Path) -> Result<String, Problem> {
    let unreadable = |error| Problem::new(format!("cannot read {}: {error}", path.display()));
    let file = std::fs::File::open(path).map_err(unreadable)?;
    let text =
        std::io::read_to_string(std::io::Read::take(file, MAX_BYTES + 1)).map_err(unreadable)?;
    match text.len() as u64 > MAX_BYTES {
        true => Err(Problem::new(format!(
            "{} is larger than the limit of {} MiB",
            path.display(),
            MAX_BYTES >> 20
        ))),
        false => Ok(text),
    }
}

fn parse(source: &str) -> Result<Module, Problem> {
    // naga has subgroups always on, and refuses the directive. Blanks keep the spans right.
    let mut text = source.to_owned();
    for (at, _) in source.match_indices("enable") {
        let Some(length) = source[at..].find(';') else { break };
        let names: Vec<&str> =
            source[at + "enable".len()..at + length].split(',').map(str::trim).collect();
        if names.contains(&"subgroups") && length < 200 && !source[at..at + length].contains('\n') {
            let others: Vec<&str> =
                names.into_iter().filter(|name| !matches!(*name, "subgroups" | "")).collect();
            let directive = if others.is_empty() {
                String::new()
            } else {
                format!("enable {};", others.join(","))
            };
            text.replace_range(
                at..=at + length,
                &format!("{directive}{}", " ".repeat(length + 1 - directive.len())),
            );
        }
    }
    let module = naga::front::wgsl::parse_str(&text)
        .map_err(|error| Problem::new(error.message()).labelled(error.labels()))?;
    Validator::new(
        ValidationFlags::all()
            - ValidationFlags::CONTROL_FLOW_UNIFORMITY
            - ValidationFlags::BINDINGS,
        Capabilities::all(),
    )
    .validate(&module)
    .map_err(|error| {
        let causes =
            std::iter::successors(Some(error.as_inner() as &dyn Error), |&error| error.source());
        let message = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
        Problem::new(message).labelled(error.spans().map(|(span, label)| (*span, label.as_str())))
    })?;
    Ok(module)
}

fn check(
    source: &str,
    settings: &Settings,
    notes: &mut Vec<String>,
) -> Result<Vec<Entry>, Problem> {
    let declared = parse(source)?;
    let overrides = Overrides::choose(&declared, settings, notes);
    let module = overrides.as_defaults();
    let directives = directives::find(source)?;
    let level = |lint, span: Span| {
        let local =
            span.to_range().and_then(|range| directives::level(&directives, lint, range.start));
        let given = settings.levels.iter().rfind(|given| given.0 == lint).map(|given| given.1);
        let is_strict = || {
            settings.denies_warnings
                || span
                    .to_range()
                    .is_some_and(|range| directives::denies_warnings(&directives, range.start))
        };
        local.or(given).or_else(|| is_strict().then_some(Level::Deny))
    };
    let mut entries = Vec::new();
    for declared in
        declared.entry_points.iter().filter(|entry| entry.stage == naga::ShaderStage::Compute)
    {
        let (entry, mut options) = (overrides.sized(declared), Options::new(Dialect::Wgsl));
        let single_workgroup = settings
            .single_workgroup
            .unwrap_or_else(|| laneguard_check::unread_axes(&module, &entry));
        options.level = &level;
        options.single_workgroup = single_workgroup;
        if let Some(sizes) = &settings.subgroup_size {
            options.subgroup_size = sizes.clone();
        }
        options.grid_is_inferred = settings.single_workgroup.is_none();
        options.size_is_guessed = overrides.guesses_size_of(declared);
        let report = laneguard_check::check(&module, &entry, &options);
        let assumptions = assumptions::describe(&module, &options, &report);
        entries.push(Entry { name: entry.name, single_workgroup, report, assumptions });
    }
    if entries.is_empty() {
        notes.push("there is no compute entry point to check".to_owned());
    }
    Ok(entries)
}
