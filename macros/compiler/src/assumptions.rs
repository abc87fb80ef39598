//! What a proof takes for granted, as the runtime checks it before a launch.

use crate::interface::ParameterKind;
use crate::lower::Lowered;
use crate::output::{BufferFact, Fact, Quantity, Sum};
use laneguard_check::{Assumption, Precondition, Report};

/// The facts to check about the contents of buffers.
pub fn facts(lowered: &Lowered, report: &Report) -> Vec<BufferFact> {
    let parameters = lowered.interface.parameters.iter();
    let facts = parameters.filter_map(|parameter| match &parameter.kind {
        ParameterKind::Buffer(buffer)
            if report.assumptions.contains(&Assumption::Rises(buffer.global)) =>
        {
            Some(BufferFact { binding: buffer.binding, fact: Fact::Sorted })
        }
        _ => None,
    });
    facts.collect()
}

/// Whether subgroups must be consecutive runs of `local_index`.
pub fn needs_lane_order(lowered: &Lowered, report: &Report) -> bool {
    lowered.relies_on_lane_order || report.assumptions.contains(&Assumption::LaneOrder)
}

/// A precondition's alternatives, if the host knows all their numbers. Otherwise the kernel must
/// check it.
pub fn sums(lowered: &Lowered, precondition: &Precondition) -> Option<Vec<Sum>> {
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
pub fn quantity(lowered: &Lowered, quantity: laneguard_check::Quantity) -> Option<Quantity> {
    let module = &lowered.shader.module;
    match quantity {
        laneguard_check::Quantity::Workgroups(axis) => Some(Quantity::Workgroups(axis)),
        laneguard_check::Quantity::Length(global) => {
            lowered.interface.parameters.iter().find_map(|parameter| match &parameter.kind {
                ParameterKind::Buffer(buffer) if buffer.global == global => {
                    Some(Quantity::Unsigned(buffer.length_offset))
                }
                _ => None,
            })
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
