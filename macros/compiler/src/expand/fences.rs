//! Finds the barriers that must order buffers or textures as well as shared memory.

use super::plan::At;
use crate::ir::{Global, Id, Root, Shader, Step, walk};
use naga::{AddressSpace, Barrier, Expression, FastHashMap, Statement, TypeInner};

/// Positions in the program's text, from the first to the last.
#[derive(Clone, Copy)]
struct Extent(usize, usize);

impl Extent {
    const EMPTY: Self = Self(usize::MAX, 0);

    fn join(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }
}

/// A variable, or one member of it: an append buffer's count and items never overlap.
type Region = (Global, u32);

struct Survey<'a> {
    shader: &'a Shader,
    position: usize,
    /// Each access, with whether it writes and where it may happen.
    accesses: Vec<(Region, bool, Extent)>,
    /// Each barrier, with what it promises to order, and whether the uniform load after it could
    /// stand in for it.
    barriers: Vec<(At, usize, Barrier, bool)>,
}

/// What each barrier must order. One that is left out is not needed at all.
pub fn needed(shader: &Shader) -> FastHashMap<At, Barrier> {
    let mut survey = Survey { shader, position: 0, accesses: Vec::new(), barriers: Vec::new() };
    survey.block(&shader.function().body);
    let mut regions: FastHashMap<Region, (Extent, Extent)> = FastHashMap::default();
    for &(region, writes, extent) in &survey.accesses {
        let (touched, written) = regions.entry(region).or_insert((Extent::EMPTY, Extent::EMPTY));
        *touched = touched.join(extent);
        *written = if writes { written.join(extent) } else { *written };
    }
    let fences = |&(barrier, position, promised, spare): &(At, usize, Barrier, bool)| {
        let mut flags = Barrier::WORK_GROUP;
        let across = |before: &Extent, after: &Extent| before.0 < position && position < after.1;
        for (&(global, _), (touched, written)) in &regions {
            if across(written, touched) || across(touched, written) {
                flags |= match shader.module.global_variables[global].space {
                    AddressSpace::Storage { .. } => Barrier::STORAGE,
                    AddressSpace::Handle => Barrier::TEXTURE,
                    _ => Barrier::WORK_GROUP,
                };
            }
        }
        flags &= promised;
        (!spare || flags != Barrier::WORK_GROUP).then_some((barrier, flags))
    };
    survey.barriers.iter().filter_map(fences).collect()
}

/// [`needed`], by statement.
pub fn kept(shader: &Shader) -> impl Fn(&Statement) -> Option<Barrier> {
    let fences = needed(shader);
    move |barrier| fences.get(&At::of(barrier)).copied()
}

impl Survey<'_> {
    fn block(&mut self, block: &[Statement]) {
        for (index, statement) in block.iter().enumerate() {
            self.position += 1;
            let (start, first_access) = (self.position, self.accesses.len());
            match *statement {
                Statement::Emit(ref range) => {
                    for id in range.clone() {
                        if let Expression::Load { pointer: from }
                        | Expression::ImageLoad { image: from, .. } =
                            self.shader.function().expressions[id]
                        {
                            self.access(from, false);
                        }
                    }
                }
                Statement::Store { pointer: to, .. }
                | Statement::Atomic { pointer: to, .. }
                | Statement::ImageStore { image: to, .. } => self.access(to, true),
                Statement::ControlBarrier(promised) => {
                    let spare = matches!(
                        block.get(index + 1),
                        Some(Statement::WorkGroupUniformLoad { .. })
                    );
                    self.barriers.push((At::of(statement), start, promised, spare));
                }
                _ => walk::blocks(statement).into_iter().flatten().for_each(|b| self.block(b)),
            }
            if matches!(statement, Statement::Loop { .. }) {
                // By the back edge, an access is both before and after all else in its loop.
                self.position += 1;
                for access in &mut self.accesses[first_access..] {
                    access.2 = Extent(start, self.position);
                }
            }
        }
    }

    fn access(&mut self, pointer: Id, writes: bool) {
        let module = &self.shader.module;
        if let Some(pointer) = walk::pointer(self.shader.function(), pointer)
            && let Root::Global(global) = pointer.root
        {
            let ty = &module.types[module.global_variables[global].ty].inner;
            let member = match (ty, pointer.path.first()) {
                (TypeInner::Struct { .. }, Some(&Step::Member(member))) => member,
                _ => 0,
            };
            self.accesses.push(((global, member), writes, Extent(self.position, self.position)));
        }
    }
}
