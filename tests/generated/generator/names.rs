//! Programs in which many things have one name: modules, globs, traits, `Deref`, enums and macros.
//!
//! Each item and statement has a line, and a number of its own that shows if it was chosen. Nothing
//! here knows Rust's rules. [`crate::sieve`] removes the lines that rustc refuses.

use crate::scope::Generator;

/// How many results a program has.
pub const RESULTS: usize = 24;

const CONSTANTS: &str = "A A B B EPSILON PI MAX E Ordering Wrapping";
const FUNCTIONS: &str = "f f min max swap identity";
const METHODS: &str = "m m m len count max min clone";
const RECEIVERS: [&str; 4] = ["self", "&self", "&self", "&mut self"];
const VISIBILITIES: [&str; 6] = ["", "pub ", "pub ", "pub ", "pub(crate) ", "pub(super) "];
const CONDITIONS: [&str; 3] = ["#[cfg(unix)] ", "#[cfg(windows)] ", "#[cfg(any())] "];
const LIBRARY: &str = "core::f32::consts core::f64::consts core::cmp core::convert core::ops \
    core::iter core::option::Option laneguard::prelude";

/// Each type, and a value of it. `P` holds a `Q`, which holds an `R`.
const OWN_TYPES: [(&str, &str); 5] = [
    ("P", "P(Q(R(x)))"),
    ("Q", "Q(R(x))"),
    ("R", "R(x)"),
    ("G<2>", "G::<2>(x)"),
    ("G<3>", "G::<3>(x)"),
];
const OTHER_TYPES: [(&str, &str); 5] = [
    ("u32", "x"),
    ("u8", "7"),
    ("[u32; 2]", "[x, 1]"),
    ("[u32]", "[x, 1][..]"),
    ("&P", "(&P(Q(R(x))))"),
];

struct Trait {
    path: String,
    name: String,
    signature: String,
}

struct Names {
    generator: Generator,
    /// The path of the `#[gpu] mod` that has the types.
    library: String,
    lines: Vec<String>,
    modules: Vec<String>,
    traits: Vec<Trait>,
    /// Functions that are generic over a trait.
    generic: Vec<String>,
    /// The function of each module that fills in results.
    probes: Vec<String>,
    method: &'static str,
    number: u32,
    results: usize,
}

/// Two `#[gpu]` modules, of which the second has `evaluate` and uses the first.
pub fn generate(seed: u64) -> Vec<String> {
    let mut generator = Generator::new(seed);
    let (method, library) = (generator.word(METHODS), format!("crate::programs::library_{seed}"));
    let mut names = Names {
        generator,
        library: library.clone(),
        lines: Vec::new(),
        modules: Vec::new(),
        traits: Vec::new(),
        generic: Vec::new(),
        probes: Vec::new(),
        method,
        number: 1000,
        results: 0,
    };
    names.lines.push(format!("{GPU} pub mod library_{seed} {{"));
    names.types();
    names.module(&library, 1);
    names.lines.push(format!("}} {GPU} pub mod names_{seed} {{ use laneguard::prelude::Thread;"));
    names.module(&format!("crate::programs::names_{seed}"), 1);
    names.lines.push(format!("pub fn evaluate(x: u32, out: &mut [u32; {RESULTS}]) {{"));
    names.lines.extend(names.probes.iter().map(|probe| format!("{probe}(x, out);")));
    names.lines.extend(["}".into(), kernel(), "}".into()]);
    names.lines
}

pub const GPU: &str = "#[laneguard::gpu]";
pub const KERNEL: &str = "#[laneguard::kernel(workgroup_size = 4)]";

fn kernel() -> String {
    format!(
        "{KERNEL} pub fn run(t: Thread, inputs: &[u32], out: &mut [[u32; {RESULTS}]]) \
         {{ evaluate(inputs[t.global_index()], &mut out[t.global_index()]); }}"
    )
}

impl Names {
    fn number(&mut self) -> u32 {
        self.number += 10;
        self.number
    }

