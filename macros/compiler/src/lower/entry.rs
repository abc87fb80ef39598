//! Lowering a whole kernel.

use super::Lowerer;
use super::outlining::Outlining;
use super::value::{Place, Value};
use crate::diagnostic::Extent;
use crate::infer::Body;
use crate::infer::tree::Kind;
use crate::inputs::Input;
use crate::interface::Interface;
use crate::ir::{Notes, Shader, rewrite, walk};
use crate::limits;
use crate::program::Program;
use crate::site::SiteTable;
use crate::stages::Stage;
use crate::ty::Ty;
use std::rc::Rc;

/// One instance of a kernel, with its types found.
pub struct Request<'a> {
    /// Where a message goes that has no better place.
    pub name: Extent,
    pub ident: syn::Ident,
    pub body: Rc<Body>,
    /// The first parameter, as written.
    pub thread: &'a syn::PatType,
    /// The others.
    pub inputs: Vec<Input>,
    pub workgroup_size: [u32; 3],
    pub max_workgroups: Option<u32>,
    /// The least and the most lanes, if the kernel states them.
    pub subgroup_size: Option<[u32; 2]>,
    pub rank: usize,
    /// Errors have been reported, so lowering only looks for more.
    pub has_errors: bool,
}

impl Request<'_> {
    /// The types of the parameters, the `Thread` first.
    pub fn types(&self) -> Vec<Ty> {
        self.body.parameters.iter().map(|(_, ty)| self.body.resolve(ty)).collect()
    }
}

/// A kernel as the checker sees it, for devices with subgroups or for those without.
pub struct Lowered {
    pub shader: Shader,
    pub interface: Interface,
    pub sites: SiteTable,
    /// What `t.has_subgroups()` gave.
    pub has_subgroups: bool,
    /// The kernel differs by whether the device has subgroups.
    asked_for_subgroups: bool,
    /// Library code takes subgroups for consecutive runs of `local_index`.
    pub relies_on_lane_order: bool,
    /// The steps that it would take to lower without subroutines.
    flat_steps: usize,
}

/// The kernel for any device and, if it differs, for one with subgroups. `None` if it has errors,
/// which have been reported.
pub fn lower_kernel(program: &Program, request: &Request) -> Option<(Lowered, Option<Lowered>)> {
    let lower = |has_subgroups| {
        let (lowered, outlining) = lower(program, request, has_subgroups, Outlining::default())?;
        let Some(outlining) = outlining.second_try() else { return Some(lowered) };
        Some(lower(program, request, has_subgroups, outlining)?.0)
    };
    let plain = lower(false).filter(|_| !request.has_errors)?;
    let with_subgroups = if plain.asked_for_subgroups { Some(lower(true)?) } else { None };
    let simplified = |lowered: Lowered| lowered.simplified(program, request);
    Some((simplified(plain)?, with_subgroups.map_or(Some(None), |it| simplified(it).map(Some))?))
}

/// The same kernel with every call inlined, unless that would be too large.
pub fn lower_flat(program: &Program, request: &Request, outlined: &Lowered) -> Option<Lowered> {
    let flat = || {
        let (lowered, _) = lower(program, request, outlined.has_subgroups, Outlining::off())?;
        lowered.simplified(program, request)
    };
    (outlined.flat_steps < limits::STEPS).then(|| program.attempt(flat))??
}

impl Lowered {
    fn simplified(mut self, program: &Program, request: &Request) -> Option<Self> {
        self.inspect(program, request, Stage::Lowered)?;
        self.shader = rewrite::simplify(self.shader);
        self.inspect(program, request, Stage::Checked).and(Some(self))
    }
}

fn lower(
    program: &Program,
    request: &Request,
    has_subgroups: bool,
    outlining: Outlining,
) -> Option<(Lowered, Outlining)> {
    let (body, failures) = (&request.body, program.failures());
    let mut lowerer = Lowerer::new(
        program,
        body.clone(),
        Notes { workgroup_size: request.workgroup_size, ..Notes::default() },
    );
    (lowerer.rank, lowerer.has_subgroups) = (request.rank, has_subgroups);
    (lowerer.kernel, lowerer.outlining) = (Some(request.ident.clone()), outlining);
    let types = request.types();
    let interface = lowerer.plan(request).filter(|_| !body.broken)?;
    let mut parameters = interface.parameters.iter();
    let arguments =
        request.inputs.iter().map(|input| lowerer.value_of_input(input, &mut parameters));
    let arguments: Vec<Value> = std::iter::once(Value::UNIT).chain(arguments).collect();
    if let Some(sizes) = request.subgroup_size {
        lowerer.at(request.name);
        let sizes = sizes.map(|size| Value::Leaf(lowerer.builder.u32(size)));
        let _ = lowerer.call_library("require_subgroup_size", Vec::new(), sizes.into());
    }
    let mut top = &body.value;
    while let Kind::Linted(_, inner) = &top.kind {
        top = inner;
    }
    if let Kind::Labelled(label, _) = top.kind {
        lowerer.entry_label = Some(label);
    }
    let mut bindings = body.parameters.iter().zip(&types).zip(arguments);
    let bound = bindings.try_for_each(|(((pattern, _), ty), value)| {
        lowerer.bind(pattern, &Place::Value(value), ty)
    });
    // A kernel may well end in a `return` or a panic.
    let _ = bound.and_then(|()| lowerer.value(&body.value));
    if program.failures() > failures {
        return None;
    }
    let shader = lowerer.builder.finish();
    if walk::depth(&shader.function().body) > limits::BLOCK_DEPTH {
        let message = format!(
            "this kernel's branches and loops are nested more than {} deep once its calls are inlined; flatten them, with early returns or `match`",
            limits::BLOCK_DEPTH
        );
        program.error(Extent::of(request.thread), message);
        return None;
    }
    let lowered = Lowered {
        shader,
        interface,
        sites: lowerer.sites,
        has_subgroups,
        asked_for_subgroups: lowerer.asked_for_subgroups,
        relies_on_lane_order: lowerer.relies_on_lane_order,
        flat_steps: lowerer.steps.saturating_add(lowerer.spared_steps),
    };
    Some((lowered, lowerer.outlining))
}
