use super::harness::rows;

agree!(vectors, close, rows(|random| random.f32() * 4.0 - 2.0), |p: [f32; 8]| {
    use laneguard::glam::*;
    let (a, b, s) = (Vec3::from_slice(&p), vec3(p[3], p[4], p[5]), p[6]);
    let (unit, c, d) = (b.normalize(), a.truncate(), Vec2::new(p[6], p[7]));
} [
    a.abs(), a.signum(), a.round(), a.floor(), a.ceil(), a.trunc(), a.fract(), a.fract_gl(),
    a.exp(), a.exp2(), a.sin_cos(), a.recip(), a.saturate(), a.length(), a.length_squared(),
    a.length_recip(), a.normalize(), a.try_normalize(), a.normalize_and_length(),
    a.is_normalized(), a.is_finite(), a.is_nan(), a.min_element(), a.max_element(),
    a.element_sum(), a.element_product(), a.any_orthogonal_vector(), a.zxy(), a.yx(), a.xxzy(),
    a.to_homogeneous(), a.as_dvec3(), a.dot(b), a.cross(b), a.min(b), a.max(b), a.copysign(b),
    a.distance(b), a.distance_squared(b), a.project_onto(b), a.reject_from(b), a.midpoint(b),
    a.angle_between(b), a.step(b), a.rem_euclid(b), a.div_euclid(b), a.lerp(b, s),
    a.lerp_monotonic(b, s), a.slerp(b, s), a.move_towards(b, s), a.rotate_towards(b, s),
    a.rotate_x(s), a.rotate_y(s), a.rotate_z(s), a.with_y(s), (a + b * s - 1.0),
    (2.0 * a / b % 0.5), (1.0 - -a), { let mut v = a; v += b; v *= 2.0; v.y -= s; v[2] = s; v },
    a.abs().powf(s), a.abs().sqrt().ln(), a.mul_add(b, Vec3::NEG_Y),
    a.clamp(Vec3::NEG_ONE, Vec3::splat(0.5)), a.smoothstep(Vec3::ZERO, Vec3::ONE),
    a.clamp_length(1.5, 2.0), a.reflect(unit), a.normalize().refract(unit, 1.2),
    unit.any_orthonormal_pair(), a.rotate_axis(unit, s), a.angle_to(b, b.cross(a).normalize()),
    (a * 0.0).normalize_or_zero(), Vec3::select(a.cmplt(b), a, Vec3::AXES[2]),
    (a.cmpge(b) | !b.cmpgt(Vec3::ZERO)).all(), (a == b), a.abs_diff_eq(b, 2.0),
    a[a.max_position()], a.with_zx(d), a.map(|x| x * x), [a, b].iter().sum::<Vec3>(),
    Vec3 { x: s, ..a }, Vec3::from((d, s)), <[f32; 3]>::from(a),
    Vec4::from((c, d)).normalize().wzyx(), a.extend(3.0).project(),
    (a.as_dvec3().cross(DVec3::X) * 2.0), c.perp(), c.perp_dot(d), c.rotate(d), c.angle_to(d),
    c.to_angle(), Vec2::from_angle(s), c.rotate_towards(d, s), s.lerp(1.0, 0.3),
    s.remap(-2.0, 2.0, 5.0, 6.0), s.smoothstep(-1.0, 1.0),
]);

agree!(integer_vectors, exact, rows(|random| random.i32(-50..50)), |p: [i32; 6]| {
    use laneguard::glam::*;
    let (a, b) = (IVec3::from_slice(&p), ivec3(p[3], p[4], p[5]) | 1);
    let u = a.xy().as_uvec2();
} [
    a.abs(), a.signum(), a.length_squared(), a.min_position(), a.is_negative_bitmask(), a.dot(b),
    a.cross(b), a.min(b), a.div_euclid(b), a.rem_euclid(b), a.manhattan_distance(b),
    a.chebyshev_distance(b), a.checked_div(b), (a * b - a / b + a % 7),
    ((a << 2u32) ^ (b >> 1u32) & !a), a.cmple(b).bitmask(), (a.as_vec3() * 0.4).as_ivec3(),
    u.checked_add(UVec2::splat(20)), u.saturating_mul(uvec2(3, 1)), u.wrapping_add_signed(b.zy()),
    (u >> UVec2::Y),
]);

