//! Long constant tables, as one buffer that the runtime binds.
//!
//! A CPU driver turns a table in the text into a store for each element, and then needs minutes to
//! compile 2,048 of them.

use super::{Dialect, Text, Writer};
use crate::ir::{Id, TypeId, fold, has_leaf, size_of};
use crate::limits::WRITTEN_ELEMENTS;
use naga::{Expression, Module, TypeInner};

/// Shorter tables stay in the text.
const SHORTEST: usize = 513;

/// How many storage buffers every device can bind.
const BINDINGS: u32 = 8;

const ALIGNMENT_IN_WORDS: usize = 4;

#[derive(Default)]
pub(super) struct TableBuffer {
    /// The type and the words of each table.
    tables: Vec<(String, Vec<u32>)>,
}

fn write_words(module: &Module, value: Id, words: &mut [u32]) {
    let expression = &module.global_expressions[value];
    if let Expression::Literal(literal) = *expression {
        let (bits, length) = (fold::bits(literal), usize::from(literal.scalar().width / 4));
        words[..length].copy_from_slice(&[bits as u32, (bits >> 32) as u32][..length]);
    } else if let Expression::Compose { ty, components } = expression {
        for (index, &part) in components.iter().enumerate() {
            let offset = match &module.types[*ty].inner {
                TypeInner::Struct { members, .. } => members[index].offset,
                TypeInner::Array { stride, .. } => stride * index as u32,
                vector => vector.scalar_width().map_or(0, u32::from) * index as u32,
            };
            write_words(module, part, &mut words[offset as usize / 4..]);
        }
    }
}

impl Writer<'_> {
    /// Puts a table in the buffer if it belongs there, and gives its place.
    pub(super) fn buffered_table(&mut self, ty: TypeId, value: Id) -> Option<String> {
        let Dialect::Runtime(interface, _) = self.dialect else { return None };
        let module = &self.shader.module;
        let is_narrow = |leaf: &TypeInner| leaf.scalar_width().is_some_and(|width| width < 4);
        let length = size_of(module, ty) as usize / 4;
        let is_worth_a_binding = length > WRITTEN_ELEMENTS as usize
            || (length >= SHORTEST && interface.tables_binding() <= BINDINGS);
        if !is_worth_a_binding || has_leaf(module, ty, &is_narrow) {
            return None;
        }
        let mut words = vec![0; length.next_multiple_of(ALIGNMENT_IN_WORDS)];
        write_words(module, value, &mut words);
        let table = (self.type_name(ty), words);
        let tables = &mut self.table_buffer.tables;
        let index = tables.iter().position(|known| *known == table).unwrap_or_else(|| {
            tables.push(table);
            tables.len() - 1
        });
        Some(format!("laneguard_tables.table_{index}"))
    }
}

impl TableBuffer {
    pub(super) fn declare(self, dialect: Dialect, text: &mut Text) {
        let (Dialect::Runtime(interface, _), false) = (dialect, self.tables.is_empty()) else {
            return;
        };
        text.plain("struct laneguard_Tables {");
        for (index, (ty, words)) in self.tables.into_iter().enumerate() {
            text.plain(&format!("    @align({}) table_{index}: {ty},", 4 * ALIGNMENT_IN_WORDS));
            text.tables.extend(words);
        }
        text.plain("}");
        text.plain(&format!(
            "@group(0) @binding({}) var<storage, read> laneguard_tables: laneguard_Tables;",
            interface.tables_binding()
        ));
    }
}
