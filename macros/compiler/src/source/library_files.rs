//! The source of the library that kernels are compiled against.

/// What `core` and Laneguard have.
pub const FILES: &[&str] = &[
    include_str!("../../library/adaptor.rs"),
    include_str!("../../library/bfloat.rs"),
    include_str!("../../library/bits.rs"),
    include_str!("../../library/cmp.rs"),
    include_str!("../../library/collective.rs"),
    include_str!("../../library/container.rs"),
    include_str!("../../library/device.rs"),
    include_str!("../../library/float.rs"),
    include_str!("../../library/int.rs"),
    include_str!("../../library/iterator.rs"),
    include_str!("../../library/marker.rs"),
    include_str!("../../library/ops.rs"),
    include_str!("../../library/option.rs"),
    include_str!("../../library/range.rs"),
    include_str!("../../library/series.rs"),
    include_str!("../../library/slice.rs"),
    include_str!("../../library/slice_parts.rs"),
    include_str!("../../library/tensor.rs"),
    include_str!("../../library/texture.rs"),
    include_str!("../../library/wrapping.rs"),
    crate::lower::TEXTURE_LIBRARY,
];

pub const GLAM_FILES: &[&str] = &[
    include_str!("../../library/glam_affine.rs"),
    include_str!("../../library/glam_float.rs"),
    include_str!("../../library/glam_matrix.rs"),
    include_str!("../../library/glam_ops.rs"),
    include_str!("../../library/glam_quat.rs"),
    include_str!("../../library/glam_vector.rs"),
];

/// glam's swizzles, such as `v.zyx()` and `v.with_xz(u)`, as one more file of the library. rustc
/// has checked that the vector has the elements named.
pub fn swizzles() -> String {
    const AXES: [&str; 4] = ["x", "y", "z", "w"];
    let mut file = String::from("impl<T, const N: usize, A> Vector<T, N, A> {\n");
    let mut names = Vec::from(AXES.map(|axis| vec![axis]));
    for length in 2..=4 {
        let longer = names.iter().flat_map(|name| AXES.map(|axis| [name, &[axis][..]].concat()));
        names = longer.collect();
        for axes in &names {
            let layout = if length == 3 { ", A" } else { "" };
            let (name, ty) = (axes.concat(), format!("Vector<T, {length}{layout}>"));
            let reads = format!("vector{length}(self.{})", axes.join(", self."));
            file += &format!("    pub fn {name}(self) -> {ty} {{ {reads} }}\n");
            if length < 4 && (1..length).all(|end| !axes[..end].contains(&axes[end])) {
                let write = |(to, from)| format!(".with_{to}(v.{from})");
                let writes: String = axes.iter().zip(AXES).map(write).collect();
                file +=
                    &format!("    pub fn with_{name}(self, v: {ty}) -> Self {{ self{writes} }}\n");
            }
        }
    }
    file + "}\n"
}
