//! Draws a Julia set on a web page's canvas.

use laneguard::glam::{Vec2, vec2};
use laneguard::prelude::*;
use wasm_bindgen::Clamped;
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, ImageData};

#[kernel(workgroup_size = (8, 8))]
fn julia(t: Thread, c: Vec2, pixels: &mut Tensor<u32, 2>, side: u32) {
    let Dim3 { x, y, .. } = t.global_id();
    if pixels.contains([y, x]) {
        let (mut z, mut steps) = (vec2(x as f32, y as f32) / side as f32 * 3.2 - 1.6, 0);
        while steps < 63 && z.length_squared() < 4.0 {
            z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
            steps += 1;
        }
        let (red, green, blue) = (steps * 4, steps * steps / 16, 64 + steps * 2);
        pixels[[y, x]] = red | (green << 8) | (blue << 16) | (255 << 24);
    }
}

#[wasm_bindgen]
pub struct Painter(Gpu);

#[wasm_bindgen]
impl Painter {
    pub async fn open() -> Result<Painter, JsError> {
        Ok(Self(Gpu::new_async().await?))
    }

    pub async fn draw(
        &self,
        canvas: &CanvasRenderingContext2d,
        side: u32,
        angle: f32,
    ) -> Result<(), JsValue> {
        let bytes = self.render(side, angle).await.map_err(JsError::from)?;
        let image = ImageData::new_with_u8_clamped_array(Clamped(&bytes), side)?;
        canvas.put_image_data(&image, 0.0, 0.0)
    }

    async fn render(&self, side: u32, angle: f32) -> Result<Vec<u8>, laneguard::Error> {
        let (c, shape) = (Vec2::from_angle(angle) * 0.7885, [side as usize; 2]);
        let mut pixels = self.0.zeroed(shape[0] * shape[1])?;
        julia(self.0.threads((side, side)), c, &mut pixels.tensor_mut(shape)?, side)?;
        Ok(pixels.read_async().await?.into_iter().flat_map(u32::to_le_bytes).collect())
    }
}
