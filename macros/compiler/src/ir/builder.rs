//! The state of a function under construction, and the expressions that have no operands.

use super::facts::{Computation, Facts};
use super::{Fault, Id, Interval, Local, Notes, Role, Root, Shader, Source, TypeId, ValueInfo};
use super::{fold, prune, walk};
use naga::proc::Layouter;
use naga::{
    Binding, Block, BuiltIn, EntryPoint, Expression, FastHashMap, FastHashSet, Function,
    FunctionArgument, Handle, Literal, Module, Range, Scalar, ShaderStage, Span, Statement,
    VectorSize,
};

/// Builds a function from its first statement to its last, and simplifies it on the way.
///
/// Asking for a value may give an older one or a literal, and a statement that no thread can reach
/// is left out. A value may be used only while the block in which it was asked for is open.
#[derive(Default)]
pub struct Builder {
    pub module: Module,
    pub notes: Notes,
    /// Given to everything built from now on.
    pub span: Span,
    /// Follow stores into the elements of arrays, as evaluating a constant needs.
    pub tracks_elements: bool,
    pub(super) scalar_types: Vec<(Scalar, TypeId)>,
    pub(super) layouter: Layouter,
    pub(super) body: Body,
}

#[derive(Default)]
pub(super) struct Body {
    pub function: Function,
    pub block: Block,
    /// The open block has ended in a jump.
    pub jumped: bool,
    /// By expression index, as are `values`.
    pub types: Vec<TypeId>,
    pub values: Vec<ValueInfo>,
    pub facts: Facts,
    /// Expressions that are in scope everywhere.
    pub timeless: FastHashMap<Timeless, Id>,
    /// Every store to a local so far.
    pub stored: Vec<Local>,
    pub strong_exchanges: FastHashSet<Id>,
    /// While elements are tracked: the values that only their local holds, which change in place.
    pub unshared: FastHashSet<Id>,
}

/// What makes two expressions that need no `Emit` the same.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Timeless {
    Literal(Scalar, u64),
    Zero(TypeId),
    Root(Root),
    BuiltIn(BuiltIn),
    Parameter(u32),
    Proved(usize),
}

impl Builder {
    pub fn new(module: Module, notes: Notes) -> Self {
        Self { module, notes, ..Self::default() }
    }

    /// Notes that the shader cannot be made. Building goes on, but nothing will run the result.
    pub(super) fn refuse(&mut self, cause: impl std::fmt::Display) {
        self.notes.fault.get_or_insert_with(|| Fault::bug(self.span, cause));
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
            values: self.body.values,
            types: self.body.types,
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
        let Body { mut function, block, types, .. } = std::mem::replace(&mut self.body, outer);
        (function.name, function.body) = (Some(name.into()), block);
        prune::prune(&mut function);
        let handle = self.module.functions.append(function, Span::UNDEFINED);
        self.notes.helper_types.insert(handle, types);
        handle
    }

    fn argument(&mut self, name: &str, ty: TypeId, binding: Option<Binding>) -> Id {
        let arguments = &mut self.body.function.arguments;
        arguments.push(FunctionArgument { name: Some(name.into()), ty, binding });
        let index = arguments.len() as u32 - 1;
        self.append(Expression::FunctionArgument(index), ty)
    }

    /// Gives a subroutine one more parameter.
    pub fn add_parameter(&mut self, name: &str, scalar: Scalar) -> Id {
        let (ty, index) = (self.scalar_type(scalar), self.body.function.arguments.len() as u32);
        let id = self.argument(name, ty, None);
        self.body.timeless.insert(Timeless::Parameter(index), id);
        id
    }

