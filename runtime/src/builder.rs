//! Choosing and opening a device.

use std::env;
use std::sync::Once;

use crate::gpu::{Common, Engine};
use crate::platform::{IS_BROWSER, block_on, notify};
use crate::simulator::{self, Races, Simulator};
use crate::{Error, Feature, Gpu};

/// What runs the kernels.
///
/// ```
/// use laneguard::{Backend, Gpu};
///
/// assert!(Gpu::builder().backend(Backend::Cpu).build()?.is_simulator());
/// # Ok::<(), laneguard::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// A wgpu adapter. Having none is an error.
    Gpu,
    /// The simulator with race detection, as [`Gpu::simulator`].
    Simulator,
    /// The simulator at full speed, with no race detection.
    Cpu,
}

/// The choices behind a [`Gpu`]. What is left unset is as for [`Gpu::new`].
///
/// ```
/// use laneguard::{Feature, Gpu, wgpu};
///
/// // No more than a browser promises.
/// let gpu = Gpu::builder().without(Feature::Subgroups).limits(wgpu::Limits::default()).build()?;
/// assert!(!gpu.has(Feature::Subgroups));
/// assert_eq!(gpu.limits().max_compute_invocations_per_workgroup, 256);
/// # Ok::<(), laneguard::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "a builder does nothing until it is built"]
pub struct GpuBuilder {
    backend: Option<Backend>,
    adapter: Option<wgpu::Adapter>,
    adapter_name: Option<String>,
    without: wgpu::Features,
    limits: Option<wgpu::Limits>,
    memory_limit: Option<u64>,
    seed: Option<u64>,
    detect_races: Option<bool>,
    pub(crate) scrambled_lanes: bool,
}

impl Gpu {
    /// The adapters of the backends that `WGPU_BACKEND` allows, for [`GpuBuilder::adapter`].
    ///
    /// ```
    /// use laneguard::Gpu;
    ///
    /// for adapter in Gpu::adapters() {
    ///     let name = adapter.get_info().name;
    ///     assert!(Gpu::builder().adapter(adapter).build()?.name().starts_with(&name));
    /// }
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    pub fn adapters() -> Vec<wgpu::Adapter> {
        block_on("adapters_async", async { Ok(Self::adapters_async().await) }).unwrap_or_default()
    }

    /// [`adapters`](Self::adapters), as a future.
    pub async fn adapters_async() -> Vec<wgpu::Adapter> {
        match instance() {
            Some(instance) => instance.enumerate_adapters(wgpu::Backends::all()).await,
            None => Vec::new(),
        }
    }
}

