//! Runs one workgroup, an op at a time for all the threads that are at it.

use naga::Barrier;

use super::Launch;
use super::cost::Tally;
use super::explore::{Explorer, View};
use super::hang::{Verdict, Watch};
use super::memory::{Bound, Store};
use super::race::WorkgroupShadow;
use super::registers::{Active, Registers};
use super::strands::{Strand, Strands, Waiter};
use crate::code::{Address, Class, Input, Op, Reg, Space, Touch};
use crate::{Hang, HangCause};

/// Why a workgroup has stopped running.
pub(super) enum Stop {
    Finished,
    /// It could go on, but others should have a turn.
    Paused,
    /// It waits for other workgroups, and did nothing new in this turn.
    Stuck(Hang),
    Failed(Hang),
}

/// The state of a running workgroup. It is reused for later ones.
pub(super) struct Workgroup<'a> {
    pub launch: &'a Launch<'a>,
    pub index: u32,
    pub registers: Registers,
    pub memories: Box<[Bound<'a>]>,
    /// For each [`Space`], a count of the barriers that ordered it.
    pub epochs: [u32; 3],
    pub shadows: Box<[WorkgroupShadow]>,
    pub tallies: Box<[Tally]>,
    pub view: View,
    pub watch: Watch<'a>,
    /// Roughly how many thread-ops it has run.
    pub work: u64,
    strands: Strands,
    everyone: Box<[u32]>,
    id_registers: Vec<(Reg, usize)>,
    /// In this turn, threads have only been retried in loops that are still stuck.
    quiet: bool,
}

