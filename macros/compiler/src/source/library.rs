//! The parts of `core`, glam and Laneguard that kernels can call, from the files in `library/`.

use super::library_index::{Audience, EntryKind, INDEX, heading};
use super::{Container, ContainerKind, Def, Function, LibraryModule, Namespace, ScopeId};
use crate::program::Program;
use crate::ty::{Head, Scalar, Ty};
use naga::FastHashMap;
use proc_macro2::Span;
use std::cell::RefCell;
use std::rc::Rc;

impl Container {
    /// Whether a member of one of the library's `impl` blocks is marked `pub`.
    pub fn is_public(&self, member: &syn::Ident) -> bool {
        let name = super::name_of(member);
        self.unparsed.iter().any(|(own, text)| *own == name && heading(text).public)
    }
}

/// What has been parsed so far, by its position in the index.
#[derive(Default)]
pub struct Library {
    items: RefCell<FastHashMap<usize, Option<Def>>>,
    containers: RefCell<FastHashMap<usize, Rc<Container>>>,
}

impl Program {
    fn parse_library<T: syn::parse::Parse>(&self, text: &str) -> Option<T> {
        let complain = |error| format!("Laneguard's own library does not parse ({error}): {text}");
        syn::parse_str(text).map_err(|error| self.error(Span::call_site(), complain(error))).ok()
    }

    fn library_container(&self, position: usize) -> Option<Rc<Container>> {
        if let Some(container) = self.library.containers.borrow().get(&position) {
            return Some(container.clone());
        }
        let entry = &INDEX.entries[position];
        let container = match self.parse_library(&format!("{}}}", entry.text))? {
            syn::Item::Trait(item) => self.add_trait(ScopeId::LIBRARY, item, &entry.members),
            syn::Item::Impl(item) => self.add_impl(ScopeId::LIBRARY, item, &entry.members),
            _ => return None,
        };
        self.library.containers.borrow_mut().insert(position, container.clone());
        Some(container)
    }

    /// Any item of the library, by name.
    pub fn library_item(&self, name: &str) -> Option<Def> {
        let position = *INDEX.named.get(name)?;
        if let Some(def) = self.library.items.borrow().get(&position) {
            return def.clone();
        }
        let entry = &INDEX.entries[position];
        let def = match entry.kind {
            EntryKind::Trait | EntryKind::Impl => self.library_container(position).map(Def::Trait),
            EntryKind::Adt | EntryKind::Plain => {
                self.add_item(ScopeId::LIBRARY, self.parse_library(entry.text)?)
            }
            EntryKind::Intrinsic(intrinsic) => {
                let signature = self.parse_library(&format!("fn {}", entry.text))?;
                let declared = self.function(ScopeId::LIBRARY, Vec::new(), signature, None);
                Some(Function { intrinsic: Some(intrinsic), ..declared }.into())
            }
        };
        self.library.items.borrow_mut().insert(position, def.clone());
        def
    }

    /// Any item of the library that is in a namespace, as the library's own code sees it.
    pub fn library_def(&self, name: &str, namespace: Namespace) -> Option<Def> {
        let enumeration = match name {
            "Some" | "None" => Some("Option"),
            "Ok" | "Err" => Some("Result"),
            _ => None,
        };
        if let Some(enumeration) = enumeration {
            let enumeration = self.library_item(enumeration)?;
            return self.lookup_in(&enumeration, name, namespace, ScopeId::LIBRARY);
        }
        let def = self.library_item(name)?;
        def.namespaces().contains(&namespace).then_some(def)
    }

    /// Whether the user's code can name an item of the library.
    pub fn is_public_in_library(&self, name: &str) -> bool {
        INDEX.audience(name) != Audience::Library
    }

    /// What a glob of one of the library's modules brings under a name.
    pub fn library_export(
        &self,
        module: LibraryModule,
        name: &str,
        namespace: Namespace,
    ) -> Option<Def> {
        let is_exported = match module {
            LibraryModule::Glam => INDEX.audience(name) == Audience::Glam,
            LibraryModule::Laneguard if namespace == Namespace::Type => {
                module.exports(name) || module.inner(name) != LibraryModule::Core
            }
            _ => module.exports(name),
        };
        self.library_path_segment(module, Some(name).filter(|_| is_exported)?, namespace)
    }

