//! What an expression stands for while it is lowered. Validation has already checked the types.

use std::rc::Rc;
use std::sync::Arc;

use super::Result;
use crate::code::{Pair, Reg, ZERO};
use crate::layout::{Kind, Layout};
use crate::operation::Num;

#[derive(Clone, Copy, Debug)]
pub(super) struct Scalar {
    pub num: Num,
    pub pair: Pair,
}

impl Scalar {
    pub fn narrow(num: Num, register: Reg) -> Self {
        Self { num, pair: [register, ZERO] }
    }

    pub fn low(self) -> Reg {
        self.pair[0]
    }

    /// The same bits as another type.
    pub fn cast(self, num: Num) -> Self {
        Self { num, ..self }
    }

    /// The registers that are in use.
    pub fn registers(&self) -> &[Reg] {
        &self.pair[..1 + usize::from(self.num.is_wide())]
    }
}

#[derive(Clone, Debug)]
pub(super) enum Value {
    Scalar(Scalar),
    /// A vector, a matrix (by columns), an array or a struct.
    List(Rc<[Value]>),
    Pointer(Pointer),
    Texture(super::texture::Image),
}

#[derive(Clone, Debug)]
pub(super) struct Pointer {
    pub root: Root,
    pub layout: Arc<Layout>,
    pub position: Position,
    /// Where the vector starts, if this points to one of its components.
    pub vector: Option<Position>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Root {
    Registers { first: Reg, count: usize },
    Memory(usize),
}

/// `index + offset`, in the units of the root's layout.
#[derive(Clone, Copy, Debug)]
pub(super) struct Position {
    pub index: Reg,
    pub offset: u32,
}

impl Pointer {
    pub fn new(root: Root, layout: Arc<Layout>) -> Self {
        Self { root, layout, position: Position { index: ZERO, offset: 0 }, vector: None }
    }

    /// A pointer to the element or member of this number.
    pub fn part(&self, number: u32) -> Self {
        let (layout, offset, vector) = match &self.layout.kind {
            Kind::Array { element, stride, vector, .. } => {
                (element, number.saturating_mul(*stride), *vector)
            }
            Kind::Struct(members) => {
                let member = &members[number as usize];
                (&member.layout, member.offset, false)
            }
            Kind::Scalar { .. } => unreachable!("a scalar has no parts"),
        };
        let offset = self.position.offset.saturating_add(offset);
        Self {
            root: self.root,
            layout: layout.clone(),
            position: Position { offset, ..self.position },
            vector: vector.then_some(self.position),
        }
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        Self::List(items.into_iter().collect())
    }
}

impl FromIterator<Scalar> for Value {
    fn from_iter<I: IntoIterator<Item = Scalar>>(items: I) -> Self {
        items.into_iter().map(Self::Scalar).collect()
    }
}

impl Value {
    pub fn zero(layout: &Layout) -> Self {
        match &layout.kind {
            Kind::Scalar { num, .. } => Self::Scalar(Scalar::narrow(*num, ZERO)),
            Kind::Array { element, count, .. } => {
                std::iter::repeat_n(Self::zero(element), count.unwrap_or(0) as usize).collect()
            }
            Kind::Struct(members) => members.iter().map(|m| Self::zero(&m.layout)).collect(),
        }
    }

    pub fn scalar(&self) -> Scalar {
        match self {
            Self::Scalar(scalar) => *scalar,
            other => unreachable!("{other:?} is not a scalar"),
        }
    }

    pub fn pointer(&self) -> &Pointer {
        match self {
            Self::Pointer(pointer) => pointer,
            other => unreachable!("{other:?} is not a pointer"),
        }
    }

    /// A list's items. Anything else is a list of itself.
    pub fn items(&self) -> &[Value] {
        match self {
            Self::List(items) => items,
            other => std::slice::from_ref(other),
        }
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::List(_))
    }

    /// Every scalar, in order.
    pub fn scalars(&self) -> Vec<Scalar> {
        match self {
            Self::List(items) => items.iter().flat_map(Self::scalars).collect(),
            other => vec![other.scalar()],
        }
    }

    pub fn transposed(&self) -> Self {
        let columns = self.items();
        let row = |row: usize| columns.iter().map(|c| c.items()[row].clone()).collect::<Self>();
        (0..columns[0].items().len()).map(row).collect()
    }

    /// Applies `f` to the values' components in turn. A scalar stands for each component.
    pub fn zip(values: &[&Self], f: &mut dyn FnMut(&[Scalar]) -> Result<Scalar>) -> Result<Self> {
        let Some(list) = values.iter().find(|value| value.is_list()) else {
            let scalars: Vec<_> = values.iter().map(|value| value.scalar()).collect();
            return f(&scalars).map(Self::Scalar);
        };
        (0..list.items().len())
            .map(|i| {
                let parts = values.iter().map(|v| if v.is_list() { &v.items()[i] } else { *v });
                Self::zip(&parts.collect::<Vec<_>>(), f)
            })
            .collect()
    }

    pub fn map(&self, mut f: impl FnMut(Scalar) -> Result<Scalar>) -> Result<Self> {
        Self::zip(&[self], &mut |scalars| f(scalars[0]))
    }
}
