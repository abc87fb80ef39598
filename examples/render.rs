//! A kernel fills a vertex buffer, and a wgpu render pass in the same encoder draws it off screen.
//!
//! `cargo run --release --example render [OUTPUT]`
//!
//! The output defaults to `sunflower.png`. Drawing needs a real adapter: the simulator only computes.

use std::error::Error;

use image::RgbaImage;
use laneguard::prelude::*;
use laneguard::texture::Rgba8Unorm;
use laneguard::{Backend, wgpu};

const SIDE: u32 = 768;
const SEEDS: usize = 2000;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

#[gpu]
mod sunflower {
    use laneguard::glam::{Vec2, Vec3};
    use laneguard::prelude::*;

    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Seed {
        pub centre: Vec2,
        pub radius: f32,
        pub colour: Vec3,
    }

    /// Each seed lies this part of a full turn from the one before.
    const GOLDEN_TURN: f32 = 0.381_966;

    #[kernel(workgroup_size = 64)]
    pub fn arrange(t: Thread, seeds: &mut [Seed]) {
        let i = t.global_index();
        if i < seeds.len() {
            let distance = ((i as f32 + 0.5) / seeds.len() as f32).sqrt();
            let angle = (i as f32 * GOLDEN_TURN).fract() * core::f32::consts::TAU;
            seeds[i] = Seed {
                centre: Vec2::new(angle.cos(), angle.sin()) * distance * 0.95,
                radius: (0.45 + 0.3 * distance) / (seeds.len() as f32).sqrt(),
                colour: Vec3::new(0.45, 0.2, 0.05).lerp(Vec3::new(1.0, 0.8, 0.1), distance),
            };
        }
    }
}

/// Draws each seed as a disc.
const DISCS: &str = "
struct Corner {
    @builtin(position) position: vec4f,
    @location(0) offset: vec2f,
    @location(1) colour: vec3f,
}

@vertex fn corner(
    @builtin(vertex_index) index: u32,
    @location(0) centre: vec2f,
    @location(1) radius: f32,
    @location(2) colour: vec3f,
) -> Corner {
    let offset = vec2f(vec2(index % 2, index / 2)) * 2 - 1;
    return Corner(vec4(centre + offset * radius, 0, 1), offset, colour);
}

@fragment fn shade(corner: Corner) -> @location(0) vec4f {
    return vec4(corner.colour, 1 - smoothstep(0.8, 1.0, length(corner.offset)));
}";

fn disc_pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(DISCS.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let seeds = wgpu::VertexBufferLayout {
        array_stride: size_of::<sunflower::Seed>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32, 2 => Float32x3],
    };
    let target =
        wgpu::ColorTargetState { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..FORMAT.into() };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(seeds)],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(target)],
        }),
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

fn canvas(device: &wgpu::Device) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

fn render(gpu: &Gpu, seeds: &mut Buffer<sunflower::Seed>) -> Result<RgbaImage, laneguard::Error> {
    let (device, queue) = gpu.as_wgpu()?;
    let canvas = canvas(device);
    let mut encoder = device.create_command_encoder(&Default::default());
    sunflower::arrange(gpu.threads(seeds.len()).record(&mut encoder), seeds)?;

    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &canvas.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                store: wgpu::StoreOp::Store,
            },
        })],
        ..Default::default()
    });
    pass.set_pipeline(&disc_pipeline(device));
    pass.set_vertex_buffer(0, seeds.as_wgpu()?.slice(..));
    pass.draw(0..4, 0..seeds.len() as u32);
    drop(pass);
    queue.submit([encoder.finish()]);
    // Laneguard does not see the draw, so only a wait would tell of a panic in the kernel.
    gpu.wait()?;

    let mut image = RgbaImage::new(SIDE, SIDE);
    image.copy_from_slice(gpu.wrap_texture::<Rgba8Unorm>(canvas)?.read()?.as_flattened());
    Ok(image)
}

fn main() -> Result<(), Box<dyn Error>> {
    let output = std::env::args().nth(1).unwrap_or_else(|| "sunflower.png".into());
    // An application that has its device already would call `Gpu::from_wgpu(device, queue)`.
    let gpu = Gpu::builder().backend(Backend::Gpu).build()?;
    render(&gpu, &mut gpu.zeroed(SEEDS)?)?.save(&output)?;
    println!("drew {SEEDS} seeds on {} into {output}", gpu.name());
    Ok(())
}

#[test]
fn each_seed_is_drawn_where_the_kernel_put_it() -> Result<(), laneguard::Error> {
    let gpu = Gpu::new()?;
    if gpu.is_simulator() {
        return Ok(());
    }
    let mut seeds = gpu.zeroed(100)?;
    let image = render(&gpu, &mut seeds)?;
    let pixel = |position: f32| ((position + 1.0) * 0.5 * SIDE as f32) as u32;
    for seed in seeds.read()? {
        let red = image[(pixel(seed.centre.x), pixel(-seed.centre.y))][0];
        assert!(red > 100 && (f32::from(red) - seed.colour.x * 255.0).abs() <= 1.0);
    }
    assert_eq!(image[(0, 0)].0, [0, 0, 0, 255]);
    Ok(())
}
