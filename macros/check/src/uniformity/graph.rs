//! The graph of what depends on what, with each variable's current node.

use std::collections::{BTreeMap, VecDeque};

use naga::Span;

use super::Source;

pub(super) type Node = usize;

/// The node that depends on nothing.
pub(super) const UNIFORM: Node = 0;

#[derive(Clone, Copy)]
pub(super) enum Origin {
    Derived,
    Branch(Span),
    Source(Span, Source),
}

/// The ways in which a statement may end, as bits.
pub(super) type Behaviour = u8;
pub(super) const NEXT: Behaviour = 1;
pub(super) const BREAK: Behaviour = 2;
pub(super) const CONTINUE: Behaviour = 4;
pub(super) const RETURN: Behaviour = 8;

/// A place that control jumps to, with a node for each variable that may have changed on the way.
struct Target {
    jump: Behaviour,
    joins: Vec<(usize, Node)>,
}

/// Which values and branches depend on which. A node is uniform unless a source leads to it.
pub(super) struct Graph {
    /// Pairs of a node and a node that depends on it.
    pub edges: Vec<(Node, Node)>,
    pub origins: Vec<Origin>,
    pub variables: Vec<Node>,
    /// Assignments with the node that each replaced, so that a branch can be undone.
    pub trail: Vec<(usize, Node)>,
    targets: Vec<Target>,
}

impl Graph {
    pub fn new() -> Self {
        Graph {
            edges: Vec::new(),
            origins: vec![Origin::Derived],
            variables: Vec::new(),
            trail: Vec::new(),
            targets: Vec::new(),
        }
    }

    pub fn node(&mut self, origin: Origin, inputs: &[Node]) -> Node {
        self.origins.push(origin);
        let node = self.origins.len() - 1;
        for &input in inputs {
            self.edges.push((input, node));
        }
        node
    }

    pub fn join(&mut self, a: Node, b: Node) -> Node {
        match (a, b) {
            (UNIFORM, other) | (other, UNIFORM) => other,
            _ if a == b => a,
            _ => self.node(Origin::Derived, &[a, b]),
        }
    }

    /// For each non-uniform node, the node that made it so; itself for a source.
    pub fn spread(&self) -> Vec<Option<Node>> {
        let mut users = vec![Vec::new(); self.origins.len()];
        for &(input, user) in &self.edges {
            users[input].push(user);
        }
        let is_source = |node: &Node| matches!(self.origins[*node], Origin::Source(..));
        let mut cause: Vec<_> = (0..users.len()).map(|node| Some(node).filter(is_source)).collect();
        let mut queue: VecDeque<Node> = cause.iter().flatten().copied().collect();
        while let Some(node) = queue.pop_front() {
            for &user in &users[node] {
                if cause[user].is_none() {
                    cause[user] = Some(node);
                    queue.push_back(user);
                }
            }
        }
        cause
    }

    pub fn assign(&mut self, variable: usize, node: Node) {
        self.trail.push((variable, std::mem::replace(&mut self.variables[variable], node)));
    }

    /// Undoes the assignments since `mark`, and returns the last node of each variable.
    pub fn undo(&mut self, mark: usize) -> BTreeMap<usize, Node> {
        let mut changed = BTreeMap::new();
        for (variable, old) in self.trail.drain(mark..).rev() {
            changed
                .entry(variable)
                .or_insert(std::mem::replace(&mut self.variables[variable], old));
        }
        changed
    }

    pub fn open(&mut self, jump: Behaviour, variables: &[usize]) {
        let joins = variables.iter().map(|&v| (v, self.node(Origin::Derived, &[]))).collect();
        self.targets.push(Target { jump, joins });
    }

    pub fn jump(&mut self, jump: Behaviour) {
        if let Some(target) = self.targets.iter().rfind(|target| target.jump == jump) {
            self.edges.extend(target.joins.iter().map(|&(v, join)| (self.variables[v], join)));
        }
    }

    pub fn close(&mut self) {
        for (variable, join) in self.targets.pop().map_or(Vec::new(), |target| target.joins) {
            self.assign(variable, join);
        }
    }
}
