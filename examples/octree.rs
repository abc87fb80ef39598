//! An octree over a million points, built in two ways.
//!
//! In one launch, threads that race for a child each allocate a node, and all but one are wasted.
//! With a launch for each level, no node is.

use std::collections::HashMap;
use std::time::Instant;

use laneguard::prelude::*;

const POINTS: usize = 1_000_000;
/// One launch could waste a node for each point at each level, but only threads that run at the
/// same moment can race. If this is too few, the kernel panics.
const MOST_NODES: usize = 1 << 21;

#[gpu]
mod tree {
    use laneguard::device::{allocate_once, get_or_allocate};
    use laneguard::prelude::*;

    pub const DEPTH: u32 = 7;

    /// Which child holds a point of the unit cube, at a level from 0.
    pub fn octant(point: [f32; 3], level: u32) -> usize {
        let half = |axis: usize| (point[axis] * (2u32 << level) as f32) as usize & 1;
        half(0) | (half(1) << 1) | (half(2) << 2)
    }

    #[kernel(workgroup_size = 256)]
    pub fn insert(
        t: Thread,
        points: &[[f32; 3]],
        children: &[[AtomicU32; 8]],
        node_count: &AtomicU32,
        leaves: &mut [u32],
    ) {
        let i = t.global_index();
        if i < points.len() {
            let mut node = 0;
            for level in 0..DEPTH {
                let child = &children[node as usize][octant(points[i], level)];
                node = get_or_allocate(child, node_count);
            }
            leaves[i] = node;
        }
    }

    /// Makes the children that the points in `nodes` need.
    #[kernel(workgroup_size = 256)]
    pub fn grow(
        t: Thread,
        points: &[[f32; 3]],
        level: u32,
        nodes: &[u32],
        children: &[[AtomicU32; 8]],
        node_count: &AtomicU32,
    ) {
        let i = t.global_index();
        if i < points.len() {
            allocate_once(&children[nodes[i] as usize][octant(points[i], level)], node_count);
        }
    }

    #[kernel(workgroup_size = 256)]
    pub fn descend(
        t: Thread,
        points: &[[f32; 3]],
        level: u32,
        children: &[[u32; 8]],
        nodes: &mut [u32],
    ) {
        let i = t.global_index();
        if i < points.len() {
            nodes[i] = children[nodes[i] as usize][octant(points[i], level)];
        }
    }
}

/// Points on a sphere, in no spatial order.
fn point(i: usize) -> [f32; 3] {
    let z = (i as f64 * 0.754_877_666_246_692_7).fract() * 2.0 - 1.0;
    let (sin, cos) = (i as f64 * 2.399_963_229_728_653).sin_cos();
    let radius = (1.0 - z * z).sqrt();
    [radius * cos, radius * sin, z].map(|x| (0.5 + 0.49 * x) as f32)
}

/// The tree on the CPU: the number of nodes, and each point's leaf.
fn reference(points: &[[f32; 3]]) -> (usize, Vec<usize>) {
    let mut children = vec![[0; 8]];
    let mut insert = |&point| {
        (0..tree::DEPTH).fold(0, |node, level| {
            let octant = tree::octant(point, level);
            if children[node][octant] == 0 {
                children[node][octant] = children.len();
                children.push([0; 8]);
            }
            children[node][octant]
        })
    };
    let leaves = points.iter().map(&mut insert).collect();
    (children.len(), leaves)
}

/// The trees number their nodes differently, but must put the same points together.
fn assert_same_leaves(leaves: &[u32], expected: &[usize]) {
    let (mut theirs, mut ours) = (HashMap::new(), HashMap::new());
    for (leaf, expected) in leaves.iter().zip(expected) {
        assert_eq!(*theirs.entry(leaf).or_insert(expected), expected);
        assert_eq!(*ours.entry(expected).or_insert(leaf), leaf);
    }
}

fn main() -> Result<(), laneguard::Error> {
    let gpu = Gpu::new()?;
    let points: Vec<[f32; 3]> = (0..POINTS).map(point).collect();
    let (needed, expected) = reference(&points);
    println!("{POINTS} points need {needed} nodes, on {}", gpu.name());

    let (points, grid) = (gpu.upload(&points)?, gpu.threads(POINTS));
    let (mut children, mut count) = (gpu.zeroed(MOST_NODES)?, gpu.zeroed(1)?);
    let mut nodes = gpu.zeroed(POINTS)?;
    for (name, by_level) in [("in one launch", false), ("level by level", true)] {
        let mut time = Default::default();
        // The first round also compiles the shaders.
        for _ in 0..2 {
            children.fill([0; 8])?;
            nodes.fill(0)?;
            count.fill(1)?;
            gpu.wait()?;
            let start = Instant::now();
            if by_level {
                for level in 0..tree::DEPTH {
                    tree::grow(grid, &points, level, &nodes, &mut children, &mut count)?;
                    tree::descend(grid, &points, level, &children, &mut nodes)?;
                }
            } else {
                tree::insert(grid, &points, &mut children, &mut count, &mut nodes)?;
            }
            gpu.wait()?;
            time = start.elapsed();
        }
        assert_same_leaves(&nodes.read()?, &expected);
        let wasted = count.read()?[0] as usize - needed;
        assert!(!by_level || wasted == 0);
        println!("{name}: {time:.2?}, {wasted} nodes wasted");
    }
    Ok(())
}
