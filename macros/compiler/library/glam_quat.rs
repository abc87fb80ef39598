// glam's quaternions.

#[repr(C)]
#[derive(Copy, Debug, Default, PartialEq, Pod, Zeroable)]
struct Quaternion<T> {
    pub x: T,
    pub y: T,
    pub z: T,
    pub w: T,
}
pub type Quat = Quaternion<f32>;
pub type DQuat = Quaternion<f64>;
pub fn quat(x: f32, y: f32, z: f32, w: f32) -> Quat { Quaternion { x, y, z, w } }
pub fn dquat(x: f64, y: f64, z: f64, w: f64) -> DQuat { Quaternion { x, y, z, w } }

// A hex digit for each axis, and above them a bit for turning about the fixed axes.
pub enum EulerRot {
    ZYX = 0x0210,
    ZXY = 0x0201,
    YXZ = 0x0102,
    YZX = 0x0120,
    XYZ = 0x0012,
    XZY = 0x0021,
    ZYZ = 0x0212,
    ZXZ = 0x0202,
    YXY = 0x0101,
    YZY = 0x0121,
    XYX = 0x0010,
    XZX = 0x0020,
    ZYXEx = 0x1210,
    ZXYEx = 0x1201,
    YXZEx = 0x1102,
    YZXEx = 0x1120,
    XYZEx = 0x1012,
    XZYEx = 0x1021,
    ZYZEx = 0x1212,
    ZXZEx = 0x1202,
    YXYEx = 0x1101,
    YZYEx = 0x1121,
    XYXEx = 0x1010,
    XZXEx = 0x1020,
}

impl<T> Quaternion<T> {
    pub const IDENTITY: Self = Self::from_xyzw(0.0, 0.0, 0.0, 1.0);
    pub const NAN: Self = Self::from_vec4(Vector::<T, 4>::NAN);

    fn parts(self) -> Vector<T, 4> { vector4(self.x, self.y, self.z, self.w) }
    fn about(axis: usize, angle: T) -> Self { Self::from_axis_angle(Vector::<T, 3>::along(axis, 1), angle) }

    pub fn from_xyzw(x: T, y: T, z: T, w: T) -> Self { Quaternion { x, y, z, w } }
    pub fn from_vec4(v: Vector<T, 4>) -> Self { Self::from_xyzw(v.x, v.y, v.z, v.w) }
    pub fn from_array(a: [T; 4]) -> Self { Self::from_xyzw(a[0], a[1], a[2], a[3]) }
    pub fn from_slice(slice: &[T]) -> Self { Self::from_vec4(Vector::<T, 4>::from_slice(slice)) }
    pub fn write_to_slice(self, slice: &mut [T]) { self.parts().write_to_slice(slice) }
    pub fn to_array(self) -> [T; 4] { self.parts().to_array() }
    pub fn xyz(self) -> Vector<T, 3> { vector3(self.x, self.y, self.z) }
    pub fn as_quat(self) -> Quat { Quaternion::<f32>::from_vec4(self.parts().as_vec4()) }
    pub fn as_dquat(self) -> DQuat { Quaternion::<f64>::from_vec4(self.parts().as_dvec4()) }

