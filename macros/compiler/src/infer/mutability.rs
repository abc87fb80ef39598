//! Whether a reference is a `&` or a `&mut`, where the code shows it.
//!
//! Types leave that out. It matters only to a choice between methods of one name, which is refused
//! if it cannot be told.

use super::instance::Inference;
use super::tree::{Expr, Kind, Pattern};
use crate::source::{Receiver, ScopeId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mutability {
    Shared,
    Unique,
}

impl Mutability {
    pub fn of(mutable: bool) -> Self {
        if mutable { Self::Unique } else { Self::Shared }
    }

    /// That of a type which is written as a reference.
    pub fn written(ty: &syn::Type) -> Option<Self> {
        match ty {
            syn::Type::Reference(reference) => Some(Self::of(reference.mutability.is_some())),
            syn::Type::Group(group) => Self::written(&group.elem),
            _ => None,
        }
    }
}

impl Inference<'_> {
    pub fn mutability(&self, value: &Expr) -> Option<Mutability> {
        match &value.kind {
            Kind::Borrow { mutable, .. } => Some(Mutability::of(*mutable)),
            Kind::Deref(outer) if let Kind::Borrow { place, .. } = &outer.kind => {
                self.mutability(place)
            }
            Kind::Variable(variable) => self.variables[variable.0].reference,
            Kind::Field(base, position) => {
                let adt = self.program.adt_of(&self.solver.table.shallow(&base.ty))?;
                let field = adt.variants.first()?.fields.iter().nth(*position)?;
                Mutability::written(&field.ty).filter(|_| adt.scope != ScopeId::LIBRARY)
            }
            Kind::Call(function, _) if let Kind::Function(callee) = &function.kind => {
                let output = callee.function.output.as_ref();
                Mutability::written(output.filter(|_| callee.function.scope != ScopeId::LIBRARY)?)
            }
            _ => None,
        }
    }

    /// That of the items of a `for` loop over a slice or an array.
    pub fn item_mutability(&self, source: &Expr) -> Option<Mutability> {
        use crate::ty::Head::{Array, Slice};
        match &source.kind {
            Kind::Call(function, _)
                if let Kind::Function(callee) = &function.kind
                    && callee.function.scope == ScopeId::LIBRARY
                    && matches!(callee.function.receiver, Some(Receiver::Reference { .. })) =>
            {
                let name = &callee.function.name;
                (name == "iter" || name == "iter_mut").then(|| Mutability::of(name == "iter_mut"))
            }
            _ if matches!(self.solver.table.referent(&source.ty).head(), Array | Slice) => {
                self.mutability(source)
            }
            _ => None,
        }
    }

    /// [`Self::hand_on`] for a value, or for each part of a tuple that is written out.
    pub fn hand_on_from(&mut self, pattern: &Pattern, value: &Expr) {
        let (Pattern::Fields { fields: patterns, .. }, Kind::Aggregate { fields, .. }) =
            (pattern, &value.kind)
        else {
            return self.hand_on(pattern, self.mutability(value));
        };
        for (position, pattern) in patterns {
            if let Some((_, part)) = fields.iter().find(|field| field.0 == *position) {
                self.hand_on_from(pattern, part);
            }
        }
    }

    /// Passes that of a value on to the variables which a pattern makes of it.
    pub fn hand_on(&mut self, pattern: &Pattern, mutability: Option<Mutability>) {
        let mut note = |variable: super::tree::VariableId| {
            let reference = &mut self.variables[variable.0].reference;
            *reference = reference.or(mutability);
        };
        match pattern {
            Pattern::Bind { variable, by_reference: false, .. } => note(*variable),
            // Behind a `&mut`, an inner `&` may still make them shared.
            Pattern::Deref(inner)
                if mutability == Some(Mutability::Shared) || !inner.dereferences() =>
            {
                inner.bindings(&mut |variable, by_reference| {
                    if by_reference {
                        note(variable);
                    }
                });
            }
            _ => {}
        }
    }
}
