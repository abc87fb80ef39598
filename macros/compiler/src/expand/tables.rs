//! Gives each constant array that is indexed at run time one home, outside the function.
//!
//! As a value, a table is built anew by every thread each time it gets there. As a variable it lies
//! in the device's constant memory, which serves one address at a time. So a table that threads read
//! often, and at different places, is first copied to shared memory if there is room.

use super::Form;
use crate::ir::rewrite::{Copier, Rewrite};
use crate::ir::{Builder, Global, Id, Local, Pointer, Role, Root, Shader, Step, TypeId};
use crate::ir::{fold, shared_size_of, size_of, walk};
use crate::limits::WRITTEN_ELEMENTS;
use laneguard_check::Uniformity;
use naga::{
    AddressSpace, Barrier, BinaryOperator as Op, Block, BuiltIn, Expression, FastHashMap,
    FastIndexMap, Span, Statement, TypeInner,
};

/// A shorter table costs little wherever it is.
const SHORTEST: u32 = 9;

/// Tables fill shared memory only up to WebGPU's default limit, so that they stop no launch.
const SHARED_BYTES: u32 = 16 << 10;

/// An array that is too long to write out is kept in rows of this length.
const ROW: u32 = 256;

/// A part of a table that has no parts of its own. A table's type and these tell it from any other,
/// as the builder makes one zero value of all that is zero.
#[derive(PartialEq, Eq, Hash)]
enum Leaf {
    Bits(u64),
    Zero(TypeId),
}

struct Table {
    value: Id,
    /// The values and the locals that hold it.
    holders: Vec<Id>,
    /// How often a thread reads it at a place of its own.
    scattered_reads: u32,
}

struct Tables<'a> {
    copier: Copier<'a>,
    /// By the expression that is a table, or a local that only ever holds one.
    homes: FastHashMap<Id, Global>,
}

/// `None` if the shader has no table.
pub fn hoist(shader: &Shader, form: Form) -> Option<Shader> {
    let body = &shader.function().body;
    let fixed = walk::stored_locals(shader.function(), body);
    let mut finder = Finder { shader, fixed, uniformity: None, tables: FastIndexMap::default() };
    finder.block(body, 1);
    if finder.tables.is_empty() {
        return None;
    }
    let mut pass = Tables { copier: Copier::new(shader), homes: FastHashMap::default() };
    let threads: u32 = shader.notes.workgroup_size.iter().product();
    let mut room = if form == Form::Executable { shared_room(shader) } else { 0 };
    let mut any_shared = false;
    for table in finder.tables.into_values() {
        let builder = &mut pass.copier.builder;
        let (value, held) = initializer(builder, shader, table.value);
        let mut home = builder.add_global("table", AddressSpace::Private, None, held);
        builder.module.global_variables[home].init = Some(value);
        let bytes = shared_size_of(&builder.module, held);
        let length = builder.part_count(held).unwrap_or(0);
        if table.scattered_reads > length.div_ceil(threads) && bytes <= room {
            (home, room, any_shared) = (share(builder, home, length, threads), room - bytes, true);
        }
        pass.homes.extend(table.holders.into_iter().map(|holder| (holder, home)));
    }
    if any_shared {
        pass.builder().push(Statement::ControlBarrier(Barrier::WORK_GROUP));
    }
    pass.copy_body();
    Some(pass.finish())
}

fn shared_room(shader: &Shader) -> u32 {
    let variables = shader.module.global_variables.iter().map(|(_, variable)| variable);
    let shared = variables.filter(|variable| variable.space == AddressSpace::WorkGroup);
    let sizes = shared.map(|variable| shared_size_of(&shader.module, variable.ty));
    sizes.fold(SHARED_BYTES, u32::saturating_sub)
}

/// The type in which a table is kept, with each long array as rows.
fn kept_type(builder: &mut Builder, ty: TypeId) -> TypeId {
    let (TypeInner::Array { base, .. }, Some(length)) =
        (&builder.module.types[ty].inner, builder.part_count(ty))
    else {
        return ty;
    };
    let element = kept_type(builder, *base);
    if length <= WRITTEN_ELEMENTS {
        return builder.array_type(element, Some(length));
    }
    let row = builder.array_type(element, Some(ROW));
    builder.array_type(row, Some(length.div_ceil(ROW)))
}

/// A value as it is kept, and its type. Zeros fill up a last row.
fn initializer(builder: &mut Builder, shader: &Shader, value: Id) -> (Id, TypeId) {
    let kept = kept_type(builder, shader.types[value.index()]);
    let expression = match &shader.function().expressions[value] {
        Expression::Compose { components, .. } => {
            let each = components.iter().map(|&part| initializer(builder, shader, part).0);
            let mut components = Vec::from_iter(each);
            if builder.part_count(kept) < Some(components.len() as u32) {
                let row = builder.part_type(kept, 0);
                components = rows(builder, components, row);
            }
            Expression::Compose { ty: kept, components }
        }
        Expression::ZeroValue(_) => Expression::ZeroValue(kept),
        literal => literal.clone(),
    };
    (builder.module.global_expressions.append(expression, Span::UNDEFINED), kept)
}

