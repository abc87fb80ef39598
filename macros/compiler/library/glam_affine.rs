// glam's affine transforms.

#[repr(C)]
#[derive(Copy, Debug, PartialEq, Zeroable)]
struct PlaneAffine<T> {
    pub matrix2: Matrix<T, 2>,
    pub translation: Vector<T, 2>,
}
pub type Affine2 = PlaneAffine<f32>;
pub type DAffine2 = PlaneAffine<f64>;

impl<T> PlaneAffine<T> {
    pub const ZERO: Self = raw_zeroed();
    pub const IDENTITY: Self = Self::from_mat2(Matrix::<T, 2>::IDENTITY);
    pub const NAN: Self = Self::from_mat2_translation(Matrix::<T, 2>::NAN, Vector::<T, 2>::NAN);

    fn column(self, index: usize) -> Vector<T, 2> { if index < 2 { self.matrix2[index] } else { self.translation } }

    pub fn from_mat2_translation(matrix2: Matrix<T, 2>, translation: Vector<T, 2>) -> Self { PlaneAffine { matrix2, translation } }
    pub fn from_cols(x: Vector<T, 2>, y: Vector<T, 2>, z: Vector<T, 2>) -> Self { Self::from_mat2_translation(Matrix::<T, 2>::from_cols(x, y), z) }
    pub fn from_cols_slice(m: &[T]) -> Self { Self::from_cols(vector2(m[0], m[1]), vector2(m[2], m[3]), vector2(m[4], m[5])) }
    pub fn from_cols_array(m: &[T; 6]) -> Self { Self::from_cols_slice(m) }
    pub fn from_cols_array_2d(m: &[[T; 2]; 3]) -> Self { Self::from_cols_array(&raw_array(|i| m[i / 2][i % 2])) }
    pub fn to_cols_array(&self) -> [T; 6] { raw_array(|i| self.column(i / 2)[i % 2]) }
    pub fn to_cols_array_2d(&self) -> [[T; 2]; 3] { raw_array(|c| self.column(c).to_array()) }
    pub fn write_cols_to_slice(&self, slice: &mut [T]) { raw_unroll(6, |i| slice[i] = self.column(i / 2)[i % 2]) }
    pub fn from_mat2(matrix2: Matrix<T, 2>) -> Self { Self::from_mat2_translation(matrix2, raw_zeroed()) }
    pub fn from_scale(scale: Vector<T, 2>) -> Self { Self::from_mat2(Matrix::<T, 2>::from_diagonal(scale)) }
    pub fn from_angle(angle: T) -> Self { Self::from_mat2(Matrix::<T, 2>::from_angle(angle)) }
    pub fn from_translation(translation: Vector<T, 2>) -> Self { Self::from_mat2_translation(Matrix::<T, 2>::IDENTITY, translation) }
    pub fn from_angle_translation(angle: T, translation: Vector<T, 2>) -> Self { Self::from_mat2_translation(Matrix::<T, 2>::from_angle(angle), translation) }
    pub fn from_scale_angle_translation(scale: Vector<T, 2>, angle: T, translation: Vector<T, 2>) -> Self {
        Self::from_mat2_translation(Matrix::<T, 2>::from_scale_angle(scale, angle), translation)
    }
    pub fn from_mat3(m: Matrix<T, 3>) -> Self { Self::from_mat2_translation(Matrix::<T, 2>::resized(m), m.z_axis.truncate()) }
    pub fn from_mat3a(m: Matrix<T, 3, Aligned>) -> Self { Self::from_mat3(Matrix::<T, 3, ()>::resized(m)) }
    pub fn to_scale_angle_translation(&self) -> (Vector<T, 2>, T, Vector<T, 2>) {
        let m = self.matrix2;
        (vector2(m.x_axis.length() * m.determinant().signum(), m.y_axis.length()), (-m.y_axis.x).atan2(m.y_axis.y), self.translation)
    }
    pub fn transform_vector2(&self, vector: Vector<T, 2>) -> Vector<T, 2> { self.matrix2.mix(vector) }
    pub fn transform_point2(&self, point: Vector<T, 2>) -> Vector<T, 2> { self.matrix2.mix(point) + self.translation }
    pub fn is_finite(&self) -> bool { self.matrix2.is_finite() & self.translation.is_finite() }
    pub fn is_nan(&self) -> bool { self.matrix2.is_nan() | self.translation.is_nan() }
    pub fn abs_diff_eq(&self, rhs: Self, tolerance: T) -> bool {
        self.matrix2.abs_diff_eq(rhs.matrix2, tolerance) & self.translation.abs_diff_eq(rhs.translation, tolerance)
    }
    pub fn inverse(&self) -> Self {
        let inverse = self.matrix2.inverse();
        Self::from_mat2_translation(inverse, -inverse.mix(self.translation))
    }
    pub fn as_affine2(&self) -> Affine2 { PlaneAffine { matrix2: self.matrix2.as_mat2(), translation: self.translation.as_vec2() } }
    pub fn as_daffine2(&self) -> DAffine2 { PlaneAffine { matrix2: self.matrix2.as_dmat2(), translation: self.translation.as_dvec2() } }
}
impl<T> Default for PlaneAffine<T> {
    fn default() -> Self { Self::IDENTITY }
}
impl<T, A> From<PlaneAffine<T>> for Matrix<T, 3, A> {
    fn from(a: PlaneAffine<T>) -> Self { Self::resized(a.matrix2).with_column(2, a.translation.extend(1.0)) }
}
impl<T> Mul<PlaneAffine<T>> for PlaneAffine<T> {
    type Output = PlaneAffine<T>;
    fn mul(self, rhs: Self) -> Self { Self::from_mat2_translation(self.matrix2.times(rhs.matrix2), self.transform_point2(rhs.translation)) }
}
impl<T> MulAssign<PlaneAffine<T>> for PlaneAffine<T> {
    fn mul_assign(&mut self, rhs: Self) { *self = *self * rhs; }
}
impl<T, A> Mul<Matrix<T, 3, A>> for PlaneAffine<T> {
    type Output = Matrix<T, 3, A>;
    fn mul(self, rhs: Matrix<T, 3, A>) -> Matrix<T, 3, A> { Matrix::<T, 3, A>::from(self).times(rhs) }
}
impl<T, A> Mul<PlaneAffine<T>> for Matrix<T, 3, A> {
    type Output = Matrix<T, 3, A>;
    fn mul(self, rhs: PlaneAffine<T>) -> Self { self.times(Self::from(rhs)) }
}
impl<T, A> MulAssign<PlaneAffine<T>> for Matrix<T, 3, A> {
    fn mul_assign(&mut self, rhs: PlaneAffine<T>) { *self = *self * rhs; }
}

