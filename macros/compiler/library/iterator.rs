// The iterator traits. `next_or` leaves through `done` at the end, so a loop needs no `Option`.

pub trait IntoIterator {
    type Item;
    type IntoIter;
    fn into_iter(self) -> Self::IntoIter;
}
#[fallback]
impl<I: Iterator> IntoIterator for I {
    type Item = <I as Iterator>::Item;
    type IntoIter = I;
    fn into_iter(self) -> I { self }
}

pub trait Iterator {
    type Item;
    fn next(&mut self) -> Option<Self::Item> { 'next: { Some(self.next_or(|| break 'next None)) } }
    fn next_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        match self.next() { Some(item) => item, None => done() }
    }
    fn size_hint(&self) -> (usize, Option<usize>);
    // The exact count, of an iterator that knows it.
    fn items_left(&self) -> usize { <Self as ExactSizeIterator>::len(self) }
    // Whether stepping has no effect outside the iterator, so that it may be done early.
    fn is_inert(&self) -> bool { false }
    fn advance_by(&mut self, n: usize) {
        'skip: for _ in 0..n {
            self.next_or(|| break 'skip);
        }
    }
    // For an inert iterator: the same, but an index may wrap, which this reports. So it stays a sum
    // that the checker can follow.
    fn advance_wrapping(&mut self, n: usize) -> bool {
        self.advance_by(n);
        false
    }
    // The consumers that take every item go through this, which adaptors turn into flat loops.
    fn for_each(mut self, f: impl FnMut(Self::Item)) {
        'each: loop {
            f(self.next_or(|| break 'each));
        }
    }

    fn by_ref(&mut self) -> &mut Self { self }
    fn map<B, F: FnMut(Self::Item) -> B>(self, f: F) -> Map<Self, F, B> { Map { iter: self, f } }
    fn filter<F: FnMut(&Self::Item) -> bool>(self, keep: F) -> Filter<Self, F> { Filter { iter: self, keep } }
    fn filter_map<B, F: FnMut(Self::Item) -> Option<B>>(self, f: F) -> FilterMap<Self, F, B> { FilterMap { iter: self, f } }
    fn inspect<F: FnMut(&Self::Item)>(self, f: F) -> Inspect<Self, F> { Inspect { iter: self, f } }
    fn enumerate(self) -> Enumerate<Self> { Enumerate { iter: self, count: 0 } }
    fn zip<U: IntoIterator>(self, other: U) -> Zip<Self, <U as IntoIterator>::IntoIter> {
        Zip { a: self, b: IntoIterator::into_iter(other) }
    }
    fn chain<U: IntoIterator<Item = Self::Item>>(self, other: U) -> Chain<Self, <U as IntoIterator>::IntoIter> {
        Chain { a: self.fuse(), b: IntoIterator::into_iter(other) }
    }
    fn rev(self) -> Rev<Self> { Rev { iter: self } }
    fn copied<T>(self) -> Copied<Self, T> where Self: Iterator<Item = &T> { Copied { iter: self } }
    fn cloned<T>(self) -> Cloned<Self, T> where Self: Iterator<Item = &T> { Cloned { iter: self } }
    fn take(self, n: usize) -> Take<Self> { Take { iter: self, taken: 0, limit: n } }
    fn skip(mut self, n: usize) -> Skip<Self> {
        if self.is_inert() {
            self.advance_by(n);
        }
        let pending = if self.is_inert() { 0 } else { n };
        Skip { iter: self, pending }
    }
    fn step_by(self, step: usize) -> StepBy<Self> {
        assert!(step != 0, "`step_by` needs a step other than 0");
        StepBy { iter: self, step, pending: 0, ended: false }
    }
    fn take_while<F: FnMut(&Self::Item) -> bool>(self, keep: F) -> TakeWhile<Self, F> {
        TakeWhile { iter: self, keep, ended: false }
    }
    fn skip_while<F: FnMut(&Self::Item) -> bool>(self, skip: F) -> SkipWhile<Self, F> {
        SkipWhile { iter: self, skip, started: false }
    }
    fn map_while<B, F: FnMut(Self::Item) -> Option<B>>(self, f: F) -> MapWhile<Self, F, B> { MapWhile { iter: self, f } }
    fn scan<S, B, F: FnMut(&mut S, Self::Item) -> Option<B>>(self, state: S, f: F) -> Scan<Self, S, F, B> {
        Scan { iter: self, state, f }
    }
    fn flat_map<U: IntoIterator, F: FnMut(Self::Item) -> U>(self, f: F) -> Flatten<Map<Self, F, U>, <U as IntoIterator>::IntoIter> {
        Flatten { iter: Map { iter: self, f }, front: None, back: None }
    }
    fn flatten(self) -> Flatten<Self, <Self::Item as IntoIterator>::IntoIter> {
        Flatten { iter: self, front: None, back: None }
    }
    fn fuse(self) -> Fuse<Self> { Fuse { iter: self, ended: false } }
    fn peekable(self) -> Peekable<Self> { Peekable { iter: self, peeked: None } }
    fn cycle(self) -> Cycle<Self> { Cycle { first: <Self as Clone>::clone(&self), iter: self } }

    fn fold<B>(self, init: B, f: impl FnMut(B, Self::Item) -> B) -> B {
        let mut total = init;
        self.for_each(|item| total = f(total, item));
        total
    }
    fn reduce(mut self, f: impl FnMut(Self::Item, Self::Item) -> Self::Item) -> Option<Self::Item> {
        'reduce: {
            let first = self.next_or(|| break 'reduce None);
            Some(self.fold(first, f))
        }
    }
    fn try_fold<B, R: Try<Output = B>>(&mut self, init: B, f: impl FnMut(B, Self::Item) -> R) -> R {
        let mut total = init;
        'each: loop {
            let outcome = f(total, self.next_or(|| break 'each));
            match <R as Try>::output(outcome) {
                Some(value) => total = value,
                None => return outcome,
            }
        }
        <R as Try>::from_output(total)
    }
    fn try_for_each<R: Try<Output = ()>>(&mut self, f: impl FnMut(Self::Item) -> R) -> R {
        self.try_fold((), |_, item| f(item))
    }
    fn sum<S: Sum<Self::Item>>(self) -> S { <S as Sum<Self::Item>>::sum(self) }
    fn product<P: Product<Self::Item>>(self) -> P { <P as Product<Self::Item>>::product(self) }
    fn count(self) -> usize { self.fold(0usize, |count, _| count + 1) }
    fn last(self) -> Option<Self::Item> { self.reduce(|_, item| item) }
    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        self.advance_by(n);
        self.next()
    }
    fn any(&mut self, test: impl FnMut(Self::Item) -> bool) -> bool {
        'search: loop {
            if test(self.next_or(|| break 'search false)) {
                break true;
            }
        }
    }
    fn all(&mut self, test: impl FnMut(Self::Item) -> bool) -> bool { !self.any(|item| !test(item)) }
    fn find(&mut self, test: impl FnMut(&Self::Item) -> bool) -> Option<Self::Item> {
        'search: loop {
            let item = self.next_or(|| break 'search None);
            if test(&item) {
                break Some(item);
            }
        }
    }
    fn find_map<B>(&mut self, f: impl FnMut(Self::Item) -> Option<B>) -> Option<B> {
        'search: loop {
            if let Some(found) = f(self.next_or(|| break 'search None)) {
                break Some(found);
            }
        }
    }
    fn position(&mut self, test: impl FnMut(Self::Item) -> bool) -> Option<usize> {
        let mut index = 0usize;
        'search: loop {
            if test(self.next_or(|| break 'search None)) {
                break Some(index);
            }
            index += 1;
        }
    }
    fn rposition(&mut self, test: impl FnMut(Self::Item) -> bool) -> Option<usize> {
        'search: loop {
            if test(self.next_back_or(|| break 'search None)) {
                break Some(self.items_left());
            }
        }
    }
    fn min(self) -> Option<Self::Item> { self.reduce(|a, b| min(a, b)) }
    fn max(self) -> Option<Self::Item> { self.reduce(|a, b| max(a, b)) }
    fn min_by(self, compare: impl FnMut(&Self::Item, &Self::Item) -> Ordering) -> Option<Self::Item> {
        self.reduce(|a, b| if compare(&a, &b).is_gt() { b } else { a })
    }
    fn max_by(self, compare: impl FnMut(&Self::Item, &Self::Item) -> Ordering) -> Option<Self::Item> {
        self.reduce(|a, b| if compare(&a, &b).is_gt() { a } else { b })
    }
    fn min_by_key<K>(self, key: impl FnMut(&Self::Item) -> K) -> Option<Self::Item> {
        self.map(|item| (key(&item), item)).reduce(|a, b| if b.0 < a.0 { b } else { a }).map(|best| best.1)
    }
    fn max_by_key<K>(self, key: impl FnMut(&Self::Item) -> K) -> Option<Self::Item> {
        self.map(|item| (key(&item), item)).reduce(|a, b| if b.0 < a.0 { a } else { b }).map(|best| best.1)
    }
    fn is_sorted(self) -> bool { self.is_sorted_by(|a, b| *a <= *b) }
    fn is_sorted_by(mut self, in_order: impl FnMut(&Self::Item, &Self::Item) -> bool) -> bool {
        'sorted: {
            let mut last = self.next_or(|| break 'sorted true);
            self.all(|item| in_order(&replace(&mut last, item), &item))
        }
    }
    fn is_sorted_by_key<K>(self, key: impl FnMut(Self::Item) -> K) -> bool { self.map(key).is_sorted() }
    fn eq<U: IntoIterator>(mut self, other: U) -> bool {
        let mut other = IntoIterator::into_iter(other);
        'compare: loop {
            let item = self.next_or(|| break 'compare other.next().is_none());
            if item != other.next_or(|| break 'compare false) {
                break false;
            }
        }
    }
    fn ne<U: IntoIterator>(self, other: U) -> bool { !Iterator::eq(self, other) }
    fn partial_cmp<U: IntoIterator>(self, other: U) -> Option<Ordering> {
        lexically(self, IntoIterator::into_iter(other), |a, b| PartialOrd::partial_cmp(a, b))
    }
    fn cmp<U: IntoIterator>(self, other: U) -> Ordering {
        lexically(self, IntoIterator::into_iter(other), |a, b| Some(Ord::cmp(a, b))).unwrap_or(Ordering::Equal)
    }
}

