//! The passes that a subroutine goes through. It has no memory to deal with, but its tables.

use super::plan::StatementId;
use super::termination::{self, Ends};
use super::{Form, Sites, control, loops, nesting, tables};
use crate::interface::Interface;
use crate::ir::{Fault, Marker, Role, Shader, Subroutine, walk};
use crate::safety;
use crate::stages::Stage;
use crate::wgsl::Callee;

/// The site of a panic, an index and a length.
pub const LEAST_PANIC_WORDS: usize = 3;

/// Improves the loops of a function that has been lowered, and finds out what can go wrong in it.
/// `None` if it cannot be a subroutine.
pub fn subroutine(mut lowered: Subroutine) -> Option<Subroutine> {
    if let Some(improved) = loops::improve(&lowered.shader).ok()? {
        lowered.shader = improved;
    }
    let (shader, mut is_pure) = (&lowered.shader, true);
    let (proofs, mut panic_words, mut may_run_long) = (termination::of_loops(shader), 0, false);
    walk::statements(&shader.function().body, &mut |statement| {
        let ends = proofs.get(&StatementId::of(statement)).map_or(Ends::Soon, |proof| proof.ends);
        let words = match shader.as_marker(statement) {
            Some((Marker::Check, arguments)) => arguments.len(),
            Some(_) => {
                is_pure = false;
                0
            }
            None => usize::from(ends == Ends::Unproved),
        };
        if words > 0 {
            panic_words = panic_words.max(words).max(LEAST_PANIC_WORDS);
        }
        may_run_long |=
            ends != Ends::Soon || shader.as_subroutine(statement).is_some_and(|it| it.may_run_long);
        is_pure &= !matches!(walk::role(statement), Role::Collective);
    });
    let is_sound =
        is_pure && shader.module.global_variables.is_empty() && shader.notes.fault.is_none();
    (is_sound && nesting::check(shader).is_ok()).then_some(Subroutine {
        panic_words,
        may_run_long,
        ..lowered
    })
}

/// The subroutines of a kernel, ready to print.
pub fn finish(
    kernel: &Shader,
    sites: &mut dyn Sites,
    form: Form,
    after: &dyn Fn(Stage, &Shader) -> Result<(), Fault>,
) -> Result<Vec<Callee>, Fault> {
    let finish_one = |source: std::rc::Rc<Subroutine>| {
        let controlled = control::expand_subroutine(&source, sites, form);
        let shader = tables::hoist(&controlled, Form::Portable).unwrap_or(controlled);
        after(Stage::Memory, &shader)?;
        let safety =
            (form == Form::Executable).then(|| safety::verify(&shader, &Interface::default()).0);
        Ok(Callee { source, shader, safety: safety.unwrap_or_default() })
    };
    kernel.subroutines().into_iter().map(finish_one).collect()
}
