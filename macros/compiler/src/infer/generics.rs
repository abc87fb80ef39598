//! Generic parameters, their arguments and their bounds.

use super::Env;
use super::Solver;
use super::bounds::trait_paths;
use super::obligations::Obligation;
use super::traits::TraitRef;
use crate::source::{ScopeId, name_of};
use crate::ty::Ty;
use std::rc::Rc;

/// What a generic argument that is not written stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Omitted {
    Default,
    Inferred,
}

/// The type and const parameters, each with its name.
pub fn parameters(
    generics: &syn::Generics,
) -> impl Iterator<Item = (&syn::Ident, &syn::GenericParam)> {
    generics.params.iter().filter_map(|parameter| match parameter {
        syn::GenericParam::Type(ty) => Some((&ty.ident, parameter)),
        syn::GenericParam::Const(constant) => Some((&constant.ident, parameter)),
        syn::GenericParam::Lifetime(_) => None,
    })
}

impl Solver<'_> {
    /// The bound of a type parameter whose trait has a member of this name.
    pub fn bound_declaring(&mut self, ty: &Ty, name: &str, env: &Env) -> Option<TraitRef> {
        let is_subject = |ident: &syn::Ident| env.parameter(&name_of(ident)) == Some(ty);
        let all = env.generics.iter().flat_map(|generics| predicates(generics));
        let own = all.filter(|(subject, _)| subject.ident().is_some_and(is_subject));
        let path = trait_paths(own.map(|(_, bound)| bound)).find(|path| {
            self.find_trait(path, env)
                .is_some_and(|of_trait| self.program.member(&of_trait, name).is_some())
        })?;
        self.lower_trait(ty, path, Omitted::Default, env)
    }

    /// The arguments for `generics`, whose defaults are read in `inside`.
    pub fn generic_arguments(
        &mut self,
        generics: &Rc<syn::Generics>,
        written: &syn::PathArguments,
        omitted: Omitted,
        inside: Env,
        env: &Env,
    ) -> Vec<Ty> {
        let mut written = angle_arguments(written).filter(|argument| {
            matches!(argument, syn::GenericArgument::Type(_) | syn::GenericArgument::Const(_))
        });
        let mut arguments = Vec::new();
        for (_, parameter) in parameters(generics) {
            let argument = match (parameter, written.next()) {
                (syn::GenericParam::Const(constant), Some(argument)) => {
                    let ty = self.lower_type(&constant.ty, &inside);
                    self.const_argument(argument, ty, env)
                }
                (_, Some(syn::GenericArgument::Type(ty))) => self.lower_type(ty, env),
                (syn::GenericParam::Type(syn::TypeParam { default: Some((_, ty)), .. }), None)
                    if omitted == Omitted::Default =>
                {
                    self.lower_type(ty, &inside.clone().with(generics, &arguments))
                }
                (
                    syn::GenericParam::Const(syn::ConstParam {
                        default: Some((_, value)), ty, ..
                    }),
                    None,
                ) if omitted == Omitted::Default => {
                    let ty = self.lower_type(ty, &inside);
                    self.lower_const(value, ty, &inside)
                }
                _ => self.table.fresh(),
            };
            arguments.push(argument);
        }
        arguments
    }

    pub fn const_argument(&mut self, argument: &syn::GenericArgument, ty: Ty, env: &Env) -> Ty {
        match argument {
            syn::GenericArgument::Const(value) => self.lower_const(value, ty, env),
            // The parser cannot tell a constant's name from a type's.
            syn::GenericArgument::Type(syn::Type::Path(syn::TypePath { qself, path, .. })) => {
                let value =
                    syn::ExprPath { attrs: Vec::new(), qself: qself.clone(), path: path.clone() };
                self.lower_const(&syn::Expr::Path(value), ty, env)
            }
            _ => self.table.fresh(),
        }
    }

    pub fn fresh_arguments(&mut self, generics: &syn::Generics) -> Vec<Ty> {
        parameters(generics).map(|_| self.table.fresh()).collect()
    }

    /// Learns what it can from the bounds and the `where` clause. Enforcing them is rustc's job.
    pub fn require_predicates(&mut self, generics: &syn::Generics, env: &Env) {
        for (subject, bound) in predicates(generics) {
            let ty = self.lower_subject(subject, env);
            self.require_bound(&ty, bound, env);
        }
    }

    pub fn lower_subject(&mut self, subject: Subject, env: &Env) -> Ty {
        match subject {
            Subject::Parameter(name) => {
                env.parameter(&name_of(name)).cloned().unwrap_or_else(Ty::error)
            }
            Subject::Type(ty) => self.lower_type(ty, env),
        }
    }

    pub fn require_bound(&mut self, ty: &Ty, bound: &syn::TypeParamBound, env: &Env) {
        let syn::TypeParamBound::Trait(syn::TraitBound { path, .. }) = bound else { return };
        // Without arguments, only a trait of the user's may have so few `impl`s as to type a literal.
        let is_users = || {
            env.scope != ScopeId::LIBRARY
                && self.find_trait(path, env).is_some_and(|found| found.scope != ScopeId::LIBRARY)
        };
        let Some(last) = path.segments.last().filter(|it| !it.arguments.is_empty() || is_users())
        else {
            return;
        };
        if let syn::PathArguments::Parenthesized(signature) = &last.arguments {
            let signature = self.lower_signature(signature.inputs.iter(), &signature.output, env);
            self.table.unify(ty, &signature);
            return;
        }
        let Some(of_trait) = self.lower_trait(ty, path, Omitted::Default, env) else { return };
        let extent = last.ident.span().into();
        for argument in angle_arguments(&last.arguments) {
            if let syn::GenericArgument::AssocType(binding) = argument {
                let (name, result) = (name_of(&binding.ident), self.lower_type(&binding.ty, env));
                let of_trait = Some(of_trait.clone())
                    .filter(|bound| self.program.member(&bound.of_trait, &name).is_some());
                self.require(
                    Obligation::Associated { ty: ty.clone(), of_trait, name, result },
                    extent,
                );
            }
        }
        self.require(Obligation::Implements(of_trait), extent);
    }
}

