//! The state of a function under construction, and the expressions that need no folding.

use super::facts::Facts;
use super::memory::Root;
use super::{Id, Interval, Local, Notes, Shader, TypeId, fold, prune};
use naga::{
    BinaryOperator, Binding, Block, BuiltIn, EntryPoint, Expression, FastHashMap, FastHashSet,
    Function, FunctionArgument, Handle, Literal, MathFunction, Module, Range, Scalar, ShaderStage,
    Span, Statement, UnaryOperator, VectorSize,
};

pub struct Builder {
    pub module: Module,
    pub notes: Notes,
    /// Given to everything built from now on.
    pub span: Span,
    /// Follow stores into the elements of arrays, as evaluating a constant needs.
    pub tracks_elements: bool,
    pub(super) scalar_types: Vec<(Scalar, TypeId)>,
    pub(super) body: Body,
}

#[derive(Default)]
pub(super) struct Body {
    pub function: Function,
    pub block: Block,
    /// The open block has ended in a jump.
    pub jumped: bool,
    pub values: Vec<ValueInfo>,
    pub facts: Facts,
    /// Expressions that are in scope everywhere.
    pub timeless: FastHashMap<Key, Id>,
    /// Every store to a local so far.
    pub stored: Vec<Local>,
    pub strong_exchanges: FastHashSet<Id>,
}

#[derive(Clone, Copy)]
pub(super) struct ValueInfo {
    /// For a pointer, the type that it points to.
    pub ty: TypeId,
    pub scalar: Option<Scalar>,
    pub interval: Option<Interval>,
}

/// What makes two pure expressions the same.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Literal(Scalar, u64),
    Zero(TypeId),
    Root(Root),
    BuiltIn(BuiltIn),
    Unary(UnaryOperator, Id),
    Binary(BinaryOperator, Id, Id),
    Select(Id, Id, Id),
    Math(MathFunction, Vec<Id>),
    Convert(Id, Scalar),
    Bitcast(Id, Scalar),
    Compose(TypeId, Vec<Id>),
    Member(Id, u32),
    Element(Id, Id),
    Load(Id),
}

impl Builder {
    pub fn new(module: Module, notes: Notes) -> Self {
        let (span, body) = (Span::UNDEFINED, Body::default());
        Self { module, notes, span, tracks_elements: false, scalar_types: Vec::new(), body }
    }

    /// Drops what has no effect, and makes the function the module's entry point.
    pub fn finish(mut self) -> Shader {
        self.body.function.body = self.body.block;
        prune::prune(&mut self.body.function);
        self.module.entry_points = vec![EntryPoint {
            name: "main".into(),
            stage: ShaderStage::Compute,
            early_depth_test: None,
            workgroup_size: self.notes.workgroup_size,
            workgroup_size_overrides: None,
            function: self.body.function,
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        }];
        Shader {
            module: self.module,
            notes: self.notes,
            strong_exchanges: self.body.strong_exchanges,
            intervals: self.body.values.iter().map(|value| value.interval).collect(),
            types: self.body.values.iter().map(|value| value.ty).collect(),
        }
    }

    /// Builds another function, which returns nothing, in the middle of this one.
    pub fn define_function(
        &mut self,
        name: &str,
        parameters: &[(String, Scalar)],
        build: impl FnOnce(&mut Self, &[Id]),
    ) -> Handle<Function> {
        let outer = std::mem::take(&mut self.body);
        let arguments: Vec<Id> = (parameters.iter())
            .map(|(name, scalar)| {
                let ty = self.scalar_type(*scalar);
                self.argument(name, ty, None)
            })
            .collect();
        build(self, &arguments);
        let Body { mut function, block, values, .. } = std::mem::replace(&mut self.body, outer);
        (function.name, function.body) = (Some(name.into()), block);
        prune::prune(&mut function);
        let handle = self.module.functions.append(function, Span::UNDEFINED);
        self.notes.helper_types.insert(handle, values.iter().map(|value| value.ty).collect());
        handle
    }

