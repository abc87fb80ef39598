//! Holds the checker's verdict on one kernel against runs of it.

use fastrand::Rng;
use laneguard_check::{Dialect, Lint, Options, Precondition, Quantity, Witness};
use laneguard_sim::{Binding, Config, Mode, Program, Report, Step, Suspect};

use super::kernel::Kernel;

/// Launches that must show no race, for each kernel that the checker passes.
const LAUNCHES: usize = 12;

/// Buffer contents and schedules to try before a witness is called false.
const REPLAYS: u64 = 3000;

const BUFFER_WORDS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The checker was silent, and no launch raced.
    Proved,
    /// The checker was silent, but its preconditions ruled out every launch that was drawn.
    NeverLaunched,
    /// Every `data_race` witness replayed.
    Rejected,
    /// Another lint's error.
    OtherLint,
    /// Only warnings, and a launch did race.
    UnprovenAndRaces,
    /// Only warnings, and no launch raced.
    Unproven,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// The generator's or the shrinker's mistake.
    InvalidKernel,
    MissedRace,
    FalseWitness,
    /// The witness asks for more memory or time than a test has.
    HugeWitness,
    /// Every generated kernel ends, and has uniform barriers.
    FalseHang,
    CheckerPanicked,
}

pub struct Failure {
    pub fault: Fault,
    pub detail: String,
}

fn fail<T>(fault: Fault, detail: String) -> Result<T, Failure> {
    Err(Failure { fault, detail })
}

/// A checker, perhaps with a flaw put in.
pub type Checker<'a> =
    &'a (dyn Fn(&str, &naga::Module, &Options<'_>) -> laneguard_check::Report + Sync);

pub fn judge(kernel: &Kernel, seed: u64, checker: Checker<'_>) -> Result<Verdict, Failure> {
    let source = kernel.to_string();
    let module = naga::front::wgsl::parse_str(&source)
        .or_else(|error| fail(Fault::InvalidKernel, error.emit_to_string(&source)))?;
    let program = Program::new(&module, "main")
        .or_else(|error| fail(Fault::InvalidKernel, error.to_string()))?;
    let check = std::panic::AssertUnwindSafe(|| {
        let mut options = Options::new(Dialect::Wgsl);
        options.single_workgroup = kernel.single_workgroup;
        checker(&source, &module, &options)
    });
    let checked =
        std::panic::catch_unwind(check).or_else(|_| fail(Fault::CheckerPanicked, String::new()))?;

    let mut rng = Rng::with_seed(seed);
    let found = |lint| checked.findings.iter().filter(move |finding| finding.lint == lint);
    if let Some(finding) = found(Lint::DivergentBarrier).next() {
        return fail(Fault::FalseHang, finding.message.clone());
    }
    for finding in found(Lint::DataRace) {
        let Some(witness) = &finding.witness else {
            return fail(Fault::FalseWitness, format!("no witness: {}", finding.message));
        };
        replay(&program, &module, kernel, witness, &mut rng)?;
    }
    if found(Lint::DataRace).next().is_some() {
        return Ok(Verdict::Rejected);
    } else if found(Lint::UnprovenAccess).count() < checked.findings.len() {
        return Ok(Verdict::OtherLint);
    }

    let mut launched = 0;
    let launches = (0..LAUNCHES * 8).map(|_| Launch::random(kernel, &mut rng));
    let allowed = |launch: &Launch| checked.preconditions.iter().all(|p| launch.satisfies(p));
    for launch in launches.filter(allowed).take(LAUNCHES) {
        launched += 1;
        let Report { race, hang, .. } = launch.run(&program, launch.explore(), None).0;
        match (race, hang) {
            (_, Some(hang)) => return fail(Fault::FalseHang, format!("{hang:?}\n{launch:?}")),
            (Some(race), _) if checked.findings.is_empty() => {
                let lines = [race.first, race.second].map(|a| a.span.location(&source).line_number);
                return fail(Fault::MissedRace, format!("lines {lines:?}: {race:?}\n{launch:?}"));
            }
            (Some(_), _) => return Ok(Verdict::UnprovenAndRaces),
            (None, None) => {}
        }
    }
    Ok(match (checked.findings.is_empty(), launched) {
        (true, 0) => Verdict::NeverLaunched,
        (true, _) => Verdict::Proved,
        (false, _) => Verdict::Unproven,
    })
}

/// Requires the witness's own two threads to race at its own location, in its own launch.
fn replay(
    program: &Program,
    module: &naga::Module,
    kernel: &Kernel,
    witness: &Witness,
    rng: &mut Rng,
) -> Result<(), Failure> {
    let suspect = Suspect {
        variable: module.global_variables[witness.global].name.clone().unwrap(),
        path: witness.index.iter().map(|index| Step::Index(*index)).collect(),
        threads: witness.threads.map(|thread| (thread.workgroup, thread.local_index)),
    };
    let last = witness.index.first().map_or(0, |index| *index as usize);
    for attempt in 0..REPLAYS {
        let mut launch = Launch { grid: witness.workgroups, ..Launch::random(kernel, rng) };
        launch.words = BUFFER_WORDS.max(last + 1);
        for (quantity, value) in &witness.arguments {
            if let Quantity::Member { index, .. } = quantity {
                launch.arguments[*index as usize] = *value;
            }
        }
        if attempt % 2 == 1 {
            launch.plant(kernel, witness, rng);
        }
        if launch.words > 1 << 26 || launch.arguments[0] > 1 << 16 {
            return fail(Fault::HugeWitness, format!("{witness:?}"));
        }
        if launch.run(program, launch.explore(), Some(&suspect)).0.race.is_some() {
            return Ok(());
        }
    }
    fail(Fault::FalseWitness, format!("`{}`: {witness:?}", suspect.variable))
}

