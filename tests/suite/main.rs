//! Tests of Laneguard as its users see it. `LANEGUARD_BACKEND` chooses where the kernels run.

mod algo;
mod language;
mod book;
mod library;
mod runtime;
mod support;
mod ui;
