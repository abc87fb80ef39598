//! Makes a function of plain values into a [`Subroutine`], and calls it.
//!
//! A reference is passed as a copy of its referent, which is copied back if it is a `&mut`. rustc's
//! borrow check makes that exact, as long as no other thread can see the place.

use super::outlining::{Inlining, LARGE, Outlined};
use super::value::{Place, Value};
use super::{Context, Lowerer};
use crate::expand;
use crate::infer::tree::Pattern;
use crate::infer::{InstanceKey, Mutability};
use crate::ir::{Id, Notes, Root, Subroutine, rewrite};
use crate::source::{Builtin, Function, Origin, Receiver, name_of};
use crate::ty::{Head, Scalar, Ty};
use std::rc::Rc;

/// The most scalars that go in, and the most that come out. WGSL allows 255 parameters.
const SCALAR_LIMIT: u32 = 250;

/// What is copied in for one parameter.
struct Parameter {
    ty: Ty,
    /// `None` if it is passed by value.
    reference: Option<Mutability>,
}

struct Signature {
    parameters: Vec<Parameter>,
    result: Ty,
}

impl Signature {
    fn changed(&self) -> impl Iterator<Item = (usize, &Ty)> {
        let parameters = self.parameters.iter().enumerate();
        parameters
            .filter(|(_, it)| it.reference == Some(Mutability::Unique))
            .map(|(index, it)| (index, &it.ty))
    }
}

