// `core::num::Wrapping`. A kernel's integers wrap already.

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct Wrapping<T>(pub T);
impl<T: Int> Wrapping<T> {
    pub fn reverse_bits(self) -> Self { Wrapping(self.0.reverse_bits()) }
}

impl<T: Int> Add<Wrapping<T>> for Wrapping<T> {
    type Output = Wrapping<T>;
    fn add(self, rhs: Self) -> Self { Wrapping(self.0 + rhs.0) }
}
impl<T: Int, R: WrappingOperand<T>> AddAssign<R> for Wrapping<T> {
    fn add_assign(&mut self, rhs: R) { *self = *self + <R as WrappingOperand<T>>::wrapped(rhs); }
}

impl<T: Int> Sub<Wrapping<T>> for Wrapping<T> {
    type Output = Wrapping<T>;
    fn sub(self, rhs: Self) -> Self { Wrapping(self.0 - rhs.0) }
}
impl<T: Int, R: WrappingOperand<T>> SubAssign<R> for Wrapping<T> {
    fn sub_assign(&mut self, rhs: R) { *self = *self - <R as WrappingOperand<T>>::wrapped(rhs); }
}

impl<T: Int> Mul<Wrapping<T>> for Wrapping<T> {
    type Output = Wrapping<T>;
    fn mul(self, rhs: Self) -> Self { Wrapping(self.0 * rhs.0) }
}
impl<T: Int, R: WrappingOperand<T>> MulAssign<R> for Wrapping<T> {
    fn mul_assign(&mut self, rhs: R) { *self = *self * <R as WrappingOperand<T>>::wrapped(rhs); }
}

impl<T: Int> Div<Wrapping<T>> for Wrapping<T> {
    type Output = Wrapping<T>;
    fn div(self, rhs: Self) -> Self { Wrapping(self.0.wrapping_div(rhs.0)) }
}
impl<T: Int, R: WrappingOperand<T>> DivAssign<R> for Wrapping<T> {
    fn div_assign(&mut self, rhs: R) { *self = *self / <R as WrappingOperand<T>>::wrapped(rhs); }
}

impl<T: Int> Rem<Wrapping<T>> for Wrapping<T> {
    type Output = Wrapping<T>;
    fn rem(self, rhs: Self) -> Self { Wrapping(self.0.wrapping_rem(rhs.0)) }
}
impl<T: Int, R: WrappingOperand<T>> RemAssign<R> for Wrapping<T> {
    fn rem_assign(&mut self, rhs: R) { *self = *self % <R as WrappingOperand<T>>::wrapped(rhs); }
}

impl<T: Int> BitAnd<Wrapping<T>> for Wrapping<T> {
    type Output = Wrapping<T>;
    fn bitand(self, rhs: Self) -> Self { Wrapping(self.0 & rhs.0) }
}
impl<T: Int, R: WrappingOperand<T>> BitAndAssign<R> for Wrapping<T> {
    fn bitand_assign(&mut self, rhs: R) { *self = *self & <R as WrappingOperand<T>>::wrapped(rhs); }
}

impl<T: Int> BitOr<Wrapping<T>> for Wrapping<T> {
    type Output = Wrapping<T>;
    fn bitor(self, rhs: Self) -> Self { Wrapping(self.0 | rhs.0) }
}
impl<T: Int, R: WrappingOperand<T>> BitOrAssign<R> for Wrapping<T> {
    fn bitor_assign(&mut self, rhs: R) { *self = *self | <R as WrappingOperand<T>>::wrapped(rhs); }
}

impl<T: Int> BitXor<Wrapping<T>> for Wrapping<T> {
    type Output = Wrapping<T>;
    fn bitxor(self, rhs: Self) -> Self { Wrapping(self.0 ^ rhs.0) }
}
impl<T: Int, R: WrappingOperand<T>> BitXorAssign<R> for Wrapping<T> {
    fn bitxor_assign(&mut self, rhs: R) { *self = *self ^ <R as WrappingOperand<T>>::wrapped(rhs); }
}

impl<T: Int> Shl<usize> for Wrapping<T> {
    type Output = Wrapping<T>;
    fn shl(self, rhs: usize) -> Self { Wrapping(self.0.wrapping_shl(rhs as u32)) }
}
impl<T: Int> ShlAssign<usize> for Wrapping<T> {
    fn shl_assign(&mut self, rhs: usize) { *self = *self << rhs; }
}

impl<T: Int> Shr<usize> for Wrapping<T> {
    type Output = Wrapping<T>;
    fn shr(self, rhs: usize) -> Self { Wrapping(self.0.wrapping_shr(rhs as u32)) }
}
impl<T: Int> ShrAssign<usize> for Wrapping<T> {
    fn shr_assign(&mut self, rhs: usize) { *self = *self >> rhs; }
}

impl<T: Int> Neg for Wrapping<T> {
    type Output = Wrapping<T>;
    fn neg(self) -> Self { Wrapping(self.0.wrapping_neg()) }
}
impl<T: Int> Not for Wrapping<T> {
    type Output = Wrapping<T>;
    fn not(self) -> Self { Wrapping(!self.0) }
}
impl<T: Int> Sum<Wrapping<T>> for Wrapping<T> {
    fn sum<I: Iterator<Item = Wrapping<T>>>(iter: I) -> Self { iter.fold(Wrapping(0 as T), |total, item| total + item) }
}
impl<T: Int> Sum<&Wrapping<T>> for Wrapping<T> {
    fn sum<I: Iterator<Item = &Wrapping<T>>>(iter: I) -> Self { iter.fold(Wrapping(0 as T), |total, item| total + *item) }
}
impl<T: Int> Product<Wrapping<T>> for Wrapping<T> {
    fn product<I: Iterator<Item = Wrapping<T>>>(iter: I) -> Self { iter.fold(Wrapping(1 as T), |total, item| total * item) }
}
impl<T: Int> Product<&Wrapping<T>> for Wrapping<T> {
    fn product<I: Iterator<Item = &Wrapping<T>>>(iter: I) -> Self { iter.fold(Wrapping(1 as T), |total, item| total * *item) }
}

// What may follow `+=` and its kin.
trait WrappingOperand<T> {
    fn wrapped(self) -> Wrapping<T>;
}
impl<T: Int> WrappingOperand<T> for T {
    fn wrapped(self) -> Wrapping<T> { Wrapping(self) }
}
impl<T> WrappingOperand<T> for Wrapping<T> {
    fn wrapped(self) -> Wrapping<T> { self }
}
