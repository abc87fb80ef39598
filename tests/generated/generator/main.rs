//! Writes five random, well-typed programs for each seed. Every loop is short.

mod accesses;
mod atomics;
mod expressions;
mod iterators;
mod names;
mod program;
mod races;
mod scope;
mod sieve;
mod statements;
mod types;

// The checker's fuzzer, which names its parts from the crate's root.
#[path = "../../fuzz/generate/mod.rs"]
mod generate;
#[allow(dead_code, reason = "only the fuzzer shrinks kernels")]
#[path = "../../fuzz/kernel.rs"]
mod kernel;
#[path = "../../fuzz/parse.rs"]
mod parse;
#[allow(dead_code, reason = "only the fuzzer shows kernels")]
#[path = "../../fuzz/print/mod.rs"]
mod print;
#[allow(dead_code, reason = "only the fuzzer edits kernels")]
#[path = "../../fuzz/tree.rs"]
mod tree;

use laneguard_check::Lint;
use std::fmt::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::{env, fs};

const QUICK_BATCH: Range<u64> = 0..24;

/// The seeds for one family of programs.
fn seeds(family: &str) -> Range<u64> {
    if env::var("LANEGUARD_ONLY").is_ok_and(|only| only != family) {
        return 0..0;
    }
    let Ok(text) = env::var("LANEGUARD_SEEDS") else { return QUICK_BATCH };
    let range =
        text.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
    range.expect("LANEGUARD_SEEDS should be a range, such as 100..200")
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-env-changed=LANEGUARD_SEEDS");
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    let (mut modules, mut table) = (String::new(), String::new());
    println!("cargo::rerun-if-env-changed=LANEGUARD_ONLY");
    for seed in seeds("values") {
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
    for few in Vec::from_iter(seeds("names")).chunks(10) {
        let mut own = Vec::from_iter(few.iter().copied().flat_map(names::generate));
        sieve::sift(&mut own, &folder)?;
        lines.extend(own);
    }
    fs::write(folder.join("names.rs"), lines.join("\n"))?;
    for seed in seeds("names") {
        writeln!(
            names,
            "crate::Names {{ seed: {seed}, on_host: names_{seed}::evaluate, \
             on_device: |grid, inputs, out| names_{seed}::run(grid, inputs, out) }},"
        )?;
    }
    let (lints, mut kernels) =
        (Vec::from_iter(Lint::ALL.iter().map(|lint| lint.name())).join(", "), String::new());
    for seed in seeds("atomics") {
        let (kind, items) = atomics::generate(seed);
        writeln!(
            modules,
            "#[laneguard::gpu] #[laneguard::allow({lints}, reason = \"to run it\")] pub mod atomics_{seed} {{ {items} {} }}",
            atomics::IN_TURN
        )?;
        writeln!(
            kernels,
            "crate::atomics::Atomics {{ seed: {seed}, kind: crate::atomics::Kind::{kind:?}, source: {items:?}, \
             in_turn: |grid, order, xs, empty, full, out| atomics_{seed}::in_turn(grid, order, xs, empty, full, out), \
             at_once: |grid, _, xs, empty, full, out| atomics_{seed}::run(grid, xs, empty, full, out) }},"
        )?;
    }
    let mut racers = String::new();
    for (seed, (kernel, entry)) in
        seeds("races").filter_map(|seed| Some((seed, races::generate(seed)?)))
    {
        writeln!(
            modules,
            "#[laneguard::gpu] #[laneguard::allow({lints}, reason = \"to run it\")] pub mod races_{seed} {{ {kernel} }}"
        )?;
        writeln!(racers, "{entry},")?;
    }
    let index = format!(
        "{modules}include!(\"names.rs\");\npub const RESULTS: usize = {};\n\
         pub const ALL: &[crate::Program] = &[\n{table}];\n\
         pub const ATOMICS: &[crate::atomics::Atomics] = &[\n{kernels}];\n\
         pub const RACES: &[crate::races::Racer] = &[\n{racers}];\n\
         pub const NAMES: &[crate::Names] = &[\n{names}];\n",
        names::RESULTS
    );
    Ok(fs::write(folder.join("programs.rs"), index)?)
}
