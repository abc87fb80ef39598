//! Times the kernels of the book's tutorials, by hand and with the library.
//!
//! usage: tutorials [LOG2_THREADS]

#[path = "../../../../tests/suite/book/tutorials/mod.rs"]
mod listings;
mod problems;

use laneguard::{Backend, Error, Gpu};
use std::time::{Duration, Instant};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const ROUNDS: usize = 33;

/// A GPU is slow to raise its clocks.
const WARM_UP: Duration = Duration::from_secs(1);

fn main() -> Outcome {
    let threads = match std::env::args().nth(1).map(|text| text.parse::<u32>()) {
        None => 1 << 22,
        Some(Ok(log2 @ 8..=22)) => 1 << log2,
        Some(_) => return Err("usage: tutorials [LOG2_THREADS], from 8 to 22".into()),
    };
    let gpu = Gpu::builder().backend(Backend::Gpu).build()?;
    println!("{}, microseconds, median of {ROUNDS}", gpu.name());
    problems::collect(&gpu, threads)?;
    problems::best(&gpu, threads)?;
    problems::float_sum(&gpu, threads)?;
    problems::tree(&gpu, threads)?;
    problems::recurrence(&gpu)
}

/// One tutorial's table. Its rows work on the same buffers, `state`.
struct Table<'a, State> {
    gpu: &'a Gpu,
    state: State,
    reset: &'a dyn Fn(&mut State) -> Result<(), Error>,
    is_right: &'a dyn Fn(&State) -> Result<bool, Error>,
}

impl<State> Table<'_, State> {
    fn row(&mut self, name: &str, launch: impl Fn(&mut State) -> Result<(), Error>) -> Outcome {
        let mut run = || -> Outcome<Duration> {
            (self.reset)(&mut self.state)?;
            self.gpu.wait()?;
            let profiler = self.gpu.profiler()?;
            launch(&mut self.state)?;
            Ok(profiler.finish()?.total())
        };
        let started = Instant::now();
        while started.elapsed() < WARM_UP {
            run()?;
        }
        let mut times = (0..ROUNDS).map(|_| run()).collect::<Outcome<Vec<_>>>()?;
        times.sort();
        if !(self.is_right)(&self.state)? {
            return Err(format!("{name} gave a wrong result").into());
        }
        println!("| {name} | {:.1} |", times[ROUNDS / 2].as_secs_f64() * 1e6);
        Ok(())
    }
}
