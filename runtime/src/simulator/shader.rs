//! A kernel as the simulator holds it, and the way back from its findings to the Rust source.

use std::sync::{Arc, LazyLock, Mutex};

use foldhash::HashMap;
use laneguard_sim as sim;

use crate::assembly::Assembled;
use crate::kernel::{Choice, Kernel, Variant};
use crate::launch::dispatch::Plan;
use crate::layout::{APPEND_HEADER_SIZE, ParameterKind, Shape};
use crate::sync::lock;
use crate::{AccessKind, Error, Location, RacingAccess};

pub(crate) struct Shader {
    pub kernel: &'static Kernel,
    pub source: Assembled,
    pub program: sim::Program,
    module: naga::Module,
}

impl AsRef<Assembled> for Shader {
    fn as_ref(&self) -> &Assembled {
        &self.source
    }
}

impl Shader {
    /// Shaders are kept for the whole process, as a test may make a simulator for each of many seeds.
    pub(super) fn prepare(
        kernel: &'static Kernel,
        variant: &'static Variant,
        choices: Vec<Choice>,
    ) -> Result<Arc<Self>, Error> {
        /// The addresses of the kernel and of its variant, and the choices.
        type Key = ([usize; 2], Vec<Choice>);
        static PREPARED: LazyLock<Mutex<HashMap<Key, Arc<Shader>>>> = LazyLock::new(Mutex::default);
        let key =
            ([std::ptr::from_ref(kernel).addr(), std::ptr::from_ref(variant).addr()], choices);
        if let Some(shader) = lock(&PREPARED).get(&key) {
            return Ok(shader.clone());
        }
        let source = variant.assemble(&key.1);
        let module = naga::front::wgsl::parse_str(&source.wgsl)
            .map_err(|error| Error::backend(kernel, error))?;
        let program = sim::Program::with_plain_buffers(
            &module,
            kernel.layout.entry_point,
            kernel.plain_buffers,
        )
        .map_err(|error| Error::backend(kernel, error))?;
        let shader = Arc::new(Self { kernel, source, program, module });
        Ok(lock(&PREPARED).entry(key).or_insert(shader).clone())
    }

    pub(super) fn location(&self, span: naga::Span) -> Location {
        let line = span.location(&self.source.wgsl).line_number as usize - 1;
        self.kernel.location(self.source.line_sites.get(line).copied().unwrap_or(u32::MAX))
    }

    /// `None` for a variable that the compiler added.
    pub(super) fn rust_name(&self, variable: &str) -> Option<&'static str> {
        self.kernel.variables.iter().find(|(wgsl, _)| *wgsl == variable).map(|&(_, rust)| rust)
    }

    fn thread(&self, thread: sim::Thread) -> usize {
        let first = u64::from(thread.workgroup_index) * self.kernel.workgroup_threads();
        (first + u64::from(thread.local_index)) as usize
    }

    pub(super) fn hang(&self, hang: &sim::Hang) -> Error {
        let (location, thread) = (self.location(hang.span), self.thread(hang.thread));
        Error::Hang { kernel: self.kernel.name, location, thread }
    }

    pub(super) fn race(&self, race: &sim::Race, plan: &Plan) -> Error {
        let access = |access: sim::Access| RacingAccess {
            location: self.location(access.span),
            thread: self.thread(access.thread),
            kind: match access.kind {
                sim::AccessKind::Read => AccessKind::Read,
                _ => AccessKind::Write,
            },
        };
        Error::Race {
            kernel: self.kernel.name,
            variable: self.rust_name(&race.variable).unwrap_or("a variable of the compiler's"),
            index: self.element(race, plan).unwrap_or_else(|| first_index(&race.path)),
            first: access(race.first),
            second: access(race.second),
        }
    }

    /// The index that the kernel's Rust used, for a race on a parameter. The shader may see a buffer
    /// as other elements, and from an earlier start.
    fn element(&self, race: &sim::Race, plan: &Plan) -> Option<usize> {
        let mut globals = self.module.global_variables.iter().map(|(_, global)| global);
        let global = globals.find(|global| global.name.as_deref() == Some(&race.variable))?;
        let slot = global.binding.as_ref()?.binding;
        let mut start_word = plan.block.starts.start;
        for parameter in self.kernel.layout.parameters {
            match parameter.kind {
                ParameterKind::Buffer { binding, shape, element_size, .. } if binding == slot => {
                    let header = if shape == Shape::Append { APPEND_HEADER_SIZE } else { 0 };
                    let byte =
                        self.byte_offset(global.ty, &race.path)?.checked_sub(header as usize)?;
                    let start = plan.arguments[start_word] as usize;
                    return byte.checked_div(element_size as usize)?.checked_sub(start);
                }
                ParameterKind::Buffer { .. } => start_word += 1,
                ParameterKind::Texture { binding, size_offset, .. } if binding == slot => {
                    let &sim::Step::Texel { x, y } = race.path.first()? else { return None };
                    let width = plan.arguments[size_offset as usize / 4];
                    return Some(y as usize * width as usize + x as usize);
                }
                _ => {}
            }
        }
        None
    }

    fn byte_offset(&self, mut ty: naga::Handle<naga::Type>, path: &[sim::Step]) -> Option<usize> {
        let mut offset = 0;
        for step in path {
            match (&self.module.types[ty].inner, step) {
                (naga::TypeInner::Array { base, stride, .. }, sim::Step::Index(index)) => {
                    offset += *stride as usize * *index as usize;
                    ty = *base;
                }
                (naga::TypeInner::Struct { members, .. }, sim::Step::Member(name)) => {
                    let member =
                        members.iter().find(|member| member.name.as_ref() == Some(name))?;
                    offset += member.offset as usize;
                    ty = member.ty;
                }
                (_, sim::Step::Byte(byte)) => offset += *byte as usize,
                // A matrix's column is within one element.
                _ => break,
            }
        }
        Some(offset)
    }
}

fn first_index(path: &[sim::Step]) -> usize {
    match path.first() {
        Some(sim::Step::Index(index)) => *index as usize,
        _ => 0,
    }
}
