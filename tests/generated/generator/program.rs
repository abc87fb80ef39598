//! A whole `#[gpu] mod`: types, helper functions and the kernel.

use crate::scope::{Function, Generator};
use crate::types::{Int, Ty, U32};

const DERIVE: &str = "#[derive(Clone, Copy, PartialEq, PartialOrd)]";

pub fn generate(seed: u64) -> String {
    let mut generator = Generator::new(seed);
    let mut items = generator.structure() + &generator.enumeration();
    for _ in 0..generator.random.u8(0..3) {
        let parameters = vec![generator.int_type(), generator.new_type(1)];
        let result = if generator.one_in(2) { U32 } else { generator.new_type(1) };
        let function = Function { name: generator.name("helper"), parameters, result };
        items += &generator.function(&function, &[], 1);
        generator.functions.push(function);
    }
    let body = Function { name: "body".into(), parameters: vec![U32; 4], result: U32 };
    items += &generator.function(&body, &memory_types(), 4);
    format!(
        "#[laneguard::gpu]
pub mod seed_{seed} {{
use crate::support::common::*;
use laneguard::prelude::*;
{items}
pub fn evaluate([a, b, c, d]: [u32; 4], words: &mut [u32; 3], out: &mut Outcome) {{
let mut trace = 0;
let result = body(a, b, c, d, words, &mut out.bytes, &mut out.halves, &mut trace);
out.digest = mix(trace, result);
}}
#[kernel(workgroup_size = 16)]
pub fn run(t: Thread, inputs: &[[u32; 4]], out: &mut [Outcome]) {{
#[shared] let mut words: [[u32; 3]; 16];
let i = t.global_index();
if i < inputs.len() {{ evaluate(inputs[i], &mut words[t.local_index()], &mut out[i]); }}
}}
}}
"
    )
}

/// What the kernel lends the body: words in shared memory, and narrow integers in a buffer.
fn memory_types() -> [Ty; 3] {
    [(false, 32, 3), (false, 8, 4), (true, 16, 2)]
        .map(|(signed, bits, length)| Ty::Array(Box::new(Ty::Int(Int { signed, bits })), length))
}

/// The digest of the variables `f0`, `f1` and so on, mixed into `start`.
fn digest_of_fields(start: usize, count: usize) -> String {
    (0..count).fold(start.to_string(), |all, field| format!("mix({all}, f{field}.digest())"))
}

fn field_names(count: usize) -> String {
    (0..count).map(|field| format!("f{field}")).collect::<Vec<_>>().join(", ")
}

impl Generator {
    fn field_types(&mut self, least: usize) -> Vec<Ty> {
        (0..self.random.usize(least..least + 3)).map(|_| self.new_type(1)).collect()
    }

    fn structure(&mut self) -> String {
        let (ty, fields) = (Ty::Struct(self.structs.len()), self.field_types(1));
        let declared: Vec<_> =
            fields.iter().enumerate().map(|(field, ty)| format!("f{field}: {ty}")).collect();
        let (declared, names, digest) =
            (declared.join(", "), field_names(fields.len()), digest_of_fields(0, fields.len()));
        self.structs.push(fields);
        format!(
            "{DERIVE}\nstruct {ty} {{ {declared} }}\n\
             impl Digest for {ty} {{ fn digest(self) -> u32 {{ let Self {{ {names} }} = self; {digest} }} }}\n"
        )
    }

    fn enumeration(&mut self) -> String {
        let ty = Ty::Enum(self.enums.len());
        let variants: Vec<_> = (0..self.random.u8(1..5)).map(|_| self.field_types(0)).collect();
        let (mut declared, mut arms) = (String::new(), String::new());
        for (index, fields) in variants.iter().enumerate() {
            declared += &format!(
                "V{index}({}), ",
                fields.iter().map(Ty::to_string).collect::<Vec<_>>().join(", ")
            );
            arms += &format!(
                "Self::V{index}({}) => {}, ",
                field_names(fields.len()),
                digest_of_fields(index, fields.len())
            );
        }
        self.enums.push(variants);
        format!(
            "{DERIVE}\nenum {ty} {{ {declared}}}\n\
             impl Digest for {ty} {{ fn digest(self) -> u32 {{ match self {{ {arms}}} }} }}\n"
        )
    }

    fn function(&mut self, function: &Function, borrowed: &[Ty], statements: u32) -> String {
        let Function { name, parameters, result } = function;
        self.scoped(|this| {
            this.exits.result = Some(result.clone());
            let mut parameters: String = parameters.iter().map(|ty| format!("mut {}: {ty}, ", this.declare(ty, true))).collect();
            parameters.extend(borrowed.iter().map(|ty| format!("{}: &mut {ty}, ", this.declare_reference(ty))));
            let (body, value) = (this.statements(statements, 2), this.expression(result, 3));
            let notes: String = this.variables.iter().map(|variable| format!("{}.note(trace); ", variable.place)).collect();
            format!("fn {name}({parameters}trace: &mut u32) -> {result} {{\n{body}let result = {value};\n{notes}\nresult\n}}\n")
        })
    }
}
