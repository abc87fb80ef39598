//! The ways in which a kernel can fail the test.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// The generator's or the shrinker's mistake, or the compiler's.
    InvalidKernel,
    MissedRace,
    FalseWitness,
    /// The witness does not replay, and a thread panics in every try.
    WitnessPanics,
    /// The witness asks for more memory or time than a test has.
    HugeWitness,
    /// Every generated kernel ends, and no barrier or collective of its is divergent.
    FalseHang,
    /// The barriers that the compiler kept draw a finding that the source's do not.
    WeakFence,
    /// The compiler left an index or a divisor that a device may not survive.
    Unguarded,
    Panicked,
}

#[derive(Clone)]
pub struct Failure {
    pub fault: Fault,
    pub detail: String,
}

pub fn fail<T>(fault: Fault, detail: String) -> Result<T, Failure> {
    Err(Failure { fault, detail })
}
