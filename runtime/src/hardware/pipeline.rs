//! Compiles kernels for the device, and caches their bind groups.

use std::collections::hash_map::Entry;
use std::num::NonZeroU64;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use foldhash::HashMap;
use laneguard_interface::Safeguards;
use smallvec::SmallVec;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BindingResource, BindingType, BufferBinding, BufferBindingType, TextureUsages};

use super::watch::{self, Shadow};
use super::{Hardware, texture};
use crate::assembly::{Assembled, Backend, Demands};
use crate::gpu::Common;
use crate::kernel::{Choice, Kernel, Variant};
use crate::launch::dispatch::{Binding, Dispatch};
use crate::layout::{Access, ParameterKind};
use crate::memory::Block;
use crate::platform::SUBGROUP_DIRECTIVES;
use crate::{Error, Feature};

/// A program that binds ever new views would otherwise fill the cache for ever.
const MOST_BIND_GROUPS: usize = 2048;

pub(crate) struct Pipeline {
    pub raw: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
    pub source: Assembled,
    pub prints: bool,
    pub tables: Option<wgpu::Buffer>,
}

impl AsRef<Assembled> for Pipeline {
    fn as_ref(&self) -> &Assembled {
        &self.source
    }
}

/// A pipeline's address, and the block, offset and size of each binding.
type BindGroupKey = (usize, SmallVec<[[u64; 3]; 6]>);

#[derive(Default)]
pub(super) struct BindGroups {
    groups: HashMap<BindGroupKey, Arc<wgpu::BindGroup>>,
    /// The keys that name each block. Some may have gone with another block since.
    by_block: HashMap<u64, Vec<BindGroupKey>>,
    /// How many groups have been added since the cache was last emptied.
    added: usize,
}

impl BindGroups {
    pub(super) fn forget(&mut self, block: u64) {
        for key in self.by_block.remove(&block).unwrap_or_default() {
            self.groups.remove(&key);
        }
    }

    /// The group for some blocks, each with the offset and the size that are bound.
    pub(super) fn get<'a>(
        &mut self,
        pipeline: &Arc<Pipeline>,
        bindings: impl Iterator<Item = (&'a Block, u64, u64)> + Clone,
        create: impl FnOnce() -> Result<wgpu::BindGroup, Error>,
    ) -> Result<Arc<wgpu::BindGroup>, Error> {
        if self.added >= MOST_BIND_GROUPS {
            *self = Self::default();
        }
        let bound = bindings.clone().map(|(block, offset, size)| [block.id, offset, size]);
        match self.groups.entry((Arc::as_ptr(pipeline).addr(), bound.collect())) {
            Entry::Occupied(cached) => Ok(cached.get().clone()),
            Entry::Vacant(slot) => {
                let group = create()?;
                for (block, ..) in bindings {
                    block.bound.store(true, Ordering::Relaxed);
                    self.by_block.entry(block.id).or_default().push(slot.key().clone());
                }
                self.added += 1;
                Ok(slot.insert(Arc::new(group)).clone())
            }
        }
    }
}

impl Backend for Hardware {
    type Built = Pipeline;

