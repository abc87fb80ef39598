//! Which types have the traits that can be derived. The library's fallback `impl`s cover every type,
//! since one that we cannot see may exist; but rustc passes over a trait that a type lacks.

use super::Solver;
use super::table::Class;
use super::traits::{Answer, TraitRef};
use crate::source::ScopeId;
use crate::ty::{Head, Scalar, Ty};

impl Solver<'_> {
    /// Whether a type has a derivable trait without an `impl` of the user's.
    pub fn derives(&mut self, of_trait: &TraitRef, depth: usize) -> Answer {
        let (written, name) =
            (&of_trait.arguments[0], of_trait.of_trait.trait_name().unwrap_or_default());
        let ty = self.table.shallow(written);
        let (is_total, is_copied) =
            (matches!(name, "Eq" | "Ord"), matches!(name, "Clone" | "Copy"));
        let is_float = ty.scalar().is_some_and(Scalar::is_float)
            || self.table.class(&ty) == Some(Class::Float);
        let has_it = match ty.head() {
            _ if self.hides_arguments && self.table.is_generic(written) => false,
            Head::Ref | Head::Function if is_copied => return Answer::Yes,
            Head::Const(_) | Head::Error | Head::Never => return Answer::Yes,
            Head::Scalar(_) | Head::Var(_) => !(is_total && is_float),
            Head::Ref => !matches!(name, "Default" | "Pod" | "Zeroable"),
            Head::Slice | Head::Str => !is_copied,
            Head::Tuple | Head::Array => true,
            Head::Adt(_) => self.program.adt_of(&ty).is_some_and(|adt| {
                adt.lists("derive", name) || (adt.scope == ScopeId::LIBRARY && name == "Clone")
            }),
            Head::Function | Head::Parameter(_) | Head::Generic(_) => false,
        };
        if !has_it {
            return Answer::Unseen;
        }
        let for_part = |part: &Ty| TraitRef {
            of_trait: of_trait.of_trait.clone(),
            arguments: vec![part.clone(); of_trait.arguments.len()],
        };
        let parts = ty.arguments().iter().filter(|part| !matches!(part.head(), Head::Const(_)));
        let answers = parts.map(|part| self.holds(&for_part(part), depth + 1));
        answers.fold(Answer::Yes, Answer::min).max(Answer::Unseen)
    }
}
