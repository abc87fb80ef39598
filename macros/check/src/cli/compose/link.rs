//! Gathers the declarations that an entry point uses, from its own file and from its imports.
//!
//! Only what is used is looked at, so a condition or a missing import elsewhere does not matter.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

use super::macros::Macros;
use super::module::{self, Module};
use super::preprocess::Preprocessor;
use super::{Combination, Composer, Setting};
use crate::cli::limits;
use crate::cli::problem::Problem;
use crate::cli::text::{Kind, Syntax, Token, Tokens, Unit};

/// Joins an imported name to the number of its module. WGSL allows it in a name.
const MARK: char = '\u{1427}';
const ROOT: usize = 0;

/// A text with imported names as their modules spell them.
pub fn unmangled(text: &str) -> String {
    let mut parts = text.split(MARK);
    let first = parts.next().into_iter();
    first.chain(parts.map(|part| part.trim_start_matches(|it: char| it.is_ascii_digit()))).collect()
}

pub fn unmangled_name(name: &str) -> &str {
    name.split(MARK).next().unwrap_or(name)
}

pub struct Linked {
    /// `None` if this combination has no such entry point.
    pub tokens: Result<Option<Vec<Token>>, Problem>,
    /// The open conditions that bore on the result.
    pub open: Vec<Setting>,
}

/// A module, or why there is none and the conditions that led there.
type Loaded = Result<Rc<Module>, (Problem, Vec<Setting>)>;

/// The modules of one combination.
pub struct Linker<'a, 'c> {
    pub composer: &'a mut Composer<'c>,
    combination: &'a Combination,
    /// As in naga_oil, the root's macros hold in what it imports.
    macros: Macros,
    modules: Vec<Loaded>,
    numbers: HashMap<PathBuf, usize>,
    open: Vec<Setting>,
    /// The declarations that are used and not yet copied, by module and position.
    pending: Vec<(usize, usize)>,
}

impl<'a, 'c> Linker<'a, 'c> {
    pub fn new(composer: &'a mut Composer<'c>, combination: &'a Combination) -> Self {
        let numbers = HashMap::from([(composer.path.to_owned(), ROOT)]);
        let (macros, modules, open, pending) = Default::default();
        let mut linker = Linker { composer, combination, macros, modules, numbers, open, pending };
        let root = linker.load_root().unwrap_or_else(|problem| Err((problem, Vec::new())));
        linker.modules.push(root);
        linker
    }

    fn load_root(&mut self) -> Result<Loaded, Problem> {
        let Composer { root, settings, .. } = *self.composer;
        if let Some(site) = root.tokens.first() {
            self.macros = Macros::of(settings, site)?;
        }
        let units = settings.prepend.iter().map(|path| self.composer.lookup.unit(path));
        let units = units.chain([Ok(root)]).collect::<Result<Vec<_>, _>>()?;
        Ok(self.preprocess(&units))
    }

    fn preprocess(&mut self, units: &[&Unit]) -> Loaded {
        let syntax = self.composer.syntax;
        let mut pass = Preprocessor::new(self.composer, self.combination, self.macros.clone());
        let outcome = units.iter().try_for_each(|unit| pass.include(unit, true));
        let Preprocessor { macros, tokens, mut choices, .. } = pass;
        // Those of the shader itself are likelier to matter than those of its headers.
        choices.sort_by_key(|choice| choice.place.file.path != self.composer.path);
        if self.modules.is_empty() {
            self.macros = macros;
        }
        let open = || choices.iter().flat_map(|choice| choice.open.clone()).collect();
        let module = outcome.and_then(|()| match syntax {
            Syntax::Wgsl => Module::new(tokens, &choices),
            Syntax::Glsl => Ok(Module { tokens, open: open(), ..Module::default() }),
        });
        module.map(Rc::new).map_err(|problem| (problem, open()))
    }

    fn module(&mut self, number: usize) -> Result<Rc<Module>, Problem> {
        self.modules[number].clone().map_err(|(problem, open)| {
            self.open.extend(open);
            problem
        })
    }

    pub fn root(&mut self) -> Result<Rc<Module>, Problem> {
        self.module(ROOT)
    }

    /// Whether the root is one shader as it stands, with no open condition and no import.
    pub fn is_whole(&self) -> bool {
        self.modules[ROOT].as_ref().is_ok_and(|root| !root.has_choices && !root.has_imports())
    }

    /// One entry point with all that it uses, or with `None`, the whole of the root.
    pub fn link(&mut self, entry: Option<&'static str>) -> Linked {
        self.open.clear();
        let tokens = self.gather(entry);
        self.pending.clear();
        Linked { tokens, open: std::mem::take(&mut self.open) }
    }

