//! Copies a shader through a new builder, which simplifies it, with hooks to change it on the way.

use super::{Assigned, Builder, Id, Local, Pointer, Root, Shader, Step, fold, walk};
use naga::{
    AtomicFunction, Binding, Block, BuiltIn, Expression, FastIndexMap, Function, Literal,
    MathFunction, Module, Scalar, Statement, VectorSize,
};

/// The most times that a shader is simplified. A pass can only find a local constant in a loop
/// once the pass before has folded what was stored in it.
const PASS_LIMIT: usize = 3;

/// An old shader and the new one so far.
pub struct Copier<'a> {
    pub old: &'a Shader,
    pub builder: Builder,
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
            functions: old.module.functions.clone(),
            ..Module::default()
        };
        Self {
            old,
            builder: Builder::new(module, old.notes.clone()),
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

    /// The locals that a loop stores, as [`Assigned::Only`] takes them.
    pub fn assigned(&mut self, body: &Block) -> Vec<(Local, Option<Literal>)> {
        let function = self.old.function();
        let mut stores: FastIndexMap<Local, Option<Literal>> = FastIndexMap::default();
        walk::statements(body, &mut |statement| {
            if let Statement::Store { pointer, value } = *statement
                && let Some(Root::Local(local)) = walk::root(function, pointer)
            {
                let literal = match (&function.expressions[pointer], &function.expressions[value]) {
                    (Expression::LocalVariable(_), Expression::Literal(literal)) => Some(*literal),
                    _ => None,
                };
                let known = stores.entry(local).or_insert(literal);
                *known = known.filter(|&known| Some(fold::bits(known)) == literal.map(fold::bits));
            }
        });
        stores.into_iter().map(|(local, literal)| (self.local(local), literal)).collect()
    }
}

