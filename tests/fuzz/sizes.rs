//! Draws the grid and the arguments of a launch.

use fastrand::Rng;

use crate::kernel::{Kernel, SIZES};
use crate::tree::{Expression, Statement};

/// The largest size that is not meant to make arithmetic wrap.
pub const SMALL: u32 = 70;

/// Draws to spend on a kernel's assertions, which may contradict each other.
const DRAWS: usize = 100;

#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub grid: [u32; 3],
    /// As in [`SIZES`]. `n` bounds loops, and so stays small.
    pub arguments: [u32; 4],
}

impl Sizes {
    /// Mostly sizes that pass the kernel's assertions. The rest test that those are enforced.
    pub fn random(kernel: &Kernel, rng: &mut Rng) -> Self {
        let draws = if rng.u32(..8) == 0 { 0 } else { DRAWS };
        let mut drawn = std::iter::repeat_with(|| Self::any(kernel, rng)).take(draws);
        drawn.find(|sizes| sizes.pass(kernel)).unwrap_or_else(|| Self::any(kernel, rng))
    }

    /// Draws the `open` sizes again, to pass the assertions in a grid of any size. A witness does
    /// not name the words of a buffer that only a branch or an assertion tests.
    pub fn redraw(&mut self, open: [bool; 4], kernel: &Kernel, rng: &mut Rng) {
        let threads = self.threads(kernel);
        for draw in 0..DRAWS {
            let usual = Self::any(kernel, rng).arguments;
            for size in (0..SIZES.len()).filter(|&size| open[size]) {
                self.arguments[size] = match rng.u32(..6) {
                    0 if SIZES[size] != "n" => rng.u32(1..=8).wrapping_neg(),
                    // A large `n` is slow, so it comes late.
                    1 if SIZES[size] != "n" || draw > DRAWS / 2 => {
                        let others = [threads, self.grid[0]].into_iter().chain(self.arguments);
                        let others: Vec<_> = others.filter(|&other| other <= 1 << 16).collect();
                        rng.choice(others).unwrap_or(0)
                    }
                    _ => usual[size],
                };
            }
            if self.pass(kernel) {
                return;
            }
        }
    }

    fn threads(&self, kernel: &Kernel) -> u32 {
        self.grid[0] * self.grid[1] * kernel.threads()
    }

    fn any(kernel: &Kernel, rng: &mut Rng) -> Self {
        let grid = kernel.single_workgroup.map(|single| if single { 1 } else { rng.u32(1..=4) });
        let arguments = SIZES.map(|name| match rng.u32(..8) {
            0 if name != "n" => rng.choice([1 << 31, 1 << 30, u32::MAX, 1 << 16]).unwrap(),
            1 => 1 << rng.u32(..7),
            _ => {
                let limit = rng.choice([2, 5, 9, 20, SMALL]).unwrap();
                rng.u32(..=limit)
            }
        });
        Self { grid, arguments }
    }

    fn pass(&self, kernel: &Kernel) -> bool {
        kernel.body.iter().all(|statement| match statement {
            Statement::Call(Expression::Call(name, fact)) if name == "assert" => {
                self.evaluate(&fact[0], kernel).is_some_and(|truth| truth != 0)
            }
            _ => true,
        })
    }

    /// Knows what the generator asserts, and no more. `None` is a division by zero.
    fn evaluate(&self, expression: &Expression, kernel: &Kernel) -> Option<u32> {
        let value = |operand| self.evaluate(operand, kernel);
        Some(match expression {
            Expression::Number(number) => *number,
            Expression::Name(name) => match name.as_str() {
                "grid.x" => self.grid[0],
                "grid.y" => self.grid[1],
                "threads" => self.threads(kernel),
                size => self.arguments[SIZES.iter().position(|name| *name == size).unwrap()],
            },
            Expression::Call(name, operands) if name == "is_power_of_two" => {
                value(&operands[0])?.is_power_of_two().into()
            }
            Expression::Binary(operator, operands) => {
                let (x, y) = (value(&operands[0])?, value(&operands[1])?);
                match *operator {
                    "+" => x.wrapping_add(y),
                    "-" => x.wrapping_sub(y),
                    "*" => x.wrapping_mul(y),
                    "%" => x.checked_rem(y)?,
                    "&&" => x & y,
                    order => order
                        .contains(if x < y {
                            '<'
                        } else if x > y {
                            '>'
                        } else {
                            '='
                        })
                        .into(),
                }
            }
            _ => panic!("an assertion is more than a test of sizes"),
        })
    }
}