    fn argument(&mut self, name: &str, ty: TypeId, binding: Option<Binding>) -> Id {
        let arguments = &mut self.body.function.arguments;
        arguments.push(FunctionArgument { name: Some(name.into()), ty, binding });
        let index = arguments.len() as u32 - 1;
        self.append(Expression::FunctionArgument(index), ty)
    }

    /// A built-in input, or one axis of it.
    pub fn built_in(&mut self, built_in: BuiltIn, axis: Option<u32>) -> Id {
        let size = self.notes.workgroup_size;
        let threads = i64::from(size.iter().product::<u32>());
        let (name, low, high) = match built_in {
            BuiltIn::LocalInvocationId => {
                ("local_id", 0, i64::from(size[axis.unwrap_or(0) as usize % 3]) - 1)
            }
            BuiltIn::LocalInvocationIndex => ("local_index", 0, threads - 1),
            BuiltIn::WorkGroupId => ("workgroup_id", 0, i64::from(u32::MAX) / threads - 1),
            BuiltIn::NumWorkGroups => ("workgroup_count", 1, i64::from(u32::MAX) / threads),
            BuiltIn::SubgroupSize => ("subgroup_size", 1, 128),
            BuiltIn::SubgroupId => ("subgroup_index", 0, threads - 1),
            BuiltIn::NumSubgroups => ("subgroup_count", 1, threads),
            _ => ("lane_index", 0, 127),
        };
        let whole = match self.body.timeless.get(&Key::BuiltIn(built_in)) {
            Some(&id) => id,
            None => {
                let ty = match axis {
                    Some(_) => self.vector_type(VectorSize::Tri, Scalar::U32),
                    None => self.scalar_type(Scalar::U32),
                };
                let id = self.argument(name, ty, Some(Binding::BuiltIn(built_in)));
                self.body.timeless.insert(Key::BuiltIn(built_in), id);
                id
            }
        };
        let id = axis.map_or(whole, |axis| self.member(whole, axis));
        self.promise(id, Interval { low, high });
        id
    }

    /// Records a range that holds wherever the value is in scope.
    pub fn promise(&mut self, id: Id, interval: Interval) {
        let known = &mut self.body.values[id.index()].interval;
        *known = known.map(|known| known.meet(interval));
    }

    /// Adds an expression that needs no `Emit`: a literal, a variable, or a statement's result.
    pub fn append(&mut self, expression: Expression, ty: TypeId) -> Id {
        let scalar = self.scalar_in(ty);
        self.body.values.push(ValueInfo { ty, scalar, interval: scalar.and_then(Interval::all) });
        self.body.function.expressions.append(expression, self.span)
    }

    /// Adds an expression and evaluates it here.
    pub fn emit(&mut self, expression: Expression, ty: TypeId) -> Id {
        let id = self.append(expression, ty);
        self.push(Statement::Emit(Range::new_from_bounds(id, id)));
        id
    }

    /// Emits an expression unless the same one is in scope.
    pub(super) fn pure(&mut self, key: Key, expression: Expression, ty: TypeId) -> Id {
        if let Some(id) = self.body.facts.available(&key) {
            return id;
        }
        let id = self.emit(expression, ty);
        self.body.facts.make_available(key, id);
        id
    }

    pub(super) fn timeless(&mut self, key: Key, expression: Expression, ty: TypeId) -> Id {
        if let Some(&id) = self.body.timeless.get(&key) {
            return id;
        }
        let id = self.append(expression, ty);
        self.body.timeless.insert(key, id);
        id
    }

    pub fn push(&mut self, statement: Statement) {
        if !self.body.jumped {
            self.body.jumped = statement.is_terminator();
            self.body.block.push(statement, self.span);
        }
    }

    pub fn is_reachable(&self) -> bool {
        !self.body.jumped
    }

