//! Branches, loops and blocks that can be left early.
//!
//! Each is a `begin_` call, the calls that build its inside, and an `end_` call.

use super::facts::{Checkpoint, Content};
use super::{Builder, Ground, Id, Local, Marker, Pointer, Role, Root, Source, walk};
use naga::{
    AddressSpace, Block, Expression, FastIndexMap, Literal, Span, Statement, SwitchCase,
    SwitchValue,
};

/// The most expressions that are evaluated needlessly to save a branch.
const SPECULATION_LIMIT: usize = 12;

/// The most early exits of a block that are turned into nested branches.
const NESTED_EXIT_LIMIT: usize = 8;

/// The block that was open when a nested one began.
pub struct Nest {
    outer: Block,
    outer_jumped: bool,
    span: Span,
    facts: Checkpoint,
    stores: usize,
}

/// An `if` that is being built.
pub struct Branch {
    nest: Nest,
    condition: Id,
    /// Values from this index on were made inside the branch.
    first_inner: usize,
    accept: Option<Side>,
}

/// A block that has been built, and is yet to be placed.
#[derive(Default)]
struct Side {
    block: Block,
    jumped: bool,
    /// What it left in the locals that it stored.
    contents: FastIndexMap<Local, Content>,
}

/// The locals that a loop stores.
pub enum Assigned<'a> {
    Any,
    /// Each with the one literal that it is given, if there is just one.
    Only(&'a [(Local, Option<Literal>)]),
}

impl Builder {
    fn open(&mut self) -> Nest {
        Nest {
            outer: std::mem::take(&mut self.body.block),
            outer_jumped: std::mem::take(&mut self.body.jumped),
            span: self.span,
            facts: self.body.facts.checkpoint(),
            stores: self.body.stored.len(),
        }
    }

    fn close(&mut self, nest: Nest) -> Side {
        let contents = (self.body.stored[nest.stores..].iter())
            .map(|&local| (local, self.body.facts.content(local)))
            .collect();
        self.body.facts.rewind(nest.facts);
        self.span = nest.span;
        Side {
            block: std::mem::replace(&mut self.body.block, nest.outer),
            jumped: std::mem::replace(&mut self.body.jumped, nest.outer_jumped),
            contents,
        }
    }

    fn splice(&mut self, block: Block) {
        if !self.body.jumped {
            self.body.jumped = block.last().is_some_and(Statement::is_terminator);
            self.body.block.extend_block(block);
        }
    }

    /// Builds `if condition { build }`.
    pub fn when(&mut self, condition: Id, build: impl FnOnce(&mut Self)) {
        match self.truth(condition) {
            Some(true) => build(self),
            Some(false) => {}
            None => {
                let branch = self.begin_if(condition);
                build(self);
                self.end_if(branch);
            }
        }
    }

    pub fn jump_if(&mut self, condition: Id, jump: Statement) {
        self.when(condition, |builder| builder.push(jump));
    }

    pub fn begin_if(&mut self, condition: Id) -> Branch {
        let (nest, first_inner) = (self.open(), self.body.values.len());
        self.assume(condition, true, Ground::Branch);
        Branch { nest, condition, first_inner, accept: None }
    }

    pub fn begin_else(&mut self, branch: Branch) -> Branch {
        let accept = Some(self.close(branch.nest));
        let nest = self.open();
        self.assume(branch.condition, false, Ground::Branch);
        Branch { nest, accept, ..branch }
    }

    pub fn end_if(&mut self, branch: Branch) {
        let Branch { nest, condition, first_inner, accept } = branch;
        let last = self.close(nest);
        let (accept, reject) = match accept {
            Some(accept) => (accept, last),
            None => (last, Side::default()),
        };
        if self.only_panics(&accept.block) {
            let holds = self.not(condition);
            self.check_then(holds, accept, reject);
        } else if self.only_panics(&reject.block) {
            self.check_then(condition, reject, accept);
        } else if accept.jumped {
            self.leave_then(condition, accept, reject);
        } else if reject.jumped {
            let opposite = self.not(condition);
            self.leave_then(opposite, reject, accept);
        } else if self.is_cheap_and_pure(&accept.block) && self.is_cheap_and_pure(&reject.block) {
            self.select_between(condition, accept, reject);
        } else {
            self.join(condition, first_inner, accept, reject);
        }
    }

