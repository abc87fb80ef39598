//! Calls, and inlining them.

use super::intrinsics::Call;
use super::outlining::LARGE;
use super::value::{Callable, Code, Place, Value};
use super::{Callers, Context, Flow, Lowerer};
use crate::diagnostic::Extent;
use crate::infer::tree::{Expr, Pattern, VariableId};
use crate::infer::{Callee, InstanceKey};
use crate::site::Called;
use crate::source::{Builtin, Def, Origin, ScopeId};
use crate::ty::Ty;
use std::rc::Rc;

impl Lowerer<'_> {
    pub fn call_expression(
        &mut self,
        function: &Expr,
        arguments: &[Expr],
        at: Extent,
    ) -> Flow<Value> {
        // Not a copy: a call changes the closure itself.
        let callable = self.read(function, &self.resolve(&function.ty))?;
        let arguments = self.values(arguments)?;
        self.at(at);
        self.call_value(&callable, &self.resolve(&function.ty), arguments)
    }

    /// Calls a closure or a function, whose type is `signature`.
    pub fn call_value(
        &mut self,
        callable: &Value,
        signature: &Ty,
        arguments: Vec<Value>,
    ) -> Flow<Value> {
        let Value::Callable(Callable { code, captures, context, .. }) = callable else {
            return Ok(Value::Undefined);
        };
        match code {
            Code::Constructor(variant) => {
                let fields = arguments.into_iter().enumerate();
                Ok(self.construct(&signature.argument(0), *variant, fields))
            }
            Code::Function(callee) => {
                self.call(callee, Some(signature), arguments, context.callers.clone())
            }
            Code::Closure(closure) => {
                let parameters =
                    closure.parameters.iter().zip(signature.arguments().iter().skip(1).cloned());
                self.inline(context.clone(), captures, parameters.zip(arguments), &closure.body)
            }
        }
    }

    /// Calls a method of one of the library's traits. `types` starts with `Self`.
    pub fn call_trait(
        &mut self,
        of_trait: &str,
        method: &str,
        types: Vec<Ty>,
        arguments: Vec<Value>,
    ) -> Flow<Value> {
        let Some(callee) = self.program.trait_method(of_trait, method, types) else {
            self.ill_formed(&format!("`{of_trait}::{method}`"));
            return Ok(Value::Undefined);
        };
        self.call(&callee, None, arguments, self.context.callers.clone())
    }

    pub fn call_library(
        &mut self,
        name: &str,
        types: Vec<Ty>,
        arguments: Vec<Value>,
    ) -> Flow<Value> {
        let Some(Def::Function(function)) = self.program.library_item(name) else {
            self.ill_formed(name);
            return Ok(Value::Undefined);
        };
        let callee = Callee { function, owner: None, arguments: types };
        self.call(&callee, None, arguments, self.context.callers.clone())
    }

    fn call(
        &mut self,
        callee: &Callee,
        signature: Option<&Ty>,
        arguments: Vec<Value>,
        callers: Option<Rc<Callers>>,
    ) -> Flow<Value> {
        let blamed = self.context.anchor.unwrap_or(self.extent);
        if let (Some(intrinsic), Some(signature)) = (callee.function.intrinsic, signature) {
            return self.intrinsic(intrinsic, &Call { callee, signature, arguments });
        }
        let Some(callee) = self.program.dispatch(callee, blamed) else {
            return Ok(Value::Undefined);
        };
        let parameters = signature.map_or(&[][..], |signature| &signature.arguments()[1..]);
        let instance = InstanceKey::new(&callee, parameters);
        let mut chain = std::iter::successors(callers.as_deref(), |caller| caller.outer.as_deref());
        if self.evaluation.is_none()
            && callee.function.scope != ScopeId::LIBRARY
            && chain.any(|caller| caller.instance == instance)
        {
            self.program.refuse_recursion(&callee, blamed);
            return Ok(Value::Undefined);
        }
        let Some(body) = self.program.instance(&callee, parameters, blamed) else {
            return Ok(Value::Undefined);
        };
        let context = Context {
            body: body.clone(),
            activation: self.program.fresh_id(),
            callers: Some(Rc::new(Callers { instance: instance.clone(), outer: callers })),
            levels: self.context.levels.clone(),
            call: Some(self.extent).filter(|_| body.origin == Origin::Library),
            called: (body.origin == Origin::Library).then(|| {
                self.context.called.clone().unwrap_or_else(|| {
                    let receiver = parameters.first().and_then(|ty| self.program.builtin(ty));
                    Called {
                        function: callee.function.clone(),
                        is_of_thread: receiver == Some(Builtin::Thread),
                    }
                })
            }),
            anchor: match body.origin {
                Origin::Library => self.context.anchor,
                Origin::Imported => Some(blamed),
                Origin::Module | Origin::LoneKernel => None,
            },
        };
        let (function, size, steps) = (&callee.function, self.builder.size(), self.steps);
        if self.evaluation.is_none()
            && self.outlining.chooses(&instance, function)
            && let Some(result) = self.call_subroutine(&instance, function, &context, &arguments)
        {
            return Ok(result);
        }
        let parameters = body.parameters.iter().map(|(pattern, ty)| (pattern, body.resolve(ty)));
        let result = self.inline(context, &[], parameters.zip(arguments), &body.value);
        let values = self.builder.size() - size;
        if self.evaluation.is_none() && (values >= LARGE || function.scope != ScopeId::LIBRARY) {
            self.outlining.note_inlined(instance, function, values, self.steps - steps);
        }
        result
    }

    pub(super) fn inline<'a>(
        &mut self,
        context: Context,
        captures: &[(VariableId, Place)],
        mut arguments: impl Iterator<Item = ((&'a Pattern, Ty), Value)>,
        body: &Expr,
    ) -> Flow<Value> {
        let context = std::mem::replace(&mut self.context, context);
        let variables = std::mem::replace(&mut self.variables, captures.iter().cloned().collect());
        let (extent, span) = (self.extent, self.builder.span);
        let bound = arguments
            .try_for_each(|((pattern, ty), value)| self.bind(pattern, &Place::Value(value), &ty));
        let result = bound.and_then(|()| self.value(body));
        (self.context, self.variables, self.extent, self.builder.span) =
            (context, variables, extent, span);
        result
    }
}
