//! Time on the device, by kernel.

use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::platform::block_on;
use crate::sync::{Patience, lock};
use crate::{Error, Feature, Gpu};

/// Times the launches that any thread makes on a `Gpu` until it is finished or dropped.
///
/// ```
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = 64)]
/// fn count(_t: Thread, total: &AtomicU32) {
///     total.fetch_add(1);
/// }
///
/// let gpu = Gpu::new()?;
/// # if !gpu.has(laneguard::Feature::Timestamps) { return Ok(()) }
/// let mut total = gpu.zeroed::<u32>(1)?;
/// let profiler = gpu.profiler()?;
/// count(gpu.threads(64), &mut total)?;
/// count(gpu.threads(64), &mut total)?;
/// let profile = profiler.finish()?;
/// println!("{profile}");
/// let [time] = profile.kernels() else { panic!("one kernel ran") };
/// assert_eq!((time.name, time.launches), ("count", 2));
/// assert_eq!(profile.total(), time.shortest + time.longest);
/// # Ok::<(), laneguard::Error>(())
/// ```
#[must_use = "a profiler stops when it is dropped"]
pub struct Profiler {
    gpu: Gpu,
    sink: Sink,
}

/// The time that launches took on the device. It prints as a table.
///
/// [`Profiler`] has an example.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    kernels: Vec<KernelTime>,
    /// Nanoseconds on the device's clock.
    span: Option<Range<u64>>,
}

/// The time that the launches of one kernel took.
///
/// [`Profiler`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct KernelTime {
    /// The kernel's name.
    pub name: &'static str,
    /// How often it ran.
    pub launches: u64,
    /// The sum over its launches.
    pub total: Duration,
    /// Its fastest launch.
    pub shortest: Duration,
    /// Its slowest launch.
    pub longest: Duration,
}

type Sink = Arc<Mutex<Profile>>;

/// The profilers that are running on a `Gpu`.
#[derive(Default)]
pub(crate) struct Profilers {
    any: AtomicBool,
    sinks: Mutex<Vec<Sink>>,
}

/// The profilers that were running when a launch was made.
pub(crate) struct Audience(Vec<Sink>);

impl Profilers {
    pub(crate) fn audience(&self) -> Option<Audience> {
        self.any.load(Ordering::Relaxed).then(|| Audience(lock(&self.sinks).clone()))
    }

    fn edit(&self, edit: impl FnOnce(&mut Vec<Sink>)) {
        let mut sinks = lock(&self.sinks);
        edit(&mut sinks);
        self.any.store(!sinks.is_empty(), Ordering::Relaxed);
    }
}

impl Audience {
    pub(crate) fn tell(&self, kernel: &'static str, nanoseconds: &Range<u64>) {
        self.0.iter().for_each(|sink| lock(sink).add(kernel, nanoseconds));
    }
}

impl Gpu {
    /// Starts timing launches with the device's own clock. The simulator uses the host's.
    ///
    /// # Errors
    ///
    /// [`Error::MissingFeature`] without [`Feature::Timestamps`].
    pub fn profiler(&self) -> Result<Profiler, Error> {
        if !self.has(Feature::Timestamps) {
            let subject = String::from("a profiler");
            return Err(Error::MissingFeature { subject, feature: Feature::Timestamps });
        }
        let sink = Sink::default();
        self.profilers().edit(|sinks| sinks.push(sink.clone()));
        Ok(Profiler { gpu: self.clone(), sink })
    }
}

impl Profiler {
    /// Waits for the queued work and returns its times. Failed launches are left for a read or a
    /// wait to report.
    ///
    /// # Errors
    ///
    /// Only [those of the device](Error).
    pub fn finish(self) -> Result<Profile, Error> {
        block_on("finish_async", self.finish_with(Patience::Block))
    }

    /// [`finish`](Self::finish), which never blocks.
    pub async fn finish_async(self) -> Result<Profile, Error> {
        self.finish_with(Patience::Suspend).await
    }

    async fn finish_with(self, patience: Patience) -> Result<Profile, Error> {
        self.gpu.finish_work(patience).await?;
        let mut profile = lock(&self.sink).clone();
        profile.kernels.sort_by_key(|kernel| std::cmp::Reverse(kernel.total));
        Ok(profile)
    }
}

impl Drop for Profiler {
    fn drop(&mut self) {
        self.gpu.profilers().edit(|sinks| sinks.retain(|sink| !Arc::ptr_eq(sink, &self.sink)));
    }
}

impl fmt::Debug for Profiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Profiler").field("gpu", &self.gpu).finish_non_exhaustive()
    }
}

impl Profile {
    /// Each kernel that ran, the costliest first.
    pub fn kernels(&self) -> &[KernelTime] {
        &self.kernels
    }

    /// The sum over all launches.
    pub fn total(&self) -> Duration {
        self.kernels.iter().map(|kernel| kernel.total).sum()
    }

    /// From the start of the first launch to the end of the last, with all that came between.
    pub fn elapsed(&self) -> Duration {
        self.span.as_ref().map_or(Duration::ZERO, length)
    }

    fn add(&mut self, name: &'static str, span: &Range<u64>) {
        let whole = self.span.get_or_insert(span.clone());
        *whole = whole.start.min(span.start)..whole.end.max(span.end);
        let time = length(span);
        match self.kernels.iter_mut().find(|kernel| kernel.name == name) {
            Some(kernel) => {
                kernel.launches += 1;
                kernel.total += time;
                kernel.shortest = kernel.shortest.min(time);
                kernel.longest = kernel.longest.max(time);
            }
            None => self.kernels.push(KernelTime {
                name,
                launches: 1,
                total: time,
                shortest: time,
                longest: time,
            }),
        }
    }
}

fn length(nanoseconds: &Range<u64>) -> Duration {
    Duration::from_nanos(nanoseconds.end.saturating_sub(nanoseconds.start))
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.kernels.iter().map(|kernel| kernel.name.len()).fold(6, usize::max);
        writeln!(
            f,
            "{:width$}  launches       total        mean    shortest     longest",
            "kernel"
        )?;
        for KernelTime { name, launches, total, shortest, longest } in &self.kernels {
            let mean = total.div_f64(*launches as f64);
            writeln!(
                f,
                "{name:width$}  {launches:8}  {total:>10.2?}  {mean:>10.2?}  {shortest:>10.2?}  \
                 {longest:>10.2?}"
            )?;
        }
        write!(f, "{:.2?} in kernels, {:.2?} from first to last", self.total(), self.elapsed())
    }
}
