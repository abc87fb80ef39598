//! What the compiler says to users.

mod lint_pages;
mod rebuilding;
mod remedies;
mod rustc;
mod snapshots;
