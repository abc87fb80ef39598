//! A function with its names resolved, its types inferred and its sugar gone.
//!
//! Types may still mention the variables of the function's table: read them through
//! [`super::Body::resolve`].

use super::Callee;
use crate::diagnostic::Extent;
use crate::ty::Ty;
use laneguard_check::{Level, Lint};
use naga::BinaryOperator;
use std::rc::Rc;

/// A variable of the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VariableId(pub usize);

/// Something that `break`, `continue` or `return` can leave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LabelId(pub usize);

pub struct Variable {
    pub name: String,
    /// The name with the marks of the macros that have written it.
    pub spelling: String,
    pub span: proc_macro2::Span,
    pub scope: crate::source::ScopeId,
    pub ty: Ty,
    pub mutable: bool,
    /// What kind of reference it holds, if the code shows that.
    pub(super) reference: Option<super::mutability::Mutability>,
}

/// An expression with its coercions and its receiver's borrows written out, so that lowering
/// converts nothing by itself.
pub struct Expr {
    pub kind: Kind,
    pub ty: Ty,
    pub extent: Extent,
}

/// The lint levels that an attribute sets.
pub type Levels = Rc<[(Lints, Level)]>;

/// What a lint attribute names.
#[derive(Clone, Copy, PartialEq)]
pub enum Lints {
    One(Lint),
    /// Whatever would be a warning.
    Warnings,
}

pub enum Kind {
    Integer(i128),
    /// The digits, as `f32` and `f64` round them differently.
    Float(String),
    Str(Rc<str>),
    Variable(VariableId),
    Const(Callee),
    Function(Callee),
    /// A tuple struct or a tuple variant, as a function.
    Constructor(usize),
    Closure(Rc<Closure>),
    /// A tuple, a struct or a variant, with its fields in the order written.
    Aggregate {
        variant: usize,
        fields: Vec<(usize, Expr)>,
        rest: Option<Box<Expr>>,
    },
    Array(Vec<Expr>),
    Repeat(Box<Expr>),
    Field(Box<Expr>, usize),
    Index(Box<Expr>, Box<Expr>),
    Deref(Box<Expr>),
    /// An array, as a slice.
    Unsize(Box<Expr>),
    /// The closure in a place, as a reference to it that is passed where a closure is wanted.
    Lend(Box<Expr>),
    Borrow {
        place: Box<Expr>,
        mutable: bool,
    },
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(BinaryOperator, Box<Expr>, Box<Expr>),
    Cast(Box<Expr>),
    Assign(Box<Expr>, Box<Expr>),
    AssignWith(BinaryOperator, Box<Expr>, Box<Expr>),
    /// `_`, to the left of `=`.
    Discard,
    Call(Box<Expr>, Vec<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// `let` in a chain of conditions.
    Matches(Pattern, Box<Expr>),
    Match(Box<Expr>, Vec<Arm>),
    Block(Vec<Statement>, Option<Box<Expr>>),
    Labelled(LabelId, Box<Expr>),
    Loop(LabelId, Box<Expr>, Unrolling),
    Break(LabelId, Option<Box<Expr>>),
    Continue(LabelId),
    /// `panic!`, `println!` and their kin.
    Format(Destination, Message),
    Linted(Levels, Box<Expr>),
    Error,
}

pub struct Closure {
    pub parameters: Vec<Pattern>,
    pub body: Expr,
    pub captures: Vec<VariableId>,
    pub moves: bool,
}

pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}

pub enum Statement {
    Let { pattern: Pattern, value: Option<Expr>, otherwise: Option<Expr> },
    Shared(VariableId, Extent),
    Expr(Expr),
}

impl Statement {
    pub fn binding(pattern: Pattern, value: Expr) -> Self {
        Self::Let { pattern, value: Some(value), otherwise: None }
    }
}

#[derive(Clone)]
pub enum Pattern {
    Any,
    Bind {
        variable: VariableId,
        by_reference: bool,
        inner: Box<Pattern>,
    },
    Deref(Box<Pattern>),
    Fields {
        variant: usize,
        fields: Vec<(usize, Pattern)>,
    },
    Equal(Rc<Expr>),
    Range {
        low: Option<Rc<Expr>>,
        high: Option<Rc<Expr>>,
        inclusive: bool,
    },
    Or(Vec<Pattern>),
    /// An array or a slice. `rest` is what `..` matches.
    Elements {
        before: Vec<Pattern>,
        rest: Option<Box<Pattern>>,
        after: Vec<Pattern>,
    },
}

impl Pattern {
    /// A plain name, which takes the whole value.
    pub fn variable(variable: VariableId) -> Self {
        Self::Bind { variable, by_reference: false, inner: Box::new(Self::Any) }
    }

