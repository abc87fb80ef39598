//! Finds what the user's manifest calls the `laneguard` crate.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use std::path::PathBuf;

const PACKAGE: &str = "laneguard";

pub struct RuntimeCrate {
    pub name: String,
    /// An absolute path to it.
    pub path: TokenStream,
}

/// A TOML parser would cost every user several crates, and Cargo's own spellings are few.
pub fn runtime_crate() -> RuntimeCrate {
    let folder = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let mut manifests = folder
        .ancestors()
        .filter_map(|folder| std::fs::read_to_string(folder.join("Cargo.toml")).ok());
    let own = manifests.next().unwrap_or_default();
    let inherited = || {
        manifests
            .find_map(|workspace| renaming(&workspace))
            .filter(|name| own.contains(name.as_str()))
    };
    let name =
        renaming(&own).or_else(inherited).map_or(PACKAGE.into(), |name| name.replace('-', "_"));
    let ident = syn::parse_str(&name).unwrap_or_else(|_| Ident::new(PACKAGE, Span::call_site()));
    RuntimeCrate { name, path: quote!(::#ident) }
}

/// The key of the dependency that has `package = "laneguard"`.
fn renaming(manifest: &str) -> Option<String> {
    if !manifest.contains("\"laneguard\"") && !manifest.contains("'laneguard'") {
        return None;
    }
    let (mut table, mut inline_table) = (String::new(), None);
    for line in manifest.lines() {
        let line = line.split('#').next().unwrap_or_default().replace([' ', '\t', '"', '\''], "");
        let key = line.split(['=', '.']).next().unwrap_or_default().to_string();
        if line.starts_with('[') {
            table = line.trim_matches(['[', ']']).into();
        } else if line.contains("={") {
            inline_table = Some(key.clone());
        }
        if table.contains("dependencies")
            && line.split([',', '{', '}', '.']).any(|part| part == "package=laneguard")
        {
            let own_table = table.rsplit('.').next().filter(|_| key == "package").map(Into::into);
            return inline_table.or(own_table).or(Some(key));
        }
        inline_table.take_if(|_| line.ends_with('}'));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::renaming;

    #[test]
    fn finds_each_spelling_of_a_renamed_dependency() {
        for manifest in [
            "[dependencies]\nother = { version = \"1\" }\nlg = { package = \"laneguard\", version = \"0.1\" }",
            "[dependencies.lg]\nversion = \"0.1\"\npackage = 'laneguard' # renamed",
            "[target.'cfg(unix)'.dev-dependencies]\nlg.version = \"0.1\"\nlg.package = \"laneguard\"",
            "[workspace.dependencies]\nlg = {\n  version = \"0.1\",\n  package = \"laneguard\",\n}",
        ] {
            assert_eq!(renaming(manifest).as_deref(), Some("lg"), "{manifest}");
        }
        assert_eq!(
            renaming("[package]\nname = \"laneguard\"\n[dependencies]\nlaneguard = \"1\""),
            None
        );
    }
}
