// glam's matrices, which are columns.

#[derive(Copy, Debug, Default, PartialEq, Pod, Zeroable)]
struct Matrix<T, const N: usize, A = ()>;

pub type Mat2 = Matrix<f32, 2>;
pub type Mat3 = Matrix<f32, 3>;
pub type Mat3A = Matrix<f32, 3, Aligned>;
pub fn mat3a(x: Vec3A, y: Vec3A, z: Vec3A) -> Mat3A { Mat3A::from_cols(x, y, z) }
pub type Mat4 = Matrix<f32, 4>;
pub fn mat2(x: Vec2, y: Vec2) -> Mat2 { Matrix::<f32, 2>::from_cols(x, y) }
pub fn mat3(x: Vec3, y: Vec3, z: Vec3) -> Mat3 { Matrix::<f32, 3>::from_cols(x, y, z) }
pub fn mat4(x: Vec4, y: Vec4, z: Vec4, w: Vec4) -> Mat4 { Matrix::<f32, 4>::from_cols(x, y, z, w) }
pub type DMat2 = Matrix<f64, 2>;
pub type DMat3 = Matrix<f64, 3>;
pub type DMat4 = Matrix<f64, 4>;
pub fn dmat2(x: DVec2, y: DVec2) -> DMat2 { Matrix::<f64, 2>::from_cols(x, y) }
pub fn dmat3(x: DVec3, y: DVec3, z: DVec3) -> DMat3 { Matrix::<f64, 3>::from_cols(x, y, z) }
pub fn dmat4(x: DVec4, y: DVec4, z: DVec4, w: DVec4) -> DMat4 { Matrix::<f64, 4>::from_cols(x, y, z, w) }

impl<T, const N: usize, A> Matrix<T, N, A> {
    pub const ZERO: Self = raw_zeroed();
    pub const IDENTITY: Self = Self::from_diagonal(Vector::<T, N>::ONE);
    pub const NAN: Self = Self::from_elements(|_, _| T::NAN);

    // `element` takes a column and a row.
    fn from_elements(element: impl Fn(usize, usize) -> T) -> Self { raw_matrix(|column| raw_vector(|row| element(column, row))) }
    // The top left of `m`, filled out with the identity.
    fn resized<const M: usize, B>(m: Matrix<T, M, B>) -> Self {
        Self::from_elements(|c, r| if c < M && r < M { m[c][r] } else { (c == r) as u32 as T })
    }
    fn minor_of<const M: usize, B>(m: Matrix<T, M, B>, column: usize, row: usize) -> Self {
        assert!((column < M) & (row < M), "index out of bounds");
        Self::from_elements(|c, r| m[c + (c >= column) as usize][r + (r >= row) as usize])
    }
    fn each_column(self, f: impl Fn(Vector<T, N, A>) -> Vector<T, N, A>) -> Self { raw_matrix(|c| f(self[c])) }
    fn per_column<U, B>(self, f: impl Fn(Vector<T, N, A>) -> U) -> Vector<U, N, B> { raw_vector(|c| f(self[c])) }
    fn with_column(self, index: usize, column: Vector<T, N>) -> Self { raw_matrix(|c| if c == index { column.relaid() } else { self[c] }) }
    // The sum of the first `M` columns, weighted.
    fn mix<const M: usize, B>(self, weights: Vector<T, M, B>) -> Vector<T, N, A> {
        let mut total = self.x_axis * weights.x;
        raw_unroll(M - 1, |c| total += self[c + 1] * weights[c + 1]);
        total
    }
    fn times(self, rhs: Self) -> Self { rhs.each_column(|column| self.mix(column)) }
    fn plus(self, rhs: Self) -> Self { raw_matrix(|c| self[c] + rhs[c]) }
    fn minus(self, rhs: Self) -> Self { raw_matrix(|c| self[c] - rhs[c]) }

