//! Copies a SPIR-V module in a form that naga reads.

use std::collections::{HashMap, HashSet};

use spirv::{Decoration, ExecutionModel, Op, Scope};

use super::debug::Debug;
use super::stand_ins::StandIns;
use super::{Constants, Instruction, Writer, string};
use crate::cli::problem::Problem;

/// The workgroup size of each compute entry point, by its name.
type Sizes = HashMap<String, [u32; 3]>;

pub fn rewrite(
    header: &[u32],
    instructions: &[Instruction<'_>],
    constants: &Constants,
    debug: &mut Debug<'_>,
) -> Result<(Writer, Sizes), Problem> {
    let mut out = Writer { words: header.to_vec(), ..Writer::default() };
    let mut stand_ins = StandIns::plan(instructions, &mut out);
    let (mut sizes, mut truth_types) = (Sizes::new(), HashSet::new());
    let value = |id| constants.values.get(&id).copied();
    for &instruction in instructions {
        if debug.read(instruction, constants) {
            continue;
        }
        stand_ins.declare_before(instruction, &mut out);
        out.place = debug.place;
        let Instruction { op, operands } = instruction;
        match (op, operands) {
            (Op::Extension | Op::ModuleProcessed | Op::ExecutionMode | Op::ExecutionModeId, _) => {}
            (Op::DecorateId | Op::DecorateString | Op::MemberDecorateString, _) => {}
            (Op::Decorate, &[_, kind, ..]) if kind == Decoration::SpecId as u32 => {}
            (Op::EntryPoint, &[model, function, ref name @ ..]) => {
                if model == ExecutionModel::GLCompute as u32 {
                    sizes.insert(string(name), constants.workgroup_size(function));
                    out.emit(op, &[operands, stand_ins.lane.as_slice()].concat());
                }
            }
            (Op::TypeBool, &[id]) => {
                truth_types.insert(id);
                out.emit(op, operands);
            }
            (
                Op::SpecConstant
                | Op::SpecConstantTrue
                | Op::SpecConstantFalse
                | Op::SpecConstantOp,
                &[ty, id, ..],
            ) => match (value(id), truth_types.contains(&ty)) {
                (Some(0), true) => out.emit(Op::ConstantFalse, &[ty, id]),
                (Some(_), true) => out.emit(Op::ConstantTrue, &[ty, id]),
                (Some(bits), false) => out.emit(Op::Constant, &[ty, id, bits]),
                (None, _) if op == Op::SpecConstant => out.emit(op, operands),
                (None, _) => {
                    let message =
                        "only 32-bit integers may be computed from specialisation constants";
                    return Err(Problem::new(message));
                }
            },
            // naga would take this for a barrier of the whole workgroup.
            (Op::ControlBarrier, &[scope, ..]) if value(scope) == Some(Scope::Subgroup as u32) => {}
            _ => stand_ins.copy(instruction, &mut out),
        }
    }
    Ok((out, sizes))
}
