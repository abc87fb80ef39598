//! Atomic operations.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use super::explore::Explorer;
use super::memory::{Store, for_addresses};
use super::registers::{Active, Results};
use super::workgroup::Workgroup;
use crate::code::{Atomic, AtomicKind};
use crate::operation::{Operation, Role};

impl AtomicKind {
    /// What the cell holds afterwards.
    fn next(self, old: u64, value: u64, expected: u64) -> u64 {
        match self {
            Self::Update(operation) => operation.apply(old, value, 0),
            Self::Swap => value,
            Self::CompareExchange if old == expected => value,
            Self::CompareExchange | Self::Load => old,
        }
    }
}

impl Store<'_> {
    /// Replaces a cell's value by `next` of it, and returns the old one. A 64-bit cell is two words,
    /// so it needs the lock.
    fn update(
        &mut self,
        address: usize,
        wide: Option<&Mutex<()>>,
        next: impl Fn(u64) -> u64,
    ) -> u64 {
        if let Some(lock) = wide {
            let _guard = lock.lock().unwrap_or_else(PoisonError::into_inner);
            let old = self.get(address) as u64 | (self.get(address + 1) as u64) << 32;
            let new = next(old);
            self.set(address, new as u32);
            self.set(address + 1, (new >> 32) as u32);
            return old;
        }
        let mut old = self.get(address);
        loop {
            let new = next(old as u64) as u32;
            match self {
                _ if new == old => {}
                Self::Device(words) if address < words.len() => {
                    if let Err(now) = words[address].compare_exchange(old, new, Relaxed, Relaxed) {
                        old = now;
                        continue;
                    }
                }
                _ => self.set(address, new),
            }
            return old as u64;
        }
    }
}

impl Workgroup<'_> {
    pub(super) fn atomic(
        &mut self,
        op: &Atomic,
        active: &Active<'_>,
        explorer: Option<&mut Explorer>,
    ) {
        let (registers, store) = (&mut self.registers, &mut self.memories[op.at.memory].store);
        if explorer.is_none() && !op.wide {
            match op.kind {
                AtomicKind::Load => return store.load(registers, op.old[0], op.at, active),
                AtomicKind::Update(Operation::Narrow(function)) if function.role == Role::Add => {
                    return self.atomic_add(op, active);
                }
                _ => {}
            }
        }
        let lock = op.wide.then_some(&self.launch.wide_atomics);
        let mut olds = Results::take(registers, op.old, active);
        let mut exchanged = registers.take(op.exchanged, active.exclusive);
        let memory = &self.launch.code.memories[op.at.memory];
        let epoch = self.epochs[memory.space as usize];
        // A loop that is suspected of hanging must be given every chance to end.
        let unkind = self.watch.is_idle();
        let mut explorer = explorer;
        let shuffled = explorer.as_mut().map(|explorer| explorer.order(active.lanes));
        let lanes = shuffled.as_deref().unwrap_or(active.lanes);
        let mut i = 0;
        while i < active.count {
            let lane = lanes[i] as usize;
            let address = op.at.of(registers, lane);
            let value = registers.get_pair(op.value, lane);
            let expected = registers.get_pair(op.expected, lane);
            let mut kind = op.kind;
            if let (AtomicKind::CompareExchange, Some(explorer)) = (kind, &mut explorer)
                && unkind
                && explorer.fails_spuriously()
            {
                kind = AtomicKind::Load;
            }
            let mut old = store.update(address, lock, |old| kind.next(old, value, expected));
            exchanged[lane] =
                (matches!(kind, AtomicKind::CompareExchange) && old == expected) as u32;
            if let (Some(explorer), true) = (&mut explorer, memory.has_atomic_loads) {
                let mut cell =
                    self.view.cell(explorer, memory.space, (op.at.memory, address), epoch);
                match op.kind {
                    AtomicKind::Load if unkind => old = cell.load(lane, old),
                    _ => cell.update(lane, old, kind.next(old, value, expected)),
                }
            }
            olds.set(lane, old);
            i += 1;
        }
        olds.put(registers);
        registers.put(op.exchanged, exchanged);
    }

    /// The commonest atomic, without a call for each thread.
    fn atomic_add(&mut self, op: &Atomic, active: &Active<'_>) {
        let (registers, store) = (&mut self.registers, &mut self.memories[op.at.memory].store);
        registers.spread(op.value[0]);
        registers.spread(op.at.index);
        let mut olds = registers.take(op.old[0], active.exclusive);
        let (values, len) = (&*registers.all[op.value[0]].row, store.len());
        match store {
            Store::Constant(_) => {}
            Store::Workgroup(words) => for_addresses!(registers, op.at, active, |lane, address| {
                olds[lane] = if address < len { words[address] } else { 0 };
                if address < len {
                    words[address] = olds[lane].wrapping_add(values[lane]);
                }
            }),
            Store::Device(words) => for_addresses!(registers, op.at, active, |lane, address| {
                olds[lane] = match values[lane] {
                    _ if address >= len => 0,
                    0 => words[address].load(Relaxed),
                    value => words[address].fetch_add(value, Relaxed),
                }
            }),
        }
        registers.put(op.old[0], olds);
    }
}
