//! Environment variables that show what the macros do.

use laneguard_compiler::output::Compiled;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::time::Instant;

/// `LANEGUARD_DUMP` prints the IR that the checker sees.
pub fn wants_dump() -> bool {
    std::env::var_os("LANEGUARD_DUMP").is_some()
}

/// `LANEGUARD_WGSL_DIR` names a folder for every kernel's portable WGSL.
pub fn record(name: &str, compiled: &Compiled) {
    if let Some(checked) = &compiled.checked {
        eprintln!("// `{name}`, as it is checked\n{checked}");
    }
    if let Some(folder) = std::env::var_os("LANEGUARD_WGSL_DIR").map(PathBuf::from) {
        let file = folder.join(format!("{name}-{:016x}.wgsl", hash(&compiled.portable)));
        if let Err(error) = std::fs::create_dir_all(&folder)
            .and_then(|()| std::fs::write(&file, &compiled.portable))
        {
            eprintln!("laneguard: cannot write {}: {error}", file.display());
        }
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
