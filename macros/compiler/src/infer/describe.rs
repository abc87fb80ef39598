//! The names of types, for messages and for shaders.

use crate::program::Program;
use crate::source::Builtin;
use crate::ty::{Head, Scalar, Ty};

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
                let prefix = match ty.argument(0).scalar() {
                    Some(Scalar::F64) => "D",
                    Some(Scalar::I32) => "I",
                    Some(Scalar::U32) => "U",
                    Some(Scalar::Bool) => "B",
                    _ => "",
                };
                let suffix =
                    if parts.last().is_some_and(|last| last == "Aligned") { "A" } else { "" };
                match (adt.builtin, &parts[..]) {
                    (Some(Builtin::Atomic), [scalar]) => format!("Atomic{}", scalar.to_uppercase()),
                    (Some(Builtin::Vector), [_, length, _]) => {
                        format!("{prefix}Vec{length}{suffix}")
                    }
                    (Some(Builtin::Matrix), [_, length, _]) => {
                        format!("{prefix}Mat{length}{suffix}")
                    }
                    (Some(Builtin::Affine), [_]) => format!("{prefix}Affine2"),
                    (Some(Builtin::Affine), [_, _]) => format!("{prefix}Affine3{suffix}"),
                    (Some(Builtin::Quaternion), [_]) => format!("{prefix}Quat"),
                    (_, []) => adt.name.to_string(),
                    _ => format!("{}<{}>", adt.name, parts.join(", ")),
                }
            }
            (Head::Error | Head::Var(_) | Head::Parameter(_) | Head::Generic(_), _) => "_".into(),
            // These never lack their arguments.
            (Head::Array | Head::Slice | Head::Ref | Head::Function, _) => "_".into(),
        }
    }
}
