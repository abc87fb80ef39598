//! Finds the barriers that must order buffers or textures as well as shared memory.

use super::plan::StatementId;
use crate::ir::{Global, Marker, Role, Root, Shader, Step, walk};
use naga::{AddressSpace, Barrier, FastHashMap, Statement, TypeInner};

/// A variable, or one member of it: an append buffer's count and items never overlap.
type Region = (Global, u32);

/// The positions of the first and the last of some accesses.
#[derive(Clone, Copy)]
struct Stretch {
    first: usize,
    last: usize,
}

struct BarrierSite {
    statement: StatementId,
    position: usize,
    promised: Barrier,
    /// A uniform load follows, which orders shared memory by itself.
    is_covered: bool,
}

/// Numbers the statements in the order of the text. All those in a loop share the loop's position,
/// as by the back edge each is both before and after the others.
struct Timeline<'a> {
    shader: &'a Shader,
    position: usize,
    touched: FastHashMap<Region, Stretch>,
    written: FastHashMap<Region, Stretch>,
    barriers: Vec<BarrierSite>,
}

/// What each barrier must order. One that is left out is not needed at all.
///
/// It must order a region that is written on one side of it, and read or written on the other.
pub fn needed(shader: &Shader) -> FastHashMap<StatementId, Barrier> {
    let (touched, written, barriers) = Default::default();
    let mut timeline = Timeline { shader, position: 0, touched, written, barriers };
    timeline.block(&shader.function().body, false);
    let fences = |site: &BarrierSite| {
        let mut flags = Barrier::WORK_GROUP;
        let across = |before: Stretch, after: Stretch| {
            before.first <= site.position && site.position <= after.last
        };
        for (region, &written) in &timeline.written {
            let touched = timeline.touched[region];
            if across(written, touched) || across(touched, written) {
                flags |= match shader.module.global_variables[region.0].space {
                    AddressSpace::Storage { .. } => Barrier::STORAGE,
                    AddressSpace::Handle => Barrier::TEXTURE,
                    _ => Barrier::WORK_GROUP,
                };
            }
        }
        flags &= site.promised;
        // What watches the accesses, also those to shared memory, remembers them in a buffer.
        if shader.notes.markers.values().any(|&marker| marker == Marker::Watch) {
            flags |= Barrier::STORAGE;
        }
        (!site.is_covered || flags != Barrier::WORK_GROUP).then_some((site.statement, flags))
    };
    timeline.barriers.iter().filter_map(fences).collect()
}

/// [`needed`], by statement.
pub fn kept(shader: &Shader) -> impl Fn(&Statement) -> Option<Barrier> {
    let fences = needed(shader);
    move |barrier| fences.get(&StatementId::of(barrier)).copied()
}

impl Timeline<'_> {
    fn block(&mut self, block: &[Statement], is_in_loop: bool) {
        for (index, statement) in block.iter().enumerate() {
            self.position += usize::from(!is_in_loop);
            let position = self.position;
            if let Some(region) = self.region(statement) {
                let here = Stretch { first: position, last: position };
                self.touched.entry(region).or_insert(here).last = position;
                if matches!(walk::role(statement), Role::Write(_)) {
                    self.written.entry(region).or_insert(here).last = position;
                }
            } else if let Statement::ControlBarrier(promised) = *statement {
                let statement = StatementId::of(statement);
                let is_covered =
                    matches!(block.get(index + 1), Some(Statement::WorkGroupUniformLoad { .. }));
                self.barriers.push(BarrierSite { statement, position, promised, is_covered });
            }
            let is_in_loop = is_in_loop || matches!(statement, Statement::Loop { .. });
            walk::blocks(statement).into_iter().flatten().for_each(|b| self.block(b, is_in_loop));
        }
    }

    /// The region that a statement reads or writes.
    fn region(&self, statement: &Statement) -> Option<Region> {
        let (module, function) = (&self.shader.module, self.shader.function());
        let pointer = walk::pointer(function, walk::accessed(function, statement)?)?;
        let Root::Global(global) = pointer.root else { return None };
        match (&module.types[module.global_variables[global].ty].inner, pointer.path.first()) {
            (TypeInner::Struct { .. }, Some(&Step::Member(member))) => Some((global, member)),
            _ => Some((global, 0)),
        }
    }
}
