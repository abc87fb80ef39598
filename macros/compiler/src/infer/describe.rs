//! The names of types, for messages and for shaders.

use crate::program::Program;
use crate::source::{Builtin, ScopeId};
use crate::ty::{Head, Ty};

impl Program {
    /// A type as the user would write it.
    pub fn describe(&self, ty: &Ty) -> String {
        let parts: Vec<String> =
            ty.arguments().iter().map(|argument| self.describe(argument)).collect();
        match (ty.head(), &parts[..]) {
            (Head::Scalar(scalar), _) => scalar.name().into(),
            (Head::Tuple, _) => format!("({})", parts.join(", ")),
            (Head::Array, [element, length]) => format!("[{element}; {length}]"),
            (Head::Slice, [element]) => format!("[{element}]"),
            (Head::Ref, [referent]) => format!("&{referent}"),
            (Head::Function, [result, parameters @ ..]) => {
                format!("fn({}) -> {result}", parameters.join(", "))
            }
            (Head::Const(value), _) => value.to_string(),
            (Head::Str, _) => "str".into(),
            (Head::Never, _) => "!".into(),
            (Head::Adt(id), _) => {
                let adt = &self.adts.borrow()[id.0];
                let prefix = |scalar: &str| {
                    [("f64", "D"), ("i32", "I"), ("u32", "U"), ("bool", "B")]
                        .into_iter()
                        .find(|entry| entry.0 == scalar)
                        .map_or("", |entry| entry.1)
                };
                match (adt.builtin, &parts[..]) {
                    (Some(Builtin::Atomic), [scalar]) => format!("Atomic{}", scalar.to_uppercase()),
                    (Some(Builtin::Vector), [scalar, length]) => {
                        format!("{}Vec{length}", prefix(scalar))
                    }
                    (Some(Builtin::Matrix), [scalar, length]) => {
                        format!("{}Mat{length}", prefix(scalar))
                    }
                    (_, [scalar]) if adt.scope == ScopeId::LIBRARY && adt.name == "Quaternion" => {
                        format!("{}Quat", prefix(scalar))
                    }
                    (_, []) => adt.name.to_string(),
                    _ => format!("{}<{}>", adt.name, parts.join(", ")),
                }
            }
            _ => "_".into(),
        }
    }
}
