//! Expressions. Each has its type without any context, and may be the receiver of a method.

use crate::scope::Generator;
use crate::types::{Int, Ty, U32};

impl Generator {
    pub fn expression(&mut self, ty: &Ty, depth: u32) -> String {
        if depth == 0 || self.one_in(6) {
            return self.leaf(ty, depth);
        }
        let depth = depth - 1;
        if self.one_in(3) {
            return self.of_any_type(ty, depth);
        }
        match ty {
            Ty::Int(int) => self.integer(*int, depth),
            Ty::Float => self.float(depth),
            Ty::Bool => self.condition(depth),
            Ty::Option(inner) if !self.one_in(3) => self.option(inner, depth),
            Ty::Array(item, length) if self.one_in(3) => {
                let source = self.scalar_type();
                let array = self.expression(&Ty::Array(Box::new(source.clone()), *length), depth);
                format!("{array}.map({})", self.closure("", &[&source], item, depth))
            }
            Ty::Pair(side) if matches!(**side, Ty::Int(_)) && self.one_in(2) => {
                format!("({} + {})", self.expression(ty, depth), self.expression(ty, depth))
            }
            Ty::Pair(side) if self.one_in(2) => {
                format!(
                    "{}.map({})",
                    self.expression(ty, depth),
                    self.closure("", &[side], side, depth)
                )
            }
            _ => self.construct(ty, depth),
        }
    }

    /// Where the context gives the type, an integer literal goes without its suffix.
    pub fn hinted(&mut self, ty: &Ty, depth: u32) -> String {
        match ty {
            Ty::Int(int) if self.one_in(4) => self.int_literal(*int).to_string(),
            _ => self.expression(ty, depth),
        }
    }

    fn leaf(&mut self, ty: &Ty, depth: u32) -> String {
        if !self.one_in(6) {
            if let Some((place, _)) = self.place(false, depth, |found| found == ty) {
                return place;
            }
            if ty.is_scalar()
                && let Some((place, _)) =
                    self.place(false, depth, |found| matches!(found, Ty::Int(_)))
            {
                return match ty {
                    Ty::Bool => format!("({place} & 2 == 0)"),
                    Ty::Float => format!("({place} as i8 as f32 * 0.25)"),
                    _ => format!("({place} as {ty})"),
                };
            }
        }
        self.construct(ty, 0)
    }

    pub fn list(&mut self, types: &[Ty], depth: u32) -> String {
        types.iter().map(|ty| self.hinted(ty, depth)).collect::<Vec<_>>().join(", ")
    }

    fn construct(&mut self, ty: &Ty, depth: u32) -> String {
        match ty {
            Ty::Int(int) => format!("({}{ty})", self.int_literal(*int)),
            Ty::Float => format!("({:?}f32)", f32::from(self.random.i8(-20..20)) / 4.0),
            Ty::Bool => self.random.bool().to_string(),
            Ty::Option(inner) if self.one_in(4) => format!("None::<{inner}>"),
            Ty::Option(inner) => format!("Some({})", self.expression(inner, depth)),
            Ty::Tuple(a, b) => {
                format!("({}, {})", self.expression(a, depth), self.expression(b, depth))
            }
            Ty::Array(item, length) if self.one_in(3) => {
                format!("[{}; {length}]", self.expression(item, depth))
            }
            Ty::Array(item, length) => {
                let first = self.expression(item, depth);
                format!("[{first}, {}]", self.list(&vec![(**item).clone(); length - 1], 0))
            }
            Ty::Pair(side) => {
                format!(
                    "(Pair {{ right: {}, left: {} }})",
                    self.expression(side, depth),
                    self.hinted(side, depth)
                )
            }
            Ty::Struct(index) => {
                let mut fields: Vec<_> =
                    self.structs[*index].clone().into_iter().enumerate().collect();
                self.random.shuffle(&mut fields);
                let updates = depth > 0 && self.one_in(3);
                let written = fields.iter().skip(usize::from(updates));
                let mut parts: Vec<_> = written
                    .map(|(field, ty)| format!("f{field}: {}", self.hinted(ty, depth)))
                    .collect();
                parts.extend(updates.then(|| format!("..{}", self.leaf(ty, 0))));
                format!("({ty} {{ {} }})", parts.join(", "))
            }
            Ty::Enum(index) => {
                let variant = self.random.usize(..self.enums[*index].len());
                let fields = self.enums[*index][variant].clone();
                format!("{ty}::V{variant}({})", self.list(&fields, depth))
            }
        }
    }

