//! What a proof takes for granted, as the runtime checks it before a launch.

use crate::locations::Locations;
use crate::lower::{Lowered, Request};
use crate::output::{self, Compiled, Sum};
use crate::premises;
use crate::program::Program;
use laneguard_check::{Assumption, Precondition, Report};
use laneguard_interface::{BufferFact, Claim, LaneOrder, Quantity};

/// Has the launch check what the proofs rest on, or else the kernel itself. Returns whether it has
/// added checks to the kernel.
pub fn enforce(
    program: &Program,
    request: &Request,
    report: &Report,
    lowered: &mut Lowered,
    compiled: &mut Compiled,
) -> bool {
    compiled.facts.extend(facts(lowered, report));
    let mut sites = Locations::new(&lowered.sites, &mut compiled.sites);
    let mut for_kernel = Vec::new();
    for precondition in &report.preconditions {
        match sums(lowered, precondition) {
            Some(sums) if compiled.preconditions.iter().any(|known| known.sums == sums) => {}
            Some(sums) => compiled.preconditions.push(output::Precondition {
                sums,
                site: sites.locate(precondition.span),
                description: precondition.description.clone(),
            }),
            None => for_kernel.push(precondition),
        }
    }
    if let Err(Precondition { description, .. }) = premises::check(lowered, &for_kernel) {
        program.error(request.name, format!("Laneguard cannot check that {description}"));
    }
    !for_kernel.is_empty()
}

/// The facts to check about the contents of buffers.
fn facts(lowered: &Lowered, report: &Report) -> Vec<BufferFact> {
    let mut facts = Vec::new();
    for (_, buffer) in lowered.interface.buffers() {
        let Some((kind, size)) = buffer.element.first_scalar() else { continue };
        for fact in buffer.facts() {
            let narrowed = report.assumptions.contains(&Assumption::Indices(buffer.global));
            let is_used =
                narrowed || report.assumptions.contains(&Assumption::Holds(buffer.global, fact));
            let claim = Claim { fact, size, signed: kind == naga::ScalarKind::Sint, narrowed };
            facts.extend(
                (is_used || !buffer.is_offsets)
                    .then_some(BufferFact { binding: buffer.binding, claim }),
            );
        }
    }
    facts
}

/// How a device must cut a workgroup into subgroups.
pub fn lane_order(lowered: &Lowered, report: &Report, counts_subgroups: bool) -> LaneOrder {
    match lowered.relies_on_lane_order || report.assumptions.contains(&Assumption::LaneOrder) {
        false => LaneOrder::Any,
        true if counts_subgroups => LaneOrder::Counted,
        true => LaneOrder::Consecutive,
    }
}

/// A precondition's alternatives, if the host knows all their numbers. Otherwise the kernel must
/// check it.
fn sums(lowered: &Lowered, precondition: &Precondition) -> Option<Vec<Sum>> {
    let term = |(coefficient, factors): &(i128, Vec<laneguard_check::Quantity>)| {
        let factors = factors.iter().map(|&factor| quantity(lowered, factor));
        Some((*coefficient, factors.collect::<Option<_>>()?))
    };
    let all = std::iter::once(&precondition.terms).chain(&precondition.alternatives);
    all.map(|terms| terms.iter().map(term).collect())
        .collect::<Option<_>>()
        .filter(|_| precondition.after.is_none())
}

/// A quantity of the checker's, as the runtime finds it at launch.
fn quantity(lowered: &Lowered, quantity: laneguard_check::Quantity) -> Option<Quantity> {
    let module = &lowered.shader.module;
    match quantity {
        laneguard_check::Quantity::Workgroups(axis) => Some(Quantity::Workgroups(axis)),
        laneguard_check::Quantity::Length(global) => {
            let (_, buffer) =
                lowered.interface.buffers().find(|(_, buffer)| buffer.global == global)?;
            Some(Quantity::Unsigned(buffer.length_offset))
        }
        laneguard_check::Quantity::Member { global, index } => {
            let naga::TypeInner::Struct { members, .. } =
                &module.types[module.global_variables[global].ty].inner
            else {
                return None;
            };
            let member = members.get(index as usize)?;
            match module.types[member.ty].inner.scalar()? {
                naga::Scalar::I32 => Some(Quantity::Signed(member.offset)),
                _ => Some(Quantity::Unsigned(member.offset)),
            }
        }
        _ => None,
    }
}
