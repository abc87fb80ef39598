//! Makes a kernel announce each access that has no proof, so that a device can watch for races.
//!
//! An access is announced as a run of *cells*. They are as large as the accesses allow: whole
//! elements, unless one goes to a field. The runtime supplies the function that is told, and the
//! memory in which it remembers who used each cell.

use crate::interface::{Interface, Shape};
use crate::ir::rewrite::{Copier, Rewrite};
use crate::ir::{Global, Id, Marker, Pointer, Role, Root, Shader, Step, TypeId, has_leaf, walk};
use crate::output::Watched;
use laneguard_check::Unproven;
use laneguard_interface::watch::{self, Home};
use naga::{AddressSpace, ArraySize, Barrier, BinaryOperator as Op, Block, Expression};
use naga::{Module, Span, Statement, StorageAccess, TypeInner};

/// An access that is to be announced.
struct Sighting<'a> {
    statement: &'a Statement,
    global: Global,
    address: Id,
    site: u32,
    writes: bool,
}

/// A variable that has such accesses.
struct Variable {
    global: Global,
    /// How many steps of a path tell its cells apart.
    depth: usize,
    /// The kind of barrier that orders it, and the count of those that the thread has passed.
    epoch: (Barrier, Pointer),
    watched: Watched,
}

struct Announcer<'a> {
    copier: Copier<'a>,
    interface: &'a Interface,
    sightings: Vec<Sighting<'a>>,
    variables: Vec<Variable>,
}

/// The kernel with announcements, unless it has nothing to announce. `locate` numbers its lines.
pub fn announce(
    shader: &Shader,
    interface: &Interface,
    unproven: &Unproven,
    locate: &mut dyn FnMut(Span) -> u32,
) -> Option<(Shader, Vec<Watched>)> {
    let mut sightings = Vec::new();
    each_statement(&shader.function().body, &mut |statement, span| {
        let (function, module) = (shader.function(), &shader.module);
        let Some(address) = walk::accessed(function, statement) else { return };
        let Some(Root::Global(global)) = walk::root(function, address) else { return };
        let is_atomic = |leaf: &TypeInner| matches!(leaf, TypeInner::Atomic(_));
        if unproven.contains(global, span)
            && can_race(shader, interface, global)
            && !has_leaf(module, shader.types[address.index()], &is_atomic)
        {
            let writes = matches!(walk::role(statement), Role::Write(_));
            sightings.push(Sighting { statement, global, address, site: locate(span), writes });
        }
    });
    let mut globals = Vec::from_iter(sightings.iter().filter(|it| it.writes).map(|it| it.global));
    globals.sort_unstable();
    globals.dedup();
    let copier = (!globals.is_empty()).then(|| Copier::new(shader))?;
    let mut announcer = Announcer { copier, interface, sightings, variables: Vec::new() };
    globals.into_iter().for_each(|global| announcer.declare(global));
    announcer.copy_body();
    let watched = announcer.variables.iter().map(|it| it.watched.clone()).collect();
    Some((announcer.finish(), watched))
}

fn each_statement<'a>(block: &'a Block, visit: &mut dyn FnMut(&'a Statement, Span)) {
    for (statement, &span) in block.span_iter() {
        visit(statement, span);
        walk::blocks(statement)
            .into_iter()
            .flatten()
            .for_each(|inner| each_statement(inner, visit));
    }
}

/// Whether a variable is written by several threads, and is not the library's own.
fn can_race(shader: &Shader, interface: &Interface, global: Global) -> bool {
    let is_list =
        interface.buffers().any(|(_, it)| it.global == global && it.shape == Shape::Append);
    match shader.module.global_variables[global].space {
        AddressSpace::Storage { access } => access.contains(StorageAccess::STORE) && !is_list,
        AddressSpace::WorkGroup => !shader.notes.scratch.contains(&global),
        space => space == AddressSpace::Handle,
    }
}

/// The cells in a value, when paths into it count up to some depth.
fn cells(module: &Module, ty: TypeId, depth: usize) -> u32 {
    match &module.types[ty].inner {
        _ if depth == 0 => 1,
        TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
            cells(module, *base, depth - 1).saturating_mul(length.get())
        }
        TypeInner::Struct { members, .. } => {
            members.iter().map(|member| cells(module, member.ty, depth - 1)).sum()
        }
        _ => 1,
    }
}

impl<'a> Announcer<'a> {
    fn declare(&mut self, global: Global) {
        let (old, builder) = (self.copier.old, &mut self.copier.builder);
        let (variable, own) =
            (&old.module.global_variables[global], |it: &&Sighting| it.global == global);
        let sightings = self.sightings.iter().filter(own);
        let paths = sightings.clone().filter_map(|it| walk::pointer(old.function(), it.address));
        let depth = paths.map(|pointer| pointer.path.len()).max().unwrap_or(0).max(1);
        let (indices, cells) = match old.module.types[variable.ty].inner {
            TypeInner::Array { base, .. } => {
                (cells(&old.module, variable.ty, 1), cells(&old.module, base, depth - 1))
            }
            _ => (1, cells(&old.module, variable.ty, depth)),
        };
        let orders = match variable.space {
            AddressSpace::WorkGroup => Barrier::WORK_GROUP,
            AddressSpace::Handle => Barrier::TEXTURE,
            _ => Barrier::STORAGE,
        };
        let is_barrier = |it: &Statement| matches!(it, Statement::ControlBarrier(flags) if flags.contains(orders));
        let mut sites = Vec::from_iter(sightings.clone().map(|sighting| sighting.site));
        sites.sort_unstable();
        sites.dedup();
        let watched = Watched {
            name: variable.name.clone().unwrap_or_default(),
            home: variable.binding.map_or(Home::Shared { indices }, |at| Home::Binding(at.binding)),
            cells,
            is_read: sightings.clone().any(|sighting| !sighting.writes),
            has_barriers: walk::any(&old.function().body, is_barrier),
            sites,
        };
        let zero = builder.u32(0);
        let epoch = (orders, Pointer::local(builder.variable("epoch", zero)));
        self.variables.push(Variable { global, depth, epoch, watched });
    }

