//! Statements. Each ends its line.

use crate::scope::Generator;
use crate::types::{Ty, U32};

impl Generator {
    pub fn statements(&mut self, count: u32, depth: u32) -> String {
        (0..count).map(|_| self.statement(depth)).collect()
    }

    fn block(&mut self, depth: u32) -> String {
        let count = self.random.u32(1..3);
        self.scoped(|this| format!("{{\n{}}}", this.statements(count, depth)))
    }

    pub fn statement(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        let statement = match self.random.u8(0..21) {
            0..4 => self.assignment(depth),
            4 | 5 if self.traced => {
                let ty = self.any_type();
                Some(format!("{}.note(trace);", self.expression(&ty, depth)))
            }
            6 | 7 => self.exit(inner),
            _ if depth == 0 => None,
            8 => Some(format!(
                "if {} {} else {}",
                self.expression(&Ty::Bool, depth),
                self.block(inner),
                self.block(inner)
            )),
            9 => Some(self.matching(inner, |this| this.block(inner))),
            10 => Some(self.scoped(|this| {
                let ty = this.any_type();
                let value = this.expression(&ty, inner);
                format!("if let {} = {value} {}", this.pattern(&ty, true), this.block(inner))
            })),
            11..14 if self.exits.loops.len() < 2 => {
                Some(self.scoped(|this| this.repetition(inner)))
            }
            14 | 15 => self.scoped(|this| this.borrow(inner)),
            16 => Some(self.scoped(|this| this.stateful_closure(inner))),
            17 | 18 => self.bounded(inner),
            19 if self.one_in(2) => Some(self.hazard(inner)),
            _ => None,
        };
        statement.unwrap_or_else(|| self.binding(depth)) + "\n"
    }

    fn binding(&mut self, depth: u32) -> String {
        let ty = self.any_type();
        let (annotation, value) = match self.random.bool() {
            true => (format!(": {ty}"), self.hinted(&ty, depth)),
            false => (String::new(), self.expression(&ty, depth)),
        };
        let name = self.declare(&ty, true);
        let noted = if self.traced { format!(" {name}.note(trace);") } else { String::new() };
        format!("let mut {name}{annotation} = {value};{noted}")
    }

    fn assignment(&mut self, depth: u32) -> Option<String> {
        let (place, ty) = self.place(true, depth, |_| true)?;
        let operator = if matches!(ty, Ty::Int(_)) { self.word("= += -= *= ^= |=") } else { "=" };
        Some(format!("{place} {operator} {};", self.hinted(&ty, depth)))
    }

    fn exit(&mut self, depth: u32) -> Option<String> {
        let jump = match self.random.choice(self.exits.loops.clone()) {
            Some(label) if !self.one_in(5) => format!("{} {label}", self.word("break continue")),
            _ => format!("return {}", self.expression(&self.exits.result.clone()?, depth)),
        };
        Some(match self.random.u8(0..4) {
            0 => {
                let ty = self.scalar_type();
                let (value, fallback) =
                    (self.expression(&ty.optional(), depth), self.expression(&U32, 0));
                let mostly = format!(
                    "{value}.or(({fallback} % 4 != 1).then_some({}))",
                    self.expression(&ty, 0)
                );
                format!("let Some({}) = {mostly} else {{ {jump} }};", self.declare(&ty, false))
            }
            _ => format!("if {} % 4 == 1 {{ {jump}; }}", self.expression(&U32, depth)),
        })
    }

    /// Code behind a test of a variable's range, from which the compiler draws conclusions.
    fn bounded(&mut self, depth: u32) -> Option<String> {
        let (place, ty) = self.place(false, 0, |ty| matches!(ty, Ty::Int(_)))?;
        let tests = [(); 2]
            .map(|()| format!("{place} {} {}", self.word("< <= > >= == !="), self.hinted(&ty, 0)));
        Some(self.scoped(|this| {
            this.variables.retain(|variable| variable.ty == ty || !variable.ty.is_scalar());
            let (accept, reject) = (this.block(depth), this.block(depth));
            format!("if {} {} {} {accept} else {reject}", tests[0], this.word("&& ||"), tests[1])
        }))
    }

    /// Something that panics for a few inputs.
    fn hazard(&mut self, depth: u32) -> String {
        let value = self.expression(&U32, depth);
        match self.random.u8(0..5) {
            0 => format!("assert!({value} % 8 != 3);"),
            1 => format!("let _quotient = 100 / ({value} % 8 ^ 3);"),
            2 => format!("let _item = [0u32; 7][{value} as usize % 8];"),
            3 => format!("({value} % 8 ^ 5).checked_sub(1).unwrap();"),
            _ => format!("if {value} % 8 == 6 {{ unreachable!() }}"),
        }
    }

    fn repetition(&mut self, depth: u32) -> String {
        let label = self.name("'l");
        let header = match self.random.u8(0..4) {
            0 => {
                let start = self.expression(&U32, depth);
                let left = self.declare(&U32, false);
                format!("let mut {left} = {start} % 4; {label}: while {left} > 0 {{ {left} -= 1;")
            }
            1 => {
                let (turn, turns) = (self.declare(&U32, false), self.random.u8(1..4));
                format!(
                    "let mut {turn} = 0u32; {label}: loop {{ {turn} += 1; if {turn} > {turns} {{ break; }}"
                )
            }
            _ => {
                let item = self.new_type(1);
                let items = self.iterator(&item, depth);
                format!("{label}: for {} in {items} {{", self.declare(&item, false))
            }
        };
        self.exits.loops.push(label);
        format!("{header}\n{}}}", self.statements(2, depth))
    }

    /// Changes a place through a `&mut`, while its variable is out of reach.
    fn borrow(&mut self, depth: u32) -> Option<String> {
        let (place, ty) = self.place(true, depth, |ty| !ty.is_scalar())?;
        let side = self.frozen(|this| this.expression(&Ty::Bool, 0));
        let root = place.split(['.', '[']).next()?;
        self.variables.retain(|variable| variable.place != root);
        let (header, name, referent) = match &ty {
            Ty::Array(item, _) => {
                let (name, order) =
                    (self.declare_reference(item), self.pick(&["", ".rev()", ".skip(1)"]));
                (format!("for {name} in {place}.iter_mut(){order} {{"), name, &**item)
            }
            Ty::Option(inner) => {
                let name = self.declare_reference(inner);
                (format!("if let Some({name}) = &mut {place} {{"), name, &**inner)
            }
            Ty::Pair(inner) => {
                let name = self.declare_reference(inner);
                (format!("{{ let left = {side}; let {name} = {place}.side(left);"), name, &**inner)
            }
            _ => {
                let name = self.declare_reference(&ty);
                (format!("{{ let {name} = &mut {place};"), name, &ty)
            }
        };
        Some(format!(
            "{header}\n{}*{name} = {}; }}",
            self.statement(depth),
            self.hinted(referent, depth)
        ))
    }

    /// A closure that changes what it captures, called twice.
    fn stateful_closure(&mut self, depth: u32) -> String {
        let ty = self.scalar_type();
        let arguments = self.list(&[ty.clone(), ty.clone()], depth);
        self.exits = Default::default();
        let parameter = self.declare(&ty, false);
        let body = self.block(depth);
        format!(
            "{{ let (a, b): ({ty}, {ty}) = ({arguments}); let mut f = |{parameter}: {ty}| {body}; f(a); f(b); }}"
        )
    }
}
