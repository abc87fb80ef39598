//! The words that the runtime adds to the argument block: where each view starts, the size of a
//! folded grid, and the launch's record.

use crate::interface::{Interface, Shape};
use crate::ir::{Builder, Global, Id, Interval, Pointer, Root, Step};
use naga::{AddressSpace, BinaryOperator as Op, BuiltIn, Scalar, Statement, TypeInner};

pub struct Arguments {
    block: Global,
    /// Each buffer that may be a view, and the member that holds its start.
    starts: Vec<(Global, u32)>,
    record: u32,
    /// The member that holds the number of workgroups along the first axis. The others follow.
    grid: u32,
    /// For a 1-D grid, the workgroup's index and the number of workgroups.
    folded: Option<(Id, Id)>,
    pub global_index: Id,
}

impl Arguments {
    /// Lengthens the block, and begins the function by sending surplus workgroups home.
    pub fn declare(builder: &mut Builder, interface: &Interface) -> Self {
        let word = builder.scalar_type(Scalar::U32);
        let mut fields = Vec::new();
        if let Some(block) = builder.notes.arguments
            && let TypeInner::Struct { members, .. } =
                &builder.module.types[builder.module.global_variables[block].ty].inner
        {
            fields.extend(members.iter().map(|m| (m.name.clone().unwrap_or_default(), m.ty)));
        }
        let words = interface.argument_block();
        fields.resize(words.words, ("padding".into(), word));
        let mut name_word = |member: usize, name: String| {
            fields[member].0 = name;
            member as u32
        };
        let mut starts = Vec::new();
        for ((name, buffer), member) in interface.buffers().zip(words.starts) {
            let member = name_word(member, format!("laneguard_start_{name}"));
            starts.extend((buffer.shape != Shape::Append).then_some((buffer.global, member)));
        }
        let workgroups = name_word(words.workgroups, "workgroups".into());
        let grid = words.grid.start as u32;
        words
            .grid
            .zip(["x", "y", "z"])
            .for_each(|(member, axis)| _ = name_word(member, format!("laneguard_grid_{axis}")));
        let record = name_word(words.record, "laneguard_record".into());
        let ty = builder.struct_type("Arguments", fields);
        let block = match builder.notes.arguments {
            Some(block) => block,
            None => builder.add_global("arguments", AddressSpace::Uniform, Some(0), ty),
        };
        builder.module.global_variables[block].ty = ty;
        builder.notes.arguments = Some(block);

        let threads = i64::from(builder.notes.workgroup_size.iter().product::<u32>());
        let index = workgroup_index(builder, (block, grid), if interface.rank > 2 { 3 } else { 2 });
        let folded = (interface.rank <= 1).then(|| {
            let count = builder.load(&Pointer::global(block).then(Step::Member(workgroups)));
            let surplus = builder.binary(Op::GreaterEqual, index, count);
            builder.jump_if(surplus, Statement::Return { value: None });
            let most = i64::from(u32::MAX) / threads;
            builder.promise(count, Interval { low: 1, high: most });
            builder.promise(index, Interval { low: 0, high: most - 1 });
            (index, count)
        });
        let first = builder.binary_with(Op::Multiply, index, threads.into());
        let local_index = builder.built_in(BuiltIn::LocalInvocationIndex, None);
        let global_index = builder.binary(Op::Add, first, local_index);
        Self { block, starts, record, grid, folded, global_index }
    }

    fn word(&self, builder: &mut Builder, member: u32) -> Id {
        builder.load(&Pointer::global(self.block).then(Step::Member(member)))
    }

    /// The word that holds the index of the launch's record.
    pub fn record(&self) -> Pointer {
        Pointer::global(self.block).then(Step::Member(self.record))
    }

    /// A built-in input as it would be if the grid had not been folded.
    pub fn unfolded(&self, builder: &mut Builder, built_in: BuiltIn, axis: Option<u32>) -> Id {
        match (self.folded, built_in, axis) {
            (Some((index, _)), BuiltIn::WorkGroupId, Some(0)) => index,
            (Some((_, count)), BuiltIn::NumWorkGroups, Some(0)) => count,
            (Some(_), BuiltIn::WorkGroupId, Some(_)) => builder.u32(0),
            (Some(_), BuiltIn::NumWorkGroups, Some(_)) => builder.u32(1),
            (None, BuiltIn::NumWorkGroups, Some(axis)) => {
                workgroups_along(builder, (self.block, self.grid), axis)
            }
            _ => builder.built_in(built_in, axis),
        }
    }

    /// Makes a pointer into a view point into its binding.
    pub fn shift(&self, builder: &mut Builder, pointer: &mut Pointer) {
        let start = self.starts.iter().find(|&&(global, _)| pointer.root == Root::Global(global));
        if let (Some(&(_, member)), Some(step)) = (start, pointer.path.first_mut()) {
            let (start, index) = (self.word(builder, member), builder.index_of(*step));
            *step = Step::Element(builder.binary(Op::Add, start, index));
        }
    }
}

fn workgroups_along(builder: &mut Builder, (block, grid): (Global, u32), axis: u32) -> Id {
    builder.load(&Pointer::global(block).then(Step::Member(grid + axis)))
}

fn workgroup_index(builder: &mut Builder, grid: (Global, u32), axes: u32) -> Id {
    let mut index = builder.u32(0);
    for axis in (0..axes).rev() {
        let count = workgroups_along(builder, grid, axis);
        let id = builder.built_in(BuiltIn::WorkGroupId, Some(axis));
        let before = builder.binary(Op::Multiply, index, count);
        index = builder.binary(Op::Add, before, id);
    }
    builder.name(index, "workgroup_index");
    index
}