#[repr(C)]
#[derive(Copy, Debug, PartialEq, Pod, Zeroable)]
struct SpaceAffine<T, A> {
    pub matrix3: Matrix<T, 3, A>,
    pub translation: Vector<T, 3, A>,
}
pub type Affine3 = SpaceAffine<f32, ()>;
pub type Affine3A = SpaceAffine<f32, Aligned>;
pub type DAffine3 = SpaceAffine<f64, ()>;

impl<T, A> SpaceAffine<T, A> {
    pub const ZERO: Self = raw_zeroed();
    pub const IDENTITY: Self = Self::from_mat3(Matrix::<T, 3>::IDENTITY);
    pub const NAN: Self = Self::from_mat3_translation(Matrix::<T, 3>::NAN, Vector::<T, 3>::NAN);

    fn column(self, index: usize) -> Vector<T, 3, A> { if index < 3 { self.matrix3[index] } else { self.translation } }
    fn to_mat4(self) -> Matrix<T, 4> { Matrix::<T, 4, ()>::resized(self.matrix3).with_column(3, self.translation.extend(1.0)) }

    pub fn from_cols(x: Vector<T, 3, A>, y: Vector<T, 3, A>, z: Vector<T, 3, A>, translation: Vector<T, 3, A>) -> Self {
        SpaceAffine { matrix3: Matrix::<T, 3, A>::from_cols(x, y, z), translation }
    }
    pub fn from_cols_slice(m: &[T]) -> Self { Self::from_mat3_translation(Matrix::<T, 3>::from_cols_slice(m), vector3(m[9], m[10], m[11])) }
    pub fn from_cols_array(m: &[T; 12]) -> Self { Self::from_cols_slice(m) }
    pub fn from_cols_array_2d(m: &[[T; 3]; 4]) -> Self { Self::from_cols_array(&raw_array(|i| m[i / 3][i % 3])) }
    pub fn to_cols_array(&self) -> [T; 12] { raw_array(|i| self.column(i / 3)[i % 3]) }
    pub fn to_cols_array_2d(&self) -> [[T; 3]; 4] { raw_array(|c| self.column(c).to_array()) }
    pub fn write_cols_to_slice(&self, slice: &mut [T]) { raw_unroll(12, |i| slice[i] = self.column(i / 3)[i % 3]) }
    pub fn from_mat3_translation(m: Matrix<T, 3>, translation: Vector<T, 3>) -> Self {
        SpaceAffine { matrix3: Matrix::<T, 3, A>::resized(m), translation: translation.relaid() }
    }
    pub fn from_mat3(m: Matrix<T, 3>) -> Self { Self::from_mat3_translation(m, raw_zeroed()) }
    pub fn from_mat4(m: Matrix<T, 4>) -> Self { Self::from_mat3_translation(Matrix::<T, 3>::resized(m), m.w_axis.truncate()) }
    pub fn from_scale(scale: Vector<T, 3>) -> Self { Self::from_mat3(Matrix::<T, 3>::from_diagonal(scale)) }
    pub fn from_quat(rotation: Quaternion<T>) -> Self { Self::from_mat3(Matrix::<T, 3>::from_quat(rotation)) }
    pub fn from_axis_angle(axis: Vector<T, 3>, angle: T) -> Self { Self::from_mat3(Matrix::<T, 3>::from_axis_angle(axis, angle)) }
    pub fn from_rotation_x(angle: T) -> Self { Self::from_mat3(Matrix::<T, 3>::about(0, angle)) }
    pub fn from_rotation_y(angle: T) -> Self { Self::from_mat3(Matrix::<T, 3>::about(1, angle)) }
    pub fn from_rotation_z(angle: T) -> Self { Self::from_mat3(Matrix::<T, 3>::about(2, angle)) }
    pub fn from_translation(translation: Vector<T, 3>) -> Self { Self::from_mat3_translation(Matrix::<T, 3>::IDENTITY, translation) }
    pub fn from_rotation_translation(rotation: Quaternion<T>, translation: Vector<T, 3>) -> Self {
        Self::from_mat3_translation(Matrix::<T, 3>::from_quat(rotation), translation)
    }
    pub fn from_scale_rotation_translation(scale: Vector<T, 3>, rotation: Quaternion<T>, translation: Vector<T, 3>) -> Self {
        Self::from_mat4(Matrix::<T, 4>::from_scale_rotation_translation(scale, rotation, translation))
    }
    pub fn to_scale_rotation_translation(&self) -> (Vector<T, 3>, Quaternion<T>, Vector<T, 3>) { self.to_mat4().to_scale_rotation_translation() }
    pub fn transform_vector3(&self, vector: Vector<T, 3>) -> Vector<T, 3> { self.matrix3.mix(vector).relaid() }
    pub fn transform_point3(&self, point: Vector<T, 3>) -> Vector<T, 3> { (self.matrix3.mix(point) + self.translation).relaid() }
    pub fn transform_vector3a(&self, vector: Vector<T, 3, A>) -> Vector<T, 3, A> { self.matrix3.mix(vector) }
    pub fn transform_point3a(&self, point: Vector<T, 3, A>) -> Vector<T, 3, A> { self.matrix3.mix(point) + self.translation }
    pub fn is_finite(&self) -> bool { self.matrix3.is_finite() & self.translation.is_finite() }
    pub fn is_nan(&self) -> bool { self.matrix3.is_nan() | self.translation.is_nan() }
    pub fn abs_diff_eq(&self, rhs: Self, tolerance: T) -> bool {
        self.matrix3.abs_diff_eq(rhs.matrix3, tolerance) & self.translation.abs_diff_eq(rhs.translation, tolerance)
    }
    pub fn inverse(&self) -> Self {
        let matrix3 = self.matrix3.inverse();
        SpaceAffine { matrix3, translation: -matrix3.mix(self.translation) }
    }
    pub fn as_affine3(&self) -> Affine3 { Affine3::from_mat3_translation(self.matrix3.as_mat3(), self.translation.as_vec3()) }
    pub fn as_affine3a(&self) -> Affine3A { Affine3A::from(self.as_affine3()) }
    pub fn as_daffine3(&self) -> DAffine3 { DAffine3::from_mat3_translation(self.matrix3.as_dmat3(), self.translation.as_dvec3()) }
}
impl<T, A> Default for SpaceAffine<T, A> {
    fn default() -> Self { Self::IDENTITY }
}
impl<T, A, B> From<SpaceAffine<T, B>> for SpaceAffine<T, A> {
    fn from(a: SpaceAffine<T, B>) -> Self { Self::from_mat4(a.to_mat4()) }
}
impl<T, A> From<SpaceAffine<T, A>> for Matrix<T, 4> {
    fn from(a: SpaceAffine<T, A>) -> Self { a.to_mat4() }
}
impl<T, A> Mul<SpaceAffine<T, A>> for SpaceAffine<T, A> {
    type Output = SpaceAffine<T, A>;
    fn mul(self, rhs: Self) -> Self { SpaceAffine { matrix3: self.matrix3.times(rhs.matrix3), translation: self.transform_point3a(rhs.translation) } }
}
impl<T, A> MulAssign<SpaceAffine<T, A>> for SpaceAffine<T, A> {
    fn mul_assign(&mut self, rhs: Self) { *self = *self * rhs; }
}
impl<T, A> Mul<Matrix<T, 4>> for SpaceAffine<T, A> {
    type Output = Matrix<T, 4>;
    fn mul(self, rhs: Matrix<T, 4>) -> Matrix<T, 4> { self.to_mat4().times(rhs) }
}
impl<T, A> Mul<SpaceAffine<T, A>> for Matrix<T, 4> {
    type Output = Matrix<T, 4>;
    fn mul(self, rhs: SpaceAffine<T, A>) -> Self { self.times(rhs.to_mat4()) }
}
impl<T, A> MulAssign<SpaceAffine<T, A>> for Matrix<T, 4> {
    fn mul_assign(&mut self, rhs: SpaceAffine<T, A>) { *self = *self * rhs; }
}
