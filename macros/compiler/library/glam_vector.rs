// glam's vectors: the types, and what every element type has.

#[derive(Copy, Debug, Default, Eq, PartialEq, Pod, Zeroable)]
struct Vector<T, const N: usize, A = ()>;
// As `A`, it pads three numbers to the size of four.
#[derive(Copy, Debug, Default, Eq, PartialEq, Pod, Zeroable)]
struct Aligned;

pub type Vec2 = Vector<f32, 2>;
pub type Vec3 = Vector<f32, 3>;
pub type Vec3A = Vector<f32, 3, Aligned>;
pub type Vec4 = Vector<f32, 4>;
pub fn vec3a(x: f32, y: f32, z: f32) -> Vec3A { vector3(x, y, z) }
pub fn vec2(x: f32, y: f32) -> Vec2 { Vector::<f32, 2>::new(x, y) }
pub fn vec3(x: f32, y: f32, z: f32) -> Vec3 { Vector::<f32, 3>::new(x, y, z) }
pub fn vec4(x: f32, y: f32, z: f32, w: f32) -> Vec4 { Vector::<f32, 4>::new(x, y, z, w) }

pub type DVec2 = Vector<f64, 2>;
pub type DVec3 = Vector<f64, 3>;
pub type DVec4 = Vector<f64, 4>;
pub fn dvec2(x: f64, y: f64) -> DVec2 { Vector::<f64, 2>::new(x, y) }
pub fn dvec3(x: f64, y: f64, z: f64) -> DVec3 { Vector::<f64, 3>::new(x, y, z) }
pub fn dvec4(x: f64, y: f64, z: f64, w: f64) -> DVec4 { Vector::<f64, 4>::new(x, y, z, w) }

pub type IVec2 = Vector<i32, 2>;
pub type IVec3 = Vector<i32, 3>;
pub type IVec4 = Vector<i32, 4>;
pub fn ivec2(x: i32, y: i32) -> IVec2 { Vector::<i32, 2>::new(x, y) }
pub fn ivec3(x: i32, y: i32, z: i32) -> IVec3 { Vector::<i32, 3>::new(x, y, z) }
pub fn ivec4(x: i32, y: i32, z: i32, w: i32) -> IVec4 { Vector::<i32, 4>::new(x, y, z, w) }

pub type UVec2 = Vector<u32, 2>;
pub type UVec3 = Vector<u32, 3>;
pub type UVec4 = Vector<u32, 4>;
pub fn uvec2(x: u32, y: u32) -> UVec2 { Vector::<u32, 2>::new(x, y) }
pub fn uvec3(x: u32, y: u32, z: u32) -> UVec3 { Vector::<u32, 3>::new(x, y, z) }
pub fn uvec4(x: u32, y: u32, z: u32, w: u32) -> UVec4 { Vector::<u32, 4>::new(x, y, z, w) }

pub type BVec2 = Vector<bool, 2>;
pub type BVec3 = Vector<bool, 3>;
pub type BVec4 = Vector<bool, 4>;
pub fn bvec2(x: bool, y: bool) -> BVec2 { Vector::<bool, 2>::new(x, y) }
pub fn bvec3(x: bool, y: bool, z: bool) -> BVec3 { Vector::<bool, 3>::new(x, y, z) }
pub fn bvec4(x: bool, y: bool, z: bool, w: bool) -> BVec4 { Vector::<bool, 4>::new(x, y, z, w) }
pub type BVec3A = Vector<bool, 3>;
pub type BVec4A = Vector<bool, 4>;

fn vector2<T>(x: T, y: T) -> Vector<T, 2> { raw_vector(|i| if i == 0 { x } else { y }) }
fn vector3<T, A>(x: T, y: T, z: T) -> Vector<T, 3, A> { raw_vector(|i| match i { 0 => x, 1 => y, _ => z }) }
fn vector4<T>(x: T, y: T, z: T, w: T) -> Vector<T, 4> { raw_vector(|i| match i { 0 => x, 1 => y, 2 => z, _ => w }) }

