//! Decides how a thread gives up at each place where it may panic.

use super::termination::{self, Ends, Proof};
use crate::ir::{Id, Marker, Role, Root, Shader, walk};
use laneguard_check::Uniformity;
use naga::{Expression, FastHashMap, FastHashSet, Statement};

/// A statement, known by its address in the shader that is being read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StatementId(usize);

impl StatementId {
    pub fn of(statement: &Statement) -> Self {
        Self(std::ptr::from_ref(statement).addr())
    }
}

/// The most that a statement, or one inside it, can do.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Only what a thread that has panicked may do too.
    #[default]
    Private,
    Check,
    /// Writing memory that others see, printing, meeting other threads, looping or jumping.
    Visible,
}

/// What is decided for one statement.
#[derive(Clone, Copy, Default)]
pub struct Decision {
    pub effect: Effect,
    /// Other threads may wait for this one, in the statement or after it.
    pub is_awaited: bool,
    /// It is, or it holds, a check or a loop that sets the panic flag rather than return.
    pub may_set_flag: bool,
    /// It is a loop that a thread must leave once it has set the flag.
    pub is_abandoned: bool,
    /// It is a loop that is not proved to end, and so counts its iterations.
    pub is_counted: bool,
}

#[derive(Default)]
pub struct Plan {
    decisions: FastHashMap<StatementId, Decision>,
    /// Some statement may set the flag.
    pub needs_flag: bool,
    /// The conditions that end a loop before its counter wraps, which few launches need.
    pub overflows: FastHashSet<Id>,
    /// The [`Proof::advances`] of each counted loop that has any.
    pub advances: FastHashMap<StatementId, Vec<Id>>,
}

struct Planner<'a> {
    shader: &'a Shader,
    uniformity: Uniformity,
    proofs: FastHashMap<StatementId, Proof>,
    /// A collective has been passed, walking backwards.
    awaited: bool,
    plan: Plan,
}

impl Plan {
    pub fn of(shader: &Shader) -> Self {
        let mut planner = Planner {
            shader,
            uniformity: Uniformity::of(&shader.module, shader.entry_point()),
            proofs: termination::of_loops(shader),
            awaited: false,
            plan: Self::default(),
        };
        planner.plan.needs_flag = planner.block(&shader.function().body);
        planner.plan
    }

    pub fn decision(&self, statement: &Statement) -> Decision {
        if matches!(statement, Statement::Emit(_)) {
            return Decision::default();
        }
        self.decisions.get(&StatementId::of(statement)).copied().unwrap_or_default()
    }
}

impl Planner<'_> {
    /// Returns whether the block may set the flag.
    ///
    /// Goes by the text, not by the paths: WGSL takes even a branch that always returns to make
    /// what follows it non-uniform, if the branch is non-uniform inside.
    fn block(&mut self, block: &[Statement]) -> bool {
        let is_collective = |s: &Statement| matches!(walk::role(s), Role::Collective);
        let mut any_sets_flag = false;
        for statement in block.iter().rev().filter(|s| !matches!(s, Statement::Emit(_))) {
            let (id, mut decision) = (StatementId::of(statement), Decision::default());
            // By the back edge, all of a loop comes before any collective in it.
            self.awaited = self.awaited
                || is_collective(statement)
                || matches!(walk::role(statement), Role::Loop(body) if walk::any(body, is_collective));
            for inner in walk::blocks(statement).into_iter().flatten().rev() {
                decision.may_set_flag |= self.block(inner);
                let effects = inner.iter().map(|statement| self.plan.decision(statement).effect);
                decision.effect = effects.fold(decision.effect, Effect::max);
            }
            decision.effect = decision.effect.max(self.own_effect(statement));
            decision.is_awaited = self.awaited;
            if let Some((Marker::Check, &[holds, ..])) = self.shader.as_marker(statement) {
                let all_fail_together = self.uniformity.control_is_uniform(statement)
                    && self.uniformity.value_is_uniform(holds);
                decision.may_set_flag = self.awaited && !all_fail_together;
            } else if let Some(Proof { ends, advances, .. }) = self.proofs.remove(&id) {
                self.plan.advances.extend((!advances.is_empty()).then_some((id, advances)));
                self.plan.overflows.extend(self.overflow(statement));
                decision.is_counted = ends == Ends::Unproved;
                decision.is_abandoned = self.awaited
                    && ends != Ends::Soon
                    && !self.uniformity.loop_is_uniform(statement);
                decision.may_set_flag |= decision.is_abandoned && decision.is_counted;
            }
            any_sets_flag |= decision.may_set_flag;
            self.plan.decisions.insert(id, decision);
        }
        any_sets_flag
    }

    fn own_effect(&self, statement: &Statement) -> Effect {
        match walk::role(statement) {
            Role::Call
                if self.shader.as_subroutine(statement).is_some_and(|it| !it.may_run_long) =>
            {
                Effect::Private
            }
            Role::Call => match self.shader.as_marker(statement) {
                Some((Marker::Check, _)) => Effect::Check,
                Some((Marker::ScanSlots, _)) => Effect::Private,
                Some((Marker::Print | Marker::Watch, _)) | None => Effect::Visible,
            },
            Role::Write(pointer) => match walk::root(self.shader.function(), pointer) {
                Some(Root::Local(_)) => Effect::Private,
                Some(Root::Global(_)) | None => Effect::Visible,
            },
            Role::Evaluate(_) | Role::Branch(..) | Role::Breakable(_) => Effect::Private,
            Role::Loop(_) | Role::Jump | Role::Collective | Role::Foreign => Effect::Visible,
        }
    }

    /// What a loop stores in the flag that it tests first, as `step_by` and `..=` do.
    fn overflow(&self, repetition: &Statement) -> Option<Id> {
        let (function, body) = (self.shader.function(), walk::blocks(repetition)[0]?);
        let first = body.iter().find(|statement| !matches!(statement, Statement::Emit(_)))?;
        let Role::Branch(condition, ..) = walk::role(first) else { return None };
        let Expression::Load { pointer } = function.expressions[condition] else { return None };
        *walk::stored_locals(function, body).get(&walk::as_local(function, pointer)?)?
    }
}