/// Whether a bound says what an associated type is, as `Iterator<Item = u32>` does.
pub fn binds_type(bound: &syn::Path) -> bool {
    let mut arguments = bound.segments.iter().flat_map(|it| angle_arguments(&it.arguments));
    arguments.any(|argument| matches!(argument, syn::GenericArgument::AssocType(_)))
}

fn angle_arguments(arguments: &syn::PathArguments) -> impl Iterator<Item = &syn::GenericArgument> {
    let list = if let syn::PathArguments::AngleBracketed(list) = arguments {
        Some(&list.args)
    } else {
        None
    };
    list.into_iter().flatten()
}

/// What a bound is on.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Parameter(&'a syn::Ident),
    Type(&'a syn::Type),
}

impl<'a> Subject<'a> {
    pub fn ident(self) -> Option<&'a syn::Ident> {
        match self {
            Self::Parameter(name) => Some(name),
            Self::Type(syn::Type::Path(path)) => path.path.get_ident(),
            Self::Type(_) => None,
        }
    }
}

pub fn predicates(generics: &syn::Generics) -> Vec<(Subject<'_>, &syn::TypeParamBound)> {
    let mut all = Vec::new();
    for parameter in generics.type_params() {
        all.extend(
            parameter.bounds.iter().map(|bound| (Subject::Parameter(&parameter.ident), bound)),
        );
    }
    for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
        if let syn::WherePredicate::Type(predicate) = predicate {
            all.extend(
                predicate.bounds.iter().map(|bound| (Subject::Type(&predicate.bounded_ty), bound)),
            );
        }
    }
    all
}
