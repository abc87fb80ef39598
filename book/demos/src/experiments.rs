//! The input for each pair of kernels, and the host's judgement of what comes back.

use crate::Version::{self, Right, Wrong};
use crate::outcome::{Host, Outcome, grouped};
use crate::{refused, tutorials};
use laneguard::{Buffer, Error, Gpu};
use std::collections::HashSet;

const THREADS: usize = 4096;
const WORKGROUP_SIZE: usize = 64;
/// Few, as threads that loop on one cell take time in the square of their number.
const MASSES: usize = 128;

/// The numbers below [`THREADS`], out of order.
fn shuffled() -> Vec<u32> {
    let mut numbers = Vec::from_iter(0..THREADS as u32);
    fastrand::Rng::with_seed(1).shuffle(&mut numbers);
    numbers
}

/// Whether each item is in a list.
fn each_in(list: &[u32], items: impl Iterator<Item = u32>) -> Vec<bool> {
    let listed: HashSet<&u32> = list.iter().collect();
    items.map(|item| listed.contains(&item)).collect()
}

pub async fn collect(gpu: &Gpu, version: Version) -> Result<Outcome, Error> {
    let values = (101..).take(THREADS);
    let (grid, samples) = (gpu.threads(THREADS), gpu.upload(&Vec::from_iter(values.clone()))?);
    let (mut loud, mut count) = (gpu.zeroed(THREADS)?, gpu.zeroed(1)?);
    match version {
        Wrong => refused::keep_loud(grid, &samples, &mut loud, &mut count)?,
        Right => tutorials::collect::keep_loud(grid, &samples, &mut loud, &mut count)?,
    }
    let mut host = Host::default();
    let mut list = host.read(&loud).await?;
    list.truncate(host.read(&count).await?[0] as usize);
    Ok(host.counting("Loud samples missing from the list", each_in(&list, values)))
}

pub async fn best(gpu: &Gpu, version: Version) -> Result<Outcome, Error> {
    let (bids, lots) = (shuffled(), THREADS / WORKGROUP_SIZE);
    let (prices, bidders) = (gpu.upload(&bids)?, gpu.upload(&Vec::from_iter(0..THREADS as u32))?);
    let (grid, mut sales) = (gpu.workgroups(lots), gpu.zeroed(lots)?);
    match version {
        Wrong => refused::settle(grid, &prices, &bidders, &mut sales)?,
        Right => tutorials::best::settle(grid, &prices, &bidders, &mut sales)?,
    }
    let mut host = Host::default();
    let is_right = |(lot, [price, bidder]): (&[u32], [u32; 2])| {
        lot.iter().max() == Some(&price) && bids[bidder as usize] == price
    };
    let results = bids.chunks(WORKGROUP_SIZE).zip(host.read(&sales).await?).map(is_right);
    Ok(host.counting("Lots not sold to the highest bidder", results))
}

/// Adds masses of 1 to a total, with this launch in the wrong kernel's place.
async fn weigh(
    gpu: &Gpu,
    version: Version,
    wrong: impl FnOnce(&Buffer<f32>, &mut Buffer<u32>) -> Result<(), Error>,
) -> Result<Outcome, Error> {
    // Adding 1 does not change 2^24, so a loop that runs away soon ends.
    const START: f32 = ((1 << 24) - 1000) as f32;
    let (masses, mut total) = (gpu.upload(&[1.0; MASSES])?, gpu.upload(&[START.to_bits()])?);
    match version {
        Wrong => wrong(&masses, &mut total)?,
        Right => tutorials::float_sum::weigh(gpu.threads(MASSES), &masses, &mut total)?,
    }
    let mut host = Host::default();
    let growth = (f32::from_bits(host.read(&total).await?[0]) - START) as usize;
    let summary = format!("{MASSES} masses of 1 added {} to the total", grouped(growth));
    Ok(host.with(summary, vec![growth == MASSES]))
}

pub async fn float_swap(gpu: &Gpu, version: Version) -> Result<Outcome, Error> {
    let grid = gpu.threads(MASSES);
    weigh(gpu, version, |masses, total| refused::weigh_by_swap(grid, masses, total)).await
}

pub async fn float_weak(gpu: &Gpu, version: Version) -> Result<Outcome, Error> {
    let grid = gpu.threads(MASSES);
    weigh(gpu, version, |masses, total| refused::weigh_as_in_cuda(grid, masses, total)).await
}

