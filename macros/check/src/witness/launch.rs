//! The launches that are tried, and how one is adjusted to a kernel.

use super::case::{Case, Role};
use super::steer::{Cost, Steering};
use crate::prover::Prover;
use crate::trace::{LoopId, Node, Op, Scope, Setting, Term, Terms, Trace};

/// The most sizes that are halved, one in each launch.
const MAX_HALVED: usize = 5;
/// The largest size that is chosen, where no assertion asks for more. Beyond it, races come of
/// wrapping, which preconditions deal with.
const MAX_SIZE: u32 = 1 << 24;
/// The most workgroups along an axis that every device allows.
const MAX_WORKGROUPS: u32 = 65_535;
const MAX_ITERATION: u32 = 1 << 14;
/// The length of a buffer that is as long as it needs to be. A binding holds under 2 GiB.
pub(super) const AMPLE: u32 = 1 << 29;
/// Strides far apart and with no common factor, so that two indices are equal only if they are for
/// all strides.
const UNRELATED: [u32; 8] =
    [100_003, 1_299_709, 20_011, 4_256_233, 350_377, 746_773, 56_003, 2_750_159];
/// An argument that is compared with a constant up to this is a mode, which the host may pick.
const MAX_MODE: u32 = 8;

/// A choice of the sizes and the grid, to look for a race in.
#[derive(Clone)]
pub(super) struct Launch {
    /// The value of each of [`Case::sizes`].
    pub sizes: Vec<u32>,
    pub workgroups: [u32; 3],
    /// Where the two threads should be looked for first.
    pub aim: Option<[Aim; 2]>,
    pub was_adjusted: bool,
}

#[derive(Clone)]
pub(super) struct Aim {
    pub workgroup: [u32; 3],
    pub iterations: Vec<(LoopId, u32)>,
}

/// What steering may change, and to what end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Freedom {
    /// The sizes, to pass the assertions on them.
    Assertions,
    /// The two threads, to collide.
    Threads,
    /// Both, to both ends.
    Sizes,
}

/// The makings of a launch. The `n`th argument is `argument + n * spread`.
#[derive(Clone, Copy)]
struct Plan {
    argument: u32,
    spread: i32,
    /// The length of buffers, and the number of threads in a flat grid.
    length: u32,
}

struct Planner<'p> {
    case: &'p Case,
    size: [u32; 3],
    /// The number of workgroups along each axis, where that is settled.
    settled: [Option<u32>; 3],
    is_flat: bool,
    /// A number of threads that fills workgroups.
    unit: u32,
}

impl<'p> Planner<'p> {
    fn new(prover: &Prover<'_>, case: &'p Case, single: [bool; 3]) -> Self {
        let (size, terms) = (prover.context.size, &prover.trace.terms);
        let settled = [0, 1, 2].map(|axis| {
            let pin = terms.pinned.iter().find(|pin| pin.0 == Setting::Workgroups(axis));
            pin.map(|pin| pin.1).or((single[axis] || prover.is_single(axis)).then_some(1))
        });
        let is_flat = settled[1..] == [Some(1); 2];
        let unit = if is_flat { terms.lanes().max(16) } else { size[0].max(size[1]).max(8) };
        Planner { case, size, settled, is_flat, unit }
    }

    fn long(&self) -> u32 {
        64 * self.unit * if self.is_flat { 1 } else { self.unit }
    }