    /// The patterns directly inside it, in the order written.
    fn parts_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Bind { inner, .. } | Self::Deref(inner) => vec![inner],
            Self::Fields { fields, .. } => fields.iter_mut().map(|(_, field)| field).collect(),
            Self::Or(cases) => cases.iter_mut().collect(),
            Self::Elements { before, rest, after } => {
                before.iter_mut().chain(rest.as_deref_mut()).chain(after).collect()
            }
            Self::Any | Self::Equal(_) | Self::Range { .. } => Vec::new(),
        }
    }

    /// The first pattern in it, or itself, that passes a test.
    fn find_mut(&mut self, test: fn(&Self) -> bool) -> Option<&mut Self> {
        if test(self) {
            return Some(self);
        }
        self.parts_mut().into_iter().find_map(|part| part.find_mut(test))
    }

    pub fn dereferences(&self) -> bool {
        self.clone().find_mut(|part| matches!(part, Self::Deref(_))).is_some()
    }

    /// The same pattern once for each way through the `|`s that bind variables, in the order that
    /// Rust tries them. It stops after `limit`.
    pub fn alternatives(&self, limit: usize) -> Vec<Self> {
        let chooses = |part: &Self| matches!(part, Self::Or(_)) && part.binds(|_| true);
        let (mut pending, mut done) = (vec![self.clone()], Vec::new());
        while let Some(mut whole) = pending.pop().filter(|_| done.len() < limit) {
            let Some(Self::Or(cases)) = whole.find_mut(chooses).map(|choice| choice.clone()) else {
                done.push(whole);
                continue;
            };
            for case in cases.into_iter().rev() {
                let mut chosen = whole.clone();
                chosen.find_mut(chooses).into_iter().for_each(|choice| *choice = case.clone());
                pending.push(chosen);
            }
        }
        done
    }

    /// Whether it binds a variable that passes a test of whether that is by reference.
    pub fn binds(&self, test: impl Fn(bool) -> bool) -> bool {
        let mut found = false;
        self.bindings(&mut |_, by_reference| found |= test(by_reference));
        found
    }

    /// Calls `visit` on each variable that it binds, with whether that is by reference.
    pub fn bindings(&self, visit: &mut dyn FnMut(VariableId, bool)) {
        match self {
            Self::Bind { variable, by_reference, inner } => {
                visit(*variable, *by_reference);
                inner.bindings(visit);
            }
            Self::Deref(inner) => inner.bindings(visit),
            Self::Fields { fields, .. } => {
                fields.iter().for_each(|(_, field)| field.bindings(visit))
            }
            Self::Or(cases) => cases.iter().take(1).for_each(|case| case.bindings(visit)),
            Self::Elements { before, rest, after } => {
                let parts = before.iter().chain(rest.as_deref()).chain(after);
                parts.for_each(|part| part.bindings(visit));
            }
            Self::Any | Self::Equal(_) | Self::Range { .. } => {}
        }
    }
}

/// Where a formatted message goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    Panic,
    Print,
    PrintError,
}

/// The arguments of a formatting macro.
#[derive(Default)]
pub struct Message {
    pub parts: Vec<Part>,
    pub arguments: Vec<Expr>,
}

pub enum Part {
    Text(String),
    /// An argument, and what follows the colon in its braces.
    Argument(usize, String),
}

impl Expr {
    pub fn new(kind: Kind, ty: impl Into<Ty>, extent: Extent) -> Self {
        Self { kind, ty: ty.into(), extent }
    }

    pub fn error(extent: Extent) -> Self {
        Self::new(Kind::Error, Ty::error(), extent)
    }

    pub fn unit(extent: Extent) -> Self {
        Self::new(Kind::Block(Vec::new(), None), Ty::unit(), extent)
    }

    /// A tuple, a struct or a variant, from all its fields in order.
    pub fn aggregate(
        variant: usize,
        fields: impl IntoIterator<Item = Self>,
        ty: Ty,
        extent: Extent,
    ) -> Self {
        let fields = fields.into_iter().enumerate().collect();
        Self::new(Kind::Aggregate { variant, fields, rest: None }, ty, extent)
    }

    /// A block of some statements and then this.
    pub fn after(self, statements: Vec<Statement>) -> Self {
        let ty = self.ty.clone();
        self.wrap(|tail| Kind::Block(statements, Some(tail)), ty)
    }

    /// An expression with this one as its only operand.
    pub fn wrap(self, kind: impl FnOnce(Box<Self>) -> Kind, ty: impl Into<Ty>) -> Self {
        let extent = self.extent;
        Self::new(kind(Box::new(self)), ty, extent)
    }

    pub fn borrow(self, mutable: bool) -> Self {
        let ty = self.ty.reference();
        self.wrap(|place| Kind::Borrow { place, mutable }, ty)
    }
}

/// Who decides whether a loop is unrolled.
#[derive(Clone, Copy, PartialEq)]
pub enum Unrolling {
    Automatic,
    /// It has `#[unroll]`.
    Requested,
}
