//! Resolving paths, and explaining the names that a kernel cannot see.

use super::Solver;
use super::env::Env;
use super::generics::Omitted;
use super::traits::TraitRef;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Extent, Severity};
use crate::macro_rules::unmarked;
use crate::referee::Claim;
use crate::source::{Container, Def, LibraryModule, Namespace, Need, Origin, name_of};
use crate::ty::{Head, Ty};
use std::rc::Rc;

/// What a path leads to, with its last segment where that still has arguments to give.
pub enum Resolved<'a> {
    Def(Def, &'a syn::PathSegment),
    /// `Self` or a generic parameter.
    Type(Ty),
    Variant(Ty, usize),
    Member {
        ty: Ty,
        of_trait: Option<TraitRef>,
        segment: &'a syn::PathSegment,
    },
}

impl Resolved<'_> {
    /// The variant that it names. A struct is its own first.
    pub fn variant(&self) -> usize {
        match *self {
            Self::Variant(_, variant) | Self::Def(Def::Variant(_, variant), _) => variant,
            _ => 0,
        }
    }
}

const HEAP_TYPES: &[&str] = &[
    "Vec",
    "Box",
    "String",
    "Rc",
    "Arc",
    "HashMap",
    "HashSet",
    "BTreeMap",
    "BTreeSet",
    "VecDeque",
    "BinaryHeap",
];

