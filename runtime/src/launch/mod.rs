//! Gathers and checks the arguments of a launch, for the function that `#[kernel]` generates.

pub(crate) mod dispatch;
pub(crate) mod facts;
mod parts;
mod requirements;
pub(crate) mod status;

use std::fmt;

use bytemuck::NoUninit;
use smallvec::{SmallVec, smallvec};

use self::dispatch::{Binding, Dispatch, Late, Plan};
use self::requirements::Workgroups;
use crate::gpu::Engine;
use crate::grid::{Encoder, Extent};
use crate::kernel::Kernel;
use crate::layout::{Access, ParameterKind, Shape};
use crate::memory::{Allocation, View};
use crate::{AppendBuffer, BufferSlice, Error, Gpu, Grid, Limit};

/// Kernels may index with `i32`, and add a view's start to an index without wrapping.
const MOST_ELEMENTS: u32 = i32::MAX as u32;

/// A launch that is given its arguments one by one, in order.
#[doc(hidden)]
pub struct Launch<'a> {
    pub(crate) gpu: &'a Gpu,
    extent: Extent<'a>,
    encoder: Option<Encoder<'a>>,
    dispatch: Dispatch<'a>,
    next_parameter: usize,
    next_start_word: usize,
    /// Whether two bindings are parts of one buffer, and one of them is written.
    has_parts: bool,
    error: Option<Error>,
}

/// An argument that the host passes as the kernel's signature writes it, such as a texture.
#[doc(hidden)]
pub trait Resource<'a> {
    /// Takes the launch's next parameter, fills in its words of the argument block, and binds it.
    fn pass_to(self, launch: &mut Launch<'a>);
}

