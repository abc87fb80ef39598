//! Code that naga reads, in place of instructions that it does not.

use std::collections::{BTreeMap, HashSet};

use spirv::{BuiltIn, Decoration, Dim, GroupOperation, ImageFormat, Op, StorageClass};

use super::{Id, Instruction, Writer};

/// The name of the functions that lose their bodies. The checker then knows only that a result
/// depends on the arguments.
pub const OPAQUE: &str = "laneguard_opaque";
const OPAQUE_OPS: [Op; 11] = [
    Op::IAddCarry,
    Op::ISubBorrow,
    Op::UMulExtended,
    Op::SMulExtended,
    Op::SDot,
    Op::UDot,
    Op::SUDot,
    Op::SDotAccSat,
    Op::UDotAccSat,
    Op::GroupNonUniformBallotBitExtract,
    Op::GroupNonUniformAllEqual,
];
const NUMBERS: [u32; 8] = [0, 1, 31, 32, 64, 96, 128, u32::MAX];

#[derive(Default)]
pub struct StandIns {
    /// The variable for the lane's index, if the module counts the bits of a ballot.
    pub lane: Option<Id>,
    /// By the instruction and the type of its result.
    functions: BTreeMap<(u32, Id), Id>,
    sampled_types: HashSet<Id>,
    /// A format for the texels of each type of integer.
    integer_formats: BTreeMap<Id, ImageFormat>,
    /// Whether the names and decorations of the above have been written.
    is_named: bool,
    /// `None` until the first function.
    own: Option<Declared>,
}

/// What the copy declares for its own use.
#[derive(Clone, Copy)]
struct Declared {
    truth: Id,
    unsigned: Id,
    numbers: [Id; NUMBERS.len()],
    sampler_type: Id,
    sampler: Id,
}

