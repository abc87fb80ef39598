//! From the syntax of types and generics to [`Ty`].

use super::Solver;
use super::obligations::Obligation;
use super::paths::Target;
use super::traits::TraitRef;
use crate::diagnostic::Extent;
use crate::source::{Container, Def, Namespace, ScopeId, name_of};
use crate::ty::{Head, Scalar, Ty};
use std::rc::Rc;

/// What names mean at one place in the program.
#[derive(Clone)]
pub struct Env {
    pub scope: ScopeId,
    pub self_ty: Option<Ty>,
    /// The enclosing trait or `impl`, and its arguments. A trait's first is `Self`.
    pub owner: Option<(Rc<Container>, Vec<Ty>)>,
    pub parameters: Vec<(String, Ty)>,
    pub generics: Vec<Rc<syn::Generics>>,
}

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
        self.parameters
            .iter()
            .rev()
            .find(|parameter| parameter.0 == name)
            .map(|parameter| &parameter.1)
    }
}

impl Solver<'_> {
    pub fn lower_type(&mut self, ty: &syn::Type, env: &Env) -> Ty {
        let Some(_level) = self.program.descend(|| Extent::of(ty)) else { return Ty::error() };
        let advice = match ty {
            syn::Type::Path(path) => return self.lower_path_type(path, env),
            syn::Type::Reference(reference) => {
                return self.lower_type(&reference.elem, env).reference();
            }
            syn::Type::Slice(slice) => return self.lower_type(&slice.elem, env).slice(),
            syn::Type::Array(array) => {
                let parts = vec![
                    self.lower_type(&array.elem, env),
                    self.lower_const(&array.len, Scalar::Usize.into(), env),
                ];
                return Ty::new(Head::Array, parts);
            }
            syn::Type::Tuple(tuple) => {
                return Ty::new(
                    Head::Tuple,
                    tuple.elems.iter().map(|ty| self.lower_type(ty, env)).collect(),
                );
            }
            syn::Type::Paren(syn::TypeParen { elem, .. })
            | syn::Type::Group(syn::TypeGroup { elem, .. }) => {
                return self.lower_type(elem, env);
            }
            syn::Type::Never(_) => return Ty::never(),
            syn::Type::Infer(_) => return self.table.fresh(),
            syn::Type::FnPtr(function) => {
                return self.lower_signature(function.inputs.iter(), &function.output, env);
            }
            syn::Type::ImplTrait(opaque) => {
                let ty = self.table.fresh();
                opaque.bounds.iter().for_each(|bound| self.require_bound(&ty, bound, env));
                return ty;
            }
            syn::Type::TraitObject(_) => {
                "kernels have no `dyn`, as a GPU has no dynamic dispatch; use a generic parameter, `impl Trait` or an enum"
            }
            syn::Type::Ptr(_) => {
                "kernels have no raw pointers; use a reference, or an index into a slice"
            }
            _ => "kernels do not support this kind of type; write the type out",
        };
        self.program.error(Extent::of(ty), advice);
        Ty::error()
    }

    fn lower_signature<'a>(
        &mut self,
        inputs: impl Iterator<Item = &'a syn::NamedArg>,
        output: &syn::ReturnType,
        env: &Env,
    ) -> Ty {
        let result = match output {
            syn::ReturnType::Type(_, ty) => self.lower_type(ty, env),
            syn::ReturnType::Default => Ty::unit(),
        };
        Ty::function(result, inputs.map(|input| self.lower_type(&input.ty, env)))
    }

    fn lower_path_type(&mut self, path: &syn::TypePath, env: &Env) -> Ty {
        match self.resolve(path.qself.as_ref(), &path.path, Namespace::Type, env) {
            Some(target) => self.target_type(target, Omitted::Default, env),
            None => Ty::error(),
        }
    }

    pub fn target_type(&mut self, target: Target, omitted: Omitted, env: &Env) -> Ty {
        let (def, segment) = match target {
            Target::Type(ty) | Target::Variant(ty, _) => return ty,
            Target::Member { ty, of_trait, segment } => {
                return self.associated_type(ty, of_trait, segment, env);
            }
            Target::Def(def, segment) => (def, segment),
        };
        match def {
            Def::Scalar(scalar) => scalar.into(),
            Def::Adt(adt) | Def::Variant(adt, _) => {
                let arguments = self.generic_arguments(
                    &adt.generics,
                    &segment.arguments,
                    omitted,
                    Env::new(adt.scope),
                    env,
                );
                Ty::new(Head::Adt(adt.id), arguments)
            }
            Def::Alias(alias) => {
                let inside = Env::new(alias.scope);
                let arguments = self.generic_arguments(
                    &alias.generics,
                    &segment.arguments,
                    omitted,
                    inside.clone(),
                    env,
                );
                alias.ty.as_ref().map_or_else(Ty::error, |ty| {
                    self.lower_type(ty, &inside.with(&alias.generics, &arguments))
                })
            }
            Def::Refused => Ty::error(),
            _ => {
                self.program.error(
                    segment.ident.span(),
                    format!("`{}` is not a type that kernels can use", segment.ident),
                );
                Ty::error()
            }
        }
    }

    /// `ty::Name`, or `<ty as Trait>::Name`.
    fn associated_type(
        &mut self,
        ty: Ty,
        of_trait: Option<TraitRef>,
        segment: &syn::PathSegment,
        env: &Env,
    ) -> Ty {
        let name = name_of(&segment.ident);
        let owner =
            env.owner.as_ref().filter(|_| of_trait.is_none() && env.self_ty.as_ref() == Some(&ty));
        let of_trait =
            match owner.and_then(|owner| Some((owner, self.program.member(&owner.0, &name)?))) {
                Some(((container, arguments), _)) if container.trait_name().is_some() => {
                    Some(TraitRef { of_trait: container.clone(), arguments: arguments.clone() })
                }
                Some((_, Def::Alias(ref alias))) if let Some(own) = &alias.ty => {
                    return self.lower_type(own, env);
                }
                _ => of_trait.or_else(|| self.bound_declaring(&ty, &name, env)),
            };
        let result = self.table.fresh();
        self.require(
            Obligation::Associated { ty, of_trait, name, result: result.clone() },
            segment.ident.span().into(),
        );
        result
    }

    /// The bound of a type parameter whose trait has a member of this name.
    fn bound_declaring(&mut self, ty: &Ty, name: &str, env: &Env) -> Option<TraitRef> {
        let is_subject = |ident: &syn::Ident| env.parameter(&name_of(ident)) == Some(ty);
        let paths: Vec<&syn::Path> = (env
            .generics
            .iter()
            .flat_map(|generics| predicates(generics)))
        .filter(|(subject, _)| subject.ident().is_some_and(is_subject))
        .filter_map(|(_, bound)| {
            if let syn::TypeParamBound::Trait(bound) = bound { Some(&bound.path) } else { None }
        })
        .collect();
        let path = paths.into_iter().find(|path| {
            self.find_trait(path, env)
                .is_some_and(|of_trait| self.program.member(&of_trait, name).is_some())
        })?;
        self.lower_trait(ty, path, Omitted::Default, env)
    }

    /// An array's length or a const argument.
    pub fn lower_const(&mut self, value: &syn::Expr, ty: Ty, env: &Env) -> Ty {
        match value {
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(digits), .. })
                if let Ok(value) = digits.base10_parse() =>
            {
                return Ty::constant(value);
            }
            syn::Expr::Path(path)
                if let Some(value) =
                    path.path.get_ident().and_then(|name| env.parameter(&name_of(name))) =>
            {
                return value.clone();
            }
            syn::Expr::Infer(_) => return self.table.fresh(),
            _ => {}
        }
        let mut env = env.clone();
        env.self_ty = env.self_ty.map(|ty| self.table.resolve(&ty)).filter(Ty::is_settled);
        env.owner = None;
        env.parameters.iter_mut().for_each(|(_, ty)| *ty = self.table.resolve(ty));
        env.parameters.retain(|(_, ty)| ty.is_settled());
        self.program.evaluate_integer(value, Some(ty), env).map_or_else(Ty::error, Ty::constant)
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

    fn require_bound(&mut self, ty: &Ty, bound: &syn::TypeParamBound, env: &Env) {
        let syn::TypeParamBound::Trait(syn::TraitBound { path, .. }) = bound else { return };
        let Some(last) = path.segments.last().filter(|last| !last.arguments.is_empty()) else {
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