impl GpuBuilder {
    /// Overrides `LANEGUARD_BACKEND`.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend: Some(backend), ..self }
    }

    /// Opens this adapter.
    pub fn adapter(self, adapter: wgpu::Adapter) -> Self {
        Self { adapter: Some(adapter), ..self.backend(Backend::Gpu) }
    }

    /// Opens the first adapter whose name contains `part`, in any case.
    pub fn adapter_named(self, part: &str) -> Self {
        Self { adapter_name: Some(part.to_owned()), ..self.backend(Backend::Gpu) }
    }

    /// Does without a feature, as a lesser device would have to.
    pub fn without(self, feature: Feature) -> Self {
        Self { without: self.without | feature.to_wgpu(), ..self }
    }

    /// Keeps within these limits as well as the device's. `wgpu::Limits::default()` is what every
    /// browser has.
    pub fn limits(self, limits: wgpu::Limits) -> Self {
        Self { limits: Some(limits), ..self }
    }

    /// Refuses, with [`Error::OutOfMemory`], a buffer or texture that takes the total past `bytes`.
    ///
    /// ```
    /// use laneguard::{Error, Gpu};
    ///
    /// let gpu = Gpu::builder().memory_limit(1024).build()?;
    /// let first = gpu.zeroed::<u8>(800)?;
    /// assert!(matches!(gpu.zeroed::<u8>(800), Err(Error::OutOfMemory { .. })));
    /// drop(first);
    /// assert_eq!(gpu.zeroed::<u8>(800)?.len(), 800);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    pub fn memory_limit(self, bytes: u64) -> Self {
        Self { memory_limit: Some(bytes), ..self }
    }

    /// Chooses the simulator's schedule, and overrides `LANEGUARD_SEED`.
    ///
    /// Only [`Backend::Simulator`] takes a seed.
    ///
    /// ```
    /// use laneguard::{Backend, Gpu};
    ///
    /// let gpu = Gpu::builder().backend(Backend::Simulator).seed(7).build()?;
    /// assert_eq!(gpu.seed(), Some(7));
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Watches the accesses that were not proved free of races, allowed or not, while kernels run on the
    /// adapter. A race comes back from the next read or wait as [`Error::Race`], whatever the order in
    /// which its two accesses ran. A proved kernel runs unchanged, and the simulator watches all accesses.
    ///
    /// It is off unless `LANEGUARD_DETECT_RACES` is `1`. A watched launch needs one more storage buffer,
    /// of 4 to 16 bytes for each element that it watches. If the device cannot give that, the launch fails.
    ///
    /// ```
    /// use laneguard::{Error, prelude::*};
    ///
    /// #[kernel(workgroup_size = 4)]
    /// #[laneguard::allow(unproven_access, reason = "no two keys share a slot")]
    /// fn place(t: Thread, keys: &[u32], table: &mut [u32]) {
    ///     let key = keys[t.global_index()];
    ///     table[key as usize % table.len()] = key;
    /// }
    ///
    /// let gpu = Gpu::builder().detect_races(true).build()?;
    /// let mut table = gpu.zeroed(10)?;
    /// place(gpu.threads(4), &gpu.upload(&[11, 23, 35, 43])?, &mut table)?;
    /// assert!(matches!(table.read(), Err(Error::Race { variable: "table", index: 3, .. })));
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    pub fn detect_races(self, detect: bool) -> Self {
        Self { detect_races: Some(detect), ..self }
    }

    /// Makes the device fail the test of its lanes' order: the probe numbers its threads backwards.
    #[doc(hidden)]
    pub fn scramble_lanes(self) -> Self {
        Self { scrambled_lanes: true, ..self }
    }

    /// Opens the device.
    ///
    /// # Errors
    ///
    /// [`Error::NoAdapter`] if a GPU or a name was asked for and no adapter fits,
    /// [`Error::Backend`] if the adapter will not open, and [`Error::Unsupported`] for an unknown
    /// `LANEGUARD_BACKEND`.
    pub fn build(self) -> Result<Gpu, Error> {
        block_on("Gpu::new_async` or `build_async", self.build_async())
    }

    /// [`build`](Self::build), as a future.
    pub async fn build_async(self) -> Result<Gpu, Error> {
        self.detect_races.map_or_else(races_from_env, Ok)?;
        let backend = self.backend.map_or_else(backend_from_env, |chosen| Ok(Some(chosen)))?;
        match backend {
            Some(Backend::Simulator) => return Ok(self.build_simulator(Races::Detect)),
            Some(Backend::Cpu) => return Ok(self.build_simulator(Races::Ignore)),
            Some(Backend::Gpu) | None => {}
        }
        let name = self.adapter_name.clone().or_else(|| env::var("WGPU_ADAPTER_NAME").ok());
        let adapter = match (&self.adapter, name.filter(|name| !name.is_empty())) {
            (Some(adapter), _) => adapter.clone(),
            (None, Some(name)) => named_adapter(&name).await?,
            (None, None) => match best_adapter().await {
                Ok(adapter) => adapter,
                Err(_) if backend.is_none() => {
                    static NOTICE: Once = Once::new();
                    NOTICE.call_once(|| {
                        notify(format_args!("no GPU adapter; running kernels on the CPU simulator"))
                    });
                    return Ok(self.build_simulator(Races::Ignore));
                }
                Err(error) => return Err(error),
            },
        };
        self.open(&adapter).await
    }

    fn features(&self) -> wgpu::Features {
        let all = Feature::ALL.iter().map(|feature| feature.to_wgpu());
        all.fold(wgpu::Features::empty(), wgpu::Features::union) - self.without
    }

    fn narrow(&self, limits: wgpu::Limits) -> wgpu::Limits {
        match &self.limits {
            Some(own) => limits.or_worse_values_from(own),
            None => limits,
        }
    }

    async fn open(&self, adapter: &wgpu::Adapter) -> Result<Gpu, Error> {
        let wanted = self.features() | wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES;
        let features = wanted & adapter.features();
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("laneguard"),
            required_features: features,
            required_limits: self.narrow(adapter.limits()),
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(|error| {
            Error::backend(format_args!("a device on `{}`", adapter.get_info().name), error)
        })?;
        // wgpu may grant more than it was asked for.
        let common = Common::new(features, self.narrow(device.limits()), self);
        let gpu = Gpu::on_device(device, queue, common, self.memory_limit);
        if let Engine::Hardware(hardware) = gpu.engine()
            && IS_BROWSER
            && gpu.has(Feature::Subgroups)
        {
            hardware.probe_usual_shapes().await?;
        }
        Ok(gpu)
    }

    pub(crate) fn detects_races(&self) -> bool {
        self.detect_races.unwrap_or_else(|| races_from_env() == Ok(true))
    }

    pub(crate) fn chosen_seed(&self) -> Option<u64> {
        self.seed.or_else(simulator::seed_from_env)
    }

    pub(crate) fn build_simulator(self, races: Races) -> Gpu {
        let limits = self.narrow(simulator::limits());
        let common = Common::new(self.features(), limits, &self);
        let races = if self.detects_races() { Races::Detect } else { races };
        let simulator = Simulator::new(common.clone(), races, self.chosen_seed());
        let name = String::from("CPU simulator");
        Gpu::assemble(Engine::Simulator(Box::new(simulator)), common, name, self.memory_limit)
    }
}

