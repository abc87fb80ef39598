// glam's float vectors.

// An angle from a cosine that rounding may have pushed past 1.
fn angle_of_cosine<T>(cosine: T) -> T { raw_min(raw_max(cosine, -1.0), 1.0).acos() }

impl<T: Float, const N: usize, A> Vector<T, N, A> {
    pub const NAN: Self = Self::splat(T::NAN);
    pub const INFINITY: Self = Self::splat(T::INFINITY);
    pub const NEG_INFINITY: Self = Self::splat(T::NEG_INFINITY);

    pub fn round(self) -> Self { self.each(|x| x.round()) }
    pub fn floor(self) -> Self { self.each(|x| x.floor()) }
    pub fn ceil(self) -> Self { self.each(|x| x.ceil()) }
    pub fn trunc(self) -> Self { self.each(|x| x.trunc()) }
    pub fn fract(self) -> Self { self.each(|x| x.fract()) }
    pub fn exp(self) -> Self { self.each(|x| x.exp()) }
    pub fn exp2(self) -> Self { self.each(|x| x.exp2()) }
    pub fn ln(self) -> Self { self.each(|x| x.ln()) }
    pub fn log2(self) -> Self { self.each(|x| x.log2()) }
    pub fn sqrt(self) -> Self { self.each(|x| x.sqrt()) }
    pub fn sin(self) -> Self { self.each(|x| x.sin()) }
    pub fn cos(self) -> Self { self.each(|x| x.cos()) }
    pub fn recip(self) -> Self { self.each(|x| x.recip()) }
    pub fn copysign(self, rhs: Self) -> Self { self.pairwise(rhs, |a, b| a.copysign(b)) }
    pub fn fract_gl(self) -> Self { self - self.floor() }
    pub fn powf(self, n: T) -> Self { self.each(|x| x.powf(n)) }
    pub fn sin_cos(self) -> (Self, Self) { (self.sin(), self.cos()) }
    pub fn mul_add(self, a: Self, b: Self) -> Self { raw_vector(|i| raw_fma(self[i], a[i], b[i])) }
    pub fn saturate(self) -> Self { self.clamp(Self::ZERO, Self::ONE) }
    pub fn step(self, rhs: Self) -> Self { self.pairwise(rhs, |edge, x| raw_select::<T>(x < edge, 0.0, 1.0)) }
    pub fn smoothstep(self, edge0: Self, edge1: Self) -> Self {
        ((self - edge0) / (edge1 - edge0)).saturate().map(|t| t * t * (3.0 - 2.0 * t))
    }
    pub fn is_negative_mask(self) -> Vector<bool, N> { self.each(|x| x.is_sign_negative()) }
    pub fn is_finite_mask(self) -> Vector<bool, N> { self.each(|x| x.is_finite()) }
    pub fn is_nan_mask(self) -> Vector<bool, N> { self.each(|x| x.is_nan()) }
    pub fn is_finite(self) -> bool { self.is_finite_mask().all() }
    pub fn is_nan(self) -> bool { self.is_nan_mask().any() }
    pub fn abs_diff_eq(self, rhs: Self, tolerance: T) -> bool { self.pairwise(rhs, |a, b| raw_abs(a - b) <= tolerance).all() }

    pub fn length(self) -> T { raw_sqrt(self.dot(self)) }
    pub fn length_recip(self) -> T { self.length().recip() }
    pub fn distance(self, rhs: Self) -> T { (self - rhs).length() }
    pub fn normalize(self) -> Self { self * self.length_recip() }
    pub fn try_normalize(self) -> Option<Self> {
        let length = self.length();
        ((length > 0.0) & length.is_finite()).then_some(self * length.recip())
    }
    pub fn normalize_or(self, fallback: Self) -> Self { self.try_normalize().unwrap_or(fallback) }
    pub fn normalize_or_zero(self) -> Self { self.normalize_or(Self::ZERO) }
    pub fn normalize_and_length(self) -> (Self, T) { self.try_normalize().map_or((Self::X, 0.0), |unit| (unit, self.length())) }
    pub fn is_normalized(self) -> bool { raw_abs(self.length_squared() - 1.0) <= 2e-4 }
    pub fn clamp_length(self, min: T, max: T) -> Self {
        if self.length_squared() < min * min { self / self.length() * min } else { self.clamp_length_max(max) }
    }
    pub fn clamp_length_max(self, max: T) -> Self { if self.length_squared() > max * max { self / self.length() * max } else { self } }
    pub fn clamp_length_min(self, min: T) -> Self { if self.length_squared() < min * min { self / self.length() * min } else { self } }

    pub fn project_onto(self, rhs: Self) -> Self { rhs * (self.dot(rhs) / rhs.length_squared()) }
    pub fn reject_from(self, rhs: Self) -> Self { self - self.project_onto(rhs) }
    pub fn project_onto_normalized(self, rhs: Self) -> Self { rhs * self.dot(rhs) }
    pub fn reject_from_normalized(self, rhs: Self) -> Self { self - self.project_onto_normalized(rhs) }
    pub fn reflect(self, normal: Self) -> Self { self - normal * (self.dot(normal) * 2.0) }
    pub fn refract(self, normal: Self, eta: T) -> Self {
        let incidence = normal.dot(self);
        let cosine_squared: T = 1.0 - eta * eta * (1.0 - incidence * incidence);
        if cosine_squared >= 0.0 { self * eta - normal * (eta * incidence + raw_sqrt(cosine_squared)) } else { Self::ZERO }
    }
    pub fn lerp(self, rhs: Self, s: T) -> Self { self.pairwise(rhs, |a, b| a * (1.0 - s) + b * s) }
    pub fn lerp_monotonic(self, rhs: Self, s: T) -> Self { self + (rhs - self) * s }
    pub fn midpoint(self, rhs: Self) -> Self { self.pairwise(rhs, |a, b| (a + b) * 0.5) }
    pub fn move_towards(self, rhs: Self, step: T) -> Self {
        let gap = rhs.distance(self);
        if (gap <= step) | (gap <= 1e-4) { rhs } else { self + (rhs - self) / gap * step }
    }
    pub fn angle_between(self, rhs: Self) -> T { angle_of_cosine(self.dot(rhs) / (self.length() * rhs.length())) }
}

