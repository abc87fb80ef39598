//! The programs that Laneguard is compared with.

use std::env;
use std::error::Error;
use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout};

use crate::Measurement;
use crate::data::Keys;

/// A running program.
pub struct Peer {
    process: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Peer {
    /// The program that `CUB_PROGRAM` names, or one built beside this one. `None` without `nvcc`.
    pub fn cub() -> Result<Option<Self>, Box<dyn Error>> {
        let program = match env::var_os("CUB_PROGRAM") {
            Some(program) => Some(program.into()),
            None => laneguard_benchmarks::build_cuda("algorithms", include_str!("cub.cu"))?,
        };
        program.map(|program| Self::start(&program)).transpose()
    }

    /// The program that `CUBECL_PROGRAM` names, if any. Its package is `benchmarks/cubecl`.
    pub fn cubecl() -> Result<Option<Self>, Box<dyn Error>> {
        env::var_os("CUBECL_PROGRAM").map(|program| Self::start(program.as_ref())).transpose()
    }

    fn start(program: &Path) -> Result<Self, Box<dyn Error>> {
        let mut process = laneguard_benchmarks::start(program)?;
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
