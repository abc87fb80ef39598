use laneguard::layout::{Access, ParameterKind};
use laneguard::prelude::*;
use laneguard::texture::R32Uint;
use laneguard::wgpu::util::DeviceExt;
use laneguard::wgpu::{self, BufferUsages};
use laneguard::{Error, Feature, bytemuck};

use super::{Outcome, add, assert_says, hardware, increase, numbers};

/// An application's own device, with wgpu's default features and limits.
struct Application {
    device: wgpu::Device,
    queue: wgpu::Queue,
    gpu: Gpu,
}

impl Application {
    fn start() -> Result<Option<Self>, Error> {
        Ok(hardware()?.map(|_| {
            let adapter = Gpu::adapters().remove(0);
            let (device, queue) =
                pollster::block_on(adapter.request_device(&Default::default())).unwrap();
            Self { gpu: Gpu::from_wgpu(device.clone(), queue.clone()), device, queue }
        }))
    }

    fn buffer(&self, words: &[u32], usage: BufferUsages) -> wgpu::Buffer {
        let contents = bytemuck::cast_slice(words);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    }

    fn storage(&self, words: &[u32]) -> wgpu::Buffer {
        self.buffer(words, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
    }

    fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Reads with wgpu alone.
    fn read(&self, buffer: &wgpu::Buffer, len: usize) -> Vec<u32> {
        let staging = self.buffer(&vec![0; len], BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut encoder = self.encoder();
        encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, staging.size());
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., Result::unwrap);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        bytemuck::cast_slice(&staging.get_mapped_range(..).unwrap()).to_vec()
    }
}

#[test]
fn work_on_shared_buffers_keeps_its_order_with_the_application_s() -> Outcome {
    let Some(app) = Application::start()? else { return Ok(()) };
    let gpu = &app.gpu;
    assert!(!gpu.has(Feature::Immediates) && *gpu.limits() == wgpu::Limits::default());
    let raw = app.storage(&[1, 2, 3]);
    let (input, mut output) = (gpu.wrap_buffer::<u32>(raw.clone())?, gpu.zeroed::<u32>(3)?);
    add(gpu.threads(3), 10, &input, &mut output)?;
    app.queue.write_buffer(&raw, 0, &[0; 12]);
    let given = output.as_wgpu()?.clone();
    assert_eq!(app.read(&given, 3), [11, 12, 13]);
    add(gpu.threads(3), 7, &input, &mut output)?;
    assert_eq!(app.read(&given, 3), [7, 7, 7]);
    Ok(())
}

#[test]
fn recorded_launches_run_when_and_where_the_encoder_has_them() -> Outcome {
    let Some(app) = Application::start()? else { return Ok(()) };
    let gpu = &app.gpu;
    let (mut cells, snapshot) = (gpu.upload(&[1u32, 2])?, app.storage(&[0, 0]));
    let mut encoder = app.encoder();
    increase(gpu.threads(2).record(&mut encoder), 10, &mut cells)?;
    encoder.copy_buffer_to_buffer(cells.as_wgpu()?, 0, &snapshot, 0, 8);
    let one = gpu.upload(&[1])?;
    increase(gpu.workgroups_indirect(&one).record(&mut encoder), 100, &mut cells)?;
    increase(gpu.threads(2), 1000, &mut cells)?;
    assert_eq!(cells.read()?, [1001, 1002]);

    app.queue.submit([encoder.finish()]);
    assert_eq!((cells.read()?, app.read(&snapshot, 2)), (vec![1111, 1112], vec![1011, 1012]));
    Ok(())
}

