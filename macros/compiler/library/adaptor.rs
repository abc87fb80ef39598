// Iterator adaptors. One that makes a new type of item names it as a parameter.

struct Map<I, F, B> {
    iter: I,
    f: F,
}
impl<I, F, B> Iterator for Map<I, F, B> {
    type Item = B;
    fn next_or(&mut self, done: impl Fn() -> !) -> B { (self.f)(self.iter.next_or(done)) }
    fn items_left(&self) -> usize { self.iter.items_left() }
    fn for_each(mut self, each: impl FnMut(B)) { self.iter.for_each(|item| each((self.f)(item))) }
}
impl<I, F, B> DoubleEndedIterator for Map<I, F, B> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> B { (self.f)(self.iter.next_back_or(done)) }
}

struct Filter<I, F> {
    iter: I,
    keep: F,
}
impl<I: Iterator, F> Iterator for Filter<I, F> {
    type Item = <I as Iterator>::Item;
    fn next_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        loop {
            let item = self.iter.next_or(done);
            if (self.keep)(&item) {
                break item;
            }
        }
    }
    fn for_each(mut self, each: impl FnMut(Self::Item)) { self.iter.for_each(|item| if (self.keep)(&item) { each(item) }) }
}
impl<I: Iterator, F> DoubleEndedIterator for Filter<I, F> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        loop {
            let item = self.iter.next_back_or(done);
            if (self.keep)(&item) {
                break item;
            }
        }
    }
}

struct FilterMap<I, F, B> {
    iter: I,
    f: F,
}
impl<I, F, B> Iterator for FilterMap<I, F, B> {
    type Item = B;
    fn next_or(&mut self, done: impl Fn() -> !) -> B {
        loop {
            if let Some(item) = (self.f)(self.iter.next_or(done)) {
                break item;
            }
        }
    }
    fn for_each(mut self, each: impl FnMut(B)) {
        self.iter.for_each(|item| if let Some(item) = (self.f)(item) { each(item) })
    }
}
impl<I, F, B> DoubleEndedIterator for FilterMap<I, F, B> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> B {
        loop {
            if let Some(item) = (self.f)(self.iter.next_back_or(done)) {
                break item;
            }
        }
    }
}

struct Inspect<I, F> {
    iter: I,
    f: F,
}
impl<I: Iterator, F> Iterator for Inspect<I, F> {
    type Item = <I as Iterator>::Item;
    fn next_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        let item = self.iter.next_or(done);
        (self.f)(&item);
        item
    }
    fn items_left(&self) -> usize { self.iter.items_left() }
}
impl<I: Iterator, F> DoubleEndedIterator for Inspect<I, F> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        let item = self.iter.next_back_or(done);
        (self.f)(&item);
        item
    }
}

pub struct Enumerate<I> {
    iter: I,
    count: usize,
}
impl<I: Iterator> Iterator for Enumerate<I> {
    type Item = (usize, <I as Iterator>::Item);
    fn next_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        let item = self.iter.next_or(done);
        let index = self.count;
        self.count = index + 1;
        (index, item)
    }
    fn advance_by(&mut self, n: usize) {
        self.iter.advance_by(n);
        self.count += n;
    }
    fn advance_wrapping(&mut self, n: usize) -> bool {
        self.count += n;
        self.iter.advance_wrapping(n)
    }
    fn items_left(&self) -> usize { self.iter.items_left() }
    fn is_inert(&self) -> bool { self.iter.is_inert() }
}
impl<I: Iterator> DoubleEndedIterator for Enumerate<I> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        let item = self.iter.next_back_or(done);
        (self.count + self.iter.items_left(), item)
    }
    fn advance_back_by(&mut self, n: usize) { self.iter.advance_back_by(n) }
}

