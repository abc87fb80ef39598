//! Functions of the user's that stay functions in the shader.
//!
//! A subroutine takes and gives scalars, and touches no memory but its own locals. So it goes
//! through the passes as a [`Shader`] of its own, and its callers know it only as a function
//! without a body. It does not record a panic, but returns it for the caller to check.

use super::{Builder, Id, Marker, Shader, TypeId, walk};
use naga::{
    Expression, Function, FunctionArgument, FunctionResult, Handle, Scalar, Span, Statement,
};
use std::rc::Rc;

pub struct Subroutine {
    /// Unique in the program.
    pub id: usize,
    pub name: String,
    /// Its entry point's arguments are the parameters, and each `Return` gives the results.
    pub shader: Shader,
    pub results: Vec<Scalar>,
    /// If it can panic, how many `u32`s follow the results: the site plus one, and then its words.
    pub panic_words: usize,
    /// It has a loop that a thread which has panicked, and so has any arguments, should not enter.
    pub may_run_long: bool,
}

impl Subroutine {
    /// What a call gives.
    pub fn outputs(&self) -> Vec<Scalar> {
        self.results
            .iter()
            .copied()
            .chain(std::iter::repeat_n(Scalar::U32, self.panic_words))
            .collect()
    }
}

impl Shader {
    /// The subroutine that a statement calls.
    pub fn as_subroutine(&self, statement: &Statement) -> Option<&Rc<Subroutine>> {
        let Statement::Call { function, .. } = statement else { return None };
        self.notes.subroutines.get(function)
    }

    /// The subroutines that it calls at any depth, each once and after those that it calls.
    pub fn subroutines(&self) -> Vec<Rc<Subroutine>> {
        fn gather(shader: &Shader, found: &mut Vec<Rc<Subroutine>>) {
            walk::statements(&shader.function().body, &mut |statement| {
                if let Some(callee) = shader.as_subroutine(statement)
                    && found.iter().all(|known| known.id != callee.id)
                {
                    gather(&callee.shader, found);
                    found.push(callee.clone());
                }
            });
        }
        let mut found = Vec::new();
        if !self.notes.subroutines.is_empty() {
            gather(self, &mut found);
        }
        found
    }
}

impl Builder {
    /// One scalar as it is, or any other number of them as a struct.
    fn bundle_type(&mut self, name: &str, scalars: &[Scalar]) -> TypeId {
        if let [only] = scalars {
            return self.scalar_type(*only);
        }
        let field = |(index, &scalar)| (format!("v{index}"), self.scalar_type(scalar));
        let fields = scalars.iter().enumerate().map(field).collect();
        self.struct_type(&format!("{name}_result"), fields)
    }

    /// The first `count` scalars of what a subroutine gives.
    pub fn unbundle(&mut self, bundle: Id, count: usize) -> Vec<Id> {
        let is_scalar = self.scalar_in(self.type_of(bundle)).is_some();
        (0..count as u32)
            .map(|index| if is_scalar { bundle } else { self.member(bundle, index) })
            .collect()
    }

    /// Ends the subroutine of this name.
    pub fn give(&mut self, name: &str, outputs: Vec<Id>) {
        let scalars = Vec::from_iter(outputs.iter().map(|&id| self.scalar_of(id)));
        let ty = self.bundle_type(name, &scalars);
        let value = if let [only] = outputs[..] { only } else { self.compose(ty, outputs) };
        self.body.function.result = Some(FunctionResult { ty, binding: None });
        self.push(Statement::Return { value: Some(value) });
    }

    fn declaration(
        &mut self,
        callee: &Rc<Subroutine>,
        arguments: &[Id],
        ty: TypeId,
    ) -> Handle<Function> {
        let known = self.notes.subroutines.iter().find(|(_, known)| known.id == callee.id);
        known.map(|(&function, _)| function).unwrap_or_else(|| {
            let parameter =
                |&id| FunctionArgument { name: None, ty: self.type_of(id), binding: None };
            let function = Function {
                name: Some(callee.name.clone()),
                arguments: arguments.iter().map(parameter).collect(),
                result: Some(FunctionResult { ty, binding: None }),
                ..Function::default()
            };
            let function = self.module.functions.append(function, Span::UNDEFINED);
            self.notes.subroutines.insert(function, callee.clone());
            function
        })
    }

    /// Calls a subroutine, passes on its panic, and gives its results.
    pub fn call(&mut self, callee: &Rc<Subroutine>, arguments: Vec<Id>) -> Vec<Id> {
        let outputs = callee.outputs();
        if outputs.is_empty() {
            return Vec::new();
        }
        let ty = self.bundle_type(&callee.name, &outputs);
        let function = self.declaration(callee, &arguments, ty);
        let bundle = self.append(Expression::CallResult(function), ty);
        self.push(Statement::Call { function, arguments, result: Some(bundle) });
        let mut results = self.unbundle(bundle, outputs.len());
        let panic = results.split_off(callee.results.len());
        if let Some(&site) = panic.first() {
            let has_returned = self.binary_with(naga::BinaryOperator::Equal, site, 0);
            self.notes.relays.insert(self.span.to_range());
            self.mark(Marker::Check, [vec![has_returned], panic].concat());
        }
        results
    }
}
