// Cutting slices up by their contents, from the back or into arrays, and slices of ASCII.

impl<T> [T] {
    pub fn as_chunks<const N: usize>(&self) -> (&[[T; N]], &[T]) {
        assert!(N != 0, "the chunk size must not be 0");
        let count = raw_divide(raw_len(self), N);
        (raw_chunks::<T, N>(self, N, count), raw_subslice(self, count * N, raw_remainder(raw_len(self), N)))
    }
    pub fn as_chunks_mut<const N: usize>(&mut self) -> (&mut [[T; N]], &mut [T]) { self.as_chunks::<N>() }
    pub fn as_rchunks<const N: usize>(&self) -> (&[T], &[[T; N]]) {
        let (rest, whole) = self.split_at(raw_len(self.as_chunks::<N>().1));
        (rest, whole.as_chunks::<N>().0)
    }
    pub fn as_rchunks_mut<const N: usize>(&mut self) -> (&mut [T], &mut [[T; N]]) { self.as_rchunks::<N>() }
    pub fn first_chunk<const N: usize>(&self) -> Option<&[T; N]> {
        if N <= raw_len(self) { Some(raw_element(raw_chunks::<T, N>(self, N, 1), 0)) } else { None }
    }
    pub fn first_chunk_mut<const N: usize>(&mut self) -> Option<&mut [T; N]> { self.first_chunk::<N>() }
    pub fn last_chunk<const N: usize>(&self) -> Option<&[T; N]> { self.get(raw_len(self).checked_sub(N)?..)?.first_chunk::<N>() }
    pub fn last_chunk_mut<const N: usize>(&mut self) -> Option<&mut [T; N]> { self.last_chunk::<N>() }
    pub fn split_first_chunk<const N: usize>(&self) -> Option<(&[T; N], &[T])> {
        Some((self.first_chunk::<N>()?, raw_subslice(self, N, raw_len(self) - N)))
    }
    pub fn split_first_chunk_mut<const N: usize>(&mut self) -> Option<(&mut [T; N], &mut [T])> { self.split_first_chunk::<N>() }
    pub fn split_last_chunk<const N: usize>(&self) -> Option<(&[T], &[T; N])> {
        let last = self.last_chunk::<N>()?;
        Some((raw_subslice(self, 0, raw_len(self) - N), last))
    }
    pub fn split_last_chunk_mut<const N: usize>(&mut self) -> Option<(&mut [T], &mut [T; N])> { self.split_last_chunk::<N>() }

    pub fn split<P: FnMut(&T) -> bool>(&self, is_separator: P) -> Split<T, P> { self.splitn(usize::MAX, is_separator) }
    pub fn split_mut<P: FnMut(&T) -> bool>(&mut self, is_separator: P) -> Split<T, P> { self.split(is_separator) }
    pub fn splitn<P: FnMut(&T) -> bool>(&self, most: usize, is_separator: P) -> Split<T, P> {
        Split { slice: self, start: 0, end: raw_len(self), most, keeps_separator: false, is_separator }
    }
    pub fn splitn_mut<P: FnMut(&T) -> bool>(&mut self, most: usize, is_separator: P) -> Split<T, P> { self.splitn(most, is_separator) }
    pub fn rsplit<P: FnMut(&T) -> bool>(&self, is_separator: P) -> Rev<Split<T, P>> { self.split(is_separator).rev() }
    pub fn rsplit_mut<P: FnMut(&T) -> bool>(&mut self, is_separator: P) -> Rev<Split<T, P>> { self.rsplit(is_separator) }
    pub fn rsplitn<P: FnMut(&T) -> bool>(&self, most: usize, is_separator: P) -> Rev<Split<T, P>> { self.splitn(most, is_separator).rev() }
    pub fn rsplitn_mut<P: FnMut(&T) -> bool>(&mut self, most: usize, is_separator: P) -> Rev<Split<T, P>> { self.rsplitn(most, is_separator) }
    pub fn split_inclusive<P: FnMut(&T) -> bool>(&self, is_separator: P) -> Split<T, P> {
        let most = raw_select(self.is_empty(), 0, usize::MAX);
        Split { slice: self, start: 0, end: raw_len(self), most, keeps_separator: true, is_separator }
    }
    pub fn split_inclusive_mut<P: FnMut(&T) -> bool>(&mut self, is_separator: P) -> Split<T, P> { self.split_inclusive(is_separator) }
    pub fn chunk_by<P: FnMut(&T, &T) -> bool>(&self, are_joined: P) -> ChunkBy<T, P> {
        ChunkBy { slice: self, start: 0, end: raw_len(self), are_joined }
    }
    pub fn chunk_by_mut<P: FnMut(&T, &T) -> bool>(&mut self, are_joined: P) -> ChunkBy<T, P> { self.chunk_by(are_joined) }

    pub fn rchunks(&self, size: usize) -> RChunks<T> { RChunks { slice: self, size, indices: self.chunks(size).indices } }
    pub fn rchunks_mut(&mut self, size: usize) -> RChunks<T> { self.rchunks(size) }
    pub fn rchunks_exact(&self, size: usize) -> RChunks<T> { RChunks { slice: self, size, indices: self.chunks_exact(size).indices } }
    pub fn rchunks_exact_mut(&mut self, size: usize) -> RChunks<T> { self.rchunks_exact(size) }

