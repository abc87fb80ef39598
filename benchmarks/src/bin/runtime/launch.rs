//! The cost of a tiny launch with a changing argument.

use laneguard::{Backend, Feature, Gpu, wgpu};

use crate::kernels::add;
use crate::{Result, race, raw_buffer, raw_wait, verdict};

const LAUNCHES: u32 = 10_000;
const ROUNDS: usize = 11;
const TARGET: f64 = 1.3;

pub fn run(gpu: &Gpu) -> Result<bool> {
    let (device, queue) = gpu.as_wgpu()?;
    let plain = Gpu::builder().backend(Backend::Gpu).without(Feature::Immediates).build()?;
    if !gpu.has(Feature::Immediates) {
        return Err("the raw side of the launch benchmark needs immediates".into());
    }
    let (bare, changing) = (Raw::new(device, false), Raw::new(device, true));
    let mut cells = [gpu.zeroed::<u32>(64)?, plain.zeroed(64)?];
    let [mut ours, mut ours_plain] = cells.each_mut().map(|cells| {
        move || {
            let gpu = cells.gpu().clone();
            (0..LAUNCHES).try_for_each(|step| add(gpu.threads(64), step, cells))?;
            Ok(gpu.wait()?)
        }
    });
    let times = race(
        ROUNDS,
        [
            &mut ours,
            &mut ours_plain,
            &mut || changing.run(device, queue, 512),
            &mut || changing.run(device, queue, LAUNCHES),
            &mut || bare.run(device, queue, 512),
            &mut || bare.run(device, queue, LAUNCHES),
        ],
    )?;

    let rounds = ROUNDS as u32 + 1;
    let sum = (0..LAUNCHES).sum::<u32>() * rounds;
    assert_eq!([cells[0].read()?, cells[1].read()?], [[sum; 64]; 2]);
    assert_eq!(gpu.wrap_buffer::<u32>(changing.cells)?.read()?, [2 * sum; 64]);
    assert_eq!(gpu.wrap_buffer::<u32>(bare.cells)?.read()?, [2 * LAUNCHES * rounds; 64]);

    println!("{LAUNCHES} launches of 64 threads and a wait, in microseconds a launch");
    let names = [
        "laneguard",
        "laneguard, without immediates",
        "raw, changing argument, 512 a submit",
        "raw, changing argument, one pass",
        "raw, no argument, 512 a submit",
        "raw, no argument, one pass",
    ];
    for (name, seconds) in names.into_iter().zip(times) {
        println!("{name:38} {:6.2}", seconds * 1e6 / f64::from(LAUNCHES));
    }
    let ratio = times[0] / times[2..].iter().copied().fold(f64::INFINITY, f64::min);
    println!("ratio to the best raw path: {ratio:.2}  {}", verdict(ratio <= TARGET));
    Ok(ratio <= TARGET)
}

/// The same addition on raw wgpu, with its bind group ready and no index checked.
struct Raw {
    cells: wgpu::Buffer,
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
    takes_argument: bool,
}

impl Raw {
    fn new(device: &wgpu::Device, takes_argument: bool) -> Self {
        let amount =
            if takes_argument { "var<immediate> amount: u32;" } else { "const amount = 1u;" };
        let source = wgpu::ShaderSource::Wgsl(
            format!(
                "{amount}
                @group(0) @binding(0) var<storage, read_write> cells: array<u32>;
                @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3<u32>) {{
                    cells[id.x] += amount;
                }}"
            )
            .into(),
        );
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let cells =
            raw_buffer(device, 256, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC);
        let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: cells.as_entire_binding() }],
        });
        Self { cells, pipeline, bind_group, takes_argument }
    }

    fn run(&self, device: &wgpu::Device, queue: &wgpu::Queue, per_submit: u32) -> Result<()> {
        for first in (0..LAUNCHES).step_by(per_submit as usize) {
            let mut encoder = device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &self.bind_group, &[]);
            for step in first..LAUNCHES.min(first + per_submit) {
                if self.takes_argument {
                    pass.set_immediates(0, &step.to_ne_bytes());
                }
                pass.dispatch_workgroups(1, 1, 1);
            }
            drop(pass);
            queue.submit([encoder.finish()]);
        }
        raw_wait(device)
    }
}
