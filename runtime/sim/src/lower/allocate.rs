//! Removes needless ops, and shares registers between temporaries so that they stay in cache.

use super::Lowerer;
use crate::code::{Class, Code, Op, Reg, Usage};

pub(super) fn finish(mut lowerer: Lowerer<'_>) -> Code {
    lowerer.read_variables_in_place();
    lowerer.remove_dead_ops();
    lowerer.share_temporaries();
    Code {
        ops: lowerer.ops.into(),
        spans: lowerer.spans.into(),
        registers: lowerer.registers.into(),
        memories: lowerer.memories.into(),
        loops: lowerer.loops.into(),
        workgroup_size: lowerer.workgroup_size,
    }
}

impl Lowerer<'_> {
    /// For each temporary, the last op during which it must keep its value.
    fn ends(&self) -> Vec<usize> {
        let mut starts = vec![0; self.registers.len()];
        let mut ends = starts.clone();
        let mut open_loops = Vec::new();
        for (pc, op) in self.ops.iter().enumerate() {
            match *op {
                Op::Enter(number) => open_loops.push(&self.loops[number]),
                Op::Leave(_) => drop(open_loops.pop()),
                _ => op.inspect(|register, usage| {
                    if usage == Usage::Write {
                        starts[register] = pc;
                    }
                    let entered_since = open_loops.iter().find(|l| l.head > starts[register]);
                    ends[register] = ends[register].max(entered_since.map_or(pc, |l| l.tail));
                }),
            }
        }
        ends
    }

    /// Makes the users of a copy read the variable itself, where nothing writes it meanwhile.
    fn read_variables_in_place(&mut self) {
        let ends = self.ends();
        let mut next_write = vec![usize::MAX; self.registers.len()];
        let mut names: Vec<Reg> = (0..self.registers.len()).collect();
        for (pc, op) in self.ops.iter().enumerate().rev() {
            match *op {
                Op::Assign { to, .. } => next_write[to] = pc,
                Op::AssignIndexed { to, .. } => next_write[to.first..][..to.count].fill(pc),
                Op::Copy { to, from } if next_write[from] > ends[to] => names[to] = from,
                _ => {}
            }
        }
        for op in &mut self.ops {
            op.visit(|register, usage| {
                if usage == Usage::Read {
                    *register = names[*register];
                }
            });
        }
    }

    fn remove_dead_ops(&mut self) {
        let mut used = vec![false; self.registers.len()];
        let mut kept = vec![true; self.ops.len()];
        for (pc, op) in self.ops.iter().enumerate().rev() {
            kept[pc] = match *op {
                Op::Narrow { to, .. }
                | Op::Copy { to, .. }
                | Op::CopyIndexed { to, .. }
                | Op::Load { to, .. } => used[to],
                Op::Wide { to, .. } | Op::Subgroup { to, .. } => used[to[0]] || used[to[1]],
                Op::Jump { target } => target != pc + 1,
                _ => true,
            };
            if kept[pc] {
                op.inspect(|register, usage| used[register] |= usage == Usage::Read);
            }
        }
        let mut moved = Vec::with_capacity(kept.len());
        let mut count = 0;
        for (pc, kept) in kept.into_iter().enumerate() {
            moved.push(count);
            (self.ops[count], self.spans[count]) = (self.ops[pc], self.spans[pc]);
            count += usize::from(kept);
        }
        self.ops.truncate(count);
        self.spans.truncate(count);
        for op in &mut self.ops {
            if let Op::Jump { target } | Op::Branch { target, .. } = op {
                *target = moved[*target];
            }
        }
        for repeated in &mut self.loops {
            (repeated.head, repeated.tail) = (moved[repeated.head], moved[repeated.tail]);
        }
    }

    /// An op's results never share a register with its operands.
    fn share_temporaries(&mut self) {
        let ends = self.ends();
        let mut registers = Vec::new();
        let mut names = Vec::new();
        for class in &self.registers {
            names.push(registers.len());
            if *class != Class::Temporary {
                registers.push(*class);
            }
        }
        let mut free = Vec::new();
        let mut freed_after = vec![Vec::new(); self.ops.len()];
        for (pc, op) in self.ops.iter_mut().enumerate() {
            op.visit(|register, usage| {
                if usage == Usage::Write && self.registers[*register] == Class::Temporary {
                    names[*register] = free.pop().unwrap_or_else(|| {
                        registers.push(Class::Temporary);
                        registers.len() - 1
                    });
                    freed_after[ends[*register]].push(names[*register]);
                }
                *register = names[*register];
            });
            free.append(&mut freed_after[pc]);
        }
        self.registers = registers;
    }
}
