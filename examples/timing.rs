//! Timing for the examples.

use std::time::{Duration, Instant};

use laneguard::{Error, Gpu};

/// How long `work` takes to queue and finish, after a first run that also compiles its shaders.
pub fn time(gpu: &Gpu, mut work: impl FnMut() -> Result<(), Error>) -> Result<Duration, Error> {
    work()?;
    gpu.wait()?;
    let start = Instant::now();
    work()?;
    gpu.wait()?;
    Ok(start.elapsed())
}