pub async fn tree(gpu: &Gpu, version: Version) -> Result<Outcome, Error> {
    let values = Vec::from_iter(shuffled().into_iter().map(|number| number % 16));
    let (grid, keys) = (gpu.threads(THREADS), gpu.upload(&values)?);
    // At worst, each key takes a node at both levels.
    let (mut tree, mut nodes) = (gpu.zeroed(1 + 2 * THREADS)?, gpu.upload(&[1])?);
    let mut leaves = gpu.zeroed(THREADS)?;
    match version {
        Wrong => refused::insert(grid, &keys, &mut tree, &mut nodes, &mut leaves)?,
        Right => tutorials::tree::insert(grid, &keys, &mut tree, &mut nodes, &mut leaves)?,
    }
    let mut host = Host::default();
    let (tree, leaves) = (host.read(&tree).await?, host.read(&leaves).await?);
    let leaf_of = |key: usize| tree[tree[0][key / 4] as usize][key % 4];
    let results = values.iter().zip(leaves).map(|(&key, leaf)| leaf_of(key as usize) == leaf);
    Ok(host.counting("Keys in a leaf that the root does not lead to", results))
}

pub async fn tree_lock(gpu: &Gpu, version: Version) -> Result<Outcome, Error> {
    let (grid, mut found) = (gpu.threads(WORKGROUP_SIZE), gpu.zeroed(WORKGROUP_SIZE)?);
    let mut nodes = gpu.upload(&[1])?;
    match version {
        Wrong => refused::child_by_lock(grid, &mut gpu.zeroed(1)?, &mut nodes, &mut found)?,
        Right => {
            let (keys, mut tree) =
                (gpu.zeroed(WORKGROUP_SIZE)?, gpu.zeroed(1 + 2 * WORKGROUP_SIZE)?);
            tutorials::tree::insert(grid, &keys, &mut tree, &mut nodes, &mut found)?;
        }
    }
    let mut host = Host::default();
    let (found, allocated) = (host.read(&found).await?, 1..host.read(&nodes).await?[0]);
    let results = found.iter().map(|node| allocated.contains(node));
    Ok(host.counting("Threads that did not get their node", results))
}

pub async fn depth_test(gpu: &Gpu, version: Version) -> Result<Outcome, Error> {
    const LAYERS: usize = 16;
    const PIXELS: usize = THREADS / LAYERS;
    let distances = Vec::from_iter(shuffled().into_iter().map(|number| number as f32));
    let pixels = gpu.upload(&Vec::from_iter((0..THREADS).map(|i| (i / LAYERS) as u32)))?;
    let (grid, depths) = (gpu.threads(THREADS), gpu.upload(&distances)?);
    let (mut nearest, mut owners) =
        (gpu.upload(&[f32::MAX; PIXELS])?, gpu.upload(&[u32::MAX; PIXELS])?);
    match version {
        Wrong => refused::paint(grid, &pixels, &depths, &mut nearest, &mut owners)?,
        Right => {
            tutorials::hand_over::find_depths(grid, &pixels, &depths, &mut nearest)?;
            tutorials::hand_over::find_owners(grid, &pixels, &depths, &nearest, &mut owners)?;
        }
    }
    let mut host = Host::default();
    let is_right = |(layers, owner): (&[f32], u32)| {
        distances.get(owner as usize) == layers.iter().min_by(|a, b| a.total_cmp(b))
    };
    let results = distances.chunks(LAYERS).zip(host.read(&owners).await?).map(is_right);
    Ok(host.counting("Pixels that show a hidden fragment", results))
}

pub async fn recurrence(gpu: &Gpu, version: Version) -> Result<Outcome, Error> {
    let (grid, mut terms) = (gpu.workgroups(1), gpu.zeroed(32)?);
    match version {
        Wrong => refused::fibonacci(grid, &mut terms)?,
        Right => tutorials::recurrence::fibonacci::by_doubling(grid, &mut terms)?,
    }
    let mut host = Host::default();
    let expected = std::iter::successors(Some((0, 1)), |&(a, b)| Some((b, a + b)));
    let results = host.read(&terms).await?.into_iter().zip(expected).map(|(a, (b, _))| a == b);
    Ok(host.counting("Wrong terms", results))
}

pub async fn counting_sort(gpu: &Gpu, version: Version) -> Result<Outcome, Error> {
    const CELLS: u32 = 64;
    const MOVED: u32 = 8;
    let per_cell = THREADS as u32 / CELLS;
    let starts = gpu.upload(&Vec::from_iter((0..=CELLS).map(|cell| cell * per_cell)))?;
    // After the counting, some particles of the last cell move into the first.
    let cell_of = |rank| if rank < THREADS as u32 - MOVED { rank / per_cell } else { 0 };
    let cells = gpu.upload(&Vec::from_iter(shuffled().into_iter().map(cell_of)))?;
    let (grid, mut taken) = (gpu.threads(THREADS), gpu.zeroed(CELLS as usize)?);
    let mut members = gpu.upload(&[u32::MAX; THREADS])?;
    match version {
        Wrong => refused::group(grid, &cells, &starts, &mut taken, &mut members)?,
        Right => tutorials::counting_sort::group(grid, &cells, &starts, &mut taken, &mut members)?,
    }
    let mut host = Host::default();
    let results = each_in(&host.read(&members).await?, 0..THREADS as u32);
    Ok(host.counting("Particles in no list", results))
}
