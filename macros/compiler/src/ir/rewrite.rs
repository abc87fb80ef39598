//! Copies a shader through a new builder, which simplifies it, with hooks to change it on the way.

use super::{Assigned, Builder, Id, Local, Pointer, Role, Root, Shader, Source, Step};
use super::{fold, subset, walk};
use naga::{Binding, Block, BuiltIn, Expression, Function, Literal, Module, Scalar, Statement};

/// The most times that a shader is simplified. A pass can only find a local constant in a loop
/// once the pass before has folded what was stored in it.
const PASS_LIMIT: usize = 3;

/// An old shader and the new one so far.
pub struct Copier<'a> {
    pub old: &'a Shader,
    pub builder: Builder,
    /// What each old value has become, by its index, and likewise each old local.
    values: Vec<Option<Id>>,
    locals: Vec<Option<Local>>,
}

impl<'a> Copier<'a> {
    pub fn new(old: &'a Shader) -> Self {
        let module = Module {
            types: old.module.types.clone(),
            special_types: old.module.special_types.clone(),
            global_variables: old.module.global_variables.clone(),
            global_expressions: old.module.global_expressions.clone(),
            overrides: old.module.overrides.clone(),
            functions: old.module.functions.clone(),
            ..Module::default()
        };
        let mut builder = Builder::new(module, old.notes.clone());
        builder.body.function.result = old.function().result.clone();
        for parameter in old.function().arguments.iter().filter(|it| it.binding.is_none()) {
            let scalar = builder.scalar_in(parameter.ty).unwrap_or(Scalar::U32);
            builder.add_parameter(parameter.name.as_deref().unwrap_or_default(), scalar);
        }
        Self {
            old,
            builder,
            values: vec![None; old.function().expressions.len()],
            locals: vec![None; old.function().local_variables.len()],
        }
    }

    pub fn define(&mut self, old: Id, new: Id) {
        self.values[old.index()] = Some(new);
        if let Some(name) = self.old.function().named_expressions.get(&old) {
            self.builder.name(new, name);
        }
    }

    pub fn local(&mut self, old: Local) -> Local {
        let variable = &self.old.function().local_variables[old];
        *self.locals[old.index()]
            .get_or_insert_with(|| self.builder.add_local(variable.name.as_deref(), variable.ty))
    }

    /// Has another local stand for an old one from now on.
    pub fn rebind(&mut self, old: Local, new: Local) {
        self.locals[old.index()] = Some(new);
    }

    /// The locals that a loop stores, as [`Assigned::Only`] takes them.
    pub fn assigned(&mut self, body: &Block) -> Vec<(Local, Option<Literal>)> {
        let function = self.old.function();
        let literal = |value: Id| fold::as_literal(&function.expressions[value]);
        let stored = walk::stored_locals(function, body).into_iter();
        stored.map(|(local, only)| (self.local(local), only.and_then(literal))).collect()
    }
}

