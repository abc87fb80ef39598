//! The source of the library that kernels are compiled against.

/// Each file's name and text.
pub const FILES: &[(&str, &str)] = &[
    ("adaptor", include_str!("../../library/adaptor.rs")),
    ("bits", include_str!("../../library/bits.rs")),
    ("cmp", include_str!("../../library/cmp.rs")),
    ("collective", include_str!("../../library/collective.rs")),
    ("container", include_str!("../../library/container.rs")),
    ("device", include_str!("../../library/device.rs")),
    ("float", include_str!("../../library/float.rs")),
    ("glam_float", include_str!("../../library/glam_float.rs")),
    ("glam_matrix", include_str!("../../library/glam_matrix.rs")),
    ("glam_ops", include_str!("../../library/glam_ops.rs")),
    ("glam_quat", include_str!("../../library/glam_quat.rs")),
    ("glam_swizzle", include_str!("../../library/glam_swizzle.rs")),
    ("glam_vector", include_str!("../../library/glam_vector.rs")),
    ("int", include_str!("../../library/int.rs")),
    ("intrinsic", include_str!("../../library/intrinsic.rs")),
    ("iterator", include_str!("../../library/iterator.rs")),
    ("marker", include_str!("../../library/marker.rs")),
    ("ops", include_str!("../../library/ops.rs")),
    ("option", include_str!("../../library/option.rs")),
    ("range", include_str!("../../library/range.rs")),
    ("series", include_str!("../../library/series.rs")),
    ("slice", include_str!("../../library/slice.rs")),
    ("slice_parts", include_str!("../../library/slice_parts.rs")),
    ("wrapping", include_str!("../../library/wrapping.rs")),
];