    fn continue_with(&mut self, side: Side) {
        self.splice(side.block);
        for (local, content) in side.contents {
            self.body.facts.set_content(local, content);
        }
    }

    /// `if condition { leaving } staying`, which keeps the values of `staying` in scope.
    fn leave_then(&mut self, condition: Id, leaving: Side, staying: Side) {
        self.push(Statement::If { condition, accept: leaving.block, reject: Block::new() });
        self.assume(condition, false, Ground::Branch);
        self.continue_with(staying);
    }

    /// `assert!(holds); staying`.
    fn check_then(&mut self, holds: Id, panicking: Side, staying: Side) {
        let outer = self.span;
        for (statement, span) in panicking.block.span_into_iter() {
            self.span = span;
            match statement {
                Statement::Call { mut arguments, .. } => {
                    arguments[0] = holds;
                    self.mark(Marker::Check, arguments);
                }
                other => self.push(other),
            }
        }
        self.span = outer;
        self.continue_with(staying);
    }

    fn only_panics(&self, block: &[Statement]) -> bool {
        let [words @ .., Statement::Call { function, arguments, .. }] = block else { return false };
        self.notes.markers.get(function) == Some(&Marker::Check)
            && self.as_literal(arguments[0]) == Some(Literal::Bool(false))
            && words.iter().all(|statement| matches!(statement, Statement::Emit(_)))
            && self.is_cheap_and_pure(words)
    }

    /// Whether a block only computes values and puts them in scalar locals.
    fn is_cheap_and_pure(&self, block: &[Statement]) -> bool {
        let function = &self.body.function;
        let is_scalar_local =
            |id| walk::as_local(function, id).and(self.values().scalar(id)).is_some();
        let is_argument = |id| {
            matches!(walk::root(function, id), Some(Root::Global(global))
                if self.module.global_variables[global].space == AddressSpace::Uniform)
        };
        let (mut cost, mut stored) = (0, Vec::new());
        block.iter().all(|statement| {
            if let Role::Write(pointer) = walk::role(statement) {
                stored.push(pointer);
                return is_scalar_local(pointer);
            }
            let Role::Evaluate(id) = walk::role(statement) else { return false };
            cost += 1;
            let is_harmless = match (self.expression(id), walk::source(self.expression(id))) {
                // The stores move to after the block, where such a load would miss them.
                (_, Source::Memory(from)) if stored.contains(&from) => false,
                (_, Source::Memory(from)) => is_scalar_local(from) || is_argument(from),
                (Expression::Access { .. }, _) => false,
                (&Expression::Math { arg, .. }, _) => self.values().is_integer(arg),
                (_, source) => source == Source::Operands,
            };
            is_harmless && cost <= SPECULATION_LIMIT
        })
    }

    /// Each local that either side stored, with what each side leaves in it.
    fn outcomes(&self, accept: &Side, reject: &Side) -> Vec<(Local, [Content; 2])> {
        let only_rejected =
            reject.contents.keys().filter(|&local| !accept.contents.contains_key(local));
        let left_by = |side: &Side, local: Local| {
            side.contents.get(&local).copied().unwrap_or_else(|| self.body.facts.content(local))
        };
        (accept.contents.keys().chain(only_rejected))
            .map(|&local| (local, [left_by(accept, local), left_by(reject, local)]))
            .collect()
    }

    fn select_between(&mut self, condition: Id, accept: Side, reject: Side) {
        let outcomes = self.outcomes(&accept, &reject);
        for (statement, span) in accept.block.span_into_iter().chain(reject.block.span_into_iter())
        {
            if matches!(statement, Statement::Emit(_)) && !self.body.jumped {
                self.body.block.push(statement, span);
            }
        }
        for (local, contents) in outcomes {
            let pointer = Pointer::local(local);
            let value = match contents.map(|content| match content {
                Content::Value(value) => Some(value),
                Content::Unknown => Some(self.load(&pointer)),
                Content::Unset => None,
            }) {
                [Some(accept), Some(reject)] => self.select(condition, accept, reject),
                [Some(value), None] | [None, Some(value)] => value,
                [None, None] => continue,
            };
            self.store(&pointer, value);
        }
    }

