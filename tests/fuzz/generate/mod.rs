//! Makes kernels from a seed: random statements, mixed with real idioms that are now and then
//! slightly wrong. Every loop ends, and every barrier is in uniform control flow.

mod facts;
mod idioms;
mod ranges;
mod shapes;
mod subgroups;
mod tickets;

use fastrand::Rng;

use crate::kernel::Kernel;
use crate::parse::parse;

const WIDTHS: [u32; 11] = [1, 2, 3, 4, 6, 8, 8, 16, 16, 32, 64];
const RECTANGLES: [[u32; 2]; 3] = [[2, 2], [4, 2], [4, 4]];

/// Longer kernels nearly always race, so they test no proof, and they take most of the time.
const MOST_STATEMENTS: u32 = 10;

pub fn generate(seed: u64) -> Kernel {
    let rng = Rng::with_seed(seed);
    let mut generator = Generator { rng, size: [1, 1], names: 0, written: 0, habits: Vec::new() };
    generator.size = match generator.one_in(5) {
        true => generator.pick(&RECTANGLES),
        false => [generator.pick(&WIDTHS), 1],
    };
    let (size, single) = (generator.size, generator.one_in(5));
    generator.habits =
        vec![generator.local_slot(), generator.global_slot(), generator.global_slot()];
    let mut scope = Scope { uniform: true, ..Scope::default() };
    let mut text = if generator.one_in(5) { generator.assertion() } else { String::new() };
    let count = 1 + generator.below(5);
    // In an idiom that stands alone, no other mistake hides a wrong proof.
    text += &match generator.one_in(3) {
        true => generator.statements(&mut scope, count),
        false => generator.idiom(&mut scope),
    };
    let loads_sizes = generator.one_in(6);
    Kernel {
        size,
        single_workgroup: [single, single || size[1] == 1, true],
        from_buffer: [(); 4].map(|()| loads_sizes && generator.one_in(2)),
        body: parse(&text),
    }
}

struct Generator {
    rng: Rng,
    size: [u32; 2],
    names: u32,
    /// Statements so far, with an idiom as several.
    written: u32,
    /// The index that most accesses to `tile`, `a` and `b` use, so that many kernels are right.
    habits: Vec<String>,
}