agree!(matrices, close, rows(|random| random.f32() * 4.0 - 2.0), |p: [f32; 16]| {
    use laneguard::glam::*;
    let (v, s) = (Vec3::from_slice(&p), p[3]);
    let q = Quat::from_slice(&p[4..]).normalize();
    let a = Mat4::from_cols_array(&p) + Mat4::IDENTITY * 7.0;
    let b = Mat3::from_mat4(a);
    let c = Mat2::from_mat3(b);
} [
    a.determinant(), a.inverse(), a.transpose(), a.diagonal(), b.determinant(), b.inverse(),
    b.transpose(), b.diagonal(), c.determinant(), c.inverse(), c.transpose(), c.diagonal(),
    (a * a.transpose()), (a * v.extend(s)), (b * v), (c * v.xy()), (2.0 * -b - b / 4.0),
    (b * 0.0).try_inverse(), a.row((s + 2.0) as usize), a.col((s + 2.0) as usize), a.w_axis,
    a.project_point3(v * 0.2), b.transform_point2(v.xy()), b.transpose_mul_vec3(v),
    b.to_cols_array_2d()[1], Mat3::from_mat4_minor(a, 1, 2), Mat3::default(), Mat3::from_quat(q),
    Mat3::from_axis_angle(v.normalize(), s), Mat3::from_rotation_x(s), Mat4::from_rotation_y(s),
    Mat4::from_rotation_z(s), Mat3::from_scale_angle_translation(v.xy(), s, v.zx()),
    Mat4::from_scale_rotation_translation(v, q, v.zxy()),
    Mat4::from_translation(v).transform_point3(v), Mat4::from_scale(v).transform_vector3(v),
    Mat4::from_rotation_translation(q, v).to_scale_rotation_translation().1,
    { let mut m = b; m.y_axis.z = s; *m.col_mut(0) = v; m *= b; m },
]);

agree!(quaternions, close, rows(|random| random.f32() * 4.0 - 2.0), |p: [f32; 12]| {
    use laneguard::glam::*;
    let (a, b) = (Quat::from_slice(&p).normalize(), Quat::from_slice(&p[4..]).normalize());
    let (v, s) = (Vec3::from_slice(&p[8..]), p[11]);
} [
    a.inverse(), a.length(), a.to_axis_angle(), a.to_scaled_axis(), a.is_near_identity(), (a * b),
    (a * v), (a + b * s - -a), a.dot(b), a.angle_between(b), a.lerp(b, 0.3), a.slerp(b, s),
    Quat::default(), Quat::from_scaled_axis(v), Quat::from_rotation_y(s),
    Quat::from_euler(EulerRot::YXZ, v.x, v.y, v.z),
    Quat::from_euler(EulerRot::ZXZEx, v.x, v.y, v.z), Quat::from_mat3(&Mat3::from_quat(a)),
    Quat::from_rotation_arc(v.normalize(), Vec3::Z),
]);

agree!(euler_angles, close, rows(|random| random.f32() * 4.0 - 2.0), |p: [f32; 5]| {
    use laneguard::glam::EulerRot::*;
    use laneguard::glam::{Mat3, Mat4, Quat, Vec3, vec3};
    let orders = [
        XYZ, XZY, YXZ, YZX, ZXY, ZYX, XYX, XZX, YXY, YZY, ZXZ, ZYZ, XYZEx, XZYEx, YXZEx, YZXEx,
        ZXYEx, ZYXEx, XYXEx, XZXEx, YXYEx, YZYEx, ZXZEx, ZYZEx,
    ];
    let (q, (sin, cos)) = (Quat::from_slice(&p).normalize(), p[4].sin_cos());
    let locked = Mat3::from_cols(vec3(0.0, sin, -cos), vec3(0.0, cos, sin), Vec3::X);
    let mut all = 0.0;
    for order in orders {
        all = 0.97 * all + Vec3::from(q.to_euler(order)).blend();
    }
} [
    all, Vec3::from(Mat4::from_quat(q).to_euler(YXZ)), Vec3::from(locked.to_euler(XYZ)),
    Vec3::from(locked.to_euler(ZYXEx)), Vec3::from(Mat3::from_rotation_z(p[4]).to_euler(ZYZ)),
]);

agree!(aligned_and_affine, close, rows(|random| random.f32() * 4.0 - 2.0), |p: [f32; 12]| {
    use laneguard::glam::*;
    let (v, s, q) = (Vec3::from_slice(&p), p[3], Quat::from_slice(&p[4..]).normalize());
    let (a, b) = (Vec3A::from(v), vec3a(p[8], p[9], p[10]));
    let m = Mat3A::from_quat(q) * 2.0;
    let world = Affine3A::from_scale_rotation_translation(v.abs() + 1.0, q, b.into());
    let flat = Affine2::from_scale_angle_translation(v.xy().abs() + 1.0, s, b.yz());
} [
    Vec3::from(a.cross(b) + a * s), a.normalize().dot(b), a.zyx().to_array(), a.extend(s),
    size_of::<Vec3A>() as f32, (m * a).to_array(), m * v, (q * a).to_array(),
    Mat3::from(m.inverse()), m.determinant(), Mat4::from(world), world.transform_point3(v),
    world.transform_vector3a(a).to_array(), world.inverse().to_cols_array(),
    (world * Affine3A::from_rotation_y(s)).translation.to_array(), flat.transform_point2(a.xy()),
    Mat3::from(flat.inverse() * Affine2::from_angle(s)),
]);