pub struct Zip<A, B> {
    a: A,
    b: B,
}
impl<A: Iterator, B: Iterator> Iterator for Zip<A, B> {
    type Item = (<A as Iterator>::Item, <B as Iterator>::Item);
    fn next_or(&mut self, done: impl Fn() -> !) -> Self::Item { (self.a.next_or(done), self.b.next_or(done)) }
    fn advance_by(&mut self, n: usize) {
        if self.is_inert() {
            self.a.advance_by(n);
            self.b.advance_by(n);
        } else {
            'skip: for _ in 0..n {
                self.next_or(|| break 'skip);
            }
        }
    }
    fn advance_wrapping(&mut self, n: usize) -> bool { self.a.advance_wrapping(n) | self.b.advance_wrapping(n) }
    fn items_left(&self) -> usize { raw_min(self.a.items_left(), self.b.items_left()) }
    fn is_inert(&self) -> bool { self.a.is_inert() && self.b.is_inert() }
}
impl<A: Iterator, B: Iterator> DoubleEndedIterator for Zip<A, B> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        let common = self.items_left();
        self.a.advance_back_by(self.a.items_left() - common);
        self.b.advance_back_by(self.b.items_left() - common);
        (self.a.next_back_or(done), self.b.next_back_or(done))
    }
}

pub struct Chain<A, B> {
    a: Fuse<A>,
    b: B,
}
impl<A: Iterator, B> Iterator for Chain<A, B> {
    type Item = <A as Iterator>::Item;
    fn next_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        'item: { self.a.next_or(|| break 'item self.b.next_or(done)) }
    }
    fn items_left(&self) -> usize { self.a.items_left() + self.b.items_left() }
    fn for_each(self, mut each: impl FnMut(Self::Item)) {
        self.a.for_each(|item| each(item));
        self.b.for_each(|item| each(item));
    }
}
impl<A: Iterator, B> DoubleEndedIterator for Chain<A, B> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        'item: { self.b.next_back_or(|| break 'item self.a.next_back_or(done)) }
    }
}

pub struct Rev<I> {
    iter: I,
}
impl<I: Iterator> Iterator for Rev<I> {
    type Item = <I as Iterator>::Item;
    fn next_or(&mut self, done: impl Fn() -> !) -> Self::Item { self.iter.next_back_or(done) }
    fn advance_by(&mut self, n: usize) { self.iter.advance_back_by(n) }
    fn items_left(&self) -> usize { self.iter.items_left() }
    fn is_inert(&self) -> bool { self.iter.is_inert() }
}
impl<I: Iterator> DoubleEndedIterator for Rev<I> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> Self::Item { self.iter.next_or(done) }
    fn advance_back_by(&mut self, n: usize) { self.iter.advance_by(n) }
}

struct Copied<I, T> {
    iter: I,
}
impl<I, T> Iterator for Copied<I, T> {
    type Item = T;
    fn next_or(&mut self, done: impl Fn() -> !) -> T { raw_copy(self.iter.next_or(done)) }
    fn advance_by(&mut self, n: usize) { self.iter.advance_by(n) }
    fn items_left(&self) -> usize { self.iter.items_left() }
    fn is_inert(&self) -> bool { self.iter.is_inert() }
    fn for_each(self, each: impl FnMut(T)) { self.iter.for_each(|item| each(raw_copy(item))) }
}
impl<I, T> DoubleEndedIterator for Copied<I, T> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> T { raw_copy(self.iter.next_back_or(done)) }
    fn advance_back_by(&mut self, n: usize) { self.iter.advance_back_by(n) }
}

struct Cloned<I, T> {
    iter: I,
}
impl<I, T> Iterator for Cloned<I, T> {
    type Item = T;
    fn next_or(&mut self, done: impl Fn() -> !) -> T { <T as Clone>::clone(self.iter.next_or(done)) }
    fn advance_by(&mut self, n: usize) { self.iter.advance_by(n) }
    fn items_left(&self) -> usize { self.iter.items_left() }
    fn is_inert(&self) -> bool { self.iter.is_inert() }
    fn for_each(self, each: impl FnMut(T)) { self.iter.for_each(|item| each(<T as Clone>::clone(item))) }
}
impl<I, T> DoubleEndedIterator for Cloned<I, T> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> T { <T as Clone>::clone(self.iter.next_back_or(done)) }
    fn advance_back_by(&mut self, n: usize) { self.iter.advance_back_by(n) }
}