    pub fn from_diagonal(diagonal: Vector<T, N>) -> Self { Self::from_elements(|c, r| if c == r { diagonal[c] } else { 0.0 }) }
    pub fn from_cols_array_2d(m: &[[T; N]; N]) -> Self { Self::from_elements(|c, r| m[c][r]) }
    pub fn to_cols_array_2d(self) -> [[T; N]; N] { raw_array(|c| self[c].to_array()) }
    pub fn from_cols_slice(slice: &[T]) -> Self { Self::from_elements(|c, r| slice[c * N + r]) }
    pub fn from_rows_slice(slice: &[T]) -> Self { Self::from_cols_slice(slice).transpose() }
    pub fn write_cols_to_slice(self, slice: &mut [T]) { raw_unroll(N * N, |i| slice[i] = self[i / N][i % N]) }
    pub fn col(self, index: usize) -> Vector<T, N, A> { self[index] }
    pub fn col_mut(&mut self, index: usize) -> &mut Vector<T, N, A> { &mut self[index] }
    pub fn row(self, index: usize) -> Vector<T, N, A> { self.per_column(|column| column[index]) }
    pub fn set_row(&mut self, index: usize, row: Vector<T, N, A>) { raw_unroll(N, |c| self[c][index] = row[c]) }
    pub fn diagonal(self) -> Vector<T, N, A> { raw_vector(|i| self[i][i]) }
    pub fn transpose(self) -> Self { Self::from_elements(|c, r| self[r][c]) }
    pub fn is_finite(self) -> bool { self.per_column(|column| column.is_finite()).all() }
    pub fn is_nan(self) -> bool { self.per_column(|column| column.is_nan()).any() }
    pub fn abs(self) -> Self { self.each_column(|column| column.abs()) }
    pub fn recip(self) -> Self { self.each_column(|column| column.recip()) }
    pub fn abs_diff_eq(self, rhs: Self, tolerance: T) -> bool {
        raw_vector::<bool, N>(|c| self[c].abs_diff_eq(rhs[c], tolerance)).all()
    }
    pub fn mul_scalar(self, rhs: T) -> Self { self.each_column(|column| column * rhs) }
    pub fn div_scalar(self, rhs: T) -> Self { self.each_column(|column| column / rhs) }
    pub fn mul_diagonal_scale(self, scale: Vector<T, N>) -> Self { raw_matrix(|c| self[c] * scale[c]) }
    pub fn determinant(self) -> T { self.adjugate().row(0).dot(self.x_axis) }
    pub fn inverse(self) -> Self { self.adjugate().mul_scalar(self.determinant().recip()) }
    pub fn try_inverse(self) -> Option<Self> { (self.determinant() != 0.0).then(|| self.inverse()) }
    pub fn inverse_or_zero(self) -> Self { self.try_inverse().unwrap_or(Self::ZERO) }
}

impl<T> Matrix<T, 2> {
    pub fn from_cols(x: Vector<T, 2>, y: Vector<T, 2>) -> Self { raw_matrix(|c| match c { 0 => x, _ => y }) }
    pub fn from_rows(x: Vector<T, 2>, y: Vector<T, 2>) -> Self { Self::from_cols(x, y).transpose() }
    pub fn from_cols_array(m: &[T; 4]) -> Self { Self::from_elements(|c, r| m[c * 2 + r]) }
    pub fn from_rows_array(m: &[T; 4]) -> Self { Self::from_cols_array(m).transpose() }
    pub fn to_cols_array(self) -> [T; 4] { raw_array(|i| self[i / 2][i % 2]) }
    pub fn to_rows_array(self) -> [T; 4] { self.transpose().to_cols_array() }
    pub fn mul_vec2(self, rhs: Vector<T, 2>) -> Vector<T, 2> { self.mix(rhs) }
    pub fn transpose_mul_vec2(self, rhs: Vector<T, 2>) -> Vector<T, 2> { self.per_column(|column| column.dot(rhs)) }
    pub fn mul_mat2(self, rhs: &Self) -> Self { self.times(*rhs) }
    pub fn add_mat2(self, rhs: &Self) -> Self { self.plus(*rhs) }
    pub fn sub_mat2(self, rhs: &Self) -> Self { self.minus(*rhs) }
    pub fn as_mat2(self) -> Matrix<f32, 2> { raw_matrix(|c| self[c].as_vec2()) }
    pub fn as_dmat2(self) -> Matrix<f64, 2> { raw_matrix(|c| self[c].as_dvec2()) }
    fn adjugate(self) -> Self { Self::from_cols(vector2(self[1][1], -self[0][1]), vector2(-self[1][0], self[0][0])) }
    pub fn from_angle(angle: T) -> Self {
        let x = Vector::<T, 2>::from_angle(angle);
        Self::from_cols(x, x.perp())
    }
    pub fn from_scale_angle(scale: Vector<T, 2>, angle: T) -> Self { Self::from_angle(angle).mul_diagonal_scale(scale) }
    pub fn from_mat3(m: Matrix<T, 3>) -> Self { Self::resized(m) }
    pub fn from_mat3a(m: Mat3A) -> Self { Self::resized(m) }
    pub fn from_mat3a_minor(m: Mat3A, i: usize, j: usize) -> Self { Self::minor_of(m, i, j) }
    pub fn from_mat3_minor(m: Matrix<T, 3>, i: usize, j: usize) -> Self { Self::minor_of(m, i, j) }
}

