//! Checks the shaders of one file, each in the combinations of its open conditions.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use crate::cli::check::check;
use crate::cli::compose::{Allowance, Combination, Composer, Explorer, Linked, Linker};
use crate::cli::front::{self, Strings, glsl, spirv, wgsl};
use crate::cli::paths::{self, FileKind};
use crate::cli::problem::Problem;
use crate::cli::project::{Document, Project};
use crate::cli::report::{Entry, FileReport};
use crate::cli::settings::Settings;
use crate::cli::text::{File, Kind, Levels, Place, Syntax, Token, Tokens, Unit};

pub struct Examination<'a> {
    pub project: &'a Project,
    pub settings: &'a Settings,
    pub report: &'a mut FileReport,
}

/// What is known so far of the entry points that are linked together.
#[derive(Default)]
struct Progress {
    /// The name to link, or `None` for the whole file.
    name: Option<&'static str>,
    checked: Vec<Entry>,
    /// Hashes of the code that was tried.
    tried: HashSet<u64>,
    valid: usize,
    invalid: usize,
    /// The first problem, and the combination that had it.
    problem: Option<(Problem, String)>,
    has_more: bool,
}

impl Examination<'_> {
    pub fn run(&mut self) {
        // naga panics on some malformed input, which should not cost the other files their turn.
        let outcome = catch_unwind(AssertUnwindSafe(|| self.file()));
        let outcome =
            outcome.unwrap_or_else(|_| Err(Problem::new("the front end failed on this file")));
        outcome.err().into_iter().for_each(|problem| self.report.fail(problem, Vec::new()));
    }

    fn file(&mut self) -> Result<(), Problem> {
        let path = self.report.path.clone();
        if path.extension().is_some_and(|ending| ending == "hlsl" || ending == "slang") {
            let help = "compile it with `dxc -spirv -Zi` or `slangc -target spirv -g`, and check the result";
            return Err(Problem::new("HLSL and Slang are read only as SPIR-V").help(help));
        }
        if matches!(FileKind::of(&path), Some(FileKind::Host(_)))
            && !Strings::may_hold_shader(&paths::decode(&self.project.read(&path)?))
        {
            return Ok(());
        }
        match self.project.document(&path)? {
            Document::Shader(syntax, unit) => self.shader(*syntax, unit),
            Document::Host(strings) => self.strings(strings),
            Document::Spirv(bytes) => self.binary(bytes)?,
        }
        Ok(())
    }

    fn strings(&mut self, strings: &'static Strings) {
        for string in &strings.all {
            let text = string.text();
            let is_shader = string.is_compute_shader();
            // Text with holes may join pieces, of which one has the entry point.
            if !is_shader && !text.contains("${") && !text.contains("#include") {
                continue;
            }
            let syntax = front::syntax_of(text);
            match string.unit(syntax) {
                Ok(unit) if is_shader || joins_pieces(&unit.tokens) => self.shader(syntax, unit),
                Err(problem) if is_shader => self.report.fail(problem, Vec::new()),
                Ok(_) | Err(_) => {}
            }
        }
    }

    fn shader(&mut self, syntax: Syntax, unit: &'static Unit) {
        let (path, none) = (self.report.path.clone(), Combination::default());
        let mut composer = Composer::new(self.project, self.settings, &path, (syntax, unit));
        let mut linker = Linker::new(&mut composer, &none);
        let (root, is_whole) = (linker.root(), linker.is_whole());
        let entry_points = |tokens: &[Token]| match syntax {
            Syntax::Wgsl => tokens.entry_points(),
            Syntax::Glsl => Vec::from_iter(glsl::entry_point(tokens, &path)),
        };
        let own = entry_points(&unit.tokens);
        // A name may come from a macro, and an entry point from an include.
        let mut entries = root.as_ref().map_or(Vec::new(), |root| entry_points(&root.tokens));
        let (mut names, places) =
            (BTreeSet::new(), BTreeSet::from_iter(entries.iter().map(|it| it.place.range().start)));
        entries.extend(own.iter().filter(|it| !places.contains(&it.place.range().start)));
        entries.retain(|entry| names.insert(entry.text));
        if entries.is_empty() {
            return self.library(syntax, unit);
        }
        let names = match is_whole || syntax == Syntax::Glsl {
            true => vec![None],
            false => entries.iter().map(|entry| Some(entry.text)).collect(),
        };
        let is_borrowed = own.is_empty() && matches!(FileKind::of(&path), Some(FileKind::Host(_)));
        let places: HashMap<&str, Place> = entries.iter().map(|it| (it.text, it.place)).collect();
        for mut progress in self.explore(&mut composer, syntax, names) {
            progress.checked.iter_mut().for_each(|it| it.place = places.get(&*it.name).copied());
            let linked =
                entries.iter().filter(|it| progress.name.is_none_or(|name| name == it.text));
            let linked = linked.map(|entry| (entry.text.to_owned(), entry.place));
            match progress.problem.take_if(|_| progress.valid == 0) {
                // The host may have joined the shader to something else, such as a message.
                Some(_) if is_borrowed => {}
                Some((problem, _)) => self.report.fail(problem, linked.collect()),
                None => self.conclude(progress),
            }
        }
    }

    /// A file with no entry point has nothing to check. One that was named may be misspelt, though.
    fn library(&mut self, syntax: Syntax, unit: &Unit) {
        let is_composed = |token: &Token| {
            matches!(token.kind, Kind::Directive | Kind::Placeholder) || token.is("import")
        };
        let tokens = &unit.tokens;
        let is_wesl = |at| tokens.has(at, &["@", "if"]) || tokens.has(at, &[":", ":"]);
        let is_host = matches!(FileKind::of(&self.report.path), Some(FileKind::Host(_)));
        let is_plain = !tokens.iter().any(is_composed) && !(0..tokens.len()).any(is_wesl);
        if self.report.is_named
            && syntax == Syntax::Wgsl
            && is_plain
            && !is_host
            && let Err(problem) = wgsl::compile(tokens)
            && !wgsl::lacks_declaration(&problem)
        {
            self.report.fail(problem, Vec::new());
        }
    }

    fn explore(
        &mut self,
        composer: &mut Composer<'_>,
        syntax: Syntax,
        names: Vec<Option<&'static str>>,
    ) -> Vec<Progress> {
        let allowance = Allowance::new(syntax, self.settings.combinations);
        let mut all =
            Vec::from_iter(names.into_iter().map(|name| Progress { name, ..Default::default() }));
        let mut explorer = Explorer::new(all.len(), allowance.attempts());
        while let Some((combination, mut visits)) = explorer.next() {
            visits.retain(|visit| !all[visit.entry].has_more);
            if visits.is_empty() {
                continue;
            }
            let mut linker = Linker::new(composer, &combination);
            for visit in visits {
                let progress = &mut all[visit.entry];
                let Linked { tokens, open } = linker.link(progress.name);
                explorer.branch(&combination, visit, &open);
                let Some(tokens) = tokens.transpose() else { continue };
                if tokens.as_ref().is_ok_and(|tokens| !progress.tried.insert(fingerprint(tokens))) {
                    continue;
                }
                let length = tokens.as_ref().map_or(0, Vec::len);
                let program = tokens.and_then(|tokens| match syntax {
                    Syntax::Wgsl => wgsl::compile(&tokens),
                    Syntax::Glsl => glsl::compile(&tokens, self.settings),
                });
                progress.has_more = match program {
                    Ok(_) => progress.valid >= allowance.checks(length),
                    Err(_) => progress.invalid >= allowance.failures,
                };
                if !progress.has_more {
                    let levels = &linker.composer.levels;
                    let entries =
                        program.and_then(|it| check(&it, levels, self.settings, self.report));
                    progress.record(entries, combination.describe(&open));
                }
            }
        }
        all.iter_mut().zip(explorer.is_cut_short).for_each(|(it, is_cut)| it.has_more |= is_cut);
        all
    }

    fn conclude(&mut self, mut progress: Progress) {
        let subject = progress.name.map_or("the shader".to_owned(), |name| format!("`{name}`"));
        let Progress { valid, invalid, .. } = progress;
        if progress.has_more {
            self.report.notes.push(format!(
                "{subject} has more combinations of conditions than the {valid} checked; fix some with `-D` and `-U`, or raise `--combinations`"
            ));
        }
        if let Some((problem, conditions)) = progress.problem {
            self.report.notes.push(format!(
                "{subject} does not compile in {invalid} of the combinations tried, as with {conditions}: {}",
                problem.message
            ));
        }
        for finding in progress.checked.iter_mut().flat_map(|entry| &mut entry.findings) {
            finding.conditions.take_if(|_| finding.combinations == valid);
        }
        self.report.entries.extend(progress.checked);
    }

    fn binary(&mut self, bytes: &[u8]) -> Result<(), Problem> {
        let (mut files, mut levels) = (HashMap::new(), Levels::default());
        let program = spirv::compile(bytes, self.settings, &mut |source, line| {
            let file = *files.entry(source.name.clone()).or_insert_with(|| {
                let file = self.source_file(source)?;
                if let Ok(unit) = Unit::lex(&file.text, Syntax::Glsl, &|range| file.place(range)) {
                    levels.extend(&unit.levels);
                }
                Some(file)
            });
            file?.code_of_line(line.checked_sub(1)?)
        })?;
        let entries = check(&program, &levels, self.settings, self.report)?;
        if entries.iter().flat_map(|entry| &entry.findings).any(|finding| finding.place.is_none()) {
            let note = "for source lines, compile with `-g` and keep the source";
            self.report.notes.push(note.to_owned());
        }
        self.report.entries.extend(entries);
        Ok(())
    }

    /// The text that SPIR-V carries, or else the file that it names, near it or in the current folder.
    fn source_file(&self, source: &spirv::Source) -> Option<&'static File> {
        let folders = self.report.path.ancestors().skip(1).map(Path::to_owned);
        let mut paths = folders.chain([paths::current_folder()]).map(|it| it.join(&source.name));
        let found = paths.find(|path| path.is_file()).map(|path| paths::whole(&path));
        // For SPIR-V 1.0, glslang puts its options in front.
        let carried = source
            .text
            .strip_prefix("// OpModuleProcessed")
            .and_then(|it| it.split_once("#line 1\n"));
        let text = match carried.map_or(&*source.text, |parts| parts.1) {
            "" => paths::decode(&self.project.read(found.as_ref()?).ok()?),
            text => paths::decode(text.as_bytes()),
        };
        let name = found.as_ref().map_or(source.name.clone(), |path| self.project.name(path));
        Some(File::new(found.unwrap_or(PathBuf::from(&source.name)), name, text))
    }
}

