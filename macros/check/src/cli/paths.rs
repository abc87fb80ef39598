//! Paths, and the files under a folder.

use std::path::{Component, Path, PathBuf};

use crate::cli::front::Host;
use crate::cli::text::Syntax;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Shader(Syntax),
    Host(Host),
    Spirv,
}

impl FileKind {
    pub fn of(path: &Path) -> Option<FileKind> {
        Some(match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "wgsl" | "wesl" => FileKind::Shader(Syntax::Wgsl),
            "comp" | "glsl" => FileKind::Shader(Syntax::Glsl),
            "spv" => FileKind::Spirv,
            "rs" => FileKind::Host(Host::Rust),
            // Type declarations repeat the strings of the code that they describe.
            "ts" | "mts" | "cts" if path.with_extension("").extension() == Some("d".as_ref()) => {
                return None;
            }
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" => {
                FileKind::Host(Host::JavaScript)
            }
            "py" => FileKind::Host(Host::Python),
            "c" | "cc" | "cpp" | "cxx" | "h" | "hh" | "hpp" | "hxx" | "mm" => {
                FileKind::Host(Host::C)
            }
            _ => return None,
        })
    }
}

/// Text with no byte order mark, and with every line end as `\n`.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

/// The one path by which a file is known.
pub fn whole(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}

/// The way from a folder to a file, both whole, with `/` on every platform.
pub fn relative(path: &Path, folder: &Path) -> String {
    let shared = shared_depth(path, folder);
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let parts = up.chain(path.components().skip(shared));
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

pub fn shared_depth(a: &Path, b: &Path) -> usize {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).count()
}

pub fn current_folder() -> PathBuf {
    whole(Path::new("."))
}

/// A path for a message: from the current folder, if it lies inside.
pub fn shown(path: &Path) -> String {
    path.strip_prefix(current_folder()).unwrap_or(path).display().to_string()
}

/// The files that may hold shaders, in order, less those that git would ignore.
pub fn walk(folder: &Path) -> impl Iterator<Item = Result<PathBuf, ignore::Error>> + use<> {
    let is_foreign = |entry: &ignore::DirEntry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        // Cargo and other tools mark their output with this file.
        is_folder
            && (entry.file_name() == "node_modules" || entry.path().join("CACHEDIR.TAG").exists())
    };
    let walk = ignore::WalkBuilder::new(folder)
        .require_git(false)
        .filter_entry(move |entry| !is_foreign(entry))
        .sort_by_file_name(Ord::cmp)
        .build();
    let is_wanted = |path: &PathBuf| FileKind::of(path).is_some() && path.is_file();
    let paths = walk.map(|entry| entry.map(ignore::DirEntry::into_path));
    paths.filter(move |path| path.as_ref().map_or(true, is_wanted))
}
