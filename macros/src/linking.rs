//! How one unit gets the source of those that it imports.
//!
//! A macro sees only its own input. So each unit [exports](crate::exports) `macro_rules!` under its
//! own name and the name of each public item, which `use` carries along with the item. An importer
//! calls the macro at each path in turn. That appends the unit's source, and that of all it
//! imports, to the tokens it was given, and passes them to `__resume!`.
//!
//! A host item has no such macro, and calling it anyway draws confusing errors from rustc. So a path
//! is first imported as `cfg_select`. If it brings no macro, that name still means std's, which
//! expands to an answer without a source. rustc can tell that a module lacks a macro only once no
//! call waits in it. So a lone kernel or item does its waiting in a module of its own.

use crate::exports::is_nameable;
use crate::manifest::RuntimeCrate;
use crate::reader::Reader;
use crate::source::Source;
use laneguard_compiler::{Link, Need, Unit, Wanted, name_of, regroup};
use proc_macro2::{Ident, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};

/// What the macro at one path says.
#[derive(Default)]
struct Answer {
    /// The path names one of these items, or else the whole unit.
    items: Vec<String>,
    /// That unit's own source is the first. A host item has none.
    sources: Vec<Source>,
}

/// What is waiting for answers, and so what to expand to once they are in.
#[derive(Clone, Copy, PartialEq)]
pub enum Waiter {
    /// A module, whose every `use` must lead to another unit.
    Module,
    /// A module that has its exports, and whose kernels have paths to more units.
    Kernels,
    LoneKernel,
    LoneItem,
}

const WAITERS: [Waiter; 4] =
    [Waiter::Module, Waiter::Kernels, Waiter::LoneKernel, Waiter::LoneItem];

/// A path to call the macro at, as the unit would write it.
struct Question {
    path: Vec<Ident>,
    /// The name may not exist at all, which is rustc's to say once.
    may_be_missing: bool,
}

/// A unit on its way through its imports.
pub struct Request {
    pub waiter: Waiter,
    pub source: Source,
    /// The globs through which the first segment of a path may come.
    globs: Vec<Vec<Ident>>,
    questions: Vec<Question>,
    answers: Vec<Answer>,
}

