//! Finds the files that includes and imports name, and the constants of host code.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::cli::front::Constant;
use crate::cli::limits;
use crate::cli::paths::{self, FileKind};
use crate::cli::problem::Problem;
use crate::cli::project::{Document, Project};
use crate::cli::settings::Settings;
use crate::cli::text::{Kind, Syntax, Token, Unit};

/// The files that mark the top folder of a package.
const MANIFESTS: [&str; 5] = ["Cargo.toml", "package.json", "wesl.toml", "laneguard.toml", ".git"];
/// Where a package keeps its modules.
const SOURCE_FOLDERS: [&str; 4] = ["src", "shaders", "src/shaders", ""];

pub struct Lookup<'a> {
    project: &'a Project,
    settings: &'a Settings,
    syntax: Syntax,
    /// The answers so far, by the file that asked and the name.
    modules: HashMap<(&'static Path, String), Option<PathBuf>>,
    includes: HashMap<(&'static Path, String), Option<PathBuf>>,
}

impl<'a> Lookup<'a> {
    pub fn new(project: &'a Project, settings: &'a Settings, syntax: Syntax) -> Self {
        Lookup { project, settings, syntax, modules: HashMap::new(), includes: HashMap::new() }
    }

    /// The shader text of a file. In host code, that is its longest string.
    pub fn unit(&self, path: &Path) -> Result<&'static Unit, Problem> {
        let kind = match FileKind::of(path) {
            // GLSL shares its headers with C.
            Some(FileKind::Host(_)) if self.syntax == Syntax::Glsl && is_header(path) => None,
            kind => kind,
        };
        let kind = kind.or(Some(FileKind::Shader(self.syntax)));
        let unit = match self.project.document_as(&paths::whole(path), kind)? {
            Document::Shader(_, unit) => Some(unit),
            Document::Host(strings) => {
                strings.longest().map(|it| it.unit(self.syntax)).transpose()?
            }
            Document::Spirv(_) => None,
        };
        unit.ok_or_else(|| Problem::new(format!("{} holds no shader text", paths::shown(path))))
    }

    pub fn include(&mut self, name: &str, site: &Token) -> Result<&'static Unit, Problem> {
        let key = (site.place.file.path.as_path(), name.to_owned());
        if !self.includes.contains_key(&key) {
            let found = self.settings.modules.get(name).cloned().or_else(|| self.file(key.0, name));
            self.includes.insert(key.clone(), found);
        }
        let missing = || {
            Problem::new(format!("cannot find `{name}` to include"))
                .at(site.place)
                .help("name its folder with `-I`, or its file under `[modules]` in laneguard.toml")
        };
        self.unit(self.includes[&key].as_ref().ok_or_else(missing)?)
    }

    /// The string or number that host code binds to the name of a placeholder.
    pub fn constant(&self, placeholder: &Token) -> Result<Option<&'static Unit>, Problem> {
        let (mut path, mut name) = (placeholder.place.file.path.clone(), placeholder.text);
        for depth in 0..limits::NESTING.0 {
            let constant = match self.project.document(&path) {
                Ok(Document::Host(strings)) => strings.constant(name),
                Ok(Document::Shader(_, unit)) if depth > 0 => return Ok(Some(unit)),
                _ => None,
            };
            match constant {
                Some(Constant::Text(text)) => return text.unit(self.syntax).map(Some),
                Some(Constant::Imported { from, name: original }) => {
                    let stem = path.with_file_name(from.split('?').next().unwrap_or(from));
                    let guesses = ["ts", "js"].map(|ending| stem.with_extension(ending));
                    let found = [stem].into_iter().chain(guesses).find(|path| path.is_file());
                    let Some(found) = found else { break };
                    (path, name) = (paths::whole(&found), original);
                }
                None => break,
            }
        }
        Ok(None)
    }

    /// The folders that are searched by name for the imports of a file.
    fn search_folders(&self, from: &Path) -> Vec<PathBuf> {
        let own = package_of(from).or(from.parent());
        let others = own.into_iter().chain(self.project.folders()).map(Path::to_owned);
        self.settings.include.iter().map(|folder| paths::whole(folder)).chain(others).collect()
    }

    /// A file beside `from` or in an include folder, or else the nearest whose path ends so.
    fn file(&self, from: &Path, name: &str) -> Option<PathBuf> {
        let folders = from.parent().into_iter().chain(self.settings.include.iter().map(|it| &**it));
        let endings = ["", ".wgsl", ".wesl", ".glsl"];
        let mut direct = folders.flat_map(|it| endings.map(|end| it.join(format!("{name}{end}"))));
        direct.find(|path| path.is_file()).or_else(|| {
            self.search_folders(from).iter().find_map(|folder| {
                let is_named = |path: &&PathBuf| {
                    *path != from
                        && (path.ends_with(name) || path.with_extension("").ends_with(name))
                };
                nearest(from, self.project.files_under(folder).iter().filter(is_named))
            })
        })
    }

    /// The file of a WESL or naga_oil module.
    pub fn module(&mut self, path: &[Token]) -> Option<PathBuf> {
        let key = (path[0].place.file.path.as_path(), joined(path));
        if !self.modules.contains_key(&key) {
            let found = self.settings.modules.get(&key.1).cloned();
            let found = found.or_else(|| self.find_module(key.0, path));
            self.modules.insert(key.clone(), found.map(|file| paths::whole(&file)));
        }
        self.modules[&key].clone()
    }

    fn find_module(&self, from: &Path, path: &[Token]) -> Option<PathBuf> {
        let (head, rest) = path.split_first()?;
        match head.text {
            _ if head.kind == Kind::Quoted => {
                self.file(from, head.unquoted()).filter(|_| rest.is_empty())
            }
            "super" => {
                let supers = path.iter().take_while(|part| part.is("super")).count();
                let is_folder = from.file_stem().is_some_and(|stem| stem == "mod");
                let folder = from.ancestors().nth(supers + usize::from(is_folder))?;
                module_in(folder, &path[supers..])
            }
            "package" => {
                let mut roots: Vec<&Path> = from.ancestors().skip(1).collect();
                // A module deep in a package may have the name of one at its top.
                if let Some(package) = package_of(from) {
                    roots.retain(|root| root.starts_with(package));
                    roots.reverse();
                }
                roots.into_iter().find_map(|root| module_in(root, rest))
            }
            name => self.declared_module(from, &joined(path)).or_else(|| {
                let sources = |package: PathBuf| SOURCE_FOLDERS.map(|folder| package.join(folder));
                let mut roots = self.packages(from, name).into_iter().flat_map(sources);
                roots.find_map(|root| module_in(&root, rest))
            }),
        }
    }

    fn declared_module(&self, from: &Path, name: &str) -> Option<PathBuf> {
        // WESL knows its modules by their files alone.
        from.extension().is_none_or(|ending| ending != "wesl").then_some(())?;
        let package = name.split("::").next().unwrap_or(name);
        let mut folders = self.search_folders(from).into_iter().chain(self.packages(from, package));
        folders.find_map(|folder| {
            let declared = self.project.import_paths_under(&folder).iter();
            nearest(from, declared.filter(|it| it.0 == name).map(|it| &it.1))
        })
    }

    /// The folders with a package's name, and perhaps a version, the likeliest first.
    fn packages(&self, from: &Path, name: &str) -> Vec<PathBuf> {
        let own = package_of(from).or(from.parent()).unwrap_or(from);
        let near = [Some(own.to_owned()), own.parent().map(Path::to_owned)].into_iter().flatten();
        let folders =
            self.search_folders(from).into_iter().chain(near).chain([own.join("node_modules")]);
        let with_children = folders.flat_map(|folder| {
            let children = folder.read_dir().into_iter().flatten().flatten().map(|it| it.path());
            children.chain([folder])
        });
        let mut found: Vec<PathBuf> = with_children
            .filter(|path| name_and_version(path).0 == name && path.is_dir())
            .collect();
        // Packages that are released together have one version.
        let version = name_and_version(own).1;
        found.sort_by_key(|path| name_and_version(path).1 != version);
        found
    }
}

