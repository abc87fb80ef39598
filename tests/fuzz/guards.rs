//! Holds the compiler to its promise that a shader is safe without wgpu's checks.

use laneguard_compiler::output;
use laneguard_interface::safeguard::{Input, needless};
use laneguard_interface::{Choice, Numbers, Safeguards};

use crate::compile::Check;
use crate::failure::{Failure, Fault, fail};
use crate::launch::{Launch, Outcome};
use crate::subject::{Subject, Variant};

/// Fails if any thread used an index or a divisor that is undefined on a device.
fn check_defined(variant: &Variant, launch: &Launch, outcome: &Outcome) -> Result<(), Failure> {
    match outcome.report.undefined {
        Some(span) => fail(
            Fault::Unguarded,
            format!("{}\n{launch:?}", &variant.wgsl[span.to_range().unwrap_or_default()]),
        ),
        None => Ok(()),
    }
}

/// Checks a launch of a Rust kernel, and runs it again without the checks and clamps that the runtime
/// would leave out of it.
pub fn check(
    subject: &Subject<'_>,
    variant: &Variant,
    launch: &Launch,
    outcome: &Outcome,
) -> Result<(), Failure> {
    let Some(compiled) = &variant.compiled else { return Ok(()) };
    check_defined(variant, launch, outcome)?;
    let value = |input: &Input| {
        let value = match *input {
            Input::Argument(word) => launch.value(subject.block[word as usize]),
            Input::Workgroups(axis) => launch.sizes.grid[axis as usize],
            Input::Words(binding) => launch.held[binding as usize - 1],
        };
        Numbers::between(value.into(), value.into())
    };
    let proof = &compiled.proof;
    let omitted =
        needless(&proof.steps, &proof.goals, &Vec::from_iter(proof.inputs.iter().map(value)));
    let lean = Variant::of(&without(compiled, omitted), Check::default())?;
    let again = launch.run(subject, &lean, launch.explore(), None);
    if outcome.panicked && !again.panicked {
        return fail(Fault::Unguarded, format!("a check that was left out had failed\n{launch:?}"));
    }
    check_defined(&lean, launch, &again)
}

fn without(compiled: &output::Variant, omitted: Safeguards) -> String {
    let mut lines: Vec<&str> = compiled.wgsl.lines().collect();
    for alternative in &compiled.alternatives {
        if matches!(alternative.choice, Choice::Omit(it) if omitted.includes(Safeguards::of(it))) {
            lines[alternative.lines.clone()].fill("");
            lines[alternative.lines.start] = &alternative.wgsl;
        }
    }
    lines.join("\n")
}