impl<T, A> Matrix<T, 3, A> {
    pub fn from_cols(x: Vector<T, 3, A>, y: Vector<T, 3, A>, z: Vector<T, 3, A>) -> Self { raw_matrix(|c| match c { 0 => x, 1 => y, _ => z }) }
    pub fn from_rows(x: Vector<T, 3, A>, y: Vector<T, 3, A>, z: Vector<T, 3, A>) -> Self { Self::from_cols(x, y, z).transpose() }
    pub fn from_cols_array(m: &[T; 9]) -> Self { Self::from_elements(|c, r| m[c * 3 + r]) }
    pub fn from_rows_array(m: &[T; 9]) -> Self { Self::from_cols_array(m).transpose() }
    pub fn to_cols_array(self) -> [T; 9] { raw_array(|i| self[i / 3][i % 3]) }
    pub fn to_rows_array(self) -> [T; 9] { self.transpose().to_cols_array() }
    pub fn mul_vec3(self, rhs: Vector<T, 3>) -> Vector<T, 3> { self * rhs }
    pub fn mul_vec3a(self, rhs: Vec3A) -> Vec3A { self * rhs }
    pub fn transpose_mul_vec3(self, rhs: Vector<T, 3>) -> Vector<T, 3> { self.per_column(|column| column.dot(rhs.relaid())) }
    pub fn transpose_mul_vec3a(self, rhs: Vec3A) -> Vec3A { self.transpose_mul_vec3(rhs.relaid()).relaid() }
    pub fn mul_mat3(self, rhs: &Self) -> Self { self.times(*rhs) }
    pub fn add_mat3(self, rhs: &Self) -> Self { self.plus(*rhs) }
    pub fn sub_mat3(self, rhs: &Self) -> Self { self.minus(*rhs) }
    pub fn as_mat3(self) -> Matrix<f32, 3> { raw_matrix(|c| self[c].as_vec3()) }
    pub fn as_dmat3(self) -> Matrix<f64, 3> { raw_matrix(|c| self[c].as_dvec3()) }
    fn adjugate(self) -> Self { Self::from_rows(self[1].cross(self[2]), self[2].cross(self[0]), self[0].cross(self[1])) }
    pub fn from_mat2(m: Matrix<T, 2>) -> Self { Self::resized(m) }
    pub fn from_mat4(m: Matrix<T, 4>) -> Self { Self::resized(m) }
    pub fn from_mat4_minor(m: Matrix<T, 4>, i: usize, j: usize) -> Self { Self::minor_of(m, i, j) }
    pub fn from_quat(q: Quaternion<T>) -> Self {
        let (v, twice) = (q.xyz(), q.xyz() + q.xyz());
        let (squares, turn) = (v * twice, twice * q.w);
        let (xy, xz, yz) = (v.x * twice.y, v.x * twice.z, v.y * twice.z);
        Self::from_cols(
            vector3(1.0 - (squares.y + squares.z), xy + turn.z, xz - turn.y),
            vector3(xy - turn.z, 1.0 - (squares.x + squares.z), yz + turn.x),
            vector3(xz + turn.y, yz - turn.x, 1.0 - (squares.x + squares.y)),
        )
    }
    // Rodrigues' formula.
    pub fn from_axis_angle(axis: Vector<T, 3>, angle: T) -> Self {
        let (sin, cos) = angle.sin_cos();
        Self::from_elements(|c, r| {
            let turn = if c == r { cos } else if r == (c + 1) % 3 { axis[(c + 2) % 3] * sin } else { -axis[(c + 1) % 3] * sin };
            axis[c] * axis[r] * (1.0 - cos) + turn
        })
    }
    pub fn from_euler(order: EulerRot, a: T, b: T, c: T) -> Self { Self::from_quat(Quaternion::<T>::from_euler(order, a, b, c)) }
    // Turns about the fixed axes are turns about the moving ones, in the other order.
    pub fn to_euler(self, order: EulerRot) -> (T, T, T) {
        let code = order as usize;
        let (first, middle, last, is_fixed) = ((code >> 8) & 3, (code >> 4) & 3, code & 3, code >> 12 != 0);
        let (a, b, c) = self.turns_about(if is_fixed { last } else { first }, middle, first == last);
        if is_fixed { (c, b, a) } else { (a, b, c) }
    }
    // About the moving axes `i`, `j`, and then `i` again or the third. In gimbal lock the last turn is zero.
    fn turns_about(self, i: usize, j: usize, repeats: bool) -> (T, T, T) {
        let (k, row) = (3 - i - j, self.row(i));
        let hand: T = if (i + 1) % 3 == j { 1.0 } else { -1.0 };
        let pole = if repeats { i } else { k };
        let (along, beside) = (row[pole], row[i + k - pole]);
        let spread = (row[j] * row[j] + beside * beside).sqrt();
        let middle = if repeats { -hand * spread.atan2(along) } else { (hand * along).atan2(spread) };
        if spread > T::EPSILON * 16.0 {
            let last = (-hand * row[j]).atan2(if repeats { -beside } else { beside });
            ((-hand * self[pole][j]).atan2(self[pole][k]), middle, last)
        } else {
            ((hand * self[j][k]).atan2(self[j][j]), middle, 0.0)
        }
    }
    fn about(axis: usize, angle: T) -> Self {
        let (sin, cos) = angle.sin_cos();
        Self::from_elements(|c, r| {
            if c == axis || r == axis { (c == r) as u32 as T } else if c == r { cos } else if r == (c + 1) % 3 { sin } else { -sin }
        })
    }
    pub fn from_rotation_x(angle: T) -> Self { Self::about(0, angle) }
    pub fn from_rotation_y(angle: T) -> Self { Self::about(1, angle) }
    pub fn from_rotation_z(angle: T) -> Self { Self::about(2, angle) }
    pub fn from_angle(angle: T) -> Self { Self::about(2, angle) }
    pub fn from_scale(scale: Vector<T, 2>) -> Self { Self::from_diagonal(scale.extend(1.0)) }
    pub fn from_translation(translation: Vector<T, 2>) -> Self { Self::IDENTITY.with_column(2, translation.extend(1.0)) }
    pub fn from_scale_angle_translation(scale: Vector<T, 2>, angle: T, translation: Vector<T, 2>) -> Self {
        Self::resized(Matrix::<T, 2>::from_scale_angle(scale, angle)).with_column(2, translation.extend(1.0))
    }
    pub fn transform_point2(self, point: Vector<T, 2>) -> Vector<T, 2> { (self.mix(point) + self.z_axis).truncate() }
    pub fn transform_vector2(self, vector: Vector<T, 2>) -> Vector<T, 2> { self.mix(vector).truncate() }
}

