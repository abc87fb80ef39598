// Textures. `Format` and the formats are made from the table in `laneguard-interface`.
//
// Filtering is done here and not by a device's sampler. Those weigh texels in as few as 8 bits, and
// need an optional feature for `f32`.

pub struct Texture<F>;
pub struct Texture3d<F>;
pub struct TextureArray<F>;

pub trait Filterable: Format {}
impl<F: Format> Filterable for F {}

#[derive(Copy, Debug, Eq, PartialEq)]
pub enum FilterMode { Nearest, Linear }

#[derive(Copy, Debug, Eq, PartialEq)]
pub enum AddressMode { ClampToEdge, Repeat, MirrorRepeat, ClampToBorder }

#[derive(Copy, Debug, Eq, PartialEq)]
pub struct Sampler {
    pub filter: FilterMode,
    pub u: AddressMode,
    pub v: AddressMode,
    pub w: AddressMode,
}

impl Sampler {
    pub const LINEAR: Sampler = uniform_sampler(FilterMode::Linear, AddressMode::ClampToEdge);
    pub const NEAREST: Sampler = uniform_sampler(FilterMode::Nearest, AddressMode::ClampToEdge);
    pub fn address(self, mode: AddressMode) -> Sampler { uniform_sampler(self.filter, mode) }
}

fn uniform_sampler(filter: FilterMode, mode: AddressMode) -> Sampler { Sampler { filter, u: mode, v: mode, w: mode } }

impl<F: Format> Texture<F> {
    pub fn width(&self) -> usize { raw_texture_size(self).0 }
    pub fn height(&self) -> usize { raw_texture_size(self).1 }
    pub fn levels(&self) -> usize { raw_texture_size(self).3 }
    pub fn load(&self, x: usize, y: usize) -> <F as Format>::Value {
        assert!((x < self.width()) & (y < self.height()), "texel out of bounds");
        raw_texture_load(self, x, y, 0, 0)
    }
    pub fn load_level(&self, x: usize, y: usize, level: usize) -> <F as Format>::Value { texel_in_level(self, x, y, 0, level, false) }
    pub fn store(&mut self, x: usize, y: usize, value: <F as Format>::Value) {
        assert!((x < self.width()) & (y < self.height()), "texel out of bounds");
        raw_texture_store(self, x, y, 0, value)
    }
    pub fn sample(&self, uv: Vec2) -> <F as Format>::Value { self.sample_with(Sampler::LINEAR, uv) }
    pub fn sample_with(&self, sampler: Sampler, uv: Vec2) -> <F as Format>::Value { filter_layer(self, sampler, uv, 0, 0) }
    pub fn sample_level(&self, sampler: Sampler, uv: Vec2, level: f32) -> <F as Format>::Value {
        filter_levels(sampler, level, self.levels(), |level: usize| -> <F as Format>::Value { filter_layer(self, sampler, uv, 0, level) })
    }
}

impl<F: Format> Texture3d<F> {
    pub fn width(&self) -> usize { raw_texture_size(self).0 }
    pub fn height(&self) -> usize { raw_texture_size(self).1 }
    pub fn depth(&self) -> usize { raw_texture_size(self).2 }
    pub fn levels(&self) -> usize { raw_texture_size(self).3 }
    pub fn load(&self, x: usize, y: usize, z: usize) -> <F as Format>::Value {
        require_texel(self, x, y, z);
        raw_texture_load(self, x, y, z, 0)
    }
    pub fn load_level(&self, x: usize, y: usize, z: usize, level: usize) -> <F as Format>::Value { texel_in_level(self, x, y, z, level, true) }
    pub fn store(&mut self, x: usize, y: usize, z: usize, value: <F as Format>::Value) {
        require_texel(self, x, y, z);
        raw_texture_store(self, x, y, z, value)
    }
    pub fn sample(&self, uvw: Vec3) -> <F as Format>::Value { self.sample_with(Sampler::LINEAR, uvw) }
    pub fn sample_with(&self, sampler: Sampler, uvw: Vec3) -> <F as Format>::Value { filter_volume(self, sampler, uvw, 0) }
    pub fn sample_level(&self, sampler: Sampler, uvw: Vec3, level: f32) -> <F as Format>::Value {
        filter_levels(sampler, level, self.levels(), |level: usize| -> <F as Format>::Value { filter_volume(self, sampler, uvw, level) })
    }
}

