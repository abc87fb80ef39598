//! Looking through a user's type that implements `Deref`. Lowering chooses `deref` or `deref_mut`.

use super::instance::Inference;
use super::obligations::Obligation;
use super::traits::Answer;
use super::tree::{Expr, Kind};
use crate::source::ScopeId;
use crate::ty::{Head, Ty};

/// The longest chain of `Deref` types, which may be a cycle.
const CHAIN_LIMIT: usize = 16;

impl Inference<'_> {
    /// What a value dereferences to, if it is of such a type.
    pub fn deref_target(&mut self, value: &Expr) -> Option<Ty> {
        let steps = std::iter::successors(Some(value), |outer| match &outer.kind {
            Kind::Deref(inner) => Some(&**inner),
            _ => None,
        });
        self.target_of(Some(&value.ty).filter(|_| steps.count() <= CHAIN_LIMIT)?, value.extent)
    }

    /// `<ty as Deref>::Target`, if there is one.
    pub fn target_of(&mut self, ty: &Ty, at: crate::Extent) -> Option<Ty> {
        let ty = self.known(ty);
        self.program.adt_of(&ty).filter(|adt| adt.scope != ScopeId::LIBRARY)?;
        let wanted = self.solver.open_trait_ref(self.program.library_trait("Deref")?, &ty);
        if self.solver.holds(&wanted, 0) == Answer::No {
            return None;
        }
        let (result, name) = (self.fresh(), "Target".into());
        let target =
            Obligation::Associated { ty, of_trait: Some(wanted), name, result: result.clone() };
        self.solver.require(target, at);
        Some(result)
    }

    /// Looks through references, and through `Deref` types until `suffices` holds of one.
    pub fn dereference_until(
        &mut self,
        mut value: Expr,
        suffices: impl Fn(&mut Self, &Ty) -> bool,
    ) -> Expr {
        loop {
            value = self.dereference_all(value);
            match self.deref_target(&value) {
                Some(target) if !suffices(self, &value.ty) => {
                    value = value.wrap(Kind::Deref, target)
                }
                _ => return value,
            }
        }
    }

    /// A reference to a `Deref` type, as one to `referent` or to an array that unsizes to it.
    pub fn coerce_through_deref(&mut self, value: Expr, referent: &Ty) -> Expr {
        let [from, to] = [&value.ty, referent].map(|ty| self.solver.table.referent(ty).head());
        if from == to || !matches!(from, Head::Adt(_)) || matches!(to, Head::Var(_)) {
            return value;
        }
        let mutable = matches!(value.kind, Kind::Borrow { mutable: true, .. });
        self.dereference_until(value, |this, ty| this.known(ty).head() == to).borrow(mutable)
    }
}
