//! Makes kernels from a seed: random statements, mixed with real idioms that are now and then
//! slightly wrong. Every loop ends, and every barrier is in uniform control flow.

use fastrand::Rng;

use super::kernel::{Kernel, Node};

const SIZES: [[u32; 2]; 12] = [
    [1, 1],
    [2, 1],
    [3, 1],
    [4, 1],
    [6, 1],
    [8, 1],
    [8, 1],
    [16, 1],
    [32, 1],
    [2, 2],
    [4, 2],
    [4, 4],
];

pub fn generate(seed: u64) -> Kernel {
    let mut rng = Rng::with_seed(seed);
    let size = SIZES[rng.u32(..SIZES.len() as u32) as usize];
    let single = rng.u32(..5) == 0;
    let mut generator = Generator { rng, size, names: 0, habits: Vec::new() };
    generator.habits =
        vec![generator.local_slot(), generator.global_slot(), generator.global_slot()];
    let mut scope = Scope { uniform: true, ..Scope::default() };
    let count = 1 + generator.below(5);
    // In an idiom that stands alone, no other mistake hides a wrong proof.
    let body = match generator.one_in(2) {
        true => generator.idiom(&mut scope),
        false => generator.statements(&mut scope, count),
    };
    Kernel { size, single_workgroup: [single, single || size[1] == 1, true], body }
}

pub(super) struct Generator {
    rng: Rng,
    pub size: [u32; 2],
    names: u32,
    /// The index that most accesses to `tile`, `a` and `b` use, so that many kernels are right.
    habits: Vec<String>,
}

#[derive(Clone, Default)]
pub(super) struct Scope {
    /// Values in scope that the whole workgroup agrees on.
    pub uniforms: Vec<String>,
    pub varyings: Vec<String>,
    mutables: Vec<String>,
    /// A barrier may stand here.
    pub uniform: bool,
    /// The innermost loop has no barrier, so threads may leave it.
    may_break: bool,
    /// A barrier may follow, so threads may not return.
    must_stay: bool,
    depth: u32,
}

impl Scope {
    fn inner(&self, uniform: bool) -> Self {
        Self { uniform: self.uniform && uniform, depth: self.depth + 1, ..self.clone() }
    }
}

impl Generator {
    pub fn below(&mut self, count: u32) -> u32 {
        self.rng.u32(..count)
    }