impl ToTokens for Request {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { waiter, source, globs, questions, answers } = self;
        let waiter = WAITERS.iter().take_while(|&other| other != waiter).count();
        let globs = globs.iter().map(|path| quote!((#(#path)*)));
        let questions = (questions.iter())
            .map(|Question { path, may_be_missing }| quote!((#(#path)*) #may_be_missing));
        let answers =
            answers.iter().map(|Answer { items, sources }| quote!([#(#items)*] { #(#sources)* }));
        tokens.extend(quote!(#waiter #source [#(#globs)*] [#(#questions)*] #(#answers)*));
    }
}

impl Request {
    pub fn read(input: &mut Reader) -> Option<Self> {
        let question = |input: &mut Reader| {
            Some(Question {
                path: input.list(Reader::ident)?,
                may_be_missing: input.ident()? == "true",
            })
        };
        let answer = |input: &mut Reader| {
            Some(Answer { items: input.list(Reader::text)?, sources: input.list(Source::read)? })
        };
        Some(Self {
            waiter: *WAITERS.get(input.number()?)?,
            source: Source::read(input)?,
            globs: input.list(|input| input.list(Reader::ident))?,
            questions: input.list(question)?,
            answers: input.rest(answer)?,
        })
    }

    pub fn new(
        waiter: Waiter,
        unit: &Unit,
        paths: Vec<Vec<Ident>>,
        runtime: &RuntimeCrate,
    ) -> Self {
        let globs = match waiter {
            Waiter::Module | Waiter::Kernels => {
                laneguard_compiler::outer_globs(&unit.items, &runtime.name)
            }
            Waiter::LoneKernel | Waiter::LoneItem => {
                vec![vec![Ident::new("self", Span::call_site())]]
            }
        };
        let questions = paths.into_iter().map(|path| Question { path, may_be_missing: false });
        let source = Source::whole(unit);
        Self { waiter, source, globs, questions: questions.collect(), answers: Vec::new() }
    }

    /// Adds the paths that have not been tried, each after those of the modules on its way.
    pub fn ask(&mut self, wanted: &[Wanted]) {
        for Wanted { path, need } in wanted {
            let climbs = path.iter().take_while(|&it| it == "super" || it == "crate").count();
            let shortest =
                if runs_in_rustc() { path.len().min(climbs.max(1) + 1) } else { path.len() };
            for start in (shortest..=path.len()).map(|length| &path[..length]) {
                let is_new = self.questions.iter().all(|old| old.path != start);
                if is_new && start.last().is_some_and(|last| is_nameable(&name_of(last))) {
                    let may_be_missing = *need == Need::Variable;
                    self.questions.push(Question { path: start.to_vec(), may_be_missing });
                }
            }
        }
    }

    /// The call that fetches the next import, if one is left.
    pub fn next_call(&mut self, runtime: &RuntimeCrate) -> Option<TokenStream> {
        // A path into a unit that we have needs no answer, and may not get one while that unit waits.
        while self.waiter != Waiter::Module
            && let Some(next) = self.questions.get(self.answers.len())
            && self
                .answered()
                .any(|(path, answer)| !answer.sources.is_empty() && next.path.starts_with(path))
        {
            self.answers.push(Answer::default());
        }
        let (Question { path, may_be_missing }, runtime) =
            (self.questions.get(self.answers.len())?, &runtime.path);
        let request = quote!((#runtime::__resume) #self);
        let depth = usize::from(matches!(self.waiter, Waiter::LoneKernel | Waiter::LoneItem));
        if !runs_in_rustc() {
            let path = seen_from(depth, path);
            return Some(quote!(#path! { #request }));
        }
        let is_relative = path[0] != "super" && path[0] != "crate";
        let globs = self.globs.iter().filter(|glob| is_relative && !glob.starts_with(path));
        let imported = match &path[..] {
            // A glob brings what may be missing without an error, if there is something to fall back on.
            [name] if *may_be_missing => {
                let globs = globs.map(|glob| seen_from(depth + 2, glob));
                quote! {
                    mod fallback { pub enum #name {} }
                    mod either { #(pub(crate) use #globs::*;)* pub(crate) use super::fallback::*; }
                    pub(super) use self::either::#name as cfg_select;
                }
            }
            [name] if depth > 0 => quote!(pub(super) use super::super::#name as cfg_select;),
            _ => {
                let globs = globs.map(|glob| seen_from(depth + 1, glob));
                let path = seen_from(depth + 1, path);
                quote!(#(pub(super) use #globs::*;)* pub(super) use #path as cfg_select;)
            }
        };
        let probe = format_ident!("gpu_import_{}", self.answers.len());
        Some(quote! {
            #[allow(unused, nonstandard_style, deprecated, clippy::all, clippy::pedantic)]
            mod #probe {
                #imported
                cfg_select! { _ => {
                    macro_rules! no_source {
                        (($($resume:tt)*) $($request:tt)*) => { $($resume)*! { $($request)* [] {} } };
                    }
                    pub(super) use no_source as source;
                } }
            }
            #probe::source! { #request }
        })
    }

    fn answered(&self) -> impl Iterator<Item = (&[Ident], &Answer)> {
        self.questions.iter().map(|question| &question.path[..]).zip(&self.answers)
    }

    /// The paths that lead into no other unit, without those that only lead up to one of them.
    pub fn host_paths(&self) -> Vec<Vec<Ident>> {
        let (host, found): (Vec<_>, Vec<_>) =
            self.answered().partition(|(_, answer)| answer.sources.is_empty());
        let is_inside = |path: &[Ident]| found.iter().any(|(unit, _)| path.starts_with(unit));
        let leads_up =
            |path: &[Ident]| host.iter().any(|(it, _)| *it != path && it.starts_with(path));
        let paths = host.iter().map(|(path, _)| *path);
        paths.filter(|path| !is_inside(path) && !leads_up(path)).map(Vec::from).collect()
    }

    /// The unit with its links, and everything that it imports, once each.
    pub fn conclude(&self) -> syn::Result<(Unit, Vec<&Source>)> {
        let (mut unit, mut imported) = (self.source.to_unit()?, Vec::<&Source>::new());
        for (idents, Answer { items, sources }) in self.answered() {
            let Some(first) = sources.first() else { continue };
            let path: Vec<String> = idents.iter().map(name_of).collect();
            let item = match (&items[..], path.last()) {
                ([] | [_], _) => items.first(),
                (_, Some(name)) if items.contains(name) => Some(name),
                _ => {
                    return Err(syn::Error::new_spanned(
                        quote!(#(#idents)*),
                        "this is an item of a large `#[gpu] mod` under another name, which kernels cannot follow; import it under its own name",
                    ));
                }
            };
            let item = item.cloned();
            unit.links.push(Link { path, unit: first.id.clone(), item });
            for other in sources {
                if other.id != unit.id && imported.iter().all(|known| known.id != other.id) {
                    imported.push(other);
                }
            }
        }
        Ok((unit, imported))
    }
}

/// A path of the unit's, as a module that lies `depth` levels inside the unit must write it.
fn seen_from(depth: usize, path: &[Ident]) -> TokenStream {
    let climb = std::iter::repeat_n(Ident::new("super", Span::call_site()), depth);
    let segments: Vec<Ident> = match path {
        [first, rest @ ..] if first == "self" && depth > 0 => climb.chain(rest.to_vec()).collect(),
        [first, ..] if first == "super" => climb.chain(path.to_vec()).collect(),
        _ => path.to_vec(),
    };
    quote!(#(#segments)::*)
}

/// Code for the module in which a lone kernel has waited, with its `super`s to match.
pub fn one_level_down(tokens: TokenStream) -> TokenStream {
    let mut moved: Vec<TokenTree> = Vec::new();
    for tree in tokens {
        let continues = matches!(&moved[..], [.., TokenTree::Punct(a), TokenTree::Punct(b)] if a.spacing() == Spacing::Joint && [a, b].iter().all(|it| it.as_char() == ':'));
        match &tree {
            TokenTree::Group(group) => moved.push(regroup(group, one_level_down(group.stream()))),
            TokenTree::Ident(word) if word == "super" && !continues => {
                moved.extend(quote!(super::#word))
            }
            _ => moved.push(tree),
        }
    }
    moved.into_iter().collect()
}

/// rust-analyzer does not wait for an import before it falls back on std's macro.
fn runs_in_rustc() -> bool {
    let program = std::env::current_exe().unwrap_or_default();
    ["rustc", "clippy-driver", "rustdoc"]
        .iter()
        .any(|name| program.file_stem() == Some(name.as_ref()))
}