pub struct Take<I> {
    iter: I,
    taken: usize,
    limit: usize,
}
impl<I: Iterator> Iterator for Take<I> {
    type Item = <I as Iterator>::Item;
    fn next_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        if !(self.taken < self.limit) {
            done()
        }
        self.taken += 1;
        self.iter.next_or(done)
    }
    fn advance_by(&mut self, n: usize) {
        self.iter.advance_by(if self.is_inert() { n } else { raw_min(n, self.limit.saturating_sub(self.taken)) });
        self.taken = self.taken.saturating_add(n);
    }
    fn items_left(&self) -> usize { raw_min(self.iter.items_left(), self.limit.saturating_sub(self.taken)) }
    fn is_inert(&self) -> bool { self.iter.is_inert() }
}
impl<I: Iterator> DoubleEndedIterator for Take<I> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        if !(self.taken < self.limit) {
            done()
        }
        self.iter.advance_back_by(self.iter.items_left() - self.items_left());
        self.taken += 1;
        self.iter.next_back_or(done)
    }
}

pub struct Skip<I> {
    iter: I,
    // Items still to skip. An inert iterator has skipped them already.
    pending: usize,
}
impl<I: Iterator> Skip<I> {
    fn catch_up(&mut self) {
        if !self.iter.is_inert() {
            self.iter.advance_by(replace(&mut self.pending, 0));
        }
    }
}
impl<I: Iterator> Iterator for Skip<I> {
    type Item = <I as Iterator>::Item;
    fn next_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        self.catch_up();
        self.iter.next_or(done)
    }
    fn advance_by(&mut self, n: usize) {
        self.catch_up();
        self.iter.advance_by(n);
    }
    fn advance_wrapping(&mut self, n: usize) -> bool { self.iter.advance_wrapping(n) }
    fn items_left(&self) -> usize { self.iter.items_left().saturating_sub(self.pending) }
    fn is_inert(&self) -> bool { self.iter.is_inert() }
}
impl<I: Iterator> DoubleEndedIterator for Skip<I> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        if !self.is_inert() && self.items_left() == 0 {
            done()
        }
        self.iter.next_back_or(done)
    }
}

pub struct StepBy<I> {
    iter: I,
    step: usize,
    // Items to skip before the next. An inert iterator has skipped them already.
    pending: usize,
    ended: bool,
}
impl<I: Iterator> Iterator for StepBy<I> {
    type Item = <I as Iterator>::Item;
    fn next_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        if !self.is_inert() {
            self.iter.advance_by(replace(&mut self.pending, self.step - 1));
        } else if self.ended {
            done()
        }
        let item = self.iter.next_or(done);
        if self.is_inert() {
            self.ended = self.iter.advance_wrapping(self.step - 1);
        }
        item
    }
    fn items_left(&self) -> usize {
        raw_select(self.ended, 0, self.iter.items_left().saturating_sub(self.pending).div_ceil(self.step))
    }
    fn is_inert(&self) -> bool { self.iter.is_inert() }
}
impl<I: Iterator> DoubleEndedIterator for StepBy<I> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        let left = self.iter.items_left();
        if self.ended | (left <= self.pending) {
            done()
        }
        self.iter.advance_back_by(raw_remainder(left - self.pending - 1, self.step));
        self.iter.next_back_or(done)
    }
}

struct TakeWhile<I, F> {
    iter: I,
    keep: F,
    ended: bool,
}
impl<I: Iterator, F> Iterator for TakeWhile<I, F> {
    type Item = <I as Iterator>::Item;
    fn next_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        if self.ended {
            done()
        }
        let item = self.iter.next_or(done);
        if !(self.keep)(&item) {
            self.ended = true;
            done()
        }
        item
    }
}

struct SkipWhile<I, F> {
    iter: I,
    skip: F,
    started: bool,
}
impl<I: Iterator, F> Iterator for SkipWhile<I, F> {
    type Item = <I as Iterator>::Item;
    fn next_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        loop {
            let item = self.iter.next_or(done);
            if self.started || !(self.skip)(&item) {
                self.started = true;
                break item;
            }
        }
    }
}

struct MapWhile<I, F, B> {
    iter: I,
    f: F,
}
impl<I, F, B> Iterator for MapWhile<I, F, B> {
    type Item = B;
    fn next_or(&mut self, done: impl Fn() -> !) -> B {
        match (self.f)(self.iter.next_or(done)) { Some(item) => item, None => done() }
    }
}

