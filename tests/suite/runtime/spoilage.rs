//! Who hears of a failure, held against a model on random sequences of operations.
//!
//! The rule: a read fails exactly if its data comes from a failed launch of which the reading thread
//! has not been told. No wait is needed for that, and none takes it away from another thread.

use std::collections::BTreeSet;
use std::sync::mpsc::{Sender, channel};

use laneguard::prelude::*;
use laneguard::{Error, wgpu};

use super::Outcome;

const BUFFERS: usize = 4;
const THREADS: usize = 3;

/// A failure's number is its place in the sequence.
type Failure = usize;

#[kernel(workgroup_size = 2)]
fn step(t: Thread, failure: u32, input: &[u32], output: &mut [u32]) {
    assert!(failure == 0, "{failure}");
    output[t.global_index()] += input[t.global_index()];
}

#[derive(Clone, Copy, Debug)]
struct Launch {
    thread: usize,
    from: usize,
    to: usize,
    failure: Option<Failure>,
}

#[derive(Default)]
struct Model {
    /// The failures behind each buffer's contents.
    spoiled: [BTreeSet<Failure>; BUFFERS],
    told: [BTreeSet<Failure>; THREADS],
    waited: BTreeSet<Failure>,
}

impl Model {
    fn news(&self, thread: usize, buffer: usize) -> BTreeSet<Failure> {
        &self.spoiled[buffer] - &self.told[thread]
    }

    fn is_heard(&self, failure: &Failure) -> bool {
        self.told.iter().chain([&self.waited]).any(|told| told.contains(failure))
    }

    /// What a thread writes after it has been told of a failure, it answers for.
    fn write(&mut self, thread: usize, to: usize, sources: &[usize]) {
        self.spoiled[to] = sources.iter().flat_map(|&from| self.news(thread, from)).collect();
    }

    fn launch(&mut self, Launch { thread, from, to, failure }: Launch) {
        // A failure on top of one that nobody has heard of counts as the same.
        let repeats = !self.news(thread, to).iter().all(|earlier| self.is_heard(earlier));
        self.write(thread, to, &[from, to]);
        self.spoiled[to].extend(failure.filter(|_| !repeats));
    }
}

struct World {
    gpu: Gpu,
    buffers: [Buffer<u32>; BUFFERS],
    encoder: Option<wgpu::CommandEncoder>,
}

type Job = Box<dyn FnOnce() + Send>;

/// Runs one call on one of the threads, and waits for it.
fn on(
    thread: &Sender<Job>,
    world: &mut Option<World>,
    call: impl FnOnce(&mut World) -> Outcome + Send + 'static,
) -> Outcome {
    let (mut lent, (sender, receiver)) = (world.take().unwrap(), channel());
    thread.send(Box::new(move || sender.send((call(&mut lent), lent)).unwrap())).unwrap();
    let (outcome, back) = receiver.recv().unwrap();
    *world = Some(back);
    outcome
}

fn launch(World { gpu, buffers, encoder }: &mut World, launch: Launch, records: bool) -> Outcome {
    let [from, to] = buffers.get_disjoint_mut([launch.from, launch.to]).unwrap();
    let mut grid = gpu.threads(2);
    if records {
        let device = gpu.as_wgpu()?.0;
        grid = grid.record(
            encoder.get_or_insert_with(|| device.create_command_encoder(&Default::default())),
        );
    }
    step(grid, launch.failure.unwrap_or(0) as u32, from, to)
}

fn failure_in(outcome: Outcome) -> Option<Failure> {
    let Err(Error::Panic { message, .. }) = &outcome else {
        return outcome.map(|()| None).unwrap();
    };
    Some(message.parse().unwrap())
}

fn play(gpu: &Gpu, threads: &[Sender<Job>], seed: u64) -> Outcome {
    let buffers = [(); BUFFERS].map(|()| gpu.zeroed(2).unwrap());
    let world = &mut Some(World { gpu: gpu.clone(), buffers, encoder: None });
    let (mut random, mut model) = (fastrand::Rng::with_seed(seed), Model::default());
    let (mut recorded, mut failures) = (Vec::new(), 0);
    for number in 1..=40 {
        let (thread, to) = (random.usize(..THREADS), random.usize(..BUFFERS));
        let (from, by) = ((to + random.usize(1..BUFFERS)) % BUFFERS, &threads[thread]);
        match random.u8(..10) {
            kind @ 0..4 => {
                let failure = (failures < 12 && random.u8(..3) == 0).then_some(number);
                let (it, records) =
                    (Launch { thread, from, to, failure }, kind == 0 && !gpu.is_simulator());
                failures += usize::from(failure.is_some());
                on(by, world, move |world| launch(world, it, records))?;
                if records { recorded.push(it) } else { model.launch(it) }
            }
            4 => {
                let is_whole = random.bool();
                on(by, world, move |world| match is_whole {
                    true => world.buffers[to].write(&[1, 2]),
                    false => world.buffers[to].slice_mut(..1)?.fill(3),
                })?;
                model.write(thread, to, if is_whole { &[] } else { std::slice::from_ref(&to) });
            }
            5 => {
                on(by, world, move |world| {
                    let [from, to] = world.buffers.get_disjoint_mut([from, to]).unwrap();
                    to.copy_from(from)
                })?;
                model.write(thread, to, &[from]);
            }
            6 if !recorded.is_empty() => {
                let encoder = world.as_mut().and_then(|world| world.encoder.take());
                gpu.as_wgpu()?.1.submit(encoder.map(wgpu::CommandEncoder::finish));
                recorded.drain(..).for_each(|it| model.launch(it));
            }
            _ => {
                let heard =
                    failure_in(on(by, world, move |world| world.buffers[to].read().map(drop)));
                let news = model.news(thread, to);
                let is_right = heard.map_or(news.is_empty(), |failure| news.contains(&failure));
                assert!(is_right, "seed {seed}, step {number}: heard {heard:?} of {news:?}");
                model.told[thread].extend(news);
            }
        }
        // This thread reads nothing, so what its waits take must not matter to the others.
        if random.u8(..20) == 0 {
            while let Some(failure) = failure_in(gpu.wait()) {
                assert!(!model.is_heard(&failure), "seed {seed}: a wait repeats {failure}");
            }
            model.waited.extend(model.spoiled.iter().flatten());
        }
    }
    while gpu.wait().is_err() {}
    Ok(())
}

#[test]
fn a_read_hears_of_exactly_the_failures_behind_its_data() -> Outcome {
    let start = |_| {
        let (sender, jobs) = channel::<Job>();
        std::thread::spawn(move || jobs.into_iter().for_each(|job| job()));
        sender
    };
    let (gpu, threads) = (Gpu::new()?, Vec::from_iter((0..THREADS).map(start)));
    (0..150).try_for_each(|seed| play(&gpu, &threads, seed))
}

#[test]
fn a_task_s_wait_takes_nothing_from_a_reader_on_its_thread() -> Outcome {
    let gpu = Gpu::new()?;
    let mut out = gpu.zeroed(2)?;
    step(gpu.threads(2), 7, &gpu.zeroed(2)?, &mut out)?;
    assert_eq!(failure_in(pollster::block_on(gpu.wait_async())), Some(7));
    assert_eq!(failure_in(pollster::block_on(out.read_async()).map(drop)), Some(7));
    assert_eq!(out.read()?, [0, 0]);
    gpu.wait()
}