impl Progress {
    fn record(&mut self, outcome: Result<Vec<Entry>, Problem>, conditions: String) {
        let mut entries = match outcome {
            Ok(entries) => entries,
            Err(problem) => {
                self.invalid += 1;
                self.problem.get_or_insert((problem, conditions));
                return;
            }
        };
        entries.retain(|entry| self.name.is_none_or(|name| name == entry.name));
        for finding in entries.iter_mut().flat_map(|entry| &mut entry.findings) {
            finding.conditions = Some(conditions.clone());
        }
        self.valid += 1;
        for entry in entries {
            match self.checked.iter_mut().find(|known| known.name == entry.name) {
                Some(known) => known.merge(entry),
                None => self.checked.push(entry),
            }
        }
    }
}

/// Whether a string has several parts, of which some come from elsewhere.
fn joins_pieces(tokens: &[Token]) -> bool {
    let is_piece = |token: &Token| matches!(token.kind, Kind::Placeholder | Kind::Directive);
    tokens.iter().any(is_piece) && tokens.iter().filter(|it| it.kind != Kind::Quoted).count() > 1
}

fn fingerprint(tokens: &[Token]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for token in tokens {
        (crate::cli::compose::unmangled_name(token.text), token.place.range()).hash(&mut hasher);
    }
    hasher.finish()
}