    pub fn strip_prefix<P: AsRef<[T]>>(&self, prefix: &P) -> Option<&[T]> {
        let prefix = <P as AsRef<[T]>>::as_ref(prefix);
        self.starts_with(prefix).then(|| between(self, raw_len(prefix), raw_len(self)))
    }
    pub fn strip_suffix<P: AsRef<[T]>>(&self, suffix: &P) -> Option<&[T]> {
        let suffix = <P as AsRef<[T]>>::as_ref(suffix);
        self.ends_with(suffix).then(|| between(self, 0, raw_len(self) - raw_len(suffix)))
    }
}

fn between<T>(slice: &[T], start: usize, end: usize) -> &[T] { raw_subslice(slice, start, end - start) }

impl [u8] {
    pub fn is_ascii(&self) -> bool { self.iter().all(|byte| *byte < 128) }
    pub fn eq_ignore_ascii_case(&self, other: &[u8]) -> bool {
        raw_len(self) == raw_len(other) && self.iter().zip(other).all(|(a, b)| a.eq_ignore_ascii_case(b))
    }
    pub fn make_ascii_lowercase(&mut self) { self.iter_mut().for_each(|byte| byte.make_ascii_lowercase()) }
    pub fn make_ascii_uppercase(&mut self) { self.iter_mut().for_each(|byte| byte.make_ascii_uppercase()) }
    pub fn trim_ascii_start(&self) -> &[u8] {
        between(self, self.iter().position(|byte| !byte.is_ascii_whitespace()).unwrap_or(raw_len(self)), raw_len(self))
    }
    pub fn trim_ascii_end(&self) -> &[u8] {
        between(self, 0, self.iter().rposition(|byte| !byte.is_ascii_whitespace()).map_or(0, |last| last + 1))
    }
    pub fn trim_ascii(&self) -> &[u8] { self.trim_ascii_start().trim_ascii_end() }
}

pub struct Split<T, P> {
    slice: &[T],
    start: usize,
    end: usize,
    // How many pieces it may still give. The last of them is all that is left.
    most: usize,
    keeps_separator: bool,
    is_separator: P,
}
impl<T, P: FnMut(&T) -> bool> Split<T, P> {
    // Where a separator would end a piece. One that is kept ends no piece after it.
    fn candidates(&self) -> Range<usize> { self.start..raw_select(self.most == 1, self.start, self.end - self.keeps_separator as usize) }
}
impl<T, P: FnMut(&T) -> bool> Iterator for Split<T, P> {
    type Item = &[T];
    fn next_or(&mut self, done: impl Fn() -> !) -> &[T] {
        if self.most == 0 {
            done();
        }
        let (start, found) = (self.start, self.candidates().find(|i| (self.is_separator)(raw_element(self.slice, *i))));
        self.most = raw_select(found.is_some(), self.most - 1, 0);
        self.start = found.map_or(self.end, |i| i + 1);
        between(self.slice, start, found.map_or(self.end, |i| i + self.keeps_separator as usize))
    }
}
impl<T, P: FnMut(&T) -> bool> DoubleEndedIterator for Split<T, P> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> &[T] {
        if self.most == 0 {
            done();
        }
        let (end, found) = (self.end, self.candidates().rev().find(|i| (self.is_separator)(raw_element(self.slice, *i))));
        self.most = raw_select(found.is_some(), self.most - 1, 0);
        self.end = found.map_or(self.start, |i| i + self.keeps_separator as usize);
        between(self.slice, found.map_or(self.start, |i| i + 1), end)
    }
}

pub struct ChunkBy<T, P> {
    slice: &[T],
    start: usize,
    end: usize,
    are_joined: P,
}
impl<T, P: FnMut(&T, &T) -> bool> ChunkBy<T, P> {
    fn breaks_before(&mut self, i: usize) -> bool { !(self.are_joined)(raw_element(self.slice, i - 1), raw_element(self.slice, i)) }
}
impl<T, P: FnMut(&T, &T) -> bool> Iterator for ChunkBy<T, P> {
    type Item = &[T];
    fn next_or(&mut self, done: impl Fn() -> !) -> &[T] {
        let (start, end) = (self.start, self.end);
        if start >= end {
            done();
        }
        self.start = (start + 1..end).find(|i| self.breaks_before(*i)).unwrap_or(end);
        between(self.slice, start, self.start)
    }
}
impl<T, P: FnMut(&T, &T) -> bool> DoubleEndedIterator for ChunkBy<T, P> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> &[T] {
        let (start, end) = (self.start, self.end);
        if start >= end {
            done();
        }
        self.end = (start + 1..end).rev().find(|i| self.breaks_before(*i)).unwrap_or(start);
        between(self.slice, self.end, end)
    }
}

pub struct RChunks<T> {
    slice: &[T],
    size: usize,
    indices: Range<usize>,
}
impl<T> RChunks<T> {
    fn chunk(&self, index: usize) -> &[T] {
        let end = raw_len(self.slice) - index * self.size;
        between(self.slice, end.saturating_sub(self.size), end)
    }
    pub fn remainder(&self) -> &[T] { raw_subslice(self.slice, 0, raw_remainder(raw_len(self.slice), self.size)) }
    pub fn into_remainder(self) -> &mut [T] { self.remainder() }
}
impl<T> Iterator for RChunks<T> {
    type Item = &[T];
    fn next_or(&mut self, done: impl Fn() -> !) -> &[T] {
        let index = self.indices.next_or(done);
        self.chunk(index)
    }
    fn advance_by(&mut self, n: usize) { self.indices.advance_by(n) }
    fn items_left(&self) -> usize { self.indices.items_left() }
}
impl<T> DoubleEndedIterator for RChunks<T> {
    fn next_back_or(&mut self, done: impl Fn() -> !) -> &[T] {
        let index = self.indices.next_back_or(done);
        self.chunk(index)
    }
}
