//! Evaluates the expression of an `#if` or `@if`, once its macros are expanded.

use super::Setting;
use crate::cli::limits;
use crate::cli::problem::Problem;
use crate::cli::text::{Gap, Token, Tokens, integer};

type Operation = fn(i64, i64) -> i64;

/// Each operator with how tightly it binds. One that starts with another comes before it.
const OPERATORS: [(&str, u8, Operation); 18] = [
    ("||", 1, |a, b| (a != 0 || b != 0).into()),
    ("&&", 2, |a, b| (a != 0 && b != 0).into()),
    ("==", 6, |a, b| (a == b).into()),
    ("!=", 6, |a, b| (a != b).into()),
    ("<=", 7, |a, b| (a <= b).into()),
    (">=", 7, |a, b| (a >= b).into()),
    ("<<", 8, |a, b| a.wrapping_shl(b as u32)),
    (">>", 8, |a, b| a.wrapping_shr(b as u32)),
    ("|", 3, |a, b| a | b),
    ("^", 4, |a, b| a ^ b),
    ("&", 5, |a, b| a & b),
    ("<", 7, |a, b| (a < b).into()),
    (">", 7, |a, b| (a > b).into()),
    ("+", 9, i64::wrapping_add),
    ("-", 9, i64::wrapping_sub),
    ("*", 10, i64::wrapping_mul),
    ("/", 10, |a, b| a.checked_div(b).unwrap_or(0)),
    ("%", 10, |a, b| a.checked_rem(b).unwrap_or(0)),
];

pub struct Condition<'a> {
    pub head: &'a Token,
    pub tokens: &'a [Token],
    /// The value of a name, given the value that would most likely change the outcome.
    pub name: &'a mut dyn FnMut(Setting) -> i64,
}

impl Condition<'_> {
    pub fn holds(mut self) -> Result<bool, Problem> {
        let value = self.binary(0, 0)?;
        if self.tokens.is_empty() { Ok(value != 0) } else { Err(self.unreadable()) }
    }

    fn unreadable(&self) -> Problem {
        let place = self.tokens.first().unwrap_or(self.head).place;
        Problem::new("a condition may hold only names, integers and their operators").at(place)
    }

    fn operator(&self) -> Option<(&'static str, u8, Operation)> {
        OPERATORS.into_iter().find(|(signs, ..)| {
            let found = self.tokens.get(..signs.len()).unwrap_or_default();
            found.iter().map(|token| token.text).collect::<String>() == *signs
                && found[1..].iter().all(|token| token.gap == Gap::None)
        })
    }

    fn binary(&mut self, outer: u8, depth: usize) -> Result<i64, Problem> {
        let mut value = self.operand(depth)?;
        while let Some((signs, binding, apply)) = self.operator().filter(|it| it.1 > outer) {
            self.tokens = &self.tokens[signs.len()..];
            value = apply(value, self.binary(binding, depth)?);
        }
        Ok(value)
    }

    fn operand(&mut self, depth: usize) -> Result<i64, Problem> {
        let (first, rest) = self.tokens.split_first().ok_or_else(|| self.unreadable())?;
        limits::NESTING.check_at(depth, first)?;
        let unreadable = self.unreadable();
        self.tokens = rest;
        Ok(match first.text {
            "!" => (self.operand(depth + 1)? == 0).into(),
            "-" => self.operand(depth + 1)?.wrapping_neg(),
            "~" => !self.operand(depth + 1)?,
            "(" => {
                let value = self.binary(0, depth + 1)?;
                self.tokens.has(0, &[")"]).then_some(()).ok_or_else(|| self.unreadable())?;
                self.tokens = &self.tokens[1..];
                value
            }
            "true" => 1,
            "false" => 0,
            name if first.is_name() => {
                let value = self.threshold().unwrap_or(1);
                (self.name)(Setting { name, value })
            }
            number => integer(number).ok_or(unreadable)?,
        })
    }

    /// The value nearest to 0 at which a comparison that follows comes out otherwise than at 0.
    fn threshold(&self) -> Option<i64> {
        let (signs, _, compare) = self.operator().filter(|it| matches!(it.1, 6 | 7))?;
        let bound = integer(self.tokens.get(signs.len())?.text)?;
        let mut values = [bound, bound.saturating_add(1)].into_iter();
        values.find(|&value| compare(value, bound) != compare(0, bound))
    }
}
