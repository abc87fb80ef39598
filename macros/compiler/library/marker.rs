// Marker traits, the derivable traits, conversions and `core::mem`.

// The compiler knows which types have these.
trait Int {}
trait Signed {}
trait Unsigned {}
trait Float {}
trait Number {}
trait Scalar {}

// rustc has checked these already.
pub trait Sized {}
pub trait Send {}
pub trait Sync {}
pub trait Fn: FnMut {}
pub trait FnMut: FnOnce {}
pub trait FnOnce {}

pub trait Copy: Clone {}
#[fallback]
impl<T> Copy for T {}
pub trait Eq: PartialEq {}
#[fallback]
impl<T> Eq for T {}
pub trait Debug {}
#[fallback]
impl<T> Debug for T {}
pub trait Pod: Copy + Zeroable {}
#[fallback]
impl<T> Pod for T {}

#[derive(Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct PhantomData<T>;

pub trait Zeroable {
    fn zeroed() -> Self { raw_zeroed() }
}
#[fallback]
impl<T> Zeroable for T {
    fn zeroed() -> T { raw_zeroed() }
}

pub trait Clone {
    fn clone(&self) -> Self;
    fn clone_from(&mut self, source: &Self) { *self = Clone::clone(source); }
}
#[fallback]
impl<T> Clone for T {
    fn clone(&self) -> T { raw_clone(self) }
}

pub trait Default {
    fn default() -> Self;
}
#[fallback]
impl<T> Default for T {
    fn default() -> T { raw_default() }
}

pub trait From<T> {
    fn from(value: T) -> Self;
}
#[fallback]
impl<T> From<T> for T {
    fn from(value: T) -> T { value }
}
impl<A: Scalar, B: Number> From<A> for B {
    fn from(value: A) -> B { value as B }
}

pub trait Into<T> {
    fn into(self) -> T;
}
#[fallback]
impl<A, B: From<A>> Into<B> for A {
    fn into(self) -> B { <B as From<A>>::from(self) }
}

pub trait AsRef<T> {
    fn as_ref(&self) -> &T;
}
pub trait AsMut<T> {
    fn as_mut(&mut self) -> &mut T;
}
impl<T> AsRef<[T]> for [T] {
    fn as_ref(&self) -> &[T] { self }
}
impl<T> AsMut<[T]> for [T] {
    fn as_mut(&mut self) -> &mut [T] { self }
}
impl<T, const N: usize> AsRef<[T]> for [T; N] {
    fn as_ref(&self) -> &[T] { self }
}
impl<T, const N: usize> AsMut<[T]> for [T; N] {
    fn as_mut(&mut self) -> &mut [T] { self }
}
impl<A: AsRef<B>, B> AsRef<B> for &A {
    fn as_ref(&self) -> &B { <A as AsRef<B>>::as_ref(*self) }
}
impl<A: AsMut<B>, B> AsMut<B> for &A {
    fn as_mut(&mut self) -> &mut B { <A as AsMut<B>>::as_mut(*self) }
}

pub struct TryFromIntError;
pub struct TryFromSliceError;

pub trait TryFrom<T> {
    type Error;
    fn try_from(value: T) -> Result<Self, Self::Error>;
}
impl<A: Int, B: Int> TryFrom<A> for B {
    type Error = TryFromIntError;
    fn try_from(value: A) -> Result<B, TryFromIntError> {
        let cast = value as B;
        if (cast as A == value) & ((cast < 0) == (value < 0)) { Ok(cast) } else { Err(TryFromIntError) }
    }
}
impl<T, const N: usize> TryFrom<&[T]> for [T; N] {
    type Error = TryFromSliceError;
    fn try_from(slice: &[T]) -> Result<[T; N], TryFromSliceError> {
        if raw_len(slice) == N { Ok(raw_array(|i| *raw_element(slice, i))) } else { Err(TryFromSliceError) }
    }
}

pub trait TryInto<T> {
    type Error;
    fn try_into(self) -> Result<T, Self::Error>;
}
#[fallback]
impl<A, B: TryFrom<A>> TryInto<B> for A {
    type Error = <B as TryFrom<A>>::Error;
    fn try_into(self) -> Result<B, <B as TryFrom<A>>::Error> { <B as TryFrom<A>>::try_from(self) }
}

pub fn size_of<T>() -> usize { raw_bits::<T>() as usize / 8 }
pub fn identity<T>(value: T) -> T { value }
pub fn drop<T>(value: T) {}
pub fn swap<T>(a: &mut T, b: &mut T) {
    let first = *a;
    *a = *b;
    *b = first;
}
pub fn replace<T>(place: &mut T, value: T) -> T {
    let old = *place;
    *place = value;
    old
}
pub fn take<T>(place: &mut T) -> T { replace(place, <T as Default>::default()) }
pub fn black_box<T>(value: T) -> T { raw_hide(value) }
pub fn cast<A, B>(value: A) -> B { raw_transmute(value) }
