// half's `bf16`, which is the upper half of an `f32`. Its arithmetic is that of `f32`, rounded.

#[repr(transparent)]
#[derive(Copy, Debug, Default, Pod, Zeroable)]
pub struct bf16(u16);

impl bf16 {
    pub const ZERO: bf16 = bf16(0);
    pub const NEG_ZERO: bf16 = bf16(0x8000);
    pub const ONE: bf16 = bf16(0x3f80);
    pub const NEG_ONE: bf16 = bf16(0xbf80);
    pub const EPSILON: bf16 = bf16(0x3c00);
    pub const MIN_POSITIVE: bf16 = bf16(0x0080);
    pub const MAX: bf16 = bf16(0x7f7f);
    pub const MIN: bf16 = bf16(0xff7f);
    pub const INFINITY: bf16 = bf16(0x7f80);
    pub const NEG_INFINITY: bf16 = bf16(0xff80);
    pub const NAN: bf16 = bf16(0x7fc0);

    pub fn from_bits(bits: u16) -> bf16 { bf16(bits) }
    pub fn to_bits(self) -> u16 { self.0 }
    pub fn from_f32(value: f32) -> bf16 {
        let bits = value.to_bits();
        let nearest_even = (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
        bf16(raw_select(value.is_nan(), (bits >> 16) | 0x40, nearest_even) as u16)
    }
    pub fn from_f32_const(value: f32) -> bf16 { bf16::from_f32(value) }
    pub fn to_f32(self) -> f32 { f32::from_bits((self.0 as u32 | (self.is_nan() as u32) << 6) << 16) }
    pub fn to_f32_const(self) -> f32 { self.to_f32() }
    pub fn to_f64(self) -> f64 { self.to_f32() as f64 }
    pub fn is_nan(self) -> bool { self.0 & 0x7fff > 0x7f80 }
    pub fn is_infinite(self) -> bool { self.0 & 0x7fff == 0x7f80 }
    pub fn is_finite(self) -> bool { self.0 & 0x7fff < 0x7f80 }
    pub fn is_sign_negative(self) -> bool { self.0 >= 0x8000 }
    pub fn is_sign_positive(self) -> bool { self.0 < 0x8000 }
    pub fn copysign(self, sign: bf16) -> bf16 { bf16((self.0 & 0x7fff) | (sign.0 & 0x8000)) }
    pub fn max(self, other: bf16) -> bf16 { if self.is_nan() | (other > self) { other } else { self } }
    pub fn min(self, other: bf16) -> bf16 { if self.is_nan() | (other < self) { other } else { self } }

    // Integers in the order of the numbers, as a device may take the smallest floats for zero.
    fn rank(self) -> i32 { (self.0 & 0x7fff) as i32 * raw_select(self.is_sign_negative(), -1, 1) }
}
impl From<bf16> for f32 {
    fn from(value: bf16) -> f32 { value.to_f32() }
}
impl From<bf16> for f64 {
    fn from(value: bf16) -> f64 { value.to_f64() }
}
impl PartialEq for bf16 {
    fn eq(&self, other: &bf16) -> bool { (self.rank() == other.rank()) & !self.is_nan() }
}
impl PartialOrd for bf16 {
    fn partial_cmp(&self, other: &bf16) -> Option<Ordering> {
        (!(self.is_nan() | other.is_nan())).then_some(Ord::cmp(&self.rank(), &other.rank()))
    }
}
impl Neg for bf16 {
    type Output = bf16;
    fn neg(self) -> bf16 { bf16(self.0 ^ 0x8000) }
}
impl Add<bf16> for bf16 {
    type Output = bf16;
    fn add(self, rhs: bf16) -> bf16 { bf16::from_f32(self.to_f32() + rhs.to_f32()) }
}
impl AddAssign<bf16> for bf16 {
    fn add_assign(&mut self, rhs: bf16) { *self = *self + rhs; }
}
impl Sub<bf16> for bf16 {
    type Output = bf16;
    fn sub(self, rhs: bf16) -> bf16 { bf16::from_f32(self.to_f32() - rhs.to_f32()) }
}
impl SubAssign<bf16> for bf16 {
    fn sub_assign(&mut self, rhs: bf16) { *self = *self - rhs; }
}
impl Mul<bf16> for bf16 {
    type Output = bf16;
    fn mul(self, rhs: bf16) -> bf16 { bf16::from_f32(self.to_f32() * rhs.to_f32()) }
}
impl MulAssign<bf16> for bf16 {
    fn mul_assign(&mut self, rhs: bf16) { *self = *self * rhs; }
}
impl Div<bf16> for bf16 {
    type Output = bf16;
    fn div(self, rhs: bf16) -> bf16 { bf16::from_f32(self.to_f32() / rhs.to_f32()) }
}
impl DivAssign<bf16> for bf16 {
    fn div_assign(&mut self, rhs: bf16) { *self = *self / rhs; }
}
