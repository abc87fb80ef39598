//! A kernel that has been checked and is ready to run, in one form for both dialects.

use laneguard_check::{Assumption, Dialect, Lint, Options, Quantity};
use laneguard_compiler::interface::{Interface, ParameterKind};
use laneguard_compiler::output;
use laneguard_sim::Program;

use crate::compile::{Check, compile};
use crate::failure::{Failure, Fault, fail};
use crate::kernel::{BUFFERS, Kernel, SIZES, fact};

/// A number that a launch gives its kernel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Given {
    /// One of [`SIZES`].
    Size(usize),
    /// Of one of [`BUFFERS`].
    Length(usize),
    Workgroups(usize),
    /// Where in the status buffer a panic is recorded.
    Record,
    Zero,
    /// Something that a host cannot evaluate.
    Unknown,
}

/// Coefficients, each with what it multiplies.
pub type Sum = Vec<(i128, Vec<Given>)>;

pub struct Variant {
    pub wgsl: String,
    pub program: Program,
    pub check: Check,
    /// `None` for a shader that was written as WGSL.
    pub compiled: Option<output::Variant>,
}

impl Variant {
    pub fn of(wgsl: &str, check: Check) -> Result<Self, Failure> {
        match Program::new(&parse(wgsl)?, "main") {
            Ok(program) => Ok(Self { wgsl: wgsl.into(), program, check, compiled: None }),
            Err(error) => fail(Fault::InvalidKernel, error.to_string()),
        }
    }
}

pub struct Subject<'a> {
    pub kernel: &'a Kernel,
    pub dialect: Dialect,
    pub variants: Vec<Variant>,
    /// The words of the argument block.
    pub block: Vec<Given>,
    /// Of each, one sum must not be negative.
    pub preconditions: Vec<Vec<Sum>>,
    /// The buffers whose entries a proof takes for indices.
    pub narrowed: Vec<usize>,
    /// What the kernel may report, by site.
    pub events: Vec<output::Location>,
}

impl<'a> Subject<'a> {
    /// The checker reads `shown`, and `source` runs. They differ only to give the checker a flaw.
    pub fn new(
        kernel: &'a Kernel,
        dialect: Dialect,
        source: &str,
        shown: &str,
    ) -> Result<Self, Failure> {
        let blank = Self {
            kernel,
            dialect,
            variants: Vec::new(),
            block: Vec::new(),
            preconditions: Vec::new(),
            narrowed: Vec::new(),
            events: Vec::new(),
        };
        let build = || match dialect {
            Dialect::Rust => blank.rust(source, shown),
            _ => blank.wgsl(source, shown),
        };
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(build))
            .unwrap_or_else(|_| fail(Fault::Panicked, String::new()))
    }

    pub fn given(&self, check: &Check, quantity: Quantity) -> Given {
        match quantity {
            Quantity::Length(global) => check.buffer(global).map_or(Given::Unknown, Given::Length),
            Quantity::Member { index, .. } => self.block[index as usize],
            Quantity::Workgroups(axis) => Given::Workgroups(axis),
            _ => Given::Unknown,
        }
    }

    fn wgsl(mut self, source: &str, shown: &str) -> Result<Self, Failure> {
        let module = parse(shown)?;
        let mut options = Options::new(Dialect::Wgsl);
        options.single_workgroup = self.kernel.single_workgroup;
        let globals = module.global_variables.iter();
        options.facts =
            globals.filter_map(|(id, it)| Some((id, fact(it.name.as_ref()?)?))).collect();
        let report = laneguard_check::check(&module, &module.entry_points[0], &options);
        let check = Check::new(&module, &report);
        for assumption in &report.assumptions {
            if let Assumption::Indices(table) = *assumption {
                self.narrowed.extend(check.buffer(table));
            }
        }
        self.variants = vec![Variant::of(source, check)?];
        self.block = (0..SIZES.len()).map(Given::Size).collect();
        for precondition in &report.preconditions {
            let all = [&precondition.terms].into_iter().chain(&precondition.alternatives);
            let given = |quantity| self.given(&self.variants[0].check, quantity);
            self.preconditions.push(sums(all, given));
        }
        Ok(self)
    }

    fn rust(mut self, source: &str, shown: &str) -> Result<Self, Failure> {
        let (checks, mut compiled) = compile(shown, true)?;
        let preconditions = compiled.as_mut().map(|done| std::mem::take(&mut done.preconditions));
        let facts = compiled.iter().flat_map(|done| &done.facts);
        self.narrowed
            .extend(facts.filter(|it| it.claim.narrowed).map(|it| it.binding as usize - 1));
        if compiled.is_none() || source != shown {
            let lints: String = Lint::ALL.iter().map(|lint| format!("{lint}, ")).collect();
            let allowed = format!("#[laneguard::allow({lints}reason = \"a test\")] {source}");
            compiled = compile(&allowed, false)?.1;
        }
        let compiled = compiled.expect("an error cannot be allowed");
        self.block = block(&compiled.interface);
        for precondition in preconditions.unwrap_or_default() {
            let given = |quantity| match quantity {
                output::Quantity::Unsigned(offset) => self.block[offset as usize / 4],
                output::Quantity::Workgroups(axis) => Given::Workgroups(axis),
                other => panic!("the runtime is to evaluate {other:?}, so this test must too"),
            };
            self.preconditions.push(sums(precondition.sums.iter(), given));
        }
        // There is a variant for each check, as no kernel here has float atomics.
        let mut checks = checks.into_iter();
        for variant in compiled.variants {
            let mut check = checks.next().unwrap_or_default();
            for name in check.globals.values_mut() {
                if let Some((written, _)) = compiled.variables.iter().find(|pair| pair.1 == *name) {
                    name.clone_from(written);
                }
            }
            let ready = Variant::of(&variant.wgsl, check)?;
            self.variants.push(Variant { compiled: Some(variant), ..ready });
        }
        self.events = compiled.sites;
        Ok(self)
    }
}

fn parse(wgsl: &str) -> Result<naga::Module, Failure> {
    naga::front::wgsl::parse_str(wgsl)
        .or_else(|error| fail(Fault::InvalidKernel, error.emit_to_string(wgsl)))
}

fn sums<'a, Q: Copy + 'a>(
    all: impl Iterator<Item = &'a Vec<(i128, Vec<Q>)>>,
    given: impl Fn(Q) -> Given,
) -> Vec<Sum> {
    let term = |(coefficient, factors): &(i128, Vec<Q>)| {
        (*coefficient, factors.iter().copied().map(&given).collect())
    };
    all.map(|sum| sum.iter().map(term).collect()).collect()
}

/// As the runtime's `kernel` module lays it out. Each view starts at 0.
fn block(interface: &Interface) -> Vec<Given> {
    let mut block = vec![Given::Zero; interface.arguments_size as usize / 4 + BUFFERS.len()];
    for parameter in &interface.parameters {
        let among = |names: &[&str]| names.iter().position(|name| *name == parameter.name);
        let (offset, given) = match &parameter.kind {
            ParameterKind::Value { offset, .. } => (*offset, among(&SIZES).map(Given::Size)),
            ParameterKind::Buffer(buffer) => {
                (buffer.length_offset, among(&BUFFERS).map(Given::Length))
            }
            other => panic!("no kernel here takes {other:?}"),
        };
        block[offset as usize / 4] = given.unwrap_or(Given::Zero);
    }
    block.extend([0, 0, 1, 2].map(Given::Workgroups).into_iter().chain([Given::Record]));
    block
}
