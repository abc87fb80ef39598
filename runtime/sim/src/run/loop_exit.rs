//! Finds the part of a loop that decides whether it ends.

use crate::code::{Class, Code, Loop, Op, Reg, Usage};
use crate::operation::Role;

/// A counter whose every bound is at least this many steps away will not end its loop. Generated
/// code guards loops with one that counts to 2^32.
const OUT_OF_REACH: u32 = 3 << 30;

/// The program slice of a loop, with respect to its exit.
#[derive(Debug)]
pub(crate) struct Slice {
    /// For each op from the loop's head, whether it reads writable memory that bears on the exit.
    pub(super) polls: Box<[bool]>,
    /// Another thread could make the loop end.
    pub(super) waits: bool,
    /// The variables that the loop writes and that bear on the exit.
    pub(super) state: Vec<(Reg, Option<Counter>)>,
}

/// A variable that only ever steps by one, and is only compared with constants.
#[derive(Debug)]
pub(super) struct Counter {
    rises: bool,
    bounds: Vec<u32>,
}

impl Counter {
    pub fn is_out_of_reach(&self, value: u32) -> bool {
        let distance = |bound: u32| match self.rises {
            true => bound.wrapping_sub(value),
            false => value.wrapping_sub(bound),
        };
        let wrap = if self.rises { u32::MAX } else { 0 };
        self.bounds.iter().chain([&wrap]).all(|bound| distance(*bound) >= OUT_OF_REACH)
    }
}

impl Slice {
    pub(super) fn of(code: &Code, repeated: &Loop) -> Self {
        let ops = &code.ops[repeated.head..=repeated.tail];
        let mut walk = Walk {
            code,
            relevant: vec![false; ops.len()],
            polls: vec![false; ops.len()],
            wanted: vec![false; code.registers.len()],
            wanted_memories: vec![false; code.memories.len()],
        };
        while walk.backwards(repeated) {}
        let relevant = ops.iter().zip(&walk.relevant).filter(|(_, relevant)| **relevant);
        let relevant: Vec<Op> = relevant.map(|(op, _)| *op).collect();
        let mut state = Vec::new();
        for op in &relevant {
            match *op {
                Op::Assign { to, .. } => state.push(to),
                Op::AssignIndexed { to, .. } => state.extend(to.first..to.first + to.count),
                _ => {}
            }
        }
        state.sort_unstable();
        state.dedup();
        Self {
            waits: walk.polls.contains(&true),
            polls: walk.polls.into(),
            state: state.into_iter().map(|v| (v, counter(code, &relevant, v))).collect(),
        }
    }
}

struct Walk<'a> {
    code: &'a Code,
    relevant: Vec<bool>,
    polls: Vec<bool>,
    wanted: Vec<bool>,
    wanted_memories: Vec<bool>,
}

impl Walk<'_> {
    /// Marks the ops that relevant ones depend on, by data or by control. Returns whether any is new.
    fn backwards(&mut self, repeated: &Loop) -> bool {
        let code = self.code;
        let mut changed = false;
        let mut next_relevant = usize::MAX;
        // A temporary from outside the loop may share its register with one inside.
        for (wanted, class) in self.wanted.iter_mut().zip(&code.registers) {
            *wanted &= *class != Class::Temporary;
        }
        for pc in (repeated.head..=repeated.tail).rev() {
            let (op, i) = (code.ops[pc], pc - repeated.head);
            let mut feeds = false;
            op.inspect(|register, usage| match usage {
                Usage::Write => {
                    feeds |= self.wanted[register];
                    self.wanted[register] &= code.registers[register] != Class::Temporary;
                }
                Usage::WriteAny(count) => feeds |= self.wanted[register..][..count].contains(&true),
                Usage::Read | Usage::ReadAny(_) => {}
            });
            if let (true, Some(memory)) = (feeds, op.reads_memory()) {
                changed |= !self.wanted_memories[memory];
                self.wanted_memories[memory] = true;
                self.polls[i] = code.memories[memory].writable;
            }
            let relevant = match op {
                Op::Branch { target, .. } | Op::Jump { target } => next_relevant < target,
                Op::Exit => true,
                Op::Repeat(number) => {
                    let body = code.loops[number].head - repeated.head..i;
                    pc == repeated.tail || self.relevant[body].contains(&true)
                }
                _ => feeds || op.writes_memory().is_some_and(|m| self.wanted_memories[m]),
            };
            if relevant {
                changed |= !std::mem::replace(&mut self.relevant[i], true);
                next_relevant = pc;
                op.inspect(|register, usage| match usage {
                    Usage::Read => self.wanted[register] = true,
                    Usage::ReadAny(count) => self.wanted[register..][..count].fill(true),
                    Usage::Write | Usage::WriteAny(_) => {}
                });
            }
        }
        changed
    }
}

fn counter(code: &Code, ops: &[Op], variable: Reg) -> Option<Counter> {
    let constant = |register: Reg| match code.registers[register] {
        Class::Constant(word) => Some(word),
        _ => None,
    };
    // The registers that hold the variable, or one step from it.
    let mut holders = vec![variable];
    let (mut rises, mut bounds) = (None, Vec::new());
    for op in ops {
        let (mut reads, mut writes) = (false, false);
        op.inspect(|register, usage| match usage {
            Usage::Read => reads |= holders.contains(&register),
            Usage::ReadAny(count) => reads |= (register..register + count).contains(&variable),
            Usage::WriteAny(count) => writes |= (register..register + count).contains(&variable),
            Usage::Write if register == variable => writes = true,
            Usage::Write => holders.retain(|holder| *holder != register),
        });
        match *op {
            _ if !reads && !writes => {}
            Op::Assign { .. } if reads && writes => {}
            Op::Copy { to, .. } => holders.push(to),
            Op::Narrow { function, to, args: [a, b, _] } => match function.role {
                Role::Compare => bounds.push(constant(a).or(constant(b))?),
                Role::Add | Role::Subtract if constant(b) == Some(1) => {
                    let up = function.role == Role::Add;
                    if *rises.get_or_insert(up) != up {
                        return None;
                    }
                    holders.push(to);
                }
                _ => return None,
            },
            _ => return None,
        }
    }
    Some(Counter { rises: rises?, bounds })
}
