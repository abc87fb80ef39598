//! SPIR-V, by way of naga.

mod barriers;
mod constants;
mod debug;
mod rewrite;
mod stand_ins;
mod writer;

use std::collections::HashMap;

use naga::front::spv;
use naga::{AtomicFunction, Block, Function, Statement};
use spirv::{BuiltIn, Dim, GlslStd450Op, MAGIC_NUMBER, Op, StorageClass};

use super::{Facts, Program};
use crate::cli::problem::Problem;
use crate::cli::settings::Settings;
use crate::cli::text::{Origins, Place};
use constants::Constants;
use writer::Writer;

type Id = u32;

const HEADER_WORDS: usize = 5;

/// A source file, as the debug information has it.
#[derive(Clone, Default)]
pub struct Source {
    pub name: String,
    pub text: String,
}

/// Gives the place of a line, counted from 1.
type Locate<'a> = &'a mut dyn FnMut(&Source, usize) -> Option<Place>;

#[derive(Clone, Copy)]
struct Instruction<'w> {
    op: Op,
    operands: &'w [u32],
}

pub fn is_spirv(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

pub fn compile(bytes: &[u8], settings: &Settings, locate: Locate<'_>) -> Result<Program, Problem> {
    let (words, rest) = bytes.as_chunks();
    if !is_spirv(bytes) || words.len() < HEADER_WORDS || !rest.is_empty() {
        return Err(Problem::new("this is not SPIR-V, or it is cut short"));
    }
    let is_little = u32::from_le_bytes(words[0]) == MAGIC_NUMBER;
    let word = if is_little { u32::from_le_bytes } else { u32::from_be_bytes };
    let words: Vec<u32> = words.iter().copied().map(word).collect();
    let (header, body) = words.split_at(HEADER_WORDS);
    let instructions = instructions(body)?;
    let constants = Constants::evaluate(&instructions, settings);
    let mut debug = debug::Debug::new(locate);
    let (Writer { words, origins, first_uses, .. }, sizes) =
        rewrite::rewrite(header, &instructions, &constants, &mut debug)?;
    let options = spv::Options { strict_capabilities: false, ..Default::default() };
    // Another stage need not be readable.
    let parsed = match sizes.is_empty() {
        true => Ok(naga::Module::default()),
        false => spv::Frontend::new(words.into_iter(), &options).parse(),
    };
    let mut module = parsed.map_err(|error| refusal(error, &first_uses))?;
    for entry in &mut module.entry_points {
        entry.workgroup_size = sizes.get(&entry.name).copied().unwrap_or_default();
    }
    barriers::merge(&mut module);
    for (_, function) in module.functions.iter_mut() {
        name_kept_results(function, &origins);
        if function.name.as_deref() == Some(stand_ins::OPAQUE) {
            function.body = Block::new();
        }
    }
    Ok(Program {
        module,
        origins,
        language: debug.language,
        facts: Facts::default(),
        unmodelled: instructions
            .iter()
            .filter_map(|it| barriers::unmodelled(it, &constants))
            .collect(),
        specialised: constants.specialised,
    })
}

/// naga gives numbers for what it does not read.
fn refusal(error: spv::Error, first_uses: &HashMap<Op, Place>) -> Problem {
    fn named(kind: &str, known: Option<impl std::fmt::Debug>) -> Option<String> {
        known.map(|name| format!("{kind}`{name:?}`"))
    }
    let (what, op) = match error {
        spv::Error::UnsupportedInstruction(_, op) => (Some(format!("`Op{op:?}`")), Some(op)),
        spv::Error::UnsupportedStorageClass(it) if it == StorageClass::Image as u32 => {
            (Some("atomics on images".to_owned()), Some(Op::ImageTexelPointer))
        }
        spv::Error::UnsupportedStorageClass(it) => {
            (named("the storage class ", StorageClass::from_u32(it)), None)
        }
        spv::Error::UnsupportedBuiltIn(it) => (named("the builtin ", BuiltIn::from_u32(it)), None),
        spv::Error::UnsupportedImageDim(it) => {
            (named("images of the kind ", Dim::from_u32(it)), None)
        }
        spv::Error::UnsupportedExtInst(it) => {
            (named("the function ", GlslStd450Op::from_u32(it)), None)
        }
        _ => (None, None),
    };
    let problem = Problem::new(match what {
        Some(what) => format!("the command does not support {what} in SPIR-V"),
        None => format!("cannot read this SPIR-V: {error}"),
    });
    op.and_then(|op| first_uses.get(&op).copied()).into_iter().fold(problem, Problem::at)
}

fn instructions(mut words: &[u32]) -> Result<Vec<Instruction<'_>>, Problem> {
    let mut all = Vec::new();
    while let Some(first) = words.first() {
        let (length, code) = ((first >> 16) as usize, first & 0xffff);
        let operands =
            words.get(1..length).ok_or_else(|| Problem::new("this SPIR-V is cut short"))?;
        let unknown = || Problem::new(format!("this SPIR-V has the unknown instruction {code}"));
        all.push(Instruction { op: Op::from_u32(code).ok_or_else(unknown)?, operands });
        words = &words[length..];
    }
    Ok(all)
}

/// The text in some operands.
fn string(words: &[u32]) -> String {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
    String::from_utf8_lossy(&bytes.collect::<Vec<_>>()).into_owned()
}

/// `atomic_in_cas` takes a result with no name to be written out inside the call that uses it. An
/// optimiser drops all names, so here that needs a compare-exchange on the same line.
fn name_kept_results(function: &mut Function, origins: &Origins) {
    let mut pending: Vec<&Block> = vec![&function.body];
    while let Some(block) = pending.pop() {
        let mut exchange = None;
        for (statement, &span) in block.span_iter().collect::<Vec<_>>().into_iter().rev() {
            pending.extend(crate::children(statement));
            let Statement::Atomic { fun, result: Some(result), .. } = *statement else { continue };
            let line = origins.of(span);
            if let AtomicFunction::Exchange { compare: Some(_) } = fun {
                exchange = line;
            } else if line.is_none() || line != exchange {
                function.named_expressions.insert(result, String::new());
            }
        }
    }
}