    fn of_any_type(&mut self, ty: &Ty, depth: u32) -> String {
        let callable: Vec<_> =
            self.functions.iter().filter(|function| function.result == *ty).cloned().collect();
        match self.random.u8(0..12) {
            0..4 if self.traced && !callable.is_empty() => {
                let function = self.pick(&callable);
                format!("{}({}, trace)", function.name, self.list(&function.parameters, depth))
            }
            0 | 4 => {
                let condition = self.expression(&Ty::Bool, depth);
                format!(
                    "(if {condition} {{ {} }} else {{ {} }})",
                    self.expression(ty, depth),
                    self.hinted(ty, depth)
                )
            }
            1 | 5 => format!("({})", self.matching(depth, |this| this.expression(ty, depth))),
            2 | 6 => self.scoped(|this| {
                format!("({{\n{}{} }})", this.statement(depth), this.expression(ty, depth))
            }),
            7 if self.traced && matches!(self.exits.result, Some(Ty::Option(_))) => {
                format!("{}?", self.expression(&ty.optional(), depth))
            }
            7 => format!(
                "{}.unwrap_or({})",
                self.expression(&ty.optional(), depth),
                self.hinted(ty, depth)
            ),
            8 => {
                let (times, start) = (self.random.u8(0..4), self.hinted(ty, depth));
                format!("iterate::<{ty}, {times}>({start}, {})", self.closure("", &[ty], ty, depth))
            }
            9 => format!("lesser({}, {})", self.expression(ty, depth), self.hinted(ty, depth)),
            10 => {
                let (label, condition) = (self.name("'b"), self.expression(&Ty::Bool, depth));
                let (early, late) = (self.expression(ty, depth), self.expression(ty, depth));
                format!("({label}: {{ if {condition} {{ break {label} {early}; }} {late} }})")
            }
            _ => {
                let item = self.scalar_type();
                let (items, start) = (self.iterator(&item, depth), self.expression(ty, depth));
                format!("{items}.fold({start}, {})", self.closure("", &[ty, &item], ty, depth))
            }
        }
    }

    fn integer(&mut self, int: Int, depth: u32) -> String {
        let ty = &Ty::Int(int);
        match self.random.u8(0..16) {
            0 => {
                let source = self.scalar_type();
                format!("({} as {ty})", self.expression(&source, depth))
            }
            1 => format!(
                "(({} * {}) as {ty})",
                self.expression(&Ty::Float, depth),
                self.word("0.5 256.0 16777216.0 1152921504606846976.0")
            ),
            2 => {
                let source = self.int_type();
                let method = self.word("count_ones leading_zeros trailing_zeros");
                format!("({}.{method}() as {ty})", self.expression(&source, depth))
            }
            3 if *ty == U32 => {
                let source = self.any_type();
                format!("{}.digest()", self.expression(&source, depth))
            }
            4 => format!("{}.{}::<{ty}>()", self.iterator(ty, depth), self.word("sum sum product")),
            choice => {
                let left = self.expression(ty, depth);
                match choice {
                    5 => format!("({}{left})", if int.signed { self.word("- !") } else { "!" }),
                    6 => format!(
                        "({left} {} ({} & 15 | 1))",
                        self.word("/ %"),
                        self.expression(ty, depth)
                    ),
                    7 => {
                        let count = self.int_type();
                        format!(
                            "({left} {} {})",
                            self.word("<< >>"),
                            self.expression(&count, depth)
                        )
                    }
                    8 => format!(
                        "{left}.{}({} % 70)",
                        self.word("rotate_left rotate_right wrapping_pow"),
                        self.expression(&U32, depth)
                    ),
                    9 => {
                        let method = self
                            .word("min max midpoint saturating_add saturating_sub saturating_mul");
                        format!("{left}.{method}({})", self.hinted(ty, depth))
                    }
                    _ => format!(
                        "({left} {} {})",
                        self.word("+ + - - * * & | ^"),
                        self.hinted(ty, depth)
                    ),
                }
            }
        }
    }