fn lexically<A: Iterator, B: Iterator>(mut left: A, mut right: B, compare: impl Fn(&A::Item, &B::Item) -> Option<Ordering>) -> Option<Ordering> {
    'compare: loop {
        let item = left.next_or(|| break 'compare Some(ordering_of(right.next().is_some(), false)));
        let order = compare(&item, &right.next_or(|| break 'compare Some(Ordering::Greater)));
        if order.is_none_or(|order| order.is_ne()) {
            break order;
        }
    }
}

pub trait DoubleEndedIterator: Iterator {
    fn next_back(&mut self) -> Option<Self::Item> { 'next: { Some(self.next_back_or(|| break 'next None)) } }
    fn next_back_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        match self.next_back() { Some(item) => item, None => done() }
    }
    fn advance_back_by(&mut self, n: usize) {
        'skip: for _ in 0..n {
            self.next_back_or(|| break 'skip);
        }
    }
    fn nth_back(&mut self, n: usize) -> Option<Self::Item> {
        self.advance_back_by(n);
        self.next_back()
    }
    fn rfold<B>(self, init: B, f: impl FnMut(B, Self::Item) -> B) -> B { self.rev().fold(init, f) }
    fn rfind(&mut self, test: impl FnMut(&Self::Item) -> bool) -> Option<Self::Item> { Rev { iter: self }.find(test) }
}