    fn choose_variant(&self, dispatch: &Dispatch<'_>) -> Result<&'static Variant, Error> {
        let kernel = dispatch.plan.kernel;
        let lanes = || self.lanes(kernel.layout.workgroup_size);
        let Common { features, limits, detects_races, .. } = &*self.common;
        let variant =
            kernel.choose_variant(*features, limits, *detects_races, || Ok(lanes()?.order))?;
        // What an adapter reports is often wider than what it does, so the probe decides.
        if let Some(wanted) = &kernel.subgroup_size
            && let Some(size) = lanes()?.size.filter(|size| !wanted.contains(size))
        {
            let (least, most) = (wanted.start(), wanted.end());
            let sizes =
                if least == most { least.to_string() } else { format!("{least} to {most}") };
            return Err(Error::unsupported(format!(
                "{kernel} needs subgroups of {sizes} lanes, and this device's have {size}"
            )));
        }
        Ok(variant)
    }

    fn omissions(&self) -> Safeguards {
        if self.skips_checks.load(Ordering::Relaxed) { Safeguards::ALL } else { Safeguards::NONE }
    }

    fn build(
        &self,
        dispatch: &Dispatch<'_>,
        variant: &'static Variant,
        demands: Demands,
    ) -> Result<Arc<Pipeline>, Error> {
        let kernel = dispatch.plan.kernel;
        let argument_bytes = kernel.argument_block().words as u32 * 4;
        let adapter = self.device.adapter_info();
        let choices = demands.choices(kernel, variant, &self.common, Some(&adapter));
        let mut source = variant.assemble(&choices);
        if !variant.watched.is_empty() {
            source.push(&watch::routine(kernel, variant.watched), 0);
        }
        if variant.needs.contains(&Feature::Subgroups) {
            source.wgsl.insert_str(0, SUBGROUP_DIRECTIVES);
        }
        let Assembled { ref wgsl, immediates, uses_status, tables, .. } = source;
        let label = Some(kernel.name);
        let entries = layout_entries(kernel, &source);
        let device = &self.device;
        let layout = self.guard(kernel, || {
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label,
                entries: &entries,
            })
        })?;
        let raw = self.guard(kernel, || {
            let descriptor = wgpu::ShaderModuleDescriptor {
                label,
                source: wgpu::ShaderSource::Wgsl(wgsl.into()),
            };
            // Without the bound, drivers for the CPU lose what a lane loaded in a loop's last turn.
            let force_loop_bounding = adapter.device_type == wgpu::DeviceType::Cpu;
            let checks = wgpu::ShaderRuntimeChecks {
                force_loop_bounding,
                ..wgpu::ShaderRuntimeChecks::unchecked()
            };
            // SAFETY: the shader must have no endless loop, no index out of bounds and no undefined
            // division. The kernel's `Seal` promises that of the text that was assembled, since the
            // cache runs it only for launches that meet the goals of all that it omits. The routines
            // that we add have no loops or indices, and divide only by what they have made positive.
            // The loop probe ends, and indexes only the record that `add_launch` reserves. The watch
            // ends, divides by no zero, and indexes only cells that `Shadow` has made room for.
            let module = unsafe { device.create_shader_module_trusted(descriptor, checks) };
            let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &[Some(&layout)],
                immediate_size: if immediates { argument_bytes } else { 0 },
            });
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&layout),
                module: &module,
                entry_point: None,
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: !choices.contains(&Choice::ZeroShared),
                    ..Default::default()
                },
                cache: None,
            })
        })?;
        let (contents, usage) = (bytemuck::cast_slice(tables), wgpu::BufferUsages::STORAGE);
        let upload = || device.create_buffer_init(&BufferInitDescriptor { label, contents, usage });
        let tables = (!tables.is_empty()).then(|| self.guard(kernel, upload)).transpose()?;
        Ok(Arc::new(Pipeline {
            raw,
            layout,
            source,
            tables,
            prints: uses_status && kernel.prints(),
        }))
    }
}

impl Hardware {
    pub(super) fn bind_group(
        &self,
        cache: &mut BindGroups,
        pipeline: &Arc<Pipeline>,
        dispatch: &Dispatch<'_>,
        shadow: Option<&Shadow>,
    ) -> Result<Arc<wgpu::BindGroup>, Error> {
        let bindings =
            dispatch.bindings.iter().map(|it| (&*it.allocation.block, it.offset, it.size));
        let bindings = bindings.chain(shadow.map(|it| (&*it.memory.block, 0, it.bytes)));
        cache.get(pipeline, bindings, || self.create_bind_group(pipeline, dispatch, shadow))
    }

