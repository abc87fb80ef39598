//! One run of a kernel: its sizes, the contents of its buffers and its schedule.

use fastrand::Rng;
use laneguard_check::Dialect;
use laneguard_interface::status::Event;
use laneguard_sim::{Binding, Config, Mode, Report, Watch};

use crate::kernel::{BUFFERS, fact};
use crate::sizes::{SMALL, Sizes};
use crate::subject::{Given, Subject, Sum, Variant};
use crate::tables::{fill_table, plant};

/// As in [`BUFFERS`].
const LENGTHS: [u32; BUFFERS.len()] = [256, 4, 4096, 4096, 16, 600, 600, 600, 600, 600];

/// No kernel prints, so the record can stand where the log would.
const RECORD: usize = 1;
const RECORD_WORDS: usize = 16;

/// Counts whose sums wrap, and counters that are about to.
const WRAPPING: [u32; 8] = [0, 1, 2, 1 << 30, 1 << 31, u32::MAX - 6, u32::MAX - 1, u32::MAX];

#[derive(Debug)]
pub struct Launch {
    pub sizes: Sizes,
    pub subgroup_size: u32,
    /// What the kernel is told.
    pub lengths: [u32; BUFFERS.len()],
    /// The words that are really there. Others read as zero, and writes to them are lost.
    pub held: [u32; BUFFERS.len()],
    /// Decides the contents and the schedule.
    seed: u64,
    /// Buffers hold numbers up to this.
    largest: u32,
    /// If there are any, buffers hold these numbers instead.
    pub pool: Vec<u32>,
    /// Exceptions to both: a buffer, an index and a word.
    pub planted: Vec<(usize, usize, u32)>,
}

pub struct Outcome {
    pub report: Report,
    pub panicked: bool,
    /// The panic was the kernel's check of a precondition, which is not in its source.
    pub refused: bool,
    /// As in [`BUFFERS`].
    pub buffers: [Vec<u32>; BUFFERS.len()],
}

impl Launch {
    pub fn random(subject: &Subject<'_>, rng: &mut Rng) -> Self {
        let mut sizes = Sizes::random(subject.kernel, rng);
        let mut pool = Vec::new();
        // A shader cannot refuse contents that wrap, as a Rust kernel can by a panic.
        if subject.dialect == Dialect::Wgsl {
            let loaded = sizes.arguments.iter_mut().zip(subject.kernel.from_buffer);
            loaded.filter(|pair| pair.1).for_each(|(size, _)| *size %= SMALL + 1);
        } else if rng.u32(..4) == 0 {
            pool = (0..rng.u32(1..=4)).map(|_| rng.choice(WRAPPING).unwrap()).collect();
        }
        Self {
            sizes,
            subgroup_size: 4 << rng.u32(..6),
            lengths: LENGTHS,
            held: LENGTHS,
            seed: rng.u64(..),
            largest: rng.choice([0, 1, 3, 8, 40, 300, 5000]).unwrap(),
            pool,
            planted: Vec::new(),
        }
    }

    pub fn value(&self, given: Given) -> u32 {
        match given {
            Given::Size(size) => self.sizes.arguments[size],
            Given::Length(buffer) => self.lengths[buffer],
            Given::Workgroups(axis) => self.sizes.grid[axis],
            Given::Record => RECORD as u32,
            Given::Zero | Given::Unknown => 0,
        }
    }

    /// A sum that a host cannot evaluate is taken to hold while nothing is large.
    pub fn meets(&self, alternatives: &[Sum]) -> bool {
        let term = |(coefficient, factors): &(i128, Vec<Given>)| {
            factors
                .iter()
                .map(|&given| self.value(given).into())
                .try_fold(*coefficient, i128::checked_mul)
        };
        alternatives.iter().any(|sum| {
            if sum.iter().any(|(_, factors)| factors.contains(&Given::Unknown)) {
                return self.sizes.arguments.iter().all(|&size| size <= SMALL)
                    && self.largest <= SMALL;
            }
            sum.iter().try_fold(0i128, |total, each| total.checked_add(term(each)?)) >= Some(0)
        })
    }

    /// Whether the entries of some buffers are all indices.
    pub fn has_indices(&self, buffers: &[usize]) -> bool {
        let is_narrow = |words: &Vec<u32>| words.iter().all(|&word| word <= i32::MAX as u32);
        buffers.is_empty() || {
            let contents = self.contents();
            buffers.iter().all(|&buffer| is_narrow(&contents[buffer]))
        }
    }

    pub fn explore(&self) -> Mode {
        Mode::Explore { seed: self.seed }
    }

    pub fn run(
        &self,
        subject: &Subject<'_>,
        variant: &Variant,
        mode: Mode,
        watch: Option<Watch<'_>>,
    ) -> Outcome {
        let block: Vec<_> = subject.block.iter().map(|&given| self.value(given)).collect();
        let (mut buffers, mut status) = (self.contents(), [0; RECORD + RECORD_WORDS]);
        let writable = buffers.iter_mut().map(Vec::as_mut_slice).chain([&mut status[..]]);
        let mut bindings = vec![Binding::read(0, &block)];
        bindings.extend((1..).zip(writable).map(|(at, words)| Binding::read_write(at, words)));
        let (config, grid) = (
            Config::new(mode).with_subgroup_size(self.subgroup_size).with_undefined(),
            self.sizes.grid,
        );
        let report = match watch {
            Some(watch) => variant.program.confirm(&mut bindings, grid, &config, watch),
            None => variant.program.run(&mut bindings, grid, &config),
        };
        let site = status[RECORD].checked_sub(1).map(|site| &subject.events[site as usize]);
        let refused = site.is_some_and(|site| matches!(site.event, Event::Precondition(_)));
        Outcome { report: report.unwrap(), panicked: site.is_some(), refused, buffers }
    }

    fn contents(&self) -> [Vec<u32>; BUFFERS.len()] {
        let mut rng = Rng::with_seed(self.seed);
        let mut buffers = self.held.map(|words| vec![0; words as usize]);
        let [input, sizes, a, b, counters, tables @ ..] = &mut buffers;
        let mut fill = |words: &mut [u32]| {
            words.fill_with(|| {
                rng.choice(&self.pool).copied().unwrap_or_else(|| rng.u32(..=self.largest))
            });
        };
        fill(input);
        if self.seed.is_multiple_of(3) {
            let first = input[0];
            input.fill(first);
        }
        if self.seed.is_multiple_of(4) || !self.pool.is_empty() && self.seed.is_multiple_of(2) {
            fill(counters);
        }
        match self.pool.is_empty() {
            true => a[..256].copy_from_slice(&input[..256]),
            false => [a, b].into_iter().for_each(|buffer| fill(&mut buffer[..4096])),
        }
        sizes[..4].copy_from_slice(&self.sizes.arguments);
        for (table, name) in tables.iter_mut().zip(&BUFFERS[5..]) {
            fill_table(table, fact(name).expect("a table has a fact"), &self.pool, &mut rng);
        }
        for &(buffer, index, word) in &self.planted {
            plant(&mut buffers[buffer], fact(BUFFERS[buffer]), index, word);
        }
        buffers
    }
}
