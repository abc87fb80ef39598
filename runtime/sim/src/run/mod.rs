//! Runs a grid: hands workgroups to cores, and notices when none of them can go on.

mod atomic;
mod cost;
mod explore;
mod hang;
pub(crate) mod loop_exit;
mod memory;
mod race;
mod registers;
mod strands;
mod subgroup;
mod worker;
mod workgroup;

use std::sync::{LazyLock, Mutex, OnceLock};

use self::explore::Explorer;
use self::memory::{Bound, Store};
use self::race::DeviceShadow;
use self::worker::{Queue, Worker};
use crate::code::{Code, Op};
use crate::{Binding, Config, Error, Hang, Mode, Race, Report, Thread, Watch};

pub(crate) const DEFAULT_SUBGROUP_SIZE: u32 = 32;

/// The thread-ops that run on the calling thread before other cores join in. Small launches are
/// faster that way, and repeatable.
const SOLO_WORK: u64 = 1 << 20;

/// How many waiting workgroups each core keeps in [`Mode::Fast`], as a GPU would.
const FAST_RESIDENT: usize = 64;

static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, Into::into));

/// What all workgroups of a run share.
struct Launch<'a> {
    code: &'a Code,
    grid: [u32; 3],
    subgroup_size: u32,
    lockstep: bool,
    detects_races: bool,
    watch: Option<Watch<'a>>,
    /// The indices of the suspect's workgroups, which alone are run.
    chosen: Vec<u32>,
    measures_cost: bool,
    finds_undefined: bool,
    memories: Box<[Bound<'a>]>,
    shadows: Box<[DeviceShadow]>,
    wide_atomics: Mutex<()>,
    race: OnceLock<Race>,
    hang: OnceLock<Hang>,
    undefined: OnceLock<naga::Span>,
}

impl Launch<'_> {
    fn thread(&self, workgroup_index: u32, local_index: u32) -> Thread {
        Thread { workgroup_id: position(workgroup_index, self.grid), workgroup_index, local_index }
    }
}

/// The coordinates of a linear index, x fastest.
fn position(index: u32, [width, height, _]: [u32; 3]) -> [u32; 3] {
    [index % width, index / width % height, index / width / height]
}

pub(crate) fn run(
    code: &Code,
    bindings: &mut [Binding<'_>],
    grid: [u32; 3],
    config: &Config,
    watch: Option<Watch<'_>>,
) -> Result<Report, Error> {
    let workgroups: u128 = grid.into_iter().map(u128::from).product();
    let workgroups = u32::try_from(workgroups).map_err(|_| Error::GridTooLarge(grid))?;
    let mut chosen = Vec::new();
    let threads = if let Some(Watch::Pair(suspect)) = watch { Some(suspect.threads) } else { None };
    for (id, _) in threads.into_iter().flatten() {
        if (0..3).all(|axis| id[axis] < grid[axis]) {
            chosen.push((id[2] * grid[1] + id[1]) * grid[0] + id[0]);
        }
    }
    chosen.dedup();
    let workgroups = if threads.is_some() { chosen.len() as u32 } else { workgroups };
    let explorer = match config.mode {
        Mode::Explore { seed } => Some(Explorer::new(seed, workgroups)),
        Mode::Fast | Mode::DetectRaces => None,
    };
    let seeded_size = explorer.as_ref().map(|explorer| explorer.subgroup_size);
    let subgroup_size = config.subgroup_size.or(seeded_size).unwrap_or(DEFAULT_SUBGROUP_SIZE);
    if !subgroup_size.is_power_of_two() || !(4..=128).contains(&subgroup_size) {
        return Err(Error::SubgroupSize(subgroup_size));
    }
    let memories = memory::bind(code, bindings)?;
    let detects_races = config.mode != Mode::Fast;
    let shadow = |bound: &Bound<'_>| match bound.store {
        Store::Device(_) if detects_races => DeviceShadow::new(bound.locations),
        _ => DeviceShadow::new(0),
    };
    let launch = Launch {
        code,
        grid,
        subgroup_size,
        lockstep: explorer.as_ref().is_some_and(|explorer| explorer.lockstep)
            || code.ops.iter().any(|op| matches!(op, Op::Subgroup { .. })),
        detects_races,
        watch,
        chosen,
        measures_cost: config.measure_cost,
        shadows: memories.iter().map(shadow).collect(),
        memories,
        finds_undefined: config.find_undefined,
        wide_atomics: Mutex::new(()),
        race: OnceLock::new(),
        hang: OnceLock::new(),
        undefined: OnceLock::new(),
    };
    let queue = Queue::new(workgroups);
    let tallies = match explorer {
        Some(explorer) => vec![Worker::exploring(&launch, &queue, explorer).finish()],
        None => on_all_cores(&launch, &queue),
    };
    let costs = cost::costs(code, &tallies.concat());
    let (hang, undefined) = (launch.hang.get().copied(), launch.undefined.get().copied());
    Ok(Report { race: launch.race.get().cloned(), hang, undefined, costs })
}

fn on_all_cores<'a>(launch: &'a Launch<'a>, queue: &'a Queue) -> Vec<worker::Tallies> {
    let resident = if launch.detects_races { 1 } else { FAST_RESIDENT };
    let mut own = Worker::new(launch, queue, resident);
    own.work(SOLO_WORK);
    let helpers = if queue.remaining() < 2 { 0 } else { (*CORES - 1).min(queue.remaining() - 1) };
    std::thread::scope(|scope| {
        // A core that cannot be had only costs time.
        let spawn = |_| {
            let work = move || Worker::new(launch, queue, resident).finish();
            std::thread::Builder::new().spawn_scoped(scope, work).ok()
        };
        let helpers: Vec<_> = (0..helpers).filter_map(spawn).collect();
        let mut tallies = vec![own.finish()];
        for helper in helpers {
            tallies.push(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        tallies
    })
}
