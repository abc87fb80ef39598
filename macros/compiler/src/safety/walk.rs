//! Walks the entry point once, and lists its hazards with the values that would bring each about.

use super::ranges::{Held, Ranges, word_of};
use super::steps::{StepId, Steps};
use super::{Group, Hazard};
use crate::interface::{APPEND_ITEMS, Interface};
use crate::ir::{Id, Local, Role, Root, Scoped, Shader, is_buffer_array, part_count, walk};
use laneguard_interface::safeguard::Input;
use laneguard_interface::{Numbers, Operation, Word};
use naga::{ArraySize, BinaryOperator as Op, Expression, FastIndexMap, Statement, TypeInner};

struct Walk<'a> {
    shader: &'a Shader,
    interface: &'a Interface,
    ranges: Ranges<'a>,
    contents: Scoped<Local, Held>,
    /// The number of the innermost loop, and how many loops there have been.
    repetition: usize,
    repetitions: usize,
    /// The variables of the innermost loop.
    carried: Vec<(Local, Word, StepId)>,
    /// The integers that the innermost loop or block stores, with what they hold where it is left.
    leaving: Vec<(Local, Word, StepId)>,
    hazards: Vec<(Hazard, StepId)>,
}

/// What a block left in the locals that it stored. `None` if it ended in a jump.
type Outcome = Option<FastIndexMap<Local, Held>>;

pub fn hazards(shader: &Shader, interface: &Interface) -> (Steps, Vec<(Hazard, StepId)>) {
    let (contents, repetition, repetitions, carried, leaving, hazards) = Default::default();
    let mut walk = Walk {
        shader,
        interface,
        ranges: Ranges::new(shader),
        contents,
        repetition,
        repetitions,
        carried,
        leaving,
        hazards,
    };
    walk.block(&shader.function().body);
    (walk.ranges.steps, walk.hazards)
}

