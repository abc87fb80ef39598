// Slices and arrays.

// What `get` takes.
trait SliceIndex<T> {
    type Output;
    fn is_within(&self, length: usize) -> bool;
    fn require_within(&self, length: usize) {}
    fn pick(self, slice: &[T]) -> &Self::Output;
}
impl<T> SliceIndex<T> for usize {
    type Output = T;
    fn is_within(&self, length: usize) -> bool { *self < length }
    fn require_within(&self, length: usize) {
        assert!(*self < length, "index out of bounds: the len is {} but the index is {}", length, *self);
    }
    fn pick(self, slice: &[T]) -> &T { raw_element(slice, self) }
}
impl<T> SliceIndex<T> for Range<usize> {
    type Output = [T];
    fn is_within(&self, length: usize) -> bool { (self.start <= self.end) & (self.end <= length) }
    fn require_within(&self, length: usize) {
        require_start(self.start, length);
        require_end(self.end <= length, self.end, length);
        require_order(self.start, self.end);
    }
    fn pick(self, slice: &[T]) -> &[T] { raw_subslice(slice, self.start, self.end - self.start) }
}
impl<T> SliceIndex<T> for RangeInclusive<usize> {
    type Output = [T];
    fn is_within(&self, length: usize) -> bool { (self.end < length) & (self.start <= self.end + 1) }
    fn require_within(&self, length: usize) {
        require_start(self.start, length);
        require_end(self.end < length, self.end, length);
        require_order(self.start, self.end + 1);
    }
    fn pick(self, slice: &[T]) -> &[T] { raw_subslice(slice, self.start, self.end + 1 - self.start) }
}
impl<T> SliceIndex<T> for RangeFrom<usize> {
    type Output = [T];
    fn is_within(&self, length: usize) -> bool { self.start <= length }
    fn require_within(&self, length: usize) {
        require_start(self.start, length);
    }
    fn pick(self, slice: &[T]) -> &[T] { raw_subslice(slice, self.start, raw_len(slice) - self.start) }
}
impl<T> SliceIndex<T> for RangeTo<usize> {
    type Output = [T];
    fn is_within(&self, length: usize) -> bool { self.end <= length }
    fn require_within(&self, length: usize) {
        require_end(self.end <= length, self.end, length);
    }
    fn pick(self, slice: &[T]) -> &[T] { raw_subslice(slice, 0, self.end) }
}
impl<T> SliceIndex<T> for RangeToInclusive<usize> {
    type Output = [T];
    fn is_within(&self, length: usize) -> bool { self.end < length }
    fn require_within(&self, length: usize) {
        require_end(self.end < length, self.end, length);
    }
    fn pick(self, slice: &[T]) -> &[T] { raw_subslice(slice, 0, self.end + 1) }
}
impl<T> SliceIndex<T> for RangeFull {
    type Output = [T];
    fn is_within(&self, length: usize) -> bool { true }
    fn pick(self, slice: &[T]) -> &[T] { raw_subslice(slice, 0, raw_len(slice)) }
}

fn require_start(start: usize, length: usize) {
    assert!(start <= length, "range start index {} out of range for slice of length {}", start, length);
}
fn require_end(fits: bool, end: usize, length: usize) {
    assert!(fits, "range end index {} out of range for slice of length {}", end, length);
}
fn require_order(start: usize, end: usize) { assert!(start <= end, "slice index starts at {} but ends at {}", start, end); }

impl<T, I: SliceIndex<T>> Index<I> for [T] {
    type Output = <I as SliceIndex<T>>::Output;
    fn index(&self, index: I) -> &<I as SliceIndex<T>>::Output {
        <I as SliceIndex<T>>::require_within(&index, raw_len(self));
        <I as SliceIndex<T>>::pick(index, self)
    }
}
impl<T, I: SliceIndex<T>> IndexMut<I> for [T] {
    fn index_mut(&mut self, index: I) -> &mut <I as SliceIndex<T>>::Output { <[T] as Index<I>>::index(self, index) }
}