struct Scan<I, S, F, B> {
    iter: I,
    state: S,
    f: F,
}
impl<I, S, F, B> Iterator for Scan<I, S, F, B> {
    type Item = B;
    fn next_or(&mut self, done: impl Fn() -> !) -> B {
        let item = self.iter.next_or(done);
        match (self.f)(&mut self.state, item) { Some(item) => item, None => done() }
    }
}

struct Flatten<I, J> {
    iter: I,
    front: Option<J>,
    back: Option<J>,
}
impl<I, J: Iterator> Iterator for Flatten<I, J> {
    type Item = <J as Iterator>::Item;
    fn next_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        'item: loop {
            if self.front.is_none() {
                self.front = match self.iter.next() {
                    Some(inner) => Some(IntoIterator::into_iter(inner)),
                    None => self.back.take(),
                };
            }
            let Some(front) = &mut self.front else { done() };
            'spent: { break 'item front.next_or(|| break 'spent) }
            self.front = None;
        }
    }
    fn for_each(self, mut each: impl FnMut(Self::Item)) {
        if let Some(front) = self.front {
            front.for_each(|item| each(item));
        }
        self.iter.for_each(|inner| IntoIterator::into_iter(inner).for_each(|item| each(item)));
        if let Some(back) = self.back {
            back.for_each(|item| each(item));
        }
    }
}
impl<I, J: Iterator> DoubleEndedIterator for Flatten<I, J> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        'item: loop {
            if self.back.is_none() {
                self.back = match self.iter.next_back() {
                    Some(inner) => Some(IntoIterator::into_iter(inner)),
                    None => self.front.take(),
                };
            }
            let Some(back) = &mut self.back else { done() };
            'spent: { break 'item back.next_back_or(|| break 'spent) }
            self.back = None;
        }
    }
}

pub struct Fuse<I> {
    iter: I,
    ended: bool,
}
impl<I: Iterator> Iterator for Fuse<I> {
    type Item = <I as Iterator>::Item;
    fn next_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        'item: {
            if !self.ended {
                'spent: { break 'item self.iter.next_or(|| break 'spent) }
            }
            self.ended = true;
            done()
        }
    }
    fn items_left(&self) -> usize { raw_select(self.ended, 0, self.iter.items_left()) }
    fn for_each(self, each: impl FnMut(Self::Item)) {
        if !self.ended {
            self.iter.for_each(each);
        }
    }
}
impl<I: Iterator> DoubleEndedIterator for Fuse<I> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        if self.ended {
            done()
        }
        self.iter.next_back_or(done)
    }
}

pub struct Peekable<I: Iterator> {
    iter: I,
    peeked: Option<Option<<I as Iterator>::Item>>,
}
impl<I: Iterator> Peekable<I> {
    pub fn peek(&mut self) -> Option<&<I as Iterator>::Item> { self.peek_mut() }
    pub fn peek_mut(&mut self) -> Option<&mut <I as Iterator>::Item> {
        let item = self.next();
        self.peeked.insert(item).as_mut()
    }
    pub fn next_if(&mut self, test: impl FnOnce(&<I as Iterator>::Item) -> bool) -> Option<<I as Iterator>::Item> {
        if self.peek().is_some_and(test) { self.next() } else { None }
    }
    pub fn next_if_eq(&mut self, expected: &<I as Iterator>::Item) -> Option<<I as Iterator>::Item> {
        self.next_if(|item| *item == *expected)
    }
}
impl<I: Iterator> Iterator for Peekable<I> {
    type Item = <I as Iterator>::Item;
    fn next(&mut self) -> Option<Self::Item> { self.peeked.take().unwrap_or_else(|| self.iter.next()) }
    fn items_left(&self) -> usize { self.iter.items_left() + self.peeked.flatten().is_some() as usize }
}

pub struct Cycle<I> {
    first: I,
    iter: I,
}
impl<I: Iterator> Iterator for Cycle<I> {
    type Item = <I as Iterator>::Item;
    fn next_or(&mut self, done: impl Fn() -> !) -> Self::Item {
        'item: {
            'spent: { break 'item self.iter.next_or(|| break 'spent) }
            self.iter = <I as Clone>::clone(&self.first);
            self.iter.next_or(done)
        }
    }
}