impl<F: Format> TextureArray<F> {
    pub fn width(&self) -> usize { raw_texture_size(self).0 }
    pub fn height(&self) -> usize { raw_texture_size(self).1 }
    pub fn layers(&self) -> usize { raw_texture_size(self).2 }
    pub fn levels(&self) -> usize { raw_texture_size(self).3 }
    pub fn load(&self, x: usize, y: usize, layer: usize) -> <F as Format>::Value {
        require_texel(self, x, y, layer);
        raw_texture_load(self, x, y, layer, 0)
    }
    pub fn load_level(&self, x: usize, y: usize, layer: usize, level: usize) -> <F as Format>::Value { texel_in_level(self, x, y, layer, level, false) }
    pub fn store(&mut self, x: usize, y: usize, layer: usize, value: <F as Format>::Value) {
        require_texel(self, x, y, layer);
        raw_texture_store(self, x, y, layer, value)
    }
    pub fn sample(&self, uv: Vec2, layer: usize) -> <F as Format>::Value { self.sample_with(Sampler::LINEAR, uv, layer) }
    pub fn sample_with(&self, sampler: Sampler, uv: Vec2, layer: usize) -> <F as Format>::Value {
        require_layer(layer, self.layers());
        filter_layer(self, sampler, uv, layer, 0)
    }
    pub fn sample_level(&self, sampler: Sampler, uv: Vec2, layer: usize, level: f32) -> <F as Format>::Value {
        require_layer(layer, self.layers());
        filter_levels(sampler, level, self.levels(), |level: usize| -> <F as Format>::Value { filter_layer(self, sampler, uv, layer, level) })
    }
}

fn require_texel<X>(texture: &X, x: usize, y: usize, z: usize) {
    let (width, height, depth, _) = raw_texture_size(texture);
    assert!((x < width) & (y < height) & (z < depth), "texel out of bounds");
}

fn require_layer(layer: usize, layers: usize) {
    assert!(layer < layers, "layer out of bounds: the texture has {} but the layer is {}", layers, layer);
}

// An empty texture has one texel all the same, which is zero.
fn level_side(side: usize, level: usize) -> usize { side.wrapping_shr(level as u32).max(1) }

fn texel_in_level<X, T>(texture: &X, x: usize, y: usize, z: usize, level: usize, is_volume: bool) -> T {
    let (width, height, depth, levels) = raw_texture_size(texture);
    assert!(level < levels, "mip level out of bounds: the texture has {} but the level is {}", levels, level);
    let within = |at: usize, side: usize| (at < side) & (at < level_side(side, level));
    assert!(within(x, width) & within(y, height) & if is_volume { within(z, depth) } else { z < depth }, "texel out of bounds");
    raw_texture_load(texture, x, y, z, level)
}

// A column, a row or a slice. One that is not `inside` counts as zero.
#[derive(Copy)]
struct TexelTap { at: usize, inside: bool }