impl<T> [T] {
    pub fn len(&self) -> usize { raw_len(self) }
    pub fn is_empty(&self) -> bool { raw_len(self) == 0 }
    pub fn get<I: SliceIndex<T>>(&self, index: I) -> Option<&<I as SliceIndex<T>>::Output> {
        let within = <I as SliceIndex<T>>::is_within(&index, raw_len(self));
        if within { Some(<I as SliceIndex<T>>::pick(index, self)) } else { None }
    }
    pub fn get_mut<I: SliceIndex<T>>(&mut self, index: I) -> Option<&mut <I as SliceIndex<T>>::Output> { self.get(index) }
    pub fn first(&self) -> Option<&T> { self.get(0usize) }
    pub fn first_mut(&mut self) -> Option<&mut T> { self.first() }
    pub fn last(&self) -> Option<&T> { if self.is_empty() { None } else { Some(raw_element(self, raw_len(self) - 1)) } }
    pub fn last_mut(&mut self) -> Option<&mut T> { self.last() }
    pub fn split_first(&self) -> Option<(&T, &[T])> { Some((self.first()?, raw_subslice(self, 1, raw_len(self) - 1))) }
    pub fn split_first_mut(&mut self) -> Option<(&mut T, &mut [T])> { self.split_first() }
    pub fn split_last(&self) -> Option<(&T, &[T])> { Some((self.last()?, raw_subslice(self, 0, raw_len(self) - 1))) }
    pub fn split_last_mut(&mut self) -> Option<(&mut T, &mut [T])> { self.split_last() }
    pub fn split_at(&self, mid: usize) -> (&[T], &[T]) {
        assert!(mid <= raw_len(self), "`split_at` needs mid <= len");
        (raw_subslice(self, 0, mid), raw_subslice(self, mid, raw_len(self) - mid))
    }
    pub fn split_at_mut(&mut self, mid: usize) -> (&mut [T], &mut [T]) { self.split_at(mid) }
    pub fn split_at_checked(&self, mid: usize) -> Option<(&[T], &[T])> { (mid <= raw_len(self)).then(|| self.split_at(mid)) }
    pub fn split_at_mut_checked(&mut self, mid: usize) -> Option<(&mut [T], &mut [T])> { self.split_at_checked(mid) }

    pub fn iter(&self) -> Iter<T> { Iter { slice: self, indices: 0..raw_len(self) } }
    pub fn iter_mut(&mut self) -> Iter<T> { self.iter() }
    pub fn chunks(&self, size: usize) -> Chunks<T> {
        assert!(size != 0, "the chunk size must not be 0");
        Chunks { slice: self, size, stride: size, ragged: true, indices: 0..raw_len(self).div_ceil(size) }
    }
    pub fn chunks_mut(&mut self, size: usize) -> Chunks<T> { self.chunks(size) }
    pub fn chunks_exact(&self, size: usize) -> Chunks<T> {
        assert!(size != 0, "the chunk size must not be 0");
        Chunks { slice: self, size, stride: size, ragged: false, indices: 0..raw_divide(raw_len(self), size) }
    }
    pub fn chunks_exact_mut(&mut self, size: usize) -> Chunks<T> { self.chunks_exact(size) }
    pub fn windows(&self, size: usize) -> Chunks<T> {
        assert!(size != 0, "the window size must not be 0");
        Chunks { slice: self, size, stride: 1, ragged: false, indices: 0..raw_len(self).saturating_sub(size - 1) }
    }

