//! The files of a run, each read once.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use crate::cli::front::{self, Strings};
use crate::cli::limits::{self, Limit};
use crate::cli::paths::{self, FileKind};
use crate::cli::problem::Problem;
use crate::cli::text::{File, Syntax, Unit};

pub const STDIN: &str = "-";

pub enum Document {
    Shader(Syntax, Unit),
    Host(Strings),
    Spirv(Vec<u8>),
}

/// Values that are worked out once, by whichever thread first needs them.
struct Memo<T: 'static>(Mutex<HashMap<PathBuf, &'static OnceLock<T>>>);

impl<T> Memo<T> {
    fn new() -> Self {
        Memo(Mutex::default())
    }

    fn get(&self, key: &Path, make: impl FnOnce() -> T) -> &'static T {
        let mut cells = self.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let cell = *cells.entry(key.to_owned()).or_insert_with(|| Box::leak(Box::default()));
        drop(cells);
        cell.get_or_init(make)
    }
}

pub struct Project {
    /// The paths on the command line: whole, and as they were written.
    given: Vec<(PathBuf, PathBuf)>,
    /// The contents of the first of those, if it is in no file system.
    text: Option<String>,
    documents: Memo<Result<Document, Problem>>,
    listings: Memo<Vec<PathBuf>>,
    import_paths: Memo<Vec<(String, PathBuf)>>,
}

impl Project {
    pub fn new(given: &[PathBuf]) -> Project {
        let given = given.iter().map(|path| (paths::whole(path), path.clone())).collect();
        let (documents, listings, import_paths) = (Memo::new(), Memo::new(), Memo::new());
        Project { given, text: None, documents, listings, import_paths }
    }

    pub fn with_text(path: &Path, text: &str) -> Project {
        let given = vec![(path.to_owned(), path.to_owned())];
        Project { given, text: Some(text.to_owned()), ..Project::new(&[]) }
    }

    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.given.iter().map(|given| given.0.as_path()).filter(|path| path.is_dir())
    }

    /// What messages call a file: its path as the command line leads to it.
    pub fn name(&self, path: &Path) -> String {
        let named = self.given.iter().find_map(|(whole, written)| {
            Some(match path.strip_prefix(whole).ok()? {
                _ if written == Path::new(STDIN) => PathBuf::from("<stdin>"),
                rest if rest.as_os_str().is_empty() => written.clone(),
                rest => written.strip_prefix(".").unwrap_or(written).join(rest),
            })
        });
        named.map_or_else(|| paths::shown(path), |name| name.display().to_string())
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>, Problem> {
        let limit = match FileKind::of(path) {
            Some(FileKind::Host(_) | FileKind::Spirv) => limits::HOST_MIB,
            Some(FileKind::Shader(_)) | None => limits::SHADER_MIB,
        };
        let is_stdin = self.given.iter().any(|it| it.0 == path && it.1 == Path::new(STDIN));
        let bytes = match &self.text {
            Some(text) if self.given[0].0 == path => read_up_to(text.as_bytes(), limit),
            _ if is_stdin => read_up_to(std::io::stdin(), limit),
            _ => std::fs::File::open(path).and_then(|file| read_up_to(file, limit)),
        };
        let unreadable = |why| Problem::new(format!("cannot read {}: {why}", self.name(path)));
        let bytes = bytes.map_err(|error| unreadable(error.to_string()))?;
        limit.check(bytes.len().div_ceil(1 << 20)).map_err(|past| unreadable(past.message))?;
        Ok(bytes)
    }

    /// A file by its whole path. One of no known kind is SPIR-V or GLSL if it looks so, and
    /// otherwise WGSL.
    pub fn document(&self, path: &Path) -> Result<&'static Document, Problem> {
        self.document_as(path, FileKind::of(path))
    }

    /// The same, for a file that is known to be of some kind.
    pub fn document_as(
        &self,
        path: &Path,
        kind: Option<FileKind>,
    ) -> Result<&'static Document, Problem> {
        let read = || {
            let bytes = self.read(path)?;
            if kind == Some(FileKind::Spirv) || kind.is_none() && front::is_spirv(&bytes) {
                return Ok(Document::Spirv(bytes));
            }
            let file = File::new(path.to_owned(), self.name(path), paths::decode(&bytes));
            let syntax = match kind {
                Some(FileKind::Host(host)) => return Ok(Document::Host(Strings::find(file, host))),
                Some(FileKind::Shader(syntax)) => syntax,
                Some(FileKind::Spirv) | None => front::syntax_of(&file.text),
            };
            let unit = Unit::lex(&file.text, syntax, &|range| file.place(range))?;
            Ok(Document::Shader(syntax, unit))
        };
        let key = if kind == FileKind::of(path) { path } else { &path.join("as a shader") };
        self.documents.get(key, read).as_ref().map_err(Problem::clone)
    }

    pub fn files_under(&self, folder: &Path) -> &'static [PathBuf] {
        self.listings.get(folder, || paths::walk(folder).flatten().collect()).as_slice()
    }

    /// The files under a folder that name themselves with naga_oil's `#define_import_path`.
    pub fn import_paths_under(&self, folder: &Path) -> &'static [(String, PathBuf)] {
        let declared = |path: &PathBuf| {
            (FileKind::of(path) == Some(FileKind::Shader(Syntax::Wgsl))).then_some(())?;
            let bytes = self.read(path).ok()?;
            let text = paths::decode(&bytes);
            let mut lines = text.lines();
            let rest = lines.find_map(|line| line.trim().strip_prefix("#define_import_path"))?;
            Some((rest.split_whitespace().next()?.to_owned(), path.clone()))
        };
        let all = || self.files_under(folder).iter().filter_map(declared).collect();
        self.import_paths.get(folder, all).as_slice()
    }
}

/// Reads one byte more than a limit in MiB, if there is one more.
fn read_up_to(source: impl Read, limit: Limit) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(((limit.0 as u64) << 20) + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