#[test]
fn a_recorded_launch_reports_its_panic_only_if_it_is_submitted() -> Outcome {
    let Some(app) = Application::start()? else { return Ok(()) };
    let gpu = &app.gpu;
    let (input, mut short) = (gpu.upload(&numbers(5))?, gpu.zeroed::<u32>(4)?);
    add(gpu.threads(5).record(&mut app.encoder()), 1, &input, &mut short)?;
    gpu.wait()?;

    for by_wait in [false, true] {
        let mut encoder = app.encoder();
        add(gpu.threads(5).record(&mut encoder), 1, &input, &mut short)?;
        gpu.wait()?;
        app.queue.submit([encoder.finish()]);
        let result = if by_wait { gpu.wait() } else { short.to_buffer()?.read().map(drop) };
        assert!(matches!(result, Err(Error::Panic { kernel: "add", thread: 4, .. })), "{result:?}");
        assert_eq!(short.read()?, [1, 2, 3, 4]);
    }
    Ok(())
}

#[test]
fn unfit_wgpu_buffers_are_errors_and_harm_no_other_work() -> Outcome {
    let (Some(app), Some(other)) = (Application::start()?, Application::start()?) else {
        return Ok(());
    };
    let gpu = &app.gpu;
    let mut own = gpu.zeroed::<u32>(2)?;
    increase(gpu.threads(2), 1, &mut own)?;

    let vertices = app.buffer(&[0], BufferUsages::VERTEX);
    assert_says(&gpu.wrap_buffer::<u32>(vertices).unwrap_err(), &["STORAGE"]);
    assert_says(&gpu.wrap_buffer::<[u32; 3]>(app.storage(&[0; 4])).unwrap_err(), &["16", "12"]);
    let mut sealed = gpu.wrap_buffer::<u32>(app.buffer(&[5, 6], BufferUsages::STORAGE))?;
    assert_says(&sealed.read().unwrap_err(), &["COPY_SRC"]);
    assert_says(&sealed.write(&[0, 0]).unwrap_err(), &["COPY_DST"]);
    assert_eq!(sealed.to_buffer()?.read()?, [5, 6]);

    let raw = app.storage(&[0, 0]);
    let (twin, mut wrapped) = (gpu.wrap_buffer::<u32>(raw.clone())?, gpu.wrap_buffer(raw.clone())?);
    assert_says(
        &add(gpu.threads(2), 1, &twin, &mut wrapped).unwrap_err(),
        &["`input` and `output`"],
    );
    assert!(matches!(wrapped.copy_from(&twin), Err(Error::Aliased { .. })));

    let mut foreign = gpu.wrap_buffer::<u32>(other.storage(&[0]))?;
    assert!(matches!(increase(gpu.threads(1), 1, &mut foreign), Err(Error::Backend { .. })));

    increase(gpu.threads(2), 1, &mut wrapped)?;
    increase(gpu.threads(2), 1, &mut own)?;
    raw.destroy();
    increase(gpu.threads(2), 1, &mut wrapped)?;
    assert_eq!(own.read()?, [2, 2]);
    assert_says(&gpu.wait().unwrap_err(), &["destroyed"]);
    assert_says(&wrapped.read().unwrap_err(), &["destroyed"]);
    gpu.wait()
}

#[kernel(workgroup_size = (1, 1))]
fn copy_texels(t: Thread, from: &Texture<R32Uint>, to: &mut Texture<R32Uint>) {
    let id = t.global_id();
    to.store(id.x, id.y, from.load(id.x, id.y));
}

#[test]
fn a_resource_and_a_wrapper_of_it_cannot_meet_in_a_launch() -> Outcome {
    let Some(app) = Application::start()? else { return Ok(()) };
    let gpu = &app.gpu;
    let is_refused = |result: Outcome| matches!(result, Err(Error::Aliased { .. }));
    let mut own = gpu.zeroed::<u32>(4)?;
    let mut twin = gpu.wrap_buffer::<u32>(own.as_wgpu()?.clone())?;
    assert!(is_refused(add(gpu.threads(4), 1, &own, &mut twin)));
    assert!(is_refused(add(gpu.threads(2), 1, &twin.slice(1..3)?, &mut own.slice_mut(2..)?)));
    assert!(is_refused(add(gpu.threads(4).record(&mut app.encoder()), 1, &twin, &mut own)));

    let mut own = gpu.texture::<R32Uint>(1, 1)?;
    let wrap = || gpu.wrap_texture::<R32Uint>(own.as_wgpu()?.clone());
    let (first, mut second) = (wrap()?, wrap()?);
    assert!(is_refused(copy_texels(gpu.threads((1, 1)), &first, &mut second)));
    assert!(is_refused(copy_texels(gpu.threads((1, 1)), &first, &mut own)));
    copy_texels(gpu.threads((1, 1)), &first, &mut gpu.texture(1, 1)?)?;
    gpu.wait()
}