    pub fn swap(&mut self, a: usize, b: usize) { swap(&mut self[a], &mut self[b]) }
    pub fn reverse(&mut self) {
        for i in 0..raw_len(self) / 2 {
            swap(raw_element(self, i), raw_element(self, raw_len(self) - 1 - i));
        }
    }
    pub fn rotate_left(&mut self, mid: usize) {
        let (front, back) = self.split_at_mut(mid);
        front.reverse();
        back.reverse();
        self.reverse();
    }
    pub fn rotate_right(&mut self, count: usize) { self.rotate_left(raw_len(self) - count) }
    pub fn fill(&mut self, value: T) { self.fill_with(|| <T as Clone>::clone(&value)) }
    pub fn fill_with(&mut self, make: impl FnMut() -> T) {
        for i in 0..raw_len(self) {
            *raw_element(self, i) = make();
        }
    }
    pub fn copy_from_slice(&mut self, source: &[T]) {
        assert!(raw_len(self) == raw_len(source), "`copy_from_slice` needs slices of one length");
        for i in 0..raw_len(self) {
            *raw_element(self, i) = raw_copy(raw_element(source, i));
        }
    }
    pub fn clone_from_slice(&mut self, source: &[T]) {
        assert!(raw_len(self) == raw_len(source), "`clone_from_slice` needs slices of one length");
        for i in 0..raw_len(self) {
            *raw_element(self, i) = <T as Clone>::clone(raw_element(source, i));
        }
    }
    pub fn swap_with_slice(&mut self, other: &mut [T]) {
        assert!(raw_len(self) == raw_len(other), "`swap_with_slice` needs slices of one length");
        for i in 0..raw_len(self) {
            swap(raw_element(self, i), raw_element(other, i));
        }
    }
    pub fn copy_within<R: SliceIndex<T> + StartBound>(&mut self, range: R, destination: usize) {
        let from = &self[range];
        let count = raw_len(from);
        let to = &mut self[destination..][..count];
        for step in 0..count {
            let i = raw_select(destination <= range.first_index(), step, count - 1 - step);
            *raw_element(to, i) = *raw_element(from, i);
        }
    }

    pub fn contains(&self, wanted: &T) -> bool { self.iter().any(|item| *item == *wanted) }
    pub fn starts_with(&self, prefix: &[T]) -> bool {
        raw_len(prefix) <= raw_len(self) && slices_equal(raw_subslice(self, 0, raw_len(prefix)), prefix)
    }
    pub fn ends_with(&self, suffix: &[T]) -> bool {
        let count = raw_len(suffix);
        count <= raw_len(self) && slices_equal(raw_subslice(self, raw_len(self) - count, count), suffix)
    }
    pub fn binary_search(&self, wanted: &T) -> Result<usize, usize> { self.binary_search_by(|item| <T as Ord>::cmp(item, wanted)) }
    pub fn binary_search_by_key<K>(&self, wanted: &K, key: impl FnMut(&T) -> K) -> Result<usize, usize> {
        self.binary_search_by(|item| <K as Ord>::cmp(&key(item), wanted))
    }
    // Of equal items this finds the last, as the host does.
    pub fn binary_search_by(&self, compare: impl FnMut(&T) -> Ordering) -> Result<usize, usize> {
        let end = self.partition_point(|item| compare(item).is_le());
        if end > 0 && compare(raw_element(self, end - 1)).is_eq() { Ok(end - 1) } else { Err(end) }
    }
    pub fn partition_point(&self, before: impl FnMut(&T) -> bool) -> usize {
        let mut count = 0usize;
        for bit in (0..32 - raw_len(self).leading_zeros()).rev() {
            let next = count + (1usize << bit);
            if next <= raw_len(self) && before(raw_element(self, next - 1)) {
                count = next;
            }
        }
        count
    }

