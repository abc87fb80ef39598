//! Takes a Rust kernel through the compiler, and watches the checker meanwhile.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use laneguard_check::{Finding, Level, Options, Report};
use laneguard_compiler::output::Compiled;
use laneguard_compiler::{Fences, Input, Observer, Severity, Unit, compile_observed};
use naga::{Block, GlobalVariable, Handle, Module, Statement};

use crate::failure::{Failure, Fault, fail};
use crate::kernel::BUFFERS;

/// What the checker found in one variant.
#[derive(Default)]
pub struct Check {
    pub findings: Vec<Finding>,
    /// The name of each global variable.
    pub globals: BTreeMap<Handle<GlobalVariable>, String>,
    /// What it finds only after the barriers are weakened.
    pub weak_fences: Vec<String>,
}

impl Check {
    pub fn new(module: &Module, report: &Report) -> Self {
        let globals = module.global_variables.iter();
        let globals =
            globals.filter_map(|(handle, global)| Some((handle, global.name.clone()?))).collect();
        Self { findings: report.findings.clone(), globals, weak_fences: Vec::new() }
    }

    /// A variable's place in [`BUFFERS`].
    pub fn buffer(&self, global: Handle<GlobalVariable>) -> Option<usize> {
        BUFFERS.iter().position(|name| *name == self.globals[&global])
    }

    pub fn has_error(&self) -> bool {
        self.findings.iter().any(|finding| finding.level == Level::Deny)
    }
}

/// The checks are in the order of the variants, and stop at the first with an error. Then there is
/// no code.
pub fn compile(
    source: &str,
    tests_fences: bool,
) -> Result<(Vec<Check>, Option<Compiled>), Failure> {
    // Or the thread would keep the text of every kernel that it has ever parsed.
    proc_macro2::extra::invalidate_current_thread_spans();
    let file = syn::parse_str::<syn::File>(source)
        .or_else(|error| fail(Fault::InvalidKernel, error.to_string()))?;
    let input = Input {
        crate_name: "laneguard".into(),
        unit: Unit { id: String::new(), items: file.items, links: Vec::new() },
        is_lone_kernel: true,
        imported: Vec::new(),
        dump: false,
        known: Default::default(),
    };
    let checks = Rc::new(RefCell::new(Vec::new()));
    let seen = checks.clone();
    let observer: Box<Observer> = Box::new(move |module, options, report, fences| {
        let mut check = Check::new(module, report);
        if tests_fences {
            check.weak_fences = weak_fences(module, options, report, fences);
        }
        seen.borrow_mut().push(check);
    });
    let mut output = compile_observed(input, Some(observer));
    let compiled = output.kernels.pop().and_then(|mut kernel| kernel.instances.pop()?.compiled);
    let checks = checks.take();
    if compiled.is_none() && !checks.iter().any(Check::has_error) {
        let errors = output.diagnostics.into_iter().filter(|d| d.severity != Severity::Warning);
        return fail(Fault::InvalidKernel, errors.map(|error| error.message).collect());
    }
    Ok((checks, compiled))
}

fn weak_fences(
    module: &Module,
    options: &Options<'_>,
    report: &Report,
    fences: &Fences<'_>,
) -> Vec<String> {
    let mut weak = module.clone();
    let body = &module.entry_points[0].function.body;
    if !weaken(body, &mut weak.entry_points[0].function.body, fences) {
        return Vec::new();
    }
    let again = laneguard_check::check(&weak, &weak.entry_points[0], options).findings;
    let is_new = |new: &Finding| {
        report.findings.iter().all(|old| (old.lint, old.span) != (new.lint, new.span))
    };
    again.into_iter().filter(is_new).map(|new| format!("[{}] {}", new.lint, new.message)).collect()
}

/// Gives a copy of a block the barriers of the final shader, and says whether any differ.
fn weaken(original: &Block, copy: &mut Block, fences: &Fences<'_>) -> bool {
    let mut differs = false;
    for (old, new) in original.iter().zip(copy.iter_mut()) {
        differs |= match (old, new) {
            (Statement::ControlBarrier(promised), new) => {
                *new =
                    fences(old).map_or(Statement::Block(Block::new()), Statement::ControlBarrier);
                fences(old) != Some(*promised)
            }
            // The compiler nests statements in no other way.
            (Statement::If { accept, reject, .. }, Statement::If { accept: x, reject: y, .. }) => {
                weaken(accept, x, fences) | weaken(reject, y, fences)
            }
            (Statement::Loop { body, .. }, Statement::Loop { body: x, .. }) => {
                weaken(body, x, fences)
            }
            (Statement::Switch { cases, .. }, Statement::Switch { cases: x, .. }) => cases
                .iter()
                .zip(x)
                .fold(false, |any, (old, new)| weaken(&old.body, &mut new.body, fences) | any),
            _ => false,
        };
    }
    differs
}

#[test]
fn a_fence_that_is_too_weak_is_caught() {
    use {crate::kernel::Kernel, crate::print::print, laneguard_check::Dialect};
    let text =
        "b[group * 8 + lane] = 1; if n > 0 { barrier(); sum += b[group * 8 + (lane + 1) % 8]; }";
    let source = print(&Kernel::of(text), Dialect::Wgsl);
    let module = naga::front::wgsl::parse_str(&source.unwrap()).unwrap();
    let mut options = Options::new(Dialect::Wgsl);
    options.single_workgroup = [false, true, true];
    let report = laneguard_check::check(&module, &module.entry_points[0], &options);
    let found = |kept| weak_fences(&module, &options, &report, &|_| Some(kept)).len();
    assert_eq!([naga::Barrier::STORAGE, naga::Barrier::WORK_GROUP].map(found), [0, 1]);
}
