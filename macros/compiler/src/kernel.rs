//! The driver: the phases that turn one kernel into its shaders, in order.

use crate::declaration::Declaration;
use crate::expand::Form;
use crate::lower::{self, Request};
use crate::output::{Compiled, Fingerprint, HostArgument, Instance, Kernel};
use crate::program::Program;
use crate::stages::Stage;
use crate::{assumptions, lints, shaders};
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

/// Compiles each instance of a kernel. Errors are reported to `program`.
pub fn compile(
    program: &Program,
    declaration: &Declaration,
    known: &HashSet<Fingerprint>,
) -> Kernel {
    let (mut arguments, mut instances) = (Vec::new(), Vec::new());
    for generic_arguments in declaration.instances.iter().cloned() {
        let request = declaration.infer(program, &generic_arguments);
        if let Some(request) = &request {
            let own = Vec::from_iter(request.inputs.iter().map(|it| it.host_argument(program)));
            // One function launches every instance.
            let differs = |(old, new): (&HostArgument, _)| !old.has_same_parts(new);
            if let Some(position) = arguments.iter().zip(&own).position(differs) {
                let message = "the host must pass this in the same way to every instance of the kernel; make it `Pod`, or write a kernel for each";
                program.error(request.inputs[position].at, message);
            }
            arguments = own;
        }
        let compiled =
            request.and_then(|request| compile_instance(program, &request, instances.len(), known));
        instances.push(Instance { generic_arguments, compiled });
    }
    Kernel {
        rank: declaration.rank(),
        arguments,
        instances,
        listings: program.inspector.listings.take(),
    }
}

/// Stops after the first phase that reports an error.
fn compile_instance(
    program: &Program,
    request: &Request,
    position: usize,
    known: &HashSet<Fingerprint>,
) -> Option<Compiled> {
    let failures = program.failures();
    let (plain, with_subgroups) = lower::lower_kernel(program, request)?;
    let mut compiled = Compiled::new(request, &plain.interface);
    let mut hasher = DefaultHasher::new();
    (request.ident.to_string(), position, request.name.position()).hash(&mut hasher);
    with_subgroups.iter().chain([&plain]).for_each(|it| it.sites.hash_places(&mut hasher));
    compiled.fingerprint = Fingerprint(hasher.finish());
    if known.contains(&compiled.fingerprint) {
        return Some(compiled);
    }
    for mut lowered in with_subgroups.into_iter().chain([plain]) {
        let (mut report, mut flat) = (lints::check(program, request, &lowered), None);
        if lints::would_learn_from_subroutines(&lowered, &report) {
            flat = lower::lower_flat(program, request, &lowered);
            report = flat.as_ref().map_or(report, |flat| lints::check(program, request, flat));
        }
        let checked = flat.as_mut().unwrap_or(&mut lowered);
        lints::report(program, checked, &mut report, request.name);
        let has_new_checks =
            assumptions::enforce(program, request, &report, checked, &mut compiled);
        if program.failures() > failures {
            return None;
        }
        checked.flatten();
        let watched = shaders::watched(program, request, checked, &report, &mut compiled.sites);
        if flat.is_some() && !has_new_checks {
            lowered.flatten();
        }
        let chosen = flat.as_ref().filter(|_| has_new_checks).unwrap_or(&lowered);
        chosen.inspect(program, request, Stage::Premises)?;
        let mut write = |form| {
            shaders::write(program, request, chosen, &chosen.shader, form, &mut compiled.sites)
        };
        let executable = write(Form::Executable)?;
        if !lowered.has_subgroups {
            compiled.portable = write(Form::Portable)?.pop()?.text.wgsl;
        }
        compiled.add_variants(executable, chosen, &report, watched.is_some(), &[]);
        if let Some((shaders, variables)) = watched {
            let checked = flat.as_ref().unwrap_or(&lowered);
            compiled.add_variants(shaders, checked, &report, false, &variables);
        }
    }
    Some(compiled)
}
