//! The syntax of a generated kernel, which belongs to neither dialect. Values are `u32`, but for
//! conditions, what `i32(..)` makes, and an `Offset` table's ranges.

#[derive(Clone, PartialEq)]
pub enum Expression {
    Number(u32),
    Name(String),
    /// A variable in memory, and the indices into it.
    Place(String, Vec<Expression>),
    /// One of the functions in `print/vocabulary.rs`.
    Call(String, Vec<Expression>),
    Binary(&'static str, Box<[Expression; 2]>),
}

pub type Block = Vec<Statement>;

#[derive(Clone)]
pub enum Statement {
    Let {
        name: String,
        is_mutable: bool,
        value: Expression,
    },
    Assign {
        target: Expression,
        operator: &'static str,
        value: Expression,
    },
    Call(Expression),
    /// `break`, `continue` or `return`.
    Jump(&'static str),
    If(Expression, [Block; 2]),
    /// The blocks are for 0 or 3, for 1, and for the rest.
    Switch(Expression, [Block; 3]),
    For(Header, Block),
}

/// `for (var name = start; name test end; name advance step)`
#[derive(Clone)]
pub struct Header {
    pub name: String,
    pub start: Expression,
    pub test: &'static str,
    pub end: Expression,
    pub advance: &'static str,
    pub step: Expression,
}

impl Expression {
    pub fn binary(left: Self, operator: &'static str, right: Self) -> Self {
        Self::Binary(operator, Box::new([left, right]))
    }

    fn operands(&self) -> &[Self] {
        match self {
            Self::Number(_) | Self::Name(_) => &[],
            Self::Place(_, operands) | Self::Call(_, operands) => operands,
            Self::Binary(_, operands) => &operands[..],
        }
    }

    pub fn operands_mut(&mut self) -> &mut [Self] {
        match self {
            Self::Number(_) | Self::Name(_) => &mut [],
            Self::Place(_, operands) | Self::Call(_, operands) => operands,
            Self::Binary(_, operands) => &mut operands[..],
        }
    }

    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.operands().iter().any(|operand| operand.any(test))
    }

    /// Every way to replace one part, each with the part that it replaces.
    fn edits(&self, edit: &dyn Fn(&Self) -> Option<Self>) -> Vec<(Self, Self)> {
        let mut all = Vec::from_iter(edit(self).map(|new| (new, self.clone())));
        for (i, operand) in self.operands().iter().enumerate() {
            for (new, old) in operand.edits(edit) {
                let mut whole = self.clone();
                whole.operands_mut()[i] = new;
                all.push((whole, old));
            }
        }
        all
    }
}

impl Statement {
    /// Its own expressions, and the blocks in it.
    pub fn parts(&mut self) -> (Vec<&mut Expression>, &mut [Block]) {
        match self {
            Self::Let { value, .. } | Self::Call(value) => (vec![value], &mut []),
            Self::Assign { target, value, .. } => (vec![target, value], &mut []),
            Self::Jump(_) => (Vec::new(), &mut []),
            Self::If(value, blocks) => (vec![value], blocks),
            Self::Switch(value, blocks) => (vec![value], blocks),
            Self::For(Header { start, end, step, .. }, body) => {
                (vec![start, end, step], std::slice::from_mut(body))
            }
        }
    }

    /// Every way to replace one part of its own expressions, each with the part that it replaces.
    pub fn edits(
        &self,
        edit: &dyn Fn(&Expression) -> Option<Expression>,
    ) -> Vec<(Self, Expression)> {
        let mut all = Vec::new();
        for (i, expression) in self.clone().parts().0.into_iter().enumerate() {
            for (new, old) in expression.edits(edit) {
                let mut whole = self.clone();
                *whole.parts().0[i] = new;
                all.push((whole, old));
            }
        }
        all
    }
}

/// Every way to replace one statement, at any depth, by one of the blocks that `edit` offers.
pub fn edits(block: &[Statement], edit: &dyn Fn(&Statement) -> Vec<Block>) -> Vec<Block> {
    let mut all = Vec::new();
    for (i, statement) in block.iter().enumerate() {
        let with = |middle: Block| [&block[..i], &middle, &block[i + 1..]].concat();
        all.extend(edit(statement).into_iter().map(with));
        for (k, inner) in statement.clone().parts().1.iter().enumerate() {
            for new in edits(inner, edit) {
                let mut whole = statement.clone();
                whole.parts().1[k] = new;
                all.push(with(vec![whole]));
            }
        }
    }
    all
}
