//! Takes one kernel through the pipeline.

use crate::diagnostic::Extent;
use crate::expand::{self, Form, Written};
use crate::infer::{Body, Callee, Env, Solver, parameters};
use crate::locations::{Locations, location};
use crate::lower::{Lowered, Request, is_mutable, lower_kernel};
use crate::options::Options;
use crate::output::{Compiled, HostArgument, Instance, Kernel, Precondition, Variant};
use crate::program::Program;
use crate::site::Event;
use crate::source::{Builtin, Function};
use crate::ty::{Head, Scalar, Ty};
use crate::{assumptions, lints, premises, wgsl};
use std::rc::Rc;

pub fn compile(
    program: &Program,
    function: &Rc<Function>,
    attribute: &syn::Attribute,
    dump: bool,
) -> Kernel {
    let failures = program.failures();
    let options = Options::parse(program, attribute);
    let combinations = options.combinations(program, &function.generics);
    let is_well_declared = program.failures() == failures;
    let mut kernel = Kernel {
        rank: options.workgroup_size.len().max(1),
        arguments: Vec::new(),
        instances: Vec::new(),
    };
    for generic_arguments in combinations {
        let failures = program.failures();
        let callee = Callee {
            function: function.clone(),
            owner: None,
            arguments: lower_arguments(program, function, &generic_arguments),
        };
        let env =
            Env::new(program.body_scope(function)).with(&function.generics, &callee.arguments);
        let (workgroup_size, max_workgroups) =
            (options.evaluate_size(program, &env), options.evaluate_workgroups(program, &env));
        let body = program
            .infer(&callee, &[], function.name.span().into())
            .filter(|body| has_kernel_signature(program, function, body));
        let compiled = body.and_then(|body| {
            let types = body.parameters.iter().map(|(_, ty)| body.resolve(ty));
            kernel.arguments = function
                .inputs
                .iter()
                .zip(types)
                .skip(1)
                .map(|(input, ty)| host_argument(program, input, &ty))
                .collect();
            let request = Request {
                body,
                inputs: &function.inputs,
                workgroup_size: workgroup_size.unwrap_or([1; 3]),
                rank: kernel.rank,
                has_subgroups: false,
            };
            let lowered = lower_kernel(program, &request)
                .filter(|_| is_well_declared && program.failures() == failures)?;
            let job = Job { program, name: function.name.span().into(), max_workgroups, dump };
            job.finish(lowered, request)
        });
        kernel.instances.push(Instance { generic_arguments, compiled });
    }
    kernel
}

fn lower_arguments(
    program: &Program,
    function: &Function,
    written: &[syn::GenericArgument],
) -> Vec<Ty> {
    let (mut solver, env) = (Solver::new(program), Env::new(function.scope));
    let lowered: Vec<Ty> = (parameters(&function.generics).zip(written))
        .map(|((_, parameter), argument)| match (parameter, argument) {
            (syn::GenericParam::Const(constant), _) => {
                let ty = solver.lower_type(&constant.ty, &env);
                solver.const_argument(argument, ty, &env)
            }
            (_, syn::GenericArgument::Type(ty)) => solver.lower_type(ty, &env),
            _ => {
                program.error(Extent::of(argument), "expected a type");
                Ty::error()
            }
        })
        .collect();
    solver.finish();
    lowered.iter().map(|ty| solver.table.resolve(ty)).collect()
}

fn has_kernel_signature(program: &Program, function: &Function, body: &Body) -> bool {
    let first = body.parameters.first().and_then(|(_, ty)| program.builtin(&body.resolve(ty)));
    if first != Some(Builtin::Thread) {
        let at = function.inputs.first().map_or(function.name.span().into(), Extent::of);
        program.error(at, "a kernel's first parameter must be `t: Thread`, and the kernel must be a free function");
        return false;
    }
    if let Some(output) = function
        .output
        .as_ref()
        .filter(|output| !matches!(output, syn::Type::Tuple(unit) if unit.elems.is_empty()))
    {
        program.error(Extent::of(output), "a kernel cannot return a value, as it runs once for each thread; write the result to a `&mut` buffer parameter");
    }
    true
}

fn host_argument(program: &Program, input: &syn::PatType, ty: &Ty) -> HostArgument {
    let (Some(mutable), referent) = (is_mutable(&input.ty), ty.argument(0)) else {
        return match ty.scalar() {
            Some(Scalar::Usize) => HostArgument::Size,
            Some(Scalar::Bool) => HostArgument::Flag,
            _ => HostArgument::Value,
        };
    };
    match program.builtin(&referent) {
        Some(Builtin::Append) => HostArgument::Append,
        Some(Builtin::Texture) => HostArgument::Texture { writes: mutable },
        _ => {
            let element =
                if referent.head() == Head::Slice { referent.argument(0) } else { referent };
            HostArgument::Buffer {
                writes: mutable || program.has_atomics(&element),
                plain: without_atomics(program, &element),
            }
        }
    }
}

