//! Writes each lint's right listing as a module, for `suite/ui/remedies.rs` to run.

use laneguard_check::Lint;
use std::{env, fs, path::Path};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let mut modules = String::new();
    for lint in Lint::ALL {
        let page = lint.explanation().replace('\r', "");
        let listing =
            page.split_once("## Right\n\n```rust\n").and_then(|it| it.1.split_once("```"));
        let listing = listing.ok_or(format!("{lint} has no right listing"))?.0;
        let listing = listing.replacen("\nfn ", "\npub fn ", 1);
        modules += &format!("mod {lint} {{ use laneguard::prelude::*;\n{listing}}}\n");
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("right_listings.rs"), modules)?)
}