impl<T, const N: usize, A> Vector<T, N, A> {
    pub const ZERO: Self = raw_zeroed();
    pub const ONE: Self = Self::splat(1i32 as T);
    pub const NEG_ONE: Self = Self::splat(-1i32 as T);
    pub const MIN: Self = Self::splat(T::MIN);
    pub const MAX: Self = Self::splat(T::MAX);
    pub const X: Self = Self::along(0, 1);
    pub const Y: Self = Self::along(1, 1);
    pub const Z: Self = Self::along(2, 1);
    pub const W: Self = Self::along(3, 1);
    pub const NEG_X: Self = Self::along(0, -1);
    pub const NEG_Y: Self = Self::along(1, -1);
    pub const NEG_Z: Self = Self::along(2, -1);
    pub const NEG_W: Self = Self::along(3, -1);
    pub const AXES: [Self; N] = raw_array(|axis| Self::along(axis, 1));

    fn along(axis: usize, length: i32) -> Self { raw_vector(|i| raw_select(i == axis, length, 0) as T) }
    fn relaid<B>(self) -> Vector<T, N, B> { self.each(|x| x) }
    fn each<U, B>(self, f: impl Fn(T) -> U) -> Vector<U, N, B> { raw_vector(|i| f(self[i])) }
    fn pairwise<S, U, B, C>(self, rhs: Vector<S, N, B>, f: impl Fn(T, S) -> U) -> Vector<U, N, C> { raw_vector(|i| f(self[i], rhs[i])) }
    fn combine(self, f: impl Fn(T, T) -> T) -> T {
        let mut total = self.x;
        raw_unroll(N - 1, |i| total = f(total, self[i + 1]));
        total
    }
    fn best_position(self, beats: impl Fn(T, T) -> bool) -> usize {
        let (mut best, mut position) = (self.x, 0usize);
        raw_unroll(N - 1, |i| {
            position = raw_select(beats(self[i + 1], best), i + 1, position);
            best = raw_select(beats(self[i + 1], best), self[i + 1], best);
        });
        position
    }
    fn with(self, axis: usize, value: T) -> Self { raw_vector(|i| if i == axis { value } else { self[i] }) }

    pub fn splat(value: T) -> Self { raw_vector(|_| value) }
    pub fn map(self, f: impl FnMut(T) -> T) -> Self { self.each(f) }
    pub fn select(mask: Vector<bool, N>, if_true: Self, if_false: Self) -> Self {
        raw_vector(|i| raw_select(mask[i], if_true[i], if_false[i]))
    }
    pub fn from_array(array: [T; N]) -> Self { raw_vector(|i| array[i]) }
    pub fn to_array(self) -> [T; N] { raw_array(|i| self[i]) }
    pub fn from_slice(slice: &[T]) -> Self { raw_vector(|i| slice[i]) }
    pub fn write_to_slice(self, slice: &mut [T]) { raw_unroll(N, |i| slice[i] = self[i]) }
    pub fn with_x(self, value: T) -> Self { self.with(0, value) }
    pub fn with_y(self, value: T) -> Self { self.with(1, value) }
    pub fn with_z(self, value: T) -> Self { self.with(2, value) }
    pub fn with_w(self, value: T) -> Self { self.with(3, value) }

