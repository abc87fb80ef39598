//! Copies a SPIR-V module in a form that naga reads, and notes the source line of each instruction.

use std::collections::{HashMap, HashSet};

use spirv::{Decoration, ExecutionModel, GroupOperation, Op, Scope, SourceLanguage, StorageClass};

use super::constants::Constants;
use super::{Instruction, Locate, Source, string};
use crate::front::{Language, Specialised};
use crate::problem::Problem;
use crate::settings::Settings;
use crate::text::{Origins, Place};

/// The position in the header of the first id that is free.
const BOUND: usize = 3;
const DEBUG_SET: &str = "NonSemantic.Shader.DebugInfo.100";
const DEBUG_SOURCE: u32 = 35;
const DEBUG_LINE: u32 = 103;
const WORD_BYTES: usize = 4;

#[derive(Default)]
pub struct Rewritten {
    pub words: Vec<u32>,
    pub origins: Origins,
    pub language: Language,
    /// The workgroup size of each compute entry point.
    pub sizes: HashMap<String, [u32; 3]>,
    pub specialised: Vec<Specialised>,
    pub first_uses: HashMap<Op, Place>,
}

/// The ids of what the copy declares for its own use.
struct Helpers {
    unsigned: u32,
    zero: u32,
    one: u32,
    sampler_type: u32,
    sampler: u32,
}

#[derive(Default)]
struct Rewriter {
    out: Rewritten,
    constants: Constants,
    place: Option<Place>,
    strings: HashMap<u32, String>,
    sources: HashMap<u32, Source>,
    /// The source that an `OpSourceContinued` adds to.
    last_source: u32,
    /// The names of the sets of instructions that have no effect.
    inert_sets: HashMap<u32, String>,
    truth_types: HashSet<u32>,
    sampled_types: HashSet<u32>,
    helpers: Option<Helpers>,
}

