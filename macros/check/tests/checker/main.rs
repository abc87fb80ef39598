//! The checker, on WGSL.

#[cfg(feature = "cli")]
mod command;
mod corpus;
mod evidence;
mod interface;
mod mutation;

use laneguard_check::{Dialect, Options, Report};
use naga::{EntryPoint, Module};

const PRELUDE: &str = include_str!("shaders/prelude.wgsl");
const RIGHT: [&str; 4] = [
    include_str!("shaders/shared.wgsl"),
    include_str!("shaders/buffers.wgsl"),
    include_str!("shaders/atomics.wgsl"),
    include_str!("shaders/layouts.wgsl"),
];

fn parse(source: &str) -> Module {
    naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)))
}

/// The prelude goes last, so that line numbers are those of `source`.
fn with_prelude(source: &str) -> String {
    format!("{source}\n{PRELUDE}")
}

/// The options that the command would use.
fn options(module: &Module, entry: &EntryPoint) -> Options<'static> {
    let mut options = Options::new(Dialect::Wgsl);
    options.single_workgroup = laneguard_check::unread_axes(module, entry);
    options.grid_is_inferred = true;
    options
}

fn check(module: &Module, entry: &EntryPoint) -> Report {
    laneguard_check::check(module, entry, &options(module, entry))
}