    pub fn dot(self, rhs: Self) -> T { (self * rhs).element_sum() }
    pub fn dot_into_vec(self, rhs: Self) -> Self { Self::splat(self.dot(rhs)) }
    pub fn length_squared(self) -> T { self.dot(self) }
    pub fn distance_squared(self, rhs: Self) -> T { (self - rhs).length_squared() }
    pub fn element_sum(self) -> T { self.combine(|a, b| a + b) }
    pub fn element_product(self) -> T { self.combine(|a, b| a * b) }
    pub fn min(self, rhs: Self) -> Self { self.pairwise(rhs, |a, b| raw_select(a < b, a, b)) }
    pub fn max(self, rhs: Self) -> Self { self.pairwise(rhs, |a, b| raw_select(a > b, a, b)) }
    pub fn clamp(self, min: Self, max: Self) -> Self { self.max(min).min(max) }
    pub fn min_element(self) -> T { self.combine(|a, b| raw_select(a < b, a, b)) }
    pub fn max_element(self) -> T { self.combine(|a, b| raw_select(a > b, a, b)) }
    pub fn min_position(self) -> usize { self.best_position(|a, b| a < b) }
    pub fn max_position(self) -> usize { self.best_position(|a, b| a > b) }
    pub fn cmpeq(self, rhs: Self) -> Vector<bool, N> { self.pairwise(rhs, |a, b| a == b) }
    pub fn cmpne(self, rhs: Self) -> Vector<bool, N> { self.pairwise(rhs, |a, b| a != b) }
    pub fn cmplt(self, rhs: Self) -> Vector<bool, N> { self.pairwise(rhs, |a, b| a < b) }
    pub fn cmple(self, rhs: Self) -> Vector<bool, N> { self.pairwise(rhs, |a, b| a <= b) }
    pub fn cmpgt(self, rhs: Self) -> Vector<bool, N> { self.pairwise(rhs, |a, b| a > b) }
    pub fn cmpge(self, rhs: Self) -> Vector<bool, N> { self.pairwise(rhs, |a, b| a >= b) }
    pub fn abs(self) -> Self { self.each(|x| x.abs()) }
    pub fn signum(self) -> Self { self.each(|x| x.signum()) }
    pub fn div_euclid(self, rhs: Self) -> Self { self.pairwise(rhs, |a, b| a.div_euclid(b)) }
    pub fn rem_euclid(self, rhs: Self) -> Self { self.pairwise(rhs, |a, b| a.rem_euclid(b)) }
    pub fn is_negative_bitmask(self) -> u32 { self.is_negative_mask().bitmask() }
}

impl<T> Vector<T, 2> {
    pub fn new(x: T, y: T) -> Self { vector2(x, y) }
    pub fn extend(self, last: T) -> Vector<T, 3> { vector3(self.x, self.y, last) }
    pub fn as_vec2(self) -> Vector<f32, 2> { self.each(|x| x as f32) }
    pub fn as_dvec2(self) -> Vector<f64, 2> { self.each(|x| x as f64) }
    pub fn as_ivec2(self) -> Vector<i32, 2> { self.each(|x| x as i32) }
    pub fn as_uvec2(self) -> Vector<u32, 2> { self.each(|x| x as u32) }
    pub fn perp(self) -> Self { vector2(-self.y, self.x) }
    pub fn perp_dot(self, rhs: Self) -> T { self.x * rhs.y - self.y * rhs.x }
    pub fn rotate(self, rhs: Self) -> Self { self * rhs.x + self.perp() * rhs.y }
}
impl<T> From<(T, T)> for Vector<T, 2> {
    fn from(parts: (T, T)) -> Self { vector2(parts.0, parts.1) }
}
impl<T> From<Vector<T, 2>> for (T, T) {
    fn from(v: Vector<T, 2>) -> Self { (v.x, v.y) }
}

impl<T, A> Vector<T, 3, A> {
    pub fn new(x: T, y: T, z: T) -> Self { vector3(x, y, z) }
    pub fn extend(self, last: T) -> Vector<T, 4> { vector4(self.x, self.y, self.z, last) }
    pub fn truncate(self) -> Vector<T, 2> { raw_vector(|i| self[i]) }
    pub fn as_vec3(self) -> Vector<f32, 3> { self.each(|x| x as f32) }
    pub fn as_vec3a(self) -> Vec3A { self.each(|x| x as f32) }
    pub fn to_vec3a(self) -> Vector<T, 3, Aligned> { self.relaid() }
    pub fn to_vec3(self) -> Vector<T, 3> { self.relaid() }
    pub fn from_vec4(v: Vector<T, 4>) -> Self { v.truncate().relaid() }
    pub fn as_dvec3(self) -> Vector<f64, 3> { self.each(|x| x as f64) }
    pub fn as_ivec3(self) -> Vector<i32, 3> { self.each(|x| x as i32) }
    pub fn as_uvec3(self) -> Vector<u32, 3> { self.each(|x| x as u32) }
    pub fn cross(self, rhs: Self) -> Self { self.yzx() * rhs.zxy() - self.zxy() * rhs.yzx() }
}
impl<T, A> From<(T, T, T)> for Vector<T, 3, A> {
    fn from(parts: (T, T, T)) -> Self { vector3(parts.0, parts.1, parts.2) }
}
impl<T, A> From<Vector<T, 3, A>> for (T, T, T) {
    fn from(v: Vector<T, 3, A>) -> Self { (v.x, v.y, v.z) }
}

