//! A kernel's side of a texture.

use glam::{Vec2, Vec3};

use super::device_only;
use crate::texture::{Filterable, Format, Sampler, Texture, Texture3d, TextureArray};

/// Declares the methods of one shape of texture, given how it names a texel and a position.
macro_rules! kernel_side {
    ($name:ident, texel($($index:ident),*), position($($position:ident: $ty:ty),*)) => {
        /// In a kernel. On the host, which has [`read`](Self::read) and [`write`](Self::write), these
        /// methods panic.
        impl<F: Format> $name<F> {
            /// The texel in column `x` of row `y`. Out of bounds, the kernel panics.
            #[track_caller]
            pub fn load(&self, $($index: usize),*) -> F::Value {
                let _ = ($($index),*);
                device_only(concat!("`", stringify!($name), "::load`"))
            }

            /// [`load`](Self::load) from a mip level, in that level's own columns and rows.
            #[track_caller]
            pub fn load_level(&self, $($index: usize,)* level: usize) -> F::Value {
                let _ = ($($index,)* level);
                device_only(concat!("`", stringify!($name), "::load_level`"))
            }

            /// Sets the texel in column `x` of row `y`. Out of bounds, the kernel panics.
            #[track_caller]
            pub fn store(&mut self, $($index: usize,)* value: F::Value) {
                let _ = ($($index,)* value);
                device_only(concat!("`", stringify!($name), "::store`"))
            }

            /// The value at a position, blended from the texels around it and clamped at the edges.
            ///
            /// Each coordinate runs from 0 at one edge to 1 at the other, so the centre of column `x`
            /// is at `(x + 0.5) / width`. No position makes the kernel panic, but a missing layer does.
            #[track_caller]
            pub fn sample(&self, $($position: $ty),*) -> F::Value
            where
                F: Filterable,
            {
                self.sample_with(Sampler::LINEAR, $($position),*)
            }

            /// [`sample`](Self::sample), with another filter or other address modes.
            #[track_caller]
            pub fn sample_with(&self, sampler: Sampler, $($position: $ty),*) -> F::Value
            where
                F: Filterable,
            {
                self.sample_level(sampler, $($position,)* 0.0)
            }

            /// [`sample_with`](Self::sample_with) at a mip level, which is clamped to those that there
            /// are. A linear filter blends the levels on both sides of a fraction.
            #[track_caller]
            pub fn sample_level(&self, sampler: Sampler, $($position: $ty,)* level: f32) -> F::Value
            where
                F: Filterable,
            {
                let _ = (sampler, $($position,)* level);
                device_only("sampling a texture")
            }
        }
    };
}

kernel_side!(Texture, texel(x, y), position(uv: Vec2));
kernel_side!(Texture3d, texel(x, y, z), position(uvw: Vec3));
kernel_side!(TextureArray, texel(x, y, layer), position(uv: Vec2, layer: usize));