fn backend_from_env() -> Result<Option<Backend>, Error> {
    let value = env::var_os("LANEGUARD_BACKEND").unwrap_or_default();
    match value.to_string_lossy().to_ascii_lowercase().as_str() {
        "" => Ok(None),
        "gpu" => Ok(Some(Backend::Gpu)),
        "sim" => Ok(Some(Backend::Cpu)),
        "race" => Ok(Some(Backend::Simulator)),
        other => Err(Error::unsupported(format!(
            "LANEGUARD_BACKEND is `{other}`, but must be `gpu`, `sim`, `race` or unset"
        ))),
    }
}

/// `None` on a platform for which wgpu was built with no backend.
fn races_from_env() -> Result<bool, Error> {
    match env::var_os("LANEGUARD_DETECT_RACES").unwrap_or_default().to_string_lossy().as_ref() {
        "" | "0" => Ok(false),
        "1" => Ok(true),
        other => Err(Error::unsupported(format!(
            "LANEGUARD_DETECT_RACES is `{other}`, but must be `1`, `0` or unset"
        ))),
    }
}

fn instance() -> Option<wgpu::Instance> {
    if wgpu::Instance::enabled_backend_features().is_empty() {
        return None;
    }
    Some(wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()))
}

async fn best_adapter() -> Result<wgpu::Adapter, Error> {
    let reason = String::from("wgpu was built with no backend for this platform");
    let instance = instance().ok_or(Error::NoAdapter { reason })?;
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::from_env()
            .unwrap_or(wgpu::PowerPreference::HighPerformance),
        ..Default::default()
    };
    let request = instance.request_adapter(&options);
    request.await.map_err(|error| Error::NoAdapter { reason: error.to_string() })
}

async fn named_adapter(part: &str) -> Result<wgpu::Adapter, Error> {
    let mut adapters = Gpu::adapters_async().await;
    let names: Vec<String> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    match names.iter().position(|name| name.to_lowercase().contains(&part.to_lowercase())) {
        Some(found) => Ok(adapters.swap_remove(found)),
        None => Err(Error::NoAdapter { reason: format!("none of {names:?} is named `{part}`") }),
    }
}
