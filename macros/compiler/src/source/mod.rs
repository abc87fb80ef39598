//! The items of a program, and which name means which. Bodies and types stay syntax until needed.

mod collect;
mod imports;
mod items;
mod library;
mod library_files;
mod scope;

pub use collect::is_for_tests;
pub use imports::{Link, Unit, external_imports};
pub use items::{Adt, Alias, Builtin, Container, ContainerKind, Def, Function, Receiver};
pub use library::{Library, LibraryModule};
pub use scope::{Namespace, Origin, Scope, ScopeId};

/// An identifier without its `r#`.
pub fn name_of(ident: &syn::Ident) -> String {
    let name = ident.to_string();
    name.strip_prefix("r#").map(Into::into).unwrap_or(name)
}

/// The last segment of an attribute's path.
pub fn attribute_name(attribute: &syn::Attribute) -> String {
    attribute.path().segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}

pub fn find_attribute<'a>(
    attributes: &'a [syn::Attribute],
    name: &str,
) -> Option<&'a syn::Attribute> {
    attributes.iter().find(|attribute| attribute_name(attribute) == name)
}
