//! From the syntax of types to [`Ty`].

use super::Env;
use super::Solver;
use super::generics::Omitted;
use super::obligations::Obligation;
use super::paths::Resolved;
use super::traits::TraitRef;
use crate::diagnostic::Extent;
use crate::source::{Def, Namespace, Origin, name_of};
use crate::ty::{Head, Scalar, Ty};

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
                return Ty::tuple(tuple.elems.iter().map(|ty| self.lower_type(ty, env)));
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
                let is_users = self.program.origin(env.scope) != Origin::Library;
                return if is_users { self.opaque_type(ty, opaque, env) } else { ty };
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

    pub fn lower_signature<'a>(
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

    pub fn target_type(&mut self, target: Resolved, omitted: Omitted, env: &Env) -> Ty {
        let (def, segment) = match target {
            Resolved::Type(ty) | Resolved::Variant(ty, _) => return ty,
            Resolved::Member { ty, of_trait, segment } => {
                return self.associated_type(ty, of_trait, segment, env);
            }
            Resolved::Def(def, segment) => (def, segment),
        };
        let mut arguments = |generics, scope| {
            self.generic_arguments(generics, &segment.arguments, omitted, Env::new(scope), env)
        };
        match &def {
            &Def::Scalar(scalar) => scalar.into(),
            Def::Adt(adt) | Def::Variant(adt, _) => {
                Ty::new(Head::Adt(adt.id), arguments(&adt.generics, adt.scope))
            }
            Def::Alias(alias) => {
                let arguments = arguments(&alias.generics, alias.scope);
                let inside = Env::new(alias.scope).with(&alias.generics, &arguments);
                alias.ty.as_ref().map_or_else(Ty::error, |ty| self.lower_type(ty, &inside))
            }
            Def::Refused => Ty::error(),
            Def::Function(_) | Def::Const(_) | Def::Trait(_) | Def::Module(_) | Def::Library(_) => {
                let message = format!("`{}` is not a type that kernels can use", segment.ident);
                self.program.error(segment.ident.span(), message);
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
}