    pub fn from_axis_angle(axis: Vector<T, 3>, angle: T) -> Self {
        let (sin, cos) = (angle * 0.5).sin_cos();
        Self::from_vec4((axis * sin).extend(cos))
    }
    pub fn from_scaled_axis(v: Vector<T, 3>) -> Self {
        let angle = v.length();
        if angle == 0.0 { Self::IDENTITY } else { Self::from_axis_angle(v / angle, angle) }
    }
    pub fn from_rotation_x(angle: T) -> Self { Self::about(0, angle) }
    pub fn from_rotation_y(angle: T) -> Self { Self::about(1, angle) }
    pub fn from_rotation_z(angle: T) -> Self { Self::about(2, angle) }
    pub fn from_euler(order: EulerRot, a: T, b: T, c: T) -> Self {
        let code = order as usize;
        let (first, second, third) = (Self::about((code >> 8) & 3, a), Self::about((code >> 4) & 3, b), Self::about(code & 3, c));
        if code >> 12 == 0 { first * second * third } else { third * second * first }
    }
    // Each row of the matrix `4 q qᵀ` is a multiple of `q`: this takes one that is far from zero.
    pub fn from_rotation_axes(x: Vector<T, 3>, y: Vector<T, 3>, z: Vector<T, 3>) -> Self {
        let (xy, xz, yz) = (x.y + y.x, x.z + z.x, y.z + z.y);
        let (xw, yw, zw) = (y.z - z.y, z.x - x.z, x.y - y.x);
        let row = match (z.z <= 0.0, y.y - x.x <= 0.0, y.y + x.x <= 0.0) {
            (true, true, _) => vector4(x.x - y.y - z.z + 1.0, xy, xz, xw),
            (true, false, _) => vector4(xy, y.y - x.x - z.z + 1.0, yz, yw),
            (false, _, true) => vector4(xz, yz, z.z - x.x - y.y + 1.0, zw),
            (false, _, false) => vector4(xw, yw, zw, x.x + y.y + z.z + 1.0),
        };
        Self::from_vec4(row.normalize())
    }
    pub fn from_mat3(m: &Matrix<T, 3>) -> Self { Self::from_rotation_axes(m.x_axis, m.y_axis, m.z_axis) }
    pub fn from_mat3a(m: &Matrix<T, 3, Aligned>) -> Self { Self::from_mat3(&Matrix::<T, 3>::resized(*m)) }
    pub fn from_affine3(a: &SpaceAffine<T, ()>) -> Self { Self::from_mat3(&a.matrix3) }
    pub fn from_affine3a(a: &SpaceAffine<T, Aligned>) -> Self { Self::from_mat3a(&a.matrix3) }
    pub fn from_mat4(m: &Matrix<T, 4>) -> Self { Self::from_mat3(&Matrix::<T, 3>::from_mat4(*m)) }
    pub fn from_rotation_arc(from: Vector<T, 3>, to: Vector<T, 3>) -> Self {
        let cosine = from.dot(to);
        if cosine.abs() <= 1.0 - T::EPSILON * 2.0 {
            Self::from_vec4(from.cross(to).extend(cosine + 1.0).normalize())
        } else if cosine > 0.0 {
            Self::IDENTITY
        } else {
            // The cosine of a rounded right angle is not zero, and its sign says which way `slerp` turns.
            let tiny: T = if raw_bits::<T>() == 32 { -4.371139e-8 } else { 6.123233995736766e-17 };
            Self::from_vec4(from.any_orthonormal_vector().extend(tiny))
        }
    }
    pub fn from_rotation_arc_colinear(from: Vector<T, 3>, to: Vector<T, 3>) -> Self {
        Self::from_rotation_arc(from, if from.dot(to) < 0.0 { -to } else { to })
    }
    pub fn to_axis_angle(self) -> (Vector<T, 3>, T) {
        let sine = self.xyz().length();
        if sine >= 1e-8 { (self.xyz() / sine, sine.atan2(self.w) * 2.0) } else { (Vector::<T, 3>::X, 0.0) }
    }
    pub fn to_euler(self, order: EulerRot) -> (T, T, T) { Matrix::<T, 3>::from_quat(self).to_euler(order) }
    pub fn to_scaled_axis(self) -> Vector<T, 3> {
        let (axis, angle) = self.to_axis_angle();
        axis * angle
    }

    pub fn conjugate(self) -> Self { Self::from_vec4((-self.xyz()).extend(self.w)) }
    pub fn inverse(self) -> Self { self.conjugate() }
    pub fn dot(self, rhs: Self) -> T { self.parts().dot(rhs.parts()) }
    pub fn length(self) -> T { self.parts().length() }
    pub fn length_squared(self) -> T { self.dot(self) }
    pub fn length_recip(self) -> T { self.parts().length_recip() }
    pub fn normalize(self) -> Self { Self::from_vec4(self.parts().normalize()) }
    pub fn is_finite(self) -> bool { self.parts().is_finite() }
    pub fn is_nan(self) -> bool { self.parts().is_nan() }
    pub fn is_normalized(self) -> bool { self.parts().is_normalized() }
    pub fn is_near_identity(self) -> bool { self.w.abs() > 1.0 - 1e-6 }
    pub fn abs_diff_eq(self, rhs: Self, tolerance: T) -> bool { self.parts().abs_diff_eq(rhs.parts(), tolerance) }
    pub fn angle_between(self, rhs: Self) -> T { angle_of_cosine(self.dot(rhs).abs()) * 2.0 }

