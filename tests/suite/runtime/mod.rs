//! The host side: buffers, launches, errors, wgpu interop and the simulator's reports.

mod append;
mod buffers;
mod environment;
mod facts;
mod failures;
mod interop;
mod lanes;
mod launches;
mod limits;
mod narrow_races;
mod panic_and_race;
mod parameters;
mod parts;
mod platforms;
mod premises;
mod sampling;
mod simulator;
mod spoilage;
mod stated_facts;
mod tensors;
mod textures;
mod waiting;
mod watching;

use std::process::{Command, Output};

use laneguard::prelude::*;
use laneguard::{Error, Feature};

type Outcome = Result<(), Error>;

#[kernel(workgroup_size = 64)]
fn add(t: Thread, amount: u32, input: &[u32], output: &mut [u32]) {
    let i = t.global_index();
    if i < input.len() {
        output[i] = input[i] + amount;
    }
}

#[kernel(workgroup_size = 64)]
fn increase(t: Thread, amount: u32, cells: &mut [u32]) {
    let i = t.global_index();
    if i < cells.len() {
        cells[i] += amount;
    }
}

/// The default device, and the same with no optional feature and a browser's limits.
fn devices() -> Result<[Gpu; 2], Error> {
    let plain = Feature::ALL.iter().fold(Gpu::builder(), |builder, &off| builder.without(off));
    Ok([Gpu::new()?, plain.limits(Default::default()).build()?])
}

/// `None` where there is only the simulator, which `LANEGUARD_BACKEND=gpu` makes an error.
fn hardware() -> Result<Option<Gpu>, Error> {
    Ok(Some(Gpu::new()?).filter(|gpu| !gpu.is_simulator()))
}

fn numbers(len: u32) -> Vec<u32> {
    (0..len).collect()
}

#[track_caller]
fn assert_says(error: &Error, parts: &[&str]) {
    let text = error.to_string();
    for part in parts {
        assert!(text.contains(part), "no `{part}` in: {text}");
    }
}

const CHILD: &str = "LANEGUARD_TEST_CHILD";

/// Whether this process is one that [`rerun`] started.
fn is_child() -> bool {
    std::env::var_os(CHILD).is_some()
}

/// Runs the calling test again in a process of its own, to see its output or set its environment.
fn rerun(environment: &[(&str, &str)]) -> (String, String) {
    rerun_through(Command::new(std::env::current_exe().unwrap()), environment)
}

fn rerun_through(mut command: Command, environment: &[(&str, &str)]) -> (String, String) {
    let thread = std::thread::current();
    command.args(["--exact", thread.name().unwrap(), "--nocapture"]);
    command.env(CHILD, "1").env_remove("LANEGUARD_SEED").envs(environment.iter().copied());
    let Output { status, stdout, stderr } = command.output().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(status.success() && stdout.contains("1 passed"), "{stdout}\n{stderr}");
    (stdout, stderr)
}