    pub fn is_sorted(&self) -> bool { self.is_sorted_by(|a, b| *a <= *b) }
    pub fn is_sorted_by(&self, in_order: impl FnMut(&T, &T) -> bool) -> bool {
        (1..raw_len(self)).all(|i| in_order(raw_element(self, i - 1), raw_element(self, i)))
    }
    pub fn is_sorted_by_key<K>(&self, key: impl FnMut(&T) -> K) -> bool { self.is_sorted_by(|a, b| key(a) <= key(b)) }
    pub fn sort(&mut self) { insertion_sort(self, |a, b| *a < *b) }
    pub fn sort_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering) { insertion_sort(self, |a, b| compare(a, b).is_lt()) }
    pub fn sort_by_key<K>(&mut self, key: impl FnMut(&T) -> K) { insertion_sort(self, |a, b| key(a) < key(b)) }
    pub fn sort_unstable(&mut self) { self.sort() }
    pub fn sort_unstable_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering) { self.sort_by(compare) }
    pub fn sort_unstable_by_key<K>(&mut self, key: impl FnMut(&T) -> K) { self.sort_by_key(key) }
    pub fn select_nth_unstable(&mut self, index: usize) -> (&mut [T], &mut T, &mut [T]) {
        self.sort();
        (&mut self[..index], &mut self[index], &mut self[index + 1..])
    }
}

trait StartBound {
    fn first_index(&self) -> usize;
}
impl StartBound for Range<usize> {
    fn first_index(&self) -> usize { self.start }
}
impl StartBound for RangeInclusive<usize> {
    fn first_index(&self) -> usize { self.start }
}
impl StartBound for RangeFrom<usize> {
    fn first_index(&self) -> usize { self.start }
}
impl StartBound for RangeTo<usize> {
    fn first_index(&self) -> usize { 0 }
}
impl StartBound for RangeToInclusive<usize> {
    fn first_index(&self) -> usize { 0 }
}
impl StartBound for RangeFull {
    fn first_index(&self) -> usize { 0 }
}

// Stable, in place, and quick on the few items that one thread should sort.
fn insertion_sort<T>(slice: &mut [T], less: impl FnMut(&T, &T) -> bool) {
    for unsorted in 1..raw_len(slice) {
        for i in (0..unsorted).rev() {
            if !less(raw_element(slice, i + 1), raw_element(slice, i)) {
                break;
            }
            swap(raw_element(slice, i), raw_element(slice, i + 1));
        }
    }
}

fn slices_equal<T>(a: &[T], b: &[T]) -> bool {
    raw_len(a) == raw_len(b) && (0..raw_len(a)).all(|i| *raw_element(a, i) == *raw_element(b, i))
}
impl<T> PartialEq for [T] {
    fn eq(&self, other: &[T]) -> bool { slices_equal(self, other) }
}
impl<T, const N: usize> PartialEq<[T; N]> for [T] {
    fn eq(&self, other: &[T; N]) -> bool { slices_equal(self, other.as_slice()) }
}
impl<T> PartialOrd for [T] {
    fn partial_cmp(&self, other: &[T]) -> Option<Ordering> { Iterator::partial_cmp(self.iter(), other.iter()) }
}
impl<T> Ord for [T] {
    fn cmp(&self, other: &[T]) -> Ordering { Iterator::cmp(self.iter(), other.iter()) }
}

impl<T, const N: usize> [T; N] {
    pub fn as_slice(&self) -> &[T] { self }
    pub fn as_mut_slice(&mut self) -> &mut [T] { self }
    pub fn map<U>(self, f: impl FnMut(T) -> U) -> [U; N] { from_fn(|i| f(self[i])) }
}

// A long array is filled by a loop, to keep the shader small.
pub fn from_fn<T, const N: usize, F: FnMut(usize) -> T>(make: F) -> [T; N] {
    if N <= 32 {
        return raw_array(make);
    }
    let mut items: [T; N] = raw_zeroed();
    for i in 0..N {
        items[i] = make(i);
    }
    items
}