impl Lowerer<'_> {
    /// The result of a real call, if this one can be that.
    pub(super) fn call_subroutine(
        &mut self,
        instance: &InstanceKey,
        function: &Function,
        context: &Context,
        arguments: &[Value],
    ) -> Option<Value> {
        let signature = self.plain_signature(function, context)?;
        let places = arguments.iter().zip(&signature.parameters).map(|(value, parameter)| {
            match parameter.reference {
                Some(_) => Some(value.clone().referent()).filter(|place| self.is_private(place)),
                None => Some(Place::Value(value.clone())),
            }
        });
        let places: Vec<Place> = places.collect::<Option<_>>()?;
        if !self.outlining.made.contains_key(instance) {
            let made =
                self.program.attempt(|| self.outline(function, context, &signature)).flatten();
            self.outlining.made.insert(instance.clone(), made);
        }
        let (subroutine, steps) = self.outlining.made[instance].clone()?;
        self.spared_steps = self.spared_steps.saturating_add(steps);
        let mut scalars = Vec::new();
        for (place, parameter) in places.iter().zip(&signature.parameters) {
            self.scatter(place, &parameter.ty, &mut scalars);
        }
        self.announce(crate::site::Event::None);
        let mut results = self.builder.call(&subroutine, scalars).into_iter();
        let mut next = |this: &mut Self, scalar: Scalar| {
            results.next().unwrap_or_else(|| this.builder.number(scalar.naga(), 0))
        };
        let result = self.gather_scalars(&signature.result, &mut next);
        for (index, ty) in signature.changed() {
            let value = self.gather_scalars(ty, &mut next);
            self.store(&places[index], value, ty);
        }
        Some(result)
    }

    fn plain_signature(
        &self,
        function: &Function,
        Context { body, .. }: &Context,
    ) -> Option<Signature> {
        let receiver = function.receiver.map(|receiver| match receiver {
            Receiver::Reference { mutable } => Some(Mutability::of(mutable)),
            Receiver::Value { .. } => None,
        });
        let written = receiver
            .into_iter()
            .chain(function.inputs.iter().map(|it| Mutability::written(&it.ty)));
        let parameters = body.parameters.iter().zip(written).map(|((_, ty), reference)| match body
            .resolve(ty)
        {
            // The library writes `&` for either kind of reference.
            ty if reference.is_some() && body.origin != Origin::Library => {
                Parameter { ty: ty.argument(0), reference }
            }
            ty => Parameter { ty, reference: None },
        });
        let signature =
            Signature { parameters: parameters.collect(), result: body.resolve(&body.value.ty) };
        let program = self.program;
        let is_special = |ty: &Ty| {
            matches!(
                program.builtin(ty),
                Some(
                    Builtin::Atomic
                        | Builtin::Append
                        | Builtin::Texture(_)
                        | Builtin::Tensor
                        | Builtin::Thread
                )
            )
        };
        let are_plain = |types: Vec<&Ty>| {
            types.iter().all(|ty| program.is_data(ty) && !program.any_part(ty, &is_special))
                && types.iter().map(|ty| program.scalar_count(ty)).fold(0, u32::saturating_add)
                    <= SCALAR_LIMIT
        };
        let inputs = signature.parameters.iter().map(|parameter| &parameter.ty).collect();
        let outputs = signature.changed().map(|(_, ty)| ty).chain([&signature.result]).collect();
        (are_plain(inputs) && are_plain(outputs) && signature.result.head() != Head::Never)
            .then_some(signature)
    }

    /// Whether to copy all of a place cannot make a race of it.
    fn is_private(&self, place: &Place) -> bool {
        match place {
            Place::Value(_) => true,
            Place::Memory(pointer) => match pointer.root {
                Root::Local(_) => true,
                Root::Global(global) => self.builder.is_read_only(global),
            },
            Place::Fields(parts) | Place::Choice { options: parts, .. } => {
                parts.iter().all(|part| self.is_private(part))
            }
            Place::Slice { array: inner, .. } | Place::Chunks { slice: inner, .. } => {
                self.is_private(inner)
            }
            Place::Cell(_) => false,
        }
    }

    /// Adds each scalar in a place to a list.
    fn scatter(&mut self, place: &Place, ty: &Ty, scalars: &mut Vec<Id>) {
        let value = self.load(place, ty);
        if ty.scalar().is_some() {
            return scalars.push(self.pack(&value, ty));
        }
        let value = if value == Value::Undefined { self.zeroed(ty) } else { value };
        for (index, part_ty) in self.part_types(ty).iter().enumerate() {
            let part = self.part(&Place::Value(value.clone()), ty, index);
            self.scatter(&part, part_ty, scalars);
        }
    }

    /// The reverse of [`Self::scatter`].
    fn gather_scalars(&mut self, ty: &Ty, next: &mut dyn FnMut(&mut Self, Scalar) -> Id) -> Value {
        if let Some(scalar) = ty.scalar() {
            let id = next(self, scalar);
            // A narrow integer is in its range already, but only this shows it.
            return Value::Leaf(self.wrap(id, scalar));
        }
        let parts =
            self.part_types(ty).iter().map(|part| self.gather_scalars(part, next)).collect();
        self.assemble(parts, ty)
    }

    /// `None` if the function is better inlined, or must be.
    fn outline(
        &mut self,
        function: &Function,
        context: &Context,
        signature: &Signature,
    ) -> Option<Outlined> {
        let (body, name, failures) =
            (&context.body, name_of(&function.name), self.program.failures());
        let notes = Notes { workgroup_size: [1; 3], ..Notes::default() };
        let mut inner = Lowerer::new(self.program, body.clone(), notes);
        (inner.context, inner.extent, inner.steps, inner.kernel) =
            (context.clone(), self.extent, self.steps, self.kernel.clone());
        (inner.sites, inner.outlining) =
            (std::mem::take(&mut self.sites), std::mem::take(&mut self.outlining));
        let results = inner.subroutine_body(&name, signature);
        let steps = inner.spared_steps.saturating_add(inner.steps - self.steps);
        (self.sites, self.outlining, self.steps) = (inner.sites, inner.outlining, inner.steps);
        if self.program.failures() > failures {
            return None;
        }
        let shader = rewrite::simplify(inner.builder.finish());
        let subroutine = expand::subroutine(Subroutine {
            id: self.program.fresh_id(),
            name,
            shader,
            results,
            panic_words: 0,
            may_run_long: false,
        })?;
        // The library's panics point at the user's call, of which there are several.
        let is_misplaced = body.origin == Origin::Library && subroutine.panic_words > 0;
        let mut size = 0;
        crate::ir::walk::statements(&subroutine.shader.function().body, &mut |_| size += 1);
        let is_small = size < LARGE / 2 && Inlining::of(function) != Inlining::Never;
        (!is_misplaced && !is_small).then(|| (Rc::new(subroutine), steps))
    }

    /// Lowers the function of the context, and returns the types of its results.
    fn subroutine_body(&mut self, name: &str, signature: &Signature) -> Vec<naga::Scalar> {
        let (body, mut places, mut arguments) = (self.context.body.clone(), Vec::new(), Vec::new());
        for ((pattern, ty), parameter) in body.parameters.iter().zip(&signature.parameters) {
            let name = if let Pattern::Bind { variable, .. } = pattern {
                body.variable(*variable).0
            } else {
                "argument"
            };
            let value = self.gather_scalars(&parameter.ty, &mut |this, scalar| {
                this.builder.add_parameter(name, scalar.naga())
            });
            let place = match parameter.reference {
                Some(Mutability::Unique) => {
                    self.materialize(Some(name), value.clone(), &parameter.ty)
                }
                Some(Mutability::Shared) | None => Place::Value(value.clone()),
            };
            let argument =
                if parameter.reference.is_some() { place.clone().borrow() } else { value };
            arguments.push(((pattern, body.resolve(ty)), argument));
            places.push(place);
        }
        // WGSL wants a result even from a function that always panics.
        let result = self.inline(self.context.clone(), &[], arguments.into_iter(), &body.value);
        let mut outputs = Vec::new();
        self.scatter(
            &Place::Value(result.unwrap_or(Value::Undefined)),
            &signature.result,
            &mut outputs,
        );
        for (index, ty) in signature.changed() {
            self.scatter(&places[index], ty, &mut outputs);
        }
        let results = outputs.iter().map(|&id| self.builder.scalar_of(id)).collect();
        self.builder.give(name, outputs);
        results
    }
}