    /// How many values have been built so far.
    pub fn size(&self) -> usize {
        self.body.values.len()
    }

    pub fn expression(&self, id: Id) -> &Expression {
        &self.body.function.expressions[id]
    }

    pub fn type_of(&self, id: Id) -> TypeId {
        self.body.values[id.index()].ty
    }

    /// The type of a value that is known to be a scalar.
    pub fn scalar_of(&self, id: Id) -> Scalar {
        self.body.values[id.index()].scalar.unwrap_or(Scalar::U32)
    }

    /// Suggests a name for a value, for readers of the WGSL and of messages.
    pub fn name(&mut self, id: Id, name: &str) {
        if !self.expression(id).needs_pre_emit() {
            self.body.function.named_expressions.entry(id).or_insert_with(|| name.into());
        }
    }

    pub fn literal(&mut self, literal: Literal) -> Id {
        let ty = self.scalar_type(literal.scalar());
        let key = Key::Literal(literal.scalar(), fold::bits(literal));
        let id = self.timeless(key, Expression::Literal(literal), ty);
        if let Some(value) = fold::integer(literal) {
            self.promise(id, Interval { low: value as i64, high: value as i64 });
        }
        id
    }

    pub fn u32(&mut self, value: u32) -> Id {
        self.literal(Literal::U32(value))
    }

    pub fn bool(&mut self, value: bool) -> Id {
        self.literal(Literal::Bool(value))
    }

    /// `value` as a number of this type, wrapped if it does not fit.
    pub fn number(&mut self, scalar: Scalar, value: i128) -> Id {
        self.literal(fold::from_integer(scalar, value))
    }

    pub fn zero(&mut self, ty: TypeId) -> Id {
        match self.scalar_in(ty) {
            Some(scalar) => self.number(scalar, 0),
            None => self.timeless(Key::Zero(ty), Expression::ZeroValue(ty), ty),
        }
    }

    pub fn as_literal(&self, id: Id) -> Option<Literal> {
        match self.expression(id) {
            Expression::Literal(literal) => Some(*literal),
            _ => None,
        }
    }

    pub fn as_integer(&self, id: Id) -> Option<i128> {
        self.as_literal(id).and_then(fold::integer)
    }

    pub fn is_zero(&self, id: Id) -> bool {
        match self.expression(id) {
            Expression::Literal(literal) => fold::bits(*literal) == 0,
            other => matches!(other, Expression::ZeroValue(_)),
        }
    }

    pub fn compose(&mut self, ty: TypeId, components: Vec<Id>) -> Id {
        if components.iter().all(|&component| self.is_zero(component)) {
            return self.zero(ty);
        }
        self.pure(Key::Compose(ty, components.clone()), Expression::Compose { ty, components }, ty)
    }

    /// A member of a struct, or an element at a fixed index, of a value or behind a pointer.
    pub fn member(&mut self, base: Id, index: u32) -> Id {
        let whole = self.type_of(base);
        // A constant index past the end has already panicked, but would not validate.
        let index = if self.part_count(whole).is_some_and(|n| index >= n) { 0 } else { index };
        let ty = self.part_type(whole, index);
        match self.expression(base) {
            Expression::Compose { components, .. } => components[index as usize],
            Expression::ZeroValue(_) => self.zero(ty),
            _ => self.pure(Key::Member(base, index), Expression::AccessIndex { base, index }, ty),
        }
    }

    pub fn element(&mut self, base: Id, index: Id) -> Id {
        if let Some(index) = self.as_integer(index) {
            return self.member(base, index.min(i32::MAX.into()) as u32);
        }
        let ty = self.part_type(self.type_of(base), 0);
        match self.expression(base) {
            Expression::ZeroValue(_) => self.zero(ty),
            _ => self.pure(Key::Element(base, index), Expression::Access { base, index }, ty),
        }
    }
}
