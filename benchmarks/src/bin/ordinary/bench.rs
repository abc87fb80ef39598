//! Times one kernel with its checks, without them and in CUDA, and checks all three results.

use std::time::{Duration, Instant};

use bytemuck::Pod;
use laneguard::layout::Layout;
use laneguard::{Buffer, Error, Gpu};

use crate::Outcome;
use crate::cuda::Cuda;
use crate::dense::kernels::scramble;

const LAUNCHES: u32 = 20;
const ROUNDS: usize = 9;
const WARM_UP: Duration = Duration::from_millis(200);

/// How many elements of a result are compared with the CPU's.
const SAMPLES: u32 = 32;

/// A launch as the CUDA twin takes it: the inputs, then the output, then the words.
pub struct Twin<'a> {
    pub name: &'static str,
    pub layout: Layout,
    pub workgroups: [usize; 3],
    pub inputs: &'a [&'a [u8]],
    pub words: &'a [usize],
}

/// What a kernel must write.
pub struct Expected<'a> {
    pub len: usize,
    /// How far an element may be from its value.
    pub tolerance: f64,
    pub value: &'a dyn Fn(usize) -> f64,
}

/// Microseconds a launch.
pub struct Times {
    pub name: &'static str,
    pub checked: f64,
    pub unchecked: f64,
    pub cuda: Option<f64>,
}

pub struct Bench {
    pub gpu: Gpu,
    pub cuda: Option<Cuda>,
    /// Use sizes that suit a driver for the CPU.
    pub is_small: bool,
}

impl Expected<'_> {
    fn check<T: Pod + Into<f64>>(&self, subject: &str, output: &[T]) -> Outcome<()> {
        let spread = (0..SAMPLES).map(|sample| scramble(sample) as usize % self.len);
        for at in spread.chain([self.len - 1]) {
            let (found, value) = (output[at].into(), (self.value)(at));
            if found.is_nan() || (found - value).abs() > self.tolerance {
                return Err(format!("{subject} gives {found} at {at}, not {value}").into());
            }
        }
        Ok(())
    }
}

impl Bench {
    pub fn size(&self, full: usize, small: usize) -> usize {
        if self.is_small { small } else { full }
    }

    pub fn compare<T: Pod + Into<f64>>(
        &mut self,
        twin: Twin,
        expected: Expected,
        launch: impl Fn(&Gpu, [usize; 3], &mut Buffer<T>) -> Result<(), Error>,
    ) -> Outcome<Times> {
        let (gpu, name) = (&self.gpu, twin.name);
        let mut output = gpu.zeroed(expected.len)?;
        let round = |checks: bool, launches: u32, output: &mut Buffer<T>| {
            // SAFETY: the first round has its checks, and the others repeat that launch.
            unsafe { gpu.set_checks(checks) };
            let start = Instant::now();
            (0..launches).try_for_each(|_| launch(gpu, twin.workgroups, output))?;
            gpu.wait().map(|()| start.elapsed().as_secs_f64() * 1e6 / f64::from(launches))
        };
        for checks in [true, false] {
            output.fill(T::zeroed())?;
            round(checks, 1, &mut output)?;
            expected.check(name, &output.read()?)?;
        }
        let (start, launches) = (Instant::now(), if self.is_small { 1 } else { LAUNCHES });
        while start.elapsed() < WARM_UP {
            round(true, launches, &mut output)?;
        }
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            times[1].push(round(false, launches, &mut output)?);
            times[0].push(round(true, launches, &mut output)?);
        }
        let [checked, unchecked] = times.map(|mut times| {
            times.sort_by(f64::total_cmp);
            times[ROUNDS / 2]
        });
        let mut cuda = None;
        if let Some(program) = &mut self.cuda {
            let (micros, output) = program.run::<T>(&twin, expected.len)?;
            expected.check(&format!("the twin of {name}"), &output)?;
            cuda = Some(micros);
        }
        Ok(Times { name, checked, unchecked, cuda })
    }
}
