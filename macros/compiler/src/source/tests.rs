//! Items and a path go in, and a definition comes out.

use super::intrinsics::INTRINSICS;
use super::library_files::{FILES, GLAM_FILES, swizzles};
use super::library_index::{Audience, EntryKind, INDEX};
use super::{Def, Function, Namespace, Origin, ScopeId, Unit, external_imports};
use crate::program::Program;
use std::rc::Rc;

impl Program {
    /// A program of one `#[gpu] mod` with these items, and the last function among them.
    pub fn of_items(source: &str) -> (Self, Rc<Function>) {
        let program = Self::new("laneguard");
        let items = syn::parse_file(source).unwrap().items;
        let unit = Unit { id: String::new(), items, links: Vec::new() };
        let items = program.add_units(unit, Origin::Module, Vec::new()).1.into_iter();
        let mut functions =
            items.filter_map(|def| if let Def::Function(it) = def { Some(it) } else { None });
        let last = functions.next_back().unwrap();
        (program, last)
    }
}

/// What a path names in a function beside these items. A constant shows its value.
fn resolve(items: &str, path: &str) -> String {
    let (program, here) = Program::of_items(&format!("{items} fn here() {{}}"));
    let names: Vec<&str> = path.split("::").collect();
    let namespace =
        |index| if index + 1 == names.len() { Namespace::Value } else { Namespace::Type };
    let mut def = program.lookup(here.scope, names[0], namespace(0));
    for (index, name) in names.iter().enumerate().skip(1) {
        def = def.and_then(|outer| program.lookup_in(&outer, name, namespace(index), here.scope));
    }
    match def {
        Some(Def::Const(constant)) => quote::ToTokens::to_token_stream(&constant.body).to_string(),
        Some(Def::Function(function)) => format!("fn {}", function.name),
        Some(Def::Variant(adt, index)) => format!("variant {index} of {}", adt.name),
        Some(_) => "something else".into(),
        None => "nothing".into(),
    }
}

const MODULES: &str = "mod a { pub const N: u32 = 1; const SECRET: u32 = 0; }
    mod b { pub const N: u32 = 2; pub use super::a::N as FROM_A; }";

#[test]
fn an_item_or_a_named_import_wins_over_a_glob() {
    assert_eq!(resolve(&format!("{MODULES} use a::*;"), "N"), "{ 1 }");
    assert_eq!(resolve(&format!("{MODULES} use a::*; use b::N;"), "N"), "{ 2 }");
    assert_eq!(resolve(&format!("{MODULES} use a::*; const N: u32 = 3;"), "N"), "{ 3 }");
}

#[test]
fn a_module_shows_what_is_public_under_its_new_name() {
    assert_eq!(resolve(MODULES, "b::FROM_A"), "{ 1 }");
    assert_eq!(resolve(MODULES, "a::SECRET"), "nothing");
    assert_eq!(resolve("enum E { X, Y } use E::*;", "Y"), "variant 1 of E");
}

#[test]
fn imports_that_lead_in_a_circle_find_nothing() {
    let items = "mod a { pub use super::b::*; } mod b { pub use super::a::*; }";
    assert_eq!(resolve(items, "a::N"), "nothing");
}

#[test]
fn macros_write_items_and_tests_have_none() {
    let items = "macro_rules! make { ($name:ident) => { const $name: u32 = 7; } } make!(N);";
    assert_eq!(resolve(items, "N"), "{ 7 }");
    assert_eq!(resolve("#[cfg(test)] fn helper() {}", "helper"), "nothing");
}

#[test]
fn the_library_shows_only_what_its_path_leads_to() {
    assert_eq!(resolve("", "Some"), "variant 1 of Option");
    assert_eq!(resolve("", "vec3"), "nothing");
    assert_eq!(resolve("use glam::vec3;", "vec3"), "fn vec3");
    assert_eq!(resolve("", "core::array::from_fn"), "fn from_fn");
    assert_eq!(resolve("", "core::iter::from_fn"), "fn iter_from_fn");
    assert_eq!(resolve("", "laneguard::raw_barrier"), "nothing");
}

