//! Fits a variant's WGSL to a device and to a kind of launch. [`crate::kernel`] lists the names that
//! this relies on.

use laneguard_interface::status::{LOOPS_CUT, RECORD_WORDS};

use crate::kernel::ARGUMENTS_DECLARATION;

const START: &str = "arguments.laneguard_start_";

pub(super) fn with_immediates(wgsl: &str) -> String {
    wgsl.replacen(ARGUMENTS_DECLARATION, "var<immediate>", 1)
}

/// For views that all begin where their bindings do, which saves an addition in every access.
pub(super) fn without_starts(wgsl: &str) -> String {
    let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut pieces = wgsl.split(START);
    let first = pieces.next().into_iter();
    // A call, since WGSL refuses a constant expression that overflows.
    let rest = pieces.flat_map(|piece| ["laneguard_zero()", piece.trim_start_matches(in_name)]);
    first.chain(rest).chain(["fn laneguard_zero() -> u32 { return 0u; }\n"]).collect()
}

/// Whether the driver is Mesa's for the CPU. Once a thread has run 65,535 iterations, of all its
/// loops together, that leaves every loop after one pass and says nothing.
pub(super) fn cuts_loops(adapter: &wgpu::AdapterInfo) -> bool {
    adapter.name.starts_with("llvmpipe")
}

/// Ends the shader with a loop of two passes, which reports if it gets only one. `status` is the
/// binding to declare, for a shader that has no status buffer. `None` if the shader has no loop.
pub(super) fn with_loop_probe(wgsl: &str, status: Option<u32>) -> Option<String> {
    let (before, entry) = wgsl.split_once("@compute @workgroup_size(")?;
    let (size, entry) = entry.split_once(")\nfn main(")?;
    let (parameters, body) = entry.split_once(") {\n").filter(|_| entry.contains("loop {"))?;
    // Each is `@builtin(KIND) NAME: TYPE`.
    let inputs = parameters.split(',').filter_map(|parameter| parameter.trim().split_once(") "));
    let (mut declared, mut passed, mut others) = (String::new(), String::new(), String::new());
    for (attribute, typed) in inputs {
        declared += &format!("{typed}, ");
        if attribute.ends_with("local_invocation_id") {
            passed += "laneguard_id, ";
        } else {
            passed += &format!("{}, ", typed.split_once(':')?.0);
            others += &format!("{attribute}) {typed}, ");
        }
    }
    let status = status.map_or(String::new(), |binding| {
        let variable = "var<storage, read_write> laneguard_status: array<atomic<u32>>";
        format!("@group(0) @binding({binding}) {variable};")
    });
    let claim = RECORD_WORDS - 1;
    Some(format!(
        "{before}{status}
        fn laneguard_kernel({declared}) {{\n{body}
        @compute @workgroup_size({size})
        fn main({others}@builtin(local_invocation_id) laneguard_id: vec3<u32>) {{
            let record = arguments.laneguard_record;
            let opaque_zero = record >> 31u;
            // The driver runs spare lanes too, on zeros, and their loops count.
            if all(laneguard_id < vec3<u32>({size}) + opaque_zero) {{
                laneguard_kernel({passed});
            }}
            var passes_left = opaque_zero + 2u;
            loop {{
                passes_left -= 1u;
                if passes_left == 0u {{ break; }}
            }}
            if passes_left != 0u {{
                atomicStore(&laneguard_status[record + {claim}u], 1u);
                atomicStore(&laneguard_status[record], {LOOPS_CUT}u);
            }}
        }}"
    ))
}
