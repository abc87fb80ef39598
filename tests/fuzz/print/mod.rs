//! Writes a kernel in either dialect.

mod frame;
mod vocabulary;

use laneguard_check::Dialect;

use crate::kernel::Kernel;
use crate::tree::{Expression, Header, Statement};

/// `None` if the dialect lacks something that the kernel uses.
pub fn print(kernel: &Kernel, dialect: Dialect) -> Option<String> {
    let body = Printer { dialect, depth: 1, on_continue: String::new() }.block(&kernel.body)?;
    Some(if dialect == Dialect::Rust {
        frame::rust(kernel, &body)
    } else {
        frame::wgsl(kernel, &body)
    })
}

/// What sets the kernel apart from all others, to show with a failure.
pub fn excerpt(kernel: &Kernel, dialect: Dialect) -> String {
    let source = print(kernel, dialect).unwrap_or_default();
    let lines = source.lines().filter(|line| !line.ends_with(frame::COMMON));
    lines.map(|line| format!("{line}\n")).collect()
}

#[derive(Clone)]
struct Printer {
    dialect: Dialect,
    depth: usize,
    /// The step of the enclosing loop, if that has become a `while`.
    on_continue: String,
}

impl Printer {
    fn is_rust(&self) -> bool {
        self.dialect == Dialect::Rust
    }

    fn block(&self, block: &[Statement]) -> Option<String> {
        let indent = "    ".repeat(self.depth);
        block.iter().map(|each| Some(format!("{indent}{}\n", self.statement(each)?))).collect()
    }

    fn braced(&self, block: &[Statement]) -> Option<String> {
        let inner = Self { depth: self.depth + 1, ..self.clone() }.block(block)?;
        Some(format!("{{\n{inner}{}}}", "    ".repeat(self.depth)))
    }

    fn statement(&self, statement: &Statement) -> Option<String> {
        Some(match statement {
            Statement::Let { name, is_mutable, value } => {
                let mutable = if self.is_rust() { "let mut" } else { "var" };
                let keyword = if *is_mutable { mutable } else { "let" };
                format!("{keyword} {name} = {};", self.bare(value)?)
            }
            Statement::Assign { target, operator, value } => {
                format!("{} {operator} {};", self.bare(target)?, self.bare(value)?)
            }
            Statement::Call(call) => format!("{};", self.bare(call)?),
            Statement::Jump("continue") => format!("{}continue;", self.on_continue),
            Statement::Jump(jump) => format!("{jump};"),
            Statement::If(condition, [then, otherwise]) => {
                let first = format!("if {} {}", self.bare(condition)?, self.braced(then)?);
                match otherwise.is_empty() {
                    true => first,
                    false => format!("{first} else {}", self.braced(otherwise)?),
                }
            }
            Statement::Switch(value, cases) => {
                let [x, y, z] = cases.each_ref().map(|case| self.braced(case));
                let (value, x, y, z) = (self.bare(value)?, x?, y?, z?);
                match self.is_rust() {
                    true => format!("match {value} {{ 0 | 3 => {x} 1 => {y} _ => {z} }}"),
                    false => {
                        format!("switch {value} {{ case 0u, 3u {x} case 1u {y} default {z} }}")
                    }
                }
            }
            Statement::For(header, body) => self.repeat(header, body)?,
        })
    }

    fn repeat(&self, header: &Header, body: &[Statement]) -> Option<String> {
        let Header { name, test, advance, .. } = header;
        let [start, end, step] =
            [&header.start, &header.end, &header.step].map(|e| self.operand(e));
        let (start, end, step) = (start?, end?, step?);
        let mut inner = Self { on_continue: String::new(), ..self.clone() };
        let range = format!("{start}..{}{end}", if *test == "<=" { "=" } else { "" });
        let head = if !self.is_rust() {
            format!("for (var {name} = {start}; {name} {test} {end}; {name} {advance} {step})")
        } else if *advance == "+=" && header.step == Expression::Number(1) {
            format!("for {name} in {range}")
        } else if *advance == "+=" {
            format!("for {name} in ({range}).step_by({step} as usize)")
        } else {
            inner.on_continue = format!("{name} {advance} {step}; ");
            let (target, value) = (Expression::Name(name.clone()), header.step.clone());
            let body = [body, &[Statement::Assign { target, operator: advance, value }]].concat();
            let body = inner.braced(&body)?;
            return Some(format!("let mut {name} = {start}; while {name} {test} {end} {body}"));
        };
        Some(format!("{head} {}", inner.braced(body)?))
    }

    fn operand(&self, expression: &Expression) -> Option<String> {
        let text = self.bare(expression)?;
        Some(if matches!(expression, Expression::Binary(..)) { format!("({text})") } else { text })
    }

    fn bare(&self, expression: &Expression) -> Option<String> {
        Some(match expression {
            Expression::Number(n) => format!("{n}{}", if self.is_rust() { "u32" } else { "u" }),
            Expression::Name(name) => self.word(name, &[])?,
            Expression::Call(name, operands) => self.word(name, operands)?,
            Expression::Place(name, indices) => {
                let index = |index| match self.is_rust() {
                    true => Some(format!("[{} as usize]", self.operand(index)?)),
                    false => Some(format!("[{}]", self.bare(index)?)),
                };
                format!("{name}{}", indices.iter().map(index).collect::<Option<String>>()?)
            }
            Expression::Binary(operator, operands) => {
                let right = match &operands[1] {
                    Expression::Number(n) if self.is_rust() => n.to_string(),
                    other => self.operand(other)?,
                };
                format!("{} {operator} {right}", self.operand(&operands[0])?)
            }
        })
    }

    fn word(&self, word: &str, operands: &[Expression]) -> Option<String> {
        let mut text = vocabulary::spelling(word, self.dialect).unwrap_or(word).to_owned();
        for (i, operand) in operands.iter().enumerate() {
            text = match text.contains(&format!("${i}")) {
                true => text.replace(&format!("${i}"), &self.operand(operand)?),
                false => text.replace(&format!("#{i}"), &self.bare(operand)?),
            };
        }
        (!text.is_empty()).then_some(text)
    }
}
