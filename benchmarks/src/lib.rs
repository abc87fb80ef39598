//! What the benchmarks share.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Instant;
use std::{env, fs, io};

use laneguard::{Error, Gpu};

/// Microseconds a call by the host's clock, over a batch that is queued and then waited for: the
/// median of five batches, after one to warm up.
pub fn measure(
    gpu: &Gpu,
    calls: u32,
    mut call: impl FnMut() -> Result<(), Error>,
) -> Result<f64, Error> {
    let mut times = Vec::new();
    for _ in 0..6 {
        let start = Instant::now();
        (0..calls).try_for_each(|_| call())?;
        gpu.wait()?;
        times.push(start.elapsed().as_secs_f64() * 1e6 / f64::from(calls));
    }
    times[1..].sort_by(f64::total_cmp);
    Ok(times[3])
}

/// Builds a CUDA program beside the running one. `None` without `nvcc`.
pub fn build_cuda(name: &str, source: &str) -> io::Result<Option<PathBuf>> {
    let program = env::current_exe()?.with_file_name(format!("{name}-cuda"));
    let file = program.with_extension("cu");
    fs::write(&file, source)?;
    let options = ["-O3", "-std=c++17", "-arch=native", "-o"];
    match Command::new("nvcc").args(options).args([&program, &file]).status() {
        Ok(status) if status.success() => Ok(Some(program)),
        Ok(status) => Err(io::Error::other(format!("nvcc failed: {status}"))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

/// Starts a program with pipes to and from it. Keep it open throughout: a data-centre GPU may drop
/// to its idle clock while no CUDA context is open, which would slow only the Vulkan programs.
pub fn start(program: &Path) -> io::Result<Child> {
    Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()
}