/// A pass. Each method's default copies.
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

    /// The translation of an old value.
    fn value(&mut self, old: Id) -> Id {
        match self.copier().values[old.index()] {
            Some(new) => new,
            None => self.copy_expression(old),
        }
    }

    fn pointer(&mut self, old: Id) -> Pointer {
        let Some(mut pointer) = walk::pointer(self.copier().old.function(), old) else {
            let ty = self.builder().scalar_type(Scalar::U32);
            return Pointer::local(self.builder().add_local(None, ty));
        };
        if let Root::Local(local) = &mut pointer.root {
            *local = self.copier().local(*local);
        }
        for step in &mut pointer.path {
            if let Step::Element(index) = step {
                *index = self.value(*index);
            }
        }
        self.relocate(&mut pointer);
        pointer
    }

    fn block(&mut self, block: &'a Block) {
        let function = self.copier().old.function();
        for (statement, &span) in block.span_iter() {
            if !self.builder().is_reachable() {
                return;
            }
            self.builder().span = span;
            let Statement::Emit(range) = statement else {
                self.statement(statement);
                continue;
            };
            // A pointer is rebuilt where it is used.
            for old in range.clone().filter(|&old| walk::root(function, old).is_none()) {
                let new = self.expression(old);
                self.copier().define(old, new);
            }
        }
    }

    fn copy_expression(&mut self, old: Id) -> Id {
        let shader = self.copier().old;
        let function = shader.function();
        if let Some((built_in, axis)) = as_built_in(function, old) {
            return self.built_in(built_in, axis);
        }
        let expression = &function.expressions[old];
        if let Expression::Load { pointer } = *expression {
            return self.load(pointer);
        }
        let mut operands = Vec::new();
        walk::operands(expression, |operand| operands.push(self.value(operand)));
        let builder = self.builder();
        match (expression, &operands[..]) {
            (&Expression::Literal(literal), _) => builder.literal(literal),
            (&Expression::ZeroValue(ty), _) => builder.zero(ty),
            (&Expression::GlobalVariable(global), _) => builder.address(&Pointer::global(global)),
            (&Expression::Compose { ty, .. }, _) => builder.compose(ty, operands),
            (&Expression::AccessIndex { index, .. }, &[base]) => builder.member(base, index),
            (Expression::Access { .. }, &[base, index]) => builder.element(base, index),
            (&Expression::Unary { op, .. }, &[operand]) => builder.unary(op, operand),
            (&Expression::Binary { op, .. }, &[left, right]) => builder.binary(op, left, right),
            (Expression::Select { .. }, &[test, accept, reject]) => {
                builder.select(test, accept, reject)
            }
            (&Expression::As { target, .. }, &[value]) => builder.convert(value, target),
            (&Expression::Bitcast { ty, .. }, &[value]) => {
                builder.bitcast(value, builder.scalar_in(ty).unwrap_or(Scalar::U32))
            }
            (
                &Expression::Math {
                    fun: fun @ (MathFunction::Pack2x16float | MathFunction::Unpack2x16float),
                    ..
                },
                &[value],
            ) => builder.repack(fun, value),
            (&Expression::Math { fun, .. }, _) => builder.math(fun, &operands),
            (Expression::ImageLoad { .. }, &[image, coordinate, ..]) => {
                builder.image_load(image, coordinate)
            }
            // Only the result of a statement that cannot be reached is left.
            _ => builder.u32(0),
        }
    }

    fn copy_statement(&mut self, statement: &'a Statement) {
        let shader = self.copier().old;
        match *statement {
            Statement::If { condition, ref accept, ref reject } => {
                let condition = self.value(condition);
                match self.builder().truth(condition) {
                    Some(truth) => self.block(if truth { accept } else { reject }),
                    None => {
                        let branch = self.builder().begin_if(condition);
                        self.block(accept);
                        let branch = self.builder().begin_else(branch);
                        self.block(reject);
                        self.builder().end_if(branch);
                    }
                }
            }
            Statement::Loop { ref body, .. } => {
                let assigned = self.copier().assigned(body);
                let nest = self.builder().begin_loop(Assigned::Only(&assigned));
                self.block(body);
                self.builder().end_loop(nest);
            }
            Statement::Switch { ref cases, .. } => {
                let nest = self.builder().begin_block();
                cases.iter().for_each(|case| self.block(&case.body));
                self.builder().end_block(nest);
            }
            Statement::Store { pointer, value } => {
                let (pointer, value) = (self.pointer(pointer), self.value(value));
                self.builder().store(&pointer, value);
            }
            Statement::Atomic { pointer, fun, value, result: Some(result) } => {
                let (pointer, value) = (self.pointer(pointer), self.value(value));
                let function = self.atomic_function(fun);
                let new = self.builder().atomic(&pointer, function, value);
                if shader.strong_exchanges.contains(&result) {
                    self.builder().mark_strong(new);
                }
                self.copier().define(result, new);
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                let pointer = self.pointer(pointer);
                let new = self.builder().uniform_load(&pointer);
                self.copier().define(result, new);
            }
            Statement::Call { function, ref arguments, .. } => {
                let arguments = arguments.iter().map(|&argument| self.value(argument)).collect();
                match shader.notes.markers.get(&function) {
                    Some(&marker) => self.builder().mark(marker, arguments),
                    None => {
                        self.builder().push(Statement::Call { function, arguments, result: None })
                    }
                }
            }
            _ => self.copy_plain_statement(statement.clone()),
        }
    }

    fn atomic_function(&mut self, old: AtomicFunction) -> AtomicFunction {
        match walk::compared(old) {
            Some(compare) => AtomicFunction::Exchange { compare: Some(self.value(compare)) },
            None => old,
        }
    }

    /// Copies a statement that the builder has nothing to simplify in.
    fn copy_plain_statement(&mut self, mut statement: Statement) {
        let (inputs, result) = match &mut statement {
            Statement::ImageStore { image, coordinate, value, .. } => {
                ([Some(image), Some(coordinate), Some(value)], None)
            }
            Statement::SubgroupBallot { predicate, result } => {
                ([predicate.as_mut(), None, None], Some(result))
            }
            Statement::SubgroupGather { mode, argument, result } => {
                ([Some(argument), walk::gather_lane(mode), None], Some(result))
            }
            Statement::SubgroupCollectiveOperation { argument, result, .. } => {
                ([Some(argument), None, None], Some(result))
            }
            _ => ([None, None, None], None),
        };
        inputs.into_iter().flatten().for_each(|input| *input = self.value(*input));
        if let Some(result) = result {
            let copier = self.copier();
            let expression = copier.old.function().expressions[*result].clone();
            let ty = match expression {
                Expression::SubgroupOperationResult { ty } => ty,
                _ => copier.builder.vector_type(VectorSize::Quad, Scalar::U32),
            };
            let new = copier.builder.append(expression, ty);
            copier.define(std::mem::replace(result, new), new);
        }
        self.builder().push(statement);
    }
}

fn as_built_in(function: &Function, id: Id) -> Option<(BuiltIn, Option<u32>)> {
    let (whole, axis) = match function.expressions[id] {
        Expression::AccessIndex { base, index } => (base, Some(index)),
        _ => (id, None),
    };
    let Expression::FunctionArgument(argument) = function.expressions[whole] else { return None };
    match function.arguments[argument as usize].binding {
        Some(Binding::BuiltIn(built_in)) => Some((built_in, axis)),
        _ => None,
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
        copier.block(&shader.function().body);
        shader = copier.builder.finish();
        if !has_constant_local(shader.function()) {
            break;
        }
    }
    shader
}

/// Whether some local is read although it is only ever given one value.
fn has_constant_local(function: &Function) -> bool {
    let mut stores: FastIndexMap<Id, Option<Id>> = FastIndexMap::default();
    walk::statements(&function.body, &mut |statement| {
        if let Statement::Store { pointer, value } = *statement
            && matches!(function.expressions[pointer], Expression::LocalVariable(_))
        {
            let literal = matches!(function.expressions[value], Expression::Literal(_));
            let only = stores.entry(pointer).or_insert(Some(value));
            *only = only.filter(|&only| literal && only == value);
        }
    });
    stores.values().any(Option::is_some)
}