pub trait ExactSizeIterator: Iterator {
    fn len(&self) -> usize { self.size_hint().0 }
}
#[fallback]
impl<I: Iterator> ExactSizeIterator for I {
    fn len(&self) -> usize { <I as Iterator>::items_left(self) }
}
pub trait FusedIterator {}

impl<I: Iterator> Iterator for &mut I {
    type Item = <I as Iterator>::Item;
    fn next_or(&mut self, done: impl Fn() -> !) -> Self::Item { <I as Iterator>::next_or(*self, done) }
    fn advance_by(&mut self, n: usize) { <I as Iterator>::advance_by(*self, n) }
    fn items_left(&self) -> usize { <I as Iterator>::items_left(*self) }
}
impl<I: Iterator> DoubleEndedIterator for &mut I {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> Self::Item { <I as DoubleEndedIterator>::next_back_or(*self, done) }
    fn advance_back_by(&mut self, n: usize) { <I as DoubleEndedIterator>::advance_back_by(*self, n) }
}

// A float sum starts from -0.0, which unlike 0.0 changes no item.
fn empty_sum<T>() -> T { (-0.0f32) as T }

pub trait Sum<A = Self> {
    fn sum<I: Iterator<Item = A>>(iter: I) -> Self;
}
impl<T: Number> Sum<T> for T {
    fn sum<I: Iterator<Item = T>>(iter: I) -> T { iter.fold(empty_sum::<T>(), |total, item| total + item) }
}
impl<T: Number> Sum<&T> for T {
    fn sum<I: Iterator<Item = &T>>(iter: I) -> T { iter.fold(empty_sum::<T>(), |total, item| total + *item) }
}
impl<T: Sum<A>, A> Sum<Option<A>> for Option<T> {
    fn sum<I: Iterator<Item = Option<A>>>(iter: I) -> Option<T> {
        let mut complete = true;
        let total = <T as Sum<A>>::sum(iter.inspect(|item| complete = item.is_some()).map_while(|item| item));
        complete.then_some(total)
    }
}