impl<T> Vector<T, 4> {
    pub fn new(x: T, y: T, z: T, w: T) -> Self { vector4(x, y, z, w) }
    pub fn truncate(self) -> Vector<T, 3> { raw_vector(|i| self[i]) }
    pub fn as_vec4(self) -> Vector<f32, 4> { self.each(|x| x as f32) }
    pub fn as_dvec4(self) -> Vector<f64, 4> { self.each(|x| x as f64) }
    pub fn as_ivec4(self) -> Vector<i32, 4> { self.each(|x| x as i32) }
    pub fn as_uvec4(self) -> Vector<u32, 4> { self.each(|x| x as u32) }
}
impl<T> From<(T, T, T, T)> for Vector<T, 4> {
    fn from(parts: (T, T, T, T)) -> Self { vector4(parts.0, parts.1, parts.2, parts.3) }
}
impl<T> From<Vector<T, 4>> for (T, T, T, T) {
    fn from(v: Vector<T, 4>) -> Self { (v.x, v.y, v.z, v.w) }
}

impl<T, A> From<(Vector<T, 2>, T)> for Vector<T, 3, A> {
    fn from(parts: (Vector<T, 2>, T)) -> Self { parts.0.extend(parts.1).relaid() }
}
impl<T, A> From<(Vector<T, 3, A>, T)> for Vector<T, 4> {
    fn from(parts: (Vector<T, 3, A>, T)) -> Self { parts.0.extend(parts.1) }
}
impl<T, A> From<(T, Vector<T, 3, A>)> for Vector<T, 4> {
    fn from(parts: (T, Vector<T, 3, A>)) -> Self { vector4(parts.0, parts.1.x, parts.1.y, parts.1.z) }
}
impl<T> From<(Vector<T, 2>, T, T)> for Vector<T, 4> {
    fn from(parts: (Vector<T, 2>, T, T)) -> Self { parts.0.extend(parts.1).extend(parts.2) }
}
impl<T> From<(Vector<T, 2>, Vector<T, 2>)> for Vector<T, 4> {
    fn from(parts: (Vector<T, 2>, Vector<T, 2>)) -> Self { parts.0.extend(parts.1.x).extend(parts.1.y) }
}
impl<T, const N: usize, A> From<[T; N]> for Vector<T, N, A> {
    fn from(array: [T; N]) -> Self { Self::from_array(array) }
}
impl<T, const N: usize, A> From<Vector<T, N, A>> for [T; N] {
    fn from(v: Vector<T, N, A>) -> Self { v.to_array() }
}
impl<S, T, const N: usize, A, B> From<Vector<S, N, B>> for Vector<T, N, A> {
    fn from(v: Vector<S, N, B>) -> Self { v.each(|x| x as T) }
}

impl<const N: usize> Vector<bool, N> {
    pub const FALSE: Self = Self::splat(false);
    pub const TRUE: Self = Self::splat(true);

    pub fn any(self) -> bool { self.combine(|a, b| a | b) }
    pub fn all(self) -> bool { self.combine(|a, b| a & b) }
    pub fn bitmask(self) -> u32 { raw_vector::<u32, N>(|i| (self[i] as u32) << i).combine(|a, b| a | b) }
    pub fn test(&self, index: usize) -> bool { self[index] }
    pub fn set(&mut self, index: usize, value: bool) { self[index] = value; }
}

impl<T: Int, const N: usize, A> Vector<T, N, A> {
    fn checked(self, rhs: Self, f: impl Fn(T, T) -> Option<T>) -> Option<Self> {
        self.pairwise(rhs, |a, b| f(a, b).is_some()).all().then_some(self.pairwise(rhs, |a, b| f(a, b).unwrap_or(0)))
    }

