//! Runs each pass by itself on the kernels in `tests/passes/PASS`.
//!
//! A file has a kernel, then the IR that the pass is given, then the IR that it must leave.
//! `LANEGUARD_BLESS=1` rewrites the last two.

use super::memory::FloatAtomics;
use super::{Form, Reported, Sites, control, loops, memory, survey, tables, vectors};
use crate::declaration::Declaration;
use crate::ir::{Shader, verify};
use crate::lower::{Lowered, lower_kernel};
use crate::program::Program;
use crate::stages::Stage;
use crate::{lints, premises, wgsl};
use laneguard_check::Report;
use std::path::Path;

const BEFORE: &str = "\n==== before\n";
const AFTER: &str = "\n==== after\n";

/// Numbers places in the order in which they are met.
struct Counter(u32);

impl Sites for Counter {
    fn report(&mut self, _: naga::Span, _: Reported) -> u32 {
        self.0 += 1;
        self.0
    }
}

/// The last function of `source`, as the checker reads it.
struct Subject {
    lowered: Lowered,
    /// The text of its IR before that was simplified.
    unsimplified: String,
    report: Report,
}

impl Subject {
    fn new(source: &str) -> Self {
        let (mut program, function) = Program::of_items(source);
        (program.inspector.verifies, program.inspector.lists) = (true, true);
        let attribute = crate::find_attribute(&function.attributes, "kernel").unwrap();
        let declaration = Declaration::read(&program, &function, attribute);
        let request = declaration.infer(&program, &[]).unwrap();
        let lowered = lower_kernel(&program, &request);
        let (lowered, _) = lowered.unwrap_or_else(|| panic!("{:#?}", program.take_diagnostics()));
        let report = lints::check(&program, &request, &lowered);
        Self { lowered, unsimplified: program.inspector.listings.take().remove(0).text, report }
    }

    fn controlled(&self, form: Form) -> Shader {
        control::expand(&self.lowered.shader, &self.lowered.interface, &mut Counter(0), form).0
    }
}

/// The text of a shader that must be valid at this stage.
fn listing(shader: &Shader, stage: Stage) -> String {
    verify::verify(shader, stage).unwrap();
    wgsl::dump(shader)
}

/// The input and the output of a pass that may find nothing to do.
fn change(
    before: &Shader,
    stage: Stage,
    pass: impl FnOnce(&Shader) -> Option<Shader>,
) -> [String; 2] {
    let after = pass(before).map_or("(unchanged)\n".into(), |after| listing(&after, stage));
    [wgsl::dump(before), after]
}

fn test_files(pass: &str, run: fn(Subject) -> [String; 2]) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes").join(pass);
    let files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    for file in files {
        let expected = std::fs::read_to_string(&file).unwrap().replace('\r', "");
        let source = expected.split(BEFORE).next().unwrap();
        let [before, after] = run(Subject::new(source));
        let found = [source, BEFORE, &before, AFTER, &after].concat();
        if std::env::var_os("LANEGUARD_BLESS").is_some() {
            std::fs::write(&file, found).unwrap();
        } else {
            assert!(found == expected, "{} now gives:\n{found}", file.display());
        }
    }
}

#[test]
fn simplify() {
    test_files("simplify", |it| [it.unsimplified, wgsl::dump(&it.lowered.shader)]);
}

#[test]
fn premises() {
    test_files("premises", |Subject { mut lowered, report, .. }| {
        let before = wgsl::dump(&lowered.shader);
        let in_kernel = report.preconditions.iter().filter(|it| it.after.is_some());
        premises::check(&mut lowered, &Vec::from_iter(in_kernel)).unwrap();
        [before, listing(&lowered.shader, Stage::Premises)]
    });
}

#[test]
fn loops() {
    test_files("loops", |it| {
        change(&it.lowered.shader, Stage::Loops, |shader| loops::improve(shader).unwrap())
    });
}

#[test]
fn vectors() {
    test_files("vectors", |Subject { lowered, .. }| {
        change(&lowered.shader, Stage::Vectors, |shader| vectors::widen(shader, &lowered.interface))
    });
}

#[test]
fn control() {
    test_files("control", |it| {
        change(&it.lowered.shader, Stage::Control, |_| Some(it.controlled(Form::Executable)))
    });
}

#[test]
fn tables() {
    test_files("tables", |it| {
        let hoist = |shader: &Shader| tables::hoist(shader, Form::Executable);
        change(&it.controlled(Form::Portable), Stage::Tables, hoist)
    });
}

#[test]
fn memory() {
    test_files("memory", |it| {
        change(&it.controlled(Form::Portable), Stage::Memory, |shader| {
            let survey =
                survey::Survey::of(shader, &it.lowered.interface, Default::default()).unwrap();
            memory::expand(shader, &survey, FloatAtomics::Emulated)
        })
    });
}
