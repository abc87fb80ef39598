//! A kernel's parameters, with each struct that is not plain bytes opened up into its fields.

use crate::diagnostic::Extent;
use crate::infer::{Env, parameters};
use crate::output::{Bundle, HostArgument};
use crate::program::Program;
use crate::source::{Adt, Builtin, ScopeId};
use crate::ty::{Head, Scalar, Ty};
use laneguard_interface::Fact;

/// The most parts that one parameter is opened into.
const MOST_PARTS: u32 = 1024;

/// A parameter, or a part of one.
pub struct Input {
    /// As a kernel would write it, such as `scene.radii`.
    pub name: String,
    pub ty: Ty,
    /// The type of the whole parameter.
    pub at: Extent,
    /// `None` unless it is written as a reference.
    pub mutable: Option<bool>,
    /// What its attributes say.
    pub facts: Vec<Fact>,
    /// If they are passed one by one, its fields or elements, each after how the host reaches it. For
    /// a reference, those of its referent.
    pub parts: Option<Vec<(String, Input)>>,
}

/// The type and the attributes of a parameter or a field, as they are written.
pub type Written<'a> = (&'a syn::Type, &'a [syn::Attribute]);

/// Whether a type that is written as a reference is a mutable one.
pub fn is_mutable(ty: &syn::Type) -> Option<bool> {
    match ty {
        syn::Type::Reference(reference) => Some(reference.mutability.is_some()),
        syn::Type::Paren(syn::TypeParen { elem, .. })
        | syn::Type::Group(syn::TypeGroup { elem, .. }) => is_mutable(elem),
        _ => None,
    }
}

impl Program {
    /// The type of the tag of an enum that has nothing else.
    pub fn plain_tag(&self, ty: &Ty) -> Option<Scalar> {
        let adt = self.adt_of(ty).filter(|adt| adt.is_enum && !adt.variants.is_empty())?;
        let is_plain =
            adt.variants.iter().all(|variant| matches!(variant.fields, syn::Fields::Unit));
        is_plain.then(|| self.composition(ty).tag_type())
    }

    /// Whether the host must pass a value's fields or elements one by one, and can.
    fn is_passed_in_parts(&self, ty: &Ty) -> bool {
        let is_public = |field: &syn::Field| matches!(field.vis, syn::Visibility::Public(_));
        let can_open = match (ty.head(), self.adt_of(ty)) {
            (Head::Tuple | Head::Array, _) => self.is_data(ty),
            (_, Some(adt)) if adt.is_enum || adt.builtin.is_some() => false,
            (_, Some(adt)) if adt.scope == ScopeId::LIBRARY => {
                let fields = &adt.variants[0].fields;
                !fields.is_empty() && fields.iter().all(is_public) && self.is_data(ty)
            }
            (_, adt) => adt.is_some(),
        };
        can_open && self.scalar_count(ty) <= MOST_PARTS && self.host_layout(ty).is_err()
    }
}

impl Input {
    pub fn read(
        program: &Program,
        name: String,
        ty: Ty,
        at: Extent,
        written: Option<(Written, &Env)>,
    ) -> Self {
        let mutable = written.and_then(|((ty, _), _)| is_mutable(ty));
        let facts = written.map(|(written, env)| crate::facts::stated(program, written, &ty, env));
        let whole = match mutable {
            Some(_) => Some(ty.argument(0)).filter(|referent| !program.is_data(referent)),
            None => Some(ty.clone()),
        };
        let whole = whole.filter(|whole| program.is_passed_in_parts(whole));
        let parts = whole.map(|whole| parts(program, &name, &whole, at));
        let input = Self { name, ty, at, mutable, facts: facts.unwrap_or_default(), parts };
        if mutable == Some(true)
            && let Some(value) = input.leaves().into_iter().find(|leaf| leaf.mutable.is_none())
        {
            let (name, part) = (&input.name, &value.name);
            program.error(at, format!("each thread has its own copy of `{part}`, so a kernel cannot take `{name}` by `&mut`; take it by value, and bind it with `mut`"));
        }
        input
    }

    /// Those parts that have none of their own, in order.
    pub fn leaves(&self) -> Vec<&Self> {
        let Some(parts) = &self.parts else { return vec![self] };
        parts.iter().flat_map(|(_, part)| part.leaves()).collect()
    }

    /// What the host passes. This is known even for a kernel with errors, so that its callers draw
    /// none of their own.
    pub fn host_argument(&self, program: &Program) -> HostArgument {
        let (ty, referent) = (&self.ty, self.ty.argument(0));
        if let Some(parts) = &self.parts {
            let parts = parts.iter().map(|(step, it)| (step.clone(), it.host_argument(program)));
            return HostArgument::Parts { parts: parts.collect(), is_bundle: !program.is_data(ty) };
        }
        let Some(mutable) = self.mutable else {
            return match (ty.scalar(), program.plain_tag(ty)) {
                (Some(Scalar::Usize), _) => HostArgument::Size,
                (Some(Scalar::Bool), _) => HostArgument::Flag,
                (_, Some(tag)) => HostArgument::Tag(tag),
                _ => HostArgument::Value,
            };
        };
        match program.builtin(&referent) {
            Some(Builtin::Append) => HostArgument::Append,
            Some(Builtin::Texture(_)) => HostArgument::Resource { writes: mutable },
            Some(Builtin::Tensor) => HostArgument::Tensor {
                writes: mutable || program.has_atomics(&referent.argument(0)),
                plain: without_atomics(program, &referent.argument(0)),
            },
            _ => {
                let is_slice = referent.head() == Head::Slice;
                let element = if is_slice { referent.argument(0) } else { referent };
                HostArgument::Buffer {
                    is_slice,
                    writes: mutable || program.has_atomics(&element),
                    plain: without_atomics(program, &element),
                }
            }
        }
    }