    pub fn is_negative_mask(self) -> Vector<bool, N> { self.each(|x| x < 0) }
    pub fn manhattan_distance(self, rhs: Self) -> u32 { self.pairwise(rhs, |a, b| a.abs_diff(b)).element_sum() }
    pub fn chebyshev_distance(self, rhs: Self) -> u32 { self.pairwise(rhs, |a, b| a.abs_diff(b)).max_element() }
    pub fn checked_add(self, rhs: Self) -> Option<Self> { self.checked(rhs, |a, b| a.checked_add(b)) }
    pub fn checked_sub(self, rhs: Self) -> Option<Self> { self.checked(rhs, |a, b| a.checked_sub(b)) }
    pub fn checked_mul(self, rhs: Self) -> Option<Self> { self.checked(rhs, |a, b| a.checked_mul(b)) }
    pub fn checked_div(self, rhs: Self) -> Option<Self> { self.checked(rhs, |a, b| a.checked_div(b)) }
    pub fn wrapping_add(self, rhs: Self) -> Self { self.pairwise(rhs, |a, b| a.wrapping_add(b)) }
    pub fn wrapping_sub(self, rhs: Self) -> Self { self.pairwise(rhs, |a, b| a.wrapping_sub(b)) }
    pub fn wrapping_mul(self, rhs: Self) -> Self { self.pairwise(rhs, |a, b| a.wrapping_mul(b)) }
    pub fn wrapping_div(self, rhs: Self) -> Self { self.pairwise(rhs, |a, b| a.wrapping_div(b)) }
    pub fn saturating_add(self, rhs: Self) -> Self { self.pairwise(rhs, |a, b| a.saturating_add(b)) }
    pub fn saturating_sub(self, rhs: Self) -> Self { self.pairwise(rhs, |a, b| a.saturating_sub(b)) }
    pub fn saturating_mul(self, rhs: Self) -> Self { self.pairwise(rhs, |a, b| a.saturating_mul(b)) }
    pub fn saturating_div(self, rhs: Self) -> Self { self.pairwise(rhs, |a, b| a.saturating_div(b)) }
    pub fn wrapping_add_signed(self, rhs: Vector<i32, N>) -> Self { self.pairwise(rhs, |a, b| a.wrapping_add_signed(b)) }
    pub fn saturating_add_signed(self, rhs: Vector<i32, N>) -> Self { self.pairwise(rhs, |a, b| a.saturating_add_signed(b)) }
    pub fn wrapping_add_unsigned(self, rhs: Vector<u32, N>) -> Self { self.pairwise(rhs, |a, b| a.wrapping_add_unsigned(b)) }
    pub fn wrapping_sub_unsigned(self, rhs: Vector<u32, N>) -> Self { self.pairwise(rhs, |a, b| a.wrapping_sub_unsigned(b)) }
    pub fn saturating_add_unsigned(self, rhs: Vector<u32, N>) -> Self { self.pairwise(rhs, |a, b| a.saturating_add_unsigned(b)) }
    pub fn saturating_sub_unsigned(self, rhs: Vector<u32, N>) -> Self { self.pairwise(rhs, |a, b| a.saturating_sub_unsigned(b)) }
}

// `source/library_files.rs` writes the swizzles themselves.
pub trait Vec2Swizzles {}
pub trait Vec3Swizzles {}
pub trait Vec4Swizzles {}

impl<T> From<Dim3> for Vector<T, 3> {
    fn from(id: Dim3) -> Self { vector3(id.x as T, id.y as T, id.z as T) }
}
impl<T> From<Dim3> for Vector<T, 2> {
    fn from(id: Dim3) -> Self { vector2(id.x as T, id.y as T) }
}
impl<const N: usize> From<Vector<u32, N>> for Dim3 {
    fn from(v: Vector<u32, N>) -> Dim3 { Dim3 { x: v.x as usize, y: v.y as usize, z: if N > 2 { v[N - 1] as usize } else { 0 } } }
}
