//! What only a GPU has: threads, shared memory, atomics, textures and subgroups.

use super::Lowerer;
use super::intrinsics::Call;
use super::layout::Atomics;
use super::value::{Place, Value};
use crate::diagnostic::Extent;
use crate::infer::tree::VariableId;
use crate::ir::{Id, Marker, Pointer, Root};
use crate::ty::{Head, Ty};
use naga::{
    AddressSpace, AtomicFunction, Barrier, BinaryOperator as Op, BuiltIn, CollectiveOperation,
    Expression, GatherMode, Scalar, Statement, SubgroupOperation, VectorSize,
};

/// More shared memory than any GPU has, in scalars. The launch checks the device's own limit.
const SHARED_LIMIT: u32 = 1 << 24;

fn read_modify_write(name: &str) -> Option<AtomicFunction> {
    Some(match name {
        "atomic_swap" => AtomicFunction::Exchange { compare: None },
        "atomic_add" => AtomicFunction::Add,
        "atomic_sub" => AtomicFunction::Subtract,
        "atomic_min" => AtomicFunction::Min,
        "atomic_max" => AtomicFunction::Max,
        "atomic_and" => AtomicFunction::And,
        "atomic_or" => AtomicFunction::InclusiveOr,
        "atomic_xor" => AtomicFunction::ExclusiveOr,
        _ => return None,
    })
}

fn collective(name: &str) -> Option<(SubgroupOperation, CollectiveOperation)> {
    let operation = match name.strip_prefix("subgroup_")? {
        "inclusive_sum" => {
            return Some((SubgroupOperation::Add, CollectiveOperation::InclusiveScan));
        }
        "exclusive_sum" => {
            return Some((SubgroupOperation::Add, CollectiveOperation::ExclusiveScan));
        }
        "all" => SubgroupOperation::All,
        "any" => SubgroupOperation::Any,
        "sum" => SubgroupOperation::Add,
        "product" => SubgroupOperation::Mul,
        "min" => SubgroupOperation::Min,
        "max" => SubgroupOperation::Max,
        "and" => SubgroupOperation::And,
        "or" => SubgroupOperation::Or,
        "xor" => SubgroupOperation::Xor,
        _ => return None,
    };
    Some((operation, CollectiveOperation::Reduce))
}

const ALL_MEMORY: Barrier = Barrier::WORK_GROUP.union(Barrier::STORAGE).union(Barrier::TEXTURE);

