//! Runs compute shaders on the CPU and watches for races.
//!
//! Prepare a [`Program`] from a [`naga::Module`] once, then [`run`](Program::run) it over
//! [`Binding`]s as often as needed. The [`Mode`] decides how closely the run is watched.

mod binding;
mod config;
mod error;
mod report;

pub use binding::{Binding, Texture, TextureFormat};
pub use config::{Config, Mode};
pub use error::Error;
pub use report::{Access, AccessKind, Cost, Hang, HangCause, Race, Report, Step, Thread};

/// One entry point of a module, ready to run. It is `Send` and `Sync`.
#[derive(Debug)]
pub struct Program {}

impl Program {
    /// Validates `module` and prepares its compute entry point named `entry_point`.
    pub fn new(_module: &naga::Module, entry_point: &str) -> Result<Self, Error> {
        Err(Error::NoEntryPoint(entry_point.to_owned()))
    }

    /// Runs a grid of `workgroups`. Bindings that the entry point does not use are ignored.
    ///
    /// An access out of bounds reads zero or writes nothing.
    pub fn run(
        &self,
        _bindings: &mut [Binding<'_>],
        _workgroups: [u32; 3],
        _config: &Config,
    ) -> Result<Report, Error> {
        Ok(Report::default())
    }
}
