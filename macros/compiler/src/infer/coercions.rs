//! The conversions that Rust makes unasked.

use super::instance::Inference;
use super::tree::{Expr, Kind};
use crate::source::Builtin;
use crate::ty::{Head, Ty};

impl Inference<'_> {
    pub fn coerce(&mut self, mut value: Expr, target: &Ty) -> Expr {
        let table = &self.solver.table;
        let (from, to) = (table.shallow(&value.ty), table.shallow(target));
        match (from.head(), to.head()) {
            (Head::Never, _) => return value,
            (Head::Ref, Head::Ref) if !table.is_unknown(&to.argument(0)) => {
                let depth = |ty: &Ty| {
                    let inner =
                        |ty: &Ty| (ty.head() == Head::Ref).then(|| table.shallow(&ty.argument(0)));
                    std::iter::successors(Some(ty.clone()), inner).count()
                };
                if !table.is_unknown(&table.referent(&to)) {
                    for _ in depth(&to)..depth(&from) {
                        value = self.dereference(value);
                    }
                }
                value = self.coerce_through_deref(value, &to.argument(0));
                let array =
                    self.solver.table.shallow(&self.solver.table.shallow(&value.ty).argument(0));
                if array.head() == Head::Array
                    && self.solver.table.shallow(&to.argument(0)).head() == Head::Slice
                {
                    value = self
                        .dereference(value)
                        .wrap(Kind::Unsize, array.argument(0).slice())
                        .borrow(false);
                }
            }
            (Head::Ref, Head::Function) => {
                let closure = self.dereference_all(value);
                let ty = closure.ty.clone();
                value = closure.wrap(Kind::Lend, ty);
            }
            _ if table.is_scalar(&to) => value = self.read_loosely(value),
            _ => {}
        }
        self.solver.equate(target, &value.ty, value.extent);
        value
    }

    /// Reads an atomic that is used as if it were a number. That is not Rust, but it is how people
    /// first write a lost update, and the lint explains it better than a type error.
    pub fn read_loosely(&mut self, value: Expr) -> Expr {
        let atomic = self.solver.table.referent(&value.ty);
        if self.program.builtin(&atomic) != Some(Builtin::Atomic) {
            return value;
        }
        self.reads_atomic_loosely = true;
        let mut value = self.dereference_all(value);
        value.ty = atomic.argument(0);
        value
    }

    pub fn dereference(&mut self, value: Expr) -> Expr {
        let referent = self.solver.table.shallow(&value.ty).argument(0);
        value.wrap(Kind::Deref, referent)
    }

    pub fn dereference_all(&mut self, mut value: Expr) -> Expr {
        while self.known(&value.ty).head() == Head::Ref {
            value = self.dereference(value);
        }
        value
    }
}