impl StandIns {
    pub fn plan(instructions: &[Instruction<'_>], out: &mut Writer) -> StandIns {
        let mut plan = StandIns::default();
        for &Instruction { op, operands } in instructions {
            match (op, operands) {
                (Op::GroupNonUniformBallotBitCount, _) => plan.lane = Some(out.fresh()),
                (Op::TypeInt, &[id, _, is_signed]) => {
                    let format =
                        if is_signed == 1 { ImageFormat::Rgba32i } else { ImageFormat::Rgba32ui };
                    plan.integer_formats.insert(id, format);
                }
                (Op::TypeSampledImage, &[id, _]) => _ = plan.sampled_types.insert(id),
                (_, &[ty, ..]) if OPAQUE_OPS.contains(&op) => {
                    plan.functions.insert((op as u32, ty), out.fresh());
                }
                _ => {}
            }
        }
        plan
    }

    /// Adds to the sections of the module that end before an instruction.
    pub fn declare_before(&mut self, next: Instruction<'_>, out: &mut Writer) {
        let is_type =
            (Op::TypeVoid as u32..=Op::TypeForwardPointer as u32).contains(&(next.op as u32));
        let is_decoration = matches!(next.op, Op::Decorate | Op::MemberDecorate);
        if (is_type || is_decoration) && !std::mem::replace(&mut self.is_named, true) {
            let bytes = [OPAQUE.as_bytes(), &[0; 4]].concat();
            let name = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
            for &function in self.functions.values() {
                out.emit(Op::Name, &Vec::from_iter([function].into_iter().chain(name.clone())));
            }
            if let Some(lane) = self.lane {
                let builtin = BuiltIn::SubgroupLocalInvocationId as u32;
                out.emit(Op::Decorate, &[lane, Decoration::BuiltIn as u32, builtin]);
            }
        }
        if next.op == Op::Function && self.own.is_none() {
            self.own = Some(self.declare(out));
        }
    }

    fn declare(&self, out: &mut Writer) -> Declared {
        let truth = out.declare(Op::TypeBool, &[]);
        let unsigned = out.declare(Op::TypeInt, &[u32::BITS, 0]);
        let numbers = NUMBERS.map(|number| out.value(Op::Constant, unsigned, &[number]));
        let (sampler_type, class) =
            (out.declare(Op::TypeSampler, &[]), StorageClass::UniformConstant as u32);
        let pointer = out.declare(Op::TypePointer, &[class, sampler_type]);
        let sampler = out.value(Op::Variable, pointer, &[class]);
        if let Some(lane) = self.lane {
            let pointer = out.declare(Op::TypePointer, &[StorageClass::Input as u32, unsigned]);
            out.emit(Op::Variable, &[pointer, lane, StorageClass::Input as u32]);
        }
        // naga does not compare a call's arguments with the parameters.
        let types =
            self.functions.keys().map(|&(_, result)| out.declare(Op::TypeFunction, &[result]));
        for (ty, (&(_, result), &function)) in
            Vec::from_iter(types).into_iter().zip(&self.functions)
        {
            out.emit(Op::Function, &[result, function, 0, ty]);
            out.declare(Op::Label, &[]);
            out.emit(Op::Unreachable, &[]);
            out.emit(Op::FunctionEnd, &[]);
        }
        Declared { truth, unsigned, numbers, sampler_type, sampler }
    }

    /// naga has no texel buffers, and needs a format for an image that can be written.
    fn image_type(&self, mut operands: Vec<u32>) -> Vec<u32> {
        const STORAGE: u32 = 2;
        if let [_, scalar, dimension, _, _, _, usage, format, ..] = &mut operands[..] {
            if *dimension == Dim::DimBuffer as u32 {
                *dimension = Dim::Dim1D as u32;
            }
            if (*usage, *format) == (STORAGE, ImageFormat::Unknown as u32) {
                *format = *self.integer_formats.get(scalar).unwrap_or(&ImageFormat::Rgba32f) as u32;
            }
        }
        operands
    }

    /// Emits an instruction, or what stands in for it.
    pub fn copy(&self, Instruction { op, operands }: Instruction<'_>, out: &mut Writer) {
        let (Some(own), &[ty, id, ref rest @ ..]) = (self.own, operands) else {
            return match (op, operands) {
                (Op::TypeImage, _) => out.emit(op, &self.image_type(operands.to_vec())),
                _ => out.emit(op, operands),
            };
        };
        match (op, rest, self.functions.get(&(op as u32, ty))) {
            // The lowest lane that is here has no other before it.
            (Op::GroupNonUniformElect, &[scope], _) => {
                let operands = [scope, GroupOperation::ExclusiveScan as u32, own.number(1)];
                let before = out.value(Op::GroupNonUniformIAdd, own.unsigned, &operands);
                out.emit(Op::IEqual, &[ty, id, before, own.number(0)]);
            }
            (Op::GroupNonUniformBallotBitCount, &[_, kind, ballot], _)
                if let Some(lane) = self.lane =>
            {
                let count = own.count_votes(ballot, (GroupOperation::from_u32(kind), lane), out);
                out.emit(Op::CopyObject, &[ty, id, count]);
            }
            (Op::GroupNonUniformAllEqual, &[scope, value], Some(&function)) => {
                let first = out.value(Op::FunctionCall, ty, &[function, value]);
                out.emit(Op::GroupNonUniformAll, &[ty, id, scope, first]);
            }
            (_, _, Some(&function)) => {
                // A dot product may end with a literal.
                let count = 2 + usize::from(!matches!(op, Op::SDot | Op::UDot | Op::SUDot));
                let arguments = rest.iter().take(count).copied();
                out.emit(
                    Op::FunctionCall,
                    &Vec::from_iter([ty, id, function].into_iter().chain(arguments)),
                );
            }
            // naga needs a texture and its sampler apart, and GLSL's `sampler2D` is both.
            (Op::Load, &[pointer, ..], _) if self.sampled_types.contains(&ty) => {
                let image = out.value(Op::Load, ty, &[pointer]);
                let sampler = out.value(Op::Load, own.sampler_type, &[own.sampler]);
                out.emit(Op::SampledImage, &[ty, id, image, sampler]);
            }
            (Op::CopyLogical, ..) => out.emit(Op::CopyObject, operands),
            _ => out.emit(op, operands),
        }
    }
}

impl Declared {
    fn number(&self, number: u32) -> Id {
        self.numbers[NUMBERS.partition_point(|&it| it < number)]
    }

    /// The ones of a ballot, or those below or up to this lane.
    fn count_votes(
        &self,
        ballot: Id,
        (kind, lane): (Option<GroupOperation>, Id),
        out: &mut Writer,
    ) -> Id {
        let [zero, one, all] = [0, 1, u32::MAX].map(|number| self.number(number));
        let lane = out.value(Op::Load, self.unsigned, &[lane]);
        let end = match kind {
            Some(GroupOperation::ExclusiveScan) => lane,
            Some(GroupOperation::InclusiveScan) => out.value(Op::IAdd, self.unsigned, &[lane, one]),
            _ => self.number(128),
        };
        let shift = out.value(Op::BitwiseAnd, self.unsigned, &[end, self.number(31)]);
        let bit = out.value(Op::ShiftLeftLogical, self.unsigned, &[one, shift]);
        let low = out.value(Op::ISub, self.unsigned, &[bit, one]);
        (0..4).fold(zero, |sum, word| {
            let [is_before, is_within] = [word, word + 1].map(|at| {
                out.value(Op::ULessThan, self.truth, &[end, self.number(at * u32::BITS)])
            });
            let mut value = |op, operands: &[u32]| out.value(op, self.unsigned, operands);
            let reached = value(Op::Select, &[is_within, low, all]);
            let mask = value(Op::Select, &[is_before, zero, reached]);
            let bits = value(Op::CompositeExtract, &[ballot, word]);
            let votes = value(Op::BitwiseAnd, &[bits, mask]);
            let count = value(Op::BitCount, &[votes]);
            value(Op::IAdd, &[sum, count])
        })
    }
}
