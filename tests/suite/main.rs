//! Tests of Laneguard as its users see it. `LANEGUARD_BACKEND` chooses where the kernels run.

mod algo;
mod backend;
mod book;
mod language;
mod library;
mod readme;
mod runtime;
mod support;
mod ui;
