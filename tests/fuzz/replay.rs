//! Makes a witness's race happen.

use fastrand::Rng;
use laneguard_check::Witness;
use laneguard_sim::{Step, Suspect, Watch};

use crate::failure::{Failure, Fault, fail};
use crate::kernel::BUFFERS;
use crate::launch::Launch;
use crate::print::excerpt;
use crate::subject::{Given, Subject, Variant};

/// Buffer contents and schedules to try before a witness is called false.
const REPLAYS: u64 = 3000;
/// The same, where a loop runs more than [`MOST_ITERATIONS`] times.
const SLOW_REPLAYS: u64 = 8;

/// The threads of all those tries together. It limits only the tries that run the whole grid.
const THREADS: u64 = 1 << 22;

/// The length that a kernel is told of a buffer which the witness does not name.
const AMPLE: u32 = 1 << 29;
const MOST_WORDS: u32 = 1 << 26;
const MOST_ITERATIONS: u32 = 1 << 16;

/// Requires the witness's own two threads to race at its own location, in its own launch. If
/// tickets picked them, any two may race anywhere in the variable. If the kernel refuses the
/// witness's sizes, for the sake of another access's proof, other sizes will do.
pub fn replay(
    subject: &Subject<'_>,
    variant: &Variant,
    witness: &Witness,
    rng: &mut Rng,
) -> Result<(), Failure> {
    let threads = witness.threads.map(|thread| (thread.workgroup, thread.local_index));
    let suspect = Suspect {
        variable: variant.check.globals[&witness.global].clone(),
        path: witness.index.iter().map(|index| Step::Index(*index)).collect(),
        threads,
    };
    let watch =
        if witness.by_tickets { Watch::Variable(&suspect.variable) } else { Watch::Pair(&suspect) };
    let workgroups =
        if witness.by_tickets { witness.workgroups.map(u64::from).iter().product() } else { 2 };
    let tries = REPLAYS.min(THREADS / (workgroups * u64::from(subject.kernel.threads())));
    let detail = || format!("`{}`: {witness:?}", suspect.variable);
    let mut launch = launch_of(subject, variant, witness, rng);
    let long_loops =
        if launch.sizes.arguments[0] > MOST_ITERATIONS { loops_over_n(subject) } else { 0 };
    let tries = if long_loops == 1 { tries.min(SLOW_REPLAYS) } else { tries };
    if tries == 0 || long_loops > 1 || launch.held.iter().any(|&words| words > MOST_WORDS) {
        return fail(Fault::HugeWitness, detail());
    }
    let (mut fault, mut any_sizes) = (Fault::WitnessPanics, witness.clone());
    any_sizes.arguments.clear();
    for attempt in 0..tries {
        if attempt % 2 == 1 {
            launch.pool = likely_words(subject, &launch, witness, rng);
        }
        let outcome = launch.run(subject, variant, launch.explore(), Some(watch));
        if outcome.report.race.is_some() {
            return Ok(());
        }
        if !outcome.panicked {
            fault = Fault::FalseWitness;
        }
        let witness = if outcome.refused { &any_sizes } else { witness };
        launch = launch_of(subject, variant, witness, rng);
    }
    fail(fault, detail())
}

fn loops_over_n(subject: &Subject<'_>) -> usize {
    let is_head = |line: &&str| ["for ", "while "].iter().any(|word| line.trim().starts_with(word));
    let text = excerpt(subject.kernel, subject.dialect);
    let words =
        text.lines().filter(is_head).flat_map(|line| line.split(|c: char| !c.is_alphanumeric()));
    words.filter(|&word| word == "n").count()
}

