//! Finds the settings that a kernel requires to have one value, as `assert!(n == 64)` does.
//!
//! **Sound** because only conditions on the way to every access count: with any other value no
//! thread gets to one. So a second trace may take the settings to be constants.

use super::{Node, Op, Setting, Term, Trace};

impl Trace {
    pub fn required_settings(&mut self) -> Vec<(Setting, u32)> {
        let Trace { terms, paths, accesses, .. } = self;
        let points = accesses.iter().map(|access| [access.at.guards, access.at.facts]);
        let common = points.reduce(|a, b| [0, 1].map(|at| paths.common(a[at], b[at])));
        let mut conditions: Vec<Term> =
            common.into_iter().flatten().flat_map(|path| paths.iter(path)).collect();
        conditions.retain(|&condition| terms[condition].is_fixed());
        let mut pinned: Vec<(Term, Term)> = Vec::new();
        // One value may settle another, as in `m == 2 * n`.
        while let Some(pin) = conditions.iter().find_map(|&condition| {
            let condition = terms.substitute(condition, &pinned);
            let Node::Binary(Op::Equal, a, b) = terms[condition].node else { return None };
            let difference = terms.binary(Op::Sub, a, b);
            let sum = terms.sum(difference);
            let [(size, scale)] = sum.parts[..] else { return None };
            let (scale, product) = match (scale as i32) < 0 {
                true => (scale.wrapping_neg(), sum.constant),
                false => (scale, sum.constant.wrapping_neg()),
            };
            terms.setting(terms[size].node)?;
            // Another value would do as well if the product could wrap.
            terms[size].max.checked_mul(scale)?;
            (product % scale == 0).then(|| (size, terms.constant(product / scale)))
        }) {
            pinned.push(pin);
        }
        let setting = |(size, value): (Term, Term)| {
            terms.setting(terms[size].node).zip(terms.as_constant(value))
        };
        pinned.into_iter().filter_map(setting).collect()
    }
}
