//! The fields of tuples, structs and enums.

use super::Solver;
use super::env::Env;
use crate::program::Program;
use crate::source::{Adt, Builtin, name_of};
use crate::ty::{Head, Scalar, Ty};
use std::ops::Range;
use std::rc::Rc;

/// The parts of a tuple, a struct or an enum, as lowering keeps them. Any other type has none.
///
/// An enum is its tag and then the fields of all its variants, side by side. Only those of the
/// variant that the tag names hold anything.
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
    /// The type of an enum's tag, which is its first field.
    pub fn tag_type(&self) -> Scalar {
        self.fields.first().and_then(|(_, ty)| ty.scalar()).unwrap_or(Scalar::U32)
    }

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
            let numbered = |(index, ty): (usize, &Ty)| (index.to_string(), ty.clone());
            return fields.iter().enumerate().map(numbered).collect();
        };
        let lanes = |suffix: &str, lane: Ty| {
            let axes = ["x", "y", "z", "w"].iter().take(self.table.resolve(&ty).length() as usize);
            axes.map(|axis| (format!("{axis}{suffix}"), lane.clone())).collect()
        };
        if adt.builtin == Some(Builtin::Vector) {
            return lanes("", ty.argument(0));
        }
        if adt.builtin == Some(Builtin::Matrix) {
            return lanes("_axis", self.program.library_type("Vector", ty.arguments().to_vec()));
        }
        let env = Env { self_ty: Some(ty.clone()), ..Env::new(adt.scope) };
        let env = env.with(&adt.generics, ty.arguments());
        let declared = adt.variants.get(variant).into_iter().flat_map(|variant| &variant.fields);
        let fields = declared.enumerate().map(|(index, field)| {
            let name = field.ident.as_ref().map_or(index.to_string(), name_of);
            (name, self.lower_type(&field.ty, &env))
        });
        fields.collect()
    }

    /// The parts of an enum, whose tag gets the first type that holds every discriminant.
    fn enum_composition(&mut self, ty: &Ty, adt: &Adt) -> Composition {
        let mut fields = vec![("tag".into(), Ty::error())];
        let mut variants: Vec<Variant> = Vec::new();
        for (index, variant) in adt.variants.iter().enumerate() {
            let written = variant.discriminant.as_ref();
            let written = written.and_then(|(_, value)| self.program.discriminant(value, adt));
            let tag = written.unwrap_or(variants.last().map_or(0, |last| last.tag + 1));
            let (start, prefix) = (fields.len(), variant.ident.to_string().to_lowercase());
            let own = self.fields(ty, index).into_iter();
            fields.extend(own.map(|(name, ty)| (format!("{prefix}_{name}"), ty)));
            variants.push(Variant { tag, fields: start..fields.len() });
        }
        let holds_tags = |scalar: &Scalar| {
            let (low, high) = scalar.bounds();
            variants.iter().all(|variant| (low..=high).contains(&variant.tag))
        };
        let tag_type = [Scalar::U32, Scalar::I32, Scalar::I64].into_iter().find(holds_tags);
        fields[0].1 = tag_type.unwrap_or(Scalar::U64).into();
        Composition { fields, variants, scalar_count: 0 }
    }
}

impl Program {
    pub fn adt_of(&self, ty: &Ty) -> Option<Rc<Adt>> {
        if let Head::Adt(id) = ty.head() { Some(self.adts.borrow()[id.0].clone()) } else { None }
    }

    /// Whether a type is one of the user's, or has one as an argument at any depth.
    pub fn mentions_own_type(&self, ty: &Ty) -> bool {
        self.adt_of(ty).is_some_and(|adt| adt.scope != crate::source::ScopeId::LIBRARY)
            || ty.arguments().iter().any(|part| self.mentions_own_type(part))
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
        let mut solver = Solver::new(self);
        let mut composition = match adt.as_ref().filter(|adt| adt.is_enum) {
            Some(adt) => solver.enum_composition(ty, adt),
            None => Composition { fields: solver.fields(ty, 0), ..Composition::default() },
        };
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

    /// Whether a type, or one that it holds by value at any depth, passes a test.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn any_part(&self, ty: &Ty, test: &dyn Fn(&Ty) -> bool) -> bool {
        test(ty)
            || match ty.head() {
                Head::Array | Head::Slice => self.any_part(&ty.argument(0), test),
                Head::Tuple | Head::Adt(_) => {
                    self.composition(ty).fields.iter().any(|(_, field)| self.any_part(field, test))
                }
                Head::Scalar(_)
                | Head::Ref
                | Head::Function
                | Head::Const(_)
                | Head::Str
                | Head::Never
                | Head::Error
                | Head::Var(_)
                | Head::Parameter(_)
                | Head::Generic(_) => false,
            }
    }

    /// Whether `outer` holds an `inner`, or refers to one.
    fn contains(&self, outer: &Ty, inner: &Ty) -> bool {
        let refers =
            |part: &Ty| part.head() == Head::Ref && self.contains(&part.argument(0), inner);
        self.any_part(outer, &|part| part == inner || refers(part))
    }

    /// Without a `repr` it is an `isize`, which has 64 bits on the host. So it is worked out as an
    /// `i64`, unless it has a part that is an `isize` by name.
    fn discriminant(&self, value: &syn::Expr, adt: &Adt) -> Option<i128> {
        let written = Scalar::all().find(|scalar| adt.lists("repr", scalar.name()));
        let evaluate =
            |ty: Scalar| self.evaluate_integer(value, Some(ty.into()), Env::new(adt.scope));
        let (ty, wide) = match written.unwrap_or(Scalar::Isize) {
            Scalar::Isize => (Scalar::Isize, Scalar::I64),
            Scalar::Usize => (Scalar::Usize, Scalar::U64),
            fixed => return evaluate(fixed),
        };
        self.attempt(|| evaluate(wide)).flatten().or_else(|| evaluate(ty))
    }
}
