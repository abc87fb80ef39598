//! The fields of tuples, structs and enums.

use super::Solver;
use super::env::Env;
use crate::program::Program;
use crate::source::{Adt, Builtin, name_of};
use crate::ty::{Head, Scalar, Ty};
use std::ops::Range;
use std::rc::Rc;

/// The parts of a value. An enum is its tag and then the fields of all its variants, side by side.
#[derive(Default)]
pub struct Composition {
    pub fields: Vec<(String, Ty)>,
    /// Empty unless it is an enum.
    pub variants: Vec<Variant>,
    /// How many scalars a value has in all.
    pub scalar_count: u32,
}

pub struct Variant {
    pub tag: i128,
    pub fields: Range<usize>,
}

impl Composition {
    /// Where the fields of a variant start.
    pub fn offset(&self, variant: usize) -> usize {
        self.variants.get(variant).map_or(0, |variant| variant.fields.start)
    }
}

impl Solver<'_> {
    /// The fields of a tuple, a struct or one variant.
    pub fn fields(&mut self, ty: &Ty, variant: usize) -> Vec<(String, Ty)> {
        let ty = self.table.shallow(ty);
        let Some(adt) = self.program.adt_of(&ty) else {
            let fields = if ty.head() == Head::Tuple { ty.arguments() } else { &[] };
            return fields
                .iter()
                .enumerate()
                .map(|(index, ty)| (index.to_string(), ty.clone()))
                .collect();
        };
        let lanes = |suffix: &str, field: Ty| {
            let count = Ty::new(Head::Array, vec![Ty::unit(), self.table.shallow(&ty.argument(1))])
                .length();
            ["x", "y", "z", "w"]
                .iter()
                .take(count as usize)
                .map(|axis| (format!("{axis}{suffix}"), field.clone()))
                .collect()
        };
        match adt.builtin {
            Some(Builtin::Vector) => lanes("", ty.argument(0)),
            Some(Builtin::Matrix) => {
                lanes("_axis", self.program.library_type("Vector", ty.arguments().to_vec()))
            }
            _ => {
                let env = Env { self_ty: Some(ty.clone()), ..Env::new(adt.scope) }
                    .with(&adt.generics, ty.arguments());
                let fields =
                    adt.variants.get(variant).into_iter().flat_map(|variant| &variant.fields);
                (fields.enumerate())
                    .map(|(index, field)| {
                        (
                            field.ident.as_ref().map_or(index.to_string(), name_of),
                            self.lower_type(&field.ty, &env),
                        )
                    })
                    .collect()
            }
        }
    }
}

impl Program {
    pub fn adt_of(&self, ty: &Ty) -> Option<Rc<Adt>> {
        if let Head::Adt(id) = ty.head() { Some(self.adts.borrow()[id.0].clone()) } else { None }
    }

    pub fn builtin(&self, ty: &Ty) -> Option<Builtin> {
        self.adt_of(ty)?.builtin
    }

    pub fn library_type(&self, name: &str, arguments: Vec<Ty>) -> Ty {
        match self.library_item(name) {
            Some(crate::source::Def::Adt(adt)) => Ty::new(Head::Adt(adt.id), arguments),
            _ => Ty::error(),
        }
    }

    /// How many scalars a value of a settled type has.
    pub fn scalar_count(&self, ty: &Ty) -> u32 {
        match ty.head() {
            Head::Array => self.scalar_count(&ty.argument(0)).saturating_mul(ty.length()),
            Head::Tuple | Head::Adt(_) => self.composition(ty).scalar_count.max(1),
            _ => 1,
        }
    }

    pub fn composition(&self, ty: &Ty) -> Rc<Composition> {
        if let Some(composition) = self.compositions.borrow().get(ty) {
            return composition.clone();
        }
        let adt = self.adt_of(ty);
        let extent =
            || adt.as_ref().map_or_else(proc_macro2::Span::call_site, |adt| adt.name.span()).into();
        let Some(_level) = self.descend(extent) else { return Rc::default() };
        // A type that contains itself finds this empty composition, and is rustc's to refuse.
        self.compositions.borrow_mut().insert(ty.clone(), Rc::default());
        let (mut solver, mut composition) = (Solver::new(self), Composition::default());
        match adt.as_ref().filter(|adt| adt.is_enum) {
            None => composition.fields = solver.fields(ty, 0),
            Some(adt) => {
                composition.fields.push(("tag".into(), Scalar::I32.into()));
                for (index, variant) in adt.variants.iter().enumerate() {
                    let written = variant
                        .discriminant
                        .as_ref()
                        .and_then(|(_, value)| self.discriminant(value, adt));
                    let tag = written
                        .unwrap_or(composition.variants.last().map_or(0, |last| last.tag + 1));
                    let start = composition.fields.len();
                    let prefix = variant.ident.to_string().to_lowercase();
                    composition.fields.extend(
                        solver
                            .fields(ty, index)
                            .into_iter()
                            .map(|(name, ty)| (format!("{prefix}_{name}"), ty)),
                    );
                    composition
                        .variants
                        .push(Variant { tag, fields: start..composition.fields.len() });
                }
                let fits = |scalar: &Scalar| {
                    composition.variants.iter().all(|variant| {
                        (scalar.bounds().0..=scalar.bounds().1).contains(&variant.tag)
                    })
                };
                composition.fields[0].1 = [Scalar::U32, Scalar::I32, Scalar::I64]
                    .into_iter()
                    .find(fits)
                    .unwrap_or(Scalar::U64)
                    .into();
            }
        }
        solver.finish();
        for (_, field) in &mut composition.fields {
            *field = solver.table.resolve(field);
            if self.contains(field, ty) {
                self.defer(extent(), "kernels cannot have a recursive type; link the values by their indices in a buffer");
                *field = Ty::unit();
            }
            composition.scalar_count =
                composition.scalar_count.saturating_add(self.scalar_count(field));
        }
        let composition = Rc::new(composition);
        self.compositions.borrow_mut().insert(ty.clone(), composition.clone());
        composition
    }

    fn contains(&self, outer: &Ty, inner: &Ty) -> bool {
        outer == inner
            || match outer.head() {
                Head::Array | Head::Ref | Head::Slice => self.contains(&outer.argument(0), inner),
                Head::Tuple | Head::Adt(_) => self
                    .composition(outer)
                    .fields
                    .iter()
                    .any(|(_, field)| self.contains(field, inner)),
                _ => false,
            }
    }

    fn discriminant(&self, value: &syn::Expr, adt: &Adt) -> Option<i128> {
        let repr = crate::source::find_attribute(&adt.attributes, "repr")
            .and_then(|repr| repr.parse_args::<syn::Ident>().ok());
        let scalar = repr.and_then(|repr| Scalar::named(&repr.to_string())).unwrap_or(Scalar::I64);
        let ty = Some(scalar.into())
            .filter(|_| scalar != Scalar::I64 || matches!(value, syn::Expr::Lit(_)));
        self.evaluate_integer(value, ty, Env::new(adt.scope))
    }
}
