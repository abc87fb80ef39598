//! The IR, and how it is built and simplified. Nothing here knows Rust syntax.
//!
//! Everything goes through one [`Builder`], which folds as it goes. So lowering can be naive, and
//! a pass is a [`rewrite::Rewrite`] of an old function into a new builder.
//!
//! # The subset of naga
//!
//! The IR is valid naga IR, except that a literal may be infinite or NaN, that the checker sees a
//! tensor as nested arrays without lengths, and that until the memory pass any atomic operation may be
//! on a float. It also keeps the rules below, on which every pass
//! may rely. [`subset`] lists its nodes, and [`verify`] tests the rules.
//!
//! **Functions.** A [`Shader`] is one function, the entry point of its module. That of a kernel takes
//! built-in inputs, and that of a [`Subroutine`] takes scalars and returns a value. No function takes
//! a pointer.
//!
//! **Control flow** has three forms:
//! - `If`;
//! - `Loop`, with an empty `continuing` and no `break_if`. It repeats until a jump leaves it;
//! - `Switch` with only a default case, which is a block that `Break` leaves. `Continue` goes
//!   through it to the loop around it.
//!
//! `Break`, `Continue` and `Return` are the last statement of their block.
//!
//! **Evaluation order** is the order of the statements. An `Emit` evaluates exactly one expression,
//! so a `Load` sees the stores before its `Emit` and none after it. An operand is a value that has
//! been evaluated already: `&&`, `||` and `Select` skip nothing.
//!
//! **Scope.** Literals, zero values, variables and arguments are never emitted, and are in scope
//! everywhere. Any other value is made by exactly one `Emit` or statement, and is in scope from there
//! to the end of that block. So a value leaves a block, or reaches the next iteration of a loop, only
//! through a local. naga tests this for the operands of statements, but not of expressions.
//!
//! **Memory.** A pointer is a variable with a path of members and elements, and is only ever loaded
//! from, stored to or given to an atomic or a uniform load. So each access names its variable, and
//! no two variables overlap. Locals have no initialiser.
//!
//! **Arithmetic** wraps, and is on scalars. Vectors only carry the operands and results of single
//! instructions, loads and stores among them. No operation that [`fold`] knows has only literals as operands, since WGSL would
//! evaluate it by other rules.
//!
//! **Markers** say what naga cannot. A [`Marker`] is a call to an empty function. Until the control
//! pass these and subroutines are the only calls, so an index is guarded by nothing but the check before it. That
//! pass replaces all but [`Marker::Watch`], and may add calls that write to the status buffer. Likewise the memory
//! pass replaces all of [`Shader::strong_exchanges`], and the types that WGSL lacks.
//!
//! `ldexp(x, 0)` is a float that the driver must not see through.
//!
//! **Safeguards.** From the control pass on, `proved || condition` is a condition that is expected to
//! hold, where `proved` is an override. The runtime sets that only in a launch for which it has
//! proved every such condition. Any other use of an override must be right for both of its values.
//!
//! **What never occurs:** `Block`, `Kill`, `MemoryBarrier`, constants, `ArrayLength`
//! (lengths are in the argument block), matrices, splats, swizzles, sampling, ray queries and
//! cooperative matrices. The builder answers such a node with a [`Fault`].

mod arithmetic;
mod builder;
mod facts;
mod flow;
pub mod fold;
mod fusion;
mod interval;
mod marker;
mod memory;
pub mod prune;
pub mod ranges;
pub mod rewrite;
mod scoped;
mod subroutine;
pub mod subset;
mod types;
pub mod verify;
pub mod walk;

pub use builder::Builder;
pub use flow::Assigned;
pub use interval::Interval;
pub use marker::Marker;
pub use memory::{Pointer, Root, Step};
pub use ranges::Ground;
pub use scoped::Scoped;
pub use subroutine::Subroutine;
pub use subset::{Role, Source};
pub use types::{has_leaf, is_buffer_array, part_count, shared_size_of, size_of};

use laneguard_interface::Safeguard;
use naga::{BinaryOperator, Scalar, Span, Statement};
use naga::{Expression, FastHashMap, FastHashSet, Function, GlobalVariable, Handle, Module};

/// A value in the function being built.
pub type Id = Handle<Expression>;
pub type TypeId = Handle<naga::Type>;
pub type Local = Handle<naga::LocalVariable>;
pub type Global = Handle<GlobalVariable>;

/// How many operands are looked at to see if a value is invariant.
const INVARIANT_LIMIT: usize = 64;

