//! Runs compute shaders on the CPU and watches for races.
//!
//! Prepare a [`Program`] from a [`naga::Module`] once, then [`run`](Program::run) it over
//! [`Binding`]s as often as needed. The [`Mode`] decides how closely the run is watched.
//!
//! ```
//! use laneguard_sim::{Binding, Config, Mode, Program};
//!
//! let module = naga::front::wgsl::parse_str(
//!     "@group(0) @binding(0) var<storage, read_write> total: u32;
//!      @compute @workgroup_size(2) fn main() { total += 1u; }",
//! )?;
//! let mut total = [0];
//! let bindings = &mut [Binding::read_write(0, &mut total)];
//! let config = Config::new(Mode::DetectRaces);
//! let report = Program::new(&module, "main")?.run(bindings, [1, 1, 1], &config)?;
//! assert_eq!(report.race.unwrap().variable, "total");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # What is promised
//!
//! This crate is a part of `laneguard`, which depends on one exact version of it and shows none of
//! its types. The stable way in is `laneguard::Gpu::simulator`.
//!
//! You may use it directly on shaders of your own, but **its interface may change in any release**,
//! and so may its version of naga: pin it with `=`. Within one version, a seed replays the same run.
//! Between versions, a seed's schedule, which of several races is reported, the cost counts and the
//! wording of errors may all differ.

mod binding;
mod code;
mod config;
mod error;
mod layout;
mod lower;
mod operation;
mod report;
mod run;

pub use binding::{Binding, Texture, TextureFormat, TextureShape};
pub use config::{Config, Mode, Suspect, Watch};
pub use error::Error;
pub use report::{Access, AccessKind, Cost, Hang, HangCause, Race, Report, Step, Thread};

/// One entry point of a module, ready to run. It is `Send` and `Sync`.
#[derive(Debug)]
pub struct Program {
    code: code::Code,
}

const _: () = {
    const fn is_thread_safe<T: Send + Sync>() {}
    is_thread_safe::<(Program, Binding<'_>, Config, Report, Error)>();
};

impl Program {
    /// Validates `module` and prepares its compute entry point named `entry_point`.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], [`Error::NoEntryPoint`] or [`Error::Unsupported`].
    pub fn new(module: &naga::Module, entry_point: &str) -> Result<Self, Error> {
        Self::with_plain_buffers(module, entry_point, &[])
    }

    /// Like [`new`](Self::new), where the buffers at these bindings of group 0 hold only plain data.
    ///
    /// One that holds `f16`, or is an array of `atomic<u32>`, is *packed*: its races are found by
    /// the byte. `atomicStore` and `atomicAnd(word, !mask)` count as plain writes, and `atomicLoad`
    /// as a plain read of what shifts and masks keep of it.
    #[doc(hidden)]
    pub fn with_plain_buffers(
        module: &naga::Module,
        entry_point: &str,
        plain: &[u32],
    ) -> Result<Self, Error> {
        use naga::valid::{Capabilities, ValidationFlags, Validator};
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
        validator.validate(module).map_err(|error| Error::invalid(error.as_inner()))?;
        let mut entries = module.entry_points.iter();
        let entry =
            entries.find(|e| e.name == entry_point && e.stage == naga::ShaderStage::Compute);
        let entry = entry.ok_or_else(|| Error::NoEntryPoint(entry_point.to_owned()))?;
        Ok(Self { code: lower::lower(module, entry, plain)? })
    }

    /// Runs a grid of `workgroups`. Bindings that the entry point does not use are ignored.
    ///
    /// An access out of bounds reads zero or writes nothing.
    ///
    /// # Errors
    ///
    /// [`Error::Binding`], [`Error::SubgroupSize`] or [`Error::GridTooLarge`], before anything runs.
    /// A race or a hang is no error: it is in the [`Report`].
    pub fn run(
        &self,
        bindings: &mut [Binding<'_>],
        workgroups: [u32; 3],
        config: &Config,
    ) -> Result<Report, Error> {
        run::run(&self.code, bindings, workgroups, config, None)
    }

    /// Reports only the races that are watched for. For a pair of threads it runs only their
    /// workgroups, as a GPU may before it starts any other.
    #[doc(hidden)]
    pub fn confirm<'a>(
        &self,
        bindings: &mut [Binding<'_>],
        workgroups: [u32; 3],
        config: &Config,
        watch: impl Into<Watch<'a>>,
    ) -> Result<Report, Error> {
        run::run(&self.code, bindings, workgroups, config, Some(watch.into()))
    }
}
