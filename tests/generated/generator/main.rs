//! Writes three random, well-typed programs for each seed. Every loop is short.

mod accesses;
mod expressions;
mod iterators;
mod names;
mod program;
mod scope;
mod sieve;
mod statements;
mod types;

use std::fmt::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::{env, fs};

const QUICK_BATCH: Range<u64> = 0..24;

fn seeds() -> Range<u64> {
    let Ok(text) = env::var("LANEGUARD_SEEDS") else { return QUICK_BATCH };
    let range =
        text.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
    range.expect("LANEGUARD_SEEDS should be a range, such as 100..200")
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-env-changed=LANEGUARD_SEEDS");
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    let (mut modules, mut table) = (String::new(), String::new());
    println!("cargo::rerun-if-env-changed=LANEGUARD_ONLY_NAMES");
    for seed in seeds().filter(|_| env::var_os("LANEGUARD_ONLY_NAMES").is_none()) {
        let path = folder.join(format!("seed_{seed}.rs"));
        fs::write(&path, program::generate(seed) + &accesses::generate(seed))?;
        writeln!(modules, "include!({path:?});")?;
        writeln!(
            table,
            "crate::Program {{ seed: {seed}, on_host: seed_{seed}::evaluate, \
             on_device: |gpu, inputs, out| seed_{seed}::run(gpu.threads(inputs.len()), inputs, out), \
             accesses: crate::Accesses {{ \
             on_host: |a, counts, xs, pairs, out| accesses_{seed}::evaluate(a, counts, xs, pairs, out, || ()), \
             on_device: |grid, [n, m], xs, pairs, out, width| accesses_{seed}::run(grid, n, m, xs, pairs, out, width) }} }},"
        )?;
    }
    let (mut lines, mut names) = (Vec::new(), String::new());
    // rustc searches the whole crate for each name that it lacks, so a few at a time are quickest.
    for few in Vec::from_iter(seeds()).chunks(10) {
        let mut own = Vec::from_iter(few.iter().copied().flat_map(names::generate));
        sieve::sift(&mut own, &folder)?;
        lines.extend(own);
    }
    fs::write(folder.join("names.rs"), lines.join("\n"))?;
    for seed in seeds() {
        writeln!(
            names,
            "crate::Names {{ seed: {seed}, on_host: names_{seed}::evaluate, \
             on_device: |grid, inputs, out| names_{seed}::run(grid, inputs, out) }},"
        )?;
    }
    let index = format!(
        "{modules}include!(\"names.rs\");\npub const RESULTS: usize = {};\n\
         pub const ALL: &[crate::Program] = &[\n{table}];\n\
         pub const NAMES: &[crate::Names] = &[\n{names}];\n",
        names::RESULTS
    );
    Ok(fs::write(folder.join("programs.rs"), index)?)
}
