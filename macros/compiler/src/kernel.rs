//! The driver: the phases that turn one kernel into its shaders, in order.

use crate::declaration::Declaration;
use crate::expand::Form;
use crate::lower::{self, Request};
use crate::output::{Compiled, Instance, Kernel};
use crate::program::Program;
use crate::stages::Stage;
use crate::{assumptions, lints, shaders};

/// Compiles each instance of a kernel. Errors are reported to `program`.
pub fn compile(program: &Program, declaration: &Declaration) -> Kernel {
    let (mut arguments, mut instances) = (Vec::new(), Vec::new());
    for generic_arguments in declaration.instances.iter().cloned() {
        let request = declaration.infer(program, &generic_arguments);
        if let Some(request) = &request {
            arguments = lower::host_arguments(program, request);
        }
        let compiled = request.and_then(|request| compile_instance(program, &request));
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
fn compile_instance(program: &Program, request: &Request) -> Option<Compiled> {
    let (failures, is_one_workgroup) = (program.failures(), request.max_workgroups == Some(1));
    let (plain, with_subgroups) = lower::lower_kernel(program, request)?;
    let mut compiled = Compiled::new(request, &plain.interface);
    for mut lowered in with_subgroups.into_iter().chain([plain]) {
        let report = lints::check(program, &lowered, is_one_workgroup, request.name);
        assumptions::enforce(program, request, &report, &mut lowered, &mut compiled);
        if program.failures() > failures {
            return None;
        }
        lowered.inspect(program, request, Stage::Premises)?;
        let mut write =
            |form| shaders::write(program, request, &lowered, form, &mut compiled.sites);
        let executable = write(Form::Executable)?;
        if !lowered.has_subgroups {
            compiled.portable = write(Form::Portable)?.pop()?.text.wgsl;
        }
        compiled.add_variants(executable, &lowered, &report);
    }
    Some(compiled)
}