    /// Whether what the host passes for it is surely `Copy`.
    fn is_copy(&self, program: &Program) -> bool {
        let lacks_copy =
            |ty: &Ty| program.adt_of(ty).is_some_and(|adt| !adt.lists("derive", "Copy"));
        match (&self.parts, self.mutable) {
            _ if self.mutable.is_none() && program.is_data(&self.ty) => {
                !program.any_part(&self.ty, &lacks_copy)
            }
            (Some(parts), None) => parts.iter().all(|(_, part)| part.is_copy(program)),
            _ => !self.host_argument(program).writes(),
        }
    }

    /// Whether rustc is sure to accept the host's type for it.
    fn has_host_type(&self, program: &Program, bundles: &dyn Fn(&Adt) -> bool) -> bool {
        let referent = if self.mutable.is_some() { self.ty.argument(0) } else { self.ty.clone() };
        match &self.parts {
            _ if self.ty.has_error() => false,
            Some(parts) if !program.is_data(&referent) => {
                program.adt_of(&referent).is_some_and(|adt| bundles(&adt))
                    && parts.iter().all(|(_, part)| part.has_host_type(program, bundles))
            }
            _ if self.mutable.is_some() && referent.head() == Head::Slice => {
                program.is_data(&referent.argument(0))
            }
            _ => program.is_data(&referent),
        }
    }
}

fn parts(program: &Program, name: &str, whole: &Ty, at: Extent) -> Vec<(String, Input)> {
    let part = |step: String, ty: Ty, written| {
        let name = format!("{name}{}", step.replace("r#", ""));
        (step, Input::read(program, name, ty, at, written))
    };
    if whole.head() == Head::Array {
        return (0..whole.length())
            .map(|index| part(format!("[{index}]"), whole.argument(0), None))
            .collect();
    }
    let (composition, adt) = (program.composition(whole), program.adt_of(whole));
    let env = adt.as_ref().map(|adt| Env::new(adt.scope).with(&adt.generics, whole.arguments()));
    let mut declared = adt.iter().flat_map(|adt| &adt.variants[0].fields);
    let fields = composition.fields.iter().map(|(field, ty)| {
        let written = declared.next().map(|it| (&it.ty, &it.attrs[..])).zip(env.as_ref());
        let raw = if field.starts_with(|first: char| first.is_ascii_digit()) { "" } else { "r#" };
        part(format!(".{raw}{field}"), ty.clone(), written)
    });
    fields.collect()
}

fn without_atomics(program: &Program, ty: &Ty) -> Option<String> {
    match ty.head() {
        Head::Array => {
            Some(format!("[{}; {}]", without_atomics(program, &ty.argument(0))?, ty.length()))
        }
        Head::Adt(_) => program.scalar_in(ty).map(|scalar| scalar.name().into()),
        _ => None,
    }
}

/// Whether a struct is written so that it can have a twin on the host.
fn may_be_bundle(program: &Program, adt: &Adt) -> bool {
    let (generics, fields) = (&adt.generics, adt.variants.first().map(|only| &only.fields));
    let clause = &generics.where_clause;
    !adt.is_enum && generics.lifetimes().next().is_some() && program.is_unit(adt.scope) && {
        let text = quote::quote!(#generics #clause #fields);
        !crate::referee::has_word(&text, &["Self", "Sized", "dyn"])
    }
}

/// What the host passes for each field, if a kernel could take this struct.
///
/// No kernel need do so, so this reports nothing and must come after them all.
pub fn bundle(program: &Program, adt: &Adt) -> Option<Bundle> {
    let stand_ins = parameters(&adt.generics).map(|(_, parameter)| match parameter {
        syn::GenericParam::Const(_) => Ty::plain(Head::Const(1)),
        _ => Scalar::U32.into(),
    });
    let ty = Ty::new(Head::Adt(adt.id), stand_ins.collect());
    let read = || {
        let input = Input::read(program, String::new(), ty, adt.name.span().into(), None);
        let HostArgument::Parts { parts, is_bundle: true } = input.host_argument(program) else {
            return None;
        };
        input.has_host_type(program, &|adt| may_be_bundle(program, adt)).then(|| Bundle {
            name: adt.name.to_string(),
            fields: parts.into_iter().map(|(_, field)| field).collect(),
            is_copy: input.is_copy(program),
        })
    };
    may_be_bundle(program, adt).then(|| program.attempt(read))??
}
