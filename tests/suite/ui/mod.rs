//! What the compiler says to users.

mod lint_pages;
mod rustc;
mod snapshots;
