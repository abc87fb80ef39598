// Operators on glam's vectors.

// What may stand beside a vector of `T`: a vector, a scalar, or a reference to one.
trait Lanes<T> {
    fn lane(self, index: usize) -> T;
}
impl<T: Scalar> Lanes<T> for T {
    fn lane(self, index: usize) -> T { self }
}
impl<T: Scalar> Lanes<T> for &T {
    fn lane(self, index: usize) -> T { *self }
}
impl<T, const N: usize> Lanes<T> for Vector<T, N> {
    fn lane(self, index: usize) -> T { self[index] }
}
impl<T, const N: usize> Lanes<T> for &Vector<T, N> {
    fn lane(self, index: usize) -> T { (*self)[index] }
}

impl<T, const N: usize, R: Lanes<T>> Add<R> for Vector<T, N> {
    type Output = Vector<T, N>;
    fn add(self, rhs: R) -> Vector<T, N> { raw_vector(|i| self[i] + <R as Lanes<T>>::lane(rhs, i)) }
}
impl<T, const N: usize, R: Lanes<T>> AddAssign<R> for Vector<T, N> {
    fn add_assign(&mut self, rhs: R) { *self = *self + rhs; }
}
impl<T: Number, const N: usize> Add<Vector<T, N>> for T {
    type Output = Vector<T, N>;
    fn add(self, rhs: Vector<T, N>) -> Vector<T, N> { rhs.each(|x| self + x) }
}

impl<T, const N: usize, R: Lanes<T>> Sub<R> for Vector<T, N> {
    type Output = Vector<T, N>;
    fn sub(self, rhs: R) -> Vector<T, N> { raw_vector(|i| self[i] - <R as Lanes<T>>::lane(rhs, i)) }
}
impl<T, const N: usize, R: Lanes<T>> SubAssign<R> for Vector<T, N> {
    fn sub_assign(&mut self, rhs: R) { *self = *self - rhs; }
}
impl<T: Number, const N: usize> Sub<Vector<T, N>> for T {
    type Output = Vector<T, N>;
    fn sub(self, rhs: Vector<T, N>) -> Vector<T, N> { rhs.each(|x| self - x) }
}

impl<T, const N: usize, R: Lanes<T>> Mul<R> for Vector<T, N> {
    type Output = Vector<T, N>;
    fn mul(self, rhs: R) -> Vector<T, N> { raw_vector(|i| self[i] * <R as Lanes<T>>::lane(rhs, i)) }
}
impl<T, const N: usize, R: Lanes<T>> MulAssign<R> for Vector<T, N> {
    fn mul_assign(&mut self, rhs: R) { *self = *self * rhs; }
}
impl<T: Number, const N: usize> Mul<Vector<T, N>> for T {
    type Output = Vector<T, N>;
    fn mul(self, rhs: Vector<T, N>) -> Vector<T, N> { rhs.each(|x| self * x) }
}

impl<T, const N: usize, R: Lanes<T>> Div<R> for Vector<T, N> {
    type Output = Vector<T, N>;
    fn div(self, rhs: R) -> Vector<T, N> { raw_vector(|i| self[i] / <R as Lanes<T>>::lane(rhs, i)) }
}
impl<T, const N: usize, R: Lanes<T>> DivAssign<R> for Vector<T, N> {
    fn div_assign(&mut self, rhs: R) { *self = *self / rhs; }
}
impl<T: Number, const N: usize> Div<Vector<T, N>> for T {
    type Output = Vector<T, N>;
    fn div(self, rhs: Vector<T, N>) -> Vector<T, N> { rhs.each(|x| self / x) }
}

impl<T, const N: usize, R: Lanes<T>> Rem<R> for Vector<T, N> {
    type Output = Vector<T, N>;
    fn rem(self, rhs: R) -> Vector<T, N> { raw_vector(|i| self[i] % <R as Lanes<T>>::lane(rhs, i)) }
}
impl<T, const N: usize, R: Lanes<T>> RemAssign<R> for Vector<T, N> {
    fn rem_assign(&mut self, rhs: R) { *self = *self % rhs; }
}
impl<T: Number, const N: usize> Rem<Vector<T, N>> for T {
    type Output = Vector<T, N>;
    fn rem(self, rhs: Vector<T, N>) -> Vector<T, N> { rhs.each(|x| self % x) }
}

