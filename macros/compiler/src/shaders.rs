//! Runs the back end on a checked kernel, and gathers what it writes.

use crate::assumptions;
use crate::expand::{self, Form, Written};
use crate::interface::Interface;
use crate::ir::Shader;
use crate::locations::{Locations, location};
use crate::lower::{Lowered, Request};
use crate::output::{Compiled, Event, Location, Variant, Watched};
use crate::program::Program;
use laneguard_check::Report;
use laneguard_interface::Feature;

/// Expands and prints a kernel. The places that its shaders report from join `sites`.
pub fn write(
    program: &Program,
    request: &Request,
    lowered: &Lowered,
    shader: &Shader,
    form: Form,
    sites: &mut Vec<Location>,
) -> Option<Vec<Written>> {
    let after = |stage, shader: &_| program.inspector.after(stage, shader, lowered.variant(form));
    let mut sites = Locations::new(&lowered.sites, sites);
    let written = expand::shaders(shader, &lowered.interface, &mut sites, form, &after);
    written.map_err(|fault| lowered.report(program, request, fault)).ok()
}

/// The shaders that watch the accesses without a proof, if there are any. A kernel that has no room
/// for that still builds, with no such shaders.
pub fn watched(
    program: &Program,
    request: &Request,
    lowered: &Lowered,
    report: &Report,
    sites: &mut Vec<Location>,
) -> Option<(Vec<Written>, Vec<Watched>)> {
    (report.unproven.count() > 0).then_some(())?;
    let mut lines = Locations::new(&lowered.sites, sites);
    let locate = &mut |span| lines.locate(span);
    let (shader, variables) =
        expand::announce(&lowered.shader, &lowered.interface, &report.unproven, locate)?;
    let listings = program.inspector.listings.take();
    let shaders =
        program.attempt(|| write(program, request, lowered, &shader, Form::Executable, sites));
    program.inspector.listings.replace(listings);
    Some((shaders.flatten().unwrap_or_default(), variables))
}

impl Lowered {
    pub fn flatten(&mut self) {
        if let Some(flat) = expand::flatten(&self.shader, &self.interface) {
            self.shader = flat;
        }
    }
}

impl Compiled {
    /// A kernel with no shaders yet. Site 0 is its name, which stands for lines that have no other.
    pub(crate) fn new(request: &Request, interface: &Interface) -> Self {
        Self {
            workgroup_size: request.workgroup_size,
            max_workgroups: request.max_workgroups,
            subgroup_size: request.subgroup_size,
            interface: interface.clone(),
            sites: vec![location(request.name, Event::None)],
            ..Self::default()
        }
    }

    /// Adds executable shaders, which the runtime tries after those added before.
    pub(crate) fn add_variants(
        &mut self,
        shaders: Vec<Written>,
        lowered: &Lowered,
        report: &Report,
        is_blind: bool,
        watched: &[Watched],
    ) {
        let mut sites = Locations::new(&lowered.sites, &mut self.sites);
        for Written { mut text, uses_status, proof, variables } in shaders {
            text.needs.extend(lowered.has_subgroups.then_some(Feature::Subgroups));
            self.variants.push(Variant {
                needs: text.needs,
                lane_order: assumptions::lane_order(lowered, report, text.counts_subgroups),
                wgsl: text.wgsl,
                alternatives: text.alternatives,
                line_sites: text.line_spans.into_iter().map(|span| sites.locate(span)).collect(),
                shared_size: text.shared_size,
                uses_status,
                tables: text.tables,
                proof,
                is_blind,
                watched: watched.to_vec(),
            });
            self.variables.extend(variables);
        }
    }
}
