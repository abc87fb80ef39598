//! What names mean at one place in the program.

use super::generics::parameters;
use crate::source::{Container, ScopeId, name_of};
use crate::ty::Ty;
use std::rc::Rc;

/// What paths mean at one place: the items of a scope, `Self` and the generic parameters. Variables
/// are not in it.
#[derive(Clone)]
pub struct Env {
    pub scope: ScopeId,
    pub self_ty: Option<Ty>,
    /// The enclosing trait or `impl`, and its arguments. A trait's first is `Self`.
    pub owner: Option<(Rc<Container>, Vec<Ty>)>,
    pub parameters: Vec<(String, Ty)>,
    pub generics: Vec<Rc<syn::Generics>>,
}

impl Env {
    pub fn new(scope: ScopeId) -> Self {
        Self { scope, self_ty: None, owner: None, parameters: Vec::new(), generics: Vec::new() }
    }

    pub fn with(mut self, generics: &Rc<syn::Generics>, arguments: &[Ty]) -> Self {
        let names = parameters(generics).map(|(name, _)| name_of(name));
        self.parameters.extend(names.zip(arguments.iter().cloned()));
        self.generics.push(generics.clone());
        self
    }

    pub fn parameter(&self, name: &str) -> Option<&Ty> {
        self.parameters.iter().rfind(|(own, _)| own == name).map(|(_, ty)| ty)
    }
}
