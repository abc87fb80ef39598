//! The places where a kernel's shader varies with the device and the launch.

use std::ops::Range;

use crate::Safeguard;

/// A way in which the runtime may want a shader to differ. Choices do not depend on each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Choice {
    /// The argument block is in the command stream, and not in a uniform buffer at binding 0.
    Immediates,
    /// Every view begins where its binding does, which saves an addition in each access.
    NoStarts,
    /// The shader leaves out its functions that divide 64-bit integers or convert to them, and
    /// the runtime adds its own.
    IntegerRoutines,
    /// The same for dividing `f64`, its square root, and converting to it.
    DoubleRoutines,
    /// A shader with loops ends in one more, of two passes. If it gets only one, the shader
    /// records [`LOOPS_CUT`](crate::status::LOOPS_CUT). It then always has a status buffer.
    LoopProbe,
    /// The shader fills its shared memory with zeros itself, and all its threads share that work.
    ZeroShared,
    /// Tables are `const`, as a browser takes only that for uniform. naga copies one for each access.
    ConstantTables,
    /// The shader leaves out the function that it [announces accesses](crate::watch) to, and the
    /// runtime adds its own.
    Watch,
    /// The shader does without some checks or clamps.
    Omit(Safeguard),
}

/// What the printer would have written in one place of a shader, had a choice been made.
///
/// A shader is complete without its alternatives. They are in the order of their lines, and no two
/// share a line.
#[derive(Debug)]
pub struct Alternative<Str> {
    /// When to use it.
    pub choice: Choice,
    /// The lines that it stands for, counted from 0. There is at least one.
    pub lines: Range<usize>,
    /// Any number of lines.
    pub wgsl: Str,
}