    fn float(&mut self, depth: u32) -> String {
        let left = self.expression(&Ty::Float, depth);
        match self.random.u8(0..6) {
            0 => format!(
                "{left}.{}()",
                self.word("abs floor ceil round trunc fract round_ties_even")
            ),
            1 => format!("{left}.{}({})", self.word("min max"), self.expression(&Ty::Float, depth)),
            2 => format!("(-{left} % ({}.abs() + 0.25))", self.expression(&Ty::Float, depth)),
            _ => format!(
                "tame({left} {} {})",
                self.word("+ - *"),
                self.expression(&Ty::Float, depth)
            ),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        match self.random.u8(0..8) {
            0 => format!("(!{})", self.expression(&Ty::Bool, depth)),
            1 | 2 => {
                let operator = self.word("&& && || || & | ^");
                format!(
                    "({} {operator} {})",
                    self.expression(&Ty::Bool, depth),
                    self.expression(&Ty::Bool, depth)
                )
            }
            3 => {
                let item = self.scalar_type();
                let items = self.iterator(&item, depth);
                format!(
                    "{items}.{}({})",
                    self.word("any all"),
                    self.closure("", &[&item], &Ty::Bool, depth)
                )
            }
            _ => {
                let ty = self.any_type();
                let left = self.expression(&ty, depth);
                // Comparing anything but scalars borrows the left side.
                let right = match ty.is_scalar() {
                    true => self.hinted(&ty, depth),
                    false => self.frozen(|this| this.expression(&ty, depth)),
                };
                format!("({left} {} {right})", self.word("== != < <= > >="))
            }
        }
    }

    fn option(&mut self, inner: &Ty, depth: u32) -> String {
        let is_int = matches!(inner, Ty::Int(_));
        match self.random.u8(0..6) {
            0 | 1 if is_int => {
                let method =
                    self.word("checked_add checked_sub checked_mul checked_div checked_rem_euclid");
                format!("{}.{method}({})", self.expression(inner, depth), self.hinted(inner, depth))
            }
            2 if is_int => format!(
                "{}.{}",
                self.iterator(inner, depth),
                self.word("min() max() last() nth(2)")
            ),
            3 => format!(
                "{}.find({})",
                self.iterator(inner, depth),
                self.closure("&", &[inner], &Ty::Bool, depth)
            ),
            4 => {
                let source = self.any_type();
                format!(
                    "{}.map({})",
                    self.expression(&source.optional(), depth),
                    self.closure("", &[&source], inner, depth)
                )
            }
            _ => format!(
                "{}.then_some({})",
                self.expression(&Ty::Bool, depth),
                self.expression(inner, depth)
            ),
        }
    }

    /// A `match` on a random value, whose arms `body` writes.
    pub fn matching(&mut self, depth: u32, body: impl Fn(&mut Self) -> String) -> String {
        let ty = self.any_type();
        let mut text = format!("match {} {{\n", self.expression(&ty, depth));
        for _ in 0..self.random.u8(1..4) {
            text += &self.scoped(|this| {
                let pattern = this.pattern(&ty, true);
                let guarded = this.one_in(3);
                let guard = guarded.then(|| {
                    this.frozen(|this| format!(" if {}", this.expression(&Ty::Bool, depth)))
                });
                format!("{pattern}{} => {},\n", guard.unwrap_or_default(), body(this))
            });
        }
        format!("{text}_ => {},\n}}", body(self))
    }

    /// A pattern, whose bindings come into scope.
    pub fn pattern(&mut self, ty: &Ty, outermost: bool) -> String {
        if !outermost && !self.one_in(3) || *ty == Ty::Float {
            return self.declare(ty, false);
        }
        match ty {
            Ty::Int(int) => {
                let (a, b) = (self.int_literal(*int), self.int_literal(*int));
                match self.random.u8(0..3) {
                    0 => format!("({a} | {b})"),
                    1 => format!("({a}..)"),
                    _ => format!("{} @ {}..={}", self.declare(ty, false), a.min(b), a.max(b)),
                }
            }
            Ty::Option(_) if self.one_in(4) => "None".into(),
            Ty::Option(inner) => format!("Some({})", self.pattern(inner, false)),
            Ty::Tuple(a, b) => format!("({}, {})", self.pattern(a, false), self.pattern(b, false)),
            Ty::Array(item, _) if self.one_in(2) => format!("[{}, ..]", self.pattern(item, false)),
            Ty::Array(item, _) => format!("[.., {}]", self.pattern(item, false)),
            Ty::Pair(side) => format!("Pair {{ right: {}, .. }}", self.pattern(side, false)),
            Ty::Struct(index) => {
                let field = self.random.usize(..self.structs[*index].len());
                let field_type = self.structs[*index][field].clone();
                format!("{ty} {{ f{field}: {}, .. }}", self.pattern(&field_type, false))
            }
            Ty::Enum(index) => {
                let variant = self.random.usize(..self.enums[*index].len());
                let fields = self.enums[*index][variant].clone();
                let fields: Vec<_> =
                    fields.iter().map(|field| self.pattern(field, false)).collect();
                format!("{ty}::V{variant}({})", fields.join(", "))
            }
            Ty::Bool | Ty::Float => self.random.bool().to_string(),
        }
    }
}