    pub fn one_in(&mut self, odds: u32) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize].clone()
    }

    /// Mostly the first choice, which is the right one.
    pub fn mostly<T: Clone>(&mut self, choices: &[T]) -> T {
        if self.one_in(5) { self.pick(choices) } else { choices[0].clone() }
    }

    /// Mostly `value`, and never 0.
    pub fn near(&mut self, value: u32) -> u32 {
        self.mostly(&[value, value + 1, value.saturating_sub(1), value * 2, value / 2]).max(1)
    }

    pub fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    pub fn threads(&self) -> u32 {
        self.size[0] * self.size[1]
    }

    fn constant(&mut self) -> u32 {
        let threads = self.threads();
        self.pick(&[1, 1, 2, 2, 3, 4, 5, 7, 8, threads, threads + 1, threads.div_ceil(2)])
    }

    /// An index that is usually different for each thread of a workgroup.
    pub fn local_slot(&mut self) -> String {
        let (size, c) = (self.near(self.threads()), self.constant());
        match self.below(12) {
            0 => format!("(lane * {c}u + {}u)", self.below(3)),
            1 => format!("({size}u - 1u - lane)"),
            2 => format!("(lane ^ {c}u)"),
            3 => format!("((lane + {c}u) % {size}u)"),
            4 => format!("((lane * {c}u) & {}u)", size - 1),
            5 => format!("(lid.x * {}u + lid.y)", self.near(self.size[1])),
            6 => format!("(lane + (lane >> {}u))", self.below(4)),
            7 => format!("(lane / {c}u + lane % {c}u * {}u)", self.near(size.div_ceil(c))),
            _ => "lane".into(),
        }
    }

    /// An index that is usually different for each thread of a launch.
    pub fn global_slot(&mut self) -> String {
        let (size, c) = (self.near(self.threads()), self.constant());
        match self.below(14) {
            0 => format!("(me * {c}u + {}u)", self.below(3)),
            1 => "(me + args.shift)".into(),
            2 => "(args.n - 1u - me)".into(),
            3 | 4 => format!("(group * {size}u + {})", self.local_slot()),
            5 => format!("(me ^ {})", self.pick(&[&format!("{c}u"), "args.shift", "group"])),
            6 => format!("(id.y * grid.x * {}u + id.x)", self.near(self.size[0])),
            7 => format!("(lane * {} + group)", self.mostly(&["grid.x * grid.y", "args.n"])),
            8 => self.pick(&["id.x", "(me * args.width)", "(me << 31u)", "(me % args.n)"]).into(),
            _ => "me".into(),
        }
    }

    pub fn expression(&mut self, scope: &Scope, uniform: bool, depth: u32) -> String {
        if depth == 0 {
            let uniform = uniform || self.one_in(4);
            let named = if uniform { &scope.uniforms } else { &scope.varyings };
            return match (uniform, !named.is_empty() && self.one_in(2)) {
                (_, true) => self.pick(named),
                (true, _) => {
                    self.pick(&["group", "group", "args.n", "args.shift", "grid.x"]).into()
                }
                (false, _) => self.pick(&["lane", "lane", "me", "me", "lid.x", "id.x"]).into(),
            };
        }
        let x = self.expression(scope, uniform, depth - 1);
        let y = match self.below(3) {
            0 => {
                let depth = self.below(depth);
                self.expression(scope, uniform, depth)
            }
            _ => format!("{}u", self.constant()),
        };
        match self.below(18) {
            0 => format!("{}({x}, {y})", self.pick(&["min", "max"])),
            1 => format!("({x} {} {}u)", self.pick(&["<<", ">>"]), self.pick(&[1, 1, 2, 3, 30])),
            2 => format!("select({x}, {y}, {})", self.comparison(scope, uniform)),
            3 => format!("input[{x} % 256u]"),
            4 => format!("u32(i32({x}) {} i32({y}))", self.pick(&["-", "/", "%"])),
            5 => format!("({y} - {x})"),
            _ => {
                let operators = ["+", "+", "+", "+", "-", "*", "*", "/", "%", "&", "|", "^"];
                format!("({x} {} {y})", self.pick(&operators))
            }
        }
    }

    fn comparison(&mut self, scope: &Scope, uniform: bool) -> String {
        let depth = self.pick(&[0, 0, 1]);
        let x = self.expression(scope, uniform, depth);
        let y = match self.below(4) {
            0 => self.expression(scope, true, 0),
            1 => "0u".into(),
            _ => format!("{}u", self.constant()),
        };
        match self.pick(&["<", "<", "<=", "==", "==", "!=", ">=", ">"]) {
            operator if self.one_in(12) => format!("(i32({x}) - 2) {operator} i32({y})"),
            operator => format!("({x}) {operator} ({y})"),
        }
    }

    pub fn condition(&mut self, scope: &Scope, uniform: bool) -> String {
        match self.below(10) {
            0 => {
                let (x, y) = (self.comparison(scope, uniform), self.comparison(scope, uniform));
                format!("({x}) {} ({y})", self.pick(&["&&", "||"]))
            }
            1 if !uniform => format!("input[{} % 256u] % 2u == 0u", self.pick(&["me", "lane"])),
            2 | 3 if !uniform => self.pick(&["lane == 0u", "me == 0u", "me < args.n"]).into(),
            _ => self.comparison(scope, uniform),
        }
    }

    fn place(&mut self, scope: &Scope) -> String {
        let which = self.pick(&[0, 0, 1, 1, 2]);
        let habit = self.habits[which].clone();
        let index = match self.below(12) {
            0 | 1 => {
                let depth = self.below(3);
                self.expression(scope, false, depth)
            }
            2 => format!("{habit} {} {}u", self.pick(&["+", "^", "-"]), self.constant()),
            3 => format!("{habit} + {}", self.expression(scope, true, 0)),
            4 if self.one_in(2) => format!("{}u", self.below(3)),
            _ => habit,
        };
        format!("{}[{index}]", ["tile", "a", "b"][which])
    }

    /// Mostly a barrier that orders all memory.
    pub fn barrier(&mut self) -> Node {
        let both = "workgroupBarrier(); storageBarrier();";
        Node::Line(self.mostly(&[both, "workgroupBarrier();", "storageBarrier();", ""]).into())
    }

    pub fn statements(&mut self, scope: &mut Scope, count: u32) -> Vec<Node> {
        (0..count).flat_map(|_| self.statement(scope)).collect()
    }

    fn body(&mut self, mut scope: Scope) -> Vec<Node> {
        let count = 1 + self.below(3);
        self.statements(&mut scope, count)
    }

    fn statement(&mut self, scope: &mut Scope) -> Vec<Node> {
        let nests = scope.depth < 3;
        let line = match self.below(26) {
            0..4 => format!("{} = sum;", self.place(scope)),
            4..7 => format!("sum += {};", self.place(scope)),
            7 => format!("{} += 1u;", self.place(scope)),
            8..11 if scope.uniform => return vec![self.barrier()],
            11..14 if nests => return self.branch(scope),
            14 | 15 if nests => return vec![self.repeat(scope)],
            16 => return vec![self.declaration(scope)],
            17 | 18 if !scope.mutables.is_empty() => {
                let (name, depth) = (self.pick(&scope.mutables), self.below(2));
                let operator = self.pick(&["=", "+=", "+=", "^=", "*="]);
                let uniform = self.one_in(2);
                format!("{name} {operator} {};", self.expression(scope, uniform, depth))
            }
            19 if scope.may_break => {
                let jump = self.pick(&["break", "continue"]);
                format!("if {} {{ {jump}; }}", self.condition(scope, false))
            }
            19 if !scope.must_stay => {
                let uniform = self.one_in(2);
                scope.uniform &= uniform;
                format!("if {} {{ return; }}", self.condition(scope, uniform))
            }
            20 => {
                format!("atomicAdd(&counters[8u + {} % 8u], 1u);", self.expression(scope, false, 0))
            }
            21..26 => return self.idiom(scope),
            _ => return self.statement(scope),
        };
        vec![Node::Line(line)]
    }

    fn declaration(&mut self, scope: &mut Scope) -> Node {
        let (name, uniform) = (self.name(), self.one_in(4));
        let value = match self.below(6) {
            0 if !uniform => self.place(scope),
            1 | 2 if !uniform => self.habits[self.rng.u32(..3) as usize].clone(),
            _ => self.expression(scope, uniform, 1),
        };
        if uniform {
            scope.uniforms.push(name.clone());
            return Node::Line(format!("let {name} = {value};"));
        }
        scope.varyings.push(name.clone());
        scope.mutables.push(name.clone());
        Node::Line(format!("var {name} = {value};"))
    }

    fn branch(&mut self, scope: &Scope) -> Vec<Node> {
        let uniform = self.one_in(3);
        let inner = Scope { must_stay: scope.must_stay || scope.uniform, ..scope.inner(uniform) };
        if self.one_in(8) {
            let header = format!("switch {} % 4u", self.expression(scope, uniform, 0));
            let inner = Scope { may_break: false, ..inner };
            let case = |name: &str| Node::Block(name.into(), self.body(inner.clone()));
            return vec![Node::Block(
                header,
                ["case 0u, 3u:", "case 1u:", "default:"].map(case).into(),
            )];
        }
        let header = format!("if {}", self.condition(scope, uniform));
        let mut nodes = vec![Node::Block(header, self.body(inner.clone()))];
        if self.one_in(3) {
            nodes.push(Node::Block("else".into(), self.body(inner)));
        }
        nodes
    }

    fn repeat(&mut self, scope: &Scope) -> Node {
        let (i, c) = (self.name(), self.constant());
        let uniform = !self.one_in(3);
        let (start, end, step) = match (uniform, self.below(3)) {
            (true, 0) => ("0u", format!("{}u", c.min(5)), "+= 1u".into()),
            (true, 1) => ("0u", "args.n".into(), format!("+= {}u", c + 7)),
            (true, _) => ("1u", self.pick(&["args.n", "8u", "grid.x"]).into(), "*= 2u".into()),
            (false, 0) => ("0u", format!("lane % {}u", c.min(5)), "+= 1u".into()),
            (false, 1) => {
                ("lane", format!("{}u", 2 * c), format!("+= {}u", self.near(self.threads())))
            }
            (false, _) => ("0u", "input[me % 256u] % 4u".into(), "+= 1u".into()),
        };
        let mut inner = scope.inner(uniform && !self.one_in(3));
        inner.may_break = !inner.uniform;
        inner.must_stay |= scope.uniform;
        (if uniform { &mut inner.uniforms } else { &mut inner.varyings }).push(i.clone());
        Node::Block(
            format!("for (var {i} = {start}; ({i}) < ({end}); {i} {step})"),
            self.body(inner),
        )
    }
}