pub struct Iter<T> {
    slice: &[T],
    indices: Range<usize>,
}
pub type IterMut<T> = Iter<T>;
impl<T> Iter<T> {
    pub fn as_slice(&self) -> &[T] {
        raw_subslice(self.slice, raw_min(self.indices.start, self.indices.end), self.indices.items_left())
    }
}
impl<T> IntoIterator for &[T] {
    type Item = &T;
    type IntoIter = Iter<T>;
    fn into_iter(self) -> Iter<T> { self.iter() }
}
impl<T, const N: usize> IntoIterator for &[T; N] {
    type Item = &T;
    type IntoIter = Iter<T>;
    fn into_iter(self) -> Iter<T> { self.as_slice().iter() }
}
impl<T> Iterator for Iter<T> {
    type Item = &T;
    fn next_or(&mut self, done: impl Fn() -> !) -> &T {
        let index = self.indices.next_or(done);
        raw_element(self.slice, index)
    }
    fn advance_by(&mut self, n: usize) { self.indices.advance_by(n) }
    fn advance_wrapping(&mut self, n: usize) -> bool { self.indices.advance_wrapping(n) }
    fn items_left(&self) -> usize { self.indices.items_left() }
    fn is_inert(&self) -> bool { true }
}
impl<T> DoubleEndedIterator for Iter<T> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> &T {
        let index = self.indices.next_back_or(done);
        raw_element(self.slice, index)
    }
    fn advance_back_by(&mut self, n: usize) { self.indices.advance_back_by(n) }
}

pub struct IntoIter<T, const N: usize> {
    items: [T; N],
    indices: Range<usize>,
}
impl<T, const N: usize> IntoIterator for [T; N] {
    type Item = T;
    type IntoIter = IntoIter<T, N>;
    fn into_iter(self) -> IntoIter<T, N> { IntoIter { items: self, indices: 0..N } }
}
impl<T, const N: usize> Iterator for IntoIter<T, N> {
    type Item = T;
    fn next_or(&mut self, done: impl Fn() -> !) -> T {
        let index = self.indices.next_or(done);
        *raw_element(self.items.as_slice(), index)
    }
    fn advance_by(&mut self, n: usize) { self.indices.advance_by(n) }
    fn advance_wrapping(&mut self, n: usize) -> bool { self.indices.advance_wrapping(n) }
    fn items_left(&self) -> usize { self.indices.items_left() }
    fn is_inert(&self) -> bool { true }
}
impl<T, const N: usize> DoubleEndedIterator for IntoIter<T, N> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> T {
        let index = self.indices.next_back_or(done);
        *raw_element(self.items.as_slice(), index)
    }
    fn advance_back_by(&mut self, n: usize) { self.indices.advance_back_by(n) }
}

// Chunks and windows.
pub struct Chunks<T> {
    slice: &[T],
    size: usize,
    stride: usize,
    // Whether the last may be short.
    ragged: bool,
    indices: Range<usize>,
}
impl<T> Chunks<T> {
    fn chunk(&self, index: usize) -> &[T] {
        let start = index * self.stride;
        let size = if self.ragged { raw_min(self.size, raw_len(self.slice) - start) } else { self.size };
        raw_subslice(self.slice, start, size)
    }
    pub fn remainder(&self) -> &[T] {
        let count = raw_remainder(raw_len(self.slice), self.size);
        raw_subslice(self.slice, raw_len(self.slice) - count, count)
    }
    pub fn into_remainder(self) -> &mut [T] { self.remainder() }
}
impl<T> Iterator for Chunks<T> {
    type Item = &[T];
    fn next_or(&mut self, done: impl Fn() -> !) -> &[T] {
        let index = self.indices.next_or(done);
        self.chunk(index)
    }
    fn advance_by(&mut self, n: usize) { self.indices.advance_by(n) }
    fn advance_wrapping(&mut self, n: usize) -> bool { self.indices.advance_wrapping(n) }
    fn items_left(&self) -> usize { self.indices.items_left() }
    fn is_inert(&self) -> bool { true }
}
impl<T> DoubleEndedIterator for Chunks<T> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> &[T] {
        let index = self.indices.next_back_or(done);
        self.chunk(index)
    }
    fn advance_back_by(&mut self, n: usize) { self.indices.advance_back_by(n) }
}
