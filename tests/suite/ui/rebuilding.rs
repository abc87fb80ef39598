//! The shaders that are kept from one build to the next.

use std::fs;
use std::path::Path;
use std::process::Command;

/// Prints what the kernel computes, and the line on which it panics.
const PROGRAM: &str = r#"use laneguard::prelude::*;
#[gpu] mod library { pub fn step(x: u32) -> u32 { x + 1 } }
#[kernel(workgroup_size = 2)] fn run(t: Thread, v: &mut [u32]) { v[t.global_index()] = library::step(10); }
fn main() {
    let gpu = Gpu::simulator();
    let mut v = gpu.zeroed(1).unwrap();
    run(gpu.threads(2), &mut v).unwrap();
    let Err(laneguard::Error::Panic { location, .. }) = gpu.wait() else { return };
    print!("{} on {}", v.read().unwrap()[0], location.line);
}"#;

#[test]
fn a_kernel_is_compiled_again_only_if_it_has_changed() {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let (file, incremental) = (scratch.join("rebuilt.rs"), scratch.join("rebuilt-incremental"));
    let _ = fs::remove_dir_all(&incremental);
    let build_and_run = |text: &str| {
        fs::write(&file, text).unwrap();
        let mut rustc = super::rustc::command();
        rustc
            .env_remove("LANEGUARD_VERIFY")
            .arg(format!("-Cincremental={}", incremental.display()));
        assert!(rustc.arg(&file).status().unwrap().success());
        let output = Command::new(scratch.join("rebuilt")).output().unwrap().stdout;
        let kept = fs::read_dir(incremental.join("laneguard")).unwrap().next().unwrap().unwrap();
        (String::from_utf8(output).unwrap(), kept.metadata().unwrap().modified().unwrap())
    };
    let first = build_and_run(PROGRAM);
    assert_eq!(first.0, "11 on 3");
    assert_eq!(build_and_run(&format!("{PROGRAM} fn host() {{}}")), first);
    assert_eq!(build_and_run(&format!("\n{PROGRAM}")).0, "11 on 4");
    assert_eq!(build_and_run(&format!("\n{PROGRAM}").replace("x + 1", "x + 2")).0, "12 on 4");
}