/// A pass. It overrides the hooks, from `built_in` to `block`, whose defaults copy.
///
/// Unless a comment says otherwise, a method takes old values and returns new ones.
pub trait Rewrite<'a>: Sized {
    fn copier(&mut self) -> &mut Copier<'a>;

    fn builder<'s>(&'s mut self) -> &'s mut Builder
    where
        'a: 's,
    {
        &mut self.copier().builder
    }

    fn built_in(&mut self, built_in: BuiltIn, axis: Option<u32>) -> Id {
        self.builder().built_in(built_in, axis)
    }

    /// Changes a pointer once it has been translated.
    fn relocate(&mut self, _pointer: &mut Pointer) {}

    /// Loads through an old pointer.
    fn load(&mut self, address: Id) -> Id {
        let pointer = self.pointer(address);
        self.builder().load(&pointer)
    }

    fn expression(&mut self, old: Id) -> Id {
        self.copy_expression(old)
    }

    fn statement(&mut self, statement: &'a Statement) {
        self.copy_statement(statement);
    }

    fn block(&mut self, block: &'a Block) {
        self.copy_block(block);
    }

    /// Copies the whole of the old function.
    fn copy_body(&mut self) {
        let function = self.copier().old.function();
        self.block(&function.body);
    }

    /// Ends the pass.
    fn finish(&mut self) -> Shader {
        std::mem::take(self.builder()).finish()
    }

    /// What an old value has become. One that needs no `Emit`, or a pointer, is built here.
    fn value(&mut self, old: Id) -> Id {
        self.copier().values[old.index()].unwrap_or_else(|| self.copy_expression(old))
    }

    fn pointer(&mut self, old: Id) -> Pointer {
        let Some(mut pointer) = walk::pointer(self.copier().old.function(), old) else {
            self.builder().refuse("a value is used as a pointer");
            let ty = self.builder().scalar_type(Scalar::U32);
            return Pointer::local(self.builder().add_local(None, ty));
        };
        if let Root::Local(local) = &mut pointer.root {
            *local = self.copier().local(*local);
        }
        self.translate(&mut pointer.path);
        self.relocate(&mut pointer);
        pointer
    }

    /// Replaces the old indices in a path by new ones.
    fn translate(&mut self, path: &mut [Step]) {
        for step in path {
            if let Step::Element(index) = step {
                *index = self.value(*index);
            }
        }
    }

    fn copy_block(&mut self, block: &'a Block) {
        for (statement, &span) in block.span_iter() {
            if !self.builder().is_reachable() {
                return;
            }
            self.builder().span = span;
            if matches!(statement, Statement::Emit(_)) {
                self.copy_statement(statement);
            } else {
                self.statement(statement);
            }
        }
    }

    fn copy_expression(&mut self, old: Id) -> Id {
        let shader = self.copier().old;
        let (function, ty) = (shader.function(), shader.types[old.index()]);
        let mut expression = function.expressions[old].clone();
        if let Some((built_in, axis)) = as_built_in(function, old) {
            return self.built_in(built_in, axis);
        } else if let Expression::FunctionArgument(index) = expression
            && let Some(parameter) = self.builder().parameter(index)
        {
            return parameter;
        } else if let Expression::Load { pointer } = expression {
            return self.load(pointer);
        } else if let Expression::Override(proved) = expression {
            return self.builder().proved(proved.index());
        } else if walk::root(function, old).is_some() {
            let pointer = self.pointer(old);
            return self.builder().address(&pointer);
        }
        let source =
            subset::expression_mut(&mut expression, |operand| *operand = self.value(*operand));
        let builder = self.builder();
        match source {
            Source::Timeless if expression == Expression::ZeroValue(ty) => builder.zero(ty),
            Source::Timeless | Source::Operands => builder.compute(expression, ty),
            Source::Memory(_) => builder.emit(expression, ty),
            Source::Statement | Source::Foreign => {
                builder.refuse(format_args!("`{expression:?}` is used where it has no value"));
                builder.zero(ty)
            }
        }
    }

    fn copy_statement(&mut self, statement: &'a Statement) {
        let shader = self.copier().old;
        match walk::role(statement) {
            // A pointer is rebuilt where it is used.
            Role::Evaluate(old) if walk::root(shader.function(), old).is_some() => {}
            Role::Evaluate(old) => {
                let new = self.expression(old);
                self.copier().define(old, new);
            }
            Role::Branch(condition, accept, reject) => {
                let condition = self.value(condition);
                if let Some(truth) = self.builder().truth(condition) {
                    return self.block(if truth { accept } else { reject });
                }
                let branch = self.builder().begin_if(condition);
                self.block(accept);
                let branch = self.builder().begin_else(branch);
                self.block(reject);
                self.builder().end_if(branch);
            }
            Role::Loop(body) => self.copy_loop(body, []),
            Role::Breakable(body) => {
                let nest = self.builder().begin_block();
                self.block(body);
                self.builder().end_block(nest);
            }
            Role::Write(address) if let Statement::Store { value, .. } = *statement => {
                let (pointer, value) = (self.pointer(address), self.value(value));
                self.builder().store(&pointer, value);
            }
            Role::Call if let Some((marker, arguments)) = shader.as_marker(statement) => {
                let arguments = arguments.iter().map(|&argument| self.value(argument)).collect();
                self.builder().mark(marker, arguments);
            }
            // The builder refuses the last.
            Role::Jump | Role::Write(_) | Role::Call | Role::Collective | Role::Foreign => {
                self.copy_verbatim(statement.clone());
            }
        }
    }

    /// Copies a loop, in which the pass may also store some new locals of its own.
    fn copy_loop(&mut self, body: &'a Block, own: impl IntoIterator<Item = Local>) {
        let mut assigned = self.copier().assigned(body);
        assigned.extend(own.into_iter().map(|local| (local, None)));
        let nest = self.builder().begin_loop(Assigned::Only(&assigned));
        self.block(body);
        self.builder().end_loop(nest);
    }

    /// Copies a statement that has no blocks, and that the builder has nothing to simplify in.
    fn copy_verbatim(&mut self, mut statement: Statement) {
        let (_, result) =
            subset::statement_mut(&mut statement, |input| *input = self.value(*input));
        let copier = self.copier();
        if let Some(result) = result {
            let (old, shader) = (*result, copier.old);
            let expression = shader.function().expressions[old].clone();
            *result = copier.builder.append(expression, shader.types[old.index()]);
            if shader.strong_exchanges.contains(&old) {
                copier.builder.mark_strong(*result);
            }
            copier.define(old, *result);
        }
        copier.builder.push(statement);
    }
}

/// The built-in input that a value is, and the axis of it.
pub fn as_built_in(function: &Function, id: Id) -> Option<(BuiltIn, Option<u32>)> {
    let mut axis = None;
    let whole = walk::whole(function, id, &mut |step| axis = Some(step));
    let Expression::FunctionArgument(index) = function.expressions[whole] else { return None };
    let Binding::BuiltIn(built_in) = function.arguments[index as usize].binding.clone()? else {
        return None;
    };
    match axis {
        None => Some((built_in, None)),
        Some(Step::Member(axis)) => Some((built_in, Some(axis))),
        Some(Step::Element(_)) => None,
    }
}

impl<'a> Rewrite<'a> for Copier<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        self
    }
}

/// Simplifies a shader with what only the whole of it shows: which locals each loop leaves alone.
pub fn simplify(mut shader: Shader) -> Shader {
    for _ in 0..PASS_LIMIT {
        let mut copier = Copier::new(&shader);
        copier.copy_body();
        shader = copier.finish();
        // Only a local that is read, although it is only ever given one literal, calls for more.
        let function = shader.function();
        let mut values = walk::stored_locals(function, &function.body).into_values().flatten();
        if values.all(|value| fold::as_literal(&function.expressions[value]).is_none()) {
            break;
        }
    }
    shader
}
