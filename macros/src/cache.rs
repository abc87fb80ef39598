//! Keeps a unit's shaders from one build to the next, so that an edit elsewhere costs only their
//! inference and lowering.
//!
//! The file lies among rustc's incremental results, and so exists only where those do. Its key covers
//! this build of Laneguard, which is all the version that it needs.

use crate::manifest::RuntimeCrate;
use crate::tracing;
use laneguard_compiler::output::Fingerprint;
use std::collections::HashMap;
use std::hash::Hash;
use std::path::PathBuf;

const SEPARATOR: &str = "\0";

/// What checking and printing one instance gives.
#[derive(Clone)]
pub struct Shaders {
    pub portable: String,
    /// The fields of the runtime's `Kernel` that describe the executable ones, as Rust.
    pub fields: String,
}

pub struct Cache {
    file: PathBuf,
    key: String,
    pub entries: HashMap<Fingerprint, Shaders>,
}

impl Cache {
    /// `name` tells a unit from the others in its crate, and `source` is all that it is made from.
    pub fn open(name: &impl Hash, source: &impl Hash, runtime: &RuntimeCrate) -> Option<Self> {
        let arguments = Vec::from_iter(std::env::args_os().filter_map(|it| it.into_string().ok()));
        let option = |name: &str| {
            let mut values = arguments.iter().map(|it| it.strip_prefix("-C").unwrap_or(it));
            values.find_map(|it| it.strip_prefix(name)?.strip_prefix('='))
        };
        let (folder, library) = (option("incremental")?, option(&runtime.name)?);
        let built = std::fs::metadata(library).ok()?.modified().ok()?;
        let key = tracing::hash(&(library, built, source)).to_string();
        let name = format!("{:016x}", tracing::hash(&(option("metadata"), name)));
        let file = PathBuf::from_iter([folder, "laneguard", &name]);
        let text = std::fs::read_to_string(&file).unwrap_or_default();
        let parts = Vec::from_iter(text.split(SEPARATOR));
        let stored = parts.strip_prefix(&[&key[..]]).unwrap_or_default().as_chunks().0;
        let entries = stored.iter().filter_map(|&[fingerprint, portable, fields]| {
            let shaders = Shaders { portable: portable.into(), fields: fields.into() };
            Some((Fingerprint(fingerprint.parse().ok()?), shaders))
        });
        Some(Self { entries: entries.collect(), file, key })
    }

    /// Replaces the file in one step. If that fails, the next build is only slower.
    pub fn save<'a>(&self, entries: impl Iterator<Item = (Fingerprint, &'a Shaders)>) {
        let mut text = self.key.clone();
        for (Fingerprint(fingerprint), Shaders { portable, fields }) in entries {
            text += &["", &fingerprint.to_string(), portable, fields].join(SEPARATOR);
        }
        let draft = self.file.with_extension(std::process::id().to_string());
        let _ = (self.file.parent().map_or(Ok(()), std::fs::create_dir_all))
            .and_then(|()| std::fs::write(&draft, text))
            .and_then(|()| std::fs::rename(&draft, &self.file));
    }
}