/// A parameter, as the subject of an error.
#[derive(Clone, Copy)]
pub(crate) struct Argument {
    kernel: &'static Kernel,
    pub name: &'static str,
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` of {}", self.name, self.kernel)
    }
}

impl Argument {
    pub(crate) fn mismatch(self) -> Error {
        Error::backend(self, "the argument does not match the kernel's layout")
    }
}

#[doc(hidden)]
impl<'a> Launch<'a> {
    pub fn new<const RANK: usize>(grid: Grid<'a, RANK>, kernel: &'static Kernel) -> Self {
        let block = kernel.argument_block();
        let next_start_word = block.starts.start;
        let plan = Plan {
            kernel,
            rank: RANK,
            arguments: smallvec![0; block.words],
            block,
            workgroups: Workgroups::NONE,
            late: Vec::new(),
        };
        Self {
            gpu: grid.gpu,
            extent: grid.extent,
            encoder: grid.encoder,
            dispatch: Dispatch { plan, bindings: SmallVec::new(), late_sources: Vec::new() },
            next_parameter: 0,
            next_start_word,
            has_parts: false,
            error: None,
        }
    }

    pub fn read<T>(&mut self, buffer: &'a BufferSlice<T>) {
        self.next(|launch, argument, kind| launch.buffer(argument, kind, buffer.view(), false));
    }

    pub fn write<T>(&mut self, buffer: &'a mut BufferSlice<T>) {
        self.next(|launch, argument, kind| launch.buffer(argument, kind, buffer.view(), true));
    }

    pub fn append<T>(&mut self, list: &'a mut AppendBuffer<T>) {
        self.next(|launch, argument, kind| launch.buffer(argument, kind, list.view(), true));
    }

    pub fn resource(&mut self, resource: impl Resource<'a>) {
        resource.pass_to(self);
    }

    pub fn value<T: NoUninit>(&mut self, value: &T) {
        self.next(|launch, argument, kind| launch.put(argument, kind, bytemuck::bytes_of(value)));
    }

    pub fn size(&mut self, value: usize) {
        self.next(|launch, argument, kind| {
            Limit::Usize.check(argument, value as u64, u32::MAX)?;
            launch.put(argument, kind, &(value as u32).to_ne_bytes())
        });
    }

    pub fn flag(&mut self, value: bool) {
        self.value(&u32::from(value));
    }

    pub fn submit(self) -> Result<(), Error> {
        let Extent::List { key, .. } = self.extent else { return self.submit_with(None) };
        let list = self.gpu.lists().find(key);
        // This shortens `'a` to the life of `list`, which a `SmallVec` cannot do by itself.
        let Self {
            gpu,
            extent,
            encoder,
            dispatch,
            next_parameter,
            next_start_word,
            has_parts,
            error,
        } = self;
        let Dispatch { plan, bindings, late_sources } = dispatch;
        let dispatch =
            Dispatch { plan, bindings: SmallVec::from_vec(bindings.into_vec()), late_sources };
        let launch = Launch {
            gpu,
            extent,
            encoder,
            dispatch,
            next_parameter,
            next_start_word,
            has_parts,
            error,
        };
        launch.submit_with(list.as_deref())
    }

    /// `list` holds the count that sizes the grid, if one does.
    fn submit_with(mut self, list: Option<&'a Allocation>) -> Result<(), Error> {
        if let Some(error) = self.error.take() {
            return Err(error);
        }
        self.size_grid(list)?;
        let plan = &self.dispatch.plan;
        if plan.late.is_empty() {
            plan.kernel.check_preconditions(&plan.arguments, plan.workgroups)?;
        }
        let gpu = self.gpu;
        match (self.has_parts, self.encoder) {
            (false, encoder) => run(gpu, &mut self.dispatch, encoder),
            (true, None) => {
                let displaced = self.dispatch.displaced();
                self.dispatch.with_stand_ins(gpu, &displaced, |dispatch| run(gpu, dispatch, None))
            }
            (true, Some(_)) => Err(Error::unsupported(format!(
                "{} writes one part of a buffer and takes another, so its launch cannot be recorded",
                plan.kernel
            ))),
        }
    }

    /// Takes the next parameter, and keeps the first error for `submit`.
    pub(crate) fn next(
        &mut self,
        take: impl FnOnce(&mut Self, Argument, ParameterKind) -> Result<(), Error>,
    ) {
        if self.error.is_some() {
            return;
        }
        let kernel = self.dispatch.plan.kernel;
        let result = match kernel.layout.parameters.get(self.next_parameter) {
            Some(next) => take(self, Argument { kernel, name: next.name }, next.kind),
            None => Err(Error::backend(kernel, "it was given too many arguments")),
        };
        self.next_parameter += 1;
        if let Err(error) = result {
            self.error = Some(error);
        }
    }

    fn put(&mut self, argument: Argument, kind: ParameterKind, bytes: &[u8]) -> Result<(), Error> {
        match kind {
            ParameterKind::Value { offset, size } if size as usize == bytes.len() => {
                let block: &mut [u8] = bytemuck::cast_slice_mut(&mut self.dispatch.plan.arguments);
                block[offset as usize..][..bytes.len()].copy_from_slice(bytes);
                Ok(())
            }
            _ => Err(argument.mismatch()),
        }
    }

    pub(crate) fn buffer(
        &mut self,
        argument: Argument,
        kind: ParameterKind,
        view: &'a View,
        mutable: bool,
    ) -> Result<(), Error> {
        let ParameterKind::Buffer { access, shape, element_size, length_offset, .. } = kind else {
            return Err(argument.mismatch());
        };
        let writes = access != Access::Read;
        if element_size as usize != view.element_size || (writes && !mutable) {
            return Err(argument.mismatch());
        }
        self.gpu.check_owns(&view.allocation, argument)?;
        if shape == Shape::Single {
            view.require_host_length("passed as a single value")?;
            Error::check_length(argument, 1, view.len)?;
        }
        let limits = self.gpu.limits();
        let (offset, size, start) = match shape {
            Shape::Append => (0, view.allocation.padded_size(), 0),
            _ => view.window(limits.min_storage_buffer_offset_alignment.into()).ok_or_else(|| {
                Error::unsupported(format!(
                    "this device binds buffers at multiples of {} bytes, so {argument} can be an append \
                     buffer only if the size of an item divides 256",
                    limits.min_storage_buffer_offset_alignment
                ))
            })?,
        };
        Limit::BindingSize.check(argument, size, limits.max_storage_buffer_binding_size)?;
        Limit::Elements.check(argument, start + view.len as u64, MOST_ELEMENTS)?;

        let (word, capacity) = (length_offset as usize / 4, view.len as u32);
        let plan = &mut self.dispatch.plan;
        plan.arguments[word] = capacity;
        plan.arguments[self.next_start_word] = start as u32;
        self.next_start_word += 1;
        if let Some(counter) = view.counter.as_ref().filter(|_| shape != Shape::Append) {
            let (name, scale) = (argument.name, counter.scale as u32);
            plan.late.push(Late::Length { name, word, capacity: capacity / scale, scale });
            self.dispatch.late_sources.push((&counter.allocation, counter.offset));
        }
        let (name, allocation, viewed) = (argument.name, &*view.allocation, view.bytes());
        self.bind(Binding { name, allocation, offset, size, viewed, writes, is_texture: false })
    }

    pub(crate) fn tensor(
        &mut self,
        view: &'a View,
        shape: &[usize],
        strides: &[usize],
        mutable: bool,
    ) {
        self.next(|launch, argument, kind| {
            let (ParameterKind::Buffer { length_offset, rank, .. }, axes) =
                (kind, shape.len() as u32)
            else {
                return Err(argument.mismatch());
            };
            Error::check_length(argument, rank as usize, shape.len())?;
            launch.buffer(argument, kind, view, mutable)?;
            for (axis, (&length, &stride)) in (1..).zip(shape.iter().zip(strides)) {
                Limit::Elements.check(argument, length as u64, MOST_ELEMENTS)?;
                // Only a stride that no index multiplies can be longer than the view.
                launch.set_words(length_offset + 4 * axis, &[length as u32]);
                launch.set_words(length_offset + 4 * (axes + axis), &[stride.min(view.len) as u32]);
            }
            Ok(())
        });
    }

    /// Fills in the argument block from a byte offset.
    pub(crate) fn set_words(&mut self, offset: u32, words: &[u32]) {
        self.dispatch.plan.arguments[offset as usize / 4..][..words.len()].copy_from_slice(words);
    }

    pub(crate) fn bind(&mut self, new: Binding<'a>) -> Result<(), Error> {
        let clashes =
            |old: &&Binding| (old.writes || new.writes) && old.allocation.is(new.allocation);
        for old in self.dispatch.bindings.iter().filter(clashes) {
            if old.is_part_beside(&new) {
                // A device tracks each mip level by itself.
                self.has_parts |= !new.is_texture;
                continue;
            }
            let kernel = self.dispatch.plan.kernel;
            let subject = format!("`{}` and `{}` of {kernel}", old.name, new.name);
            return Err(Error::Aliased { subject });
        }
        self.dispatch.bindings.push(new);
        Ok(())
    }

    fn size_grid(&mut self, list: Option<&'a Allocation>) -> Result<(), Error> {
        let Dispatch { plan, late_sources, .. } = &mut self.dispatch;
        let kernel = plan.kernel;
        let subject = format_args!("the buffer that sizes {kernel}");
        let round_up = |threads: [usize; 3]| -> [u64; 3] {
            let sides = kernel.layout.workgroup_size;
            std::array::from_fn(|axis| (threads[axis] as u64).div_ceil(sides[axis].into()))
        };
        let workgroups = match self.extent {
            Extent::Threads(threads) => round_up(threads),
            Extent::Workgroups(workgroups) => workgroups.map(|count| count as u64),
            Extent::List { offset, capacity, .. } => {
                let list = list.ok_or_else(|| {
                    Error::unsupported(format!("{subject} was dropped before the launch"))
                })?;
                Limit::Elements.check(subject, capacity as u64, MOST_ELEMENTS)?;
                plan.late.push(Late::Threads { capacity: capacity as u32 });
                late_sources.push((list, offset));
                return Ok(());
            }
            Extent::Foreign => return Err(Error::ForeignResource { subject: subject.to_string() }),
            Extent::Negative(side) => {
                return Err(Error::unsupported(format!(
                    "the grid of {kernel} has a negative side, {side}"
                )));
            }
            Extent::Indirect(view) => {
                self.gpu.check_owns(&view.allocation, subject)?;
                view.require_host_length("used as a grid's workgroup counts")?;
                Error::check_length(subject, plan.rank, view.len)?;
                plan.late.push(Late::Workgroups);
                late_sources.push((&view.allocation, view.bytes().start));
                return Ok(());
            }
        };
        let most_per_axis = self.gpu.limits().max_compute_workgroups_per_dimension;
        plan.set_workgroups(kernel.check_grid(workgroups, plan.rank, most_per_axis)?);
        Ok(())
    }
}

fn run(gpu: &Gpu, dispatch: &mut Dispatch<'_>, encoder: Option<Encoder<'_>>) -> Result<(), Error> {
    let written = dispatch.bindings.iter().filter(|binding| binding.writes);
    written.for_each(|binding| binding.allocation.forget_facts());
    match (gpu.engine(), encoder) {
        (Engine::Hardware(hardware), encoder) => hardware.launch(gpu, dispatch, encoder),
        (Engine::Simulator(simulator), None) => simulator.launch(dispatch),
        (Engine::Simulator(_), Some(_)) => {
            Err(Error::unsupported("the simulator cannot record into a wgpu encoder"))
        }
    }
}