impl Lowerer<'_> {
    pub fn device_intrinsic(&mut self, name: &str, call: &Call) -> Value {
        if let Some(id) = self.thread_intrinsic(name, call) {
            return Value::Leaf(id);
        }
        if let Some(value) =
            self.subgroup_intrinsic(name, call).or_else(|| self.texture_intrinsic(name, call))
        {
            return value;
        }
        match name {
            "broadcast" => return self.broadcast(call, ALL_MEMORY),
            "shared_broadcast" => return self.broadcast(call, Barrier::WORK_GROUP),
            "scratch" => return self.scratch(call),
            "atomic_new" => return call.argument(0),
            "append_count" => return call.referent(0).field(0).borrow(),
            "append_items" => return call.referent(0).field(1).borrow(),
            "barrier" => self.barrier(ALL_MEMORY),
            "shared_barrier" => self.barrier(Barrier::WORK_GROUP),
            "scan_slots" => {
                let arguments = self.leaves(call);
                self.builder.mark(Marker::ScanSlots, arguments);
            }
            "disjoint_range" => {
                let whole = self.slice_parts(&call.referent(0));
                if let (Place::Memory(Pointer { root: Root::Global(table), .. }), start, _) = whole
                {
                    let [key, first, end] = [1, 2, 3].map(|index| self.leaf(call, index));
                    let arguments = vec![
                        self.builder.u32(table.index() as u32),
                        self.builder.binary(Op::Add, start, key),
                        first,
                        end,
                    ];
                    self.builder.mark(Marker::DisjointRange, arguments);
                }
            }
            _ => return self.atomic(name, &call.referent(0), call),
        }
        Value::UNIT
    }

    fn thread_intrinsic(&mut self, name: &str, call: &Call) -> Option<Id> {
        let built_in = match name {
            "rank" => return Some(self.builder.u32(self.rank as u32)),
            "has_subgroups" => {
                self.asked_for_subgroups = true;
                return Some(self.builder.bool(self.has_subgroups));
            }
            "workgroup_size" => {
                let axis = self.constant_argument(call, 0) as usize;
                return Some(self.builder.u32(self.builder.notes.workgroup_size[axis % 3]));
            }
            "workgroup_count" => BuiltIn::NumWorkGroups,
            "workgroup_id" => BuiltIn::WorkGroupId,
            "local_id" => BuiltIn::LocalInvocationId,
            "local_index" => BuiltIn::LocalInvocationIndex,
            "subgroup_size" => BuiltIn::SubgroupSize,
            "subgroup_count" => BuiltIn::NumSubgroups,
            "subgroup_index" => BuiltIn::SubgroupId,
            "lane_index" => BuiltIn::SubgroupInvocationId,
            _ => return None,
        };
        if matches!(built_in, BuiltIn::SubgroupId | BuiltIn::SubgroupInvocationId)
            && self.builder.notes.workgroup_size[1..] != [1, 1]
        {
            self.refuse("wgpu gives a thread's place in its subgroup only in 1-D workgroups; use a 1-D `workgroup_size`, and work out `x` and `y` from `t.local_index()`");
        }
        let axis = (!call.arguments.is_empty()).then(|| self.constant_argument(call, 0));
        Some(match (built_in, axis) {
            (_, Some(axis)) if axis as usize >= self.rank => {
                self.builder.u32((built_in == BuiltIn::NumWorkGroups).into())
            }
            (BuiltIn::LocalInvocationId, _) if self.rank == 1 => {
                self.builder.built_in(BuiltIn::LocalInvocationIndex, None)
            }
            _ => self.builder.built_in(built_in, axis),
        })
    }

    fn barrier(&mut self, orders: Barrier) {
        self.builder.push(Statement::ControlBarrier(orders));
    }

    fn can_share(&self, ty: &Ty) -> bool {
        let name = self.program.describe(ty);
        if !self.program.is_data(ty) {
            self.refuse(format!("threads cannot share `{name}`, as it holds a reference or a closure; share an index"));
        } else if self.program.weight(ty) > SHARED_LIMIT {
            self.refuse(format!(
                "`{name}` is far more shared memory than any GPU has; keep it in a buffer"
            ));
        } else {
            return true;
        }
        false
    }

    fn broadcast(&mut self, call: &Call, orders: Barrier) -> Value {
        let (ty, mut slots) = (call.first_type(), Vec::new());
        if !self.can_share(&ty) {
            return Value::Undefined;
        }
        let value = self.map_scalars(&call.argument(0), &ty, &mut |this, id| {
            let slot = this.builder.add_global(
                "broadcast",
                AddressSpace::WorkGroup,
                None,
                this.builder.type_of(id),
            );
            slots.push((Pointer::global(slot), id));
            id
        });
        let index = self.builder.built_in(BuiltIn::LocalInvocationIndex, None);
        let is_first = self.builder.binary_with(Op::Equal, index, 0);
        self.builder
            .when(is_first, |builder| slots.iter().for_each(|(slot, id)| builder.store(slot, *id)));
        self.barrier(orders);
        let mut slots = slots.iter();
        self.map_scalars(&value, &ty, &mut |this, id| {
            slots.next().map_or(id, |(slot, _)| this.builder.uniform_load(slot))
        })
    }

    pub fn shared_variable(&mut self, id: VariableId, extent: Extent) {
        self.at(extent);
        let body = self.context.body.clone();
        let (name, ty) = (&body.variables[id.0].name, body.resolve(&body.variables[id.0].ty));
        if self.can_share(&ty) {
            let held = self.naga_type(&ty, Atomics::Kept);
            let global = self.builder.add_global(name, AddressSpace::WorkGroup, None, held);
            self.variables.insert(id, Place::Memory(Pointer::global(global)));
        }
    }

    fn scratch(&mut self, call: &Call) -> Value {
        let ty = Ty::new(
            Head::Array,
            vec![call.first_type(), Ty::constant(self.constant_argument(call, 1).into())],
        );
        let (Place::Value(Value::Text(name)), true) = (call.referent(0), self.can_share(&ty))
        else {
            return Value::Undefined;
        };
        let held = self.naga_type(&ty, Atomics::Kept);
        let add = || self.builder.add_global(&name, AddressSpace::WorkGroup, None, held);
        let global = *self.scratch.entry((name.clone(), held)).or_insert_with(add);
        self.builder.notes.scratch.insert(global);
        self.as_slice(Place::Memory(Pointer::global(global)), &ty).borrow()
    }

    fn atomic(&mut self, name: &str, cell: &Place, call: &Call) -> Value {
        let pointer = match cell {
            Place::Choice { selector, options } => {
                return self.with_chosen(*selector, options, 0, &call.result(), &|this, option| {
                    this.atomic(name, option, call)
                });
            }
            _ if name == "atomic_load" => return self.load(cell, &call.result()),
            Place::Memory(pointer @ Pointer { root: Root::Global(_), .. }) => pointer,
            Place::Value(Value::Undefined) => return Value::Undefined,
            _ => {
                self.refuse("this atomic is a private copy, which no other thread can see; borrow it with `&` from a buffer or a `#[shared]` variable");
                return Value::Undefined;
            }
        };
        let value = self.leaf(call, call.arguments.len() - 1);
        if let Some(function) = read_modify_write(name) {
            return Value::Leaf(self.builder.atomic(pointer, function, value));
        }
        if name == "atomic_store" {
            self.builder.store(pointer, value);
            return Value::UNIT;
        }
        let compare = Some(self.leaf(call, 1));
        let result = self.builder.atomic(pointer, AtomicFunction::Exchange { compare }, value);
        if name == "exchange_strong" {
            self.builder.mark_strong(result);
        }
        Value::Fields([0, 1].map(|member| Value::Leaf(self.builder.member(result, member))).into())
    }

    /// A texture's place is its variable, its width and its height.
    fn texture_intrinsic(&mut self, name: &str, call: &Call) -> Option<Value> {
        let (operation, texture) = (name.strip_prefix("texture_")?, call.referent(0));
        if operation == "size" {
            return Some(Value::Fields(
                [1, 2]
                    .map(|axis| self.load(&texture.field(axis), &call.result().argument(0)))
                    .into(),
            ));
        }
        let Place::Memory(pointer) = texture.field(0) else {
            self.refuse(
                "a kernel cannot choose a texture at run time; use each one in its own branch",
            );
            return Some(Value::Undefined);
        };
        let (image, pair) =
            (self.builder.address(&pointer), self.builder.vector_type(VectorSize::Bi, Scalar::U32));
        let position = vec![self.leaf(call, 1), self.leaf(call, 2)];
        let coordinate = self.builder.compose(pair, position);
        if operation == "load" {
            if self.builder.is_write_only(image) {
                self.refuse("not every GPU can load from a four-channel texture that the kernel may also store to; take the input as a second texture, by `&`");
            }
            let texel = self.builder.image_load(image, coordinate);
            return Some(self.unpack(texel, &call.result()));
        }
        let channel = call.parameter(3).argument(0);
        let channels: Vec<Id> =
            (0..4).map(|lane| self.pack(&call.argument(3).field(lane), &channel)).collect();
        let quad = self.builder.vector_type(VectorSize::Quad, self.builder.scalar_of(channels[0]));
        let value = self.builder.compose(quad, channels);
        self.builder.push(Statement::ImageStore { image, coordinate, array_index: None, value });
        Some(Value::UNIT)
    }

    fn subgroup_intrinsic(&mut self, name: &str, call: &Call) -> Option<Value> {
        if name == "ballot" {
            let (predicate, quad) =
                (Some(self.leaf(call, 0)), self.builder.vector_type(VectorSize::Quad, Scalar::U32));
            let result = self.builder.append(Expression::SubgroupBallotResult, quad);
            self.builder.push(Statement::SubgroupBallot { result, predicate });
            let words = (0..4).map(|lane| Value::Leaf(self.builder.member(result, lane))).collect();
            return Some(self.array(words, &call.result()));
        }
        if let Some((op, collective_op)) = collective(name) {
            let argument = self.leaf(call, 0);
            let result = self.subgroup_result(argument);
            self.builder.push(Statement::SubgroupCollectiveOperation {
                op,
                collective_op,
                argument,
                result,
            });
            return Some(Value::Leaf(self.wrap(result, call.result().scalar()?)));
        }
        let mode = match name {
            "broadcast_first" => GatherMode::BroadcastFirst,
            "shuffle" => GatherMode::Shuffle(self.leaf(call, 1)),
            "shuffle_up" => GatherMode::ShuffleUp(self.leaf(call, 1)),
            "shuffle_down" => GatherMode::ShuffleDown(self.leaf(call, 1)),
            "shuffle_xor" => GatherMode::ShuffleXor(self.leaf(call, 1)),
            _ => return None,
        };
        if !self.can_share(&call.result()) {
            return Some(Value::Undefined);
        }
        Some(self.map_scalars(&call.argument(0), &call.result(), &mut |this, id| {
            let own = this.builder.scalar_of(id);
            let argument =
                this.builder.convert(id, if own == Scalar::BOOL { Scalar::U32 } else { own });
            let result = this.subgroup_result(argument);
            this.builder.push(Statement::SubgroupGather { mode, argument, result });
            if own == Scalar::BOOL {
                this.builder.binary_with(Op::NotEqual, result, 0)
            } else {
                result
            }
        }))
    }

    fn subgroup_result(&mut self, argument: Id) -> Id {
        let ty = self.builder.type_of(argument);
        self.builder.append(Expression::SubgroupOperationResult { ty }, ty)
    }
}