impl<'a> Workgroup<'a> {
    pub fn new(launch: &'a Launch<'a>) -> Self {
        let code = launch.code;
        let shadow = |bound: &Bound<'_>| match &bound.store {
            Store::Workgroup(words) if launch.detects_races => WorkgroupShadow::new(words.len()),
            _ => WorkgroupShadow::default(),
        };
        let tallies = if launch.measures_cost { code.ops.len() } else { 0 };
        let mut workgroup = Self {
            launch,
            index: 0,
            registers: Registers::new(code.registers.len(), code.threads()),
            memories: launch.memories.clone(),
            epochs: [0; 3],
            shadows: launch.memories.iter().map(shadow).collect(),
            tallies: vec![Tally::default(); tallies].into(),
            view: View::default(),
            watch: Watch::new(code),
            work: 0,
            strands: Strands::new(if launch.lockstep { launch.subgroup_size } else { 1 }),
            everyone: (0..code.threads() as u32).collect(),
            id_registers: Vec::new(),
            quiet: false,
        };
        for (register, class) in code.registers.iter().enumerate() {
            match *class {
                Class::Constant(word) => workgroup.registers.set_all(register, word),
                Class::Input(input) => workgroup.provide(register, input),
                Class::Variable | Class::Temporary => {}
            }
        }
        workgroup
    }

    fn provide(&mut self, register: Reg, input: Input) {
        let (launch, size) = (self.launch, self.launch.code.workgroup_size);
        let word = match input {
            Input::LocalIndex => return self.registers.put(register, self.everyone.clone()),
            Input::LocalId(axis) if size[axis] == 1 => 0,
            Input::LocalId(axis) => {
                let ids = self.everyone.iter().map(|index| super::position(*index, size)[axis]);
                return self.registers.put(register, ids.collect());
            }
            Input::WorkgroupId(axis) => return self.id_registers.push((register, axis)),
            Input::Workgroups(axis) => launch.grid[axis],
            Input::SubgroupSize => launch.subgroup_size,
            Input::Words(memory) => self.memories[memory].store.len() as u32,
            Input::Side(memory, axis) => {
                self.memories[memory].texture.map_or(0, |t| t.size()[axis])
            }
            Input::Levels(memory) => self.memories[memory].texture.map_or(0, |t| t.levels),
        };
        self.registers.set_all(register, word);
    }

    pub fn start(&mut self, index: u32) {
        self.index = index;
        let id = super::position(index, self.launch.grid);
        for &(register, axis) in &self.id_registers {
            self.registers.set_all(register, id[axis]);
        }
        for memory in &mut self.memories {
            if let Store::Workgroup(words) = &mut memory.store {
                *words = vec![0; words.len()].into();
            }
        }
        self.pass(Barrier::all());
        self.view.clear();
        self.watch.clear();
        self.strands.start(&self.everyone);
    }

    pub fn run(&mut self, mut explorer: Option<&mut Explorer>) -> Stop {
        self.quiet = true;
        self.strands.waiting.iter_mut().for_each(|waiter| waiter.retried = false);
        loop {
            let chooser = explorer.as_deref_mut().filter(|_| self.watch.is_idle());
            let stop = match self.strands.pick(chooser) {
                Some(strand) => {
                    self.quiet = false;
                    self.execute(strand, explorer.as_deref_mut())
                }
                None if self.strands.is_empty() => Some(Stop::Finished),
                None => self.unblock(),
            };
            if let Some(stop) = stop {
                return stop;
            }
        }
    }

    /// With no thread ready, opens a barrier or retries a waiting loop.
    fn unblock(&mut self) -> Option<Stop> {
        if self.strands.waiting.is_empty() {
            let strands = std::mem::take(&mut self.strands.at_barrier);
            let (pc, lane) = (strands[0].pc, strands[0].lanes[0]);
            let arrived = strands.iter().filter(|s| s.pc == pc).map(|s| s.lanes.len()).sum();
            let code = self.launch.code;
            let (Op::Barrier(barrier), true) = (code.ops[pc], code.threads() == arrived) else {
                return Some(Stop::Failed(self.hang(
                    code.spans[pc],
                    lane,
                    HangCause::DivergentBarrier,
                )));
            };
            self.pass(barrier);
            for Strand { lanes, .. } in strands {
                self.strands.park(Strand { pc: pc + 1, lanes });
            }
            return None;
        }
        if !self.quiet {
            return Some(Stop::Paused);
        }
        let Some(position) = self.strands.waiting.iter().position(|waiter| !waiter.retried) else {
            let waiter = &self.strands.waiting[0];
            let span = self.launch.code.loops[waiter.loop_number].span;
            return Some(Stop::Stuck(self.hang(span, waiter.strand.lanes[0], HangCause::Wait)));
        };
        let waiter = self.strands.waiting.remove(position);
        if let Some(probe) = waiter.probe {
            self.watch.resume(probe);
        }
        self.strands.park(waiter.strand);
        None
    }

    fn hang(&self, span: naga::Span, lane: u32, cause: HangCause) -> Hang {
        Hang { span, thread: self.launch.thread(self.index, lane), cause }
    }

    fn pass(&mut self, barrier: Barrier) {
        let mut advance = |flag, space: Space| {
            let epoch = &mut self.epochs[space as usize];
            *epoch = epoch.wrapping_add(barrier.contains(flag) as u32);
        };
        advance(Barrier::WORK_GROUP, Space::Workgroup);
        advance(Barrier::STORAGE, Space::Buffer);
        advance(Barrier::TEXTURE, Space::Texture);
    }

    /// Runs a strand until it splits, meets another or must wait.
    fn execute(&mut self, mut strand: Strand, mut explorer: Option<&mut Explorer>) -> Option<Stop> {
        let code = self.launch.code;
        if let (Op::Atomic(_), Some(explorer)) = (&code.ops[strand.pc], &mut explorer)
            && self.watch.is_idle()
            && explorer.switches()
        {
            self.strands.scatter(&mut strand, explorer);
        }
        let active = &Active::new(&strand.lanes, self.strands.in_order, self.strands.is_empty());
        let (mut pc, meeting) = (strand.pc, self.strands.next_meeting(strand.pc));
        let (mut steps, mut stop) = (0, None);
        while pc < meeting {
            steps += 1;
            self.work += active.count as u64 + 16;
            match code.ops[pc] {
                Op::Narrow { function, to, args } => {
                    self.registers.narrow(function, to, args, active)
                }
                Op::Wide { function, to, args } => self.registers.wide(function, to, args, active),
                Op::Copy { to, from } => self.registers.copy(to, from, active.exclusive, active),
                Op::Assign { to, from } => self.registers.copy(to, from, active.alone, active),
                Op::CopyIndexed { to, from } => self.registers.copy_indexed(to, from, active),
                Op::AssignIndexed { to, from } => self.registers.assign_indexed(to, from, active),
                Op::Touch { at, kind, words } => self.touch(pc, at, kind, words, active),
                Op::Load { to, at } => {
                    self.memories[at.memory].store.load(&mut self.registers, to, at, active);
                    self.observe(pc, active);
                }
                Op::Store { at, from } => {
                    self.memories[at.memory].store.store(&mut self.registers, at, from, active);
                }
                Op::Atomic(ref atomic) => {
                    if let (Some(explorer), 2.., true) =
                        (&mut explorer, steps, self.watch.is_idle())
                        && explorer.switches()
                    {
                        stop = explorer.rng.bool().then_some(Stop::Paused);
                        break;
                    }
                    self.atomic(atomic, active, explorer.as_deref_mut());
                    self.observe(pc, active);
                }
                Op::LoadTexel { to, at, level } => {
                    self.memories[at.memory].load_texels(
                        &mut self.registers,
                        to,
                        (at, level),
                        active,
                    );
                    self.observe(pc, active);
                }
                Op::StoreTexel { at, from } => {
                    self.memories[at.memory].store_texels(&self.registers, at, from, active);
                }
                Op::Subgroup { collective, to, value, source } => {
                    let size = self.launch.subgroup_size;
                    self.registers.collective(collective, (to, value, source), size, active);
                }
                Op::Require(_) if !self.launch.finds_undefined => {}
                Op::Require(condition) => {
                    let condition = &self.registers.all[condition];
                    let has_failed = match condition.uniform {
                        true => condition.word == 0,
                        false => active.lanes.iter().any(|&lane| condition.row[lane as usize] == 0),
                    };
                    if has_failed {
                        _ = self.launch.undefined.set(code.spans[pc]);
                    }
                }
                Op::Barrier(barrier) if active.count == self.everyone.len() => self.pass(barrier),
                Op::Barrier(_) => {
                    self.strands.at_barrier.push(Strand { pc, ..strand });
                    return None;
                }
                Op::Branch { condition, target } => {
                    let condition = &self.registers.all[condition];
                    if !condition.uniform {
                        let lanes = self.strands.split(&mut strand.lanes, &condition.row);
                        self.strands.park(Strand { pc: target, lanes });
                        pc += 1;
                        break;
                    } else if condition.word == 0 {
                        pc = target;
                        continue;
                    }
                }
                Op::Jump { target } => {
                    pc = target;
                    continue;
                }
                Op::Enter(number) | Op::Leave(number) => self.watch.reset(number),
                Op::Repeat(number) => {
                    pc = code.loops[number].head;
                    match self.watch.repeat(number, &self.registers, active.lanes) {
                        Verdict::GoOn if active.exclusive => continue,
                        Verdict::GoOn => break,
                        verdict => return self.wait(Strand { pc, ..strand }, number, verdict),
                    }
                }
                Op::Exit => {
                    self.strands.retire(strand.lanes);
                    return None;
                }
            }
            pc += 1;
        }
        self.strands.park(Strand { pc, ..strand });
        stop
    }

    fn wait(&mut self, strand: Strand, loop_number: usize, verdict: Verdict) -> Option<Stop> {
        let probe = match verdict {
            Verdict::Endless => {
                let span = self.launch.code.loops[loop_number].span;
                return Some(Stop::Failed(self.hang(
                    span,
                    strand.lanes[0],
                    HangCause::EndlessLoop,
                )));
            }
            Verdict::Stuck(probe) => Some(probe),
            Verdict::GoOn | Verdict::LetOthersRun => None,
        };
        self.quiet = probe.as_ref().is_some_and(|probe| probe.unchanged);
        self.strands.waiting.push(Waiter { strand, loop_number, probe, retried: self.quiet });
        None
    }

    #[inline(always)]
    fn observe(&mut self, pc: usize, active: &Active<'_>) {
        if !self.watch.is_idle() {
            self.watch.observe(pc, &self.registers, active);
        }
    }

    fn touch(&mut self, pc: usize, at: Address, kind: Touch, words: u32, active: &Active<'_>) {
        let launch = self.launch;
        if launch.measures_cost && words > 0 {
            self.count_cost(pc, at, kind, words as usize, active);
        }
        if launch.detects_races
            && launch.code.memories[at.memory].writable
            && matches!(kind, Touch::Read | Touch::Write)
            && launch.race.get().is_none()
        {
            self.check_race(pc, at, matches!(kind, Touch::Write), active);
        }
    }
}