    fn join(&mut self, condition: Id, first_inner: usize, accept: Side, reject: Side) {
        let outcomes = self.outcomes(&accept, &reject);
        self.push(Statement::If { condition, accept: accept.block, reject: reject.block });
        for (local, contents) in outcomes {
            let in_scope =
                |id: Id| id.index() < first_inner || self.expression(id).needs_pre_emit();
            let content = match contents {
                [Content::Value(a), Content::Value(b)] if a == b && in_scope(a) => contents[0],
                [Content::Value(a), Content::Value(b)]
                    if self.as_literal(a).is_some() && self.as_literal(b).is_some() =>
                {
                    Content::Value(self.select(condition, a, b))
                }
                _ => Content::Unknown,
            };
            self.body.facts.set_content(local, content);
        }
    }

    pub fn begin_loop(&mut self, assigned: Assigned) -> Nest {
        let Assigned::Only(locals) = assigned else {
            let nest = self.open();
            self.body.facts.era += 1;
            return nest;
        };
        for &(local, literal) in locals {
            let unchanged = literal.map(|literal| Content::Value(self.literal(literal)));
            if unchanged != Some(self.body.facts.content(local)) {
                self.body.facts.set_content(local, Content::Unknown);
            }
        }
        self.open()
    }

    fn close_breakable(&mut self, nest: Nest) -> Block {
        let side = self.close(nest);
        for &local in side.contents.keys() {
            self.body.facts.set_content(local, Content::Unknown);
        }
        side.block
    }

    pub fn end_loop(&mut self, nest: Nest) {
        let body = self.close_breakable(nest);
        self.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
    }

    /// Builds `loop { body }`, where the body stores no locals but these.
    pub fn repeat(&mut self, stored: &[&Pointer], body: impl FnOnce(&mut Self)) {
        let stored: Vec<_> = stored.iter().filter_map(|at| Some((at.as_local()?, None))).collect();
        let nest = self.begin_loop(Assigned::Only(&stored));
        body(self);
        self.end_loop(nest);
    }

    /// Whether the open block has so far only computed values, and put them in locals.
    pub fn has_only_computed(&self) -> bool {
        self.body.block.iter().all(|statement| match walk::role(statement) {
            Role::Write(pointer) => {
                matches!(walk::root(&self.body.function, pointer), Some(Root::Local(_)))
            }
            role => matches!(role, Role::Evaluate(_)),
        })
    }

    /// Ends a loop or a block, and leaves it out.
    pub fn discard(&mut self, nest: Nest) {
        self.close(nest);
    }

    /// Begins a block that `Break` leaves.
    pub fn begin_block(&mut self) -> Nest {
        self.open()
    }

    pub fn end_block(&mut self, nest: Nest) {
        // With one way through it, what the block stored is still known after it.
        if exits_as_branches(&self.body.block) == Some(0) {
            let side = self.close(nest);
            return self.continue_with(Side { block: nest_exits(side.block), ..side });
        }
        let body = self.close_breakable(nest);
        if exits_as_branches(&body).is_some_and(|exits| exits <= NESTED_EXIT_LIMIT) {
            return self.splice(nest_exits(body));
        }
        let case = SwitchCase { value: SwitchValue::Default, body, fall_through: false };
        let selector = self.u32(0);
        self.push(Statement::Switch { selector, cases: vec![case] });
    }
}

/// How many times a block breaks, if each break ends the block or ends a one-sided branch.
fn exits_as_branches(block: &[Statement]) -> Option<usize> {
    let mut exits = 0;
    for statement in block {
        if let Statement::If { accept, reject, .. } = statement
            && (walk::breaks(accept) || walk::breaks(reject))
        {
            let ends = reject.is_empty() && accept.last().is_some_and(Statement::is_terminator);
            exits += exits_as_branches(accept).filter(|_| ends)? + 1;
        }
    }
    Some(exits)
}

/// Turns `if c { a; break } rest` into `if c { a } else { rest }`.
fn nest_exits(block: Block) -> Block {
    let mut nested = Block::new();
    let mut rest = block.span_into_iter();
    while let Some((statement, span)) = rest.next() {
        match statement {
            Statement::Break => break,
            Statement::If { condition, accept, .. } if walk::breaks(&accept) => {
                let mut reject = Block::new();
                rest.by_ref().for_each(|(statement, span)| reject.push(statement, span));
                let (accept, reject) = (nest_exits(accept), nest_exits(reject));
                nested.push(Statement::If { condition, accept, reject }, span);
            }
            other => nested.push(other, span),
        }
    }
    nested
}
