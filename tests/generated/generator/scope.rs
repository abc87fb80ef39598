//! What is in scope, and the rules that keep the borrow checker content.

use crate::types::{Ty, U32};

#[derive(Clone)]
pub struct Variable {
    /// A name, or `(*name)` for a reference.
    pub place: String,
    pub ty: Ty,
    pub writable: bool,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<Ty>,
    pub result: Ty,
}

/// Where `break`, `continue` and `return` may go.
#[derive(Clone, Default)]
pub struct Exits {
    pub loops: Vec<String>,
    pub result: Option<Ty>,
}

pub struct Generator {
    pub random: fastrand::Rng,
    pub structs: Vec<Vec<Ty>>,
    /// The fields of each variant of each enum.
    pub enums: Vec<Vec<Vec<Ty>>>,
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    pub exits: Exits,
    /// Whether the code here may write to `trace`, which records what ran.
    pub traced: bool,
    names: usize,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self {
            random: fastrand::Rng::with_seed(seed),
            structs: Vec::new(),
            enums: Vec::new(),
            functions: Vec::new(),
            variables: Vec::new(),
            exits: Exits::default(),
            traced: true,
            names: 0,
        }
    }

    pub fn one_in(&mut self, odds: u32) -> bool {
        self.random.u32(0..odds) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// One of the words of `choices`.
    pub fn word(&mut self, choices: &'static str) -> &'static str {
        self.pick(&choices.split_whitespace().collect::<Vec<_>>())
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn declare(&mut self, ty: &Ty, writable: bool) -> String {
        let place = self.name("v");
        self.variables.push(Variable { place: place.clone(), ty: ty.clone(), writable });
        place
    }

    pub fn declare_reference(&mut self, ty: &Ty) -> String {
        let name = self.name("r");
        self.variables.push(Variable {
            place: format!("(*{name})"),
            ty: ty.clone(),
            writable: true,
        });
        name
    }

    pub fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.variables.clone(), self.exits.clone(), self.traced);
        let text = write(self);
        (self.variables, self.exits, self.traced) = outer;
        text
    }

    /// Code that runs while something is borrowed, so changes nothing outside itself.
    pub fn frozen<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|this| {
            this.variables.iter_mut().for_each(|variable| variable.writable = false);
            (this.exits, this.traced) = (Exits::default(), false);
            write(this)
        })
    }

    /// A `move` closure, which borrows nothing. `prefix` goes before each parameter.
    pub fn closure(&mut self, prefix: &str, parameters: &[&Ty], result: &Ty, depth: u32) -> String {
        self.frozen(|this| {
            this.variables.retain(|variable| !variable.place.starts_with('('));
            this.exits.result = Some(result.clone());
            let names: Vec<_> = parameters
                .iter()
                .map(|ty| format!("{prefix}{}", this.declare(ty, false)))
                .collect();
            format!("move |{}| {}", names.join(", "), this.expression(result, depth))
        })
    }

    /// A variable or a part of one, for which `wanted` holds.
    pub fn place(
        &mut self,
        writable: bool,
        depth: u32,
        wanted: impl Fn(&Ty) -> bool,
    ) -> Option<(String, Ty)> {
        let mut found = Vec::new();
        for variable in self.variables.iter().filter(|variable| variable.writable || !writable) {
            self.parts(variable.place.clone(), &variable.ty, &mut found);
        }
        found.retain(|(_, ty)| wanted(ty));
        let (mut text, ty) = self.random.choice(found)?;
        while text.contains('#') {
            let index = self.frozen(|this| match depth {
                0 => this.random.u32(0..9).to_string(),
                _ => this.expression(&U32, depth - 1),
            });
            text = text.replacen('#', &index, 1);
        }
        Some((text, ty))
    }

    /// A `#` stands for an index that is not written yet.
    fn parts(&self, text: String, ty: &Ty, found: &mut Vec<(String, Ty)>) {
        let mut part = |suffix: &str, ty| self.parts(format!("{text}{suffix}"), ty, found);
        match ty {
            Ty::Tuple(a, b) => {
                [(".0", a), (".1", b)].into_iter().for_each(|(field, ty)| part(field, ty))
            }
            Ty::Pair(side) => [".left", ".right"].into_iter().for_each(|field| part(field, side)),
            Ty::Array(item, length) => part(&format!("[# as usize % {length}]"), item),
            Ty::Struct(index) => {
                self.structs[*index]
                    .iter()
                    .enumerate()
                    .for_each(|(field, ty)| part(&format!(".f{field}"), ty));
            }
            _ => {}
        }
        found.push((text, ty.clone()));
    }
}
