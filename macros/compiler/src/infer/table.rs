//! Type variables and unification.

use crate::ty::{BoundsId, Head, Scalar, Ty};

/// What a variable may become.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Any,
    Integer,
    Float,
}

impl Class {
    fn admits(self, head: Head) -> bool {
        match (self, head) {
            (Self::Any, _) | (_, Head::Error) => true,
            (Self::Integer, Head::Scalar(scalar)) => scalar.is_integer(),
            (Self::Float, Head::Scalar(scalar)) => scalar.is_float(),
            _ => false,
        }
    }
}

/// The type variables of one function. A [`Head::Var`] is an index into it, and means nothing in
/// another table. No variable is bound to a type that contains it.
#[derive(Default)]
pub struct Table {
    /// What each may become, and what it has become.
    variables: Vec<(Class, Option<Ty>)>,
    /// The variables in the order that they were bound.
    trail: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct Snapshot {
    variables: usize,
    trail: usize,
}

impl Table {
    pub fn fresh_in(&mut self, class: Class) -> Ty {
        self.variables.push((class, None));
        Ty::plain(Head::Var(self.variables.len() - 1))
    }

    pub fn fresh(&mut self) -> Ty {
        self.fresh_in(Class::Any)
    }

    /// Grows whenever something is learned.
    pub fn progress(&self) -> usize {
        self.trail.len()
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot { variables: self.variables.len(), trail: self.trail.len() }
    }

    pub fn roll_back(&mut self, snapshot: Snapshot) {
        for variable in self.trail.drain(snapshot.trail..) {
            self.variables[variable].1 = None;
        }
        self.variables.truncate(snapshot.variables);
    }

    fn follow<'a>(&'a self, mut ty: &'a Ty) -> &'a Ty {
        while let Head::Var(variable) = ty.head()
            && let Some((_, Some(bound))) = self.variables.get(variable)
        {
            ty = bound;
        }
        ty
    }

    /// The type with its outermost part as known as it can be.
    pub fn shallow(&self, ty: &Ty) -> Ty {
        let mut ty = self.follow(ty);
        while let (Head::Generic(_), [inner]) = (ty.head(), ty.arguments()) {
            ty = self.follow(inner);
        }
        ty.clone()
    }

    /// Whether the user wrote this type as a type parameter.
    pub fn is_generic(&self, ty: &Ty) -> bool {
        self.parameter(ty).is_some()
    }

    pub fn mentions_parameter(&self, ty: &Ty) -> bool {
        let parts = self.follow(ty).arguments();
        self.is_generic(ty) || parts.iter().any(|part| self.mentions_parameter(part))
    }

    pub fn parameter(&self, ty: &Ty) -> Option<BoundsId> {
        if let Head::Generic(bounds) = self.follow(ty).head() { Some(bounds) } else { None }
    }

    /// The type parameter behind any number of references.
    pub fn parameter_behind(&self, ty: &Ty) -> Option<BoundsId> {
        match self.follow(ty) {
            reference if reference.head() == Head::Ref => {
                self.parameter_behind(&reference.argument(0))
            }
            other => self.parameter(other),
        }
    }

    /// The class of a type that is still a variable.
    pub fn class(&self, ty: &Ty) -> Option<Class> {
        match self.shallow(ty).head() {
            Head::Var(variable) => self.variables.get(variable).map(|variable| variable.0),
            _ => None,
        }
    }

    pub fn is_unknown(&self, ty: &Ty) -> bool {
        self.class(ty) == Some(Class::Any)
    }

    pub fn is_scalar(&self, ty: &Ty) -> bool {
        self.shallow(ty).scalar().is_some()
            || matches!(self.class(ty), Some(Class::Integer | Class::Float))
    }

    /// The type behind any number of references.
    pub fn referent(&self, ty: &Ty) -> Ty {
        let mut ty = self.shallow(ty);
        while ty.head() == Head::Ref {
            ty = self.shallow(&ty.argument(0));
        }
        ty
    }

    pub fn resolve(&self, ty: &Ty) -> Ty {
        if ty.is_settled() {
            return ty.clone();
        }
        let ty = self.shallow(ty);
        if ty.is_settled() || ty.arguments().is_empty() {
            return ty;
        }
        Ty::new(ty.head(), ty.arguments().iter().map(|argument| self.resolve(argument)).collect())
    }

    /// Makes two types equal, or changes nothing.
    pub fn unify(&mut self, a: &Ty, b: &Ty) -> bool {
        let snapshot = self.snapshot();
        let equal = self.equate(a, b);
        if !equal {
            self.roll_back(snapshot);
        }
        equal
    }

    fn equate(&mut self, written_a: &Ty, written_b: &Ty) -> bool {
        let (a, b) = (self.shallow(written_a), self.shallow(written_b));
        match (a.head(), b.head()) {
            (Head::Var(x), Head::Var(y)) if x == y => true,
            (Head::Var(x), Head::Var(y)) => match (self.class(&a), self.class(&b)) {
                (Some(Class::Any), _) => self.bind(x, written_b),
                (_, Some(Class::Any)) => self.bind(y, written_a),
                // Binding the younger to the older keeps chains short.
                (first, second) => {
                    first == second && self.bind(x.max(y), if x > y { &b } else { &a })
                }
            },
            (Head::Var(x), head) => {
                self.class(&a).is_some_and(|class| class.admits(head)) && self.bind(x, written_b)
            }
            (_, Head::Var(_)) => self.equate(written_b, written_a),
            (Head::Error, _) | (_, Head::Error) => true,
            (first, second) => {
                first == second
                    && a.arguments().len() == b.arguments().len()
                    && a.arguments().iter().zip(b.arguments()).all(|(a, b)| self.equate(a, b))
            }
        }
    }

    fn bind(&mut self, variable: usize, ty: &Ty) -> bool {
        if self.occurs(variable, ty, &mut 4000) {
            return false;
        }
        self.variables[variable].1 = Some(self.follow(ty).clone());
        self.trail.push(variable);
        true
    }

    /// Also true of a type too large to search.
    fn occurs(&self, variable: usize, ty: &Ty, budget: &mut usize) -> bool {
        if ty.is_settled() {
            return false;
        }
        let ty = self.shallow(ty);
        *budget = budget.saturating_sub(1);
        *budget == 0
            || ty.head() == Head::Var(variable)
            || ty.arguments().iter().any(|argument| self.occurs(variable, argument, budget))
    }

    /// Gives every variable of a class that is still unknown its default.
    pub fn default_all(&mut self, class: Class) {
        let default = match class {
            Class::Any => Ty::unit(),
            Class::Integer => Scalar::I32.into(),
            Class::Float => Scalar::F64.into(),
        };
        for variable in 0..self.variables.len() {
            if self.variables[variable] == (class, None) {
                self.bind(variable, &default);
            }
        }
    }
}