fn rows(builder: &mut Builder, mut elements: Vec<Id>, ty: TypeId) -> Vec<Id> {
    let zero = Expression::ZeroValue(builder.part_type(ty, 0));
    let mut add = |it| builder.module.global_expressions.append(it, Span::UNDEFINED);
    elements.resize(elements.len().next_multiple_of(ROW as usize), add(zero));
    let rows = elements.chunks(ROW as usize);
    rows.map(|row| add(Expression::Compose { ty, components: row.into() })).collect()
}

/// Has the workgroup copy a table to shared memory.
fn share(builder: &mut Builder, table: Global, length: u32, threads: u32) -> Global {
    let ty = builder.module.global_variables[table].ty;
    let shared = builder.add_global("shared_table", AddressSpace::WorkGroup, None, ty);
    let first = builder.built_in(BuiltIn::LocalInvocationIndex, None);
    let next = Pointer::local(builder.variable("entry", first));
    builder.repeat(&[&next], |builder| {
        let entry = builder.load(&next);
        let is_past = builder.binary_with(Op::GreaterEqual, entry, length.into());
        builder.jump_if(is_past, Statement::Break);
        let value = builder.load(&Pointer::global(table).then(Step::Element(entry)));
        builder.store(&Pointer::global(shared).then(Step::Element(entry)), value);
        let later = builder.binary_with(Op::Add, entry, threads.into());
        builder.store(&next, later);
    });
    shared
}

/// Finds the tables.
struct Finder<'a> {
    shader: &'a Shader,
    /// The value of each local that is only ever given one.
    fixed: FastIndexMap<Local, Option<Id>>,
    uniformity: Option<Uniformity>,
    tables: FastIndexMap<(TypeId, Vec<Leaf>), Table>,
}

impl Finder<'_> {
    /// `runs` is how often the block runs, where a loop counts as very often.
    fn block(&mut self, block: &Block, runs: u32) {
        for statement in block {
            if let Role::Evaluate(id) = walk::role(statement) {
                self.note(id, runs);
            }
            let runs = if matches!(statement, Statement::Loop { .. }) { u32::MAX } else { runs };
            walk::blocks(statement).into_iter().flatten().for_each(|inner| self.block(inner, runs));
        }
    }

    fn note(&mut self, id: Id, runs: u32) {
        let (shader, expressions) = (self.shader, &self.shader.function().expressions);
        let Expression::Access { index, .. } = expressions[id] else { return };
        let holder = walk::whole(shader.function(), id, &mut |_| {});
        let value = match expressions[holder] {
            Expression::LocalVariable(local) => self.fixed.get(&local).copied().flatten(),
            _ => Some(holder),
        };
        let Some(value) = value else { return };
        let Expression::Compose { ty, .. } = expressions[value] else { return };
        let mut leaves = Vec::new();
        if !matches!(shader.module.types[ty].inner, TypeInner::Array { .. })
            || size_of(&shader.module, ty) < SHORTEST * 4
            || !flatten(shader, value, &mut leaves)
        {
            return;
        }
        let new = Table { value, holders: Vec::new(), scattered_reads: 0 };
        let table = self.tables.entry((ty, leaves)).or_insert(new);
        table.holders.push(holder);
        let analyse = || Uniformity::of(&shader.module, shader.entry_point());
        if !self.uniformity.get_or_insert_with(analyse).value_is_uniform(index) {
            table.scattered_reads = table.scattered_reads.saturating_add(runs);
        }
    }
}

/// Gathers the leaves of a value, if WGSL can write them all as constants.
fn flatten(shader: &Shader, value: Id, leaves: &mut Vec<Leaf>) -> bool {
    leaves.push(match shader.function().expressions[value] {
        Expression::Compose { ref components, .. } => {
            return components.iter().all(|&part| flatten(shader, part, leaves));
        }
        Expression::ZeroValue(ty) => Leaf::Zero(ty),
        Expression::Literal(literal) if crate::wgsl::is_constant(literal) => {
            Leaf::Bits(fold::bits(literal))
        }
        _ => return false,
    });
    true
}

impl<'a> Rewrite<'a> for Tables<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    /// What is left of the table in the function is then unused, and so is dropped.
    fn expression(&mut self, old: Id) -> Id {
        let shader = self.copier.old;
        let part = match shader.function().expressions[old] {
            Expression::Load { pointer } => pointer,
            _ => old,
        };
        let mut path = Vec::new();
        let holder = walk::whole(shader.function(), part, &mut |step| path.push(step));
        let Some(&home) = self.homes.get(&holder).filter(|_| !path.is_empty()) else {
            return self.copy_expression(old);
        };
        let loaded = shader.types[old.index()];
        if kept_type(self.builder(), loaded) != loaded {
            return self.copy_expression(old);
        }
        self.translate(&mut path);
        let (builder, mut ty) = (self.builder(), shader.types[holder.index()]);
        let mut steps = Vec::new();
        for step in path {
            if builder.part_count(ty) > Some(WRITTEN_ELEMENTS) {
                let index = builder.index_of(step);
                let parts =
                    [Op::Divide, Op::Modulo].map(|op| builder.binary_with(op, index, ROW.into()));
                steps.extend(parts.map(Step::Element));
            } else {
                steps.push(step);
            }
            ty = builder.part_type(ty, if let Step::Member(index) = step { index } else { 0 });
        }
        self.builder().load(&Pointer { root: Root::Global(home), path: steps })
    }
}
