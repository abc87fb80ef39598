// Equality and order.

#[repr(i8)]
#[derive(Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Ordering {
    Less = -1,
    Equal = 0,
    Greater = 1,
}

impl Ordering {
    pub fn is_eq(self) -> bool { self as i32 == 0 }
    pub fn is_ne(self) -> bool { self as i32 != 0 }
    pub fn is_lt(self) -> bool { (self as i32) < 0 }
    pub fn is_gt(self) -> bool { self as i32 > 0 }
    pub fn is_le(self) -> bool { self as i32 <= 0 }
    pub fn is_ge(self) -> bool { self as i32 >= 0 }
    pub fn reverse(self) -> Ordering { ordering_of(self.is_gt(), self.is_lt()) }
    pub fn then(self, other: Ordering) -> Ordering { if self.is_eq() { other } else { self } }
    pub fn then_with(self, other: impl FnOnce() -> Ordering) -> Ordering {
        if self.is_eq() { other() } else { self }
    }
}

fn ordering_of(less: bool, greater: bool) -> Ordering {
    raw_select(less, Ordering::Less, raw_select(greater, Ordering::Greater, Ordering::Equal))
}

pub trait PartialEq<Rhs = Self> {
    fn eq(&self, other: &Rhs) -> bool;
    fn ne(&self, other: &Rhs) -> bool { !<Self as PartialEq<Rhs>>::eq(self, other) }
}
#[fallback]
impl<T> PartialEq for T {
    fn eq(&self, other: &T) -> bool { raw_equal(self, other) }
}
impl<T: Scalar> PartialEq for T {
    fn eq(&self, other: &T) -> bool { *self == *other }
    fn ne(&self, other: &T) -> bool { *self != *other }
}
impl<A: PartialEq<B>, B> PartialEq<&B> for &A {
    fn eq(&self, other: &&B) -> bool { **self == **other }
    fn ne(&self, other: &&B) -> bool { **self != **other }
}

pub trait PartialOrd<Rhs = Self>: PartialEq<Rhs> {
    fn partial_cmp(&self, other: &Rhs) -> Option<Ordering>;
    fn lt(&self, other: &Rhs) -> bool {
        <Self as PartialOrd<Rhs>>::partial_cmp(self, other).is_some_and(|order| order.is_lt())
    }
    fn le(&self, other: &Rhs) -> bool {
        <Self as PartialOrd<Rhs>>::partial_cmp(self, other).is_some_and(|order| order.is_le())
    }
    fn gt(&self, other: &Rhs) -> bool {
        <Self as PartialOrd<Rhs>>::partial_cmp(self, other).is_some_and(|order| order.is_gt())
    }
    fn ge(&self, other: &Rhs) -> bool {
        <Self as PartialOrd<Rhs>>::partial_cmp(self, other).is_some_and(|order| order.is_ge())
    }
}
#[fallback]
impl<T> PartialOrd for T {
    fn partial_cmp(&self, other: &T) -> Option<Ordering> { raw_partial_cmp(self, other) }
}
impl<T: Int> PartialOrd for T {
    fn partial_cmp(&self, other: &T) -> Option<Ordering> { Some(ordering_of(*self < *other, *self > *other)) }
    fn lt(&self, other: &T) -> bool { *self < *other }
    fn le(&self, other: &T) -> bool { *self <= *other }
    fn gt(&self, other: &T) -> bool { *self > *other }
    fn ge(&self, other: &T) -> bool { *self >= *other }
}
impl<T: Float> PartialOrd for T {
    fn partial_cmp(&self, other: &T) -> Option<Ordering> {
        let (a, b) = (*self, *other);
        (!(a.is_nan() | b.is_nan())).then_some(ordering_of(a < b, a > b))
    }
    fn lt(&self, other: &T) -> bool { *self < *other }
    fn le(&self, other: &T) -> bool { *self <= *other }
    fn gt(&self, other: &T) -> bool { *self > *other }
    fn ge(&self, other: &T) -> bool { *self >= *other }
}
impl PartialOrd for bool {
    fn partial_cmp(&self, other: &bool) -> Option<Ordering> { Some(ordering_of(!*self & *other, *self & !*other)) }
}
impl<A: PartialOrd<B>, B> PartialOrd<&B> for &A {
    fn partial_cmp(&self, other: &&B) -> Option<Ordering> { <A as PartialOrd<B>>::partial_cmp(*self, *other) }
    fn lt(&self, other: &&B) -> bool { **self < **other }
    fn le(&self, other: &&B) -> bool { **self <= **other }
    fn gt(&self, other: &&B) -> bool { **self > **other }
    fn ge(&self, other: &&B) -> bool { **self >= **other }
}

pub trait Ord: Eq + PartialOrd {
    fn cmp(&self, other: &Self) -> Ordering;
    fn max(self, other: Self) -> Self { if other < self { self } else { other } }
    fn min(self, other: Self) -> Self { if other < self { other } else { self } }
    fn clamp(self, min: Self, max: Self) -> Self {
        assert!(min <= max, "`clamp` needs min <= max");
        if self < min { min } else if self > max { max } else { self }
    }
}
#[fallback]
impl<T> Ord for T {
    fn cmp(&self, other: &T) -> Ordering { raw_cmp(self, other).unwrap_or(Ordering::Equal) }
}
impl<T: Int> Ord for T {
    fn cmp(&self, other: &T) -> Ordering { ordering_of(*self < *other, *self > *other) }
    fn max(self, other: T) -> T { raw_max(self, other) }
    fn min(self, other: T) -> T { raw_min(self, other) }
}
impl Ord for bool {
    fn cmp(&self, other: &bool) -> Ordering { ordering_of(!*self & *other, *self & !*other) }
}
impl<T: Ord> Ord for &T {
    fn cmp(&self, other: &&T) -> Ordering { <T as Ord>::cmp(*self, *other) }
}

#[derive(Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct Reverse<T>(pub T);
impl<T> PartialOrd for Reverse<T> {
    fn partial_cmp(&self, other: &Reverse<T>) -> Option<Ordering> {
        <T as PartialOrd<T>>::partial_cmp(&other.0, &self.0)
    }
}
impl<T: Ord> Ord for Reverse<T> {
    fn cmp(&self, other: &Reverse<T>) -> Ordering { <T as Ord>::cmp(&other.0, &self.0) }
}

pub fn min<T>(a: T, b: T) -> T { <T as Ord>::min(a, b) }
pub fn max<T>(a: T, b: T) -> T { <T as Ord>::max(a, b) }
pub fn min_by<T>(a: T, b: T, compare: impl FnOnce(&T, &T) -> Ordering) -> T {
    if compare(&a, &b).is_le() { a } else { b }
}
pub fn max_by<T>(a: T, b: T, compare: impl FnOnce(&T, &T) -> Ordering) -> T {
    if compare(&a, &b).is_gt() { a } else { b }
}
pub fn min_by_key<T, K>(a: T, b: T, key: impl FnMut(&T) -> K) -> T { if key(&b) < key(&a) { b } else { a } }
pub fn max_by_key<T, K>(a: T, b: T, key: impl FnMut(&T) -> K) -> T { if key(&b) < key(&a) { a } else { b } }