fn without_atomics(program: &Program, ty: &Ty) -> Option<String> {
    match ty.head() {
        Head::Array => {
            Some(format!("[{}; {}]", without_atomics(program, &ty.argument(0))?, ty.length()))
        }
        Head::Adt(_) => program.scalar_in(ty).map(|scalar| scalar.name().into()),
        _ => None,
    }
}

/// What follows lowering.
struct Job<'p> {
    program: &'p Program,
    name: Extent,
    max_workgroups: Option<u32>,
    dump: bool,
}

impl Job<'_> {
    fn finish(&self, plain: Lowered, request: Request) -> Option<Compiled> {
        let failures = self.program.failures();
        let with_subgroups = match plain.asked_for_subgroups {
            true => Some(lower_kernel(
                self.program,
                &Request { has_subgroups: true, body: request.body.clone(), ..request },
            )?),
            false => None,
        };
        let mut compiled = Compiled {
            workgroup_size: request.workgroup_size,
            max_workgroups: self.max_workgroups,
            interface: plain.interface.clone(),
            portable: String::new(),
            variants: Vec::new(),
            preconditions: Vec::new(),
            facts: Default::default(),
            sites: vec![location(self.name, Event::None)],
            variables: Vec::new(),
            checked: self.dump.then(|| wgsl::dump(&plain.shader)),
        };
        let all = with_subgroups.map(|lowered| (lowered, true)).into_iter().chain([(plain, false)]);
        for (mut lowered, has_subgroups) in all {
            let report =
                lints::check(self.program, &lowered, self.max_workgroups == Some(1), self.name);
            self.enforce(&report, &mut lowered, &mut compiled);
            if self.program.failures() > failures {
                return Some(compiled).filter(|_| self.dump);
            }
            let needs_lane_order = assumptions::needs_lane_order(&lowered, &report);
            let mut sites = Locations::new(&lowered.sites, &mut compiled.sites);
            for written in self.write(&lowered, &mut sites, Form::Executable)? {
                let Written { wgsl, mut needs, line_spans, shared_size, uses_status, variables } =
                    written;
                if has_subgroups && !needs.contains(&expand::Feature::Subgroups) {
                    needs.push(expand::Feature::Subgroups);
                }
                let line_sites = line_spans.into_iter().map(|span| sites.locate(span)).collect();
                compiled.variants.push(Variant {
                    needs,
                    needs_lane_order,
                    wgsl,
                    line_sites,
                    shared_size,
                    uses_status,
                });
                compiled.variables.extend(variables);
            }
            if !has_subgroups {
                let mut unused = Vec::new();
                let mut sites = Locations::new(&lowered.sites, &mut unused);
                compiled.portable = self.write(&lowered, &mut sites, Form::Portable)?.pop()?.wgsl;
            }
        }
        compiled.variables.sort();
        compiled.variables.dedup();
        Some(compiled)
    }

    /// Has the launch check what the proofs rest on, or else the kernel itself.
    fn enforce(
        &self,
        report: &laneguard_check::Report,
        lowered: &mut Lowered,
        compiled: &mut Compiled,
    ) {
        compiled.facts.extend(assumptions::facts(lowered, report));
        let (mut sites, mut left) =
            (Locations::new(&lowered.sites, &mut compiled.sites), Vec::new());
        for precondition in &report.preconditions {
            match assumptions::sums(lowered, precondition) {
                Some(sums) if compiled.preconditions.iter().any(|known| known.sums == sums) => {}
                Some(sums) => compiled.preconditions.push(Precondition {
                    sums,
                    site: sites.locate(precondition.span),
                    description: precondition.description.clone(),
                }),
                None => left.push(precondition),
            }
        }
        if let Err(precondition) = premises::check(lowered, &left) {
            self.program.error(
                self.name,
                format!("Laneguard cannot check that {}", precondition.description),
            );
        }
    }

    fn write(&self, lowered: &Lowered, sites: &mut Locations, form: Form) -> Option<Vec<Written>> {
        let explain = |error: expand::BackEndError| {
            let at = lowered
                .sites
                .get(error.span)
                .map_or(self.name, |site| site.anchor.unwrap_or(site.extent));
            // Code that is not valid Rust can get this far, and make a shader that is not valid.
            self.program.defer(at, error.message);
        };
        expand::shaders(&lowered.shader, &lowered.interface, sites, form).map_err(explain).ok()
    }
}