    fn launch(&self, Plan { argument, spread, length }: Plan) -> Launch {
        let lanes: u32 = self.size.iter().product();
        let workgroups = [0, 1, 2].map(|axis| match self.settled[axis] {
            Some(count) => count,
            None if self.is_flat => length.div_ceil(lanes),
            None => argument.div_ceil(self.size[axis]),
        });
        let value = |(size, at): (&super::case::Size, i32)| match size.role {
            Role::Length => length,
            Role::Room => AMPLE,
            Role::Extent | Role::Stride => argument.saturating_add_signed(spread * at).max(1),
        };
        let sizes = self.case.sizes.iter().zip(0..).map(value).collect();
        Launch { sizes, workgroups, aim: None, was_adjusted: false }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// The sizes fill whole workgroups.
    Aligned,
    Ragged,
    /// One workgroup along x, and two along the other axes.
    OneWide,
}

/// Launches that must all race for an error.
///
/// They are the usual ways in which a host keeps a kernel safe: sizes that are equal, one that is a
/// part of the others, strides with room to spare, and a grid that just fits.
pub(super) fn large(prover: &Prover<'_>, case: &Case) -> Vec<(Launch, Shape)> {
    let inferred = prover.context.options.grid_is_inferred;
    let single = if inferred { prover.trace.incidental_axes() } else { [false; 3] };
    let planner = Planner::new(prover, case, single);
    let (unit, length) = (planner.unit, planner.long());
    let even = planner.launch(Plan { argument: 4 * unit, spread: 0, length });
    let mut all = vec![(even.clone(), Shape::Aligned)];
    if inferred
        && case.scenario.across_workgroups()
        && may_be_one_wide(&prover.trace, case, &planner)
    {
        let workgroups = [0, 1, 2].map(|axis| planner.settled[axis].unwrap_or([1, 2, 2][axis]));
        all.push((Launch { workgroups, ..even.clone() }, Shape::OneWide));
    }
    let has = |role| case.sizes.iter().any(|size| size.role == role);
    if has(Role::Stride) {
        let (mut roomy, mut strides) = (even.clone(), UNRELATED.iter().cycle());
        for (size, value) in case.sizes.iter().zip(&mut roomy.sizes) {
            match size.role {
                Role::Stride => *value = strides.next().map_or(*value, |&stride| stride),
                Role::Length if case.sizes[0].role != Role::Length => *value = AMPLE,
                _ => {}
            }
        }
        all.push((roomy, Shape::Aligned));
    }
    if !planner.is_flat {
        all.push((planner.launch(Plan { argument: 2 * unit, spread: 0, length }), Shape::Aligned));
    } else if has(Role::Extent) {
        all.push((planner.launch(Plan { argument: length, spread: 0, length }), Shape::Aligned));
    }
    let arguments = case
        .sizes
        .iter()
        .enumerate()
        .filter(|(_, size)| matches!(size.role, Role::Extent | Role::Stride));
    if arguments.clone().count() > 1 {
        for (at, _) in arguments.take(MAX_HALVED) {
            let mut halved = even.clone();
            halved.sizes[at] /= 2;
            all.push((halved, Shape::Aligned));
        }
    }
    if case.sizes.iter().any(|size| size.role != Role::Room) {
        all.push((
            planner.launch(Plan { argument: 3 * unit + 1, spread: 2, length: length + 3 }),
            Shape::Ragged,
        ));
        all.push((
            planner.launch(Plan { argument: 4 * unit - 1, spread: -2, length: length - 5 }),
            Shape::Ragged,
        ));
    }
    all
}

/// Whether a host that we cannot see may well launch these accesses with one workgroup along x.
fn may_be_one_wide(trace: &Trace, case: &Case, planner: &Planner<'_>) -> bool {
    let reads = |roots: &[Term], axis| {
        let support = trace.support(roots, false);
        support.into_iter().any(|term| trace.terms[term].node == Node::Group(axis))
    };
    let index = [&case.accesses[0].index[..], &case.accesses[1].index].concat();
    let mut guards = case.guards.iter().flatten().copied();
    if !reads(&index, 0) {
        // A flag chooses a pass that needs only one, such as the last of a reduction.
        let is_flag = |term| match trace.terms[term].node {
            Node::Binary(Op::Equal, size, value) => {
                trace.is_size(size) && trace.terms.as_constant(value).is_some()
            }
            _ => false,
        };
        return guards.any(|guard| match trace.terms[guard].node {
            Node::Not(test) => is_flag(test),
            _ => is_flag(guard),
        });
    }
    // A long row of threads is folded into the other axes, and nothing bounds x by itself.
    planner.size[1..] == [1, 1]
        && reads(&index, 1)
        && !guards.any(|guard| reads(&[guard], 0) && !reads(&[guard], 1))
}

/// Launches with odd, unequal and tiny sizes.
pub(super) fn small(prover: &Prover<'_>, case: &Case) -> Vec<Launch> {
    let planner = Planner::new(prover, case, [false; 3]);
    let (unit, long) = (planner.unit, planner.long());
    let length = if planner.is_flat { 2 * unit + 1 } else { long };
    let mut plans = vec![
        Plan { argument: unit + 1, spread: 0, length },
        Plan { argument: 4 * unit, spread: 0, length: long },
    ];
    if case.sizes.iter().any(|size| size.role != Role::Room) {
        plans.extend([-2, 2].map(|spread| Plan { argument: 2 * unit - 1, spread, length }));
        plans.push(Plan { argument: 2, spread: 0, length: long });
    }
    plans.into_iter().map(|plan| planner.launch(plan)).collect()
}

/// Where steering sets out from: a small launch, and one large enough for narrow integers to wrap.
pub(super) fn starts(prover: &Prover<'_>, case: &Case) -> [Launch; 2] {
    let planner = Planner::new(prover, case, [false; 3]);
    let large = Plan {
        argument: if planner.is_flat { 1 << 14 } else { 1 << 9 },
        spread: 0,
        length: 1 << 18,
    };
    [Plan { argument: 2 * planner.unit, spread: 0, length: 4 * planner.unit }, large]
        .map(|plan| planner.launch(plan))
}

impl Launch {
    /// Returns whether it reached its end. Otherwise the launch is left as it was.
    pub fn steer(
        &mut self,
        prover: &mut Prover<'_>,
        case: &Case,
        freedom: Freedom,
        work: &mut usize,
    ) -> bool {
        let settled = Planner::new(prover, case, [false; 3]).settled;
        let (trace, mut steering) = (&mut prover.trace, Steering::default());
        let ids = [0, 1, 2].map(|axis| Ids::along(axis, &mut trace.terms));
        let (trace, terms) = (&*trace, &trace.terms);
        let mut free = |term: Term, value: u32, least: u32, most: u32, cost| {
            let range = if freedom == Freedom::Threads {
                value..=value
            } else {
                least..=most.min(terms[term].max)
            };
            steering.variable(&[(term, 0), (term, 1)], value, range, cost)
        };
        let most = if freedom == Freedom::Sizes { MAX_SIZE } else { u32::MAX };
        let sizes = case.sizes.iter().zip(&self.sizes);
        let sizes: Vec<_> = sizes
            .map(|(size, &value)| free(size.term, value, 0, most.max(value), Cost::Size))
            .collect();
        let grid = [0, 1, 2].map(|axis| {
            let [least, most] = settled[axis].map_or([1, MAX_WORKGROUPS], |count| [count; 2]);
            free(ids[axis].count, self.workgroups[axis], least, most, Cost::Grid)
        });
        let mut threads = None;
        if freedom == Freedom::Assertions {
            let is_mode = |&guard: &Term| {
                matches!(terms[guard].node, Node::Binary(Op::Equal, size, mode)
                    if trace.is_size(size) && terms.as_constant(mode).is_some_and(|mode| (1..=MAX_MODE).contains(&mode)))
            };
            let modes = case.guards.iter().flatten().copied().filter(is_mode);
            for fact in case
                .facts
                .iter()
                .flatten()
                .copied()
                .chain(modes)
                .filter(|&fact| terms[fact].is_fixed())
            {
                steering.require_term(trace, fact, 0);
            }
        } else {
            let Some(slots) = aim(&mut steering, trace, case, (&ids, grid)) else { return false };
            threads = Some(slots);
        }
        if !steering.solve(work) {
            return false;
        }
        let before = (std::mem::take(&mut self.sizes), self.workgroups);
        self.sizes = sizes.iter().map(|&slot| steering.value(slot)).collect();
        self.workgroups = grid.map(|slot| steering.value(slot));
        self.was_adjusted |= before != (self.sizes.clone(), self.workgroups);
        self.aim = threads.map(|threads| {
            threads.map(|(workgroup, loops)| Aim {
                workgroup: workgroup.map(|slot| steering.value(slot)),
                iterations: loops
                    .into_iter()
                    .map(|(id, slot)| (id, steering.value(slot)))
                    .collect(),
            })
        });
        let threads =
            self.workgroups.iter().try_fold(terms.lanes(), |all, &count| all.checked_mul(count));
        threads.is_some()
    }
}

/// The terms for one axis of the grid.
#[derive(Clone, Copy)]
struct Ids {
    count: Term,
    group: Term,
    local: Term,
    global: Term,
    size: u32,
}

impl Ids {
    fn along(axis: usize, terms: &mut Terms) -> Self {
        let [count, group] = [Node::Groups(axis), Node::Group(axis)].map(|node| terms.intern(node));
        let (local, size) = (terms.local(axis), terms.size[axis]);
        Ids { count, group, local, global: terms.add_up(&[(group, size), (local, 1)], 0), size }
    }

