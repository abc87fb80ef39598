//! The status buffer, and the functions that write panics and text into it.
//!
//! [`laneguard_interface::status`] describes its layout.

use super::arguments::Arguments;
use crate::interface::Interface;
use crate::ir::{Builder, Global, Id, Pointer, Step};
use laneguard_interface::status::{CLAIM_WORD, LOG_WORDS};
use naga::{
    AddressSpace, AtomicFunction, BinaryOperator as Op, Function, Handle, Scalar, Statement,
    StorageAccess, TypeInner,
};

/// What is written, as the arguments of its function.
#[derive(Clone, Copy, PartialEq)]
enum Entry {
    /// `(record, site + 1, thread, words..)`
    Panic,
    /// `(record, site, words..)`
    Text,
}

/// Declares the buffer and each function when it is first needed.
pub struct Status {
    binding: u32,
    record: Pointer,
    thread: Id,
    buffer: Option<Global>,
    functions: Vec<(Entry, usize, Handle<Function>)>,
}

impl Status {
    pub fn new(interface: &Interface, arguments: &Arguments) -> Self {
        let (record, thread) = (arguments.record(), arguments.global_index);
        Self {
            binding: interface.status_binding(),
            record,
            thread,
            buffer: None,
            functions: Vec::new(),
        }
    }

    pub fn is_used(&self) -> bool {
        self.buffer.is_some()
    }

    /// `details` are a site's index plus one, and its words.
    pub fn panic(&mut self, builder: &mut Builder, details: &[Id]) {
        let header = [builder.load(&self.record), details[0], self.thread];
        self.write(builder, Entry::Panic, [&header, &details[1..]].concat());
    }

    pub fn print(&mut self, builder: &mut Builder, site: u32, words: &[Id]) {
        let header = [builder.load(&self.record), builder.u32(site)];
        self.write(builder, Entry::Text, [&header, words].concat());
    }

    fn write(&mut self, builder: &mut Builder, entry: Entry, arguments: Vec<Id>) {
        let count = arguments.len();
        let function = match self.functions.iter().find(|f| (f.0, f.1) == (entry, count)) {
            Some(&(.., function)) => function,
            None => self.define(builder, entry, count),
        };
        builder.push(Statement::Call { function, arguments, result: None });
    }

    fn define(&mut self, builder: &mut Builder, entry: Entry, count: usize) -> Handle<Function> {
        let buffer = *self.buffer.get_or_insert_with(|| {
            let word = builder.intern_type(TypeInner::Atomic(Scalar::U32));
            let ty = builder.array_type(word, None);
            let space =
                AddressSpace::Storage { access: StorageAccess::LOAD | StorageAccess::STORE };
            builder.add_global("laneguard_status", space, Some(self.binding), ty)
        });
        let (name, header): (_, &[&str]) = match entry {
            Entry::Panic => ("record_panic", &["record", "site", "thread"]),
            Entry::Text => ("record_text", &["record", "site"]),
        };
        let parameters: Vec<_> = (0..count)
            .map(|index| (header.get(index).copied().unwrap_or("word").to_owned(), Scalar::U32))
            .collect();
        let function = builder.define_function(name, &parameters, |builder, words| match entry {
            Entry::Panic => record_panic(builder, buffer, words[0], &words[1..]),
            Entry::Text => record_text(builder, buffer, words),
        });
        self.functions.push((entry, count, function));
        function
    }
}

fn cell(builder: &mut Builder, buffer: Global, base: Id, offset: i128) -> Pointer {
    Pointer::global(buffer).then(Step::Element(builder.binary_with(Op::Add, base, offset)))
}

fn store_all(builder: &mut Builder, buffer: Global, base: Id, first: i128, words: &[Id]) {
    for (offset, &word) in (first..).zip(words) {
        let cell = cell(builder, buffer, base, offset);
        builder.store(&cell, word);
    }
}

fn record_panic(builder: &mut Builder, buffer: Global, record: Id, words: &[Id]) {
    let (claim, one) = (cell(builder, buffer, record, CLAIM_WORD.into()), builder.u32(1));
    let claimed = builder.atomic(&claim, AtomicFunction::Exchange { compare: None }, one);
    let first = builder.binary_with(Op::Equal, claimed, 0);
    builder.when(first, |builder| store_all(builder, buffer, record, 0, words));
}

fn record_text(builder: &mut Builder, buffer: Global, words: &[Id]) {
    let length = builder.u32(words.len() as u32);
    let counter = Pointer::global(buffer).then(Step::Member(0));
    let start = builder.atomic(&counter, AtomicFunction::Add, length);
    let fits =
        builder.binary_with(Op::LessEqual, start, i128::from(LOG_WORDS) - words.len() as i128);
    builder.when(fits, |builder| store_all(builder, buffer, start, 1, words));
}