#[derive(Debug)]
pub struct Launch {
    grid: [u32; 3],
    /// `n`, which bounds loops and so stays small, then `width`, `height` and `shift`.
    arguments: [u32; 4],
    words: usize,
    /// Buffers hold numbers up to this, drawn from `contents_seed`.
    largest: u32,
    contents_seed: u64,
    /// If there are any, buffers hold these numbers instead.
    planted: Vec<u32>,
}

impl Launch {
    pub fn random(kernel: &Kernel, rng: &mut Rng) -> Self {
        let grid = kernel.single_workgroup.map(|single| if single { 1 } else { rng.u32(1..=4) });
        let mut pick = |choices: &[u32]| choices[rng.u32(..choices.len() as u32) as usize];
        let [n, width, height, shift] = [(); 4].map(|()| pick(&[2, 5, 9, 20, 70]));
        let largest = pick(&[0, 1, 3, 8, 40, 300, 5000]);
        let mut size = |limit| match rng.u32(..6) {
            // Sizes at which index arithmetic wraps.
            0 => [1 << 31, 1 << 30, u32::MAX, 1 << 16][rng.u32(..4) as usize],
            _ => rng.u32(..=limit),
        };
        let [width, height, shift] = [width, height, shift].map(&mut size);
        let arguments = [rng.u32(..=n), width, height, shift];
        Self {
            grid,
            arguments,
            words: BUFFER_WORDS,
            largest,
            contents_seed: rng.u64(..),
            planted: Vec::new(),
        }
    }

    /// Picks a few numbers that a test of memory may be waiting for, and chance would not give.
    fn plant(&mut self, kernel: &Kernel, witness: &Witness, rng: &mut Rng) {
        let mut pool = [&self.arguments[..], &self.grid, &[0, rng.u32(..40), rng.u32(..)]].concat();
        for thread in witness.threads {
            let group = thread.workgroup[1] * self.grid[0] + thread.workgroup[0];
            pool.extend([group, group * kernel.size[0] * kernel.size[1] + thread.local_index]);
        }
        for _ in 0..rng.u32(1..=3) {
            let nudge = [0, 0, 0, 1, -1, 2][rng.u32(..6) as usize];
            self.planted
                .push(pool[rng.u32(..pool.len() as u32) as usize].wrapping_add_signed(nudge));
        }
    }

    fn satisfies(&self, precondition: &Precondition) -> bool {
        let value = |quantity: &Quantity| match *quantity {
            Quantity::Member { index, .. } => i128::from(self.arguments[index as usize]),
            Quantity::Workgroups(axis) => i128::from(self.grid[axis]),
            ref other => panic!("no kernel here uses {other:?}"),
        };
        let term = |(coefficient, factors): &(i128, Vec<Quantity>)| {
            factors.iter().map(value).try_fold(*coefficient, i128::checked_mul)
        };
        let sum = precondition.terms.iter().try_fold(0i128, |sum, t| sum.checked_add(term(t)?));
        sum.is_some_and(|sum| sum >= 0)
    }

    fn explore(&self) -> Mode {
        Mode::Explore { seed: self.contents_seed }
    }

    /// Returns the report and the plain buffers.
    pub fn run(
        &self,
        program: &Program,
        mode: Mode,
        suspect: Option<&Suspect>,
    ) -> (Report, [Vec<u32>; 2]) {
        let mut rng = Rng::with_seed(self.contents_seed);
        let mut word = || match self.planted.len() as u32 {
            0 => rng.u32(..=self.largest),
            count => self.planted[rng.u32(..count) as usize],
        };
        let mut random = |count| (0..count).map(|_| word()).collect::<Vec<_>>();
        let input =
            if self.contents_seed.is_multiple_of(3) { random(1).repeat(256) } else { random(256) };
        let mut counters =
            if self.contents_seed.is_multiple_of(4) { random(16) } else { vec![0; 16] };
        let (mut a, mut b) = (vec![0; self.words], vec![0; self.words]);
        a[..256].copy_from_slice(&input);
        if !self.planted.is_empty() {
            for buffer in [&mut a, &mut b] {
                buffer[..BUFFER_WORDS].copy_from_slice(&random(BUFFER_WORDS));
            }
        }
        let bindings = &mut [
            Binding::read(0, &self.arguments),
            Binding::read(1, &input),
            Binding::read_write(2, &mut a),
            Binding::read_write(3, &mut b),
            Binding::read_write(4, &mut counters),
        ];
        let config = Config::new(mode);
        let report = match suspect {
            Some(suspect) => program.confirm(bindings, self.grid, &config, suspect),
            None => program.run(bindings, self.grid, &config),
        };
        (report.unwrap(), [a, b])
    }
}
