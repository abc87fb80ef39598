//! What only a GPU has: threads, barriers, shared memory and atomics.

use super::Lowerer;
use super::intrinsics::Call;
use super::layout::Atomics;
use super::value::{Place, Value};
use crate::diagnostic::Extent;
use crate::infer::tree::VariableId;
use crate::ir::{Id, Pointer, Root};
use crate::source::AtomicAccess;
use crate::ty::Ty;
use naga::{AddressSpace, AtomicFunction, Barrier, BinaryOperator as Op, BuiltIn, Statement};

/// More shared memory than any GPU has, in scalars. The launch checks the device's own limit.
const SHARED_LIMIT: u32 = 1 << 24;

impl Lowerer<'_> {
    pub fn input(&mut self, built_in: BuiltIn, call: &Call) -> Id {
        if matches!(built_in, BuiltIn::SubgroupId | BuiltIn::SubgroupInvocationId)
            && self.builder.notes.workgroup_size[1..] != [1, 1]
        {
            self.refuse("wgpu gives a thread's place in its subgroup only in 1-D workgroups; use a 1-D `workgroup_size`, and work out `x` and `y` from `t.local_index()`");
        }
        let axis = (!call.arguments.is_empty()).then(|| self.constant_argument(call, 0));
        match (built_in, axis) {
            (_, Some(axis)) if axis as usize >= self.rank => {
                self.builder.u32((built_in == BuiltIn::NumWorkGroups).into())
            }
            (BuiltIn::LocalInvocationId, _) if self.rank == 1 => {
                self.builder.built_in(BuiltIn::LocalInvocationIndex, None)
            }
            _ => self.builder.built_in(built_in, axis),
        }
    }

    pub fn can_share(&self, ty: &Ty) -> bool {
        let name = self.program.describe(ty);
        if !self.program.is_data(ty) {
            self.refuse(format!("threads cannot share `{name}`, as it holds a reference or a closure; share an index"));
        } else if self.program.scalar_count(ty) > SHARED_LIMIT {
            self.refuse(format!(
                "`{name}` is far more shared memory than any GPU has; keep it in a buffer"
            ));
        } else {
            return true;
        }
        false
    }

    pub fn broadcast(&mut self, call: &Call, orders: Barrier) -> Value {
        let (ty, mut slots) = (call.first_type(), Vec::new());
        if !self.can_share(&ty) {
            return Value::Undefined;
        }
        let value = self.map_scalars(&call.argument(0), &ty, &mut |this, id| {
            let held = this.builder.type_of(id);
            let slot = this.builder.add_global("broadcast", AddressSpace::WorkGroup, None, held);
            slots.push((Pointer::global(slot), id));
            id
        });
        let index = self.builder.built_in(BuiltIn::LocalInvocationIndex, None);
        let is_first = self.builder.binary_with(Op::Equal, index, 0);
        self.builder
            .when(is_first, |builder| slots.iter().for_each(|(slot, id)| builder.store(slot, *id)));
        self.builder.push(Statement::ControlBarrier(orders));
        let mut slots = slots.iter();
        self.map_scalars(&value, &ty, &mut |this, id| {
            slots.next().map_or(id, |(slot, _)| this.builder.uniform_load(slot))
        })
    }

    pub fn shared_variable(&mut self, id: VariableId, extent: Extent) {
        self.at(extent);
        let body = self.context.body.clone();
        let (name, ty) = body.variable(id);
        if self.can_share(&ty) {
            let held = self.naga_type(&ty, Atomics::Kept);
            let global = self.builder.add_global(name, AddressSpace::WorkGroup, None, held);
            self.variables.insert(id, Place::Memory(Pointer::global(global)));
        }
    }

    pub fn scratch(&mut self, call: &Call) -> Value {
        let ty = call.first_type().array(self.constant_argument(call, 1).into());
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

    pub fn atomic(&mut self, access: AtomicAccess, cell: &Place, call: &Call) -> Value {
        let pointer = match cell {
            Place::Choice { selector, options } => {
                return self.with_chosen(*selector, options, 0, &call.result(), &|this, option| {
                    this.atomic(access, option, call)
                });
            }
            Place::Memory(pointer @ Pointer { root: Root::Global(_), .. }) => pointer,
            Place::Value(Value::Undefined) => return Value::Undefined,
            // Reading a private copy does no harm.
            _ if access == AtomicAccess::Load => return self.load(cell, &call.result()),
            _ => {
                self.refuse("this atomic is a private copy, which no other thread can see; borrow it with `&` from a buffer or a `#[shared]` variable");
                return Value::Undefined;
            }
        };
        match access {
            AtomicAccess::Load => self.load(cell, &call.result()),
            AtomicAccess::Store => {
                let value = self.leaf(call, 1);
                self.builder.store(pointer, value);
                Value::UNIT
            }
            AtomicAccess::Update(function) => {
                let value = self.leaf(call, 1);
                Value::Leaf(self.builder.atomic(pointer, function, value))
            }
            AtomicAccess::CompareStrong | AtomicAccess::CompareWeak => {
                let (value, compare) = (self.leaf(call, 2), Some(self.leaf(call, 1)));
                let result =
                    self.builder.atomic(pointer, AtomicFunction::Exchange { compare }, value);
                if access == AtomicAccess::CompareStrong {
                    self.builder.mark_strong(result);
                }
                self.unpack(result, &call.result())
            }
        }
    }
}
