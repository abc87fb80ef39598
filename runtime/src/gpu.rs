//! The handle to a device.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::hardware::{Hardware, Paced};
use crate::ledger::Ledger;
use crate::memory::{Allocation, Budget, Lists};
use crate::platform::{Instant, block_on, notify};
use crate::profile::Profilers;
use crate::simulator::{Races, Simulator};
use crate::sync::Patience;
use crate::{Error, Feature, GpuBuilder, Shader};

/// A device that runs kernels: a GPU through wgpu, or the simulator.
///
/// Clones share the device and its queue. Launches, writes and drops from one thread keep their
/// order.
///
/// ```
/// use laneguard::Gpu;
///
/// let gpu = Gpu::new()?;
/// let clone = gpu.clone();
/// let buffer = std::thread::spawn(move || clone.upload(&[1, 2, 3])).join().unwrap()?;
/// assert_eq!(buffer.gpu(), &gpu);
/// assert_eq!(buffer.read()?, [1, 2, 3]);
/// # Ok::<(), laneguard::Error>(())
/// ```
#[derive(Clone)]
pub struct Gpu(Arc<Inner>);

struct Inner {
    engine: Engine,
    common: Arc<Common>,
    budget: Budget,
    lists: Lists,
    name: String,
}

pub(crate) enum Engine {
    Hardware(Paced),
    Simulator(Box<Simulator>),
}

/// What a `Gpu` shares with its engine.
pub(crate) struct Common {
    pub features: wgpu::Features,
    pub limits: wgpu::Limits,
    pub ledger: Ledger,
    pub profilers: Profilers,
    /// See [`GpuBuilder::scramble_lanes`].
    pub scrambled_lanes: bool,
    /// Whether a device watches the accesses that have no proof.
    pub detects_races: bool,
    checks: AtomicU64,
}

impl Common {
    pub(crate) fn new(
        features: wgpu::Features,
        limits: wgpu::Limits,
        builder: &GpuBuilder,
    ) -> Arc<Self> {
        let (ledger, profilers, checks) = Default::default();
        let (scrambled_lanes, detects_races) = (builder.scrambled_lanes, builder.detects_races());
        Arc::new(Self {
            features,
            limits,
            ledger,
            profilers,
            scrambled_lanes,
            detects_races,
            checks,
        })
    }

    pub(crate) fn count_check(&self) {
        self.checks.fetch_add(1, Ordering::Relaxed);
    }
}

impl Drop for Common {
    fn drop(&mut self) {
        if let Err(error) = self.ledger.report_to_waiter(Patience::Block) {
            notify(format_args!("a launch failed and nothing read or waited for it: {error}"));
        }
    }
}

impl Gpu {
    /// Opens the best adapter or, if there is none, the simulator, saying so once on stderr.
    ///
    /// `LANEGUARD_BACKEND=gpu` makes a missing adapter an error, and `LANEGUARD_BACKEND=sim` chooses
    /// the simulator. `WGPU_BACKEND`, `WGPU_ADAPTER_NAME` and `WGPU_POWER_PREF` choose the adapter.
    ///
    /// `LANEGUARD_BACKEND=race` chooses the simulator with race detection.
    ///
    /// # Errors
    ///
    /// As [`GpuBuilder::build`].
    pub fn new() -> Result<Self, Error> {
        Self::builder().build()
    }

    /// [`new`](Self::new), as a future.
    ///
    /// ```
    /// pollster::block_on(async {
    ///     let gpu = laneguard::Gpu::new_async().await?;
    ///     let values = gpu.upload_async(&[1, 2, 3]).await?;
    ///     gpu.wait_async().await?;
    ///     assert_eq!(values.read_async().await?, [1, 2, 3]);
    ///     Ok::<(), laneguard::Error>(())
    /// })?;
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    pub async fn new_async() -> Result<Self, Error> {
        Self::builder().build_async().await
    }

    /// The CPU simulator with race detection: a race comes back as [`Error::Race`], and a wait that
    /// cannot end as [`Error::Hang`]. `LANEGUARD_SEED` chooses its schedule.
    ///
    /// ```
    /// use laneguard::{Error, prelude::*};
    ///
    /// #[kernel(workgroup_size = 2)]
    /// #[laneguard::allow(unproven_access, reason = "the simulator checks it")]
    /// fn scatter(t: Thread, slots: &[u32], out: &mut [u32]) {
    ///     out[slots[t.global_index()] as usize] = t.global_index() as u32;
    /// }
    ///
    /// let gpu = Gpu::simulator();
    /// let mut out = gpu.zeroed(4)?;
    /// scatter(gpu.threads(2), &gpu.upload(&[3, 3])?, &mut out)?;
    /// assert!(matches!(out.read(), Err(Error::Race { variable: "out", index: 3, .. })));
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    pub fn simulator() -> Self {
        Self::builder().build_simulator(Races::Detect)
    }

