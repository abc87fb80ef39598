//! The text for the runtime's choices. It lets the runtime fit a shader to a device and a launch
//! without reading any WGSL.

use super::statement::Body;
use super::{Dialect, Input, Writer};
use crate::ir::{Global, Id, Pointer, Root, Step, walk};
use laneguard_interface::Choice;
use laneguard_interface::status::{CLAIM_WORD, LOOPS_CUT};
use naga::BuiltIn;

impl Body<'_, '_> {
    /// A call that gives the start of a view, if that is what a pointer points to.
    pub(super) fn view_start(&mut self, pointer: Id) -> Option<String> {
        let Dialect::Runtime(interface, _) = self.writer.dialect else { return None };
        let Pointer { root, path } = walk::pointer(self.function, pointer)?;
        let &[Step::Member(word)] = &path[..] else { return None };
        let is_start = root == Root::Global(self.writer.shader.notes.arguments?)
            && interface.argument_block().starts.contains(&(word as usize));
        is_start.then(|| {
            // Zero comes from a call too, since WGSL refuses a constant expression that overflows.
            let returning =
                |value| format!("fn laneguard_start_{word}() -> u32 {{ return {value}; }}");
            let definition = returning(self.value(pointer));
            self.writer.stubs.insert(definition, (Choice::NoStarts, returning("0u".into())));
            format!("laneguard_start_{word}()")
        })
    }
}

impl Writer<'_> {
    /// What replaces the entry point's heading for [`Choice::LoopProbe`]: an entry point that calls
    /// the kernel and then probes, and the kernel's heading as a plain function.
    pub(super) fn loop_probe(&self, inputs: &[Input]) -> Option<String> {
        let Dialect::Runtime(interface, _) = self.dialect else { return None };
        if !self.has_loops {
            return None;
        }
        let (variables, names) = (&self.shader.module.global_variables, &self.text.globals);
        let block = self.shader.notes.arguments?;
        let record = interface.argument_block().record as u32;
        let record = names[&block].clone() + &self.part_suffix(variables[block].ty, record);

        let binding = interface.status_binding();
        let is_status = |it: Global| variables[it].binding.is_some_and(|at| at.binding == binding);
        let declared = names.iter().find_map(|(&global, name)| is_status(global).then_some(name));
        let status = declared.map_or("laneguard_probe_status", String::as_str);
        let variable = format!("var<storage, read_write> {status}: array<atomic<u32>>");
        let declaration =
            declared.is_none().then(|| format!("@group(0) @binding({binding}) {variable};"));
        let declaration = declaration.unwrap_or_default();

        let list =
            |spell: fn(&Input) -> String| inputs.iter().map(spell).collect::<Vec<_>>().join(", ");
        let (passed, parameters) = (list(|it| it.name.clone()), list(|it| it.typed.clone()));
        let local_id = inputs.iter().find(|it| it.built_in == Some(BuiltIn::LocalInvocationId));
        let (id, more) = match local_id {
            Some(input) => (input.name.as_str(), ""),
            None => ("laneguard_id", "@builtin(local_invocation_id) laneguard_id: vec3<u32>, "),
        };
        let inputs = list(Input::with_attribute);
        let [x, y, z] = self.shader.notes.workgroup_size;
        // The driver runs spare lanes too, on zeros, and their loops count. So the kernel is called
        // under a condition that they fail, and that the driver cannot fold.
        Some(format!(
            "{declaration}
@compute @workgroup_size({x}, {y}, {z})
fn main({more}{inputs}) {{
    let record = {record};
    let opaque_zero = record >> 31u;
    if all({id} < vec3<u32>({x}, {y}, {z}) + opaque_zero) {{ laneguard_kernel({passed}); }}
    var passes_left = opaque_zero + 2u;
    loop {{
        passes_left -= 1u;
        if passes_left == 0u {{ break; }}
    }}
    if passes_left != 0u {{
        atomicStore(&{status}[record + {CLAIM_WORD}u], 1u);
        atomicStore(&{status}[record], {LOOPS_CUT}u);
    }}
}}
fn laneguard_kernel({parameters}) {{"
        ))
    }
}
