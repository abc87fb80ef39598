//! From the typed tree to naga IR.
//!
//! Lowering runs the kernel at compile time on symbolic [`value::Value`]s. Structs and enums fall
//! apart into scalars, and references and closures exist only here. Every call that may touch memory
//! is inlined, so the checker sees one function, in which a helper's accesses are the kernel's own.

mod bytes;
mod calls;
mod closure_copies;
mod constant;
mod control;
mod derived;
mod device;
mod entry;
mod expressions;
mod formatting;
mod intrinsics;
mod layout;
mod operators;
mod outlining;
mod parameters;
mod patterns;
mod places;
mod reduction;
mod slots;
mod storable;
mod subgroups;
mod subroutines;
#[cfg(test)]
mod tests;
mod textures;
mod value;

pub use constant::Constant;
pub use entry::{Lowered, Request, lower_flat, lower_kernel};
pub use textures::TEXTURE_LIBRARY;

use crate::diagnostic::{Diagnostic, Extent};
use crate::infer::tree::{LabelId, VariableId};
use crate::infer::{Body, InstanceKey};
use crate::ir::{Builder, Global, Notes, TypeId};
use crate::program::Program;
use crate::site::{Called, Enclosing, Event, Site, SiteTable};
use crate::source::Origin;
use crate::ty::Ty;
use naga::{FastHashMap, FastHashSet};
use std::rc::Rc;
use value::Place;

/// Control does not go on from here: it has jumped or panicked, or lowering has given up.
struct Diverged;

type Flow<T> = Result<T, Diverged>;

/// The calls that lead to some code, as the code is written: a closure has those of its maker.
struct Callers {
    instance: InstanceKey,
    outer: Option<Rc<Callers>>,
}

/// Where code stands, apart from its variables.
#[derive(Clone)]
struct Context {
    body: Rc<Body>,
    /// Tells this call of the function from any other that is open.
    activation: usize,
    callers: Option<Rc<Callers>>,
    levels: Option<Rc<Enclosing>>,
    /// The user's call that leads here, if this is the library's code.
    call: Option<Extent>,
    called: Option<Called>,
    /// The call in the module being compiled that leads here, if this is another module's code.
    anchor: Option<Extent>,
}

/// The state of running one kernel, or one constant, into a [`Builder`].
///
/// It takes only bodies that inference found no error in, and trusts rustc's borrow check: a
/// reference is just the [`Place`] that it refers to. After an error it goes on with
/// [`value::Value::Undefined`], and the caller throws the result away.
struct Lowerer<'p> {
    program: &'p Program,
    builder: Builder,
    sites: SiteTable,
    context: Context,
    /// Those of the innermost open call.
    variables: FastHashMap<VariableId, Place>,
    /// The tokens that are being lowered.
    extent: Extent,
    targets: Vec<control::JumpTarget>,
    /// What the kernel's own `return` leaves.
    entry_label: Option<LabelId>,
    /// `Some` while evaluating a constant, where every branch is decided and loops really run.
    evaluation: Option<constant::Evaluation>,
    types: FastHashMap<(Ty, layout::Atomics), TypeId>,
    /// The shared memory that the library has asked for, by name and type.
    scratch: FastHashMap<(Rc<str>, TypeId), Global>,
    /// The open loops that must be lowered again, as they read a [`slots::ReferenceCell`] that has since grown.
    stale_loops: FastHashSet<usize>,
    /// How many expressions have been lowered, and how many more there would be without subroutines.
    steps: usize,
    spared_steps: usize,
    /// The steps that a constant may take beyond the usual limit, for its size.
    extra_steps: usize,
    has_run_out: bool,
    /// The name of the kernel, unless this is a constant.
    kernel: Option<syn::Ident>,
    outlining: outlining::Outlining,
    rank: usize,
    has_subgroups: bool,
    asked_for_subgroups: bool,
    relies_on_lane_order: bool,
}

impl<'p> Lowerer<'p> {
    fn new(program: &'p Program, body: Rc<Body>, notes: Notes) -> Self {
        let extent = body.value.extent;
        Self {
            program,
            builder: Builder::new(naga::Module::default(), notes),
            sites: SiteTable::default(),
            context: Context {
                body,
                activation: 0,
                callers: None,
                levels: None,
                call: None,
                called: None,
                anchor: None,
            },
            variables: FastHashMap::default(),
            extent,
            targets: Vec::new(),
            entry_label: None,
            evaluation: None,
            types: FastHashMap::default(),
            scratch: FastHashMap::default(),
            stale_loops: FastHashSet::default(),
            steps: 0,
            spared_steps: 0,
            extra_steps: 0,
            has_run_out: false,
            kernel: None,
            outlining: Default::default(),
            rank: 1,
            has_subgroups: false,
            asked_for_subgroups: false,
            relies_on_lane_order: false,
        }
    }

    fn resolve(&self, ty: &Ty) -> Ty {
        self.context.body.resolve(ty)
    }

    fn is_in_library(&self) -> bool {
        self.context.body.origin == Origin::Library
    }

    /// Attributes what is built from now on to these tokens.
    fn at(&mut self, extent: Extent) {
        self.extent = self.context.call.unwrap_or(extent);
        self.announce(Event::None);
    }

    /// The same for the current tokens, from which the shader reports something.
    fn announce(&mut self, event: Event) {
        let (anchor, levels) = (self.context.anchor, self.context.levels.clone());
        let called = self.context.called.clone();
        self.builder.span =
            self.sites.add(Site { extent: self.extent, anchor, called, levels, event });
    }

    /// Reports an error at the current tokens.
    fn refuse(&self, message: impl Into<String>) {
        let mut diagnostic = Diagnostic::error(self.context.anchor.unwrap_or(self.extent), message);
        if self.context.anchor.is_some() {
            diagnostic.related.push((self.extent, "it is here".into()));
        }
        self.program.report(diagnostic);
    }

    /// Reports code that rustc should have refused.
    fn ill_formed(&self, what: &str) {
        let message = format!("Laneguard cannot compile {what} here");
        self.program.defer(self.context.anchor.unwrap_or(self.extent), message);
    }
}