    /// Shares an application's device, using only the features and limits that it has.
    ///
    /// ```
    /// use laneguard::Gpu;
    ///
    /// # let application = Gpu::new()?;
    /// # let Ok((device, queue)) = application.as_wgpu() else { return Ok(()) };
    /// let gpu = Gpu::from_wgpu(device.clone(), queue.clone());
    /// assert_eq!(gpu.as_wgpu()?.0, device);
    /// assert_eq!(gpu.upload(&[1, 2])?.read()?, [1, 2]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    pub fn from_wgpu(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let common = Common::new(device.features(), device.limits(), &Self::builder());
        Self::on_device(device, queue, common, None)
    }

    /// Chooses the adapter, features or limits before opening.
    pub fn builder() -> GpuBuilder {
        GpuBuilder::default()
    }

    pub(crate) fn on_device(
        device: wgpu::Device,
        queue: wgpu::Queue,
        common: Arc<Common>,
        memory_limit: Option<u64>,
    ) -> Self {
        let info = device.adapter_info();
        let engine = Engine::Hardware(Paced::new(Hardware::new(device, queue, common.clone())));
        Self::assemble(engine, common, format!("{} ({})", info.name, info.backend), memory_limit)
    }

    pub(crate) fn assemble(
        engine: Engine,
        common: Arc<Common>,
        name: String,
        memory_limit: Option<u64>,
    ) -> Self {
        Self(Arc::new(Inner {
            engine,
            common,
            budget: Budget::new(memory_limit),
            lists: Lists::default(),
            name,
        }))
    }

    /// The adapter's name and wgpu backend, for people to read.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Whether kernels run on the CPU simulator.
    pub fn is_simulator(&self) -> bool {
        matches!(self.engine(), Engine::Simulator(_))
    }

    /// Whether kernels may use `feature` here.
    pub fn has(&self, feature: Feature) -> bool {
        self.0.common.features.contains(feature.to_wgpu())
    }

    /// The sizes that the device may give a subgroup, or `None` if it has no subgroups.
    ///
    /// These are what the adapter reports, and it may never use some of them. The simulator has every
    /// size, and keeps to a kernel's `subgroup_size`.
    ///
    /// ```
    /// let gpu = laneguard::Gpu::new()?;
    /// if let Some(sizes) = gpu.subgroup_sizes() {
    ///     assert!(*sizes.start() >= 4 && *sizes.end() <= 128);
    /// }
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    pub fn subgroup_sizes(&self) -> Option<std::ops::RangeInclusive<u32>> {
        let info = self.as_wgpu().ok().map(|(device, _)| device.adapter_info());
        let all = wgpu::MINIMUM_SUBGROUP_MIN_SIZE..=wgpu::MAXIMUM_SUBGROUP_MAX_SIZE;
        let sizes = info.map_or(all, |info| info.subgroup_min_size..=info.subgroup_max_size);
        self.has(Feature::Subgroups).then_some(sizes)
    }

    /// The device's limits.
    pub fn limits(&self) -> &wgpu::Limits {
        &self.0.common.limits
    }

    /// The wgpu device and its queue.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] on the simulator.
    pub fn as_wgpu(&self) -> Result<(&wgpu::Device, &wgpu::Queue), Error> {
        Ok(self.hardware("give out a wgpu device")?.device_and_queue())
    }

    /// The shaders that launches on this `Gpu` have used so far, oldest first.
    ///
    /// These differ from a kernel's portable `WGSL`. They have its checks for panics, and they are
    /// fitted to the device and to the sizes of a launch, so one kernel may have several.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 64)]
    /// fn clear(t: Thread, values: &mut [u32]) {
    ///     values[t.global_index()] = 0;
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// clear(gpu.threads(64), &mut gpu.zeroed(64)?)?;
    /// let [shader] = &gpu.shaders()[..] else { panic!("one kernel ran") };
    /// assert_eq!(shader.kernel, "clear");
    /// println!("{}", shader.wgsl);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    pub fn shaders(&self) -> Vec<Shader> {
        match self.engine() {
            Engine::Hardware(hardware) => hardware.pipelines.shaders(),
            Engine::Simulator(simulator) => simulator.shaders.shaders(),
        }
    }

    /// Lets a benchmark time launches on an adapter with no checks or clamps at all.
    ///
    /// # Safety
    ///
    /// While the checks are off, no thread of any launch may panic, or step a range past the end of
    /// its type.
    #[doc(hidden)]
    pub unsafe fn set_checks(&self, are_on: bool) {
        if let Engine::Hardware(hardware) = self.engine() {
            hardware.skips_checks.store(!are_on, Ordering::Relaxed);
        }
    }

    /// Starts the queued work without waiting for it. Work also starts by itself, within a
    /// millisecond if the device is idle, so few programs need this.
    ///
    /// # Errors
    ///
    /// [`Error::DeviceLost`]. A launch that fails is left for a read or a wait to report.
    pub fn flush(&self) -> Result<(), Error> {
        match self.engine() {
            Engine::Hardware(hardware) => hardware.flush(),
            Engine::Simulator(_) => Ok(()),
        }
    }

    /// Runs all that is queued, and reports a failed launch if one has not been reported yet.
    ///
    /// ```
    /// use laneguard::{Error, prelude::*};
    ///
    /// #[kernel(workgroup_size = 1)]
    /// fn require_even(_t: Thread, n: u32) {
    ///     assert!(n % 2 == 0, "{n} is odd");
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// require_even(gpu.threads(1), 7)?;
    /// assert!(matches!(gpu.wait(), Err(Error::Panic { message, .. }) if message == "7 is odd"));
    /// assert_eq!(gpu.wait(), Ok(()));
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The [`Error::Panic`], [`Error::Race`], [`Error::Hang`] or other failure of such a launch.
    /// Each is reported once.
    pub fn wait(&self) -> Result<(), Error> {
        block_on("wait_async", self.wait_with(Patience::Block))
    }

    /// [`wait`](Self::wait), which gives up with [`Error::Timeout`]. The work goes on.
    ///
    /// A timeout of zero looks for failures without blocking. The simulator runs each launch to its
    /// end inside the call that makes it, so there nothing is left to wait for: this never times
    /// out, and cannot bound the time that a kernel takes.
    ///
    /// ```
    /// use laneguard::Error;
    /// use std::time::Duration;
    ///
    /// # let gpu = laneguard::Gpu::new()?;
    /// let mut values = gpu.zeroed(2)?;
    /// values.fill(7)?;
    /// while let Err(error) = gpu.wait_timeout(Duration::from_millis(10)) {
    ///     assert!(matches!(error, Error::Timeout { .. }));
    /// }
    /// assert_eq!(values.read()?, [7, 7]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`wait`](Self::wait), and otherwise [`Error::Timeout`] if work is still running.
    pub fn wait_timeout(&self, timeout: Duration) -> Result<(), Error> {
        block_on(
            "wait_async",
            self.wait_with(Patience::BlockFor { timeout, since: Instant::now() }),
        )
    }

    /// [`wait`](Self::wait), which never blocks. It needs no particular executor.
    pub async fn wait_async(&self) -> Result<(), Error> {
        self.wait_with(Patience::Suspend).await
    }

    async fn wait_with(&self, patience: Patience) -> Result<(), Error> {
        match self.finish_work(patience).await {
            // A program that only ever peeks must still hear of the failures so far.
            finished @ (Ok(()) | Err(Error::Timeout { .. })) => {
                self.ledger().report_to_waiter(patience).and(finished)
            }
            failed => failed,
        }
    }

    pub(crate) async fn finish_work(&self, patience: Patience) -> Result<(), Error> {
        match self.engine() {
            Engine::Hardware(hardware) => hardware.finish(patience).await,
            // Its launches have run by the time they return.
            Engine::Simulator(_) => Ok(()),
        }
    }

    /// How often a buffer's contents or the order of lanes has been checked, for tests.
    #[doc(hidden)]
    pub fn checks_made(&self) -> u64 {
        self.0.common.checks.load(Ordering::Relaxed)
    }

    pub(crate) fn engine(&self) -> &Engine {
        &self.0.engine
    }

    pub(crate) fn hardware(&self, action: &str) -> Result<&Hardware, Error> {
        match self.engine() {
            Engine::Hardware(hardware) => Ok(hardware),
            Engine::Simulator(_) => Err(Error::unsupported(format!(
                "this `Gpu` is the simulator, which cannot {action}"
            ))),
        }
    }

    pub(crate) fn ledger(&self) -> &Ledger {
        &self.0.common.ledger
    }

    pub(crate) fn profilers(&self) -> &Profilers {
        &self.0.common.profilers
    }

    pub(crate) fn lists(&self) -> &Lists {
        &self.0.lists
    }

    pub(crate) fn budget(&self) -> &Budget {
        &self.0.budget
    }

    pub(crate) fn check_owns(
        &self,
        allocation: &Allocation,
        subject: impl fmt::Display,
    ) -> Result<(), Error> {
        if *self == allocation.gpu {
            return Ok(());
        }
        Err(Error::ForeignResource { subject: subject.to_string() })
    }
}

/// Two are equal if one is a clone of the other, so that they can use each other's buffers.
impl PartialEq for Gpu {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Gpu {}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Gpu").field(&self.name()).finish()
    }
}
