//! A kernel of loops, guards, loads and stores, whose checks often fail. The compiler merges, hoists
//! and drops such checks, so each statement has a line to itself, by which its panic is known.

use fastrand::Rng;

struct Writer {
    random: Rng,
    /// The `u32` variables in scope.
    names: Vec<String>,
    loops: usize,
    count: usize,
}

pub fn generate(seed: u64) -> String {
    let names = ["a", "n", "m"].map(String::from).into();
    let mut writer = Writer { random: Rng::with_seed(seed), names, loops: 0, count: 0 };
    let mut body = String::new();
    for _ in 0..writer.random.u8(2..5) {
        body += &if writer.random.bool() { writer.repetition(2) } else { writer.statement(2) };
        if writer.random.u8(0..4) == 0 {
            body += "meet();\n";
        }
    }
    format!(
        "#[laneguard::gpu]
pub mod accesses_{seed} {{
use laneguard::prelude::*;
pub fn evaluate(a: u32, [n, m]: [u32; 2], xs: &[u32], pairs: &[[u32; 2]], out: &mut [u32], meet: impl Fn()) {{
let (mut sum, mut own) = (1u32, [0u32; 5]);
{body}out[0] = sum ^ own[1] ^ own[4];
}}
#[kernel(workgroup_size = 2)]
pub fn run(t: Thread, n: u32, m: u32, xs: &[u32], pairs: &[[u32; 2]], out: &mut [u32], width: usize) {{
let i = t.global_index();
evaluate(i as u32, [n, m], xs, pairs, &mut out[i * width..][..width], || t.barrier());
}}
}}
"
    )
}

impl Writer {
    fn name(&mut self) -> String {
        // The latest is often a loop's counter.
        let any = self.random.usize(..self.names.len());
        self.names[if self.random.bool() { self.names.len() - 1 } else { any }].clone()
    }

    fn index(&mut self) -> String {
        let (x, y, small) = (self.name(), self.name(), self.random.u8(1..5));
        match self.random.u8(0..14) {
            0 | 1 => format!("({x} + {y})"),
            2 => format!("({x} * {small} + {y})"),
            3 => format!("({x} + {small})"),
            4 => format!("({x} - 1)"),
            5 => format!("(({x} + {}) / {small})", small * 2),
            6 => format!("(({x} + 8) % {})", small * 2),
            7 => format!("xs[{x} as usize]"),
            8 => format!("{x}.min({y})"),
            _ => x,
        }
    }

    fn value(&mut self) -> String {
        let (at, x) = (self.index(), self.name());
        match self.random.u8(0..12) {
            0 => format!("pairs[{at} as usize][{x} as usize % 2]"),
            1 => format!("pairs[{at} as usize][1]"),
            2 | 3 => format!("out[{at} as usize]"),
            4 => format!("own[{at} as usize % 6]"),
            5 => format!("(sum / {at})"),
            6 => format!("xs[{x} as usize..{at} as usize + 4].len() as u32"),
            _ => format!("xs[{at} as usize]"),
        }
    }

    fn condition(&mut self) -> String {
        let at = self.index();
        match self.random.u8(0..5) {
            0 => format!("{at} < xs.len() as u32"),
            1 => format!("{at} < out.len() as u32"),
            2 => format!("{at} >= {}", self.name()),
            3 => format!("{at} % 3 == 1"),
            _ => format!("{} % 4 == 1", self.value()),
        }
    }

    fn block(&mut self, depth: u32) -> String {
        let outer = self.names.len();
        let statements: String = (0..self.random.u8(1..4)).map(|_| self.statement(depth)).collect();
        self.names.truncate(outer);
        format!("{{\n{statements}}}\n")
    }

    fn statement(&mut self, depth: u32) -> String {
        match self.random.u8(0..16) {
            0 | 1 if depth > 0 => format!("if {} {}", self.condition(), self.block(depth - 1)),
            2 if depth > 0 => self.repetition(depth),
            3 if self.loops > 0 => {
                let jump = if self.random.bool() { "break" } else { "continue" };
                format!("if {} {{ {jump}; }}\n", self.condition())
            }
            4..7 => format!("out[{} as usize] = sum + {};\n", self.index(), self.value()),
            7 => format!("out[{} as usize] += {};\n", self.index(), self.value()),
            8 => format!("own[{} as usize % 5] ^= {};\n", self.index(), self.value()),
            9 => format!("assert!({} != 29, \"at {{}}, {{}}, {{}}\", n, sum, m);\n", self.index()),
            10 => {
                let value = self.value();
                format!("let {} = {value} % 16;\n", self.declare())
            }
            _ => format!("sum = sum * 3 + {} + {};\n", self.value(), self.value()),
        }
    }

    fn declare(&mut self) -> String {
        self.count += 1;
        let name = format!("v{}", self.count);
        self.names.push(name.clone());
        name
    }

    fn repetition(&mut self, depth: u32) -> String {
        let (from, step) =
            (self.random.choice(["0", "0", "1", "a"]).unwrap_or("0"), self.random.u8(2..4));
        let end = self.random.choice(["n", "m", "xs.len() as u32", "6u32"]).unwrap_or("n");
        let items = match self.random.u8(0..8) {
            0 => format!("({from}..{end}).step_by({step})"),
            1 => format!("{from}..={end}"),
            2 => format!("({from}..{end}).rev()"),
            3 => format!("xs[a as usize]..xs[{} as usize]", self.name()),
            4 => "xs.iter().copied()".into(),
            _ => format!("{from}..{end}"),
        };
        self.loops += 1;
        let text = format!("for {} in {items} {}", self.declare(), self.block(depth - 1));
        self.loops -= 1;
        self.names.pop();
        text
    }
}
