//! The host's side of a struct of references.

/// What the host passes for a struct of references: a struct with the same fields, each of which takes
/// what a parameter of its type would.
///
/// Write it as `Host::<Name> { .. }`. It is `Copy` if the kernel can change none of its buffers. For a
/// parameter `&Name`, pass a reference to it, which is `&mut` if the kernel can change any.
///
/// ```
/// use laneguard::prelude::*;
///
/// #[gpu]
/// mod tracer {
///     use laneguard::prelude::*;
///
///     pub struct Scene<'a> {
///         pub centres: &'a [f32],
///         pub radii: &'a [f32],
///     }
///
///     #[kernel(workgroup_size = 2)]
///     pub fn far(t: Thread, scene: Scene<'_>, out: &mut [f32]) {
///         let i = t.global_index();
///         out[i] = scene.centres[i] + scene.radii[i];
///     }
/// }
///
/// let gpu = Gpu::new()?;
/// let (centres, radii) = (gpu.upload(&[10.0, 20.0])?, gpu.upload(&[1.0, 2.0])?);
/// let scene = Host::<tracer::Scene> { centres: &centres, radii: &radii };
/// let mut out = gpu.zeroed(2)?;
/// tracer::far(gpu.threads(2), scene, &mut out)?;
/// assert_eq!(out.read()?, [11.0, 22.0]);
/// # Ok::<(), laneguard::Error>(())
/// ```
pub type Host<T> = <T as Bundle>::Host;

/// A struct of references that a kernel can take. [`#[gpu]`](macro@crate::gpu) implements this.
///
/// [`Host`] has an example.
#[diagnostic::on_unimplemented(
    message = "the host cannot pass `{Self}` to a kernel",
    note = "a struct of references needs a lifetime parameter, and fields that a kernel could take one by one",
    note = "write it out at the top level of a `#[gpu] mod`, or mark it `#[gpu]`"
)]
pub trait Bundle {
    /// The struct that the host fills in.
    type Host;
}
