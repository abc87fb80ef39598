//! Why a shader could not be prepared or started.

use std::fmt;

/// Why a shader could not be prepared or started. Races and hangs are in the
/// [`Report`](crate::Report) instead.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// naga's validator refused the module, for this reason.
    Invalid(String),
    /// The module has no compute entry point of this name.
    NoEntryPoint(String),
    /// The shader uses something that the simulator lacks.
    #[non_exhaustive]
    Unsupported {
        /// What it is.
        what: String,
        /// Where it is used.
        span: naga::Span,
    },
    /// A variable's binding is missing or does not fit it.
    #[non_exhaustive]
    Binding {
        /// The variable's name in the shader.
        variable: String,
        /// What is wrong.
        problem: &'static str,
    },
    /// The subgroup size is not a power of two from 4 to 128.
    SubgroupSize(u32),
    /// The grid has 2^32 workgroups or more.
    GridTooLarge([u32; 3]),
}

impl Error {
    /// naga gives the useful part of a reason last in a chain of errors.
    pub(crate) fn invalid(error: &dyn std::error::Error) -> Self {
        let chain = std::iter::successors(Some(error), |error| error.source());
        Self::Invalid(chain.map(ToString::to_string).collect::<Vec<_>>().join(": "))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(reason) => write!(f, "the shader is not valid: {reason}"),
            Self::NoEntryPoint(name) => write!(f, "the shader has no compute entry point `{name}`"),
            Self::Unsupported { what, .. } => write!(f, "the simulator does not support {what}"),
            Self::Binding { variable, problem } => {
                write!(f, "the binding of `{variable}` {problem}")
            }
            Self::SubgroupSize(size) => {
                write!(f, "the subgroup size {size} is not a power of two from 4 to 128")
            }
            Self::GridTooLarge([x, y, z]) => {
                write!(f, "a grid of {x} x {y} x {z} has 2^32 workgroups or more")
            }
        }
    }
}

impl std::error::Error for Error {}
