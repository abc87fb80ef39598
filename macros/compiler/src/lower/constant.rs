//! Constants, evaluated by lowering them where everything folds.

use super::Lowerer;
use super::control::Jump;
use super::value::{Place, Value};
use crate::diagnostic::Extent;
use crate::infer::{Body, Callee, Env, InstanceKey};
use crate::ir::{Notes, fold};
use crate::limits;
use crate::program::Program;
use crate::ty::{Head, Ty};
use naga::FastHashMap;
use std::rc::Rc;

/// A value apart from any function.
pub enum Constant {
    Scalar(naga::Literal),
    /// The fields of a struct, or the elements of an array or a slice.
    Parts(Vec<Constant>),
    Ref(Box<Constant>),
    /// A value with no run-time part: a string, a function, or nothing.
    Static(Value),
}

#[derive(Default)]
pub struct Evaluation {
    /// The jump that is on its way out to its target.
    pub jump: Option<Jump>,
    /// The other constants that it has read. No block ever ends here, so their values last.
    thawed: FastHashMap<*const Constant, Value>,
}

impl Program {
    fn evaluate(&self, body: Rc<Body>, at: Extent) -> Option<Constant> {
        let failures = self.failures();
        let mut lowerer =
            Lowerer::new(self, body.clone(), Notes { workgroup_size: [1; 3], ..Notes::default() });
        (lowerer.evaluation, lowerer.builder.tracks_elements) = (Some(Evaluation::default()), true);
        let ty = body.resolve(&body.value.ty);
        let size = self.scalar_count(&if ty.head() == Head::Ref { ty.argument(0) } else { ty });
        lowerer.extra_steps = size.min(limits::CONSTANT_SIZE) as usize * limits::STEPS_PER_NUMBER;
        if body.origin == crate::source::Origin::Library {
            (lowerer.context.call, lowerer.extent) = (Some(at), at);
        }
        let (value, ty) = (lowerer.value(&body.value).ok(), body.resolve(&body.value.ty));
        let constant = value.and_then(|value| lowerer.freeze(&Place::Value(value), &ty));
        if constant.is_none() && self.failures() == failures {
            self.defer(at, "Laneguard cannot evaluate this constant; write its value out");
        }
        constant.filter(|_| self.failures() == failures)
    }

    /// An array's length, a workgroup size or the like. Reports why, if it has no value.
    pub fn evaluate_integer(&self, value: &syn::Expr, ty: Option<Ty>, env: Env) -> Option<i128> {
        let _level = self.descend(|| Extent::of(value))?;
        let body = Rc::new(self.infer_expression(value, ty, env));
        let at = body.value.extent;
        let integer = match self.evaluate(Some(body).filter(|body| !body.broken)?, at)? {
            Constant::Scalar(literal) => fold::integer(literal),
            Constant::Parts(_) | Constant::Ref(_) | Constant::Static(_) => None,
        };
        if integer.is_none() {
            self.error(at, "this must be an integer constant");
        }
        integer
    }

    /// The value of a constant, if a kernel has needed it.
    pub fn known_constant(&self, callee: &Callee) -> Option<Rc<Constant>> {
        let at = proc_macro2::Span::call_site().into();
        let callee = self.attempt(|| self.dispatch(callee, at))??;
        self.constants.borrow().get(&InstanceKey::new(&callee, &[])).cloned()?
    }

    fn constant_value(&self, callee: &Callee, at: Extent) -> Option<Rc<Constant>> {
        let callee = self.dispatch(callee, at)?;
        let key = InstanceKey::new(&callee, &[]);
        if let Some(known) = self.constants.borrow().get(&key) {
            if known.is_none() {
                self.defer(at, "this constant has no value: it has an error, or depends on itself");
            }
            return known.clone();
        }
        self.constants.borrow_mut().insert(key.clone(), None);
        let constant = self.evaluate(self.instance(&callee, &[], at)?, at).map(Rc::new);
        self.constants.borrow_mut().insert(key, constant.clone());
        constant
    }
}

impl Lowerer<'_> {
    pub fn constant(&mut self, callee: &Callee, ty: &Ty, at: Extent) -> Value {
        let blamed = self.context.anchor.or(self.context.call).unwrap_or(at);
        let constant =
            self.program.constant_value(&self.context.body.resolve_callee(callee), blamed);
        let Some(constant) = constant else { return Value::Undefined };
        let address = Rc::as_ptr(&constant);
        let known = self.evaluation.as_ref().and_then(|state| state.thawed.get(&address));
        let value = known.cloned().unwrap_or_else(|| self.thaw(&constant, ty));
        self.evaluation
            .iter_mut()
            .for_each(|state| drop(state.thawed.insert(address, value.clone())));
        value
    }

    fn freeze(&mut self, place: &Place, ty: &Ty) -> Option<Constant> {
        if ty.head() == Head::Slice {
            let length = self.slice_parts(place).2;
            let array = ty.argument(0).array(self.builder.as_integer(length)?);
            return self.freeze(place, &array);
        }
        if ty.head() != Head::Array {
            match self.load(place, ty) {
                Value::Leaf(id) => return self.builder.as_literal(id).map(Constant::Scalar),
                Value::Ref(referent) => {
                    let inner = self.freeze(&referent, &ty.argument(0))?;
                    return Some(Constant::Ref(Box::new(inner)));
                }
                Value::Fields(_) => {}
                value @ (Value::Undefined | Value::Callable(_) | Value::Text(_)) => {
                    return Some(Constant::Static(value));
                }
            }
        }
        let parts = self.part_types(ty).into_iter().enumerate().map(|(index, part_ty)| {
            let part = self.part(place, ty, index);
            self.freeze(&part, &part_ty)
        });
        parts.collect::<Option<_>>().map(Constant::Parts)
    }

    fn thaw(&mut self, constant: &Constant, ty: &Ty) -> Value {
        match constant {
            Constant::Scalar(literal) => Value::Leaf(self.builder.literal(*literal)),
            Constant::Static(value) => value.clone(),
            // A table may be longer than any variable.
            Constant::Parts(elements) if ty.head() == Head::Array => {
                let elements =
                    elements.iter().map(|part| self.thaw(part, &ty.argument(0))).collect();
                self.array(elements, ty)
            }
            Constant::Parts(parts) => {
                let typed = parts.iter().zip(self.part_types(ty));
                let parts = typed.map(|(part, ty)| self.thaw(part, &ty)).collect();
                self.assemble(parts, ty)
            }
            Constant::Ref(inner) => match (&**inner, ty.argument(0)) {
                (Constant::Parts(elements), slice) if slice.head() == Head::Slice => {
                    let array = slice.argument(0).array(elements.len() as i128);
                    let value = self.thaw(inner, &array);
                    self.as_slice(Place::Value(value), &array).borrow()
                }
                (_, referent) => Place::Value(self.thaw(inner, &referent)).borrow(),
            },
        }
    }
}
