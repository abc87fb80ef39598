//! Writes SPIR-V, and notes where in the source each instruction came from.

use std::collections::HashMap;

use spirv::Op;

use super::Id;
use crate::cli::text::{Origins, Place};

/// The position in the header of the first id that is free.
const BOUND: usize = 3;
const WORD_BYTES: usize = 4;

#[derive(Default)]
pub struct Writer {
    pub words: Vec<u32>,
    pub place: Option<Place>,
    pub origins: Origins,
    pub first_uses: HashMap<Op, Place>,
}

impl Writer {
    pub fn fresh(&mut self) -> Id {
        let id = self.words[BOUND];
        self.words[BOUND] = id.wrapping_add(1);
        id
    }

    /// Emits an instruction that has a result of some type.
    pub fn value(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.fresh();
        self.emit(op, &[&[ty, id], operands].concat());
        id
    }

    /// Emits a type or a label.
    pub fn declare(&mut self, op: Op, operands: &[u32]) -> Id {
        let id = self.fresh();
        self.emit(op, &[&[id], operands].concat());
        id
    }

    pub fn emit(&mut self, op: Op, operands: &[u32]) {
        let start = self.words.len();
        self.words.push((operands.len() as u32 + 1) << 16 | op as u32);
        self.words.extend(operands);
        if let Some(place) = self.place {
            // The last word is left out, as some of naga's spans begin one word early.
            let end = start + operands.len().max(1);
            self.origins.push(start * WORD_BYTES..end * WORD_BYTES, place);
            self.first_uses.entry(op).or_insert(place);
        }
    }
}
