//! The listings on each lint's page, which is both the book's and `--explain`'s.

use super::rustc::{compile, messages};
use laneguard_check::Lint;
use std::path::Path;

/// The messages that the listing under a heading draws.
fn messages_for(lint: Lint, heading: &str) -> Vec<String> {
    let page = lint.explanation().replace('\r', "");
    let opening = format!("## {heading}\n\n```rust\n");
    let listing = page.split_once(&opening).and_then(|(_, rest)| rest.split_once("```"));
    let (listing, _) = listing.unwrap_or_else(|| panic!("{lint} has no listing under {heading}"));
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{lint}_{heading}.rs"));
    std::fs::write(&file, format!("use laneguard::prelude::*;\n{listing}")).unwrap();
    messages(&compile(&file)).into_iter().map(|(_, message)| message).collect()
}

#[test]
fn the_wrong_listing_draws_its_lint_once_and_the_right_one_nothing() {
    let mut faults = Vec::new();
    for &lint in Lint::ALL {
        assert_eq!(lint.explanation().matches("```rust").count(), 2, "{lint}: untested listings");
        let (wrong, right) = (messages_for(lint, "Wrong"), messages_for(lint, "Right"));
        if !matches!(&wrong[..], [only] if only.contains(&format!("[{lint}]"))) {
            faults.push(format!("{lint}, wrong:\n{}", wrong.concat()));
        }
        if !right.is_empty() {
            faults.push(format!("{lint}, right:\n{}", right.concat()));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
