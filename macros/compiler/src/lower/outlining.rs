//! Chooses the functions that stay functions in the shader.
//!
//! A call is inlined unless the function's earlier calls have shown it to be large, and often called.
//! Once any is chosen the kernel is lowered again, so that those earlier calls are not copies either.

use crate::infer::InstanceKey;
use crate::ir::Subroutine;
use crate::source::{Function, find_attribute};
use naga::{FastHashMap, FastHashSet, FastIndexMap};
use std::rc::Rc;

/// A function with fewer values than this is small, and is inlined however often it is called.
pub const LARGE: usize = 100;

/// The most values that the copies of one large function may come to.
const COPIED_VALUES: usize = 1500;

/// What `#[inline(..)]` asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Inlining {
    Automatic,
    Always,
    Never,
}

impl Inlining {
    pub fn of(function: &Function) -> Self {
        let word = find_attribute(&function.attributes, "inline")
            .and_then(|it| it.parse_args::<syn::Ident>().ok());
        match word {
            Some(word) if word == "always" => Self::Always,
            Some(word) if word == "never" => Self::Never,
            _ => Self::Automatic,
        }
    }
}

/// What the inlined calls of one function have come to.
struct Cost {
    function: Rc<Function>,
    calls: usize,
    values: usize,
    steps: usize,
}

/// A subroutine, and the steps that it would take to inline it and all that it calls.
pub type Outlined = (Rc<Subroutine>, usize);

/// The choices for one lowering of a kernel.
#[derive(Default)]
pub struct Outlining {
    /// Every call is to be inlined.
    pub is_off: bool,
    chosen: FastHashSet<InstanceKey>,
    /// `None` for a function that cannot be a subroutine.
    pub made: FastHashMap<InstanceKey, Option<Outlined>>,
    costs: FastIndexMap<InstanceKey, Cost>,
}

impl Outlining {
    pub fn off() -> Self {
        Self { is_off: true, ..Self::default() }
    }

    /// Whether the next call of a function should be a real one.
    pub fn chooses(&mut self, instance: &InstanceKey, function: &Function) -> bool {
        let is_costly = |cost: &Cost| {
            let each = cost.values / cost.calls;
            each >= LARGE && cost.values + each > COPIED_VALUES
        };
        match Inlining::of(function) {
            _ if self.is_off => false,
            Inlining::Always => false,
            Inlining::Never => true,
            Inlining::Automatic if self.costs.get(instance).is_some_and(is_costly) => {
                self.chosen.insert(instance.clone());
                true
            }
            Inlining::Automatic => !self.chosen.is_empty() && self.chosen.contains(instance),
        }
    }

    pub fn note_inlined(
        &mut self,
        instance: InstanceKey,
        function: &Rc<Function>,
        values: usize,
        steps: usize,
    ) {
        let nothing = || Cost { function: function.clone(), calls: 0, values: 0, steps: 0 };
        let cost = self.costs.entry(instance).or_insert_with(nothing);
        (cost.calls, cost.values, cost.steps) =
            (cost.calls + 1, cost.values + values, cost.steps + steps);
    }

    /// The choices to lower the kernel with again, if some came too late for the first calls.
    pub fn second_try(mut self) -> Option<Self> {
        self.chosen.retain(|instance| matches!(self.made.get(instance), Some(Some(_))));
        (!self.chosen.is_empty()).then(|| Self { chosen: self.chosen, ..Self::default() })
    }

    /// The user's functions whose repeated calls took the most steps, each with its number of calls.
    pub fn most_repeated(&self) -> Vec<(&syn::Ident, usize)> {
        let is_users =
            |cost: &&Cost| cost.calls > 1 && cost.function.scope != crate::source::ScopeId::LIBRARY;
        let mut costs = Vec::from_iter(self.costs.values().filter(is_users));
        costs.sort_by_key(|cost| std::cmp::Reverse(cost.steps));
        costs.iter().take(3).map(|cost| (&cost.function.name, cost.calls)).collect()
    }
}