pub fn rewrite(
    header: &[u32],
    instructions: &[Instruction<'_>],
    settings: &Settings,
    locate: Locate<'_>,
) -> Result<Rewritten, Problem> {
    let constants = Constants::evaluate(instructions, settings);
    let out = Rewritten { words: header.to_vec(), ..Rewritten::default() };
    let mut rewriter = Rewriter { out, constants, ..Rewriter::default() };
    for &instruction in instructions {
        if !rewriter.read_debug(instruction, locate) {
            rewriter.copy(instruction)?;
        }
    }
    Ok(Rewritten { specialised: rewriter.constants.specialised, ..rewriter.out })
}

impl Rewriter {
    /// Takes in an instruction that only describes the source, and returns whether it is one.
    fn read_debug(
        &mut self,
        Instruction { op, operands }: Instruction<'_>,
        locate: Locate<'_>,
    ) -> bool {
        let mut find = |file, line: u32| locate(self.sources.get(&file)?, line as usize);
        match (op, operands) {
            (Op::Line, &[file, line, _]) => self.place = find(file, line),
            (Op::NoLine, _) => self.place = None,
            (Op::String, &[id, ref text @ ..]) => {
                self.sources.insert(id, Source { name: string(text), text: String::new() });
                self.strings.insert(id, string(text));
                return false;
            }
            (Op::Source, &[language, _, ref rest @ ..]) => {
                self.out.language = match SourceLanguage::from_u32(language) {
                    Some(SourceLanguage::HLSL | SourceLanguage::Slang) => Language::Hlsl,
                    _ => Language::Glsl,
                };
                if let &[file, ref text @ ..] = rest {
                    self.last_source = file;
                    self.sources.entry(file).or_default().text = string(text);
                }
            }
            (Op::SourceContinued, text) => {
                self.sources.entry(self.last_source).or_default().text += &string(text);
            }
            (Op::ExtInstImport, &[id, ref name @ ..])
                if string(name).starts_with("NonSemantic.") =>
            {
                self.inert_sets.insert(id, string(name));
            }
            (Op::ExtInst, &[_, id, set, number, ref rest @ ..])
                if let Some(set) = self.inert_sets.get(&set) =>
            {
                match (set == DEBUG_SET, number, rest) {
                    (true, DEBUG_LINE, &[source, line, ..]) => {
                        self.place =
                            self.constants.values.get(&line).and_then(|&it| find(source, it));
                    }
                    (true, DEBUG_SOURCE, _) => {
                        let part = |at| rest.get(at).and_then(|id| self.strings.get(id)).cloned();
                        let [name, text] = [0, 1].map(|at| part(at).unwrap_or_default());
                        self.sources.insert(id, Source { name, text });
                    }
                    _ => {}
                }
            }
            _ => return false,
        }
        true
    }

    fn copy(&mut self, Instruction { op, operands }: Instruction<'_>) -> Result<(), Problem> {
        if op == Op::Function && self.helpers.is_none() {
            self.helpers = Some(self.declare_helpers());
        }
        let value = |id| self.constants.values.get(&id).copied();
        match (op, operands, &self.helpers) {
            (Op::Extension | Op::ExecutionMode | Op::ExecutionModeId, ..) => {}
            (Op::DecorateId | Op::DecorateString | Op::MemberDecorateString, ..) => {}
            (Op::Decorate, &[_, kind, ..], _) if kind == Decoration::SpecId as u32 => {}
            (Op::EntryPoint, &[model, function, ref name @ ..], _) => {
                if model == ExecutionModel::GLCompute as u32 {
                    self.out.sizes.insert(string(name), self.constants.workgroup_size(function));
                    self.emit(op, operands);
                }
            }
            (
                Op::SpecConstant
                | Op::SpecConstantTrue
                | Op::SpecConstantFalse
                | Op::SpecConstantOp,
                &[ty, id, ..],
                _,
            ) => match (value(id), self.truth_types.contains(&ty)) {
                (Some(0), true) => self.emit(Op::ConstantFalse, &[ty, id]),
                (Some(_), true) => self.emit(Op::ConstantTrue, &[ty, id]),
                (Some(bits), false) => self.emit(Op::Constant, &[ty, id, bits]),
                (None, _) if op == Op::SpecConstant => self.emit(op, operands),
                (None, _) => {
                    return Err(Problem::new(
                        "only 32-bit integers may be computed from specialisation constants",
                    ));
                }
            },
            // naga would take this for a barrier of the whole workgroup.
            (Op::ControlBarrier, &[scope, ..], _)
                if value(scope) == Some(Scope::Subgroup as u32) => {}
            // The lowest lane that is here has no other before it.
            (
                Op::GroupNonUniformElect,
                &[ty, id, scope],
                &Some(Helpers { unsigned, zero, one, .. }),
            ) => {
                let (before, scan) = (self.fresh(), GroupOperation::ExclusiveScan as u32);
                self.emit(Op::GroupNonUniformIAdd, &[unsigned, before, scope, scan, one]);
                self.emit(Op::IEqual, &[ty, id, before, zero]);
            }
            // naga needs a texture and its sampler apart, and GLSL's `sampler2D` is both.
            (Op::Load, &[ty, id, pointer, ..], &Some(Helpers { sampler_type, sampler, .. }))
                if self.sampled_types.contains(&ty) =>
            {
                let (image, loaded) = (self.fresh(), self.fresh());
                self.emit(Op::Load, &[ty, image, pointer]);
                self.emit(Op::Load, &[sampler_type, loaded, sampler]);
                self.emit(Op::SampledImage, &[ty, id, image, loaded]);
            }
            (Op::CopyLogical, ..) => self.emit(Op::CopyObject, operands),
            _ => self.emit(op, operands),
        }
        match (op, operands) {
            (Op::TypeBool, &[id]) => _ = self.truth_types.insert(id),
            (Op::TypeSampledImage, &[id, _]) => _ = self.sampled_types.insert(id),
            (Op::FunctionEnd, _) => self.place = None,
            _ => {}
        }
        Ok(())
    }

    fn declare_helpers(&mut self) -> Helpers {
        let [unsigned, zero, one, sampler_type, pointer, sampler] = [(); 6].map(|()| self.fresh());
        let class = StorageClass::UniformConstant as u32;
        self.emit(Op::TypeInt, &[unsigned, u32::BITS, 0]);
        self.emit(Op::Constant, &[unsigned, zero, 0]);
        self.emit(Op::Constant, &[unsigned, one, 1]);
        self.emit(Op::TypeSampler, &[sampler_type]);
        self.emit(Op::TypePointer, &[pointer, class, sampler_type]);
        self.emit(Op::Variable, &[pointer, sampler, class]);
        Helpers { unsigned, zero, one, sampler_type, sampler }
    }

    fn fresh(&mut self) -> u32 {
        let id = self.out.words[BOUND];
        self.out.words[BOUND] = id.wrapping_add(1);
        id
    }

    fn emit(&mut self, op: Op, operands: &[u32]) {
        let start = self.out.words.len();
        self.out.words.push((operands.len() as u32 + 1) << 16 | op as u32);
        self.out.words.extend(operands);
        if let Some(place) = self.place {
            // The last word is left out, as some of naga's spans begin one word early.
            let end = start + operands.len().max(1);
            self.out.origins.push(start * WORD_BYTES..end * WORD_BYTES, place);
            self.out.first_uses.entry(op).or_insert(place);
        }
    }
}