pub trait Product<A = Self> {
    fn product<I: Iterator<Item = A>>(iter: I) -> Self;
}
impl<T: Number> Product<T> for T {
    fn product<I: Iterator<Item = T>>(iter: I) -> T { iter.fold(1u32 as T, |total, item| total * item) }
}
impl<T: Number> Product<&T> for T {
    fn product<I: Iterator<Item = &T>>(iter: I) -> T { iter.fold(1u32 as T, |total, item| total * *item) }
}

pub struct Once<T> {
    item: Option<T>,
}
pub fn once<T>(item: T) -> Once<T> { Once { item: Some(item) } }
pub fn empty<T>() -> Once<T> { Once { item: None } }
impl<T> Iterator for Once<T> {
    type Item = T;
    fn next(&mut self) -> Option<T> { self.item.take() }
    fn items_left(&self) -> usize { self.item.is_some() as usize }
    fn for_each(self, f: impl FnMut(T)) {
        if let Some(item) = self.item {
            f(item);
        }
    }
}
impl<T> DoubleEndedIterator for Once<T> {
    fn next_back(&mut self) -> Option<T> { self.item.take() }
}

pub struct Repeat<T> {
    item: T,
}
pub fn repeat<T>(item: T) -> Repeat<T> { Repeat { item } }
pub fn repeat_n<T>(item: T, count: usize) -> Take<Repeat<T>> { repeat(item).take(count) }
impl<T> Iterator for Repeat<T> {
    type Item = T;
    fn next_or(&mut self, done: impl Fn() -> !) -> T { <T as Clone>::clone(&self.item) }
    fn advance_by(&mut self, n: usize) {}
    fn items_left(&self) -> usize { usize::MAX }
}
impl<T> DoubleEndedIterator for Repeat<T> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> T { self.next_or(done) }
    fn advance_back_by(&mut self, n: usize) {}
}

struct RepeatWith<F, T> {
    make: F,
}
pub fn repeat_with<T, F: FnMut() -> T>(make: F) -> RepeatWith<F, T> { RepeatWith { make } }
impl<F, T> Iterator for RepeatWith<F, T> {
    type Item = T;
    fn next_or(&mut self, done: impl Fn() -> !) -> T { (self.make)() }
}

struct FromFn<F, T> {
    make: F,
}
// `iter::from_fn`. The plain name is `array::from_fn`.
pub fn iter_from_fn<T, F: FnMut() -> Option<T>>(make: F) -> FromFn<F, T> { FromFn { make } }
impl<F, T> Iterator for FromFn<F, T> {
    type Item = T;
    fn next(&mut self) -> Option<T> { (self.make)() }
}

struct Successors<T, F> {
    upcoming: Option<T>,
    follow: F,
}
pub fn successors<T, F: FnMut(&T) -> Option<T>>(first: Option<T>, follow: F) -> Successors<T, F> {
    Successors { upcoming: first, follow }
}
impl<T, F> Iterator for Successors<T, F> {
    type Item = T;
    fn next_or(&mut self, done: impl Fn() -> !) -> T {
        let Some(item) = self.upcoming else { done() };
        self.upcoming = (self.follow)(&item);
        item
    }
}

pub fn zip<A: IntoIterator, B: IntoIterator>(a: A, b: B) -> Zip<<A as IntoIterator>::IntoIter, <B as IntoIterator>::IntoIter> {
    Zip { a: IntoIterator::into_iter(a), b: IntoIterator::into_iter(b) }
}