#[test]
fn only_paths_that_leave_the_module_are_asked_of_rustc() {
    let source = "use core::f32::consts::PI; use laneguard::prelude::*; use crate::math::{square, Kind::Odd};
        mod inner { use super::square; use super::super::noise::*; } use inner::x;";
    let paths = external_imports(&syn::parse_file(source).unwrap().items, "laneguard", &|_| true);
    let text = paths.iter().map(|path| quote::quote!(#(#path)::*).to_string().replace(' ', ""));
    assert_eq!(Vec::from_iter(text), ["crate::math::square", "crate::math::Kind", "super::noise"]);
}

/// Kernels parse only what they name, so nothing else would notice a slip in the rest.
#[test]
fn the_index_finds_every_item_that_a_parser_finds_in_the_library() {
    let swizzles = swizzles();
    let files = FILES.iter().chain(GLAM_FILES).copied().chain([swizzles.as_str()]);
    let items = files.flat_map(|file| syn::parse_file(file).unwrap().items);
    let parsed = items.map(|item| match item {
        syn::Item::Impl(item) => item.items.len(),
        syn::Item::Trait(item) => item.items.len(),
        _ => 0,
    });
    let indexed = INDEX.entries[INTRINSICS.len()..].iter().map(|entry| entry.members.len());
    assert_eq!(Vec::from_iter(indexed), Vec::from_iter(parsed));
    let named = INDEX.entries.iter().filter(|entry| !matches!(entry.kind, EntryKind::Impl));
    assert_eq!(named.count(), INDEX.named.len(), "two items have one name");
}

#[test]
fn the_library_calls_only_intrinsics_that_are_declared() {
    let program = Program::new("laneguard");
    let files = FILES.iter().chain(GLAM_FILES);
    let words = files.flat_map(|file| file.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let called: Vec<&str> = words.filter(|word| word.starts_with("raw_")).collect();
    for name in &called {
        let def = program.lookup(ScopeId::LIBRARY, name, Namespace::Value);
        assert!(matches!(def, Some(Def::Function(f)) if f.intrinsic.is_some()), "`{name}`");
    }
    for (signature, _) in INTRINSICS {
        let name = signature.split(['<', '(']).next().unwrap();
        assert!(called.contains(&name), "nothing calls `{name}`");
    }
    assert!(program.lookup(ScopeId::LIBRARY, "raw_unheard_of", Namespace::Value).is_none());
}

#[test]
fn a_users_function_is_no_intrinsic_whatever_its_name() {
    assert!(Program::of_items("fn raw_barrier() {}").1.intrinsic.is_none());
}

#[test]
fn swizzles_read_any_axes_and_write_distinct_ones() {
    let file = swizzles();
    assert_eq!(file.matches("pub fn ").count(), (16 + 64 + 256) + (4 * 3 + 4 * 3 * 2));
    assert!(file.contains("zzx(self) -> Vector<T, 3, A> { vector3(self.z, self.z, self.x) }"));
    assert!(
        file.contains("with_wy(self, v: Vector<T, 2>) -> Self { self.with_w(v.x).with_y(v.y) }")
    );
    assert!(!file.contains("with_xyx"));
}

/// A name that no table lists could be written out, but a glob would not bring it.
#[test]
fn each_public_name_of_the_library_is_in_some_module() {
    use super::LibraryModule::{Bytemuck, Device, Half, Prelude, Textures};
    let is_listed = |name: &str| {
        super::exports::home_in_core(name.trim_start_matches("iter_")).is_some()
            || [Bytemuck, Device, Half, Prelude, Textures].iter().any(|it| it.exports(name))
    };
    let public = INDEX.named.keys().filter(|name| INDEX.audience(name) == Audience::Anyone);
    let mut missing = Vec::from_iter(public.filter(|name| !is_listed(name)));
    missing.sort();
    assert!(missing.is_empty(), "{missing:?}");
}
