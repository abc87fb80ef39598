//! Holds the lints on atomics against what kernels do.
//!
//! A kernel *differs* if some schedule gives a result that no order of its threads, run one after
//! another, would give. That is not always a mistake, as two counters may well be passed in different
//! orders. `--nocapture` shows the counts, and the kernels that differ and draw no lint.

use std::collections::HashSet;

use laneguard::prelude::*;
use laneguard::{Error, Grid};
use laneguard_compiler::{DiagnosticKind, Input, Unit};

const SCHEDULES: u64 = 60;
const THREADS: usize = 4;
const INPUTS: [[u32; THREADS]; 2] = [[5, 7, 5, 2], [12, 3, 17, 9]];
const EMPTY: [u32; 4] = [0; 4];
const FULL: [u32; 2] = [10, 13];

type Words = Buffer<u32>;
type Launch =
    fn(Grid<'_, 1>, &Words, &Words, &mut Words, &mut Words, &mut Words) -> Result<(), Error>;
/// Both buffers, and what each thread returned.
type Outcome = [Vec<u32>; 3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Protocol,
    Mutant,
    Random,
}

pub struct Atomics {
    pub seed: u64,
    pub kind: Kind,
    pub source: &'static str,
    pub in_turn: Launch,
    pub at_once: Launch,
}

fn run(
    gpu: &Gpu,
    (launch, threads): (Launch, usize),
    order: &[u32],
    inputs: &[u32],
) -> Result<Outcome, Error> {
    let (mut empty, mut full, mut out) =
        (gpu.upload(&EMPTY)?, gpu.upload(&FULL)?, gpu.zeroed(THREADS)?);
    launch(
        gpu.threads(threads),
        &gpu.upload(order)?,
        &gpu.upload(inputs)?,
        &mut empty,
        &mut full,
        &mut out,
    )?;
    Ok([empty.read()?, full.read()?, out.read()?])
}

impl Atomics {
    fn differs(&self) -> Result<bool, Error> {
        let digits = |number: u32| [0, 2, 4, 6].map(|at| number >> at & 3);
        let orders = (0..256).map(digits).filter(|order| HashSet::from(*order).len() == THREADS);
        let (gpu, mut differs) = (Gpu::simulator(), false);
        for inputs in &INPUTS {
            let serial = orders.clone().map(|order| run(&gpu, (self.in_turn, 1), &order, inputs));
            let serial = serial.collect::<Result<HashSet<_>, _>>()?;
            Gpu::explore(SCHEDULES, |gpu| {
                differs =
                    differs || !serial.contains(&run(gpu, (self.at_once, THREADS), &[], inputs)?);
                Ok(())
            })?;
        }
        Ok(differs)
    }

    fn draws_lint(&self) -> bool {
        let items = syn::parse_str::<syn::File>(self.source).unwrap().items;
        let output = laneguard_compiler::compile(Input {
            crate_name: "laneguard".into(),
            unit: Unit { id: String::new(), items, links: Vec::new() },
            is_lone_kernel: false,
            imported: Vec::new(),
            dump: false,
            known: HashSet::new(),
        });
        output.diagnostics.iter().any(|message| matches!(message.kind, DiagnosticKind::Lint(_)))
    }
}

#[test]
fn the_lints_catch_what_goes_wrong() {
    for kind in [Kind::Protocol, Kind::Mutant, Kind::Random] {
        // By whether it differs, and then by whether it draws a lint.
        let mut counts = [[0; 2]; 2];
        for kernel in crate::programs::ATOMICS.iter().filter(|kernel| kernel.kind == kind) {
            let (differs, draws_lint) = (kernel.differs().unwrap(), kernel.draws_lint());
            counts[usize::from(differs)][usize::from(draws_lint)] += 1;
            let is_listed =
                if kind == Kind::Protocol { differs || draws_lint } else { differs && !draws_lint };
            if is_listed {
                let code = kernel.source.lines().skip(1).take(2).collect::<String>();
                println!("{kind:?} {} (differs: {differs}): {code}", kernel.seed);
            }
        }
        let [[quiet, flagged], [missed, caught]] = counts;
        println!(
            "{kind:?}: {caught} of {} that differ draw a lint, and {flagged} of {} that do not",
            caught + missed,
            flagged + quiet
        );
        match kind {
            Kind::Protocol => assert_eq!(flagged + missed + caught, 0, "a correct protocol fails"),
            Kind::Mutant => assert!(caught >= 2 * missed, "too many mutants pass in silence"),
            Kind::Random => {}
        }
    }
}
