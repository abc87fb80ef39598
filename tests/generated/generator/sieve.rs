//! Keeps the lines of a program that rustc takes, so that rustc alone says what is valid.

use crate::names::{GPU, KERNEL};
use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// Stands for Laneguard. It has one line, so that the others keep their numbers. rustc finds more
/// names ambiguous in what comes from a macro.
const FRAME: &str = "#![no_std] #![allow(warnings)] extern crate self as laneguard; pub mod prelude { \
    pub struct Thread; impl Thread { pub fn global_index(&self) -> usize { 0 } } } pub mod programs { \
    macro_rules! expanded { ($($token:tt)*) => { $($token)* } } expanded! {";

/// Blanks each line that has an error, until none has.
pub fn sift(lines: &mut [String], folder: &Path) -> Result<(), Box<dyn Error>> {
    let file = folder.join("sieve.rs");
    loop {
        let text = lines.join("\n").replace(GPU, "").replace(KERNEL, "");
        fs::write(&file, format!("{FRAME}\n{text}\n}}}}"))?;
        let output = Command::new(env::var("RUSTC")?)
            .args(["--edition=2024", "--crate-type=lib", "--emit=metadata", "--error-format=short"])
            .args(["--target", &env::var("TARGET")?, "sieve.rs"])
            .current_dir(folder)
            .output()?;
        if output.status.success() {
            return Ok(());
        }
        let messages = String::from_utf8(output.stderr)?;
        let numbers = messages.lines().filter_map(|it| it.split(':').nth(1)?.parse::<usize>().ok());
        let removed = numbers.filter_map(|it| {
            let line = lines
                .get_mut(it.checked_sub(2)?)
                .filter(|line| !line.contains(GPU) && !line.ends_with('{') && *line != "}")?;
            Some(std::mem::take(line))
        });
        if removed.collect::<String>().is_empty() {
            return Err(format!("no line is to blame for this:\n{messages}").into());
        }
    }
}