    fn gather(&mut self, entry: Option<&'static str>) -> Result<Option<Vec<Token>>, Problem> {
        let root = self.root()?;
        self.open.extend(&root.open);
        match entry {
            _ if self.composer.syntax == Syntax::Glsl => return Ok(Some(root.tokens.clone())),
            None => self.pending.extend((0..root.declarations.len()).map(|at| (ROOT, at))),
            Some(name) if self.declared(ROOT, name)?.is_none() => return Ok(None),
            Some(_) => self.pending.extend(root.nameless.iter().map(|&at| (ROOT, at))),
        }
        let (mut copies, mut length) = (BTreeMap::new(), 0);
        while let Some(used) = self.pending.pop() {
            if let std::collections::btree_map::Entry::Vacant(copy) = copies.entry(used) {
                length += copy.insert(self.copy(used)?).len();
                limits::TOKENS.check(length)?;
            }
        }
        Ok(Some(copies.into_values().flatten().collect()))
    }

    /// A declaration, with each name or path replaced by the linked name of what it means.
    fn copy(&mut self, (number, position): (usize, usize)) -> Result<Vec<Token>, Problem> {
        let module = self.module(number)?;
        let declaration = &module.declarations[position];
        let tokens = &module.tokens[declaration.range.clone()];
        self.open.extend(&declaration.open);
        let (mut copy, mut at) = (Vec::with_capacity(tokens.len()), 0);
        while let Some(token) = tokens.get(at) {
            let before = |texts: &[&str]| tokens.has(at.wrapping_sub(texts.len()), texts);
            let is_member =
                declaration.is_struct && tokens.has(at + 1, &[":"]) && !tokens.has(at + 2, &[":"]);
            let is_fixed = before(&["."]) || before(&["@"]) || before(&["@", "builtin", "("]);
            if is_member || is_fixed || !token.is_name() && token.kind != Kind::Quoted {
                copy.push(*token);
                at += 1;
                continue;
            }
            let (path, length) = module::path(&tokens[at..]);
            let place = token.place.through(path[path.len() - 1].place);
            let meaning = self.resolve(number, &path, 0)?;
            if meaning.is_none() && length > 1 {
                let message = format!("`{}` is not declared in its module", place.text());
                return Err(Problem::new(message).at(place));
            }
            let meaning = meaning.unwrap_or_else(|| vec![*token]).into_iter().enumerate();
            copy.extend(meaning.map(|(at, part)| Token {
                gap: if at == 0 { token.gap } else { part.gap },
                place,
                ..part
            }));
            at += length;
        }
        Ok(copy)
    }

    /// The linked name of a module's own declaration, which is then used.
    fn declared(
        &mut self,
        number: usize,
        name: &'static str,
    ) -> Result<Option<&'static str>, Problem> {
        let module = self.module(number)?;
        let Some(binding) = module.names.get(name) else { return Ok(None) };
        self.open.extend(&binding.open);
        self.pending.extend(binding.declarations.iter().map(|&position| (number, position)));
        Ok(match number {
            _ if binding.declarations.is_empty() => None,
            ROOT => Some(name),
            _ => Some(format!("{name}{MARK}{number}").leak()),
        })
    }

    /// What stands for a path in a module, if it leads to a declaration or a constant.
    fn resolve(
        &mut self,
        number: usize,
        path: &[Token],
        depth: usize,
    ) -> Result<Option<Vec<Token>>, Problem> {
        let (module, head) = (self.module(number)?, path[0]);
        limits::NESTING.check_at(depth, &head)?;
        let binding = module.names.get(head.text);
        if path.len() > 1 {
            self.open.extend(binding.iter().flat_map(|binding| &binding.open));
        } else if let Some(text) = self.declared(number, head.text)? {
            return Ok(Some(vec![Token { text, ..head }]));
        }
        let import = binding.and_then(|binding| binding.import.as_deref());
        let whole = [import.unwrap_or(&path[..1]), &path[1..]].concat();
        let [ref owner @ .., item] = whole[..] else { return Ok(None) };
        if owner.is_empty() {
            return Ok(None);
        }
        let Some(file) = self.composer.lookup.module(owner) else {
            return match owner {
                // The host of a WESL shader supplies this module.
                [only] if only.is("constants") => {
                    let placeholder = Token { kind: Kind::Placeholder, ..item };
                    Ok(Some(self.macros.value(&placeholder).unwrap_or(vec![placeholder])))
                }
                // A local variable may have the name of an imported module.
                _ if path.len() == 1 && self.composer.lookup.module(&whole).is_some() => Ok(None),
                _ => Err(super::lookup::missing_module(owner)),
            };
        };
        let number = self.load(file)?;
        self.resolve(number, &[item], depth + 1)
    }

    fn load(&mut self, file: PathBuf) -> Result<usize, Problem> {
        let number = match self.numbers.get(&file) {
            Some(&number) => number,
            None => {
                let unit = self.composer.lookup.unit(&file)?;
                let module = self.preprocess(&[unit]);
                self.modules.push(module);
                *self.numbers.entry(file).or_insert(self.modules.len() - 1)
            }
        };
        let module = self.module(number)?;
        self.open.extend(&module.open);
        Ok(number)
    }
}