    // `end` or its negative, which is the same rotation: whichever is nearer.
    fn nearer(self, end: Self) -> Self { if self.dot(end) < 0.0 { -end } else { end } }
    pub fn lerp(self, end: Self, s: T) -> Self { Self::from_vec4(self.parts().lerp(self.nearer(end).parts(), s).normalize()) }
    pub fn slerp(self, end: Self, s: T) -> Self { self.slerp_long(self.nearer(end), s) }
    pub fn slerp_long(self, end: Self, s: T) -> Self {
        let (from, to, cosine) = (self.parts(), end.parts(), self.dot(end));
        Self::from_vec4(if cosine.abs() > 1.0 - T::EPSILON { from.lerp(to, s).normalize() } else { along_arc(from, to, cosine, s) })
    }
    pub fn mul_vec3(self, v: Vector<T, 3>) -> Vector<T, 3> {
        let axis = self.xyz();
        v * (self.w * self.w - axis.dot(axis)) + axis * (v.dot(axis) * 2.0) + axis.cross(v) * (self.w * 2.0)
    }
    pub fn mul_vec3a(self, v: Vector<T, 3, Aligned>) -> Vector<T, 3, Aligned> { self * v }
    pub fn mul_quat(self, rhs: Self) -> Self {
        let (a, b) = (self.xyz(), rhs.xyz());
        Self::from_vec4((b * self.w + a * rhs.w + a.cross(b)).extend(self.w * rhs.w - a.dot(b)))
    }
}

impl<T> From<Quaternion<T>> for Vector<T, 4> {
    fn from(q: Quaternion<T>) -> Self { q.parts() }
}
impl<T> From<Quaternion<T>> for [T; 4] {
    fn from(q: Quaternion<T>) -> Self { q.to_array() }
}
impl<T: Float> Add<Quaternion<T>> for Quaternion<T> {
    type Output = Quaternion<T>;
    fn add(self, rhs: Quaternion<T>) -> Quaternion<T> { Self::from_vec4(self.parts() + rhs.parts()) }
}
impl<T: Float> AddAssign<Quaternion<T>> for Quaternion<T> {
    fn add_assign(&mut self, rhs: Quaternion<T>) { *self = *self + rhs; }
}
impl<T: Float> Sub<Quaternion<T>> for Quaternion<T> {
    type Output = Quaternion<T>;
    fn sub(self, rhs: Quaternion<T>) -> Quaternion<T> { Self::from_vec4(self.parts() - rhs.parts()) }
}
impl<T: Float> SubAssign<Quaternion<T>> for Quaternion<T> {
    fn sub_assign(&mut self, rhs: Quaternion<T>) { *self = *self - rhs; }
}
impl<T: Float> Mul<Quaternion<T>> for Quaternion<T> {
    type Output = Quaternion<T>;
    fn mul(self, rhs: Quaternion<T>) -> Quaternion<T> { self.mul_quat(rhs) }
}
impl<T: Float> MulAssign<Quaternion<T>> for Quaternion<T> {
    fn mul_assign(&mut self, rhs: Quaternion<T>) { *self = *self * rhs; }
}
impl<T: Float, A> Mul<Vector<T, 3, A>> for Quaternion<T> {
    type Output = Vector<T, 3, A>;
    fn mul(self, rhs: Vector<T, 3, A>) -> Vector<T, 3, A> { self.mul_vec3(rhs.relaid()).relaid() }
}
impl<T: Float> Mul<T> for Quaternion<T> {
    type Output = Quaternion<T>;
    fn mul(self, rhs: T) -> Quaternion<T> { Self::from_vec4(self.parts() * rhs) }
}
impl<T: Float> MulAssign<T> for Quaternion<T> {
    fn mul_assign(&mut self, rhs: T) { *self = *self * rhs; }
}
impl<T: Float> Div<T> for Quaternion<T> {
    type Output = Quaternion<T>;
    fn div(self, rhs: T) -> Quaternion<T> { Self::from_vec4(self.parts() / rhs) }
}
impl<T: Float> DivAssign<T> for Quaternion<T> {
    fn div_assign(&mut self, rhs: T) { *self = *self / rhs; }
}
impl<T: Float> Neg for Quaternion<T> {
    type Output = Quaternion<T>;
    fn neg(self) -> Self { self * (-1.0 as T) }
}
impl<T: Float> Default for Quaternion<T> {
    fn default() -> Self { Self::IDENTITY }
}
impl<T: Float> Sum<Quaternion<T>> for Quaternion<T> {
    fn sum<I: Iterator<Item = Quaternion<T>>>(iter: I) -> Self { iter.fold(raw_zeroed::<Self>(), |total, item| total + item) }
}
impl<T: Float> Sum<&Quaternion<T>> for Quaternion<T> {
    fn sum<I: Iterator<Item = &Quaternion<T>>>(iter: I) -> Self { iter.fold(raw_zeroed::<Self>(), |total, item| total + item) }
}
impl<T: Float> Product<Quaternion<T>> for Quaternion<T> {
    fn product<I: Iterator<Item = Quaternion<T>>>(iter: I) -> Self { iter.fold(Self::IDENTITY, |total, item| total * item) }
}
impl<T: Float> Product<&Quaternion<T>> for Quaternion<T> {
    fn product<I: Iterator<Item = &Quaternion<T>>>(iter: I) -> Self { iter.fold(Self::IDENTITY, |total, item| total * item) }
}