    pub fn parameter(&self, index: u32) -> Option<Id> {
        self.body.timeless.get(&Timeless::Parameter(index)).copied()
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
            BuiltIn::SubgroupInvocationId => ("lane_index", 0, 127),
            _ => ("input", 0, u32::MAX.into()),
        };
        let whole = match self.body.timeless.get(&Timeless::BuiltIn(built_in)) {
            Some(&id) => id,
            None => {
                let ty = match axis {
                    Some(_) => self.vector_type(VectorSize::Tri, Scalar::U32),
                    None => self.scalar_type(Scalar::U32),
                };
                let id = self.argument(name, ty, Some(Binding::BuiltIn(built_in)));
                self.body.timeless.insert(Timeless::BuiltIn(built_in), id);
                id
            }
        };
        let id = axis.map_or(whole, |axis| self.member(whole, axis));
        self.promise(id, Interval { low, high });
        id
    }

    /// Whether the launch has proved the checks of this number.
    pub fn proved(&mut self, number: usize) -> Id {
        let ty = self.scalar_type(Scalar::BOOL);
        loop {
            let declared = self.module.overrides.iter().nth(number).map(|(handle, _)| handle);
            if let Some(handle) = declared {
                return self.timeless(Timeless::Proved(number), Expression::Override(handle), ty);
            }
            let proved = naga::Override { name: Some("proved".into()), id: None, ty, init: None };
            self.module.overrides.append(proved, Span::UNDEFINED);
        }
    }

    /// Records a range that holds wherever the value is in scope.
    pub fn promise(&mut self, id: Id, interval: Interval) {
        let known = &mut self.body.values[id.index()].interval;
        *known = known.map(|known| known.meet(interval));
    }

    /// Adds an expression that needs no `Emit`: a literal, a variable, or a statement's result.
    pub fn append(&mut self, expression: Expression, ty: TypeId) -> Id {
        if walk::source(&expression) == Source::Foreign {
            self.refuse(format_args!("the IR has no `{expression:?}`"));
        }
        let scalar = self.scalar_in(ty);
        self.body.types.push(ty);
        self.body.values.push(ValueInfo { scalar, interval: scalar.and_then(Interval::all) });
        self.body.function.expressions.append(expression, self.span)
    }

    /// Adds an expression and evaluates it here.
    pub fn emit(&mut self, expression: Expression, ty: TypeId) -> Id {
        let id = self.append(expression, ty);
        self.push(Statement::Emit(Range::new_from_bounds(id, id)));
        id
    }

    /// Emits an expression unless the same one is in scope.
    pub(super) fn emit_once(&mut self, expression: Expression, ty: TypeId) -> Id {
        let key = Computation(expression);
        self.body.facts.available.get(&key).unwrap_or_else(|| {
            let id = self.emit(key.0.clone(), ty);
            self.body.facts.available.set(key, id);
            id
        })
    }

    pub(super) fn timeless(&mut self, key: Timeless, expression: Expression, ty: TypeId) -> Id {
        if let Some(&id) = self.body.timeless.get(&key) {
            return id;
        }
        let id = self.append(expression, ty);
        self.body.timeless.insert(key, id);
        id
    }

    pub fn push(&mut self, statement: Statement) {
        if matches!(walk::role(&statement), Role::Foreign) {
            self.refuse(format_args!("the IR has no `{statement:?}`"));
        } else if !self.body.jumped {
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
        self.body.types[id.index()]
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
        let key = Timeless::Literal(literal.scalar(), fold::bits(literal));
        let id = self.timeless(key, Expression::Literal(literal), ty);
        self.body.values[id.index()].interval = Interval::of(literal);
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
            None => self.timeless(Timeless::Zero(ty), Expression::ZeroValue(ty), ty),
        }
    }

    pub fn as_literal(&self, id: Id) -> Option<Literal> {
        fold::as_literal(self.expression(id))
    }

    pub fn as_integer(&self, id: Id) -> Option<i128> {
        self.as_literal(id).and_then(fold::integer)
    }

    pub fn is_zero(&self, id: Id) -> bool {
        matches!(self.expression(id), Expression::ZeroValue(_))
            || self.as_literal(id).map(fold::bits) == Some(0)
    }
}