#[derive(Clone, Default)]
struct Scope {
    /// Values in scope that the whole workgroup agrees on.
    uniforms: Vec<String>,
    varyings: Vec<String>,
    mutables: Vec<String>,
    /// A barrier may stand here.
    uniform: bool,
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
    fn below(&mut self, count: u32) -> u32 {
        self.rng.u32(..count)
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.below(odds) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize].clone()
    }

    /// Mostly the first choice, which is the right one.
    fn mostly<T: Clone>(&mut self, choices: &[T]) -> T {
        if self.one_in(5) { self.pick(choices) } else { choices[0].clone() }
    }

    /// Mostly `value`, and never 0.
    fn near(&mut self, value: u32) -> u32 {
        self.mostly(&[value, value + 1, value.saturating_sub(1), value * 2, value / 2]).max(1)
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn threads(&self) -> u32 {
        self.size[0] * self.size[1]
    }

    fn constant(&mut self) -> u32 {
        let threads = self.threads();
        self.pick(&[1, 1, 2, 2, 3, 4, 5, 7, 8, threads, threads + 1, threads.div_ceil(2)])
    }

    /// An index that is usually different for each thread of a workgroup.
    fn local_slot(&mut self) -> String {
        let (size, c) = (self.near(self.threads()), self.constant());
        match self.below(12) {
            0 => format!("(lane * {c} + {})", self.below(3)),
            1 => format!("({size} - 1 - lane)"),
            2 => format!("(lane ^ {c})"),
            3 => format!("((lane + {c}) % {size})"),
            4 => format!("((lane * {c}) & {})", size - 1),
            5 => format!("(lid.x * {} + lid.y)", self.near(self.size[1])),
            6 => format!("(lane + (lane >> {}))", self.below(4)),
            7 => format!("(lane / {c} + lane % {c} * {})", self.near(size.div_ceil(c))),
            _ => "lane".into(),
        }
    }

    /// An index that is usually different for each thread of a launch.
    fn global_slot(&mut self) -> String {
        let (size, c) = (self.near(self.threads()), self.constant());
        match self.below(14) {
            0 => format!("(me * {c} + {})", self.below(3)),
            1 => "(me + shift)".into(),
            2 => "(n - 1 - me)".into(),
            3 | 4 => format!("(group * {size} + {})", self.local_slot()),
            5 => format!("(me ^ {})", self.pick(&[&format!("{c}"), "shift", "group"])),
            6 => format!("(id.y * grid.x * {} + id.x)", self.near(self.size[0])),
            7 => format!("(lane * {} + group)", self.mostly(&["grid.x * grid.y", "n"])),
            8 => self.pick(&["id.x", "(me * width)", "(me << 31)", "(me % n)"]).into(),
            _ => "me".into(),
        }
    }

    fn expression(&mut self, scope: &Scope, uniform: bool, depth: u32) -> String {
        if depth == 0 {
            let uniform = uniform || self.one_in(4);
            let named = if uniform { &scope.uniforms } else { &scope.varyings };
            return match (uniform, !named.is_empty() && self.one_in(2)) {
                (_, true) => self.pick(named),
                (true, _) => self.pick(&["group", "group", "n", "shift", "grid.x"]).into(),
                (false, _) if self.size[1] == 1 && self.one_in(24) => {
                    self.pick(&["sub_lane", "sub_id"]).into()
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
            _ => format!("{}", self.constant()),
        };
        match self.below(18) {
            0 => format!("{}({x}, {y})", self.pick(&["min", "max"])),
            1 => format!("({x} {} {})", self.pick(&["<<", ">>"]), self.pick(&[1, 1, 2, 3, 30])),
            2 => format!("select({x}, {y}, {})", self.comparison(scope, uniform)),
            3 => format!("input[{x} % 256]"),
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
            1 => "0".into(),
            _ => format!("{}", self.constant()),
        };
        match self.pick(&["<", "<", "<=", "==", "==", "!=", ">=", ">"]) {
            operator if self.one_in(12) => format!("(i32({x}) - i32(2)) {operator} i32({y})"),
            operator => format!("({x}) {operator} ({y})"),
        }
    }

    fn condition(&mut self, scope: &Scope, uniform: bool) -> String {
        match self.below(10) {
            0 => {
                let (x, y) = (self.comparison(scope, uniform), self.comparison(scope, uniform));
                format!("({x}) {} ({y})", self.pick(&["&&", "||"]))
            }
            1 if !uniform => format!("input[{} % 256] % 2 == 0", self.pick(&["me", "lane"])),
            2 | 3 if !uniform => self.pick(&["lane == 0", "me == 0", "me < n"]).into(),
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
            2 => format!("{habit} {} {}", self.pick(&["+", "^", "-"]), self.constant()),
            3 => format!("{habit} + {}", self.expression(scope, true, 0)),
            4 if self.one_in(2) => format!("{}", self.below(3)),
            _ => habit,
        };
        format!("{}[{index}]", ["tile", "a", "b"][which])
    }

    /// Mostly a barrier that orders all memory.
    fn barrier(&mut self) -> &'static str {
        self.mostly(&["barrier();", "shared_barrier();", "storage_barrier();", ""])
    }

    fn buffer(&mut self) -> &'static str {
        self.pick(&["a", "b"])
    }

    /// Mostly `<`.
    fn less(&mut self) -> &'static str {
        self.mostly(&["<", "<="])
    }

    fn statements(&mut self, scope: &mut Scope, count: u32) -> String {
        (0..count).map(|_| self.statement(scope)).collect()
    }

    fn body(&mut self, mut scope: Scope) -> String {
        let count = 1 + self.below(3);
        format!("{{ {} }}", self.statements(&mut scope, count))
    }

    fn statement(&mut self, scope: &mut Scope) -> String {
        self.written += 1;
        if self.written > MOST_STATEMENTS {
            return String::new();
        }
        let nests = scope.depth < 3;
        match self.below(26) {
            0..4 => format!("{} = sum;", self.place(scope)),
            4..7 => format!("sum += {};", self.place(scope)),
            7 => format!("{} += 1;", self.place(scope)),
            8..11 if scope.uniform => self.barrier().into(),
            11..14 if nests => self.branch(scope),
            14 | 15 if nests => self.repeat(scope),
            16 => self.declaration(scope),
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
                format!("atomic_add(counters[8 + {} % 8], 1);", self.expression(scope, false, 0))
            }
            21..26 => {
                self.written += 3;
                self.idiom(scope)
            }
            _ => {
                self.written -= 1;
                self.statement(scope)
            }
        }
    }

    fn declaration(&mut self, scope: &mut Scope) -> String {
        let (name, uniform) = (self.name(), self.one_in(4));
        let value = match self.below(6) {
            0 if !uniform => self.place(scope),
            1 | 2 if !uniform => self.habits[self.rng.u32(..3) as usize].clone(),
            _ => self.expression(scope, uniform, 1),
        };
        if uniform {
            scope.uniforms.push(name.clone());
            return format!("let {name} = {value};");
        }
        scope.varyings.push(name.clone());
        scope.mutables.push(name.clone());
        format!("var {name} = {value};")
    }

    fn branch(&mut self, scope: &Scope) -> String {
        let uniform = self.one_in(3);
        let inner = Scope { must_stay: scope.must_stay || scope.uniform, ..scope.inner(uniform) };
        if self.one_in(8) {
            let value = self.expression(scope, uniform, 0);
            let cases = [(); 3].map(|()| self.body(Scope { may_break: false, ..inner.clone() }));
            return format!("switch {value} % 4 {}", cases.concat());
        }
        let first = format!("if {} {}", self.condition(scope, uniform), self.body(inner.clone()));
        if self.one_in(3) { format!("{first} else {}", self.body(inner)) } else { first }
    }

    fn repeat(&mut self, scope: &Scope) -> String {
        let (i, c) = (self.name(), self.constant());
        let uniform = !self.one_in(3);
        let (start, end, step) = match (uniform, self.below(3)) {
            (true, 0) => ("0", format!("{}", c.min(5)), "+= 1".into()),
            (true, 1) => ("0", "n".into(), format!("+= {}", c + 7)),
            (true, _) => ("1", self.pick(&["n", "8", "grid.x"]).into(), "*= 2".into()),
            (false, 0) => ("0", format!("lane % {}", c.min(5)), "+= 1".into()),
            (false, 1) => {
                ("lane", format!("{}", 2 * c), format!("+= {}", self.near(self.threads())))
            }
            (false, _) => ("0", "input[me % 256] % 4".into(), "+= 1".into()),
        };
        let mut inner = scope.inner(uniform && !self.one_in(3));
        inner.may_break = !inner.uniform;
        inner.must_stay |= scope.uniform;
        (if uniform { &mut inner.uniforms } else { &mut inner.varyings }).push(i.clone());
        format!("for (var {i} = {start}; {i} < {end}; {i} {step}) {}", self.body(inner))
    }
}
