//! Environment variables that show what the macros do.

use laneguard_compiler::output::{Compiled, Listing, Stage};
use laneguard_compiler::{Input, output::Output};
use laneguard_interface::Choice;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Instant;

/// `LANEGUARD_VERIFY` has the compiler verify its IR after each pass.
pub fn wants_verification() -> bool {
    std::env::var_os("LANEGUARD_VERIFY").is_some()
}

pub fn compile(input: Input) -> Output {
    match wants_verification() {
        true => laneguard_compiler::compile_observed(input, None),
        false => laneguard_compiler::compile(input),
    }
}

pub fn wants_dump() -> bool {
    std::env::var_os("LANEGUARD_DUMP").is_some()
}

/// `LANEGUARD_DUMP` prints the IR at `all` stages, or at those that it lists with commas between.
/// If it names none, it prints the IR that the checker sees.
pub fn dump(name: &str, listings: &[Listing]) {
    let wanted = std::env::var("LANEGUARD_DUMP").unwrap_or_default();
    let is_named =
        |stage: Stage| wanted.split(',').any(|word| word == "all" || word == stage.name());
    let names_none = !listings.iter().any(|listing| is_named(listing.stage));
    for Listing { stage, variant, text } in listings {
        if is_named(*stage) {
            eprintln!("// `{name}`, at stage `{}` {variant}\n{text}", stage.name());
        } else if names_none && *stage == Stage::Checked && variant.is_empty() {
            eprintln!("// `{name}`, as it is checked\n{text}");
        }
    }
}

/// `LANEGUARD_WGSL_DIR` names a folder for every kernel's portable WGSL.
pub fn record(name: &str, portable: &str) {
    if let Some(folder) = std::env::var_os("LANEGUARD_WGSL_DIR").map(PathBuf::from) {
        let file = folder.join(format!("{name}-{:016x}.wgsl", hash(&portable)));
        if let Err(error) = std::fs::create_dir_all(file.parent().unwrap_or(&folder))
            .and_then(|()| std::fs::write(&file, portable))
        {
            eprintln!("laneguard: cannot write {}: {error}", file.display());
        }
    }
}

/// Its folder `runtime` gets the shaders that the runtime runs, as they are for Metal.
pub fn record_variants(compiled: &Compiled) {
    for variant in
        compiled.variants.iter().filter(|_| std::env::var_os("LANEGUARD_WGSL_DIR").is_some())
    {
        let mut lines = Vec::from_iter(variant.wgsl.lines());
        let zeroing = variant.alternatives.iter().find(|it| it.choice == Choice::ZeroShared);
        zeroing.into_iter().for_each(|it| lines[it.lines.start] = &it.wgsl);
        let kernel =
            compiled.sites.first().map(|site| (Path::new(&site.file).file_stem(), site.line));
        let (file, line) = kernel.unwrap_or_default();
        record(
            &format!("runtime/{}-{line}", file.unwrap_or_default().display()),
            &lines.join("\n"),
        );
    }
}

/// `LANEGUARD_TIMINGS` prints how long each expansion takes.
pub fn report_time(started: Instant, kernels: &[String], instances: usize) {
    if instances > 0 && std::env::var_os("LANEGUARD_TIMINGS").is_some() {
        eprintln!(
            "laneguard: {:.1} ms for {instances}: {}",
            started.elapsed().as_secs_f64() * 1e3,
            kernels.join(" ")
        );
    }
}

pub fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