impl<T> Matrix<T, 4> {
    pub fn from_cols(x: Vector<T, 4>, y: Vector<T, 4>, z: Vector<T, 4>, w: Vector<T, 4>) -> Self { raw_matrix(|c| match c { 0 => x, 1 => y, 2 => z, _ => w }) }
    pub fn from_rows(x: Vector<T, 4>, y: Vector<T, 4>, z: Vector<T, 4>, w: Vector<T, 4>) -> Self { Self::from_cols(x, y, z, w).transpose() }
    pub fn from_cols_array(m: &[T; 16]) -> Self { Self::from_elements(|c, r| m[c * 4 + r]) }
    pub fn from_rows_array(m: &[T; 16]) -> Self { Self::from_cols_array(m).transpose() }
    pub fn to_cols_array(self) -> [T; 16] { raw_array(|i| self[i / 4][i % 4]) }
    pub fn to_rows_array(self) -> [T; 16] { self.transpose().to_cols_array() }
    pub fn mul_vec4(self, rhs: Vector<T, 4>) -> Vector<T, 4> { self.mix(rhs) }
    pub fn transpose_mul_vec4(self, rhs: Vector<T, 4>) -> Vector<T, 4> { self.per_column(|column| column.dot(rhs)) }
    pub fn mul_mat4(self, rhs: &Self) -> Self { self.times(*rhs) }
    pub fn add_mat4(self, rhs: &Self) -> Self { self.plus(*rhs) }
    pub fn sub_mat4(self, rhs: &Self) -> Self { self.minus(*rhs) }
    pub fn as_mat4(self) -> Matrix<f32, 4> { raw_matrix(|c| self[c].as_vec4()) }
    pub fn as_dmat4(self) -> Matrix<f64, 4> { raw_matrix(|c| self[c].as_dvec4()) }
    // From the six 2 by 2 minors of each pair of columns, held as two vectors a pair.
    fn adjugate(self) -> Self {
        let (a, b, c, d) = (self[0].truncate(), self[1].truncate(), self[2].truncate(), self[3].truncate());
        let last = self.row(3);
        let (ab, cd) = (a.cross(b), c.cross(d));
        let (u, v) = (a * last.y - b * last.x, c * last.w - d * last.z);
        Self::from_rows(
            (b.cross(v) + cd * last.y).extend(-b.dot(cd)),
            (v.cross(a) - cd * last.x).extend(a.dot(cd)),
            (d.cross(u) + ab * last.w).extend(-d.dot(ab)),
            (u.cross(c) - ab * last.z).extend(c.dot(ab)),
        )
    }
    pub fn from_mat3(m: Matrix<T, 3>) -> Self { Self::resized(m) }
    pub fn from_mat3a(m: Mat3A) -> Self { Self::resized(m) }
    pub fn from_mat3_translation(m: Matrix<T, 3>, translation: Vector<T, 3>) -> Self {
        Self::resized(m).with_column(3, translation.extend(1.0))
    }
    pub fn from_quat(q: Quaternion<T>) -> Self { Self::resized(Matrix::<T, 3>::from_quat(q)) }
    pub fn from_axis_angle(axis: Vector<T, 3>, angle: T) -> Self { Self::resized(Matrix::<T, 3>::from_axis_angle(axis, angle)) }
    pub fn from_euler(order: EulerRot, a: T, b: T, c: T) -> Self { Self::from_quat(Quaternion::<T>::from_euler(order, a, b, c)) }
    pub fn to_euler(self, order: EulerRot) -> (T, T, T) { Matrix::<T, 3>::resized(self).to_euler(order) }
    pub fn from_rotation_x(angle: T) -> Self { Self::resized(Matrix::<T, 3>::about(0, angle)) }
    pub fn from_rotation_y(angle: T) -> Self { Self::resized(Matrix::<T, 3>::about(1, angle)) }
    pub fn from_rotation_z(angle: T) -> Self { Self::resized(Matrix::<T, 3>::about(2, angle)) }
    pub fn from_scale(scale: Vector<T, 3>) -> Self { Self::from_diagonal(scale.extend(1.0)) }
    pub fn from_translation(translation: Vector<T, 3>) -> Self { Self::IDENTITY.with_column(3, translation.extend(1.0)) }
    pub fn from_rotation_translation(rotation: Quaternion<T>, translation: Vector<T, 3>) -> Self {
        Self::from_mat3_translation(Matrix::<T, 3>::from_quat(rotation), translation)
    }
    pub fn from_scale_rotation_translation(scale: Vector<T, 3>, rotation: Quaternion<T>, translation: Vector<T, 3>) -> Self {
        Self::from_mat3_translation(Matrix::<T, 3>::from_quat(rotation).mul_diagonal_scale(scale), translation)
    }
    pub fn to_scale_rotation_translation(self) -> (Vector<T, 3>, Quaternion<T>, Vector<T, 3>) {
        let linear = Matrix::<T, 3, ()>::resized(self);
        let lengths: Vector<T, 3> = linear.per_column(|column| column.length());
        let scale = lengths.with_x(lengths.x * linear.determinant().signum());
        (scale, Quaternion::<T>::from_mat3(&linear.mul_diagonal_scale(scale.recip())), self.w_axis.truncate())
    }
    pub fn project_point3(self, point: Vector<T, 3>) -> Vector<T, 3> { (self.mix(point) + self.w_axis).project() }
    pub fn transform_point3(self, point: Vector<T, 3>) -> Vector<T, 3> { (self.mix(point) + self.w_axis).truncate() }
    pub fn project_point3a(self, point: Vec3A) -> Vec3A { self.project_point3(point.relaid()).relaid() }
    pub fn transform_point3a(self, point: Vec3A) -> Vec3A { self.transform_point3(point.relaid()).relaid() }
    pub fn transform_vector3a(self, vector: Vec3A) -> Vec3A { self.transform_vector3(vector.relaid()).relaid() }
    pub fn transform_vector3(self, vector: Vector<T, 3>) -> Vector<T, 3> { self.mix(vector).truncate() }
}

