//! Holds the checker against the simulator, on generated kernels in both dialects.
//!
//! `LANEGUARD_FUZZ_SEEDS=0..100000` chooses the kernels, and `--nocapture` shows the counts.
//!
//! `generate` writes text, `parse` makes it a `tree`, and `print` writes that as WGSL or Rust.
//! `subject` has it checked and compiled. `judge` then asks for a `launch` or a `replay`.

mod agreement;
mod batch;
mod compile;
mod failure;
mod generate;
mod guards;
mod judge;
mod kernel;
mod launch;
mod parse;
mod print;
mod replay;
mod respell;
mod sizes;
mod subject;
mod tables;
mod termination;
mod tree;
