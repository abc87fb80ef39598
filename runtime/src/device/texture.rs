//! A kernel's side of a texture.

use super::device_only;
use crate::texture::{Format, Texture};

impl<F: Format> Texture<F> {
    /// In a kernel, the texel in column `x` of row `y`. Out of bounds, the kernel panics.
    ///
    /// # Panics
    ///
    /// On the host, which has [`read`](Self::read).
    #[track_caller]
    pub fn load(&self, x: usize, y: usize) -> F::Value {
        let _ = (x, y);
        device_only("`Texture::load`")
    }

    /// In a kernel, sets the texel in column `x` of row `y`. Out of bounds, the kernel panics.
    ///
    /// # Panics
    ///
    /// On the host, which has [`write`](Self::write).
    #[track_caller]
    pub fn store(&mut self, x: usize, y: usize, value: F::Value) {
        let _ = (x, y, value);
        device_only("`Texture::store`")
    }
}