pub fn missing_module(path: &[Token]) -> Problem {
    Problem::new(format!("cannot find the module `{}`", joined(path)))
        .at(path[0].place.through(path[path.len() - 1].place))
        .help("name the folder of its package with `-I`, or its file under `[modules]` in laneguard.toml")
}

fn joined(path: &[Token]) -> String {
    path.iter().map(Token::unquoted).collect::<Vec<_>>().join("::")
}

fn is_header(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "h")
}

fn package_of(file: &Path) -> Option<&Path> {
    file.ancestors().skip(1).find(|folder| MANIFESTS.iter().any(|it| folder.join(it).exists()))
}

/// `("a_b", "1.0.0")` for a folder `a-b-1.0.0`.
fn name_and_version(folder: &Path) -> (String, String) {
    let whole = folder.file_name().unwrap_or_default().to_string_lossy().replace('-', "_");
    let is_version = |rest: &str| rest.starts_with(char::is_numeric) && rest.contains('.');
    let split = whole.rsplit_once('_').filter(|(_, rest)| is_version(rest));
    let (name, version) = split.unwrap_or((&whole, ""));
    (name.to_owned(), version.to_owned())
}

fn module_in(root: &Path, path: &[Token]) -> Option<PathBuf> {
    let stem = path.iter().fold(root.to_owned(), |folder, part| folder.join(part.text));
    let own = ["mod", "package", "lib"].map(|name| stem.join(name));
    let files = [stem].into_iter().chain(own);
    let mut files =
        files.flat_map(|file| ["wesl", "wgsl"].map(|ending| file.with_extension(ending)));
    files.find(|file| file.is_file())
}

/// The file that shares most of its path with `from`, a shader before host code.
fn nearest<'p>(from: &Path, files: impl Iterator<Item = &'p PathBuf>) -> Option<PathBuf> {
    let is_host = |path: &Path| matches!(FileKind::of(path), Some(FileKind::Host(_)));
    files.min_by_key(|path| (is_host(path), usize::MAX - paths::shared_depth(from, path))).cloned()
}