// The taps on both sides of a position along one axis, and the share of the second. With
// `FilterMode::Nearest`, only the first counts.
fn texel_taps(filter: FilterMode, mode: AddressMode, position: f32, side: usize) -> (TexelTap, TexelTap, f32) {
    let reduced = match mode {
        AddressMode::Repeat => position - position.floor(),
        AddressMode::MirrorRepeat => position - 2.0 * (position * 0.5).floor(),
        _ => position,
    };
    let texels = reduced * side as f32 - if filter == FilterMode::Linear { 0.5 } else { 0.0 };
    let bounded = raw_min(raw_max(texels, -2.0), 2.0 * side as f32);
    let (before, count) = (bounded.floor(), side as i32);
    let tap = |index: i32| {
        let folded = match mode {
            AddressMode::Repeat => raw_select(index < 0, count - 1, raw_select(index < count, index, 0)),
            AddressMode::MirrorRepeat => index.min(2 * count - 1 - index),
            _ => index,
        };
        let inside = if mode == AddressMode::ClampToBorder { (index as usize) < side } else { true };
        TexelTap { at: (folded.max(0) as usize).min(side - 1), inside }
    };
    (tap(before as i32), tap(before as i32 + 1), bounded - before)
}

fn blend_texels<T>(a: T, b: T, share: f32) -> T { a * (1.0 - share) + b * share }

fn tapped_texel<X, T>(texture: &X, x: TexelTap, y: TexelTap, z: TexelTap, level: usize) -> T {
    let texel: T = raw_texture_load(texture, x.at, y.at, z.at, level);
    if x.inside & y.inside & z.inside { texel } else { raw_zeroed() }
}

fn blend_square<X, T>(texture: &X, x: (TexelTap, TexelTap, f32), y: (TexelTap, TexelTap, f32), z: TexelTap, level: usize) -> T {
    let row = |y: TexelTap| -> T { blend_texels::<T>(tapped_texel(texture, x.0, y, z, level), tapped_texel(texture, x.1, y, z, level), x.2) };
    blend_texels(row(y.0), row(y.1), y.2)
}

fn filter_layer<X, T>(texture: &X, sampler: Sampler, uv: Vec2, layer: usize, level: usize) -> T {
    let (width, height, _, _) = raw_texture_size(texture);
    let x = texel_taps(sampler.filter, sampler.u, uv.x, level_side(width, level));
    let y = texel_taps(sampler.filter, sampler.v, uv.y, level_side(height, level));
    let z = TexelTap { at: layer, inside: true };
    if sampler.filter == FilterMode::Nearest { tapped_texel(texture, x.0, y.0, z, level) } else { blend_square(texture, x, y, z, level) }
}

fn filter_volume<X, T>(texture: &X, sampler: Sampler, uvw: Vec3, level: usize) -> T {
    let (width, height, depth, _) = raw_texture_size(texture);
    let x = texel_taps(sampler.filter, sampler.u, uvw.x, level_side(width, level));
    let y = texel_taps(sampler.filter, sampler.v, uvw.y, level_side(height, level));
    let z = texel_taps(sampler.filter, sampler.w, uvw.z, level_side(depth, level));
    if sampler.filter == FilterMode::Nearest {
        tapped_texel(texture, x.0, y.0, z.0, level)
    } else {
        blend_texels::<T>(blend_square(texture, x, y, z.0, level), blend_square(texture, x, y, z.1, level), z.2)
    }
}

fn filter_levels<T>(sampler: Sampler, level: f32, levels: usize, filtered: impl Fn(usize) -> T) -> T {
    let last = levels - 1;
    let bounded = raw_min(raw_max(level, 0.0), last as f32);
    let is_linear = sampler.filter == FilterMode::Linear;
    let finer = (if is_linear { bounded } else { (bounded - 0.5).ceil() } as usize).min(last);
    let (value, share) = (filtered(finer), bounded - finer as f32);
    if is_linear & (share > 0.0) { blend_texels(value, filtered((finer + 1).min(last)), share) } else { value }
}

// What `store` writes to a texture in sRGB.
fn encode_srgb(colour: Vec4) -> Vec4 {
    let encode = |light: f32| {
        let curved = 1.055 * raw_pow(raw_max(light, 0.0031308), 1.0 / 2.4) - 0.055;
        raw_select(light <= 0.0031308, 12.92 * light, curved)
    };
    vec4(encode(colour.x), encode(colour.y), encode(colour.z), colour.w)
}
