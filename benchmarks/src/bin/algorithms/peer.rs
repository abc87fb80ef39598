//! The programs that Laneguard is compared with.

use std::error::Error;
use std::io::{BufRead, BufReader, ErrorKind, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{env, fs};

use crate::Measurement;
use crate::data::Keys;

/// A running program. It stays open throughout, because a data-centre GPU may drop to its idle
/// clock while no CUDA context is open, which would slow only the Vulkan programs.
pub struct Peer {
    process: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Peer {
    /// The program that `CUB_PROGRAM` names, or one built beside this one. `None` without `nvcc`.
    pub fn cub() -> Result<Option<Self>, Box<dyn Error>> {
        if let Some(program) = env::var_os("CUB_PROGRAM") {
            return Self::start(program.as_ref()).map(Some);
        }
        let program = env::current_exe()?.with_file_name("algorithms-cub");
        let source = program.with_extension("cu");
        fs::write(&source, include_str!("cub.cu"))?;
        let mut nvcc = Command::new("nvcc");
        match nvcc
            .args(["-O3", "-std=c++17", "-arch=native", "-o"])
            .args([&program, &source])
            .status()
        {
            Ok(status) if status.success() => Self::start(&program).map(Some),
            Ok(status) => Err(format!("nvcc failed: {status}").into()),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// The program that `CUBECL_PROGRAM` names, if any. Its package is `benchmarks/cubecl`.
    pub fn cubecl() -> Result<Option<Self>, Box<dyn Error>> {
        env::var_os("CUBECL_PROGRAM").map(|program| Self::start(program.as_ref())).transpose()
    }

    fn start(program: &Path) -> Result<Self, Box<dyn Error>> {
        let mut process =
            Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(process.stdout.take().ok_or("no pipe from the peer")?).lines();
        Ok(Self { process, answers })
    }

    pub fn run(&mut self, keys: Keys) -> Result<Vec<Measurement>, Box<dyn Error>> {
        let requests = self.process.stdin.as_mut().ok_or("no pipe to the peer")?;
        writeln!(requests, "{} {}", keys.log_len, keys.spread)?;
        let mut all = Vec::new();
        loop {
            let line = self.answers.next().ok_or("the peer failed")??;
            match *line.split_whitespace().collect::<Vec<_>>() {
                [] => return Ok(all),
                [name, time, sum] => {
                    all.push(Measurement {
                        name: name.into(),
                        micros: time.parse()?,
                        checksum: sum.parse()?,
                    });
                }
                _ => return Err(format!("the peer printed `{line}`").into()),
            }
        }
    }
}
