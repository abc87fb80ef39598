//! Gives each tensor the flat buffer that it really is.
//!
//! Until here a tensor is arrays within arrays, none with a length. So the checker takes different
//! indices for different cells, which the host makes true of every tensor that can be written.

use crate::interface::{Buffer, Interface};
use crate::ir::rewrite::{Copier, Rewrite};
use crate::ir::{Pointer, Root, Shader, Step, is_buffer_array};
use naga::{BinaryOperator as Op, Scalar, Type, TypeInner};

struct Flattener<'a> {
    copier: Copier<'a>,
    tensors: Vec<&'a Buffer>,
}

pub fn flatten(shader: &Shader, interface: &Interface) -> Option<Shader> {
    let buffers = interface.buffers().map(|(_, buffer)| buffer);
    let tensors: Vec<_> = buffers.filter(|buffer| buffer.rank > 0).collect();
    let mut copier = (!tensors.is_empty()).then(|| Copier::new(shader))?;
    copier.builder.notes.has_tensors = false;
    for tensor in &tensors {
        let ty = &mut copier.builder.module.global_variables[tensor.global].ty;
        for _ in 1..tensor.rank {
            let TypeInner::Array { base, .. } = shader.module.types[*ty].inner else { break };
            *ty = base;
        }
    }
    // naga refuses those types even where nothing has them.
    for (handle, ty) in shader.module.types.iter() {
        if matches!(ty.inner, TypeInner::Array { base, .. } if is_buffer_array(&shader.module, base))
        {
            let (name, inner) =
                (Some(format!("unused_{}", handle.index())), TypeInner::Scalar(Scalar::U32));
            copier.builder.module.types.replace(handle, Type { name, inner });
        }
    }
    let mut flattener = Flattener { copier, tensors };
    flattener.copy_body();
    Some(flattener.finish())
}

impl<'a> Rewrite<'a> for Flattener<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn relocate(&mut self, pointer: &mut Pointer) {
        let tensor = self.tensors.iter().find(|it| pointer.root == Root::Global(it.global));
        let builder = &mut self.copier.builder;
        let (Some(tensor), Some(arguments)) = (tensor, builder.notes.arguments) else { return };
        let (rank, mut position) = (pointer.path.len().min(tensor.rank as usize), builder.u32(0));
        for (step, member) in pointer.path.drain(..rank).zip(tensor.strides()) {
            let stride = builder.load(&Pointer::global(arguments).then(Step::Member(member)));
            let index = builder.index_of(step);
            let distance = builder.binary(Op::Multiply, index, stride);
            position = builder.binary(Op::Add, position, distance);
        }
        pointer.path.insert(0, Step::Element(position));
    }
}