    fn create_bind_group(
        &self,
        pipeline: &Pipeline,
        dispatch: &Dispatch<'_>,
        shadow: Option<&Shadow>,
    ) -> Result<wgpu::BindGroup, Error> {
        let (fixtures, kernel) = (self.fixtures()?, dispatch.plan.kernel);
        let argument_bytes = (dispatch.plan.arguments.len() as u64 * 4).next_multiple_of(16);
        let arguments =
            (!pipeline.source.immediates).then(|| window(&fixtures.arena, 0, argument_bytes));
        let views =
            kernel.resources().zip(&dispatch.bindings).map(|(kind, it)| self.view_for(kind, it));
        let views = views.collect::<Result<Vec<_>, _>>()?;
        let parameters = dispatch.bindings.iter().zip(&views).map(|(binding, view)| match view {
            Some(view) => Some(BindingResource::TextureView(view)),
            None => Some(window(binding.allocation.buffer(), binding.offset, binding.size)),
        });
        let status = pipeline.source.uses_status.then(|| fixtures.status.as_entire_binding());
        let tables = pipeline.tables.as_ref().map(wgpu::Buffer::as_entire_binding);
        let shadow = shadow.map(|it| window(it.memory.buffer(), 0, it.bytes));
        let entries: Vec<_> = (0..)
            .zip([arguments].into_iter().chain(parameters).chain([status, tables, shadow]))
            .filter_map(|(binding, slot)| Some(wgpu::BindGroupEntry { binding, resource: slot? }))
            .collect();
        let descriptor = wgpu::BindGroupDescriptor {
            label: Some(kernel.name),
            layout: &pipeline.layout,
            entries: &entries,
        };
        self.guard(kernel, || self.device.create_bind_group(&descriptor))
    }

    /// The view to bind, if the parameter is a texture.
    fn view_for(
        &self,
        kind: ParameterKind,
        binding: &Binding<'_>,
    ) -> Result<Option<wgpu::TextureView>, Error> {
        let ParameterKind::Texture { format, shape, .. } = kind else { return Ok(None) };
        let usage = if binding.writes {
            TextureUsages::STORAGE_BINDING
        } else {
            TextureUsages::TEXTURE_BINDING
        };
        let levels = binding.offset as u32..(binding.offset + binding.size) as u32;
        self.view(binding.allocation.texture(), (format, shape), levels, usage).map(Some)
    }
}

pub(super) fn window(buffer: &wgpu::Buffer, offset: u64, size: u64) -> BindingResource<'_> {
    BindingResource::Buffer(BufferBinding { buffer, offset, size: NonZeroU64::new(size) })
}

fn layout_entries(
    kernel: &Kernel,
    &Assembled { immediates, uses_status, tables, watched, .. }: &Assembled,
) -> Vec<wgpu::BindGroupLayoutEntry> {
    let buffer = |ty, has_dynamic_offset| BindingType::Buffer {
        ty,
        has_dynamic_offset,
        min_binding_size: None,
    };
    let storage = |read_only| buffer(BufferBindingType::Storage { read_only }, false);
    let arguments = (!immediates).then(|| (0, buffer(BufferBindingType::Uniform, true)));
    let parameters = kernel.layout.parameters.iter().filter_map(|parameter| match parameter.kind {
        ParameterKind::Value { .. } => None,
        ParameterKind::Buffer { binding, access, .. } => {
            Some((binding, storage(access == Access::Read)))
        }
        ParameterKind::Texture { binding, access, format, shape, .. } => {
            Some((binding, texture::binding_type(access, format, shape)))
        }
    });
    let status = uses_status.then(|| (kernel.status_binding(), storage(false)));
    let tables = (!tables.is_empty()).then(|| (kernel.tables_binding(), storage(true)));
    let shadow = (!watched.is_empty()).then(|| (kernel.shadow_binding(), storage(false)));
    let visibility = wgpu::ShaderStages::COMPUTE;
    (arguments.into_iter().chain(parameters).chain(status).chain(tables).chain(shadow))
        .map(|(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None })
        .collect()
}
