//! Holds the proofs that loops end against running them.
//!
//! A loop that is not proved to end counts its iterations. Steps and limits here are multiples of a
//! large power of two, so an endless loop soon comes back to a state that it has been in.

use std::collections::HashSet;

use fastrand::Rng;
use laneguard_interface::status::Event;

use crate::{batch, compile::compile};

const UNIT: u32 = 1 << 28;

#[derive(Clone, Copy)]
enum Amount {
    Constant(u32),
    /// The argument, made at least 1.
    Positive,
    /// The argument, which an assertion keeps positive. A thread that fails it runs on to a barrier.
    Asserted,
}

#[derive(Clone, Copy)]
enum Move {
    Add(Amount),
    Subtract(Amount),
    Halve,
    Stay,
}

/// Each arm is taken if `x` is below its limit and no earlier arm's. `None` leaves the loop.
struct Loop {
    arms: Vec<(u32, Option<Move>)>,
    otherwise: Option<Move>,
    is_signed: bool,
}

impl Loop {
    fn random(rng: &mut Rng) -> Self {
        let constant = Amount::Constant(rng.u32(1..16) * UNIT);
        let usual = rng.choice([constant, Amount::Positive, Amount::Asserted]).unwrap();
        let is_rising = rng.bool();
        let action = |rng: &mut Rng| match rng.u8(..12) {
            0..4 => None,
            4 => {
                rng.choice([Move::Halve, Move::Stay, Move::Add(constant), Move::Subtract(constant)])
            }
            _ => Some(if is_rising { Move::Add(usual) } else { Move::Subtract(usual) }),
        };
        let mut arms =
            Vec::from_iter((0..rng.usize(1..4)).map(|_| (rng.u32(1..16) * UNIT, action(rng))));
        arms.sort_by_key(|arm| arm.0);
        Self { arms, otherwise: action(rng), is_signed: rng.u8(..4) == 0 }
    }

    fn source(&self) -> String {
        let ty = if self.is_signed { "i32" } else { "u32" };
        let amount = |amount| match amount {
            Amount::Constant(value) => format!("{value}u32 as {ty}"),
            Amount::Positive => "positive".to_owned(),
            Amount::Asserted => "step".to_owned(),
        };
        let action = |action| match action {
            None => "break;".to_owned(),
            Some(Move::Add(by)) => format!("x = x.wrapping_add({}); continue;", amount(by)),
            Some(Move::Subtract(by)) => format!("x = x.wrapping_sub({}); continue;", amount(by)),
            Some(Move::Halve) => "x >>= 1; continue;".to_owned(),
            Some(Move::Stay) => "continue;".to_owned(),
        };
        let arm = |&(limit, then): &(u32, _)| {
            format!("if x < ({limit}u32 as {ty}) {{ {} }}", action(then))
        };
        format!(
            "#[kernel(workgroup_size = 4)] fn run(t: Thread, inputs: &[[{ty}; 2]], out: &mut [{ty}]) {{
                let [mut x, step] = inputs[t.global_index()];
                let positive = step.max(1);
                assert!(step >= 1);
                loop {{ {} {} }}
                t.barrier();
                out[t.global_index()] = x;
            }}",
            self.arms.iter().map(arm).collect::<String>(),
            action(self.otherwise)
        )
    }

    fn is_endless(&self, mut x: u32, step: u32) -> bool {
        let value = |word: u32| if self.is_signed { i64::from(word as i32) } else { word.into() };
        let amount = |amount| match amount {
            Amount::Constant(value) => value,
            Amount::Positive => value(step).max(1) as u32,
            Amount::Asserted => step,
        };
        let mut seen = HashSet::new();
        while seen.len() < 100 {
            if !seen.insert(x) {
                return true;
            }
            let arm = self.arms.iter().find(|arm| value(x) < value(arm.0));
            x = match arm.map_or(self.otherwise, |arm| arm.1) {
                None => break,
                Some(Move::Add(by)) => x.wrapping_add(amount(by)),
                Some(Move::Subtract(by)) => x.wrapping_sub(amount(by)),
                Some(Move::Halve) => (value(x) >> 1) as u32,
                Some(Move::Stay) => x,
            };
        }
        false
    }
}

#[test]
fn a_loop_that_can_be_endless_counts_its_iterations() {
    let results = batch::map(batch::seeds(0..400), |seed| {
        let it = Loop::random(&mut Rng::with_seed(seed));
        let sites = compile(&it.source(), false).ok().unwrap().1.unwrap().sites;
        let counts = sites.iter().any(|site| site.event == Event::EndlessLoop);
        let is_endless = (0..256).any(|pair| it.is_endless(pair / 16 * UNIT, pair % 16 * UNIT));
        assert!(counts || !is_endless, "seed {seed} is wrongly proved to end:\n{}", it.source());
        [is_endless, !counts]
    });
    let [endless, proved] = [0, 1].map(|at| results.iter().filter(|result| result[at]).count());
    println!("of {} loops, {endless} are endless and {proved} are proved to end", results.len());
    assert!(endless > 0 && proved > 0);
}
