//! What a kernel's attribute and signature say, and the typed body of each of its instances.

use crate::diagnostic::Extent;
use crate::infer::{Body, Callee, Env, Solver, parameters};
use crate::inputs::Input;
use crate::lower::Request;
use crate::options::Options;
use crate::program::Program;
use crate::source::{Builtin, Function, name_of};
use crate::ty::Ty;
use std::rc::Rc;

/// A function marked `#[kernel(..)]`.
pub struct Declaration {
    function: Rc<Function>,
    options: Options,
    /// The generic arguments of each instance. A kernel that is not generic has one, with none.
    pub instances: Vec<Vec<syn::GenericArgument>>,
    has_errors: bool,
}

impl Declaration {
    pub fn read(program: &Program, function: &Rc<Function>, attribute: &syn::Attribute) -> Self {
        let failures = program.failures();
        let options = Options::parse(program, attribute);
        let instances = options.combinations(program, &function.generics);
        let has_errors = program.failures() > failures;
        Self { function: function.clone(), options, instances, has_errors }
    }

    /// How many axes the grid has.
    pub fn rank(&self) -> usize {
        self.options.workgroup_size.len().max(1)
    }

    /// Finds the types of one instance. It goes on after most errors, so that lowering can report more.
    pub fn infer(
        &self,
        program: &Program,
        written: &[syn::GenericArgument],
    ) -> Option<Request<'_>> {
        let (function, failures) = (&self.function, program.failures());
        let name = function.name.span().into();
        let arguments = generic_arguments(program, function, written);
        let env = Env::new(program.body_scope(function)).with(&function.generics, &arguments);
        let workgroup_size = self.options.evaluate_size(program, &env).unwrap_or([1; 3]);
        let max_workgroups = self.options.evaluate_workgroups(program, &env);
        let subgroup_size = self.options.evaluate_subgroup_size(program, &env);
        let callee = Callee { function: function.clone(), owner: None, arguments };
        let body = program.infer(&callee, &[], name)?;
        let inputs = function.inputs.iter().zip(&body.parameters).enumerate();
        let inputs = inputs.map(|(position, (input, (_, ty)))| {
            let name = match &*input.pat {
                syn::Pat::Ident(binding) => name_of(&binding.ident),
                _ => format!("argument{position}"),
            };
            let written = ((&*input.ty, &input.attrs[..]), &env);
            Input::read(program, name, body.resolve(ty), Extent::of(&input.ty), Some(written))
        });
        let inputs = Vec::from_iter(inputs).into_iter().skip(1).collect();
        has_kernel_signature(program, function, &body).then(|| Request {
            name,
            ident: function.name.clone(),
            body,
            thread: &function.inputs[0],
            inputs,
            workgroup_size,
            max_workgroups,
            subgroup_size,
            rank: self.rank(),
            has_errors: self.has_errors || program.failures() > failures,
        })
    }
}

fn generic_arguments(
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
