//! The README's program and message are real.

include!("program.rs");

const README: &str = include_str!("../../../README.md");

fn block(language: &str) -> &'static str {
    let after = README.split_once(&format!("```{language}\n")).expect("no such block").1;
    after.split_once("```").expect("the block is not closed").0
}

#[test]
fn the_program_runs() {
    assert_eq!(block("rust"), include_str!("program.rs"));
    main().unwrap();
}

#[test]
fn the_message_is_the_compilers() {
    assert!(include_str!("../../ui/book/missing_barrier.stderr").starts_with(block("text")));
}