impl<T, const N: usize, R: Lanes<T>> BitAnd<R> for Vector<T, N> {
    type Output = Vector<T, N>;
    fn bitand(self, rhs: R) -> Vector<T, N> { raw_vector(|i| self[i] & <R as Lanes<T>>::lane(rhs, i)) }
}
impl<T, const N: usize, R: Lanes<T>> BitAndAssign<R> for Vector<T, N> {
    fn bitand_assign(&mut self, rhs: R) { *self = *self & rhs; }
}

impl<T, const N: usize, R: Lanes<T>> BitOr<R> for Vector<T, N> {
    type Output = Vector<T, N>;
    fn bitor(self, rhs: R) -> Vector<T, N> { raw_vector(|i| self[i] | <R as Lanes<T>>::lane(rhs, i)) }
}
impl<T, const N: usize, R: Lanes<T>> BitOrAssign<R> for Vector<T, N> {
    fn bitor_assign(&mut self, rhs: R) { *self = *self | rhs; }
}

impl<T, const N: usize, R: Lanes<T>> BitXor<R> for Vector<T, N> {
    type Output = Vector<T, N>;
    fn bitxor(self, rhs: R) -> Vector<T, N> { raw_vector(|i| self[i] ^ <R as Lanes<T>>::lane(rhs, i)) }
}
impl<T, const N: usize, R: Lanes<T>> BitXorAssign<R> for Vector<T, N> {
    fn bitxor_assign(&mut self, rhs: R) { *self = *self ^ rhs; }
}

impl<T, const N: usize, R> Shl<R> for Vector<T, N> {
    type Output = Vector<T, N>;
    fn shl(self, rhs: R) -> Vector<T, N> { raw_vector(|i| self[i] << rhs.lane(i)) }
}
impl<T, const N: usize, R> ShlAssign<R> for Vector<T, N> {
    fn shl_assign(&mut self, rhs: R) { *self = *self << rhs; }
}

impl<T, const N: usize, R> Shr<R> for Vector<T, N> {
    type Output = Vector<T, N>;
    fn shr(self, rhs: R) -> Vector<T, N> { raw_vector(|i| self[i] >> rhs.lane(i)) }
}
impl<T, const N: usize, R> ShrAssign<R> for Vector<T, N> {
    fn shr_assign(&mut self, rhs: R) { *self = *self >> rhs; }
}

impl<T, const N: usize> Neg for Vector<T, N> {
    type Output = Vector<T, N>;
    fn neg(self) -> Vector<T, N> { self.each(|x| -x) }
}
impl<T, const N: usize> Not for Vector<T, N> {
    type Output = Vector<T, N>;
    fn not(self) -> Vector<T, N> { self.each(|x| !x) }
}

impl<T, const N: usize> Sum<Vector<T, N>> for Vector<T, N> {
    fn sum<I: Iterator<Item = Vector<T, N>>>(iter: I) -> Self { iter.fold(Self::ZERO, |total, item| total + item) }
}
impl<T, const N: usize> Sum<&Vector<T, N>> for Vector<T, N> {
    fn sum<I: Iterator<Item = &Vector<T, N>>>(iter: I) -> Self { iter.fold(Self::ZERO, |total, item| total + item) }
}
impl<T, const N: usize> Product<Vector<T, N>> for Vector<T, N> {
    fn product<I: Iterator<Item = Vector<T, N>>>(iter: I) -> Self { iter.fold(Self::ONE, |total, item| total * item) }
}
impl<T, const N: usize> Product<&Vector<T, N>> for Vector<T, N> {
    fn product<I: Iterator<Item = &Vector<T, N>>>(iter: I) -> Self { iter.fold(Self::ONE, |total, item| total * item) }
}
