//! What `#[derive]` would write: `Default`, `Clone`, `PartialEq`, `PartialOrd` and `Ord`, field by field.

use super::value::{Place, Value};
use super::{Flow, Lowerer};
use crate::ir::Id;
use crate::source::{Order, ScopeId, find_attribute};
use crate::ty::{Head, Scalar, Ty};
use naga::BinaryOperator as Op;

/// A pair of corresponding parts, which count only where `present` holds.
struct Pair {
    present: Id,
    places: [Place; 2],
    ty: Ty,
}

impl Lowerer<'_> {
    pub fn zeroed(&mut self, ty: &Ty) -> Value {
        let zero = self.pack(&Value::Undefined, ty);
        self.unpack(zero, ty)
    }

    /// Refuses a type whose implementation of a trait must be somewhere that we cannot see.
    fn require_derive(&self, ty: &Ty, of_trait: &str) {
        let Some(adt) = self.program.adt_of(ty).filter(|adt| adt.scope != ScopeId::LIBRARY) else {
            return;
        };
        if !adt.lists("derive", of_trait) {
            self.ill_formed(&format!(
                "`{of_trait}` for `{}`, unless it is derived or its `impl` is in a `#[gpu] mod`,",
                adt.name
            ));
        }
    }

    pub fn derived_default(&mut self, ty: &Ty) -> Flow<Value> {
        self.require_derive(ty, "Default");
        if self.program.scalar_in(ty).is_some() {
            return Ok(self.zeroed(ty));
        }
        if let Some(adt) = self.program.adt_of(ty).filter(|adt| adt.is_enum) {
            let mut attributes = adt.variants.iter().map(|variant| &variant.attrs);
            let marked = attributes.position(|own| find_attribute(own, "default").is_some());
            return Ok(self.construct(ty, marked.unwrap_or(0), []));
        }
        let parts = self
            .part_types(ty)
            .into_iter()
            .map(|part| self.call_trait("Default", "default", vec![part], Vec::new()));
        let parts = parts.collect::<Flow<_>>()?;
        Ok(self.assemble(parts, ty))
    }

    pub fn derived_clone(&mut self, place: &Place, ty: &Ty) -> Flow<Value> {
        self.require_derive(ty, "Clone");
        if !self.program.has_own_impl("Clone") || !self.has_parts(ty) {
            let value = self.load(place, ty);
            return Ok(self.independent(value));
        }
        let mut parts = Vec::new();
        for Pair { present, places: [part, _], ty } in self.pairs(place, place, ty) {
            let clone = |this: &mut Self| {
                this.call_trait("Clone", "clone", vec![ty.clone()], vec![part.borrow()])
            };
            parts.push(self.branch(present, &ty, clone, |_| Ok(Value::Undefined))?);
        }
        Ok(self.assemble(parts, ty))
    }

    /// The parts of two values, in the order that they are compared.
    fn pairs(&mut self, a: &Place, b: &Place, ty: &Ty) -> Vec<Pair> {
        let composition = self.program.composition(ty);
        let pairs = self.part_types(ty).into_iter().enumerate().map(|(index, part_ty)| {
            let owner = composition.variants.iter().position(|own| own.fields.contains(&index));
            let present = match owner {
                Some(variant) => self.is_variant(a, ty, variant),
                None => self.builder.bool(true),
            };
            let places = [self.part(a, ty, index), self.part(b, ty, index)];
            Pair { present, places, ty: part_ty }
        });
        pairs.collect()
    }

    pub fn derived_equal(&mut self, a: &Place, b: &Place, ty: &Ty) -> Flow<Id> {
        if matches!(ty.head(), Head::Scalar(_) | Head::Ref) {
            return self.compare(Op::Equal, (a.clone(), ty.clone()), (b.clone(), ty.clone()));
        }
        self.require_parts(ty);
        self.require_derive(ty, "PartialEq");
        let mut equal = self.builder.bool(true);
        for Pair { present, places: [a, b], ty } in self.pairs(a, b, ty) {
            let absent = self.builder.not(present);
            let agree = |this: &mut Self| this.compare(Op::Equal, (a, ty.clone()), (b, ty));
            equal = self.short_circuit(Op::LogicalAnd, equal, |this| {
                this.short_circuit(Op::LogicalOr, absent, agree)
            })?;
        }
        Ok(equal)
    }

    fn has_parts(&self, ty: &Ty) -> bool {
        matches!(ty.head(), Head::Tuple | Head::Array | Head::Adt(_))
            && self.program.scalar_in(ty).is_none()
    }

    fn require_parts(&self, ty: &Ty) {
        if !self.has_parts(ty) {
            let name = self.program.describe(ty);
            self.refuse(format!("kernels cannot compare values of `{name}`; compare numbers"));
        }
    }

    /// `result` is `Option<Ordering>`.
    pub fn derived_order(
        &mut self,
        order: Order,
        [a, b]: [&Place; 2],
        ty: &Ty,
        result: &Ty,
    ) -> Flow<Value> {
        let (ordering, is_total) = (result.argument(0), order == Order::Total);
        let variant = |ty: &Ty, name| {
            self.program.adt_of(ty).and_then(|adt| adt.variant_named(name)).unwrap_or(0)
        };
        let (some, none) = (variant(result, "Some"), variant(result, "None"));
        let variants = ["Less", "Greater", "Equal"].map(|name| variant(&ordering, name));
        let outcomes = variants.map(|variant| {
            let ordering = self.construct(&ordering, variant, []);
            self.construct(result, some, [(0, ordering)])
        });
        if matches!(ty.head(), Head::Scalar(_) | Head::Ref) {
            let exact = ty.scalar().is_some_and(|scalar: Scalar| !scalar.is_float());
            let mut order =
                if exact { outcomes[2].clone() } else { self.construct(result, none, []) };
            for (op, outcome) in [Op::Less, Op::Greater, Op::Equal].into_iter().zip(outcomes) {
                let holds = self.compare(op, (a.clone(), ty.clone()), (b.clone(), ty.clone()))?;
                order = self.branch(holds, result, |_| Ok(outcome), |_| Ok(order))?;
            }
            return Ok(order);
        }
        self.require_parts(ty);
        self.require_derive(ty, if is_total { "Ord" } else { "PartialOrd" });
        let [.., mut order] = outcomes;
        for Pair { present, places, ty } in self.pairs(a, b, ty) {
            let so_far = Place::Value(order.clone());
            let payload = so_far.field(self.program.composition(result).offset(some));
            let known = self.is_variant(&so_far, result, some);
            let equal = self.is_variant(&payload, &ordering, variants[2]);
            let tied = self.builder.binary(Op::LogicalAnd, known, equal);
            let decides = self.builder.binary(Op::LogicalAnd, tied, present);
            let (types, arguments) = (vec![ty.clone(), ty], places.map(Place::borrow).into());
            let next = |this: &mut Self| {
                if !is_total {
                    return this.call_trait("PartialOrd", "partial_cmp", types, arguments);
                }
                let ordering = this.call_trait("Ord", "cmp", types[..1].to_vec(), arguments)?;
                Ok(this.construct(result, some, [(0, ordering)]))
            };
            order = self.branch(decides, result, next, |_| Ok(order))?;
        }
        Ok(order)
    }
}
