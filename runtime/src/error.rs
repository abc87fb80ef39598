//! Everything that can go wrong, as a value.

use std::fmt;
use std::time::Duration;

use crate::{Feature, Limit};

/// Why a call failed, or why an earlier launch did.
///
/// A `subject` says in words which kernel, parameter or buffer is meant.
///
/// A call names under *Errors* what is particular to it. Besides those, any call that uses the
/// device may give [`DeviceLost`](Self::DeviceLost), [`OutOfMemory`](Self::OutOfMemory) or
/// [`Backend`](Self::Backend).
///
/// ```
/// use laneguard::{Error, prelude::*};
///
/// #[kernel(workgroup_size = 4)]
/// fn clear(t: Thread, values: &mut [u32]) {
///     values[t.global_index()] = 0;
/// }
///
/// let gpu = Gpu::new()?;
/// let mut values = gpu.upload(&[1, 2, 3])?;
/// clear(gpu.threads(4), &mut values)?;
/// let Err(Error::Panic { thread, message, .. }) = values.read() else { panic!("it fits") };
/// assert_eq!(thread, 3);
/// assert_eq!(message, "index out of bounds: the len is 3 but the index is 3");
/// # Ok::<(), laneguard::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A thread of a kernel panicked.
    #[non_exhaustive]
    Panic {
        /// The kernel's name.
        kernel: &'static str,
        /// Where it panicked.
        location: Location,
        /// The global index of the first thread that did.
        thread: usize,
        /// What Rust would have printed.
        message: String,
        /// The [`Race`](Self::Race) that was seen in the same launch, if any. Threads run
        /// on after a panic and may then race, but an access that was not proved may also have
        /// raced first and caused the panic.
        race: Option<Box<Error>>,
    },
    /// The simulator, or a device that [detects races](crate::GpuBuilder::detect_races), saw two
    /// accesses to one element that nothing orders, one of them a write.
    #[non_exhaustive]
    Race {
        /// The kernel's name.
        kernel: &'static str,
        /// The parameter or shared variable.
        variable: &'static str,
        /// The element's index in it. In a tensor, this counts the buffer's elements from its first.
        index: usize,
        /// The access that ran first.
        first: RacingAccess,
        /// The other access.
        second: RacingAccess,
    },
    /// A loop or a wait cannot end.
    #[non_exhaustive]
    Hang {
        /// The kernel's name.
        kernel: &'static str,
        /// Where it is stuck.
        location: Location,
        /// The global index of a thread that is.
        thread: usize,
    },
    /// More items were pushed to an append buffer than it holds.
    #[non_exhaustive]
    Overflow {
        /// The buffer.
        subject: String,
        /// The capacity that would have held them all. The count stops at 2^31, which is more
        /// than a kernel can take.
        needed: usize,
        /// The capacity it has.
        capacity: usize,
    },
    /// A number is past what the device or the kernel allows.
    #[non_exhaustive]
    Limit {
        /// The kernel, parameter or buffer.
        subject: String,
        /// Which limit.
        limit: Limit,
        /// The number asked for, or `u64::MAX` if it is larger still.
        requested: u64,
        /// The most that is allowed.
        maximum: u64,
    },
    /// The device lacks a feature.
    #[non_exhaustive]
    MissingFeature {
        /// What needs it.
        subject: String,
        /// The feature.
        feature: Feature,
    },
    /// Two lengths that must be equal are not.
    #[non_exhaustive]
    Length {
        /// What has the wrong length.
        subject: String,
        /// The length it must have.
        expected: usize,
        /// The length it has.
        actual: usize,
    },
    /// A range is not within its buffer, its axis of a tensor, or the mip levels of a texture.
    #[non_exhaustive]
    Range {
        /// The range's start.
        start: usize,
        /// The range's end, exclusive.
        end: usize,
        /// The buffer's length.
        len: usize,
    },
    /// Part of a buffer cannot be viewed as other elements, as it does not hold whole ones.
    #[non_exhaustive]
    Misaligned {
        /// Bytes from the start of the buffer to that part.
        offset: usize,
        /// Bytes in that part.
        bytes: usize,
        /// Bytes in one of the other elements.
        element_size: usize,
    },
    /// A tensor cannot have these axes or strides.
    #[non_exhaustive]
    Shape {
        /// Why not.
        reason: String,
    },
    /// A buffer or texture belongs to another [`Gpu`](crate::Gpu).
    #[non_exhaustive]
    ForeignResource {
        /// The buffer or texture.
        subject: String,
    },
    /// Two wrappers of one wgpu resource are used together, and one is written.
    #[non_exhaustive]
    Aliased {
        /// The two uses.
        subject: String,
    },
    /// A launch's sizes are outside those for which the kernel was proved free of races.
    ///
    /// The launch returns this if its arguments show it. Sizes in buffers, tickets and sums are
    /// checked by the kernel, and then the next read or wait returns it.
    #[non_exhaustive]
    Precondition {
        /// The kernel's name.
        kernel: &'static str,
        /// The access whose proof needs the condition.
        location: Location,
        /// The condition that does not hold.
        condition: &'static str,
    },
    /// A buffer is not `#[distinct]` or `#[sorted]` as its parameter says, or a table of
    /// [`Offset`](crate::device::Offset) falls. The kernel did not run.
    #[non_exhaustive]
    FalseFact {
        /// The kernel's name.
        kernel: &'static str,
        /// The parameter.
        parameter: &'static str,
        /// The index of the first element that is wrong.
        index: usize,
        /// What must hold, and the value that is there.
        message: String,
    },
    /// An allocation failed.
    #[non_exhaustive]
    OutOfMemory {
        /// What it was for.
        subject: String,
        /// Its size, if known.
        bytes: Option<u64>,
        /// The [`memory_limit`](crate::GpuBuilder::memory_limit), if that refused it.
        limit: Option<u64>,
    },
    /// The device was destroyed, removed or reset. Its buffers are gone; make a new `Gpu`.
    DeviceLost,
    /// The queued work did not finish in time. It is still running.
    #[non_exhaustive]
    Timeout {
        /// How long the wait was.
        timeout: Duration,
    },
    /// No adapter fits the request.
    #[non_exhaustive]
    NoAdapter {
        /// Why not.
        reason: String,
    },
    /// The call does not apply to this `Gpu`, buffer or texture.
    #[non_exhaustive]
    Unsupported {
        /// Why not.
        reason: String,
    },
    /// wgpu, the driver or the simulator refused something.
    #[non_exhaustive]
    Backend {
        /// What was refused.
        subject: String,
        /// Their words.
        message: String,
    },
}