impl Solver<'_> {
    /// Reports a path that leads nowhere.
    pub fn resolve<'a>(
        &mut self,
        qself: Option<&syn::QSelf>,
        path: &'a syn::Path,
        namespace: Namespace,
        env: &Env,
    ) -> Option<Resolved<'a>> {
        let segments: Vec<&syn::PathSegment> = path.segments.iter().collect();
        let namespace_at =
            |index: usize| if index + 1 == segments.len() { namespace } else { Namespace::Type };
        let (mut target, start) = match qself {
            Some(qself) => {
                let ty = self.lower_type(&qself.ty, env);
                let prefix = syn::Path {
                    leading_colon: None,
                    segments: path.segments.iter().take(qself.position).cloned().collect(),
                };
                let of_trait = self.lower_trait(&ty, &prefix, Omitted::Default, env);
                (
                    self.member_target(ty, of_trait, segments.get(qself.position)?),
                    qself.position + 1,
                )
            }
            None => {
                let first = self.first_segment(segments.first()?, namespace_at(0), env);
                let is_module = matches!(first, None | Some(Resolved::Def(Def::Module(_), _)));
                let linked = is_module.then(|| self.linked(path, namespace, env)).flatten();
                match (linked, first) {
                    (Some((def, taken)), _) => (Resolved::Def(def, segments[taken - 1]), taken),
                    (None, Some(target)) => (target, 1),
                    (None, None) => return self.unresolved(path, 0, namespace, env),
                }
            }
        };
        for (index, &segment) in segments.iter().enumerate().skip(start) {
            let name = name_of(&segment.ident);
            target = match target {
                Resolved::Def(module @ (Def::Module(_) | Def::Library(_) | Def::Refused), _) => {
                    match self.program.lookup_in(&module, &name, namespace_at(index), env.scope) {
                        Some(def) => Resolved::Def(def, segment),
                        None => return self.unresolved(path, index, namespace, env),
                    }
                }
                Resolved::Def(Def::Scalar(scalar), _) if name == "consts" => {
                    Resolved::Def(Def::Library(LibraryModule::Constants(scalar)), segment)
                }
                Resolved::Def(Def::Trait(of_trait), named) => {
                    let ty = self.table.fresh();
                    let of_trait =
                        self.trait_ref(of_trait, &ty, &named.arguments, Omitted::Inferred, env);
                    Resolved::Member { ty, of_trait: Some(of_trait), segment }
                }
                other => {
                    let ty = self.target_type(other, Omitted::Inferred, env);
                    self.member_target(ty, None, segment)
                }
            };
        }
        Some(target)
    }

    /// Where the start of a path leads outside the unit, and how many segments that takes.
    fn linked(&self, path: &syn::Path, namespace: Namespace, env: &Env) -> Option<(Def, usize)> {
        let names: Vec<String> = path.segments.iter().map(|it| name_of(&it.ident)).collect();
        self.program.follow_link(env.scope, &names, namespace)
    }

    fn want(&self, path: &syn::Path, need: Need, env: &Env) {
        let idents: Vec<syn::Ident> = path.segments.iter().map(|it| it.ident.clone()).collect();
        // Then it is the import that leads outside.
        if !self.program.is_imported(env.scope, &name_of(&idents[0])) {
            self.program.want(env.scope, &idents, need);
        }
    }

    fn first_segment<'a>(
        &mut self,
        segment: &'a syn::PathSegment,
        namespace: Namespace,
        env: &Env,
    ) -> Option<Resolved<'a>> {
        let name = name_of(&segment.ident);
        if let Some(ty) = env.self_ty.as_ref().filter(|_| name == "Self").or(env.parameter(&name)) {
            return Some(Resolved::Type(ty.clone()));
        }
        if let Some(def) = self.program.lookup(env.scope, &name, namespace) {
            return Some(Resolved::Def(def, segment));
        }
        if name == "str" {
            return Some(Resolved::Type(Ty::plain(Head::Str)));
        }
        // A lone kernel cannot see the `use` above it. The generated code has rustc confirm this.
        let outside = matches!(self.program.origin(env.scope), Origin::LoneKernel | Origin::Module);
        let module = if crate::source::is_for_sampling(&name) {
            // These names are common, so a `#[gpu]` item of the user's comes first.
            if self.program.follow_link(env.scope, std::slice::from_ref(&name), namespace).is_some()
            {
                return None;
            }
            // A `Sampler` of theirs shows itself by an error, but an enum of theirs may not. A kernel
            // inside a function cannot fetch items, so we ask only in real doubt.
            let is_sampler =
                |claim: &Claim| matches!(claim, Claim::Presumed(it) if it == "Sampler");
            let samples = name == "Sampler" || self.program.claims.borrow().iter().any(is_sampler);
            self.want(
                &segment.ident.clone().into(),
                if samples { Need::Item } else { Need::Scope },
                env,
            );
            LibraryModule::Textures
        } else if LibraryModule::Half.exports(&name) {
            LibraryModule::Half
        } else {
            LibraryModule::Glam
        };
        let def = self.program.library_export(module, &name, namespace)?;
        if outside {
            self.program.claims.borrow_mut().push(Claim::Presumed(unmarked(segment.ident.clone())));
        }
        // What an imported item presumes was confirmed where that stands.
        (outside || self.program.is_lone_item(env.scope)).then_some(Resolved::Def(def, segment))
    }

    fn member_target<'a>(
        &mut self,
        ty: Ty,
        of_trait: Option<TraitRef>,
        segment: &'a syn::PathSegment,
    ) -> Resolved<'a> {
        let adt = self.program.adt_of(&self.table.shallow(&ty));
        match adt.and_then(|adt| adt.variant_named(&name_of(&segment.ident))) {
            Some(variant) => Resolved::Variant(ty, variant),
            None => Resolved::Member { ty, of_trait, segment },
        }
    }

    /// The trait that a path names. Traits that kernels know nothing of, such as `Hash`, are none.
    pub fn find_trait(&self, path: &syn::Path, env: &Env) -> Option<Rc<Container>> {
        let names: Vec<String> = path.segments.iter().map(|it| name_of(&it.ident)).collect();
        let own = || Some((self.program.lookup(env.scope, names.first()?, Namespace::Type)?, 1));
        let is_local = names.len() < 2;
        let start =
            is_local.then(own).flatten().or_else(|| self.linked(path, Namespace::Type, env));
        let found = start.or_else(own).and_then(|(def, taken)| {
            names[taken..].iter().try_fold(def, |outer, name| {
                self.program.lookup_in(&outer, name, Namespace::Type, env.scope)
            })
        });
        if found.is_none() && !is_local {
            self.want(path, Need::Item, env);
            // An `impl` of it may win a call. The trait's own name may also be a derive macro's, which
            // rustc would refuse to call, so only its module is asked.
            let mut module = path.clone();
            module.segments.pop();
            if module.segments.len() > 1 {
                self.want(&module, Need::Scope, env);
            }
        }
        if let Def::Trait(of_trait) = found? { Some(of_trait) } else { None }
    }

    fn unresolved<T>(
        &self,
        path: &syn::Path,
        index: usize,
        namespace: Namespace,
        env: &Env,
    ) -> Option<T> {
        let names: Vec<String> =
            path.segments.iter().map(|segment| name_of(&segment.ident)).collect();
        let (name, whole) = (&names[index], names.join("::"));
        let mut kind = DiagnosticKind::Unsupported;
        let message = match name.as_str() {
            heap if HEAP_TYPES.contains(&heap) => format!(
                "`{heap}` lives on the heap, and a kernel cannot allocate; use an array `[T; N]`, a slice parameter or an `Append<T>`"
            ),
            "u128" | "i128" => format!(
                "`{name}` is not supported in kernels; the widest integers are `u64` and `i64`"
            ),
            "char" => "`char` is not supported in kernels; use `u32`, or `u8` for ASCII".into(),
            _ if names.len() > 1 && self.program.is_library_crate(&names[0]) => {
                format!(
                    "`{whole}` is host code that a kernel cannot use; do this on the host and pass the result in"
                )
            }
            _ if let Some(path) = self.program.library_import(env.scope, &names[0]) => format!(
                "kernels do not support `{whole}`, from `{path}`; write what you need of it in a `#[gpu] mod`"
            ),
            "crate" | "super" if self.program.origin(env.scope) == Origin::Imported => format!(
                "a kernel cannot follow the path `{whole}` from another module; import the item with `use` at the top of the `#[gpu] mod` that has this path"
            ),
            "crate" | "super" => {
                kind = DiagnosticKind::UnknownName;
                format!(
                    "`{whole}` is host code that a kernel cannot use; mark it `#[gpu]`, or move it into a `#[gpu] mod`"
                )
            }
            _ => {
                kind = DiagnosticKind::UnknownName;
                match self.program.origin(env.scope) == Origin::LoneKernel
                    || self.program.is_lone_item(env.scope)
                {
                    true => format!(
                        "cannot find `{whole}` in this kernel: kernels cannot use host items, so mark it `#[gpu]`, or move it into the kernel's body or into a `#[gpu] mod`"
                    ),
                    false => format!(
                        "cannot find `{whole}` in this `#[gpu] mod`; kernels cannot use host items, so define it here, or `use` it from another `#[gpu] mod` at the top of this one"
                    ),
                }
            }
        };
        let misspelt_variable =
            namespace == Namespace::Value && names.len() == 1 && !name.contains(char::is_uppercase);
        let severity = if misspelt_variable { Severity::Deferred } else { Severity::Error };
        if kind == DiagnosticKind::UnknownName || names[0] == "crate" {
            self.want(path, if misspelt_variable { Need::Variable } else { Need::Item }, env);
        }
        self.program
            .report(Diagnostic { kind, ..Diagnostic::new(severity, Extent::of(path), message) });
        None
    }
}
