//! What is printed around an index or a divisor that is not proved safe, in a shader that runs
//! without wgpu's checks.

use super::statement::Body;
use super::{Dialect, Writer};
use crate::ir::{Id, fold};
use crate::safety::{CONSTANT_CLAMP, Safety};
use laneguard_interface::{Choice, Safeguard, Safeguards};
use naga::{Expression, ScalarKind, TypeInner};
use std::collections::BTreeSet;

impl<'a> Writer<'a> {
    fn safety(&self) -> Option<&'a Safety> {
        if let Dialect::Runtime(_, safety) = self.dialect { Some(safety) } else { None }
    }

    /// Declares a constant for each check, and names a function for each clamp.
    pub(super) fn declare_safeguards(&mut self) {
        for number in 0..self.shader.module.overrides.len() as u32 {
            let (check, name) =
                (Safeguard::Check(number), self.names.fresh(&format!("proved_{number}")));
            let is_doubtful =
                self.safety().is_none_or(|it| it.doubtful.includes(Safeguards::of(check)));
            self.text.plain(&format!("const {name} = {};", !is_doubtful));
            if is_doubtful {
                self.text.offer(1, Choice::Omit(check), format!("const {name} = true;"));
            }
            self.safeguards.insert(check, name);
        }
        let clamps =
            self.safety().into_iter().flat_map(|it| it.clamps.values().chain(&[CONSTANT_CLAMP]));
        for &clamp in BTreeSet::from_iter(clamps) {
            self.safeguards.insert(clamp, self.names.fresh("within"));
        }
    }
}

impl Body<'_, '_> {
    /// The clamp that an access needs.
    fn clamp_of(&self, access: Id) -> Option<Safeguard> {
        let safety = self.writer.safety()?;
        match self.is_verified {
            true if safety.proved.contains(&access) => None,
            // No launch proves anything of a subroutine.
            true if self.function.result.is_some() => Some(CONSTANT_CLAMP),
            true => Some(safety.clamps.get(&access).copied().unwrap_or(CONSTANT_CLAMP)),
            false => Some(CONSTANT_CLAMP),
        }
    }

    fn clamped(&mut self, clamp: Safeguard, index: &str, count: &str) -> String {
        let name = &self.writer.safeguards[&clamp];
        let returning =
            |value| format!("fn {name}(index: u32, count: u32) -> u32 {{ return {value}; }}");
        let (clamping, passing) = (returning("min(index, count - 1u)"), returning("index"));
        self.writer.stubs.insert(clamping, (Choice::Omit(clamp), passing));
        format!("{name}({index}, {count})")
    }

    /// An element of an array or a vector. wgpu binds no buffer that is shorter than one element.
    pub(super) fn element(&mut self, access: Id, array: Id, index: String) -> String {
        let base = self.value(array);
        let Some(clamp) = self.clamp_of(access) else { return format!("{base}[{index}]") };
        let count =
            match crate::ir::part_count(&self.writer.shader.module, self.types[array.index()]) {
                Some(count) => format!("{count}u"),
                None => format!("arrayLength(&{base})"),
            };
        format!("{base}[{}]", self.clamped(clamp, &index, &count))
    }

    /// The position, layer and level that a texture is read at. A write outside it has no effect on
    /// any device.
    pub(super) fn texel(
        &mut self,
        load: Id,
        image: Id,
        (at, layer): (Id, Option<Id>),
        level: Option<Id>,
    ) -> String {
        let axes =
            crate::ir::part_count(&self.writer.shader.module, self.types[at.index()]).unwrap_or(2);
        let (texture, mut at) = (self.value(image), self.value(at));
        let [mut layer, mut level] = [layer, level].map(|it| it.map(|it| self.value(it)));
        if let Some(clamp) = self.clamp_of(load) {
            let mut size = format!("textureDimensions({texture})");
            if let Some(level) = level.as_mut().filter(|level| *level != "0u") {
                *level = self.clamped(clamp, level, &format!("textureNumLevels({texture})"));
                // Asked for the size of a level, lavapipe answers every lane as it does the first.
                size = format!("max({size} >> vec{axes}<u32>({level}), vec{axes}<u32>(1u))");
            }
            let clamped =
                |axis| self.clamped(clamp, &format!("{at}.{axis}"), &format!("{size}.{axis}"));
            let sides =
                Vec::from_iter(["x", "y", "z"].into_iter().take(axes as usize).map(clamped));
            at = format!("vec{axes}<u32>({})", sides.join(", "));
            layer =
                layer.map(|it| self.clamped(clamp, &it, &format!("textureNumLayers({texture})")));
        }
        Vec::from_iter([Some(at), layer, level].into_iter().flatten()).join(", ")
    }

    /// For a division that may be undefined, a divisor that is 1 in those cases, as WGSL has it.
    pub(super) fn guarded_divisor(&mut self, division: Id) -> Option<String> {
        use naga::BinaryOperator::{Divide, Modulo};
        let Expression::Binary { op: Divide | Modulo, left, right } =
            self.function.expressions[division]
        else {
            return None;
        };
        let TypeInner::Scalar(scalar) =
            self.writer.shader.module.types[self.types[right.index()]].inner
        else {
            return None;
        };
        let literal = fold::as_literal(&self.function.expressions[right]).and_then(fold::integer);
        let is_proved = self.writer.safety()?.proved.contains(&division) && self.is_verified;
        if is_proved || scalar.kind == ScalarKind::Float || literal > Some(0) {
            return None;
        }
        let least = -1 << (8 * scalar.width - 1);
        let [zero, one, minus_one, least] =
            [0, 1, -1, least].map(|n| self.writer.literal(fold::from_integer(scalar, n)));
        let divisor = self.operand(right);
        Some(match scalar.kind {
            ScalarKind::Sint => {
                let overflows =
                    format!("({} == {least}) & ({divisor} == {minus_one})", self.operand(left));
                format!("select({divisor}, {one}, ({divisor} == {zero}) | ({overflows}))")
            }
            _ => format!("max({divisor}, {one})"),
        })
    }
}