    /// The next segment of a path into the library.
    pub fn library_path_segment(
        &self,
        module: LibraryModule,
        name: &str,
        namespace: Namespace,
    ) -> Option<Def> {
        if let LibraryModule::Constants(scalar) = module {
            return self.scalar_module_member(scalar, name, namespace);
        }
        let own = if module.is_iter() && name == "from_fn" { "iter_from_fn" } else { name };
        let is_there = match INDEX.audience(own) {
            Audience::Glam => matches!(module, LibraryModule::Glam | LibraryModule::Laneguard),
            Audience::Anyone => module != LibraryModule::Glam,
            Audience::Library => module.exports(name),
        };
        let item = Some(own).filter(|_| is_there).and_then(|own| self.library_def(own, namespace));
        item.or_else(|| match Scalar::named(name).filter(|_| module != LibraryModule::Glam) {
            _ if namespace == Namespace::Value || name.starts_with(char::is_uppercase) => None,
            Some(scalar) => Some(Def::Scalar(scalar)),
            None => Some(Def::Library(module.inner(name))),
        })
    }

    /// `f32::consts`, or a constant in either module, which the library has as an associated one.
    pub fn scalar_module_member(
        &self,
        scalar: Scalar,
        name: &str,
        namespace: Namespace,
    ) -> Option<Def> {
        if namespace == Namespace::Type {
            return (name == "consts").then_some(Def::Library(LibraryModule::Constants(scalar)));
        }
        INDEX.declaring.get(name).filter(|_| name.starts_with(char::is_uppercase))?;
        let ty = self.parse_library(scalar.name())?;
        let value = self.parse_library(&format!("{}::{name}", scalar.name()))?;
        let name = syn::Ident::new(name, Span::call_site());
        Some(self.constant(ScopeId::LIBRARY, name, Some(ty), Some(value)))
    }

    pub fn member(&self, container: &Container, name: &str) -> Option<Def> {
        if let Some(def) = container.members.borrow().get(name) {
            return Some(def.clone());
        }
        let text = container.unparsed.iter().find(|member| member.0 == name)?.1;
        // Apart from `pub`, a member of an `impl` is also a valid member of a trait.
        let text =
            if heading(text).public { text.replacen("    pub ", "", 1) } else { text.into() };
        let (name, def) = self.trait_member(container.scope, self.parse_library(&text)?)?;
        container.members.borrow_mut().insert(name, def.clone());
        Some(def)
    }

    /// The user's containers that pass a test, and those of the library's that may be for `ty`.
    fn with_library(
        &self,
        own: impl Fn(&Container) -> bool,
        positions: Option<&Vec<usize>>,
        ty: &Ty,
    ) -> Vec<Rc<Container>> {
        let mut found: Vec<_> =
            self.containers.borrow().iter().filter(|container| own(container)).cloned().collect();
        let name = self.adt_of(ty).map(|adt| adt.name.to_string());
        let may_apply = |position: &&usize| {
            let only_for = INDEX.entries[**position].only_for;
            only_for.is_none() || only_for == name.as_deref() || ty.head() == Head::Error
        };
        let positions = positions.into_iter().flatten().filter(may_apply);
        found.extend(positions.filter_map(|&position| self.library_container(position)));
        found
    }

    /// The traits and the inherent `impl` blocks with a member of this name.
    pub fn containers_declaring(&self, name: &str, ty: &Ty) -> Vec<Rc<Container>> {
        let declares = |container: &Container| {
            (container.is_inherent() || container.trait_name().is_some())
                && container.members.borrow().contains_key(name)
        };
        self.with_library(declares, INDEX.declaring.get(name), ty)
    }

    /// The `impl` blocks that may be of this trait: the library's that are, and all of the user's.
    pub fn possible_impls(&self, of_trait: &Container, ty: &Ty) -> Vec<Rc<Container>> {
        let name = of_trait.trait_name().filter(|_| of_trait.scope == ScopeId::LIBRARY);
        let of_some_trait = |container: &Container| {
            matches!(container.kind, ContainerKind::Impl { of_trait: Some(_), .. })
        };
        self.with_library(of_some_trait, name.and_then(|name| INDEX.implementing.get(name)), ty)
    }

    /// Whether a name that did not resolve is at most a slip of a finger from a member of the library.
    pub fn is_misspelt_member(&self, name: &str) -> bool {
        let is_near = |known: &&str| {
            let (a, b) = (name.as_bytes(), known.as_bytes());
            let front = a.iter().zip(b).take_while(|(a, b)| a == b).count();
            let tails = a[front..].iter().rev().zip(b[front..].iter().rev());
            let back = tails.take_while(|(a, b)| a == b).count();
            a.len().max(b.len()) - front - back <= 2 && front + back >= 2
        };
        INDEX.declaring.keys().any(is_near)
    }
}
