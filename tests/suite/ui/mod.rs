//! What the compiler says to users.

mod lint_pages;
mod rebuilding;
mod rustc;
mod snapshots;