/// A line of Rust source.
///
/// ```
/// use laneguard::{Error, prelude::*};
///
/// #[kernel(workgroup_size = 1)]
/// fn check(_t: Thread, n: u32) {
///     assert!(n != 0);
///     assert!(n != 1);
/// }
///
/// let gpu = Gpu::new()?;
/// let [first, second] = [0, 1].map(|n| match check(gpu.threads(1), n).and(gpu.wait()) {
///     Err(Error::Panic { location, .. }) => location,
///     other => panic!("{other:?}"),
/// });
/// assert_eq!((second.file, second.line), (first.file, first.line + 1));
/// # Ok::<(), laneguard::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Location {
    /// The file, as `file!()` names it.
    pub file: &'static str,
    /// The line, from 1.
    pub line: u32,
}

/// One side of a race.
///
/// ```
/// use laneguard::{AccessKind, Error, prelude::*};
///
/// #[kernel(workgroup_size = 2)]
/// #[laneguard::allow(unproven_access, reason = "the simulator checks it")]
/// fn gather(t: Thread, sources: &[u32], values: &mut [u32]) {
///     values[t.global_index()] = values[sources[t.global_index()] as usize];
/// }
///
/// let gpu = Gpu::simulator();
/// gather(gpu.threads(2), &gpu.upload(&[2, 0])?, &mut gpu.zeroed(3)?)?;
/// let Err(Error::Race { first, second, .. }) = gpu.wait() else { panic!("no race") };
/// let sides = [first, second].map(|side| (side.thread, side.kind));
/// assert!(sides.contains(&(0, AccessKind::Write)) && sides.contains(&(1, AccessKind::Read)));
/// # Ok::<(), laneguard::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct RacingAccess {
    /// Where it is.
    pub location: Location,
    /// The thread's global index.
    pub thread: usize,
    /// What it did.
    pub kind: AccessKind,
}

/// What an access did.
///
/// [`RacingAccess`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AccessKind {
    /// A plain read.
    Read,
    /// A plain write.
    Write,
}

impl Error {
    pub(crate) fn unsupported(reason: impl Into<String>) -> Self {
        Self::Unsupported { reason: reason.into() }
    }

    pub(crate) fn backend(subject: impl fmt::Display, message: impl fmt::Display) -> Self {
        Self::Backend { subject: subject.to_string(), message: message.to_string() }
    }

