//! Constants, evaluated by lowering them where everything folds.

use super::Lowerer;
use super::control::Jump;
use super::value::{Place, Value};
use crate::diagnostic::Extent;
use crate::infer::{Body, Callee, Env, InstanceKey};
use crate::ir::{Notes, fold};
use crate::program::Program;
use crate::ty::{Head, Ty};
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
}

impl Program {
    fn evaluate(&self, body: Rc<Body>, at: Extent) -> Option<Constant> {
        let failures = self.failures();
        let mut lowerer =
            Lowerer::new(self, body.clone(), Notes { workgroup_size: [1; 3], ..Notes::default() });
        (lowerer.evaluation, lowerer.builder.tracks_elements) = (Some(Evaluation::default()), true);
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
        constant.map_or(Value::Undefined, |constant| self.thaw(&constant, ty))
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
