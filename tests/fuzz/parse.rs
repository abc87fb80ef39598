//! Reads the text that the generator writes: WGSL's statements, without types or suffixes.

use crate::tree::{Block, Expression, Header, Statement};

/// From the loosest to the tightest, as in Rust.
const OPERATORS: [&[&str]; 9] = [
    &["||"],
    &["&&"],
    &["==", "!=", "<", "<=", ">", ">="],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const ASSIGNMENTS: &[&str] = &["=", "+=", "^=", "*=", "/="];

/// Panics on a mistake, which is the generator's.
pub fn parse(text: &str) -> Block {
    let mut parser = Parser { rest: text };
    let block = parser.statements();
    assert!(parser.peek().is_empty(), "stray `}}` in {text}");
    block
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn peek(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        let run =
            |within: fn(char) -> bool| self.rest.len() - self.rest.trim_start_matches(within).len();
        let word = run(|c| c.is_alphanumeric() || "_.".contains(c));
        let operator = run(|c| "|&=!<>^+-*/%".contains(c));
        &self.rest[..word.max(operator).max(1).min(self.rest.len())]
    }

    fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = &self.rest[token.len()..];
        token
    }

    fn one_of(&mut self, tokens: &[&'static str]) -> Option<&'static str> {
        let next = self.peek();
        let found = tokens.iter().find(|token| **token == next)?;
        self.next();
        Some(found)
    }

    fn skip(&mut self, token: &'static str) -> bool {
        self.one_of(&[token]).is_some()
    }

    fn expect(&mut self, tokens: &[&'static str]) -> &'static str {
        self.one_of(tokens).unwrap_or_else(|| panic!("expected {tokens:?} at `{}`", self.rest))
    }

    fn statements(&mut self) -> Block {
        let mut block = Vec::new();
        while !matches!(self.peek(), "" | "}") {
            block.push(self.statement());
        }
        block
    }

    fn block(&mut self) -> Block {
        self.expect(&["{"]);
        let block = self.statements();
        self.expect(&["}"]);
        block
    }

    fn statement(&mut self) -> Statement {
        let keywords = ["if", "switch", "for", "let", "var", "break", "continue", "return"];
        match self.one_of(&keywords) {
            Some("if") => {
                let (condition, then) = (self.expression(0), self.block());
                let otherwise = if self.skip("else") { self.block() } else { Vec::new() };
                Statement::If(condition, [then, otherwise])
            }
            Some("switch") => Statement::Switch(self.expression(0), [(); 3].map(|()| self.block())),
            Some("for") => {
                self.expect(&["("]);
                self.expect(&["var"]);
                let (name, _, start) = self.clause(&["="], ";");
                let (_, test, end) = self.clause(OPERATORS[2], ";");
                let (_, advance, step) = self.clause(ASSIGNMENTS, ")");
                Statement::For(Header { name, start, test, end, advance, step }, self.block())
            }
            Some(keyword @ ("let" | "var")) => {
                let (name, _, value) = self.clause(&["="], ";");
                Statement::Let { name, is_mutable: keyword == "var", value }
            }
            Some(jump) => {
                self.expect(&[";"]);
                Statement::Jump(jump)
            }
            None => {
                let target = self.operand();
                let Some(operator) = self.one_of(ASSIGNMENTS) else {
                    self.expect(&[";"]);
                    return Statement::Call(target);
                };
                Statement::Assign { target, operator, value: self.until(";") }
            }
        }
    }

    /// A name, an operator and an expression.
    fn clause(
        &mut self,
        operators: &[&'static str],
        end: &'static str,
    ) -> (String, &'static str, Expression) {
        (self.next().into(), self.expect(operators), self.until(end))
    }

    fn until(&mut self, end: &'static str) -> Expression {
        let expression = self.expression(0);
        self.expect(&[end]);
        expression
    }

    fn expression(&mut self, level: usize) -> Expression {
        let Some(operators) = OPERATORS.get(level) else { return self.operand() };
        let mut left = self.expression(level + 1);
        while let Some(operator) = self.one_of(operators) {
            left = Expression::binary(left, operator, self.expression(level + 1));
        }
        left
    }

    fn operand(&mut self) -> Expression {
        let (word, mut operands) = (self.next(), Vec::new());
        if word == "(" {
            return self.until(")");
        } else if let Ok(number) = word.parse() {
            return Expression::Number(number);
        } else if self.skip("(") {
            while !self.skip(")") {
                operands.push(self.expression(0));
                self.skip(",");
            }
            return Expression::Call(word.into(), operands);
        }
        while self.skip("[") {
            operands.push(self.until("]"));
        }
        // `slot` is the one variable in memory that is no array.
        match operands.is_empty() && word != "slot" {
            true => Expression::Name(word.into()),
            false => Expression::Place(word.into(), operands),
        }
    }
}
