//! Chooses the values that are written where they are used, rather than given a `let`.

use crate::ir::{Id, Root, walk};
use naga::{AddressSpace, Expression, Function, Module, Statement, StorageAccess};

/// The most operations on one line. Parsers also limit how deep an expression may be.
const WEIGHT_LIMIT: u32 = 8;

/// A *run* is a statement together with the values that are emitted just before it. Nothing is
/// stored within a run, so a value may move inside its run, but no further.
#[derive(Clone, Copy, Default)]
struct Uses {
    run: u32,
    count: u32,
    in_later_run: bool,
}

struct Census<'a> {
    function: &'a Function,
    uses: Vec<Uses>,
    run: u32,
}

/// How a value is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    Inline,
    Let,
    /// An array that is indexed at run time. naga would copy a `let` for each access.
    Var,
}

/// By expression index.
pub fn choose(module: &Module, function: &Function) -> Vec<Spelling> {
    let count = function.expressions.len();
    let mut census = Census { function, uses: vec![Uses::default(); count], run: 0 };
    census.block(&function.body);
    let (mut spellings, mut weights) = (vec![Spelling::Let; count], vec![0; count]);
    for (id, expression) in function.expressions.iter() {
        let uses = census.uses[id.index()];
        let mut weight = 1;
        walk::operands(expression, |operand| weight += weights[operand.index()]);
        let named = function.named_expressions.contains_key(&id);
        let movable = !named && uses.count == 1 && !uses.in_later_run && weight <= WEIGHT_LIMIT;
        let (inline, weight) = match *expression {
            _ if expression.needs_pre_emit() => (true, 0),
            Expression::Access { .. } | Expression::AccessIndex { .. }
                if walk::root(function, id).is_some() =>
            {
                (true, weight - 1)
            }
            Expression::AccessIndex { base, .. }
                if !named
                    && matches!(function.expressions[base], Expression::FunctionArgument(_)) =>
            {
                (true, 0)
            }
            Expression::Load { pointer } => match walk::root(function, pointer) {
                Some(Root::Global(global)) => match module.global_variables[global].space {
                    AddressSpace::Uniform if weight == 1 => (true, 0),
                    AddressSpace::Storage { access } if !access.contains(StorageAccess::STORE) => {
                        (movable, weight)
                    }
                    // On a line of its own, so that a race can be traced to it.
                    _ => (false, 0),
                },
                _ if matches!(function.expressions[pointer], Expression::LocalVariable(_)) => {
                    (!uses.in_later_run, 0)
                }
                _ => (movable, weight),
            },
            Expression::ImageLoad { .. } => (false, 0),
            _ => (movable, weight),
        };
        spellings[id.index()] = if inline { Spelling::Inline } else { Spelling::Let };
        if let Expression::Access { mut base, .. } = *expression
            && walk::root(function, base).is_none()
        {
            while let (
                Spelling::Inline,
                &Expression::Access { base: outer, .. }
                | &Expression::AccessIndex { base: outer, .. },
            ) = (spellings[base.index()], &function.expressions[base])
            {
                base = outer;
            }
            if !function.expressions[base].needs_pre_emit() {
                spellings[base.index()] = Spelling::Var;
            }
        }
        weights[id.index()] = if inline { weight } else { 0 };
    }
    spellings
}

impl Census<'_> {
    fn block(&mut self, block: &[Statement]) {
        for statement in block {
            if let Statement::Emit(range) = statement {
                for id in range.clone().filter(|&id| walk::root(self.function, id).is_none()) {
                    self.uses[id.index()].run = self.run;
                    walk::operands(&self.function.expressions[id], |operand| self.note(operand));
                }
                continue;
            }
            walk::inputs(statement, |input| self.note(input));
            self.run += 1;
            for inner in walk::blocks(statement).into_iter().flatten() {
                self.block(inner);
                self.run += 1;
            }
        }
    }

    /// A pointer is spelt out at each use, and so uses its indices there.
    fn note(&mut self, id: Id) {
        if walk::root(self.function, id).is_some() {
            return walk::operands(&self.function.expressions[id], |operand| self.note(operand));
        }
        let uses = &mut self.uses[id.index()];
        uses.count += 1;
        uses.in_later_run |= uses.run != self.run;
    }
}