    fn roll(&mut self, sides: u32) -> u32 {
        self.generator.random.u32(0..sides)
    }

    fn line(&mut self, text: String) {
        let condition = if self.roll(25) == 0 { self.generator.pick(&CONDITIONS) } else { "" };
        self.lines.push(format!("{condition}{text}"));
    }

    /// Mostly the program's own, so that they clash.
    fn method(&mut self) -> &'static str {
        if self.roll(8) == 0 { self.generator.word(METHODS) } else { self.method }
    }

    /// `max` and `min` take an argument, as `Ord`'s do.
    fn signature(&mut self) -> String {
        let (name, receiver) = (self.method(), self.generator.pick(&RECEIVERS));
        match name {
            "max" | "min" => format!("fn {name}<U>({receiver}, _: U) -> u32"),
            _ => format!("fn {name}({receiver}) -> u32"),
        }
    }

    fn any_type(&mut self) -> (String, String) {
        let is_own = self.roll(4) > 0;
        let (ty, value) = self.generator.pick(if is_own { &OWN_TYPES } else { &OTHER_TYPES });
        (ty.into(), value.into())
    }

    fn types(&mut self) {
        let declarations = ["R(pub u32)", "Q(pub R)", "P(pub Q)", "G<const N: usize>(pub u32)"];
        let (mut is_copy, is_ordered) = (true, self.roll(2) == 0);
        for declaration in declarations {
            is_copy &= self.roll(3) > 0;
            let copy = if is_copy { "Copy, " } else { "" };
            let order = if is_ordered { "PartialEq, Eq, PartialOrd, Ord" } else { "" };
            self.lines.push(format!("#[derive(Clone, {copy}{order})] pub struct {declaration};"));
        }
        self.lines.push("pub trait Mark { fn mark(self) -> u32; }".into());
        let marks = [
            ("", "u32", "self"),
            ("", "u8", "self as u32 + 1"),
            ("", "usize", "self as u32 + 2"),
            ("", "[u32; 2]", "self[0] ^ 3"),
            ("", "R", "self.0 ^ 4"),
            ("", "Q", "self.0.0 ^ 5"),
            ("", "P", "self.0.0.0 ^ 6"),
            ("<const N: usize>", "G<N>", "self.0 ^ 7"),
            ("<T: ?Sized>", "&T", "8"),
        ];
        for (generics, ty, mark) in marks {
            self.lines.push(format!(
                "impl{generics} Mark for {ty} {{ fn mark(self) -> u32 {{ {mark} }} }}"
            ));
        }
        for (outer, inner) in [("P", "Q"), ("Q", "R"), ("R", "u32")] {
            let (shared, mutable) = (
                format!(
                    "Deref for {outer} {{ type Target = {inner}; fn deref(&self) -> &{inner} {{ &self.0 }} }}"
                ),
                format!(
                    "DerefMut for {outer} {{ fn deref_mut(&mut self) -> &mut {inner} {{ &mut self.0 }} }}"
                ),
            );
            for text in [shared, mutable].into_iter().take(self.roll(4) as usize) {
                self.lines.push(format!("impl core::ops::{text}"));
            }
        }
    }

    /// The contents of the module at a path.
    fn module(&mut self, path: &str, depth: u32) {
        if path != self.library {
            self.lines.push(format!(
                "use {}::{{G, Mark, P, Q, R}};",
                self.spell(&self.library.clone(), path)
            ));
        }
        for name in ["a", "b"].into_iter().take(self.roll(3 * depth + 1).div_ceil(2) as usize) {
            self.lines.push(format!("pub mod {name} {{"));
            self.module(&format!("{path}::{name}"), depth - 1);
            self.lines.push("}".into());
        }
        self.modules.push(path.into());
        for _ in 0..4 + self.roll(6) {
            let visibility = self.generator.pick(&VISIBILITIES);
            let item = match self.roll(10) {
                0..=4 => self.named_item(path, visibility),
                5 => self.new_trait(path),
                6 => self.inherent_impl(visibility),
                _ => self.trait_impl(path),
            };
            self.line(item);
        }
        if depth == 0 && self.roll(3) > 0 {
            return;
        }
        self.lines.push(format!("pub fn probe(x: u32, out: &mut [u32; {RESULTS}]) {{"));
        self.block(path, depth);
        self.lines.push("}".into());
        self.probes.push(format!("{path}::probe"));
    }

    /// A path from one module to another, from the root or by way of `super`.
    fn spell(&self, target: &str, here: &str) -> String {
        let (target, here) = (Vec::from_iter(target.split("::")), Vec::from_iter(here.split("::")));
        let common = target.iter().zip(&here).take_while(|(a, b)| a == b).count();
        let start = match here.len() - common {
            0 => vec!["self"],
            _ if common == 2 && self.lines.len().is_multiple_of(2) => return target.join("::"),
            climbs => vec!["super"; climbs],
        };
        [&start[..], &target[common..]].concat().join("::")
    }

    fn any_module(&mut self, here: &str) -> String {
        match self.roll(4) {
            0 => self.generator.word(LIBRARY).into(),
            _ => {
                let module = self.generator.pick(&self.modules);
                self.spell(&module, here)
            }
        }
    }

    fn any_trait(&mut self, here: &str) -> Option<(String, String)> {
        let Trait { path, name, signature } = self.generator.random.choice(&self.traits)?;
        Some((format!("{}::{name}", self.spell(path, here)), signature.clone()))
    }

    /// An item that may stand in a module or in a block, and hide another.
    fn named_item(&mut self, here: &str, visibility: &str) -> String {
        let (number, module) = (self.number(), self.any_module(here));
        let [constant, other] = [CONSTANTS; 2].map(|names| self.generator.word(names));
        let function = self.generator.word(FUNCTIONS);
        match self.roll(16) {
            0 | 1 => format!("{visibility}const {constant}: u32 = {number};"),
            2 => {
                format!("{visibility}const {constant}: u32 = {module}::{other} as u32 + {number};")
            }
            3 | 4 => {
                format!("{visibility}fn {function}(a: u32, b: u32) -> u32 {{ a ^ b ^ {number} }}")
            }
            5..=7 => format!("{visibility}use {module}::*;"),
            8 => format!("{visibility}use {module}::{other} as {constant};"),
            9 => format!("{visibility}use {module}::{function};"),
            10 => {
                let repr = self.generator.pick(&["", "#[repr(i16)] ", "#[repr(i64)] "]);
                format!("{repr}{visibility}enum K {{ {other} = -{number} / 7, {constant}, Last }}")
            }
            11 => format!(
                "{visibility}use {}K::*;",
                self.generator.pick(&[String::new(), module + "::"])
            ),
            12 => format!(
                "macro_rules! pick {{ ($l:literal) => {{ {number} }}; ($i:ident) => {{ {{ let a = {number}; a ^ $i as u32 }} }}; \
                 ($e:expr) => {{ $e as u32 * 2 + {constant} as u32 }}; }} \
                 macro_rules! pass {{ ($e:{}) => {{ pick!($e) }}; }}",
                self.generator.word("expr tt ident literal")
            ),
            13 => format!(
                "macro_rules! define {{ ($n:ident) => {{ {visibility}const $n: u32 = {number}; }}; }} define!({constant});"
            ),
            _ => {
                let rename = self.generator.pick(&["", "", " as _"]);
                self.any_trait(here)
                    .map(|(path, _)| format!("{visibility}use {path}{rename};"))
                    .unwrap_or_default()
            }
        }
    }

    fn new_trait(&mut self, here: &str) -> String {
        let (name, signature, number) = (self.generator.name("T"), self.signature(), self.number());
        let sized = if signature.contains("(self") { " where Self: Sized" } else { "" };
        let (generic, call) = (self.generator.name("generic"), self.call("v", "1"));
        let bound = self.generator.pick(&["", " + Copy", " + Ord"]);
        self.lines.push(format!(
            "pub fn {generic}<T: {name}{bound}>(mut v: T) -> u32 {{ Mark::mark({call}) }}"
        ));
        self.generic.push(format!("{here}::{generic}"));
        let text = format!(
            "pub trait {name} {{ const A: u32 = {number} + 1; {signature}{sized} {{ {number} }} }}"
        );
        self.traits.push(Trait { path: here.into(), name, signature });
        text
    }

    fn inherent_impl(&mut self, visibility: &str) -> String {
        let (ty, number) = (self.generator.pick(&OWN_TYPES).0, self.number());
        match self.roll(4) {
            0 => format!("impl {ty} {{ {visibility}const A: u32 = {number}; }}"),
            _ => format!("impl {ty} {{ {visibility}{} {{ {number} }} }}", self.signature()),
        }
    }

    fn trait_impl(&mut self, here: &str) -> String {
        let Some((path, signature)) = self.any_trait(here) else { return self.new_trait(here) };
        let (generics, ty) = match self.roll(10) {
            0 => ("<T: Copy>", "T".into()),
            1 => ("<T: core::ops::Deref>", "T".into()),
            2 => ("<const N: usize>", "G<N>".into()),
            _ => ("", self.any_type().0),
        };
        let members =
            format!("const A: u32 = {}; {signature} {{ {} }}", self.number(), self.number());
        format!(
            "impl{generics} {path} for {ty} {{ {} }}",
            self.generator.pick(&["", &members, &members])
        )
    }

    fn call(&mut self, receiver: &str, argument: &str) -> String {
        match self.method() {
            name @ ("max" | "min") => format!("{receiver}.{name}({argument})"),
            name => format!("{receiver}.{name}()"),
        }
    }

    fn block(&mut self, here: &str, depth: u32) {
        for _ in 0..6 + self.roll(10) {
            let number = self.number();
            let statement = match self.roll(14) {
                0..=2 => self.named_item(here, ""),
                3 => format!(
                    "let {} = |a: u32, b: u32| a ^ b ^ {number};",
                    self.generator.word(FUNCTIONS)
                ),
                4 => format!("let a = x ^ {number};"),
                5 if depth > 0 => {
                    self.lines.push("{".into());
                    self.block(here, depth - 1);
                    self.lines.push("}".into());
                    continue;
                }
                _ => {
                    let (slot, value) = (self.results % RESULTS, self.expression(here));
                    self.results += 1;
                    format!("{{ out[{slot}] = out[{slot}].rotate_left(13) ^ {value}; }}")
                }
            };
            self.line(statement);
        }
    }

    fn expression(&mut self, here: &str) -> String {
        let (constant, function) = (self.generator.word(CONSTANTS), self.generator.word(FUNCTIONS));
        let (module, (ty, value)) = (self.any_module(here) + "::", self.any_type());
        let prefix = self.generator.pick(&["", "", &module]);
        match self.roll(16) {
            0 | 1 => format!("{prefix}{constant} as u32"),
            2 | 3 => format!("{prefix}{function}(x, 9u32)"),
            4 => format!(
                "match x {{ {prefix}{constant} | {prefix}{constant} if x > 0 => 1, _ => {prefix}{constant} }}"
            ),
            5 => format!(
                "{}!({})",
                self.generator.word("pick pass"),
                self.generator.word("3 -3 a x x%3 A")
            ),
            6 => format!("<{ty}>::A"),
            7 => format!(
                "Mark::mark(<{ty}>::{}({}{value}))",
                self.method(),
                self.generator.pick(&["", "&", "&mut "])
            ),
            8 if !self.generic.is_empty() => {
                format!("{}({value})", self.generator.pick(&self.generic))
            }
            _ => {
                let receiver = self.generator.word("v v v (&v) (&v) (&mut(v)) (&&v) (*v)");
                let argument = receiver.replace('v', "w");
                let call = self.call(receiver, &argument);
                format!("{{ let (mut v, mut w) = ({value}, {value}); Mark::mark({call}) }}")
            }
        }
    }
}
