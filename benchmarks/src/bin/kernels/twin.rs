//! Runs hand-written WGSL on raw wgpu, and times it by the device's clock.

use crate::Outcome;
use laneguard::wgpu;
use std::time::Duration;

pub struct Twin {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    workgroups: [u32; 2],
    size: u32,
}

/// Which of its run-time checks wgpu adds to a shader.
#[derive(Clone, Copy)]
pub enum Checks {
    Default,
    Off,
}

impl Twin {
    pub fn new(
        (device, queue): (&wgpu::Device, &wgpu::Queue),
        wgsl: &str,
        checks: Checks,
        bindings: &[wgpu::BufferBinding<'_>],
        workgroups: [u32; 2],
        size: u32,
    ) -> Self {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: None, source };
        let module = match checks {
            Checks::Default => device.create_shader_module(descriptor),
            // SAFETY: each twin's loops end, and it stays within the buffers that it is given.
            Checks::Off => unsafe {
                device.create_shader_module_trusted(
                    descriptor,
                    wgpu::ShaderRuntimeChecks::unchecked(),
                )
            },
        };
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let entry = |(binding, buffer): (u32, &_)| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::BindingResource::Buffer(Clone::clone(buffer)),
        };
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &(0..).zip(bindings).map(entry).collect::<Vec<_>>(),
        });
        Self { device: device.clone(), queue: queue.clone(), pipeline, bindings, workgroups, size }
    }

    pub fn run(&self) -> Outcome<Duration> {
        use wgpu::BufferUsages as Usages;
        let device = &self.device;
        let ty = wgpu::QueryType::Timestamp;
        let queries =
            device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count: 2 });
        let [resolved, readable] =
            [Usages::QUERY_RESOLVE | Usages::COPY_SRC, Usages::MAP_READ | Usages::COPY_DST].map(
                |usage| {
                    device.create_buffer(&wgpu::BufferDescriptor {
                        label: None,
                        size: 16,
                        usage,
                        mapped_at_creation: false,
                    })
                },
            );

        let mut encoder = device.create_command_encoder(&Default::default());
        let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
            query_set: &queries,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        });
        let mut pass = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.set_immediates(0, &self.size.to_ne_bytes());
        pass.dispatch_workgroups(self.workgroups[0], self.workgroups[1], 1);
        drop(pass);
        encoder.resolve_query_set(&queries, 0..2, &resolved, 0);
        encoder.copy_buffer_to_buffer(&resolved, 0, &readable, 0, 16);
        encoder.map_buffer_on_submit(&readable, wgpu::MapMode::Read, .., |_| {});
        self.queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely())?;

        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&readable.get_mapped_range(..)?);
        let nanoseconds =
            end.saturating_sub(start) as f64 * f64::from(self.queue.get_timestamp_period());
        Ok(Duration::from_secs_f64(nanoseconds / 1e9))
    }
}
