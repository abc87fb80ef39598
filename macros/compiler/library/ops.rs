// The operator traits. Operators on scalars are built in; these impls serve generic code and calls
// by name. The compiler looks through references on operands.

pub trait Add<Rhs = Self> {
    type Output;
    fn add(self, rhs: Rhs) -> Self::Output;
}
pub trait AddAssign<Rhs = Self> {
    fn add_assign(&mut self, rhs: Rhs);
}
impl<T: Scalar> Add<T> for T {
    type Output = T;
    fn add(self, rhs: T) -> T { self + rhs }
}
impl<T: Scalar> AddAssign<T> for T {
    fn add_assign(&mut self, rhs: T) { *self += rhs; }
}

pub trait Sub<Rhs = Self> {
    type Output;
    fn sub(self, rhs: Rhs) -> Self::Output;
}
pub trait SubAssign<Rhs = Self> {
    fn sub_assign(&mut self, rhs: Rhs);
}
impl<T: Scalar> Sub<T> for T {
    type Output = T;
    fn sub(self, rhs: T) -> T { self - rhs }
}
impl<T: Scalar> SubAssign<T> for T {
    fn sub_assign(&mut self, rhs: T) { *self -= rhs; }
}

pub trait Mul<Rhs = Self> {
    type Output;
    fn mul(self, rhs: Rhs) -> Self::Output;
}
pub trait MulAssign<Rhs = Self> {
    fn mul_assign(&mut self, rhs: Rhs);
}
impl<T: Scalar> Mul<T> for T {
    type Output = T;
    fn mul(self, rhs: T) -> T { self * rhs }
}
impl<T: Scalar> MulAssign<T> for T {
    fn mul_assign(&mut self, rhs: T) { *self *= rhs; }
}

pub trait Div<Rhs = Self> {
    type Output;
    fn div(self, rhs: Rhs) -> Self::Output;
}
pub trait DivAssign<Rhs = Self> {
    fn div_assign(&mut self, rhs: Rhs);
}
impl<T: Scalar> Div<T> for T {
    type Output = T;
    fn div(self, rhs: T) -> T { self / rhs }
}
impl<T: Scalar> DivAssign<T> for T {
    fn div_assign(&mut self, rhs: T) { *self /= rhs; }
}

pub trait Rem<Rhs = Self> {
    type Output;
    fn rem(self, rhs: Rhs) -> Self::Output;
}
pub trait RemAssign<Rhs = Self> {
    fn rem_assign(&mut self, rhs: Rhs);
}
impl<T: Scalar> Rem<T> for T {
    type Output = T;
    fn rem(self, rhs: T) -> T { self % rhs }
}
impl<T: Scalar> RemAssign<T> for T {
    fn rem_assign(&mut self, rhs: T) { *self %= rhs; }
}

pub trait BitAnd<Rhs = Self> {
    type Output;
    fn bitand(self, rhs: Rhs) -> Self::Output;
}
pub trait BitAndAssign<Rhs = Self> {
    fn bitand_assign(&mut self, rhs: Rhs);
}
impl<T: Scalar> BitAnd<T> for T {
    type Output = T;
    fn bitand(self, rhs: T) -> T { self & rhs }
}
impl<T: Scalar> BitAndAssign<T> for T {
    fn bitand_assign(&mut self, rhs: T) { *self &= rhs; }
}

pub trait BitOr<Rhs = Self> {
    type Output;
    fn bitor(self, rhs: Rhs) -> Self::Output;
}
pub trait BitOrAssign<Rhs = Self> {
    fn bitor_assign(&mut self, rhs: Rhs);
}
impl<T: Scalar> BitOr<T> for T {
    type Output = T;
    fn bitor(self, rhs: T) -> T { self | rhs }
}
impl<T: Scalar> BitOrAssign<T> for T {
    fn bitor_assign(&mut self, rhs: T) { *self |= rhs; }
}

pub trait BitXor<Rhs = Self> {
    type Output;
    fn bitxor(self, rhs: Rhs) -> Self::Output;
}
pub trait BitXorAssign<Rhs = Self> {
    fn bitxor_assign(&mut self, rhs: Rhs);
}
impl<T: Scalar> BitXor<T> for T {
    type Output = T;
    fn bitxor(self, rhs: T) -> T { self ^ rhs }
}
impl<T: Scalar> BitXorAssign<T> for T {
    fn bitxor_assign(&mut self, rhs: T) { *self ^= rhs; }
}

pub trait Shl<Rhs = Self> {
    type Output;
    fn shl(self, rhs: Rhs) -> Self::Output;
}
pub trait ShlAssign<Rhs = Self> {
    fn shl_assign(&mut self, rhs: Rhs);
}
impl<T: Int, S: Int> Shl<S> for T {
    type Output = T;
    fn shl(self, rhs: S) -> T { self << rhs }
}
impl<T: Int, S: Int> ShlAssign<S> for T {
    fn shl_assign(&mut self, rhs: S) { *self <<= rhs; }
}

pub trait Shr<Rhs = Self> {
    type Output;
    fn shr(self, rhs: Rhs) -> Self::Output;
}
pub trait ShrAssign<Rhs = Self> {
    fn shr_assign(&mut self, rhs: Rhs);
}
impl<T: Int, S: Int> Shr<S> for T {
    type Output = T;
    fn shr(self, rhs: S) -> T { self >> rhs }
}
impl<T: Int, S: Int> ShrAssign<S> for T {
    fn shr_assign(&mut self, rhs: S) { *self >>= rhs; }
}

pub trait Neg {
    type Output;
    fn neg(self) -> Self::Output;
}
impl<T: Scalar> Neg for T {
    type Output = T;
    fn neg(self) -> T { -self }
}

pub trait Not {
    type Output;
    fn not(self) -> Self::Output;
}
impl<T: Scalar> Not for T {
    type Output = T;
    fn not(self) -> T { !self }
}

pub trait Index<I> {
    type Output;
    fn index(&self, index: I) -> &Self::Output;
}
pub trait IndexMut<I>: Index<I> {
    fn index_mut(&mut self, index: I) -> &mut Self::Output;
}
pub trait Deref {
    type Target;
    fn deref(&self) -> &Self::Target;
}
pub trait DerefMut: Deref {
    fn deref_mut(&mut self) -> &mut Self::Target;
}
impl<T> Deref for &T {
    type Target = T;
    fn deref(&self) -> &T { &**self }
}
impl<T> DerefMut for &mut T {
    fn deref_mut(&mut self) -> &mut T { &mut **self }
}
