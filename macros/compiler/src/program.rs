//! Everything that the kernels of one module can see, and what has been worked out about it.

use crate::diagnostic::{Diagnostic, DiagnosticKind, Extent, Severity};
use crate::infer::{Body, Composition, InstanceKey};
use crate::limits;
use crate::lower::Constant;
use crate::macro_rules::without_marks;
use crate::referee::Claim;
use crate::source::{Adt, Container, Library, Scope, Wanted};
use crate::ty::Ty;
use naga::{FastHashMap, FastHashSet};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// One module or lone kernel with its imports and the library: their items, what has been worked
/// out about them so far, and the messages for the user. It lives for one expansion of a macro.
///
/// Every stage shares it by `&`, and fills its tables on demand, so only code that a kernel reaches
/// is ever inferred. Working one entry out may need others: hold no borrow of a table across a call.
///
/// It assumes valid Rust, as rustc compiles the same items and reports what is not. On anything
/// else it must still end without a panic. An error does not stop a stage, which goes on with a
/// placeholder; so a result may be used only if [`Self::failures`] did not grow while it was made.
#[derive(Default)]
pub struct Program {
    /// What the user's manifest calls the `laneguard` crate.
    pub crate_name: String,
    /// By `ScopeId`. The first is the library's.
    pub scopes: RefCell<Vec<Scope>>,
    /// The structs and enums, by `AdtId`.
    pub adts: RefCell<Vec<Rc<Adt>>>,
    /// The user's traits and `impl` blocks.
    pub containers: RefCell<Vec<Rc<Container>>>,
    pub library: Library,
    /// `None` while the body is being inferred.
    pub bodies: RefCell<FastHashMap<InstanceKey, Option<Rc<Body>>>>,
    /// `None` while the constant is being evaluated, and if it has an error.
    pub constants: RefCell<FastHashMap<InstanceKey, Option<Rc<Constant>>>>,
    pub compositions: RefCell<FastHashMap<Ty, Rc<Composition>>>,
    /// The functions that read an atomic as if it were a number, which rustc would refuse.
    pub loose_readers: RefCell<Vec<String>>,
    /// What rustc is to confirm.
    pub claims: RefCell<Vec<Claim>>,
    /// The paths that lead to nothing that we have.
    pub wanted: RefCell<Vec<Wanted>>,
    /// How many tokens the user's macros have written.
    pub expanded_tokens: Cell<usize>,
    /// How many of the user's expressions have been inferred.
    pub source_size: Cell<usize>,
    pub observer: Option<Box<crate::Observer>>,
    pub inspector: crate::stages::Inspector,
    diagnostics: RefCell<Vec<Diagnostic>>,
    failures: Cell<usize>,
    /// How many [`Nesting`]s are alive.
    depth: Cell<usize>,
    last_id: Cell<usize>,
}

/// One level of recursion, until it is dropped.
pub struct Nesting<'p>(&'p Cell<usize>);

impl Drop for Nesting<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get() - 1);
    }
}

impl Program {
    pub fn new(crate_name: &str) -> Self {
        let scopes = RefCell::new(vec![Scope::library()]);
        Self { crate_name: crate_name.into(), scopes, ..Self::default() }
    }

    /// A number that nothing else in the program has.
    pub fn fresh_id(&self) -> usize {
        self.last_id.replace(self.last_id.get() + 1)
    }

    /// Keeps a diagnostic for the user, unless it repeats an earlier one.
    pub fn report(&self, mut diagnostic: Diagnostic) {
        diagnostic.message = without_marks(diagnostic.message);
        if diagnostic.severity != Severity::Warning {
            self.fail();
        }
        // Inlining and instances meet the same tokens many times.
        let mut diagnostics = self.diagnostics.borrow_mut();
        let repeats = |old: &Diagnostic| {
            (old.kind, &old.message) == (diagnostic.kind, &diagnostic.message)
                && old.extent.position() == diagnostic.extent.position()
        };
        if !diagnostics.iter().any(repeats) {
            diagnostics.push(diagnostic);
        }
    }

    pub fn error(&self, extent: impl Into<Extent>, message: impl Into<String>) {
        self.report(Diagnostic::error(extent, message));
    }

    /// Reports what is probably not valid Rust, and so rustc's to explain.
    pub fn defer(&self, extent: impl Into<Extent>, message: impl Into<String>) {
        self.report(Diagnostic::new(Severity::Deferred, extent, message));
    }

    /// Counts an error that has been reported before.
    pub fn fail(&self) {
        self.failures.set(self.failures.get() + 1);
    }

    /// Grows with every error, so comparing it tells whether a step failed.
    pub fn failures(&self) -> usize {
        self.failures.get()
    }

    pub fn diagnostic_count(&self) -> usize {
        self.diagnostics.borrow().len()
    }

    /// Lets `change` rewrite what has been reported since there were `count` diagnostics.
    pub fn revise(&self, count: usize, change: impl FnMut(&mut Diagnostic)) {
        self.diagnostics.borrow_mut().iter_mut().skip(count).for_each(change);
    }

    /// The result of some work, unless it has an error. Then it is as if it had not been done.
    pub fn attempt<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let (failures, reported) = (self.failures(), self.diagnostic_count());
        let bodies: FastHashSet<InstanceKey> = self
            .bodies
            .borrow()
            .iter()
            .filter(|(_, body)| body.as_ref().is_some_and(|it| it.broken))
            .map(|(key, _)| key.clone())
            .collect();
        let constants: FastHashSet<InstanceKey> = self
            .constants
            .borrow()
            .iter()
            .filter(|(_, value)| value.is_none())
            .map(|(key, _)| key.clone())
            .collect();
        let result = work();
        if self.failures() == failures {
            return Some(result);
        }
        self.failures.set(failures);
        self.diagnostics.borrow_mut().truncate(reported);
        // What failed must be reported again if it is needed.
        self.bodies
            .borrow_mut()
            .retain(|key, body| body.as_ref().is_none_or(|it| !it.broken) || bodies.contains(key));
        self.constants.borrow_mut().retain(|key, value| value.is_some() || constants.contains(key));
        None
    }

    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        self.diagnostics.take()
    }

    /// Goes one level deeper, unless that would risk the stack.
    pub fn descend(&self, extent: impl FnOnce() -> Extent) -> Option<Nesting<'_>> {
        if self.depth.get() >= limits::RECURSION_DEPTH {
            let message = format!(
                "expressions, types and calls are nested more than {} deep here, or something is \
                 recursive; split it with `let`, or use a loop",
                limits::RECURSION_DEPTH
            );
            let kind = DiagnosticKind::TooDeep;
            if self.diagnostics.borrow().iter().any(|old| old.kind == kind) {
                self.fail();
            } else {
                self.report(Diagnostic { kind, ..Diagnostic::error(extent(), message) });
            }
            return None;
        }
        self.depth.set(self.depth.get() + 1);
        Some(Nesting(&self.depth))
    }
}
