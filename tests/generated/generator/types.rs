//! The types of generated programs.

use crate::scope::Generator;
use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub struct Int {
    pub signed: bool,
    pub bits: u32,
}

pub const U32: Ty = Ty::Int(Int { signed: false, bits: 32 });

#[derive(Clone, PartialEq)]
pub enum Ty {
    Int(Int),
    Float,
    Bool,
    Option(Box<Ty>),
    Tuple(Box<Ty>, Box<Ty>),
    Array(Box<Ty>, usize),
    Pair(Box<Ty>),
    Struct(usize),
    Enum(usize),
}

impl Ty {
    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Float | Self::Bool)
    }

    pub fn optional(&self) -> Self {
        Self::Option(Box::new(self.clone()))
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(int) => write!(f, "{}{}", if int.signed { 'i' } else { 'u' }, int.bits),
            Self::Float => write!(f, "f32"),
            Self::Bool => write!(f, "bool"),
            Self::Option(inner) => write!(f, "Option<{inner}>"),
            Self::Tuple(a, b) => write!(f, "({a}, {b})"),
            Self::Array(item, length) => write!(f, "[{item}; {length}]"),
            Self::Pair(side) => write!(f, "Pair<{side}>"),
            Self::Struct(index) => write!(f, "S{index}"),
            Self::Enum(index) => write!(f, "E{index}"),
        }
    }
}

impl Generator {
    pub fn int_type(&mut self) -> Ty {
        Ty::Int(Int { signed: self.random.bool(), bits: self.pick(&[8, 16, 32, 32, 32, 32, 64]) })
    }

    pub fn scalar_type(&mut self) -> Ty {
        match self.random.u8(0..7) {
            0 => Ty::Float,
            1 => Ty::Bool,
            _ => self.int_type(),
        }
    }

    /// Often the type of a variable in scope, so that values get used.
    pub fn any_type(&mut self) -> Ty {
        if !self.variables.is_empty() && self.one_in(2) {
            let index = self.random.usize(..self.variables.len());
            return self.variables[index].ty.clone();
        }
        self.new_type(2)
    }

    pub fn new_type(&mut self, depth: u32) -> Ty {
        let inner = |this: &mut Self| Box::new(this.new_type(depth - 1));
        match self.random.u8(0..14) {
            _ if depth == 0 => self.scalar_type(),
            0 => Ty::Option(inner(self)),
            1 => Ty::Tuple(inner(self), inner(self)),
            2 | 3 => Ty::Array(inner(self), self.random.usize(1..5)),
            4 => Ty::Pair(inner(self)),
            5 if !self.structs.is_empty() => Ty::Struct(self.random.usize(..self.structs.len())),
            6 | 7 if !self.enums.is_empty() => Ty::Enum(self.random.usize(..self.enums.len())),
            _ => self.scalar_type(),
        }
    }

    /// A literal without its suffix, often at an edge of the type.
    pub fn int_literal(&mut self, int: Int) -> i128 {
        let max = (1i128 << (int.bits - u32::from(int.signed))) - 1;
        let min = if int.signed { -max - 1 } else { 0 };
        match self.random.u8(0..6) {
            0 => self.pick(&[min, min + 1, max - 1, max, max / 2 + 1]),
            1 => self.random.i128(min..=max),
            _ => self.random.i128(min.max(-3)..9),
        }
    }
}
