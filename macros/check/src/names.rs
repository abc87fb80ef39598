//! The source's names for memory, sizes and threads.

use naga::{AddressSpace, Expression, Module, TypeInner};

use crate::trace::{Access, Global, Node, Sort, Space, Step, Term, Terms};
use crate::{Context, Dialect, Invocation, Quantity};

/// The integer member of a uniform struct that a term reads.
pub(crate) fn member(module: &Module, terms: &Terms, term: Term) -> Option<(Global, u32)> {
    let Node::Memory(global, list, Sort::Unsigned | Sort::Signed) = terms[term].node else {
        return None;
    };
    let [Term::ZERO, index] = *terms.items(list) else { return None };
    let variable = &module.global_variables[global];
    let is_struct = matches!(module.types[variable.ty].inner, TypeInner::Struct { .. });
    (is_struct && matches!(variable.space, AddressSpace::Uniform | AddressSpace::Immediate))
        .then_some((global, terms.as_constant(index)?))
}

fn member_name(module: &Module, (global, index): (Global, u32)) -> Option<&str> {
    field_name(module, module.global_variables[global].ty, index)
}

fn field_name(module: &Module, ty: naga::Handle<naga::Type>, index: u32) -> Option<&str> {
    let TypeInner::Struct { members, .. } = &module.types[ty].inner else { return None };
    members.get(index as usize)?.name.as_deref()
}

/// Whether a member of a kernel's arguments is the length of one of its buffers.
pub(crate) fn is_length(module: &Module, member: (Global, u32)) -> bool {
    let buffer = member_name(module, member).and_then(|name| name.strip_suffix("_len"));
    buffer.is_some()
        && module.global_variables.iter().any(|(_, global)| {
            global.name.as_deref() == buffer && matches!(global.space, AddressSpace::Storage { .. })
        })
}

impl Context<'_> {
    pub fn quantity(&self, terms: &Terms, term: Term) -> Option<Quantity> {
        match terms[term].node {
            Node::Groups(axis) => Some(Quantity::Workgroups(axis)),
            Node::Length(global) => Some(Quantity::Length(global)),
            _ => member(self.module, terms, term)
                .map(|(global, index)| Quantity::Member { global, index }),
        }
    }

    pub fn global_name(&self, global: Global) -> &str {
        self.module.global_variables[global].name.as_deref().unwrap_or("memory")
    }

    pub fn quantity_name(&self, quantity: Quantity) -> String {
        match (quantity, self.options.dialect) {
            (Quantity::Workgroups(axis), _) => format!("workgroups.{}", ["x", "y", "z"][axis]),
            (Quantity::Length(global), _) => format!("arrayLength(&{})", self.global_name(global)),
            (Quantity::Member { global, index }, dialect) => {
                let name = member_name(self.module, (global, index)).unwrap_or("_");
                match name.strip_suffix("_len") {
                    _ if dialect == Dialect::Wgsl => format!("{}.{name}", self.global_name(global)),
                    Some(buffer) if is_length(self.module, (global, index)) => {
                        format!("{buffer}.len()")
                    }
                    _ => name.to_owned(),
                }
            }
        }
    }

    /// An access's location, such as `tile[2]`, with `..` for an index that is not constant.
    pub fn cell(&self, terms: &Terms, access: &Access) -> String {
        self.location(access, access.index.iter().map(|&index| terms.as_constant(index)))
    }

    pub fn location(&self, access: &Access, index: impl Iterator<Item = Option<u32>>) -> String {
        let mut name = self.global_name(access.global).to_owned();
        let show = |index: Option<u32>| index.map_or("..".to_owned(), |index| index.to_string());
        if access.space == Space::Texture {
            return format!("{name}[{}]", index.map(show).collect::<Vec<_>>().join(", "));
        }
        for (step, index) in
            access.steps.iter().zip(index).skip(usize::from(self.is_single(access)))
        {
            match (*step, index) {
                (Step::Field(ty), Some(index))
                    if let Some(field) = field_name(self.module, ty, index) =>
                {
                    name += &format!(".{field}");
                }
                _ => name += &format!("[{}]", show(index)),
            }
        }
        name
    }

    /// Whether a buffer is a kernel's `&T`: an array of one element, whose length is never asked.
    fn is_single(&self, access: &Access) -> bool {
        let length = format!("{}_len", self.global_name(access.global));
        let expressions = &self.entry.function.expressions;
        let reads_length = |(_, expression): (_, &Expression)| {
            let Expression::AccessIndex { base, index } = *expression else { return false };
            matches!(expressions[base], Expression::GlobalVariable(global) if member_name(self.module, (global, index)) == Some(&length))
        };
        self.options.dialect == Dialect::Rust
            && access.space == Space::Buffer
            && access.index.first() == Some(&Term::ZERO)
            && !expressions.iter().any(reads_length)
    }

    pub fn thread_name(&self, terms: &Terms, thread: Invocation, with_workgroup: bool) -> String {
        let rank = |used: [bool; 3]| used.iter().rposition(|&used| used).map_or(1, |axis| axis + 1);
        let show = |id: [u32; 3], rank: usize| match rank {
            1 => id[0].to_string(),
            _ => format!(
                "({})",
                id[..rank].iter().map(u32::to_string).collect::<Vec<_>>().join(", ")
            ),
        };
        let local = show(terms.local_id(thread.local_index), rank(self.size.map(|size| size > 1)));
        let group =
            show(thread.workgroup, rank(self.options.single_workgroup.map(|single| !single)));
        if with_workgroup {
            format!("thread {local} of workgroup {group}")
        } else {
            format!("thread {local}")
        }
    }

    /// The wording for the source's language.
    pub fn say<T>(&self, rust: T, wgsl: T) -> T {
        if self.options.dialect == Dialect::Rust { rust } else { wgsl }
    }

    pub fn barrier_name(&self, space: Space) -> &'static str {
        let wgsl = match space {
            Space::Shared => "`workgroupBarrier()`",
            Space::Buffer => "`storageBarrier()`",
            Space::Texture => "`textureBarrier()`",
        };
        self.say("`t.barrier()`", wgsl)
    }
}
