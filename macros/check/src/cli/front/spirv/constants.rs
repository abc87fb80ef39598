//! The values of SPIR-V's constants, with those that a host specialises, and the workgroups' sizes.
//! naga reads no arithmetic on specialisation constants, and no size that they set.

use std::collections::{BTreeMap, HashMap, HashSet};

use spirv::{BuiltIn, Decoration, ExecutionMode, Op};

use super::{Id, Instruction, string};
use crate::cli::front::{GUESSED_SIZES, Specialised};
use crate::cli::settings::Settings;

#[derive(Default)]
pub struct Constants {
    /// The bits of each scalar of one word, with 0 or 1 for a truth value.
    pub values: HashMap<Id, u32>,
    pub specialised: Vec<Specialised>,
    composites: HashMap<Id, Vec<Id>>,
    /// By the entry point's function.
    literal_sizes: HashMap<Id, [u32; 3]>,
    named_sizes: HashMap<Id, [Id; 3]>,
    /// The constant that sets the size of every entry point.
    common_size: Option<Id>,
}

/// The constants that share a specialisation id.
#[derive(Default)]
struct Group {
    ids: Vec<Id>,
    is_float: bool,
}

impl Constants {
    pub fn evaluate(instructions: &[Instruction<'_>], settings: &Settings) -> Constants {
        let mut constants = Constants::default();
        let (mut names, mut numbers, mut floats) = (HashMap::new(), HashMap::new(), HashSet::new());
        let mut groups: BTreeMap<u32, Group> = BTreeMap::new();
        for &Instruction { op, operands } in instructions {
            match (op, operands) {
                (Op::Name, &[id, ref name @ ..]) => _ = names.insert(id, name),
                (Op::TypeFloat, &[id, ..]) => _ = floats.insert(id),
                (Op::Decorate, &[id, kind, number]) if kind == Decoration::SpecId as u32 => {
                    numbers.insert(id, number);
                }
                (
                    Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse,
                    &[ty, id, ..],
                ) if let Some(&number) = numbers.get(&id) => {
                    let group = groups.entry(number).or_default();
                    group.ids.push(id);
                    group.is_float = floats.contains(&ty);
                }
                _ => {}
            }
            constants.read(op, operands);
        }
        let common = constants.common_size.and_then(|id| constants.composites.get(&id));
        let sizing = constants.named_sizes.values().flatten().chain(common.into_iter().flatten());
        let sizing: HashSet<Id> = sizing.copied().collect();
        let sets_size = |group: &Group| group.ids.iter().any(|id| sizing.contains(id));
        let axes = groups.values().filter(|group| sets_size(group)).count();
        for (number, group) in &groups {
            let own = group.ids.iter().filter_map(|id| names.get(id)).map(|name| string(name));
            let names: Vec<String> = own.chain([number.to_string()]).collect();
            let bits =
                |it: f64| if group.is_float { (it as f32).to_bits() } else { it as i64 as u32 };
            let given = settings.value_of(&names).map(bits);
            let default = group.ids.iter().filter_map(|id| constants.values.get(id)).max();
            let Some(&default) = default else { continue };
            // glslang gives 1 to a size that has no default, and one thread has no races.
            let is_guessed = given.is_none() && default == 1 && sets_size(group);
            let guess = is_guessed.then(|| GUESSED_SIZES[axes.min(GUESSED_SIZES.len()) - 1]);
            let value = given.or(guess).unwrap_or(default);
            constants.values.extend(group.ids.iter().map(|&id| (id, value)));
            constants.specialised.push(Specialised {
                names,
                value,
                is_guessed,
                is_float: group.is_float,
            });
        }
        for instruction in instructions.iter().filter(|it| it.op == Op::SpecConstantOp) {
            if let &[_, id, op, ref operands @ ..] = instruction.operands
                && let Some(value) = Op::from_u32(op).and_then(|op| constants.fold(op, operands))
            {
                constants.values.insert(id, value);
            }
        }
        constants
    }

    fn read(&mut self, op: Op, operands: &[u32]) {
        match (op, operands) {
            (Op::Constant | Op::SpecConstant, &[_, id, bits]) => _ = self.values.insert(id, bits),
            (Op::ConstantTrue | Op::SpecConstantTrue, &[_, id]) => _ = self.values.insert(id, 1),
            (Op::ConstantFalse | Op::SpecConstantFalse, &[_, id]) => _ = self.values.insert(id, 0),
            (Op::ConstantComposite | Op::SpecConstantComposite, &[_, id, ref parts @ ..]) => {
                self.composites.insert(id, parts.to_vec());
            }
            (Op::Decorate, &[id, kind, builtin])
                if kind == Decoration::BuiltIn as u32
                    && builtin == BuiltIn::WorkgroupSize as u32 =>
            {
                self.common_size = Some(id);
            }
            (Op::ExecutionMode, &[id, mode, x, y, z])
                if mode == ExecutionMode::LocalSize as u32 =>
            {
                self.literal_sizes.insert(id, [x, y, z]);
            }
            (Op::ExecutionModeId, &[id, mode, x, y, z])
                if mode == ExecutionMode::LocalSizeId as u32 =>
            {
                self.named_sizes.insert(id, [x, y, z]);
            }
            _ => {}
        }
    }

    pub fn workgroup_size(&self, function: Id) -> [u32; 3] {
        let common = self.common_size.and_then(|id| self.composites.get(&id)?[..].try_into().ok());
        let named = common.or(self.named_sizes.get(&function).copied());
        let sizes =
            named.map(|ids: [Id; 3]| ids.map(|id| self.values.get(&id).copied().unwrap_or(0)));
        sizes.or(self.literal_sizes.get(&function).copied()).unwrap_or_default()
    }

    fn fold(&self, op: Op, operands: &[Id]) -> Option<u32> {
        let value = |at: usize| self.values.get(operands.get(at)?).copied();
        if let (Op::CompositeExtract, &[whole, index]) = (op, operands) {
            return self.values.get(self.composites.get(&whole)?.get(index as usize)?).copied();
        }
        let (a, b) = (value(0)?, value(1).or((operands.len() == 1).then_some(0))?);
        let (signed_a, signed_b) = (a.cast_signed(), b.cast_signed());
        Some(match op {
            Op::IAdd => a.wrapping_add(b),
            Op::ISub => a.wrapping_sub(b),
            Op::IMul => a.wrapping_mul(b),
            Op::UDiv => a.checked_div(b)?,
            Op::UMod => a.checked_rem(b)?,
            Op::SDiv => signed_a.checked_div(signed_b)?.cast_unsigned(),
            Op::SRem => signed_a.checked_rem(signed_b)?.cast_unsigned(),
            Op::SMod if signed_b > 0 => signed_a.rem_euclid(signed_b).cast_unsigned(),
            Op::SNegate => a.wrapping_neg(),
            Op::Not => !a,
            Op::ShiftLeftLogical => a.checked_shl(b)?,
            Op::ShiftRightLogical => a.checked_shr(b)?,
            Op::ShiftRightArithmetic => signed_a.checked_shr(b)?.cast_unsigned(),
            Op::BitwiseAnd | Op::LogicalAnd => a & b,
            Op::BitwiseOr | Op::LogicalOr => a | b,
            Op::BitwiseXor => a ^ b,
            Op::LogicalNot => (a == 0).into(),
            Op::IEqual | Op::LogicalEqual => (a == b).into(),
            Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
            Op::ULessThan => (a < b).into(),
            Op::UGreaterThan => (a > b).into(),
            Op::ULessThanEqual => (a <= b).into(),
            Op::UGreaterThanEqual => (a >= b).into(),
            Op::SLessThan => (signed_a < signed_b).into(),
            Op::SGreaterThan => (signed_a > signed_b).into(),
            Op::SLessThanEqual => (signed_a <= signed_b).into(),
            Op::SGreaterThanEqual => (signed_a >= signed_b).into(),
            Op::Select => value(if a != 0 { 1 } else { 2 })?,
            _ => return None,
        })
    }
}
