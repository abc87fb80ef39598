//! Tests of Laneguard as its users see it. `LANEGUARD_BACKEND` chooses where the kernels run.

mod algo;
mod library;
mod runtime;
mod support;
mod ui;
mod language;
mod mutation;
