//! Finds the files of a run and their settings, and checks them on all cores.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Mutex;

use crate::cli::arguments::Request;
use crate::cli::config::{self, Config};
use crate::cli::examine::Examination;
use crate::cli::limits;
use crate::cli::paths::{self, FileKind};
use crate::cli::problem::Problem;
use crate::cli::project::{Project, STDIN};
use crate::cli::report::{FileReport, Report};
use crate::cli::settings::Settings;

/// Each thread reserves a large stack.
const MAX_THREADS: usize = 4;

/// The configuration of each folder.
pub struct Configs {
    given: Option<Rc<Config>>,
    found: HashMap<PathBuf, Option<Rc<Config>>>,
}

impl Configs {
    pub fn new(given: Option<&Path>) -> Result<Configs, String> {
        Ok(Configs {
            given: given.map(Config::read).transpose()?.map(Rc::new),
            found: HashMap::new(),
        })
    }

    /// The nearest at or above a whole path.
    pub fn at(&mut self, path: &Path) -> Result<Option<Rc<Config>>, String> {
        if let Some(known) = self.given.clone().map(Some).or(self.found.get(path).cloned()) {
            return Ok(known);
        }
        let config = match (path.join(config::FILE_NAME), path.parent()) {
            (file, _) if file.is_file() => Some(Rc::new(Config::read(&file)?)),
            (_, Some(parent)) => self.at(parent)?,
            (_, None) => None,
        };
        self.found.insert(path.to_owned(), config.clone());
        Ok(config)
    }
}

struct Job {
    settings: Settings,
    report: FileReport,
}

pub fn run(request: &Request, configs: &mut Configs) -> Result<Report, String> {
    let project = Project::new(&request.paths);
    let (mut jobs, warnings) = gather(request, &project, configs)?;
    work(&project, &mut jobs)?;
    let given =
        jobs.iter().flat_map(|job| &job.settings.overrides).chain(&request.settings.overrides);
    let given = BTreeSet::from_iter(given.map(|(name, _)| name));
    let known: HashSet<&String> = jobs.iter().flat_map(|job| &job.report.overrides).collect();
    let unused = given.into_iter().filter(|name| !known.contains(name));
    let unused = unused.map(|name| format!("no shader that was checked has an override `{name}`"));
    let warnings = warnings.into_iter().chain(unused).collect();
    let mut files = Vec::from_iter(jobs.into_iter().map(|job| job.report));
    excuse_pieces(&mut files);
    let is_host = |file: &FileReport| matches!(FileKind::of(&file.path), Some(FileKind::Host(_)));
    files.retain(|file| file.is_named || !file.is_library() || !is_host(file));
    for file in files.iter_mut().filter(|file| file.is_named && file.is_library()) {
        file.notes.push("there is no compute entry point to check".to_owned());
    }
    Ok(Report { files, warnings })
}

/// The files to check, and what is odd about the request.
fn gather(
    request: &Request,
    project: &Project,
    configs: &mut Configs,
) -> Result<(Vec<Job>, Vec<String>), String> {
    let (mut jobs, mut seen) = (Vec::new(), HashSet::new());
    for written in &request.paths {
        let whole = paths::whole(written);
        let is_named = written == Path::new(STDIN) || !whole.is_dir();
        let found = if is_named { vec![Ok(whole.clone())] } else { paths::walk(&whole).collect() };
        for outcome in found {
            let path = outcome.as_ref().unwrap_or(&whole).clone();
            let config = configs.at(&path)?;
            let is_excluded = !is_named && config.as_ref().is_some_and(|it| it.excludes(&path));
            if outcome.is_ok() && (is_excluded || !seen.insert(path.clone())) {
                continue;
            }
            let settings = config.map(|config| config.settings_for(&path)).unwrap_or_default();
            let mut report =
                FileReport { name: project.name(&path), path, is_named, ..Default::default() };
            outcome
                .err()
                .into_iter()
                .for_each(|error| report.fail(Problem::new(error), Vec::new()));
            jobs.push(Job { settings: settings.then(&request.settings), report });
        }
    }
    let folders = BTreeSet::from_iter(jobs.iter().flat_map(|job| &job.settings.include));
    let missing = folders.into_iter().filter(|folder| !folder.is_dir());
    let warnings =
        missing.map(|it| format!("there is no folder {} to include from", paths::shown(it)));
    let warnings = warnings.collect();
    Ok((jobs, warnings))
}

fn work(project: &Project, jobs: &mut [Job]) -> Result<(), String> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = cores.min(MAX_THREADS).min(jobs.len());
    let queue = Mutex::new(jobs.iter_mut().filter(|job| job.report.failures.is_empty()));
    let worker = || {
        while let Some(Job { settings, report }) = queue.lock().ok().and_then(|mut it| it.next()) {
            Examination { project, settings, report }.run();
        }
    };
    std::thread::scope(|scope| {
        let builder = || std::thread::Builder::new().stack_size(limits::STACK_BYTES);
        let started = Vec::from_iter((0..threads).map(|_| builder().spawn_scoped(scope, worker)));
        // Under a cap on memory, one thread is enough.
        match started.first() {
            Some(Err(error)) => Err(format!("cannot start a thread: {error}")),
            _ => Ok(()),
        }
    })
}

/// A piece that cannot stand alone is no failure, if its entry points were checked as part of a whole.
fn excuse_pieces(files: &mut [FileReport]) {
    let checked =
        BTreeSet::from_iter(files.iter().flat_map(|it| &it.entries).filter_map(|it| it.place));
    for file in files {
        file.failures.retain_mut(|failure| {
            let is_unknown = failure.entries.is_empty();
            failure.entries.retain(|(_, place)| !checked.contains(place));
            is_unknown || !failure.entries.is_empty()
        });
    }
}
