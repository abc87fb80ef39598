// Ranges. The checker reads these loops, so each is as plain as one written by hand.

#[derive(Debug, Default, Eq, PartialEq)]
pub struct Range<T> {
    pub start: T,
    pub end: T,
}
pub struct RangeInclusive<T> {
    start: T,
    end: T,
    // Set only where stepping past the last item would wrap.
    exhausted: bool,
}
pub struct RangeFrom<T> {
    pub start: T,
}
pub struct RangeTo<T> {
    pub end: T,
}
pub struct RangeToInclusive<T> {
    pub end: T,
}
pub struct RangeFull;

// `high - low` for `low <= high`, which a signed `T` may be too small for.
fn distance<T>(low: T, high: T) -> usize { (high - low) as <T as Width>::AsUnsigned as usize }
fn step_fits<T>(step: usize) -> bool { T::BITS == 64 || step <= T::MAX as usize }
fn step_overflows<T>(value: T, step: usize) -> bool {
    raw_select(step_fits::<T>(step), value > T::MAX - step as T, step > distance(value, T::MAX))
}
fn step_underflows<T>(value: T, step: usize) -> bool {
    raw_select(step_fits::<T>(step), value < T::MIN + step as T, step > distance(T::MIN, value))
}

impl<T> Range<T> {
    pub fn contains(&self, item: &T) -> bool { (self.start <= *item) & (*item < self.end) }
    pub fn is_empty(&self) -> bool { !(self.start < self.end) }
    pub fn step_by(self, step: usize) -> StepRange<T> {
        assert!(step != 0, "`step_by` needs a step other than 0");
        StepRange { start: self.start, end: self.end, step, inclusive: false, overflowed: false }
    }
}
impl<T> Iterator for Range<T> {
    type Item = T;
    fn next_or(&mut self, done: impl Fn() -> !) -> T {
        if !(self.start < self.end) {
            done()
        }
        let value = self.start;
        self.start = value + 1;
        value
    }
    fn advance_by(&mut self, n: usize) {
        self.start = raw_select(step_overflows(self.start, n), T::MAX, self.start + n as T);
    }
    fn advance_wrapping(&mut self, n: usize) -> bool {
        let wraps = step_overflows(self.start, n);
        self.start = self.start + n as T;
        wraps
    }
    fn items_left(&self) -> usize { distance(self.start, raw_max(self.start, self.end)) }
    fn is_inert(&self) -> bool { true }
}
impl<T> DoubleEndedIterator for Range<T> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> T {
        if !(self.start < self.end) {
            done()
        }
        let value = self.end - 1;
        self.end = value;
        value
    }
    fn advance_back_by(&mut self, n: usize) {
        self.end = raw_select(step_underflows(self.end, n), T::MIN, self.end - n as T);
    }
}

impl<T> RangeInclusive<T> {
    pub fn new(start: T, end: T) -> RangeInclusive<T> { RangeInclusive { start, end, exhausted: false } }
    pub fn start(&self) -> &T { &self.start }
    pub fn end(&self) -> &T { &self.end }
    pub fn into_inner(self) -> (T, T) { (self.start, self.end) }
    pub fn contains(&self, item: &T) -> bool { !self.exhausted & (self.start <= *item) & (*item <= self.end) }
    pub fn is_empty(&self) -> bool { self.exhausted | !(self.start <= self.end) }
    pub fn step_by(self, step: usize) -> StepRange<T> {
        assert!(step != 0, "`step_by` needs a step other than 0");
        StepRange { start: self.start, end: self.end, step, inclusive: true, overflowed: self.exhausted }
    }
}
impl<T> Iterator for RangeInclusive<T> {
    type Item = T;
    fn next_or(&mut self, done: impl Fn() -> !) -> T {
        if self.exhausted {
            done()
        }
        if !(self.start <= self.end) {
            done()
        }
        let value = self.start;
        self.exhausted = value > T::MAX - 1;
        self.start = value + 1;
        value
    }
    fn advance_by(&mut self, n: usize) {
        self.exhausted = self.exhausted | step_overflows(self.start, n);
        self.start = self.start + n as T;
    }
    fn items_left(&self) -> usize { raw_select(self.is_empty(), 0, distance(self.start, self.end) + 1) }
    fn is_inert(&self) -> bool { true }
}
impl<T> DoubleEndedIterator for RangeInclusive<T> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> T {
        if self.exhausted {
            done()
        }
        if !(self.start <= self.end) {
            done()
        }
        let value = self.end;
        self.exhausted = value < T::MIN + 1;
        self.end = value - 1;
        value
    }
    fn advance_back_by(&mut self, n: usize) {
        self.exhausted = self.exhausted | step_underflows(self.end, n);
        self.end = self.end - n as T;
    }
}

impl<T> RangeFrom<T> {
    pub fn contains(&self, item: &T) -> bool { self.start <= *item }
}
impl<T> Iterator for RangeFrom<T> {
    type Item = T;
    fn next_or(&mut self, done: impl Fn() -> !) -> T {
        let value = self.start;
        self.start = value + 1;
        value
    }
    fn advance_by(&mut self, n: usize) { self.start = self.start + n as T; }
    fn is_inert(&self) -> bool { true }
}
impl<T> RangeTo<T> {
    pub fn contains(&self, item: &T) -> bool { *item < self.end }
}
impl<T> RangeToInclusive<T> {
    pub fn contains(&self, item: &T) -> bool { *item <= self.end }
}

struct StepRange<T> {
    start: T,
    end: T,
    step: usize,
    inclusive: bool,
    overflowed: bool,
}
impl<T> StepRange<T> {
    fn in_range(&self) -> bool { if self.inclusive { self.start <= self.end } else { self.start < self.end } }
    fn steps_to_last(&self) -> usize {
        let span = (self.end - self.start - !self.inclusive as T) as <T as Width>::AsUnsigned;
        if T::BITS == 64 { raw_divide(span as u64, self.step as u64) as usize } else { raw_divide(span as usize, self.step) }
    }
}
impl<T> Iterator for StepRange<T> {
    type Item = T;
    fn next_or(&mut self, done: impl Fn() -> !) -> T {
        if self.overflowed {
            done()
        }
        if !self.in_range() {
            done()
        }
        let value = self.start;
        self.overflowed = step_overflows(value, self.step);
        self.start = value + self.step as T;
        value
    }
    fn items_left(&self) -> usize { raw_select(self.overflowed | !self.in_range(), 0, self.steps_to_last() + 1) }
    fn is_inert(&self) -> bool { true }
}
impl<T> DoubleEndedIterator for StepRange<T> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> T {
        if self.overflowed | !self.in_range() {
            done()
        }
        let value = self.start + self.steps_to_last() as T * self.step as T;
        self.overflowed = self.inclusive & (value == self.start);
        self.end = value - self.inclusive as T;
        value
    }
}
