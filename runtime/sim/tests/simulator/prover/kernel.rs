//! A generated kernel, as a tree of WGSL lines.

use std::fmt;

const DECLARATIONS: &str = "\
struct Args { n: u32, width: u32, height: u32, shift: u32 }
@group(0) @binding(0) var<uniform> args: Args;
@group(0) @binding(1) var<storage, read> input: array<u32>;
@group(0) @binding(2) var<storage, read_write> a: array<u32>;
@group(0) @binding(3) var<storage, read_write> b: array<u32>;
@group(0) @binding(4) var<storage, read_write> counters: array<atomic<u32>>;
var<workgroup> tile: array<u32, 512>;
var<workgroup> rows: array<array<u32, 32>, 32>;
var<workgroup> tallies: array<atomic<u32>, 16>;
var<workgroup> slot: u32;";

#[derive(Clone)]
pub enum Node {
    Line(String),
    /// A header, such as `if x`, and the statements in its braces.
    Block(String, Vec<Node>),
}

#[derive(Clone)]
pub struct Kernel {
    pub size: [u32; 2],
    /// The axes along which every launch has one workgroup.
    pub single_workgroup: [bool; 3],
    pub body: Vec<Node>,
}

impl Kernel {
    /// Every kernel that lacks one statement, or one header, of this one.
    pub fn simpler(&self) -> impl Iterator<Item = Self> {
        simpler(&self.body).into_iter().map(|body| Self { body, ..*self })
    }
}

fn simpler(nodes: &[Node]) -> Vec<Vec<Node>> {
    let mut all = Vec::new();
    for (i, node) in nodes.iter().enumerate() {
        let with = |middle: &[Node]| [&nodes[..i], middle, &nodes[i + 1..]].concat();
        all.push(with(&[]));
        if let Node::Block(header, body) = node {
            all.push(with(body));
            let blocks = simpler(body).into_iter().map(|body| Node::Block(header.clone(), body));
            all.extend(blocks.map(|block| with(&[block])));
        }
    }
    all
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height] = self.size;
        let (group, groups) = match self.single_workgroup[1] {
            true => ("wid.x", "grid.x"),
            false => ("wid.y * grid.x + wid.x", "grid.x * grid.y"),
        };
        writeln!(
            f,
            "{DECLARATIONS}
// single_workgroup = {:?}
@compute @workgroup_size({width}, {height})
fn main(@builtin(local_invocation_index) lane: u32, @builtin(local_invocation_id) lid: vec3u,
        @builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) wid: vec3u,
        @builtin(num_workgroups) grid: vec3u) {{
    let group = {group};
    let me = group * {size}u + lane;
    let threads = {groups} * {size}u;
    var sum = 0u;",
            self.single_workgroup,
            size = width * height,
        )?;
        write_nodes(f, &self.body, 1)?;
        writeln!(f, "}}")
    }
}

fn write_nodes(f: &mut fmt::Formatter<'_>, nodes: &[Node], depth: usize) -> fmt::Result {
    let indent = "    ".repeat(depth);
    for node in nodes {
        match node {
            Node::Line(line) => writeln!(f, "{indent}{line}")?,
            Node::Block(header, body) => {
                writeln!(f, "{indent}{header} {{")?;
                write_nodes(f, body, depth + 1)?;
                writeln!(f, "{indent}}}")?;
            }
        }
    }
    Ok(())
}