impl<T: Float, const N: usize, A> Add<Matrix<T, N, A>> for Matrix<T, N, A> {
    type Output = Matrix<T, N, A>;
    fn add(self, rhs: Matrix<T, N, A>) -> Matrix<T, N, A> { self.plus(rhs) }
}
impl<T: Float, const N: usize, A> AddAssign<Matrix<T, N, A>> for Matrix<T, N, A> {
    fn add_assign(&mut self, rhs: Matrix<T, N, A>) { *self = *self + rhs; }
}
impl<T: Float, const N: usize, A> Sub<Matrix<T, N, A>> for Matrix<T, N, A> {
    type Output = Matrix<T, N, A>;
    fn sub(self, rhs: Matrix<T, N, A>) -> Matrix<T, N, A> { self.minus(rhs) }
}
impl<T: Float, const N: usize, A> SubAssign<Matrix<T, N, A>> for Matrix<T, N, A> {
    fn sub_assign(&mut self, rhs: Matrix<T, N, A>) { *self = *self - rhs; }
}
impl<T: Float, const N: usize, A> Mul<Matrix<T, N, A>> for Matrix<T, N, A> {
    type Output = Matrix<T, N, A>;
    fn mul(self, rhs: Matrix<T, N, A>) -> Matrix<T, N, A> { self.times(rhs) }
}
impl<T: Float, const N: usize, A> MulAssign<Matrix<T, N, A>> for Matrix<T, N, A> {
    fn mul_assign(&mut self, rhs: Matrix<T, N, A>) { *self = *self * rhs; }
}
impl<T: Float, const N: usize, A, B> Mul<Vector<T, N, B>> for Matrix<T, N, A> {
    type Output = Vector<T, N, B>;
    fn mul(self, rhs: Vector<T, N, B>) -> Vector<T, N, B> { self.mix(rhs).relaid() }
}
impl<T, A, B> From<Matrix<T, 3, B>> for Matrix<T, 3, A> {
    fn from(m: Matrix<T, 3, B>) -> Self { Self::resized(m) }
}
impl<T: Float, const N: usize, A> Mul<T> for Matrix<T, N, A> {
    type Output = Matrix<T, N, A>;
    fn mul(self, rhs: T) -> Matrix<T, N, A> { self.mul_scalar(rhs) }
}
impl<T: Float, const N: usize, A> MulAssign<T> for Matrix<T, N, A> {
    fn mul_assign(&mut self, rhs: T) { *self = *self * rhs; }
}
impl<T: Float, const N: usize, A> Div<T> for Matrix<T, N, A> {
    type Output = Matrix<T, N, A>;
    fn div(self, rhs: T) -> Matrix<T, N, A> { self.div_scalar(rhs) }
}
impl<T: Float, const N: usize, A> DivAssign<T> for Matrix<T, N, A> {
    fn div_assign(&mut self, rhs: T) { *self = *self / rhs; }
}
impl<T: Float, const N: usize, A> Neg for Matrix<T, N, A> {
    type Output = Matrix<T, N, A>;
    fn neg(self) -> Self { self * (-1.0 as T) }
}
impl<T: Float, const N: usize, A> Default for Matrix<T, N, A> {
    fn default() -> Self { Self::IDENTITY }
}
impl<T: Float, const N: usize, A> Sum<Matrix<T, N, A>> for Matrix<T, N, A> {
    fn sum<I: Iterator<Item = Matrix<T, N, A>>>(iter: I) -> Self { iter.fold(raw_zeroed::<Self>(), |total, item| total + item) }
}
impl<T: Float, const N: usize, A> Sum<&Matrix<T, N, A>> for Matrix<T, N, A> {
    fn sum<I: Iterator<Item = &Matrix<T, N, A>>>(iter: I) -> Self { iter.fold(raw_zeroed::<Self>(), |total, item| total + item) }
}
impl<T: Float, const N: usize, A> Product<Matrix<T, N, A>> for Matrix<T, N, A> {
    fn product<I: Iterator<Item = Matrix<T, N, A>>>(iter: I) -> Self { iter.fold(Self::IDENTITY, |total, item| total * item) }
}
impl<T: Float, const N: usize, A> Product<&Matrix<T, N, A>> for Matrix<T, N, A> {
    fn product<I: Iterator<Item = &Matrix<T, N, A>>>(iter: I) -> Self { iter.fold(Self::IDENTITY, |total, item| total * item) }
}
impl<T: Float, const N: usize, A> Mul<Matrix<T, N, A>> for T {
    type Output = Matrix<T, N, A>;
    fn mul(self, rhs: Matrix<T, N, A>) -> Matrix<T, N, A> { rhs.mul_scalar(self) }
}