    /// The first cell of an access, and how many it has.
    fn run_of(&mut self, sighting: usize, depth: usize) -> Option<(Id, u32)> {
        let Sighting { statement, global, address, .. } = self.sightings[sighting];
        let old = self.copier.old;
        let texel = match (statement, walk::role(statement)) {
            (Statement::ImageStore { coordinate, array_index, .. }, _) => {
                Some((*coordinate, *array_index))
            }
            (_, Role::Evaluate(id)) => match old.function().expressions[id] {
                Expression::ImageLoad { coordinate, array_index, .. } => {
                    Some((coordinate, array_index))
                }
                _ => None,
            },
            _ => None,
        };
        if let Some(position) = texel {
            return Some((self.texel(global, position)?, 1));
        }
        let (pointer, builder) = (self.pointer(address), self.builder());
        let (mut ty, mut first) = (old.module.global_variables[global].ty, builder.u32(0));
        for (&step, below) in pointer.path.iter().zip((0..depth).rev()) {
            let skipped = match (&old.module.types[ty].inner, step) {
                (&TypeInner::Array { base, .. }, _) => {
                    ty = base;
                    let index = builder.index_of(step);
                    builder.binary_with(Op::Multiply, index, cells(&old.module, ty, below).into())
                }
                (TypeInner::Struct { members, .. }, Step::Member(member)) => {
                    let (before, rest) = members.split_at_checked(member as usize)?;
                    ty = rest.first()?.ty;
                    builder.u32(before.iter().map(|it| cells(&old.module, it.ty, below)).sum())
                }
                _ => break,
            };
            first = builder.binary(Op::Add, first, skipped);
        }
        Some((first, cells(&old.module, ty, depth - pointer.path.len())))
    }

    /// A texel's place in the order that the host reads them in.
    fn texel(&mut self, texture: Global, (coordinate, layer): (Id, Option<Id>)) -> Option<Id> {
        let (old, sides) = (self.copier.old, self.interface.texture_sides(texture)?);
        let axes = crate::ir::part_count(&old.module, old.types[coordinate.index()])?;
        let (coordinate, layer) = (self.value(coordinate), layer.map(|layer| self.value(layer)));
        let builder = self.builder();
        let arguments = Pointer::global(builder.notes.arguments?);
        let mut indices =
            Vec::from_iter((0..axes).map(|axis| builder.member(coordinate, axis)).chain(layer));
        let mut cell = indices.pop()?;
        for (axis, index) in indices.into_iter().enumerate().rev() {
            let side = builder.load(&arguments.then(Step::Member(sides + axis as u32)));
            let before = builder.binary(Op::Multiply, cell, side);
            cell = builder.binary(Op::Add, before, index);
        }
        Some(cell)
    }

    /// Announces the access that some statement makes, if it is one of those to watch.
    fn announce(&mut self, is_made_by: impl Fn(&Statement) -> bool) -> Option<()> {
        let sighting = self.sightings.iter().position(|it| is_made_by(it.statement))?;
        let Sighting { global, site, writes, .. } = self.sightings[sighting];
        let number = self.variables.iter().position(|it| it.global == global)?;
        let (first, count) = self.run_of(sighting, self.variables[number].depth)?;
        let (Variable { epoch, watched, .. }, builder) =
            (&self.variables[number], &mut self.copier.builder);
        let tag = watch::tag(watched.sites.binary_search(&site).ok()?, writes);
        let [number, tag, count] = [number as u32, tag, count].map(|word| builder.u32(word));
        let epoch = builder.load(&epoch.1);
        builder.mark(Marker::Watch, vec![number, tag, first, count, epoch]);
        Some(())
    }
}

impl<'a> Rewrite<'a> for Announcer<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn expression(&mut self, old: Id) -> Id {
        self.announce(|statement| matches!(walk::role(statement), Role::Evaluate(id) if id == old));
        self.copy_expression(old)
    }

    fn statement(&mut self, statement: &'a Statement) {
        self.announce(|other| std::ptr::eq(other, statement));
        let builder = &mut self.copier.builder;
        match (statement, walk::role(statement)) {
            (&Statement::ControlBarrier(flags), _) => {
                for (_, count) in
                    self.variables.iter().map(|it| &it.epoch).filter(|it| flags.contains(it.0))
                {
                    let passed = builder.load(count);
                    let passed = builder.binary_with(Op::Add, passed, 1);
                    builder.store(count, passed);
                }
                self.copy_statement(statement);
            }
            (_, Role::Loop(body))
                if walk::any(body, |it| matches!(it, Statement::ControlBarrier(_))) =>
            {
                let counts =
                    Vec::from_iter(self.variables.iter().filter_map(|it| it.epoch.1.as_local()));
                self.copy_loop(body, counts);
            }
            _ => self.copy_statement(statement),
        }
    }
}