    /// The slots of the two threads' workgroups, and of what must differ between the threads.
    fn bind(self, steering: &mut Steering, across: bool, groups: u32) -> [[usize; 2]; 2] {
        let Ids { group, local, global, size, .. } = self;
        if !across {
            let lanes = [0, 1]
                .map(|side| steering.variable(&[(local, side)], 0, 0..=size - 1, Cost::Thread));
            return [
                [steering.variable(&[(group, 0), (group, 1)], 0, 0..=groups - 1, Cost::Thread); 2],
                lanes,
            ];
        }
        // One variable, so that one move takes a thread anywhere.
        let groups = [0, 1].map(|side| {
            let id = steering.variable(&[(global, side)], 0, 0..=groups * size - 1, Cost::Thread);
            let size = steering.constant(size);
            let [whole, rest] = [Op::Div, Op::Rem].map(|op| steering.binary(op, id, size));
            steering.name(local, side, rest);
            steering.name(group, side, whole);
            whole
        });
        [groups; 2]
    }
}

/// The slots of a thread's workgroup, and of its iteration of each loop.
type Slots = ([usize; 3], Vec<(LoopId, usize)>);

/// Asks for two different threads that get to the accesses and collide.
fn aim(
    steering: &mut Steering,
    trace: &Trace,
    case: &Case,
    (ids, grid): (&[Ids; 3], [usize; 3]),
) -> Option<[Slots; 2]> {
    let scenario = &case.scenario;
    let across = scenario.sharing.scope == Scope::Dispatch;
    let (mut groups, mut same) = ([[0; 3]; 2], steering.constant(1));
    for (axis, ids) in ids.iter().enumerate() {
        let [slots, [a, b]] = ids.bind(steering, across, steering.ceiling(grid[axis]).max(1));
        for side in 0..2 {
            groups[side][axis] = slots[side];
            steering.require(Op::Less, slots[side], grid[axis]);
        }
        let equal = steering.binary(Op::Equal, a, b);
        same = steering.binary(Op::And, same, equal);
    }
    steering.forbid(same);
    let mut loops = [Vec::new(), Vec::new()];
    for (side, access) in case.accesses.iter().enumerate() {
        for id in trace.nest(access.at.within) {
            let of = &trace.loops[id];
            let is_ahead =
                scenario.lag.is_some_and(|lag| lag.of == id && lag.earlier as usize != side);
            let is_stepped = trace
                .support(&access.index, false)
                .iter()
                .any(|&term| of.carried.iter().any(|c| c.symbol == term));
            let is_free = !is_stepped && (across || !trace.has_barrier(id, access.space));
            let (first, last) =
                (u32::from(is_ahead), if is_free { MAX_ITERATION } else { is_ahead.into() });
            loops[side].push((
                id,
                steering.variable(&[(of.iteration, side)], first, first..=last, Cost::Thread),
            ));
            for variable in of.carried.iter().filter(|_| last == 0) {
                steering.alias(trace, variable.symbol, variable.first, side);
            }
        }
        for &condition in case.guards[side].iter().chain(&case.facts[side]).rev() {
            steering.require_term(trace, condition, side);
        }
    }
    let [a, b] = &case.accesses;
    for (&a, &b) in a.index.iter().zip(&b.index) {
        let (a, b) = (steering.compile(trace, a, 0)?, steering.compile(trace, b, 1)?);
        let ample = steering.constant(AMPLE);
        steering.require(Op::Equal, a, b);
        steering.require(Op::Less, a, ample);
    }
    let [first, second] = loops;
    Some([(groups[0], first), (groups[1], second)])
}
