//! Copying a value that holds `move` closures.
//!
//! What such a closure has captured lives in variables of its own, which the value only points to.
//! So a copy needs new ones. The library's code gets none, as it passes closures on by value where
//! std would lend them.

use super::Lowerer;
use super::value::{Code, Place, Value};

pub fn lent(mut closure: Value) -> Value {
    if let Value::Callable(callable) = &mut closure {
        callable.is_lent = true;
    }
    closure
}

impl Lowerer<'_> {
    /// The value as the code that is being lowered takes it from a place.
    pub fn taken(&mut self, value: Value) -> Value {
        if self.is_in_library() { value } else { self.independent(value) }
    }

    /// An equal value that shares no state with this one.
    pub fn independent(&mut self, value: Value) -> Value {
        match value {
            Value::Fields(fields) => {
                Value::Fields(fields.into_iter().map(|field| self.independent(field)).collect())
            }
            Value::Callable(mut callable)
                if !callable.is_lent
                    && matches!(&callable.code, Code::Closure(closure) if closure.moves) =>
            {
                let body = callable.context.body.clone();
                for (id, place) in &mut callable.captures {
                    if !matches!(place, Place::Value(_)) {
                        let (name, ty) = body.variable(*id);
                        let state = self.load(place, &ty);
                        let state = self.independent(state);
                        *place = self.materialize(Some(name), state, &ty);
                    }
                }
                Value::Callable(callable)
            }
            Value::Undefined
            | Value::Leaf(_)
            | Value::Ref(_)
            | Value::Callable(_)
            | Value::Text(_) => value,
        }
    }
}