/// A module with one entry point, and what naga IR cannot say about it.
pub struct Shader {
    pub module: Module,
    pub notes: Notes,
    /// The results of the compare-exchanges that must not fail spuriously.
    pub strong_exchanges: FastHashSet<Id>,
    /// By expression index.
    pub values: Vec<ValueInfo>,
    /// The type of each value, or of what a pointer points to, by expression index.
    pub types: Vec<TypeId>,
}

/// What is known of a value wherever it is used.
#[derive(Clone, Copy)]
pub struct ValueInfo {
    /// The scalar that it is or points to.
    pub scalar: Option<Scalar>,
    /// Its range, if it is a 32-bit integer.
    pub interval: Option<Interval>,
}

/// Why a kernel has no valid shader.
#[derive(Clone, Debug)]
pub struct Fault {
    pub span: Span,
    pub message: String,
    pub severity: crate::Severity,
}

impl Fault {
    /// One of valid Rust that a shader cannot hold.
    pub fn refusal(span: Span, message: String) -> Self {
        Self { span, message, severity: crate::Severity::Error }
    }

    /// One that is not the user's doing.
    pub fn bug(span: Span, cause: impl std::fmt::Display) -> Self {
        let message = format!(
            "Laneguard could not make a valid shader from this code, which is a bug in Laneguard; \
             please report it with this cause: {cause}"
        );
        // Code that is not valid Rust can get this far, and make a shader that is not valid.
        Self { span, message, severity: crate::Severity::Deferred }
    }
}

/// What stays true of a module from pass to pass.
#[derive(Clone, Default)]
pub struct Notes {
    pub workgroup_size: [u32; 3],
    pub markers: FastHashMap<Handle<Function>, Marker>,
    /// By the function that declares each.
    pub subroutines: FastHashMap<Handle<Function>, std::rc::Rc<Subroutine>>,
    /// The spans of the checks that pass on the panic of a subroutine. Their first word is the site.
    pub relays: FastHashSet<Option<std::ops::Range<usize>>>,
    /// [`Shader::types`] for each function other than the entry point.
    pub helper_types: FastHashMap<Handle<Function>, Vec<TypeId>>,
    /// The argument block.
    pub arguments: Option<Global>,
    /// The shared memory of the library's collectives, which has no name in the kernel.
    pub scratch: FastHashSet<Global>,
    /// The members of the argument block that are lengths, and so are below 2^31.
    pub lengths: FastHashSet<u32>,
    /// The spans of the loops that have `#[unroll]`.
    pub unrolled: Vec<Span>,
    /// Tensors are still arrays of arrays without lengths, which naga does not allow.
    pub has_tensors: bool,
    /// Several operations may become one instruction, which not every browser has.
    pub fuses: bool,
    /// The first thing that the builder refused. A shader that has one must not be used.
    pub fault: Option<Fault>,
}

impl Shader {
    pub fn entry_point(&self) -> &naga::EntryPoint {
        &self.module.entry_points[0]
    }

    pub fn function(&self) -> &Function {
        &self.entry_point().function
    }

    /// Whether a value is the same in every iteration of a loop, whose own values are those from an
    /// index on. With 0, whether it is made only of constants, arguments and the thread's position.
    pub fn is_invariant(&self, id: Id, first_inner: usize) -> bool {
        let (function, mut pending) = (self.function(), vec![id]);
        for _ in 0..INVARIANT_LIMIT {
            let Some(id) = pending.pop() else { return true };
            match walk::source(&function.expressions[id]) {
                _ if id.index() < first_inner => {}
                Source::Timeless => {}
                Source::Operands => {
                    walk::operands(&function.expressions[id], |operand| pending.push(operand))
                }
                Source::Memory(pointer)
                    if walk::root(function, pointer) == self.notes.arguments.map(Root::Global) => {}
                Source::Memory(_) | Source::Statement | Source::Foreign => return false,
            }
        }
        false
    }

    /// The safeguard and the condition of `proved || condition`.
    pub fn as_safeguarded(&self, id: Id) -> Option<(Safeguard, Id)> {
        let expressions = &self.function().expressions;
        let Expression::Binary { op: BinaryOperator::LogicalOr, left, right } = expressions[id]
        else {
            return None;
        };
        let Expression::Override(proved) = expressions[left] else { return None };
        Some((Safeguard::Check(proved.index() as u32), right))
    }

    /// The marker that a statement calls, with its arguments.
    pub fn as_marker<'s>(&self, statement: &'s Statement) -> Option<(Marker, &'s [Id])> {
        let Statement::Call { function, arguments, .. } = statement else { return None };
        Some((*self.notes.markers.get(function)?, arguments))
    }
}
