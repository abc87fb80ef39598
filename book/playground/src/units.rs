//! Divides a file as the macros would get it, and follows the paths between its parts in rustc's place.

use laneguard_compiler::output::Output;
use laneguard_compiler::{
    Diagnostic, Extent, Input, Link, Severity, Unit, attributes_of, external_imports,
    find_attribute, hand_down_lints, is_for_tests, kernels_among, name_of,
};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Ident, Item};

const CRATE_NAME: &str = "laneguard";
/// The ids of two units of one crate.
const OWN: &str = "playground_own";
const SHARED: &str = "playground_shared";
/// The one documented `#[gpu] mod` that the runtime exports, and its id.
const RANDOM_SOURCE: &str = include_str!("../../../runtime/src/philox.rs");
const RANDOM: &str = "laneguard_random";

#[derive(Default)]
pub struct Units {
    pub with_kernels: Vec<KernelUnit>,
    /// The file's `use`s and `#[gpu]` items, which are all that a kernel can reach.
    pub shared: Vec<Item>,
    /// The items of `laneguard::random`.
    pub random: Vec<Item>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A lone kernel, or the contents of a `#[gpu] mod`.
pub struct KernelUnit {
    items: Vec<Item>,
    is_lone: bool,
}

impl Units {
    pub fn of(file: syn::File) -> Self {
        let mut units = Self { random: random_items(), ..Self::default() };
        file.items.into_iter().filter(|it| !is_for_tests(it)).for_each(|item| units.add(item));
        units
    }

    fn add(&mut self, item: Item) {
        if kernels_among(std::slice::from_ref(&item)).next().is_some() {
            self.with_kernels.push(KernelUnit { items: vec![item], is_lone: true });
        } else if is_marked_gpu(&item) || matches!(item, Item::Use(_)) {
            self.shared.push(item.clone());
            if let Item::Mod(syn::ItemMod { mut attrs, content: Some((_, mut items)), .. }) = item {
                self.diagnostics.extend(hand_down_lints(&mut attrs, &mut items, CRATE_NAME));
                self.with_kernels.push(KernelUnit { items, is_lone: false });
            }
        } else if let Some(attribute) = kernel_attribute(item.into_token_stream()) {
            let message = "this kernel is not checked: the playground finds only those at the top of the file or of a `#[gpu] mod`";
            self.diagnostics.push(Diagnostic::new(Severity::Warning, attribute, message));
        }
    }
}

impl KernelUnit {
    pub fn kernels(&self) -> impl Iterator<Item = &Ident> {
        kernels_among(&self.items).map(|function| &function.sig.ident)
    }

    /// Compiles it again for as long as that turns up new paths into `shared`.
    pub fn compile(&self, shared: &[Item], random: &[Item]) -> Output {
        let unit =
            |id: &str, items: &[Item], links| Unit { id: id.into(), items: items.into(), links };
        let module = |path: &[&str], unit: &str| Link {
            path: path.iter().map(ToString::to_string).collect(),
            unit: unit.into(),
            item: None,
        };
        let to_random = module(&[CRATE_NAME, "random"], RANDOM);
        let from_shared = vec![to_random.clone(), module(&["crate"], SHARED)];
        let mut links = vec![to_random];
        if !self.is_lone {
            let imports = external_imports(&self.items, CRATE_NAME, &|_| true);
            links.extend(imports.iter().filter_map(|path| self.link(path)));
        }
        loop {
            let output = laneguard_compiler::compile(Input {
                crate_name: CRATE_NAME.into(),
                unit: unit(OWN, &self.items, links.clone()),
                is_lone_kernel: self.is_lone,
                imported: vec![
                    unit(RANDOM, random, Vec::new()),
                    unit(SHARED, shared, from_shared.clone()),
                ],
                dump: false,
                known: Default::default(),
            });
            let known = links.len();
            for link in output.wanted.iter().filter_map(|wanted| self.link(&wanted.path)) {
                if links.iter().all(|old| old.path != link.path) {
                    links.push(link);
                }
            }
            if links.len() == known {
                return output;
            }
        }
    }

    /// The start of a path, as far as it takes to name something at the top of the file.
    fn link(&self, path: &[Ident]) -> Option<Link> {
        let climbs = path.first().is_some_and(|first| first == "crate" || first == "super");
        let length = if climbs { 2 } else { self.is_lone.then_some(1)? };
        let path: Vec<String> = path.get(..length)?.iter().map(name_of).collect();
        Some(Link { item: path.last().cloned(), path, unit: SHARED.into() })
    }
}

fn random_items() -> Vec<Item> {
    let items = syn::parse_file(RANDOM_SOURCE).into_iter().flat_map(|file| file.items);
    let modules = items.filter_map(|item| if let Item::Mod(it) = item { it.content } else { None });
    modules.flat_map(|(_, items)| items).collect()
}

/// The macro refuses some kinds of item.
fn is_marked_gpu(item: &Item) -> bool {
    !matches!(item, Item::Impl(_) | Item::Macro(_) | Item::Static(_) | Item::Trait(_))
        && find_attribute(attributes_of(item), "gpu").is_some()
}

/// The first `#[kernel(..)]` at any depth.
fn kernel_attribute(tokens: TokenStream) -> Option<Extent> {
    let trees = Vec::from_iter(tokens);
    trees.iter().enumerate().find_map(|(at, tree)| {
        let TokenTree::Group(group) = tree else { return None };
        let is_attribute = at > 0 && trees[at - 1].to_string() == "#";
        match is_attribute && group.stream().into_iter().any(|it| it.to_string() == "kernel") {
            true => Some(group.span().into()),
            false => kernel_attribute(group.stream()),
        }
    })
}