/// What the witness leaves open is drawn at random.
fn launch_of(subject: &Subject<'_>, variant: &Variant, witness: &Witness, rng: &mut Rng) -> Launch {
    let mut launch = Launch::random(subject, rng);
    launch.sizes.grid = witness.workgroups;
    launch.lengths.fill(AMPLE);
    launch.subgroup_size = witness.subgroup_size.unwrap_or(launch.subgroup_size);
    let buffer = |global| variant.check.buffer(global);
    let mut reach = |buffer: usize, index: u32| {
        launch.held[buffer] = launch.held[buffer].max(index.saturating_add(1));
    };
    if let (Some(buffer), Some(&index)) = (buffer(witness.global), witness.index.first()) {
        reach(buffer, index);
    }
    let mut open = subject.kernel.from_buffer;
    for word in &witness.contents {
        let buffer = buffer(word.global).expect("only a buffer has contents");
        reach(buffer, word.path[0]);
        match (BUFFERS[buffer], launch.sizes.arguments.get_mut(word.path[0] as usize)) {
            ("sizes", Some(size)) => (*size, open[word.path[0] as usize]) = (word.value, false),
            _ => launch.planted.push((buffer, word.path[0] as usize, word.value)),
        }
    }
    for &(quantity, value) in &witness.arguments {
        match subject.given(&variant.check, quantity) {
            Given::Size(size) => launch.sizes.arguments[size] = value,
            Given::Length(buffer) => launch.lengths[buffer] = value,
            _ => {}
        }
    }
    if open.contains(&true) {
        launch.sizes.redraw(open, subject.kernel, rng);
    }
    launch
}

/// A few numbers that a test of memory may be waiting for, and chance would not give.
fn likely_words(
    subject: &Subject<'_>,
    launch: &Launch,
    witness: &Witness,
    rng: &mut Rng,
) -> Vec<u32> {
    let (arguments, grid) = (launch.sizes.arguments, launch.sizes.grid);
    let mut pool = [&arguments[..], &grid, &[0, rng.u32(..40), rng.u32(..)]].concat();
    for thread in witness.threads {
        let group = thread.workgroup[1] * grid[0] + thread.workgroup[0];
        pool.extend([group, group * subject.kernel.threads() + thread.local_index]);
    }
    let count = rng.u32(1..=3);
    let nudged = |_| {
        rng.choice(&pool).unwrap().wrapping_add_signed(rng.choice([0, 0, 0, 1, -1, 2]).unwrap())
    };
    (0..count).map(nudged).collect()
}

#[cfg(test)]
mod tests {
    use laneguard_check::{Dialect, Word};

    use super::*;
    use crate::{kernel::Kernel, print::print};

    /// Whether the witness of a bare store, once changed, replays under a guard that it never saw.
    fn replays(guard: &str, change: fn(&mut Witness, &Variant)) -> [bool; 2] {
        let guarded = Kernel::of(&format!("if {guard} {{ a[0] = input[0]; }}"));
        [Dialect::Wgsl, Dialect::Rust].map(|dialect| {
            let [source, shown] = [&guarded, &Kernel::of("a[0] = input[0];")]
                .map(|kernel| print(kernel, dialect).unwrap());
            let subject = Subject::new(&guarded, dialect, &source, &shown).ok().unwrap();
            let variant = &subject.variants[0];
            let mut witness = variant.check.findings[0].witness.clone().unwrap();
            change(&mut witness, variant);
            replay(&subject, variant, &witness, &mut Rng::with_seed(0)).is_ok()
        })
    }

    #[test]
    fn contents_are_planted() {
        let plant = |witness: &mut Witness, variant: &Variant| {
            let (&global, _) = variant.check.globals.iter().find(|pair| pair.1 == "input").unwrap();
            witness.contents.push(Word { global, path: vec![9], value: 77_777 });
        };
        assert_eq!(replays("input[9] == 77777", plant), [true; 2]);
    }

    #[test]
    fn the_subgroup_size_is_heeded() {
        assert_eq!(
            replays("sub_size == 8", |witness, _| witness.subgroup_size = Some(8)),
            [true; 2]
        );
        assert_eq!(
            replays("sub_size == 8", |witness, _| witness.subgroup_size = Some(4)),
            [false; 2]
        );
    }

    #[test]
    fn tickets_may_pick_other_threads() {
        assert_eq!(
            replays("lane == 5 && group > 2", |witness, _| witness.by_tickets = true),
            [true; 2]
        );
    }
}