impl Walk<'_> {
    fn content(&self, local: Local) -> Held {
        self.contents.get(&local).unwrap_or(Held::Unknown)
    }

    /// Returns whether control can fall out of the block's end.
    fn block(&mut self, block: &[Statement]) -> bool {
        let function = self.shader.function();
        for statement in block {
            match walk::role(statement) {
                Role::Evaluate(id) => self.evaluate(id),
                Role::Write(pointer) => {
                    if let (Some(local), &Statement::Store { value, .. }) =
                        (walk::as_local(function, pointer), statement)
                    {
                        self.contents.set(local, Held::Value(value));
                    }
                }
                Role::Branch(condition, accept, reject) => self.branch(condition, [accept, reject]),
                Role::Loop(body) => self.breakable(body, Self::iterate),
                Role::Breakable(body) => self.breakable(body, |this, body, _| this.block(body)),
                Role::Jump => {
                    if matches!(statement, Statement::Continue) {
                        self.back_edge();
                    } else if matches!(statement, Statement::Break) {
                        self.leave();
                    }
                    return false;
                }
                Role::Call | Role::Collective | Role::Foreign => {}
            }
        }
        true
    }

    fn nested(&mut self, walk: impl FnOnce(&mut Self) -> bool) -> Outcome {
        let (facts, contents) = (self.ranges.checkpoint(), self.contents.now());
        let outcome = walk(self).then(|| self.contents.since(contents).collect());
        self.ranges.rewind(facts);
        self.contents.rewind(contents);
        outcome
    }

    fn branch(&mut self, condition: Id, sides: [&[Statement]; 2]) {
        let outcomes = [0, 1].map(|side| {
            self.nested(|this| {
                if !sides[side].is_empty() {
                    this.ranges.assume(condition, side == 0);
                }
                this.block(sides[side])
            })
        });
        let (left, truth) = match outcomes {
            [Some(accept), Some(reject)] => {
                for &local in
                    accept.keys().chain(reject.keys().filter(|&local| !accept.contains_key(local)))
                {
                    let sides = [&accept, &reject]
                        .map(|side| side.get(&local).copied().unwrap_or(self.content(local)));
                    self.contents.set(local, Held::Chosen(self.ranges.choices.len()));
                    self.ranges.choices.push((condition, sides));
                }
                return;
            }
            [Some(accept), None] => (accept, true),
            [None, reject] => (reject.unwrap_or_default(), false),
        };
        self.ranges.assume(condition, truth);
        left.into_iter().for_each(|(local, held)| self.contents.set(local, held));
    }

    /// `walk` is given the locals that the body stores, and says if control falls out of it.
    fn breakable(
        &mut self,
        body: &[Statement],
        walk: fn(&mut Self, &[Statement], &[Local]) -> bool,
    ) {
        let (function, none) = (self.shader.function(), self.ranges.steps.constant(Numbers::NONE));
        let stored: Vec<Local> = walk::stored_locals(function, body).into_keys().collect();
        let integer = |&local: &Local| match self.shader.module.types
            [function.local_variables[local].ty]
            .inner
        {
            TypeInner::Scalar(scalar) => Some((local, word_of(Some(scalar))?, none)),
            _ => None,
        };
        let outer =
            std::mem::replace(&mut self.leaving, stored.iter().filter_map(integer).collect());
        self.nested(|this| {
            if walk(this, body, &stored) {
                this.leave();
            }
            false
        });
        stored.into_iter().for_each(|local| self.contents.set(local, Held::Unknown));
        for (local, _, step) in std::mem::replace(&mut self.leaving, outer) {
            self.contents.set(local, Held::Carried(step));
        }
    }

    fn leave(&mut self) {
        for position in 0..self.leaving.len() {
            let (local, word, earlier) = self.leaving[position];
            let value = self.ranges.of_held(self.content(local), word);
            self.leaving[position].2 =
                self.ranges.steps.apply(Operation::Either, word, earlier, value);
        }
    }

    fn iterate(&mut self, body: &[Statement], stored: &[Local]) -> bool {
        let mut carried = self.leaving.clone();
        for (local, word, variable) in &mut carried {
            let first = self.ranges.of_held(self.content(*local), *word);
            *variable = self.ranges.steps.variable(*word, first);
        }
        stored.iter().for_each(|&local| self.contents.set(local, Held::Unknown));
        carried.iter().for_each(|&(local, _, step)| self.contents.set(local, Held::Carried(step)));
        self.repetitions += 1;
        let outer = (
            std::mem::replace(&mut self.carried, carried),
            std::mem::replace(&mut self.repetition, self.repetitions),
        );
        if self.block(body) {
            self.back_edge();
        }
        (self.carried, self.repetition) = outer;
        false
    }

    fn back_edge(&mut self) {
        for (local, word, variable) in self.carried.clone() {
            let value = self.ranges.of_held(self.content(local), word);
            self.ranges.steps.carry(variable, value);
        }
    }

    fn evaluate(&mut self, id: Id) {
        let function = self.shader.function();
        match function.expressions[id] {
            Expression::Load { pointer } if let Some(local) = walk::as_local(function, pointer) => {
                // Later loads give this same value, and so share its facts.
                self.ranges.loaded[id.index()] = self.content(local);
                self.contents.set(local, Held::Value(id));
            }
            Expression::Access { base, index }
                if self.ranges.word(index) == Some(Word::Unsigned) =>
            {
                let index = self.ranges.of(index);
                self.access(id, base, index);
            }
            Expression::AccessIndex { base, index }
                if is_buffer_array(&self.shader.module, self.shader.types[base.index()]) =>
            {
                let index = self.ranges.steps.number(index.into());
                self.access(id, base, index);
            }
            Expression::ImageLoad { image, coordinate, array_index, level, .. } => {
                self.texel(id, image, (coordinate, array_index), level)
            }
            Expression::Binary { op: Op::Divide | Op::Modulo, right, .. }
                if let Some(word) = self.ranges.word(right) =>
            {
                let (divisor, zero) = (self.ranges.of(right), self.ranges.steps.number(0));
                let failures = self.ranges.steps.apply(Operation::AtMost, word, divisor, zero);
                self.hazards.push((Hazard::Divisor(id), failures));
            }
            // Whatever this misses is guarded, as the printer guards all that is not proved.
            _ => {
                if let Some((safeguard, condition)) = self.shader.as_safeguarded(id) {
                    let failures = self.ranges.occasions(condition, false);
                    self.hazards.push((Hazard::Check(safeguard), failures));
                }
            }
        }
    }

    /// The indices that are not below a count.
    fn beyond(&mut self, index: StepId, count: StepId) -> StepId {
        self.ranges.steps.apply(Operation::AtLeast, Word::Unsigned, index, count)
    }

    fn access(&mut self, id: Id, array: Id, index: StepId) {
        let root = walk::root(self.shader.function(), array);
        if let Some(count) = self.count(array, root) {
            let failures = self.beyond(index, count);
            self.hazards
                .push((Hazard::Index(id, Group { root, repetition: self.repetition }), failures));
        }
    }

    /// How many elements an array or a vector has.
    fn count(&mut self, array: Id, root: Option<Root>) -> Option<StepId> {
        let (module, steps) = (&self.shader.module, &mut self.ranges.steps);
        if let Some(count) = part_count(module, self.shader.types[array.index()]) {
            return Some(steps.number(count.into()));
        }
        let (Root::Global(buffer), &TypeInner::Array { size: ArraySize::Dynamic, stride, .. }) =
            (root?, &module.types[self.shader.types[array.index()]].inner)
        else {
            return None;
        };
        let buffer = &module.global_variables[buffer];
        let mut count = steps.input(Input::Words(buffer.binding?.binding));
        let mut change = |operation, amount: u32| {
            let amount = steps.number(amount.into());
            count = steps.apply(operation, Word::Unsigned, count, amount);
        };
        if let TypeInner::Struct { members, .. } = &module.types[buffer.ty].inner {
            let header = members.get(APPEND_ITEMS as usize)?.offset / 4;
            change(Operation::Max, header);
            change(Operation::Subtract, header);
        }
        // The stride of `f16` is less than a word.
        if stride % 4 != 0 {
            change(Operation::Multiply, 2);
        }
        let units = if stride % 4 != 0 { stride / 2 } else { stride / 4 };
        if units != 1 {
            change(Operation::Divide, units);
        }
        Some(count)
    }

    /// A texture's first level is at least as large as the argument block says. Of the others we prove
    /// nothing.
    fn texel(
        &mut self,
        id: Id,
        image: Id,
        (coordinate, layer): (Id, Option<Id>),
        level: Option<Id>,
    ) {
        let function = self.shader.function();
        let root = walk::root(function, image);
        if let Some(Root::Global(global)) = root
            && let Some(sides) = self.interface.texture_sides(global)
            && let Expression::Compose { components, .. } = &function.expressions[coordinate]
        {
            let mut failures = match level {
                Some(level) => {
                    let (level, one) = (self.ranges.of(level), self.ranges.steps.number(1));
                    self.beyond(level, one)
                }
                None => self.ranges.steps.number(0),
            };
            for (side, &index) in (sides..).zip(components.iter().chain(&layer)) {
                let index = self.ranges.of(index);
                let size = self.ranges.steps.input(Input::Argument(side));
                let beyond = self.beyond(index, size);
                failures =
                    self.ranges.steps.apply(Operation::Either, Word::Unsigned, failures, beyond);
            }
            self.hazards
                .push((Hazard::Index(id, Group { root, repetition: self.repetition }), failures));
        }
    }
}
