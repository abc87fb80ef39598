//! Every thread adds the total of its whole group. See `lints/repeated_total.md`.

use super::{Fault, Kernel};
use crate::trace::{AccessId, Action, Scope, Update};
use crate::{Finding, Lint};

pub(super) fn check(kernel: &mut Kernel<'_, '_>, id: AccessId) -> Option<Fault> {
    let (access, trace) = (kernel.access(id), kernel.trace());
    matches!(access.action, Action::Update(Update::Add | Update::Sub)).then_some(())?;
    let total = Some(kernel.agreement(access.value)).filter(|value| value.is_total)?;
    let mut choices = kernel.guards(id).into_iter().chain(access.index.iter().copied());
    let are_alike = choices.all(|choice| kernel.agreement(choice).scope <= total.scope);
    (are_alike && trace.terms.lanes() > 1).then_some(())?;
    let context = kernel.context;
    let (group, first) = match total.scope {
        Scope::Subgroup => {
            ("subgroup", context.say("t.lane_index() == 0", "subgroup_invocation_id == 0u"))
        }
        _ => ("workgroup", context.say("t.local_index() == 0", "local_invocation_index == 0u")),
    };
    let message = format!("every thread adds its whole {group}'s total to `{}`", kernel.cell(id));
    let finding =
        Finding::new(Lint::RepeatedTotal, access.span, message, "runs once for each thread")
            .note(format!(
                "all threads of the {group} hold the same total, so it is counted that many times"
            ))
            .help(format!("let one thread add it: `if {first}`"));
    Some(Fault { finding, accesses: vec![id] })
}
