//! What the command line and `laneguard.toml` say about how to check a file.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::{Level, Lint};

/// What the host gives for a condition, a macro or a placeholder.
#[derive(Clone)]
pub enum Definition {
    Flag(bool),
    Code(&'static str),
}

/// One `allow` or `deny`.
#[derive(Clone, Copy)]
pub enum Rule {
    Lint(Lint, Level),
    DenyWarnings,
}

impl Rule {
    pub fn parse(name: &str, level: Level) -> Result<Rule, String> {
        match (name, level) {
            ("warnings", Level::Deny) => Ok(Rule::DenyWarnings),
            _ => Ok(Rule::Lint(lint(name)?, level)),
        }
    }

    /// The level that some rules give a lint. The last to name it wins.
    pub fn level(rules: impl Iterator<Item = Rule>, lint: Lint) -> Option<Level> {
        rules.fold(None, |level, rule| match rule {
            Rule::Lint(named, level) if named == lint => Some(level),
            Rule::Lint(..) => level,
            Rule::DenyWarnings => level.or(Some(Level::Deny)),
        })
    }
}

#[derive(Clone, Default)]
pub struct Settings {
    pub definitions: BTreeMap<String, Definition>,
    pub include: Vec<PathBuf>,
    pub prepend: Vec<PathBuf>,
    pub modules: BTreeMap<String, PathBuf>,
    pub combinations: Option<NonZero<usize>>,
    pub single_workgroup: Option<[bool; 3]>,
    pub subgroup_size: Option<RangeInclusive<u32>>,
    pub overrides: Vec<(String, f64)>,
    pub rules: Vec<Rule>,
}

impl Settings {
    /// These settings, with some that take precedence.
    pub fn then(mut self, later: &Settings) -> Settings {
        let later = later.clone();
        self.definitions.extend(later.definitions);
        self.include.splice(0..0, later.include);
        self.prepend.extend(later.prepend);
        self.modules.extend(later.modules);
        self.overrides.extend(later.overrides);
        self.rules.extend(later.rules);
        Settings {
            combinations: later.combinations.or(self.combinations),
            single_workgroup: later.single_workgroup.or(self.single_workgroup),
            subgroup_size: later.subgroup_size.or(self.subgroup_size),
            ..self
        }
    }

    /// The value given for an override, by any of its names.
    pub fn value_of(&self, names: &[String]) -> Option<f64> {
        self.overrides.iter().rfind(|(name, _)| names.contains(name)).map(|given| given.1)
    }
}

pub fn lint(name: &str) -> Result<Lint, String> {
    Lint::from_name(name).ok_or_else(|| match Lint::suggest(name) {
        Some(nearest) => format!("unknown lint `{name}`; did you mean `{nearest}`?"),
        None => format!("unknown lint `{name}`"),
    })
}

pub fn axes(text: &str) -> Result<[bool; 3], &'static str> {
    match text {
        "none" => Ok([false; 3]),
        _ if !text.is_empty() && text.chars().all(|axis| "xyz".contains(axis)) => {
            Ok(['x', 'y', 'z'].map(|axis| text.contains(axis)))
        }
        _ => Err("expected some of `xyz`, or `none`"),
    }
}

pub fn sizes(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (least, most) = text.split_once("..=").unwrap_or((text, text));
    let size = |text: &str| {
        text.parse::<u32>().ok().filter(|n| n.is_power_of_two() && (4..=128).contains(n))
    };
    let sizes = size(least).zip(size(most)).map(|(least, most)| least..=most);
    sizes
        .filter(|sizes| !sizes.is_empty())
        .ok_or("expected a power of two from 4 to 128, or a range such as `32..=64`")
}

pub fn number(text: &str) -> Result<f64, &'static str> {
    let value = text.parse::<bool>().map(f64::from).or(text.parse());
    value.map_err(|_| "expected a number, `true` or `false`")
}
