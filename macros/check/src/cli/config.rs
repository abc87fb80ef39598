//! `laneguard.toml`.

use std::collections::BTreeMap;
use std::error::Error;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use crate::Level;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;

use crate::cli::paths;
use crate::cli::settings::{self, Definition, Rule, Settings};

pub const FILE_NAME: &str = "laneguard.toml";
const VERSION: u32 = 1;

/// What is read first, as another version may have other keys.
#[derive(Deserialize)]
struct Versioned {
    version: Option<u32>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string, a number, `true` or `false`")]
enum Scalar {
    Flag(bool),
    Integer(i64),
    Float(f64),
    Text(String),
}

impl Scalar {
    fn text(self) -> String {
        match self {
            Scalar::Flag(flag) => flag.to_string(),
            Scalar::Integer(number) => number.to_string(),
            Scalar::Float(number) => format!("{number:?}"),
            Scalar::Text(text) => text,
        }
    }
}

/// The file's top level, or one of its `[[files]]`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Table {
    version: Option<u32>,
    define: BTreeMap<String, Scalar>,
    include: Vec<PathBuf>,
    prepend: Vec<PathBuf>,
    modules: BTreeMap<String, PathBuf>,
    combinations: Option<NonZero<usize>>,
    single_workgroup: Option<String>,
    subgroup_size: Option<Scalar>,
    r#override: BTreeMap<String, Scalar>,
    allow: Vec<String>,
    deny: Vec<String>,
    exclude: Vec<String>,
    baseline: Option<PathBuf>,
    files: Vec<Table>,
    r#match: Vec<String>,
}

impl Table {
    fn settings(self, folder: &Path) -> Result<Settings, String> {
        let whole = |paths: Vec<PathBuf>| paths.iter().map(|path| folder.join(path)).collect();
        let definitions = self.define.into_iter().map(|(name, value)| match value {
            Scalar::Flag(flag) => (name, Definition::Flag(flag)),
            code => (name, Definition::Code(code.text().leak())),
        });
        let overrides = self.r#override.into_iter().map(|(name, value)| {
            let value = settings::number(&value.text());
            Ok((name.clone(), value.map_err(|error| format!("`override.{name}`: {error}"))?))
        });
        let denied = self.deny.iter().map(|name| Rule::parse(name, Level::Deny));
        let allowed = self.allow.iter().map(|name| Rule::parse(name, Level::Allow));
        let axes = self.single_workgroup.map(|axes| settings::axes(&axes)).transpose();
        let sizes = self.subgroup_size.map(|sizes| settings::sizes(&sizes.text())).transpose();
        Ok(Settings {
            definitions: definitions.collect(),
            include: whole(self.include),
            prepend: whole(self.prepend),
            modules: self.modules.into_iter().map(|(name, to)| (name, folder.join(to))).collect(),
            combinations: self.combinations,
            single_workgroup: axes.map_err(|error| format!("`single-workgroup`: {error}"))?,
            subgroup_size: sizes.map_err(|error| format!("`subgroup-size`: {error}"))?,
            overrides: overrides.collect::<Result<_, String>>()?,
            rules: denied.chain(allowed).collect::<Result<_, _>>()?,
        })
    }
}

/// Patterns as in `.gitignore`, from the folder of the configuration.
struct Patterns(Gitignore);

impl Patterns {
    fn new(folder: &Path, patterns: &[String]) -> Result<Patterns, ignore::Error> {
        let mut builder = GitignoreBuilder::new(folder);
        for pattern in patterns {
            builder.add_line(None, pattern)?;
        }
        builder.build().map(Patterns)
    }

    fn matches(&self, file: &Path) -> bool {
        let within = file.strip_prefix(self.0.path()).ok();
        let path = within.or(file.file_name().map(Path::new));
        path.is_some_and(|path| self.0.matched_path_or_any_parents(path, false).is_ignore())
    }
}

pub struct Config {
    pub baseline: Option<PathBuf>,
    exclude: Patterns,
    settings: Settings,
    files: Vec<(Patterns, Settings)>,
}

impl Config {
    pub fn read(path: &Path) -> Result<Config, String> {
        Config::parse(path).map_err(|error| format!("{}: {error}", paths::shown(path)))
    }

    fn parse(path: &Path) -> Result<Config, Box<dyn Error>> {
        let text = paths::decode(&std::fs::read(path)?);
        let version = toml::from_str::<Versioned>(&text)?.version.unwrap_or(VERSION);
        if version != VERSION {
            return Err(format!(
                "it has version {version}, and this command reads version {VERSION}"
            )
            .into());
        }
        let mut table: Table = toml::from_str(&text)?;
        let path = paths::whole(path);
        let folder = path.parent().unwrap_or(&path);
        if !table.r#match.is_empty() {
            return Err("`match` belongs in a `[[files]]` table".into());
        }
        let mut files = Vec::new();
        for part in std::mem::take(&mut table.files) {
            if part.r#match.is_empty() {
                return Err("a `[[files]]` table needs `match`, a list of patterns".into());
            }
            if part.version.is_some()
                || !part.exclude.is_empty()
                || part.baseline.is_some()
                || !part.files.is_empty()
            {
                return Err(
                    "`version`, `exclude`, `baseline` and `files` belong before the first table"
                        .into(),
                );
            }
            files.push((Patterns::new(folder, &part.r#match)?, part.settings(folder)?));
        }
        Ok(Config {
            baseline: table.baseline.as_ref().map(|baseline| folder.join(baseline)),
            exclude: Patterns::new(folder, &table.exclude)?,
            settings: table.settings(folder)?,
            files,
        })
    }

    pub fn excludes(&self, file: &Path) -> bool {
        self.exclude.matches(file)
    }

    pub fn settings_for(&self, file: &Path) -> Settings {
        let matching = self.files.iter().filter(|(patterns, _)| patterns.matches(file));
        matching.fold(self.settings.clone(), |settings, (_, later)| settings.then(later))
    }
}
