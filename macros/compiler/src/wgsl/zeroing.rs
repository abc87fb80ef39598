//! Code that fills shared memory with zeros, for [`Choice::ZeroShared`].

use super::{Dialect, Writer};
use crate::ir::{Global, TypeId};
use laneguard_interface::Choice;
use naga::{AddressSpace, ArraySize, TypeInner};

/// The elements that a place stands for: `count` of them, which `k` numbers.
struct Run {
    place: Vec<Part>,
    count: u32,
}

#[derive(Clone)]
enum Part {
    Text(String),
    Index { length: u32 },
}

impl Writer<'_> {
    /// The shared variables that the runtime's shader declares.
    pub(super) fn shared_variables(&self) -> Vec<Global> {
        let is_shared = |global: &Global| {
            self.shader.module.global_variables[*global].space == AddressSpace::WorkGroup
        };
        let is_runtime = matches!(self.dialect, Dialect::Runtime(..));
        self.text.globals.keys().copied().filter(|it| is_runtime && is_shared(it)).collect()
    }

    /// `thread` names the local index. This must come before anything that may return.
    pub(super) fn offer_zeroing(&mut self, thread: &str) {
        let mut lines = String::new();
        for global in self.shared_variables() {
            let run = Run { place: vec![Part::Text(self.text.globals[&global].clone())], count: 1 };
            self.zero(self.shader.module.global_variables[global].ty, run, thread, &mut lines);
        }
        self.text.plain("    // Shared memory starts as zeros.");
        self.text.offer(1, Choice::ZeroShared, lines + "    workgroupBarrier();");
    }

    /// Adds a loop for each leaf of a type, in which the threads take its elements in turn.
    fn zero(&mut self, ty: TypeId, Run { place, count }: Run, thread: &str, lines: &mut String) {
        let then = |part| place.iter().cloned().chain([part]).collect();
        let zero = match self.shader.module.types[ty].inner.clone() {
            TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
                let run = Run {
                    place: then(Part::Index { length: length.get() }),
                    count: count * length.get(),
                };
                return self.zero(base, run, thread, lines);
            }
            TypeInner::Struct { members, .. } => {
                for (index, member) in (0..).zip(members) {
                    let run = Run { place: then(Part::Text(self.part_suffix(ty, index))), count };
                    self.zero(member.ty, run, thread, lines);
                }
                return;
            }
            TypeInner::Atomic(_) => None,
            _ => Some(self.type_name(ty)),
        };
        let mut stride = count;
        let place: String = (place.into_iter())
            .map(|part| match part {
                Part::Text(text) => text,
                Part::Index { length } => {
                    stride /= length;
                    format!("[laneguard_k / {stride}u % {length}u]")
                }
            })
            .collect();
        let store = match zero {
            Some(ty) => format!("{place} = {ty}();"),
            None => format!("atomicStore(&{place}, 0);"),
        };
        let threads: u32 = self.shader.notes.workgroup_size.iter().product();
        *lines += &format!(
            "    for (var laneguard_k = {thread}; laneguard_k < {count}u; laneguard_k += {threads}u) {{ {store} }}\n"
        );
    }
}