    pub(crate) fn out_of_memory(subject: impl fmt::Display, bytes: u64) -> Self {
        Self::OutOfMemory { subject: subject.to_string(), bytes: Some(bytes), limit: None }
    }

    /// How a launch ended. Proofs assume that no thread panics, so a panic speaks, whichever came first.
    pub(crate) fn first_of(mut panic: Option<Self>, seen: Option<Self>) -> Option<Self> {
        if let (Some(Self::Panic { race, .. }), Some(Self::Race { .. })) = (&mut panic, &seen) {
            *race = seen.clone().map(Box::new);
        }
        panic.or(seen)
    }

    pub(crate) fn check_length(
        subject: impl fmt::Display,
        expected: usize,
        actual: usize,
    ) -> Result<(), Self> {
        if expected == actual {
            return Ok(());
        }
        Err(Self::Length { subject: subject.to_string(), expected, actual })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl fmt::Display for RacingAccess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.kind {
            AccessKind::Read => "reads it",
            AccessKind::Write => "writes it",
        };
        write!(f, "thread {} {verb} at {}", self.thread, self.location)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Panic { kernel, location, thread, message, race } => {
                write!(
                    f,
                    "kernel `{kernel}` panicked at {location} in thread {thread}: {message}"
                )?;
                match race {
                    Some(race) => {
                        write!(f, "; as its cause or its effect, there was also a {race}")
                    }
                    None => Ok(()),
                }
            }
            Self::Race { kernel, variable, index, first, second } => write!(
                f,
                "data race in kernel `{kernel}` on `{variable}[{index}]`: {first} and {second}, \
                 and nothing orders the two"
            ),
            Self::Hang { kernel, location, thread } => {
                write!(f, "kernel `{kernel}` hangs: thread {thread} never gets past {location}")
            }
            Self::Overflow { subject, needed, capacity } => {
                let or_more = if *needed == 1 << 31 { " or more" } else { "" };
                write!(
                    f,
                    "overflow of {subject}: it needs a capacity of {needed}{or_more} items and has \
                     {capacity}"
                )
            }
            Self::Limit { subject, limit, requested, maximum } => {
                let (unit, source) = limit.wording();
                let or_more = if *requested == u64::MAX { " or more" } else { "" };
                write!(
                    f,
                    "{subject} needs {requested}{or_more} {unit}, but the limit is {maximum} \
                     ({source})"
                )
            }
            Self::MissingFeature { subject, feature } => {
                write!(f, "{subject} needs a feature that this device lacks: {feature}")
            }
            Self::Length { subject, expected, actual } => {
                write!(f, "{subject} has length {actual}, but must have length {expected}")
            }
            Self::Range { start, end, len } => {
                write!(f, "the range {start}..{end} is not within a buffer of length {len}")
            }
            Self::Misaligned { offset, bytes, element_size } => {
                write!(f, "cannot view {bytes} bytes as elements of {element_size} bytes: ")?;
                match bytes % element_size {
                    0 => write!(
                        f,
                        "they start {offset} bytes into their buffer, which is within an element"
                    ),
                    rest => write!(f, "{rest} bytes would be left over"),
                }
            }
            Self::ForeignResource { subject } => write!(f, "{subject} belongs to another `Gpu`"),
            Self::Aliased { subject } => {
                write!(f, "{subject} are the same wgpu resource, and one of them is written")
            }
            Self::Precondition { kernel, location, condition } => write!(
                f,
                "kernel `{kernel}` is free of races at {location} only if {condition}, which this \
                 launch breaks"
            ),
            Self::FalseFact { kernel, message, .. } => {
                write!(f, "kernel `{kernel}` did not run: {message}")
            }
            Self::OutOfMemory { subject, bytes, limit } => {
                write!(f, "out of memory for {subject}")?;
                if let Some(bytes) = bytes {
                    write!(f, ", which needs {bytes} bytes")?;
                }
                match limit {
                    Some(limit) => write!(f, "; this `Gpu` may hold {limit} bytes in all"),
                    None => Ok(()),
                }
            }
            Self::DeviceLost => f.write_str("the device was lost, and its buffers with it"),
            Self::Timeout { timeout } => {
                write!(f, "the queued work did not finish within {timeout:?}")
            }
            Self::NoAdapter { reason } => write!(f, "no GPU adapter: {reason}"),
            Self::Shape { reason } | Self::Unsupported { reason } => f.write_str(reason),
            Self::Backend { subject, message } => write!(f, "{subject} was refused: {message}"),
        }
    }
}

impl std::error::Error for Error {}