impl<T: Float> Vector<T, 2> {
    pub fn from_angle(angle: T) -> Self { vector2(angle.cos(), angle.sin()) }
    pub fn to_angle(self) -> T { self.y.atan2(self.x) }
    pub fn angle_to(self, rhs: Self) -> T { self.angle_between(rhs) * self.perp_dot(rhs).signum() }
    pub fn rotate_angle(self, angle: T) -> Self { self.rotate(Self::from_angle(angle)) }
    pub fn rotate_towards(self, rhs: Self, max_angle: T) -> Self {
        let angle = self.angle_to(rhs);
        self.rotate_angle(max_angle.clamp(angle.abs() - T::PI, angle.abs()) * angle.signum())
    }
}

impl<T: Float, A> Vector<T, 3, A> {
    pub fn from_homogeneous(v: Vector<T, 4>) -> Self { v.project().relaid() }
    pub fn to_homogeneous(self) -> Vector<T, 4> { self.extend(1.0) }
    pub fn angle_to(self, rhs: Self, axis: Self) -> T { self.cross(rhs).dot(axis).atan2(self.dot(rhs)) }
    pub fn rotate_x(self, angle: T) -> Self { self.with_yz(self.yz().rotate_angle(angle)) }
    pub fn rotate_y(self, angle: T) -> Self { self.with_zx(self.zx().rotate_angle(angle)) }
    pub fn rotate_z(self, angle: T) -> Self { self.with_xy(self.xy().rotate_angle(angle)) }
    pub fn rotate_axis(self, axis: Self, angle: T) -> Self { Quaternion::<T>::from_axis_angle(axis.relaid(), angle) * self }
    pub fn rotate_towards(self, rhs: Self, max_angle: T) -> Self {
        let angle = self.angle_between(rhs);
        let axis = self.cross(rhs).normalize_or(self.any_orthogonal_vector().normalize());
        self.rotate_axis(axis, max_angle.clamp(angle - T::PI, angle))
    }
    pub fn any_orthogonal_vector(self) -> Self {
        if self.x.abs() > self.y.abs() { vector3(-self.z, 0.0, self.x) } else { vector3(0.0, self.z, -self.y) }
    }
    pub fn any_orthonormal_vector(self) -> Self { self.any_orthonormal_pair().1 }
    // Duff et al., "Building an Orthonormal Basis, Revisited".
    pub fn any_orthonormal_pair(self) -> (Self, Self) {
        let (x, y, side) = (self.x, self.y, self.z.signum());
        let scale = -(side + self.z).recip();
        let skew = x * y * scale;
        (vector3(side * x * x * scale + 1.0, side * skew, -side * x), vector3(skew, side + y * y * scale, -y))
    }
    pub fn slerp(self, rhs: Self, s: T) -> Self {
        let (from, to) = (self.length(), rhs.length());
        let length = from + (to - from) * s;
        let cosine = self.dot(rhs) / (from * to);
        if cosine.abs() < 1.0 - 3e-7 {
            along_arc(self * (length / from), rhs * (length / to), cosine, s)
        } else if cosine < 0.0 {
            self.rotate_axis(self.any_orthogonal_vector().normalize(), T::PI * s) * (length / from)
        } else {
            self.lerp(rhs, s)
        }
    }
}

impl<T: Float> Vector<T, 4> {
    pub fn project(self) -> Vector<T, 3> { self.truncate() / self.w }
}

// The point at `s` of the way round the arc between two vectors of one length.
fn along_arc<T, const N: usize, A>(from: Vector<T, N, A>, to: Vector<T, N, A>, cosine: T, s: T) -> Vector<T, N, A> {
    let angle = angle_of_cosine(cosine);
    (from * (angle * (1.0 - s)).sin() + to * (angle * s).sin()) * angle.sin().recip()
}

pub trait FloatExt {
    fn lerp(self, rhs: Self, s: Self) -> Self { self * (1.0 - s) + rhs * s }
    fn lerp_monotonic(self, rhs: Self, s: Self) -> Self { self + (rhs - self) * s }
    fn inverse_lerp(a: Self, b: Self, v: Self) -> Self { (v - a) / (b - a) }
    fn remap(self, in_start: Self, in_end: Self, out_start: Self, out_end: Self) -> Self {
        FloatExt::lerp(out_start, out_end, (self - in_start) / (in_end - in_start))
    }
    fn smoothstep(self, edge0: Self, edge1: Self) -> Self {
        let t = FloatExt::saturate((self - edge0) / (edge1 - edge0));
        t * t * (3.0 - 2.0 * t)
    }
    fn fract_gl(self) -> Self { self - raw_floor(self) }
    fn step(self, value: Self) -> Self { raw_select(value < self, 0.0, 1.0) }
    fn saturate(self) -> Self { self.clamp(0.0, 1.0) }
    fn move_towards(self, rhs: Self, step: Self) -> Self {
        raw_select(raw_abs(rhs - self) <= step, rhs, self + (rhs - self).signum() * step)
    }
}
// A user's own `lerp` for `f32` wins.
#[fallback]
impl<T: Float> FloatExt for T {
    fn fract_gl(self) -> T { self - raw_floor(self) }
}