#[test]
fn a_lost_device_is_an_error_from_every_call() -> Outcome {
    for warm in [false, true] {
        let Some(app) = Application::start()? else { return Ok(()) };
        let gpu = &app.gpu;
        let mut cells = gpu.upload(&numbers(100_000))?;
        if warm {
            increase(gpu.threads(1), 1, &mut cells)?;
            cells.read()?;
        }
        app.device.destroy();
        let launched = increase(gpu.threads(1), 1, &mut cells);
        assert_eq!(launched.and_then(|()| cells.read()), Err(Error::DeviceLost));
        assert_eq!(gpu.wait(), Err(Error::DeviceLost));
        assert_eq!(pollster::block_on(cells.read_async()), Err(Error::DeviceLost));
        assert_eq!(cells.fill(1), Err(Error::DeviceLost));
        assert_eq!(increase(gpu.threads(1), 1, &mut cells), Err(Error::DeviceLost));
        assert_eq!(gpu.zeroed::<u32>(1).unwrap_err(), Error::DeviceLost);
    }
    Ok(())
}

#[test]
fn the_simulator_has_no_wgpu_objects() -> Outcome {
    let gpu = Gpu::simulator();
    assert!(matches!(gpu.as_wgpu(), Err(Error::Unsupported { .. })));
    assert_says(&gpu.zeroed::<u32>(1)?.as_wgpu().unwrap_err(), &["simulator"]);
    Ok(())
}

#[test]
fn the_portable_shader_runs_on_raw_wgpu_from_its_layout_alone() -> Outcome {
    let Some(app) = Application::start()? else { return Ok(()) };
    let (device, layout) = (&app.device, add::LAYOUT);
    let (input, output) = (app.storage(&numbers(100)), app.storage(&[0; 100]));
    let mut arguments = vec![0; layout.arguments_size as usize / 4];
    let mut bindings = Vec::new();
    for parameter in layout.parameters {
        match (parameter.name, parameter.kind) {
            ("amount", ParameterKind::Value { offset, size: 4, .. }) => {
                arguments[offset as usize / 4] = 5
            }
            (name, ParameterKind::Buffer { binding, access, length_offset, .. }) => {
                arguments[length_offset as usize / 4] = 100;
                let ty = wgpu::BufferBindingType::Storage { read_only: access == Access::Read };
                bindings.push((binding, ty, if name == "input" { &input } else { &output }));
            }
            other => panic!("unexpected parameter {other:?}"),
        }
    }
    let arguments = app.buffer(&arguments, BufferUsages::UNIFORM);
    bindings.push((0, wgpu::BufferBindingType::Uniform, &arguments));

    let (slots, entries): (Vec<_>, Vec<_>) = (bindings.into_iter())
        .map(|(binding, ty, buffer)| {
            let ty =
                wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
            let visibility = wgpu::ShaderStages::COMPUTE;
            let slot = wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            (slot, wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
        })
        .unzip();
    let label = None;
    let slots = device
        .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &slots });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label,
        layout: &slots,
        entries: &entries,
    });
    let source = wgpu::ShaderSource::Wgsl(add::WGSL.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&slots)],
            ..Default::default()
        })),
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
        entry_point: Some(layout.entry_point),
        compilation_options: Default::default(),
        cache: None,
    });
    let mut encoder = app.encoder();
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(100u32.div_ceil(layout.workgroup_size[0]), 1, 1);
    drop(pass);
    app.queue.submit([encoder.finish()]);
    assert!(app.read(&output, 100).into_iter().eq(5..105));
    Ok(())
}
