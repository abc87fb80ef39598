//! The values of a shader's overrides. One with no value stays an unknown size for the prover, so
//! naga, which needs them all, evaluates only the workgroup's size.

use naga::back::PipelineConstants;
use naga::{EntryPoint, Expression, Handle, Literal, Module, Override, ScalarKind, Span};

use crate::cli::front::GUESSED_SIZES;
use crate::cli::report::{FileReport, add_new};
use crate::cli::settings::Settings;

pub fn guess_note(name: &str, size: u32) -> String {
    format!(
        "`{name}` has no default, and is taken to be {size}; set it with `--override {name}=VALUE`"
    )
}

pub struct Overrides<'m> {
    module: &'m Module,
    values: Vec<(Handle<Override>, f64)>,
    guessed: Vec<Handle<Override>>,
}

impl<'m> Overrides<'m> {
    /// Takes the values in the settings, and guesses those that a workgroup's size lacks.
    pub fn choose(module: &'m Module, settings: &Settings, file: &mut FileReport) -> Self {
        let (mut values, mut guessed) = (Vec::new(), Vec::new());
        for (handle, constant) in module.overrides.iter() {
            let sized =
                module.entry_points.iter().filter(|entry| in_size(module, entry).contains(&handle));
            let axes = sized.map(|entry| open_axes(entry).len()).max();
            let name = constant.name.clone().unwrap_or_default();
            let id = constant.id.map(|id| id.to_string());
            let names = Vec::from_iter([name.clone()].into_iter().chain(id));
            file.overrides.extend_from_slice(&names);
            if let Some(value) = settings.value_of(&names) {
                values.push((handle, value));
            } else if let (None, Some(axes)) = (constant.init, axes) {
                let size = GUESSED_SIZES[axes - 1];
                add_new(&mut file.notes, [guess_note(&name, size)]);
                guessed.push(handle);
                values.push((handle, size.into()));
            }
        }
        Overrides { module, values, guessed }
    }

    /// The module with the chosen values as its overrides' defaults.
    pub fn as_defaults(&self) -> Module {
        let mut module = self.module.clone();
        for &(handle, value) in &self.values {
            let literal = match module.types[module.overrides[handle].ty].inner.scalar_kind() {
                Some(ScalarKind::Uint) => Literal::U32(value as u32),
                Some(ScalarKind::Sint) => Literal::I32(value as i32),
                Some(ScalarKind::Bool) => Literal::Bool(value != 0.0),
                _ => Literal::F32(value as f32),
            };
            let init =
                module.global_expressions.append(Expression::Literal(literal), Span::UNDEFINED);
            module.overrides[handle].init = Some(init);
        }
        module
    }

    /// An entry point with its workgroup's size worked out.
    pub fn sized(&self, entry: &EntryPoint) -> EntryPoint {
        let keyed = |&(handle, value): &(Handle<Override>, f64)| {
            let Override { id, name, .. } = &self.module.overrides[handle];
            Some((id.map(|id| id.to_string()).or(name.clone())?, value))
        };
        let given: PipelineConstants = self.values.iter().filter_map(keyed).collect();
        let workgroup_size = crate::workgroup_size(self.module, entry, &given);
        EntryPoint { workgroup_size, workgroup_size_overrides: None, ..entry.clone() }
    }

    pub fn guesses_size_of(&self, entry: &EntryPoint) -> bool {
        in_size(self.module, entry).iter().any(|handle| self.guessed.contains(handle))
    }
}

fn open_axes(entry: &EntryPoint) -> Vec<Handle<Expression>> {
    entry.workgroup_size_overrides.into_iter().flatten().flatten().collect()
}

/// The overrides that an entry point's size is computed from.
fn in_size(module: &Module, entry: &EntryPoint) -> Vec<Handle<Override>> {
    let (mut pending, mut found) = (open_axes(entry), Vec::new());
    while let Some(part) = pending.pop() {
        match module.global_expressions[part] {
            Expression::Override(handle) if !found.contains(&handle) => {
                found.push(handle);
                pending.extend(module.overrides[handle].init);
            }
            ref other => crate::each_operand(other, |operand| pending.push(operand)),
        }
    }
    found
}
