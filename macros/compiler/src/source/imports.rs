//! `use` declarations, and the other `#[gpu]` modules that they lead to.

use super::{LibraryModule, Reach, name_of};
use std::cell::Cell;

/// A `#[gpu] mod`, a lone kernel or a lone `#[gpu]` item.
pub struct Unit {
    /// Unique in the build. The units of one crate have the same text before the first `_`.
    pub id: String,
    pub items: Vec<syn::Item>,
    pub links: Vec<Link>,
}

impl Unit {
    /// What the id of a lone `#[gpu]` item ends in.
    pub const LONE_ITEM: &str = "_item";
}

/// Where a path that leaves a unit ends, as rustc has resolved it.
#[derive(Clone, Debug)]
pub struct Link {
    pub path: Vec<String>,
    pub unit: String,
    /// The unit's item that the path names, if not the unit itself.
    pub item: Option<String>,
}

pub struct Import {
    /// `None` for a glob.
    pub name: Option<String>,
    pub path: Vec<String>,
    pub idents: Vec<syn::Ident>,
    pub reach: Reach,
    /// It is being resolved, so that meeting it again is a cycle.
    pub busy: Cell<bool>,
}

impl Import {
    /// Such an import changes what methods mean, whether or not its name is used.
    pub fn may_bring_trait(&self) -> bool {
        let is_type = |name: &String| name.starts_with(char::is_uppercase);
        self.name.is_none() || self.path.last().is_some_and(is_type)
    }
}

/// Whether a path leads into the library, and not to a `#[gpu] mod` in a crate of that name.
pub fn leads_to_library(path: &[String], crate_name: &str) -> bool {
    match path {
        [first, second, ..] if first == "$crate" => {
            matches!(second.as_str(), "prelude" | "glam" | "device" | "texture")
        }
        [_, second, ..] if second == "algo" || second == "random" => false,
        _ => LibraryModule::of_crate(&path[0], crate_name).is_some(),
    }
}

pub fn flatten(declaration: &syn::ItemUse, reach: Reach) -> Vec<Import> {
    let mut imports = Vec::new();
    let mut pending = vec![(Vec::new(), &declaration.tree)];
    while let Some((mut idents, tree)) = pending.pop() {
        let (last, rename) = match tree {
            syn::UseTree::Path(path) => {
                idents.push(path.ident.clone());
                pending.push((idents, &path.tree));
                continue;
            }
            syn::UseTree::Group(group) => {
                pending.extend(group.items.iter().rev().map(|tree| (idents.clone(), tree)));
                continue;
            }
            syn::UseTree::Name(name) => (Some(&name.ident), None),
            syn::UseTree::Rename(rename) => (Some(&rename.ident), Some(&rename.rename)),
            syn::UseTree::Glob(_) => (None, None),
        };
        idents.extend(last.filter(|&last| last != "self").cloned());
        let name = last.and(rename.or(idents.last())).map(name_of);
        let path: Vec<String> = idents.iter().map(name_of).collect();
        if !path.is_empty() {
            imports.push(Import { name, path, idents, reach, busy: Cell::new(false) });
        }
    }
    imports
}

/// The paths by which a module's `use` declarations leave it, as seen from the module itself, and
/// cut where they reach an enum. `is_nameable` says whether an item of that name can be asked for
/// directly; if not, its module is.
pub fn external_imports(
    items: &[syn::Item],
    crate_name: &str,
    is_nameable: &dyn Fn(&str) -> bool,
) -> Vec<Vec<syn::Ident>> {
    let mut paths: Vec<Vec<syn::Ident>> = Vec::new();
    let mut pending = vec![(items, 0)];
    while let Some((items, depth)) = pending.pop() {
        let items = items.iter().filter(|item| !super::collect::is_for_tests(item));
        let (mut imports, mut own) = (Vec::new(), vec!["self".to_string()]);
        let mut macros = Vec::new();
        for item in items {
            match item {
                syn::Item::Use(declaration) => {
                    imports.extend(flatten(declaration, Reach::Everywhere))
                }
                syn::Item::Enum(enumeration) => own.push(name_of(&enumeration.ident)),
                syn::Item::Macro(definition) => {
                    macros.extend(definition.ident.as_ref().map(name_of))
                }
                syn::Item::Mod(module) => {
                    own.push(name_of(&module.ident));
                    pending.extend(module.content.iter().map(|(_, items)| (&items[..], depth + 1)));
                }
                _ => {}
            }
        }
        let imported = imports.iter().filter(|import| import.path.len() > 1);
        own.extend(imported.filter_map(|import| import.name.clone()));
        for import in &imports {
            let climbs = import.path.iter().take_while(|&segment| segment == "super").count();
            let first = &import.path[0];
            let stays = (1..=depth).contains(&climbs)
                || (own.contains(first) && import.name.as_ref() != Some(first))
                || (import.path.len() == 1 && macros.contains(first))
                || first.starts_with(char::is_uppercase)
                || leads_to_library(&import.path, crate_name);
            let mut path = import.idents[climbs.min(depth)..].to_vec();
            if let Some(last) =
                path.iter().position(|ident| name_of(ident).starts_with(char::is_uppercase))
            {
                path.truncate(last + 1);
            }
            if path.last().is_some_and(|last| !is_nameable(&name_of(last))) {
                path.pop();
            }
            let names_something =
                path.last().is_some_and(|last| last != "super" && last != "crate");
            if !stays
                && names_something
                && path.len() > usize::from(import.name.is_none())
                && !paths.contains(&path)
            {
                paths.push(path);
            }
        }
    }
    paths
}

/// The globs at the top of a module that lead out of it, and not to the library.
pub fn outer_globs(items: &[syn::Item], crate_name: &str) -> Vec<Vec<syn::Ident>> {
    let linked = external_imports(items, crate_name, &|_| true);
    let imports = items.iter().flat_map(|item| match item {
        syn::Item::Use(declaration) if !super::is_for_tests(item) => {
            flatten(declaration, Reach::Everywhere)
        }
        _ => Vec::new(),
    });
    let leaves = |glob: &Import| {
        matches!(glob.path[0].as_str(), "super" | "crate") || linked.contains(&glob.idents)
    };
    imports.filter(|it| it.name.is_none() && leaves(it)).map(|glob| glob.idents).collect()
}
