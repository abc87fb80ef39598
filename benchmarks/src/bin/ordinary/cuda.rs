//! The program that runs the CUDA twins.
//!
//! A request is a run of messages, each after its length in bytes: the kernel's name, its grid and
//! block with the number of buffers, its scalar arguments, and the buffers. The answer is the time,
//! and what the first launch left in the last buffer.

use std::io::{Read, Write};
use std::process::Child;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use crate::Outcome;
use crate::bench::Twin;

pub struct Cuda(Child);

impl Cuda {
    /// `None` without `nvcc`.
    pub fn start() -> Outcome<Option<Self>> {
        let program = laneguard_benchmarks::build_cuda("ordinary", include_str!("twins.cu"))?;
        Ok(program.map(|path| laneguard_benchmarks::start(&path)).transpose()?.map(Self))
    }

    /// Microseconds a launch, and the output.
    pub fn run<T: Pod>(&mut self, twin: &Twin, output_len: usize) -> Outcome<(f64, Vec<T>)> {
        let mut output = vec![T::zeroed(); output_len];
        let buffers = [twin.inputs.len() as u32 + 1];
        let shape = [&twin.workgroups.map(|n| n as u32), &twin.layout.workgroup_size, &buffers[..]];
        let (shape, words) = (shape.concat(), Vec::from_iter(twin.words.iter().map(|&n| n as u32)));
        let heading = [twin.name.as_bytes(), cast_slice(&shape), cast_slice(&words)];
        let requests = self.0.stdin.as_mut().ok_or("no pipe to the twins")?;
        for message in heading.iter().chain(twin.inputs).chain([&cast_slice(&output)]) {
            requests.write_all(&(message.len() as u64).to_ne_bytes())?;
            requests.write_all(message)?;
        }
        let answers = self.0.stdout.as_mut().ok_or("no pipe from the twins")?;
        let mut micros = [0; 8];
        answers.read_exact(&mut micros)?;
        answers.read_exact(cast_slice_mut(&mut output))?;
        Ok((f64::from_ne_bytes(micros), output))
    }
}
