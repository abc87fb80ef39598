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
impl<T, const N: usize, A> Lanes<T> for Vector<T, N, A> {
    fn lane(self, index: usize) -> T { self[index] }
}
impl<T, const N: usize, A> Lanes<T> for &Vector<T, N, A> {
    fn lane(self, index: usize) -> T { (*self)[index] }
}

impl<T, const N: usize, R: Lanes<T>, A> Add<R> for Vector<T, N, A> {
    type Output = Vector<T, N, A>;
    fn add(self, rhs: R) -> Vector<T, N, A> { raw_vector(|i| self[i] + <R as Lanes<T>>::lane(rhs, i)) }
}
impl<T, const N: usize, R: Lanes<T>, A> AddAssign<R> for Vector<T, N, A> {
    fn add_assign(&mut self, rhs: R) { *self = *self + rhs; }
}
impl<T: Number, const N: usize, A> Add<Vector<T, N, A>> for T {
    type Output = Vector<T, N, A>;
    fn add(self, rhs: Vector<T, N, A>) -> Vector<T, N, A> { rhs.each(|x| self + x) }
}

impl<T, const N: usize, R: Lanes<T>, A> Sub<R> for Vector<T, N, A> {
    type Output = Vector<T, N, A>;
    fn sub(self, rhs: R) -> Vector<T, N, A> { raw_vector(|i| self[i] - <R as Lanes<T>>::lane(rhs, i)) }
}
impl<T, const N: usize, R: Lanes<T>, A> SubAssign<R> for Vector<T, N, A> {
    fn sub_assign(&mut self, rhs: R) { *self = *self - rhs; }
}
impl<T: Number, const N: usize, A> Sub<Vector<T, N, A>> for T {
    type Output = Vector<T, N, A>;
    fn sub(self, rhs: Vector<T, N, A>) -> Vector<T, N, A> { rhs.each(|x| self - x) }
}

impl<T, const N: usize, R: Lanes<T>, A> Mul<R> for Vector<T, N, A> {
    type Output = Vector<T, N, A>;
    fn mul(self, rhs: R) -> Vector<T, N, A> { raw_vector(|i| self[i] * <R as Lanes<T>>::lane(rhs, i)) }
}
impl<T, const N: usize, R: Lanes<T>, A> MulAssign<R> for Vector<T, N, A> {
    fn mul_assign(&mut self, rhs: R) { *self = *self * rhs; }
}
impl<T: Number, const N: usize, A> Mul<Vector<T, N, A>> for T {
    type Output = Vector<T, N, A>;
    fn mul(self, rhs: Vector<T, N, A>) -> Vector<T, N, A> { rhs.each(|x| self * x) }
}

impl<T, const N: usize, R: Lanes<T>, A> Div<R> for Vector<T, N, A> {
    type Output = Vector<T, N, A>;
    fn div(self, rhs: R) -> Vector<T, N, A> { raw_vector(|i| self[i] / <R as Lanes<T>>::lane(rhs, i)) }
}
impl<T, const N: usize, R: Lanes<T>, A> DivAssign<R> for Vector<T, N, A> {
    fn div_assign(&mut self, rhs: R) { *self = *self / rhs; }
}
impl<T: Number, const N: usize, A> Div<Vector<T, N, A>> for T {
    type Output = Vector<T, N, A>;
    fn div(self, rhs: Vector<T, N, A>) -> Vector<T, N, A> { rhs.each(|x| self / x) }
}

impl<T, const N: usize, R: Lanes<T>, A> Rem<R> for Vector<T, N, A> {
    type Output = Vector<T, N, A>;
    fn rem(self, rhs: R) -> Vector<T, N, A> { raw_vector(|i| self[i] % <R as Lanes<T>>::lane(rhs, i)) }
}
impl<T, const N: usize, R: Lanes<T>, A> RemAssign<R> for Vector<T, N, A> {
    fn rem_assign(&mut self, rhs: R) { *self = *self % rhs; }
}
impl<T: Number, const N: usize, A> Rem<Vector<T, N, A>> for T {
    type Output = Vector<T, N, A>;
    fn rem(self, rhs: Vector<T, N, A>) -> Vector<T, N, A> { rhs.each(|x| self % x) }
}

