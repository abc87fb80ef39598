//! A generated kernel. All have the same parameters and shared variables.

use laneguard_check::Fact;

use crate::parse::parse;
use crate::tree::{Block, Expression, Statement, edits};

/// The arguments, which the buffer `sizes` holds too. Only `n` bounds loops.
pub const SIZES: [&str; 4] = ["n", "width", "height", "shift"];

/// Bound in this order, from 1.
pub const BUFFERS: [&str; 10] =
    ["input", "sizes", "a", "b", "counters", "offsets", "others", "starts", "order", "slots"];

/// The one value that `slots` repeats.
pub const EMPTY: u32 = 5;

/// What is stated of a buffer.
pub fn fact(buffer: &str) -> Option<Fact> {
    match buffer {
        "offsets" | "others" | "starts" => Some(Fact::Sorted),
        "order" => Some(Fact::Distinct { except: None }),
        "slots" => Some(Fact::Distinct { except: Some(EMPTY.into()) }),
        _ => None,
    }
}

#[derive(Clone)]
pub struct Kernel {
    pub size: [u32; 2],
    /// The axes along which every launch has one workgroup.
    pub single_workgroup: [bool; 3],
    /// Which of [`SIZES`] are read from the buffer.
    pub from_buffer: [bool; 4],
    pub body: Block,
}

impl Kernel {
    /// Eight threads a workgroup, in any 1-D grid.
    pub fn of(text: &str) -> Self {
        let (single_workgroup, from_buffer) = ([false, true, true], [false; 4]);
        Self { size: [8, 1], single_workgroup, from_buffer, body: parse(text) }
    }

    pub fn threads(&self) -> u32 {
        self.size[0] * self.size[1]
    }

    /// Every kernel that differs in one statement, as `edit` offers.
    pub fn edits(&self, edit: &dyn Fn(&Statement) -> Vec<Block>) -> Vec<Self> {
        edits(&self.body, edit).into_iter().map(|body| Self { body, ..*self }).collect()
    }

    /// Takes away statements and headers for as long as `test` finds something in the rest.
    pub fn shrink<T>(mut self, mut found: T, test: impl Fn(&Self) -> Option<T>) -> (Self, T) {
        loop {
            let mut simpler = self.edits(&simplifications).into_iter();
            match simpler.find_map(|kernel| Some((test(&kernel)?, kernel))) {
                Some(smaller) => (found, self) = smaller,
                None => return (self, found),
            }
        }
    }
}

fn simplifications(statement: &Statement) -> Vec<Block> {
    let mut statement = statement.clone();
    let (expressions, blocks) = statement.parts();
    // Without its test against `LIMIT`, a loop may run 2^32 times.
    let is_limit = |part: &Expression| matches!(part, Expression::Name(name) if name == "LIMIT");
    if expressions.iter().any(|expression| expression.any(&is_limit)) {
        return Vec::new();
    }
    let bodies = blocks.iter().filter(|block| !block.is_empty()).cloned();
    [Vec::new()].into_iter().chain(bodies).collect()
}
