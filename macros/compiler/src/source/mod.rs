//! The items of a program, and which name means which. Bodies and types stay syntax until needed.

mod collect;
mod conditions;
mod containers;
mod exports;
mod imports;
mod intrinsics;
mod items;
mod library;
mod library_files;
mod library_index;
mod links;
mod scope;
#[cfg(test)]
mod tests;

use crate::macro_rules::{spelling, without_marks};

pub use collect::{attributes_of, is_for_tests, kernels_among};
pub use conditions::{
    is_macro_input, open_conditions, regroup, settle, undecided, without_disabled,
};
pub use exports::{LibraryModule, home_in_core, is_for_sampling};
pub use imports::{Link, Unit, external_imports, outer_globs};
pub use intrinsics::{AtomicAccess, Intrinsic, Order, TextureAccess};
pub use items::{
    Adt, Alias, Builtin, Container, ContainerKind, Def, Function, Membership, Receiver,
};
pub use library::Library;
pub use links::{Need, Wanted};
pub use scope::{Namespace, Origin, Reach, Scope, ScopeId};

/// An identifier without its `r#`, whatever macro has written it.
pub fn name_of(ident: &syn::Ident) -> String {
    without_marks(spelling(ident))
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