impl<T, const N: usize, R: Lanes<T>, A> BitAnd<R> for Vector<T, N, A> {
    type Output = Vector<T, N, A>;
    fn bitand(self, rhs: R) -> Vector<T, N, A> { raw_vector(|i| self[i] & <R as Lanes<T>>::lane(rhs, i)) }
}
impl<T, const N: usize, R: Lanes<T>, A> BitAndAssign<R> for Vector<T, N, A> {
    fn bitand_assign(&mut self, rhs: R) { *self = *self & rhs; }
}

impl<T, const N: usize, R: Lanes<T>, A> BitOr<R> for Vector<T, N, A> {
    type Output = Vector<T, N, A>;
    fn bitor(self, rhs: R) -> Vector<T, N, A> { raw_vector(|i| self[i] | <R as Lanes<T>>::lane(rhs, i)) }
}
impl<T, const N: usize, R: Lanes<T>, A> BitOrAssign<R> for Vector<T, N, A> {
    fn bitor_assign(&mut self, rhs: R) { *self = *self | rhs; }
}

impl<T, const N: usize, R: Lanes<T>, A> BitXor<R> for Vector<T, N, A> {
    type Output = Vector<T, N, A>;
    fn bitxor(self, rhs: R) -> Vector<T, N, A> { raw_vector(|i| self[i] ^ <R as Lanes<T>>::lane(rhs, i)) }
}
impl<T, const N: usize, R: Lanes<T>, A> BitXorAssign<R> for Vector<T, N, A> {
    fn bitxor_assign(&mut self, rhs: R) { *self = *self ^ rhs; }
}

impl<T, const N: usize, R, A> Shl<R> for Vector<T, N, A> {
    type Output = Vector<T, N, A>;
    fn shl(self, rhs: R) -> Vector<T, N, A> { raw_vector(|i| self[i] << rhs.lane(i)) }
}
impl<T, const N: usize, R, A> ShlAssign<R> for Vector<T, N, A> {
    fn shl_assign(&mut self, rhs: R) { *self = *self << rhs; }
}

impl<T, const N: usize, R, A> Shr<R> for Vector<T, N, A> {
    type Output = Vector<T, N, A>;
    fn shr(self, rhs: R) -> Vector<T, N, A> { raw_vector(|i| self[i] >> rhs.lane(i)) }
}
impl<T, const N: usize, R, A> ShrAssign<R> for Vector<T, N, A> {
    fn shr_assign(&mut self, rhs: R) { *self = *self >> rhs; }
}

impl<T, const N: usize, A> Neg for Vector<T, N, A> {
    type Output = Vector<T, N, A>;
    fn neg(self) -> Vector<T, N, A> { self.each(|x| -x) }
}
impl<T, const N: usize, A> Not for Vector<T, N, A> {
    type Output = Vector<T, N, A>;
    fn not(self) -> Vector<T, N, A> { self.each(|x| !x) }
}

impl<T, const N: usize, A> Sum<Vector<T, N, A>> for Vector<T, N, A> {
    fn sum<I: Iterator<Item = Vector<T, N, A>>>(iter: I) -> Self { iter.fold(Self::ZERO, |total, item| total + item) }
}
impl<T, const N: usize, A> Sum<&Vector<T, N, A>> for Vector<T, N, A> {
    fn sum<I: Iterator<Item = &Vector<T, N, A>>>(iter: I) -> Self { iter.fold(Self::ZERO, |total, item| total + item) }
}
impl<T, const N: usize, A> Product<Vector<T, N, A>> for Vector<T, N, A> {
    fn product<I: Iterator<Item = Vector<T, N, A>>>(iter: I) -> Self { iter.fold(Self::ONE, |total, item| total * item) }
}
impl<T, const N: usize, A> Product<&Vector<T, N, A>> for Vector<T, N, A> {
    fn product<I: Iterator<Item = &Vector<T, N, A>>>(iter: I) -> Self { iter.fold(Self::ONE, |total, item| total * item) }
}
